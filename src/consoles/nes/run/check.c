#include "consoles/nes/run/check.h"

#include "consoles/nes/lower/lower.h"
#include "consoles/nes/lower/samples.h"
#include "consoles/nes/run/verify.h"

enum { DPCM_CONTROL = 0x4010 };

static void on_sound(void *context, int address, uint8_t value) {
    ct_run_state *r = context;
    r->enabled_irq |= (address == 0x4017 && !(value & 0x40)) || (address == DPCM_CONTROL && value & 0x80);
    ct_apu_listener_write(&r->apu, address, value);
}

static bool plays_sample(ct_run *r, int number) {
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(r->soundtrack->samples->pdata[number], &size);
    bool same = (int)size == r->now.apu.sample_bytes;
    for (size_t i = 0; same && i < size; i++)
        same =
            bytes[i] == ct_nes_machine_read(&r->now.machine,
                                            (CT_DPCM_BASE + r->now.apu.sample_offset + i) | CT_NES_ROM_BASE);
    return same;
}

// Where the loop joins frames, and where the hardware lets go of a voice, the chip may need a restart that
// the tracker did not. Elsewhere one is a click.
static bool may_restart(const ct_song *song, int voice, const ct_cell *before, const ct_cell *cell) {
    if (cell->unit)
        return ct_nes_must_restart(before, cell);
    return before->unit || (before->flags ^ cell->flags) & (CT_SOUNDS | CT_SHAPED) ||
           !ct_apu_keeps_phase(ct_apu_settings_of(song)->smooth, voice, before->pitch, cell->pitch);
}

static const ct_cell *wanted_cell(const ct_run *r, ct_expected_frame expected, int voice) {
    return ct_cell_or_silence(&r->song->timeline, expected.over ? CT_SONG_START : expected.frame, voice);
}

static bool may_restart_voice(const ct_run *r, ct_expected_frame expected, int voice) {
    for (int number = 0; number < ct_joins_count(&r->joins, expected.frame); number++)
        if (may_restart(r->song, voice,
                        ct_cell_or_silence(&r->song->timeline,
                                           ct_joins_before(&r->joins, expected.frame, number), voice),
                        wanted_cell(r, expected, voice)))
            return true;
    return false;
}

// Where a loop has joined voices from different passes, the timeline may count clocks that nothing hears. At
// another rate, a sweep's own clock may have moved to another frame.
static bool clocks_rightly(const ct_run *r, ct_expected_frame expected, int clocks) {
    int wanted = wanted_cell(r, expected, CT_FRAME_COUNTER)->level;
    if (expected.over || !ct_apu_is_shaped(&r->song->timeline, expected.frame))
        return true;
    return r->now.apu.registers[0x17] >> 7 == ct_apu_settings_of(r->song)->five_step &&
           (clocks == wanted || (r->song->retimed && clocks > wanted));
}

// Returns the first voice that is wrong, or -1.
static int wrong_voice(ct_run *r, ct_expected_frame expected, ct_cell got[CT_APU_VOICES]) {
    ct_apu_listener *apu = &r->now.apu;
    bool restarted[CT_APU_TONES];
    for (int voice = 0; voice < CT_APU_TONES; voice++)
        restarted[voice] = ct_apu_listener_wrote(apu, CT_APU_BASE + 4 * voice + 3);
    // A timeline does not hold the linear counter. Only a tracker's first pass says when that runs out.
    bool knows_counter = r->song->from_tracker && !r->song->retimed && !expected.repeats;
    if (!knows_counter && wanted_cell(r, expected, CT_TRIANGLE)->flags & CT_SHAPED) {
        apu->linear_counter = INT8_MAX;
        apu->linear_reload = false;
    }
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++)
        apu->holds[voice] = wanted_cell(r, expected, voice)->unit == CT_APU_SWEEP_HELD;
    bool sets_rate = ct_apu_listener_wrote(apu, DPCM_CONTROL);
    ct_apu_listener_end_frame(apu, got);
    if (sets_rate && !(got[CT_DPCM].flags & CT_RESTART)) {
        got[CT_DPCM].flags |= CT_NEW_RATE;
        got[CT_DPCM].unit = apu->registers[DPCM_CONTROL - CT_APU_BASE];
    }
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        const ct_cell *cell = wanted_cell(r, expected, voice);
        if (restarted[voice])
            got[voice].flags |= cell->flags & CT_RESTART;
        if (restarted[voice] && may_restart_voice(r, expected, voice)) {
            got[voice].flags = (got[voice].flags & ~CT_RESWEEP) | (cell->flags & CT_RESWEEP);
            got[voice].flags &= ~(CT_RESTART | CT_RETUNE) | cell->flags;
            got[voice].length *= (cell->flags & CT_RESTART) != 0;
        }
    }
    const ct_cell *sample = wanted_cell(r, expected, CT_DPCM);
    if (got[CT_DPCM].flags & sample->flags & CT_RESTART)
        got[CT_DPCM].pitch = plays_sample(r, sample->pitch) ? sample->pitch : UINT16_MAX;
    for (int voice = 0; voice < CT_APU_CHANNELS; voice++)
        if (!ct_cells_sound_alike(&got[voice], wanted_cell(r, expected, voice)))
            return voice;
    return clocks_rightly(r, expected, got[CT_FRAME_COUNTER].level) ? -1 : CT_FRAME_COUNTER;
}

