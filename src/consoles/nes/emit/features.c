// Defines the symbols that cut the driver to fit. The driver's source has code for everything that any song
// can do, each piece behind an `.if`. This goes through the packed tokens and envelopes to see which pieces
// each voice really needs.
#include "consoles/nes/emit/source.h"

// What a voice may or may not need code for. A set of these is a mask, with a bit for each.
// First come those of its lane and its stream, then of its level envelopes, and then of its pitch envelopes.
enum { USED, AHEAD, WHEN_DUE, LEAD, SHORT, INTERVAL, REST, RELEVEL, END, ACT };
enum { LEGATO = ACT + 1, TIMBRE, LEVEL_LOOP, RESTART, COMMAND, LONG_TIMBRE };
enum { PLAIN = LONG_TIMBRE + 1, PITCH, PITCH_WAIT, PITCH_LOOP, PITCH_ACT, ARPEGGIO, DELTA, LEAP, RAW };
enum { SILENT_END = RAW + 1, VOICE_FEATURES };

static const char *const VOICE_FEATURE_NAMES[VOICE_FEATURES] = {
    "USED",     "AHEAD",       "WHEN_DUE", "LEAD",   "SHORT",      "INTERVAL",   "REST",
    "RELEVEL",  "END",         "ACT",      "LEGATO", "TIMBRE",     "LEVEL_LOOP", "RESTART",
    "COMMAND",  "LONG_TIMBRE", "PLAIN",    "PITCH",  "PITCH_WAIT", "PITCH_LOOP", "PITCH_ACT",
    "ARPEGGIO", "DELTA",       "LEAP",     "RAW",    "SILENT_END"};

// These are macros, so that each player can have its own and ca65 knows them in every scope.
static void define(GString *out, const char *name, int value) {
    g_string_append_printf(out, ".define %s %d\n", name, value);
}

// Returns a bit for each feature that the envelope at `offset` needs.
static int envelope_features(const ct_pool *pool, ct_aspect aspect, int offset) {
    static const int by_symbol[] = {[CT_ARPEGGIO] = 1 << ARPEGGIO,
                                    [CT_DELTA] = 1 << DELTA,
                                    [CT_LEAP] = 1 << LEAP | 1 << DELTA,
                                    [CT_RAW] = 1 << RAW};
    const ct_pool_entry *entries = &g_array_index(pool->entries, ct_pool_entry, 0);
    int first = ct_pool_find(pool, offset), last = ct_pool_last(pool, first), features = 0;
    bool skips_timbre = entries[last].next < 0 && entries[first].offset != offset;
    if (entries[last].next >= 0) {
        first = MIN(first, entries[last].next);
        features |= aspect == CT_LEVELS ? 1 << LEVEL_LOOP : 1 << PITCH_LOOP;
    }
    for (int index = first; index <= last; index++) {
        ct_op op = entries[index].op;
        bool acts = ct_symbol_action(op.symbol, 0) >= 0;
        features |= acts ? 1 << PITCH_ACT : by_symbol[ct_symbol_kind_of(op.symbol)];
        if (ct_timbre_bytes(op.symbol) && (index > first || !skips_timbre))
            features |= ct_timbre_bytes(op.symbol) == 1 ? 1 << TIMBRE : 1 << LONG_TIMBRE;
        if (ct_symbol_command(op.symbol))
            features |= ct_symbol_command(op.symbol) == CT_SHORT_COMMAND ? 1 << RESTART : 1 << COMMAND;
        int own_frames = ct_symbol_kind_of(op.symbol) == CT_KEEP ? 0 : 1;
        bool waits = op.frames > own_frames && op.frames < CT_MAX_DURATION;
        if (aspect == CT_PITCHES && waits)
            features |= 1 << PITCH_WAIT;
    }
    return features;
}

static int token_features(const ct_nes_bank *bank, int lane, ct_token token) {
    const ct_program *program = &bank->program;
    const ct_pool *pools = program->notes.pools;
    int value = ct_token_value(token);
    switch (ct_token_kind_of(token)) {
    case CT_REST: return 1 << REST;
    case CT_RELEVEL: return 1 << RELEVEL;
    // The first lane ends a song. Another gets as far as its own end only if it runs a tick early.
    case CT_END: return !lane || bank->of_effects || program->leads[lane] ? 1 << END : 0;
    case CT_TIMBRE:
    case CT_ACTION: return 1 << ACT;
    case CT_DURATION: return value <= program->delays[lane] ? 1 << SHORT : 0;
    case CT_LEVEL: return value ? envelope_features(&pools[CT_LEVELS], CT_LEVELS, value - 1) : 1 << LEGATO;
    case CT_PITCH:
        return value ? 1 << PITCH | envelope_features(&pools[CT_PITCHES], CT_PITCHES, value - 1) : 1 << PLAIN;
    default: return 0;
    }
}

