// A random NES soundtrack with effects, built with random options.
#pragma once

#include "console.h"

enum { RANDOM_SONGS = 2, RANDOM_EFFECTS = 5 };

void build_random_game(cartridge *game, guint32 seed);
// The same with expansion chips. Each has its turn in seven seeds, and the seventh mixes several in an NSF.
void build_random_chip_game(cartridge *game, guint32 seed);

// The regions that the game's driver plays in, from NTSC on.
int count_regions(const cartridge *game);
