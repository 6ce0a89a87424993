// A sound chip that exists only in tests, to show how little a new one takes. A test that wants it defines
// its own CT_CHIPS, which the linker then takes in place of the program's.
//
// It has eight voices, toy1 to toy8. A cell's pitch is 64 times the frequency in hertz, in 18 bits. Its level
// is linear, in 7 bits, and its patch is a wave of up to 32 bytes.
#pragma once

#include "song/soundtrack.h"

enum { TOY_CHANNELS = 8, TOY_TOP_PITCH = (1 << 18) - 1, TOY_LOUDEST = 127, TOY_PITCH_A_HZ = 64 };

// It is alone in `console toy`, and beside the 2A03 in `console nes`.
extern const ct_chip toy_chip;
