// Chooses how many frames after its last note each lane reads its next.
#pragma once

#include "pack/loads.h"

// Returns true if the program's delays have changed.
bool ct_choose_delays(const ct_loads *loads);
