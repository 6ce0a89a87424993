// Lists the walks, by following each packed stream as the driver does, and adds them up frame by frame.
#include "pack/loads.h"

typedef struct {
    int item;
    int left; // the notes until the call that it is in returns; 0 outside any
} call_frame;

typedef struct {
    const ct_program *program;
    const ct_format *format;
    call_frame now, stack[CT_MAX_DEPTH];
    int depth, duration;
} follower;

// Returns true if the call will return, and false if it is a jump.
static bool enter(follower *f, const ct_item *call) {
    bool returns = call->notes && (!f->now.left || f->now.left > call->notes);
    if (returns) {
        f->stack[f->depth++] = (call_frame){f->now.item, f->now.left ? f->now.left - call->notes : 0};
        f->now.left = call->notes;
    }
    f->now.item = call->target;
    return returns;
}

// Reads up to the next token that waits. Only what comes before the first that acts can be read ahead, and so
// only that counts towards the walk.
static void read_note(follower *f, ct_walk *walk) {
    const ct_format *format = f->format;
    walk->entered = walk->ended = -1;
    walk->cycles = format->walk_cycles;
    if (f->now.left && --f->now.left == 0) {
        f->now = f->stack[--f->depth];
        walk->cycles += format->return_cycles;
        if (format->guards_returns) {
            walk->ended = f->now.item;
            walk->call_cycles = format->return_cycles;
        }
    }
    f->now.item++;
    for (bool ahead = true;;) {
        const ct_item *item = ct_phrases_item(&f->program->phrases, f->now.item);
        int code_class = ct_alphabet_class(&f->program->alphabet, item);
        ahead &= code_class >= CT_DURATION;
        int cycles = ahead ? format->class_cycles[code_class] : 0;
        if (item->target >= 0) {
            if (item->notes && walk->entered < 0)
                walk->entered = f->now.item;
            if (enter(f, item))
                cycles += format->push_cycles;
            walk->cycles += cycles;
            walk->call_cycles += item->notes ? cycles : 0; // the loop's jump cannot be inlined
            continue;
        }
        walk->cycles += cycles;
        if (ct_token_waits(item->token))
            return;
        if (ct_token_kind_of(item->token) == CT_DURATION || code_class == CT_TIMED_LEVEL)
            f->duration = ct_token_value(ct_token_part(&f->program->phrases, item->token, CT_DURATION));
        f->now.item++;
    }
}

static GArray *list_walks(const ct_loads *l, int stream) {
    const ct_program *program = l->program;
    const ct_part *part = &l->input->parts[stream / l->input->lanes];
    GArray *walks = CT_ARRAY_OF(ct_walk);
    if (!ct_stream_at(&program->notes, stream)->tokens->len)
        return walks;
    follower f = {program, l->format, .now.item = g_array_index(program->phrases.starts, int, stream) - 1};
    int end = part->loop_start >= 0 ? part->frames + 1 : part->frames; // a loop has a walk back to its start
    for (int frame = 0, loop_note = 0; frame < end; frame += f.duration) {
        if (frame == part->loop_start)
            loop_note = (int)walks->len;
        ct_walk walk = {frame < part->frames ? (int)walks->len : loop_note, frame, .since = f.duration};
        read_note(&f, &walk);
        g_array_append_val(walks, walk);
    }
    return walks;
}

void ct_loads_list_walks(ct_loads *l) {
    g_ptr_array_set_size(l->walks, 0);
    for (int stream = 0; stream < l->input->part_count * l->input->lanes; stream++)
        g_ptr_array_add(l->walks, list_walks(l, stream));
}

// A note that is shorter than the delay leaves the walk in the next note's own frame.
int ct_walk_frame(const ct_walk *walk, ct_timing timing) {
    int due = timing.leads ? walk->frame - 1 : walk->frame;
    if (!timing.delay)
        return due;
    return walk->since ? due - MAX(walk->since - timing.delay, 0) : -1;
}

