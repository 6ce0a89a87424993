// VGMs for the Mega Drive, written as scripts or at random.
#pragma once

#include "nes_logs.h"

#include "chips/ym2612/ym2612.h"

// A header with no commands, for add_to_vgm.
GByteArray *new_fm_vgm(void);
void add_fm_write(GByteArray *vgm, int address, int value);
// Any writes that a frame can hold, with drums. It may loop.
GByteArray *random_fm_vgm(guint32 seed, int frames);
