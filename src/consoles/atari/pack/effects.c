// Writes the effects' share of the driver: the features that they need, and their tables.
#include "consoles/atari/pack/effects.h"

enum { ENTRIES = CT_TIA_MAX_STEPS + 2, TOP_BIT = 0x80, HIGHEST_PRIORITY = 255 };

static bool jumps(const ct_tia_steps *table, int number) {
    int next = ct_tia_step_at(table->steps, number)->next;
    return next != CT_TIA_LAST_STEP && next != number + 1;
}

// Step 0, the silence, borrows what it can. Its volume is the low half of an RTS, if that is the code's last
// byte; its pitch is the byte before the pitches, if that has none of their flags; and its length does not
// matter.
static void list_steps(ct_tia_listing *listing, const ct_tia_steps *table, bool follows_rts) {
    int end = (int)table->steps->len, ends_flag = table->last_jump ? TOP_BIT / 2 : TOP_BIT;
    uint8_t volumes[ENTRIES] = {0}, frames[ENTRIES] = {0}, pitches[ENTRIES] = {0}, targets[ENTRIES] = {0};
    for (int number = 1; number < end; number++) {
        const ct_tia_step *step = ct_tia_step_at(table->steps, number);
        volumes[number] |= ct_tia_tone(step->sound) << 4 | ct_tia_volume(step->sound);
        frames[number] = step->frames;
        pitches[number] = ct_tia_pitch(step->sound) | (step->next == CT_TIA_LAST_STEP ? ends_flag : 0);
        if (jumps(table, number)) {
            uint8_t *target = table->jumps_inline ? &volumes[number + 1] : &targets[number];
            *target = step->next - 1;
            pitches[number] |= TOP_BIT;
        }
    }
    ct_tia_table(listing, "ct_step_volumes", volumes, follows_rts ? 1 : 0, end);
    if (ct_tia_want(listing, "LONG_STEPS", table->has_long_steps))
        ct_tia_table(listing, "ct_step_frames", frames, 1, end);
    int before_pitches = table->has_long_steps ? frames[end - 1] : volumes[end - 1];
    ct_tia_table(listing, "ct_step_pitches", pitches, end > 1 && before_pitches < ends_flag ? 1 : 0, end);
    ct_tia_want(listing, "IDLE_STEP", table->has_idle_step);
    if (!ct_tia_want(listing, "JUMPS", table->last_jump))
        return;
    if (table->jumps_inline)
        g_string_append(listing->tables, "ct_step_jumps = ct_step_volumes+1\n");
    else
        ct_tia_table(listing, "ct_step_jumps", targets, table->first_jump, table->last_jump + 1);
}

// Gives the effects numbers from 1 up, in place of their first steps'. Those that take both channels come
// last.
static void list_numbers(ct_tia_listing *listing, ct_tia_effect *effects, int count) {
    uint8_t firsts[ENTRIES] = {0}, seconds[ENTRIES] = {0}, priorities[ENTRIES] = {HIGHEST_PRIORITY};
    int end = 1, first_pair = 0;
    for (int pairs = 0; pairs < 2; pairs++) {
        first_pair = end;
        for (ct_tia_effect *effect = effects; effect < effects + count; effect++) {
            if ((effect->firsts[1] > 0) != pairs)
                continue;
            firsts[end] = effect->firsts[0];
            seconds[end] = effect->firsts[1];
            priorities[end] = effect->priority;
            effect->number = end++;
        }
    }
    ct_tia_table(listing, "ct_first_steps", firsts, 0, end);
    if (ct_tia_want(listing, "PAIRS", first_pair < end)) {
        ct_tia_define(listing, "CT_FIRST_PAIR", first_pair);
        ct_tia_table(listing, "ct_second_steps", seconds, first_pair, end);
    }
    if (ct_tia_has(listing, "PRIORITIES"))
        ct_tia_table(listing, "ct_priorities", priorities, 0, end);
}

