// The Sunsoft 5B's tones in the studio's effect editor. An effect with the noise or the envelope needs the
// shared voice, which has no lane, so it is edited as text.
#include "song/editor.h"
#include "chips/s5b/s5b.h"

static const ct_editor_lane LANES[CT_S5B_CHANNELS] = {{"s5b-1", 2, .timbre_setting = "mode"},
                                                      {"s5b-2", 2, .timbre_setting = "mode"},
                                                      {"s5b-3", 2, .timbre_setting = "mode"}};

static const ct_editor_preset PRESETS[] = {
    {"Coin", 2, {{1, 4, 0, {12, 12}, {53, 53}}, {7, 3, 0, {12, 4}, {36, 36}}}},
    {"Jump", 2, {{8, 2, 0, {12, 8}, {190, 70}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    static const ct_editor_timbre timbres[] = {
        {"square", 1, CT_S5B_MAX_PERIOD, 2 * CT_S5B_CYCLES_A_STEP, .value = "tone"},
        {"constant level", .value = "none"}};
    (void)lane;
    return timbres[number];
}

static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    (void)lane;
    step->volume = cell->level & CT_S5B_VOLUME;
    step->timbre = cell->level & CT_S5B_NO_TONE ? 1 : 0;
}

const ct_chip_editor ct_s5b_editor = {"Sunsoft 5B",    LANES,   CT_S5B_CHANNELS, timbre,
                                      ct_apu_clock_hz, PRESETS, read_step,       .octave_shift = 1};
