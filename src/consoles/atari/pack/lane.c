#include "consoles/atari/pack/lane.h"

const ct_cell *ct_tia_lane_cell(const ct_tia_lane *lane, int elapsed) {
    return ct_timeline_cell(lane->timeline, ct_timeline_frame_at(lane->timeline, elapsed), lane->channel);
}

ct_tia_sound ct_tia_lane_sound(const ct_tia_lane *lane, int elapsed) {
    const ct_cell *cell = ct_tia_lane_cell(lane, elapsed);
    return ct_tia_sound_of(cell->unit, cell->pitch, cell->level);
}

static bool repeats_after(const ct_tia_lane *lane, int period) {
    for (int frame = lane->start + period; frame < ct_timeline_frames(lane->timeline); frame++)
        if (ct_tia_lane_sound(lane, frame) != ct_tia_lane_sound(lane, frame - period))
            return false;
    return true;
}

// A timeline that ends stays on its last frame, which is a loop of one silence.
ct_tia_lane ct_tia_lane_of(const ct_timeline *timeline, int channel) {
    int frames = ct_timeline_frames(timeline);
    ct_tia_lane lane = {timeline, channel, timeline->loops ? timeline->loop_start : frames - 1, 1};
    while ((frames - lane.start) % lane.period || !repeats_after(&lane, lane.period))
        lane.period++;
    while (lane.start &&
           ct_tia_lane_sound(&lane, lane.start - 1) == ct_tia_lane_sound(&lane, lane.start - 1 + lane.period))
        lane.start--;
    if (lane.period == 1 && !ct_tia_lane_sound(&lane, lane.start))
        lane.period = 0;
    return lane;
}