// A step's actions can only move into a pitch envelope if the format has a symbol for them.
static bool can_tie(const ct_loads *l, const ct_part *part, int lane, int frame) {
    if (!part->ties[lane] || !frame || frame >= part->frames || frame == part->loop_start ||
        part->ties[lane][frame])
        return false;
    const ct_step *step = &part->steps[lane][frame];
    return !step->action_count ||
           (l->format->action_bytes && !step->flags && step->actions[step->action_count - 1] >> 8 == 0);
}

int ct_tie_frame(const ct_loads *l, int stream, const ct_walk *walk, ct_timing timing) {
    const ct_part *part = &l->input->parts[stream / l->input->lanes];
    int lane = stream % l->input->lanes, last = walk->frame - walk->since, delay = timing.delay;
    if (delay && can_tie(l, part, lane, last))
        return last;
    return (!delay || walk->since <= delay) && can_tie(l, part, lane, walk->frame) ? walk->frame : 0;
}

int ct_start_saving(const ct_loads *l, int stream, const ct_walk *walk, ct_timing timing) {
    const ct_part *part = &l->input->parts[stream / l->input->lanes];
    int lane = stream % l->input->lanes;
    bool is_apart = timing.delay && !l->input->may_lead[lane] && walk->since > timing.delay;
    return is_apart && can_tie(l, part, lane, walk->frame) ? l->format->tie_saving : 0;
}

static void add_lane(const ct_loads *l, int part, int lane, ct_timing timing) {
    int stream = part * l->input->lanes + lane;
    const GArray *walks = l->walks->pdata[stream];
    int start_cycles = (timing.delay ? l->format->start_cycles : 0) +
                       (l->input->may_lead[lane] ? l->format->setup_cycles : 0);
    for (guint i = 0; i < walks->len; i++) {
        const ct_walk *walk = &g_array_index(walks, ct_walk, i);
        int frame = ct_walk_frame(walk, timing),
            cycles = walk->cycles + (timing.delay ? l->format->delay_cycles : 0);
        if (walk->frame >= timing.leads)
            l->frames[walk->frame - timing.leads].cycles += start_cycles;
        l->frames[walk->frame].spare_cycles += ct_start_saving(l, stream, walk, timing);
        if (frame >= 0) {
            l->frames[frame].cycles += cycles;
            l->frames[frame].call_cycles += walk->call_cycles;
            l->frames[frame].spare_cycles +=
                ct_tie_frame(l, stream, walk, timing) ? cycles : walk->call_cycles;
        }
    }
}

void ct_loads_of_lane(const ct_loads *l, int part, int lane, ct_timing timing) {
    memset(l->frames, 0, ct_loads_slots(l, part) * sizeof *l->frames);
    add_lane(l, part, lane, timing);
}

void ct_loads_of_part(const ct_loads *l, int part) {
    const int *base = l->bases->pdata[part];
    for (int frame = 0; frame < ct_loads_slots(l, part); frame++)
        l->frames[frame] = (ct_load){.cycles = base[frame]};
    for (int lane = 0; lane < l->input->lanes; lane++)
        add_lane(l, part, lane, ct_lane_timing(l->program, lane));
}

void ct_loads_init(ct_loads *l, ct_program *program, const ct_pack_input *input, const ct_format *format,
                   const int *const *measured, int budget) {
    int longest = 0;
    for (int part = 0; part < input->part_count; part++)
        longest = MAX(longest, input->parts[part].frames);
    *l = (ct_loads){program, input, format, budget, .frames = g_new0(ct_load, longest + 1)};
    l->walks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    l->bases = g_ptr_array_new_with_free_func(g_free);
    ct_loads_list_walks(l);
    for (int part = 0; part < input->part_count; part++) {
        int *base = g_new0(int, ct_loads_slots(l, part));
        g_ptr_array_add(l->bases, base);
        ct_loads_of_part(l, part);
        for (int frame = 0; frame < ct_loads_slots(l, part); frame++)
            base[frame] = measured[part][frame] - l->frames[frame].cycles;
    }
}

void ct_loads_clear(ct_loads *l) {
    g_ptr_array_unref(l->walks);
    g_ptr_array_unref(l->bases);
    g_free(l->frames);
}
