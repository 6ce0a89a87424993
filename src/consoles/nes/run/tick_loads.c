// Each song is played through once more, a tick at a time, by calling the music's own routine at a low
// volume, which is its slowest case. A watcher splits each tick's cycles into those that write each voice,
// and the rest. In any frame, a voice is either written by the music or served by the mixer, and never both.
// So each voice adds the greater of those two costs to the bound.

#include "base/parallel.h"
#include "consoles/nes/run/verify.h"

// The gain of volume 1, which is also the route on which the music scales its levels by that.
enum { LOW_GAIN = 14 * 8 };
// What a level's own code spends on a scaled write, besides ct_scale, beyond what it spends on a withheld
// one.
enum { SCALED_WRITE_CYCLES = 14 };

// The cycles of a write of a period's high byte, and of ct_move_high_byte at its slowest.
enum { HIGH_BYTE_CYCLES = 14, STEP_CYCLES = 160 };

// What an expansion voice may take to write a register that it could have left alone.
enum { EXPANSION_WRITE_CYCLES = 130 };

// Verification plays every join of a flow, but not after every earlier section. All that those can leave
// behind is another high byte of a period, and in an expansion chip another setting, wave or patch.
int ct_nes_history_cycles(const ct_nes_image *image, const ct_song *song) {
    if (!song->flow)
        return 0;
    int cycles = HIGH_BYTE_CYCLES + 2 * (ct_apu_settings_of(song)->smooth ? STEP_CYCLES : HIGH_BYTE_CYCLES);
    for (int group = 0; group < image->expansion.group_count; group++)
        cycles += image->expansion.groups[group].count *
                  (EXPANSION_WRITE_CYCLES + ct_nes_load_cycles(image, group));
    return cycles;
}

typedef struct {
    ct_nes_console *console;
    ct_tick_load *slots;
    int music, scale, scaled, write_period, period_is_written; // addresses of the driver's code
    int gain, route, light_tick_wait;                          // and of its variables, or -1
    int64_t last_cycles;
    int scaling; // cycles that belong to the voice whose level is written next
    ct_tick_load now;
} meter;

static void count_step(void *context, uint16_t address) {
    meter *m = context;
    const ct_cpu6502 *cpu = &m->console->machine.cpu;
    int cycles = (int)(cpu->cycles - m->last_cycles);
    m->last_cycles = cpu->cycles;
    if (m->console->crossings.machine)
        ct_crossings_step(&m->console->crossings, address);
    if (address >= m->write_period && address < m->period_is_written)
        m->now.writes[cpu->x / CT_NES_LANE_BYTES % CT_APU_TONES] += cycles;
    else if (address >= m->scale && address <= m->scaled)
        m->scaling += cycles + (address == m->scale ? SCALED_WRITE_CYCLES : 0);
}

static void count_write(void *context, int address, uint8_t value) {
    (void)value;
    meter *m = context;
    if (address < CT_APU_BASE + CT_APU_REGISTERS)
        m->now.writes[address / CT_NES_LANE_BYTES % CT_APU_TONES] += m->scaling;
    m->scaling = 0;
}

// Plays one tick: no light tick ever comes, to add a second.
static bool measure_tick(ct_verifier *v) {
    meter *m = v->context;
    ct_nes_machine *machine = &m->console->machine;
    if (m->gain >= 0) {
        machine->ram[m->gain] = LOW_GAIN;
        for (int voice = 0; voice < ct_nes_image_tones(m->console->image); voice++)
            machine->ram[m->route + CT_NES_LANE_BYTES * voice] = LOW_GAIN;
    }
    if (m->light_tick_wait >= 0)
        machine->ram[m->light_tick_wait] = UINT8_MAX;
    m->now = (ct_tick_load){0};
    m->last_cycles = machine->cpu.cycles;
    ct_call_result tick = ct_nes_call_at(m->console, m->music, 0, 0);
    ct_tick_load *slot = &m->slots[v->at.slot];
    int rest = ct_slowest_cycles(tick);
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        slot->writes[voice] = MAX(slot->writes[voice], m->now.writes[voice]);
        rest -= m->now.writes[voice];
    }
    slot->cycles = MAX(slot->cycles, rest);
    return ct_verify_note(v, tick);
}

