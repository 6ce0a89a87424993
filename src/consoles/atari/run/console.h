// As much of an Atari 2600 as sound code needs: the CPU, its RAM, 4 KB of ROM and the sound registers.
#pragma once

#include "build/machine.h"
#include "consoles/atari/program.h"
#include "cpu/cpu6502.h"
#include "cpu/page_crossings.h"

// It may be copied. The calls that every console has go through `base`, where song -1 stops the music.
typedef struct {
    ct_machine base;
    const ct_tia_program *program;
    const uint8_t *rom; // the program's
    int rom_bytes;
    ct_cpu6502 cpu;
    uint8_t ram[CT_TIA_RAM_BYTES], registers[CT_TIA_REGISTERS];
    bool strayed; // an address was used that is not the program's, the stack's or a sound register

    // For the last call: the page boundaries that it would cross in other places, and those that it did
    // cross.
    ct_page_crossings crossings;
    int crossed;
} ct_tia_console;

extern const ct_machine_kind ct_tia_machine_kind;

// Its RAM is all zeros, as a game leaves it.
ct_tia_console ct_tia_new_console(const ct_tia_program *program);

// Calls a routine with noise in A and the flags. The cycles include the call and the return, and are -1 after
// a fault.
ct_call_result ct_tia_call(ct_tia_console *console, ct_tia_symbol routine, uint8_t x, uint8_t y);
ct_call_result ct_tia_update(ct_tia_console *console);

// In place of a channel, this asks for ct_play_if_idle.
enum { CT_TIA_IDLE_CHANNEL = -1 };
// Effects are counted from 0, and -1 stops the channel's.
ct_call_result ct_tia_fire_effect(ct_tia_console *console, int effect, int channel);

ct_call_result ct_tia_fire_bent_effect(ct_tia_console *console, int effect, int channel);
// The result's value is the cue. A build without cues gives 0.
ct_call_result ct_tia_take_cue(ct_tia_console *console);

// This bend takes every pitch beyond the chip's range, which is the driver's slowest case.
enum { CT_TIA_SLOWEST_BEND = INT8_MIN };
// Stores into ct_bend.
void ct_tia_set_bend(ct_tia_console *console, int channel, int bend);
// Marks the channel's effect as bent, with the slowest bend. Does nothing in a build without bends.
void ct_tia_bend_slowest(ct_tia_console *console, int channel);

// What a cell sounds like with a bend.
static inline ct_cell ct_tia_bent_cell(ct_cell cell, int bend) {
    if (cell.level)
        cell.pitch = CLAMP(cell.pitch - bend, 0, CT_TIA_PITCHES - 1);
    return cell;
}

// Gives the channel an effect whose step ends in the next update, with the slowest bend. `step` is a value of
// ct_step.
void ct_tia_end_step(ct_tia_console *console, int channel, int step);
// Exchanges ct_place with a game's own two bytes. Zeros pause the song, and a second exchange resumes it.
void ct_tia_swap_places(ct_tia_console *console, uint8_t places[CT_TIA_CHANNELS]);

bool ct_tia_has_effect(const ct_tia_console *console, int channel);
bool ct_tia_song_plays(const ct_tia_console *console);

static inline bool ct_tia_takes_both_channels(const ct_song *effect) {
    return ct_voices_used(effect, CT_TIA_CHANNELS) == (1 << CT_TIA_CHANNELS) - 1;
}

// The first voice of an effect's timeline that sounds, or 0 if neither does.
static inline int ct_tia_first_voice(const ct_song *effect) {
    return MAX(g_bit_nth_lsf(ct_voices_used(effect, CT_TIA_CHANNELS), -1), 0);
}
