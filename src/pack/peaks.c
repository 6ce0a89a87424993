#include "pack/peaks.h"

#include "pack/walk.h"

enum { MAX_DELAY = 3, MAX_ROUNDS = 24, MAX_TIE_ROUNDS = 6 };

// What delays are chosen by, in bytes: a phrase spelt out, a cycle more in every frame, a lane's extra code,
// and a cycle of peak that nothing can remove.
enum { SPELLING_PRICE = 6, MEAN_CYCLE_PRICE = 12, DELAY_PRICE = 20, PEAK_CYCLE_PRICE = 200 };
// A tie usually costs these bytes and saves these cycles. Its tokens cost as much as these frames of
// envelope.
enum { TIE_PRICE = 20, TIED_CYCLES = 180, TIE_FRAMES = 8 };

typedef struct {
    ct_program *program;
    const ct_score *score;
    const ct_format *format;
    int budget;
    GPtrArray *walks;  // by stream
    GPtrArray *bases;  // by part: each frame's cycles without the walks
    int *cycles;       // of one part's frames, with them
    int *call_cycles;  // the share that spelling out can remove
    int *spare_cycles; // and ties too
    bool ties;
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

static bool can_tie(const ct_part *part, int lane, int frame) {
    return part->ties[lane] && frame && frame < part->frames && frame != part->loop_start &&
           !part->ties[lane][frame] && !part->steps[lane][frame].action_count;
}

// The frame whose note must be tied to the one before for this walk to leave its frame, or 0 if none can be.
static int tie_frame(const flattener *f, int stream, const ct_walk *walk, int delay) {
    const ct_part *part = &f->score->parts[stream / f->score->lanes];
    int lane = stream % f->score->lanes, last = walk->frame - walk->since;
    if (f->ties && delay && can_tie(part, lane, last))
        return last;
    return f->ties && (!delay || walk->since <= delay) && can_tie(part, lane, walk->frame) ? walk->frame : 0;
}

// Fills `cycles` with `base` and the part's walks.
static void add_walks(const flattener *f, int part, const int *delays, const int *base) {
    memcpy(f->cycles, base, slots(f, part) * sizeof *base);
    memset(f->call_cycles, 0, slots(f, part) * sizeof *base);
    memset(f->spare_cycles, 0, slots(f, part) * sizeof *base);
    for (int lane = 0; lane < f->score->lanes; lane++) {
        int stream = part * f->score->lanes + lane, delay = delays[lane];
        const GArray *walks = f->walks->pdata[stream];
        for (guint i = 0; i < walks->len; i++) {
            const ct_walk *walk = &g_array_index(walks, ct_walk, i);
            int frame = walk_frame(&f->score->parts[part], walk, delay),
                cycles = walk->cycles + (delay ? f->format->delay_cycles : 0);
            f->cycles[walk->frame] += delay ? f->format->start_cycles : 0;
            if (frame >= 0) {
                f->cycles[frame] += cycles;
                f->call_cycles[frame] += walk->call_cycles;
                f->spare_cycles[frame] += tie_frame(f, stream, walk, delay) ? cycles : walk->call_cycles;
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

// The budget, or the lowest peak that is left without `spare` cycles if that is higher.
static int reachable_peak(const flattener *f, int part, const int *spare) {
    int peak = f->budget;
    for (int frame = 0; frame < slots(f, part); frame++)
        peak = MAX(peak, f->cycles[frame] - spare[frame]);
    return peak;
}

static int price_frame(const flattener *f, int frame) {
    int excess = f->cycles[frame] - f->budget, untied = excess - f->call_cycles[frame];
    return (excess > 0 ? SPELLING_PRICE * (1 + excess / f->format->class_cycles[CT_NEAR_CALL]) : 0) +
           (untied > 0 && f->ties ? TIE_PRICE * (1 + untied / TIED_CYCLES) : 0);
}

static int64_t price_delays(const flattener *f, const int *delays) {
    int64_t price = 0, cycles = 0, frames = 0;
    for (int part = 0; part < f->score->part_count; part++) {
        add_walks(f, part, delays, f->bases->pdata[part]);
        price += (int64_t)(reachable_peak(f, part, f->spare_cycles) - f->budget) * PEAK_CYCLE_PRICE;
        for (int frame = 0; frame < slots(f, part); frame++) {
            price += f->cycles[frame] > f->budget ? price_frame(f, frame) : 0;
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
    int aim = reachable_peak(f, part, f->call_cycles), marked = 0;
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

typedef struct {
    int frame, cycles; // that it relieves, and by how much
    int frames;        // of the note that it makes, whose envelopes cost bytes
    uint8_t *tied;
} tie;

static int best_tie_first(const void *a, const void *b) {
    const tie *first = a, *second = b;
    return second->cycles * (first->frames + TIE_FRAMES) - first->cycles * (second->frames + TIE_FRAMES);
}

// Lists the ties that would relieve a frame which spelling out cannot bring down to `aim`.
static void list_ties(const flattener *f, int stream, int aim, GArray *ties) {
    const ct_part *part = &f->score->parts[stream / f->score->lanes];
    const GArray *walks = f->walks->pdata[stream];
    int lane = stream % f->score->lanes, delay = f->program->delays[lane];
    for (guint i = 1; i < walks->len; i++) {
        const ct_walk *walk = &g_array_index(walks, ct_walk, i);
        int frame = walk_frame(part, walk, delay), tied = tie_frame(f, stream, walk, delay);
        int frames = walk->since + (tied < walk->frame   ? walk[-1].since
                                    : i + 1 < walks->len ? walk[1].since
                                                         : 0);
        int cycles = walk->cycles - walk->call_cycles + (delay ? f->format->delay_cycles : 0);
        if (tied && f->cycles[frame] - f->call_cycles[frame] > aim)
            g_array_append_vals(ties, &(tie){frame, cycles, frames, &part->ties[lane][tied]}, 1);
    }
}

// Ties notes until spelling out is expected to do the rest, and adds them to `made`.
static void tie_notes(const flattener *f, int part, int least_aim, GPtrArray *made) {
    add_walks(f, part, f->program->delays, f->bases->pdata[part]);
    int aim = MAX(least_aim, reachable_peak(f, part, f->spare_cycles));
    g_autoptr(GArray) ties = g_array_new(false, false, sizeof(tie));
    for (int lane = 0; lane < f->score->lanes; lane++)
        list_ties(f, part * f->score->lanes + lane, aim, ties);
    g_array_sort(ties, best_tie_first);
    for (guint i = 0; i < ties->len; i++) {
        tie t = g_array_index(ties, tie, i);
        if (f->cycles[t.frame] - f->call_cycles[t.frame] > aim) {
            f->cycles[t.frame] -= t.cycles;
            *t.tied = true;
            g_ptr_array_add(made, t.tied);
        }
    }
}

// Where the ties would cost too many bytes, they are undone and fewer are tried.
static bool tie_up(flattener *f, const ct_pack_options *options) {
    bool changed = false;
    for (int round = 0, aim = f->budget; f->ties && round < MAX_TIE_ROUNDS; round++) {
        g_autoptr(GPtrArray) made = g_ptr_array_new();
        for (int part = 0; part < f->score->part_count; part++)
            tie_notes(f, part, aim, made);
        if (!made->len)
            break;
        if (ct_program_recut(f->program, f->score, options)) {
            changed = true;
            list_walks(f);
            continue;
        }
        for (guint i = 0; i < made->len; i++)
            *(uint8_t *)made->pdata[i] = false;
        aim += TIED_CYCLES / 2;
    }
    return changed;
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
    g_autofree int *cycles = g_new(int, longest + 1), *call_cycles = g_new(int, longest + 1),
                   *spare_cycles = g_new(int, longest + 1);
    flattener f = {program, score,  options->format, budget,       walks,
                   bases,   cycles, call_cycles,     spare_cycles, program->tied_bytes > 0};
    list_walks(&f);
    for (int part = 0; part < score->part_count; part++)
        g_ptr_array_add(bases, base_cycles(&f, part, measured[part]));
    bool delayed = choose_delays(&f);
    bool tied = tie_up(&f, options);
    return spell_out(&f, options) || delayed || tied;
}