static int lane_features(const ct_nes_bank *bank, int lane) {
    const ct_program *program = &bank->program;
    const ct_nes_group *group = ct_nes_bank_group(bank, lane);
    bool is_played = !bank->input.unused[lane] || (!bank->unrolled && !group);
    int features = is_played << USED | 1 << (program->delays[lane] ? AHEAD : WHEN_DUE);
    features |= program->leads[lane] << LEAD | program->has_intervals[lane] << INTERVAL;
    for (guint stream = lane; stream < program->notes.streams->len; stream += bank->input.lanes) {
        const GArray *tokens = g_array_index(program->notes.streams, ct_stream, stream).tokens;
        for (guint i = 0; i < tokens->len; i++)
            features |= token_features(bank, lane, g_array_index(tokens, ct_token, i));
    }
    if (group && group->kind->law == CT_NES_NO_PITCH)
        features &= (1 << PLAIN) - 1;
    // A level envelope's last byte, volume 0 held, stops the pitch envelope only where that means silence.
    bool sounds_at_0 = bank->sounds_at_volume_0 & ct_nes_bank_code_bits(bank, lane);
    return features & 1 << PITCH && !sounds_at_0 ? features | 1 << SILENT_END : features;
}

static void define_voice_features(GString *out, const ct_nes_bank *bank, bool defers) {
    int voices[VOICE_FEATURES] = {0}; // a bit for each voice that has the feature
    int delays = 0;                   // a nibble for each voice
    for (int lane = 0; lane < ct_nes_bank_channel_lanes(bank); lane++) {
        const ct_nes_group *group = ct_nes_bank_group(bank, lane);
        int voice = lane < CT_APU_TONES ? ct_nes_voice_of_lane(lane) : CT_DPCM;
        int bit = group ? ct_nes_group_bit(bank->expansion, group) : 1 << voice,
            features = lane_features(bank, lane);
        for (int feature = 0; feature < VOICE_FEATURES; feature++)
            voices[feature] |= features >> feature & 1 ? bit : 0;
        if (!group)
            delays |= bank->program.delays[lane] << 4 * voice;
    }
    for (int feature = 0; feature < VOICE_FEATURES; feature++)
        ct_append_pattern(out, ".define CT_VOICES_%s %d\n", VOICE_FEATURE_NAMES[feature], voices[feature]);
    define(out, "CT_DELAYS", delays);
    define(out, "CT_READS_AHEAD", voices[AHEAD] != 0);
    // Each kind of expansion voice has all its own code.
    int kinds = ((1 << bank->expansion->group_count) - 1) << CT_APU_CHANNELS;
    define(out, "CT_VOICES_OWN_START", bank->own_starts | kinds);
    // Sharing saves nothing where there is nobody to share with.
    int sharers = (voices[PITCH] | (defers ? voices[PLAIN] : 0)) & ~bank->own_pitches & ~kinds;
    bool are_several = sharers & (sharers - 1);
    define(out, "CT_VOICES_SHARED_PITCH", are_several ? sharers : 0);
}

// How the driver reads a list (drivers/nes/pointers.s).
enum { BY_INDEX, BY_POINTER, BY_PAGE };

static bool is_in_zero_page(const ct_nes_image *image, const char *scope, const char *name) {
    g_autofree char *whole_name = g_strconcat(scope, name, NULL);
    const ct_variable *variable = ct_find_variable(&image->memory, whole_name);
    return variable && variable->in_zero_page;
}

static int list_mode(const ct_nes_image *image, const char *scope, const char *place, bool wide) {
    if (!wide)
        return BY_INDEX;
    return is_in_zero_page(image, scope, place) ? BY_POINTER : BY_PAGE;
}

