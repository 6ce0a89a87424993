// An Atari 2600 that runs a built driver. The driver has few routines. For the rest, such as steering a song,
// a game stores into its variables.
//
// RAM is so scarce that any use of a byte that the driver does not own fails the call. Each call's page
// crossings are counted, since a game may put the driver anywhere.
#include "consoles/atari/run/console.h"

// ---- The address space ----

enum { CYCLE_LIMIT = 20000, ARITHMETIC_FLAGS = 0xC3, PAGE = 0x100, STACK_PAGE = 0x100, STACK_BYTES = 16 };

// An opcode's low five bits give these modes.
enum { MODE_BITS = 0x1F, BRANCH = 0x10, POINTER_Y = 0x11, ABSOLUTE_Y = 0x19 };

static uint8_t *ram_at(ct_tia_console *c, int address) {
    bool owned = address >= CT_TIA_RAM_BASE && address < CT_TIA_RAM_BASE + c->program->ram_bytes;
    bool stacked = address >= STACK_PAGE + PAGE - STACK_BYTES && address < STACK_PAGE + PAGE;
    c->strayed |= !owned && !stacked;
    return &c->ram[address % CT_TIA_RAM_BYTES];
}

static uint8_t read_byte(void *console, uint16_t address) {
    ct_tia_console *c = console;
    if (address < CT_TIA_ROM_BASE || address >= CT_TIA_ROM_BASE + CT_TIA_ROM_BYTES)
        return *ram_at(c, address);
    // A table's entry may be read and then not used.
    return address - CT_TIA_ROM_BASE < c->rom_bytes ? c->rom[address - CT_TIA_ROM_BASE] : 0xFF;
}

static void write_byte(void *console, uint16_t address, uint8_t value) {
    ct_tia_console *c = console;
    if (address < CT_TIA_AUDC || address >= sizeof c->registers) {
        *ram_at(c, address) = value;
        return;
    }
    c->registers[address] = value;
    ct_machine_write(&c->base, (ct_chip_write){&ct_tia_chip, c->cpu.cycles, address, value});
}

static void charge(ct_tia_console *c, int low, int high) {
    ct_page_crossings_add(&c->crossings, low, high, 1);
    if (low / PAGE != high / PAGE)
        c->crossed++;
}

// The drivers index their tables by Y alone, and store to none.
static void after_step(void *console, uint16_t address) {
    ct_tia_console *c = console;
    int mode = read_byte(c, address) & MODE_BITS;
    if (mode == BRANCH) {
        charge(c, MIN(address + 2, c->cpu.pc), MAX(address + 2, c->cpu.pc));
    } else if (mode == ABSOLUTE_Y || mode == POINTER_Y) {
        int operand = mode == ABSOLUTE_Y ? address + 1 : read_byte(c, address + 1);
        int table = read_byte(c, operand) | read_byte(c, operand + 1) << 8;
        charge(c, table, table + c->cpu.y);
    }
}

// ---- Calls ----

ct_tia_console ct_tia_new_console(const ct_tia_program *program) {
    return (ct_tia_console){{.kind = &ct_tia_machine_kind},
                            program,
                            g_bytes_get_data(program->rom, NULL),
                            ct_tia_program_bytes(program),
                            .cpu = {.s = 0xFF, .lowest_s = 0xFF}};
}

ct_call_result ct_tia_call(ct_tia_console *console, ct_tia_symbol routine, uint8_t x, uint8_t y) {
    ct_cpu6502 *cpu = &console->cpu;
    int64_t start = cpu->cycles;
    cpu->bus = (ct_bus){read_byte, write_byte, console};
    cpu->watcher = (ct_watcher){after_step, console};
    cpu->a = start * 7;
    cpu->x = x;
    cpu->y = y;
    cpu->p = start & ARITHMETIC_FLAGS;
    console->crossings = (ct_page_crossings){{0}};
    console->crossed = 0;
    if (!ct_cpu6502_call(cpu, console->program->symbols[routine], CYCLE_LIMIT) || console->strayed)
        return (ct_call_result){-1, .fault = "the driver crashes, or uses memory that is not its own"};
    int extra_cycles = ct_page_crossings_worst(&console->crossings) - console->crossed;
    return (ct_call_result){(int)(cpu->cycles - start), extra_cycles,
                            .stack_bytes = UINT8_MAX - cpu->lowest_s};
}

