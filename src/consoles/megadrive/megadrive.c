// The Mega Drive: recordings streamed by the Z80, songs on FM, and effects of every kind.
#include "chips/sn76489/effects.h"
#include "consoles/megadrive/fm/verify.h"

#include <math.h>

static void report_sound(ct_costs *costs, md_hearing hearing, double gain) {
    double bits = 8.0 * (costs->data_bytes + costs->sample_bytes) / (double)hearing.samples;
    ct_costs_add_figure(costs, (ct_figure){"sample_rate_hz", "RATE", "samples a second",
                                           (double)hearing.samples / hearing.seconds, 0});
    ct_costs_add_figure(costs, (ct_figure){"snr_db", "SNR", "dB", ct_fidelity_db(hearing.fidelity), 2});
    ct_costs_add_figure(costs, (ct_figure){"bits_per_sample", .value = bits, 3});
    ct_costs_add_figure(costs, (ct_figure){"gain_db", gain == 1 ? NULL : "GAIN", "dB", 20 * log10(gain), 1});
}

// A .dpcm is the encoded stream alone, so there is no driver to verify.
static void build_dpcm(ct_build *build, const md_image *image) {
    md_hearing hearing = {0};
    const md_stream *stream = md_stream_at(image, 0);
    build->file = md_write_dpcm(stream, &hearing.fidelity);
    build->costs.sample_bytes = (int)g_bytes_get_size(build->file);
    int end_mark_bytes = image->settings.has_deltas ? 0 : 1;
    hearing.samples = 2 * (int64_t)(build->costs.sample_bytes - end_mark_bytes);
    hearing.seconds = (double)hearing.samples / stream->rate_hz;
    g_array_set_size(build->costs.tracks, 1);
    report_sound(&build->costs, hearing, image->gain);
}

// The games come last, as they hold the updates to the bounds that the rest have found.
static bool verify(ct_costs *costs, const md_image *image, md_hearing *hearing, ct_diags *diags) {
    return md_verify_songs(image, costs, hearing, diags) && md_verify_effects(image, costs, diags) &&
           (!image->fm || md_verify_fm(image, costs, diags)) &&
           md_check_mix(image, costs, MD_MIX_SEED, diags) &&
           (!image->fm || md_check_fm_mix(image, costs, MD_MIX_SEED, diags));
}

// Of a draft, only the bytes are counted.
static bool measure(ct_costs *costs, const md_image *image, bool is_draft, ct_diags *diags) {
    md_hearing hearing = {0};
    g_array_set_size(costs->tracks, ct_soundtrack_tracks(image->soundtrack));
    if (!is_draft && !verify(costs, image, &hearing, diags))
        return false;
    costs->driver_bytes = (int)(image->code.to - image->code.from);
    costs->data_bytes = (int)(image->data.to - image->data.from - image->resident_bytes);
    int stream_bytes = (int)(image->stream_bytes.to - image->stream_bytes.from);
    costs->sample_bytes = stream_bytes + (int)image->resident_bytes;
    costs->ram_bytes = (int)md_symbol_value(image, "RAM_BYTES");
    costs->sample_banks = image->has_mapper ? (stream_bytes + CT_MD_PAGE_BYTES - 1) / CT_MD_PAGE_BYTES : 0;
    costs->mixes = true;
    costs->all_regions = image->has_all_regions;
    md_report_qualities(image, costs);
    if (!hearing.samples)
        return true;
    report_sound(costs, hearing, image->gain);
    ct_costs_add_figure(costs, (ct_figure){"longest_gap_samples", .value = hearing.longest_gap, 2});
    if (!image->settings.bpm)
        return true;
    double whole = 0, stored = 0;
    for (int song = 0; song < (int)image->streams->len; song++) {
        whole += (double)md_stream_at(image, song)->whole_bytes;
        stored += (double)md_stored_bytes(md_stream_at(image, song));
    }
    ct_costs_add_figure(costs, (ct_figure){"repeats_saved_percent", "BPM",
                                           "% of the samples are repeats, and not stored",
                                           100 * (1 - stored / whole), 1});

    return true;
}

