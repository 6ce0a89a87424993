// A built soundtrack: its streams, and the sound test's ROM, in which lie the driver and the data that a game
// gets too. docs/megadrive-format.md describes the bytes.
#pragma once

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

typedef struct {
    const ct_soundtrack *soundtrack;
    md_settings settings;
    GArray *streams;            // of md_stream, by song
    double gain;                // that all the songs were given
    md_mixer mixer;             // `has_fm` is set before md_encode, and the rest by it
    int round;                  // of every track, if the Z80 mixes or plays FM; else 0
    GPtrArray *sampled_effects; // of md_sampled_effect, by effect; NULL for one that is not a recording
    ct_codebook effect_codebook;
    GArray *fm_drums;   // of md_drum, or NULL; set before md_encode
    md_stream *drums;   // with a span for each of those, or two if it loops; NULL without any
    md_symbol *symbols; // of the sound test and the driver, up to one without a name
    bool has_mapper;
    GBytes *rom;
    md_range code, data, stream_bytes; // in the ROM
} md_image;

static inline md_stream *md_stream_at(const md_image *image, int song) {
    return &g_array_index(image->streams, md_stream, song);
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

// rom.c. cmake/assemble_megadrive.cmake assembles the sound test around the driver as cartune is built. Its
// files are ".bin", the ROM up to `test_end`; ".s", the driver alone, for GNU as; and ".symbols".
const void *md_assembled_file(const md_image *image, const char *ending);
uint32_t md_symbol_value(const md_image *image, const char *name);
// Lays the encoded streams out, and makes the ROM.
bool md_link(md_image *image, ct_diags *diags);

// data.c. The blocks must have their places. The first four bytes are left for the streams' address.
GByteArray *md_write_data(const md_image *image);
// These two write big-endian numbers.
void md_put_number(GByteArray *out, uint32_t value, int bytes);
void md_set_number(uint8_t *at, uint32_t value, int bytes);

// folder.c. Returns an array of ct_file.
GArray *md_make_folder(const md_image *image, ct_dialect kind, const ct_costs *costs);

// clips.c. Sets the build's file to a score, and the files beside it to its clips.
bool md_make_score(ct_build *build, const char *output_name, ct_diags *diags);
