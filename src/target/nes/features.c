#include "target/nes/features.h"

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

// Returns a bit for each feature that the envelope at `offset` needs.
static int envelope_features(const ct_pool *pool, ct_aspect aspect, int offset) {
    static const int by_symbol[] = {[CT_TIMBRED] = 1 << TIMBRE,
                                    [CT_ARPEGGIO] = 1 << ARPEGGIO,
                                    [CT_DELTA] = 1 << DELTA,
                                    [CT_LEAP] = 1 << LEAP | 1 << DELTA,
                                    [CT_RAW] = 1 << RAW};
    const ct_pool_entry *entries = &g_array_index(pool->entries, ct_pool_entry, 0);
    int first = ct_pool_find(pool, offset), last = first, features = 0;
    while (entries[last].next > last)
        last++;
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

static int token_features(const ct_program *program, int lane, ct_token token) {
    const ct_pool *pools = program->notes.pools;
    int value = ct_token_value(token);
    switch (ct_token_kind_of(token)) {
    case CT_REST: return 1 << REST;
    case CT_RELEVEL: return 1 << RELEVEL;
    case CT_END: return lane ? 0 : 1 << END; // the others only read ahead to it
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
            features |= token_features(program, lane, g_array_index(tokens, ct_token, i));
    }
    // A level envelope's last byte, volume 0 held, stops the pitch envelope only where that means silence.
    return features | (features & 1 << PITCH && !volume->sounds_at_volume_0) << SILENT_END;
}

static void define_voice_features(GString *out, const ct_volume *volume) {
    int voices[VOICE_FEATURES] = {0}, delays = 0;
    for (int lane = 0; lane < volume->score.delayable_lanes; lane++) {
        int voice = lane < CT_NES_TONES ? ct_nes_voice_of_lane(lane) : CT_DPCM,
            features = lane_features(volume, lane);
        for (int feature = 0; feature < VOICE_FEATURES; feature++)
            voices[feature] |= (features >> feature & 1) << voice;
        delays |= volume->program.delays[lane] << 4 * voice;
    }
    for (int feature = 0; feature < VOICE_FEATURES; feature++)
        g_string_append_printf(out, "CT_VOICES_%s = %d\n", VOICE_FEATURE_NAMES[feature], voices[feature]);
    ct_asm_define(out, "CT_DELAYS", delays);
}

static void define_codes(GString *out, const ct_alphabet *alphabet) {
    static const char *const names[CT_CODE_CLASSES + 1] = {
        "CT_CODE_NOTE",         "CT_CODE_INTERVAL", "CT_CODE_REST",       "CT_CODE_RELEVEL",
        "CT_CODE_END",          "CT_CODE_TIMBRE",   "CT_CODE_ACTION",     "CT_CODE_DURATION",
        "CT_CODE_TIMED_LEVEL",  "CT_CODE_LEVEL",    "CT_CODE_INSTRUMENT", "CT_CODE_PITCH",
        "CT_CODE_NEAR_CALL",    "CT_CODE_FAR_CALL", "CT_CODE_ANY_LEVEL",  "CT_CODE_ANY_PITCH",
        "CT_CODE_ANY_DURATION", "CT_CODES"};
    for (int code_class = 0; code_class <= CT_CODE_CLASSES; code_class++)
        ct_asm_define(out, names[code_class], alphabet->first[code_class]);
    ct_asm_define(out, "CT_MAX_INTERVAL", CT_MAX_INTERVAL);
}

void ct_nes_define_features(GString *out, const ct_volume *volume, bool banked) {
    const ct_alphabet *alphabet = &volume->program.alphabet;
    int stack_frames = 0;
    for (int lane = 0; lane < volume->score.lanes; lane++)
        stack_frames += ct_volume_lane_depth(volume, lane);
    define_codes(out, alphabet);
    define_voice_features(out, volume);
    ct_asm_define(out, "CT_UNROLLED", volume->unrolled);
    ct_asm_define(out, "CT_PARTS", volume->score.part_count);
    ct_asm_define(out, "CT_STACK_FRAMES", stack_frames);
    ct_asm_define(out, "CT_USE_ACTIONS", ct_alphabet_count(alphabet, CT_ACTION) > 0);
    ct_asm_define(out, "CT_USE_SWEEP", ct_alphabet_count(alphabet, CT_ACTION) > CT_NES_SWEEP);
    ct_asm_define(out, "CT_USE_DPCM", volume->uses_dpcm);
    ct_asm_define(out, "CT_USE_DPCM_LOAD", ct_volume_count_events(volume, CT_LOAD) > 0);
    ct_asm_define(out, "CT_DPCM_STARTS", ct_volume_count_events(volume, CT_RESTART));
    ct_asm_define(out, "CT_DPCM_STOPS", ct_volume_count_events(volume, CT_STOP));
    ct_asm_define(out, "CT_USE_CLOCKS", volume->uses_clocks);
    ct_asm_define(out, "CT_USE_BANKS", banked);
}
