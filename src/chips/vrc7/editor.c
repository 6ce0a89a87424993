// The VRC7's voices in the studio's effect editor. Pitches are as a score's
// numbers, and each step is tied to the one before unless it restarts.
#include "song/editor.h"
#include "chips/vrc7/vrc7.h"

#include <math.h>

// clang-format off
#define LANE(column) {column, CT_VRC7_BUILT_IN, "patch", .restart_on = "restart", \
                      .release_on = "key=up", .release_off = "key=down", .each_step = "tie"}
// clang-format on
static const ct_editor_lane LANES[CT_VRC7_VOICES] = {LANE("vrc7-1"), LANE("vrc7-2"), LANE("vrc7-3"),
                                                     LANE("vrc7-4"), LANE("vrc7-5"), LANE("vrc7-6")};

// Timbres count the patches from 0.
enum { SYNTH = 5, ORGAN = 7, VIBRAPHONE = 10 };

static const ct_editor_preset PRESETS[] = {
    {"Chime", 5, {{1, 5, VIBRAPHONE, {15, 15}, {10400, 10400}}, {8, 4, VIBRAPHONE, {15, 8}, {13888, 13888}}}},
    {"Power-up", 5, {{12, 3, ORGAN, {15, 11}, {2752, 11008}}}},
    {"Laser", 5, {{14, 1, SYNTH, {15, 7}, {16000, 1400}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    (void)lane;
    const char *name = CT_VRC7_PATCH_KEYS[number];
    return (ct_editor_timbre){name,
                              1,
                              ct_vrc7_phase_step(CT_VRC7_MAX_PITCH),
                              1 << CT_VRC7_PHASE_BITS,
                              .pitch_rises = true,
                              .patch = CT_VRC7_PATCHES[number],
                              .value = name};
}

static int clock_hz(ct_region region) {
    (void)region;
    return (int)lround(CT_VRC7_SAMPLE_HZ);
}

// A lane cannot hold the slow release, nor a level of 0, which it would take for silence.
static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    (void)lane;
    step->pitch = ct_vrc7_phase_step(cell->pitch);
    if (!cell->flags)
        return;
    step->is_released = !(cell->unit & CT_VRC7_KEY);
    step->timbre = cell->patch ? CT_EDITOR_OWN_PATCH : (cell->unit & CT_VRC7_BUILT_IN) - 1;
    if (!cell->level || cell->unit & CT_VRC7_SUSTAIN)
        step->timbre = CT_VRC7_BUILT_IN;
}

const ct_chip_editor ct_vrc7_editor = {"VRC7",   LANES,   CT_VRC7_VOICES,        timbre,
                                       clock_hz, PRESETS, .read_step = read_step};
