// Makes the driver's calls, by their names and through the Machine interface. The machine's time is in master
// clocks, and its frames begin at the end of the vertical blank.
#include "consoles/megadrive/run/console.h"

#include "chips/ym2612/ym2612.h"
#include "consoles/megadrive/effects/effects.h"

// The 68000 names each stretch of a song to the Z80 up to so many frames before it plays.
enum { ORDER_LEAD_FRAMES = 10 };
// The DAC is sampled as often as the PSG's synthesiser makes a sample.
enum { DAC_SAMPLE_CLOCKS = 16 * CT_MD_Z80_CLOCKS };
enum { EVERY_EFFECT = 0xFFFF };

void md_console_start(md_console *console, const md_image *image, ct_md_setup setup) {
    console->image = image;
    setup.rom = g_bytes_get_data(image->rom, &setup.rom_bytes);
    setup.driver.decoder = md_symbol_value(image, "z_decoder");
    setup.driver.second_written = md_symbol_value(image, "z_second_written");
    setup.driver.ready = md_symbol_value(image, "z_ready");
    setup.driver.quiet_decoder = md_symbol_value(image, "z_quiet_decoder");
    ct_md_machine_init(&console->machine, setup);
    md_call(console, "ct_init", 0, 0);
    md_next_frame(console);
}

void md_console_clear(md_console *console) {
    g_clear_pointer(&console->machine.z80, z80ex_destroy);
}

int md_call(md_console *console, const char *name, uint32_t d0, uint32_t d1) {
    console->machine.cpu.d[0] = d0;
    console->machine.cpu.d[1] = d1;
    return ct_md_call(&console->machine, md_symbol_value(console->image, name));
}

ct_call_result md_result(const md_console *console, int cycles) {
    const ct_md_machine *machine = &console->machine;
    const char *fault =
        machine->reads_in_blank ? "the Z80 has read ROM in the vertical blank" : machine->fault;
    return (ct_call_result){cycles, .stack_bytes = machine->stack_bytes, (int)machine->cpu.d[0], fault};
}

bool md_call_interrupted(md_console *console, const char *name, uint32_t d0, uint32_t d1, int steps) {
    ct_md_machine *machine = &console->machine;
    machine->interrupt.routine = md_symbol_value(console->image, "ct_update");
    machine->interrupt.after_steps = steps;
    md_call(console, name, d0, d1);
    if (!machine->interrupt.routine)
        return true;
    machine->interrupt.routine = 0;
    md_call(console, "ct_update", 0, 0);
    return false;
}

bool md_is_playing(md_console *console) {
    return md_result(console, md_call(console, "ct_is_playing", 0, 0)).value;
}

void md_next_frame(md_console *console) {
    ct_region region = console->machine.setup.region;
    int64_t now = ct_md_now(&console->machine), frame = ct_md_frame_clocks(region);
    int64_t past = (now + frame - ct_md_blank_clocks(region)) % frame;
    ct_md_wait_until(&console->machine, now - past + frame);
}

// ---- The Machine interface ----

static ct_clock clock_of(const ct_soundtrack *soundtrack) {
    return (ct_clock){ct_md_clock_hz(soundtrack->region), ct_md_frame_clocks(soundtrack->region)};
}

static void on_dac(void *console, int64_t time, uint8_t value) {
    ct_machine_write(console, (ct_chip_write){&ct_dac_chip, time, 0, value});
}

static void on_psg(void *console, int64_t time, uint8_t value) {
    ct_machine_write(console, (ct_chip_write){&ct_psg_chip, time, CT_PSG_DATA_PORT, value});
}

static void on_ym(void *console, int64_t time, int address, uint8_t value) {
    ct_machine_write(console, (ct_chip_write){&ct_ym2612_chip, time, address, value});
}

static void clear(ct_machine *machine) {
    md_console_clear((md_console *)machine);
}

static int64_t wait_until(ct_machine *machine, int64_t time) {
    ct_md_machine *hardware = &((md_console *)machine)->machine;
    ct_md_wait_until(hardware, time);
    return ct_md_now(hardware);
}

// The machine keeps its own Z80, and what ties it to its own callbacks.
static void restore(ct_machine *machine, const void *saved) {
    md_console *console = (md_console *)machine;
    ct_md_setup setup = console->machine.setup;
    Z80EX_CONTEXT *z80 = console->machine.z80;
    *console = *(const md_console *)saved;
    console->machine.setup = setup;
    console->machine.z80 = z80;
}

