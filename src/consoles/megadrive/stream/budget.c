// Chooses each recording's bits and rate. With --max-bytes, that is the choice with the least noise that
// fits.
//
// Every track is tried, on excerpts, at each rate of the DAC's grid and each number of bits that the user has
// left open. That gives *offers* of so much noise for so many bytes, and taking one from each track is a
// knapsack problem. The bytes are only estimates, so the choice is then encoded and linked. If it is too
// large, or has much room to spare, the choice is made again with the real size to go by.
#include "consoles/megadrive/image.h"

#include <math.h>
#include <soxr.h>

enum {
    FEWEST_STEPS = 2,
    MOST_STEPS = 6,
    RATES = MOST_STEPS - FEWEST_STEPS + 1,
    MOST_BITS = 4,
    FEWEST_BITS = 2
};
enum { EXCERPTS = 48, EXCERPT_SAMPLES = 2048, FADE_SAMPLES = 64 };
// The knapsack counts bytes in so many parts of the whole.
enum { PARTS = 4096 };
// What the driver is taken to need until it has been linked.
enum { LIKELY_OTHER_BYTES = 5000 };
// After so many builds, the first that fits is taken.
enum { CAREFUL_BUILDS = 3 };

typedef struct {
    md_quality quality;
    int rate; // which of the rates that were tried
    double bytes, noise;
} offer;

typedef struct {
    md_image *image;
    int tracks;
    md_quality *asked; // by track
    md_mixer mixer;    // as it is at 4 bits and the highest rate
    int shared_round;  // likewise
    GPtrArray *offers; // by track, of arrays of offer; NULL for a track that is not a recording
} planner;

static int fixed_bits(const ct_song *track, const md_settings *settings) {
    if (track->is_effect || !md_is_recorded(track) || settings->has_deltas)
        return MOST_BITS;
    return track->bits ? track->bits : settings->bits;
}

// ---- Offers ----

// Returns stretches from all over the stream, end to end. Each is faded in and out, so that the joins do not
// count as high notes.
static GArray *take_excerpts(const md_stream *stream) {
    GArray *excerpts = CT_ARRAY_OF(float);
    size_t each = md_code_samples(stream), from = 0;
    size_t stride = MAX(stream->whole_bytes * each / EXCERPTS, EXCERPT_SAMPLES);
    for (int i = 0; i < (int)stream->blocks->len; i++) {
        const md_block *block = md_block_at(stream, i);
        size_t length = (block->to - block->from) * each;
        for (; from < length; from += stride) {
            size_t count = MIN(EXCERPT_SAMPLES, length - from);
            for (size_t at = 0; at < count; at++) {
                float fade = fminf((float)MIN(at, count - 1 - at) / FADE_SAMPLES, 1);
                CT_APPEND(excerpts, float, fade *(float)md_samples_at(stream, block->from)[from + at]);
            }
        }
        from -= length;
    }
    return excerpts;
}

static GArray *resample(const GArray *samples, double ratio) {
    GArray *result = g_array_set_size(CT_ARRAY_OF(float), (guint)ceil(samples->len * ratio));
    if (samples->len)
        soxr_oneshot(1, ratio, 1, samples->data, samples->len, NULL, result->data, result->len, NULL, NULL,
                     NULL, NULL);
    return result;
}

// The mean noise of a sample, in squared levels, once the excerpts are at `ratio` times their rate and have
// been encoded. What the lower rate cuts off counts too.
static double estimate_noise(const GArray *excerpts, double ratio, int bits) {
    g_autoptr(GArray) lowered = ratio < 1 ? resample(excerpts, ratio) : g_array_copy((GArray *)excerpts);
    g_autoptr(GArray) restored = ratio < 1 ? resample(lowered, 1 / ratio) : g_array_ref(lowered);
    double lost = 0;
    for (guint i = 0; i < MIN(excerpts->len, restored->len); i++) {
        double error =
            (g_array_index(excerpts, float, i) - g_array_index(restored, float, i)) / CT_LEVEL_STEP;
        lost += error * error;
    }
    g_autofree int16_t *samples = g_new(int16_t, lowered->len + 1);
    for (guint i = 0; i < lowered->len; i++)
        samples[i] = (int16_t)CLAMP(g_array_index(lowered, float, i), INT16_MIN, INT16_MAX);
    return lost / MAX(excerpts->len, 1) + ct_estimate_noise(samples, lowered->len, md_code_samples_of(bits));
}

