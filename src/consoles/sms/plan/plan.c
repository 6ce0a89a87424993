// Sets an image up, and decides where its sound goes. The effects stay in the part of the ROM that is always
// mapped, but for a bank of the last ones if they are too large. The songs share what is left there, or go
// into banks (build/banks.h).
#include "consoles/sms/image.h"

#include "build/flow_walk.h"

// Upper bounds, in bytes, on the usual driver, the sound test, and a track's name in that.
enum { DRIVER_BOUND = 3000, SOUND_TEST_BOUND = 1300, NAME_BOUND = 18 };

// How far down a lane's variables its period lies (drivers/sms/constants.s).
enum { LANE_WITH_PERIOD_BYTES = 14 };

static void free_bank(void *pointer) {
    ct_sms_bank *bank = pointer;
    bank->player->clear(bank);
    g_array_unref(bank->spans);
    g_free(bank);
}

static bool uses_voice(const ct_soundtrack *soundtrack, int voice) {
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_timeline *timeline = &ct_soundtrack_song(soundtrack, track)->timeline;
        for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
            if (ct_timeline_cell(timeline, frame, voice)->level)
                return true;
    }
    return false;
}

// A larger driver than the usual may need that too, which the search then finds out by trying.
static bool effects_need_bank(const ct_sms_image *image) {
    int others = DRIVER_BOUND + 2 * (int)image->soundtrack->effects->len;
    if (image->options.output == CT_OUTPUT_ROM)
        others += SOUND_TEST_BOUND + NAME_BOUND * ct_soundtrack_tracks(image->soundtrack);
    return (int)image->effects.bytes->len + others > CT_SMS_FIXED_BYTES;
}

static void fill_effect_bank(ct_sms_image *image) {
    int max_bytes = image->options.bank_bytes ? image->options.bank_bytes : CT_SMS_BANK_BYTES;
    image->fixed_effects = (int)image->soundtrack->effects->len;
    while (image->fixed_effects &&
           (int)image->effects.bytes->len - ct_sms_effect_offset(image, image->fixed_effects - 1) <=
               max_bytes)
        image->fixed_effects--;
}

void ct_sms_bank_effects(ct_sms_image *image) {
    if (ct_sms_has_effect_bank(image))
        return;
    fill_effect_bank(image);
    // The shortcut cannot map a bank, so the effects are encoded again without it.
    if (ct_sms_has_effect_bank(image) && image->effects.options.for_shortcut) {
        ct_sms_effect_options plain = image->effects.options;
        plain.for_shortcut = false;
        ct_sms_effects_clear(&image->effects);
        ct_sms_effects_encode(&image->effects, image->soundtrack, plain);
        fill_effect_bank(image);
    }
    if (ct_sms_has_effect_bank(image))
        image->first_bank++;
}

// Whether every song's laps are short enough for the driver to count their ticks.
static bool fits_countdowns(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, track);
        if (MAX(ct_timeline_frames(&song->timeline), ct_psg_settings_of(song)->full_frames + 1) >
            CT_MAX_PART_TICKS)
            return false;
    }
    return true;
}

// The shortcut (drivers/sms/shortcut.s) relies on a player that writes the chip itself, and knows nothing of
// the stereo.
static ct_sms_effect_options effect_options(const ct_sms_image *image, bool has_twins) {
    return (ct_sms_effect_options){.for_psglib = ct_sms_has_psglib(image),
                                   .for_shortcut = ct_sms_has_psglib(image) && image->music.has_mixer &&
                                                   !ct_sms_has_all_regions(image) && !image->music.has_stereo,
                                   .leaves_out = ct_sms_catches_up(image),
                                   .has_twins = has_twins};
}

ct_sms_image *ct_sms_image_new(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               bool is_game_gear, bool has_twins) {
    ct_sms_image *image = g_new(ct_sms_image, 1);
    *image = (ct_sms_image){soundtrack,
                            *options,
                            is_game_gear,
                            .player = &ct_sms_by_frames,
                            .banks = g_ptr_array_new_with_free_func(free_bank),
                            .first_bank = CT_SMS_FIRST_BANK};
    if (options->output == CT_OUTPUT_FOLDER && ct_own_option(options, "first-bank"))
        image->first_bank = (int)g_ascii_strtoll(ct_own_option(options, "first-bank"), NULL, 10);
    ct_joins *joins = g_new(ct_joins, soundtrack->songs->len);
    for (int track = 0; track < (int)soundtrack->songs->len; track++)
        ct_joins_init(&joins[track], ct_soundtrack_song(soundtrack, track));
    bool mixes = soundtrack->effects->len || image->options.extras & (CT_WITH_VOLUME | CT_WITH_MUTE) ||
                 ct_sms_has_all_regions(image) || ct_sms_has_psglib(image);
    image->music = (ct_sms_music){soundtrack,
                                  joins,
                                  options->goal,
                                  .has_stereo = uses_voice(soundtrack, CT_PSG_STEREO),
                                  .has_cues = options->extras & CT_WITH_CUES,
                                  .has_noise = uses_voice(soundtrack, CT_PSG_NOISE),
                                  .has_mixer = mixes && soundtrack->songs->len,
                                  .repeats = ct_sms_has_psglib(image),
                                  .progress = options->progress};
    image->music.counts_laps =
        image->music.repeats && !ct_flow_features(soundtrack) && fits_countdowns(soundtrack);
    ct_sms_effects_encode(&image->effects, soundtrack, effect_options(image, has_twins));
    image->fixed_effects = (int)soundtrack->effects->len;
    if (effects_need_bank(image))
        ct_sms_bank_effects(image);
    return image;
}

