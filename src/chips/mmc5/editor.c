// The MMC5's pulses in the studio's effect editor, which draws them as the 2A03's. The PCM has no lane.
#include "song/editor.h"
#include "chips/mmc5/mmc5.h"

static const ct_editor_lane LANES[CT_MMC5_PULSES] = {{"mmc5-pulse1", 4, "duty", .restart_on = "restart"},
                                                     {"mmc5-pulse2", 4, "duty", .restart_on = "restart"}};

static const ct_editor_preset PRESETS[] = {
    {"Coin", CT_MMC5_PULSE2, {{1, 4, 2, {13, 13}, {106, 106}}, {7, 3, 2, {13, 1}, {70, 70}}}},
    {"Jump", CT_MMC5_PULSE2, {{8, 2, 1, {13, 5}, {380, 140}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    ct_editor_timbre pulse = ct_apu_editor.timbre(lane, number);
    pulse.min_pitch = CT_MMC5_MIN_PERIOD;
    return pulse;
}

static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    ct_apu_editor.read_step(cell, lane, step);
}

const ct_chip_editor ct_mmc5_editor = {"MMC5",          LANES,   CT_MMC5_PULSES,        timbre,
                                       ct_apu_clock_hz, PRESETS, .read_step = read_step};
