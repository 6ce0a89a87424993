// Makes a song of the writes that another driver gives the 2A03, as a VGM or an NSF has them.
#pragma once

#include "chips/apu/listener.h"
#include "chips/apu/pcm_capture.h"
#include "formats/import.h"

enum { CT_CAPTURE_LOSSES = 3 };

typedef struct {
    ct_soundtrack *soundtrack;
    ct_song *song;
    ct_diags *diags;
    uint8_t (*read)(void *context, uint16_t address); // the memory that samples are in
    void *context;
    double seconds;     // of the next write, which the caller keeps up to date
    double clock_ratio; // of the console's clock to the log's; 1 unless the caller changes it

    ct_apu_listener apu;
    ct_pcm_capture pcm;
    uint8_t sample[CT_DPCM_MAX_BYTES]; // a copy of the sample that this frame has started
    double sample_seconds;             // when it started, or -1
    double sample_bits_left; // of this pass through it; less than 0 if its loop has already jumped back
    bool is_sample_heard;    // a sample was playing as the last frame ended
    int sample_unit;         // its rate and loop flag
    int output;              // the DPCM's level, or -1 once a sample has moved it
    double written_seconds[CT_APU_REGISTERS]; // of each register's last write
    int rewritten_voices; // a bit for each with a register that has changed twice in this frame
    int busy_until;       // the frame after the last with any sound
    // By the frame counter's mode: the frames with a shaped voice, and those of them in which nothing clocks
    // it.
    int shaped_frames[2], free_frames[2], first_free_frames[2];
    bool warned[CT_CAPTURE_LOSSES];
    int64_t copied_bytes; // of samples
} ct_capture;

// The song must have its region and rate.
void ct_capture_init(ct_capture *capture, ct_soundtrack *soundtrack, ct_song *song, ct_diags *diags);
void ct_capture_clear(ct_capture *capture);
void ct_capture_write(ct_capture *capture, int address, uint8_t value);
void ct_capture_end_frame(ct_capture *capture);

// Returns false once the track has moved more bytes of samples than any song does. It is then refused as it
// is finished.
bool ct_capture_may_copy(ct_capture *capture, size_t bytes);

// Closes the song's loop, for which the last two `period`s of the recording must agree; a period of 0 ends
// the song instead. Without `may_loop`, it ends after the first pass. Returns false after an error.
bool ct_capture_finish(ct_capture *capture, int period, bool may_loop);
