// The mix check's model of how drivers/nes/expansion.s scales a level by the music's volume.
#include "consoles/nes/expansion/expansion.h"

#include "chips/apu/apu.h"

enum { WIDE_BITS = 0x3F, WIDE_TOP = 0x20, STEP_DB = 3, FULL_VOLUME = 15 };

int ct_nes_scale_nibble(const ct_cell *cell, int volume) {
    return (cell->level & ~15) | ct_apu_scale_volume(cell->level & 15, volume);
}

int ct_nes_scale_wide(const ct_cell *cell, int volume) {
    int level = cell->level & WIDE_BITS, unit = level & WIDE_TOP ? 4 : 2;
    return (cell->level & ~WIDE_BITS) | unit * ct_apu_scale_volume(level / unit, volume) | (level & 1);
}

int ct_nes_attenuation(int volume) {
    return (int)lround(20 * log10((double)FULL_VOLUME / volume) / STEP_DB);
}
