// The patches that every score has, and the FM channels in the studio's effect editor, which draws with them.
// Each step is tied to the one before unless it restarts.
#include "song/editor.h"
#include "chips/ym2612/ym2612.h"

const char *const CT_YM_PATCH_KEYS[CT_YM_BUILT_IN + 1] = {"sine", "bell", "bass", "brass", "blast", NULL};

// They all hold their level while the keys are down, so that a shape decides it.
// clang-format off
#define OPERATOR(multiple, attenuation) {multiple, attenuation, 31, 0, 0, CT_YM_RELEASE_RATE, 0}
const ct_ym_patch CT_YM_PATCHES[CT_YM_BUILT_IN] = {
    {{OPERATOR(1, 127), OPERATOR(1, 127), OPERATOR(1, 127), OPERATOR(1, 0)}, .algorithm = 0},
    {{OPERATOR(7, 36),  OPERATOR(2, 6),   OPERATOR(1, 127), OPERATOR(1, 0)}, .algorithm = 4},
    {{OPERATOR(1, 28),  OPERATOR(1, 0),   OPERATOR(3, 42),  OPERATOR(1, 6)}, .algorithm = 5 << 3 | 4},
    {{OPERATOR(1, 28),  OPERATOR(2, 46),  OPERATOR(1, 36),  OPERATOR(1, 0)}, .algorithm = 6 << 3 | 2},
    {{OPERATOR(15, 0),  OPERATOR(0, 14),  OPERATOR(0, 18),  OPERATOR(1, 0)}, .algorithm = 7 << 3}};
#define LANE(column) {column, CT_YM_BUILT_IN, "patch", .restart_on = "restart", \
                      .release_on = "keys=none", .release_off = "keys=1234", .each_step = "tie"}
// clang-format on

static const ct_editor_lane LANES[CT_YM_FM_CHANNELS] = {LANE("fm1"), LANE("fm2"), LANE("fm3"),
                                                        LANE("fm4"), LANE("fm5"), LANE("fm6")};

// The presets' pitches lie in this block.
enum { BASE = 6 << CT_YM_FNUM_BITS };
enum { BELL = 1, BRASS = 3, BLAST };

static const ct_editor_preset PRESETS[] = {
    {"Chime",
     CT_FM5,
     {{1, 4, BELL, {118, 118}, {BASE + 608, BASE + 608}},
      {12, 2, BELL, {118, 76}, {BASE + 811, BASE + 811}}}},
    {"Laser", CT_FM5, {{14, 1, BRASS, {122, 100}, {BASE + 1100, BASE + 120}}}},
    {"Explosion", CT_FM5, {{20, 2, BLAST, {124, 80}, {BASE + 90, BASE + 20}}}},
    {0}};

static ct_editor_timbre timbre(int lane, int number) {
    (void)lane;
    const char *name = CT_YM_PATCH_KEYS[number];
    return (ct_editor_timbre){name,
                              1,
                              CT_YM_MAX_PITCH,
                              CT_YM_CLOCKS_A_SAMPLE << 21,
                              .pitch_rises = true,
                              .number_bits = CT_YM_FNUM_BITS,
                              .patch = (const uint8_t *)&CT_YM_PATCHES[number],
                              .value = name};
}

// A cut, and a note that has died away, are silence. A lane cannot hold a side, a mode, only some of the
// keys, or the LFO.
static void read_step(const ct_cell *cell, int lane, ct_editor_step *step) {
    if (!cell->level || !(cell->flags & CT_SOUNDS)) {
        *step = (ct_editor_step){0};
        return;
    }
    bool fits = (cell->unit == CT_YM_KEYS || !cell->unit) && !cell[CT_YM_LFO - lane].level &&
                (!cell->length || cell->length == CT_YM_KEYS);
    step->timbre = fits ? 0 : CT_YM_BUILT_IN;
    step->is_released = !cell->unit;
}

static int patch_timbre(GBytes *bytes) {
    for (int number = 0; number < CT_YM_BUILT_IN; number++)
        if (memcmp(g_bytes_get_data(bytes, NULL), &CT_YM_PATCHES[number], sizeof(ct_ym_patch)) == 0)
            return number;
    return CT_EDITOR_OWN_PATCH;
}

const ct_chip_editor ct_ym_editor = {
    "YM2612",       LANES,   CT_YM_FM_CHANNELS,      timbre,
    ct_ym_clock_hz, PRESETS, .read_step = read_step, .patch_timbre = patch_timbre};