void ct_nes_define_player(GString *out, const ct_nes_image *image, const ct_nes_bank *bank) {
    const char *scope = bank->of_effects ? "effects::" : "";
    define(out, "CT_STREAM_MODE", list_mode(image, scope, "ct_stream", true));
    define(out, "CT_LEVEL_MODE",
           list_mode(image, scope, "ct_level_at", ct_nes_bank_has_wide_pool(bank, CT_LEVELS)));
    define(out, "CT_PITCH_MODE",
           list_mode(image, scope, "ct_pitch_at", ct_nes_bank_has_wide_pool(bank, CT_PITCHES)));
    define(out, "CT_NOTE_IN_ZERO_PAGE", is_in_zero_page(image, scope, "ct_note"));
    define(out, "CT_READY_NOTES", bank->input.has_ready_notes);
    for (int code_class = 0; code_class <= CT_CODE_CLASSES; code_class++)
        ct_append_pattern(out, ".define CT_%s %d\n", CT_CODE_CLASS_NAMES[code_class],
                          bank->program.alphabet.first[code_class]);
    define(out, "CT_MAX_INTERVAL", CT_MAX_INTERVAL);
    define_voice_features(out, bank, image->defers);
    define(out, "CT_IS_MUSIC", !bank->of_effects);
    define(out, "CT_UNROLLED", bank->unrolled);
    define(out, "CT_QUICK", bank->quick);
    define(out, "CT_PARTS", bank->input.part_count);
    define(out, "CT_STACK_FRAMES", ct_nes_bank_stack_frames(bank));
    define(out, "CT_USE_ACTIONS", bank->actions > 0);
    define(out, "CT_USE_SWEEP", bank->actions > CT_NES_SWEEP_ACTION);
    define(out, "CT_USE_DPCM", bank->uses_dpcm);
    define(out, "CT_USE_DPCM_LOAD", ct_nes_bank_count_events(bank, CT_LOAD) > 0);
    define(out, "CT_DPCM_STARTS", ct_nes_bank_count_events(bank, CT_RESTART));
    define(out, "CT_DPCM_STOPS", ct_nes_bank_count_events(bank, CT_STOP));
    define(out, "CT_DPCM_NEW_RATES", ct_nes_bank_count_events(bank, CT_NEW_RATE));
    define(out, "CT_USE_CLOCKS", bank->uses_clocks);
    define(out, "CT_USE_CUES", bank->cues->len > 0);
    define(out, "CT_USE_SPEEDS", bank->uses_speeds);
}

static void define_effects(GString *out, const ct_nes_image *image, const ct_nes_needs *needs) {
    const ct_nes_bank *effects = image->effects;
    uint64_t lanes = needs->effect_lanes;
    int keys = 0;
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++)
        if (ct_apu_settings_of(ct_soundtrack_track(image->soundtrack, track))->key)
            keys++;
    bool records = effects && effects->record_bytes;
    bool wide_records = records && ct_nes_bank_has_wide_records(effects);
    define(out, "CT_EFFECT_COUNT", (int)image->soundtrack->effects->len);
    define(out, "CT_EFFECT_EXPANSION", needs->has_expansion_effects);
    define(out, "CT_EFFECT_VOICES", (int)(lanes & ((1 << CT_APU_TONES) - 1)));
    define(out, "CT_EFFECT_DPCM", ct_has_lane(lanes, needs->sample_lane));
    define(out, "CT_EFFECT_CLOCKS", ct_has_lane(lanes, needs->sample_lane + 1));
    define(out, "CT_EFFECT_SHAPES", needs->effects.actions > 0);
    define(out, "CT_EFFECTS_WIDE", !records || wide_records);
    define(out, "CT_EFFECT_AT_IN_ZERO_PAGE", is_in_zero_page(image, "", "ct_effect_at"));
    define(out, "CT_RECORDS", records);
    define(out, "CT_RECORDS_WIDE", wide_records);
    define(out, "CT_RECORDS_JUMP", records && effects->records_jump);
    define(out, "CT_QUICK_NOISE",
           records && !wide_records && ct_has_lane(lanes, CT_NOISE) && image->options.goal != CT_FOR_SIZE);
    define(out, "CT_METERS", needs->meters);
    define(out, "CT_SAMPLE_KEYS", keys);
}

static void define_music(GString *out, const ct_nes_image *image, const ct_nes_needs *needs) {
    const ct_player_needs *music = &needs->music;
    define(out, "CT_SONG_COUNT", (int)image->soundtrack->songs->len);
    define(out, "CT_MUSIC_UNROLLED", image->options.goal != CT_FOR_SIZE);
    define(out, "CT_MUSIC_DPCM", music->samples);
    define(out, "CT_MUSIC_SHAPES", music->actions > 0);
    define(out, "CT_MUSIC_LEVEL_MODE", list_mode(image, "", "ct_level_at", music->wide_pools[CT_LEVELS]));
    define(out, "CT_LIGHT_TICKS_MODE", list_mode(image, "", "ct_light_ticks_at", music->wide_light_ticks));
    define(out, "CT_DEFERS", image->defers);
    define(out, "CT_KEEPS_LEVEL", needs->keeps_level);
    define(out, "CT_SAMPLE_LOOPS", music->sample_loops);
    define(out, "CT_SONG_BANKS", ct_nes_image_song_banks(image));
    define(out, "CT_JOINS", image->needs.music.joins);
}

