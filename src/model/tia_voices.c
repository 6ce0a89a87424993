#include "model/tia_voices.h"

const char *const CT_TIA_TONE_KEYS[] = {"flat", "buzz",  "rumble", "engine", "square", "square2",
                                        "bass", "reed",  "noise",  "reed2",  "bass2",  "flat2",
                                        "lead", "lead2", "deep",   "growl",  NULL};

int ct_tia_pattern_steps(int tone) {
    static const int steps[CT_TIA_TONES] = {1, 15, 465, 465, 2, 2, 31, 31, 511, 31, 31, 1, 6, 6, 93, 93};
    return steps[tone];
}

double ct_tia_hz(ct_region region, int tone, int pitch) {
    return ct_tia_cpu_hz(region) / CT_TIA_STEP_CYCLES / (pitch + 1) / ct_tia_pattern_steps(tone);
}
