// Encodes short sounds: sampled effects, and the drums of FM songs. All of one kind lie on one tape, so that
// they share their tables. Each is one block, of a span that plays once and perhaps a second that loops.
#include "consoles/megadrive/stream/stream.h"

#include <math.h>
#include <soxr.h>

// Appends a sound of `count` codes that loops from `loop_from`, unless that is `count`. Returns its samples,
// which the caller fills in.
static int16_t *add_sound(md_stream *sounds, size_t count, size_t loop_from) {
    size_t from = sounds->tape_bytes + MD_CHUNK_BYTES, to = from + count; // the gap keeps the blocks apart
    sounds->samples = g_renew(int16_t, sounds->samples, to * md_code_samples(sounds));
    memset(md_samples_at(sounds, sounds->tape_bytes), 0,
           (to - sounds->tape_bytes) * md_code_samples(sounds) * sizeof *sounds->samples);
    sounds->tape_bytes = to;
    sounds->whole_bytes += count;
    CT_APPEND(sounds->blocks, md_block, from, to, .level = CT_SILENT_LEVEL);
    CT_APPEND(sounds->spans, md_span, from, from + loop_from, .original = from);
    if (loop_from < count)
        CT_APPEND(sounds->spans, md_span, from + loop_from, to, .original = from + loop_from);
    return md_samples_at(sounds, from);
}

static int level_at(const md_stream *sounds, const md_span *span, size_t place) {
    return ct_decode_deltas(&sounds->codebook, span->level, sounds->codes + span->from, place - span->from,
                            NULL);
}

// A trained table reaches any level from any other, so this cannot fail.
static void end_span_on(const md_stream *sounds, const md_span *span, int level) {
    size_t from = span->to - CT_LANDING_CODES;
    if (level_at(sounds, span, span->to) != level)
        ct_trellis_land(&sounds->codebook, md_passage(sounds, from, span->to, level_at(sounds, span, from)),
                        level);
}

void md_encode_sounds(md_stream *sounds, int pages) {
    md_encode_stream(sounds, pages);
    for (int i = 0; i < (int)sounds->spans->len; i++) {
        md_span *span = md_span_at(sounds, i);
        const md_block *block = md_block_of(sounds, span->from);
        if (span->from == block->from) {
            span->level = block->level;
        } else {
            span->level = level_at(sounds, span - 1, span->from);
            end_span_on(sounds, span, span->level);
        }
    }
}

// ---- Effects ----

// Lays the recording's spans end to end. Each step of its attenuation halves its power.
static void add_effect(md_stream *sounds, const md_stream *recording) {
    const md_span *spans = (const md_span *)recording->spans->data;
    g_autoptr(GArray) played = g_array_copy(recording->spans);
    const ct_flow *flow = recording->flow;
    const ct_flow_node *last = ct_flow_node_at(flow, (int)flow->nodes->len - 1);
    bool loops = last->kind == CT_FLOW_PLAY;
    int first_looped = loops ? ct_flow_section_at(flow, last->value)->from : (int)played->len;
    size_t count = 0, loop_from = 0;
    for (int i = 0; i < (int)played->len; i++) {
        count += spans[i].to - spans[i].from;
        loop_from = i < first_looped ? count : loop_from;
    }
    // An effect starts from silence, and its loop need not. So the loop is cut a chunk late. Any other
    // effect gets a chunk of silence to end in.
    if (loops)
        CT_APPEND(played, md_span, spans[first_looped].from,
                  .to = spans[first_looped].from + MD_EFFECT_CHUNK_BYTES);
    int16_t *next = add_sound(sounds, count + MD_EFFECT_CHUNK_BYTES, loop_from + MD_EFFECT_CHUNK_BYTES);
    double gain = pow(2, -0.5 * recording->song->attenuation);
    for (guint i = 0; i < played->len; i++) {
        const md_span *span = &g_array_index(played, md_span, i);
        const int16_t *end = md_samples_at(recording, span->to) - span->padding;
        for (const int16_t *sample = md_samples_at(recording, span->from); sample < end; sample++)
            *next++ = (int16_t)lrint(*sample * gain);
    }
}

static void free_effect(void *effect) {
    if (effect)
        g_free(((md_sampled_effect *)effect)->bytes);
    g_free(effect);
}

static md_sampled_effect *take_effect(const md_stream *sounds, const md_block *block, const md_span *first) {
    md_sampled_effect *effect = g_new0(md_sampled_effect, 1);
    effect->count = block->to - block->from;
    effect->loops = first->to < block->to;
    if (effect->loops)
        effect->loop_from = first->to - first->from;
    else
        end_span_on(sounds, first, CT_SILENT_LEVEL);
    effect->bytes = g_malloc(effect->count);
    for (size_t i = 0; i < effect->count; i++)
        effect->bytes[i] = ct_row_of(sounds->codes[block->from + i]);
    ct_measure_deltas(&effect->fidelity, &sounds->codebook,
                      md_passage(sounds, block->from, block->to, block->level));
    return effect;
}

