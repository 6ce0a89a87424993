#include "target/nes/verify.h"

#include "emulate/apu_listener.h"
#include "target/nes/crossings.h"
#include "target/nes/lower.h"
#include "target/nes/samples.h"

// A song that ends is run this much longer, to see that it stays silent.
enum { FRAMES_AFTER_END = 2 };

typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_song *song;
    ct_nes_machine machine;
    ct_apu_listener apu;
    ct_crossings crossings;
    bool enabled_irq;
} run;

static void on_sound(void *context, int address, uint8_t value) {
    run *r = context;
    r->enabled_irq |= (address == 0x4017 && !(value & 0x40)) || (address == 0x4010 && value & 0x80);
    ct_apu_listener_write(&r->apu, address, value);
}

static bool plays_sample(run *r, int number) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(r->soundtrack->samples->pdata[number], &size);
    bool same = (int)size == r->apu.sample_bytes;
    for (size_t i = 0; same && i < size; i++)
        same = bytes[i] ==
               ct_nes_machine_read(&r->machine, (CT_DPCM_BASE + r->apu.sample_offset + i) | CT_NES_ROM_BASE);
    return same;
}

// Where the loop joins frames, and where the hardware lets go of a voice, the chip may need a restart that
// the tracker did not. Elsewhere one is a click.
static bool may_restart(const ct_cell *before, const ct_cell *cell) {
    return ct_nes_must_restart(before, cell) || before->unit != cell->unit ||
           before->pitch >> 8 != cell->pitch >> 8 || (before->flags ^ cell->flags) & (CT_SOUNDS | CT_SHAPED);
}

typedef struct {
    const ct_cell *cells, *before, *before_jump; // the last is NULL except at the loop's start
    bool repeats;                                // the loop has jumped back
} expectation;

static bool may_restart_voice(expectation wanted, int voice) {
    return may_restart(&wanted.before[voice], &wanted.cells[voice]) ||
           (wanted.before_jump && may_restart(&wanted.before_jump[voice], &wanted.cells[voice]));
}

// A sweep's start always clocks the units once. And where a loop has joined voices from different passes,
// the timeline may count clocks in a frame where nothing hears them.
static int clocks_to_hear(const ct_cell *wanted, const ct_cell *got) {
    int sweeps = 0;
    bool shaped = false;
    for (int voice = 0; voice < CT_NES_TONES; voice++) {
        sweeps += (got[voice].flags & CT_RETUNE) != 0;
        shaped |= wanted[voice].flags & CT_SHAPED;
    }
    return shaped ? MAX(wanted[CT_FRAME_COUNTER].level, sweeps) : 0;
}

// Returns the first voice that is wrong, or -1.
static int wrong_voice(run *r, expectation wanted, ct_cell got[CT_NES_VOICES]) {
    bool restarted[CT_NES_TONES];
    for (int voice = 0; voice < CT_NES_TONES; voice++)
        restarted[voice] = ct_apu_listener_wrote(&r->apu, CT_APU_BASE + 4 * voice + 3);
    // A timeline does not hold the linear counter, which can stand differently after the loop's jump,
    // or at another rate.
    const ct_cell *triangle = &wanted.cells[CT_TRIANGLE];
    if ((wanted.repeats || r->song->retimed) && triangle->flags & CT_SHAPED) {
        r->apu.linear_counter = INT8_MAX;
        r->apu.linear_reload = false;
    }
    ct_apu_listener_end_frame(&r->apu, got);
    int clocks = clocks_to_hear(wanted.cells, got);
    for (int voice = 0; voice < CT_NES_TONES; voice++) {
        const ct_cell *cell = &wanted.cells[voice];
        if (restarted[voice] && cell->flags & CT_RESTART) {
            got[voice].flags |= CT_RESTART;
        } else if (restarted[voice] && may_restart_voice(wanted, voice)) {
            got[voice].flags &= ~(CT_RESTART | CT_RETUNE) | cell->flags;
            got[voice].length = 0;
        }
    }
    if (got[CT_DPCM].flags & wanted.cells[CT_DPCM].flags & CT_RESTART)
        got[CT_DPCM].pitch =
            plays_sample(r, wanted.cells[CT_DPCM].pitch) ? wanted.cells[CT_DPCM].pitch : UINT16_MAX;
    for (int voice = 0; voice < CT_NES_CHANNELS; voice++)
        if (!ct_cells_sound_alike(&got[voice], &wanted.cells[voice]))
            return voice;
    return got[CT_FRAME_COUNTER].level == clocks ? -1 : CT_FRAME_COUNTER;
}

static expectation expect(const ct_timeline *timeline, int elapsed) {
    static const ct_cell silence[CT_NES_VOICES] = {{0}};
    int frame = ct_timeline_frame_at(timeline, elapsed), frames = ct_timeline_frames(timeline);
    if (elapsed >= frames && !timeline->loops)
        return (expectation){silence, silence, NULL, false};
    return (expectation){
        ct_timeline_cell(timeline, frame, 0), frame ? ct_timeline_cell(timeline, frame - 1, 0) : silence,
        timeline->loops && frame == timeline->loop_start ? ct_timeline_cell(timeline, frames - 1, 0) : NULL,
        elapsed >= frames};
}