static void define_expansion(GString *out, const ct_nes_image *image) {
    const ct_nes_expansion *expansion = &image->expansion;
    int pitched = 0, scaled = ((1 << CT_APU_TONES) - 1) & ~(1 << CT_TRIANGLE);
    for (const ct_nes_group *group = expansion->groups; group < expansion->groups + expansion->group_count;
         group++) {
        pitched |= group->kind->law == CT_NES_NO_PITCH ? 0 : ct_nes_group_bit(expansion, group);
        scaled |= group->kind->scale ? ct_nes_group_bit(expansion, group) : 0;
    }
    define(out, "CT_EXPANSION", expansion->count);
    define(out, "CT_STACK_STRIDE", ct_nes_stack_stride(expansion));
    define(out, "CT_VOICES_PITCHED", pitched);
    define(out, "CT_VOICES_SCALED", scaled);
    define(out, "CT_SCALES", image->options.extras & CT_WITH_VOLUME && image->soundtrack->songs->len);
    define(out, "CT_COMMANDS", expansion->has_commands);
    g_string_append(out, expansion->symbols->str);
}

void ct_nes_define_driver(GString *out, const ct_nes_image *image) {
    const ct_nes_needs *needs = &image->needs;
    const ct_build_options *options = &image->options;
    define(out, "CT_BY_INDEX", BY_INDEX);
    define(out, "CT_BY_PAGE", BY_PAGE);
    define(out, "CT_ZERO_PAGE_SIZE", image->memory.zero_page_bytes);
    define(out, "CT_RAM_SIZE", image->memory.ram_bytes);
    define(out, "CT_USES_PAGE", is_in_zero_page(image, "", "ct_page"));
    define_music(out, image, needs);
    define_effects(out, image, needs);
    define_expansion(out, image);
    define(out, "CT_SHAPES", needs->shapes);
    define(out, "CT_SWEEPS_CLOCK", image->clock_rule == CT_CLOCK_AT_SWEEPS && needs->sweeps);
    define(out, "CT_RESTARTS_CLOCK", image->clock_rule == CT_CLOCK_AT_NOTES);
    define(out, "CT_SWEEPS", needs->sweeps);
    define(out, "CT_FIVE_STEP", needs->modes.five_step && !needs->modes.four_step);
    define(out, "CT_BOTH_COUNTERS", needs->modes.five_step && needs->modes.four_step);
    define(out, "CT_SMOOTH", needs->modes.smooth);
    define(out, "CT_LIKE_FAMISTUDIO", (image->options.compat & CT_LIKE_FAMISTUDIO) != 0);
    define(out, "CT_ALL_SMOOTH", !needs->modes.clicks);
    define(out, "CT_TRACK_MODES", ct_nes_modes_differ(needs->modes));
    define(out, "CT_KEEPS_SWEEP", needs->keeps_sweep);
    define(out, "CT_MIXER", needs->mixes);
    define(out, "CT_LAST_MIXER_LANE", CT_NES_LANE_BYTES * ct_last_lane(needs->mixer_lanes));
    define(out, "CT_SERVES_SAMPLES", needs->serves_samples);
    define(out, "CT_ROUTES_SAMPLES", needs->routes_samples);
    define(out, "CT_HOLDS", ct_nes_image_holds(image));
    define(out, "CT_WITH_VOLUME", (options->extras & CT_WITH_VOLUME) != 0);
    define(out, "CT_WITH_MUTE", (options->extras & CT_WITH_MUTE) != 0);
    define(out, "CT_WITH_CUES", (options->extras & CT_WITH_CUES) != 0);
    define(out, "CT_WITH_TEMPO", (options->extras & CT_WITH_TEMPO) != 0);
    define(out, "CT_SONG_SPEED", ct_nes_image_has_song_speed(image));
    define(out, "CT_VARIES_TEMPO", ct_nes_image_varies_tempo(image));
    define(out, "CT_ALL_REGIONS", ct_nes_image_has_all_regions(image));
    define(out, "CT_SAMPLE_BANKS", image->layout.sample_bytes > 0);
    define(out, "CT_BANK_STAYS", !ct_output_is_cartridge(options->output));

    int flow = ct_flow_features(image->soundtrack);
    define(out, "CT_FLOW", flow != 0);
    define(out, "CT_FLOW_CHANCE", (flow & CT_HAS_CHANCE) != 0);
    define(out, "CT_FLOW_INTENSITY", (flow & CT_HAS_INTENSITY) != 0);
    define(out, "CT_FLOW_ENTRIES", ct_count_entries(image->soundtrack));
}
