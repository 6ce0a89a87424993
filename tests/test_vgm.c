// VGMs in and out.
#include "console.h"

#include "export/log.h"
#include "model/writer.h"

enum { HEADER_BYTES = 0x100, LOOP_AT = 0x1C, FRAME = 735, NTSC_CLOCK = 1789772 };

static void set_field(GByteArray *vgm, int at, uint32_t value) {
    for (int i = 0; i < 4; i++)
        vgm->data[at + i] = value >> 8 * i;
}

static GByteArray *new_vgm(void) {
    GByteArray *vgm = g_byte_array_new_take(g_malloc0(HEADER_BYTES), HEADER_BYTES);
    memcpy(vgm->data, "Vgm ", sizeof "Vgm ");
    set_field(vgm, 0x08, 0x161);
    set_field(vgm, 0x34, HEADER_BYTES - 0x34);
    set_field(vgm, 0x84, NTSC_CLOCK);
    return vgm;
}

// Words such as "00=BF" write a register, "+735" waits, "loop" marks the loop, and any other is a raw byte.
static GByteArray *add(GByteArray *vgm, const char *script) {
    g_auto(GStrv) words = g_strsplit(script, " ", -1);
    for (char **word = words; *word; word++) {
        guint64 first = g_ascii_strtoull(*word, NULL, **word == '+' ? 10 : 16);
        if (g_str_equal(*word, "loop"))
            set_field(vgm, LOOP_AT, vgm->len - LOOP_AT);
        else if (strchr(*word, '='))
            ct_put_number(vgm, 0xB4 | first << 8 | g_ascii_strtoull(*word + 3, NULL, 16) << 16, 3);
        else
            ct_put_number(vgm, **word == '+' ? 0x61 | first << 8 : first, **word == '+' ? 3 : 1);
    }
    return vgm;
}

static char *import_script(ct_soundtrack *soundtrack, const char *script) {
    g_autoptr(GByteArray) vgm = add(new_vgm(), script);
    ct_soundtrack_init(soundtrack);
    return try_import(soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO);
}

static void expect_message(const char *script, const char *wanted) {
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_script(&soundtrack, script);
    assert_contains(messages, wanted);
}

#define NOTE "00=BF 01=08 02=FD 03=00 "

static void what_a_frame_cannot_hold_is_reported_with_its_time(void **state) {
    (void)state;
    expect_message("+44100 11=10 +5 11=20 +5 11=30 +5 11=40 +720 66",
                   "0:01.00, DPCM, and wherever else: the output level");
    expect_message(NOTE "+735 00=B1 +735 00=B3 +735 00=B7 +151 00=B2 +584 66",
                   "pulse 1, and wherever else: a register changes twice");
    expect_message("10=00 13=20 15=1F +735 10=01 +735 66",
                   "0:00.01, DPCM, and wherever else: a sample's rate");
    expect_message(NOTE "01=92 +735 01=08 +735 66", "at the pitch where a sweep left it");
    expect_message(NOTE "50 9F +735 66", "error: the file uses expansion sound");
    expect_message(NOTE "+735", "error: the file is cut short");
    expect_message(NOTE "25 66", "$25 is no VGM command");
}

static void a_period_that_the_sweep_unit_steps_is_followed(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_script(
        &soundtrack,
        NOTE "+735 17=40 02=FF 01=87 17=C0 01=08 02=03 +735 17=40 02=00 01=8F 17=C0 01=08 02=FE +735 66");
    const ct_timeline *timeline = &ct_soundtrack_song(&soundtrack, 0)->timeline;
    assert_contains(messages, "without a click");
    assert_int_equal(ct_timeline_cell(timeline, 1, CT_PULSE1)->pitch, 0x103);
    assert_int_equal(ct_timeline_cell(timeline, 2, CT_PULSE1)->pitch, 0x0FE);
}

// Each log has a new volume in each of 300 frames.
static void the_rate_is_found_and_a_real_consoles_does_not_drift(void **state) {
    (void)state;
    static const double CASES[][3] = {
        {60, 0, 60}, {50, 0, 50}, {120, 0, 120}, {64, 0, 64}, {60.0988, 90, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GString) script = g_string_new(NOTE);
        for (int frame = 0, now = 0; frame < 300; frame++) {
            int next = (int)((frame + 1) * 44100 / CASES[i][0] + CASES[i][1] * (frame * 7 % 5) / 4);
            g_string_append_printf(script, "00=B%X +%d ", 1 + frame % 15, next - now);
            now = next;
        }
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_script(&soundtrack, g_string_append(script, "66")->str);
        assert_string_equal(messages, "");
        assert_int_equal(soundtrack.rate_hz, (int)CASES[i][2]);
        for (int frame = 0; frame < 300; frame++)
            assert_int_equal(
                ct_timeline_cell(&ct_soundtrack_song(&soundtrack, 0)->timeline, frame, CT_PULSE1)->level,
                0xB1 + frame % 15);
    }
}

