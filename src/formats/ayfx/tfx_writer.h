// Writes an effect in the format of SFXplay.
#pragma once

#include "base/diag.h"
#include "song/soundtrack.h"

// The soundtrack must be one track for the SN76489; each of its frames becomes a record. Warns of what the
// format cannot hold. Returns NULL after an error.
GBytes *ct_write_tfx(const ct_soundtrack *soundtrack, ct_diags *diags);
