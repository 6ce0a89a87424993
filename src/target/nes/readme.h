// The README of a game's folder: this build's files, calls and costs.
#pragma once

#include "target/nes/image.h"

GString *ct_nes_readme(const ct_nes_image *image, const ct_costs *costs);
