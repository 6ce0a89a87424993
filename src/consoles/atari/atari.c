// The Atari 2600 as a target.
#include "consoles/atari/atari.h"
#include "consoles/atari/run/console.h"

static const ct_option OPTIONS[] = {
    {.name = CT_TIA_IF_IDLE, "Add ct_play_if_idle, which plays an effect only on a channel that has none"},
    {.name = CT_TIA_PRIORITIES, "Let no effect replace a later one, unless a project gives them priorities"},
    CT_MAX_CYCLES_OPTION,
    {0}};

static bool build_atari(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                        ct_diags *diags) {
    ct_tia_program *program = g_new0(ct_tia_program, 1);
    *build = (ct_build){.program = program};
    if (!ct_tia_link(program, &build->costs, soundtrack, options, diags))
        return false;
    if (ct_worst_cycles(&build->costs) > ct_max_cycles(options))
        return ct_fail_max_cycles(options, ct_worst_cycles(&build->costs), diags);
    if (options->output == CT_OUTPUT_FOLDER)
        build->folder = ct_tia_make_folder(program, soundtrack, &build->costs, options->dialect);
    return options->output != CT_OUTPUT_ROM || ct_tia_make_rom(build, soundtrack, diags);
}

static void clear_atari(ct_build *build) {
    ct_tia_program_clear(build->program);
    g_clear_pointer(&build->program, g_free);
    ct_build_clear(build);
}

static double frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_tia_frame_lines(soundtrack->rate_hz) * CT_TIA_LINE_CYCLES / ct_tia_cpu_hz(soundtrack->region);
}

const ct_target ct_a2600_target = {.name = "a2600",
                                   .console = "the Atari 2600",
                                   .rom_suffix = ".a26",
                                   .chips = {&ct_tia_chip},
                                   .quickest_goal = CT_FOR_SIZE,
                                   .takes = CT_TAKES_PAL60,
                                   .extras = CT_WITH_CUES | CT_WITH_PITCH,
                                   .dialects = 1 << CT_DASM | 1 << CT_CA65,
                                   .usual_dialect = CT_DASM,
                                   .options = OPTIONS,
                                   .scanline_cycles = CT_TIA_LINE_CYCLES,
                                   .fit = ct_tia_fit,
                                   .build = build_atari,
                                   .clear = clear_atari,
                                   .frame_seconds = frame_seconds,
                                   .machine = &ct_tia_machine_kind};
