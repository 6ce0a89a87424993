// The NES for live play.
#include "build/live_console.h"
#include "chips/apu/synth.h"
#include "consoles/nes/lower/fit.h"
#include "consoles/nes/output/outputs.h"

enum { DPCM_LOAD = 0x4011 };

typedef struct {
    ct_console base;
    ct_nes_machine machine;
    ct_apu_synth synth;
    long synth_cycles; // how far that has got
    int64_t frames;
} nes;

// A muted tone runs with no length, and gets its own back afterwards.
static void catch_up(nes *n) {
    int lengths[CT_APU_TONES];
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        lengths[voice] = n->synth.tones[voice].length;
        n->synth.tones[voice].length *= !(n->base.muted >> voice & 1);
    }
    if (n->base.muted >> CT_DPCM & 1 || n->base.is_unheard)
        n->synth.dpcm.bytes_left = 0;
    if (!n->base.is_unheard)
        ct_apu_synth_run(&n->synth, (int)(n->machine.cpu.cycles - n->synth_cycles));
    n->synth_cycles = n->machine.cpu.cycles;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        if (n->base.muted >> voice & 1)
            n->synth.tones[voice].length = lengths[voice];
}

static void on_sound(void *context, int address, uint8_t value) {
    nes *n = context;
    catch_up(n);
    if (address != DPCM_LOAD || !(n->base.muted >> CT_DPCM & 1))
        ct_apu_synth_write(&n->synth, address, value);
}

static int symbol(const ct_console *console, const char *name) {
    return ct_nes_image_symbol(console->build->program, name);
}

// Does nothing if the build has no such routine.
static void call(ct_console *console, const char *routine, int a, int x) {
    if (symbol(console, routine))
        ct_nes_machine_call_x(&((nes *)console)->machine, symbol(console, routine), a, x);
}

static void set_intensity(ct_console *console, int intensity) {
    call(console, "ct_set_intensity", intensity, 0);
}

static void start(ct_console *console, int song, int seed, int intensity) {
    nes *n = (nes *)console;
    const ct_nes_program *program = &((const ct_nes_image *)console->build->program)->program;
    *n = (nes){.base = *console};
    ct_nes_machine_init(&n->machine, program, 0);
    ct_apu_synth_init(&n->synth, console->soundtrack->region, ct_nes_machine_read, &n->machine);
    n->machine.on_sound = on_sound;
    n->machine.context = n;
    console->samples = n->synth.samples;
    call(console, "ct_init", console->soundtrack->region, 0);
    if (song == CT_NO_SONG)
        return;
    call(console, "ct_seed", seed & 0xFF, seed >> 8);
    set_intensity(console, intensity);
    call(console, "ct_play", song, 0);
    if (program->starts_late)
        call(console, "ct_update", 0, 0);
}

static void clear(ct_console *console) {
    ct_apu_synth_clear(&((nes *)console)->synth);
}

static void go_to(ct_console *console, int entry) {
    call(console, "ct_go_to", entry, 0);
}

// The driver notes each channel's effect, from 1. One that has a channel already goes by another number
// meanwhile, so that a new start shows.
static ct_claim fire(ct_console *console, int effect, int priority) {
    uint8_t *owners =
        &((nes *)console)->machine.ram[ct_nes_image_variable(console->build->program, "ct_owner")];
    uint8_t own = effect + 1, stand_in = own == 1 ? 2 : 1, before[CT_APU_CHANNELS];
    ct_claim claim = {.wanted = ct_voices_used(console->soundtrack->effects->pdata[effect], CT_APU_CHANNELS)};
    for (size_t voice = 0; voice < CT_APU_CHANNELS; voice++)
        if (claim.wanted >> voice & 1 && (before[voice] = owners[CT_NES_LANE_BYTES * voice]) == own)
            owners[CT_NES_LANE_BYTES * voice] = stand_in;
    call(console, "ct_play_effect", effect, priority);
    for (size_t voice = 0; voice < CT_APU_CHANNELS; voice++) {
        if (claim.wanted >> voice & 1 && owners[CT_NES_LANE_BYTES * voice] == own)
            claim.taken |= 1 << voice;
        else if (claim.wanted >> voice & 1)
            owners[CT_NES_LANE_BYTES * voice] = before[voice];
    }
    return claim;
}

static void find_owners(ct_console *console, int owners[CT_LIVE_CHANNELS]) {
    const uint8_t *noted =
        &((nes *)console)->machine.ram[ct_nes_image_variable(console->build->program, "ct_owner")];
    for (size_t voice = 0; voice < CT_APU_CHANNELS; voice++)
        if (owners[voice] != CT_NO_EFFECT && !noted[CT_NES_LANE_BYTES * voice])
            owners[voice] = CT_NO_EFFECT;
}

static void stop_effects(ct_console *console) {
    call(console, "ct_stop_effect", CT_NES_EVERY_EFFECT, 0);
}

static int run_frame(ct_console *console) {
    nes *n = (nes *)console;
    const ct_soundtrack *soundtrack = console->soundtrack;
    int cycles = ct_nes_machine_call(&n->machine, n->machine.program->play, 0);
    double end = (double)++n->frames * ct_nes_frame_seconds(soundtrack) * ct_apu_clock_hz(soundtrack->region);
    n->machine.cpu.cycles = MAX(n->machine.cpu.cycles, (long)end);
    catch_up(n);
    return cycles;
}

const ct_console_kind ct_nes_live = {sizeof(nes),
                                     CT_APU_CHANNELS,
                                     ct_apu_voice_name,
                                     .start = start,
                                     .clear = clear,
                                     .set_intensity = set_intensity,
                                     .go_to = go_to,
                                     .fire = fire,
                                     .stop_effects = stop_effects,
                                     .find_owners = find_owners,
                                     .run_frame = run_frame};
