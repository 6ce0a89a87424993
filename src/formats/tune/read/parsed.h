// A score as it has been parsed. Rows have become lists of events, and the statements of a song a list of
// steps, which is a small program.
//
// A score numbers the voices of all its console's chips in a row, and a set of voices is a bit mask of those
// numbers. A "channel" is a voice's number within its own chip.
#pragma once

#include "formats/format.h"
#include "formats/tune/read/words.h"

enum { TUNE_VERSION = 1, TUNE_MAX_NESTING = 8, TUNE_NONE = -1 };
enum { TUNE_MAX_WORK = 8000000 / CT_HASTE }; // ticks and statements, with those of the imports
enum { TUNE_MAX_SPEED = 255, TUNE_MIN_TEMPO = 32, TUNE_MAX_TEMPO = 999 };

static inline bool tune_has(uint32_t mask, int bit) {
    return mask >> bit & 1;
}

// Where a voice keeps each of its settings. A chip gives its own meanings to the slots with OWN in their
// names.
typedef enum {
    // These take a number or an envelope.
    TUNE_SHAPE,
    TUNE_WAVE, // a duty, a mode or the like
    TUNE_ARP,
    TUNE_BEND,
    TUNE_OWN_ENVELOPE,
    TUNE_ENVELOPE_SLOTS,
    TUNE_OWN = TUNE_ENVELOPE_SLOTS, // the first of seven
    TUNE_PATCH = TUNE_OWN + 7,      // bytes, which become a cell's `patch`
    // An instrument leaves these alone unless it names them.
    TUNE_VOLUME,
    TUNE_FINE,
    TUNE_SLIDE,
    TUNE_OWN_KEPT,
    TUNE_SLOTS,
    TUNE_ONCE = TUNE_SLOTS // is not kept: it acts in the first tick of its row
} tune_slot;

// In a slot that takes an envelope, the value TUNE_FIRST_ENVELOPE + N stands for the score's envelope N.
enum { TUNE_FIRST_ENVELOPE = 1 << 24 };
// A slide is kept in these fractions of a unit of pitch.
enum { TUNE_SLIDE_PARTS = 256 };

typedef struct {
    GArray *values; // of int
    int loop;       // the index that follows the last
    int lowest, highest;
} tune_envelope;

// One setting of an instrument, as some of the voices understand it.
typedef struct {
    uint32_t voices;
    int slot, value;
    bool is_valid; // if not, the value is out of these voices' range, and they cannot take the instrument
} tune_preset;

typedef enum {
    TUNE_SET, // `slot` to `value`
    TUNE_INSTRUMENT,
    TUNE_NOTE,
    TUNE_PITCH, // the chip's own number
    TUNE_SAMPLE,
    TUNE_CUT,
    TUNE_REST,
    TUNE_TIE,
    TUNE_RESTART,
    // These are for the whole row. Its last event is one of the two waits.
    TUNE_ROW_SPEED,
    TUNE_ROW_TEMPO,
    TUNE_CUE,
    TUNE_ROW_VALUE,
    TUNE_WAIT_ROWS,
    TUNE_WAIT_TICKS
} tune_event_kind;

// One word of a row.
typedef struct {
    uint8_t kind, voice, slot;
    int value;
    tune_place place;
} tune_event;

// The voices that a `rows` line names.
typedef struct {
    int count, voices[CT_MAX_VOICES];
} tune_columns;

// A track of another file, or all of them.
typedef struct {
    char *path;
    ct_import_options options;
    tune_place place;
    bool sets_loop;            // it has loop=, and `options.plays_once` says whether that is off
    double loop_from, loop_to; // seconds
} tune_source;

// A pattern is either rows, or a stretch: a part of an imported track.
typedef struct {
    tune_place place;
    GArray *events;  // NULL for a stretch
    uint32_t voices; // that its rows have columns for

    tune_source source;
    bool by_time, by_frames;       // with neither, the stretch is the whole track
    double first, last;            // seconds, or the tracker's frames
    const ct_soundtrack *imported; // once it is loaded: holds the track, and nothing else
    int from, to;                  // likewise: frames of that track's timeline
} tune_pattern;

