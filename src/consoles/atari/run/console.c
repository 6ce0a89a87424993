#include "consoles/atari/run/console.h"

static void catch_up(ct_tia_console *console) {
    ct_tia_synth_run(console->synth, (int)(console->machine.cpu.cycles - console->synth->cycles));
}

static void on_sound(void *console, int address, uint8_t value) {
    catch_up(console);
    ct_tia_synth_write(((ct_tia_console *)console)->synth, address, value);
}

void ct_tia_console_init(ct_tia_console *console, const ct_tia_program *program, ct_tia_synth *synth) {
    *console = (ct_tia_console){.program = program, .synth = synth};
    ct_tia_machine_init(&console->machine, g_bytes_get_data(program->rom, NULL),
                        ct_tia_program_bytes(program), program->ram_bytes);
    console->machine.on_sound = synth ? on_sound : NULL;
    console->machine.context = console;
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

int ct_tia_run_frame(ct_tia_console *console, int lines) {
    int cycles = call(console, CT_TIA_UPDATE, noise(console), ~noise(console));
    if (console->synth) {
        console->frame_start += (long)lines * CT_TIA_LINE_CYCLES;
        console->machine.cpu.cycles = MAX(console->machine.cpu.cycles, console->frame_start);
        catch_up(console);
    }
    return cycles;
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
