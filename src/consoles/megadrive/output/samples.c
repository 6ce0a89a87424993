// Writes the sampled effects and the drums. They lie in the driver's data, as they must never be paged.
// docs/megadrive/format.md specifies the bytes.
#include "consoles/megadrive/image.h"

#include <math.h>

enum { EFFECT_SAMPLED = 3, MOST_FRAMES = INT16_MAX };

static void put_zeros(GByteArray *out, size_t count) {
    guint start = out->len;
    memset(g_byte_array_set_size(out, start + count)->data + start, 0, count);
}

static void put_granules(GByteArray *out, const md_image *image) {
    put_zeros(out, -(size_t)out->len % md_granule_bytes(image->mixer));
}

static void put_sample(GByteArray *out, size_t from, size_t to, size_t loop) {
    md_put_number(out, from, 4);
    md_put_number(out, to - from, 4);
    md_put_number(out, loop, 4);
}

// An effect's closing silence is the next one's opening silence.
void md_write_samples(GByteArray *out, md_image *image) {
    if (!md_mixes(image->mixer))
        return;
    guint start = out->len;
    put_granules(out, image);
    if (image->drums) {
        image->stored_drums = md_store(image->drums, image->mixer);
        image->stored_drums->place = out->len;
        g_byte_array_append(out, image->stored_drums->bytes->data, image->stored_drums->bytes->len);
    }
    if (image->mixer.effect_voices) {
        image->effect_places = g_new0(size_t, image->soundtrack->effects->len);
        put_zeros(out, MD_LEAD_IN_BYTES);
        for (int i = 0; i < (int)image->soundtrack->effects->len; i++) {
            const md_sampled_effect *effect = md_sampled_effect_at(image, i);
            if (!effect)
                continue;
            image->effect_places[i] = out->len - MD_LEAD_IN_BYTES;
            g_byte_array_append(out, effect->bytes, effect->count);
            put_granules(out, image);
            put_zeros(out, MD_LEAD_IN_BYTES);
        }
    }
    image->resident_bytes += out->len - start;
}

int md_sampled_effect_frames(const md_image *image, int number, ct_region region) {
    const md_sampled_effect *effect = md_sampled_effect_at(image, number);
    double pair_clocks = 2.0 * image->round * CT_MD_Z80_CLOCKS / MD_ROUND_SCALE;
    double frames = (double)effect->count * pair_clocks / ct_md_frame_clocks(region);
    return effect->loops ? -1 : (int)fmin(ceil(frames) + MD_STARTING_FRAMES, MOST_FRAMES);
}

void md_write_sampled_effect(GByteArray *out, const md_image *image, int number) {
    const md_sampled_effect *effect = md_sampled_effect_at(image, number);
    size_t from = image->effect_places[number], sound = from + MD_LEAD_IN_BYTES;
    size_t end = sound + effect->count + -effect->count % md_granule_bytes(image->mixer);
    md_put_number(out, EFFECT_SAMPLED << 8, 2);
    md_put_number(out, md_sampled_effect_frames(image, number, CT_NTSC), 2);
    md_put_number(out, md_sampled_effect_frames(image, number, CT_PAL), 2);
    if (effect->loops)
        put_sample(out, from, end, sound + effect->loop_from);
    else
        put_sample(out, from, end + MD_LEAD_IN_BYTES, 0);
}

void md_write_drum(GByteArray *out, const md_image *image, int first_span, bool loops) {
    const md_span *first = md_span_at(image->drums, first_span), *last = loops ? first + 1 : first;
    md_put_number(out, first->level, 2);
    put_sample(out, md_stored_place(image->stored_drums, first->from),
               md_stored_place(image->stored_drums, last->to),
               loops ? md_stored_place(image->stored_drums, last->from) : 0);
}
