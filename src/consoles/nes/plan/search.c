// Makes one build for the search: plans an image, flattens it towards its aims, and bounds its cycles.

#include "consoles/nes/output/outputs.h"
#include "consoles/nes/run/verify.h"

static const ct_aims AIMS[] = {[CT_BALANCED] = {.music = 1000, .whole = 1700, .least_music = 1300},
                               [CT_FOR_SIZE] = {.music = G_MAXINT, .whole = G_MAXINT},
                               [CT_FOR_SPEED] = {.music = 700, .whole = 1400, .least_music = 850}};

// What the music's aim rises by where a mixer's checks slow every write, and again with every region.
enum { MIXER_CYCLES = 60, REGIONS_CYCLES = 340 };
// What an expansion voice adds to the aim for a whole frame, and the share of a chip's aim that `speed` has.
enum { MIXER_VOICE_CYCLES = 250, SPEED_PERCENT = 85 };
// The aims rise as the zero page shrinks from its usual size, and by this much at its least.
enum { SMALL_ZERO_PAGE_PERCENT = 23 };
// A second try may add this many percent to the ROM for each percent that it takes off the peak.
enum { GROWTH_FOR_GAIN = 5 };
enum { MAX_TIGHTENINGS = 4 };

// The drivers that are tried under a limit of cycles: the goal of each, and how much code its voices share.
static const ct_goal DRIVERS[] = {CT_FOR_SIZE, CT_BALANCED, CT_BALANCED, CT_FOR_SPEED};
static const ct_sharing SHARINGS[] = {CT_SHARE_ALL, CT_SHARE_ALL, CT_SHARE_NOTHING, CT_SHARE_NOTHING};

void ct_nes_build_clear(ct_build *build) {
    if (build->program)
        ct_nes_image_clear(build->program);
    g_clear_pointer(&build->program, g_free);
    ct_build_clear(build);
}

// Leaves an optional build empty if it does not fit.
static bool plan(ct_build *build, const ct_request *request, const GArray *slow_spans) {
    g_auto(ct_diags) ignored;
    ct_diags_init(&ignored);
    int reserve = request->options.output == CT_OUTPUT_ROM ? ct_nes_rom_reserve(request->soundtrack) : 0;
    *build = ct_build_of(g_new0(ct_nes_image, 1));
    if (ct_nes_image_plan(build->program, request->soundtrack, reserve, slow_spans, request->memo,
                          &request->options, request->is_optional ? &ignored : request->diags))
        return true;
    ct_nes_build_clear(build);
    return false;
}

static bool bound(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    bool takes_calls = ct_nes_image_mixes(image) || ct_nes_image_varies_tempo(image);
    ct_nes_image_count_bytes(image, costs);
    return (!image->program.is_movable ||
            ct_nes_verify(&image->program, image->soundtrack, costs, NULL, diags)) &&
           ct_nes_bound_costs(image, costs, diags) &&
           (!takes_calls || ct_nes_verify_in_game(image, costs, diags));
}

static ct_aims aims_of_goal(const ct_nes_image *image, ct_goal goal) {
    ct_aims aims = AIMS[goal];
    if (goal == CT_FOR_SIZE)
        return aims;
    aims.music += ct_nes_image_mixes(image) ? MIXER_CYCLES : 0;
    aims.music += ct_nes_image_has_all_regions(image) ? REGIONS_CYCLES : 0;
    int expansion = image->expansion.aim_cycles * (goal == CT_FOR_SPEED ? SPEED_PERCENT : 100) / 100;
    aims.music += expansion;
    aims.least_music += expansion;
    aims.whole += expansion + image->expansion.count * MIXER_VOICE_CYCLES;
    int missing = MAX(CT_USUAL_ZERO_PAGE - image->zero_page_budget, 0);
    int percent = 100 + SMALL_ZERO_PAGE_PERCENT * missing / (CT_USUAL_ZERO_PAGE - CT_LEAST_ZERO_PAGE);
    return (ct_aims){aims.music * percent / 100, aims.whole * percent / 100,
                     aims.least_music * percent / 100};
}

