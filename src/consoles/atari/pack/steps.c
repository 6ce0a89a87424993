// Builds the table of steps. Each effect first gets its own steps, which form a graph. Steps that sound the
// same from there on for ever are merged, as when minimising an automaton, so effects that end alike share
// their tail.
//
// In the table a step is followed by its neighbour unless it jumps, and jumps cost bytes and cycles. So the
// graph is laid out in *chains* of neighbours, each of which ends or jumps. A few ways of doing that are
// compared.
#include "consoles/atari/pack/effects.h"

// Merging takes a round for each different step at worst, so it gives up at four times what fits.
enum { MAX_UNMERGED = 1 << 17, HOPELESS = 1024 };
// In place of an effect's first step, for a channel that it does not take.
enum { UNPLACED = CT_TIA_LAST_STEP };

enum { JUMP_CODE_BYTES = 7, LONG_STEP_BYTES = 3, FRAME_STEP_BYTES = 2 };

typedef struct {
    int from, count; // in the list of the graph's steps that all chains share
    int target;      // the graph's step that it jumps to, or CT_TIA_LAST_STEP
} chain;

static void add_frames(GArray *graph, const ct_tia_lane *lane, int from, int to) {
    for (int end = from; from < to; from = end) {
        while (end < to && ct_tia_lane_sound(lane, end) == ct_tia_lane_sound(lane, from))
            end++;
        // A sound takes as many steps as its frames need.
        bool opens = from == 0;
        for (int frames = opens ? end + 1 : end - from; frames; opens = false) {
            ct_tia_step step = {ct_tia_lane_sound(lane, from), (frames - 1) % CT_TIA_LONGEST_STEP + 1,
                                (int)graph->len + 1, opens};
            g_array_append_val(graph, step);
            frames -= step.frames;
        }
    }
}

// An effect's first step is stored with one frame more than it lasts, so a loop cannot come back to it.
// Returns that step.
static int add_lane(GArray *graph, const ct_timeline *timeline, int channel) {
    ct_tia_lane lane = ct_tia_lane_of(timeline, channel, NULL);
    int first = (int)graph->len, start = MAX(lane.start, 1);
    while (lane.period > 1 &&
           ct_tia_lane_sound(&lane, start) == ct_tia_lane_sound(&lane, start - 1 + lane.period))
        start++;
    add_frames(graph, &lane, 0, start);
    int loop = (int)graph->len;
    add_frames(graph, &lane, start, start + (lane.period == 1 ? CT_TIA_LONGEST_STEP : lane.period));
    ct_tia_step_at(graph, (int)graph->len - 1)->next = lane.period ? loop : CT_TIA_LAST_STEP;
    return first;
}

// Finds, for each step, the first one that sounds the same from there on for ever. All steps start as twins,
// and each round parts those that differ in themselves or in the twin of their next step, until none is
// parted. Returns 0, or if that is hopeless, how many are already known to differ.
static int find_twins(const GArray *graph, int *twins) {
    int count = (int)graph->len;
    g_autofree gint64 *keys = g_new(gint64, count + 1);
    for (guint kinds = 0, before = 1; kinds != before;) {
        g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
        for (int number = 0; number < count; number++) {
            const ct_tia_step *step = ct_tia_step_at(graph, number);
            int future = step->next == CT_TIA_LAST_STEP ? MAX_UNMERGED : twins[step->next];
            gint64 own = ((gint64)step->sound * 2 + step->opens) * (CT_TIA_LONGEST_STEP + 1) + step->frames;
            keys[number] = own * (MAX_UNMERGED + 1) + future;
        }
        for (int number = 0; number < count; number++) {
            if (!g_hash_table_contains(firsts, &keys[number]))
                g_hash_table_add(firsts, &keys[number]);
            twins[number] = (int)((gint64 *)g_hash_table_lookup(firsts, &keys[number]) - keys);
        }
        if (kinds > HOPELESS && kinds != g_hash_table_size(firsts))
            return (int)g_hash_table_size(firsts);
        before = kinds;
        kinds = g_hash_table_size(firsts);
    }
    return 0;
}

// Replaces a step's number by its entry in `numbers`, unless it names no step.
static void renumber(int *step, const int *numbers) {
    if (*step != CT_TIA_LAST_STEP)
        *step = numbers[*step];
}

static GArray *renumber_firsts(GArray *firsts, const int *numbers) {
    for (guint i = 0; i < firsts->len; i++)
        renumber(&g_array_index(firsts, int, i), numbers);
    return firsts;
}

static bool ends_within(const GArray *graph, int step, int steps) {
    for (; step != CT_TIA_LAST_STEP && steps; steps--)
        step = ct_tia_step_at(graph, step)->next;
    return step == CT_TIA_LAST_STEP;
}

