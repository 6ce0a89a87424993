// Runs cartridges on a console with its timer, its sync and a joystick.
#include "atari_inputs.h"

enum {
    VSYNC = 0x00,
    WSYNC = 0x02,
    INPT4 = 0x0C,
    SWCHA = 0x280,
    INTIM = 0x284,
    TIM64T = 0x296,
    FIRST_BANK = 0xFF8,
    RESET = 0xFFC
};
enum { RIGHT = 0x80, LEFT = 0x40, DOWN = 0x20, UP = 0x10, BUTTON = 0x08 };

typedef struct {
    ct_cpu6502 cpu;
    const uint8_t *rom;
    uint8_t ram[CT_TIA_RAM_BYTES], tia[0x40];
    long timer_ends, sync_line;
    int pressed, frames, lines;
    int bank, last_bank;
} cartridge;

static uint8_t read_byte(void *context, uint16_t address) {
    cartridge *c = context;
    if (address & CT_TIA_ROM_BYTES) {
        int place = address % CT_TIA_ROM_BYTES;
        uint8_t value = c->rom[c->bank * CT_TIA_ROM_BYTES + place];
        if (c->last_bank && (place == FIRST_BANK || place == FIRST_BANK + 1))
            c->bank = place - FIRST_BANK;
        return value;
    }
    if (address == INTIM) { // past 0 it counts every cycle, and a loop that comes late may miss that
        assert_true(c->cpu.cycles < c->timer_ends);
        return (c->timer_ends - c->cpu.cycles - 1) / 64;
    }
    if (address == SWCHA || address == INPT4)
        return address == SWCHA ? ~(c->pressed & 0xF0) : c->pressed & BUTTON ? 0 : 0x80;
    return c->ram[address % CT_TIA_RAM_BYTES];
}

static void write_byte(void *context, uint16_t address, uint8_t value) {
    cartridge *c = context;
    long line = (c->cpu.cycles + CT_TIA_LINE_CYCLES - 1) / CT_TIA_LINE_CYCLES;
    if (address == TIM64T)
        c->timer_ends = c->cpu.cycles + 64L * value + 1;
    else if (address & CT_TIA_RAM_BASE)
        c->ram[address % CT_TIA_RAM_BYTES] = value;
    else if (address == WSYNC)
        c->cpu.cycles = line * CT_TIA_LINE_CYCLES;
    if (address == VSYNC && value & ~c->tia[VSYNC] & 2) {
        if (c->frames++)
            assert_int_equal(line - c->sync_line, c->lines);
        c->sync_line = line;
    }
    if (address != TIM64T && !(address & CT_TIA_RAM_BASE))
        c->tia[address % sizeof c->tia] = value;
}

static void run(cartridge *c, int pressed, int frames) {
    c->pressed = pressed;
    for (int end = c->frames + frames; c->frames < end;)
        assert_true(ct_cpu6502_step(&c->cpu));
}

static void power_on(cartridge *c, const tia_build *b, int lines, int bank) {
    *c = (cartridge){
        {.bus = {read_byte, write_byte, c}}, g_bytes_get_data(b->build.file, NULL), .lines = lines};
    c->last_bank = (int)g_bytes_get_size(b->build.file) / CT_TIA_ROM_BYTES - 1;
    c->bank = bank;
    memset(c->ram, 0xA5, sizeof c->ram);
    c->cpu.pc = read_byte(c, CT_TIA_ROM_BASE + RESET) | read_byte(c, CT_TIA_ROM_BASE + RESET + 1) << 8;
    run(c, 0, 2);
}

static void press(cartridge *c, int button) {
    run(c, button, 1);
    run(c, 0, 1);
}

static void assert_sounds(const cartridge *c, const char *wanted) {
    g_autoptr(GString) heard = g_string_new(NULL);
    for (const uint8_t *at = c->tia; at < c->tia + CT_TIA_CHANNELS; at++) {
        ct_cell cell = ct_tia_cell(at[CT_TIA_AUDC], at[CT_TIA_AUDF], at[CT_TIA_AUDV]);
        g_string_append_printf(heard, cell.level ? "%d/%d/%d " : "- ", cell.unit, cell.pitch, cell.level);
    }
    assert_string_equal(g_strchomp(heard->str), wanted);
}

