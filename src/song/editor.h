// What the studio needs to know of a chip beyond its ct_chip; above all, what the page's effect editor may
// draw for it. The server sends these tables to the page (studio/editable.c), which knows no chip of its own.
#pragma once

#include "song/soundtrack.h"

// The editor has a lane for each of a chip's first channels. Its volumes are as wide as that voice's level.
typedef struct {
    const char *column; // the voice's name in a score
    int timbre_count;
    const char *timbre_setting; // what chooses a timbre in a score, such as "duty"; NULL if there is only one
    // What a score's cell says to restart the waveform in every frame, and to stop that. The first is NULL if
    // the voice cannot restart, and the second if the first lasts for just one frame.
    const char *restart_on, *restart_off;
    // Likewise to let the key go, so that the note rings out, and to press it again. NULL for a voice
    // without a key.
    const char *release_on, *release_off;
    const char *each_step; // a word for every cell that sounds, or NULL
} ct_editor_lane;

// One of a lane's waveforms. Its note has clock / divider / (pitch + pitch_offset) hertz. If `pitch_rises`,
// the pitch is a frequency and not a period, so the last division is a multiplication.
typedef struct {
    const char *name;
    int min_pitch, max_pitch;
    int divider; // 0 for a sound without a note
    int pitch_offset;
    int min_note_pitch; // lower pitches have no note
    bool pitch_rises;
    int number_bits; // if not 0, a frequency is a number of so many bits, with its exponent of 2 above those
    const uint8_t *patch; // for a built-in patch: its bytes, from which the editor makes a copy to change
    const char *value;    // of the lane's timbre_setting; NULL for the timbre's number
    const char *const *pitch_words; // how a score spells each pitch, up to a NULL; NULL for plain numbers
} ct_editor_timbre;

// Steps of equal length whose volume and pitch go evenly from the first value to the second.
typedef struct {
    int steps, frames_each, timbre;
    int volumes[2], pitches[2];
} ct_editor_ramp;

// An effect to start from. It plays one ramp and then the other, which may have no steps.
typedef struct {
    const char *name;
    int lane;
    ct_editor_ramp ramps[2];
} ct_editor_preset;

// One frame of a lane. A timbre from the lane's `timbre_count` up means that no lane can hold the cell.
typedef struct {
    int volume, pitch, timbre;
    bool is_released;
} ct_editor_step;

// If a score's `timbre_setting` takes a `patch`, the editor takes the patch's fields from there. An effect's
// own patches are then further timbres, with the pitches of timbre 0. A step has this timbre if it plays its
// cell's patch.
enum { CT_EDITOR_OWN_PATCH = -1 };

// The volume of a voice that has no level, while it sounds.
enum { CT_EDITOR_FIXED_VOLUME = 15 };

typedef struct ct_chip_editor {
    const char *label; // in the editor's menu of chips
    const ct_editor_lane *lanes;
    int lane_count;
    ct_editor_timbre (*timbre)(int lane, int number);
    int (*clock_hz)(ct_region region);
    const ct_editor_preset *presets; // one or more, up to one without a name
    // `step` comes as the cell's level, pitch and unit, and this corrects it. NULL if those are right.
    void (*read_step)(const ct_cell *cell, int lane, ct_editor_step *step);

    // The rest are optional.
    // The timbre that a cell's patch or wave is. If it is none of them, that is CT_EDITOR_OWN_PATCH or the
    // lanes' `timbre_count`.
    int (*patch_timbre)(GBytes *patch);
    int max_volume;   // of its lanes, if that is less than their levels hold
    int octave_shift; // 1 if the chip's scores call 440 Hz A-4, and not A-3
    // A chip with few sounds can have them all in a grid: the first lane's timbres by its pitches.
    const char *grid_title;
    int grid_timbre; // where the grid's cursor starts
    // A timing statement of the chip's own, as a score that leaves it out would have it; and a function that
    // returns the statement for an effect that differs from that, or else NULL.
    const char *usual_timing;
    const char *(*own_timing)(const ct_song *effect);
    const char *effect_suffix; // of an output that holds one effect
} ct_chip_editor;
