#include "target/atari/effects.h"

enum { ENTRIES = CT_TIA_MAX_STEPS + 2, TOP_BIT = 0x80, HIGHEST_PRIORITY = 255 };

static bool jumps(const ct_tia_steps *table, int number) {
    int next = ct_tia_step_at(table->steps, number)->next;
    return next != CT_TIA_LAST_STEP && next != number + 1;
}

// Step 0 is not stored. Its volume is the low half of the code's last byte, an RTS; its pitch is the last
// length, if that has none of a pitch's flags; and its length does not matter.
static void list_steps(ct_tia_listing *listing, const ct_tia_steps *table) {
    int end = (int)table->steps->len, ends_flag = table->last_jump ? TOP_BIT / 2 : TOP_BIT;
    uint8_t volumes[ENTRIES] = {0}, frames[ENTRIES] = {0}, pitches[ENTRIES] = {0}, targets[ENTRIES] = {0};
    for (int number = 1; number < end; number++) {
        const ct_tia_step *step = ct_tia_step_at(table->steps, number);
        volumes[number] |= ct_tia_tone(step->sound) << 4 | ct_tia_volume(step->sound);
        frames[number] = step->frames;
        pitches[number] = ct_tia_pitch(step->sound) | jumps(table, number) * TOP_BIT |
                          (step->next == CT_TIA_LAST_STEP) * ends_flag;
        if (jumps(table, number))
            *(table->jumps_inline ? &volumes[number + 1] : &targets[number]) = step->next - 1;
    }
    ct_tia_table(listing, "ct_step_volumes", volumes, 1, end);
    ct_tia_table(listing, "ct_step_frames", frames, 1, end);
    ct_tia_table(listing, "ct_step_pitches", pitches, end > 1 && frames[end - 1] < ends_flag, end);
    ct_tia_want(listing, "IDLE_STEP", table->has_idle_step);
    if (!ct_tia_want(listing, "JUMPS", table->last_jump))
        return;
    if (table->jumps_inline)
        g_string_append(listing->tables, "ct_step_jumps = ct_step_volumes+1\n");
    else
        ct_tia_table(listing, "ct_step_jumps", targets, table->first_jump, table->last_jump + 1);
}

// Those that take both channels come last.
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

bool ct_tia_list_effects(ct_tia_listing *listing, ct_tia_effect *effects, const ct_soundtrack *soundtrack,
                         const ct_build_options *options, ct_diags *diags) {
    int count = (int)soundtrack->effects->len;
    if (!ct_tia_want(listing, "EFFECTS", count))
        return true;
    ct_tia_want(listing, "IF_IDLE", ct_own_option(options, CT_TIA_IF_IDLE));
    bool numbered = ct_tia_want(listing, "PRIORITIES",
                                rank_effects(effects, soundtrack, ct_own_option(options, CT_TIA_PRIORITIES)));
    g_auto(ct_tia_steps) table = {0};
    // Over music, the idle step's silence would be heard.
    if (!ct_tia_pack_steps(&table, soundtrack, !soundtrack->songs->len, options->goal, diags))
        return false;
    for (int i = 0; i < count; i++) {
        for (int half = 0; half < CT_TIA_CHANNELS; half++)
            effects[i].firsts[half] = g_array_index(table.firsts, int, CT_TIA_CHANNELS *i + half);
        effects[i].number = effects[i].firsts[0];
        numbered |= effects[i].firsts[1] > 0;
    }
    list_steps(listing, &table);
    if (ct_tia_want(listing, "NUMBERED", numbered))
        list_numbers(listing, effects, count);
    return true;
}
