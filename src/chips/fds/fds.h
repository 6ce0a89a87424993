// The Famicom Disk System's sound: a wave of 64 samples, and a modulator that bends its pitch.
//
//              level                      pitch       unit                 length             patch
//   wave       gain | master volume << 6  $4082/3     $4080, if CT_SHAPED  the envelopes' rate  64 samples
//   modulator  gain, which is its depth   $4086/7     $4084, if CT_SHAPED  $4085, as it is set  32 steps
//
// A patch has a byte for each sample or step. A silent voice is all zeros, with these two exceptions, in
// which something runs on unheard and the cell has no CT_SOUNDS.
//
// A voice is CT_SHAPED while an envelope has its gain, heard or not. Its unit is then the register's byte
// with CT_FDS_ENVELOPE added, and its level has a gain only with CT_LOAD, which sets the gain that the
// envelope goes on from. While either voice is CT_SHAPED, the wave's `length` is $408A, or 0 if the envelopes
// are frozen by any means. A wave that is CT_SHAPED but not heard has a pitch of 0 and no patch.
//
// A modulator keeps its pitch and patch from when it starts to run with a fresh counter or table until it is
// first heard, since how far it has come by then can be heard. Without CT_SOUNDS its gain is 0. Wherever its
// pitch is 0 it must be stopped if it has been given a counter or table that has not been heard yet; it then
// has no patch, and sounds if its counter still bends the wave. Its counter and table may be set at any time
// since it last ran, up to the frame with the flag.
#pragma once

#include "song/soundtrack.h"

extern const ct_chip ct_fds_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_fds_listening;
extern const struct ct_synth_kind ct_fds_synthesiser;
extern const struct tune_chip_reader ct_fds_score_reader;
extern const struct tune_chip_writer ct_fds_score_writer;
extern const struct ct_chip_editor ct_fds_editor;

enum { CT_FDS_WAVE, CT_FDS_MODULATOR, CT_FDS_VOICES };
enum { CT_FDS_SAMPLES = 64, CT_FDS_TOP_SAMPLE = 63, CT_FDS_STEPS = 32, CT_FDS_TOP_STEP = 7 };
// A pitch is added to a phase in every cycle. The phase has so many bits for once through the wave or table.
enum { CT_FDS_PHASE_BITS = 22 };
enum { CT_FDS_MAX_PITCH = 0xFFF, CT_FDS_COUNTER_BITS = 0x7F };
// In the level. The wave is no louder above its full gain, so only CT_LOAD gives it more.
enum { CT_FDS_GAIN = 0x3F, CT_FDS_FULL_GAIN = 32, CT_FDS_MASTER_SHIFT = 6 };
enum { CT_FDS_ENVELOPE = 0x80, CT_FDS_RISES = 0x40, CT_FDS_ENVELOPE_SPEED = 0x3F }; // in the unit
enum { CT_FDS_USUAL_RATE = 0xE8 }; // of the envelopes, as the BIOS leaves it

// What a cell's events mean. Those marked * are given only if the voice also ran and was heard in the frame
// before; after a silence, a driver is free to make them or not.
enum {
    CT_FDS_NEW_TIMER = CT_NEW_RATE,  // either voice: the envelope's register is written
    CT_FDS_NEW_PHASE = CT_RESTART,   // * the wave: bit 7 of $4083 is set and cleared
    CT_FDS_NEW_WAVE = CT_RETUNE,     // * the wave: so is bit 7 of $4089, as another wave needs
    CT_FDS_NEW_TABLE = CT_RESTART,   // the modulator: all 32 steps are written, so it starts at the first
    CT_FDS_NEW_COUNTER = CT_RESWEEP, // the modulator: its counter is set to `length`
    CT_FDS_NEW_STEP = CT_RETUNE,     // * the modulator: bit 7 of $4087 is set and cleared, with no new table
};

// The events that a voice's cell can have, given the rest of it.
int ct_fds_possible_events(int voice, const ct_cell *cell);
// Takes all events out of a cell but those in `kept`, along with the values that belong to them.
void ct_fds_keep_events(int voice, ct_cell *cell, int kept);
// Takes out of a frame's cells whatever cannot be heard or cannot happen.
void ct_fds_settle_frame(ct_cell cells[CT_FDS_VOICES]);

// The registers.
enum { CT_FDS_ENABLE = 0x4023, CT_FDS_WAVE_RAM = 0x4040 };
enum { CT_FDS_VOLUME = 0x4080, CT_FDS_PITCH_LOW = 0x4082, CT_FDS_PITCH_HIGH };
enum { CT_FDS_DEPTH = 0x4084, CT_FDS_COUNTER, CT_FDS_SPEED_LOW, CT_FDS_SPEED_HIGH, CT_FDS_TABLE };
enum { CT_FDS_MASTER = 0x4089, CT_FDS_ENVELOPE_RATE };
enum { CT_FDS_SOUND_ON = 0x02 };                   // in CT_FDS_ENABLE
enum { CT_FDS_DIRECT = 0x80 };                     // in a gain's register: it has a gain, and no envelope
enum { CT_FDS_HALT = 0x80, CT_FDS_FREEZE = 0x40 }; // in a high byte; only the wave's has the second
enum { CT_FDS_WRITES_WAVE = 0x80 };                // in CT_FDS_MASTER

// The registers as they take writes, for the listener and the synthesiser.
typedef struct {
    uint8_t bytes[CT_FDS_ENVELOPE_RATE + 1 - CT_FDS_WAVE_RAM];
    bool is_off;
} ct_fds_registers;

// The state that the BIOS leaves.
void ct_fds_registers_init(ct_fds_registers *registers);
// Returns false if the chip ignores the write.
bool ct_fds_store(ct_fds_registers *registers, int address, uint8_t value);

static inline uint8_t ct_fds_register(const ct_fds_registers *registers, int address) {
    return registers->bytes[address - CT_FDS_WAVE_RAM];
}

// CT_FDS_VOLUME or CT_FDS_DEPTH.
static inline int ct_fds_gain_address(int voice) {
    return CT_FDS_VOLUME + 4 * voice;
}

// A voice's pitch, or 0 while it is halted.
int ct_fds_running_pitch(const ct_fds_registers *registers, int voice);
// $408A, or 0 while the envelopes are frozen.
int ct_fds_running_rate(const ct_fds_registers *registers);

// Gives the song equal temperament, in which A-3 goes through the wave or the table 440 times a second.
void ct_fds_tune_equally(ct_song *song);
