// Konami's VRC7: six FM voices of two operators, with 15 built-in patches and one of the song's own.
//
//   level    15 less the attenuation; a level of 0 is quiet, but not silent
//   pitch    block << 9 | number, as $20+n and $10+n have them; the number is never 0
//   unit     the built-in patch, or 0 for the custom one; with CT_VRC7_KEY while the key is down, and after
//            that with CT_VRC7_SUSTAIN if the release is the slow one
//   patch    the custom patch's registers 0 to 7, if the voice plays it; the same in all such cells of a
//   frame
//
// CT_RESTART says that the key goes from up to down, though it may be up again at the frame's end.
//
// A released note keeps its cell, with CT_SOUNDS, for as long as it could still be heard (ct_vrc7_tail). A
// silent voice is all zeros: either that time is over, or its number is 0. So a driver can always silence a
// voice with a number of 0, and need not touch one whose tail has run out. Releases may ring on after a
// song's end. A cell that follows a silence without CT_RESTART was keyed while its number was 0; a driver may
// key it in that way beforehand, or else in the cell's frame.
#pragma once

#include "song/soundtrack.h"

extern const ct_chip ct_vrc7_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_vrc7_listening;
extern const struct ct_synth_kind ct_vrc7_synthesiser;
extern const struct tune_chip_reader ct_vrc7_score_reader;
extern const struct tune_chip_writer ct_vrc7_score_writer;
extern const struct ct_chip_editor ct_vrc7_editor;

enum { CT_VRC7_VOICES = 6, CT_VRC7_PATCH_BYTES = 8, CT_VRC7_LOUDEST = 15 };
enum { CT_VRC7_NUMBER_BITS = 9, CT_VRC7_MAX_NUMBER = 0x1FF, CT_VRC7_MAX_PITCH = 0xFFF };
// In the unit. The last two are also where $20+n has them.
enum { CT_VRC7_BUILT_IN = 0x0F, CT_VRC7_KEY = 0x10, CT_VRC7_SUSTAIN = 0x20 };

enum { CT_VRC7_TOP_BLOCK = 7, CT_VRC7_TOP_NOTE = 90, CT_VRC7_PHASE_BITS = 19 };
// In a patch's first two bytes, which are the modulator's and the carrier's.
enum { CT_VRC7_TREMOLO = 0x80, CT_VRC7_VIBRATO = 0x40, CT_VRC7_HOLDS = 0x20, CT_VRC7_SCALES_RATES = 0x10 };

// The built-in patches from 1 on, as scores spell them.
static const char *const CT_VRC7_PATCH_KEYS[] = {
    "buzzy-bell", "guitar", "wurly",      "flute", "clarinet", "synth",      "trumpet", "organ",
    "bells",      "vibes",  "vibraphone", "tutti", "fretless", "synth-bass", "sweep",   NULL};

extern const uint8_t CT_VRC7_PATCHES[CT_VRC7_BUILT_IN][CT_VRC7_PATCH_BYTES];

// The chip has a clock of its own, whatever the console's region, and makes a sample in every 72 cycles of
// it.
#define CT_VRC7_SAMPLE_HZ (3579545 / 72.0)

// The ports, and the CPU cycles that must pass after a write to each.
enum { CT_VRC7_ADDRESS = 0x9010, CT_VRC7_DATA = 0x9030 };
enum { CT_VRC7_ADDRESS_WAIT = 6, CT_VRC7_DATA_WAIT = 42 };
// The registers after those of the custom patch: one for testing the chip, and the first voice's.
enum { CT_VRC7_TEST = 0x0F };
enum { CT_VRC7_LOW = 0x10, CT_VRC7_HIGH = 0x20, CT_VRC7_MIX = 0x30, CT_VRC7_REGISTERS = 0x40 };

// The registers as they take writes, for the listener and the synthesiser.
typedef struct {
    uint8_t bytes[CT_VRC7_REGISTERS];
    uint8_t address;
} ct_vrc7_registers;

// Returns the voice whose key the write puts down, or -1.
int ct_vrc7_store(ct_vrc7_registers *registers, int port, uint8_t value);

static inline int ct_vrc7_pitch(const ct_vrc7_registers *registers, int voice) {
    return (registers->bytes[CT_VRC7_HIGH + voice] << 8 | registers->bytes[CT_VRC7_LOW + voice]) &
           CT_VRC7_MAX_PITCH;
}

// What is added to the phase in each sample, of which 1 << CT_VRC7_PHASE_BITS is a whole wave.
static inline int ct_vrc7_phase_step(int pitch) {
    return (pitch & CT_VRC7_MAX_NUMBER) << (pitch >> CT_VRC7_NUMBER_BITS);
}

// Halves a number that is too large for its block, and moves to the next, while there is one. The result may
// be above CT_VRC7_MAX_PITCH.
int ct_vrc7_fit_pitch(int block, int number);
// A note's number in a block, in equal temperament. It may be too large.
int ct_vrc7_note_number(int note, int block);

// Each C starts a block, as in FamiTracker.
static inline int ct_vrc7_usual_block(int note) {
    return MIN(note / 12 + 1, CT_VRC7_TOP_BLOCK);
}

// The rate at which a carrier dies away once its key is up.
int ct_vrc7_release_rate(bool is_sustained, const uint8_t *patch);

// A note's tail is an upper bound on its release. It starts at the first of these while the key is down, and
// loses the second at the end of each frame with the key up. The note is heard in a frame that starts with
// some left. `custom` is read only if the unit has no built-in patch.
int ct_vrc7_tail(const ct_song *song);
int ct_vrc7_tail_step(int unit, const uint8_t *custom);

// Gives the song equal temperament, in which A-3 is 440 Hz. A note that is too high for the chip gets a pitch
// above CT_VRC7_MAX_PITCH.
void ct_vrc7_tune_equally(ct_song *song);
