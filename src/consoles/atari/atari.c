// The Atari 2600 as a target.
#include "consoles/atari/atari.h"
#include "build/live_console.h"
#include "consoles/atari/plan/link.h"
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
    bool is_rom = options->output == CT_OUTPUT_ROM;
    ct_tia_room room = {CT_TIA_CARTRIDGE_BYTES, CT_TIA_CARTRIDGE_BYTES};
    if (!ct_tia_link(program, &build->costs, soundtrack, options, is_rom ? ct_tia_rom_room(soundtrack) : room,
                     diags))
        return false;
    if (ct_worst_cycles(&build->costs) > ct_max_cycles(options))
        return ct_fail_max_cycles(options, ct_worst_cycles(&build->costs), diags);
    if (options->output == CT_OUTPUT_FOLDER)
        build->folder = ct_tia_make_folder(program, soundtrack, &build->costs, options->dialect);
    build->file = is_rom ? ct_tia_make_rom(program, soundtrack, diags) : NULL;
    return !is_rom || build->file;
}

static void clear_atari(ct_build *build) {
    ct_tia_program_clear(build->program);
    g_clear_pointer(&build->program, g_free);
    ct_build_clear(build);
}

static double frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_tia_frame_lines(soundtrack->rate_hz) * CT_TIA_LINE_CYCLES / ct_tia_cpu_hz(soundtrack->region);
}

static double sample_rate_hz(const ct_soundtrack *soundtrack) {
    return ct_tia_cpu_hz(soundtrack->region) / CT_TIA_CYCLES_A_SAMPLE;
}

static void give_orders(ct_tia_console *console, const ct_soundtrack *soundtrack, int track,
                        const ct_steering *steering, int frame, int *given) {
    for (ct_due_order due;
         ct_take_order(steering, ct_soundtrack_track(soundtrack, track), frame, given, &due);)
        if (due.is_entry)
            ct_tia_go_to(console, ct_first_entry(soundtrack, track) + due.value);
        else
            ct_tia_set_intensity(console, due.value);
}

// The driver decides in a section's first frame, and a path in the frame before, so orders follow their
// frame. Those for frame 0 also set the intensity that the song starts with.
static void render(const ct_build *build, const ct_soundtrack *soundtrack, int track,
                   const ct_steering *steering, int frames, ct_audio_sink sink) {
    g_auto(ct_tia_synth) synth = {0};
    ct_tia_synth_init(&synth);
    ct_tia_console console;
    ct_tia_console_init(&console, build->program, &synth);
    give_orders(&console, soundtrack, track, steering, 0, &(int){0});
    ct_tia_seed(&console, steering->seed);
    int effect = track - (int)soundtrack->songs->len;
    if (effect < 0)
        ct_tia_start_song(&console, track);
    else
        ct_tia_fire_effect(&console, effect, 0);
    for (int frame = 0, given = 0; frame < frames; frame++) {
        ct_tia_run_frame(&console, ct_tia_frame_lines(soundtrack->rate_hz));
        give_orders(&console, soundtrack, track, steering, frame, &given);
        sink.write(sink.context, (const float *)synth.samples->data, (int)synth.samples->len);
        g_array_set_size(synth.samples, 0);
    }
}

const ct_target ct_a2600_target = {.name = "a2600",
                                   .console = "the Atari 2600",
                                   .rom_suffix = ".a26",
                                   .chips = {&ct_tia_chip},
                                   .quickest_goal = CT_FOR_SIZE,
                                   .takes = CT_TAKES_PAL60,
                                   .dialects = 1 << CT_DASM | 1 << CT_CA65,
                                   .usual_dialect = CT_DASM,
                                   .options = OPTIONS,
                                   .live = &ct_a2600_live,
                                   .scanline_cycles = CT_TIA_LINE_CYCLES,
                                   .fit = ct_tia_fit,
                                   .build = build_atari,
                                   .clear = clear_atari,
                                   .frame_seconds = frame_seconds,
                                   .sample_rate_hz = sample_rate_hz,
                                   .render = render};
