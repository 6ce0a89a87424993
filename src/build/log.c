#include "build/log.h"

#include <gio/gio.h>

static GBytes *zip(GBytes *plain) {
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GZlibCompressor) gzip = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 9);
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));
    g_output_stream_write_all(stream, g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), NULL, NULL,
                              NULL);
    g_output_stream_close(stream, NULL, NULL);
    return g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(memory));
}

GBytes *ct_make_log(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack,
                    const ct_take_options *options, bool zipped, ct_diags *diags) {
    if (ct_soundtrack_tracks(soundtrack) > 1) {
        ct_error(
            diags,
            "a VGM holds one track, and there are %d; give one input, without --sfx, and choose a --track",
            ct_soundtrack_tracks(soundtrack));
        return NULL;
    }
    const ct_song *song = ct_soundtrack_track(soundtrack, 0);
    g_auto(ct_take) take;
    ct_take_init(&take, song, options, target->frame_seconds(soundtrack));
    int frames = song->flow ? (int)take.full_frames : ct_timeline_frames(&song->timeline);
    // The driver gives an effect's channels back in the frame after its last.
    frames += song->is_effect && !song->timeline.loops;
    g_autoptr(GBytes) log =
        target->log(build, soundtrack, &take.steering, frames, ct_timeline_loop_frames(&song->timeline));
    return zipped ? zip(log) : g_steal_pointer(&log);
}