// A tail of up to `copied` steps is stored again rather than jumped to.
static void make_chains(GArray *chains, GArray *order, const GArray *graph, const GArray *firsts,
                        int copied) {
    g_autofree bool *chained = g_new0(bool, graph->len + 1);
    for (guint i = 0; i < firsts->len; i++) {
        chain c = {(int)order->len, 0, g_array_index(firsts, int, i)};
        if (c.target == UNPLACED || chained[c.target])
            continue;
        for (; c.target != CT_TIA_LAST_STEP && (!chained[c.target] || ends_within(graph, c.target, copied));
             c.count++) {
            chained[c.target] = true;
            g_array_append_val(order, c.target);
            c.target = ct_tia_step_at(graph, c.target)->next;
        }
        g_array_append_val(chains, c);
    }
}

// The table of jumps spans from the first step that jumps to the last. So the chains that jump go together,
// and the longest leads, as only its last step is in that span.
static int jumping_and_longest_first(const void *a, const void *b) {
    const chain *x = a, *y = b;
    return (y->target == CT_TIA_LAST_STEP ? 0 : y->count) - (x->target == CT_TIA_LAST_STEP ? 0 : x->count);
}

static void note_jump(ct_tia_steps *table) {
    table->last_jump = (int)table->steps->len - 1;
    table->first_jump = table->first_jump ? table->first_jump : table->last_jump;
    if (table->jumps_inline)
        g_array_append_vals(table->steps, &(ct_tia_step){.next = CT_TIA_LAST_STEP}, 1);
}

// Fills in a table that has its three flags. The chains' last steps get their targets once every step has its
// place.
static void lay_out(ct_tia_steps *table, const GArray *graph, const GArray *firsts, int copied) {
    g_autoptr(GArray) chains = g_array_new(false, false, sizeof(chain));
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(int));
    g_autofree int *places = g_new0(int, graph->len + 1);
    make_chains(chains, order, graph, firsts, copied);
    g_array_sort(chains, jumping_and_longest_first);
    table->has_idle_step &= chains->len && g_array_index(chains, chain, 0).target != CT_TIA_LAST_STEP;
    table->steps = g_array_new(false, true, sizeof(ct_tia_step));
    g_array_append_vals(table->steps, (ct_tia_step[]){{.next = 1}, {.next = 1}},
                        table->has_idle_step ? 2 : 1);
    if (table->has_idle_step)
        note_jump(table);
    g_autofree int *ends = g_new0(int, chains->len + 1);
    for (guint i = 0; i < chains->len; i++) {
        const chain *c = &g_array_index(chains, chain, i);
        for (int k = 0; k < c->count; k++) {
            int source = g_array_index(order, int, c->from + k);
            ends[i] = places[source] = (int)table->steps->len;
            g_array_append_vals(table->steps, ct_tia_step_at(graph, source), 1);
            ct_tia_step_at(table->steps, ends[i])->next = ends[i] + 1;
        }
        if (c->target != CT_TIA_LAST_STEP)
            note_jump(table);
    }
    for (guint i = 0; i < chains->len; i++) {
        int target = g_array_index(chains, chain, i).target;
        ct_tia_step_at(table->steps, ends[i])->next = target == CT_TIA_LAST_STEP ? target : places[target];
    }
    for (guint i = 0; i < firsts->len; i++) {
        int first = g_array_index(firsts, int, i);
        table->firsts[i / CT_TIA_CHANNELS][i % CT_TIA_CHANNELS] = first == UNPLACED ? 0 : places[first];
    }
}

// Lower is better: what fits, then what has the idle step that was asked for, then the fewest bytes.
static int64_t rank(const ct_tia_steps *table, bool idle_step, ct_goal goal) {
    int steps = (int)table->steps->len - 1, excess = MAX(steps - CT_TIA_MAX_STEPS, 0);
    int bytes = steps * (table->has_long_steps ? LONG_STEP_BYTES : FRAME_STEP_BYTES);
    if (table->last_jump && !table->jumps_inline)
        bytes += table->last_jump - table->first_jump + 1;
    if (table->last_jump && goal == CT_FOR_SIZE)
        bytes += JUMP_CODE_BYTES;
    bool is_slow = idle_step && table->last_jump && !table->has_idle_step && goal != CT_FOR_SIZE;
    return ((int64_t)excess * 2 + is_slow) * G_MAXUINT16 + bytes;
}