typedef enum {
    TUNE_PLAY, // pattern `value`, with `voices` muted
    TUNE_END,
    TUNE_CHANCE,    // goes to targets[1] if a random number is `value` or more, and else to targets[0]
    TUNE_INTENSITY, // likewise, by the game's intensity
    TUNE_GO,        // to targets[0], which is inside `depth` repeats; `value` is true for a written `jump`
    TUNE_REPEAT,    // sets counter `depth` to `value`
    TUNE_AGAIN,     // counts it down, and goes to targets[0] while it lasts
    // Those from here on only change the player's state, and go on to the next step.
    TUNE_TRANSPOSE,
    TUNE_UNTRANSPOSE,
    TUNE_SPEED,
    TUNE_TEMPO,
    TUNE_RESET,        // silences the voices, and resets their settings and transpositions
    TUNE_PLAY_UNHEARD, // leaves the voices as pattern `value` would, in no time
    TUNE_ROUND         // drops the part of a tick that a tempo has left over
} tune_step_kind;

typedef struct {
    tune_step_kind kind;
    int value, depth;
    int targets[2];
    uint32_t voices;
    tune_place place;
} tune_step;

typedef struct {
    int step;
    int depth, repeat; // how many repeats it is inside, and the first step of the innermost
    bool is_entry;
} tune_label;

// Things of one kind that are found by name.
typedef struct {
    const char *kind; // with its article, for messages
    GPtrArray *names; // ends with NULL
    GPtrArray *items;
    GHashTable *numbers;
} tune_names;

// The statements at the top of a song. It takes those that it lacks from the top of the file.
typedef struct {
    int region, rate_hz;         // TUNE_NONE if not given
    int speed, tempo;            // a tempo of 0 makes a row `speed` ticks long
    int tick_us;                 // as a song's
    int own[CT_MAX_CHIPS][3];    // what each of the score's chips has read from its own statement, or zeros
    int periods[CT_SCALE_NOTES]; // for the song's first chip; 0 where its usual scale holds
} tune_timing;

// In a mask of slots, this bit stands for the note that the voice is holding.
enum { TUNE_HELD_NOTE = TUNE_SLOTS };

// A song or an effect.
typedef struct {
    char *name; // NULL for all the tracks of a source
    tune_place place;
    bool is_effect;
    int priority;
    int bits, attenuation; // of recordings, as in ct_song
    tune_source source;    // without a path, the song has steps
    tune_timing timing;
    GArray *steps;
    int own_steps; // how many it had before any were added for its jumps into other effects
    tune_names labels;
    // For each step and then each voice, a mask of the slots whose values no longer matter there.
    uint32_t *dead_slots;
} tune_song;

typedef struct {
    tune_lexer in;
    const ct_import_options *options;
    tune_place start; // of its definitions

    const char *console;                    // that it names, or NULL
    const ct_chip *chips[CT_MAX_CHIPS + 1]; // that its rows can use, up to a NULL; the first is the main one
    ct_voice voices[CT_MAX_VOICES];
    const char *voice_names[CT_MAX_VOICES + 1];
    int voice_count;
    uint32_t pitched_voices; // those that take notes
    int top_pitch;           // the highest of any voice

    char *credits[3]; // the title, the author and the copyright
    tune_timing timing;
    tune_names envelopes;            // of tune_envelope
    tune_names instruments;          // of GArray of tune_preset
    tune_names samples;              // of GBytes
    tune_names waves, named_patches; // likewise
    tune_names patterns;             // of tune_pattern
    GPtrArray *patches;              // of GBytes, which settings count from 1
    GPtrArray *songs;                // of tune_song
    int envelope_values;             // in all the envelopes
    bool loops_samples;              // some song may start a sample that loops
} tune_score;

