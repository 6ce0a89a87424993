// Lowers the FDS for drivers/nes/fds.s. Besides the wave and the modulator, the wave's samples, the
// modulator's table and the envelopes' rate are kinds of voice, which have lanes if they ever change.
#include "consoles/nes/expansion/expansion.h"

#include "chips/fds/fds.h"

enum { WAVE, MODULATOR, RATE, TABLE, SAMPLES };
// In a timbre, above those of a wide level: the wave's master volume, or that a modulator without depth runs.
enum { MASTER_SHIFT = 4, RUNS = 0x10, HAS_ENVELOPE = CT_FDS_ENVELOPE >> 5 };
// A command is a row of three tables: these flags, a gain and a counter.
enum {
    RESTARTS = 0x01,
    HALTS = 0x02,
    SETS_COUNTER = 0x04,
    DOES_NOTHING = 0x08,
    SETS_TIMER = 0x40,
    SETS_GAIN = 0x80
};
enum { GAIN_BYTE = 1, COUNTER_BYTE };

static int scale_wave(const ct_cell *cell, int volume) {
    return cell->flags & CT_SHAPED ? cell->level : ct_nes_scale_wide(cell, volume);
}

static const ct_nes_kind KINDS[] = {
    [WAVE] = {"fds_wave", CT_FDS_WAVE, 1, .law = CT_NES_FREQUENCY, .max_pitch = CT_FDS_MAX_PITCH,
              .loud_bits = 15, .scale = scale_wave},
    [MODULATOR] = {"fds_modulator", CT_FDS_MODULATOR, 1, .law = CT_NES_FREQUENCY,
                   .max_pitch = CT_FDS_MAX_PITCH, .loud_bits = UINT8_MAX, .registers = {4}},
    [RATE] = {"fds_rate", CT_FDS_WAVE, 1, .is_shared = true},
    [TABLE] = {"fds_table", CT_FDS_MODULATOR, 1, .is_shared = true, .loud_bits = UINT8_MAX},
    [SAMPLES] = {"fds_samples", CT_FDS_WAVE, 1, .is_shared = true, .loud_bits = UINT8_MAX}};

// The step of either voice, with the flags and the counter that its command needs besides those of its gain.
static ct_step make_step(GArray *commands, const ct_cell *cell, guint32 command) {
    ct_step step = ct_nes_wide_step(cell->flags & CT_SHAPED ? cell->unit : cell->level & CT_FDS_GAIN);
    step.pitch = cell->pitch;
    command |= cell->flags & CT_RESTART ? RESTARTS : 0;
    command |= cell->flags & CT_RETUNE ? HALTS : 0;
    command |= cell->flags & CT_FDS_NEW_TIMER ? SETS_TIMER : 0;
    if (cell->flags & CT_LOAD)
        command |= SETS_GAIN | (CT_FDS_DIRECT | (cell->level & CT_FDS_GAIN)) << 8 * GAIN_BYTE;
    step.command = ct_nes_intern(commands, command);
    return step;
}

// The wave has no counter to set, but a new phase then has the short command.
static ct_step make_wave(void *commands, const ct_cell *cell) {
    if (!cell->flags)
        return CT_NES_SILENCE;
    ct_step step = make_step(commands, cell, cell->flags & CT_FDS_NEW_PHASE ? SETS_COUNTER : 0);
    step.timbre |= cell->level >> CT_FDS_MASTER_SHIFT << MASTER_SHIFT;
    return step;
}

typedef struct {
    GArray *commands;
    int last_table;
} modulating;

// The driver looks whether it has the right table as it writes a level, so a command makes sure that it does.
static ct_step make_modulator(void *context, const ct_cell *cell) {
    modulating *m = context;
    bool is_new = cell->patch && cell->patch != m->last_table;
    m->last_table = cell->patch;
    if (!cell->flags && !cell->pitch)
        return CT_NES_SILENCE;
    guint32 command = cell->flags & CT_FDS_NEW_COUNTER ? SETS_COUNTER | cell->length << 8 * COUNTER_BYTE : 0;
    ct_step step = make_step(m->commands, cell, command);
    if (is_new && !step.command)
        step.command = ct_nes_intern(m->commands, DOES_NOTHING);
    if (!step.volume && !step.timbre)
        step.timbre = RUNS;
    return step;
}

static int read_rate(void *context, const ct_cell *cells) {
    (void)context;
    return (cells[CT_FDS_WAVE].flags | cells[CT_FDS_MODULATOR].flags) & CT_SHAPED ? cells[CT_FDS_WAVE].length
                                                                                  : -1;
}

static void add_commands(ct_nes_expansion *x, const GArray *commands, bool has_envelopes) {
    guint32 used = 0;
    for (guint number = 0; number < commands->len; number++)
        used |= g_array_index(commands, guint32, number);
    ct_nes_add_symbol(x, "CT_FDS_COUNTERS", used >> 8 * COUNTER_BYTE != 0);
    ct_nes_add_column(x, "ct_fds_flags", commands, 0);
    if (has_envelopes)
        ct_nes_add_column(x, "ct_fds_gains", commands, GAIN_BYTE);
    if (used >> 8 * COUNTER_BYTE)
        ct_nes_add_column(x, "ct_fds_counters", commands, COUNTER_BYTE);
}

static bool lower(ct_nes_expansion *x, ct_diags *diags) {
    g_autoptr(GArray) commands = CT_ARRAY_OF(guint32);
    ct_nes_intern(commands, 0);
    ct_nes_intern(commands, RESTARTS | SETS_COUNTER); // CT_NES_RESTART
    const ct_nes_group *wave = ct_nes_lower_kind(x, &KINDS[WAVE], make_wave, commands);
    const ct_nes_group *modulator =
        ct_nes_lower_kind(x, &KINDS[MODULATOR], make_modulator, &(modulating){commands, 0});
    if (!ct_nes_check_count(x, (int)commands->len, "starts of envelopes and counters", diags))
        return false;
    bool has_envelopes = (ct_nes_timbre_bits(x, wave) | ct_nes_timbre_bits(x, modulator)) & HAS_ENVELOPE;
    x->has_commands = true;
    add_commands(x, commands, has_envelopes);
    ct_nes_add_symbol(x, "CT_FDS_ENVELOPES", has_envelopes);
    for (int voice = 0; voice < CT_FDS_VOICES; voice++) {
        ct_nes_add_chip_state(x, voice ? modulator : wave);
        if (has_envelopes)
            ct_nes_add_lane_variable(x, voice ? modulator : wave, "ct_fds_gain",
                                     "the FDS's register of gain");
    }
    ct_nes_add_variable(x, "ct_fds_master", ct_nes_timbre_bits(x, wave) >> MASTER_SHIFT != 0,
                        "its master volume");
    ct_nes_lower_setting(x, &KINDS[RATE], read_rate, NULL);
    int tables = ct_nes_lower_patches(x, &KINDS[TABLE], false, diags);
    int waves = tables < 0 ? -1 : ct_nes_lower_patches(x, &KINDS[SAMPLES], false, diags);
    ct_nes_add_variable(x, "ct_fds_tables", tables > 1 ? 2 : 0,
                        "the modulator's table as wanted, and as loaded");
    ct_nes_add_variable(x, "ct_fds_loaded", waves > 1, "the FDS's wave, or 0");
    return waves >= 0;
}

const ct_nes_chip ct_nes_fds = {
    &ct_fds_chip,         "fds",         KINDS, G_N_ELEMENTS(KINDS), .code_bound = 480, .aim_cycles = 1200,
    .is_one_sound = true, .lower = lower};