bool ct_nes_report_fault(const ct_song *song, int frame, const char *what, ct_diags *diags) {
    g_autofree char *where = ct_song_describe_frame(song, frame);
    ct_diags_set_file(diags, song->file);
    return ct_error(diags, "%s (tick %d): internal error: %s; please report this with the input", where,
                    frame, what);
}

static bool check_frame(ct_run *r, ct_expected_frame expected) {
    ct_cell got[CT_APU_VOICES];
    int voice = wrong_voice(r, expected, got);
    if (r->now.apu.is_smooth && !ct_apu_settings_of(r->song)->smooth)
        return ct_nes_report_fault(r->song, expected.frame, "the driver leaves out a restart", r->diags);
    if (voice < 0)
        return !r->now.enabled_irq ||
               ct_nes_report_fault(r->song, expected.frame, "the driver enables an IRQ", r->diags);
    const ct_cell *a = wanted_cell(r, expected, voice), *b = &got[voice];
    g_autofree char *what = g_strdup_printf("%s should have level $%02X, pitch $%03X, unit $%02X and flags "
                                            "$%02X, and the driver gives $%02X, $%03X, $%02X and $%02X",
                                            ct_apu_voice_name(voice), a->level, a->pitch, a->unit, a->flags,
                                            b->level, b->pitch, b->unit, b->flags);
    return ct_nes_report_fault(r->song, expected.frame, what, r->diags);
}

int ct_run_call(ct_run *r, int address, int a, int x) {
    int cycles = ct_crossings_take(&r->crossings, ct_nes_machine_call_x(&r->now.machine, address, a, x));
    if (cycles < 0)
        ct_nes_report_fault(r->song, 0, "the driver crashes when it starts or steers the song", r->diags);
    return cycles;
}

bool ct_run_start(ct_run *r, const ct_nes_program *program, bool movable) {
    ct_cell heard[CT_APU_VOICES];
    r->song = ct_soundtrack_track(r->soundtrack, r->track);
    ct_joins_init(&r->joins, r->song);
    if (r->cycles)
        memset(r->cycles, 0, (ct_timeline_frames(&r->song->timeline) + 1) * sizeof *r->cycles);
    ct_nes_machine_init(&r->now.machine, program, r->track);
    if (movable)
        ct_crossings_watch(&r->crossings, &r->now.machine);
    ct_apu_listener_init(&r->now.apu);
    r->now.apu.is_smooth = ct_apu_settings_of(r->song)->smooth;
    ct_apu_listener_write(&r->now.apu, 0x4015, 0);
    r->now.machine.on_sound = on_sound;
    r->now.machine.context = &r->now;
    r->costs.start_cycles = ct_run_call(r, program->init, r->track, ct_nes_init_x(r->track, r->region));
    ct_apu_listener_end_frame(&r->now.apu, heard);
    return r->costs.start_cycles >= 0;
}

bool ct_run_frame(ct_run *r, ct_expected_frame expected) {
    if (r->play_frame)
        return r->play_frame(r, expected);
    ct_run_state *now = &r->now;
    now->apu.dpcm_used |= ct_timeline_cell(&r->song->timeline, expected.frame, CT_DPCM)->flags != 0;
    int taken = ct_nes_machine_call(&now->machine, now->machine.program->play, expected.frame);
    if (taken < 0)
        return ct_nes_report_fault(r->song, expected.frame, "the driver crashes", r->diags);
    if (!check_frame(r, expected))
        return false;
    r->total_cycles += expected.counts ? taken : 0;
    r->counted_frames += expected.counts;
    taken = ct_crossings_take(&r->crossings, taken);
    if (taken > r->costs.peak_cycles) {
        r->costs.peak_cycles = taken;
        r->costs.peak_frame = expected.frame;
    }
    if (r->cycles)
        r->cycles[expected.slot] = MAX(r->cycles[expected.slot], taken);
    return true;
}
