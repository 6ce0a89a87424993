// Reads little-endian binary input. Past the end it returns zeros and sets `overrun`.
#include "base/bytes.h"

#include <string.h>

size_t ct_remaining(const ct_reader *in) {
    return in->size - in->pos;
}

const uint8_t *ct_take_bytes(ct_reader *in, size_t count) {
    if (count > ct_remaining(in)) {
        in->overrun = true;
        in->pos = in->size;
        return NULL;
    }
    in->pos += count;
    return in->bytes + in->pos - count;
}

ct_reader ct_take_reader(ct_reader *in, size_t count) {
    return (ct_reader){.bytes = ct_take_bytes(in, count), .size = count};
}

bool ct_accept(ct_reader *in, const char *text) {
    size_t length = strlen(text);
    return length <= ct_remaining(in) && memcmp(in->bytes + in->pos, text, length) == 0 &&
           ct_take_bytes(in, length);
}

void ct_skip_byte_order_mark(ct_reader *in) {
    ct_accept(in, "\xEF\xBB\xBF");
}

static uint32_t read_number(ct_reader *in, int size) {
    const uint8_t *bytes = ct_take_bytes(in, size);
    uint32_t value = 0;
    for (int i = 0; bytes && i < size; i++)
        value |= (uint32_t)bytes[i] << 8 * i;
    return value;
}

uint8_t ct_read_u8(ct_reader *in) {
    return read_number(in, 1);
}

int ct_read_s8(ct_reader *in) {
    return (int8_t)ct_read_u8(in);
}

int ct_read_u16le(ct_reader *in) {
    return (int)read_number(in, 2);
}

int ct_read_u24le(ct_reader *in) {
    return (int)read_number(in, 3);
}

int32_t ct_read_s32le(ct_reader *in) {
    return (int32_t)read_number(in, 4);
}

void ct_seek(ct_reader *in, size_t pos) {
    in->pos = 0;
    ct_take_bytes(in, pos);
}
