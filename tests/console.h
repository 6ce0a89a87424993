// A built soundtrack on an emulated console, driven by the calls that a game would make.
#pragma once

#include "support.h"

#include "chips/apu/listener.h"
#include "consoles/nes/image.h"
#include "consoles/nes/run/chip_listeners.h"

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
} cartridge;

typedef struct {
    const ct_nes_image *image;
    ct_nes_machine machine;
    ct_apu_listener apu;
    ct_nes_listeners chips;
    ct_cell heard[CT_APU_VOICES]; // in the last frame
} console;

// Either text may be NULL.
void cartridge_load(cartridge *game, const char *songs, const char *effects);
void cartridge_build(cartridge *game, const char *songs, const char *effects, ct_build_options options);
void cartridge_clear(cartridge *game);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cartridge, cartridge_clear)

// Fills the RAM with `ram`, and calls ct_init.
void power_on(console *c, const cartridge *game, ct_region region, uint8_t ram);

// These return the routine's cycles.
int call(console *c, const char *routine, int a);
int call_x(console *c, const char *routine, int a, int x);
int update(console *c);

// Returns what the routine leaves in A.
int ask(console *c, const char *routine);

// Runs ct_update inside the call, after `steps` instructions. Returns false if the call was over by then.
bool call_interrupted(console *c, const char *routine, int a, int x, int steps);

// The cell that a track plays `elapsed` frames after its start.
const ct_cell *cell_of(const console *c, int track, int elapsed, int voice);
// Compares the level and the pitch that the last frame had.
void assert_heard(const console *c, int voice, const ct_cell *wanted);

// These run frames.
void expect_silence(console *c, int frames);
void expect_song(console *c, int song, int from, int to);
