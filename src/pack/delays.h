// Chooses how many frames after its last note each lane reads its next, and which lanes lead: they set a
// note up in the frame before it sounds.
#pragma once

#include "pack/loads.h"

// Returns true if the program's delays or leads have changed.
bool ct_choose_delays(const ct_loads *loads);
