// Chooses the packing of one player's songs, and the layout of the effects, by assembling and running them.
#pragma once

#include "consoles/atari/plan/groups.h"
#include "consoles/atari/program.h"

// Where no program keeps within the budget, a smaller one may be this much slower than the fastest.
enum { CT_TIA_SLACK_CYCLES = 12 };
// The RAM that music and effects keep within if they can, apart from a flow's variables.
enum { CT_TIA_RAM_BUDGET = 16 };
// Lower bounds on the code of each part.
enum { CT_TIA_LEAST_MUSIC_BYTES = 85, CT_TIA_LEAST_EFFECTS_BYTES = 30 };

typedef struct {
    const GArray *layouts; // of ct_tia_effect_layout
    int room;              // in bytes of ROM
    bool is_limited;       // by --max-cycles, which is for every frame, also those that take decisions
    ct_diags *diags;
} ct_tia_chooser;

typedef struct {
    ct_tia_program program; // its `rom` is NULL until it has been assembled
    ct_costs costs;
    const ct_tia_packing *packing; // NULL unless it has one player
    int layout;
    int bytes;      // a lower bound until it has been assembled
    int peak;       // 0 until it has been run
    bool is_frugal; // it keeps to the RAM's budget
} ct_tia_candidate;

enum { CT_TIA_ANY_LAYOUT = -1 };

typedef struct {
    int layout;
    int cycles;
    bool spares_ram;
} ct_tia_budget;

// Starts a candidate with the effects and the entries. The caller adds the music to its listing.
ct_tia_candidate ct_tia_new_candidate(const ct_tia_chooser *chooser, int layout, const ct_tia_runs *runs);
void ct_tia_candidate_clear(ct_tia_candidate *candidate);

// These return false after an error.
bool ct_tia_assemble_candidate(const ct_tia_chooser *chooser, ct_tia_candidate *candidate);
bool ct_tia_run_candidate(const ct_tia_chooser *chooser, ct_tia_candidate *candidate,
                          const ct_soundtrack *soundtrack);
// `*found` gets the smallest candidate of a packed group that keeps to the budget, or else the nearest. If
// none fits the room it gets the smallest, which has not been run; and NULL if the group has no packing.
bool ct_tia_choose(const ct_tia_chooser *chooser, ct_tia_group *group, ct_tia_budget budget,
                   ct_tia_candidate **found);
