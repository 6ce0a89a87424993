// Makes the Machine interface's calls on the NES's driver. A track that plays alone is started as an NSF's
// player starts it, by one routine that also does the work of ct_init (drivers/nes/host.s).
#include "consoles/nes/run/console.h"

#include "consoles/nes/lower/fit.h"

// With the region in X, the host's routine takes the ninth bit of the track.
enum { HIGH_TRACK = 0x80 };

void ct_nes_console_init(ct_nes_console *console, const ct_nes_image *image, uint32_t seed) {
    console->image = image;
    console->crossings = (ct_crossings){0};
    console->has_crashed = false;
    ct_nes_machine_init(&console->machine, &image->program, seed);
}

ct_call_result ct_nes_call_at(ct_nes_console *console, int address, int a, int x) {
    if (!address)
        return (ct_call_result){0};
    int cycles = ct_nes_machine_call_x(&console->machine, address, a, x);
    console->has_crashed |= cycles < 0;
    const ct_cpu6502 *cpu = &console->machine.cpu;
    return (ct_call_result){cycles, ct_crossings_take(&console->crossings, cycles) - cycles,
                            UINT8_MAX - cpu->lowest_s, cpu->a, cycles < 0 ? "the driver crashes" : NULL};
}

ct_call_result ct_nes_call(ct_nes_console *console, const char *routine, int a, int x) {
    return ct_nes_call_at(console, ct_nes_image_symbol(console->image, routine), a, x);
}

// ---- The hardware ----

double ct_nes_frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_apu_frame_us(soundtrack) / 1e6;
}

static ct_clock clock_of(const ct_soundtrack *soundtrack) {
    int hz = ct_apu_clock_hz(soundtrack->region);
    return (ct_clock){hz, ct_nes_frame_seconds(soundtrack) * hz};
}

static void on_sound(void *console, int address, uint8_t value) {
    int64_t time = ((ct_nes_console *)console)->machine.cpu.cycles;
    const ct_chip *chip = ct_nes_chip_at(((ct_nes_console *)console)->image->program.chips, address);
    ct_machine_write(console, (ct_chip_write){chip, time, address, value});
}

static void reset(ct_machine *machine) {
    ct_nes_console *console = (ct_nes_console *)machine;
    ct_nes_console_init(console, machine->program, MAX(machine->track, 0));
    console->machine.on_sound = on_sound;
    console->machine.context = console;
    if (console->image->program.is_movable)
        ct_crossings_watch(&console->crossings, &console->machine);
}

static int64_t wait_until(ct_machine *machine, int64_t time) {
    ct_cpu6502 *cpu = &((ct_nes_console *)machine)->machine.cpu;
    cpu->cycles = MAX(cpu->cycles, time);
    return cpu->cycles;
}

static uint8_t read_memory(void *console, uint16_t address) {
    return ct_nes_machine_read(&((ct_nes_console *)console)->machine, address);
}

// ---- The calls ----

// The update takes no arguments, so the registers have noise.
static ct_call_result update(ct_nes_console *console) {
    int noise = (int)(console->machine.cpu.cycles % 251);
    return ct_nes_call_at(console, console->image->program.play, noise, 7 * noise);
}

// With banks, ct_play leaves the start to the next update, which is silent. That update is made here.
static ct_call_result play_song(ct_nes_console *console, int song) {
    ct_call_result result = ct_nes_call_at(console, console->image->program.start, song, 0);
    if (result.fault || !console->image->program.starts_late)
        return result;
    ct_call_result late = update(console);
    console->late_start_cycles = ct_slowest_cycles(late);
    result.stack_bytes = late.stack_bytes;
    result.fault = late.fault;
    return result;
}

// For a track that plays alone, steering takes no time, as if a game did it between the updates.
static ct_call_result steer(ct_nes_console *console, int address, int value) {
    int64_t time = console->machine.cpu.cycles;
    ct_call_result result = ct_nes_call_at(console, address, value, 0);
    if (console->base.track != CT_NO_TRACK)
        console->machine.cpu.cycles = time;
    return result;
}

