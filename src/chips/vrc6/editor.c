// The VRC6's voices in the studio's effect editor.
#include "song/editor.h"
#include "chips/vrc6/vrc6.h"

static const char *const DUTIES[] = {"6.25%", "12.5%", "18.75%", "25%", "31.25%", "37.5%", "43.75%", "50%"};
enum { CONSTANT = G_N_ELEMENTS(DUTIES) };

static const ct_editor_lane LANES[CT_VRC6_VOICES] = {
    {"vrc6-pulse1", CONSTANT + 1, "duty", .restart_on = "restart"},
    {"vrc6-pulse2", CONSTANT + 1, "duty", .restart_on = "restart"},
    {"vrc6-saw", .timbre_count = 1, .restart_on = "restart"}};

static const ct_editor_preset PRESETS[] = {
    {"Coin", CT_VRC6_PULSE2, {{1, 4, 7, {13, 13}, {106, 106}}, {7, 3, 7, {13, 1}, {70, 70}}}},
    {"Jump", CT_VRC6_PULSE2, {{8, 2, 2, {13, 5}, {380, 140}}}},
    {"Laser", CT_VRC6_SAW, {{12, 1, 0, {CT_VRC6_LOUDEST_CLEAN_SAW, 10}, {90, 700}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    if (lane == CT_VRC6_SAW)
        return (ct_editor_timbre){"saw", 0, CT_VRC6_MAX_PERIOD, CT_VRC6_SAW_STEPS, .pitch_offset = 1};
    if (number == CONSTANT)
        return (ct_editor_timbre){.name = "constant level"};
    return (ct_editor_timbre){DUTIES[number], 0, CT_VRC6_MAX_PERIOD, CT_VRC6_PULSE_STEPS, .pitch_offset = 1};
}

static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    step->timbre = 0;
    if (lane != CT_VRC6_SAW) {
        step->volume = cell->level & CT_VRC6_VOLUME;
        step->timbre = cell->level >> CT_VRC6_DUTY_SHIFT;
    }
    if (cell->unit) // no timbre is halted
        step->timbre = LANES[lane].timbre_count;
}

const ct_chip_editor ct_vrc6_editor = {"VRC6",          LANES,   CT_VRC6_VOICES,        timbre,
                                       ct_apu_clock_hz, PRESETS, .read_step = read_step};
