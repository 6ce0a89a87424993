// Chooses when each lane reads its next note. Lanes tend to start their notes together, on the beat, and the
// frames between are nearly idle. If one lane reads ahead 1 frame after its last note and another 2 frames
// after, their walks no longer meet. A lane may also *lead*: it sets each note up in the frame before it
// sounds.
//
// A combination of timings is priced by what peaks.c would then have to spend on the frames that are still
// over budget. Only the frames that some combination could bring over are looked at. Every combination of
// delays is tried for the first lanes. Leads, and any further lanes, would make those too many, so for them
// two lanes at a time try all their timings until none gains.
#include "pack/loads.h"

// A timing's number is its delay, plus DELAYS if the lane leads by choice.
enum { DELAYS = CT_MAX_DELAY + 1, TIMINGS = 2 * DELAYS };
// The lanes for which every combination of delays is tried.
enum { EXHAUSTIVE_LANES = 6 };

// What these are worth in bytes: an inlined call, a tie, a cycle more in every frame, a lane's code for
// reading ahead, and a cycle of peak that nothing can remove.
enum { INLINING_PRICE = 6, TIE_PRICE = 20, MEAN_CYCLE_PRICE = 12, DELAY_PRICE = 20, PEAK_CYCLE_PRICE = 200 };
// What a tie usually saves.
enum { TIED_CYCLES = 180 };

// The loads of every lane at every timing, in the frames that could be over budget, part after part.
typedef struct {
    const ct_loads *loads;
    GArray *sums; // of ct_load: the base, and each lane at its timing in `summed`
    int summed[CT_MAX_LANES];
    GArray *walks[CT_MAX_LANES][TIMINGS]; // of ct_load
    int *part_starts;                     // where each part's entries start, and then the end
    int64_t cycles[CT_MAX_LANES][TIMINGS], base_cycles, frames; // totals over all frames, for the mean
} table;

static int lane_timings(const ct_pack_input *input, int lane) {
    if (lane >= input->delayable_lanes)
        return 1;
    return input->may_lead[lane] && !input->must_lead[lane] ? TIMINGS : DELAYS;
}

static ct_timing timing_of(const ct_pack_input *input, int lane, int number) {
    return (ct_timing){number % DELAYS, number >= DELAYS || input->must_lead[lane]};
}

// Returns the most that each of the part's frames can take.
static int *find_worst(const ct_loads *l, int part) {
    int slots = ct_loads_slots(l, part), *worst = g_memdup2(l->bases->pdata[part], slots * sizeof *worst);
    for (int lane = 0; lane < l->input->lanes; lane++) {
        g_autofree int *most = g_new0(int, slots);
        for (int timing = 0; timing < lane_timings(l->input, lane); timing++) {
            ct_loads_of_lane(l, part, lane, timing_of(l->input, lane, timing));
            for (int frame = 0; frame < slots; frame++)
                most[frame] = MAX(most[frame], l->frames[frame].cycles);
        }
        for (int frame = 0; frame < slots; frame++)
            worst[frame] += most[frame];
    }
    return worst;
}

static void add_part(table *t, int part) {
    const ct_loads *l = t->loads;
    const int *base = l->bases->pdata[part];
    g_autofree int *worst = find_worst(l, part);
    ct_loads_of_part(l, part);
    for (int frame = 0; frame < ct_loads_slots(l, part); frame++) {
        if (worst[frame] > l->budget)
            g_array_append_val(t->sums, l->frames[frame]);
        t->base_cycles += base[frame];
    }
    for (int lane = 0; lane < l->input->lanes; lane++) {
        for (int timing = 0; timing < lane_timings(l->input, lane); timing++) {
            ct_loads_of_lane(l, part, lane, timing_of(l->input, lane, timing));
            for (int frame = 0; frame < ct_loads_slots(l, part); frame++) {
                if (worst[frame] > l->budget)
                    g_array_append_val(t->walks[lane][timing], l->frames[frame]);
                t->cycles[lane][timing] += l->frames[frame].cycles;
            }
        }
    }
    t->part_starts[part + 1] = (int)t->sums->len;
    t->frames += ct_loads_slots(l, part);
}

// The next combination differs from the last in a lane or two, so only those are added up again.
static void set_timing(table *t, int lane, int timing) {
    if (t->summed[lane] == timing)
        return;
    ct_load *restrict sums = (ct_load *)t->sums->data;
    const ct_load *added = (ct_load *)t->walks[lane][timing]->data;
    const ct_load *removed = (ct_load *)t->walks[lane][t->summed[lane]]->data;
    for (guint frame = 0, frames = t->sums->len; frame < frames; frame++) {
        sums[frame].cycles += added[frame].cycles - removed[frame].cycles;
        sums[frame].call_cycles += added[frame].call_cycles - removed[frame].call_cycles;
        sums[frame].spare_cycles += added[frame].spare_cycles - removed[frame].spare_cycles;
    }
    t->summed[lane] = timing;
}

