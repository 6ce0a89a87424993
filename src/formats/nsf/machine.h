// Runs one track of an NSF frame by frame, and gives its writes to a capture.
#pragma once

#include "chips/apu/capture.h"
#include "cpu/cpu6502.h"
#include "formats/nsf/memory.h"
#include "formats/nsf/timers.h"

typedef enum { CT_NSF_WAITS, CT_NSF_IN_INIT, CT_NSF_IN_PLAY } ct_nsf_routine;

typedef struct {
    const ct_nsf *nsf;
    ct_capture capture;
    ct_cpu6502 cpu; // its cycles are the time, which also passes between calls
    ct_nsf_memory memory;
    ct_nsf_timers timers;
    long frame_cycles, frame_end;
    int64_t worked_cycles; // those in which instructions have run

    ct_nsf_routine routine;
    bool in_background;     // an NSF2's second call of INIT is running, or has been interrupted by PLAY
    ct_cpu6502 interrupted; // the registers from before PLAY
    long called_at, last_access_at; // the routine; any register of the sound chip
    int called_frame;
    int timed_accesses; // by the routine: reads of $4015, and writes of the DPCM's level
    bool sample_irq_enabled, sample_irq;
} ct_nsf_machine;

// The song must have its region and rate.
ct_nsf_machine *ct_nsf_machine_new(const ct_nsf *nsf, ct_soundtrack *soundtrack, ct_song *song,
                                   ct_diags *diags);
void ct_nsf_machine_free(ct_nsf_machine *machine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_nsf_machine, ct_nsf_machine_free)

// These return false after an error. `track` counts from 0.
bool ct_nsf_machine_start(ct_nsf_machine *machine, int track);
bool ct_nsf_machine_play_frame(ct_nsf_machine *machine);
