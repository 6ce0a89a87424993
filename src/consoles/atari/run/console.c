// The Atari's driver has few routines. For the rest, such as steering a song, a game stores into its
// variables.
#include "consoles/atari/run/console.h"

void ct_tia_console_init(ct_tia_console *console, const ct_tia_program *program) {
    console->program = program;
    ct_tia_machine_init(&console->machine, g_bytes_get_data(program->rom, NULL),
                        ct_tia_program_bytes(program), program->ram_bytes);
}

static int call(ct_tia_console *console, ct_tia_symbol routine, int x, int y) {
    return ct_tia_machine_call(&console->machine, console->program->symbols[routine], x, y);
}

// For a register that a call does not take.
static int noise(const ct_tia_console *console) {
    return (int)(console->machine.cpu.cycles * 13 % 251);
}

static int number_of(const ct_tia_console *console, int effect) {
    return effect < 0 ? 0 : console->program->effects.of[effect].number;
}

int ct_tia_start_song(ct_tia_console *console, int song) {
    return call(console, CT_TIA_START, noise(console), song + 1);
}

int ct_tia_fire_effect(ct_tia_console *console, int effect, int channel) {
    return call(console, CT_TIA_PLAY, channel, number_of(console, effect));
}

int ct_tia_fire_if_idle(ct_tia_console *console, int effect) {
    return call(console, CT_TIA_PLAY_IF_IDLE, noise(console), number_of(console, effect));
}

int ct_tia_update(ct_tia_console *console) {
    return call(console, CT_TIA_UPDATE, noise(console), ~noise(console));
}

ct_call_result ct_tia_result(const ct_tia_console *console, int cycles) {
    return (ct_call_result){cycles, ct_tia_machine_slowest(&console->machine, cycles) - cycles,
                            UINT8_MAX - console->machine.cpu.lowest_s,
                            .fault =
                                cycles < 0 ? "the driver crashes, or uses memory that is not its own" : NULL};
}

static void store(ct_tia_console *console, ct_tia_symbol variable, int offset, int value) {
    if (console->program->symbols[variable])
        console->machine.ram[console->program->symbols[variable] - CT_TIA_RAM_BASE + offset] = value;
}

static int load(const ct_tia_console *console, ct_tia_symbol variable, int offset) {
    int address = console->program->symbols[variable];
    return address ? console->machine.ram[address - CT_TIA_RAM_BASE + offset] : 0;
}

void ct_tia_seed(ct_tia_console *console, int seed) {
    store(console, CT_TIA_RANDOM_STATE, 0, seed);
    store(console, CT_TIA_RANDOM_STATE, 1, seed >> 8);
}

void ct_tia_set_intensity(ct_tia_console *console, int intensity) {
    store(console, CT_TIA_INTENSITY, 0, intensity);
}

void ct_tia_go_to(ct_tia_console *console, int entry) {
    store(console, CT_TIA_NODE, 0, console->program->entries[entry]);
}

void ct_tia_end_step(ct_tia_console *console, int channel, int step) {
    store(console, CT_TIA_STEP, channel, step);
    store(console, CT_TIA_HOLD, channel, 1);
}

void ct_tia_swap_places(ct_tia_console *console, uint8_t places[CT_TIA_CHANNELS]) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        int own = load(console, CT_TIA_PLACE, channel);
        store(console, CT_TIA_PLACE, channel, places[channel]);
        places[channel] = own;
    }
}

bool ct_tia_has_effect(const ct_tia_console *console, int channel) {
    return load(console, CT_TIA_STEP, channel);
}

bool ct_tia_song_plays(const ct_tia_console *console) {
    return load(console, CT_TIA_PLACE, 0) || load(console, CT_TIA_PLACE, 1);
}

// ---- The Machine interface ----

static ct_clock clock_of(const ct_soundtrack *soundtrack) {
    return (ct_clock){ct_tia_cpu_hz(soundtrack->region),
                      ct_tia_frame_lines(soundtrack->rate_hz) * CT_TIA_LINE_CYCLES};
}

