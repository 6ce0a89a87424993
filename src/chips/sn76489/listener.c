// Follows the SN76489's registers, reduces them to cells, and has the chip's rule for "sounds the same".
//
// The chip takes one byte at a time. A byte with its top bit set is a latch: it names a register, and has its
// low four bits. Any other byte goes to the register that was latched last, and has a period's high six bits.
#include "chips/sn76489/listener.h"

#include "chips/listener.h"

enum { LOW_BITS = 0x0F, HIGH_BITS = 0x3F };

void ct_psg_listener_init(ct_psg_listener *chip) {
    *chip = (ct_psg_listener){{0, CT_PSG_SILENT, 0, CT_PSG_SILENT, 0, CT_PSG_SILENT, 0, CT_PSG_SILENT},
                              .stereo = 0xFF};
}

bool ct_psg_listener_write(ct_psg_listener *chip, uint8_t value) {
    if (value & CT_PSG_LATCH)
        chip->latched = (value >> 4) % CT_PSG_REGISTERS;
    int *reg = &chip->registers[chip->latched], before = *reg;
    bool is_attenuation = chip->latched % 2;
    if (chip->latched == CT_PSG_NOISE_REGISTER)
        *reg = value & (CT_PSG_WHITE | CT_PSG_RATE);
    else if (value & CT_PSG_LATCH || is_attenuation)
        *reg = (*reg & ~LOW_BITS) | (value & LOW_BITS);
    else
        *reg = (*reg & LOW_BITS) | (value & HIGH_BITS) << 4;
    chip->noise_written |= chip->latched == CT_PSG_NOISE_REGISTER;
    return *reg != before;
}

void ct_psg_listener_end_frame(ct_psg_listener *chip, ct_cell cells[CT_PSG_VOICES]) {
    for (size_t voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        int level = CT_PSG_SILENT - chip->registers[2 * voice + 1];
        cells[voice] =
            level ? (ct_cell){chip->registers[2 * voice], level, .flags = CT_SOUNDS} : (ct_cell){0};
    }
    cells[CT_PSG_STEREO] = (ct_cell){.level = (uint8_t)~chip->stereo};
    ct_cell *noise = &cells[CT_PSG_NOISE];
    noise->unit = noise->pitch;
    noise->pitch = ct_psg_follows(noise) ? chip->registers[CT_PSG_TONE2_REGISTER] : 0;
    if (noise->level && chip->noise_written)
        noise->flags |= CT_RESTART;
    chip->noise_written = false;
}

bool ct_psg_sounds_same(const ct_cell *wanted, const ct_cell *heard, int channel, bool may_restart) {
    ct_cell a = wanted[channel], b = heard[channel];
    bool restarts = b.flags & CT_RESTART;
    bool restarts_rightly = a.flags & CT_RESTART ? restarts : !restarts || may_restart;
    int wrong_sides =
        (wanted[CT_PSG_STEREO].level ^ heard[CT_PSG_STEREO].level) >> channel & CT_PSG_BOTH_SIDES;
    return a.level == b.level && a.unit == b.unit && MAX(a.pitch, 1) == MAX(b.pitch, 1) && restarts_rightly &&
           !(a.level && wrong_sides);
}

// ---- For verifying ----

typedef struct {
    ct_psg_listener chip;
    int old_noise; // its register, before the frame
} checker;

static void init(void *listener, const ct_song *song) {
    (void)song;
    checker *c = listener;
    ct_psg_listener_init(&c->chip);
    c->chip.registers[CT_PSG_NOISE_REGISTER] = CT_PSG_UNKNOWN_NOISE;
}

static void begin_frame(void *listener, const ct_expected_frame *expected) {
    (void)expected;
    checker *c = listener;
    c->old_noise = c->chip.registers[CT_PSG_NOISE_REGISTER];
}

static void write_port(void *listener, int port, uint8_t value) {
    checker *c = listener;
    if (port == CT_PSG_STEREO_PORT)
        c->chip.stereo = value;
    else
        ct_psg_listener_write(&c->chip, value);
}

static void end_frame(void *listener, ct_cell *heard) {
    ct_psg_listener_end_frame(&((checker *)listener)->chip, heard);
}

// The noise may be restarted unasked only to change its register. Only an effect may take period 0 for 1. The
// stereo is judged with each channel.
static bool sounds_same(const void *listener, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard) {
    if (voice == CT_PSG_STEREO)
        return true;
    bool changes_noise = ((const checker *)listener)->old_noise != heard[voice].unit;
    return ct_psg_sounds_same(wanted, heard, voice, changes_noise) &&
           (wanted[voice].pitch == heard[voice].pitch || expected->song->is_effect);
}

const ct_listener_kind ct_psg_listening = {sizeof(checker), init,      begin_frame,
                                           write_port,      end_frame, .sounds_same = sounds_same};
