// Defines the symbols that cut the driver to fit.
#pragma once

#include "target/nes/needs.h"

// Those that hold throughout.
void ct_nes_define_driver(GString *out, const ct_nes_image *image, const ct_nes_needs *needs);
// Those of one player.
void ct_nes_define_player(GString *out, const ct_nes_image *image, const ct_volume *volume);
