// A console that runs a built driver as a game would. Each call returns its cycles, or -1 if the driver
// fails.
#pragma once

#include "build/machine.h"
#include "consoles/atari/program.h"

typedef struct {
    ct_machine base; // only if ct_machine_new has made it
    const ct_tia_program *program;
    ct_tia_machine machine;
} ct_tia_console;

extern const ct_machine_kind ct_tia_machine_kind;

// A console that is set up by this may be copied.
void ct_tia_console_init(ct_tia_console *console, const ct_tia_program *program);

// Songs, effects and entries are counted from 0, and -1 stops a song or an effect.
int ct_tia_start_song(ct_tia_console *console, int song);
int ct_tia_fire_effect(ct_tia_console *console, int effect, int channel);
int ct_tia_fire_if_idle(ct_tia_console *console, int effect);
int ct_tia_update(ct_tia_console *console);
// Describes the call that has just returned these cycles.
ct_call_result ct_tia_result(const ct_tia_console *console, int cycles);

// These do nothing unless a song has use for them.
void ct_tia_seed(ct_tia_console *console, int seed);
void ct_tia_set_intensity(ct_tia_console *console, int intensity);
void ct_tia_go_to(ct_tia_console *console, int entry);

// Gives the channel an effect whose step ends in the next update. `step` is a value of ct_step.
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
