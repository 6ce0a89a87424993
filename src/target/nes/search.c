#include "target/nes/search.h"

#include "target/nes/bound.h"
#include "target/nes/flatten.h"
#include "target/nes/verify.h"

enum { MAX_TIGHTENINGS = 4, MAX_DESCENTS = 12, FIRST_STEP_CYCLES = 64, STEP_DIVISOR = 4 };

static const int PEAK_BUDGETS[] = {[CT_BALANCED] = 1000, [CT_FOR_SIZE] = G_MAXINT, [CT_FOR_SPEED] = 760};

typedef struct {
    const ct_soundtrack *soundtrack;
    int reserve;
    ct_build_options options;
    bool pairs; // the pulses share their code; only looked at with a limit
    ct_diags *diags;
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
    if (!ct_nes_image_plan(image, s->soundtrack, s->reserve, &s->options, diags))
        return false;
    for (int number = 0; ct_max_cycles(&s->options) < G_MAXINT && number < (int)image->volumes->len; number++)
        ct_volume_suit_limit(ct_nes_image_volume(image, number), s->pairs);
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
           (!ct_nes_image_has_all_regions(image) ||
            ct_nes_verify_regions(&image->program, image->soundtrack, image->banks.song_bytes, costs,
                                  diags)) &&
           ct_nes_bound_costs(image, costs, diags);
}

// `budget` is for the music's tick. It shrinks while the mixer, the effects and page crossings bring the
// whole update over `limit`.
static bool finish(const search *s, ct_build *build, int budget, int limit) {
    ct_nes_image *image = build->program;
    int ticks = 1 + ct_nes_image_has_all_regions(image);
    for (int tightenings = 0;; tightenings++) {
        if (!ct_nes_flatten(image, &build->costs, budget, s->diags))
            return false;
        int peak = ct_nes_music_peak(image, &build->costs);
        if (!measure(image, &build->costs, s->diags))
            return false;
        int excess = ct_worst_cycles(&build->costs) - limit;
        if (excess <= 0 || peak > budget || tightenings == MAX_TIGHTENINGS)
            return true;
        budget = MAX(peak - (excess + ticks - 1) / ticks, 0);
    }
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
        bool pairs;
    } drivers[] = {{CT_FOR_SIZE, false}, {CT_BALANCED, true}, {CT_BALANCED, false}, {CT_FOR_SPEED, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        search next = *s;
        next.options.goal = drivers[i].goal;
        next.pairs = drivers[i].pairs;
        ct_build other;
        bool fits = i ? plan_quietly(&next, &other) : plan(&next, &other, s->diags);
        bool fine = fits ? finish(&next, &other, limit, limit) : i > 0;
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
static bool descend(const search *s, ct_build *build, int limit) {
    if (!plan(s, build, s->diags) || !finish(s, build, PEAK_BUDGETS[CT_FOR_SPEED], G_MAXINT))
        return false;
    for (int count = 0, step = FIRST_STEP_CYCLES; worst_cycles(build) > limit; count++) {
        int aim = worst_cycles(build) - step;
        if (!step || count == MAX_DESCENTS)
            return ct_fail_max_cycles(&s->options, worst_cycles(build), s->diags);
        ct_build other;
        bool fine = plan(s, &other, s->diags) && finish(s, &other, aim, aim);
        bool lower = fine && worst_cycles(&other) < worst_cycles(build);
        keep_one(build, &other, lower);
        if (!fine)
            return false;
        step /= worst_cycles(build) > aim && (step > 1 || !lower) ? STEP_DIVISOR : 1;
    }
    return true;
}

bool ct_nes_search(ct_build *build, const ct_soundtrack *soundtrack, int reserve,
                   const ct_build_options *options, ct_diags *diags) {
    search s = {soundtrack, reserve, *options, false, diags};
    int limit = ct_max_cycles(options);
    if (limit == G_MAXINT)
        return plan(&s, build, diags) && finish(&s, build, PEAK_BUDGETS[options->goal], limit);
    *build = (ct_build){0};
    return try_drivers(&s, build, limit) && (build->program || descend(&s, build, limit));
}
