// The verifying loop that every console shares. See verify.h.
#include "build/verify.h"

#include "base/parallel.h"
#include "build/flow_walk.h"

bool ct_verify_fail(const ct_verifier *v, const char *problem) {
    g_autofree char *where = ct_song_describe_frame(v->song, v->at.frame);
    ct_diags_set_file(v->diags, v->song->file);
    return ct_error(v->diags, "%s (tick %d): internal error: %s; please report this with the input", where,
                    v->at.frame, problem);
}

char *ct_describe_difference(const ct_chip *chip, int voice, ct_cell wanted, ct_cell heard) {
    return g_strdup_printf(
        "%s should have level $%02X, pitch $%03X, unit $%02X and flags $%02X, and the driver "
        "gives $%02X, $%03X, $%02X and $%02X",
        chip->voices[voice].name, wanted.level, wanted.pitch, wanted.unit, wanted.flags, heard.level,
        heard.pitch, heard.unit, heard.flags);
}

// ---- Calls ----

bool ct_verify_note(ct_verifier *v, ct_call_result result) {
    v->tally.stack_bytes = MAX(v->tally.stack_bytes, result.stack_bytes);
    return !result.fault || ct_verify_fail(v, result.fault);
}

bool ct_verify_note_start(ct_verifier *v, ct_call_result result) {
    v->tally.costs.start_cycles = MAX(v->tally.costs.start_cycles, ct_slowest_cycles(result));
    return ct_verify_note(v, result);
}

bool ct_verify_call(ct_verifier *v, ct_routine routine, int first, int second) {
    return ct_verify_note(v, ct_machine_call(v->machine, routine, first, second));
}

bool ct_verify_start(ct_verifier *v) {
    return ct_verify_note_start(v, ct_machine_start_track(v->machine));
}

// ---- Listeners ----

static void hear_write(void *verifier, ct_chip_write write) {
    const ct_verifier *v = verifier;
    for (int number = 0; number < v->listener_count; number++)
        if (v->listeners[number].chip == write.chip)
            write.chip->listener->write(v->listeners[number].state, write.address, write.value);
}