// Priorities that a project gives win. With none given, the option ranks the effects by their order.
static bool rank_effects(ct_tia_effect *effects, const ct_soundtrack *soundtrack, bool by_order) {
    bool given = false;
    for (guint i = 0; i < soundtrack->effects->len; i++)
        given |= ((const ct_song *)soundtrack->effects->pdata[i])->priority >= 0;
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        int priority = ((const ct_song *)soundtrack->effects->pdata[i])->priority;
        effects[i].priority = by_order && !given ? (int)i : CLAMP(priority, 0, HIGHEST_PRIORITY);
    }
    return given || by_order;
}

// Finds the states in which verification meets the worst case. A later step's entries cross a page wherever
// an earlier one's do, so the last of each kind is the slowest.
static void find_slow_states(uint8_t states[CT_TIA_SLOW_STATES], const ct_tia_steps *table) {
    enum { ENDING, PLAIN_STEP, JUMPING_STEP, FINAL_STEP };
    states[ENDING] = UINT8_MAX;
    for (int number = 1; number < (int)table->steps->len; number++) {
        int next = ct_tia_step_at(table->steps, number)->next;
        if (next == CT_TIA_LAST_STEP)
            continue;
        int kind = jumps(table, next) ? JUMPING_STEP : PLAIN_STEP;
        if (ct_tia_step_at(table->steps, next)->next == CT_TIA_LAST_STEP)
            kind = FINAL_STEP;
        states[kind] = MAX(states[kind], next - 1);
    }
}

static void add_layout(GArray *layouts, const ct_tia_steps *table, const ct_soundtrack *soundtrack,
                       const ct_build_options *options) {
    ct_tia_program layout = {.listing = ct_tia_new_listing()};
    ct_tia_listing *listing = &layout.listing;
    ct_tia_effect *effects = layout.effects;
    int count = (int)soundtrack->effects->len;
    ct_tia_want(listing, "EFFECTS", true);
    ct_tia_want(listing, "IF_IDLE", ct_own_option(options, CT_TIA_IF_IDLE));
    bool numbered = ct_tia_want(listing, "PRIORITIES",
                                rank_effects(effects, soundtrack, ct_own_option(options, CT_TIA_PRIORITIES)));
    for (int i = 0; i < count; i++) {
        for (int half = 0; half < CT_TIA_CHANNELS; half++)
            effects[i].firsts[half] = table->firsts[i][half];
        effects[i].number = effects[i].firsts[0];
        numbered |= effects[i].firsts[1] > 0;
    }
    // A numbered ct_play is the one that notes whether an effect is bent.
    bool bends = options->extras & CT_WITH_PITCH;
    numbered |= bends;
    // With music, the code ends with play.s, and a numbered ct_play ends that with a jump. Without, it ends
    // with effects.s.
    bool ends_with_jump = soundtrack->songs->len ? numbered : bends && table->last_jump;
    list_steps(listing, table, !ends_with_jump);
    if (ct_tia_want(listing, "NUMBERED", numbered))
        list_numbers(listing, effects, count);
    find_slow_states(layout.slow_states, table);
    g_array_append_val(layouts, layout);
}

GArray *ct_tia_lay_out_effects(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               ct_diags *diags) {
    g_autoptr(GArray) layouts = g_array_new(false, false, sizeof(ct_tia_program));
    g_array_set_clear_func(layouts, (GDestroyNotify)ct_tia_program_clear);
    if (!soundtrack->effects->len)
        return g_array_append_vals(g_steal_pointer(&layouts),
                                   &(ct_tia_program){.listing = ct_tia_new_listing()}, 1);
    ct_tia_steps tables[2] = {{0}};
    bool fits = ct_tia_pack_steps(&tables[0], &tables[1], soundtrack, options, diags);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (fits && tables[i].steps)
            add_layout(layouts, &tables[i], soundtrack, options);
        g_clear_pointer(&tables[i].steps, g_array_unref);
    }
    return fits ? g_steal_pointer(&layouts) : NULL;
}