static void on_sound(void *console, int address, uint8_t value) {
    long time = ((ct_tia_console *)console)->machine.cpu.cycles;
    ct_machine_write(console, (ct_chip_write){&ct_tia_chip, time, address, value});
}

static void reset(ct_machine *machine) {
    ct_tia_console *console = (ct_tia_console *)machine;
    ct_tia_console_init(console, machine->program);
    console->machine.on_sound = on_sound;
    console->machine.context = console;
}

static int64_t wait_until(ct_machine *machine, int64_t time) {
    ct_cpu6502 *cpu = &((ct_tia_console *)machine)->machine.cpu;
    cpu->cycles = MAX(cpu->cycles, time);
    return cpu->cycles;
}

// Silence has a priority like any effect, so the driver is first told that the channel has none.
static void stop_effects(ct_tia_console *console) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        if (!ct_tia_has_effect(console, channel))
            continue;
        store(console, CT_TIA_STEP, channel, 0);
        ct_tia_fire_effect(console, -1, channel);
    }
}

// There is no ct_init, as a game clears the RAM. An effect has its own priority, and is played on channel 0.
static ct_call_result call_routine(ct_machine *machine, ct_routine routine, int first, int second) {
    (void)second;
    ct_tia_console *console = (ct_tia_console *)machine;
    switch (routine) {
    case CT_CALL_UPDATE: return ct_tia_result(console, ct_tia_update(console));
    case CT_CALL_PLAY: return ct_tia_result(console, ct_tia_start_song(console, first));
    case CT_CALL_PLAY_EFFECT: return ct_tia_result(console, ct_tia_fire_effect(console, first, 0));
    case CT_CALL_SEED: ct_tia_seed(console, first); break;
    case CT_CALL_SET_INTENSITY: ct_tia_set_intensity(console, first); break;
    case CT_CALL_GO_TO: ct_tia_go_to(console, first); break;
    case CT_CALL_STOP_EFFECTS: stop_effects(console); break;
    default: break;
    }
    return (ct_call_result){0};
}

// ---- Effects in live play ----

// A refusal leaves the driver's RAM as it was.
static bool takes(ct_tia_console *console, int effect, int channel) {
    uint8_t before[CT_TIA_RAM_BYTES];
    memcpy(before, console->machine.ram, sizeof before);
    ct_tia_fire_effect(console, effect, channel);
    return memcmp(before, console->machine.ram, console->program->ram_bytes) != 0;
}

// On the Atari a game names the channel. This one prefers a channel that has no effect, and otherwise
// channel 1.
static ct_claim fire(ct_machine *machine, int effect, int priority) {
    (void)priority;
    ct_tia_console *console = (ct_tia_console *)machine;
    const ct_song *song = machine->soundtrack->effects->pdata[effect];
    int used = ct_voices_used(song, CT_TIA_CHANNELS), refused = 0;
    int channel = ct_tia_has_effect(console, 1) && !ct_tia_has_effect(console, 0) ? 0 : 1;
    for (int tried = 0; used && tried < CT_TIA_CHANNELS; tried++, channel = 1 - channel) {
        int taken = ct_tia_takes_both_channels(song) ? used : 1 << channel;
        if (takes(console, effect, channel))
            return (ct_claim){.wanted = taken, .taken = taken};
        if (ct_tia_has_effect(console, channel))
            refused |= 1 << channel;
    }
    return (ct_claim){.wanted = refused};
}

static void find_owners(ct_machine *machine, int *owners) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        if (!ct_tia_has_effect((ct_tia_console *)machine, channel))
            owners[channel] = CT_NO_EFFECT;
}

const ct_machine_kind ct_tia_machine_kind = {
    .bytes = sizeof(ct_tia_console),
    .clock = clock_of,
    .call = call_routine,
    .reset = reset,
    .wait_until = wait_until,
    .decides_late = true,
    .has_fixed_priorities = true,
    .fire = fire,
    .find_owners = find_owners,
};
