#include "pack/peaks.h"

#include "pack/walk.h"

enum { MAX_DELAY = 3, MAX_ROUNDS = 24 };

// What delays are chosen by, in bytes: a phrase spelt out, a cycle more in every frame, a lane's extra code,
// and a cycle of peak that nothing can remove.
enum { SPELLING_PRICE = 6, MEAN_CYCLE_PRICE = 12, DELAY_PRICE = 20, PEAK_CYCLE_PRICE = 200 };

typedef struct {
    ct_program *program;
    const ct_score *score;
    const ct_format *format;
    int budget;
    GPtrArray *walks;          // by stream
    GPtrArray *bases;          // by part: each frame's cycles without the walks
    int *cycles, *call_cycles; // of one part's frames, with them
} flattener;

static void list_walks(flattener *f) {
    g_ptr_array_set_size(f->walks, 0);
    for (int stream = 0; stream < f->score->part_count * f->score->lanes; stream++)
        g_ptr_array_add(f->walks, ct_list_walks(f->program, f->format,
                                                &f->score->parts[stream / f->score->lanes], stream));
}

// -1 for a walk that is done when the song is started.
static int walk_frame(const ct_part *part, const ct_walk *walk, int delay) {
    if (delay && !walk->since && part->starts_early)
        return part->frames - 1; // its own last frame stands in for those of the parts before it
    if (!delay || (!walk->since && part->continues))
        return walk->frame;
    return walk->since ? walk->frame - MAX(walk->since - delay, 0) : -1;
}

static int slots(const flattener *f, int part) {
    return f->score->parts[part].frames + 1;
}

// Fills `cycles` with `base` and the part's walks.
static void add_walks(const flattener *f, int part, const int *delays, const int *base) {
    memcpy(f->cycles, base, slots(f, part) * sizeof *base);
    memset(f->call_cycles, 0, slots(f, part) * sizeof *base);
    for (int lane = 0; lane < f->score->lanes; lane++) {
        const GArray *walks = f->walks->pdata[part * f->score->lanes + lane];
        for (guint i = 0; i < walks->len; i++) {
            const ct_walk *walk = &g_array_index(walks, ct_walk, i);
            int frame = walk_frame(&f->score->parts[part], walk, delays[lane]);
            f->cycles[walk->frame] += delays[lane] ? f->format->start_cycles : 0;
            if (frame >= 0) {
                f->cycles[frame] += walk->cycles + (delays[lane] ? f->format->delay_cycles : 0);
                f->call_cycles[frame] += walk->call_cycles;
            }
        }
    }
}

static int *base_cycles(const flattener *f, int part, const int *measured) {
    int *base = g_new0(int, slots(f, part));
    add_walks(f, part, f->program->delays, base);
    for (int frame = 0; frame < slots(f, part); frame++)
        base[frame] = measured[frame] - f->cycles[frame];
    return base;
}

// The budget, or the lowest peak that spelling out can reach if that is higher.
static int reachable_peak(const flattener *f, int part) {
    int peak = f->budget;
    for (int frame = 0; frame < slots(f, part); frame++)
        peak = MAX(peak, f->cycles[frame] - f->call_cycles[frame]);
    return peak;
}

static int64_t price_delays(const flattener *f, const int *delays) {
    int64_t price = 0, cycles = 0, frames = 0;
    for (int part = 0; part < f->score->part_count; part++) {
        add_walks(f, part, delays, f->bases->pdata[part]);
        price += (int64_t)(reachable_peak(f, part) - f->budget) * PEAK_CYCLE_PRICE;
        for (int frame = 0; frame < slots(f, part); frame++) {
            int excess = f->cycles[frame] - f->budget;
            price += excess > 0 ? SPELLING_PRICE * (1 + excess / f->format->class_cycles[CT_NEAR_CALL]) : 0;
            cycles += f->cycles[frame];
        }
        frames += slots(f, part);
    }
    for (int lane = 0; lane < f->score->lanes; lane++)
        price += delays[lane] ? DELAY_PRICE : 0;
    return price + cycles * MEAN_CYCLE_PRICE / MAX(frames, 1);
}

// Steps through every combination, like an odometer.
static bool next_delays(const ct_score *score, int *delays) {
    for (int lane = 0; lane < score->delayable_lanes; lane++) {
        if (++delays[lane] <= MAX_DELAY)
            return true;
        delays[lane] = 0;
    }
    return false;
}

static bool choose_delays(const flattener *f) {
    int delays[CT_MAX_LANES] = {0};
    int64_t best = price_delays(f, f->program->delays);
    bool changed = false;
    do {
        int64_t price = price_delays(f, delays);
        if (price < best) {
            best = price;
            changed = memcpy(f->program->delays, delays, sizeof delays);
        }
    } while (next_delays(f->score, delays));
    return changed;
}

// Marks notes to be spelt out until the part's frames are expected to fit. Returns how many.
static int mark_notes(const flattener *f, int part) {
    add_walks(f, part, f->program->delays, f->bases->pdata[part]);
    int aim = reachable_peak(f, part), marked = 0;
    for (int lane = f->score->lanes - 1; lane >= 0; lane--) {
        int stream = part * f->score->lanes + lane;
        const GArray *walks = f->walks->pdata[stream];
        for (guint i = 0; i < walks->len; i++) {
            const ct_walk *walk = &g_array_index(walks, ct_walk, i);
            int frame = walk_frame(&f->score->parts[part], walk, f->program->delays[lane]);
            if (frame >= 0 && walk->call_cycles && f->cycles[frame] > aim) {
                f->cycles[frame] -= walk->call_cycles;
                marked += ct_stream_forbid_calls(&g_array_index(f->program->notes.streams, ct_stream, stream),
                                                 walk->note);
            }
        }
    }
    return marked;
}

static bool spell_out(flattener *f, const ct_pack_options *options) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        int marked = 0;
        for (int part = 0; part < f->score->part_count; part++)
            marked += mark_notes(f, part);
        if (!marked || !ct_program_reparse(f->program, f->score, options))
            return round > 0;
        list_walks(f);
    }
    return true;
}

bool ct_flatten_peaks(ct_program *program, const ct_score *score, const ct_pack_options *options,
                      const int *const *measured, int budget) {
    int longest = 0;
    for (int part = 0; part < score->part_count; part++)
        longest = MAX(longest, score->parts[part].frames);
    g_autoptr(GPtrArray) walks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) bases = g_ptr_array_new_with_free_func(g_free);
    g_autofree int *cycles = g_new(int, longest + 1), *call_cycles = g_new(int, longest + 1);
    flattener f = {program, score, options->format, budget, walks, bases, cycles, call_cycles};
    list_walks(&f);
    for (int part = 0; part < score->part_count; part++)
        g_ptr_array_add(bases, base_cycles(&f, part, measured[part]));
    bool delayed = choose_delays(&f);
    return spell_out(&f, options) || delayed;
}