// Tries each length of tail to copy, with and without the idle step, and with each place for the jumps'
// targets.
static void choose_layout(ct_tia_steps *best, const GArray *graph, const GArray *firsts, bool long_steps,
                          bool idle_step, ct_goal goal) {
    static const int copies[] = {CT_TIA_MAX_STEPS, 4, 2, 1, 0};
    for (size_t way = 0; way < 4 * G_N_ELEMENTS(copies); way++) {
        ct_tia_steps table = {
            .has_long_steps = long_steps, .has_idle_step = idle_step && way & 1, .jumps_inline = way & 2};
        lay_out(&table, graph, firsts, copies[way / 4]);
        bool wins = !best->steps || rank(&table, idle_step, goal) < rank(best, idle_step, goal);
        g_clear_pointer(wins ? &best->steps : &table.steps, g_array_unref);
        *best = wins ? table : *best;
    }
}

// A step that jumps to itself is one sound for ever, so one frame of it is enough.
static int frames_to_store(const GArray *graph, const int *twins, int number) {
    const ct_tia_step *step = ct_tia_step_at(graph, number);
    if (twins[number] != number)
        return 0;
    return step->next == number ? 1 : step->frames;
}

// Lays the merged graph out with a step for each frame, or leaves the table empty if they are too many.
static void split_into_frames(ct_tia_steps *table, const GArray *graph, const GArray *firsts,
                              const int *twins, ct_goal goal) {
    g_autofree int *starts = g_new0(int, graph->len + 1);
    for (int number = 0; number < (int)graph->len; number++)
        starts[number + 1] = starts[number] + frames_to_store(graph, twins, number);
    if (starts[graph->len] > CT_TIA_MAX_STEPS)
        return;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(ct_tia_step));
    for (int number = 0; number < (int)graph->len; number++) {
        const ct_tia_step *step = ct_tia_step_at(graph, number);
        int after = step->next == CT_TIA_LAST_STEP ? CT_TIA_LAST_STEP : starts[step->next];
        for (int at = starts[number]; at < starts[number + 1]; at++) {
            ct_tia_step frame = {step->sound, 1, at + 1 < starts[number + 1] ? at + 1 : after,
                                 step->opens && at == starts[number]};
            g_array_append_val(frames, frame);
        }
    }
    g_autoptr(GArray) first_frames = renumber_firsts(g_array_copy((GArray *)firsts), starts);
    choose_layout(table, frames, first_frames, false, false, goal);
    if ((int)table->steps->len - 1 > CT_TIA_MAX_STEPS)
        g_clear_pointer(&table->steps, g_array_unref);
}

static bool fail_too_many(int steps, const char *how, ct_diags *diags) {
    return ct_error(
        diags,
        "the effects have %d steps%s, %d more than the %d that the driver can name; shorten some, "
        "make their ramps coarser, or let them share a tail",
        steps, how, steps - CT_TIA_MAX_STEPS, CT_TIA_MAX_STEPS);
}

bool ct_tia_pack_steps(ct_tia_steps *long_steps, ct_tia_steps *frame_steps, const ct_soundtrack *soundtrack,
                       const ct_build_options *options, ct_diags *diags) {
    g_autoptr(GArray) graph = g_array_new(false, false, sizeof(ct_tia_step));
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(int));
    for (guint number = 0; number < soundtrack->effects->len; number++) {
        const ct_song *effect = soundtrack->effects->pdata[number];
        int used = ct_voices_used(effect, CT_TIA_CHANNELS), own[] = {UNPLACED, UNPLACED};
        for (int channel = 0, taken = 0; channel < CT_TIA_CHANNELS; channel++)
            if (used >> channel & 1)
                own[taken++] = add_lane(graph, &effect->timeline, channel);
        g_array_append_vals(firsts, own, CT_TIA_CHANNELS);
    }
    if (graph->len > MAX_UNMERGED)
        return fail_too_many((int)graph->len, " as they are written", diags);
    g_autofree int *twins = g_new0(int, graph->len + 1);
    int different = find_twins(graph, twins);
    if (different)
        return fail_too_many(different, " or more", diags);
    for (int number = 0; number < (int)graph->len; number++)
        renumber(&ct_tia_step_at(graph, number)->next, twins);
    renumber_firsts(firsts, twins);
    // Over music, the idle step's silence would be heard. With bends, it would be written in every frame.
    bool idle_step = !soundtrack->songs->len && !(options->extras & CT_WITH_PITCH);
    choose_layout(long_steps, graph, firsts, true, idle_step, options->goal);
    split_into_frames(frame_steps, graph, firsts, twins, options->goal);
    int steps = (int)long_steps->steps->len - 1;
    return steps <= CT_TIA_MAX_STEPS || fail_too_many(steps, "", diags);
}
