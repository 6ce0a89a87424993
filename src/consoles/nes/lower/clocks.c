// Decides who clocks the frame counter, which steps the chip's own envelopes, counters and sweeps.
//
// Some trackers clock it by hand, and the timeline says how often they do in each frame. Most of those clocks
// follow a rule, such as one whenever a sweep starts, which the driver can follow with no data. So each rule
// is tried. The clocks that it leaves over go into a lane, as the pitch of each step, and the rule that
// leaves that lane the fewest events wins.
#include "consoles/nes/lower/bank.h"

static bool makes_clock(ct_clock_rule rule, int action) {
    if (ct_nes_action_kind(action) == CT_NES_SWEEP_ACTION)
        return rule == CT_CLOCK_AT_SWEEPS && action & CT_APU_SWEEP_ON;
    return rule == CT_CLOCK_AT_NOTES;
}

static int unasked_clocks(const ct_lowered_song *track, int frame, ct_clock_rule rule) {
    int clocks = 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++)
        for (int i = 0; i < track->steps[voice][frame].action_count; i++)
            clocks += makes_clock(rule, track->steps[voice][frame].actions[i]) ? 1 : 0;
    return clocks;
}

// Returns how many events the lane has, or -1 if the rule makes a clock too many that would be heard.
static int lower_track(ct_lowered_song *track, ct_clock_rule rule) {
    const ct_song *song = track->song;
    ct_step *steps = track->steps[CT_FRAME_COUNTER];
    int events = 0;
    track->most_clocks = 0;
    for (int frame = 0, last = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        int clocks = ct_timeline_cell(&song->timeline, frame, CT_FRAME_COUNTER)->level -
                     unasked_clocks(track, frame, rule);
        bool heard = ct_apu_is_shaped(&song->timeline, frame);
        if (heard && clocks < 0 && !song->retimed)
            return -1;
        // Where none is heard, a song in five-step mode keeps up its clock in every frame, which saves
        // events.
        steps[frame].pitch = heard || !ct_apu_settings_of(song)->five_step ? MAX(clocks, 0) : MIN(last, 1);
        events += steps[frame].pitch != last ? 1 : 0;
        last = steps[frame].pitch;
        track->most_clocks = MAX(track->most_clocks, last);
    }
    return events;
}

ct_clock_rule ct_nes_lower_clocks(ct_lowered_song *tracks, int count) {
    ct_clock_rule best = CT_CLOCK_NEVER;
    int fewest = G_MAXINT;
    for (ct_lowered_song *track = tracks; track < tracks + count; track++)
        track->steps[CT_FRAME_COUNTER] = g_new0(ct_step, ct_timeline_frames(&track->song->timeline));
    for (ct_clock_rule rule = 0; rule < CT_CLOCK_RULES; rule++) {
        int events = 0;
        for (int track = 0; track < count && events >= 0; track++) {
            int own = lower_track(&tracks[track], rule);
            events = own < 0 ? -1 : events + own;
        }
        if (events >= 0 && events < fewest) {
            best = rule;
            fewest = events;
        }
    }
    for (int track = 0; track < count; track++)
        lower_track(&tracks[track], best);
    return best;
}
