// Counts an envelope's bytes, and folds its repeats into a loop. Each length of loop is tried, by comparing
// the ops from the end backwards with those one loop earlier.
#include "pack/envelope.h"

static int divide_up(int value, int unit) {
    return (value + unit - 1) / unit;
}

int ct_op_bytes(const ct_format *format, ct_op op) {
    static const int symbol_bytes[] = {
        [CT_OFFSET] = 1, [CT_ARPEGGIO] = 1, [CT_DELTA] = 1, [CT_LEAP] = 2, [CT_RAW] = 3};
    ct_symbol_kind kind = ct_symbol_kind_of(op.symbol);
    int bytes = symbol_bytes[kind] + (ct_symbol_action(op.symbol, 0) < 0 ? 0 : format->action_bytes);
    bytes += ct_timbre_bytes(op.symbol);
    if (ct_symbol_command(op.symbol))
        bytes += ct_symbol_command(op.symbol) == CT_SHORT_COMMAND ? 1 : 2;
    int own_frames = ct_own_frames(format, op.symbol);
    if (own_frames) {
        int left = op.frames == CT_MAX_DURATION ? 0 : MAX(op.frames - own_frames, 0);
        bool has_two_bytes = kind == CT_OFFSET && ct_symbol_value(op.symbol);
        return (has_two_bytes ? bytes + 1 : bytes) + divide_up(left, format->pitch_wait_frames);
    }
    if (op.frames == CT_MAX_DURATION)
        return bytes + 1;
    // A volume shares each byte with its count of frames. A pitch symbol takes a frame, and waits follow it.
    if (kind == CT_VOLUME || kind == CT_TIMBRED)
        return bytes + divide_up(op.frames, format->level_run_frames);
    return bytes + divide_up(kind == CT_KEEP ? op.frames : op.frames - 1, format->pitch_wait_frames);
}

void ct_envelope_read(ct_envelope *envelope, const ct_symbol *symbols, int frames) {
    envelope->count = 0;
    envelope->loop = -1;
    for (int frame = 0; frame < frames; frame++) {
        if (frame && ct_symbol_kind_of(symbols[frame]) == CT_KEEP)
            envelope->ops[envelope->count - 1].frames++;
        else
            envelope->ops[envelope->count++] = (ct_op){symbols[frame], 1};
    }
}

// The first op from which the envelope repeats every `period` ops. The last op may be cut short.
static int repeats_from(const ct_envelope *envelope, int period) {
    const ct_op *ops = envelope->ops;
    int at = envelope->count - 1;
    if (ops[at].symbol != ops[at - period].symbol || ops[at].frames > ops[at - period].frames)
        return envelope->count;
    while (at > period && ops[at - 1].symbol == ops[at - 1 - period].symbol &&
           ops[at - 1].frames == ops[at - 1 - period].frames)
        at--;
    return at - period;
}

void ct_envelope_fold(ct_envelope *envelope, const ct_format *format, int loop_frames) {
    int count = envelope->count, bytes_before[CT_MAX_DURATION + 1] = {0}, frames_before[CT_MAX_DURATION + 1];
    frames_before[0] = 0;
    for (int i = 0; i < count; i++) {
        bytes_before[i + 1] = bytes_before[i] + ct_op_bytes(format, envelope->ops[i]);
        frames_before[i + 1] = frames_before[i] + envelope->ops[i].frames;
    }
    // Holding the last value costs no more than counting its frames, and serves longer notes too.
    ct_op last = envelope->ops[count - 1];
    if (last.frames > 1 || ct_symbol_kind_of(last.symbol) <= CT_TIMBRED)
        last.frames = CT_MAX_DURATION;
    int end = count;
    envelope->bytes = bytes_before[count - 1] + ct_op_bytes(format, last);
    for (int period = 1; period < MIN(count, format->loop_bytes); period++) {
        int start = repeats_from(envelope, period), stop = start + period;
        if (stop < count && bytes_before[stop] + 1 < envelope->bytes &&
            bytes_before[stop] - bytes_before[start] <= format->loop_bytes &&
            frames_before[stop] - frames_before[start] >= loop_frames) {
            envelope->bytes = bytes_before[stop] + 1;
            envelope->loop = start;
            end = stop;
        }
    }
    envelope->count = end;
    if (envelope->loop < 0)
        envelope->ops[count - 1] = last;
}
