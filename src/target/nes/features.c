#include "target/nes/features.h"

#include "target/nes/flow.h"

// What each voice may or may not need.
typedef enum {
    USED,
    SHORT,
    INTERVAL,
    REST,
    RELEVEL,
    END,
    ACT,
    LEGATO,
    TIMBRE,
    LEVEL_LOOP,
    PLAIN,
    PITCH,
    ARPEGGIO,
    DELTA,
    LEAP,
    RAW,
    SILENT_END,
    VOICE_FEATURES
} voice_feature;

static const char *const VOICE_FEATURE_NAMES[VOICE_FEATURES] = {
    "USED",       "SHORT", "INTERVAL", "REST",     "RELEVEL", "END",  "ACT", "LEGATO",    "TIMBRE",
    "LEVEL_LOOP", "PLAIN", "PITCH",    "ARPEGGIO", "DELTA",   "LEAP", "RAW", "SILENT_END"};

// These are macros, so that each player can have its own and ca65 knows them in every scope.
static void define(GString *out, const char *name, int value) {
    g_string_append_printf(out, ".define %s %d\n", name, value);
}

// Returns a bit for each feature that the envelope at `offset` needs.
static int envelope_features(const ct_pool *pool, ct_aspect aspect, int offset) {
    static const int by_symbol[] = {[CT_TIMBRED] = 1 << TIMBRE,
                                    [CT_ARPEGGIO] = 1 << ARPEGGIO,
                                    [CT_DELTA] = 1 << DELTA,
                                    [CT_LEAP] = 1 << LEAP | 1 << DELTA,
                                    [CT_RAW] = 1 << RAW};
    const ct_pool_entry *entries = &g_array_index(pool->entries, ct_pool_entry, 0);
    int first = ct_pool_find(pool, offset), last = ct_pool_last(pool, first), features = 0;
    if (entries[last].next >= 0) {
        first = MIN(first, entries[last].next);
        features |= aspect == CT_LEVELS ? 1 << LEVEL_LOOP : 0;
    } else if (entries[first].offset != offset) {
        first++; // entered after its timbre
    }
    for (int index = first; index <= last; index++)
        features |= by_symbol[ct_symbol_kind_of(entries[index].op.symbol)];
    return features;
}

static int token_features(const ct_volume *volume, int lane, ct_token token) {
    const ct_program *program = &volume->program;
    const ct_pool *pools = program->notes.pools;
    int value = ct_token_value(token);
    switch (ct_token_kind_of(token)) {
    case CT_REST: return 1 << REST;
    case CT_RELEVEL: return 1 << RELEVEL;
    case CT_END: return lane && !volume->of_effects ? 0 : 1 << END; // a song's others only read ahead to it
    case CT_TIMBRE:
    case CT_ACTION: return 1 << ACT;
    case CT_DURATION: return value <= program->delays[lane] ? 1 << SHORT : 0;
    case CT_LEVEL: return value ? envelope_features(&pools[CT_LEVELS], CT_LEVELS, value - 1) : 1 << LEGATO;
    case CT_PITCH:
        return value ? 1 << PITCH | envelope_features(&pools[CT_PITCHES], CT_PITCHES, value - 1) : 1 << PLAIN;
    default: return 0;
    }
}

static int lane_features(const ct_volume *volume, int lane) {
    const ct_program *program = &volume->program;
    int features = !volume->score.unused[lane] << USED | program->has_intervals[lane] << INTERVAL;
    for (guint stream = lane; stream < program->notes.streams->len; stream += volume->score.lanes) {
        const GArray *tokens = g_array_index(program->notes.streams, ct_stream, stream).tokens;
        for (guint i = 0; i < tokens->len; i++)
            features |= token_features(volume, lane, g_array_index(tokens, ct_token, i));
    }
    // A level envelope's last byte, volume 0 held, stops the pitch envelope only where that means silence.
    return features | (features & 1 << PITCH && !volume->sounds_at_volume_0) << SILENT_END;
}

