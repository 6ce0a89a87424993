// Makes the image that a goal or a limit of cycles asks for.
#include "consoles/nes/plan/search.h"

#include "build/ways_out.h"
#include "consoles/nes/output/outputs.h"
#include "consoles/nes/run/verify.h"

enum { MAX_TIGHTENINGS = 4, MAX_DESCENTS = 12, FIRST_STEP_CYCLES = 64, STEP_DIVISOR = 4 };

static const ct_aims AIMS[] = {[CT_BALANCED] = {.music = 1000, .whole = 1700, .least_music = 1300},
                               [CT_FOR_SIZE] = {.music = G_MAXINT, .whole = G_MAXINT},
                               [CT_FOR_SPEED] = {.music = 700, .whole = 1400, .least_music = 850}};

// What the music's aim rises by where a mixer's checks slow every write, and again with every region.
enum { MIXER_CYCLES = 60, REGIONS_CYCLES = 340 };

// What each aim rises by with the least zero page, in percent; and in proportion, from the usual down to
// that.
enum { SMALL_ZERO_PAGE_PERCENT = 23 };

// A second try may add this many percent to the ROM for each percent that it takes off the peak.
enum { GROWTH_FOR_GAIN = 5 };

typedef struct {
    const ct_soundtrack *soundtrack;
    int reserve;
    ct_build_options options;
    ct_sharing sharing; // only looked at with a limit
    ct_diags *diags;
    const GArray *slow_spans; // for planning, or NULL
    bool misses_limit;        // of cycles, and not for lack of room
    ct_shortfall shortfall;   // of the last build
} search;

void ct_nes_build_clear(ct_build *build) {
    if (build->program)
        ct_nes_image_clear(build->program);
    g_clear_pointer(&build->program, g_free);
    ct_build_clear(build);
}

static bool plan(const search *s, ct_build *build, ct_diags *diags) {
    *build = (ct_build){.costs.tracks = g_array_new(false, false, sizeof(ct_song_costs)),
                        .program = g_new0(ct_nes_image, 1)};
    ct_nes_image *image = build->program;
    if (!ct_nes_image_plan(image, s->soundtrack, s->reserve, s->slow_spans, &s->options, diags))
        return false;
    for (int number = 0; ct_max_cycles(&s->options) < G_MAXINT && number < (int)image->banks->len; number++)
        ct_nes_bank_suit_limit(ct_nes_image_bank(image, number), s->sharing);
    return true;
}

// For a build that can be done without, should it not fit the ROM.
static bool plan_quietly(const search *s, ct_build *build) {
    g_auto(ct_diags) ignored;
    ct_diags_init(&ignored);
    return plan(s, build, &ignored);
}

static bool measure(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    ct_nes_image_count_bytes(image, costs);
    return (image->options.output != CT_OUTPUT_FOLDER ||
            ct_nes_verify_movable(&image->program, image->soundtrack, costs, diags)) &&
           ct_nes_bound_costs(image, costs, diags) &&
           (!ct_nes_image_mixes(image) || ct_nes_verify_in_game(image, costs, diags));
}

static ct_aims usual_aims(const ct_nes_image *image, ct_goal goal) {
    ct_aims aims = AIMS[goal];
    int missing = MAX(CT_USUAL_ZERO_PAGE - image->zero_page_budget, 0);
    int percent = 100 + SMALL_ZERO_PAGE_PERCENT * missing / (CT_USUAL_ZERO_PAGE - CT_LEAST_ZERO_PAGE);
    if (goal == CT_FOR_SIZE)
        return aims;
    aims.music +=
        ct_nes_image_mixes(image) * MIXER_CYCLES + ct_nes_image_has_all_regions(image) * REGIONS_CYCLES;
    return (ct_aims){aims.music * percent / 100, aims.whole * percent / 100,
                     aims.least_music * percent / 100};
}

// The aims shrink while what flattening does not count, such as a folder's page crossings, brings the update
// over `limit`.
static bool finish(search *s, ct_build *build, ct_aims aims, int limit) {
    ct_nes_image *image = build->program;
    for (int tightenings = 0;; tightenings++) {
        if (!ct_nes_flatten(image, &build->costs, aims, &s->shortfall, s->diags) ||
            !measure(image, &build->costs, s->diags))
            return false;
        int excess = ct_worst_cycles(&build->costs) - limit;
        if (excess <= 0 || s->shortfall.excess > 0 || tightenings == MAX_TIGHTENINGS)
            return true;
        aims.music = aims.whole = MAX(aims.whole + s->shortfall.excess - excess, 0);
    }
}

static bool finish_within(search *s, ct_build *build, int limit) {
    return finish(s, build, (ct_aims){.music = limit, .whole = limit}, limit);
}

static int rom_bytes(const ct_build *build) {
    return build->costs.driver_bytes + build->costs.data_bytes;
}

static int worst_cycles(const ct_build *build) {
    return ct_worst_cycles(&build->costs);
}

