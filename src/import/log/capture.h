// Makes a song of the writes that another driver gives the 2A03, and warns of what a frame cannot hold.
#pragma once

#include "emulate/apu_listener.h"
#include "import/import.h"

enum { CT_CAPTURE_LOSSES = 8 };

typedef struct {
    ct_soundtrack *soundtrack;
    ct_song *song;
    ct_diags *diags;
    uint8_t (*read)(void *context, uint16_t address); // the memory that samples are in
    void *context;

    ct_apu_listener apu;
    double sample_bits_left;
    int sample, sample_unit, output; // the last is -1 once a sample has moved it
    int loads, starts;               // in this frame
    int stepped_periods[2];          // what a clock in this frame made of a sweeping pulse's period, or -1
    int busy_until;                  // the frame after the last with any sound
    int mode_frames[2], first_mode_frames[2]; // those in which the frame counter's mode is heard
    bool warned[CT_CAPTURE_LOSSES];
    int64_t copied_bytes; // of samples
} ct_capture;

// The song must have its region and rate.
void ct_capture_init(ct_capture *capture, ct_soundtrack *soundtrack, ct_song *song, ct_diags *diags);
void ct_capture_write(ct_capture *capture, int address, uint8_t value);
void ct_capture_end_frame(ct_capture *capture);
// What a driver would read from $4015, but for counters that have run out.
uint8_t ct_capture_status(const ct_capture *capture);

// Returns false once the track has moved more bytes of samples than any song does. It is then refused as it
// is finished.
bool ct_capture_may_copy(ct_capture *capture, size_t bytes);

// For a register that is given a second value later in the frame.
void ct_capture_warn_of_haste(ct_capture *capture, int address);

// The last two `period`s of the recording must agree; 0 ends the song instead. An effect keeps its loop only
// with `may_loop`.
bool ct_capture_finish(ct_capture *capture, int period, bool may_loop);
