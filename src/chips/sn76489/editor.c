// The SN76489's voices in the studio's effect editor.
#include "song/editor.h"
#include "chips/sn76489/psg.h"

// The noise's timbre has a bit for being periodic, and one for a period of its own in place of a fixed rate.
static bool read_step(const ct_cell *cell, int channel, ct_editor_step *step) {
    *step = (ct_editor_step){cell->level, cell->pitch, cell->unit};
    if (channel == CT_PSG_NOISE) {
        step->pitch = ct_psg_follows(cell) ? cell->pitch : cell->unit & CT_PSG_RATE;
        step->timbre = !(cell->unit & CT_PSG_WHITE) + 2 * ct_psg_follows(cell);
    }
    return true;
}

const ct_chip_editor ct_psg_editor = {.read_step = read_step};
