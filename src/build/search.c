// Without a limit of cycles, the back end is asked once for the best build by the goal's own aims.
//
// With a limit, the smallest build within it is wanted. One of the back end's drivers is flattened down to
// the limit, and if it misses, the quickest. If that misses too, a *descent* finds the lowest peak that can
// be had, which the error names unless it is within the limit after all. Once some driver is within the
// limit, its neighbours are tried for as long as the builds get smaller: a quicker driver has more code, but
// needs less flattening.
#include "build/search.h"

#include "base/parallel.h"

// Drivers number the entries of all the songs in one byte.
enum { MAX_ENTRIES = 255 };
// Flattening gives up after more rounds in a row than this have gained nothing.
enum { MAX_FAILURES = 2 };
// The rounds' margins may yet close a gap of this size, even if the last round has gained nothing.
enum { NEAR_AIM_CYCLES = 40 };
// A descent's step is a share of its first peak, and is divided after a miss.
enum { MAX_DESCENTS = 12, FIRST_STEP_DIVISOR = 10, STEP_DIVISOR = 4 };
// The smaller steps gain a few percent at most, and each takes as long as a build. So a descent stops once
// its misses have played this many frames in all, which is about ten minutes of music.
enum { MAX_MISSED_FRAMES = 36000 };
enum { MAX_DRIVERS = 8 };

typedef enum { FOUND, FAILED, OVER_THE_LIMIT } outcome;

ct_build ct_build_of(void *program) {
    return (ct_build){.costs.tracks = g_array_new(false, false, sizeof(ct_song_costs)), .program = program};
}

void ct_keep_build(const ct_back_end *back_end, ct_build *build, ct_build *other, bool wants_other) {
    back_end->clear(wants_other ? build : other);
    if (wants_other)
        *build = *other;
}

bool ct_flatten(const ct_flattener *f) {
    int lowest = *f->peak, failures = 0;
    for (int round = 1; *f->peak > *f->aim && round <= f->max_rounds && failures <= MAX_FAILURES; round++) {
        ct_progress_report(f->progress, "verifying", round, f->max_rounds + 1);
        if (!failures && f->save)
            f->save(f->context);
        if (!f->flatten(f->context, round))
            break;
        if (!f->measure(f->context))
            return false;
        int gain = MAX(lowest - *f->peak, 0);
        failures = gain ? 0 : failures + 1;
        lowest -= gain;
        // Each round gains less than the last.
        if (f->gives_up_early && lowest - gain > *f->aim + NEAR_AIM_CYCLES)
            break;
    }
    if (!failures || !f->restore)
        return true;
    f->restore(f->context);
    return f->measure(f->context);
}

static int peak_of(const ct_build *build) {
    return ct_worst_cycles(&build->costs);
}

// ---- A limit of cycles ----

typedef struct {
    ct_request request;
    int limit;
    ct_build *best; // without a program until one is kept
    int best_driver;
    int peaks[MAX_DRIVERS]; // of each driver's last build; G_MAXINT if that was empty
    int aimed_drivers;      // a bit for each that has been flattened to the limit
} limit_search;

typedef struct {
    ct_request request;
    ct_build build;
} candidate;

static bool build_candidate(void *candidates, int number, ct_diags *diags) {
    candidate *c = (candidate *)candidates + number;
    c->request.diags = diags;
    return c->request.back_end->build(&c->build, &c->request);
}

// Over the limit the lower peak wins, and within it the smaller build.
static bool beats_best(const limit_search *s, const candidate *c) {
    if (!c->build.program || (c->request.needs_aim && peak_of(&c->build) > s->limit))
        return false;
    if (!s->best->program)
        return true;
    int peak = MAX(peak_of(&c->build), s->limit), best_peak = MAX(peak_of(s->best), s->limit);
    return peak == best_peak ? ct_rom_bytes(&c->build) < ct_rom_bytes(s->best) : peak < best_peak;
}

// Builds each driver that has a bit in `drivers`, and keeps the best. Only the smallest driver has to fit
// the ROM.
static bool try_drivers(limit_search *s, int drivers, int aim_cycles, bool needs_aim) {
    const ct_back_end *back_end = s->request.back_end;
    candidate candidates[MAX_DRIVERS];
    int count = 0;
    for (int driver = 0; driver < back_end->driver_count; driver++) {
        ct_request request = s->request;
        request.driver = driver;
        request.options.goal = back_end->drivers[driver];
        request.aim_cycles = aim_cycles;
        request.is_optional = driver > 0;
        request.needs_aim = needs_aim;
        if (drivers >> driver & 1)
            candidates[count++] = (candidate){.request = request};
    }
    bool fine = ct_run_jobs(count, build_candidate, candidates, s->request.diags);
    for (candidate *c = candidates; c < candidates + count; c++) {
        bool wins = fine && beats_best(s, c);
        if (wins)
            s->best_driver = c->request.driver;
        s->peaks[c->request.driver] = fine && c->build.program ? peak_of(&c->build) : G_MAXINT;
        ct_keep_build(back_end, s->best, &c->build, wins);
    }
    return fine;
}