GPtrArray *md_encode_effects(const GPtrArray *recordings, ct_codebook *book) {
    GPtrArray *effects = g_ptr_array_new_with_free_func(free_effect);
    g_ptr_array_set_size(effects, (int)recordings->len);
    md_stream sounds = {0};
    for (guint i = 0; i < recordings->len; i++) {
        const md_stream *recording = recordings->pdata[i];
        if (recording && !sounds.spans)
            md_stream_init(&sounds, recording->soundtrack, recording->settings, NULL, 4);
        if (recording)
            add_effect(&sounds, recording);
    }
    if (!sounds.spans)
        return effects;
    md_encode_sounds(&sounds, md_effect_table_pages((md_mixer){.effect_voices = 1}));
    for (int i = 0, block = 0, span = 0; i < (int)recordings->len; i++) {
        if (!recordings->pdata[i])
            continue;
        md_sampled_effect *effect =
            take_effect(&sounds, md_block_at(&sounds, block++), md_span_at(&sounds, span));
        span += effect->loops ? 2 : 1;
        effects->pdata[i] = effect;
    }
    *book = sounds.codebook;
    md_stream_clear(&sounds);
    return effects;
}

// ---- Drums ----

// A drum is resampled as the DAC played it, with each sample held until the next. That staircase is drawn
// at this many times the new rate, and then filtered down.
enum { OVERSAMPLING = 8, MARGIN_SAMPLES = 64 };
// A shorter loop is repeated up to this length, so that stretching it to whole chunks is not heard.
enum { SHORTEST_LOOP_SAMPLES = 2048 };

typedef struct {
    const uint8_t *bytes;
    int64_t count, loop_bytes;
} drum;

// Before its start a drum holds its first level, and after its end its last, unless it loops.
static float drum_sample(const drum *d, int64_t place) {
    if (place >= d->count && d->loop_bytes)
        place = d->count - d->loop_bytes + (place - d->count) % d->loop_bytes;
    if (!d->count)
        return 0;
    return ct_sample_of_level(d->bytes[CLAMP(place, 0, d->count - 1)]);
}

// `pace` is the drum's bytes to a sample. Each new sample stands for the middle of the time that it is held.
static void resample_drum(const drum *d, double pace, int16_t *samples, size_t count) {
    size_t padded = count + (size_t)2 * MARGIN_SAMPLES, fine_count = padded * OVERSAMPLING;
    g_autofree float *fine = g_new(float, fine_count), *filtered = g_new0(float, padded);
    double width = pace / OVERSAMPLING;
    for (size_t i = 0; i < fine_count; i++) {
        double from = ((double)i - 0.5) * width + (0.5 - MARGIN_SAMPLES) * pace, place = floor(from);
        float share = (float)fmin((place + 1 - from) / width, 1);
        fine[i] = share * drum_sample(d, (int64_t)place) + (1 - share) * drum_sample(d, (int64_t)place + 1);
    }
    soxr_oneshot(OVERSAMPLING, 1, 1, fine, fine_count, NULL, filtered, padded, NULL, NULL, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        samples[i] = (int16_t)CLAMP(rintf(filtered[MARGIN_SAMPLES + i]), INT16_MIN, INT16_MAX);
}

void md_add_drum(md_stream *drums, GBytes *sample, int rate_hz, int loop_bytes) {
    drum d = {g_bytes_get_data(sample, NULL), (int64_t)g_bytes_get_size(sample), 0};
    d.loop_bytes = MIN(loop_bytes, d.count);
    double pace = rate_hz / drums->rate_hz, chunk_samples = MD_CHUNK_BYTES * md_code_samples(drums);
    double loop_chunks = 0;
    if (d.loop_bytes) {
        double bytes = (double)d.loop_bytes * ceil(SHORTEST_LOOP_SAMPLES * pace / (double)d.loop_bytes);
        loop_chunks = round(bytes / pace / chunk_samples);
        pace = bytes / (loop_chunks * chunk_samples);
    }
    size_t head = (size_t)((double)(d.count - d.loop_bytes) / pace / chunk_samples + 1) * MD_CHUNK_BYTES;
    size_t count = head + (size_t)loop_chunks * MD_CHUNK_BYTES;
    int16_t *samples = add_sound(drums, count, head);
    resample_drum(&d, pace, samples, count * md_code_samples(drums));
    md_block_at(drums, (int)drums->blocks->len - 1)->level = ct_level_of_sample(samples[0]);
}
