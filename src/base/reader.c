// Reads little-endian binary input. Past the end it returns zeros and sets `overrun`.
#include "base/bytes.h"

#include <string.h>

size_t ct_remaining(const ct_reader *in) {
    return in->size - in->pos;
}

const uint8_t *ct_take(ct_reader *in, size_t count) {
    if (count > ct_remaining(in)) {
        in->overrun = true;
        in->pos = in->size;
        return NULL;
    }
    in->pos += count;
    return in->bytes + in->pos - count;
}

bool ct_accept(ct_reader *in, const char *text) {
    size_t length = strlen(text);
    return length <= ct_remaining(in) && memcmp(in->bytes + in->pos, text, length) == 0 &&
           ct_take(in, length);
}

void ct_skip_byte_order_mark(ct_reader *in) {
    ct_accept(in, "\xEF\xBB\xBF");
}

uint8_t ct_read_u8(ct_reader *in) {
    const uint8_t *byte = ct_take(in, 1);
    return byte ? *byte : 0;
}

int ct_read_s8(ct_reader *in) {
    return (ct_read_u8(in) ^ 0x80) - 0x80;
}

int32_t ct_read_s32le(ct_reader *in) {
    const uint8_t *bytes = ct_take(in, 4);
    return bytes ? (int32_t)(bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24) : 0;
}

int ct_read_u16le(ct_reader *in) {
    const uint8_t *bytes = ct_take(in, 2);
    return bytes ? bytes[0] | bytes[1] << 8 : 0;
}

void ct_seek(ct_reader *in, size_t pos) {
    in->pos = 0;
    ct_take(in, pos);
}
