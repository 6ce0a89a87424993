// The TIA's channels in the studio's effect editor.
#include "song/editor.h"
#include "chips/tia/tia.h"

static bool read_step(const ct_cell *cell, int channel, ct_editor_step *step) {
    (void)channel;
    *step = (ct_editor_step){cell->level, cell->pitch, cell->unit};
    return true;
}

const ct_chip_editor ct_tia_editor = {.read_step = read_step};
