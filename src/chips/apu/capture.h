// Makes a song of the writes that another driver gives the 2A03 and any expansion chips, as a VGM or an NSF
// has them.
#pragma once

#include "chips/apu/listener.h"
#include "chips/recorder.h"
#include "formats/import.h"

// ---- pcm_capture.c ----

// Raw PCM, which a log plays by writing the DPCM's output level thousands of times a second, made into DPCM
// samples.

// A run of writes with no pause in it, or one sample's length of such a run.
typedef struct {
    GArray *changes; // of the level; NULL while there is no run
    double start_seconds, last_seconds;
    int first_frame, last_frame;
} ct_pcm_hit;

typedef struct {
    ct_song *song;
    ct_pcm_hit hit;
    GPtrArray *waves;    // the changes of each different hit
    double wave_seconds; // of all of them
    // For the frame that is being recorded, whose cell does not exist yet.
    ct_cell start;  // that of a hit which starts in it, if any
    bool has_frame; // a finished hit covers it, so its loads are to be dropped
} ct_pcm_capture;

// The song must have its region and rate.
void ct_pcm_init(ct_pcm_capture *pcm, ct_song *song);
void ct_pcm_clear(ct_pcm_capture *pcm);

// Takes any write of the output level, at its time in the log.
void ct_pcm_write(ct_pcm_capture *pcm, double seconds, int level);
// Ends the hit, as another sound is about to start.
void ct_pcm_break(ct_pcm_capture *pcm);
// Takes the DPCM's cell of the frame that is about to be appended, and may replace its load.
void ct_pcm_end_frame(ct_pcm_capture *pcm, ct_cell *event);
// Encodes the waves, and gives their cells the samples. Returns false after an error.
bool ct_pcm_finish(ct_pcm_capture *pcm, ct_soundtrack *soundtrack, ct_diags *diags);

// ---- capture.c ----

enum { CT_CAPTURE_LOSSES = 3 };

typedef struct {
    ct_soundtrack *soundtrack;
    ct_song *song;
    ct_diags *diags;
    uint8_t (*read)(void *context, uint16_t address); // the memory that samples are in
    void *context;
    double seconds;        // of the next write, which the caller keeps up to date
    double clock_ratio;    // of the console's clock to the log's; 1 unless the caller changes it
    bool is_known_to_loop; // so a silence that lasts is its loop, and not its end

    ct_apu_listener apu;
    ct_recorder expansions;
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

// The song must have its region, its rate and its chips. Writes go by the addresses that an NSF has.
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