// For a register that a call does not take.
static int noise(const ct_tia_console *console) {
    return (int)(console->cpu.cycles * 13 % 251);
}

ct_call_result ct_tia_fire_effect(ct_tia_console *console, int effect, int channel) {
    int number = effect < 0 ? 0 : console->program->effects[effect].number;
    if (channel == CT_TIA_IDLE_CHANNEL)
        return ct_tia_call(console, CT_TIA_PLAY_IF_IDLE, noise(console), number);
    return ct_tia_call(console, CT_TIA_PLAY, channel, number);
}

ct_call_result ct_tia_fire_bent_effect(ct_tia_console *console, int effect, int channel) {
    return ct_tia_call(console, CT_TIA_PLAY_BENT, channel, console->program->effects[effect].number);
}

ct_call_result ct_tia_take_cue(ct_tia_console *console) {
    if (!console->program->symbols[CT_TIA_TAKE_CUE])
        return (ct_call_result){0};
    ct_call_result result = ct_tia_call(console, CT_TIA_TAKE_CUE, noise(console), ~noise(console));
    result.value = console->cpu.a;
    return result;
}

ct_call_result ct_tia_update(ct_tia_console *console) {
    return ct_tia_call(console, CT_TIA_UPDATE, noise(console), ~noise(console));
}

// ---- Variables. Those that a build lacks are 0, and stay so. ----

static void store(ct_tia_console *console, ct_tia_symbol variable, int offset, int value) {
    if (console->program->symbols[variable])
        console->ram[console->program->symbols[variable] - CT_TIA_RAM_BASE + offset] = value;
}

static int load(const ct_tia_console *console, ct_tia_symbol variable, int offset) {
    int address = console->program->symbols[variable];
    return address ? console->ram[address - CT_TIA_RAM_BASE + offset] : 0;
}

void ct_tia_set_bend(ct_tia_console *console, int channel, int bend) {
    store(console, CT_TIA_BEND, channel, bend);
}

void ct_tia_bend_slowest(ct_tia_console *console, int channel) {
    enum { BENT_BITS = 0xE0 };
    store(console, CT_TIA_BASE, channel, BENT_BITS);
    ct_tia_set_bend(console, channel, CT_TIA_SLOWEST_BEND);
}

void ct_tia_end_step(ct_tia_console *console, int channel, int step) {
    ct_tia_bend_slowest(console, channel);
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

static void reset(ct_machine *machine) {
    ct_tia_console fresh = ct_tia_new_console(machine->program);
    fresh.base = *machine;
    *(ct_tia_console *)machine = fresh;
}

static int64_t wait_until(ct_machine *machine, int64_t time) {
    ct_cpu6502 *cpu = &((ct_tia_console *)machine)->cpu;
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
    case CT_CALL_UPDATE: return ct_tia_update(console);
    case CT_CALL_PLAY: return ct_tia_call(console, CT_TIA_START, noise(console), first + 1);
    case CT_CALL_PLAY_EFFECT: return ct_tia_fire_effect(console, first, 0);
    case CT_CALL_SEED:
        store(console, CT_TIA_RANDOM_STATE, 0, first);
        store(console, CT_TIA_RANDOM_STATE, 1, first >> 8);
        break;
    case CT_CALL_SET_INTENSITY: store(console, CT_TIA_INTENSITY, 0, first); break;
    case CT_CALL_GO_TO: store(console, CT_TIA_NODE, 0, console->program->entries[first]); break;
    case CT_CALL_STOP_EFFECTS: stop_effects(console); break;
    default: break;
    }
    return (ct_call_result){0};
}

// ---- Effects in live play ----

// A refusal leaves the driver's RAM as it was.
static bool takes(ct_tia_console *console, int effect, int channel) {
    uint8_t before[CT_TIA_RAM_BYTES];
    memcpy(before, console->ram, sizeof before);
    ct_tia_fire_effect(console, effect, channel);
    return memcmp(before, console->ram, console->program->ram_bytes) != 0;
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

static int fixed_priority(const void *program, int effect) {
    const ct_tia_program *p = program;
    return ct_tia_has(&p->listing, "PRIORITIES") ? p->effects[effect].priority : -1;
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
    .fixed_priority = fixed_priority,
    .fire = fire,
    .find_owners = find_owners,
};
