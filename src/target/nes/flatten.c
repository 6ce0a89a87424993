#include "target/nes/flatten.h"

#include "target/nes/verify.h"

enum { ATTEMPTS = 8, MAX_FAILURES = 2, MARGIN_CYCLES = 5 };

int ct_nes_music_peak(const ct_nes_image *image, const ct_costs *costs) {
    int peak = 0;
    for (int song = 0; song < (int)image->soundtrack->songs->len; song++)
        peak = MAX(peak, ct_track_costs(costs, song)->peak_cycles);
    return peak;
}

static bool flatten_volumes(ct_nes_image *image, int *const *cycles, int budget) {
    bool changed = false;
    for (int number = 0; number < (int)image->volumes->len; number++)
        changed |= ct_volume_flatten_peaks(ct_nes_image_volume(image, number), cycles, budget);
    return changed;
}

static void keep_programs(const ct_nes_image *image, GArray *kept) {
    g_array_set_size(kept, 0);
    for (int number = 0; number < (int)image->volumes->len; number++) {
        ct_program copy = ct_program_copy(&ct_nes_image_volume(image, number)->program);
        g_array_append_val(kept, copy);
    }
}

static void swap_programs(const ct_nes_image *image, GArray *kept) {
    for (int number = 0; number < (int)kept->len; number++) {
        ct_program other = g_array_index(kept, ct_program, number);
        g_array_index(kept, ct_program, number) = ct_nes_image_volume(image, number)->program;
        ct_nes_image_volume(image, number)->program = other;
    }
}

static bool assemble(ct_nes_image *image, ct_costs *costs, int *const *cycles, ct_diags *diags) {
    return ct_nes_image_link(image, diags) &&
           ct_nes_verify(&image->program, image->soundtrack, costs, cycles, diags);
}

// Flattening goes by estimates, so it aims a little lower each time that the result is still over budget.
bool ct_nes_flatten(ct_nes_image *image, ct_costs *costs, int budget, ct_diags *diags) {
    g_autoptr(GPtrArray) measured = g_ptr_array_new_with_free_func(g_free);
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++)
        g_ptr_array_add(measured, g_new(int, ct_timeline_frames(&image->tracks[track].song->timeline) + 1));
    int *const *cycles = (int *const *)measured->pdata;
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ct_program));
    g_array_set_clear_func(best, (GDestroyNotify)ct_program_clear);
    int lowest = G_MAXINT, failures = 0;
    for (int attempt = 1;; attempt++) {
        ct_progress_report(image->options.progress, "verifying", attempt - 1, ATTEMPTS);
        if (!assemble(image, costs, cycles, diags))
            return false;
        int peak = ct_nes_music_peak(image, costs);
        failures = peak < lowest ? 0 : failures + 1;
        if (peak < lowest)
            keep_programs(image, best);
        lowest = MIN(lowest, peak);
        if (peak <= budget || attempt == ATTEMPTS || failures > MAX_FAILURES ||
            !flatten_volumes(image, cycles, budget - attempt * MARGIN_CYCLES))
            break;
    }
    if (!failures)
        return true;
    swap_programs(image, best);
    return assemble(image, costs, cycles, diags);
}
