// Sums up what an image's banks need of the driver, and lists the driver's variables. A variable exists only
// in a build that uses it, and only for the lanes that do. variables.c then gives each its place.

#include "consoles/nes/emit/source.h"

// Masks of lanes. A variable of the whole driver counts as one of the first lane alone.
enum { TONE_LANES = (1 << CT_APU_TONES) - 1, ONE = 1 };

static uint64_t lanes_below(int lane) {
    return ((uint64_t)1 << lane) - 1;
}

static void add_player(ct_player_needs *needs, const ct_nes_bank *bank) {
    for (int lane = 0; lane < bank->input.lanes; lane++) {
        if (!bank->of_effects || !ct_nes_bank_group(bank, lane) || !bank->input.unused[lane])
            needs->lanes |= (uint64_t)1 << ct_nes_bank_driver_lane(bank, lane);
        needs->reads_ahead |= bank->program.delays[lane] > 0;
    }
    needs->stack_frames = MAX(needs->stack_frames, ct_nes_bank_stack_frames(bank));
    needs->actions = MAX(needs->actions, bank->actions);
    needs->joins |= bank->has_joins;
    needs->samples |= bank->uses_dpcm;
    needs->clocks |= bank->uses_clocks;
    needs->sample_loops |= bank->loops_samples;
    const ct_pool *pitches = &bank->program.notes.pools[CT_PITCHES];
    needs->deltas |= ct_pool_has_symbol(pitches, CT_DELTA) || ct_pool_has_symbol(pitches, CT_LEAP);
    for (ct_aspect aspect = 0; aspect < CT_ASPECTS; aspect++)
        needs->wide_pools[aspect] |= ct_nes_bank_has_wide_pool(bank, aspect);
    needs->wide_light_ticks |= ct_nes_light_ticks_bytes(bank) > CT_NES_MAX_NARROW_BYTES;
}

static ct_nes_needs find_needs(const ct_nes_image *image) {
    ct_nes_needs needs = {.sample_lane = ct_nes_image_tones(image),
                          .mixes = ct_nes_image_mixes(image),
                          .all_regions = ct_nes_image_has_all_regions(image),
                          .meters = image->effects && image->options.output == CT_OUTPUT_ROM};
    for (int number = 0; number < (int)image->banks->len; number++)
        add_player(&needs.music, ct_nes_image_bank(image, number));
    if (image->effects)
        add_player(&needs.effects, image->effects);
    for (int lane = 0; image->effects && lane < image->effects->input.lanes; lane++)
        if (!image->effects->input.unused[lane])
            needs.effect_lanes |= (uint64_t)1 << ct_nes_bank_driver_lane(image->effects, lane);
    needs.has_expansion_effects =
        needs.effect_lanes & lanes_below(needs.sample_lane) & ~lanes_below(CT_APU_TONES);
    needs.music.wide_light_ticks |= image->layout.song_bytes > 0;
    needs.shapes = needs.music.actions || needs.effects.actions;
    needs.sweeps = MAX(needs.music.actions, needs.effects.actions) > CT_NES_SWEEP_ACTION;
    needs.modes = ct_nes_find_modes(image->soundtrack);
    needs.keeps_sweep = needs.mixes && needs.modes.smooth && needs.sweeps;
    needs.serves_samples =
        ct_has_lane(needs.effect_lanes, needs.sample_lane) || (needs.mixes && needs.music.sample_loops);
    needs.routes_samples = needs.serves_samples || (needs.music.samples && ct_nes_image_holds(image));
    // An envelope in a bank is out of the mixer's reach. With every region, giving a channel back to the
    // music is so slow already that it should not have to read one.
    needs.keeps_level = image->layout.song_bytes || needs.all_regions || (needs.mixes && image->defers);
    needs.mixer_lanes = lanes_below(MAX(ct_last_lane(needs.effects.lanes) + 1, needs.sample_lane));
    return needs;
}

static void add_kind(GArray *list, ct_variable_kind kind, const char *name, uint64_t lanes, int bytes,
                     const char *meaning) {
    ct_variable variable = {g_intern_string(name), meaning, lanes, bytes, .kind = kind};
    if (lanes && bytes)
        g_array_append_val(list, variable);
}

// A variable with no lanes or no bytes is left out. So for one of a single byte, `bytes` may be the condition
// under which the driver has it.
static void add(GArray *list, const char *name, uint64_t lanes, int bytes, const char *meaning) {
    add_kind(list, CT_PLAIN_VARIABLE, name, lanes, bytes, meaning);
}