static bool measure_track(ct_verifier *v) {
    meter *m = v->context;
    const ct_nes_image *image = v->machine->program;
    if (!ct_nes_verify_power_on(v))
        return false;
    ct_nes_machine *machine = &m->console->machine;
    if (m->gain >= 0)
        machine->ram[ct_nes_image_variable(image, "ct_gain_goal")] = machine->ram[m->gain] = LOW_GAIN;
    machine->cpu.watcher = (ct_watcher){count_step, m};
    machine->on_sound = count_write;
    machine->context = m;
    return ct_verify_track(v);
}

static bool measure_song(const ct_nes_image *image, int song, ct_region region, ct_tick_load *slots,
                         ct_diags *diags) {
    g_autoptr(ct_machine) machine = ct_machine_new(&ct_nes_machine_kind, image, image->soundtrack);
    machine->region = region;
    meter m = {.console = (ct_nes_console *)machine,
               .slots = slots,
               .music = ct_nes_image_symbol(image, "probe_music"),
               .scale = ct_nes_image_symbol(image, "probe_scale"),
               .scaled = ct_nes_image_symbol(image, "probe_scaled"),
               .write_period = ct_nes_image_symbol(image, "probe_write_music_period"),
               .period_is_written = ct_nes_image_symbol(image, "probe_period_is_written"),
               .gain = ct_nes_image_variable(image, "ct_gain"),
               .route = ct_nes_image_variable(image, "ct_route"),
               .light_tick_wait = ct_nes_image_variable(image, "ct_light_tick_wait")};
    ct_verifier v = {
        machine, diags, &m, CT_NES_FRAMES_AFTER, .check_track = measure_track, .check_frame = measure_tick};
    return ct_verify_tracks(&v, song, song + 1, NULL);
}

// A tick is never slower on NTSC than at 50 Hz, where it also retunes.
static bool measure_regions(void *context, int song, ct_diags *diags) {
    const ct_tick_loads *loads = context;
    const ct_nes_image *image = loads->image;
    ct_tick_load *slots = loads->songs->pdata[song];
    loads->history_cycles[song] = ct_nes_history_cycles(image, ct_soundtrack_song(image->soundtrack, song));
    if (!ct_nes_image_has_all_regions(image))
        return measure_song(image, song, CT_NTSC, slots, diags);
    return measure_song(image, song, CT_PAL, slots, diags) &&
           measure_song(image, song, CT_DENDY, slots, diags);
}

bool ct_nes_measure_loads(ct_tick_loads *loads, const ct_nes_image *image, ct_diags *diags) {
    int songs = (int)image->soundtrack->songs->len;
    *loads = (ct_tick_loads){.image = image, .songs = g_ptr_array_new_with_free_func(g_free)};
    loads->history_cycles = g_new0(int, songs);
    for (int song = 0; song < songs; song++)
        g_ptr_array_add(loads->songs, g_new0(ct_tick_load, ct_nes_count_slots(image->soundtrack, song)));
    return (!ct_nes_image_mixes(image) || ct_nes_bound_mixer(image, &loads->mixer, diags)) &&
           ct_run_jobs(songs, measure_regions, loads, diags);
}

void ct_tick_loads_clear(ct_tick_loads *loads) {
    g_clear_pointer(&loads->songs, g_ptr_array_unref);
    g_clear_pointer(&loads->history_cycles, g_free);
}

static ct_tick_load load_at(const ct_tick_loads *loads, int song, int slot) {
    return ((const ct_tick_load *)loads->songs->pdata[song])[slot];
}

// A tick's cycles include its call, which stands for the call of ct_update.
static int frame_cycles(const ct_tick_loads *loads, int song, ct_tick_load load, int around) {
    int cycles = around + load.cycles;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        cycles += MAX(load.writes[voice] + loads->mixer.parked[voice], 0);
    return cycles + loads->history_cycles[song];
}

int ct_nes_frame_cycles(const ct_tick_loads *loads, int song, int slot) {
    return frame_cycles(loads, song, load_at(loads, song, slot), loads->mixer.around);
}

static ct_tick_load worse_load(ct_tick_load a, ct_tick_load b) {
    a.cycles = MAX(a.cycles, b.cycles);
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        a.writes[voice] = MAX(a.writes[voice], b.writes[voice]);
    return a;
}

