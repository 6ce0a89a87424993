// A song as the Mega Drive streams it, and the steps from its clips to its bytes.
//
// The stretches of files that a song plays are its *reels*. They are laid end to end on one *tape*, which has
// the samples and, for each two, three or four of them, a code. Places on the tape count codes, which take a
// byte each in ROM. What the driver plays is a
// list of *spans* of the tape, in the order of the song's flow, and spans may overlap. What the ROM stores is
// the *blocks*: the stretches of tape that any span plays.
//
//   tape     |---------- reel: a.wav ----------|  |- reel: b.wav -|
//   spans    |- intro -|- beat -|        |-end-|  |---- loop -----|
//   blocks   |------------------|        |-----|  |---------------|
#pragma once

#include "build/target.h"
#include "chips/dac/dac.h"
#include "codec/trellis.h"
#include "consoles/megadrive/mixer.h"

// ---- settings.c: the Mega Drive's own options ----

typedef struct {
    bool makes_dpcm; // and no driver
    ct_region region;
    ct_progress progress;
    bool is_draft;
    int rate_hz;      // 0 if not given
    int bits;         // likewise
    size_t max_bytes; // likewise
    bool verbatim, boost;
    bool has_deltas;
    int8_t deltas[CT_NIBBLE_CODES]; // SONAR's, if none are given
    double bpm;                     // 0 if not given
    double repeat_loss_db;
    bool has_slots;
    uint8_t slots[2]; // the same twice if the game has only one
} md_settings;

extern const ct_option MD_OPTIONS[];

md_settings md_settings_of(const ct_build_options *options, ct_region region);

// ---- Streams ----

// The Z80 reads a chunk at a time, and the 68000 must have time to name what follows a span.
enum { MD_CHUNK_BYTES = 8, MD_SHORTEST_SPAN = 1024 };
// A *round* is the time that the driver takes for 8 samples, in 1/64 of a Z80 cycle. It sets a song's rate.
enum { MD_ROUND_SCALE = 8 * 64, MD_SHORTEST_ROUND = 1020 * 64, MD_LONGEST_ROUND = 3584 * 64 };

enum { MD_NORMAL_SPEED = 256, MD_MUTE = 15 };

// One unbroken stretch of a file.
typedef struct {
    const ct_clip *file;
    GBytes *dpcm;       // of ct_code: the file's bytes without an end mark; or NULL
    int64_t frames;     // of the whole file, at its own rate
    double first_frame; // that the reel's first sample stands for
    double ratio;       // samples to a frame
    size_t from, to;
    size_t beat_bytes; // 0 without --bpm
} md_reel;

// What plays without a jump.
typedef struct {
    size_t from, to;
    size_t original; // the place of the sound that it stands for, which is `from` unless it is a repeat
    int level;       // before it
    int padding;     // samples that fill its last chunk, if it only ever ends the song
    int frame;       // of the timeline
} md_span;

// What is stored of the tape, in one piece.
typedef struct {
    size_t from, to;
    int level;
} md_block;

typedef struct {
    const ct_soundtrack *soundtrack;
    const md_settings *settings;
    const ct_song *song;
    int round, start_level;
    int chunk_codes; // cuts fall on multiples of this
    double rate_hz;
    bool keeps_bytes;  // it is all .dpcm, which is not encoded again
    bool is_resampled; // and brought to full scale; else the samples are taken as they are
    GArray *reels, *spans, *blocks;
    ct_flow *flow; // its sections are ranges of spans
    size_t tape_bytes;
    int16_t *samples; // as they were given to the encoder
    ct_code *codes;   // where there are blocks
    ct_codebook codebook;
    size_t whole_bytes; // that the blocks would have if repeats were stored again
} md_stream;

// An effect that is a recording. It starts from silence, and ends there unless it loops.
typedef struct {
    uint8_t *bytes;
    size_t count;
    bool loops;
    size_t loop_from;
    ct_fidelity fidelity;
} md_sampled_effect;

// An effect's loop starts and ends on a multiple of this.
enum { MD_EFFECT_CHUNK_BYTES = 32 };

// What a track is to be encoded at.
typedef struct {
    int rate_hz; // 0 for the usual one
    int bits;    // 4, 3 or 2, as in --bits
} md_quality;

// This also gives the bits of so many samples a code.
static inline int md_code_samples_of(int bits) {
    return 6 - bits;
}

static inline int md_code_samples(const md_stream *stream) {
    return stream->codebook.format.code_samples;
}

static inline int md_table_at(const md_stream *stream, size_t place) {
    return ct_table_of(stream->codes[place]);
}

static inline int16_t *md_samples_at(const md_stream *stream, size_t place) {
    return stream->samples + place * md_code_samples(stream);
}

