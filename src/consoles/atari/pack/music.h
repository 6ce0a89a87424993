// The Atari's packer for music. The console has 128 bytes of RAM, too few for the driver that pack/ is made
// for, with its separate envelopes and its counted calls. Here one envelope holds a note's tone, volume and
// bend, and one byte of the stream names a whole note. docs/atari/format.md has the bytes. The steps are:
//
//   runs.c        splits the songs into runs of one channel
//   envelopes.c   cuts the runs into notes, which share one pool of envelopes
//   codes.c       gives each different note a code of one byte
//   pack/nest.c   replaces repeated codes by phrases
//   stream.c      lays the runs and the phrases out in pages
//   music.c       tries those steps in many ways
//
// Each way needs other features in the driver, so the best is only known once they have been assembled and
// run. The packer therefore offers them all, and plan/ chooses.
#pragma once

#include "consoles/atari/pack/runs.h"

// ---- envelopes.c ----

// In a note: the driver goes on with the envelope, or the pitch, that it has.
enum { CT_TIA_KEEP = -1 };

typedef struct {
    int frame;  // of the pool, as the driver has it, with the page above; or CT_TIA_KEEP
    int pitch;  // with the bits that flip the tone, or a wide pool's page; or CT_TIA_KEEP
    int length; // in frames
    int cue;    // that the music passes as the note starts, or 0. A note with a cue keeps nothing.
} ct_tia_note;

// Where runs are cut into notes, and which of those may share an envelope.
typedef struct {
    ct_mark mark; // the least that starts a piece
    int hold;     // so many frames of one sound end a piece, rather than being stored one by one
    bool flips;   // notes of different tones share an envelope
} ct_tia_envelope_style;

// The most bytes of envelopes that a one-byte index reads.
enum { CT_TIA_NARROW_BYTES = 254 };

// The envelopes as the driver reads them.
typedef struct {
    GBytes *frames;
    GBytes *bends; // of the first frames; a wide pool has none, as each of its frames is followed by its bend
    int key;       // the tone that every tone is XORed with
    bool flips;    // some note's pitch flips bits of its envelope's tone
    bool is_wide;  // it is over a page, and is read through a pointer
} ct_tia_pool;

void ct_tia_pool_clear(ct_tia_pool *pool);
// The driver numbers its frames from `first` on, which must be 0 for a wide pool.
void ct_tia_list_pool(ct_tia_listing *listing, const ct_tia_pool *pool, int first);

typedef struct {
    GPtrArray *notes; // for each run, a GArray of ct_tia_note
    ct_tia_pool pool;
    int bytes; // of the pool
} ct_tia_envelopes;

// Returns false if the driver cannot read the pool; `bytes` is then a lower bound.
bool ct_tia_envelopes_init(ct_tia_envelopes *envelopes, const ct_tia_runs *runs, ct_tia_envelope_style style);
void ct_tia_envelopes_clear(ct_tia_envelopes *envelopes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_envelopes, ct_tia_envelopes_clear)

// ---- codes.c ----

// Ways to write notes as codes. Each needs fewer different codes than the one before, and a longer stream.
typedef enum {
    CT_TIA_WHOLE_NOTES,  // a code for each envelope, pitch and length
    CT_TIA_RARE_HELD,    // a rare length is a shorter note and a hold
    CT_TIA_ALL_HELD,     // every length but the shortest is
    CT_TIA_PITCHES_APART // the pitch has a code of its own, which takes no time
} ct_tia_coding;

typedef struct {
    GArray *notes; // of ct_tia_note, by code: with a cue, then with a pitch, then with an envelope, then with
                   // neither
    GPtrArray *texts; // for each run, a GArray of its codes
} ct_tia_codes;

// CT_TIA_RARE_HELD needs `whole`: the whole notes' codes, once their repeats are in phrases.
void ct_tia_codes_init(ct_tia_codes *codes, const ct_tia_envelopes *envelopes, ct_tia_coding coding,
                       const ct_tia_codes *whole);
void ct_tia_codes_clear(ct_tia_codes *codes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_codes, ct_tia_codes_clear)
// Lists the tables of the codes' `notes`, for a pool whose frames are numbered from `first_frame` on.
void ct_tia_list_notes(ct_tia_listing *listing, const GArray *notes, int first_frame);

static inline const ct_tia_note *ct_tia_code_note(const ct_tia_codes *codes, int code) {
    return &g_array_index(codes->notes, ct_tia_note, code);
}

// ---- stream.c ----

enum { CT_TIA_CODES = 256, CT_TIA_PAGE_CODES = 255, CT_TIA_MAX_PAGES = 16 };

typedef enum { CT_TIA_STREAM_FITS, CT_TIA_TOO_MANY_CODES, CT_TIA_TOO_MANY_PAGES } ct_tia_stream_fit;

// Where in a stream each channel starts a song or a section. Place 0 stops it.
typedef struct {
    uint8_t pages[CT_TIA_CHANNELS], places[CT_TIA_CHANNELS];
} ct_tia_start;

// One way to store the songs of one player.
typedef struct {
    ct_tia_pool pool;
    GArray *notes; // of ct_tia_note, by code
    ct_tia_listing stream;
    ct_tia_start starts[CT_TIA_CODES]; // one for each of the runs' openings
    ct_tia_listing listing; // all of these with the flows' tables, for a driver that has no other player
} ct_tia_packing;

// Sets the packing's stream and starts. `codes` has the phrases after the runs, nested `depth` deep. The
// stream has the bytes even if they do not fit. More than two pages are read through a pointer if
// `may_point`, and else by a tree of branches, which takes more ROM and no RAM.
ct_tia_stream_fit ct_tia_make_stream(ct_tia_packing *packing, const ct_tia_runs *runs,
                                     const ct_tia_codes *codes, int depth, bool may_point);
// Lists the tables that ct_start reads.
void ct_tia_list_starts(ct_tia_listing *listing, const ct_tia_start *starts, int count);

// ---- music.c ----

// The caller sets the first two, and frees the list.
typedef struct {
    const ct_tia_runs *runs;
    bool spares_ram;  // a stream of many pages is also offered without the pointer
    GArray *list;     // of ct_tia_packing, the fewest bytes of data first; empty if there is no way
    int least_bytes;  // of data, even if that way cannot be played
    bool lacks_codes; // that is why it cannot
    ct_tia_envelope_style style; // that has served best
} ct_tia_packings;

// `like` is NULL to try every way of cutting notes, or else a style whose cuts are taken.
void ct_tia_pack_music(ct_tia_packings *packings, const ct_tia_envelope_style *like, ct_progress progress);

// The bytes of data of one packing, which takes a small part of the search's time. G_MAXINT if it cannot be
// played.
int ct_tia_estimate_music(const ct_tia_runs *runs, ct_tia_envelope_style style);
