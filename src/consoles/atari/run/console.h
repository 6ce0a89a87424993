// A console that runs a built driver as a game would. Each call returns its cycles, or -1 if the driver
// fails.
#pragma once

#include "chips/tia/synth.h"
#include "consoles/atari/program.h"

typedef struct {
    const ct_tia_program *program;
    ct_tia_machine machine;
    ct_tia_synth *synth; // hears each write at its cycle; may be NULL
    long frame_start;
} ct_tia_console;

// A console without a synthesiser may be copied.
void ct_tia_console_init(ct_tia_console *console, const ct_tia_program *program, ct_tia_synth *synth);

// Songs, effects and entries are counted from 0, and -1 stops a song or an effect.
int ct_tia_start_song(ct_tia_console *console, int song);
int ct_tia_fire_effect(ct_tia_console *console, int effect, int channel);
int ct_tia_fire_if_idle(ct_tia_console *console, int effect);
// Updates the driver. With a synthesiser, that then runs to the end of a frame of so many lines.
int ct_tia_run_frame(ct_tia_console *console, int lines);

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
