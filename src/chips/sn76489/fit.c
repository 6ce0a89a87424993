// Brings a track for the SN76489 to the clock and the rate of a region.
#include "chips/sn76489/psg.h"

#include "song/retime.h"

#include <math.h>

static void retime(ct_song *song, int rate_hz, ct_diags *diags) {
    ct_psg_settings *settings = ct_psg_settings_of(song);
    settings->full_frames = (int)lround((double)settings->full_frames * rate_hz / song->rate_hz);
    settings->loop_mark = (int)lround((double)settings->loop_mark * rate_hz / song->rate_hz);
    ct_retime_or_warn(song, rate_hz, "lengthen such notes, or build for 60 Hz", diags);
    // The voices have moved apart by up to a frame, and a noise that follows tone 2 must have its pitch.
    ct_psg_follow_tone2(&song->timeline, 0);
}

static void centre(ct_song *song, ct_diags *diags) {
    int frame = ct_psg_first_panned_frame(&song->timeline);
    if (frame >= 0) {
        int channel = g_bit_nth_lsf(ct_psg_panned_channels(&song->timeline, frame), -1);
        const char *text = "the stereo is lost, as only the Game Gear (--target gg) has any";
        ct_warn_once(diags, &(bool){false}, song,
                     (ct_loss){"writes", text, frame, ct_psg_voice_name(channel)});
    }
    ct_psg_centre(&song->timeline);
}

// Drops the silence at an effect's end, so that it gives its channels back as soon as it can.
static void trim_effect(ct_song *effect, ct_diags *diags) {
    ct_timeline *timeline = &effect->timeline;
    int frames = ct_timeline_frames(timeline);
    ct_position last = ct_timeline_position(timeline, frames - 1);
    ct_psg_settings_of(effect)->full_frames =
        MAX(ct_psg_settings_of(effect)->full_frames, timeline->loops ? frames : frames - 1);
    frames = ct_psg_sounding_frames(timeline);
    if (timeline->loops && frames > timeline->loop_start)
        return;
    ct_timeline_truncate(timeline, frames);
    ct_psg_append_ending(timeline, last);
    if (!frames)
        ct_warn_at(diags, ct_place_of(effect, 0), "effect",
                   "effect \"%s\" never sounds, so it takes no channel", effect->name);
}

void ct_psg_fit_track(ct_song *song, ct_region region, bool stereo, ct_diags *diags) {
    int rate_hz = ct_region_rate_hz(region);
    ct_diags_set_file(diags, song->file);
    if (song->rate_hz != ct_region_rate_hz(CT_NTSC) && song->rate_hz != ct_region_rate_hz(CT_PAL))
        ct_warn_at(
            diags, ct_place_of(song, 0), "rate",
            "%s \"%s\" ticks at %d Hz and is refitted to %d, which keeps its tempo but moves notes by up "
            "to a frame",
            ct_song_kind(song), song->name, song->rate_hz, rate_hz);
    if (!stereo || (song->is_effect && ct_psg_first_panned_frame(&song->timeline) < 0))
        centre(song, diags);
    if (song->rate_hz != rate_hz || song->tick_us)
        retime(song, rate_hz, diags);
    ct_psg_retune(song, region, diags);
    if (song->is_effect)
        trim_effect(song, diags);
}