// The host has started a track that plays alone, but a song that branches must start again with its seed.
static ct_call_result call(ct_machine *machine, ct_routine routine, int first, int second) {
    ct_nes_console *console = (ct_nes_console *)machine;
    const ct_nes_program *program = &console->image->program;
    int track = machine->track, region = (int)machine->region;
    bool is_alone = track != CT_NO_TRACK;
    bool has_started = is_alone && !ct_soundtrack_track(machine->soundtrack, track)->flow;
    switch (routine) {
    case CT_CALL_INIT:
        if (is_alone)
            return ct_nes_call_at(console, program->init, track,
                                  track > UINT8_MAX ? region | HIGH_TRACK : region);
        return ct_nes_call(console, "ct_init", region, 0);
    case CT_CALL_UPDATE: return update(console);
    case CT_CALL_PLAY: return has_started ? (ct_call_result){0} : play_song(console, first);
    case CT_CALL_SEED: return ct_nes_call_at(console, program->seed, first & 0xFF, first >> 8);
    case CT_CALL_SET_INTENSITY: return steer(console, program->set_intensity, first);
    case CT_CALL_GO_TO: return steer(console, program->go_to, first);
    case CT_CALL_PLAY_EFFECT:
        return has_started ? (ct_call_result){0} : ct_nes_call(console, "ct_play_effect", first, second);
    case CT_CALL_STOP_EFFECTS: return ct_nes_call(console, "ct_stop_effect", CT_NES_EVERY_EFFECT, 0);
    default: return (ct_call_result){0};
    }
}

// ---- Effects in live play ----

// Lists the lane of each of the console's channels, or -1 where the driver has none. Returns how many there
// are.
static int list_lanes(const ct_nes_image *image, int lanes[CT_MAX_VOICES]) {
    int channels = ct_target_channels(&ct_nes_target);
    for (int channel = 0; channel < channels; channel++)
        lanes[channel] = channel < CT_APU_TONES ? channel : -1;
    lanes[CT_DPCM] = ct_nes_image_tones(image);
    for (int number = 0; number < image->expansion.count; number++) {
        const ct_nes_lane *lane = &image->expansion.lanes[number];
        if (!lane->group->kind->is_shared)
            lanes[ct_target_first_channel(&ct_nes_target, lane->chip->chip) + lane->voice] =
                CT_APU_TONES + number;
    }
    return channels;
}

// The driver's note of the lane's effect, counted from 1; 0 for none.
static uint8_t *owner_of(ct_machine *machine, int lane) {
    int owners = ct_nes_image_variable(machine->program, "ct_owner");
    return &((ct_nes_console *)machine)->machine.ram[owners + CT_NES_LANE_BYTES * lane];
}

// If the effect has a channel already, that is put down to another effect meanwhile, so that a new start
// shows.
static ct_claim fire(ct_machine *machine, int effect, int priority) {
    const ct_nes_image *image = machine->program;
    int lanes[CT_MAX_VOICES], channels = list_lanes(image, lanes),
                              track = (int)machine->soundtrack->songs->len + effect;
    uint8_t own = effect + 1, other = own == 1 ? 2 : 1, before[CT_MAX_VOICES] = {0};
    ct_claim claim = {.wanted = ct_voices_used(machine->soundtrack->effects->pdata[effect], CT_APU_CHANNELS)};
    for (int channel = 0; channel < channels; channel++) {
        if (channel >= CT_APU_CHANNELS && lanes[channel] >= 0 &&
            ct_nes_effect_lane_frames(&image->expansion, lanes[channel] - CT_APU_TONES, track))
            claim.wanted |= 1 << channel;
        if (claim.wanted >> channel & 1)
            before[channel] = *owner_of(machine, lanes[channel]);
        if (before[channel] == own)
            *owner_of(machine, lanes[channel]) = other;
    }
    call(machine, CT_CALL_PLAY_EFFECT, effect, priority);
    for (int channel = 0; channel < channels; channel++) {
        if (claim.wanted >> channel & 1 && *owner_of(machine, lanes[channel]) == own)
            claim.taken |= 1 << channel;
        else if (claim.wanted >> channel & 1)
            *owner_of(machine, lanes[channel]) = before[channel];
    }
    return claim;
}

static void find_owners(ct_machine *machine, int *owners) {
    int lanes[CT_MAX_VOICES], channels = list_lanes(machine->program, lanes);
    for (int channel = 0; channel < channels; channel++)
        if (owners[channel] != CT_NO_EFFECT && (lanes[channel] < 0 || !*owner_of(machine, lanes[channel])))
            owners[channel] = CT_NO_EFFECT;
}

const ct_machine_kind ct_nes_machine_kind = {
    .bytes = sizeof(ct_nes_console),
    .clock = clock_of,
    .call = call,
    .reset = reset,
    .wait_until = wait_until,
    .read = read_memory,
    .fire = fire,
    .find_owners = find_owners,
};
