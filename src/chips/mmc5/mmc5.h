// Nintendo's MMC5, an expansion chip for the NES with two more of the 2A03's pulses and an 8-bit output
// level: what a timeline's cells mean on it, and its registers.
//
//            level                    pitch
//   pulse    $5000                    period
//   PCM      $5011, with CT_LOAD
//
// A pulse's cells are those of a pulse of the 2A03 (apu.h) that has no sweep and is not smooth. So a move of
// the period's high byte restarts it without CT_RESTART, unless it is CT_SHAPED. The envelope and the length
// counter both run at 240 Hz, and nothing else clocks them. No period mutes a pulse.
//
// The PCM holds one load a frame, of 1 to 255. A frame with more is a recording, which is left out.
#pragma once

#include "chips/apu/apu.h"

extern const ct_chip ct_mmc5_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_mmc5_listening;
extern const struct ct_synth_kind ct_mmc5_synthesiser;
extern const struct tune_chip_reader ct_mmc5_score_reader;
extern const struct tune_chip_writer ct_mmc5_score_writer;
extern const struct ct_chip_editor ct_mmc5_editor;

enum { CT_MMC5_PULSE1, CT_MMC5_PULSE2, CT_MMC5_PCM, CT_MMC5_VOICES };
enum { CT_MMC5_PULSES = CT_MMC5_PCM };

// The pulses' registers and the status lie as the 2A03's do. The pulses are disabled at power-on.
enum {
    CT_MMC5_BASE = 0x5000,
    CT_MMC5_PCM_CONTROL = 0x5010,
    CT_MMC5_PCM_LEVEL = 0x5011,
    CT_MMC5_STATUS = 0x5015
};
enum { CT_MMC5_PCM_READS = 1 };  // in CT_MMC5_PCM_CONTROL: the level follows reads of ROM, and ignores writes
enum { CT_MMC5_MIN_PERIOD = 5 }; // shorter ones are above hearing

// What the listener and the synthesiser both keep of the PCM.
typedef struct {
    int level;
    bool reads; // as CT_MMC5_PCM_READS
} ct_mmc5_pcm;

// Takes a write to one of the PCM's two registers. Returns whether the level changes.
bool ct_mmc5_write_pcm(ct_mmc5_pcm *pcm, int address, uint8_t value);

// A pulse's cell, or silence if it is too high to hear. One whose envelope runs on is kept.
static inline ct_cell ct_mmc5_if_heard(ct_cell cell) {
    return cell.pitch >= CT_MMC5_MIN_PERIOD || cell.flags & CT_SHAPED ? cell : (ct_cell){0};
}

// Gives the chip the 2A03's equal temperament, in which A-3 is 440 Hz.
void ct_mmc5_tune_equally(ct_song *song);