static inline ct_passage md_passage(const md_stream *stream, size_t from, size_t to, int level) {
    return (ct_passage){md_samples_at(stream, from), stream->codes + from, to - from, level};
}

static inline md_span *md_span_at(const md_stream *stream, int span) {
    return &g_array_index(stream->spans, md_span, span);
}

static inline md_block *md_block_at(const md_stream *stream, int block) {
    return &g_array_index(stream->blocks, md_block, block);
}

static inline md_reel *md_reel_at(const md_stream *stream, int reel) {
    return &g_array_index(stream->reels, md_reel, reel);
}

// Returns one of a span's samples, given the level before it.
static inline int md_decode_sample(const md_stream *stream, const md_span *span, size_t sample, int level) {
    unsigned count = md_code_samples(stream);
    ct_code code = stream->codes[span->from + sample / count];
    return (uint8_t)(level + ct_delta_of(&stream->codebook, code, (int)(sample % count)));
}

static inline bool md_is_recorded(const ct_song *track) {
    return ct_first_chip(track)->plays_clips;
}

// The rate of a clip's file. A .dpcm does not say, so it has whatever rate is given.
static inline int md_file_rate_hz(const ct_clip *clip, const md_settings *settings) {
    return clip->is_dpcm && settings->rate_hz ? settings->rate_hz : clip->rate_hz;
}

// ---- stream.c ----

// The one song as a .dpcm. Sets `*fidelity` by decoding the file.
GBytes *md_write_dpcm(const md_stream *stream, ct_fidelity *fidelity);
// `song` is NULL for a stream of short sounds.
void md_stream_init(md_stream *stream, const ct_soundtrack *soundtrack, const md_settings *settings,
                    const ct_song *song, int bits);
void md_stream_clear(void *stream);
// Makes the blocks from the spans.
void md_list_blocks(md_stream *stream);
size_t md_stored_bytes(const md_stream *stream);
const md_block *md_block_of(const md_stream *stream, size_t place);
// Reports on the song, and returns false.
bool md_fail(const md_stream *stream, int frame, ct_diags *diags, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// ---- The steps, in their order. Those that return false have reported an error. ----

// fit.c, for ct_target.
bool md_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
// rate.c: the round that all tracks have if the Z80 mixes or plays FM, or else 0. It also sets the mixer's
// voices for effects. `rate_hz` is 0 for the highest that the mixer allows.
bool md_share_rate(const ct_soundtrack *soundtrack, const md_settings *settings, int rate_hz, md_mixer *mixer,
                   int *round, ct_diags *diags);
// Sets the stream's rate and round, and whether it is resampled or keeps its bytes.
bool md_choose_rate(md_stream *stream, int rate_hz, md_mixer mixer, int shared_round, ct_diags *diags);
// The usual name of the rate that takes so many steps of the DAC's grid for a sample.
int md_grid_rate_hz(int steps);
// The stream's rate in whole Hz, by that name if it has one.
int md_named_rate_hz(const md_stream *stream);
double md_rate_of_round(int round, ct_region region);
// cut.c: the flow, the reels and the spans. Reads no sound but that of a .dpcm.
bool md_cut(md_stream *stream, ct_diags *diags);
// load.c: the samples of all the streams, which share one gain.
bool md_load(GPtrArray *streams, const md_settings *settings, double *gain, ct_diags *diags);
// The gain that md_load will give, but for what resampling does to the peaks.
double md_likely_gain(const ct_soundtrack *soundtrack, const md_settings *settings);
// Loads one stream with this gain, if it is resampled.
bool md_load_alone(md_stream *stream, double gain, ct_diags *diags);
// encode.c: trains as many tables as are worth their bytes and fit the Z80's pages, and encodes the blocks.
void md_encode_stream(md_stream *stream, int pages);
// The format that the above will choose.
ct_code_format md_choose_format(const md_stream *stream, int pages);
// repeats.c: points spans at earlier beats that are close enough. `noise` is the encoder's, for each byte.
void md_share_repeats(md_stream *stream, double noise, double loss_db);
// joins.c: gives the encoded spans their levels, and makes them meet. A .dpcm starts from silence.
bool md_join(md_stream *stream, ct_diags *diags);

// ---- sounds.c: short sounds, which share their tables ----

// `recordings` are the effects' own streams, cut and loaded, with NULL for those that are not recordings.
// Returns an md_sampled_effect or NULL for each.
GPtrArray *md_encode_effects(const GPtrArray *recordings, ct_codebook *book);
// Adds a span for a drum of 8-bit samples at `rate_hz`, and a second if the last `loop_bytes` of them repeat.
void md_add_drum(md_stream *drums, GBytes *sample, int rate_hz, int loop_bytes);
// Encodes the sounds that have been added.
void md_encode_sounds(md_stream *sounds, int pages);
