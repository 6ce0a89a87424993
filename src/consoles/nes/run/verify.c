#include "consoles/nes/run/verify.h"

#include "consoles/nes/run/check.h"

// A song that ends is run this much longer, to see that it stays silent.
enum { FRAMES_AFTER_END = 2 };

static bool play_through(ct_run *r) {
    const ct_timeline *timeline = &r->song->timeline;
    int frames = ct_timeline_frames(timeline), counted = frames + ct_timeline_loop_frames(timeline);
    for (int elapsed = 0; elapsed < counted + FRAMES_AFTER_END; elapsed++) {
        int frame = ct_timeline_frame_at(timeline, elapsed);
        bool repeats = elapsed >= frames && timeline->loops;
        if (!ct_run_frame(r, (ct_expected_frame){frame,
                                                 repeats && frame == timeline->loop_start ? frames : frame,
                                                 repeats, elapsed >= frames && !repeats, elapsed < counted}))
            return false;
    }
    return true;
}

bool ct_run_track(ct_run *r) {
    return r->song->flow ? ct_run_flow(r) : play_through(r);
}

static bool verify(const ct_nes_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *const *cycles, bool movable, ct_diags *diags) {
    g_array_set_size(costs->tracks, 0);
    costs->stack_bytes = 0;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_run r = {soundtrack, track, .cycles = cycles ? cycles[track] : NULL, .diags = diags};
        bool right = ct_run_start(&r, program, movable) && ct_run_track(&r);
        ct_joins_clear(&r.joins);
        if (!right)
            return false;
        r.costs.mean_cycles = (int)((r.total_cycles + r.counted_frames / 2) / MAX(r.counted_frames, 1));
        r.costs.bound_cycles = r.costs.peak_cycles;
        g_array_append_val(costs->tracks, r.costs);
        costs->stack_bytes = MAX(costs->stack_bytes, 0xFF - r.now.machine.cpu.lowest_s);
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