static void define_voice_features(GString *out, const ct_volume *volume) {
    int voices[VOICE_FEATURES] = {0}, delays = 0;
    for (int lane = 0; lane < CT_NES_TONES + volume->uses_dpcm; lane++) {
        int voice = lane < CT_NES_TONES ? ct_nes_voice_of_lane(lane) : CT_DPCM,
            features = lane_features(volume, lane);
        for (int feature = 0; feature < VOICE_FEATURES; feature++)
            voices[feature] |= (features >> feature & 1) << voice;
        delays |= volume->program.delays[lane] << 4 * voice;
    }
    for (int feature = 0; feature < VOICE_FEATURES; feature++)
        g_string_append_printf(out, ".define CT_VOICES_%s %d\n", VOICE_FEATURE_NAMES[feature],
                               voices[feature]);
    define(out, "CT_DELAYS", delays);
}

static void define_codes(GString *out, const ct_alphabet *alphabet) {
    static const char *const names[CT_CODE_CLASSES + 1] = {
        "CT_CODE_NOTE",         "CT_CODE_INTERVAL", "CT_CODE_REST",       "CT_CODE_RELEVEL",
        "CT_CODE_END",          "CT_CODE_TIMBRE",   "CT_CODE_ACTION",     "CT_CODE_DURATION",
        "CT_CODE_TIMED_LEVEL",  "CT_CODE_LEVEL",    "CT_CODE_INSTRUMENT", "CT_CODE_PITCH",
        "CT_CODE_NEAR_CALL",    "CT_CODE_FAR_CALL", "CT_CODE_ANY_LEVEL",  "CT_CODE_ANY_PITCH",
        "CT_CODE_ANY_DURATION", "CT_CODES"};
    for (int code_class = 0; code_class <= CT_CODE_CLASSES; code_class++)
        define(out, names[code_class], alphabet->first[code_class]);
    define(out, "CT_MAX_INTERVAL", CT_MAX_INTERVAL);
}

static int stack_frames(const ct_volume *volume) {
    int frames = 0;
    for (int lane = 0; lane < volume->score.lanes; lane++)
        frames += ct_volume_lane_depth(volume, lane);
    return frames;
}

void ct_nes_define_player(GString *out, const ct_volume *volume) {
    define_codes(out, &volume->program.alphabet);
    define_voice_features(out, volume);
    define(out, "CT_IS_MUSIC", !volume->of_effects);
    define(out, "CT_UNROLLED", volume->unrolled);
    define(out, "CT_PAIRED", volume->score.paired_lane > 0);
    define(out, "CT_QUICK", volume->quick);
    define(out, "CT_PARTS", volume->score.part_count);
    define(out, "CT_STACK_FRAMES", stack_frames(volume));
    define(out, "CT_USE_ACTIONS", volume->actions > 0);
    define(out, "CT_USE_SWEEP", volume->actions > CT_NES_SWEEP);
    define(out, "CT_USE_DPCM", volume->uses_dpcm);
    define(out, "CT_USE_DPCM_LOAD", ct_volume_count_events(volume, CT_LOAD) > 0);
    define(out, "CT_DPCM_STARTS", ct_volume_count_events(volume, CT_RESTART));
    define(out, "CT_DPCM_STOPS", ct_volume_count_events(volume, CT_STOP));
    define(out, "CT_USE_CLOCKS", volume->uses_clocks);
    define(out, "CT_USE_CUES", volume->cues->len > 0);
}

// The most that any of the songs' players needs.
typedef struct {
    int event_lanes, stack_frames, actions;
    bool reads_ahead, dpcm, clocks, sample_loops;
} needs;

static needs music_needs(const ct_nes_image *image) {
    needs most = {0};
    for (int number = 0; number < (int)image->volumes->len; number++) {
        const ct_volume *volume = ct_nes_image_volume(image, number);
        most.event_lanes = MAX(most.event_lanes, volume->score.lanes - CT_NES_TONES);
        most.stack_frames = MAX(most.stack_frames, stack_frames(volume));
        most.actions = MAX(most.actions, volume->actions);
        most.dpcm |= volume->uses_dpcm;
        most.clocks |= volume->uses_clocks;
        most.sample_loops |= ct_volume_loops_samples(volume);
        for (int lane = 0; lane < volume->score.delayable_lanes; lane++)
            most.reads_ahead |= volume->program.delays[lane] > 0;
    }
    return most;
}

