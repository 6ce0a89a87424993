// What every console offers: a soundtrack in; a verified driver with its data, and its costs, out.
#pragma once

#include "model/diag.h"
#include "pack/pack.h"

// Every file of a game folder says this near its start.
#define CT_MARK "Made by cartune"

typedef enum { CT_OUTPUT_MUSIC_FILE, CT_OUTPUT_ROM, CT_OUTPUT_AUDIO, CT_OUTPUT_FOLDER } ct_output_kind;

typedef enum {
    CT_CODE_SEGMENT,
    CT_DATA_SEGMENT,
    CT_ZERO_PAGE_SEGMENT,
    CT_RAM_SEGMENT,
    CT_SAMPLE_SEGMENT,
    CT_SEGMENT_KINDS
} ct_segment_kind;

typedef struct {
    ct_output_kind output;
    ct_goal goal;
    ct_progress progress;
    const char *segments[CT_SEGMENT_KINDS]; // for a folder: identifiers, or NULL for the usual names
} ct_build_options;

// Measured by running the assembled driver through the intro and the loop, and the loop once more.
typedef struct {
    int peak_cycles, mean_cycles, start_cycles;
    int peak_frame; // of the song's timeline
} ct_song_costs;

typedef struct {
    int driver_bytes, data_bytes, sample_bytes, ram_bytes, stack_bytes;
    GArray *songs; // of ct_song_costs
} ct_costs;

typedef struct {
    const char *name;
    GBytes *bytes;
} ct_file;

static inline void ct_file_clear(void *file) {
    g_bytes_unref(((ct_file *)file)->bytes);
}

typedef struct {
    ct_costs costs;
    GBytes *file;   // the music file or ROM, if that was asked for
    GArray *folder; // of ct_file, likewise
    void *program;  // the target's own, for `render`
} ct_build;

// Takes mono samples from -1 to 1.
typedef struct {
    void (*write)(void *context, const float *samples, int count);
    void *context;
} ct_audio_sink;

typedef struct {
    const char *name;
    const char *music_suffix, *rom_suffix;
    // Clear the build whether or not this succeeds.
    bool (*build)(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                  ct_diags *diags);
    void (*clear)(ct_build *build);
    double (*frame_seconds)(const ct_soundtrack *soundtrack);
    double (*sample_rate_hz)(const ct_soundtrack *soundtrack);
    // Plays a song on the built driver, through the target's synthesiser.
    void (*render)(const ct_build *build, const ct_soundtrack *soundtrack, int song, int frames,
                   ct_audio_sink sink);
} ct_target;

extern const ct_target ct_nes_target;
