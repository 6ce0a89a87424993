// The bytes of envelopes and streams, as docs/nes-format.md specifies them.
#pragma once

#include "pack/pack.h"

// The driver adds this to every entry of the period table.
enum { CT_NES_PERIOD_BIAS = 32 };

GByteArray *ct_nes_encode_pool(const ct_pool *pool, ct_aspect aspect);
GByteArray *ct_nes_encode_streams(const ct_program *program);
