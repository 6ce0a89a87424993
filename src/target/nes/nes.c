// A build for the NES: pack, assemble, verify, flatten the peaks that verification has measured, and verify
// again.
#include "target/nes/bound.h"
#include "target/nes/fit.h"
#include "target/nes/outputs.h"
#include "target/nes/verify.h"

enum { MAX_NSF_TRACKS = 255, ATTEMPTS = 6, MARGIN_CYCLES = 10 };

static const int PEAK_BUDGETS[] = {[CT_BALANCED] = 1200, [CT_FOR_SIZE] = G_MAXINT, [CT_FOR_SPEED] = 950};

static int worst_peak(const ct_costs *costs, guint songs) {
    int peak = 0;
    for (guint song = 0; song < songs; song++)
        peak = MAX(peak, ct_track_costs(costs, (int)song)->peak_cycles);
    return peak;
}

static bool flatten_peaks(ct_nes_image *image, int *const *cycles, int budget) {
    bool changed = false;
    for (int number = 0; number < (int)image->volumes->len; number++)
        changed |= ct_volume_flatten_peaks(ct_nes_image_volume(image, number), cycles, budget);
    return changed;
}

// Flattening goes by estimates, so it aims a little lower each time that the result is still over budget.
static bool assemble_within(ct_nes_image *image, ct_costs *costs, int budget, ct_progress progress,
                            ct_diags *diags) {
    g_autoptr(GPtrArray) measured = g_ptr_array_new_with_free_func(g_free);
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++)
        g_ptr_array_add(measured, g_new(int, ct_timeline_frames(&image->tracks[track].song->timeline) + 1));
    int *const *cycles = (int *const *)measured->pdata;
    for (int attempt = 1, last_peak = 0;; attempt++) {
        ct_progress_report(progress, "verifying", attempt - 1, ATTEMPTS);
        if (!ct_nes_image_link(image, diags) ||
            !ct_nes_verify(&image->program, image->soundtrack, costs, cycles, diags))
            return false;
        int peak = worst_peak(costs, image->soundtrack->songs->len);
        if (attempt == ATTEMPTS || peak <= budget || peak == last_peak ||
            !flatten_peaks(image, cycles, budget - attempt * MARGIN_CYCLES))
            return true;
        last_peak = peak;
    }
}

static bool measure(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    ct_nes_image_count_bytes(image, costs);
    return (image->options.output != CT_OUTPUT_FOLDER ||
            ct_nes_verify_movable(&image->program, image->soundtrack, costs, diags)) &&
           (!ct_nes_image_has_all_regions(image) ||
            ct_nes_verify_regions(&image->program, image->soundtrack, image->banks.song_bytes, costs,
                                  diags)) &&
           ct_nes_bound_costs(image, costs, diags);
}

static bool build_nes(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      ct_diags *diags) {
    ct_nes_image *image = g_new0(ct_nes_image, 1);
    *build = (ct_build){.costs.tracks = g_array_new(false, false, sizeof(ct_song_costs)), .program = image};
    ct_output_kind output = options->output;
    if (output == CT_OUTPUT_MUSIC_FILE && ct_soundtrack_tracks(soundtrack) > MAX_NSF_TRACKS)
        return ct_error(diags, "an NSF lists %d tracks, and there are %d songs and effects; build them apart",
                        MAX_NSF_TRACKS, ct_soundtrack_tracks(soundtrack));
    int reserve = output == CT_OUTPUT_ROM ? ct_nes_rom_reserve(soundtrack) : 0;
    if (!ct_nes_image_plan(image, soundtrack, reserve, options, diags) ||
        !assemble_within(image, &build->costs, PEAK_BUDGETS[options->goal], options->progress, diags) ||
        !measure(image, &build->costs, diags))
        return false;

    if (output == CT_OUTPUT_FOLDER)
        return ct_nes_make_folder(build, diags);
    if (!reserve && output != CT_OUTPUT_MUSIC_FILE)
        return true;
    build->file = reserve ? ct_nes_make_rom(image, diags) : ct_nes_make_nsf(image);
    return build->file;
}

static void clear_nes(ct_build *build) {
    ct_nes_image_clear(build->program);
    g_clear_pointer(&build->program, g_free);
    ct_build_clear(build);
}

const ct_target ct_nes_target = {
    .name = "nes",
    .console = "the NES",
    .music_suffix = ".nsf",
    .rom_suffix = ".nes",
    .chips = 1 << CT_2A03,
    .takes = CT_TAKES_BANKS | CT_TAKES_ZERO_PAGE | CT_TAKES_SEGMENTS | CT_TAKES_DENDY | CT_TAKES_ALL_REGIONS,
    .extras = CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES,
    .compat = CT_LIKE_FAMITONE2,
    .dialects = 1 << CT_CA65 | 1 << CT_ASM6 | 1 << CT_NESASM | 1 << CT_XA | 1 << CT_DASM | 1 << CT_SDAS,
    .usual_dialect = CT_CA65,
    .fit = ct_nes_fit,
    .build = build_nes,
    .clear = clear_nes,
    .frame_seconds = ct_nes_frame_seconds,
    .sample_rate_hz = ct_nes_sample_rate_hz,
    .render = ct_nes_render,
    .log = ct_nes_make_vgm};