// A place in a list is an index, or if the lists are wide, an address.
static void add_place(GArray *list, const char *name, uint64_t lanes, bool wide, const char *meaning) {
    add_kind(list, wide ? CT_POINTER_VARIABLE : CT_PLAIN_VARIABLE, name, lanes, wide ? 2 : 1, meaning);
}

// What a player of streams and envelopes has. `scope` goes before each name.
static void add_note_player(GArray *list, const char *scope, const ct_player_needs *needs, int sample_lane,
                            bool keeps_period) {
    guint first = list->len;
    uint64_t voices = needs->lanes & lanes_below(sample_lane);
    bool wide_levels = needs->wide_pools[CT_LEVELS], wide_pitches = needs->wide_pools[CT_PITCHES];
    add_place(list, "ct_stream", needs->lanes, true, "the stream byte last read");
    add(list, "ct_wait", needs->lanes, 1, "ticks until the lane's stream is due");
    add(list, "ct_duration", needs->lanes, 1, "of the notes to come");
    add(list, "ct_next_code", needs->lanes, needs->reads_ahead,
        "1 + the code that has been read ahead, or 0");
    add(list, "ct_left", needs->lanes, needs->stack_frames > 0, "notes left in the call, or 0 outside any");
    add(list, "ct_depth", needs->lanes, needs->stack_frames > 0,
        "the lane's next free entry in the call stack");
    add_place(list, "ct_level_at", voices, wide_levels, "the envelope byte last read");
    add(list, "ct_level_wait", voices, 1, "ticks until the next; 0 outlasts any note");
    add(list, "ct_level_next", voices, 1, "the next note's envelope; index 0 lets the last one go on");
    add(list, "ct_level_next_hi", voices, wide_levels, "and so does page 0");
    add_place(list, "ct_pitch_at", voices, wide_pitches, "the envelope byte last read");
    add(list, "ct_pitch_wait", voices, 1, "see PITCH_RUNS");
    add(list, "ct_pitch_next", voices, 1,
        "the byte before the next note's envelope; index 0 holds its period");
    add(list, "ct_pitch_next_hi", voices, wide_pitches, "and so does page 0");
    add(list, "ct_note", voices, 1, "an entry of the period table");
    add(list, "ct_timbre", voices, 1, "the high nibble of the voice's first register");
    add(list, "ct_period", keeps_period || needs->deltas ? voices : voices & ~lanes_below(CT_APU_TONES), 1,
        "as on NTSC, if the driver has every region");
    add(list, "ct_period_hi", voices, 1, "its high byte");
    for (guint number = first; number < list->len; number++) {
        ct_variable *variable = &g_array_index(list, ct_variable, number);
        g_autofree char *name = g_strconcat(scope, variable->name, NULL);
        variable->name = g_intern_string(name);
    }
}

static void add_flow(GArray *list, const ct_soundtrack *soundtrack) {
    int features = ct_flow_features(soundtrack);
    add(list, "ct_node", ONE, features ? 2 : 0, "of the flow: the one that follows the section now playing");
    add(list, "ct_intensity", ONE, (features & CT_HAS_INTENSITY) != 0, "as the game has set it");
    add(list, "ct_dice", ONE, features & CT_HAS_CHANCE ? 2 : 0, "the random state");
    add(list, "ct_song", ONE, (features & CT_HAS_ENTRIES) != 0, "the one that is playing");
    add(list, "ct_request", ONE, (features & CT_HAS_ENTRIES) != 0, "1 + the entry that is asked for, or 0");
}

// The stack of calls is indexed by Y, for which the zero page is no quicker. But a game that offers an exact
// number of bytes beyond the usual is likely to be short of other RAM, so there it takes what is left.
static ct_variable_kind stack_kind(const ct_nes_image *image) {
    int budget = image->options.zero_page_bytes;
    return budget > CT_USUAL_ZERO_PAGE && budget < CT_WHOLE_ZERO_PAGE ? CT_PLAIN_VARIABLE : CT_RAM_VARIABLE;
}

