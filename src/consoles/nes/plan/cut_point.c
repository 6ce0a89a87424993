// Estimates what the tick that joins two parts would take, so that a song is cut where that has little else
// to do.
#include "consoles/nes/lower/bank.h"

// Rough cycles, which only have to rank the frames.
enum { LEVEL_CYCLES = 35, PITCH_CYCLES = 60, NOTE_CYCLES = 120, SOUNDING_CYCLES = 40 };

static int tick_cycles(const ct_lowered_song *song, int frame) {
    int cycles = 0;
    for (int before = MAX(frame - CT_MAX_DELAY, 0); before <= frame; before++) {
        cycles += ct_timeline_cell(&song->song->timeline, before, CT_DPCM)->flags ? NOTE_CYCLES : 0;
        for (int voice = 0; voice < CT_APU_TONES; voice++) {
            const ct_step *step = &song->steps[voice][before];
            cycles += step->mark >= CT_MARK_DOUBTFUL || step->action_count ? NOTE_CYCLES : 0;
        }
    }
    for (int voice = 0; frame && voice < CT_APU_TONES; voice++) {
        const ct_step *step = &song->steps[voice][frame];
        cycles += (step->volume != step[-1].volume || step->timbre != step[-1].timbre) * LEVEL_CYCLES;
        cycles += (step->pitch != step[-1].pitch) * PITCH_CYCLES;
    }
    return cycles;
}

// A sound that is cut in two needs envelopes of its own, which are also slow to read.
int ct_nes_join_cycles(const ct_lowered_song *song, int frame) {
    int cycles = tick_cycles(song, frame - 1);
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        const ct_step *step = &song->steps[voice][frame];
        cycles += !(step->flags & CT_STEP_SILENT) && step->mark != CT_MARK_NOTE ? SOUNDING_CYCLES : 0;
    }
    return cycles;
}
