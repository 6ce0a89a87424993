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

// A larger driver than the usual may need that too, which the search then finds out by trying.
static bool effects_need_bank(const ct_sms_image *image) {
    int others = DRIVER_BOUND + 2 * image->effect_count;
    if (image->options.output == CT_OUTPUT_ROM)
        others += SOUND_TEST_BOUND + NAME_BOUND * ct_soundtrack_tracks(image->soundtrack);
    return (int)image->effects.bytes->len + others > CT_SMS_FIXED_BYTES;
}

// Gives a bank as many of the last effects as it holds.
static void fill_effect_bank(ct_sms_image *image) {
    int max_bytes = image->options.bank_bytes ? image->options.bank_bytes : CT_SMS_BANK_BYTES;
    image->fixed_effects = 0;
    while ((int)image->effects.bytes->len - image->effects.offsets[image->fixed_effects] > max_bytes)
        image->fixed_effects++;
}

// The shortcut (drivers/sms/shortcut.s) relies on a player that writes the chip itself, and knows nothing of
// the stereo.
static void encode_effects(ct_sms_image *image) {
    ct_sms_effect_options options = {.for_psglib = image->has_psglib,
                                     .leaves_out = ct_sms_catches_up(image),
                                     .has_twins = image->variant.has_twins};
    options.for_shortcut =
        image->has_psglib && image->has_mixer && !image->has_all_regions && !image->songs_have_stereo;
    ct_sms_effects_encode(&image->effects, image->soundtrack, options);
    image->fixed_effects = image->effect_count;
    if (image->variant.banks_effects || effects_need_bank(image))
        fill_effect_bank(image);
    // The shortcut cannot map a bank, so the effects are encoded again without it.
    if (ct_sms_has_effect_bank(image) && image->effects.options.for_shortcut) {
        options.for_shortcut = false;
        ct_sms_effects_clear(&image->effects);
        ct_sms_effects_encode(&image->effects, image->soundtrack, options);
        fill_effect_bank(image);
    }
    if (ct_sms_has_effect_bank(image))
        image->first_bank++;
}

// The driver counts the laps' ticks only in songs that are whole, and only if every lap is short enough.
static void survey_songs(ct_sms_image *image) {
    image->joins = g_new(ct_joins, image->song_count);
    image->counts_laps = image->has_psglib && !ct_flow_features(image->soundtrack) && !image->bank_bytes &&
                         !image->has_both_players;
    for (int track = 0; track < image->song_count; track++) {
        const ct_song *song = ct_soundtrack_song(image->soundtrack, track);
        ct_joins_init(&image->joins[track], song);
        image->songs_have_stereo |= ct_psg_uses_voice(song, CT_PSG_STEREO);
        image->songs_have_noise |= ct_psg_uses_voice(song, CT_PSG_NOISE);
        int ticks = MAX(ct_timeline_frames(&song->timeline), ct_psg_settings_of(song)->full_frames + 1);
        image->counts_laps &= ticks <= CT_MAX_PART_TICKS;
    }
}

// With both players, the rest of the driver is as for that of notes. So a mixer reads the periods from the
// lanes, and retunes them itself, as the player of frames has no second table.
ct_sms_image *ct_sms_image_new(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               bool is_game_gear, const ct_sms_player *player, ct_sms_variant variant) {
    ct_sms_image *image = g_new(ct_sms_image, 1);
    *image = (ct_sms_image){soundtrack, *options, is_game_gear, player, .variant = variant};
    image->song_count = (int)soundtrack->songs->len;
    image->effect_count = (int)soundtrack->effects->len;
    image->has_all_regions = options->region_choice == CT_REGION_AT_RUN_TIME;
    image->has_psglib = options->compat & CT_LIKE_PSGLIB;
    image->has_mixer =
        image->song_count && (image->effect_count || image->has_all_regions || image->has_psglib ||
                              options->extras & (CT_WITH_VOLUME | CT_WITH_MUTE));
    image->has_tempo = image->song_count && options->extras & CT_WITH_TEMPO;
    image->has_both_players = variant.by_frames;
    image->has_second_table = image->has_all_regions && player != &ct_sms_by_frames && !variant.by_frames;
    image->packing_goal = variant.packs_for_speed ? CT_FOR_SPEED : options->goal;
    image->banks = g_ptr_array_new_with_free_func(free_bank);
    image->bank_bytes = image->song_count ? variant.bank_bytes : 0;
    image->first_bank = CT_SMS_FIRST_BANK;
    if (options->output == CT_OUTPUT_FOLDER && ct_own_option(options, "first-bank"))
        image->first_bank = (int)g_ascii_strtoll(ct_own_option(options, "first-bank"), NULL, 10);
    survey_songs(image);
    encode_effects(image);
    return image;
}

