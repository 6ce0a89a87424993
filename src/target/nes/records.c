// A voice's record says only what differs from the tick before. docs/nes-format.md specifies the bytes.
#include "target/nes/records.h"

#include "target/nes/cc65.h"

enum { END, JUMP, NO_EVENT, FIRST_EVENT, JUMP_BYTES = 3 };
enum { MAX_HOLD = 7, HOLD_SHIFT = 4, WRITES = 0x80, HAS_TIMBRE = 0x40, HAS_LO = 0x20, HAS_HI = 0x10 };
enum { SWEPT = 1, STRUCK = 2 }; // below a timbre
enum { UNKNOWN = -1 };

// A list, and what it has left in the chip so far.
typedef struct {
    GByteArray *bytes;
    int volume, timbre, lo, hi;
    int hold; // the place of the last record, if that can wait longer
} writer;

static void put(writer *w, int value) {
    g_byte_array_append(w->bytes, &(uint8_t){value}, 1);
}

static int operand_of(const ct_step *step, int action) {
    for (int i = 0; i < step->action_count; i++)
        if (step->actions[i] >> 8 == action)
            return step->actions[i] & 0xFF;
    return UNKNOWN;
}

static void put_hold(writer *w, int volume) {
    if (w->hold == UNKNOWN || volume != w->volume || w->bytes->data[w->hold] >> HOLD_SHIFT == MAX_HOLD) {
        w->hold = (int)w->bytes->len;
        put(w, volume);
    }
    w->bytes->data[w->hold] += 1 << HOLD_SHIFT;
    w->volume = volume;
}

// Even a silent first tick writes the high byte, which ends a note of the music that the hardware shapes.
static int changes(const writer *w, const ct_step *step, int sweep, int strike) {
    bool tuned = !(step->flags & (CT_STEP_SILENT | CT_STEP_RIGID)), acts = sweep >= 0 || strike >= 0;
    return (acts || step->timbre != w->timbre ? HAS_TIMBRE : 0) |
           (tuned && (acts || (step->pitch & 0xFF) != w->lo) ? HAS_LO : 0) |
           (strike >= 0 || w->hi == UNKNOWN || (tuned && step->pitch >> 8 != w->hi) ? HAS_HI : 0);
}

static void put_tick(writer *w, const ct_step *step, int sweep) {
    int strike = operand_of(step, CT_NES_STRIKE), flags = changes(w, step, sweep, strike);
    if (!flags) {
        put_hold(w, step->volume);
        return;
    }
    w->hold = UNKNOWN;
    put(w, WRITES | flags | step->volume);
    if (flags & HAS_TIMBRE)
        put(w, (w->timbre = step->timbre) << 4 | (sweep >= 0) * SWEPT | (strike >= 0) * STRUCK);
    if (sweep >= 0) {
        put(w, sweep);
        w->lo = UNKNOWN;
    }
    if (flags & HAS_LO)
        put(w, w->lo = step->pitch & 0xFF);
    if (flags & HAS_HI) {
        int hi = strike >= 0 ? strike : (step->flags & CT_STEP_SILENT ? CT_NES_MAX_PERIOD : step->pitch) >> 8;
        put(w, hi);
        w->hi = hi & 7;
    }
}

// What the chip holds as a loop starts depends on the pass. So its ticks up to the first that sounds are
// written again at its end, and the jump goes to the one after.
static int ticks_written_twice(const ct_part *part, const ct_step *steps) {
    int frame = part->loop_start;
    while (frame >= 0 && frame < part->frames - 1 && steps[frame].flags & CT_STEP_SILENT)
        frame++;
    return frame < 0 ? 0 : frame - part->loop_start + 1;
}

// These return the place at which a loop goes on.
static int put_voice(writer *w, const ct_volume *volume, const ct_part *part, int lane) {
    const ct_step *steps = part->steps[lane];
    bool is_pulse = ct_nes_voice_of_lane(lane) <= CT_PULSE2;
    int twice = ticks_written_twice(part, steps), loop = 0;
    w->timbre = is_pulse && volume->over_sweeps ? UNKNOWN : volume->score.first_timbres[lane];
    for (int tick = 0; tick < part->frames + twice; tick++) {
        const ct_step *step = &steps[tick < part->frames ? tick : tick - part->frames + part->loop_start];
        int sweep = operand_of(step, CT_NES_SWEEP);
        if (twice && tick == part->loop_start + twice) {
            loop = (int)w->bytes->len;
            w->hold = UNKNOWN;
        }
        put_tick(w, step, sweep < 0 && !tick && is_pulse && volume->actions ? CT_NES_SWEEP_OFF : sweep);
    }
    return loop;
}

static int put_events(writer *w, const ct_part *part, const ct_step *steps) {
    int loop = 0;
    for (int start = 0, end = 0; start < part->frames; start = end) {
        end = ct_event_end(part, steps, start);
        loop = start == part->loop_start ? (int)w->bytes->len : loop;
        put(w, steps[start].flags & CT_STEP_EVENT ? FIRST_EVENT + steps[start].pitch : NO_EVENT);
        put(w, end - start);
    }
    return loop;
}

static int write_part(GString *out, const ct_volume *volume, int number) {
    const ct_part *part = &volume->parts[number];
    int lane = ct_volume_lane_of_voice(volume, g_array_index(volume->spans, ct_span, number).voice);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    writer w = {bytes, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    int loop =
        lane < CT_NES_TONES ? put_voice(&w, volume, part, lane) : put_events(&w, part, part->steps[lane]);
    put(&w, part->loop_start < 0 ? END : JUMP);
    g_autofree char *label = g_strdup_printf("ct_records_%d", number);
    ct_asm_bytes(out, label, bytes->data, bytes->len);
    if (part->loop_start < 0)
        return (int)bytes->len;
    g_string_append_printf(out, "        .byte <(%s + %d), >(%s + %d)\n", label, loop, label, loop);
    return (int)bytes->len - 1 + JUMP_BYTES;
}

int ct_nes_write_records(GString *out, const ct_volume *volume) {
    int bytes = 0;
    for (int part = 0; part < volume->score.part_count; part++)
        bytes += write_part(out, volume, part);
    return bytes;
}

bool ct_nes_records_can_play(const ct_volume *volume) {
    for (const ct_part *part = volume->parts; part < volume->parts + volume->score.part_count; part++)
        for (int lane = CT_NES_TONES; lane < volume->score.lanes; lane++)
            for (int frame = 0; part->steps[lane] && frame < part->frames; frame++)
                if (FIRST_EVENT + part->steps[lane][frame].pitch > UINT8_MAX)
                    return false;
    return true;
}
