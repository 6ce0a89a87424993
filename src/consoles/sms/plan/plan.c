// Cuts the songs into parts, and shares those out among volumes.
#include "consoles/sms/plan/plan.h"

#include "build/flow_walk.h"

enum { MAX_PART_FRAMES = 0xFF00, FIRST_BANK_FRAMES = 20000, GROWTHS = 2 };
enum { DRIVER_ROOM = 3000, SOUND_TEST_ROOM = 1300, NAME_ROOM = 18 };

// How far down a lane's variables its period lies (drivers/sms/constants.s).
enum { LANE_WITH_PERIOD_BYTES = 14 };

// As shares of a bank: what a guess aims for, and what is full enough.
static const double AIM = 0.94, FULL = 0.8;

static void free_volume(void *pointer) {
    ct_sms_bank *volume = pointer;
    volume->player->clear(volume);
    g_array_unref(volume->spans);
    g_free(volume);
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

// DRIVER_ROOM is the usual driver's; the search also tries a bank where a larger one leaves no room.
static bool effects_need_bank(const ct_sms_image *image) {
    int others = DRIVER_ROOM + 2 * (int)image->soundtrack->effects->len;
    if (image->options.output == CT_OUTPUT_ROM)
        others += SOUND_TEST_ROOM + NAME_ROOM * ct_soundtrack_tracks(image->soundtrack);
    return (int)image->effects.bytes->len + others > CT_SMS_FIXED_BYTES;
}

static void fill_effect_bank(ct_sms_image *image) {
    int room = image->options.bank_bytes ? image->options.bank_bytes : CT_SMS_BANK_BYTES;
    image->fixed_effects = (int)image->soundtrack->effects->len;
    while (image->fixed_effects &&
           (int)image->effects.bytes->len - ct_sms_effect_offset(image, image->fixed_effects - 1) <= room)
        image->fixed_effects--;
}

void ct_sms_bank_effects(ct_sms_image *image) {
    if (ct_sms_has_effect_bank(image))
        return;
    fill_effect_bank(image);
    if (ct_sms_has_effect_bank(image) && image->effects.options.for_shortcut) { // which maps no bank
        ct_sms_effect_options plain = image->effects.options;
        plain.for_shortcut = false;
        ct_sms_effects_clear(&image->effects);
        ct_sms_effects_encode(&image->effects, image->soundtrack, plain);
        fill_effect_bank(image);
    }
    image->first_bank += ct_sms_has_effect_bank(image);
}

static bool fits_countdowns(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, track);
        if (MAX(ct_timeline_frames(&song->timeline), ct_psg_settings_of(song)->full_frames + 1) >
            MAX_PART_FRAMES)
            return false;
    }
    return true;
}

