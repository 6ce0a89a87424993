// Reads a song's speeds from the tracker's positions. See speeds.h.
#include "consoles/nes/lower/speeds.h"

// The driver's sums have no room for a higher speed. FamiTone2's songs stay under 32.
enum { DEFAULT_SPEED = 6, MAX_SPEED = 63 };

int ct_nes_own_speed(const ct_song *song, int frame) {
    int speed = ct_timeline_position(&song->timeline, frame).speed;
    return speed ? MIN(speed, MAX_SPEED) : DEFAULT_SPEED;
}

static bool sets_speed_after(const ct_song *song, int before, int frame) {
    ct_position from = ct_timeline_position(&song->timeline, before);
    ct_position to = ct_timeline_position(&song->timeline, frame);
    bool is_new_row = from.order != to.order || from.row != to.row;
    return (to.sets_speed && is_new_row) || ct_nes_own_speed(song, before) != ct_nes_own_speed(song, frame);
}

int ct_nes_new_speed(const ct_song *song, int frame) {
    const ct_timeline *timeline = &song->timeline;
    bool sets = frame > 0 && sets_speed_after(song, frame - 1, frame);
    if (timeline->loops && frame == timeline->loop_start)
        sets |= sets_speed_after(song, ct_timeline_frames(timeline) - 1, frame);
    return sets ? ct_nes_own_speed(song, frame) : 0;
}