// A loop's first tick has a second slot, for when the song has jumped back to it.
static ct_tick_load tick_load(const ct_tick_loads *loads, int song, int tick) {
    const ct_timeline *timeline = &ct_soundtrack_song(loads->image->soundtrack, song)->timeline;
    ct_tick_load load = load_at(loads, song, tick);
    if (timeline->loops && tick == timeline->loop_start)
        return worse_load(load, load_at(loads, song, ct_timeline_frames(timeline)));
    return load;
}

static ct_tick_load both_loads(ct_tick_load a, ct_tick_load b) {
    a.cycles += b.cycles;
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        a.writes[voice] += b.writes[voice];
    return a;
}

// Whatever can come within so many ticks after a part's last: as many of any part, or the song's last.
static ct_tick_load load_after_part(const ct_tick_loads *loads, int song, int ticks) {
    ct_tick_load load = load_at(loads, song, ct_nes_count_slots(loads->image->soundtrack, song) - 2);
    for (int number = 0; number < (int)loads->image->banks->len; number++) {
        const GArray *spans = ct_nes_image_bank(loads->image, number)->spans;
        for (int part = 0; part < (int)spans->len; part++) {
            ct_span span = ct_span_at(spans, part);
            for (int tick = span.from; span.track == song && tick < MIN(span.from + ticks, span.to); tick++)
                load = worse_load(load, tick_load(loads, song, tick));
        }
    }
    return load;
}

int ct_nes_pair_cycles(const ct_tick_loads *loads, const ct_nes_bank *bank, int part, int tick) {
    ct_span span = ct_span_at(bank->spans, part);
    int first = span.from + tick;
    ct_tick_load next =
        first + 1 < span.to ? tick_load(loads, span.track, first + 1) : load_after_part(loads, span.track, 1);
    ct_tick_load both = both_loads(tick_load(loads, span.track, first), next);
    return frame_cycles(loads, span.track, both, loads->mixer.around_two_ticks);
}

int ct_nes_slowest_frame(const ct_tick_loads *loads, int song) {
    int most = 0;
    for (int slot = 0; slot < ct_nes_count_slots(loads->image->soundtrack, song); slot++)
        most = MAX(most, ct_nes_frame_cycles(loads, song, slot));
    for (int number = 0; number < (int)loads->image->banks->len; number++) {
        const ct_nes_bank *bank = ct_nes_image_bank(loads->image, number);
        for (int part = 0; bank->light_ticks && part < bank->input.part_count; part++)
            if (ct_span_at(bank->spans, part).track == song)
                most = MAX(most, ct_nes_slowest_pair(bank, part, loads));
    }
    return most;
}

// The ticks of one frame at double speed, from `first` on. In a flow, `end` is the end of their section.
static ct_tick_load fastest_load(const ct_tick_loads *loads, int song, int first, int end) {
    const ct_song *played = ct_soundtrack_song(loads->image->soundtrack, song);
    ct_tick_load load = {0};
    for (int tick = first; tick < first + ct_nes_image_fastest_ticks(loads->image); tick++) {
        if (tick < end || played->timeline.loops)
            load = both_loads(load, tick_load(loads, song, ct_timeline_frame_at(&played->timeline, tick)));
        else if (played->flow)
            load = both_loads(load, load_after_part(loads, song, tick - end + 1));
    }
    return load;
}

int ct_nes_slowest_frame_at_any_tempo(const ct_tick_loads *loads, int song) {
    const ct_song *played = ct_soundtrack_song(loads->image->soundtrack, song);
    int most = 0, stretches = played->flow ? (int)played->flow->sections->len : 1;
    for (int number = 0; number < stretches; number++) {
        ct_flow_section stretch = {0, ct_timeline_frames(&played->timeline)};
        if (played->flow)
            stretch = *ct_flow_section_at(played->flow, number);
        for (int tick = stretch.from; tick < stretch.to; tick++) {
            ct_tick_load load = fastest_load(loads, song, tick, stretch.to);
            most = MAX(most, frame_cycles(loads, song, load, loads->mixer.around));
        }
    }
    return most;
}
