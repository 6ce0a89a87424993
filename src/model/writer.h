// Writes little-endian binary output.
#pragma once

#include <glib.h>
#include <stdint.h>

static inline void ct_put_number(GByteArray *out, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        g_byte_array_append(out, &(uint8_t){value >> 8 * i}, 1);
}
