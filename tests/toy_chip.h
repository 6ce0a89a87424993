// A sound chip that exists only in tests, to show how little a new one takes. A test that wants it defines
// its own CT_CHIPS, which the linker then takes in place of the program's.
//
// It has eight voices, toy1 to toy8. A cell's pitch is 64 times the frequency in hertz, in 18 bits. Its level
// is linear, in 7 bits, and its patch is a wave of up to 32 bytes, whose middle is $80.
#pragma once

#include "song/soundtrack.h"

enum { TOY_CHANNELS = 8, TOY_TOP_PITCH = (1 << 18) - 1, TOY_LOUDEST = 127, TOY_PITCH_A_HZ = 64 };

// Each channel has these registers, from its number times TOY_REGISTERS on. The pitch's low byte comes first.
enum { TOY_PITCH, TOY_LEVEL = 3, TOY_WAVE_BYTES, TOY_WAVE, TOY_REGISTERS = TOY_WAVE + 32 };
// It makes a sample in each cycle of this clock.
enum { TOY_CLOCK_HZ = 96000 };

// It is alone in `console toy`, and beside the 2A03 in `console nes`.
extern const ct_chip toy_chip;
