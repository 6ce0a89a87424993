// What an NSF's program can tell the time by: the length counters and the interrupt flags of $4015, and an
// NSF2's timer. Times are in the processor's cycles.
#pragma once

#include "chips/apu/apu.h"

typedef struct {
    int sequence_cycles; // of the frame counter's four steps
    int enabled, halted; // a bit for each tone
    int lengths[CT_APU_TONES];
    uint8_t counter_mode; // as written to $4017
    long next_half_frame;
    bool second_half;
    long frame_irq_at; // when the frame counter's flag rises or rose, if it may
    int timer_reload;
    long timer_irq_at; // likewise; G_MAXLONG while the timer is off
} ct_nsf_timers;

void ct_nsf_timers_init(ct_nsf_timers *timers, ct_region region);
// Ignores the addresses that are not its own.
void ct_nsf_timers_write(ct_nsf_timers *timers, long now, int address, uint8_t value);
// Reads $4015 but for the DPCM's bits, which clears the frame counter's flag.
uint8_t ct_nsf_timers_read_status(ct_nsf_timers *timers, long now);

enum { CT_NSF_TIMER = 0x401B, CT_NSF_TIMER_CONTROL = 0x401D };
// Reads one of the timer's three registers. The last clears its flag.
uint8_t ct_nsf_timers_read_timer(ct_nsf_timers *timers, long now, int address);

// When either flag rises or rose; G_MAXLONG for never.
long ct_nsf_timers_irq_at(const ct_nsf_timers *timers);
