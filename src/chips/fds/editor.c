// The FDS in the studio's effect editor, with the plain waves. The modulator has no lane.
#include "song/editor.h"
#include "chips/apu/apu.h"
#include "chips/fds/fds.h"
#include "chips/waves.h"

static const ct_editor_lane LANE = {"fds", CT_PLAIN_WAVES, "wave", .restart_on = "restart"};

static const ct_editor_preset PRESETS[] = {
    {"Coin",
     CT_FDS_WAVE,
     {{1, 4, CT_SQUARE_WAVE, {24, 24}, {2315, 2315}}, {8, 3, CT_SQUARE_WAVE, {24, 2}, {3090, 3090}}}},
    {"Bubble", CT_FDS_WAVE, {{10, 1, CT_SINE_WAVE, {32, 12}, {600, 2400}}}},
    {"Laser", CT_FDS_WAVE, {{14, 1, CT_SAW_WAVE, {32, 6}, {3600, 300}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    (void)lane;
    const char *name = CT_PLAIN_WAVE_KEYS[number];
    return (ct_editor_timbre){name,         1, CT_FDS_MAX_PITCH, 1 << CT_FDS_PHASE_BITS, .pitch_rises = true,
                              .value = name};
}

// No timbre has a master volume.
static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    (void)lane;
    step->timbre = cell->level > CT_FDS_GAIN ? CT_PLAIN_WAVES : 0;
}

static int patch_timbre(GBytes *patch) {
    return ct_find_plain_wave(patch, (ct_wave_form){CT_FDS_SAMPLES, CT_FDS_TOP_SAMPLE});
}

const ct_chip_editor ct_fds_editor = {"FDS",
                                      &LANE,
                                      1,
                                      timbre,
                                      ct_apu_clock_hz,
                                      PRESETS,
                                      read_step,
                                      .patch_timbre = patch_timbre,
                                      .max_volume = CT_FDS_FULL_GAIN};