static void define_effects(GString *out, const ct_nes_image *image) {
    const ct_volume *effects = image->effects;
    int voices = 0, keys = 0, loops = 0;
    for (int part = 0; effects && part < effects->score.part_count; part++)
        loops |= effects->parts[part].loop_start >= 0;
    for (int lane = 0; effects && lane < CT_NES_TONES; lane++)
        voices |= !effects->score.unused[lane] << ct_nes_voice_of_lane(lane);
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++)
        keys += ct_soundtrack_track(image->soundtrack, track)->key > 0;
    define(out, "CT_EFFECT_COUNT", (int)image->soundtrack->effects->len);
    define(out, "CT_EFFECT_VOICES", voices);
    define(out, "CT_EFFECT_DPCM", effects && effects->uses_dpcm);
    define(out, "CT_EFFECT_CLOCKS", effects && effects->uses_clocks);
    define(out, "CT_EFFECT_SHAPES", effects && effects->actions);
    define(out, "CT_RECORDS", effects && effects->record_bytes);
    define(out, "CT_RECORDS_LOOP", loops);
    define(out, "CT_EFFECTS_DIRECT", ct_nes_image_has_direct_effects(image));
    define(out, "CT_SAMPLE_KEYS", keys);
}

static void define_flow(GString *out, const ct_soundtrack *soundtrack) {
    int features = ct_flow_features(soundtrack);
    define(out, "CT_FLOW", features != 0);
    define(out, "CT_FLOW_CHANCE", (features & CT_HAS_CHANCE) != 0);
    define(out, "CT_FLOW_INTENSITY", (features & CT_HAS_INTENSITY) != 0);
    define(out, "CT_FLOW_ENTRIES", ct_count_entries(soundtrack));
}

void ct_nes_define_driver(GString *out, const ct_nes_image *image) {
    const ct_build_options *options = &image->options;
    needs music = music_needs(image);
    int most_actions = MAX(music.actions, image->effects ? image->effects->actions : 0);
    define(out, "CT_SONG_COUNT", (int)image->soundtrack->songs->len);
    define(out, "CT_MOST_EVENT_LANES", music.event_lanes);
    define(out, "CT_MOST_STACK_FRAMES", music.stack_frames);
    define(out, "CT_READS_AHEAD", music.reads_ahead);
    define(out, "CT_MUSIC_UNROLLED", options->goal != CT_FOR_SIZE);
    define(out, "CT_MUSIC_DPCM", music.dpcm);
    define(out, "CT_MUSIC_CLOCKS", music.clocks);
    define(out, "CT_MUSIC_SHAPES", music.actions > 0);
    define(out, "CT_SAMPLE_LOOPS", music.sample_loops);
    define_effects(out, image);
    define(out, "CT_SHAPES", (ct_nes_image_has_direct_effects(image) ? music.actions : most_actions) > 0);
    bool sweeps_clock = image->clock_rule == CT_CLOCK_AT_SWEEPS && most_actions > CT_NES_SWEEP;
    define(out, "CT_SWEEPS_CLOCK", sweeps_clock);
    define(out, "CT_STRIKES_CLOCK", image->clock_rule == CT_CLOCK_AT_NOTES);
    define(out, "CT_FIVE_STEP", image->soundtrack->five_step);
    define(out, "CT_CLOCKS_UNITS",
           sweeps_clock || image->clock_rule == CT_CLOCK_AT_NOTES || music.clocks ||
               (image->effects && image->effects->uses_clocks));
    define(out, "CT_SMALL_ZERO_PAGE", options->small_zero_page);
    define(out, "CT_MIXER", ct_nes_image_mixes(image));
    define(out, "CT_HOLDS", ct_nes_image_holds(image));
    define(out, "CT_WITH_VOLUME", (options->extras & CT_WITH_VOLUME) != 0);
    define(out, "CT_WITH_MUTE", (options->extras & CT_WITH_MUTE) != 0);
    define(out, "CT_WITH_CUES", (options->extras & CT_WITH_CUES) != 0);
    define(out, "CT_ALL_REGIONS", ct_nes_image_has_all_regions(image));
    define(out, "CT_SONG_BANKS", ct_nes_image_song_banks(image));
    define(out, "CT_JOINS", ct_nes_image_has_joins(image));
    define(out, "CT_SAMPLE_BANKS", image->banks.sample_bytes > 0);
    define(out, "CT_BANK_STAYS", !ct_output_is_cartridge(options->output));
    define_flow(out, image->soundtrack);
}
