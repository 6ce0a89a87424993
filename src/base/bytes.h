// Reads and writes little-endian binary data.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A cursor over bytes that it does not own. Reading past the end gives zeros and sets `overrun`, so a parser
// can read a whole record and check once.
typedef struct {
    const uint8_t *bytes;
    size_t size, pos;
    bool overrun;
} ct_reader;

size_t ct_remaining(const ct_reader *in);
// Returns NULL if fewer than `count` bytes are left.
const uint8_t *ct_take_bytes(ct_reader *in, size_t count);
// The next `count` bytes, as a reader of their own.
ct_reader ct_take_reader(ct_reader *in, size_t count);
// Consumes `text` if it comes next, and returns whether it did.
bool ct_accept(ct_reader *in, const char *text);
// Consumes UTF-8's byte order mark, if it comes next.
void ct_skip_byte_order_mark(ct_reader *in);
uint8_t ct_read_u8(ct_reader *in);
int ct_read_s8(ct_reader *in);
int ct_read_u16le(ct_reader *in);
int ct_read_u24le(ct_reader *in);
int32_t ct_read_s32le(ct_reader *in);
// Moves to `pos`, or to the end if that is beyond it.
void ct_seek(ct_reader *in, size_t pos);

// Appends the low `bytes` bytes of `value`, lowest first.
static inline void ct_put_number(GByteArray *out, uint32_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        g_byte_array_append(out, &(uint8_t){value >> 8 * i}, 1);
}
