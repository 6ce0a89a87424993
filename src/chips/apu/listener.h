// Reduces writes to the 2A03's registers to what can be heard in each frame (apu.h).
// Importers make timelines with it, and compare.c listens to a driver with it.
#pragma once

#include "chips/apu/apu.h"
#include "chips/listener.h"

// A sweep that has been turned on and clocked in this frame. If it is turned off again at once, it has only
// served to move the period.
typedef struct {
    int clocks;
    int period; // that they have made
} ct_apu_step;

typedef struct {
    uint8_t registers[CT_APU_REGISTERS];
    uint32_t written; // a bit for each register written in this frame
    uint32_t swept;   // a bit for each period register that a sweep has changed since it was written
    ct_apu_step steps[CT_PULSE2 + 1];
    bool is_smooth;            // as a song's `smooth`; a step that moves a period's high byte turns it on
    bool holds[CT_PULSE2 + 1]; // the caller knows that a sweep has left the period, heard or not
    bool length_loaded[CT_APU_TONES];
    ct_cell previous[CT_APU_TONES];
    int linear_counter;
    bool linear_reload;
    // A triangle that its linear counter has stopped keeps its cell until it is written again, so that a
    // driver leaves the stopping to the chip.
    bool keeps_spent_triangle;
    int clocks;        // of the hardware units, by writes in this frame
    ct_cell dpcm;      // what this frame has done to it so far
    bool dpcm_used;    // until it is, a stop or a load of 0 changes nothing
    bool dpcm_running; // started and not stopped; the sample may have run out
    int sample_offset; // from $C000, of the sample that this frame started
    int sample_bytes;
} ct_apu_listener;

// The state after power-on and $4015=$0F.
void ct_apu_listener_init(ct_apu_listener *apu);
void ct_apu_listener_write(ct_apu_listener *apu, int address, uint8_t value);
// Sets `sample_offset` and `sample_bytes` from the registers, as a start or a loop does. Returns whether they
// change.
bool ct_apu_listener_take_sample(ct_apu_listener *apu);

// Ends a frame. Where a sample starts, the caller sets the DPCM cell's pitch to the sample's number.
void ct_apu_listener_end_frame(ct_apu_listener *apu, ct_cell cells[CT_APU_VOICES]);

// Whether this frame has written one of a channel's four registers.
static inline bool ct_apu_wrote(const ct_apu_listener *apu, int voice, int offset) {
    return apu->written >> (4 * voice + offset) & 1;
}

// Returns the cell of a voice that a driver has restarted, without the marks of a restart that it was free to
// make. `voice` is a column of the song's timeline.
ct_cell ct_apu_excuse_restart(const ct_expected_frame *expected, int voice, const ct_cell *wanted,
                              ct_cell heard);
