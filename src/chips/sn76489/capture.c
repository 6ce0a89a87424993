// Turns writes to the SN76489 into a timeline, and closes its loop. The caller plays the loop several times.
// The last pass, by which the chip's state has settled, is the one that is kept.
#include "chips/sn76489/capture.h"

#include "song/hints.h"
#include "song/loop.h"

void ct_psg_capture_init(ct_psg_capture *c, ct_song *song) {
    c->song = song;
    ct_psg_settings_of(song)->is_log = true;
    ct_psg_listener_init(&c->chip);
    ct_psg_tune_equally(song);
}

void ct_psg_capture_end_frame(ct_psg_capture *c) {
    ct_timeline *timeline = &c->song->timeline;
    ct_cell cells[CT_PSG_VOICES];
    ct_psg_listener_end_frame(&c->chip, cells);
    int now = ct_timeline_frames(timeline);
    ct_psg_settle_restart(&cells[CT_PSG_NOISE],
                          now ? ct_timeline_cell(timeline, now - 1, CT_PSG_NOISE) : &(ct_cell){0});
    ct_timeline_append(timeline, cells, (ct_position){0});
}

static void list_features(ct_song *song) {
    if (ct_psg_of(song)->clock_hz)
        g_ptr_array_add(song->features, g_strdup_printf("a clock of %d Hz", ct_psg_of(song)->clock_hz));
    if (ct_psg_longest_followed(song) >= 0)
        g_ptr_array_add(song->features, g_strdup("noise from tone 2"));
    if (ct_psg_uses_voice(song, CT_PSG_STEREO))
        g_ptr_array_add(song->features, g_strdup("stereo"));
}

void ct_psg_finish_frames(ct_song *song, bool loops) {
    ct_timeline *timeline = &song->timeline;
    int sounding = ct_psg_sounding_frames(timeline);
    timeline->loops = loops && sounding;
    ct_psg_settings_of(song)->full_frames = ct_timeline_frames(timeline);
    if (!timeline->loops)
        ct_timeline_truncate(timeline, sounding);
    ct_guess_hints(song);
    list_features(song);
    if (!timeline->loops)
        ct_psg_append_ending(timeline, (ct_position){0});
}

void ct_psg_capture_finish(ct_psg_capture *c, int period) {
    ct_timeline *timeline = &c->song->timeline;
    int frames = ct_timeline_frames(timeline);
    if (ct_psg_sounding_frames(timeline) <= frames - period) {
        ct_psg_finish_frames(c->song, false);
    } else {
        memcpy(ct_timeline_cell(timeline, frames - 2 * period, 0),
               ct_timeline_cell(timeline, frames - period, 0), sizeof(ct_cell) * CT_PSG_VOICES * period);
        ct_guess_hints(c->song);
        list_features(c->song);
        ct_loop_recording(timeline, period);
    }
    ct_psg_settings *settings = ct_psg_settings_of(c->song);
    // PSGlib's calls count passes from the file's own marks, wherever the timeline's loop has come to lie.
    settings->full_frames = frames - (CT_PSG_CAPTURE_PASSES - 1) * period;
    if (period)
        settings->loop_mark = settings->full_frames - period;
}