// The shortcut relies on a player that writes the chip itself, and knows nothing of the stereo.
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
    const char *first_bank =
        options->output == CT_OUTPUT_FOLDER ? ct_own_option(options, "first-bank") : NULL;
    *image = (ct_sms_image){soundtrack,
                            *options,
                            is_game_gear,
                            .player = &ct_sms_by_frames,
                            .banks = g_ptr_array_new_with_free_func(free_volume),
                            .first_bank =
                                first_bank ? (int)g_ascii_strtoll(first_bank, NULL, 10) : CT_SMS_FIRST_BANK};
    ct_joins *joins = g_new(ct_joins, soundtrack->songs->len);
    for (int track = 0; track < (int)soundtrack->songs->len; track++)
        ct_joins_init(&joins[track], ct_soundtrack_song(soundtrack, track));
    bool mixes = soundtrack->effects->len || image->options.extras & (CT_WITH_VOLUME | CT_WITH_MUTE) ||
                 ct_sms_has_all_regions(image) || ct_sms_has_psglib(image);
    image->music = (ct_sms_music){soundtrack,
                                  joins,
                                  options->goal,
                                  uses_voice(soundtrack, CT_PSG_STEREO),
                                  options->extras & CT_WITH_CUES,
                                  uses_voice(soundtrack, CT_PSG_NOISE),
                                  mixes && soundtrack->songs->len,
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

static void add_chain(GArray *spans, int track, int from, int to) {
    for (; from < to; from += MAX_PART_FRAMES)
        g_array_append_vals(spans, &(ct_sms_span){track, from, MIN(from + MAX_PART_FRAMES, to), false}, 1);
}

// A chain's loop has to start a part, and each lap that PSGlib's calls count has to end one.
static void add_as_chain(GArray *spans, const ct_sms_music *music, ct_sms_span whole) {
    const ct_song *song = ct_sms_span_song(music, whole);
    int loop = ct_sms_span_loop(music, whole);
    for (int from = 0, to = 0; from < whole.to; from = to) {
        to = from < loop ? loop : whole.to;
        if (music->repeats) {
            int early_ticks = ct_sms_early_passes(song) * ct_sms_lap_frames(song);
            to = MIN(to, ct_sms_next_lap_end(song, early_ticks + from) - early_ticks);
        }
        add_chain(spans, whole.track, from, to);
    }
}

// A flow can count the passes through a loop, for PSGlib's calls, only if the song is a chain.
static GArray *list_spans(const ct_sms_image *image) {
    GArray *spans = g_array_new(false, false, sizeof(ct_sms_span));
    for (int track = 0; track < (int)image->soundtrack->songs->len; track++) {
        const ct_song *song = ct_soundtrack_song(image->soundtrack, track);
        ct_sms_span whole = ct_sms_whole_span(&image->music, track);
        for (int number = 0; song->flow && number < (int)song->flow->sections->len; number++)
            add_chain(spans, track, ct_flow_section_at(song->flow, number)->from,
                      ct_flow_section_at(song->flow, number)->to);
        if (!song->flow && image->music.repeats && !image->music.counts_laps)
            add_as_chain(spans, &image->music, whole);
        else if (!song->flow)
            g_array_append_val(spans, whole);
    }
    return spans;
}

// Takes the spans.
static ct_sms_bank *new_volume(const ct_sms_image *image, const ct_sms_player *player, GArray *spans) {
    return g_memdup2(&(ct_sms_bank){player, &image->music, .spans = spans}, sizeof(ct_sms_bank));
}

static void take_player(ct_sms_image *image, const ct_sms_player *player) {
    image->player = player;
    image->music.has_second_table = ct_sms_has_all_regions(image) && player != &ct_sms_by_frames;
}

bool ct_sms_pack_flat(ct_sms_image *image, const ct_sms_player *player, int room) {
    take_player(image, player);
    g_ptr_array_add(image->banks, new_volume(image, player, list_spans(image)));
    return player->pack(ct_sms_image_bank(image, 0), room);
}

// Moves spans of up to `frames` in all from the queue's start into a new list. Only a first that is too long
// is cut.
static GArray *take_spans(const ct_sms_music *music, GArray *queue, int frames) {
    ct_sms_span first = g_array_index(queue, ct_sms_span, 0);
    GArray *taken = g_array_new(false, false, sizeof(ct_sms_span));
    if (first.whole && first.to > frames) {
        add_as_chain(taken, music, first);
        g_array_prepend_vals(g_array_remove_index(queue, 0), taken->data, taken->len);
        g_array_set_size(taken, 0);
    }
    while (taken->len < queue->len) {
        ct_sms_span *next = &g_array_index(queue, ct_sms_span, taken->len), piece = *next;
        piece.to = MIN(next->to, next->from + frames);
        if (!frames || (piece.to < next->to && next->whole))
            break;
        frames -= piece.to - piece.from;
        g_array_append_val(taken, piece);
        next->from = piece.to;
    }
    const ct_sms_span *last = &g_array_index(queue, ct_sms_span, taken->len - 1);
    g_array_remove_range(queue, 0, taken->len - (last->from < last->to));
    return taken;
}

static int count_frames(const GArray *spans) {
    int frames = 0;
    for (guint i = 0; i < spans->len; i++)
        frames += g_array_index(spans, ct_sms_span, i).to - g_array_index(spans, ct_sms_span, i).from;
    return frames;
}

// Guesses how many frames fill a bank, from how many bytes the last guess took. Returns the rest of the
// queue.
static GArray *fill_bank(ct_sms_image *image, const ct_sms_player *player, GArray *queue, int *frames) {
    for (int growths = 0;;) {
        GArray *rest = g_array_copy(queue);
        ct_sms_bank *volume = new_volume(image, player, take_spans(&image->music, rest, *frames));
        bool fits = player->pack(volume, image->bank_bytes);
        double share = (double)volume->bytes / image->bank_bytes, taken = count_frames(volume->spans);
        *frames = (int)CLAMP(taken * (fits ? AIM / share : MIN(AIM / share, FULL)), 1, G_MAXINT / 4);
        if (fits && (!rest->len || share >= FULL || growths++ >= GROWTHS)) {
            g_ptr_array_add(image->banks, volume);
            return rest;
        }
        free_volume(volume);
        g_array_unref(rest);
    }
}

// Takes the spans.
static bool fill_banks(ct_sms_image *image, const ct_sms_player *player, GArray *spans) {
    g_autoptr(GArray) queue = spans;
    for (int frames = FIRST_BANK_FRAMES;
         queue->len && image->first_bank + (int)image->banks->len < CT_SMS_MAX_BANKS;) {
        g_autoptr(GArray) before = queue;
        queue = fill_bank(image, player, before, &frames);
    }
    return !queue->len;
}

bool ct_sms_pack_banks(ct_sms_image *image, const ct_sms_player *player, int bank_bytes) {
    take_player(image, player);
    image->bank_bytes = bank_bytes;
    image->music.counts_laps = false;
    return fill_banks(image, player, list_spans(image));
}

static bool pack_share(ct_sms_image *image, const ct_sms_player *player, const bool *by_frames, int *room) {
    GArray *spans = list_spans(image);
    for (guint i = spans->len; i-- > 0;)
        if (by_frames[g_array_index(spans, ct_sms_span, i).track] != (player == &ct_sms_by_frames))
            g_array_remove_index(spans, i);
    if (image->bank_bytes)
        return fill_banks(image, player, spans);
    ct_sms_bank *volume = new_volume(image, player, spans);
    g_ptr_array_add(image->banks, volume);
    bool fits = player->pack(volume, *room);
    *room -= volume->bytes;
    return fits;
}

// The rest of the driver is as for the player of notes, so a mixer reads the periods from the lanes. It
// retunes them itself, as the player of frames has no second table.
bool ct_sms_pack_for_both(ct_sms_image *image, const ct_sms_player *notes, const bool *by_frames,
                          int bank_bytes, int room) {
    image->player = notes;
    image->bank_bytes = bank_bytes;
    image->music.counts_laps = false;
    if (!pack_share(image, notes, by_frames, &room) ||
        !pack_share(image, &ct_sms_by_frames, by_frames, &room))
        return false;
    ct_sms_bank *last = ct_sms_image_bank(image, (int)image->banks->len - 1);
    for (int lane = 0; image->music.has_mixer && lane < CT_PSG_TONES; lane++)
        last->lane_bytes[lane] = LANE_WITH_PERIOD_BYTES;
    return true;
}
