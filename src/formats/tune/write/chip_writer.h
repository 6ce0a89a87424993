// How one sound chip's timelines are written as rows, and the parts of the writer. Each chip's folder fills
// in a tune_chip_writer, which its ct_chip names as `score_writer`. Names and ranges come from its
// tune_chip_reader.
//
// An empty tune_chip_writer undoes what the reader does for a simple chip.
#pragma once

#include "formats/tune/read/chip_reader.h"

// The values that one slot of a note has, tick by tick. Equal ones are kept once.
typedef struct {
    int kind; // its slot; or TUNE_MODE_KIND, for a TUNE_WAVE that is not called a duty
    const ct_chip *chip;
    int channel; // one that has it
    int *values, count;
    int peak; // of a shape; else 0

    // Once the envelopes have been chosen.
    char *text; // a number, or an envelope's name
    bool is_constant;
    int volume; // at which that gives a shape
} tune_sequence;

enum { TUNE_MODE_KIND = TUNE_ENVELOPE_SLOTS };

typedef struct {
    GHashTable *by_content;
    GPtrArray *list;
} tune_sequences;

// A note, or a cut.
typedef struct {
    int frame;
    bool is_cut;
    int note; // a note of the scale if `is_in_scale`; else a pitch, or any number that the chip likes
    bool is_in_scale;
    char sound[12]; // as a cell spells it
    ct_cell first;  // the first cell that sounds
    const tune_sequence *sequences[TUNE_ENVELOPE_SLOTS];
    bool ties, restarts;     // its cell has these words
    bool trills, retriggers; // for the chip's own use
} tune_note;

// One channel of a track.
typedef struct {
    const struct tune_track *track;
    const ct_chip *chip;
    int channel, voice;            // its number in the chip, and in the timeline
    int32_t scale[CT_SCALE_NOTES]; // that its notes will have in the score
    const int *facts;              // its chip's
    GArray *notes;                 // of tune_note, in order
} tune_column;

// A song that is being written.
typedef struct tune_track {
    const ct_soundtrack *soundtrack;
    const ct_song *song;
    int frames; // that rows must cover
    int speed;
    bool *edges;                      // by frame: the song can come here from elsewhere, so a note must start
    int facts[CT_MAX_CHIPS][2];       // what each chip has noted of the song
    ct_song_chip usual[CT_MAX_CHIPS]; // each chip with its usual scale
    tune_column columns[CT_MAX_VOICES];
    int column_count;
} tune_track;

// Any function may be NULL. Text that one appends is words, each after a space.
typedef struct tune_chip_writer {
    const char *instrument_names[CT_MAX_VOICES]; // by channel; NULL stands for the channel's own name
    // For a soundtrack that names none, if it is not always the reader's first.
    const char *(*usual_console)(const ct_soundtrack *soundtrack);

    // ---- Finding notes. `first` is a note's first frame that sounds, and from `heard` on it is silent. ----

    // Whether the note can take in `frame`; `first` is -1 if it has yet to sound. NULL ends a note at
    // CT_RESTART. A change of patch always ends one.
    bool (*goes_on)(const tune_column *column, int first, int frame);
    // For a chip on which a note's pitch depends on its instrument: amends `column->scale` for a note.
    void (*fit_scale)(tune_column *column, int first, int heard);
    // Spells the note, and sets its flags. NULL takes a note of the scale, or without a scale the pitch.
    void (*choose_note)(const tune_column *column, tune_note *note, int first, int heard);
    // Amends a cell's value for each envelope slot: at first its level, its unit, and how far it is from the
    // note.
    void (*read_cell)(const tune_column *column, const tune_note *note, const ct_cell *cell, int *values);
    // Appends what the note's instrument needs besides its shape, wave and patch.
    void (*describe_instrument)(GString *out, const tune_note *note, int channel);

    // ---- The rest of the text ----

    // Notes up to two facts about a song, before any other function sees it.
    void (*study)(const tune_track *track, int *facts);
    // Appends the chip's statement for the song's top, after "\n  ".
    void (*write_statement)(GString *out, const ct_song *song, const int *facts);
    // These append to a row's head, for a song's first chip, and to a cell, after its note. They are asked in
    // each frame, and a frame with any text becomes a row. `*told` is theirs to keep, and TUNE_NONE as a
    // pattern starts.
    void (*write_row_setting)(GString *out, const tune_column *first, int frame, int *told);
    void (*write_cell)(GString *out, const tune_column *column, int frame, int *told);

    // Takes out of a cell what cannot be heard, before it is compared with the score's.
    void (*drop_unheard)(const ct_song *song, int frame, int channel, ct_cell *cell);
} tune_chip_writer;

static inline const ct_cell *tune_cell(const tune_column *column, int frame) {
    return ct_timeline_cell(&column->track->song->timeline, frame, column->voice);
}

// Whether the cell is silent, and has no hardware unit or wave running on unheard.
static inline bool tune_is_idle(const ct_cell *cell) {
    return !(cell->flags & CT_SOUNDS) && !cell->unit && !cell->patch;
}

// ---- notes.c ----

// Returns an array of tune_note, which is empty for a voice that never sounds or that plays samples.
GArray *tune_find_notes(const tune_column *column, tune_sequences *sequences);
// For `choose_note`: these spell a note as one of the scale, or as a number.
void tune_spell_note(const tune_column *column, tune_note *note, int first, int heard);
void tune_spell_number(tune_note *note, int number);
// The note or cut that starts in a frame, or NULL.
const tune_note *tune_note_at(const tune_column *column, int frame);
// The column's setting for a slot, or NULL.
const tune_setting *tune_setting_in(const tune_column *column, int slot);

// ---- envelopes.c ----

tune_sequences tune_sequences_new(void);
void tune_sequences_clear(tune_sequences *sequences);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tune_sequences, tune_sequences_clear)
const tune_sequence *tune_add_sequence(tune_sequences *sequences, const tune_column *column, int kind,
                                       const int *values, int count);
// Gives each sequence its text, and appends the envelopes' definitions.
void tune_choose_envelopes(tune_sequences *sequences, GString *out);
// Appends values as words such as 8, 8*3 and 0..12/4.
void tune_append_runs(GString *out, const int *values, int count);
// How many characters the values would take as an envelope.
int tune_written_length(const int *values, int count);

// ---- rows.c ----

// Definitions that are written once each.
typedef struct {
    GHashTable *names; // by the text that is defined
    GString *definitions;
} tune_catalogue;

typedef struct {
    tune_catalogue instruments, patches; // the second also has the waves
} tune_sounds;

// The longest row of which most notes last a whole number.
int tune_choose_speed(const tune_track *track);
// Returns the rows for some frames, for the caller to free. They give every setting that they need, so equal
// texts sound alike wherever they are played.
char *tune_write_rows(const tune_track *track, int from, int to, tune_sounds *sounds);

// ---- patches.c ----

// Appends a setting that gives the patch or wave, which is defined if it is new.
void tune_describe_patch(GString *out, const tune_setting *setting, GBytes *patch, tune_catalogue *patches);
