#include "pack/walk.h"

#include "pack/pairs.h"

typedef struct {
    int item, left;
} call_frame;

typedef struct {
    const ct_program *program;
    const ct_format *format;
    call_frame now, stack[CT_MAX_DEPTH];
    int depth, duration;
} follower;

// Returns true if the call will return.
static bool enter(follower *f, const ct_item *call) {
    bool returns = call->notes && (!f->now.left || f->now.left > call->notes);
    if (returns) {
        f->stack[f->depth++] = (call_frame){f->now.item, f->now.left ? f->now.left - call->notes : 0};
        f->now.left = call->notes;
    }
    f->now.item = call->target;
    return returns;
}

static void read_note(follower *f, ct_walk *walk) {
    const ct_format *format = f->format;
    bool returns = f->now.left && --f->now.left == 0, ahead = true;
    if (returns)
        f->now = f->stack[--f->depth];
    walk->entered = -1;
    walk->ended = returns && format->guards_returns ? f->now.item : -1;
    walk->cycles = format->walk_cycles + returns * format->return_cycles;
    walk->call_cycles = (returns && format->guards_returns) * format->return_cycles;
    for (f->now.item++;;) {
        const ct_item *item = ct_phrases_item(&f->program->phrases, f->now.item);
        int code_class = ct_alphabet_class(&f->program->alphabet, item);
        ahead &= code_class >= CT_DURATION;
        int cycles = ahead ? format->class_cycles[code_class] : 0;
        if (item->target >= 0 && item->notes && walk->entered < 0)
            walk->entered = f->now.item;
        cycles += item->target >= 0 && enter(f, item) ? format->push_cycles : 0;
        walk->cycles += cycles;
        if (item->target >= 0) {
            walk->call_cycles += item->notes ? cycles : 0;
            continue;
        }
        if (ct_token_waits(item->token))
            return;
        if (ct_token_kind_of(item->token) == CT_DURATION || code_class == CT_TIMED_LEVEL)
            f->duration = ct_token_value(ct_token_part(&f->program->phrases, item->token, CT_DURATION));
        f->now.item++;
    }
}

GArray *ct_list_walks(const ct_program *program, const ct_format *format, const ct_part *part, int stream) {
    GArray *walks = g_array_new(false, false, sizeof(ct_walk));
    follower f = {program, format, .now.item = g_array_index(program->phrases.starts, int, stream) - 1};
    bool unused = !g_array_index(program->notes.streams, ct_stream, stream).tokens->len;
    int loop_note = 0;
    for (int frame = 0; !unused && frame < part->frames + (part->loop_start >= 0); frame += f.duration) {
        loop_note = frame == part->loop_start ? (int)walks->len : loop_note;
        ct_walk walk = {
            .note = frame < part->frames ? (int)walks->len : loop_note, .frame = frame, .since = f.duration};
        read_note(&f, &walk);
        g_array_append_val(walks, walk);
    }
    return walks;
}
