// All that a score needs to know of a sound chip. Each has a file that fills in a tn_chip, and a line in
// chips.c. A function may be NULL unless it says otherwise.
#pragma once

#include "formats/tune/read/perform.h"

typedef struct {
    const char *name;
    int setting; // a tn_setting
    int voices;  // a bit for each that has it
    int low, high;
} tn_setting_name;

struct tn_chip {
    const ct_chip *chip;
    int voices; // that rows can name; they are the timeline's first
    const char *voice_names[TN_VOICES + 1];
    int pitched_voices;              // a bit for each that takes notes, and is transposed
    int sample_voices;               // a bit for the one whose cells name samples, if there is one
    int top_pitches[TN_VOICES];      // the highest number that each takes as its pitch
    int lowest_period;               // one below it is no note, and stays as it is in a transposed stretch
    int near_periods;                // a bend within so many keeps its shape on a transposed note
    const tn_setting_name *settings; // up to one without a name
    int usual[TN_SETTINGS];
    tn_setting_name row_setting; // of the whole row, if it has a name; the state keeps it in `row_value`
    const char *timing;          // a statement of its own for the top of a file or a song

    // Reading. The first starts after `timing`, and fills in `own`.
    void (*read_timing)(tn_reader *in, tn_timing *timing);
    // These two return false to leave the text to the shared rules. `voices` are those that may get the
    // value.
    bool (*read_value)(tn_score *score, const tn_setting_name *name, int voices, const char *text,
                       int *value);
    bool (*read_pitch)(tn_reader *in, int voice, const char *word, int *pitch);
    const char *unknown_pitch_hints[TN_VOICES]; // what a cell takes, if not "a note such as C#4"
    // Checks a sample's bytes, and pads them.
    void (*take_sample)(tn_reader *in, tn_place place, GByteArray *bytes);

    // Gives a song, which has its region and rate, its scale and whatever `timing->own` says. `model` is the
    // track of its first stretch, or NULL.
    void (*set_up)(ct_song *song, const tn_timing *timing, const ct_song *model);
    // Needed if there are pitched voices, unless `start_note` and `play_stretch` take every case.
    int (*transpose_period)(int period, int semitones);

    // Rows. The first obeys a TN_NOTE or a TN_PITCH, or returns false to leave it to the shared rules.
    bool (*start_note)(tn_performer *p, const tn_event *event);
    // Whether the hardware will end the note, so that `rest` need not.
    bool (*rings_out)(const tn_voice *voice, int number);
    // Fills in one frame, which is all zeros. Needed if there are voices. The marks and notes are added
    // after.
    void (*tick)(tn_performer *p, ct_cell *cells);

    // Stretches. The first sets `from` and `to`, in any unit; the second appends them to `p->section`. They
    // are needed, and most chips name tn_cut_frames and tn_play_frames.
    bool (*cut_stretch)(tn_score *score, tn_pattern *pattern);
    void (*play_stretch)(tn_performer *p, const tn_pattern *pattern);
    // For tn_play_frames: whether a pitched voice's cell is one that transposition moves. NULL says all are.
    bool (*is_transposed)(const ct_cell *cell, int voice);

    // Mends a section once it has been played and the voices of `muted` have been taken out.
    void (*end_section)(tn_performer *p, int muted);
    // Appends a song's last frame. NULL makes it all zeros.
    void (*append_ending)(ct_song *song, ct_position position);
    // Has the last word on a compiled song, and may warn. Returns false after a mistake.
    bool (*finish)(const tn_stage *stage, ct_song *song);
};

// Reads the name after `console`, and sets the score's console and chip.
void tn_read_console(tn_score *score);
// The chip of the rows of a score that names no console and starts with such a stretch.
const tn_chip *tn_chip_beside(const ct_chip *chip);
// Reads a voice's name. Returns -1 after a mistake.
int tn_read_voice(tn_score *score);
