// Ties notes and inlines calls. Ties come first, as they change the streams that calls are found in, but only
// in the frames that inlining could not save. Both go in rounds: mark enough notes that every frame is
// expected to fit, pack again, and look at the new walks.
#include "pack/peaks.h"

#include "pack/loads.h"

enum { MAX_ROUNDS = 24, MAX_TIE_ROUNDS = 6, MAX_REFUSALS = 3 };
// Each time that ties cost too many bytes, the peak that they aim at rises by this much.
enum { RETREAT_CYCLES = 120 };

// A tie's tokens cost as much as these frames of its envelopes.
enum { TIE_FRAMES = 8 };

typedef struct {
    int frame, cycles; // that it relieves, and by how much
    int frames;        // of the note that it makes
    uint8_t *tied;     // its flag in the part's `ties`
} tie;

// The budget, or the lowest peak that can be reached if that is higher.
static int reachable_peak(const ct_loads *l, int part, bool by_ties) {
    int peak = l->budget;
    for (const ct_load *load = l->frames; load < l->frames + ct_loads_slots(l, part); load++)
        peak = MAX(peak, load->cycles - (by_ties ? load->spare_cycles : load->call_cycles));
    return peak;
}

// Where an item is written: its stream, and the notes that it stands for there. An item within a phrase is
// also played in other places.
typedef struct {
    ct_stream *stream;
    int note, notes;
} home;

// Returns one for each item.
static home *list_homes(const ct_program *program) {
    const ct_phrases *phrases = &program->phrases;
    int end = (int)phrases->items->len;
    home *homes = g_new0(home, end + 1);
    for (int stream = (int)phrases->starts->len - 1; stream >= 0; stream--) {
        int start = g_array_index(phrases->starts, int, stream);
        for (int index = start, note = 0; index < end; index++) {
            const ct_item *item = ct_phrases_item(phrases, index);
            int notes = item->target >= 0 ? item->notes : ct_token_waits(item->token);
            homes[index] = (home){ct_stream_at(&program->notes, stream), note, notes};
            note += notes;
        }
        end = start;
    }
    return homes;
}

// Forbids calls before notes until the part's frames are expected to fit. Returns at how many more notes.
static int mark_notes(const ct_loads *l, int part, const home *homes) {
    ct_loads_of_part(l, part);
    int aim = reachable_peak(l, part, false), marked = 0;
    for (int lane = l->input->lanes - 1; lane >= 0; lane--) {
        int stream = part * l->input->lanes + lane;
        const GArray *walks = l->walks->pdata[stream];
        for (guint i = 0; i < walks->len; i++) {
            const ct_walk *walk = &g_array_index(walks, ct_walk, i);
            int frame = ct_walk_frame(walk, ct_lane_timing(l->program, lane));
            if (frame >= 0 && walk->call_cycles && l->frames[frame].cycles > aim) {
                l->frames[frame].cycles -= walk->call_cycles;
                marked += ct_stream_forbid_calls(ct_stream_at(&l->program->notes, stream), walk->note);
                // Inlining a call where its phrase is written serves every call of that phrase, which then
                // need not be split.
                if (walk->entered >= 0)
                    ct_stream_forbid_calls(homes[walk->entered].stream, homes[walk->entered].note);
                if (walk->ended >= 0)
                    ct_stream_forbid_calls(homes[walk->ended].stream,
                                           homes[walk->ended].note + homes[walk->ended].notes);
            }
        }
    }
    return marked;
}

static bool inline_calls(ct_loads *l, const ct_pack_options *options) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        int marked = 0;
        g_autofree home *homes = list_homes(l->program);
        for (int part = 0; part < l->input->part_count; part++)
            marked += mark_notes(l, part, homes);
        if (!marked || !ct_program_reparse(l->program, l->input, options))
            return round > 0;
        ct_loads_list_walks(l);
    }
    return true;
}

// Orders ties by the cycles that they save for their size.
static int best_tie_first(const void *a, const void *b) {
    const tie *first = a, *second = b;
    return second->cycles * (first->frames + TIE_FRAMES) - first->cycles * (second->frames + TIE_FRAMES);
}

