// An effect's records are made for 60 Hz. To keep its speed at 50 Hz, the driver skips one tick in six. This
// chooses those ticks, which are the same on all the effect's channels.
//
// The intro and the loop are each divided into stretches of about six ticks. From each stretch the tick is
// skipped whose loss does the least harm, summed over the effect's lanes. A tick in the middle of a held
// sound does none.
#include "consoles/nes/lower/bank.h"

enum { TICKS_A_SKIP = 6 };
// A loop is written out until its speed at 50 Hz is right to within this.
enum { TEMPO_PERCENT = 2 };

// What skipping a tick does to one lane, from the least harm to the most. The record after a skipped one
// takes longer, so it had better not be the one that ends the lane or its loop.
enum { NEEDS_A_RECORD = 4, LOSES_A_STEP = 16, LOSES_A_NOTE = 64, SLOWS_THE_END = 128, FORBIDDEN = 1 << 16 };

typedef struct {
    const ct_nes_bank *bank;
    int first_part, end_part;
    ct_skips skips;
} effect;

static bool sound_alike(const ct_step *a, const ct_step *b) {
    bool has_pitch = !(a->flags & (CT_STEP_SILENT | CT_STEP_RIGID));
    return a->volume == b->volume && a->timbre == b->timbre && (a->pitch == b->pitch || !has_pitch);
}

// An action can be lost only if the next tick has one of its kind, and a command if it has the same.
static bool repeats_actions(const ct_step *step, const ct_step *next) {
    if (step->command && step->command != next->command)
        return false;
    for (int i = 0; i < step->action_count; i++)
        if (next->action_count != step->action_count ||
            ct_nes_action_kind(next->actions[i]) != ct_nes_action_kind(step->actions[i]))
            return false;
    return true;
}

static int harm_to_lane(const effect *e, int number, int tick) {
    const ct_part *part = &e->bank->parts[number];
    int ticks = part->loop_start < 0 ? part->frames : e->skips.ticks;
    int lane = ct_nes_bank_lane_of_voice(e->bank, ct_span_at(e->bank->spans, number).voice);
    const ct_step *steps = part->steps[lane];
    if (tick >= ticks)
        return 0;
    const ct_step *step = &steps[ct_skips_frame(&e->skips, tick)];
    if (lane >= e->bank->tones)
        return step->flags & CT_STEP_EVENT ? FORBIDDEN : 0;
    const ct_step *before = &steps[ct_skips_frame(&e->skips, tick - 1)];
    // A record that holds a volume can lose a tick at no cost, as long as it keeps one.
    bool is_held = sound_alike(step, before) && !step->action_count && !step->command;
    if (is_held && tick > 1 && sound_alike(before, &steps[ct_skips_frame(&e->skips, tick - 2)]))
        return 0;
    if (tick + 1 == ticks)
        return step->action_count || step->command ? FORBIDDEN : SLOWS_THE_END;
    const ct_step *next = &steps[ct_skips_frame(&e->skips, tick + 1)];
    if (!repeats_actions(step, next))
        return FORBIDDEN;
    if (is_held || sound_alike(step, next))
        return NEEDS_A_RECORD;
    return step->mark == CT_MARK_NOTE && next->mark == CT_MARK_NOTE ? LOSES_A_NOTE : LOSES_A_STEP;
}

// Of the ticks from `from` up to `to`, skips the one that is missed least, if any can be. Of equals, the one
// nearest the middle keeps the time best.
static void skip_one(effect *e, int from, int to) {
    int best = -1, least = FORBIDDEN;
    for (int tick = from; tick < to; tick++) {
        if (!tick || tick == e->skips.loop_start || e->skips.skipped[tick - 1])
            continue;
        int harm = ABS(tick - (from + to) / 2);
        for (int part = e->first_part; part < e->end_part; part++)
            harm += harm_to_lane(e, part, tick);
        if (harm < least) {
            best = tick;
            least = harm;
        }
    }
    if (best >= 0)
        e->skips.skipped[best] = true;
}

static int skips_for(int ticks) {
    return (ticks + TICKS_A_SKIP / 2 - 1) / TICKS_A_SKIP;
}

static void skip_evenly(effect *e, int from, int to) {
    int64_t ticks = to - from, count = skips_for(to - from);
    for (int i = 0; i < count; i++)
        skip_one(e, from + (int)(ticks * i / count), from + (int)(ticks * (i + 1) / count));
}

static int passes_for_tempo(int pass_ticks) {
    int ticks = pass_ticks;
    while (100 * ABS(ticks - TICKS_A_SKIP * skips_for(ticks)) > TEMPO_PERCENT * (TICKS_A_SKIP - 1) * ticks)
        ticks += pass_ticks;
    return ticks / pass_ticks;
}

static void skip_in_effect(effect *e) {
    int start = MAX(e->skips.loop_start, 0);
    if (e->skips.loop_start >= 0)
        e->skips.pass_ticks = e->skips.ticks - start;
    if (e->skips.loop_start >= 0 && e->bank->has_all_regions)
        e->skips.ticks = start + e->skips.pass_ticks * passes_for_tempo(e->skips.pass_ticks);
    e->skips.skipped = ct_nes_bank_allocate(e->bank, (e->skips.ticks + 1) * sizeof(bool));
    if (e->bank->has_all_regions) {
        skip_evenly(e, 0, start);
        skip_evenly(e, start, e->skips.ticks);
    }
}

void ct_nes_choose_skips(ct_nes_bank *effects, int tracks) {
    effects->skips = ct_nes_bank_allocate(effects, tracks * sizeof(ct_skips));
    for (int track = 0, part = 0; track < tracks; track++) {
        effect e = {effects, part, part, .skips.loop_start = -1};
        for (; part < effects->input.part_count && ct_span_at(effects->spans, part).track == track; part++) {
            e.skips.ticks = MAX(e.skips.ticks, effects->parts[part].frames);
            e.skips.loop_start = MAX(e.skips.loop_start, effects->parts[part].loop_start);
            e.end_part++;
        }
        skip_in_effect(&e);
        effects->skips[track] = e.skips;
    }
}
