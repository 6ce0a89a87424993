// Lowers the VRC6 for drivers/nes/vrc6.s.
#include "consoles/nes/expansion/expansion.h"

#include "chips/vrc6/vrc6.h"

enum { PULSE, SAW };

static const ct_nes_kind KINDS[] = {
    [PULSE] = {"vrc6_pulse", CT_VRC6_PULSE1, 2, .law = CT_NES_PERIOD, .extra_clocks = 1,
               .max_pitch = CT_VRC6_MAX_PERIOD, .scale = ct_nes_scale_nibble},
    [SAW] = {"vrc6_saw", CT_VRC6_SAW, 1, .law = CT_NES_PERIOD, .extra_clocks = 1,
             .max_pitch = CT_VRC6_MAX_PERIOD, .loud_bits = 1, .scale = ct_nes_scale_wide}};

// A halted voice holds its output still, which is no sound.
static void silence_if_halted(void *context, ct_cell *cell) {
    (void)context;
    if (cell->unit == CT_VRC6_HALTED)
        *cell = (ct_cell){.mark = cell->mark, .note = cell->note};
}

static void fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    (void)options, (void)diags;
    ct_nes_change_cells(soundtrack, &ct_vrc6_chip, silence_if_halted, NULL);
}

static ct_step make_step(void *kind, const ct_cell *cell) {
    if (!(cell->flags & CT_SOUNDS))
        return CT_NES_SILENCE;
    ct_step step = {.volume = cell->level & 15, .timbre = cell->level >> 4};
    if (kind == &KINDS[SAW])
        step = ct_nes_wide_step(cell->level);
    step.pitch = cell->pitch;
    step.flags = cell->level & CT_VRC6_CONSTANT ? CT_NES_ANY_PITCH : 0;
    step.command = cell->flags & CT_RESTART ? CT_NES_RESTART : 0;
    return step;
}

static bool lower(ct_nes_expansion *x, ct_diags *diags) {
    (void)diags;
    for (const ct_nes_kind *kind = KINDS; kind < KINDS + G_N_ELEMENTS(KINDS); kind++) {
        const ct_nes_group *group = ct_nes_lower_kind(x, kind, make_step, (void *)kind);
        if (ct_nes_highest_command(x, group))
            ct_nes_add_chip_state(x, group);
    }
    return true;
}

const ct_nes_chip ct_nes_vrc6 = {
    &ct_vrc6_chip,     "vrc6",     KINDS,         G_N_ELEMENTS(KINDS), .code_bound = 220,
    .aim_cycles = 500, .fit = fit, .lower = lower};
