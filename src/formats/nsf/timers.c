// What an NSF's program can tell the time by: the length counters and the interrupt flags of $4015, and an
// NSF2's timer. Nothing here ticks: each access first catches up with the time that has passed.
#include "formats/nsf/machine.h"

enum { TONE_REGISTERS = 0x4000, STATUS = 0x4015, FRAME_COUNTER = 0x4017 };
enum { TRIANGLE_HALT = 0x80, FIVE_STEP = 0x80, NO_FRAME_IRQ = 0x40, FRAME_FLAG = 0x40 };
enum { TIMER_RUNS = 0x01, TIMER_FLAG = 0x80 };
enum { SEQUENCE_CYCLES = 29830, PAL_SEQUENCE_CYCLES = 33254 };

void ct_nsf_timers_init(ct_nsf_timers *t, ct_region region) {
    *t = (ct_nsf_timers){.sequence_cycles = region == CT_PAL ? PAL_SEQUENCE_CYCLES : SEQUENCE_CYCLES,
                         .enabled = (1 << CT_APU_TONES) - 1,
                         .frame_irq_at = INT64_MAX,
                         .timer_irq_at = INT64_MAX};
}

static void clock_lengths(ct_nsf_timers *t) {
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (t->lengths[voice] && !(t->halted >> voice & 1))
            t->lengths[voice]--;
}

// In five-step mode, the second half of the sequence has three steps.
static void catch_up(ct_nsf_timers *t, int64_t now) {
    while (t->next_half_frame <= now) {
        clock_lengths(t);
        t->second_half = !t->second_half;
        int steps = t->second_half && t->counter_mode & FIVE_STEP ? 3 : 2;
        t->next_half_frame += steps * t->sequence_cycles / 4;
    }
}

static int64_t next_multiple(int64_t now, int64_t origin, int64_t period) {
    return now + period - (now - origin) % period;
}

// The flag keeps the beat of the frames, whenever $4017 is written. A program that waits for it then makes
// each tick's writes within one frame.
static void clear_frame_flag(ct_nsf_timers *t, int64_t now) {
    bool may_rise = !(t->counter_mode & (FIVE_STEP | NO_FRAME_IRQ));
    t->frame_irq_at = may_rise ? next_multiple(now, 0, t->sequence_cycles) : INT64_MAX;
}

static void write_frame_counter(ct_nsf_timers *t, int64_t now, uint8_t value) {
    t->counter_mode = value;
    t->second_half = false;
    t->next_half_frame = now + t->sequence_cycles / 2;
    if (value & FIVE_STEP)
        clock_lengths(t);
    if (value & NO_FRAME_IRQ || t->frame_irq_at > now)
        clear_frame_flag(t, now);
}

static void write_tone(ct_nsf_timers *t, int voice, int offset, uint8_t value) {
    bool halts = value & (voice == CT_TRIANGLE ? TRIANGLE_HALT : CT_APU_HALT);
    if (offset == 0)
        t->halted = (t->halted & ~(1 << voice)) | halts << voice;
    else if (offset == 3 && t->enabled >> voice & 1)
        t->lengths[voice] = ct_apu_length(value >> 3);
}

void ct_nsf_timers_write(ct_nsf_timers *t, int64_t now, int address, uint8_t value) {
    catch_up(t, now);
    switch (address) {
    case STATUS:
        t->enabled = value;
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            if (!(value >> voice & 1))
                t->lengths[voice] = 0;
        break;
    case FRAME_COUNTER: write_frame_counter(t, now, value); break;
    case CT_NSF_TIMER: t->timer_reload = (t->timer_reload & 0xFF00) | value; break;
    case CT_NSF_TIMER + 1: t->timer_reload = (t->timer_reload & 0xFF) | value << 8; break;
    case CT_NSF_TIMER_CONTROL:
        t->timer_irq_at = value & TIMER_RUNS ? MIN(t->timer_irq_at, now + t->timer_reload + 1) : INT64_MAX;
        break;
    default:
        if (address < TONE_REGISTERS + 4 * CT_APU_TONES)
            write_tone(t, (address - TONE_REGISTERS) / 4, address % 4, value);
    }
}

uint8_t ct_nsf_timers_read_status(ct_nsf_timers *t, int64_t now) {
    catch_up(t, now);
    int status = t->frame_irq_at <= now ? FRAME_FLAG : 0;
    clear_frame_flag(t, now);
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (t->lengths[voice])
            status |= 1 << voice;
    return status;
}

uint8_t ct_nsf_timers_read_timer(ct_nsf_timers *t, int64_t now, int address) {
    if (address != CT_NSF_TIMER_CONTROL)
        return t->timer_reload >> 8 * (address - CT_NSF_TIMER);
    if (t->timer_irq_at > now)
        return t->timer_irq_at == INT64_MAX ? 0 : TIMER_RUNS;
    t->timer_irq_at = next_multiple(now, t->timer_irq_at, t->timer_reload + 1);
    return TIMER_FLAG | TIMER_RUNS;
}

int64_t ct_nsf_timers_irq_at(const ct_nsf_timers *t) {
    return MIN(t->frame_irq_at, t->timer_irq_at);
}
