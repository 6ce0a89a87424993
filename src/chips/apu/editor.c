// The 2A03's voices in the studio's effect editor. The DPCM has no lane.
#include "song/editor.h"
#include "chips/apu/apu.h"

static const ct_editor_lane LANES[CT_APU_TONES] = {{"pulse1", 4, "duty", .restart_on = "restart"},
                                                   {"pulse2", 4, "duty", .restart_on = "restart"},
                                                   {"triangle", .timbre_count = 1},
                                                   {"noise", 2, .timbre_setting = "mode"}};

static const ct_editor_preset PRESETS[] = {
    {"Coin", CT_PULSE2, {{1, 4, 2, {13, 13}, {106, 106}}, {7, 3, 2, {13, 1}, {70, 70}}}},
    {"Jump", CT_PULSE2, {{8, 2, 1, {13, 5}, {380, 140}}}},
    {"Hit", CT_NOISE, {{1, 2, 1, {15, 15}, {8, 8}}, {5, 2, 0, {13, 2}, {6, 12}}}},
    {"Explosion", CT_NOISE, {{1, 3, 0, {15, 15}, {9, 9}}, {10, 5, 0, {15, 1}, {12, 15}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    static const char *const duties[] = {"12.5%", "25%", "50%", "75%"}, *const modes[] = {"hiss", "metallic"};
    if (lane == CT_NOISE)
        return (ct_editor_timbre){modes[number], .max_pitch = 15};
    // The triangle sounds an octave below a pulse of the same period, but scores give both the same note.
    if (lane == CT_TRIANGLE)
        return (ct_editor_timbre){"triangle", 2, CT_APU_MAX_PERIOD, .divider = 16, .pitch_offset = 1};
    return (ct_editor_timbre){duties[number], CT_APU_MIN_PULSE_PERIOD, CT_APU_MAX_PERIOD, .divider = 16,
                              .pitch_offset = 1};
}

// The level is a whole register, with the volume in its low four bits and a pulse's duty in its top two.
static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    *step = (ct_editor_step){.pitch = cell->pitch};
    if (cell->flags & CT_SOUNDS)
        step->volume = lane == CT_TRIANGLE ? CT_EDITOR_FIXED_VOLUME : cell->level & 15;
    if (lane == CT_NOISE) {
        step->pitch = cell->pitch & 15;
        step->timbre = cell->pitch & CT_APU_NOISE_MODE ? 1 : 0;
    } else if (lane != CT_TRIANGLE) {
        step->timbre = cell->level >> 6;
    }
}

static const char *own_timing(const ct_song *effect) {
    return ct_apu_settings_of(effect)->five_step ? "counter steps=5" : NULL;
}

const ct_chip_editor ct_apu_editor = {"NES",
                                      LANES,
                                      CT_APU_TONES,
                                      timbre,
                                      ct_apu_clock_hz,
                                      PRESETS,
                                      read_step,
                                      .usual_timing = "counter steps=4",
                                      .own_timing = own_timing};