void ct_sms_image_free(ct_sms_image *image) {
    for (guint track = 0; track < image->soundtrack->songs->len; track++)
        ct_joins_clear((ct_joins *)&image->music.joins[track]);
    g_free((void *)image->music.joins);
    g_ptr_array_unref(image->banks);
    ct_sms_effects_clear(&image->effects);
    ct_assembly_clear(&image->assembly);
    g_free((void *)image->cartridge.rom);
    g_free(image);
}

bool ct_sms_has_flow(const ct_sms_image *image) {
    return image->soundtrack->songs->len &&
           (ct_sms_has_several_players(image) || ct_flow_features(image->soundtrack) ||
            (image->music.repeats && !image->music.counts_laps));
}

// With PSGlib's calls, each lap has to end a part. The last lap of a song that ends is played again as its
// loop, so that has to start one too.
static int next_lap_cut(const ct_song *song, int from) {
    int early_ticks = ct_sms_early_passes(song) * ct_sms_lap_frames(song);
    int cut = ct_sms_next_lap_end(song, early_ticks + from) - early_ticks;
    int last_lap = ct_streamed_frames(song) - ct_sms_lap_frames(song);
    return !song->timeline.loops && from < last_lap ? MIN(cut, last_lap) : cut;
}

// One player's share of the songs.
typedef struct {
    ct_sms_image *image;
    const ct_sms_player *player;
    int max_bytes; // of each of its banks
} share;

static bool add_bank(void *context, const ct_span *spans, int count, int *bytes) {
    const share *s = context;
    ct_sms_bank *bank = g_new(ct_sms_bank, 1);
    *bank = (ct_sms_bank){s->player, &s->image->music,
                          .spans = g_array_append_vals(ct_spans_new(), spans, count)};
    g_ptr_array_add(s->image->banks, bank);
    bool fits = s->player->pack(bank, s->max_bytes);
    *bytes = bank->bytes;
    return fits;
}

// Takes what it has used from `*max_bytes`, if the songs are always mapped.
static bool pack_share(ct_sms_image *image, const ct_sms_player *player, const bool *by_frames,
                       int *max_bytes) {
    const ct_sms_music *music = &image->music;
    ct_cut_rule *rule = music->repeats ? next_lap_cut : NULL;
    g_autoptr(GArray) all = ct_list_spans(image->soundtrack), spans = ct_spans_new();
    for (int number = 0; number < (int)all->len; number++) {
        ct_span span = ct_span_at(all, number);
        if (by_frames && by_frames[span.track] != (player == &ct_sms_by_frames))
            continue;
        // The flow can count a song's laps only if the song is a chain.
        if (span.whole && (!music->repeats || music->counts_laps))
            ct_spans_add(spans, span);
        else
            ct_add_chain(spans, image->soundtrack, span, rule);
    }
    share s = {image, player, image->bank_bytes ? image->bank_bytes : *max_bytes};
    if (image->bank_bytes)
        return ct_fill_banks(&(ct_bank_planner){image->soundtrack, image->banks, image->bank_bytes,
                                                .max_banks = CT_SMS_MAX_BANKS - image->first_bank,
                                                .max_parts = G_MAXINT, .pack = add_bank, .context = &s,
                                                .cut_rule = rule, .cuts_quietly = image->cuts_quietly},
                             spans);
    int bytes = 0;
    bool fits = add_bank(&s, (ct_span *)spans->data, (int)spans->len, &bytes);
    *max_bytes -= bytes;
    return fits;
}

// With both players, the rest of the driver is as for that of notes. So a mixer reads the periods from the
// lanes, and retunes them itself, as the player of frames has no second table.
bool ct_sms_pack_songs(ct_sms_image *image, const ct_sms_player *player, const bool *by_frames,
                       int bank_bytes, int max_bytes) {
    image->player = player;
    image->bank_bytes = bank_bytes;
    image->music.has_second_table =
        ct_sms_has_all_regions(image) && player != &ct_sms_by_frames && !by_frames;
    if (bank_bytes || by_frames)
        image->music.counts_laps = false;
    if (!pack_share(image, player, by_frames, &max_bytes) ||
        (by_frames && !pack_share(image, &ct_sms_by_frames, by_frames, &max_bytes)))
        return false;
    for (int lane = 0; by_frames && image->music.has_mixer && lane < CT_PSG_TONES; lane++)
        ct_sms_image_bank(image, (int)image->banks->len - 1)->lane_bytes[lane] = LANE_WITH_PERIOD_BYTES;
    return true;
}
