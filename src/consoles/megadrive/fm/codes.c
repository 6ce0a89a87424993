// Gives each token its bytes. The tables of drivers/megadrive/fm_lanes.s have the same codes.
#include "consoles/megadrive/fm/tokens.h"

enum {
    ANY_WAIT = 0x80, // followed by a code for each short wait
    SHORT_WAITS = 10,
    IDLE = MD_CODE_END + 1,
    DURATION,
    BEND,
    LEVEL_STEP,                                  // a code for each step but 0
    ADD_LEVEL = LEVEL_STEP + 2 * MD_LEVEL_STEPS, // likewise
    NOISE = ADD_LEVEL + 2 * MD_LEVEL_STEPS,      // the PSG's only one from here on

    LEVEL = NOISE,
    RELEASE, // a code for each short wait, from none
    SHORT_RELEASES = 4,
    ANY_RELEASE = RELEASE + 1 + SHORT_RELEASES,
    KEYS,
    PAN, // three codes
    SIDES = PAN + 3,
    PITCH,
    PATCH,
    ANY_PATCH,
    REGISTER,
    OPERATOR_LEVEL, // three codes; operator 4 takes REGISTER
    OPERATOR_BEND = OPERATOR_LEVEL + 3,
    OPERATOR_PITCH = OPERATOR_BEND + 3,
    SHARED = OPERATOR_PITCH + 3, // a code each for the LFO, the mode, the DAC and a cue
    DRUM = SHARED + 4,
    ANY_DRUM,
    NEXT_LEVEL,
    CODES_END
};
_Static_assert(ANY_WAIT + 1 + SHORT_WAITS == (int)MD_CODE_ENTRY && CODES_END <= 0x100,
               "the codes must fit a byte");
_Static_assert(MD_LEVEL_STEP < (CT_END + 1) << (16 - MD_VALUE_BITS), "these must be tokens that wait");

// In an entry, and in the PSG's codes below ANY_WAIT.
enum { IS_PITCH = 0x4000, PSG_SLIDE = 0x60 };

static md_spelling one(int code) {
    return (md_spelling){{code}, 1, MD_NO_ENTRY};
}

static md_spelling two(int code, int operand) {
    return (md_spelling){{code, operand}, 2, code << 8 | (uint8_t)operand};
}

static md_spelling three(int code, int word) {
    return (md_spelling){{code, word >> 8, word}, 3, code == MD_CODE_WORD ? word : MD_NO_ENTRY};
}

static md_spelling level_step(int first_code, int8_t step) {
    return one(first_code + MD_LEVEL_STEPS + step - (step > 0));
}

static md_spelling spell_register(int place, int value) {
    int op = place - MD_LEVEL_ROW;
    return op >= 0 && op < 3 ? two(OPERATOR_LEVEL + op, value) : three(REGISTER, place << 8 | value);
}

// The driver counts ticks in twos.
md_spelling md_spell(ct_token token, bool is_psg) {
    int op = md_op_of(token), value = md_value_of(token);
    switch (op) {
    case MD_WAIT: return value <= SHORT_WAITS ? one(ANY_WAIT + value) : two(ANY_WAIT, 2 * value);
    case MD_IDLE: return one(IDLE);
    case MD_NOTE: return three(MD_CODE_WORD, value);
    case MD_DRUM: return value <= UINT8_MAX ? two(DRUM, value) : three(ANY_DRUM, value);
    case MD_RELEASE: return value <= SHORT_RELEASES ? one(RELEASE + value) : two(ANY_RELEASE, 2 * value);
    case MD_HELD_VOLUME: return one(value);
    case MD_LEGATO: return three(MD_CODE_WORD, IS_PITCH | value);
    case MD_SLIDE: return one((is_psg ? PSG_SLIDE : MD_FM_SLIDES) + (int8_t)value);
    case MD_BEND: return two(BEND, value);
    case MD_LEVEL_STEP: return level_step(LEVEL_STEP, (int8_t)value);
    case MD_DURATION: return two(DURATION, 2 * value);
    case MD_PITCH: return is_psg ? three(MD_CODE_WORD, IS_PITCH | value) : three(PITCH, value);
    case MD_LEVEL: return is_psg ? one(value) : two(LEVEL, value);
    case MD_NEXT_LEVEL: return two(NEXT_LEVEL, value);
    case MD_ADD_LEVEL: return level_step(ADD_LEVEL, (int8_t)value);
    case MD_NOISE: return two(NOISE, value);
    case MD_KEYS: return value ? two(KEYS, value << 4) : one(RELEASE);
    case MD_PAN: return one(PAN + value - 1);
    case MD_SIDES: return two(SIDES, value);
    case MD_PATCH: return value <= UINT8_MAX ? two(PATCH, value) : three(ANY_PATCH, value);
    case MD_REGISTER: return spell_register(value >> 8, value & 0xFF);
    default: break;
    }
    if (op < MD_OPERATOR_PITCH)
        return two(SHARED + op - MD_LFO, value);
    if (op < MD_OPERATOR_BEND)
        return three(OPERATOR_PITCH + op - MD_OPERATOR_PITCH, value);
    return two(OPERATOR_BEND + op - MD_OPERATOR_BEND, value);
}

// A write of keys or of a shared register takes two more to change ports.
int md_most_writes(ct_token token) {
    enum { ROW = CT_YM_OPERATORS, LEVELS = ROW + 1, PORTS = 2 };
    switch (md_op_of(token)) {
    case MD_PATCH: return 5 * ROW + LEVELS + 1;
    case MD_NOTE: return 4 + PORTS;
    case MD_RELEASE:
    case MD_KEYS: return 1 + PORTS;
    case MD_REGISTER:
    case MD_LEVEL:
    case MD_ADD_LEVEL:
    case MD_LEVEL_STEP:
    case MD_LFO:
    case MD_MODE:
    case MD_DAC: return LEVELS;
    default: return 2;
    }
}

void md_put_distance(GByteArray *out, uint32_t distance) {
    if (distance > INT16_MAX)
        g_byte_array_append(out, &(uint8_t){0x80 | distance >> 16}, 1);
    g_byte_array_append(out, (uint8_t[]){distance >> 8, distance}, 2);
}
