#include "model/nes_voices.h"

#include <math.h>

enum { A440_NOTE = 45, CLOCKS_A_PERIOD = 16 };

int ct_nes_unasked_clocks(const ct_cell *cells, ct_clock_rule rule) {
    int clocks = 0;
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++) {
        if (rule == CT_CLOCK_AT_SWEEPS && ct_nes_starts_sweep(&cells[voice]))
            clocks++;
        if (rule == CT_CLOCK_AT_NOTES && cells[voice].flags & CT_RESTART)
            clocks++;
    }
    return clocks;
}

bool ct_nes_is_shaped(const ct_timeline *timeline, int frame) {
    for (int voice = 0; voice < CT_NES_TONES; voice++)
        if (ct_timeline_cell(timeline, frame, voice)->flags & CT_SHAPED)
            return true;
    return false;
}

void ct_nes_tune_equally(ct_song *song) {
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        double clocks =
            ct_nes_clock_hz(song->region) / (CLOCKS_A_PERIOD * 440 * exp2((note - A440_NOTE) / 12.0));
        song->wave_clocks[note] = (float)clocks;
        song->scale[note] = lround(clocks - 1);
    }
}

void ct_nes_append_ending(ct_timeline *timeline, ct_position position, bool stops_samples) {
    ct_cell cells[CT_NES_VOICES] = {{0}};
    for (int frame = 0; stops_samples && frame < ct_timeline_frames(timeline); frame++)
        if (ct_timeline_cell(timeline, frame, CT_DPCM)->flags)
            cells[CT_DPCM].flags = CT_STOP | CT_LOAD;
    ct_timeline_append(timeline, cells, position);
    timeline->loops = false;
}
