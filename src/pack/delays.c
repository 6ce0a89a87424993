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

// A timing's number is its delay, plus DELAYS if the lane leads.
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
    GArray *bases;                                              // of int
    GArray *walks[CT_MAX_LANES][TIMINGS];                       // of ct_load
    GArray *part_ends;                                          // of int: where each part's entries end
    int64_t cycles[CT_MAX_LANES][TIMINGS], base_cycles, frames; // totals over all frames, for the mean
} table;

static int lane_timings(const ct_pack_input *input, int lane) {
    if (lane >= input->delayable_lanes)
        return 1;
    return input->may_lead[lane] ? TIMINGS : DELAYS;
}

static ct_timing timing_of(int number) {
    return (ct_timing){number % DELAYS, number >= DELAYS};
}

// Returns the most that each of the part's frames can take.
static int *find_worst(const ct_loads *l, int part) {
    int slots = ct_loads_slots(l, part), *worst = g_memdup2(l->bases->pdata[part], slots * sizeof *worst);
    for (int lane = 0; lane < l->input->lanes; lane++) {
        g_autofree int *most = g_new0(int, slots);
        for (int timing = 0; timing < lane_timings(l->input, lane); timing++) {
            ct_loads_of_lane(l, part, lane, timing_of(timing));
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
    for (int frame = 0; frame < ct_loads_slots(l, part); frame++) {
        if (worst[frame] > l->budget)
            g_array_append_val(t->bases, base[frame]);
        t->base_cycles += base[frame];
    }
    for (int lane = 0; lane < l->input->lanes; lane++) {
        for (int timing = 0; timing < lane_timings(l->input, lane); timing++) {
            ct_loads_of_lane(l, part, lane, timing_of(timing));
            for (int frame = 0; frame < ct_loads_slots(l, part); frame++) {
                if (worst[frame] > l->budget)
                    g_array_append_val(t->walks[lane][timing], l->frames[frame]);
                t->cycles[lane][timing] += l->frames[frame].cycles;
            }
        }
    }
    g_array_append_val(t->part_ends, t->bases->len);
    t->frames += ct_loads_slots(l, part);
}

// A frame's excess is met by inlining calls, then by ties, and what is left raises the part's peak.
static int64_t price_part(const table *t, const int *timings, int part) {
    int from = part ? g_array_index(t->part_ends, int, part - 1) : 0;
    const ct_loads *l = t->loads;
    int64_t price = 0, unreachable = 0;
    for (int frame = from; frame < g_array_index(t->part_ends, int, part); frame++) {
        int excess = g_array_index(t->bases, int, frame) - l->budget, calls = 0, spare = 0;
        for (int lane = 0; lane < l->input->lanes; lane++) {
            const ct_load *walk = &g_array_index(t->walks[lane][timings[lane]], ct_load, frame);
            excess += walk->cycles;
            calls += walk->call_cycles;
            spare += walk->spare_cycles;
        }
        if (excess > 0)
            price += (int64_t)INLINING_PRICE * (1 + excess / l->format->class_cycles[CT_NEAR_CALL]);
        if (excess > calls && spare > calls)
            price += (int64_t)TIE_PRICE * (1 + (excess - calls) / TIED_CYCLES);
        unreachable = MAX(unreachable, excess - spare);
    }
    return price + unreachable * PEAK_CYCLE_PRICE;
}

static int64_t price_timings(const table *t, const int *timings) {
    const ct_pack_input *input = t->loads->input;
    int64_t price = 0, cycles = t->base_cycles;
    for (int part = 0; part < input->part_count; part++)
        price += price_part(t, timings, part);
    for (int lane = 0; lane < input->lanes; lane++) {
        price += timing_of(timings[lane]).delay ? DELAY_PRICE : 0;
        cycles += t->cycles[lane][timings[lane]];
    }
    return price + cycles * MEAN_CYCLE_PRICE / MAX(t->frames, 1);
}

// The cheapest combination so far.
typedef struct {
    int timings[CT_MAX_LANES];
    int64_t price;
} choice;

static bool try_timings(const table *t, const int *timings, choice *best) {
    int64_t price = price_timings(t, timings);
    if (price >= best->price)
        return false;
    memcpy(best->timings, timings, sizeof best->timings);
    best->price = price;
    return true;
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

static bool try_two_lanes(const table *t, int first, int second, choice *best) {
    const ct_pack_input *input = t->loads->input;
    choice trial = *best;
    bool improved = false;
    for (int i = 0; i < lane_timings(input, first) * lane_timings(input, second); i++) {
        trial.timings[first] = i % lane_timings(input, first);
        trial.timings[second] = i / lane_timings(input, first);
        improved |= try_timings(t, trial.timings, best);
    }
    return improved;
}

static void try_pairs_of_lanes(const table *t, choice *best) {
    const ct_pack_input *input = t->loads->input;
    for (bool improved = true; improved;) {
        improved = false;
        for (int first = 0; first < input->delayable_lanes; first++)
            for (int second = first + 1; second < input->delayable_lanes; second++)
                if (input->may_lead[first] || input->may_lead[second] || second >= EXHAUSTIVE_LANES)
                    improved |= try_two_lanes(t, first, second, best);
    }
}

bool ct_choose_delays(const ct_loads *loads) {
    g_autoptr(GArray) bases = g_array_new(false, false, sizeof(int)),
                      part_ends = g_array_new(false, false, sizeof(int));
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    table t = {loads, bases, .part_ends = part_ends};
    ct_program *program = loads->program;
    choice best = {0};
    for (int lane = 0; lane < loads->input->lanes; lane++) {
        best.timings[lane] = program->delays[lane] + (program->leads[lane] ? DELAYS : 0);
        for (int timing = 0; timing < TIMINGS; timing++)
            g_ptr_array_add(owned, t.walks[lane][timing] = g_array_new(false, false, sizeof(ct_load)));
    }
    for (int part = 0; part < loads->input->part_count; part++)
        add_part(&t, part);
    int64_t price_now = best.price = price_timings(&t, best.timings);
    int delays[CT_MAX_LANES] = {0};
    do
        try_timings(&t, delays, &best);
    while (next_delays(loads->input, delays));
    try_pairs_of_lanes(&t, &best);
    for (int lane = 0; lane < loads->input->lanes; lane++) {
        program->delays[lane] = timing_of(best.timings[lane]).delay;
        program->leads[lane] = timing_of(best.timings[lane]).leads;
    }
    return best.price < price_now;
}
