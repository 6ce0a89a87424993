// The bookkeeping of a mix check, and the model of a fade. See mix_check.h.
#include "build/mix_check.h"

ct_mix_check ct_mix_check_new(guint32 seed, const ct_costs *costs) {
    return (ct_mix_check){g_rand_new_with_seed(seed),
                          .peak_cycles = costs ? ct_worst_cycles(costs) : G_MAXINT};
}

bool ct_mix_check_finish(ct_mix_check *check, ct_diags *diags, const char *where, ...) {
    g_rand_free(check->random);
    g_autofree char *problem = check->problem;
    if (!problem)
        return true;
    va_list arguments;
    va_start(arguments, where);
    g_autofree char *place = g_strdup_vprintf(where, arguments);
    va_end(arguments);
    return ct_error(diags, "internal error: %s: %s; please report this with the input", place, problem);
}

void ct_mix_check_fail(ct_mix_check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!check->problem)
        check->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

int ct_mix_check_call(ct_mix_check *check, ct_call_result result) {
    check->stack_bytes = MAX(check->stack_bytes, result.stack_bytes);
    if (result.fault)
        ct_mix_check_fail(check, "%s", result.fault);
    return result.value;
}

void ct_mix_check_update(ct_mix_check *check, ct_call_result result) {
    ct_mix_check_call(check, result);
    if (ct_slowest_cycles(result) > check->peak_cycles)
        ct_mix_check_fail(check, "an update takes more cycles than the peak that is reported: %d, not %d",
                          ct_slowest_cycles(result), check->peak_cycles);
}

void ct_fade_model_start(ct_fade_model *fade, int goal, int step_frames) {
    *fade = (ct_fade_model){step_frames ? fade->volume : goal, goal, step_frames, step_frames};
}

void ct_fade_model_update(ct_fade_model *fade) {
    if (fade->volume == fade->goal || --fade->wait)
        return;
    fade->wait = fade->step_frames;
    fade->volume += fade->volume < fade->goal ? 1 : -1;
}
