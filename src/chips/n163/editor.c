// The N163's voices in the studio's effect editor, with the plain waves. Pitches are as a score's numbers:
// those of a lone voice with a wave of the scale's length.
#include "song/editor.h"
#include "chips/apu/apu.h"
#include "chips/n163/n163.h"
#include "chips/waves.h"

// The highest that fits the chip however many voices take turns.
enum { TOP_PITCH = CT_N163_MAX_PITCH * CT_N163_SCALE_SAMPLES / (CT_N163_PLAIN_SAMPLES * CT_N163_VOICES) };

// clang-format off
#define LANE(column) {column, CT_PLAIN_WAVES, "wave", .restart_on = "restart"}
// clang-format on
static const ct_editor_lane LANES[CT_N163_VOICES] = {LANE("n163-1"), LANE("n163-2"), LANE("n163-3"),
                                                     LANE("n163-4"), LANE("n163-5"), LANE("n163-6"),
                                                     LANE("n163-7"), LANE("n163-8")};

static const ct_editor_preset PRESETS[] = {
    {"Coin",
     0,
     {{1, 4, CT_SQUARE_WAVE, {6, 6}, {8681, 8681}}, {6, 4, CT_SQUARE_WAVE, {6, 1}, {11587, 11587}}}},
    {"Bubble", 0, {{10, 1, CT_SINE_WAVE, {9, 3}, {2200, 9000}}}},
    {"Laser", 0, {{14, 1, CT_SAW_WAVE, {9, 2}, {13000, 1100}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    (void)lane;
    const char *name = CT_PLAIN_WAVE_KEYS[number];
    int divider = CT_N163_TURN_CYCLES * CT_N163_SCALE_SAMPLES << CT_N163_FRACTION_BITS;
    return (ct_editor_timbre){name, 1, TOP_PITCH, divider, .pitch_rises = true, .value = name};
}

// A lane can restart its wave only from the beginning.
static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    (void)lane;
    if (cell->unit)
        step->pitch =
            (int)lround((double)cell->pitch * CT_N163_SCALE_SAMPLES / (CT_N163_PLAIN_SAMPLES * cell->unit));
    step->timbre = cell->length || step->pitch > TOP_PITCH ? CT_PLAIN_WAVES : 0;
}

static int patch_timbre(GBytes *patch) {
    return ct_find_plain_wave(patch, (ct_wave_form){CT_N163_PLAIN_SAMPLES, CT_N163_TOP_SAMPLE});
}

const ct_chip_editor ct_n163_editor = {
    "N163", LANES, CT_N163_VOICES, timbre, ct_apu_clock_hz, PRESETS, read_step, .patch_timbre = patch_timbre};
