// Follows the YM2612's registers, reduces them to cells, and has the chip's rule for "sounds the same".
//
// A channel sounds on after its keys are let go. The listener does not run the envelopes: it assumes that
// each release starts at full level, and goes at the slowest speed that key scaling allows.
#include "chips/ym2612/listener.h"

#include "chips/listener.h"

enum { CSM_MODE = 2, SPECIAL_MODE = 1, TIMER_A_RUNS = 0x01, HIGH_PITCH_BITS = 0x3F };

static void write_shared(ct_ym_registers *chip, int address, uint8_t value) {
    if (address == CT_YM_LFO_REGISTER) {
        chip->lfo = value & CT_YM_LFO_ON ? value & 0x0F : 0;
    } else if (address == CT_YM_MODE_REGISTER) {
        int mode = value >> 6;
        chip->mode = mode == CSM_MODE ? SPECIAL_MODE : mode;
        chip->is_in_csm = mode == CSM_MODE && value & TIMER_A_RUNS;
    } else if (address == CT_YM_KEY_REGISTER && (value & 3) != 3) {
        ct_ym_channel *channel = &chip->channels[(value & 3) + 3 * (value >> 2 & 1)];
        channel->restarts |= value >> 4 & ~channel->keys;
        channel->keys = value >> 4;
    } else if (address == CT_YM_DAC_REGISTER) {
        chip->dac = value ^ CT_YM_DAC_MIDDLE;
    } else if (address == CT_YM_DAC_SWITCH_REGISTER) {
        chip->dac_is_on = value & CT_YM_DAC_ON;
    }
}

static void write_operator(ct_ym_patch *patch, int reg, uint8_t value) {
    int byte = (reg - CT_YM_OPERATOR_REGISTERS) >> 4, op = (reg >> 3 & 1) | (reg >> 1 & 2);
    patch->operators[op][byte] = value;
}

void ct_ym_write(ct_ym_registers *chip, int address, uint8_t value) {
    int place = address & 3, reg = address & 0xFC;
    if (reg < CT_YM_OPERATOR_REGISTERS) {
        write_shared(chip, address, value);
        return;
    }
    if (place == 3)
        return;
    ct_ym_channel *channel = &chip->channels[place + (address & CT_YM_SECOND_PORT ? 3 : 0)];
    switch (reg) {
    case CT_YM_PITCH_REGISTER: channel->pitch = chip->latches[0] << 8 | value; break;
    case CT_YM_PITCH_REGISTER + CT_YM_HIGH_PITCH: chip->latches[0] = value & HIGH_PITCH_BITS; break;
    case CT_YM_OPERATOR_PITCH_REGISTER:
        if (address < CT_YM_SECOND_PORT)
            chip->operator_pitches[(place + 2) % 3] = chip->latches[1] << 8 | value;
        break;
    case CT_YM_OPERATOR_PITCH_REGISTER + CT_YM_HIGH_PITCH: chip->latches[1] = value & HIGH_PITCH_BITS; break;
    case CT_YM_ALGORITHM_REGISTER: channel->patch.algorithm = value; break;
    case CT_YM_SIDES_REGISTER:
        channel->patch.depths = value;
        channel->sides = ~value & CT_YM_SIDES;
        break;
    default:
        if (reg < CT_YM_PITCH_REGISTER)
            write_operator(&channel->patch, reg, value);
    }
    ct_ym_clear_unused_bits(&channel->patch);
}

// An envelope is silent after 832 steps, which is 78 dB, and is clocked 17756 times a second. Release rate R
// takes 1.5 * 2^(R - 12) steps a clock, and at most 8. Tails are counted in 8192ths of a step.
enum { TAIL_PARTS = 8192, FULL_TAIL = 832 * TAIL_PARTS, ENVELOPE_HZ = 17756 };

int ct_ym_fade(ct_ym_tails *tails, const ct_ym_patch *patch, int keys, int held, int rate_hz) {
    int live = 0;
    for (int op = 0; op < CT_YM_OPERATORS; op++) {
        int release = patch->operators[op][CT_YM_RELEASE] & CT_YM_RELEASE_RATE;
        if (keys >> op & 1)
            tails->left[op] = FULL_TAIL;
        if (tails->left[op])
            live |= 1 << op;
        if (release && !(held >> op & 1))
            tails->left[op] =
                MAX(tails->left[op] - MIN(3 << release, 8 * TAIL_PARTS) * ENVELOPE_HZ / rate_hz, 0);
    }
    return live;
}

// ---- As a ct_listener_kind ----

static void init(void *listener, const ct_song *song) {
    ((ct_ym_listener *)listener)->rate_hz = song->rate_hz;
}

static void write_register(void *listener, int address, uint8_t value) {
    ct_ym_write(&((ct_ym_listener *)listener)->chip, address, value);
}

// Whether the operators fade unheard with one patch just as with the other.
static bool fade_alike(const ct_ym_patch *a, const ct_ym_patch *b, int live) {
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        if (live >> op & 1 &&
            (a->operators[op][CT_YM_RELEASE] ^ b->operators[op][CT_YM_RELEASE]) & CT_YM_RELEASE_RATE)
            return false;
    return !(live & (ct_ym_carriers(a) | ct_ym_carriers(b)));
}

