// Chooses a song's table of delta pairs.
#pragma once

#include "codec/trellis.h"

// The passages need no bytes and no level. The table holds silence exactly, and gets from any level to any
// other within CT_LANDING_BYTES.
void ct_train_deltas(ct_delta_table *table, const ct_passage *passages, int count, ct_trellis_step *step,
                     ct_progress progress);