// Clears the one that is not wanted.
static void keep_one(ct_build *build, ct_build *other, bool wants_other) {
    ct_nes_build_clear(wants_other ? build : other);
    if (wants_other)
        *build = *other;
}

// Tries ever quicker drivers, for as long as that gives smaller builds within the limit. If none is within
// it, `s` is left at the quickest that fits the ROM.
static bool try_drivers(search *s, ct_build *build, int limit) {
    static const struct {
        ct_goal goal;
        ct_sharing sharing;
    } drivers[] = {{CT_FOR_SIZE, CT_SHARE_ALL},
                   {CT_BALANCED, CT_SHARE_ALL},
                   {CT_BALANCED, CT_SHARE_NOTHING},
                   {CT_FOR_SPEED, CT_SHARE_NOTHING}};
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        search next = *s;
        next.options.goal = drivers[i].goal;
        next.sharing = drivers[i].sharing;
        ct_build other;
        bool fits = i ? plan_quietly(&next, &other) : plan(&next, &other, s->diags);
        bool fine = fits ? finish_within(&next, &other, limit) : i > 0;
        bool wins = fits && fine && worst_cycles(&other) <= limit &&
                    (!build->program || rom_bytes(&other) < rom_bytes(build));
        keep_one(build, &other, wins);
        if (!fine || (build->program && !wins))
            return fine;
        *s = fits ? next : *s;
    }
    return true;
}

// Aims lower and lower, in steps that do not depend on the limit. So the peak that it ends at, which an error
// names, is a limit that it will meet.
static bool descend(search *s, ct_build *build, int limit) {
    if (!plan(s, build, s->diags) || !finish(s, build, usual_aims(build->program, CT_FOR_SPEED), G_MAXINT))
        return false;
    for (int count = 0, step = FIRST_STEP_CYCLES; worst_cycles(build) > limit; count++) {
        int aim = worst_cycles(build) - step;
        s->misses_limit = !step || count == MAX_DESCENTS;
        if (s->misses_limit)
            return ct_fail_max_cycles(&s->options, worst_cycles(build), s->diags);
        ct_build other;
        bool fine = plan(s, &other, s->diags) && finish_within(s, &other, aim);
        bool lower = fine && worst_cycles(&other) < worst_cycles(build);
        keep_one(build, &other, lower);
        if (!fine)
            return false;
        step /= worst_cycles(build) > aim && (step > 1 || !lower) ? STEP_DIVISOR : 1;
    }
    return true;
}

static bool is_worth_its_bytes(const ct_build *other, const ct_build *build) {
    double gain = 1 - (double)worst_cycles(other) / worst_cycles(build);
    double growth = (double)rom_bytes(other) / rom_bytes(build) - 1;
    return gain > 0 && growth <= GROWTH_FOR_GAIN * gain;
}

// A song that is far over its aim gets a second try, with more room to flatten it in.
static bool meet_aims(search *s, ct_build *build) {
    g_autoptr(GArray) slow_spans = s->shortfall.slow_spans = g_array_new(false, false, sizeof(ct_span));
    if (!plan(s, build, s->diags) || !finish(s, build, usual_aims(build->program, s->options.goal), G_MAXINT))
        return false;
    if (!slow_spans->len)
        return true;
    s->slow_spans = slow_spans;
    s->shortfall.slow_spans = NULL;
    ct_build other;
    bool fits = plan_quietly(s, &other);
    bool fine = !fits || finish(s, &other, usual_aims(other.program, s->options.goal), G_MAXINT);
    keep_one(build, &other, fits && fine && is_worth_its_bytes(&other, build));
    return fine;
}

static bool find_best(search *s, ct_build *build) {
    int limit = ct_max_cycles(&s->options);
    if (limit == G_MAXINT)
        return meet_aims(s, build);
    *build = (ct_build){0};
    return try_drivers(s, build, limit) && (build->program || descend(s, build, limit));
}

static bool builds(const void *soundtrack, const ct_build_options *options, ct_diags *diags) {
    int reserve = options->output == CT_OUTPUT_ROM ? ct_nes_rom_reserve(soundtrack) : 0;
    search s = {.soundtrack = soundtrack, .reserve = reserve, .options = *options, .diags = diags};
    ct_build build = {0};
    bool built =
        find_best(&s, &build) && (options->output != CT_OUTPUT_FOLDER || ct_nes_make_folder(&build, diags));
    ct_nes_build_clear(&build);
    return built;
}

// Banks of 8 KB suit the most mappers, and every assembler.
bool ct_nes_name_ways_out(const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    return ct_name_ways_out(diags, options, (ct_trial){builds, soundtrack, CT_NES_FME7_BANK_BYTES});
}

bool ct_nes_search(ct_build *build, const ct_soundtrack *soundtrack, int reserve,
                   const ct_build_options *options, ct_diags *diags) {
    search s = {.soundtrack = soundtrack, .reserve = reserve, .options = *options, .diags = diags};
    return find_best(&s, build) || (!s.misses_limit && ct_nes_name_ways_out(soundtrack, options, diags));
}
