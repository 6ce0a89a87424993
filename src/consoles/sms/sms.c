// The Master System and the Game Gear as targets.
#include "consoles/sms/plan/plan.h"
#include "consoles/sms/run/console.h"

static bool build_for(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      bool is_game_gear, ct_diags *diags) {
    *build = (ct_build){0};
    if (options->segments[CT_ZERO_PAGE_SEGMENT] || options->segments[CT_SAMPLE_SEGMENT])
        return ct_error(
            diags, "this driver has no zero page and no samples; --segment takes code, data, ram and banks");
    ct_request request = {&ct_sms_back_end, soundtrack, *options, diags, .context = &is_game_gear};
    if (!ct_search(build, request) ||
        (!options->is_draft &&
         !ct_sms_check_mix(build->program, &build->costs, CT_SMS_MIX_SEED, CT_SMS_MIX_FRAMES, diags)))
        return false;
    ct_figure bank = {"effect_banks", "Bank", "of effects, beyond the 32 KB that are always mapped", 1, 0};
    if (ct_sms_has_effect_bank(build->program))
        ct_costs_add_figure(&build->costs, bank);
    if (options->output == CT_OUTPUT_FOLDER)
        build->folder = ct_sms_make_folder(build->program, &build->costs);
    if (options->output == CT_OUTPUT_ROM)
        build->file = ct_sms_make_rom(build->program);
    return true;
}

static bool build_sms(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                      ct_diags *diags) {
    return build_for(build, soundtrack, options, false, diags);
}

static bool build_gg(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                     ct_diags *diags) {
    return build_for(build, soundtrack, options, true, diags);
}

static double frame_seconds(const ct_soundtrack *soundtrack) {
    return ct_psg_frame_seconds(soundtrack->region);
}

static const char *check_first_bank(const char *value) {
    bool fine = g_ascii_string_to_unsigned(value, 10, CT_SMS_FIRST_BANK, CT_SMS_MAX_BANKS - 1, NULL, NULL);
    return fine ? NULL : "2 to 63";
}

static const ct_option OPTIONS[] = {
    {"first-bank", "For a Master System's folder in banks: the first that the songs take (default: 2)", "N",
     check_first_bank},
    CT_MAX_CYCLES_OPTION,
    {0}};

// What the two consoles have in common.
#define SEGA_8_BIT                                                                                           \
    .chips = {&ct_psg_chip}, .quickest_goal = CT_FOR_SPEED,                                                  \
    .extras = CT_WITH_VOLUME | CT_WITH_MUTE | CT_WITH_CUES | CT_WITH_TEMPO, .asset_suffix = "_psg",          \
    .compat = CT_LIKE_PSGLIB | CT_LIKE_SFXPLAY,                                                              \
    .dialects = 1 << CT_SDAS | 1 << CT_WLA | 1 << CT_Z88DK | 1 << CT_PASMO, .usual_dialect = CT_SDAS,        \
    .options = OPTIONS, .clear = ct_sms_build_clear, .frame_seconds = frame_seconds,                         \
    .machine = &ct_sms_machine_kind

const ct_target ct_sms_target = {"sms",
                                 "the Master System",
                                 NULL,
                                 ".sms",
                                 .takes = CT_TAKES_BANKS | CT_TAKES_SEGMENTS | CT_TAKES_ALL_REGIONS,
                                 .fit = ct_sms_fit,
                                 .build = build_sms,
                                 .vgm_system = "Sega Master System",
                                 SEGA_8_BIT};
const ct_target ct_gg_target = {"gg",
                                "the Game Gear",
                                NULL,
                                ".gg",
                                .takes = CT_TAKES_BANKS | CT_TAKES_SEGMENTS,
                                .stereo = true,
                                .fit = ct_gg_fit,
                                .build = build_gg,
                                .vgm_system = "Sega Game Gear",
                                SEGA_8_BIT};
