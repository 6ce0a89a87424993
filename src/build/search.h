// Searches for the build that a goal or a limit of cycles asks for, on any console that has a back end.
//
// No estimate of a driver's size or speed is trusted. A back end lowers the songs, packs them into banks
// (banks.h), emits and assembles the driver, and runs it to bound its cycles. The search decides what to ask
// for next from the costs that were measured.
#pragma once

#include "build/target.h"
#include "pack/memo.h"

// As an aim in cycles: whatever the goal would aim for.
enum { CT_GOALS_AIM = G_MAXINT };

typedef struct ct_back_end ct_back_end;

// One build that is wanted from a back end. A caller of ct_search sets only the first five fields.
typedef struct {
    const ct_back_end *back_end;
    const ct_soundtrack *soundtrack;
    ct_build_options options; // under a limit of cycles, the goal is that of `driver`
    ct_diags *diags;
    const void *context; // the back end's own
    int driver;          // under a limit: which of the back end's drivers
    int aim_cycles;      // for the slowest update, whatever the game does
    bool is_optional;    // it is no error if this does not fit the ROM
    bool needs_aim;      // a build that misses its aim is of no use, and may be left empty
    ct_pack_memo *memo;  // for all the builds of a search
} ct_request;

struct ct_back_end {
    // Sets the program and the costs of an empty build, as near to the aim as it can get. An optional build
    // that does not fit is left empty. Returns false after an error. Several may run at once.
    bool (*build)(ct_build *build, const ct_request *request);
    void (*clear)(ct_build *build);
    // For a console whose folder can be refused, so that the search can name a way out; else NULL.
    bool (*make_folder)(ct_build *build, ct_diags *diags);
    int usual_bank_bytes; // the size to suggest, if it works

    // The drivers to try under a limit, by their goals, from the smallest to the quickest.
    const ct_goal *drivers;
    int driver_count;
    int first_driver; // the one to try first, from which the search goes either way
    bool descends;    // to its lowest peak in steps, and not by aiming for 0 cycles at once
};

// ---- search.c ----

// Sets the build's program and costs. The build must be cleared even after an error.
bool ct_search(ct_build *build, ct_request request);
// Whether the same search would succeed with other options.
bool ct_would_build(ct_request request, const ct_build_options *options);

// A build of this program, with no costs yet.
ct_build ct_build_of(void *program);
// Leaves one of two builds in `build`, and clears the other.
void ct_keep_build(const ct_back_end *back_end, ct_build *build, ct_build *other, bool wants_other);

static inline int ct_rom_bytes(const ct_build *build) {
    return build->costs.driver_bytes + build->costs.data_bytes;
}

// Flattening spends bytes to make the slowest ticks quicker (pack/peaks.h). It goes by estimates, so each
// round is followed by a measurement.
typedef struct {
    void *context;
    ct_progress progress;
    int max_rounds;
    // Changes the data, aiming a little lower in each round from 1 on. Returns false if nothing has changed.
    bool (*flatten)(void *context, int round);
    // Assembles and runs the driver, and updates what `peak` and `aim` point to. Returns false to give up.
    bool (*measure)(void *context);
    const int *peak, *aim;
    // These keep a copy of the data, and put it back. If they are NULL, the last round's data stays.
    void (*save)(void *context);
    void (*restore)(void *context);
    bool gives_up_early; // as soon as the aim looks out of reach, although more rounds might come nearer
} ct_flattener;

// Flattens a build that has been measured, until it meets its aim or stops gaining. Returns false if a
// measurement has.
bool ct_flatten(const ct_flattener *flattener);

// ---- ways_out.c ----

// The request's last error reads "cause; what to change in the music". This puts the options with which the
// soundtrack does fit before that advice.
void ct_name_ways_out(const ct_request *refused);
