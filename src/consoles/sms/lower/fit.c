// Chooses the region that a Master System's or a Game Gear's data is for, and refits every track to that
// region's clock and frame rate.
#include "consoles/sms/lower/fit.h"

#include "build/timing.h"

static void fit_all(ct_soundtrack *soundtrack, const ct_build_options *options, ct_region region, bool stereo,
                    ct_diags *diags) {
    soundtrack->region = region;
    soundtrack->rate_hz = ct_region_rate_hz(region);
    soundtrack->tick_us = 0;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_song *song = ct_soundtrack_track(soundtrack, track);
        bool has_laps = options->compat & CT_LIKE_PSGLIB && !song->is_effect;
        if (has_laps)
            ct_sms_fit_laps(song);
        ct_psg_fit_track(song, region, stereo, diags);
        if (has_laps)
            ct_sms_fit_laps(song);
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
