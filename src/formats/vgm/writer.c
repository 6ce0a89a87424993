#include "formats/vgm/writer.h"

#include "base/bytes.h"
#include "formats/vgm/numbers.h"

#include <math.h>

enum { VERSION = 0x161, HEADER_BYTES = 0x100 };

typedef struct {
    const ct_vgm_source *source;
    GByteArray *writes;
    GArray *starts; // of guint: where each frame's writes begin
} logger;

static guint start_of(const logger *l, int frame) {
    return g_array_index(l->starts, guint, frame);
}

static bool write_alike(const logger *l, int a, int b) {
    guint size = start_of(l, a + 1) - start_of(l, a);
    return size == start_of(l, b + 1) - start_of(l, b) &&
           !memcmp(l->writes->data + start_of(l, a), l->writes->data + start_of(l, b), size);
}

static int64_t samples_before(const ct_soundtrack *soundtrack, int frame) {
    return llround((double)frame * CT_VGM_SAMPLE_HZ / ct_exact_hz(soundtrack->rate_hz, soundtrack->tick_us));
}

static void put_wait(GByteArray *out, int64_t samples) {
    if (samples == CT_VGM_SAMPLE_HZ / 60 || samples == CT_VGM_SAMPLE_HZ / 50)
        ct_put_number(out, samples == CT_VGM_SAMPLE_HZ / 60 ? CT_VGM_WAIT_60TH : CT_VGM_WAIT_50TH, 1);
    else
        ct_put_number(out, CT_VGM_WAIT | samples << 8, 3);
}

static void set_field(GByteArray *out, guint at, int64_t value) {
    for (int i = 0; i < 4; i++)
        out->data[at + i] = (uint8_t)(value >> 8 * i);
}

// The track, the game, the system and the author each have a place for Japanese too.
static void put_tags(GByteArray *out, const char *system, const ct_soundtrack *soundtrack) {
    const char *tags[] = {ct_soundtrack_track(soundtrack, 0)->name,
                          "",
                          soundtrack->title,
                          "",
                          system,
                          "",
                          soundtrack->author,
                          "",
                          "",
                          "cartune",
                          soundtrack->copyright};
    set_field(out, CT_VGM_TAGS_AT, out->len - CT_VGM_TAGS_AT);
    g_byte_array_append(out, (const uint8_t *)"Gd3 \0\1\0\0\0\0\0", 12);
    guint start = out->len;
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        g_autofree gunichar2 *units = g_utf8_to_utf16(tags[i], -1, NULL, NULL, NULL);
        for (const gunichar2 *unit = units; *unit; unit++)
            ct_put_number(out, *unit, 2);
        ct_put_number(out, 0, 2);
    }
    set_field(out, start - 4, out->len - start);
}

static GBytes *assemble(const logger *l, const ct_soundtrack *soundtrack, int frames, int loop_frames) {
    GByteArray *out = g_byte_array_new_take(g_malloc0(HEADER_BYTES), HEADER_BYTES);
    memcpy(out->data, "Vgm ", sizeof "Vgm ");
    for (int frame = 0; frame < frames; frame++) {
        if (frame == frames - loop_frames)
            set_field(out, CT_VGM_LOOP_AT, out->len - CT_VGM_LOOP_AT);
        g_byte_array_append(out, l->writes->data + start_of(l, frame),
                            start_of(l, frame + 1) - start_of(l, frame));
        put_wait(out, samples_before(soundtrack, frame + 1) - samples_before(soundtrack, frame));
    }
    ct_put_number(out, CT_VGM_END, 1);
    put_tags(out, l->source->system, soundtrack);
    set_field(out, CT_VGM_SIZE_AT, out->len - CT_VGM_SIZE_AT);
    set_field(out, CT_VGM_VERSION_AT, VERSION);
    set_field(out, CT_VGM_SAMPLES_AT, samples_before(soundtrack, frames));
    set_field(out, CT_VGM_LOOP_SAMPLES_AT,
              samples_before(soundtrack, frames) - samples_before(soundtrack, frames - loop_frames));
    set_field(out, CT_VGM_RATE_AT, soundtrack->rate_hz);
    set_field(out, CT_VGM_DATA_AT, HEADER_BYTES - CT_VGM_DATA_AT);
    for (size_t i = 0; i < G_N_ELEMENTS(l->source->fields) && l->source->fields[i].at; i++)
        set_field(out, l->source->fields[i].at, l->source->fields[i].value);
    return g_byte_array_free_to_bytes(out);
}

// A driver writes only what has changed, so its loop settles later than the song's; by the third pass it has.
GBytes *ct_write_vgm(const ct_vgm_source *source, const ct_soundtrack *soundtrack, int frames,
                     int loop_frames) {
    g_autoptr(GByteArray) writes = g_byte_array_new();
    g_autoptr(GArray) starts = g_array_new(false, false, sizeof(guint));
    logger l = {source, writes, starts};
    int end = frames + 2 * loop_frames;
    for (g_array_append_val(starts, writes->len); (int)starts->len <= end;
         g_array_append_val(starts, writes->len))
        source->play_frame(source->context, writes);
    while (end > frames && write_alike(&l, end - 1, end - 1 - loop_frames))
        end--;
    return assemble(&l, soundtrack, end, loop_frames);
}
