// A .tune as it has been read. docs/tune.md specifies the format.
#pragma once

#include "formats/import.h"
#include "formats/tune/read/voice.h"
#include "formats/tune/read/words.h"

enum { TN_VERSION = 1, TN_MAX_NESTING = 8, TN_HELD_NOTE = 1 << TN_SETTINGS };
enum { TN_MAX_WORK = 8000000 / CT_HASTE }; // ticks and statements, with those of the imports
enum { TN_MAX_SPEED = 255, TN_MIN_TEMPO = 32, TN_MAX_TEMPO = 999 };

typedef struct tn_chip tn_chip;

// Things that are found by name, in any letter case.
typedef struct {
    const char *kind; // with its article
    GPtrArray *names; // ends with NULL
    GPtrArray *items;
    GHashTable *numbers;
} tn_names;

typedef enum {
    TN_SET, // `setting` to `value`
    TN_INSTRUMENT,
    TN_NOTE,
    TN_PITCH, // the chip's own number
    TN_SAMPLE,
    TN_SET_ONCE,
    TN_CUT,
    TN_REST,
    TN_TIE,
    TN_RESTART,
    // These are for the whole row, which a wait ends.
    TN_ROW_SPEED,
    TN_ROW_TEMPO,
    TN_CUE,
    TN_ROW_VALUE,
    TN_WAIT_ROWS,
    TN_WAIT_TICKS
} tn_act;

typedef struct {
    uint8_t act, voice, setting;
    int value;
    tn_place place;
} tn_event;

typedef struct {
    int count, voices[TN_VOICES];
} tn_columns;

// A track of another file, or all of them.
typedef struct {
    char *path;
    ct_import_options options;
    tn_place place;
    bool sets_loop; // to none, if the options play it once; else to these seconds
    double loop_from, loop_to;
} tn_source;

typedef struct {
    tn_place place;
    GArray *events; // NULL for a stretch of a source
    tn_source source;
    bool by_time, by_frames;
    double first, last;            // seconds, or tracker frames
    const ct_soundtrack *imported; // set by loading, with the frames of its only track
    int from, to;
} tn_pattern;

typedef enum {
    TN_PLAY, // pattern `value`, without the voices of `voices`
    TN_END,
    TN_CHANCE, // these two go on at targets[1] from `value` up, and else at targets[0]
    TN_INTENSITY,
    TN_GO,     // to targets[0], within `depth` repeats; `value` says that the score has a jump here
    TN_REPEAT, // sets counter `depth` to `value`
    TN_AGAIN,  // counts it down, and goes to targets[0] while it lasts
    TN_TRANSPOSE,
    TN_UNTRANSPOSE,
    TN_SPEED,
    TN_TEMPO,
    TN_FRESH,   // silences the voices, and resets their settings and transpositions
    TN_UNHEARD, // leaves them as pattern `value` would
    TN_ROUND    // drops the part of a tick that a tempo has left over
} tn_step_kind;

typedef struct {
    tn_step_kind kind;
    int value, voices, depth;
    int targets[2];
    uint32_t forgets[TN_VOICES]; // a bit for each setting, and TN_HELD_NOTE, that no next pattern depends on
    tn_place place;
} tn_step;

typedef struct {
    tn_place place;
    int step, depth, block; // `block` is the step of the repeat around it, or TN_NONE
    bool is_entry;
} tn_label;

// What a song takes from the top of the file, unless it says otherwise.
typedef struct {
    int region, rate_hz;              // TN_NONE if not given
    int speed, tempo;                 // a tempo of 0 makes a row `speed` ticks long
    int tick_us;                      // as a song's
    int own[3];                       // what the chip's own statement says; 0 without it
    uint16_t periods[CT_SCALE_NOTES]; // 0 for equal temperament's
} tn_timing;

typedef struct {
    char *name; // NULL for all the tracks of a source
    tn_place place;
    bool is_effect;
    int priority;
    tn_source source; // without a path, the song has steps
    tn_timing timing;
    GArray *steps;
    tn_names labels;
} tn_song;

typedef struct {
    tn_reader in;
    const ct_import_options *options;
    const char *console; // that it names, or NULL
    const tn_chip *chip; // of its rows
    tn_place start;      // of its definitions
    char *credits[3];    // the title, the author and the copyright
    tn_timing timing;
    tn_names envelopes, instruments, samples,
        patterns; // of tn_envelope, GArray of tn_event, GBytes, tn_pattern
    GPtrArray *songs;
    bool loops_samples; // perhaps
} tn_score;

// score.c
void tn_score_init(tn_score *score, const char *file, const char *text, int size,
                   const ct_import_options *options, ct_diags *diags);
void tn_score_clear(tn_score *score);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tn_score, tn_score_clear)
tn_song *tn_add_song(tn_score *score);
// Takes the item even if the name cannot be used, which is a mistake at the last word. `name` may be NULL.
int tn_define(tn_reader *in, tn_names *names, const char *name, void *item);
// Returns TN_NONE if there is none, and tn_find then reports it.
int tn_lookup(const tn_names *names, const char *name);
int tn_find(tn_reader *in, const tn_names *names, const char *name);

// read_file.c. The first reads what does not depend on the chip: the credits, the options, the stretches and
// the console, which sets `chip`. The second reads the rest.
bool tn_read_preamble(tn_score *score);
bool tn_read_score(tn_score *score);
// Moves to the next line if it still belongs to the definition.
bool tn_next_inner_line(tn_reader *in);
// The same for an envelope, an instrument or a sample, which a line about timing also ends.
bool tn_next_data_line(tn_score *score);
// Reads the statement whose keyword is the last word, if it is one about timing or tuning.
bool tn_read_timing(tn_score *score, tn_timing *timing);
// Reports the last word as an unknown statement. `more` are the keywords that this place has besides.
void tn_fail_statement(tn_score *score, const char *const *more);

// read_sources.c. Each starts after the name. The first two leave the source without a path if there is none.
void tn_read_stretch(tn_score *score, tn_pattern *pattern);
void tn_read_song_source(tn_score *score, tn_song *song);
GBytes *tn_read_sample(tn_score *score, tn_place place);

// set_loop.c. For a track that has just been imported from a source that sets the loop.
bool tn_set_loop(tn_score *score, ct_soundtrack *soundtrack, ct_song *song, const tn_source *source);

// read_rows.c. Each starts after its keyword and name.
void tn_read_envelope(tn_score *score, tn_envelope *envelope);
void tn_read_instrument(tn_score *score, GArray *events);
// Starts after "rows", and goes on to the first row. In a flow, it stays at the line's end if a label or a
// repeat comes first.
tn_columns tn_read_columns(tn_score *score, bool in_flow);
bool tn_at_row(tn_reader *in);
// Starts at a row, and stops at the end of the last.
void tn_read_rows(tn_score *score, tn_pattern *pattern, tn_columns columns);
int tn_note_number(const char *word);

// read_setting.c. Adds the setting that the last word names. `voices` has several bits for an instrument.
void tn_read_setting(tn_score *score, GArray *events, int voices, const char *text);

// read_flow.c. Starts at the end of the song's first line.
extern const char *const TN_STATEMENTS[];
void tn_read_flow(tn_score *score, tn_song *song);

// link_effects.c. Takes the jumps that tn_read_flow has left without a target, and checks those flows.
void tn_link_effects(tn_score *score);

// check_flow.c. Refuses a loop that takes no time, and too many decisions in a row. Fills in `forgets`.
bool tn_check_flow(tn_score *score, GArray *steps);