static bool needs_ties(const ct_load *load, int aim) {
    return load->cycles - load->call_cycles > aim;
}

// Lists the stream's ties that would relieve a frame above `aim`: of a walk, or of a note's start.
static void list_ties(const ct_loads *l, int stream, int aim, GArray *ties) {
    const ct_part *part = &l->input->parts[stream / l->input->lanes];
    const GArray *walks = l->walks->pdata[stream];
    int lane = stream % l->input->lanes;
    ct_timing timing = ct_lane_timing(l->program, lane);
    for (guint i = 1; i < walks->len; i++) {
        const ct_walk *walk = &g_array_index(walks, ct_walk, i);
        int frame = ct_walk_frame(walk, timing), tied = ct_tie_frame(l, stream, walk, timing);
        int next = i + 1 < walks->len ? walk[1].since : 0;
        int other = tied < walk->frame ? walk[-1].since : next; // the frames of the other note that is joined
        int cycles = walk->cycles - walk->call_cycles + (timing.delay ? l->format->delay_cycles : 0);
        if (tied && frame >= 0 && needs_ties(&l->frames[frame], aim))
            CT_APPEND(ties, tie, frame, cycles, walk->since + other, &part->ties[lane][tied]);
        int saving = ct_start_saving(l, stream, walk, timing);
        if (saving && needs_ties(&l->frames[walk->frame], aim))
            CT_APPEND(ties, tie, walk->frame, saving, walk->since + next, &part->ties[lane][walk->frame]);
    }
}

// Ties notes until inlining is expected to do the rest, and adds their flags to `made`.
static void tie_notes(const ct_loads *l, int part, int slack, GPtrArray *made) {
    ct_loads_of_part(l, part);
    int aim = reachable_peak(l, part, true) + slack;
    g_autoptr(GArray) ties = CT_ARRAY_OF(tie);
    for (int lane = 0; lane < l->input->lanes; lane++)
        list_ties(l, part * l->input->lanes + lane, aim, ties);
    g_array_sort(ties, best_tie_first);
    for (guint i = 0; i < ties->len; i++) {
        tie t = g_array_index(ties, tie, i);
        if (needs_ties(&l->frames[t.frame], aim)) {
            l->frames[t.frame].cycles -= t.cycles;
            *t.tied = true;
            g_ptr_array_add(made, t.tied);
        }
    }
}

// Where the ties would cost too many bytes, they are undone and fewer are tried.
static bool tie_rounds(ct_loads *l, const ct_pack_options *options) {
    bool changed = false;
    int *refusals = &l->program->refused_ties;
    for (int round = 0; round < MAX_TIE_ROUNDS && *refusals < MAX_REFUSALS; round++) {
        g_autoptr(GPtrArray) made = g_ptr_array_new();
        for (int part = 0; part < l->input->part_count; part++)
            tie_notes(l, part, *refusals * RETREAT_CYCLES, made);
        if (!made->len)
            break;
        bool fits = ct_program_recut(l->program, l->input, options);
        for (guint i = 0; i < made->len; i++)
            *(uint8_t *)made->pdata[i] = fits;
        ct_loads_list_walks(l);
        if (!fits)
            ++*refusals;
        changed |= fits;
    }
    return changed;
}

bool ct_flatten_peaks(ct_program *program, const ct_pack_input *input, const ct_pack_options *options,
                      const int *const *measured, int budget) {
    g_auto(ct_loads) loads;
    ct_loads_init(&loads, program, input, options->format, measured, budget);
    bool delayed = ct_choose_delays(&loads), tied = tie_rounds(&loads, options);
    return inline_calls(&loads, options) || delayed || tied;
}

bool ct_retime_lanes(ct_program *program, const ct_pack_input *input, const ct_pack_options *options,
                     const int *const *measured, int budget) {
    g_auto(ct_loads) loads;
    ct_loads_init(&loads, program, input, options->format, measured, budget);
    return ct_choose_delays(&loads);
}