static GByteArray *random_writes(guint32 seed) {
    static const uint8_t likely[] = {0x00, 0x08, 0x30, 0x3F, 0x80, 0x81, 0xFF, 0x0F, 0x1F, 0xC0, 0x40, 0x03};
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    GByteArray *vgm = add(new_vgm(), "67 66 C2 06 00 00 00 00 C0 12 34 56 78 15=0F");
    guint32 registers = g_rand_int(dice);
    registers |= g_rand_int(dice); // three in four are written
    int loop = g_rand_int_range(dice, 0, 150);
    for (int frame = 0; frame < 100; frame++) {
        add(vgm, frame == loop ? "loop" : "");
        while (g_rand_int_range(dice, 0, 2 + (int)seed % 6)) {
            int reg = g_rand_int_range(dice, 0, CT_APU_REGISTERS);
            int value = g_rand_boolean(dice) ? likely[g_rand_int_range(dice, 0, sizeof likely)]
                                             : g_rand_int_range(dice, 0, 256);
            ct_put_number(vgm, 0xB4 | reg << 8 | (reg == 0x13 ? value % 16 : value) << 16,
                          registers >> reg & 1 ? 3 : 0);
        }
        ct_put_number(vgm, 0x61 | FRAME * g_rand_int_range(dice, 1, 3) << 8, 3);
    }
    return add(vgm, "66");
}

static void any_writes_build_and_make_a_score(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(60)) {
        g_autoptr(GByteArray) vgm = random_writes(seed);
        g_auto(cartridge) game;
        print_message("seed %u\n", seed);
        cartridge_load(&game, NULL, NULL);
        g_free(try_import(&game.soundtrack, vgm->data, vgm->len, CT_ENGINE_AUTO));
        assert_survives_as_score(&game.soundtrack);
        build_for(&game.build, &game.soundtrack, seed % 3);
    }
}

static void a_damaged_file_is_refused_or_built(void **state) {
    (void)state;
    g_autoptr(GByteArray) vgm =
        add(new_vgm(), "67 66 C2 04 00 00 00 00 C0 12 34 " NOTE "15=1F +735 loop 00=B2 62 02=10 7F 63 66");
    FOR_EACH_SEED (seed, seed_count(200)) {
        g_autoptr(GByteArray) broken = damaged(vgm->data, vgm->len, seed);
        survive(broken->data, broken->len);
    }
}

static void a_module_sounds_the_same_through_a_vgm(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(12)) {
        g_autofree char *text = random_module(seed, (random_shape){false, 1, 2, (int)seed % 3, 300});
        g_auto(cartridge) game, again;
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        cartridge_build(&game, text, NULL, (ct_build_options){.output = CT_OUTPUT_LOG});
        g_autoptr(GBytes) vgm = ct_make_log(&ct_nes_target, &game.build, &game.soundtrack,
                                            &(ct_take_options){.loops = 1}, seed % 2, &diags);
        cartridge_load(&again, NULL, NULL);
        g_free(try_import(&again.soundtrack, g_bytes_get_data(vgm, NULL), g_bytes_get_size(vgm),
                          CT_ENGINE_AUTO));
        assert_string_equal(ct_soundtrack_song(&again.soundtrack, 0)->name, "random");
        build_for(&again.build, &again.soundtrack, CT_BALANCED);
        console c;
        power_on(&c, &again, CT_NTSC, 0);
        call(&c, "ct_play", 0);
        const ct_timeline *original = &ct_soundtrack_song(&game.soundtrack, 0)->timeline;
        for (int elapsed = 0; elapsed < 4 * ct_timeline_frames(original); elapsed++) {
            update(&c);
            for (int voice = 0; voice < CT_NES_TONES; voice++)
                assert_heard(&c, voice,
                             ct_timeline_cell(original, ct_timeline_frame_at(original, elapsed), voice));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_frame_cannot_hold_is_reported_with_its_time),
        cmocka_unit_test(a_period_that_the_sweep_unit_steps_is_followed),
        cmocka_unit_test(the_rate_is_found_and_a_real_consoles_does_not_drift),
        cmocka_unit_test(any_writes_build_and_make_a_score),
        cmocka_unit_test(a_damaged_file_is_refused_or_built),
        cmocka_unit_test(a_module_sounds_the_same_through_a_vgm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
