// A song as the Mega Drive streams it. The stretches of files that it plays are laid end to end on a *tape*,
// which has the samples and, for each two, a byte. Places on the tape count bytes.
#pragma once

#include "chips/dac/dac.h"
#include "codec/trellis.h"
#include "consoles/megadrive/settings.h"

// The Z80 reads a chunk at a time, and the 68000 must have time to name what follows a span.
enum { MD_CHUNK_BYTES = 8, MD_SHORTEST_SPAN = 1024 };
// A round is 8 samples, in 1/64 of a Z80 cycle.
enum { MD_ROUND_SCALE = 8 * 64, MD_SHORTEST_ROUND = 1020 * 64, MD_LONGEST_ROUND = 3584 * 64 };

enum { MD_ANY_LEVEL = -1, MD_NORMAL_SPEED = 256 };

// One unbroken stretch of a file.
typedef struct {
    const ct_clip *file;
    GBytes *dpcm; // the file's bytes without an end mark, or NULL
    int64_t frames;
    double first_frame; // that the reel's first sample stands for
    double ratio;       // samples to a frame
    size_t from, to;
    size_t beat_bytes; // 0 without --bpm
} md_reel;

// What plays without a jump.
typedef struct {
    size_t from, to;
    size_t original; // where it is in the song, which `from` is too unless it is a repeat
    int level;       // before it
    int padding;     // samples that fill its last chunk, if it only ever ends the song
    int frame;       // of the timeline
} md_span;

// What is stored of the tape, in one piece.
typedef struct {
    size_t from, to;
    int level;
    size_t place; // among all the songs' bytes
} md_block;

typedef struct {
    const ct_song *song;
    int round;
    double rate_hz;
    bool keeps_bytes; // it is all .dpcm
    GArray *reels, *spans, *blocks;
    ct_flow *flow; // its sections are ranges of spans
    size_t tape_bytes;
    int16_t *samples; // as they were given to the encoder
    uint8_t *bytes;   // where there are blocks
    ct_delta_table table;
    size_t whole_bytes; // that the blocks would have if repeats were stored again
} md_stream;

static inline md_span *md_span_at(const md_stream *stream, int span) {
    return &g_array_index(stream->spans, md_span, span);
}

static inline md_block *md_block_at(const md_stream *stream, int block) {
    return &g_array_index(stream->blocks, md_block, block);
}

static inline md_reel *md_reel_at(const md_stream *stream, int reel) {
    return &g_array_index(stream->reels, md_reel, reel);
}

// stream.c
void md_stream_init(md_stream *stream, const ct_song *song);
void md_stream_clear(void *stream);
// Makes the blocks from the spans.
void md_list_blocks(md_stream *stream);
size_t md_stored_bytes(const md_stream *stream);
const md_block *md_block_of(const md_stream *stream, size_t place);
// Reports on the song, and returns false.
bool md_fail(const md_stream *stream, int frame, ct_diags *diags, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// The steps, in their order. Those that return false have reported an error.
// cut.c: the rate, the flow, the reels and the spans. Reads no sound but that of a .dpcm.
bool md_cut(md_stream *stream, const ct_soundtrack *soundtrack, const md_settings *settings, ct_diags *diags);
// load.c: the samples of all the songs, which share one gain.
bool md_load(GArray *streams, const md_settings *settings, double *gain, ct_diags *diags);
// repeats.c: points spans at earlier beats that are close enough. `noise` is the encoder's, for each byte.
void md_share_repeats(md_stream *stream, double noise, double loss_db);
// joins.c: gives the encoded spans their levels, and makes them meet. `start` may be MD_ANY_LEVEL.
bool md_join(md_stream *stream, int start, ct_diags *diags);
