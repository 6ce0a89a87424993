// The frame counter: which clocks the driver makes unasked, and which are left to a lane.
#include "consoles/nes/lower/bank.h"

static int unasked_clocks(const ct_lowered_song *track, int frame, ct_clock_rule rule) {
    int clocks = 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++) {
        const ct_step *step = &track->steps[voice][frame];
        for (const uint16_t *action = step->actions; action < step->actions + step->action_count; action++)
            clocks += *action >> 8 == CT_NES_SWEEP_ACTION ? rule == CT_CLOCK_AT_SWEEPS && *action & 0x80
                                                          : rule == CT_CLOCK_AT_NOTES;
    }
    return clocks;
}

// Where nothing hears the clocks, a song that has them in every frame keeps them up. Returns the lane's
// events, or -1 if the rule makes a clock too many.
static int lower_track(const ct_lowered_song *track, ct_clock_rule rule) {
    const ct_song *song = track->song;
    ct_step *steps = track->steps[CT_FRAME_COUNTER];
    int events = 0;
    for (int frame = 0, last = 0; frame < ct_timeline_frames(&song->timeline); last = steps[frame++].pitch) {
        int clocks = ct_timeline_cell(&song->timeline, frame, CT_FRAME_COUNTER)->level -
                     unasked_clocks(track, frame, rule);
        bool heard = ct_apu_is_shaped(&song->timeline, frame);
        if (heard && clocks < 0 && !song->retimed)
            return -1;
        steps[frame].pitch = heard || !ct_apu_settings_of(song)->five_step ? MAX(clocks, 0) : MIN(last, 1);
        events += steps[frame].pitch != last;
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
