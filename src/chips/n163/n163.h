// Namco's 163: up to eight voices that play 4-bit waves from a memory which they share with their registers.
//
//   level    the volume, from 1 to 15
//   pitch    18 bits, which rise with the note
//   unit     how many voices take turns, from 1 to 8; the same in every cell of a frame that sounds
//   patch    the samples that it plays, wherever they lie: a byte each, and a multiple of 4 up to 256
//   length   with CT_RESTART: the sample that it goes on from
//
// A silent voice is all zeros. The phase has three bytes, and a flag says that one is written: CT_RESTART for
// the whole samples, and the others for the two bytes of its fraction, which become 0. Cells have those flags
// only within a sound; after a silence a driver is free to write the phase or not.
#pragma once

#include "song/soundtrack.h"

extern const ct_chip ct_n163_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_n163_listening;
extern const struct ct_synth_kind ct_n163_synthesiser;
extern const struct tune_chip_reader ct_n163_score_reader;
extern const struct tune_chip_writer ct_n163_score_writer;
extern const struct ct_chip_editor ct_n163_editor;

enum { CT_N163_VOICES = 8, CT_N163_MAX_PITCH = (1 << 18) - 1, CT_N163_LOUDEST = 15 };
enum { CT_N163_MAX_SAMPLES = 256, CT_N163_TOP_SAMPLE = 15 };
enum { CT_N163_PLAIN_SAMPLES = 32 }; // in the waves that a score need not define
enum { CT_N163_FRACTION_BITS = 16 }; // of a phase, to which each of a voice's turns adds its pitch
enum { CT_N163_TURN_CYCLES = 15 };   // that each voice has the output for
// The flags for the bytes of the phase.
enum { CT_N163_NEW_PHASE_LOW = CT_RESWEEP, CT_N163_NEW_PHASE_MIDDLE = CT_RETUNE };
enum { CT_N163_NEW_PHASE = CT_N163_NEW_PHASE_LOW | CT_N163_NEW_PHASE_MIDDLE | CT_RESTART };

// The ports.
enum { CT_N163_DATA = 0x4800, CT_N163_CONTROL = 0xE000, CT_N163_ADDRESS = 0xF800 };
enum { CT_N163_MUTE = 0x40 };  // in CT_N163_CONTROL
enum { CT_N163_STEPS = 0x80 }; // in CT_N163_ADDRESS: it goes up after each access
// A voice's registers. The top six bits of CT_N163_PITCH_HIGH are 256 less the wave's length, and the first
// voice's CT_N163_VOLUME has the number of voices, less 1, in bits 4 to 6.
enum {
    CT_N163_PITCH_LOW,
    CT_N163_PHASE_LOW,
    CT_N163_PITCH_MIDDLE,
    CT_N163_PHASE_MIDDLE,
    CT_N163_PITCH_HIGH,
    CT_N163_PHASE_HIGH,
    CT_N163_WAVE_START,
    CT_N163_VOLUME,
    CT_N163_VOICE_BYTES
};
enum { CT_N163_RAM_BYTES = 128 };

// Where a voice's registers start in the memory.
static inline int ct_n163_voice_address(int voice) {
    return CT_N163_RAM_BYTES - CT_N163_VOICE_BYTES * (voice + 1);
}

// How many samples there is room for below the registers of so many voices.
static inline int ct_n163_room(int voices) {
    return 2 * ct_n163_voice_address(voices - 1);
}

// The memory as it takes writes, for the listener and the synthesiser.
typedef struct {
    uint8_t ram[CT_N163_RAM_BYTES];
    uint8_t address;
    bool is_muted;
} ct_n163_memory;

// Returns the address in the memory that has been written, or -1.
int ct_n163_store(ct_n163_memory *memory, int port, uint8_t value);

static inline int ct_n163_voice_count(const ct_n163_memory *memory) {
    return (memory->ram[CT_N163_RAM_BYTES - 1] >> 4 & 7) + 1;
}

// `place` counts samples, and wraps round.
static inline int ct_n163_sample(const ct_n163_memory *memory, int place) {
    return memory->ram[place / 2 % CT_N163_RAM_BYTES] >> (place % 2 * 4) & CT_N163_TOP_SAMPLE;
}

// These two take a voice's registers.
static inline int ct_n163_pitch(const uint8_t *voice) {
    return voice[CT_N163_PITCH_LOW] | voice[CT_N163_PITCH_MIDDLE] << 8 |
           (voice[CT_N163_PITCH_HIGH] & 3) << 16;
}

static inline int ct_n163_wave_samples(const uint8_t *voice) {
    return CT_N163_MAX_SAMPLES - (voice[CT_N163_PITCH_HIGH] & 0xFC);
}

// A pitch's note depends on the wave's length and on the number of voices. This gives the song equal
// temperament, in which A-3 is 440 Hz with a wave of CT_N163_SCALE_SAMPLES, as in FamiTracker.
enum { CT_N163_SCALE_SAMPLES = 16 };
void ct_n163_tune_for(ct_song *song, int voices);
// The same for as many voices as the song's first sound has, or for one if it has none yet.
void ct_n163_tune_equally(ct_song *song);
int ct_n163_first_voice_count(const ct_song *song);
// A note's pitch in equal temperament. It may not fit the chip.
int ct_n163_note_pitch(const ct_song *song, int note, int voices, int samples);
