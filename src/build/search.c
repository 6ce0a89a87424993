// Without a limit of cycles, the back end is asked once for the best build by the goal's own aims.
//
// With a limit, the smallest build within it is wanted. Each of the back end's drivers is flattened down to
// the limit in turn, from the smallest up. A quicker driver needs less flattening, so this goes on for as
// long as the builds get smaller. If none is within the limit, the quickest is pushed as far as it goes, and
// if that still misses, the error names the peak that can be had.
#include "build/search.h"

// Drivers number the entries of all the songs in one byte.
enum { MAX_ENTRIES = 255 };
// Flattening gives up after more rounds in a row than this have gained nothing.
enum { MAX_FAILURES = 2 };
// A descent aims this far below its best peak, and divides the step whenever it falls short.
enum { MAX_DESCENTS = 12, FIRST_STEP_CYCLES = 64, STEP_DIVISOR = 4 };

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
        failures = *f->peak < lowest ? 0 : failures + 1;
        lowest = MIN(lowest, *f->peak);
    }
    if (!failures || !f->restore)
        return true;
    f->restore(f->context);
    return f->measure(f->context);
}

static int peak_of(const ct_build *build) {
    return ct_worst_cycles(&build->costs);
}

static bool ask_for(ct_build *build, ct_request request, int aim_cycles) {
    *build = (ct_build){0};
    request.aim_cycles = aim_cycles;
    return request.back_end->build(build, &request);
}

// Leaves `build` empty if no driver is within the limit. `request` then has the quickest that fits the ROM,
// and `least` the lowest peak that was seen.
static bool try_drivers(ct_build *build, ct_request *request, int limit, int *least) {
    const ct_back_end *back_end = request->back_end;
    for (int driver = 0; driver < back_end->driver_count; driver++) {
        ct_request next = *request;
        next.driver = driver;
        next.options.goal = back_end->drivers[driver];
        next.is_optional = driver > 0;
        ct_build other;
        bool fine = ask_for(&other, next, limit), fits = fine && other.program;
        bool wins = fits && peak_of(&other) <= limit &&
                    (!build->program || ct_rom_bytes(&other) < ct_rom_bytes(build));
        if (fits) {
            *least = MIN(*least, peak_of(&other));
            request->driver = driver;
            request->options.goal = next.options.goal;
        }
        ct_keep_build(back_end, build, &other, wins);
        if (!fine || (build->program && !wins))
            return fine;
    }
    return true;
}

// Aims lower and lower, in steps that do not depend on the limit. So the peak that it ends at, which an error
// names, is a limit that it will meet.
static bool descend(ct_build *build, ct_request request, int limit) {
    if (!ask_for(build, request, CT_GOALS_AIM))
        return false;
    for (int count = 0, step = FIRST_STEP_CYCLES; peak_of(build) > limit && step && count < MAX_DESCENTS;
         count++) {
        int aim = peak_of(build) - step;
        ct_build other;
        bool fine = ask_for(&other, request, aim), is_lower = fine && peak_of(&other) < peak_of(build);
        ct_keep_build(request.back_end, build, &other, is_lower);
        if (!fine)
            return false;
        if (peak_of(build) > aim && (step > 1 || !is_lower))
            step /= STEP_DIVISOR;
    }
    return true;
}

static outcome meet_limit(ct_build *build, ct_request request, int limit) {
    int least = G_MAXINT;
    bool descends = request.back_end->descends;
    if (!try_drivers(build, &request, limit, &least))
        return FAILED;
    if (!build->program && !(descends ? descend(build, request, limit) : ask_for(build, request, 0)))
        return FAILED;
    if (peak_of(build) <= limit)
        return FOUND;
    ct_fail_max_cycles(&request.options, descends ? peak_of(build) : MIN(least, peak_of(build)),
                       request.diags);
    return OVER_THE_LIMIT;
}

static outcome find(ct_build *build, ct_request request) {
    int limit = ct_max_cycles(&request.options);
    outcome result = FOUND;
    *build = (ct_build){0};
    if (limit < G_MAXINT)
        result = meet_limit(build, request, limit);
    else if (!ask_for(build, request, CT_GOALS_AIM))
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
    outcome result = find(build, request);
    if (result == FAILED)
        ct_name_ways_out(&request);
    return result == FOUND;
}
