// Every combination is priced, over the frames that any of them could bring above the budget.
#include "pack/delays.h"

enum { DELAYS = CT_MAX_DELAY + 1 };

// In bytes: a phrase spelt out, a tie, a cycle more in every frame, a lane's extra code, and a cycle of peak
// that nothing can remove.
enum { SPELLING_PRICE = 6, TIE_PRICE = 20, MEAN_CYCLE_PRICE = 12, DELAY_PRICE = 20, PEAK_CYCLE_PRICE = 200 };
// What a tie usually saves.
enum { TIED_CYCLES = 180 };

typedef struct {
    const ct_loads *loads;
    // One entry for each of those frames, part after part.
    GArray *bases;                                             // of int
    GArray *walks[CT_MAX_LANES][DELAYS];                       // of ct_load
    GArray *part_ends;                                         // of int
    int64_t cycles[CT_MAX_LANES][DELAYS], base_cycles, frames; // totals, of every frame
} table;

static int lane_delays(const ct_score *score, int lane) {
    return lane < score->delayable_lanes ? DELAYS : 1;
}

// Returns the most that each of the part's frames can take.
static int *find_worst(const ct_loads *l, int part) {
    int slots = ct_loads_slots(l, part), *worst = g_memdup2(l->bases->pdata[part], slots * sizeof *worst);
    for (int lane = 0; lane < l->score->lanes; lane++) {
        g_autofree int *most = g_new0(int, slots);
        for (int delay = 0; delay < lane_delays(l->score, lane); delay++) {
            ct_loads_of_lane(l, part, lane, delay);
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
        g_array_append_vals(t->bases, &base[frame], worst[frame] > l->budget);
        t->base_cycles += base[frame];
    }
    for (int lane = 0; lane < l->score->lanes; lane++) {
        for (int delay = 0; delay < lane_delays(l->score, lane); delay++) {
            ct_loads_of_lane(l, part, lane, delay);
            for (int frame = 0; frame < ct_loads_slots(l, part); frame++) {
                g_array_append_vals(t->walks[lane][delay], &l->frames[frame], worst[frame] > l->budget);
                t->cycles[lane][delay] += l->frames[frame].cycles;
            }
        }
    }
    g_array_append_vals(t->part_ends, &(int){(int)t->bases->len}, 1);
    t->frames += ct_loads_slots(l, part);
}

static int64_t price_part(const table *t, const int *delays, int from, int to) {
    const ct_loads *l = t->loads;
    int64_t price = 0, unreachable = 0;
    for (int frame = from; frame < to; frame++) {
        int excess = g_array_index(t->bases, int, frame) - l->budget, calls = 0, spare = 0;
        for (int lane = 0; lane < l->score->lanes; lane++) {
            const ct_load *walk = &g_array_index(t->walks[lane][delays[lane]], ct_load, frame);
            excess += walk->cycles;
            calls += walk->call_cycles;
            spare += walk->spare_cycles;
        }
        if (excess > 0)
            price += (int64_t)SPELLING_PRICE * (1 + excess / l->format->class_cycles[CT_NEAR_CALL]);
        if (excess > calls && spare > calls)
            price += (int64_t)TIE_PRICE * (1 + (excess - calls) / TIED_CYCLES);
        unreachable = MAX(unreachable, excess - spare);
    }
    return price + unreachable * PEAK_CYCLE_PRICE;
}

static int64_t price_delays(const table *t, const int *delays) {
    const ct_score *score = t->loads->score;
    if (score->paired_lane && !delays[score->paired_lane] != !delays[score->paired_lane - 1])
        return G_MAXINT64;
    int64_t price = 0, cycles = t->base_cycles;
    for (int part = 0, from = 0; part < score->part_count; from = g_array_index(t->part_ends, int, part++))
        price += price_part(t, delays, from, g_array_index(t->part_ends, int, part));
    for (int lane = 0; lane < score->lanes; lane++) {
        price += delays[lane] ? DELAY_PRICE : 0;
        cycles += t->cycles[lane][delays[lane]];
    }
    return price + cycles * MEAN_CYCLE_PRICE / MAX(t->frames, 1);
}

// Steps through every combination, like an odometer.
static bool next_delays(const ct_score *score, int *delays) {
    for (int lane = 0; lane < score->delayable_lanes; lane++) {
        if (++delays[lane] < DELAYS)
            return true;
        delays[lane] = 0;
    }
    return false;
}

bool ct_choose_delays(const ct_loads *loads) {
    g_autoptr(GArray) bases = g_array_new(false, false, sizeof(int)),
                      part_ends = g_array_new(false, false, sizeof(int));
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    table t = {loads, bases, .part_ends = part_ends};
    for (int lane = 0; lane < loads->score->lanes; lane++)
        for (int delay = 0; delay < DELAYS; delay++)
            g_ptr_array_add(owned, t.walks[lane][delay] = g_array_new(false, false, sizeof(ct_load)));
    for (int part = 0; part < loads->score->part_count; part++)
        add_part(&t, part);
    int delays[CT_MAX_LANES] = {0};
    int64_t best = price_delays(&t, loads->program->delays);
    bool changed = false;
    do {
        int64_t price = price_delays(&t, delays);
        if (price < best) {
            best = price;
            changed = memcpy(loads->program->delays, delays, sizeof delays);
        }
    } while (next_delays(loads->score, delays));
    return changed;
}