static inline tune_step *tune_step_at(const tune_song *song, int number) {
    return &g_array_index(song->steps, tune_step, number);
}

// NULL unless the step plays one.
static inline const tune_pattern *tune_pattern_of(const tune_score *score, const tune_step *step) {
    return step->kind == TUNE_PLAY ? score->patterns.items->pdata[step->value] : NULL;
}

// ---- definitions.c ----

void tune_score_init(tune_score *score, const ct_input *input);
void tune_score_clear(tune_score *score);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tune_score, tune_score_clear)
// Reads what does not depend on the chips: the credits, the options, the stretches and the console.
bool tune_read_preamble(tune_score *score);
// Reads the rest, once the score has its chips.
bool tune_read_definitions(tune_score *score);
// Moves to the next line if that still belongs to the definition.
bool tune_next_inner_line(tune_lexer *in);
// Whether a definition such as an envelope has another word. If so, moves to that word's line.
bool tune_has_more_data(tune_score *score);
// Reads the statement whose keyword is the last word, or returns false if it is not one of a tune_timing.
bool tune_read_timing(tune_score *score, tune_timing *timing);
// Reports the last word as an unknown statement.
void tune_fail_statement(tune_score *score, bool in_flow);

// Returns the item's number. It takes the item even if the name is refused, which is a mistake at the last
// word. `name` may be NULL.
int tune_define(tune_lexer *in, tune_names *names, const char *name, void *item);
// These return an item's number, or TUNE_NONE, which the second also reports.
int tune_lookup(const tune_names *names, const char *name);
int tune_find(tune_lexer *in, const tune_names *names, const char *name);

// ---- consoles.c ----

// Gives the score the chips and the voices of a console.
void tune_use_console(tune_score *score, const char *console);
// The first chip that a console has rows for.
const ct_chip *tune_main_chip(const char *console);
// Starts after `console`.
void tune_read_console(tune_score *score);
// Reads a voice's name, and returns its number, or TUNE_NONE after a mistake.
int tune_read_voice(tune_score *score);

// ---- sources.c, patches.c and rows.c ----

// Takes either a pattern or a song; the other is NULL. The source gets no path if the line has none.
void tune_read_source(tune_score *score, tune_pattern *pattern, tune_song *song);
// Reads a file's name, which the caller frees, and returns the file's content, or NULL after a mistake.
GBytes *tune_load_file(tune_score *score, char **path);
// These five start at the name, and define it.
void tune_read_sample(tune_score *score);
void tune_read_envelope(tune_score *score);
void tune_read_wave(tune_score *score);
void tune_read_patch(tune_score *score);
void tune_read_instrument(tune_score *score);
// Appends the values of a word such as 8*3, which it spoils. They go up to `limit` either way.
void tune_read_run(tune_lexer *in, tune_envelope *envelope, char *run, int limit);
// Starts after `rows`, and goes on to the first row. In a flow, it stays at the line's end if a label or a
// repeat comes first.
tune_columns tune_read_columns(tune_score *score, bool in_flow);
// Whether the next word starts a row.
bool tune_at_row(tune_lexer *in);
// Starts at a row, and stops at the end of the last.
void tune_read_rows(tune_score *score, tune_pattern *pattern, const tune_columns *columns);
// Semitones above C-0, or TUNE_NONE if the word is no note.
int tune_note_number(const char *word);

// ---- flow.c and steps.c ----

extern const char *const TUNE_STATEMENTS[];
// Starts at the end of the song's first line. An effect's jump into another is left without a target.
void tune_read_flow(tune_score *score, tune_song *song);
// Gives those jumps their targets, and checks the steps of the effects that have them.
void tune_link_effects(tune_score *score);
// Refuses a loop that takes no time, and too many decisions in a row. Fills in `dead_slots`.
void tune_check_steps(tune_score *score, tune_song *song);