// While only modulators fade, the cell stays as it was if it can.
static void hear_channel(ct_ym_listener *l, int number) {
    ct_ym_channel *channel = &l->chip.channels[number];
    ct_cell *cell = &l->cells[number];
    int keys = channel->keys | channel->restarts;
    l->live[number] = ct_ym_fade(&l->tails[number], &channel->patch, keys, channel->keys, l->rate_hz);
    int state = ct_ym_state(&channel->patch, keys, l->live[number]);
    if (!state) {
        *cell = (ct_cell){0};
    } else if (state == CT_SHAPED && fade_alike(&l->patches[number], &channel->patch, l->live[number])) {
        *cell = (ct_cell){cell->pitch, cell->level, cell->unit & ~CT_YM_KEYS, .flags = CT_SHAPED};
    } else {
        l->patches[number] = channel->patch;
        int mode = number == CT_FM3 ? l->chip.mode << CT_YM_MODE_SHIFT : 0;
        *cell = (ct_cell){channel->pitch, ct_ym_take_level(&l->patches[number]),
                          channel->keys | mode | channel->sides, channel->restarts,
                          .flags = state | (channel->restarts ? CT_RESTART : 0)};
    }
    channel->restarts = 0;
}

static void end_frame(void *listener, ct_cell *heard) {
    ct_ym_listener *l = listener;
    memset(heard, 0, CT_YM_VOICES * sizeof *heard);
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        hear_channel(l, channel);
        heard[channel] = l->cells[channel];
    }
    if (l->chip.dac_is_on)
        heard[CT_YM_DAC] = (ct_cell){.unit = l->chip.channels[CT_FM6].sides, .flags = CT_SOUNDS};
    if (l->chip.mode && heard[CT_FM3].flags & CT_SOUNDS)
        for (int voice = CT_YM_OP1; voice <= CT_YM_OP3; voice++)
            heard[voice] = (ct_cell){l->chip.operator_pitches[voice - CT_YM_OP1], .flags = CT_SOUNDS};
    heard[CT_YM_LFO].level = l->chip.lfo;
}

static size_t copy_patch(const void *listener, int voice, uint8_t bytes[CT_MAX_PATCH_BYTES]) {
    const ct_ym_listener *l = listener;
    if (voice >= CT_YM_FM_CHANNELS || !l->cells[voice].flags)
        return 0;
    memcpy(bytes, &l->patches[voice], sizeof(ct_ym_patch));
    return sizeof(ct_ym_patch);
}

// Whether each carrier has died away, is turned right down, or has the quickest release.
static bool is_silenced(const ct_ym_channel *channel, int live) {
    for (int op = 0; op < CT_YM_OPERATORS; op++) {
        const uint8_t *bytes = channel->patch.operators[op];
        if ((live & ct_ym_carriers(&channel->patch)) >> op & 1 && bytes[CT_YM_ATTENUATION] != CT_YM_LOUDEST &&
            (bytes[CT_YM_RELEASE] & CT_YM_RELEASE_RATE) != CT_YM_RELEASE_RATE)
            return false;
    }
    return !channel->keys;
}

// A released note that the chip has never played need not be loaded, as on the first pass of a loop.
static bool channel_sounds_same(const ct_ym_listener *l, const ct_soundtrack *soundtrack, int voice,
                                const ct_cell *wanted, const ct_cell *heard) {
    const ct_ym_channel *channel = &l->chip.channels[voice];
    bool is_under_dac = voice == CT_FM6 && l->chip.dac_is_on;
    if (wanted->length != heard->length || (wanted->unit ^ heard->unit) & CT_YM_KEYS)
        return false;
    if (!wanted->flags)
        return is_under_dac || is_silenced(channel, l->live[voice]);
    ct_ym_patch patch = ct_ym_at_level(ct_ym_patch_of(soundtrack, wanted), wanted->level);
    if (!(heard->flags & CT_SOUNDS) && fade_alike(&patch, &channel->patch, l->live[voice]))
        return true;
    return wanted->pitch == heard->pitch && (is_under_dac || wanted->unit == heard->unit) &&
           !memcmp(&patch, &channel->patch, sizeof patch);
}

static bool lfo_is_heard(const ct_ym_listener *l) {
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++)
        if (l->cells[channel].flags & CT_SOUNDS && l->cells[channel].level &&
            ct_ym_uses_lfo(&l->patches[channel]))
            return true;
    return false;
}

static bool sounds_same(const void *listener, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    const ct_cell *a = &wanted[voice], *b = &heard[voice];
    if (voice < CT_YM_FM_CHANNELS)
        return channel_sounds_same(listener, expected->soundtrack, voice, a, b);
    if (voice == CT_YM_LFO)
        return a->level == b->level || !lfo_is_heard(listener);
    if (voice != CT_YM_DAC)
        return !a->flags || !b->flags || a->pitch == b->pitch; // the mode is judged with FM 3
    if (a->flags)
        return b->flags && a->unit == b->unit;
    return !b->flags || !(wanted[CT_FM6].flags & CT_SOUNDS); // an idle DAC may stay on while FM 6 is silent
}

static const char *fault(const void *listener, const ct_expected_frame *expected) {
    (void)expected;
    return ((const ct_ym_listener *)listener)->chip.is_in_csm ? "the driver turns on CSM mode" : NULL;
}

const ct_listener_kind ct_ym_listening = {.bytes = sizeof(ct_ym_listener),
                                          .init = init,
                                          .write = write_register,
                                          .end_frame = end_frame,
                                          .copy_patch = copy_patch,
                                          .sounds_same = sounds_same,
                                          .fault = fault};
