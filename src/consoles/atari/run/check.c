#include "consoles/atari/run/check.h"

bool ct_tia_check_fail(ct_tia_check *check, int frame, const char *problem) {
    g_autofree char *where = ct_song_describe_frame(check->song, frame);
    return ct_error(check->diags, "internal error: %s (tick %d): %s; please report this with the input",
                    where, frame, problem);
}

bool ct_tia_check_call(ct_tia_check *check, int cycles, int frame, int *peak) {
    const ct_tia_machine *machine = &check->console.machine;
    *peak = MAX(*peak, ct_tia_machine_slowest(machine, cycles));
    check->stack_bytes = MAX(check->stack_bytes, UINT8_MAX - machine->cpu.lowest_s);
    return cycles >= 0 ||
           ct_tia_check_fail(check, frame, "the driver crashes, or uses memory that is not its own");
}

static int heard_tone(const ct_cell *cell) {
    return cell->unit == CT_TIA_FLAT_TOO ? CT_TIA_FLAT : cell->unit;
}

char *ct_tia_describe_difference(const ct_tia_console *console, int channel, ct_cell want) {
    ct_cell have = ct_tia_machine_cell(&console->machine, channel);
    if (have.level == want.level && have.pitch == want.pitch && heard_tone(&have) == heard_tone(&want))
        return NULL;
    return g_strdup_printf("channel %d has tone %d, pitch %d and volume %d, not %d, %d and %d", channel,
                           have.unit, have.pitch, have.level, want.unit, want.pitch, want.level);
}

bool ct_tia_check_sound(ct_tia_check *check, int frame, ct_tia_voicing voicing) {
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        ct_cell want = {0};
        if (voicing.of[channel] != CT_TIA_SILENT)
            want = *ct_timeline_cell(&check->song->timeline, frame, voicing.of[channel]);
        g_autofree char *problem = ct_tia_describe_difference(&check->console, channel, want);
        if (problem)
            return ct_tia_check_fail(check, frame, problem);
    }
    return true;
}

// The ending counts as one.
static bool starts_section(const ct_song *song, int frame) {
    for (int section = 0; song->flow && section < (int)song->flow->sections->len; section++)
        if (frame == ct_flow_section_at(song->flow, section)->from)
            return true;
    return song->flow && frame == ct_timeline_frames(&song->timeline) - 1;
}

// Raises `*peak` to the most that an update from `before` can take with any effects, by running it with each
// pair of their slowest states.
static bool bound_update(ct_tia_check *check, const ct_tia_console *before, int frame, int *peak) {
    const uint8_t *states = before->program->effects.slow_states;
    ct_tia_check trial = *check;
    for (int first = 0; first < CT_TIA_SLOW_STATES; first++) {
        for (int second = 0; second < CT_TIA_SLOW_STATES; second++) {
            if (!states[first] || !states[second])
                continue;
            trial.console = *before;
            ct_tia_end_step(&trial.console, 0, states[first]);
            ct_tia_end_step(&trial.console, 1, states[second]);
            if (!ct_tia_check_call(&trial, ct_tia_run_frame(&trial.console, 0), frame, peak))
                return false;
        }
    }
    check->stack_bytes = trial.stack_bytes;
    return true;
}

bool ct_tia_check_frame(ct_tia_check *check, int frame, ct_tia_voicing voicing, bool counts) {
    bool opens = !check->frames && check->console.program->symbols[CT_TIA_NODE];
    bool is_steady = !opens && !starts_section(check->song, frame);
    ct_tia_console before = check->console;
    int cycles = ct_tia_run_frame(&check->console, 0), slowest = 0;
    if (!ct_tia_check_call(check, cycles, frame, &slowest))
        return false;
    if (slowest > check->costs->peak_cycles) {
        check->costs->peak_cycles = slowest;
        check->costs->peak_frame = frame;
    }
    if (counts) {
        check->total_cycles += cycles;
        check->frames++;
    }
    // Effects add less to music than to silence, as they spare it its writes. So few frames need the trials.
    int to_beat = is_steady ? check->steady_peak : check->costs->bound_cycles;
    if (check->effects_cycles && slowest + check->effects_cycles > to_beat &&
        !bound_update(check, &before, frame, &slowest))
        return false;
    check->costs->bound_cycles = MAX(check->costs->bound_cycles, slowest);
    if (is_steady)
        check->steady_peak = MAX(check->steady_peak, slowest);
    return ct_tia_check_sound(check, frame, voicing);
}