static bool aim_at_limit(limit_search *s, int drivers) {
    drivers &= ~s->aimed_drivers;
    s->aimed_drivers |= drivers;
    return try_drivers(s, drivers, s->limit, true);
}

static int count_song_frames(const ct_soundtrack *soundtrack) {
    int frames = 0;
    for (int song = 0; song < (int)soundtrack->songs->len; song++)
        frames += ct_timeline_frames(&ct_soundtrack_song(soundtrack, song)->timeline);
    return frames;
}

// An aim far below what can be had wastes the bytes and the idle frames that a nearer one would put to use.
// So the quickest driver is taken on even from a step behind, and a miss is followed by a smaller step.
static bool take_steps(limit_search *s) {
    int step = peak_of(s->best) / FIRST_STEP_DIVISOR, quickest = s->request.back_end->driver_count - 1;
    int driver = s->peaks[quickest] <= peak_of(s->best) + step ? quickest : s->best_driver;
    // If the quickest is further behind, it has run out of space, which counts as a miss.
    int frames = count_song_frames(s->request.soundtrack);
    int frames_left = driver == quickest ? MAX_MISSED_FRAMES : MAX_MISSED_FRAMES - frames;
    for (int count = 0; peak_of(s->best) > s->limit && step && frames_left > 0 && count < MAX_DESCENTS;
         count++) {
        int aim = peak_of(s->best) - step;
        if (!try_drivers(s, 1 << driver, aim, false))
            return false;
        if (s->peaks[driver] > aim) {
            step /= STEP_DIVISOR;
            frames_left -= frames;
        }
    }
    return true;
}

// No aim here depends on the limit. So the peak that this ends at, which an error names, is a limit that it
// will meet. The quickest driver's code may leave so little space for flattening that the next does better.
static bool descend(limit_search *s) {
    const ct_back_end *back_end = s->request.back_end;
    int quickest = 1 << (back_end->driver_count - 1), aim = back_end->descends ? CT_GOALS_AIM : 0;
    if (!try_drivers(s, back_end->descends ? quickest | quickest >> 1 : quickest, aim, false))
        return false;
    // Only the smallest driver may fit the ROM.
    if (!s->best->program && !aim_at_limit(s, 1))
        return false;
    if (!s->best->program && !try_drivers(s, 1, aim, false))
        return false;
    g_assert(s->best->program);
    return !back_end->descends || take_steps(s);
}

static outcome meet_limit(ct_build *build, ct_request request, int limit) {
    const ct_back_end *back_end = request.back_end;
    limit_search s = {request, limit, .best = build};
    if (!aim_at_limit(&s, 1 << back_end->first_driver) ||
        (!build->program && !aim_at_limit(&s, 1 << (back_end->driver_count - 1))) ||
        (!build->program && !descend(&s)))
        return FAILED;
    g_assert(build->costs.tracks); // a descent ends with a build
    if (peak_of(build) > limit) {
        ct_fail_max_cycles(&request.options, peak_of(build), request.diags);
        return OVER_THE_LIMIT;
    }
    for (int driver = -1; driver != s.best_driver;) {
        driver = s.best_driver;
        int own = 1 << driver;
        if (!aim_at_limit(&s, own >> 1 | own | own << 1))
            return FAILED;
    }
    return FOUND;
}

// ---- The search ----

static outcome find(ct_build *build, ct_request request) {
    int limit = ct_max_cycles(&request.options);
    outcome result = FOUND;
    *build = (ct_build){0};
    request.aim_cycles = CT_GOALS_AIM;
    // A draft has no peak to hold against the limit, so it gets the smallest driver.
    if (limit < G_MAXINT && request.options.is_draft)
        request.options.goal = request.back_end->drivers[0];
    if (limit < G_MAXINT && !request.options.is_draft)
        result = meet_limit(build, request, limit);
    else if (!request.back_end->build(build, &request))
        result = FAILED;
    if (result != FOUND || request.options.output != CT_OUTPUT_FOLDER || !request.back_end->make_folder)
        return result;
    return request.back_end->make_folder(build, request.diags) ? FOUND : FAILED;
}

bool ct_would_build(ct_request request, const ct_build_options *options) {
    g_auto(ct_diags) ignored;
    ct_diags_init(&ignored);
    request.options = *options;
    request.diags = &ignored;
    ct_build build;
    outcome result = find(&build, request);
    request.back_end->clear(&build);
    return result == FOUND;
}

bool ct_search(ct_build *build, ct_request request) {
    *build = (ct_build){0};
    if (ct_count_entries(request.soundtrack) > MAX_ENTRIES)
        return ct_error(
            request.diags,
            "the songs have %d entries, and a driver tells %d apart; make some of them plain labels",
            ct_count_entries(request.soundtrack), MAX_ENTRIES);
    g_autoptr(ct_pack_memo) memo = ct_pack_memo_new();
    request.memo = memo;
    outcome result = find(build, request);
    if (result == FAILED)
        ct_name_ways_out(&request);
    return result == FOUND;
}
