// What a .tune does with the 2A03's tones, for another chip that has its pulses as its first two channels.
#pragma once

#include "chips/apu/apu.h"
#include "formats/tune/write/chip_writer.h"

enum { CT_APU_DECAY_SLOT = TUNE_OWN, CT_APU_LOOP_SLOT, CT_APU_LENGTH_SLOT };
enum { CT_APU_OFF = -1 }; // the default of the first and the last of those

// `unit` is what the length counter counts.
// clang-format off
#define CT_APU_DECAY_SETTINGS(channels)                                                                      \
    {"decay", CT_APU_DECAY_SLOT, channels, .high = 15},                                                      \
    {"loop", CT_APU_LOOP_SLOT, channels, .words = TUNE_SWITCH, .what = "on or off"}
#define CT_APU_LENGTH_SETTINGS(channels, unit)                                                               \
    {"length", CT_APU_LENGTH_SLOT, channels, 2, 254, .what = (unit), .read = ct_apu_read_length},            \
    {"length-code", CT_APU_LENGTH_SLOT, channels, .high = CT_APU_LENGTH_LOADS - 1}
// clang-format on

// Returns the load that makes the length counter count so far.
int ct_apu_read_length(tune_score *score, const tune_setting *setting, const char *text);

// The cell of a voice that has a note, for this tick.
ct_cell ct_apu_tick_tone(const tune_player *p, int channel);
// Whether an envelope or a counter of the hardware will end the note.
bool ct_apu_counts_down(const tune_voice *voice, int channel);
// A note that the hardware shapes cannot be joined halfway. So unless what led up to the section was really
// heard, the voice waits in silence for its next note.
void ct_apu_wait_for_note(const tune_player *p, int channel);

// Parts of a tune_chip_writer.
bool ct_apu_goes_on(const tune_column *c, int first, int frame);
void ct_apu_choose_note(const tune_column *c, tune_note *note, int first, int heard);
void ct_apu_read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values);
void ct_apu_describe_instrument(GString *out, const tune_note *note, int voice);
