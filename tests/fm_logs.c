// See fm_logs.h.
#include "fm_logs.h"

#include "formats/vgm/numbers.h"

GByteArray *new_fm_vgm(void) {
    GByteArray *vgm = new_nes_vgm();
    set_vgm_field(vgm, CT_VGM_NES_CLOCK_AT, 0);
    set_vgm_field(vgm, CT_VGM_PSG_CLOCK_AT, ct_psg_clock_hz(CT_NTSC));
    set_vgm_field(vgm, CT_VGM_YM2612_CLOCK_AT, ct_ym_clock_hz(CT_NTSC));
    return vgm;
}

void add_fm_write(GByteArray *vgm, int address, int value) {
    g_byte_array_append(
        vgm, (const uint8_t[]){CT_VGM_YM2612_WRITE + (address >> 8), (uint8_t)address, (uint8_t)value}, 3);
}

static void add_random_write(GByteArray *vgm, GRand *random) {
    static const char *const OTHERS[] = {
        "52 27 00", "52 27 40", "52 27 C0", "52 2B 80",    "52 2B 00",    "95 00 00 00 00", "95 00 00 00 01",
        "94 00",    "50 90",    "50 9F",    "50 85 50 12", "50 E4 50 F3", "50 FF"};
    int channel = g_rand_int_range(random, 0, CT_YM_FM_CHANNELS),
        op = g_rand_int_range(random, 0, CT_YM_OPERATORS);
    int value = g_rand_int_range(random, 0, 256), voice = op < 3 && value & 1 ? CT_YM_OP1 + op : channel;
    switch (g_rand_int_range(random, 0, 9)) {
    case 0:
        add_fm_write(vgm, CT_YM_KEY_REGISTER, ct_ym_key_value(channel, value & 1 ? 15 : value >> 4));
        break;
    case 1: add_fm_write(vgm, CT_YM_KEY_REGISTER, ct_ym_key_value(channel, 0)); break;
    case 2:
        add_fm_write(vgm, ct_ym_operator_address(channel, op, value % CT_YM_OPERATOR_BYTES), value);
        break;
    case 3:
        for (int each = 0; each < CT_YM_OPERATORS; each++)
            add_fm_write(vgm, ct_ym_operator_address(channel, each, CT_YM_RELEASE),
                         each == op ? value : 0x0F);
        break;
    case 4:
        add_fm_write(vgm, ct_ym_pitch_address(voice) + CT_YM_HIGH_PITCH, g_rand_int_range(random, 0, 64));
        add_fm_write(vgm, ct_ym_pitch_address(voice), value);
        break;
    case 5:
        add_fm_write(vgm, ct_ym_address(channel, op & 1 ? CT_YM_ALGORITHM_REGISTER : CT_YM_SIDES_REGISTER),
                     value);
        break;
    case 6: add_fm_write(vgm, CT_YM_LFO_REGISTER, value); break;
    default: add_to_vgm(vgm, OTHERS[value % G_N_ELEMENTS(OTHERS)]);
    }
}

GByteArray *random_fm_vgm(guint32 seed, int frames) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *vgm =
        add_to_vgm(new_fm_vgm(), "67 66 00 08 00 00 00 80 C0 FF C0 80 40 00 40 90 00 02 00 2A 91 00 00 01 00 "
                                 "92 00 40 1F 00 00 52 28 F0");
    int loop = g_rand_int_range(random, 0, 2 * frames);
    for (int frame = 0; frame < frames; frame++) {
        if (frame == loop)
            add_to_vgm(vgm, "loop");
        for (int writes = g_rand_int_range(random, -3, 6); writes > 0; writes--)
            add_random_write(vgm, random);
        add_to_vgm(vgm, "+735");
    }
    return add_to_vgm(vgm, "66");
}
