// A built soundtrack: its streams, and the sound test's ROM, in which lie the driver and the data that a game
// gets too. docs/megadrive/format.md describes the bytes.
#pragma once

#include "consoles/megadrive/fm/fm.h"
#include "consoles/megadrive/run/machine.h"
#include "consoles/megadrive/stream/stream.h"

// Each page starts with the end of the one before, so that a span can always be split well within both.
enum { MD_PAGE_OVERLAP = 2 * MD_SHORTEST_SPAN, MD_PAGE_STRIDE = CT_MD_PAGE_BYTES - MD_PAGE_OVERLAP };
enum { MD_MOST_STREAM_BYTES = (CT_MD_PAGES - 1) * MD_PAGE_STRIDE };

typedef struct {
    const char *name;
    uint32_t value;
} md_symbol;

typedef struct {
    size_t from, to;
} md_range;

// The silence before and after each sampled effect, and the frames that one may take to start.
enum { MD_LEAD_IN_BYTES = 64, MD_STARTING_FRAMES = 2 };

// A stream as the Z80 reads it.
typedef struct {
    GByteArray *bytes;
    GArray *cuts;
    size_t place; // among all the songs' bytes; for the drums, in the data
} md_stored;

typedef struct {
    const ct_soundtrack *soundtrack;
    md_settings settings;
    int extras, compat;         // as in ct_build_options
    bool has_all_regions;       // the reported peak is to hold in both
    md_fm *fm;                  // NULL without any
    ct_soundtrack psg;          // the soundtrack again, with only the PSG's part of each effect that has FM
    GPtrArray *psg_parts;       // owns those parts
    GArray *streams;            // of md_stream, by song
    double gain;                // that all the songs were given
    md_mixer mixer;             // `has_fm` is set before md_encode, and the rest by it
    int round;                  // of every track, if the Z80 mixes or plays FM; else 0
    GPtrArray *sampled_effects; // of md_sampled_effect, by effect; NULL for one that is not a recording
    ct_codebook effect_codebook;
    md_stream *drums;   // with a span for each of FM's drums, or two if it loops; NULL without any
    md_symbol *symbols; // of the sound test and the driver, up to one without a name
    GString *source;    // of the driver alone, for GNU as
    GPtrArray *stored;  // of md_stored, by song; NULL for one that is not streamed
    md_stored *stored_drums;
    size_t *effect_places; // of the sampled effects, in the data
    size_t resident_bytes; // of the data that are samples, or their tables
    bool has_mapper;
    GBytes *rom;
    md_range code, data, stream_bytes; // in the ROM
} md_image;

static inline md_stream *md_stream_at(const md_image *image, int song) {
    return &g_array_index(image->streams, md_stream, song);
}

static inline bool md_streams_song(const md_image *image, int song) {
    return md_is_recorded(ct_soundtrack_song(image->soundtrack, song));
}

// NULL unless the effect is a recording.
static inline const md_sampled_effect *md_sampled_effect_at(const md_image *image, int number) {
    return image->mixer.effect_voices ? image->sampled_effects->pdata[number] : NULL;
}

static inline int md_table_pages(const ct_codebook *book) {
    return book->format.tables * book->format.code_samples;
}

// Samples in the data must lie on granules.
static inline int md_data_alignment(const md_image *image) {
    return md_mixes(image->mixer) ? md_granule_bytes(image->mixer) : 2;
}

// With one slot of the mapper, a song waits for each new page.
static inline bool md_may_stall(const md_image *image) {
    return image->has_mapper && image->settings.slots[0] == image->settings.slots[1];
}

// stream/budget.c: chooses each recording's quality, and has it encoded.
bool md_encode(md_image *image, ct_diags *diags);
// stream/soundtrack.c: takes every recording through the steps of stream.h. `qualities` are by track.
bool md_encode_at(md_image *image, const md_quality *qualities, ct_diags *diags);
// Tells each streamed song's costs what it was encoded at.
void md_report_qualities(const md_image *image, ct_costs *costs);
// Frees what md_encode_at has made.
void md_clear_encoding(md_image *image);

// assemble.c. Sets the source and the symbols, and returns the sound test's code, or NULL after an error.
GBytes *md_assemble(md_image *image, ct_diags *diags);
uint32_t md_symbol_value(const md_image *image, const char *name);

// rom.c. Lays the encoded streams out, and makes the ROM.
bool md_link(md_image *image, ct_diags *diags);
// Frees what that has made.
void md_clear_link(md_image *image);

// pieces.c.
md_stored *md_store(const md_stream *stream, md_mixer mixer);
void md_stored_free(void *stored);
// Where a span starts or ends, given its place on the tape.
size_t md_stored_place(const md_stored *stored, size_t tape_place);

// samples.c. The first appends the bytes of the sampled effects and the drums, and notes their places. The
// others then append what the 68000 needs to start one.
void md_write_samples(GByteArray *out, md_image *image);
void md_write_sampled_effect(GByteArray *out, const md_image *image, int number);
void md_write_drum(GByteArray *out, const md_image *image, int first_span, bool loops);
// The updates for which an effect keeps its voice, or -1 if it loops.
int md_sampled_effect_frames(const md_image *image, int number, ct_region region);

// data.c. The stored songs must have their places. The first four bytes are left for the streams' address.
GByteArray *md_write_data(md_image *image);
enum { MD_NODE_END, MD_NODE_PLAY, MD_NODE_PLAY_LAST, MD_NODE_CHANCE, MD_NODE_INTENSITY };
// Appends the nodes that play a section, of which the last leads to the offset `next`.
typedef struct {
    void (*write)(void *context, int section, uint32_t next);
    void *context;
} md_node_writer;
// Appends a song's flow, and returns the offset of its first node. Appends its entries to `entries`.
uint32_t md_write_flow(GByteArray *out, const ct_flow *flow, md_node_writer sections, int song,
                       GByteArray *entries);
// These two write big-endian numbers.
void md_put_number(GByteArray *out, uint32_t value, int bytes);
void md_set_number(uint8_t *at, uint32_t value, int bytes);

// folder.c. Returns an array of ct_file.
GArray *md_make_folder(const md_image *image, ct_dialect kind, const ct_costs *costs);

// clips.c. Sets the build's file to a score, and the files beside it to its clips.
bool md_make_score(ct_build *build, const char *output_name, ct_diags *diags);
