// Konami's VRC6, an expansion chip for the NES with two pulses and a saw: what a timeline's cells mean on it,
// and its registers.
//
//            level                                            pitch    unit
//   pulse    $9000: constant level (bit 7), duty and volume   period   CT_VRC6_HALTED, or 0
//   saw      $B000: what each step adds, 2 to 63              period   likewise
//
// A voice that can be heard has CT_SOUNDS, and any other is all zeros. CT_RESTART says that a sounding
// voice's phase starts again, which takes clearing its enable bit. A pulse at a constant level has no duty,
// pitch, unit or restart.
//
// $9003 can shift every period right by 4 or 8 bits; a cell has the period that results. It can also halt all
// three voices, and those that it holds still then have no pitch.
#pragma once

#include "chips/apu/apu.h"

extern const ct_chip ct_vrc6_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_vrc6_listening;
extern const struct ct_synth_kind ct_vrc6_synthesiser;
extern const struct tune_chip_reader ct_vrc6_score_reader;
extern const struct tune_chip_writer ct_vrc6_score_writer;
extern const struct ct_chip_editor ct_vrc6_editor;

enum { CT_VRC6_PULSE1, CT_VRC6_PULSE2, CT_VRC6_SAW, CT_VRC6_VOICES };

// Each voice has three registers, from its CT_VRC6_BASE + CT_VRC6_STRIDE * voice on.
enum { CT_VRC6_BASE = 0x9000, CT_VRC6_STRIDE = 0x1000, CT_VRC6_CLOCK_CONTROL = 0x9003 };
enum { CT_VRC6_CONTROL, CT_VRC6_LOW, CT_VRC6_HIGH, CT_VRC6_REGISTERS };
enum { CT_VRC6_CONSTANT = 0x80, CT_VRC6_VOLUME = 0x0F, CT_VRC6_SAW_RATE = 0x3F }; // in the level
enum { CT_VRC6_ENABLE = 0x80 };                                                   // in CT_VRC6_HIGH
enum { CT_VRC6_HALTED = 1 }; // in the unit, and in CT_VRC6_CLOCK_CONTROL
enum { CT_VRC6_MAX_PERIOD = 0xFFF, CT_VRC6_DUTY_SHIFT = 4 };
// The saw's output is the top five bits of the sum of six steps. That stays 0 below one rate, and wraps above
// the other.
enum { CT_VRC6_QUIETEST_SAW = 2, CT_VRC6_LOUDEST_CLEAN_SAW = 42 };

// A wave has so many steps, each of which lasts period + 1 CPU cycles.
enum { CT_VRC6_PULSE_STEPS = 16, CT_VRC6_SAW_STEPS = 14 };

// What the listener and the synthesiser both keep.
typedef struct {
    uint8_t voices[CT_VRC6_VOICES][CT_VRC6_REGISTERS];
    uint8_t clock_control;
} ct_vrc6_registers;

// Takes a write to one of the chip's ports. Returns the voice whose phase it resets, or -1.
int ct_vrc6_write(ct_vrc6_registers *registers, int address, uint8_t value);

// The period that a voice counts, after CT_VRC6_CLOCK_CONTROL's shift.
int ct_vrc6_period(const ct_vrc6_registers *registers, int voice);

// What the registers say of a voice, without CT_RESTART.
ct_cell ct_vrc6_cell(const ct_vrc6_registers *registers, int voice);

// Whether the voice has a wave, moving or halted.
static inline bool ct_vrc6_has_wave(const ct_cell *cell) {
    return cell->flags && !(cell->level & CT_VRC6_CONSTANT);
}

static inline bool ct_vrc6_has_pitch(const ct_cell *cell) {
    return ct_vrc6_has_wave(cell) && !cell->unit;
}

// Gives the chip equal temperament, in which A-3 is 440 Hz. The scale is the pulses', and equals the 2A03's;
// ct_note_pitch gives the saw's.
void ct_vrc6_tune_equally(ct_song *song);
