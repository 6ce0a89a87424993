#include "chips/sn76489/listener.h"

void ct_psg_listener_init(ct_psg_listener *chip) {
    *chip = (ct_psg_listener){{0, CT_PSG_SILENT, 0, CT_PSG_SILENT, 0, CT_PSG_SILENT, 0, CT_PSG_SILENT},
                              .stereo = 0xFF};
}

bool ct_psg_listener_write(ct_psg_listener *chip, uint8_t value) {
    chip->latched = value & CT_PSG_LATCH ? value >> 4 & 7 : chip->latched;
    int *reg = &chip->registers[chip->latched], before = *reg;
    if (chip->latched == CT_PSG_NOISE_REGISTER)
        *reg = value & (CT_PSG_WHITE | CT_PSG_RATE);
    else if (value & CT_PSG_LATCH || chip->latched & 1)
        *reg = (*reg & ~15) | (value & 15);
    else
        *reg = (*reg & 15) | (value & 0x3F) << 4;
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
    noise->pitch = ct_psg_follows(noise) ? chip->registers[CT_TONE2 << 1] : 0;
    noise->flags |= noise->level && chip->noise_written ? CT_RESTART : 0;
    chip->noise_written = false;
}
