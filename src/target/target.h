// What every console offers: a soundtrack in; a verified driver with its data, and its costs, out.
#pragma once

#include "model/diag.h"
#include "model/path.h"
#include "pack/pack.h"

// Every file of a game folder says this near its start.
#define CT_MARK "Made by cartune"

typedef enum {
    CT_OUTPUT_MUSIC_FILE,
    CT_OUTPUT_ROM,
    CT_OUTPUT_AUDIO,
    CT_OUTPUT_FOLDER,
    CT_OUTPUT_LOG,
    CT_OUTPUT_SCORE
} ct_output_kind;

// The others are played by a program that has any rate and any number of banks.
static inline bool ct_output_is_cartridge(ct_output_kind output) {
    return output == CT_OUTPUT_ROM || output == CT_OUTPUT_FOLDER;
}

typedef enum {
    CT_CODE_SEGMENT,
    CT_DATA_SEGMENT,
    CT_ZERO_PAGE_SEGMENT,
    CT_RAM_SEGMENT,
    CT_SAMPLE_SEGMENT, // these two get _0, _1 and so on if they are in banks
    CT_BANK_SEGMENT,
    CT_SEGMENT_KINDS
} ct_segment_kind;

// What a driver has only when asked.
enum { CT_WITH_VOLUME = 1, CT_WITH_MUTE = 2, CT_WITH_CUES = 4 };

typedef enum { CT_REGION_OF_INPUTS, CT_REGION_GIVEN, CT_REGION_AT_RUN_TIME } ct_region_choice;

typedef enum { CT_CA65, CT_ASM6, CT_NESASM, CT_XA, CT_DASM, CT_SDAS } ct_dialect;

enum { CT_MIN_BANK_BYTES = 4096, CT_MAX_BANK_BYTES = 16384 };

typedef struct {
    ct_output_kind output;
    ct_goal goal;
    ct_progress progress;
    int extras; // CT_WITH_ bits
    ct_region_choice region_choice;
    ct_region region; // if it is given
    int bank_bytes;   // 0 uses banks only where the output needs them and can have them

    // For a folder.
    const char *segments[CT_SEGMENT_KINDS]; // identifiers, or NULL for the usual names
    ct_dialect dialect;
    bool famitone2;
    bool small_zero_page; // only pointers are there, at a price in cycles and ROM
} ct_build_options;

// Measured by running the assembled driver through the intro and the loop, and the loop once more.
typedef struct {
    int peak_cycles, mean_cycles, start_cycles;
    int peak_frame;   // of the song's timeline
    int pair_cycles;  // the most for two ticks in a row
    int bound_cycles; // the peak with any effects and settings, in any region
} ct_song_costs;

typedef struct {
    int driver_bytes, data_bytes, sample_bytes, ram_bytes, stack_bytes;
    int zero_page_bytes; // of the RAM
    int song_banks, sample_banks;
    bool mixes, all_regions, branches;
    GArray *tracks; // of ct_song_costs: the songs, and then the effects over silence
} ct_costs;

static inline ct_song_costs *ct_track_costs(const ct_costs *costs, int track) {
    return &g_array_index(costs->tracks, ct_song_costs, track);
}

// The most that the once-a-frame call can ever take.
static inline int ct_worst_cycles(const ct_costs *costs) {
    int cycles = 0;
    for (int track = 0; track < (int)costs->tracks->len; track++)
        cycles = MAX(cycles, ct_track_costs(costs, track)->bound_cycles);
    return cycles;
}

typedef struct {
    char *name;
    GBytes *bytes;
} ct_file;

static inline void ct_file_clear(void *file) {
    g_free(((ct_file *)file)->name);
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
    // Brings the songs to one region and rate that the output can play, and trims the effects. Comes first.
    bool (*fit)(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
    // Clear the build whether or not this succeeds.
    bool (*build)(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                  ct_diags *diags);
    void (*clear)(ct_build *build);
    double (*frame_seconds)(const ct_soundtrack *soundtrack);
    double (*sample_rate_hz)(const ct_soundtrack *soundtrack);
    // Plays a track on the built driver, through the target's synthesiser.
    void (*render)(const ct_build *build, const ct_soundtrack *soundtrack, int track,
                   const ct_steering *steering, int frames, ct_audio_sink sink);
    // The same as a VGM. The frames from `loop_frames` before the end repeat.
    GBytes *(*log)(const ct_build *build, const ct_soundtrack *soundtrack, const ct_steering *steering,
                   int frames, int loop_frames);
} ct_target;

extern const ct_target ct_nes_target;
