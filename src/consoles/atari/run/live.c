// The Atari 2600 for live play.
#include "build/live_console.h"
#include "consoles/atari/run/console.h"

enum { BOTH = (1 << CT_TIA_CHANNELS) - 1 };

typedef struct {
    ct_console base;
    ct_tia_console console;
    ct_tia_synth synth;
    int64_t frames;
} atari;

// The synthesiser takes the registers anew for each stretch of time, less those that are muted.
static void catch_up(atari *a) {
    const ct_tia_machine *machine = &a->console.machine;
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        if (a->base.muted >> channel & 1)
            ct_tia_synth_write(&a->synth, CT_TIA_AUDV + channel, 0);
    if (!a->base.is_unheard)
        ct_tia_synth_run(&a->synth, (int)(machine->cpu.cycles - a->synth.cycles));
    a->synth.cycles = machine->cpu.cycles;
    for (int address = CT_TIA_AUDV; address < CT_TIA_AUDV + CT_TIA_CHANNELS; address++)
        ct_tia_synth_write(&a->synth, address, machine->registers[address]);
}

static void on_sound(void *context, int address, uint8_t value) {
    catch_up(context);
    ct_tia_synth_write(&((atari *)context)->synth, address, value);
}

static ct_tia_console *running(ct_console *console) {
    return &((atari *)console)->console;
}

static void set_intensity(ct_console *console, int intensity) {
    ct_tia_set_intensity(running(console), intensity);
}

static void start(ct_console *console, int song, int seed, int intensity) {
    atari *a = (atari *)console;
    a->frames = 0;
    ct_tia_synth_init(&a->synth);
    ct_tia_console_init(&a->console, console->build->program, NULL);
    a->console.machine.on_sound = on_sound;
    a->console.machine.context = a;
    console->samples = a->synth.samples;
    set_intensity(console, intensity);
    ct_tia_seed(&a->console, seed);
    if (song != CT_NO_SONG)
        ct_tia_start_song(&a->console, song);
}

static void clear(ct_console *console) {
    ct_tia_synth_clear(&((atari *)console)->synth);
}

static void go_to(ct_console *console, int entry) {
    ct_tia_go_to(running(console), entry);
}

// A refusal leaves the driver's RAM as it was.
static bool takes(ct_tia_console *console, int effect, int channel) {
    uint8_t before[CT_TIA_RAM_BYTES];
    memcpy(before, console->machine.ram, sizeof before);
    ct_tia_fire_effect(console, effect, channel);
    return memcmp(before, console->machine.ram, console->program->ram_bytes) != 0;
}

// Here a game names the channel. This one prefers one that has no effect, and otherwise channel 1.
static ct_claim fire(ct_console *console, int effect, int priority) {
    (void)priority;
    ct_tia_console *tia = running(console);
    const ct_song *song = console->soundtrack->effects->pdata[effect];
    int used = ct_voices_used(song, CT_TIA_CHANNELS);
    int first = !ct_tia_has_effect(tia, 1) || ct_tia_has_effect(tia, 0);
    for (int tried = 0; used && tried < CT_TIA_CHANNELS; tried++) {
        int taken = used == BOTH ? BOTH : 1 << (first ^ tried);
        if (takes(tia, effect, first ^ tried))
            return (ct_claim){.wanted = taken, .taken = taken};
    }
    return (ct_claim){.wanted = used ? ct_tia_has_effect(tia, 0) | ct_tia_has_effect(tia, 1) << 1 : 0};
}

static void find_owners(ct_console *console, int owners[CT_LIVE_CHANNELS]) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        if (!ct_tia_has_effect(running(console), channel))
            owners[channel] = CT_NO_EFFECT;
}

// Silence has a priority like any effect, so the driver is told that the channel has none.
static void stop_effects(ct_console *console) {
    ct_tia_console *tia = running(console);
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        if (!ct_tia_has_effect(tia, channel))
            continue;
        tia->machine.ram[tia->program->symbols[CT_TIA_STEP] - CT_TIA_RAM_BASE + channel] = 0;
        ct_tia_fire_effect(tia, -1, channel);
    }
}

static int run_frame(ct_console *console) {
    atari *a = (atari *)console;
    int cycles = ct_tia_run_frame(&a->console, 0);
    long end = ++a->frames * ct_tia_frame_lines(console->soundtrack->rate_hz) * CT_TIA_LINE_CYCLES;
    a->console.machine.cpu.cycles = MAX(a->console.machine.cpu.cycles, end);
    catch_up(a);
    return cycles;
}

const ct_console_kind ct_a2600_live = {sizeof(atari),
                                       CT_TIA_CHANNELS,
                                       ct_tia_channel_name,
                                       .has_fixed_priorities = true,
                                       .decides_late = true,
                                       .start = start,
                                       .clear = clear,
                                       .set_intensity = set_intensity,
                                       .go_to = go_to,
                                       .fire = fire,
                                       .stop_effects = stop_effects,
                                       .find_owners = find_owners,
                                       .run_frame = run_frame};
