// The Atari's two inputs, which are both JSON: a TIATracker song (.ttt), and a project of atari-sound-editor.
#pragma once

#include "chips/tia/tia.h"
#include "formats/format.h"

#include <jansson.h>

// ---- json_fields.c ----

// Only the first mistake is reported; after it, lists are empty and numbers are their lowest.
typedef struct {
    ct_diags *diags;
    const char *program; // that saves such files
    char where[96];      // what is being read, such as "pattern 3, row 12"
    bool failed;
} ct_json_reader;

G_GNUC_PRINTF(2, 3) void ct_json_enter(ct_json_reader *in, const char *format, ...);

// `value` may be NULL. `name` is its key.
int ct_json_number(ct_json_reader *in, const json_t *value, const char *name, int low, int high);
int ct_json_field(ct_json_reader *in, const json_t *object, const char *key, int low, int high);
// The same for a key that may be absent.
int ct_json_field_or(ct_json_reader *in, const json_t *object, const char *key, int low, int high, int usual);
// Returns NULL unless the key has a list of `least` to `most` items.
const json_t *ct_json_list(ct_json_reader *in, const json_t *object, const char *key, int least, int most);
// Returns "" if the key has no text.
const char *ct_json_text(const json_t *object, const char *key);

// ---- read.c and play.c: a TIATracker song, as its file has it ----

enum { TT_INSTRUMENTS = 7, TT_DRUMS = 15, TT_MAX_ENVELOPE = 99, TT_LOWEST_OFFSET = -8, TT_NO_JUMP = -1 };
enum { TT_PAIRED_TONES = CT_TIA_TONES }; // a waveform that is the square up to note 31, and the lead above

// An instrument or a drum. An instrument has one tone, and its pitches are added to its note; a drum's are
// absolute.
typedef struct {
    int frames;
    int tones[TT_MAX_ENVELOPE], pitches[TT_MAX_ENVELOPE], volumes[TT_MAX_ENVELOPE];
    int sustain, release; // the frames at which those parts of an instrument start
    bool overlay;         // a drum lets the next row's note start as it ends
} tt_envelope;

typedef enum { TT_HOLD, TT_NOTE, TT_PAUSE, TT_DRUM, TT_SLIDE } tt_row_kind;

typedef struct {
    tt_row_kind kind;
    int number, value;
} tt_row;

typedef struct {
    int first_row, rows;
    int speeds[2]; // the frames that its rows last, in turn
} tt_pattern;

typedef struct {
    int pattern;
    int jump; // the entry that follows, or TT_NO_JUMP for the next
} tt_entry;

typedef struct {
    const char *title, *author; // last as long as the JSON
    ct_region region;
    tt_envelope instruments[TT_INSTRUMENTS], drums[TT_DRUMS];
    GArray *rows, *patterns, *sequences[CT_TIA_CHANNELS];
    int starts[CT_TIA_CHANNELS];
} tt_song;

// Clear the song whether or not this succeeds.
bool tt_read(tt_song *song, const json_t *root, ct_diags *diags);
void tt_song_clear(tt_song *song);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tt_song, tt_song_clear)

// Adds it to the soundtrack, as TIATracker's own 6502 player plays it.
bool tt_play(const ct_input *input, const tt_song *song);
