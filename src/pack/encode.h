// Writes a program's envelopes and streams as bytes. docs/nes/format.md specifies them; a driver with other
// bytes for its envelopes writes those itself.
#pragma once

#include "pack/pack.h"

// The code of a pitch envelope's offset 0.
enum { CT_OFFSET_BIAS = 32 };

// The escapes of a level envelope, for commands and long timbres, take the codes of the longest loops. So a
// format that has any limits its `loop_bytes` to this.
enum { CT_LOOP_BYTES_WITH_ESCAPES = 29 };

// A timbre as a driver keeps it: with its nibbles swapped, so that a short one is ready for a register.
static inline uint8_t ct_timbre_byte(int timbre) {
    return (uint8_t)(timbre << 4 | timbre >> 4);
}

GByteArray *ct_encode_pool(const ct_pool *pool, ct_aspect aspect, const ct_format *format);
GByteArray *ct_encode_streams(const ct_program *program);

// Where a stream starts, in bytes from the first.
int ct_stream_offset(const ct_phrases *phrases, int stream);

// Lists the values of `kind` for the codes of the classes from `first` to `last`. A pair's class lies between
// those of its two kinds, so that both their tables can cover it. Returns the number of values.
int ct_list_code_values(const ct_program *program, ct_token_kind kind, int first, int last,
                        int values[CT_CODES]);
