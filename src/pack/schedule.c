#include "pack/schedule.h"

enum { MAX_STACK = 16, LOOK_BACK_FRAMES = 32 };

// The tokens that a lane reads before a note, as far as they may be read early.
typedef struct {
    uint16_t cycles;
    uint8_t slack; // frames since the lane's last note
} walk;

typedef struct {
    int item, left;
} call_frame;

// Follows a stream as the driver does.
typedef struct {
    const ct_schedule_options *options;
    call_frame now, stack[MAX_STACK];
    int depth, duration;
} follower;

static void enter(follower *f, const ct_item *call) {
    if (call->notes && (!f->now.left || f->now.left > call->notes)) {
        f->stack[f->depth++] = (call_frame){f->now.item, f->now.left ? f->now.left - call->notes : 0};
        f->now.left = call->notes;
    }
    f->now.item = call->target;
}

// Reads through the next note, and returns the cycles of what could have been read ahead.
static int read_note(follower *f) {
    const ct_program *program = f->options->program;
    int cycles = 0;
    for (bool ahead = true;;) {
        const ct_item *item = ct_phrases_item(&program->phrases, f->now.item);
        ct_code_class code_class = ct_alphabet_class(&program->alphabet, item);
        ahead &= (int)code_class >= CT_LEVEL;
        cycles += ahead ? f->options->format->class_cycles[code_class] : 0;
        if (item->target >= 0) {
            enter(f, item);
            continue;
        }
        if (ct_token_kind_of(item->token) == CT_DURATION)
            f->duration = ct_token_value(item->token);
        bool waits = ct_token_waits(item->token);
        if (waits && f->now.left && --f->now.left == 0)
            f->now = f->stack[--f->depth];
        f->now.item++;
        if (waits)
            return cycles;
    }
}

// The walk that closes the loop is listed under the frame after the last.
static void list_walks(const ct_schedule_options *options, int lane, walk *walks) {
    const ct_part *part = options->part;
    follower f = {.options = options};
    f.now.item = g_array_index(options->program->phrases.starts, int, options->first_stream + lane);
    for (int frame = 0; frame < part->frames + (part->loop_start >= 0); frame += f.duration) {
        int slack = f.duration;
        walks[frame * options->lanes + lane] = (walk){read_note(&f), slack};
    }
}

typedef struct {
    const ct_schedule_options *options;
    int *cycles;
    ct_step *steps;
    walk *walks;
} scheduler;

static int quietest_free_frame(const scheduler *s, int frame, int slack) {
    int best = -1;
    for (int earlier = frame - 1; earlier >= frame - MIN(slack, LOOK_BACK_FRAMES); earlier--)
        if (!s->steps[earlier].flags && (best < 0 || s->cycles[earlier] < s->cycles[best]))
            best = earlier;
    return best;
}

// Moves the longest walk that has somewhere to go. Returns false if none has.
static bool move_a_walk(const scheduler *s, int frame) {
    const ct_schedule_options *options = s->options;
    walk *walks = &s->walks[(size_t)frame * options->lanes];
    int best = -1, best_frame = 0;
    for (int lane = 0; lane < options->lanes; lane++) {
        int to = walks[lane].cycles > (best < 0 ? 0 : walks[best].cycles)
                     ? quietest_free_frame(s, frame, walks[lane].slack)
                     : -1;
        if (to >= 0 && s->cycles[to] + walks[lane].cycles + options->read_ahead < s->cycles[frame]) {
            best = lane;
            best_frame = to;
        }
    }
    if (best < 0)
        return false;
    s->cycles[frame] -= walks[best].cycles;
    s->cycles[best_frame] += walks[best].cycles + options->read_ahead;
    s->steps[best_frame] = (ct_step){.pitch = best, .flags = CT_STEP_EVENT};
    walks[best].cycles = 0;
    return true;
}

// The schedule's own lane must wake now and then. It does so in quiet frames, and reads ahead for itself.
static void add_wake_ups(const scheduler *s, int frames) {
    for (int frame = 1, last = 0; frame < frames; frame++) {
        if (!s->steps[frame].flags && frame - last == CT_MAX_DURATION) {
            frame = quietest_free_frame(s, frame, LOOK_BACK_FRAMES);
            s->steps[frame] = (ct_step){.pitch = s->options->lanes, .flags = CT_STEP_EVENT};
        }
        last = s->steps[frame].flags ? frame : last;
    }
}

// The song's loop point is usually its busiest frame, so the schedule loops a little later.
static ct_part with_later_loop(const scheduler *s, ct_part part) {
    if (part.loop_start < 0 || part.frames - part.loop_start <= LOOK_BACK_FRAMES)
        return part;
    int start = quietest_free_frame(s, part.loop_start + LOOK_BACK_FRAMES, LOOK_BACK_FRAMES - 1);
    for (; part.loop_start < start; part.loop_start++, part.frames++) {
        s->steps[part.frames] = s->steps[part.loop_start];
        s->cycles[part.frames] = s->cycles[part.loop_start];
    }
    return part;
}

ct_stream ct_schedule(const ct_schedule_options *options, const int *measured, int *moved) {
    const ct_part *part = options->part;
    size_t room = (size_t)part->frames + LOOK_BACK_FRAMES;
    g_autofree walk *walks = g_new0(walk, room * options->lanes);
    g_autofree ct_step *steps = g_new0(ct_step, room);
    g_autofree int *cycles = g_new0(int, room);
    memcpy(cycles, measured, (part->frames + 1) * sizeof *cycles);
    for (int lane = 0; lane < options->lanes; lane++)
        list_walks(options, lane, walks);
    scheduler s = {options, cycles, steps, walks};
    // Backwards, so that a frame that takes on a walk can in turn hand on its own.
    for (int frame = part->frames - (part->loop_start < 0); frame > 0; frame--)
        while (cycles[frame] > options->budget && move_a_walk(&s, frame))
            ++*moved;
    ct_part own = with_later_loop(&s, *part);
    add_wake_ups(&s, own.frames);
    return ct_stream_of_events(&own, steps);
}
