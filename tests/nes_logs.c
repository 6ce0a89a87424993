#include "nes_logs.h"

#include "base/bytes.h"
#include "chips/apu/listener.h"

enum { HEADER_BYTES = 0x100, LOOP_AT = 0x1C, FRAME = 735, NTSC_CLOCK = 1789772 };

void set_vgm_field(GByteArray *vgm, int at, uint32_t value) {
    for (int i = 0; i < 4; i++)
        vgm->data[at + i] = value >> 8 * i;
}

GByteArray *new_nes_vgm(void) {
    GByteArray *vgm = g_byte_array_new_take(g_malloc0(HEADER_BYTES), HEADER_BYTES);
    memcpy(vgm->data, "Vgm ", sizeof "Vgm ");
    set_vgm_field(vgm, 0x08, 0x161);
    set_vgm_field(vgm, 0x34, HEADER_BYTES - 0x34);
    set_vgm_field(vgm, 0x84, NTSC_CLOCK);
    return vgm;
}

GByteArray *add_to_vgm(GByteArray *vgm, const char *script) {
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    for (char **word = words; *word; word++) {
        guint64 first = g_ascii_strtoull(*word, NULL, **word == '+' ? 10 : 16);
        if (g_str_equal(*word, "loop"))
            set_vgm_field(vgm, LOOP_AT, vgm->len - LOOP_AT);
        else if (strchr(*word, '='))
            ct_put_number(vgm, 0xB4 | first << 8 | g_ascii_strtoull(*word + 3, NULL, 16) << 16, 3);
        else
            ct_put_number(vgm, **word == '+' ? 0x61 | first << 8 : first, **word == '+' ? 3 : 1);
    }
    return vgm;
}

char *import_vgm_script(ct_soundtrack *soundtrack, const char *script) {
    g_autoptr(GByteArray) vgm = add_to_vgm(new_nes_vgm(), script);
    ct_soundtrack_init(soundtrack);
    return try_import(soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO);
}

// Moves a pulse's period across a multiple of 256 as FamiStudio does, by a step of the sweep unit.
static void add_step(GByteArray *vgm, GRand *random) {
    int base = 4 * g_rand_int_range(random, 0, 2);
    bool is_down = g_rand_boolean(random);
    g_autofree char *script =
        g_strdup_printf("%02X=%s %02X=%s 17=C0 %02X=08 %02X=%02X", base + 2, is_down ? "00" : "FF", base + 1,
                        is_down ? "8F" : "87", base + 1, base + 2, g_rand_int_range(random, 0, 256));
    add_to_vgm(vgm, script);
}

// Raw PCM, for up to about a frame.
static void add_pcm(GByteArray *vgm, GRand *random) {
    for (int writes = g_rand_int_range(random, 1, 50); writes--;) {
        g_autofree char *script = g_strdup_printf("11=%02X +15", g_rand_int_range(random, 0, 128));
        add_to_vgm(vgm, script);
    }
}

static void add_random_write(GByteArray *vgm, GRand *random, guint32 registers) {
    static const uint8_t likely[] = {0x00, 0x08, 0x30, 0x3F, 0x80, 0x81, 0xFF, 0x0F, 0x1F, 0xC0, 0x40, 0x03};
    int reg = g_rand_int_range(random, 0, CT_APU_REGISTERS);
    int value = g_rand_boolean(random) ? likely[g_rand_int_range(random, 0, sizeof likely)]
                                       : g_rand_int_range(random, 0, 256);
    if (registers >> reg & 1)
        ct_put_number(vgm, 0xB4 | reg << 8 | (reg == 0x13 ? value % 16 : value) << 16, 3);
}

GByteArray *random_nes_vgm(guint32 seed, int frames) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    GByteArray *vgm = add_to_vgm(new_nes_vgm(), "67 66 C2 06 00 00 00 00 C0 12 34 56 78 15=0F");
    set_vgm_field(vgm, 0x24, 60);
    guint32 registers = g_rand_int(random);
    registers |= g_rand_int(random); // three in four are written
    int loop = g_rand_int_range(random, 0, frames * 3 / 2);
    bool has_steps = g_rand_boolean(random), has_pcm = !g_rand_int_range(random, 0, 4);
    if (has_steps)
        add_to_vgm(vgm, "00=BF 01=08 02=40 03=02 04=7A 05=08 06=90 07=01");
    for (int frame = 0; frame < frames; frame++) {
        add_to_vgm(vgm, frame == loop ? "loop" : "");
        while (g_rand_int_range(random, 0, 2 + (int)seed % 6))
            add_random_write(vgm, random, registers);
        if (has_steps && !g_rand_int_range(random, 0, 3))
            add_step(vgm, random);
        guint length = vgm->len;
        if (has_pcm && !g_rand_int_range(random, 0, 8))
            add_pcm(vgm, random);
        int waited = (int)(vgm->len - length) / 6 * 15;
        ct_put_number(vgm, 0x61 | (FRAME * g_rand_int_range(random, 1, 3) - waited) << 8, 3);
    }
    return add_to_vgm(vgm, "66");
}
