// A timeline says what each voice does in each frame, with every tracker effect resolved. It is a table of
// cells, with a row for each frame and a column for each voice. A cell's fields are the same for every chip,
// and the chip's own header gives them their meaning.
#pragma once

#include "base/arrays.h"

// The flags of a cell.
enum {
    CT_SOUNDS = 1 << 0,   // level and pitch can be heard
    CT_SHAPED = 1 << 1,   // a hardware envelope, counter or sweep is shaping the voice
    CT_RESTART = 1 << 2,  // the waveform, hardware unit or sample starts afresh
    CT_RETUNE = 1 << 3,   // the pitch is set again although a sweep owns it
    CT_STOP = 1 << 4,     // a sample is cut short
    CT_LOAD = 1 << 5,     // the output is set straight to `level`
    CT_RESWEEP = 1 << 6,  // a sweep takes `unit` without starting afresh
    CT_NEW_RATE = 1 << 7, // a sample takes `unit` while it plays
    // Those that hold only for their own frame.
    CT_EVENT_FLAGS = CT_RESTART | CT_RETUNE | CT_STOP | CT_LOAD | CT_RESWEEP | CT_NEW_RATE,
};

// How likely it is that a note starts in a cell. This is a hint: it changes how well a timeline packs, never
// how it sounds. The marks between a change and a note are guesses (hints.h).
typedef enum {
    CT_MARK_NONE,
    CT_MARK_CHANGE,
    CT_MARK_DOUBTFUL,
    CT_MARK_POSSIBLE,
    CT_MARK_LIKELY,
    CT_MARK_NOTE
} ct_mark;

typedef struct {
    int32_t pitch;
    uint8_t level;
    uint8_t unit;   // the settings of a hardware unit
    uint8_t length; // a hardware length counter's load, with CT_RESTART
    uint8_t flags;
    uint8_t mark;   // hint: a ct_mark
    uint8_t note;   // hint: the index into the song's scale of the note being played
    uint16_t patch; // on a chip that has them: the number of one of the soundtrack's patches or waves
} ct_cell;

// Where a frame stands in the tracker, or in a score.
typedef struct {
    uint8_t order, row;
    uint8_t speed;   // a module's, in this row; else 0
    bool sets_speed; // by an effect in this row
    int line;
} ct_position;

typedef struct {
    int voices;
    GArray *cells;     // of ct_cell, frame by frame
    GArray *positions; // of ct_position
    bool loops;        // if not, the last frame is the one that falls silent
    int loop_start;    // the frame that follows the last one
} ct_timeline;

void ct_timeline_init(ct_timeline *timeline, int voices);
void ct_timeline_clear(ct_timeline *timeline);
void ct_timeline_append(ct_timeline *timeline, const ct_cell *cells, ct_position position);
void ct_timeline_truncate(ct_timeline *timeline, int frames);
void ct_timeline_remove_voices(ct_timeline *timeline, int first, int count);

static inline int ct_timeline_frames(const ct_timeline *timeline) {
    return (int)timeline->positions->len;
}

static inline ct_cell *ct_timeline_cell(const ct_timeline *timeline, int frame, int voice) {
    return &g_array_index(timeline->cells, ct_cell, (size_t)frame * timeline->voices + voice);
}

static inline ct_position ct_timeline_position(const ct_timeline *timeline, int frame) {
    return g_array_index(timeline->positions, ct_position, frame);
}

// 0 for a timeline that ends.
int ct_timeline_loop_frames(const ct_timeline *timeline);

// The frame that plays `elapsed` frames after the start, following the loop or staying on the last.
int ct_timeline_frame_at(const ct_timeline *timeline, int elapsed);

// Compares everything but the hints.
bool ct_cells_sound_alike(const ct_cell *a, const ct_cell *b);

// Whether `other` is within about 0.7 semitones of `cell`'s pitch, as a step of a vibrato or a slide is and a
// new note is not. The pitch may be a period or a frequency.
static inline bool ct_pitches_are_close(const ct_cell *cell, const ct_cell *other) {
    return ABS(cell->pitch - other->pitch) * 24 <= cell->pitch;
}

// Guesses at notes measure volume in steps, 16 to a voice's whole range. Returns the levels in a step.
static inline int ct_volume_step(int level_bits) {
    return 1 << MAX(level_bits - 4, 0);
}

// A level without the bits above its volume, in which a chip may keep a timbre.
static inline int ct_cell_volume(const ct_cell *cell, int step) {
    return cell->level & (16 * step - 1);
}
