// The NES that runs an NSF: its memory, the timers that a program can read, and the machine that calls INIT
// and PLAY. Times are in the processor's cycles.
#pragma once

#include "chips/apu/capture.h"
#include "cpu/cpu6502.h"
#include "formats/nsf/file.h"

// ---- memory.c ----

enum { CT_NSF_PAGE_BYTES = 0x1000, CT_NSF_PAGES = 16, CT_NSF_RAM_BYTES = 0x800, CT_NSF_RAM_END = 0x2000 };
// The N163's RAM and then its address are kept in `bytes` from its data port on, where nothing else is.
enum { CT_NSF_N163_DATA = 0x4800, CT_NSF_N163_ADDRESS = 0x4880, CT_NSF_N163_ADDRESS_PORT = 0xF800 };
enum { CT_NSF_FIRST_PAGED = 0x6000 };

// One of the Disk System's two envelopes, as it was last written.
typedef struct {
    uint8_t control, gain;
    int64_t since_cycle;
} ct_fds_envelope;

typedef struct {
    const ct_nsf *nsf;
    const int64_t *cycles; // the processor's count, which the envelopes run by
    uint8_t *image;        // the program in whole banks, and then an empty one
    int banks;
    // Where each page from $6000 up is read: in the image until it is first written, and then in `bytes`.
    const uint8_t *pages[CT_NSF_PAGES];
    uint8_t bytes[CT_NSF_PAGES * CT_NSF_PAGE_BYTES]; // all that has been written, at its address
    guint64 hashes[CT_NSF_PAGES];                    // of what has been written in each page
    ct_fds_envelope envelopes[2];
} ct_nsf_memory;

// `memory` must be all zeros. The caller frees its `image`.
void ct_nsf_memory_init(ct_nsf_memory *memory, const ct_nsf *nsf, const int64_t *cycles);

// For the addresses between RAM and $6000. The others are read straight from `bytes` and `pages`.
uint8_t ct_nsf_memory_read_register(ct_nsf_memory *memory, uint16_t address);

void ct_nsf_memory_write(ct_nsf_memory *memory, uint16_t address, uint8_t value);

// Equal memories have equal hashes. It is kept up to date as bytes are written, so this is quick.
guint64 ct_nsf_memory_hash(const ct_nsf_memory *memory);

// ---- timers.c ----

typedef struct {
    int sequence_cycles; // of the frame counter's four steps
    int enabled, halted; // a bit for each tone
    int lengths[CT_APU_TONES];
    uint8_t counter_mode; // as written to $4017
    int64_t next_half_frame;
    bool second_half;
    int64_t frame_irq_at; // when the frame counter's flag rises or rose; INT64_MAX for never
    int timer_reload;
    int64_t timer_irq_at; // likewise; INT64_MAX while the timer is off
} ct_nsf_timers;

void ct_nsf_timers_init(ct_nsf_timers *timers, ct_region region);
// Ignores the addresses that are not its own.
void ct_nsf_timers_write(ct_nsf_timers *timers, int64_t now, int address, uint8_t value);
// Reads $4015, without the DPCM's bits. Reading it clears the frame counter's flag.
uint8_t ct_nsf_timers_read_status(ct_nsf_timers *timers, int64_t now);

enum { CT_NSF_TIMER = 0x401B, CT_NSF_TIMER_CONTROL = 0x401D };
// Reads one of the timer's three registers. The last clears its flag.
uint8_t ct_nsf_timers_read_timer(ct_nsf_timers *timers, int64_t now, int address);

// When either flag rises or rose; INT64_MAX for never.
int64_t ct_nsf_timers_irq_at(const ct_nsf_timers *timers);

// ---- machine.c ----

typedef enum { CT_NSF_WAITS, CT_NSF_IN_INIT, CT_NSF_IN_PLAY } ct_nsf_routine;

typedef struct {
    const ct_nsf *nsf;
    ct_capture capture;
    ct_cpu6502 cpu; // its cycles are the time, which also passes between calls
    ct_nsf_memory memory;
    ct_nsf_timers timers;
    int64_t frame_cycles, frame_end;
    int64_t worked_cycles; // those in which instructions have run

    ct_nsf_routine routine;
    bool in_background;     // an NSF2's second call of INIT is running, or has been interrupted by PLAY
    ct_cpu6502 interrupted; // the registers from before PLAY
    int64_t called_at, last_access_at; // when the routine began, and when it last touched the sound chip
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