// 0 if the tracks have no one rate.
static int common_rate_hz(const md_image *image) {
    for (int song = 1; song < (int)image->streams->len; song++)
        if (md_stream_at(image, song)->round != md_stream_at(image, 0)->round)
            return 0;
    return image->soundtrack->effects->len || image->fm ? 0 : (int)lround(md_stream_at(image, 0)->rate_hz);
}

// An effect that is only on FM has a part for the PSG that is empty, which is no cause for a warning.
static void split_off_psg_effects(md_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    g_auto(ct_diags) ignored;
    ct_diags_init(&ignored);
    image->psg = *soundtrack;
    image->psg.effects = g_ptr_array_new();
    image->psg_parts = g_ptr_array_new_with_free_func((GDestroyNotify)ct_song_free);
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        ct_song *effect = soundtrack->effects->pdata[i];
        if (ct_ym_is_in(effect)) {
            effect = ct_ym_copy_psg_part(effect);
            ct_psg_fit_track(effect, soundtrack->region, false, &ignored);
            g_ptr_array_add(image->psg_parts, effect);
        }
        g_ptr_array_add(image->psg.effects, effect);
    }
}

static bool build_all(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      ct_diags *diags) {
    md_image *image = g_new(md_image, 1);
    *image = (md_image){soundtrack, md_settings_of(options, soundtrack->region),
                        .streams = g_array_new(false, true, sizeof(md_stream))};
    g_array_set_clear_func(image->streams, md_stream_clear);
    *build = (ct_build){.costs.tracks = g_array_new(false, true, sizeof(ct_song_costs)), .program = image};
    image->has_all_regions = options->region_choice == CT_REGION_AT_RUN_TIME;
    image->compat = options->compat;
    image->extras = options->extras | (options->compat ? CT_WITH_TEMPO : 0);
    split_off_psg_effects(image);
    image->fm = md_fm_new(soundtrack, options->goal, options->compat);
    image->mixer.has_fm = image->fm;
    if (!md_encode(image, diags))
        return false;
    if (image->settings.makes_dpcm) {
        build_dpcm(build, image);
        return true;
    }
    if (!md_link(image, diags) || !measure(&build->costs, image, options->is_draft, diags))
        return false;
    build->stream_rate_hz = common_rate_hz(image);
    if (options->output == CT_OUTPUT_ROM)
        build->file = g_bytes_ref(image->rom);
    if (options->output == CT_OUTPUT_FOLDER)
        build->folder = md_make_folder(image, options->dialect, &build->costs);
    return options->output != CT_OUTPUT_SCORE || !soundtrack->songs->len || !md_streams_song(image, 0) ||
           md_make_score(build, options->output_name, diags);
}

static void clear(ct_build *build) {
    md_image *image = build->program;
    ct_build_clear(build);
    md_clear_encoding(image);
    g_array_unref(image->streams);
    md_clear_link(image);
    g_clear_pointer(&image->fm, md_fm_free);
    g_ptr_array_unref(image->psg_parts);
    g_ptr_array_unref(image->psg.effects);
    g_clear_pointer(&build->program, g_free);
}

// A recording's frames only count its time.
static double frame_seconds(const ct_soundtrack *soundtrack) {
    if (ct_soundtrack_needs_chip(soundtrack, &ct_ym2612_chip))
        return ct_psg_frame_seconds(soundtrack->region);
    return 1.0 / soundtrack->rate_hz;
}

const ct_target ct_md_target = {.name = "md",
                                .console = "the Mega Drive",
                                .music_suffix = ".dpcm",
                                .rom_suffix = ".gen",
                                .chips = {&ct_dac_chip, &ct_psg_chip, &ct_ym2612_chip},
                                .takes = CT_TAKES_ALL_REGIONS,
                                .extras = CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES | CT_WITH_TEMPO,
                                .compat = CT_LIKE_XGM2,
                                .asset_suffix = "",
                                .quickest_goal = CT_FOR_SPEED,
                                .dialects = 1 << CT_GAS | 1 << CT_ASM68K | 1 << CT_AS,
                                .usual_dialect = CT_GAS,
                                .options = MD_OPTIONS,
                                .fit = md_fit,
                                .build = build_all,
                                .clear = clear,
                                .frame_seconds = frame_seconds,
                                .machine = &md_machine_kind,
                                .vgm_system = "Sega Mega Drive"};
