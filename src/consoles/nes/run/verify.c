// Verifies each track alone, with the shared loop. The NES adds only a table of each frame's cycles, for
// flattening, and the cycles that page boundaries can add in a game.
#include "consoles/nes/run/verify.h"

bool ct_nes_verify_power_on(ct_verifier *v) {
    ct_verify_reset(v);
    return ct_verify_note_start(v, ct_machine_call(v->machine, CT_CALL_INIT, 0, 0));
}

static bool check_track(ct_verifier *v) {
    int *const *cycles = v->context;
    if (cycles)
        memset(cycles[v->track], 0, ct_nes_count_slots(v->machine->soundtrack, v->track) * sizeof(int));
    return ct_nes_verify_power_on(v) && ct_verify_track(v);
}

static bool start(ct_verifier *v) {
    bool fine = ct_verify_start(v);
    int late = ((const ct_nes_console *)v->machine)->late_start_cycles;
    v->tally.costs.peak_cycles = MAX(v->tally.costs.peak_cycles, late);
    return fine;
}

static bool check_frame(ct_verifier *v) {
    int *const *cycles = v->context;
    bool fine = ct_verify_frame(v);
    if (cycles)
        cycles[v->track][v->at.slot] = MAX(cycles[v->track][v->at.slot], ct_slowest_cycles(v->update));
    return fine;
}

// A track that plays alone needs nothing of an image but its program.
bool ct_nes_verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, ct_diags *diags) {
    ct_nes_image image = {.program = *program};
    if (cycles)
        image.program.is_movable = false;
    g_autoptr(ct_machine) machine = ct_machine_new(&ct_nes_machine_kind, &image, soundtrack);
    machine->region = CT_NTSC; // the one in which a driver for all regions plays the timelines as they are
    ct_verifier v = {machine, diags,      (void *)cycles, CT_NES_FRAMES_AFTER, .check_track = check_track,
                     start,   check_frame};
    v.runs_in_parallel = true;
    costs->stack_bytes = 0;
    return ct_verify_tracks(&v, 0, ct_soundtrack_tracks(soundtrack), costs);
}