bool ct_nes_report_fault(const ct_song *song, int frame, const char *what, ct_diags *diags) {
    g_autofree char *where = ct_song_describe_frame(song, frame);
    ct_diags_set_file(diags, song->file);
    return ct_error(diags, "%s (tick %d): internal error: %s; please report this with the input", where,
                    frame, what);
}

static bool check_frame(run *r, int elapsed, ct_diags *diags) {
    expectation wanted = expect(&r->song->timeline, elapsed);
    int frame = ct_timeline_frame_at(&r->song->timeline, elapsed);
    ct_cell got[CT_NES_VOICES];
    int voice = wrong_voice(r, wanted, got);
    if (voice < 0)
        return !r->enabled_irq || ct_nes_report_fault(r->song, frame, "the driver enables an IRQ", diags);
    const ct_cell *a = &wanted.cells[voice], *b = &got[voice];
    g_autofree char *what = g_strdup_printf("%s should have level $%02X, pitch $%03X, unit $%02X and flags "
                                            "$%02X, and the driver gives $%02X, $%03X, $%02X and $%02X",
                                            ct_nes_voice_name(voice), a->level, a->pitch, a->unit, a->flags,
                                            b->level, b->pitch, b->unit, b->flags);
    return ct_nes_report_fault(r->song, frame, what, diags);
}

static bool start_song(run *r, int number, ct_song_costs *costs, ct_diags *diags) {
    ct_cell heard[CT_NES_VOICES];
    ct_apu_listener_init(&r->apu);
    ct_apu_listener_write(&r->apu, 0x4015, 0);
    r->machine.on_sound = on_sound;
    r->machine.context = r;
    costs->start_cycles = ct_crossings_take(
        &r->crossings, ct_nes_machine_call_x(&r->machine, r->machine.program->init, number, CT_NTSC));
    ct_apu_listener_end_frame(&r->apu, heard);
    return costs->start_cycles >= 0 ||
           ct_nes_report_fault(r->song, 0, "the driver crashes when it starts the song", diags);
}

static bool play_song(run *r, ct_song_costs *costs, int *cycles, ct_diags *diags) {
    const ct_timeline *timeline = &r->song->timeline;
    int frames = ct_timeline_frames(timeline), loop_frames = ct_timeline_loop_frames(timeline);
    int counted = frames + loop_frames;
    int64_t total = 0;
    if (cycles)
        memset(cycles, 0, (frames + 1) * sizeof *cycles);
    for (int elapsed = 0, last = 0; elapsed < counted + FRAMES_AFTER_END; elapsed++) {
        int frame = ct_timeline_frame_at(timeline, elapsed);
        r->apu.dpcm_used |= ct_timeline_cell(timeline, frame, CT_DPCM)->flags != 0;
        int taken = ct_nes_machine_call(&r->machine, r->machine.program->play, elapsed);
        if (taken < 0)
            return ct_nes_report_fault(r->song, frame, "the driver crashes", diags);
        if (!check_frame(r, elapsed, diags))
            return false;
        total += elapsed < counted ? taken : 0;
        taken = ct_crossings_take(&r->crossings, taken);
        costs->pair_cycles = MAX(costs->pair_cycles, last + taken);
        last = taken;
        if (taken > costs->peak_cycles) {
            costs->peak_cycles = taken;
            costs->peak_frame = frame;
        }
        int slot = elapsed >= frames && timeline->loops && frame == timeline->loop_start ? frames : frame;
        if (cycles)
            cycles[slot] = MAX(cycles[slot], taken);
    }
    costs->mean_cycles = (int)((total + counted / 2) / MAX(counted, 1));
    return true;
}

static bool verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, bool movable, ct_diags *diags) {
    g_array_set_size(costs->tracks, 0);
    costs->stack_bytes = 0;
    for (int number = 0; number < ct_soundtrack_tracks(soundtrack); number++) {
        run r = {.soundtrack = soundtrack, .song = ct_soundtrack_track(soundtrack, number)};
        ct_song_costs song = {0};
        ct_nes_machine_init(&r.machine, program, number);
        if (movable)
            ct_crossings_watch(&r.crossings, &r.machine);
        if (!start_song(&r, number, &song, diags) ||
            !play_song(&r, &song, cycles ? cycles[number] : NULL, diags))
            return false;
        song.bound_cycles = song.peak_cycles;
        g_array_append_val(costs->tracks, song);
        costs->stack_bytes = MAX(costs->stack_bytes, 0xFF - r.machine.cpu.lowest_s);
    }
    return true;
}

bool ct_nes_verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, ct_diags *diags) {
    return verify(program, soundtrack, costs, cycles, false, diags);
}

bool ct_nes_verify_movable(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                           ct_diags *diags) {
    return verify(program, soundtrack, costs, NULL, true, diags);
}
