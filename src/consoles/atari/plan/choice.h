// The parts of the search in link.c. A *player* is the code that reads songs' tables, cut to fit its own
// songs. Each has its own codes, pages and envelopes, so songs that would overflow one set of those can be
// given several players. A *group* is the songs of one player, and a *candidate* is a whole driver that might
// be chosen.
#pragma once

#include "consoles/atari/atari.h"
#include "consoles/atari/pack/music.h"

// ---- groups.c ----

// The usual size of a player's code, with its share of ct_update.
enum { CT_TIA_PLAYER_BYTES = 130 };

// Songs that may share a player.
typedef struct {
    ct_soundtrack soundtrack; // with those songs, in order, and all the effects, which it borrows
    int first_song;           // its number in the whole soundtrack
    ct_tia_runs runs;
    ct_tia_packings packings;    // without a list until it has been packed
    ct_tia_envelope_style style; // for estimates
    bool is_merged;        // from two groups, so it is cut as the larger was, which spares most of the search
    int estimate;          // in bytes, of its data and its player; G_MAXINT if it has none
    GPtrArray *candidates; // of ct_tia_candidate; NULL until they are needed
} ct_tia_group;

typedef struct {
    const ct_soundtrack *soundtrack;
    int extras;          // CT_WITH_ bits
    GPtrArray *made;     // owns the groups
    ct_tia_group *whole; // with every song
    GPtrArray *apart;    // a group for each song, packed; empty unless there are several songs
    // With several songs: the groups that are estimated to take the least ROM between them, in the order of
    // their first songs.
    GPtrArray *likeliest;
} ct_tia_groups;

// Returns false if the songs' flows are too large. Clear the groups whether or not this succeeds.
bool ct_tia_groups_init(ct_tia_groups *groups, const ct_soundtrack *soundtrack,
                        const ct_build_options *options, ct_diags *diags);
void ct_tia_groups_clear(ct_tia_groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_groups, ct_tia_groups_clear)

// Fills in its packings, unless it has them.
void ct_tia_pack_group(ct_tia_group *group, ct_progress progress);

// ---- choice.c ----

// Where no program keeps within the budget, a smaller one may be this much slower than the fastest.
enum { CT_TIA_SLACK_CYCLES = 12 };
// The RAM that music and effects keep within if they can, apart from the variables of flows and extras.
enum { CT_TIA_RAM_BUDGET = 16 };
// Lower bounds on the code of each part.
enum { CT_TIA_LEAST_MUSIC_BYTES = 85, CT_TIA_LEAST_EFFECTS_BYTES = 30 };

// What stays the same through a search.
typedef struct {
    const GArray *layouts; // of the effects, each a ct_tia_program
    int room;              // in bytes of ROM
    bool is_limited;       // by --max-cycles, which is for every frame, also those that take decisions
    ct_diags *diags;
} ct_tia_chooser;

typedef struct {
    ct_tia_program program; // its `rom` is NULL until it has been assembled
    ct_costs costs;
    const ct_tia_group *group;     // NULL unless it has one player
    const ct_tia_packing *packing; // likewise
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
// It belongs to `owner`, which must free its items with ct_tia_free_candidate.
ct_tia_candidate *ct_tia_new_candidate(GPtrArray *owner, const ct_tia_chooser *chooser, int layout,
                                       const ct_tia_runs *runs);
void ct_tia_free_candidate(void *candidate);

// These return false after an error.
bool ct_tia_run_candidate(const ct_tia_chooser *chooser, ct_tia_candidate *candidate,
                          const ct_soundtrack *soundtrack);
// `*found` gets the smallest candidate of a packed group that keeps to the budget, or else the nearest. If
// none fits the room it gets the smallest, which has not been run; and NULL if the group has no packing.
bool ct_tia_choose(const ct_tia_chooser *chooser, ct_tia_group *group, ct_tia_budget budget,
                   ct_tia_candidate **found);

// ---- players.c ----

// With more, the branches that choose among them could not reach.
enum { CT_TIA_MAX_PLAYERS = 32 };

// Adds the music to a listing that has the effects. `runs` are the whole soundtrack's. Each of the `chosen`
// candidates gives one player its songs and their packing.
void ct_tia_list_players(ct_tia_listing *listing, const ct_tia_runs *runs, ct_tia_candidate *const *chosen,
                         int count);