static ct_call_result call(ct_machine *machine, ct_routine routine, int first, int second) {
    static const char *const names[CT_ROUTINES] = {[CT_CALL_UPDATE] = "ct_update",
                                                   [CT_CALL_PLAY] = "ct_asm_play",
                                                   [CT_CALL_SEED] = "ct_asm_seed",
                                                   [CT_CALL_SET_INTENSITY] = "ct_asm_set_intensity",
                                                   [CT_CALL_GO_TO] = "ct_asm_go_to",
                                                   [CT_CALL_PLAY_EFFECT] = "ct_asm_play_effect",
                                                   [CT_CALL_STOP_EFFECTS] = "ct_asm_stop_effect",
                                                   [CT_CALL_IS_PLAYING] = "ct_is_playing"};
    md_console *console = (md_console *)machine;
    if (routine == CT_CALL_INIT) {
        ct_md_setup setup = {.region = machine->region, MD_ROM_WAIT_CLOCKS, on_dac, on_psg, console};
        const md_image *image = machine->program;
        setup.hears_rests = md_mixes(image->mixer);
        setup.write_ym = image->mixer.has_fm ? on_ym : NULL;
        md_console_start(console, image, setup);
        machine->origin = ct_md_now(&console->machine);
        return md_result(console, 0);
    }
    // An effect that plays alone has no song to steer, and no other effect to give way to.
    bool is_lone_effect = machine->track >= (int)machine->soundtrack->songs->len;
    if (is_lone_effect && routine == CT_CALL_SET_INTENSITY)
        return md_result(console, 0);
    if (is_lone_effect && routine == CT_CALL_PLAY_EFFECT)
        second = 0;
    if (routine == CT_CALL_STOP_EFFECTS)
        first = EVERY_EFFECT;
    return md_result(console, md_call(console, names[routine], first, second));
}

// ---- Streams ----

static double rate_hz(const void *image, int song) {
    return md_stream_at(image, song)->rate_hz;
}

static double stretch_frames(const void *image, int song, int from, int to) {
    const md_stream *stream = md_stream_at(image, song);
    ct_region region = ((const md_image *)image)->soundtrack->region;
    double samples = 0;
    for (int i = 0; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        if (span->frame >= from && span->frame < to)
            samples += md_code_samples(stream) * (double)(span->to - span->from);
    }
    return samples / stream->rate_hz * ct_md_clock_hz(region) / ct_md_frame_clocks(region);
}

static int64_t count_samples(const void *image, int song) {
    const md_stream *stream = md_stream_at(image, song);
    int64_t count = 0;
    for (int i = 0; i < (int)stream->spans->len; i++) {
        const md_span *span = md_span_at(stream, i);
        count += md_code_samples(stream) * (int64_t)(span->to - span->from) - span->padding;
    }
    return count;
}

static int song_bytes(const void *image, int song) {
    return (int)md_stored_bytes(md_stream_at(image, song));
}

static const ct_streaming STREAMING = {rate_hz, stretch_frames, count_samples, song_bytes};

// ---- Effects in live play ----

static const uint8_t *find_variable(const ct_machine *machine, const char *name) {
    uint32_t address = md_symbol_value(machine->program, "ct_ram") + md_symbol_value(machine->program, name);
    return &((const md_console *)machine)->machine.ram[address % CT_MD_RAM_BYTES];
}

// Sampled effects share the DAC's one channel with the song. A voice that takes one counts it.
static ct_claim fire_sample(ct_machine *machine, int effect, int priority) {
    const uint8_t *states = find_variable(machine, "sampled_states");
    int counts = states[1] + states[3];
    call(machine, CT_CALL_PLAY_EFFECT, effect, priority);
    return (ct_claim){.wanted = 1, .taken = counts != states[1] + states[3]};
}

static ct_claim fire(ct_machine *machine, int effect, int priority) {
    if (md_sampled_effect_at(machine->program, effect))
        return fire_sample(machine, effect, priority);
    const uint8_t *slots = find_variable(machine, "slots");
    uint8_t before[CT_PSG_TONES * MD_SLOT_BYTES];
    memcpy(before, slots, sizeof before);
    call(machine, CT_CALL_PLAY_EFFECT, effect, priority);
    return ct_live_psg_claim(machine->soundtrack->effects->pdata[effect], before, slots, MD_SLOT_BYTES);
}

// A slot starts with the address of its next record, or 0.
static void find_owners(ct_machine *machine, int *owners) {
    ct_live_psg_slot slots[CT_PSG_TONES];
    for (size_t tone = 0; tone < CT_PSG_TONES; tone++) {
        const uint8_t *slot = find_variable(machine, "slots") + tone * MD_SLOT_BYTES;
        int record = slot[1] << 16 | slot[2] << 8 | slot[3];
        slots[tone] = (ct_live_psg_slot){.effect = owners[tone],
                                         slot[md_symbol_value(machine->program, "slot_priority")]};
        if (record)
            md_read_effect_record(((md_console *)machine)->machine.setup.rom + record, &slots[tone]);
    }
    ct_live_psg_owners(slots, owners);
}

const ct_machine_kind md_machine_kind = {
    .bytes = sizeof(md_console),
    .clock = clock_of,
    .call = call,
    .dividers = {DAC_SAMPLE_CLOCKS, CT_MD_Z80_CLOCKS},
    .clear = clear,
    .wait_until = wait_until,
    .restore = restore,
    .order_lead = ORDER_LEAD_FRAMES,
    .hides_start = true,
    .streaming = &STREAMING,
    .usual_priority = MD_USUAL_PRIORITY,
    .lower_wins = true,
    .fire = fire,
    .find_owners = find_owners,
};
