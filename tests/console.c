#include "console.h"

void cartridge_load(cartridge *game, const char *songs, const char *effects) {
    *game = (cartridge){0};
    ct_soundtrack_init(&game->soundtrack);
    if (songs)
        import_more(&game->soundtrack, songs, (ct_import_options){0});
    if (effects)
        import_more(&game->soundtrack, effects, (ct_import_options){.as_effects = true});
}

void cartridge_build(cartridge *game, const char *songs, const char *effects, ct_build_options options) {
    cartridge_load(game, songs, effects);
    build_with(&game->build, &game->soundtrack, &options);
}

void cartridge_clear(cartridge *game) {
    if (game->build.program)
        ct_nes_target.clear(&game->build);
    ct_soundtrack_clear(&game->soundtrack);
}

static void on_sound(void *context, int address, uint8_t value) {
    ct_apu_listener_write(&((console *)context)->apu, address, value);
    ct_nes_listeners_write(&((console *)context)->chips, address, value);
}

void power_on(console *c, const cartridge *game, ct_region region, uint8_t ram) {
    *c = (console){.image = game->build.program};
    ct_nes_machine_init(&c->machine, &c->image->program, 0);
    memset(c->machine.ram, ram, sizeof c->machine.ram);
    c->machine.on_sound = on_sound;
    c->machine.context = c;
    ct_apu_listener_init(&c->apu);
    ct_nes_listeners_init(&c->chips, &c->image->expansion);
    call(c, "ct_init", (int)region);
}

int call_x(console *c, const char *routine, int a, int x) {
    int address = ct_nes_image_symbol(c->image, routine);
    int cycles = address ? ct_nes_machine_call_x(&c->machine, address, a, x) : -1;
    if (cycles < 0)
        fail_msg("%s %s", routine, address ? "crashes" : "is missing");
    return cycles;
}

int call(console *c, const char *routine, int a) {
    return call_x(c, routine, a, (uint8_t)c->machine.cpu.cycles);
}

int update(console *c) {
    int cycles = call(c, "ct_update", 0);
    ct_apu_listener_end_frame(&c->apu, c->heard);
    ct_nes_listeners_end_frame(&c->chips);
    return cycles;
}

int ask(console *c, const char *routine) {
    call(c, routine, 0x55);
    assert_int_equal(c->machine.cpu.x, 0); // cc65 takes the result from both
    return c->machine.cpu.a;
}

typedef struct {
    console *console;
    int steps_left;
} interruption;

static void interrupt_with_update(void *context, uint16_t address) {
    (void)address;
    interruption *nmi = context;
    if (--nmi->steps_left)
        return;
    ct_cpu6502 *cpu = &nmi->console->machine.cpu, saved = *cpu;
    call(nmi->console, "ct_update", 0);
    saved.cycles = cpu->cycles;
    *cpu = saved;
}

bool call_interrupted(console *c, const char *routine, int a, int x, int steps) {
    interruption nmi = {c, steps};
    c->machine.cpu.watcher = (ct_watcher){interrupt_with_update, &nmi};
    call_x(c, routine, a, x);
    c->machine.cpu.watcher = (ct_watcher){0};
    return nmi.steps_left <= 0;
}

const ct_cell *cell_of(const console *c, int track, int elapsed, int voice) {
    const ct_timeline *timeline = &ct_soundtrack_track(c->image->soundtrack, track)->timeline;
    return ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, elapsed), voice);
}

void assert_heard(const console *c, int voice, const ct_cell *wanted) {
    const ct_cell *got = &c->heard[voice];
    if (wanted->level != got->level || (wanted->level && wanted->pitch != got->pitch))
        fail_msg("%s: level $%02X and pitch $%03X, not $%02X and $%03X", ct_apu_voice_name(voice), got->level,
                 got->pitch, wanted->level, wanted->pitch);
}

void expect_silence(console *c, int frames) {
    while (frames--) {
        update(c);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            assert_heard(c, voice, &(ct_cell){0});
    }
}

void expect_song(console *c, int song, int from, int to) {
    for (int elapsed = from; elapsed < to; elapsed++) {
        update(c);
        for (int voice = 0; voice < CT_APU_TONES; voice++)
            assert_heard(c, voice, cell_of(c, song, elapsed, voice));
    }
}