static void add_music(GArray *list, const ct_nes_image *image, const ct_nes_needs *needs) {
    const ct_player_needs *music = &needs->music;
    add_note_player(list, "", music, needs->sample_lane, needs->mixes || needs->modes.smooth);
    bool is_spaced = ct_nes_stack_stride(&image->expansion) > 1;
    uint64_t entries = is_spaced ? lanes_below(music->stack_frames) : ONE;
    int entry_bytes = is_spaced ? 1 : music->stack_frames;
    add_kind(list, stack_kind(image), "ct_stack_lo", entries, entry_bytes, "where each call returns to");
    add_kind(list, stack_kind(image), "ct_stack_hi", entries, entry_bytes, "likewise");
    add_kind(list, stack_kind(image), "ct_stack_left", entries, entry_bytes, "and ct_left there");
    add(list, "ct_level", lanes_below(needs->sample_lane), needs->keeps_level,
        "the volume, before it is scaled");
    add(list, "ct_clocks", ONE, music->clocks, "of the frame counter in a tick");
    add(list, "ct_ticks_left", ONE, music->joins ? 2 : 0, "of the part that is playing");
    add(list, "ct_part", ONE, image->layout.song_bytes > 0, "the one that is playing");
    add(list, "ct_deferred_call", ONE, image->layout.song_bytes > 0,
        "what a call has left for the next update");
    add(list, "ct_last_rate", ONE, music->sample_loops,
        "of the music's last sample, or 0 once that is stopped");
    add(list, "ct_last_start", ONE, music->sample_loops, "of that sample");
    add(list, "ct_last_length", ONE, music->sample_loops, "likewise");
    add(list, "ct_last_bank", ONE, music->sample_loops && image->layout.sample_bytes, "likewise");
    add(list, "ct_sweep", TONE_LANES, needs->mixes && music->actions, "the music's sweep register");
    add(list, "ct_actions", TONE_LANES, needs->mixes && music->actions, "see SWEPT");
    add_flow(list, image->soundtrack);
    int paced = needs->all_regions ? ONE : 0;
    add(list, "ct_debt", paced, 1, "fifths of a tick by which the music is behind");
    add(list, "ct_light_tick_wait", paced, 1, "ticks until the next light one");
    add(list, "ct_light_tick_run", paced, 1,
        "what is left of the entry last read from the list of light ticks");
    add_place(list, "ct_light_ticks_at", paced, music->wide_light_ticks, "that entry's place");
}

static void add_effects(GArray *list, const ct_nes_image *image, const ct_nes_needs *needs) {
    uint64_t lanes = needs->mixer_lanes, voices = needs->effects.lanes & lanes_below(needs->sample_lane);
    bool records = image->effects->record_bytes, wide = ct_nes_bank_has_wide_records(image->effects);
    add(list, "ct_owner", lanes, 1, "1 + the effect that has the lane, or 0");
    add(list, "ct_priority", lanes, 1, "that effect's");
    add(list, "ct_new_priority", ONE, 1, "of the effect that is being started");
    add(list, "ct_new_place", ONE, records ? wide : 2, "where that starts on a lane");
    add(list, "ct_effect_level", voices, needs->meters, "the effect's volume, in the low nibble");
    add(list, "effects::ct_clocks", ONE, needs->effects.clocks, "of the frame counter in a tick");
    if (records) {
        add(list, "ct_effect_timbre", voices, 1, "with the period's high bits");
        add(list, "ct_record", ONE, needs->has_expansion_effects,
            "the first byte of the one that is being read");
        add(list, "ct_effect_at", lanes, 1, "the place of the next record");
        add(list, "ct_effect_at_hi", lanes, wide, "its high byte");
    } else {
        add_note_player(list, "effects::", &needs->effects, needs->sample_lane, true);
        add(list, "ct_effect_pace", lanes, needs->all_regions, "frames until one that has two ticks");
    }
}

static void add_mixer(GArray *list, const ct_nes_image *image, const ct_nes_needs *needs) {
    uint64_t routed = needs->mixer_lanes | (uint64_t)needs->routes_samples << needs->sample_lane;
    bool has_volume = image->options.extras & CT_WITH_VOLUME;
    add(list, "ct_locked", ONE, 1, "1 during a call; 2 once an update has interrupted that");
    add(list, "ct_route", routed, 1, "see ROUTE_WITHHELD");
    add(list, "ct_effect_wait", needs->mixer_lanes | (uint64_t)needs->serves_samples << needs->sample_lane, 1,
        "see SERVE_NEXT");
    // A call sets it on any lane that it gives to an effect, if the hardware's units may be in use.
    bool is_set_by_calls = !image->expansion.count || needs->shapes || needs->modes.smooth;
    add(list, "ct_chip_hi", is_set_by_calls ? needs->mixer_lanes : TONE_LANES, 1,
        "the period's high byte as the chip has it, or LOST");
    add(list, "ct_chip_sweep", TONE_LANES, needs->keeps_sweep, "the sweep register as the chip has it");
    add(list, "ct_length", TONE_LANES, needs->shapes && needs->all_regions, "the length counter's last load");
    add(list, "ct_muted", ONE, (image->options.extras & CT_WITH_MUTE) != 0, "a bit for each channel");
    add(list, "ct_gain", ONE, has_volume, "see GAIN_STEP");
    add(list, "ct_gain_goal", ONE, has_volume, "where a fade ends");
    add(list, "ct_fade_frames", ONE, has_volume, "for each of its steps");
    add(list, "ct_fade_wait", ONE, has_volume, "frames until the next");
    add(list, "ct_region", ONE, needs->all_regions, "bit 7: 50 Hz; bit 6: a Dendy");
    if (image->effects)
        add_effects(list, image, needs);
}

