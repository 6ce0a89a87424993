// Plays a track on the console's machine, and has the VGM writer log what the chips are given.
#include "build/log.h"

#include "formats/vgm/writer.h"
#include "song/path.h"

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

static GBytes *log_track(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack,
                         const ct_steering *steering, int frames, int loop_frames) {
    const ct_song *song = ct_soundtrack_track(soundtrack, 0);
    g_autoptr(ct_machine) machine = ct_machine_new(target->machine, build->program, soundtrack);
    ct_machine_reset(machine, 0);
    ct_vgm_log *log = ct_vgm_log_new(ct_machine_memory(machine));
    for (int number = 0; number < song->chip_count; number++) {
        const ct_chip *chip = song->chips[number]->kind;
        ct_vgm_log_add_chip(log, chip,
                            (int)(machine->kind->clock(soundtrack).hz / ct_chip_divider(target, chip)));
    }
    ct_performance p = ct_performance_start(machine, steering, (ct_write_sink){ct_vgm_log_write, log});
    g_autoptr(GArray) path = ct_song_path(song, steering, frames + 2 * loop_frames);
    // A driver writes only what has changed, so its writes repeat later than the song does. By the loop's
    // third pass they do.
    for (int frame = 0; frame < frames + 2 * loop_frames; frame++) {
        ct_performance_run_frame(&p);
        if (frame < (int)path->len)
            ct_vgm_log_drums(log, soundtrack, song, g_array_index(path, int, frame));
        ct_vgm_log_end_frame(log);
    }
    return ct_vgm_log_finish(log, target->vgm_system, soundtrack, frames, loop_frames);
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
    if (!ct_vgm_can_log(song, diags))
        return NULL;
    g_auto(ct_take) take;
    ct_take_init(&take, song, options, target->frame_seconds(soundtrack));
    int frames = song->flow ? (int)take.full_frames : ct_timeline_frames(&song->timeline);
    // The driver gives an effect's channels back in the frame after its last.
    if (song->is_effect && !song->timeline.loops)
        frames++;
    g_autoptr(GBytes) log = log_track(target, build, soundtrack, &take.steering, frames,
                                      ct_timeline_loop_frames(&song->timeline));
    return zipped ? zip(log) : g_steal_pointer(&log);
}
