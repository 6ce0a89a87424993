// Runs one track on the built driver, compares each frame with its timeline, and counts the cycles.
#pragma once

#include "consoles/atari/run/console.h"

typedef struct {
    ct_tia_console console;
    const ct_song *song;
    ct_song_costs *costs;
    ct_diags *diags;
    int64_t total_cycles, frames; // for the mean
    int steady_peak;              // with any effects, of the frames in which no section starts
    int effects_cycles;           // the most that effects add to an update without music; 0 for an effect
    int stack_bytes;
    int number, first_entry; // of the song
    bool is_between_sections;
} ct_tia_check;

// What the two channels are to sound like in a frame: for each, a channel of the timeline, or silence.
enum { CT_TIA_SILENT = -1 };
typedef struct {
    int of[CT_TIA_CHANNELS];
} ct_tia_voicing;

// Returns NULL if the channel sounds as `want` does. The caller frees it.
char *ct_tia_describe_difference(const ct_tia_console *console, int channel, ct_cell want);

// These return false after an internal error. The first takes what a call of the console has returned, and
// raises `*peak` to the most that the call can take.
bool ct_tia_check_call(ct_tia_check *check, int cycles, int frame, int *peak);
bool ct_tia_check_sound(ct_tia_check *check, int frame, ct_tia_voicing voicing);
// Runs a frame and checks it. One that `counts` goes into the mean.
bool ct_tia_check_frame(ct_tia_check *check, int frame, ct_tia_voicing voicing, bool counts);
bool ct_tia_check_fail(ct_tia_check *check, int frame, const char *problem);