static size_t aligned(size_t bytes) {
    return (bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
}

void ct_verify_reset(ct_verifier *v) {
    v->state_bytes = aligned(v->own_bytes);
    for (int number = 0; number < v->song->chip_count; number++)
        if (v->song->chips[number]->kind->listener)
            v->state_bytes += aligned(v->song->chips[number]->kind->listener->bytes);
    g_free(v->state);
    v->state = g_malloc0(v->state_bytes);
    v->listener_count = 0;
    char *state = (char *)v->state + aligned(v->own_bytes);
    for (int number = 0; number < v->song->chip_count; number++) {
        const ct_chip *chip = v->song->chips[number]->kind;
        if (!chip->listener)
            continue;
        v->listeners[v->listener_count++] = (ct_listener){chip, v->song->chips[number]->first_voice, state};
        if (chip->listener->init)
            chip->listener->init(state, v->song);
        state += aligned(chip->listener->bytes);
    }
    v->at = (ct_checked_frame){0};
    v->machine->sink = (ct_write_sink){hear_write, v};
    ct_machine_reset(v->machine, v->track);
}

static ct_expected_frame expected_frame(const ct_verifier *v) {
    const ct_checked_frame *at = &v->at;
    ct_memory memory = ct_machine_memory(v->machine);
    bool is_first = !v->machine->updates;
    return (ct_expected_frame){
        v->machine->soundtrack, v->song, &v->joins, memory, at->frame, is_first, at->repeats, at->is_over};
}

// The cells are the chip's own.
static bool compare_chip(const ct_verifier *v, const ct_listener *l, const ct_cell *wanted, ct_cell *heard) {
    const ct_chip *chip = l->chip;
    const ct_listener_kind *kind = chip->listener;
    ct_expected_frame expected = expected_frame(v);
    ct_recognise_patches(chip, l->state, expected.soundtrack, wanted, heard);
    for (int voice = 0; voice < chip->voice_count; voice++) {
        if (kind->sounds_same ? kind->sounds_same(l->state, &expected, voice, wanted, heard)
                              : ct_cells_sound_alike(&wanted[voice], &heard[voice]))
            continue;
        g_autofree char *difference = ct_describe_difference(chip, voice, wanted[voice], heard[voice]);
        return ct_verify_fail(v, difference);
    }
    const char *fault = kind->fault ? kind->fault(l->state, &expected) : NULL;
    return !fault || ct_verify_fail(v, fault);
}

bool ct_verify_sound(ct_verifier *v) {
    const ct_timeline *timeline = &v->song->timeline;
    ct_cell wanted[CT_MAX_VOICES], heard[CT_MAX_VOICES];
    memset(heard, 0, timeline->voices * sizeof *heard);
    for (int voice = 0; voice < timeline->voices; voice++)
        wanted[voice] = *ct_cell_or_silence(timeline, v->at.is_over ? CT_SONG_START : v->at.frame, voice);
    for (const ct_listener *l = v->listeners; l < v->listeners + v->listener_count; l++)
        l->chip->listener->end_frame(l->state, heard + l->first_voice);
    if (v->revise)
        v->revise(v, wanted, heard);
    for (const ct_listener *l = v->listeners; l < v->listeners + v->listener_count; l++)
        if (!compare_chip(v, l, wanted + l->first_voice, heard + l->first_voice))
            return false;
    return true;
}

// ---- Frames ----

// The peak is the most that an update can take wherever the driver lies, and the mean is of what it did take.
bool ct_verify_update(ct_verifier *v) {
    ct_expected_frame expected = expected_frame(v);
    for (int number = 0; number < v->listener_count; number++)
        if (v->listeners[number].chip->listener->begin_frame)
            v->listeners[number].chip->listener->begin_frame(v->listeners[number].state, &expected);
    v->update = ct_machine_call(v->machine, CT_CALL_UPDATE, 0, 0);
    if (ct_slowest_cycles(v->update) > v->tally.costs.peak_cycles) {
        v->tally.costs.peak_cycles = ct_slowest_cycles(v->update);
        v->tally.costs.peak_frame = v->at.frame;
    }
    if (v->at.counts) {
        v->tally.total_cycles += v->update.cycles;
        v->tally.counted_frames++;
    }
    return ct_verify_note(v, v->update);
}

bool ct_verify_frame(ct_verifier *v) {
    return ct_verify_update(v) && ct_verify_sound(v);
}

bool ct_verify_step(ct_verifier *v, ct_checked_frame at) {
    v->at = at;
    return v->check_frame(v);
}

// ---- Tracks ----

bool ct_verify_play_through(ct_verifier *v) {
    const ct_timeline *timeline = &v->song->timeline;
    int frames = ct_timeline_frames(timeline), twice = frames + ct_timeline_loop_frames(timeline);
    for (int elapsed = 0; elapsed < twice + v->frames_after; elapsed++) {
        ct_checked_frame at = {ct_timeline_frame_at(timeline, elapsed),
                               .counts = elapsed < (v->counts_loop_once ? frames : twice),
                               .repeats = elapsed >= frames && timeline->loops,
                               .is_over = elapsed >= frames && !timeline->loops};
        at.slot = at.repeats && at.frame == timeline->loop_start ? frames : at.frame;
        if (!ct_verify_step(v, at))
            return false;
    }
    return true;
}

bool ct_verify_track(ct_verifier *v) {
    if (v->song->flow)
        return ct_walk_flow(v, v->song->flow, ct_timeline_frames(&v->song->timeline) - 1);
    return v->start(v) && ct_verify_play_through(v);
}

static bool check_plainly(ct_verifier *v) {
    ct_verify_reset(v);
    return ct_verify_call(v, CT_CALL_INIT, 0, 0) && ct_verify_track(v);
}

static void store_costs(const ct_verifier *v, ct_tally tally, int track, ct_costs *costs) {
    ct_song_costs own = tally.costs;
    int64_t frames = MAX(tally.counted_frames, 1);
    own.mean_cycles = (int)((tally.total_cycles + (v->rounds_mean_down ? 0 : frames / 2)) / frames);
    own.bound_cycles = MAX(own.bound_cycles, own.peak_cycles);
    g_array_set_size(costs->tracks, MAX((int)costs->tracks->len, track + 1));
    *ct_track_costs(costs, track) = own;
    costs->stack_bytes = MAX(costs->stack_bytes, tally.stack_bytes);
}

static bool verify_one(ct_verifier *v, int track, ct_tally *tally) {
    v->track = track;
    v->song = ct_soundtrack_track(v->machine->soundtrack, track);
    v->at = (ct_checked_frame){0};
    v->tally = (ct_tally){0};
    ct_joins_init(&v->joins, v->song);
    bool fine = v->check_track(v);
    ct_joins_clear(&v->joins);
    *tally = v->tally;
    return fine;
}

typedef struct {
    const ct_verifier *verifier;
    int first_track;
    ct_tally *tallies;
} track_jobs;

static bool verify_on_own_machine(void *context, int number, ct_diags *diags) {
    const track_jobs *jobs = context;
    ct_verifier v = *jobs->verifier;
    g_autoptr(ct_machine) machine =
        ct_machine_new(v.machine->kind, v.machine->program, v.machine->soundtrack);
    machine->region = v.machine->region;
    v.machine = machine;
    v.diags = diags;
    bool fine = verify_one(&v, jobs->first_track + number, &jobs->tallies[number]);
    g_free(v.state);
    return fine;
}

bool ct_verify_tracks(ct_verifier *v, int from, int to, ct_costs *costs) {
    v->check_track = v->check_track ? v->check_track : check_plainly;
    v->start = v->start ? v->start : ct_verify_start;
    v->check_frame = v->check_frame ? v->check_frame : ct_verify_frame;
    g_autofree ct_tally *tallies = g_new(ct_tally, to - from);
    bool fine = !v->runs_in_parallel ||
                ct_run_jobs(to - from, verify_on_own_machine, &(track_jobs){v, from, tallies}, v->diags);
    for (int track = from; fine && !v->runs_in_parallel && track < to; track++)
        fine = verify_one(v, track, &tallies[track - from]);
    for (int track = from; fine && costs && track < to; track++)
        store_costs(v, tallies[track - from], track, costs);
    v->machine->sink = (ct_write_sink){0};
    g_clear_pointer(&v->state, g_free);
    return fine;
}
