// VGMs for the NES, written as scripts or at random.
#pragma once

#include "support.h"

// A header with no commands.
GByteArray *new_nes_vgm(void);
void set_vgm_field(GByteArray *vgm, int at, uint32_t value);
// Words such as "00=BF" write a register, "+735" waits, "loop" marks the loop, and any other is a raw byte.
GByteArray *add_to_vgm(GByteArray *vgm, const char *script);
// Initialises the soundtrack, and returns the messages.
char *import_vgm_script(ct_soundtrack *soundtrack, const char *script);

// Any writes at all, with steps of the sweep unit and raw PCM in some. It lasts at least `frames`, and may
// loop.
GByteArray *random_nes_vgm(guint32 seed, int frames);