// `filler` is a song that goes between the two that are played. The console starts in `bank`.
static void play_everything(const char *filler, int banks, int bank) {
    g_auto(tia_build) b = {0};
    g_autofree char *text = g_strconcat(
        "tune 1\nconsole a2600\nspeed 1\nsong One\nrows | ch0 | ch1\n900 | 1 | 2\n", filler,
        "song Two\nrows | ch0\n1 | 3\ntop:\nintensity {\n0:\n1 | 3\n1:\n1 | 4\n}\njump top\nentry "
        "out:\n900 | 5\n"
        "effect Zap\nrows | ch0\n4 | 9 tone=noise\n",
        NULL);
    must_tia_build(&b, text, &(ct_build_options){.output = CT_OUTPUT_ROM});
    assert_int_equal(g_bytes_get_size(b.build.file), banks * CT_TIA_ROM_BYTES);
    static const struct {
        int button;
        const char *sounds;
    } steps[] = {
        {0, "4/1/15 4/2/15"}, {BUTTON, "- -"},           {BUTTON, "4/1/15 4/2/15"}, {LEFT, "- -"},
        {LEFT, "4/3/15 -"},   {DOWN, "4/3/15 -"},        {RIGHT, "4/3/15 8/9/15"},  {0, "4/3/15 8/9/15"},
        {0, "4/3/15 -"},      {BUTTON, "4/3/15 8/9/15"}, {LEFT, "4/3/15 -"},        {DOWN, "4/3/15 -"},
        {RIGHT, "4/4/15 -"},  {DOWN, "4/4/15 -"},        {RIGHT, "4/5/15 -"},       {DOWN, "0/0/8 -"},
        {DOWN, "1/0/8 -"},    {LEFT, "1/31/8 -"},        {BUTTON, "- -"},           {BUTTON, "1/31/8 -"},
        {RIGHT, "1/0/8 -"},   {UP, "0/0/8 -"},           {UP, "4/5/15 -"}};
    cartridge c;
    power_on(&c, &b, 262, bank);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        press(&c, steps[i].button);
        assert_sounds(&c, steps[i].sounds);
    }
    run(&c, DOWN, 200);
    assert_sounds(&c, "15/0/8 -");
}

static void the_joystick_plays_everything(void **state) {
    (void)state;
    play_everything("", 1, 0);
}

static void a_large_soundtrack_gets_a_bank_of_its_own(void **state) {
    (void)state;
    g_autofree char *song = unrepeating_song(1, 2600, 4);
    for (int bank = 0; bank < 2; bank++)
        play_everything(strstr(song, "song "), 2, bank);
}

static void frames_are_steady_whatever_is_pressed(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(6)) {
        g_autofree char *text =
            random_tia_score(seed, (tia_shape){(int)(seed % 4), seed % 4 == 1 ? 0 : 12, 2, 4, true, false});
        g_auto(tia_build) b = {0};
        must_tia_build(&b, text,
                       &(ct_build_options){CT_OUTPUT_ROM, CT_FOR_SIZE, .region_choice = CT_REGION_GIVEN,
                                           seed % 3 ? CT_PAL : CT_NTSC, seed % 3 == 2});
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        cartridge c;
        power_on(&c, &b, seed % 3 == 1 ? 312 : 262, 0);
        for (int i = 0; i < 60; i++)
            run(&c, BUTTON << g_rand_int_range(random, 0, 6), g_rand_int_range(random, 1, 4));
        run(&c, RIGHT, 200);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_joystick_plays_everything),
                                       cmocka_unit_test(a_large_soundtrack_gets_a_bank_of_its_own),
                                       cmocka_unit_test(frames_are_steady_whatever_is_pressed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