static void add_expansion(GArray *list, const ct_nes_image *image, const ct_nes_needs *needs) {
    const ct_nes_expansion *expansion = &image->expansion;
    uint64_t voices = lanes_below(needs->sample_lane) & ~lanes_below(CT_APU_TONES);
    add(list, "ct_command", ONE, expansion->has_commands, "for the level that is being written, or 0");
    add(list, "ct_missed", voices, expansion->has_commands && needs->mixes && image->banks->len,
        "the music's last command while the voice was withheld, or 0");
    add(list, "ct_expansion_routes", ONE, needs->mixes,
        "has ROUTE_WITHHELD if any expansion voice's route may");
    add(list, "ct_expansion_muted", ONE, (image->options.extras & CT_WITH_MUTE) != 0,
        "a bit for each channel");
    add(list, "ct_tuning", ONE, needs->all_regions && expansion->chips != CT_VRC7_BIT ? 2 : 0,
        "the period that is being retuned");
    add_kind(list, CT_RAM_VARIABLE, "ct_n163_guard", ONE,
             expansion->is_for_game && expansion->chips & CT_N163_BIT, "the game's own value for $F800");
    for (guint number = 0; number < expansion->variables->len; number++) {
        ct_nes_chip_variable own = g_array_index(expansion->variables, ct_nes_chip_variable, number);
        add(list, own.name, own.lanes ? (uint64_t)own.lanes << CT_APU_TONES : ONE, own.bytes, own.meaning);
    }
}

// A game may name FT_SONG_SPEED before the driver defines it, and ca65 then takes it for a full address.
static void add_tempo(GArray *list, const ct_nes_image *image) {
    bool has_tempo = image->options.extras & CT_WITH_TEMPO, has_speed = ct_nes_image_has_song_speed(image);
    add(list, "ct_tempo", ONE, has_tempo, "in 64ths, less 64");
    add(list, "ct_tempo_phase", ONE, has_tempo, "64ths of a tick that are yet to be played");
    add_kind(list, CT_RAM_VARIABLE, "ct_speed", ONE, has_speed, "FT_SONG_SPEED");
    add(list, "ct_own_speed", ONE, has_speed, "what the song itself has set that to");
    add(list, "ct_speed_phase", ONE, has_speed, "what is yet to be played, where a tick is ct_speed");
}

void ct_nes_plan_memory(ct_nes_image *image) {
    ct_nes_needs needs = image->needs = find_needs(image);
    g_clear_pointer(&image->memory.variables, g_array_unref);
    GArray *list = image->memory.variables = g_array_new(false, false, sizeof(ct_variable));
    add_kind(list, CT_ZERO_PAGE_VARIABLE, "ct_scratch", ONE, 2, "for any routine that ct_update may call");
    add(list, "ct_state", ONE, 1, "see STATE_PLAYING");
    add(list, "ct_cue", ONE, (image->options.extras & CT_WITH_CUES) != 0, "the last one passed, or 0");
    add(list, "ct_modes", ONE, ct_nes_modes_differ(needs.modes), "the song's; see MODE_SMOOTH");
    add(list, "ct_counter", ONE, needs.modes.five_step && needs.modes.four_step, "the frame counter's mode");
    if (image->banks->len)
        add_music(list, image, &needs);
    if (needs.mixes)
        add_mixer(list, image, &needs);
    if (image->expansion.count)
        add_expansion(list, image, &needs);
    add_tempo(list, image);
    ct_place_variables(&image->memory, image->zero_page_gains, image->zero_page_budget);
}
