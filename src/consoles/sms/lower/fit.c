// Chooses the region that a Master System's or a Game Gear's data is for, and refits every track to that
// region's clock and frame rate.
#include "consoles/sms/image.h"

#include "build/timing.h"
#include "song/loop.h"

// ---- Laps ----
//
// PSGlib's calls play a song for a number of laps, so a driver that stands in for it must know where PSGlib
// would count one. That is where the song's file ends. The first lap runs from the start to there, and each
// later one from the file's loop mark.
//
// The timeline often ends elsewhere. A loop is stored only from where it first repeats exactly, so the
// timeline may jump back several times before the first lap is over. And a song that ends is stored only up
// to its last sound, without the silence that closes its file. The song's settings keep the file's two
// places, `full_frames` and `loop_mark`, and this makes them agree with the timeline.

// Refitting to another rate may store a short loop several times over, to keep its tempo. The driver can
// count only laps of one length, so here each is rounded to whole frames.
static void keep_one_pass(ct_song *song) {
    ct_song_truncate(song, song->timeline.loop_start + MAX(ct_sms_lap_frames(song), 1));
}

// A lap has to be as long as the timeline's loop. At another rate the two may have been rounded a frame
// apart. If they differ by more, as in a .tune or once a project has given the song another loop, the
// timeline's own end is taken for the file's.
static void fit_loop(ct_song *song) {
    ct_psg_settings *file = ct_psg_settings_of(song);
    if (song->retimed && file->full_frames &&
        ct_timeline_loop_frames(&song->timeline) > ct_sms_lap_frames(song) + 1)
        keep_one_pass(song);
    int loop_frames = ct_timeline_loop_frames(&song->timeline);
    if (ABS(ct_sms_lap_frames(song) - loop_frames) > 1 || file->full_frames < loop_frames)
        file->full_frames = ct_timeline_frames(&song->timeline);
    file->loop_mark = file->full_frames - loop_frames;
}

// A song that ends and yet has a loop mark loops over silence, so it is stored up to the end of a lap that is
// silent throughout. Any other starts again from its first frame.
static void fit_ending(ct_song *song) {
    ct_timeline *timeline = &song->timeline;
    ct_psg_settings *file = ct_psg_settings_of(song);
    int frames = ct_timeline_frames(timeline) - 1;
    if (file->loop_mark >= file->full_frames)
        file->loop_mark = 0;
    if (!file->loop_mark)
        file->full_frames = MAX(MAX(file->full_frames, frames), 1);
    int silent_lap_end = MAX(frames, ct_psg_sounding_frames(timeline) + ct_sms_lap_frames(song));
    int end = file->loop_mark ? ct_sms_next_lap_end(song, silent_lap_end - 1) : file->full_frames;
    while (ct_timeline_frames(timeline) <= end)
        ct_psg_append_ending(timeline, ct_timeline_position(timeline, frames));
}

int ct_sms_next_lap_end(const ct_song *song, int tick) {
    int first_end = ct_psg_settings_of(song)->full_frames, lap = ct_sms_lap_frames(song);
    return tick < first_end ? first_end : tick + lap - (tick - first_end) % lap;
}

int ct_sms_early_passes(const ct_song *song) {
    int ticks = ct_psg_settings_of(song)->full_frames - ct_timeline_frames(&song->timeline);
    return ticks > 0 ? (ticks - 1) / ct_sms_lap_frames(song) + 1 : 0;
}

// Gives a song that ends its closing silence back. Afterwards `full_frames` is where any song's first lap
// ends, and `loop_mark` where the others begin in its file. Call it before a change of rate, and again after
// it.
static void fit_laps(ct_song *song) {
    if (song->flow)
        return;
    if (song->timeline.loops)
        fit_loop(song);
    else
        fit_ending(song);
}

// ---- Regions ----

static void fit_all(ct_soundtrack *soundtrack, const ct_build_options *options, ct_region region, bool stereo,
                    ct_diags *diags) {
    soundtrack->region = region;
    soundtrack->rate_hz = ct_region_rate_hz(region);
    soundtrack->tick_us = 0;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_song *song = ct_soundtrack_track(soundtrack, track);
        bool has_laps = options->compat & CT_LIKE_PSGLIB && !song->is_effect;
        if (has_laps)
            fit_laps(song);
        ct_psg_fit_track(song, region, stereo, diags);
        if (has_laps)
            fit_laps(song);
    }
}

// A driver for both regions keeps the first track's frames, so that that track needs no resampling.
bool ct_sms_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    if (!ct_choose_timing(soundtrack, options, diags))
        return false;
    bool is_pal = options->region_choice == CT_REGION_AT_RUN_TIME
                      ? ct_soundtrack_track(soundtrack, 0)->rate_hz == ct_region_rate_hz(CT_PAL)
                      : soundtrack->region != CT_NTSC;
    fit_all(soundtrack, options, is_pal ? CT_PAL : CT_NTSC, false, diags);
    return true;
}

bool ct_gg_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    if (options->region != CT_NTSC)
        return ct_error(diags, "every Game Gear runs at 60 Hz on NTSC's clock; drop --region");
    fit_all(soundtrack, options, CT_NTSC, true, diags);
    return true;
}
