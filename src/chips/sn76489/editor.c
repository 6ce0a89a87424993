// The SN76489's voices in the studio's effect editor.
#include "song/editor.h"
#include "chips/sn76489/psg.h"

// The bits of the noise's timbre. A tuned noise has a period of its own, in place of one of three fixed
// rates.
enum { PERIODIC = 1, TUNED = 2 };

static const ct_editor_lane LANES[CT_PSG_CHANNELS] = {
    {"tone0", .timbre_count = 1},
    {"tone1", .timbre_count = 1},
    {"tone2", .timbre_count = 1},
    {"noise", 4, "mode", .restart_on = "retrigger=always", .restart_off = "retrigger=off"}};

static const ct_editor_preset PRESETS[] = {
    {"Coin", CT_TONE0, {{1, 4, 0, {14, 14}, {107, 107}}, {7, 3, 0, {15, 4}, {71, 71}}}},
    {"Jump", CT_TONE0, {{8, 2, 0, {15, 9}, {380, 140}}}},
    {"Hit", CT_PSG_NOISE, {{1, 2, PERIODIC, {15, 15}, {0, 0}}, {5, 2, 0, {15, 6}, {1, 2}}}},
    {"Explosion", CT_PSG_NOISE, {{11, 5, TUNED, {15, 4}, {48, 240}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    static const ct_editor_timbre square = {"square", 1, CT_PSG_MAX_PERIOD, .divider = 32,
                                            .min_note_pitch = 2};
    static const ct_editor_timbre noises[] = {
        {"white", 0, 2, .value = "white", .pitch_words = CT_PSG_RATE_KEYS},
        {"periodic", 0, 2, .value = "periodic", .pitch_words = CT_PSG_RATE_KEYS},
        {"white, tuned", 1, CT_PSG_MAX_PERIOD, .value = "white"},
        {"periodic, tuned", 1, CT_PSG_MAX_PERIOD, .value = "periodic"}};
    return lane == CT_PSG_NOISE ? noises[number] : square;
}

static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    if (lane != CT_PSG_NOISE)
        return;
    step->timbre = cell->unit & CT_PSG_WHITE ? 0 : PERIODIC;
    if (ct_psg_follows(cell))
        step->timbre |= TUNED;
    else
        step->pitch = cell->unit & CT_PSG_RATE;
}

const ct_chip_editor ct_psg_editor = {"SN76489",       LANES,   CT_PSG_CHANNELS, timbre,
                                      ct_psg_clock_hz, PRESETS, read_step,       .effect_suffix = ".tfx"};
