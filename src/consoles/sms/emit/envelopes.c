// Encodes the envelopes of the player of notes, as docs/sms-format.md specifies them. Those of levels are the
// NES's, turned into attenuations. Those of pitches have codes of their own.
#include "consoles/sms/plan/by_notes.h"

#include "base/bytes.h"

#include "pack/encode.h"

// The codes of drivers/sms/envelopes.s.
enum { LEVEL_JUMPS = 0xE0 };
enum { PITCH_ARPEGGIOS = 0x80, PITCH_WAITS = 0xC0, PITCH_LEAP = 0xDE, PITCH_RAW, PITCH_HOME };

// The chip takes attenuations.
static GByteArray *encode_levels(const ct_pool *pool, const ct_format *format) {
    GByteArray *out = ct_encode_pool(pool, CT_LEVELS, format);
    for (guint i = 0; i < out->len; i++)
        if (out->data[i] < LEVEL_JUMPS)
            out->data[i] ^= CT_PSG_LOUDEST;
    return out;
}

// `frames` is how long the code itself lasts; 0 is until the next note.
static void put_pitch_symbol(GByteArray *out, const ct_format *format, ct_symbol symbol, int frames) {
    int value = ct_symbol_value(symbol), change = frames << 4 | (value + format->delta_limit);
    switch (ct_symbol_kind_of(symbol)) {
    case CT_DELTA: ct_put_number(out, change, 1); break;
    case CT_ARPEGGIO: ct_put_number(out, PITCH_ARPEGGIOS + format->arpeggio_limit + value, 1); break;
    case CT_LEAP: ct_put_number(out, PITCH_LEAP | (value + 128) << 8, 2); break;
    case CT_RAW: ct_put_number(out, PITCH_RAW | value >> 4 << 8 | (value & 15) << 16, 3); break;
    default: // An offset is the note's own period for no time, and then a change.
        if (value)
            ct_put_number(out, (PITCH_HOME + 1) | change << 8, 2);
        else
            ct_put_number(out, frames ? PITCH_HOME + 1 + frames : PITCH_HOME, 1);
    }
}

static void put_pitch(GByteArray *out, const ct_format *format, ct_op op) {
    int own_frames = ct_own_frames(format, op.symbol), frames = MIN(op.frames, MAX(own_frames, 1));
    bool holds = op.frames == CT_MAX_DURATION;
    put_pitch_symbol(out, format, op.symbol, holds ? 0 : frames);
    if (holds && !own_frames)
        ct_put_number(out, PITCH_WAITS, 1);
    for (int left = holds ? 0 : op.frames - frames; left > 0; left -= format->pitch_wait_frames)
        ct_put_number(out, PITCH_WAITS + MIN(left, format->pitch_wait_frames), 1);
}

static GByteArray *encode_pitches(const ct_pool *pool, const ct_format *format) {
    GByteArray *out = g_byte_array_new();
    for (int index = 0; index < (int)pool->entries->len; index++) {
        const ct_pool_entry *entry = &g_array_index(pool->entries, ct_pool_entry, index);
        put_pitch(out, format, entry->op);
        if (entry->next >= 0 && entry->next <= index) {
            int back = (int)out->len - g_array_index(pool->entries, ct_pool_entry, entry->next).offset;
            ct_put_number(out, PITCH_ARPEGGIOS - back, 1);
        }
    }
    // An envelope may run on, unheard, past its last op. This stops it before it leaves the pool.
    if (out->len)
        ct_put_number(out, PITCH_WAITS, 1);
    return out;
}

GByteArray *ct_sms_encode_pool(const ct_pool *pool, ct_aspect aspect, const ct_format *format) {
    return aspect == CT_LEVELS ? encode_levels(pool, format) : encode_pitches(pool, format);
}