// Cuts the track at this quality. The stream must be cleared even if that cannot be done.
static bool try_cutting(const planner *p, int track, md_quality quality, md_stream *stream, ct_diags *diags) {
    const md_image *image = p->image;
    md_stream_init(stream, image->soundtrack, &image->settings, ct_soundtrack_track(image->soundtrack, track),
                   quality.bits);
    md_mixer mixer = {.has_fm = p->mixer.has_fm, .code_lengths = 1 << md_code_samples(stream)};
    int round = 0;
    return md_share_rate(image->soundtrack, &image->settings, quality.rate_hz, &mixer, &round, diags) &&
           mixer.effect_voices >= p->mixer.effect_voices &&
           md_choose_rate(stream, quality.rate_hz, mixer, round, diags) && md_cut(stream, diags);
}

// The codes, about a byte for each block's table, and the tables.
static double estimate_bytes(const planner *p, const md_stream *stream) {
    if (stream->song->is_effect)
        return (double)stream->whole_bytes;
    ct_code_format format = md_choose_format(stream, md_song_table_pages(p->mixer));
    return (double)stream->whole_bytes * (1 + 0.75 / format.block_codes) +
           format.tables * format.code_samples * CT_TABLE_ROWS;
}

// The rates are tried from the highest down, and the first that can be cut stands for the true sound. A
// track that has no offer is left for the build to refuse.
static GArray *list_offers(const planner *p, int track) {
    const md_settings *settings = &p->image->settings;
    int own_bits = fixed_bits(ct_soundtrack_track(p->image->soundtrack, track), settings);
    int rates = settings->rate_hz || settings->verbatim ? 1 : RATES;
    int most_bits = own_bits ? own_bits : MOST_BITS, fewest_bits = own_bits ? own_bits : FEWEST_BITS;
    GArray *offers = CT_ARRAY_OF(offer);
    g_autoptr(GArray) excerpts = NULL;
    double top_hz = 0, seconds = 0, gain = md_likely_gain(p->image->soundtrack, settings);
    g_auto(ct_diags) unheard = {0};
    ct_diags_init(&unheard);
    for (int rate = 0; rate < rates; rate++) {
        for (int bits = most_bits; bits >= fewest_bits; bits--) {
            md_quality quality = {rates > 1 ? md_grid_rate_hz(FEWEST_STEPS + rate) : settings->rate_hz, bits};
            md_stream stream;
            bool can_be = try_cutting(p, track, quality, &stream, &unheard);
            if (can_be && !excerpts && md_load_alone(&stream, gain, &unheard)) {
                excerpts = take_excerpts(&stream);
                top_hz = stream.rate_hz;
                seconds = (double)stream.whole_bytes * md_code_samples(&stream) / top_hz;
            }
            if (can_be && excerpts) {
                double noise =
                    stream.keeps_bytes ? 0 : estimate_noise(excerpts, stream.rate_hz / top_hz, bits);
                CT_APPEND(offers, offer, quality, rate, estimate_bytes(p, &stream), noise * seconds);
            }
            md_stream_clear(&stream);
        }
    }
    return offers;
}

// ---- Choosing ----

typedef struct {
    md_quality *qualities; // by track
    double bytes, noise;   // of them all
} plan;

enum { ANY_RATE = -1 };

static void take_offer(plan *choice, int track, const offer *own) {
    choice->qualities[track] = own->quality;
    choice->bytes += own->bytes;
    choice->noise += own->noise;
}

