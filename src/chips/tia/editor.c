// The TIA's channels in the studio's effect editor, where a tone is called a timbre.
#include "song/editor.h"
#include "chips/tia/tia.h"

#include <math.h>

static const ct_editor_lane LANES[CT_TIA_CHANNELS] = {{"ch0", CT_TIA_TONES, .timbre_setting = "tone"},
                                                      {"ch1", CT_TIA_TONES, .timbre_setting = "tone"}};

static const ct_editor_preset PRESETS[] = {
    {"Coin", 0, {{1, 4, CT_TIA_SQUARE, {11, 11}, {14, 14}}, {6, 3, CT_TIA_SQUARE, {11, 1}, {9, 9}}}},
    {"Jump", 0, {{8, 2, CT_TIA_LEAD, {12, 5}, {20, 6}}}},
    {"Hit", 0, {{1, 2, 7, {15, 15}, {6, 6}}, {5, 2, CT_TIA_NOISE, {13, 2}, {5, 17}}}},
    {"Explosion", 0, {{1, 3, CT_TIA_NOISE, {15, 15}, {6, 6}}, {10, 5, CT_TIA_NOISE, {15, 1}, {14, 31}}}},
    {0}};

// The clock is the colour clock, which is three times the processor's.
enum { CLOCKS_A_CYCLE = 3 };

static int clock_hz(ct_region region) {
    return (int)lround(ct_tia_cpu_hz(region) * CLOCKS_A_CYCLE);
}

// A pattern of one step is a steady level, which has no note.
static ct_editor_timbre timbre(int lane, int tone) {
    (void)lane;
    int steps = ct_tia_pattern_steps(tone);
    return (ct_editor_timbre){
        CT_TIA_TONE_KEYS[tone], 0,
        CT_TIA_PITCHES - 1,     .divider = steps > 1 ? CLOCKS_A_CYCLE * CT_TIA_STEP_CYCLES * steps : 0,
        .pitch_offset = 1,      .value = CT_TIA_TONE_KEYS[tone]};
}

const ct_chip_editor ct_tia_editor = {"TIA",
                                      LANES,
                                      CT_TIA_CHANNELS,
                                      timbre,
                                      clock_hz,
                                      PRESETS,
                                      .octave_shift = 1,
                                      .grid_title = "Every sound of the TIA",
                                      .grid_timbre = CT_TIA_SQUARE};
