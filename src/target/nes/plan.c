// Decides how a soundtrack is held: in 32 KB with its samples if it can be, and otherwise in banks.
#include "target/nes/image.h"

#include "target/nes/source.h"

enum { FLAT_BYTES = CT_NES_VECTORS - CT_NES_ROM_BASE, VOLUME_BYTES = CT_NES_SAMPLE_WINDOW - CT_NES_ROM_BASE };
enum { MAX_PARTS = 255, MAX_BANKED_BYTES = 1 << 20 };

static void lower_songs(ct_nes_image *image) {
    image->songs = g_new0(ct_lowered_song, image->soundtrack->songs->len);
    for (int number = 0; number < (int)image->soundtrack->songs->len; number++) {
        ct_lowered_song *song = &image->songs[number];
        song->song = ct_soundtrack_song(image->soundtrack, number);
        for (int voice = 0; voice < CT_NES_TONES; voice++)
            song->steps[voice] = ct_nes_lower_tone(&song->song->timeline, voice);
        song->steps[CT_FRAME_COUNTER] = ct_nes_lower_clocks(&song->song->timeline, song->steps);
    }
}

// Adds a volume with these spans if they fit one. Otherwise returns the bytes that they would need.
static int try_volume(ct_nes_image *image, const ct_span *spans, int count, const ct_build_options *options) {
    ct_volume *volume = ct_volume_new(image->songs, spans, count);
    if (ct_volume_pack(volume, options->goal, image->room, options->progress)) {
        g_ptr_array_add(image->volumes, volume);
        return 0;
    }
    int bytes = ct_volume_bytes(volume);
    ct_volume_free(volume);
    return bytes;
}

// A loop that spans parts must start with one.
static void split_span(const ct_nes_image *image, ct_span span, int pieces, GArray *out) {
    const ct_timeline *timeline = &image->songs[span.song].song->timeline;
    bool holds_loop_start =
        timeline->loops && span.from < timeline->loop_start && timeline->loop_start < span.to;
    pieces = holds_loop_start ? 2 : MIN(pieces, span.to - span.from);
    for (int piece = 1, from = span.from; piece <= pieces; piece++) {
        int to = span.from + (int)((int64_t)(span.to - span.from) * piece / pieces);
        to = holds_loop_start && piece == 1 ? timeline->loop_start : to;
        g_array_append_vals(out, &(ct_span){span.song, from, to}, 1);
        from = to;
    }
}

// Takes spans from the front of `waiting`: as many as fit one volume, splitting one that is too large alone.
static bool fill_volumes(ct_nes_image *image, GArray *waiting, int known_bytes,
                         const ct_build_options *options) {
    int count = (int)waiting->len, parts = 0;
    while (waiting->len && parts + waiting->len <= MAX_PARTS) {
        ct_span *spans = &g_array_index(waiting, ct_span, 0);
        int bytes = known_bytes > image->room ? known_bytes : try_volume(image, spans, count, options);
        int pieces = MAX(2, 1 + (bytes + bytes / 8) / image->room);
        known_bytes = 0;
        if (bytes > MAX_BANKED_BYTES)
            return false;
        if (!bytes) {
            g_array_remove_range(waiting, 0, count);
            parts += count;
            count = MIN(count, (int)waiting->len);
        } else if (count > 1) {
            count = (count + pieces - 1) / pieces;
        } else {
            g_autoptr(GArray) smaller = g_array_new(false, false, sizeof(ct_span));
            split_span(image, *spans, pieces, smaller);
            g_array_prepend_vals(g_array_remove_index(waiting, 0), smaller->data, smaller->len);
        }
    }
    return !waiting->len;
}

bool ct_nes_image_plan(ct_nes_image *image, const ct_soundtrack *soundtrack, int reserve,
                       const ct_build_options *options, ct_diags *diags) {
    *image = (ct_nes_image){.soundtrack = soundtrack,
                            .volumes = g_ptr_array_new_with_free_func(ct_volume_free),
                            .reserve = reserve};
    lower_songs(image);
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(ct_span));
    for (int number = 0; number < (int)soundtrack->songs->len; number++)
        g_array_append_vals(
            spans,
            &(ct_span){number, 0, ct_nes_streamed_frames(&ct_soundtrack_song(soundtrack, number)->timeline)},
            1);

    ct_lay_out_samples(&image->samples, soundtrack->samples, 0);
    int sample_bytes = (int)image->samples.bytes->len, sample_room = CT_NES_VECTORS - CT_DPCM_BASE, bytes = 0;
    image->room = FLAT_BYTES - reserve - sample_bytes - CT_DPCM_ALIGN;
    if (sample_bytes <= sample_room &&
        !(bytes = try_volume(image, (ct_span *)spans->data, (int)spans->len, options)))
        return true;
    if (reserve && !bytes)
        return ct_error(
            diags,
            "the samples need %d bytes and a ROM holds %d; build an .nsf, or use fewer songs or samples",
            sample_bytes, sample_room);
    if (reserve && bytes <= image->room)
        return ct_error(
            diags,
            "the songs use more different DPCM notes than one driver can tell apart; build an .nsf, or "
            "choose songs with --track");
    if (reserve)
        return ct_error(diags,
                        "the songs need about %d bytes and a ROM without banks has room for %d; build an "
                        ".nsf, or choose songs "
                        "with --track",
                        bytes, image->room);

    image->banked = true;
    image->room = VOLUME_BYTES;
    ct_sample_layout_clear(&image->samples);
    ct_lay_out_samples(&image->samples, soundtrack->samples, CT_NES_BANK_BYTES);
    return fill_volumes(image, spans, bytes, options) ||
           ct_error(diags, "the songs need more than the 1 MB that an NSF holds; choose some with --track");
}

void ct_nes_image_clear(ct_nes_image *image) {
    for (guint number = 0; image->songs && number < image->soundtrack->songs->len; number++)
        for (int voice = 0; voice < CT_NES_VOICES; voice++)
            g_free(image->songs[number].steps[voice]);
    g_clear_pointer(&image->songs, g_free);
    g_clear_pointer(&image->volumes, g_ptr_array_unref);
    g_clear_pointer(&image->program.rom, g_byte_array_unref);
    ct_sample_layout_clear(&image->samples);
    ct_linked_clear(&image->fixed_bank);
}