static plan start_plan(const planner *p) {
    return (plan){.qualities = g_memdup2(p->asked, p->tracks * sizeof *p->asked)};
}

// Its bytes are infinite if some track has no offer at that rate.
static plan smallest_plan(const planner *p, int rate) {
    plan choice = start_plan(p);
    for (int track = 0; track < p->tracks; track++) {
        const GArray *offers = p->offers->pdata[track];
        offer least = {p->asked[track], .bytes = INFINITY};
        for (guint i = 0; offers && i < offers->len; i++) {
            const offer *own = &g_array_index(offers, offer, i);
            if ((rate == ANY_RATE || own->rate == rate) && own->bytes < least.bytes)
                least = *own;
        }
        if (offers)
            take_offer(&choice, track, &least);
    }
    return choice;
}

static int parts_of(const offer *own, double room) {
    return (int)fmin(ceil(own->bytes / room * PARTS), PARTS + 1);
}

// For each track in turn, finds the least noise that it and those before it can have in each number of parts.
// The plan's noise is infinite if nothing fits.
static plan best_plan(const planner *p, int rate, double room) {
    g_autofree uint8_t(*taken)[PARTS + 1] = g_malloc0_n(p->tracks, sizeof *taken);
    double noises[PARTS + 1] = {0};
    for (int track = 0; track < p->tracks; track++) {
        const GArray *offers = p->offers->pdata[track];
        for (int parts = PARTS; offers && parts >= 0; parts--) {
            double least = INFINITY;
            for (guint i = 0; i < offers->len; i++) {
                const offer *own = &g_array_index(offers, offer, i);
                int left = parts - parts_of(own, room);
                if ((rate == ANY_RATE || own->rate == rate) && left >= 0 &&
                    noises[left] + own->noise < least) {
                    least = noises[left] + own->noise;
                    taken[track][parts] = i;
                }
            }
            noises[parts] = least;
        }
    }
    plan choice = start_plan(p);
    choice.noise = isinf(noises[PARTS]) ? INFINITY : 0;
    for (int track = p->tracks - 1, parts = PARTS; track >= 0 && !isinf(choice.noise); track--) {
        const GArray *offers = p->offers->pdata[track];
        if (!offers)
            continue;
        const offer *own = &g_array_index(offers, offer, taken[track][parts]);
        take_offer(&choice, track, own);
        parts -= parts_of(own, room);
    }
    return choice;
}

// Returns the best plan that fits, or else the smallest, whose noise is then infinite.
static plan choose_plan(const planner *p, double room) {
    plan best = smallest_plan(p, p->shared_round ? 0 : ANY_RATE);
    best.noise = INFINITY;
    for (int rate = p->shared_round ? 0 : ANY_RATE; rate < (p->shared_round ? RATES : 0); rate++) {
        plan own = best_plan(p, rate, fmax(room, 1));
        if (isinf(own.noise)) {
            g_free(own.qualities);
            own = smallest_plan(p, rate);
            own.noise = INFINITY;
        }
        bool is_better = own.noise < best.noise || (isinf(best.noise) && own.bytes < best.bytes);
        g_free(is_better ? best.qualities : own.qualities);
        best = is_better ? own : best;
    }
    // The first track gives a shared rate, whatever it is itself.
    for (int track = 0; p->shared_round && track < p->tracks; track++)
        if (p->offers->pdata[track])
            best.qualities[0].rate_hz = best.qualities[track].rate_hz;
    return best;
}

// ---- Building ----

// Links a copy of the image. Its warnings are left to the real link.
static size_t measure_rom(const md_image *image, ct_diags *diags) {
    md_image copy = *image;
    guint old_messages = diags->list->len;
    bool is_linked = md_link(&copy, diags);
    md_clear_link(&copy);
    if (!is_linked)
        return 0;
    g_ptr_array_set_size(diags->list, (int)old_messages);
    return copy.code.to - copy.code.from + copy.data.to - copy.data.from + copy.stream_bytes.to -
           copy.stream_bytes.from;
}

