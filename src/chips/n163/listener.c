// Reduces writes to the N163 to cells (n163.h).
#include "chips/listener.h"
#include "chips/n163/n163.h"

typedef struct {
    ct_n163_memory memory;
    uint8_t events[CT_N163_VOICES]; // the flags for the bytes of each phase that this frame has written
    uint8_t sounding, sounded;      // a bit for each voice, in the last frame and in the one before that
} listener;

static bool has_port(int address) {
    return address == CT_N163_DATA || address == CT_N163_CONTROL || address == CT_N163_ADDRESS;
}

static void write_port(void *state, int port, uint8_t value) {
    static const uint8_t EVENTS[CT_N163_VOICE_BYTES] = {[CT_N163_PHASE_LOW] = CT_N163_NEW_PHASE_LOW,
                                                        [CT_N163_PHASE_MIDDLE] = CT_N163_NEW_PHASE_MIDDLE,
                                                        [CT_N163_PHASE_HIGH] = CT_RESTART};
    listener *l = state;
    int address = ct_n163_store(&l->memory, port, value);
    int voice = (CT_N163_RAM_BYTES - 1 - address) / CT_N163_VOICE_BYTES;
    if (voice < CT_N163_VOICES)
        l->events[voice] |= EVENTS[address % CT_N163_VOICE_BYTES];
}

static const uint8_t *registers_of(const listener *l, int voice) {
    return &l->memory.ram[ct_n163_voice_address(voice)];
}

static void end_frame(void *state, ct_cell *heard) {
    listener *l = state;
    int count = ct_n163_voice_count(&l->memory);
    l->sounded = l->sounding;
    l->sounding = 0;
    for (int voice = 0; voice < count && !l->memory.is_muted; voice++) {
        const uint8_t *registers = registers_of(l, voice);
        int volume = registers[CT_N163_VOLUME] & CT_N163_LOUDEST;
        if (!volume)
            continue;
        int events = l->sounded >> voice & 1 ? l->events[voice] : 0;
        heard[voice] = (ct_cell){ct_n163_pitch(registers), volume, count,
                                 .length = events & CT_RESTART ? registers[CT_N163_PHASE_HIGH] : 0,
                                 .flags = CT_SOUNDS | events};
        l->sounding |= 1 << voice;
    }
    memset(l->events, 0, sizeof l->events);
}

static size_t copy_patch(const void *state, int voice, uint8_t bytes[CT_MAX_PATCH_BYTES]) {
    const listener *l = state;
    const uint8_t *registers = registers_of(l, voice);
    int count = l->sounding >> voice & 1 ? ct_n163_wave_samples(registers) : 0;
    for (int at = 0; at < count; at++)
        bytes[at] = ct_n163_sample(&l->memory, registers[CT_N163_WAVE_START] + at);
    return count;
}

// A loop or a flow may put a silence before a cell that writes the phase.
static bool sounds_same(const void *state, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    (void)expected;
    const listener *l = state;
    ct_cell want = wanted[voice];
    if (!(l->sounded >> voice & 1)) {
        want.flags &= ~CT_N163_NEW_PHASE;
        want.length = 0;
    }
    return ct_cells_sound_alike(&want, &heard[voice]);
}

const ct_listener_kind ct_n163_listening = {.bytes = sizeof(listener),
                                            .write = write_port,
                                            .end_frame = end_frame,
                                            .sounds_same = sounds_same,
                                            .has_port = has_port,
                                            .copy_patch = copy_patch};
