// The NES as a target: searches for the build, and then makes the output that was asked for.
#include "chips/fds/fds.h"
#include "chips/mmc5/mmc5.h"
#include "chips/n163/n163.h"
#include "chips/s5b/s5b.h"
#include "chips/vrc6/vrc6.h"
#include "chips/vrc7/vrc7.h"
#include "consoles/nes/lower/fit.h"
#include "consoles/nes/output/outputs.h"
#include "consoles/nes/run/console.h"

enum { MAX_NSF_TRACKS = 255 };

static const ct_option OPTIONS[] = {CT_MAX_CYCLES_OPTION, {0}};

static void report_pcm(ct_costs *costs, const ct_soundtrack *soundtrack) {
    double signal = 0, noise = 0;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        signal += ct_apu_settings_of(ct_soundtrack_track(soundtrack, track))->pcm_signal;
        noise += ct_apu_settings_of(ct_soundtrack_track(soundtrack, track))->pcm_noise;
    }
    if (signal > 0 && noise > 0)
        ct_costs_add_figure(
            costs, (ct_figure){"snr_db", "SNR", "dB, of raw PCM as DPCM", 10 * log10(signal / noise), 2});
}

static bool build_nes(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      ct_diags *diags) {
    *build = (ct_build){0};
    ct_output_kind output = options->output;
    if (output == CT_OUTPUT_MUSIC_FILE && ct_soundtrack_tracks(soundtrack) > MAX_NSF_TRACKS)
        return ct_error(diags, "an NSF lists %d tracks, and there are %d songs and effects; build them apart",
                        MAX_NSF_TRACKS, ct_soundtrack_tracks(soundtrack));
    if (!ct_search(build, (ct_request){&ct_nes_back_end, soundtrack, *options, .diags = diags}))
        return false;
    report_pcm(&build->costs, soundtrack);

    if (output != CT_OUTPUT_ROM && output != CT_OUTPUT_MUSIC_FILE)
        return true;
    build->file =
        output == CT_OUTPUT_ROM ? ct_nes_make_rom(build->program, diags) : ct_nes_make_nsf(build->program);
    return build->file;
}

const ct_target ct_nes_target = {
    .name = "nes",
    .console = "the NES",
    .music_suffix = ".nsf",
    .rom_suffix = ".nes",
    .chips = {&ct_apu_chip, &ct_vrc6_chip, &ct_vrc7_chip, &ct_fds_chip, &ct_mmc5_chip, &ct_n163_chip,
              &ct_s5b_chip},
    .quickest_goal = CT_FOR_SIZE,
    .takes = CT_TAKES_BANKS | CT_TAKES_ZERO_PAGE | CT_TAKES_SEGMENTS | CT_TAKES_DENDY | CT_TAKES_ALL_REGIONS,
    .extras = CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES | CT_WITH_TEMPO,
    .compat = CT_LIKE_FAMITONE2 | CT_LIKE_FAMISTUDIO,
    .dialects = 1 << CT_CA65 | 1 << CT_ASM6 | 1 << CT_NESASM | 1 << CT_XA | 1 << CT_DASM | 1 << CT_SDAS,
    .usual_dialect = CT_CA65,
    .options = OPTIONS,
    .fit = ct_nes_fit,
    .build = build_nes,
    .clear = ct_nes_build_clear,
    .frame_seconds = ct_nes_frame_seconds,
    .machine = &ct_nes_machine_kind,
    .vgm_system = "Nintendo Entertainment System",
};
