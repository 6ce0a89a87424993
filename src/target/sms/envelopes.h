// The bytes of the envelopes, as docs/sms-format.md specifies them.
#pragma once

#include "pack/pool.h"
#include "pack/spell.h"

GByteArray *ct_sms_encode_pool(const ct_pool *pool, ct_aspect aspect, const ct_format *format);