void ct_sms_image_free(ct_sms_image *image) {
    for (int track = 0; track < image->song_count; track++)
        ct_joins_clear(&image->joins[track]);
    g_free(image->joins);
    g_ptr_array_unref(image->banks);
    ct_sms_effects_clear(&image->effects);
    ct_assembly_clear(&image->assembly);
    g_free((void *)image->cartridge.rom);
    g_free(image);
}

bool ct_sms_has_flow(const ct_sms_image *image) {
    return image->song_count && (ct_sms_has_several_players(image) || ct_flow_features(image->soundtrack) ||
                                 (image->has_psglib && !image->counts_laps));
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
    *bank = (ct_sms_bank){s->player, s->image, .spans = g_array_append_vals(ct_spans_new(), spans, count)};
    g_ptr_array_add(s->image->banks, bank);
    bool fits = s->player->pack(bank, s->max_bytes);
    *bytes = bank->bytes;
    return fits;
}

// Takes what it has used from `*max_bytes`, if the songs are always mapped.
static bool pack_share(ct_sms_image *image, const ct_sms_player *player, int *max_bytes) {
    const bool *by_frames = image->variant.by_frames;
    ct_cut_rule *rule = image->has_psglib ? next_lap_cut : NULL;
    g_autoptr(GArray) all = ct_list_spans(image->soundtrack), spans = ct_spans_new();
    for (int number = 0; number < (int)all->len; number++) {
        ct_span span = ct_span_at(all, number);
        if (by_frames && by_frames[span.track] != (player == &ct_sms_by_frames))
            continue;
        // The flow can count a song's laps only if the song is a chain.
        if (span.whole && (!image->has_psglib || image->counts_laps))
            ct_spans_add(spans, span);
        else
            ct_add_chain(spans, image->soundtrack, span, rule);
    }
    share s = {image, player, image->bank_bytes ? image->bank_bytes : *max_bytes};
    ct_bank_planner planner = {image->soundtrack,
                               image->banks,
                               image->bank_bytes,
                               .max_banks = CT_SMS_MAX_BANKS - image->first_bank,
                               .max_parts = G_MAXINT,
                               .pack = add_bank,
                               .context = &s,
                               .cut_rule = rule,
                               .cuts_quietly = image->variant.cuts_quietly};
    if (image->bank_bytes)
        return ct_fill_banks(&planner, spans);
    int bytes = 0;
    bool fits = add_bank(&s, (ct_span *)spans->data, (int)spans->len, &bytes);
    *max_bytes -= bytes;
    return fits;
}

int ct_sms_pack_songs(ct_sms_image *image) {
    // Twins must not cost a game a bank that it did not need.
    if (image->variant.has_twins && ct_sms_has_effect_bank(image))
        return G_MAXINT;
    int spare = CT_SMS_FIXED_BYTES - image->effects.offsets[image->fixed_effects];
    if (spare < 0 || !image->song_count)
        return MAX(-spare, 0);
    if (!pack_share(image, image->player, &spare) ||
        (image->has_both_players && !pack_share(image, &ct_sms_by_frames, &spare)))
        return spare < 0 && !image->has_both_players ? -spare : G_MAXINT;
    for (int lane = 0; image->has_both_players && image->has_mixer && lane < CT_PSG_TONES; lane++)
        ct_sms_image_bank(image, (int)image->banks->len - 1)->lane_bytes[lane] = LANE_WITH_PERIOD_BYTES;
    return 0;
}