// A frame's excess is met by inlining calls, then by ties, and what is left raises the part's peak.
static int64_t price_part(const table *t, int part) {
    const ct_loads *l = t->loads;
    int64_t price = 0, unreachable = 0;
    for (int frame = t->part_starts[part]; frame < t->part_starts[part + 1]; frame++) {
        ct_load sum = g_array_index(t->sums, ct_load, frame);
        int excess = sum.cycles - l->budget;
        if (excess <= 0)
            continue;
        price += (int64_t)INLINING_PRICE * (1 + excess / l->format->class_cycles[CT_NEAR_CALL]);
        if (excess > sum.call_cycles && sum.spare_cycles > sum.call_cycles)
            price += (int64_t)TIE_PRICE * (1 + (excess - sum.call_cycles) / TIED_CYCLES);
        unreachable = MAX(unreachable, excess - sum.spare_cycles);
    }
    return price + unreachable * PEAK_CYCLE_PRICE;
}

// Stops adding once the price has reached `to_beat`.
static int64_t price_timings(table *t, const int *timings, int64_t to_beat) {
    const ct_pack_input *input = t->loads->input;
    int64_t price = 0, cycles = t->base_cycles;
    for (int lane = 0; lane < input->lanes; lane++) {
        set_timing(t, lane, timings[lane]);
        price += timing_of(input, lane, timings[lane]).delay ? DELAY_PRICE : 0;
        cycles += t->cycles[lane][timings[lane]];
    }
    price += cycles * MEAN_CYCLE_PRICE / MAX(t->frames, 1);
    for (int part = 0; part < input->part_count && price < to_beat; part++)
        price += price_part(t, part);
    return price;
}

// A combination, and its price.
typedef struct {
    int timings[CT_MAX_LANES];
    int64_t price;
} choice;

static void try_timings(table *t, choice trial, choice *best) {
    trial.price = price_timings(t, trial.timings, best->price);
    if (trial.price < best->price)
        *best = trial;
}

// Steps through every combination, like an odometer.
static bool next_delays(const ct_pack_input *input, int *delays) {
    for (int lane = 0; lane < MIN(input->delayable_lanes, EXHAUSTIVE_LANES); lane++) {
        if (++delays[lane] < DELAYS)
            return true;
        delays[lane] = 0;
    }
    return false;
}

static void try_two_lanes(table *t, int first, int second, choice *best) {
    choice trial = *best;
    int firsts = lane_timings(t->loads->input, first);
    for (int i = 0; i < firsts * lane_timings(t->loads->input, second); i++) {
        trial.timings[first] = i % firsts;
        trial.timings[second] = i / firsts;
        try_timings(t, trial, best);
    }
}

static void try_pairs_of_lanes(table *t, choice *best) {
    const ct_pack_input *input = t->loads->input;
    for (int64_t before = G_MAXINT64; best->price < before;) {
        before = best->price;
        for (int first = 0; first < input->delayable_lanes; first++)
            for (int second = first + 1; second < input->delayable_lanes; second++)
                if (input->may_lead[first] || input->may_lead[second] || second >= EXHAUSTIVE_LANES)
                    try_two_lanes(t, first, second, best);
    }
}

bool ct_choose_delays(const ct_loads *loads) {
    g_autoptr(GArray) sums = CT_ARRAY_OF(ct_load);
    g_autofree int *part_starts = g_new0(int, loads->input->part_count + 1);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    table t = {loads, sums, .part_starts = part_starts};
    ct_program *program = loads->program;
    choice best = {0}, trial = {0};
    for (int lane = 0; lane < loads->input->lanes; lane++) {
        t.summed[lane] = best.timings[lane] =
            program->delays[lane] + (program->leads[lane] && !loads->input->must_lead[lane] ? DELAYS : 0);
        for (int timing = 0; timing < TIMINGS; timing++)
            g_ptr_array_add(owned, t.walks[lane][timing] = CT_ARRAY_OF(ct_load));
    }
    for (int part = 0; part < loads->input->part_count; part++)
        add_part(&t, part);
    int64_t price_now = best.price = price_timings(&t, best.timings, G_MAXINT64);
    do
        try_timings(&t, trial, &best);
    while (next_delays(loads->input, trial.timings));
    try_pairs_of_lanes(&t, &best);
    for (int lane = 0; lane < loads->input->lanes; lane++) {
        program->delays[lane] = timing_of(loads->input, lane, best.timings[lane]).delay;
        program->leads[lane] = timing_of(loads->input, lane, best.timings[lane]).leads;
    }
    return best.price < price_now;
}
