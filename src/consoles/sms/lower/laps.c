// PSGlib's calls play a song for a number of laps. A lap ends where the song's file ends, closing silence
// included, and that is often not where the timeline ends: a loop is stored from where it starts to repeat
// exactly, and a song that ends is stored up to its last sound.
#include "consoles/sms/lower/fit.h"

#include "chips/sn76489/psg.h"

// Refitting to another rate may store a short loop several times over, to keep its tempo. The driver can
// count only laps of one length, so here each is rounded to whole frames.
static void keep_one_pass(ct_song *song) {
    int frames = song->timeline.loop_start + MAX(ct_sms_lap_frames(song), 1);
    ct_timeline_truncate(&song->timeline, frames);
    while (song->cues->len && g_array_index(song->cues, ct_cue, song->cues->len - 1).frame >= frames)
        g_array_set_size(song->cues, song->cues->len - 1);
}

// The marks are of no use in a score, which has none, or once a project has given the song another loop. At
// another rate they may have been rounded a frame apart.
static void fit_loop(ct_song *song) {
    if (song->retimed && ct_psg_settings_of(song)->full_frames &&
        ct_timeline_loop_frames(&song->timeline) > ct_sms_lap_frames(song) + 1)
        keep_one_pass(song);
    int loop_frames = ct_timeline_loop_frames(&song->timeline);
    if (ABS(ct_sms_lap_frames(song) - loop_frames) > 1 || ct_psg_settings_of(song)->full_frames < loop_frames)
        ct_psg_settings_of(song)->full_frames = ct_timeline_frames(&song->timeline);
    ct_psg_settings_of(song)->loop_mark = ct_psg_settings_of(song)->full_frames - loop_frames;
}

// A song that ends and yet has a loop mark loops over silence, so it is stored up to the end of a lap that is
// silent throughout. Any other starts again from its first frame.
static void fit_ending(ct_song *song) {
    ct_timeline *timeline = &song->timeline;
    int frames = ct_timeline_frames(timeline) - 1;
    if (ct_psg_settings_of(song)->loop_mark >= ct_psg_settings_of(song)->full_frames)
        ct_psg_settings_of(song)->loop_mark = 0;
    if (!ct_psg_settings_of(song)->loop_mark)
        ct_psg_settings_of(song)->full_frames = MAX(MAX(ct_psg_settings_of(song)->full_frames, frames), 1);
    int end = ct_psg_settings_of(song)->full_frames;
    if (ct_psg_settings_of(song)->loop_mark)
        end = ct_sms_next_lap_end(
            song, MAX(frames, ct_psg_sounding_frames(timeline) + ct_sms_lap_frames(song)) - 1);
    while (ct_timeline_frames(timeline) <= end)
        ct_psg_append_ending(timeline, ct_timeline_position(timeline, frames));
}

int ct_sms_next_lap_end(const ct_song *song, int tick) {
    if (tick < ct_psg_settings_of(song)->full_frames)
        return ct_psg_settings_of(song)->full_frames;
    return tick + ct_sms_lap_frames(song) -
           (tick - ct_psg_settings_of(song)->full_frames) % ct_sms_lap_frames(song);
}

int ct_sms_early_passes(const ct_song *song) {
    int ticks = ct_psg_settings_of(song)->full_frames - ct_timeline_frames(&song->timeline);
    return ticks > 0 ? (ticks - 1) / ct_sms_lap_frames(song) + 1 : 0;
}

void ct_sms_fit_laps(ct_song *song) {
    if (song->flow)
        return;
    if (song->timeline.loops)
        fit_loop(song);
    else
        fit_ending(song);
}