static bool flatten_for_goal(ct_build *build, ct_goal goal, GArray *slow_spans, ct_diags *diags) {
    return ct_nes_flatten(build, aims_of_goal(build->program, goal), &(int){0}, slow_spans, diags) &&
           bound(build->program, &build->costs, diags);
}

// The bound has cycles that flattening does not count, such as a folder's page crossings. Where those bring
// it over the limit, the aim is tightened by as much. At double speed, several ticks share the limit.
static bool flatten_to_limit(ct_build *build, const ct_request *request) {
    const ct_nes_image *image = build->program;
    ct_diags *diags = request->diags;
    int limit = request->aim_cycles;
    int ticks = ct_nes_image_varies_tempo(image) ? ct_nes_image_fastest_ticks(image) : 1;
    for (int tightenings = 0, aim = limit;; tightenings++) {
        int over_aim = 0;
        if (!ct_nes_flatten(build, (ct_aims){.music = aim / ticks, .whole = aim}, &over_aim, NULL, diags))
            return false;
        if (request->needs_aim && ticks == 1 && aim + over_aim > limit) {
            ct_nes_build_clear(build);
            return true;
        }
        if (!bound(build->program, &build->costs, diags))
            return false;
        int excess = ct_worst_cycles(&build->costs) - limit;
        if (excess <= 0 || over_aim > 0 || tightenings == MAX_TIGHTENINGS)
            return true;
        aim = MAX(aim + over_aim - excess, 0);
    }
}

static bool is_worth_its_bytes(const ct_build *other, const ct_build *build) {
    double gain = 1 - (double)ct_worst_cycles(&other->costs) / ct_worst_cycles(&build->costs);
    double growth = (double)ct_rom_bytes(other) / ct_rom_bytes(build) - 1;
    return gain > 0 && growth <= GROWTH_FOR_GAIN * gain;
}

// Songs that stay far over their aim get a second try, in which their banks have more space to flatten in.
static bool meet_goal(ct_build *build, ct_request request) {
    g_autoptr(GArray) slow_spans = ct_spans_new();
    if (!flatten_for_goal(build, request.options.goal, slow_spans, request.diags))
        return false;
    request.is_optional = true;
    ct_build other;
    if (!slow_spans->len || !plan(&other, &request, slow_spans))
        return true;
    bool fine = flatten_for_goal(&other, request.options.goal, NULL, request.diags);
    ct_keep_build(&ct_nes_back_end, build, &other, fine && is_worth_its_bytes(&other, build));
    return fine;
}

// Without their gains, the variables take the zero page in their order.
static bool link_draft(ct_build *build, ct_diags *diags) {
    if (!ct_nes_image_link(build->program, diags))
        return false;
    ct_nes_image_count_bytes(build->program, &build->costs);
    return true;
}

static bool make_build(ct_build *build, const ct_request *request) {
    if (!plan(build, request, NULL))
        return request->is_optional;
    if (request->options.is_draft)
        return link_draft(build, request->diags);
    if (ct_max_cycles(&request->options) == G_MAXINT)
        return meet_goal(build, *request);
    const ct_nes_image *image = build->program;
    for (int number = 0; number < (int)image->banks->len; number++)
        ct_nes_bank_suit_limit(ct_nes_image_bank(image, number), SHARINGS[request->driver]);
    // A descent starts from the driver's own aims, and `size` has none.
    ct_goal goal = request->options.goal == CT_FOR_SIZE ? CT_FOR_SPEED : request->options.goal;
    if (request->aim_cycles == CT_GOALS_AIM)
        return flatten_for_goal(build, goal, NULL, request->diags);
    return flatten_to_limit(build, request);
}

// Banks of 8 KB suit the most mappers, and every assembler.
const ct_back_end ct_nes_back_end = {.build = make_build,
                                     .clear = ct_nes_build_clear,
                                     .make_folder = ct_nes_make_folder,
                                     .usual_bank_bytes = CT_MAPPER_WINDOW_BYTES,
                                     .drivers = DRIVERS,
                                     .driver_count = G_N_ELEMENTS(DRIVERS),
                                     .first_driver = 2,
                                     .descends = true};
