// The Sunsoft 5B, an expansion chip for the NES with a YM2149's three channels, which share one noise and one
// envelope: what a timeline's cells mean on it, and its registers.
//
//             level                        pitch                  unit
//   channel   volume, and the bits below   the tone's period
//   shared    the noise's period           the envelope's period  the envelope's shape, 8 to 15
//
// A channel that can be heard has CT_SOUNDS, and any other is all zeros. Its level's low five bits are its
// volume register; with CT_S5B_ENVELOPE the volume does not matter, and is 15. The next two say what the
// mixer lets through. Without the tone, it has no pitch.
//
// The shared voice has CT_SOUNDS and its level while a channel has the noise. It has CT_SHAPED, its pitch and
// its unit while a channel has the envelope. It has CT_RESTART, and those two as well, where the shape is
// written, even if no channel has the envelope yet. Only such a write changes the shape, but a loop, a flow
// or a stretch may lead to a frame with another shape and no CT_RESTART; the driver must then write it too.
#pragma once

#include "chips/apu/apu.h"

extern const ct_chip ct_s5b_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_s5b_listening;
extern const struct ct_synth_kind ct_s5b_synthesiser;
extern const struct tune_chip_reader ct_s5b_score_reader;
extern const struct tune_chip_writer ct_s5b_score_writer;
extern const struct ct_chip_editor ct_s5b_editor;

enum { CT_S5B_CHANNELS = 3, CT_S5B_SHARED = CT_S5B_CHANNELS, CT_S5B_VOICES };

// In a channel's level.
enum { CT_S5B_VOLUME = 0x0F, CT_S5B_ENVELOPE = 0x10, CT_S5B_NO_TONE = 0x20, CT_S5B_NOISE = 0x40 };
enum { CT_S5B_MAX_PERIOD = 0xFFF, CT_S5B_MAX_NOISE_PERIOD = 0x1F, CT_S5B_MAX_ENVELOPE_PERIOD = 0xFFFF };

// A register's number goes to the first port, and then its value to the second.
enum { CT_S5B_SELECT = 0xC000, CT_S5B_DATA = 0xE000 };
// The tones' periods come first, two bytes each. A set bit of the mixer turns a channel's tone off, and the
// bit three places higher its noise.
enum { CT_S5B_NOISE_PERIOD = 6, CT_S5B_MIXER, CT_S5B_FIRST_VOLUME };
enum { CT_S5B_ENVELOPE_PERIOD = 11, CT_S5B_SHAPE = 13, CT_S5B_REGISTERS };
// The bits of a shape. Shapes without the last equal one with it.
enum { CT_S5B_HOLDS = 1, CT_S5B_ALTERNATES = 2, CT_S5B_RISES = 4, CT_S5B_CONTINUES = 8 };

// A step lasts so many CPU cycles for each unit of its period. A tone's wave has two steps.
enum { CT_S5B_CYCLES_A_STEP = 16, CT_S5B_RAMP_STEPS = 32 };

// What the listener and the synthesiser both keep.
typedef struct {
    uint8_t selected;
    uint8_t values[CT_S5B_REGISTERS];
} ct_s5b_registers;

// Takes a write to one of the chip's ports. Returns whether it restarts the envelope.
bool ct_s5b_write(ct_s5b_registers *registers, int address, uint8_t value);

// What the registers say of the channels, the noise and the envelope, as cells have it.
ct_cell ct_s5b_channel(const ct_s5b_registers *registers, int channel);
int ct_s5b_period(const ct_s5b_registers *registers, int channel);
int ct_s5b_noise_period(const ct_s5b_registers *registers);
int ct_s5b_envelope_period(const ct_s5b_registers *registers);
int ct_s5b_shape(const ct_s5b_registers *registers);

// The first of a frame's channels that has this bit in its level, or -1.
int ct_s5b_first_with(const ct_cell *cells, int bit);

// A frame's shared cell: as much of `whole` as its channels, or the CT_RESTART of `whole`, let be heard.
ct_cell ct_s5b_shared_cell(const ct_cell *cells, ct_cell whole);

// Gives the chip the trackers' equal temperament, in which it sounds an octave below a pulse: A-4 is 440 Hz.
void ct_s5b_tune_equally(ct_song *song);