// Encodes and links a plan, and returns its bytes, or 0 after an error. Messages of the last try are dropped.
static size_t try_plan(md_image *image, const plan *choice, guint old_messages, ct_diags *diags) {
    md_clear_encoding(image);
    g_ptr_array_set_size(diags->list, (int)old_messages);
    return md_encode_at(image, choice->qualities, diags) ? measure_rom(image, diags) : 0;
}

static bool is_same_plan(const planner *p, const plan *a, const plan *b) {
    return b->qualities && memcmp(a->qualities, b->qualities, p->tracks * sizeof *a->qualities) == 0;
}

// The share of the songs' codes that are stored, which --bpm makes less than all.
static double stored_share(const md_image *image) {
    double whole = 1, stored = 1;
    for (int song = 0; song < (int)image->streams->len; song++) {
        whole += (double)md_stream_at(image, song)->whole_bytes;
        stored += (double)md_stored_bytes(md_stream_at(image, song));
    }
    return stored / whole;
}

static bool fit_budget(const planner *p, ct_diags *diags) {
    size_t most = p->image->settings.max_bytes, bytes = 0;
    double room = fmin((double)most, MD_MOST_STREAM_BYTES) - LIKELY_OTHER_BYTES;
    guint old_messages = diags->list->len;
    plan built = {0};
    for (int builds = 1;; builds++) {
        plan choice = choose_plan(p, room);
        bool is_new = !is_same_plan(p, &choice, &built);
        g_free(built.qualities);
        built = choice;
        if (is_new)
            bytes = try_plan(p->image, &built, old_messages, diags);
        bool fits = bytes <= most;
        if (!bytes || (fits && (!is_new || builds >= CAREFUL_BUILDS)) || (!fits && isinf(built.noise)))
            break;
        // A plan that is too large is never offered again, so this ends.
        room =
            built.bytes + (fmin((double)most, MD_MOST_STREAM_BYTES) - (double)bytes) / stored_share(p->image);
    }
    g_free(built.qualities);
    if (bytes <= most)
        return bytes;
    const md_settings *settings = &p->image->settings;
    bool is_tied = settings->rate_hz || settings->bits || settings->verbatim || settings->has_deltas;
    return ct_error(diags,
                    "the soundtrack takes at least %zu bytes, and --max-bytes allows %zu; raise it, %sor "
                    "shorten the songs",
                    bytes, most, is_tied ? "leave the rate and the bits to it, " : "");
}

static void free_offers(void *offers) {
    if (offers)
        g_array_unref(offers);
}

bool md_encode(md_image *image, ct_diags *diags) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    const md_settings *settings = &image->settings;
    int tracks = ct_soundtrack_tracks(soundtrack);
    g_autofree md_quality *asked = g_new0(md_quality, tracks + 1);
    for (int track = 0; track < tracks; track++) {
        int bits = fixed_bits(ct_soundtrack_track(soundtrack, track), settings);
        asked[track] = (md_quality){settings->rate_hz, bits ? bits : MOST_BITS};
    }
    if (!settings->max_bytes || settings->is_draft)
        return md_encode_at(image, asked, diags);
    g_autoptr(GPtrArray) offers = g_ptr_array_new_with_free_func(free_offers);
    planner p = {image, tracks, asked, .mixer.has_fm = image->mixer.has_fm, .offers = offers};
    if (!md_share_rate(soundtrack, settings, settings->rate_hz, &p.mixer, &p.shared_round, diags))
        return false;
    for (int track = 0; track < tracks; track++) {
        ct_progress_report(settings->progress, "planning", track, tracks);
        g_ptr_array_add(
            offers, md_is_recorded(ct_soundtrack_track(soundtrack, track)) ? list_offers(&p, track) : NULL);
    }
    return fit_budget(&p, diags);
}
