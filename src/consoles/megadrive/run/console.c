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

const uint8_t *md_variable(const md_console *console, const char *name) {
    uint32_t address = md_symbol_value(console->image, "ct_ram") + md_symbol_value(console->image, name);
    return &console->machine.ram[address % CT_MD_RAM_BYTES];
}

void md_finish_fm_writes(md_console *console) {
    enum { STEP_CLOCKS = 2 * CT_MD_LINE_CLOCKS, MOST_STEPS = 1000 };
    ct_md_machine *machine = &console->machine;
    const uint8_t *next = machine->z80_ram + md_symbol_value(console->image, "z_fm_next");
    for (int step = 0; step < MOST_STEPS; step++) {
        ct_md_wait_until(machine, ct_md_now(machine) + STEP_CLOCKS);
        if (!machine->z80_ram[(next[0] | next[1] << 8) % CT_MD_Z80_RAM_BYTES])
            return;
    }
    machine->fault = "the Z80 does not make the FM writes";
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

static void on_dac(void *context, int64_t time, uint8_t value) {
    md_console *console = context;
    if (console->keeps_dac_apart)
        ct_machine_write(context, (ct_chip_write){&ct_dac_chip, time, 0, value});
    else if (value != console->last_sample && !console->is_early)
        ct_machine_write(context, (ct_chip_write){&ct_ym2612_chip, time, CT_YM_DAC_REGISTER, value});
    console->last_sample = value;
}

static void on_psg(void *console, int64_t time, uint8_t value) {
    ct_machine_write(console, (ct_chip_write){&ct_psg_chip, time, CT_PSG_DATA_PORT, value});
}

static void on_ym(void *context, int64_t time, int address, uint8_t value) {
    md_console *console = context;
    if (!console->is_early) {
        ct_machine_write(context, (ct_chip_write){&ct_ym2612_chip, time, address, value});
    } else if (console->early_count < MD_MOST_EARLY_WRITES) {
        console->early_writes[console->early_count].address = address;
        console->early_writes[console->early_count++].value = value;
    }
}

static void pass_on_early_writes(md_console *console) {
    console->is_early = false;
    for (int i = 0; i < console->early_count; i++)
        on_ym(console, ct_md_now(&console->machine), console->early_writes[i].address,
              console->early_writes[i].value);
    console->early_count = 0;
}

// One update silences the chips, and each tick is read in the frame before it plays.
static void run_lead_in(md_console *console) {
    ct_machine *machine = &console->base;
    console->is_early = true;
    for (int frame = 0; frame < MD_PRELUDE_TICKS + 2; frame++) {
        int cycles = md_call(console, "ct_update", 0, 0);
        console->lead_in_cycles = MAX(console->lead_in_cycles, cycles);
        md_next_frame(console);
        machine->origin += ct_md_frame_clocks(machine->region);
    }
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
        console->is_early = true;
        console->keeps_dac_apart |=
            !image->fm || (machine->track != CT_NO_TRACK &&
                           md_is_recorded(ct_soundtrack_track(machine->soundtrack, machine->track)));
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
    if (routine == CT_CALL_UPDATE)
        pass_on_early_writes(console);
    ct_call_result result = md_result(console, md_call(console, names[routine], first, second));
    if (routine == CT_CALL_PLAY && md_streams_song(console->image, first))
        console->keeps_dac_apart = true;
    else if (routine == CT_CALL_PLAY)
        run_lead_in(console);
    return result;
}

// ---- Streams ----

static double rate_hz(const void *image, int song) {
    return md_stream_at(image, song)->rate_hz;
}

static double stretch_frames(const void *image, int song, int from, int to) {
    const md_stream *stream = md_stream_at(image, song);
    ct_region region = ((const md_image *)image)->soundtrack->region;
    double samples = 0;
    if (!md_streams_song(image, song))
        return (double)(to - from) * ct_region_rate_hz(region) /
               ct_soundtrack_song(((const md_image *)image)->soundtrack, song)->rate_hz;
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
    if (!md_streams_song(image, song))
        return (int)((const md_image *)image)->fm->tracks[song]->packed.bytes->len;
    return (int)md_stored_bytes(md_stream_at(image, song));
}

static const ct_streaming STREAMING = {rate_hz, stretch_frames, count_samples, song_bytes};

// ---- Effects in live play ----

// Sampled effects share the DAC's one channel with the song. A voice that takes one counts it.
static ct_claim fire_sample(ct_machine *machine, int effect, int priority) {
    const uint8_t *states = md_variable((md_console *)machine, "sampled_states");
    int counts = states[1] + states[3];
    call(machine, CT_CALL_PLAY_EFFECT, effect, priority);
    int channel = 1 << ct_target_first_channel(&ct_md_target, &ct_dac_chip);
    return (ct_claim){.wanted = channel, .taken = counts != states[1] + states[3] ? channel : 0};
}

// The target's channels are the PSG's, and then the YM2612's.
static int fm_channel(int lane) {
    return CT_PSG_CHANNELS + md_lane_voice(lane);
}

static const uint8_t *find_part(const md_console *console, int lane, const char *field) {
    return md_variable(console, "fm_effect_lanes") +
           (size_t)lane * md_symbol_value(console->image, "LANE_BYTES") +
           md_symbol_value(console->image, field);
}

static int fm_owner(const md_console *console, int lane) {
    const md_image *image = console->image;
    if (!image->fm || !image->fm->has_effects ||
        *find_part(console, lane, "lane_state") < md_symbol_value(image, "PART_STARTS"))
        return CT_NO_EFFECT;
    const uint8_t *number = find_part(console, lane, "lane_effect");
    return number[0] << 8 | number[1];
}

// An effect that gets no channel is said to have wanted those that others hold.
static void claim_fm(const md_console *console, int effect, ct_claim *claim) {
    const md_image *image = console->image;
    int taken = 0, held = 0;
    if (!image->fm || !image->fm->tracks[image->streams->len + effect])
        return;
    for (int lane = 0; lane < MD_FM_LANES; lane++) {
        bool starts = *find_part(console, lane, "lane_state") == md_symbol_value(image, "PART_STARTS");
        taken |= (starts && fm_owner(console, lane) == effect) << fm_channel(lane);
        held |= (fm_owner(console, lane) != CT_NO_EFFECT) << fm_channel(lane);
    }
    claim->taken |= taken;
    claim->wanted |= taken ? taken : held;
}

static ct_claim fire(ct_machine *machine, int effect, int priority) {
    const md_console *console = (md_console *)machine;
    if (md_sampled_effect_at(machine->program, effect))
        return fire_sample(machine, effect, priority);
    const uint8_t *slots = md_variable(console, "slots");
    uint8_t before[CT_PSG_TONES * MD_SLOT_BYTES];
    memcpy(before, slots, sizeof before);
    call(machine, CT_CALL_PLAY_EFFECT, effect, priority);
    ct_claim claim =
        ct_live_psg_claim(console->image->psg.effects->pdata[effect], before, slots, MD_SLOT_BYTES);
    claim_fm(console, effect, &claim);
    return claim;
}

// A slot starts with the address of its next record, or 0.
static void find_owners(ct_machine *machine, int *owners) {
    ct_live_psg_slot slots[CT_PSG_TONES];
    for (size_t tone = 0; tone < CT_PSG_TONES; tone++) {
        const uint8_t *slot = md_variable((md_console *)machine, "slots") + tone * MD_SLOT_BYTES;
        int record = slot[1] << 16 | slot[2] << 8 | slot[3];
        slots[tone] = (ct_live_psg_slot){.effect = owners[tone],
                                         slot[md_symbol_value(machine->program, "slot_priority")]};
        if (record)
            md_read_effect_record(((md_console *)machine)->machine.setup.rom + record, &slots[tone]);
    }
    ct_live_psg_owners(slots, owners);
    for (int lane = 0; lane < MD_FM_LANES; lane++)
        owners[fm_channel(lane)] = fm_owner((md_console *)machine, lane);
}

const ct_machine_kind md_machine_kind = {
    .bytes = sizeof(md_console),
    .clock = clock_of,
    .call = call,
    .dividers = {DAC_SAMPLE_CLOCKS, CT_MD_Z80_CLOCKS, CT_MD_Z80_CLOCKS},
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
