// Writes the bytes. The passes before have fixed every offset, so nothing is decided here.
#include "pack/encode.h"

// The first bytes of an envelope's ops. A value or a count of frames is added to most.
enum { LEVEL_TIMBRE = 0xD0, LEVEL_SHORT_COMMAND = 0xE0, LEVEL_COMMAND, LEVEL_LONG_TIMBRE };
enum { PITCH_ARPEGGIO = 0x60, PITCH_DELTA = 0xA0, PITCH_WAIT = 0xC0 };
enum { PITCH_ACTIONS = 0xDD, PITCH_LEAP = 0xDE, PITCH_RAW = 0xDF };

static void put(GByteArray *out, int value) {
    g_byte_array_append(out, &(uint8_t){value}, 1);
}

static void put_level(GByteArray *out, ct_op op, const ct_format *format) {
    int volume = ct_symbol_value(op.symbol) & 15, timbre = ct_symbol_timbre(op.symbol);
    int command = ct_symbol_command(op.symbol);
    if (ct_timbre_bytes(op.symbol) == 1)
        put(out, LEVEL_TIMBRE + timbre);
    else if (ct_timbre_bytes(op.symbol))
        g_byte_array_append(out, (uint8_t[]){LEVEL_LONG_TIMBRE, ct_timbre_byte(timbre)}, 2);
    if (command == CT_SHORT_COMMAND)
        put(out, LEVEL_SHORT_COMMAND);
    else if (command)
        g_byte_array_append(out, (uint8_t[]){LEVEL_COMMAND, command}, 2);
    if (op.frames == CT_MAX_DURATION)
        put(out, volume);
    else
        for (int left = op.frames; left > 0; left -= format->level_run_frames)
            put(out, MIN(left, format->level_run_frames) << 4 | volume);
}

// The last action's operand has the period's high bits.
static void put_raw_pitch(GByteArray *out, ct_symbol symbol) {
    int pitch = ct_symbol_value(symbol), last = ct_symbol_action(symbol, 0),
        first = ct_symbol_action(symbol, 1);
    if (last < 0)
        g_byte_array_append(out, (uint8_t[]){PITCH_RAW, pitch & 0xFF, pitch >> 8}, 3);
    else
        g_byte_array_append(out, (uint8_t[]){PITCH_ACTIONS, MAX(first, 0) & 0xFF, last, pitch & 0xFF}, 4);
}

static void put_pitch(GByteArray *out, ct_op op, const ct_format *format) {
    int value = ct_symbol_value(op.symbol), left = op.frames - 1;
    switch (ct_symbol_kind_of(op.symbol)) {
    case CT_OFFSET: put(out, CT_OFFSET_BIAS + value); break;
    case CT_ARPEGGIO: put(out, PITCH_ARPEGGIO + value); break;
    case CT_DELTA: put(out, PITCH_DELTA + value); break;
    case CT_LEAP: g_byte_array_append(out, (uint8_t[]){PITCH_LEAP, 128 + value}, 2); break;
    case CT_RAW: put_raw_pitch(out, op.symbol); break;
    default: left++; // CT_KEEP is all waiting
    }
    if (op.frames == CT_MAX_DURATION)
        put(out, PITCH_WAIT);
    else
        for (; left > 0; left -= format->pitch_wait_frames)
            put(out, PITCH_WAIT + MIN(left, format->pitch_wait_frames));
}

GByteArray *ct_encode_pool(const ct_pool *pool, ct_aspect aspect, const ct_format *format) {
    GByteArray *out = g_byte_array_new();
    for (int index = 0; index < (int)pool->entries->len; index++) {
        const ct_pool_entry *entry = &g_array_index(pool->entries, ct_pool_entry, index);
        if (aspect == CT_LEVELS)
            put_level(out, entry->op, format);
        else
            put_pitch(out, entry->op, format);
        if (entry->next >= 0 && entry->next <= index) // a loop is closed by its distance, which is negative
            put(out, g_array_index(pool->entries, ct_pool_entry, entry->next).offset - (int)out->len);
    }
    // A pitch envelope may run on, unheard, past its last op. It must not leave the pool.
    if (aspect == CT_PITCHES && out->len)
        put(out, PITCH_WAIT);
    return out;
}

// The distance is negative. A far call's code gives its high byte, so those codes count down from their last.
static void put_call(GByteArray *out, const ct_program *program, const ct_item *call) {
    const int *first = program->alphabet.first;
    int distance = ct_call_distance(&program->phrases, call);
    if (call->near) {
        put(out, first[CT_NEAR_CALL] + call->notes - 1);
    } else {
        put(out, first[CT_FAR_CALL + 1] - 1 - (distance - 1) / CT_PAGE_BYTES);
        put(out, call->notes);
    }
    put(out, -distance);
}

static void put_token(GByteArray *out, const ct_alphabet *alphabet, const ct_item *item) {
    ct_code_class code_class = ct_alphabet_class(alphabet, item);
    int value = ct_token_value(item->token);
    if (code_class == CT_ANY_LEVEL || code_class == CT_ANY_PITCH) {
        put(out, alphabet->first[code_class] + (value - 1) / CT_PAGE_BYTES);
        put(out, value - 1);
        return;
    }
    put(out, code_class == CT_ANY_DURATION ? alphabet->first[code_class]
                                           : ct_alphabet_code(alphabet, item->token));
    if (ct_alphabet_token_bytes(alphabet, item->token) == 2)
        put(out, value);
}

GByteArray *ct_encode_streams(const ct_program *program) {
    GByteArray *out = g_byte_array_new();
    for (int index = 0; index < (int)program->phrases.items->len; index++) {
        const ct_item *item = ct_phrases_item(&program->phrases, index);
        if (item->target >= 0)
            put_call(out, program, item);
        else
            put_token(out, &program->alphabet, item);
    }
    return out;
}

int ct_stream_offset(const ct_phrases *phrases, int stream) {
    int item = stream < (int)phrases->starts->len ? g_array_index(phrases->starts, int, stream) : G_MAXINT;
    return item < (int)phrases->items->len ? ct_phrases_item(phrases, item)->offset : phrases->bytes;
}

int ct_list_code_values(const ct_program *program, ct_token_kind kind, int first, int last,
                        int values[CT_CODES]) {
    const ct_alphabet *alphabet = &program->alphabet;
    int count = 0;
    for (int code = alphabet->first[first]; code < alphabet->first[last + 1]; code++)
        values[count++] = ct_token_value(ct_token_part(&program->phrases, alphabet->tokens[code], kind));
    return count;
}
