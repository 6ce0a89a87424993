// The 2A03's voices in the studio's effect editor.
#include "song/editor.h"
#include "chips/apu/apu.h"

static bool read_step(const ct_cell *cell, int channel, ct_editor_step *step) {
    *step = (ct_editor_step){.pitch = cell->pitch};
    if (cell->flags & CT_SOUNDS)
        step->volume = channel == CT_TRIANGLE ? 15 : cell->level & 15;
    if (channel == CT_NOISE) {
        step->pitch = cell->pitch & 15;
        step->timbre = (cell->pitch & CT_APU_NOISE_MODE) != 0;
    } else if (channel != CT_TRIANGLE) {
        step->timbre = cell->level >> 6;
    }
    return !(cell->flags & CT_SHAPED) && (channel != CT_DPCM || !cell->flags);
}

const ct_chip_editor ct_apu_editor = {.read_step = read_step};
