// The search for the whole driver. A *plan* shares the songs out among players (choice.h). Each of its groups
// chooses a packing as if it had the driver to itself, and those are then joined, assembled and run.
//
// The plan that is estimated to be best is built first, and then, if it might be better, the one with a
// player for each song. That one holds just what the songs hold when they are built apart, so no soundtrack
// comes out larger than its songs do alone. If nothing in the usual room keeps to the budget, the search is
// repeated with the most that there is.
#include "consoles/atari/plan/choice.h"

// The usual size of the music's code, and how much of that all players share.
enum { USUAL_MUSIC_BYTES = 180, SHARED_BYTES = 25 };
// What `balanced` keeps an update within, apart from a flow's decisions. With effects it is six scanlines.
enum { MUSIC_CYCLES = 400, MIXED_CYCLES = 6 * CT_TIA_LINE_CYCLES };
// What the extras usually add to an update. `balanced` allows for it, and does not spend ROM to win it back.
enum { CUES_CYCLES = 16, PITCH_CYCLES = 82 };
enum { MAX_TIGHTENINGS = 3 };

typedef struct {
    ct_tia_chooser chooser;
    const ct_soundtrack *soundtrack;
    ct_progress progress;
    const ct_tia_groups *groups;
    ct_tia_budget budget;
    bool is_strict;      // the budget is a promise, so it must cover the cycles of choosing a player too
    GPtrArray *joined;   // owns the candidates that have several players
    GPtrArray *finished; // the candidates that fit the room
    int apart_bytes;     // what the songs take in builds of their own; G_MAXINT until that is known
    int least_bytes;     // of those that do not fit
    bool is_estimate;    // that is only an estimate
} linker;

static int balanced_cycles(bool mixes, int extras) {
    int cycles = mixes ? MIXED_CYCLES : MUSIC_CYCLES;
    if (extras & CT_WITH_CUES)
        cycles += CUES_CYCLES;
    if (mixes && extras & CT_WITH_PITCH)
        cycles += PITCH_CYCLES;
    return cycles;
}

static ct_tia_budget goal_budget(const ct_soundtrack *soundtrack, const ct_build_options *options) {
    bool mixes = soundtrack->effects->len;
    ct_tia_budget budget = {CT_TIA_ANY_LAYOUT, ct_max_cycles(options), mixes && options->goal != CT_FOR_SIZE};
    if (budget.cycles == G_MAXINT && options->goal == CT_BALANCED)
        budget.cycles = balanced_cycles(mixes, options->extras);
    else if (budget.cycles == G_MAXINT && options->goal == CT_FOR_SPEED)
        budget.cycles = 0;
    return budget;
}

static int effects_bytes(const linker *l, int layout) {
    return g_array_index(l->chooser.layouts, ct_tia_program, layout).listing.data_bytes;
}

// ---- Comparing candidates ----

static bool keeps_budget(const linker *l, const ct_tia_candidate *c) {
    return c->peak <= l->budget.cycles && (c->is_frugal || !l->budget.spares_ram);
}

// What counts, in this order: keeping to --max-cycles, being no larger than the songs are apart, the goal's
// cycles, its RAM, and the size.
static bool is_better(const linker *l, const ct_tia_candidate *a, const ct_tia_candidate *b) {
    int a_peak = MAX(a->peak, l->budget.cycles), b_peak = MAX(b->peak, l->budget.cycles);
    if (l->chooser.is_limited && a_peak != b_peak)
        return a_peak < b_peak;
    if ((a->bytes > l->apart_bytes) != (b->bytes > l->apart_bytes))
        return a->bytes < b->bytes;
    if (a_peak != b_peak &&
        (MIN(a_peak, b_peak) == l->budget.cycles || abs(a_peak - b_peak) > CT_TIA_SLACK_CYCLES))
        return a_peak < b_peak;
    if (l->budget.spares_ram && a->is_frugal != b->is_frugal)
        return a->is_frugal;
    return a->bytes < b->bytes;
}

// NULL if none has fitted.
static ct_tia_candidate *best_so_far(const linker *l) {
    ct_tia_candidate *best = NULL;
    for (guint i = 0; i < l->finished->len; i++)
        if (!best || is_better(l, l->finished->pdata[i], best))
            best = l->finished->pdata[i];
    return best;
}

// The bytes that a candidate must be under to be worth building.
static int bytes_to_beat(const linker *l) {
    const ct_tia_candidate *best = best_so_far(l);
    return best && keeps_budget(l, best) ? best->bytes : l->chooser.room + 1;
}

static void note_too_large(linker *l, int bytes, bool is_estimate) {
    if (bytes >= l->least_bytes)
        return;
    l->least_bytes = bytes;
    l->is_estimate = is_estimate;
}

static void offer(linker *l, ct_tia_candidate *c) {
    if (c->bytes <= l->chooser.room)
        g_ptr_array_add(l->finished, c);
    else
        note_too_large(l, c->bytes, false);
}

// ---- Building a plan ----

typedef struct {
    const GPtrArray *groups;
    int layout;
    ct_tia_candidate *chosen[CT_TIA_MAX_PLAYERS]; // each group's, as if it had the driver to itself
    int peak;                                     // the highest of theirs
    bool has_changed;                             // in the last choice
    bool is_possible;                             // each group has a packing that fits
} plan;

// Has each group choose its packing. Like the functions below, it returns false only after an error.
static bool choose_each(const linker *l, plan *p, ct_tia_budget budget) {
    p->peak = 0;
    p->has_changed = false;
    p->is_possible = true;
    for (guint i = 0; p->is_possible && i < p->groups->len; i++) {
        ct_tia_candidate *found = NULL;
        if (!ct_tia_choose(&l->chooser, p->groups->pdata[i], budget, &found))
            return false;
        p->has_changed |= found != p->chosen[i];
        p->chosen[i] = found;
        p->is_possible = found && found->peak;
        if (found)
            p->peak = MAX(p->peak, found->peak);
    }
    return true;
}

// Joins the players, and offers the result if it might win. `*joined` has a peak if it has been offered.
static bool try_chosen(linker *l, const plan *p, ct_tia_candidate **joined) {
    const ct_tia_runs *runs = &l->groups->whole->runs;
    ct_tia_candidate *c = *joined = ct_tia_new_candidate(l->joined, &l->chooser, p->layout, runs);
    ct_tia_list_players(&c->program.listing, runs, p->chosen, (int)p->groups->len);
    c->program.ram_bytes = ct_tia_ram_bytes(&c->program.listing);
    c->is_frugal = c->program.ram_bytes <= CT_TIA_RAM_BUDGET + ct_tia_ram_bytes(&runs->listing);
    for (guint i = 0; i < p->groups->len; i++)
        c->is_frugal |= p->chosen[i]->is_frugal && c->program.ram_bytes <= p->chosen[i]->program.ram_bytes;
    if (!ct_tia_assemble(&c->program, l->chooser.diags))
        return false;
    c->bytes = ct_tia_program_bytes(&c->program);

    if (c->bytes > l->chooser.room)
        offer(l, c);
    if (c->bytes >= bytes_to_beat(l))
        return true;
    if (!ct_tia_run_candidate(&l->chooser, c, l->soundtrack))
        return false;
    if (!l->is_strict && l->budget.cycles)
        c->peak = p->peak;
    offer(l, c);
    return true;
}

// While the cycles of choosing a player bring the peak over the budget, asks the groups for packings that are
// so much quicker, and at last for their quickest.
static bool tighten(linker *l, plan *p, ct_tia_budget budget, ct_tia_candidate *c) {
    for (int round = 1; round <= MAX_TIGHTENINGS && c->peak > l->budget.cycles; round++) {
        bool is_last = round == MAX_TIGHTENINGS && l->chooser.is_limited;
        budget.cycles = is_last ? 0 : MAX(l->budget.cycles - (c->peak - p->peak), 0);
        if (!choose_each(l, p, budget) || (p->has_changed && !try_chosen(l, p, &c)))
            return false;
    }
    return true;
}

static bool try_players(linker *l, const GPtrArray *groups, int layout) {
    plan p = {.groups = groups, layout};
    ct_tia_budget budget = {layout, l->budget.cycles, l->budget.spares_ram};
    if (!choose_each(l, &p, budget))
        return false;
    if (!p.is_possible)
        return true;
    if (groups->len == l->soundtrack->songs->len) {
        int bytes = 0;
        for (guint i = 0; i < groups->len; i++)
            bytes += p.chosen[i]->bytes;
        l->apart_bytes = MIN(l->apart_bytes, bytes);
    }
    // No player gains by being quicker than the slowest.
    ct_tia_budget relaxed = {layout, p.peak, budget.spares_ram};
    ct_tia_candidate *c = NULL;
    if ((p.peak > budget.cycles && !l->chooser.is_limited && !choose_each(l, &p, relaxed)) ||
        !try_chosen(l, &p, &c))
        return false;
    if (c->bytes <= l->chooser.room)
        return !l->is_strict || tighten(l, &p, budget, c);
    // The budgets give way before the ROM does.
    return choose_each(l, &p, (ct_tia_budget){layout, G_MAXINT, false}) &&
           (!p.has_changed || try_chosen(l, &p, &c));
}

// Short effects, which are the last layout, leave the music more RAM and cycles. So where they keep the
// budget, long ones can only win by taking fewer bytes.
static bool try_layouts(linker *l, const GPtrArray *groups, int music_bytes) {
    int last = (int)l->chooser.layouts->len - 1;
    for (int layout = last; layout >= 0; layout--) {
        const ct_tia_candidate *best = best_so_far(l);
        bool is_needless = layout < last && best && keeps_budget(l, best) &&
                           effects_bytes(l, layout) >= effects_bytes(l, last);
        if (!is_needless && music_bytes + effects_bytes(l, layout) < bytes_to_beat(l) &&
            !try_players(l, groups, layout))
            return false;
    }
    return true;
}

static bool try_plan(linker *l, const GPtrArray *groups) {
    int data = 0, count = (int)groups->len;
    for (int i = 0; i < count; i++) {
        ct_tia_group *group = groups->pdata[i];
        ct_tia_pack_group(group, l->progress);
        // Each player would have tables to stop the music and to open a flow, and they share those.
        data += group->packings.least_bytes - (i ? CT_TIA_CHANNELS : 0);
    }
    int least = data + SHARED_BYTES + count * (CT_TIA_LEAST_MUSIC_BYTES - SHARED_BYTES);
    if (count <= CT_TIA_MAX_PLAYERS && least <= l->chooser.room)
        return try_layouts(l, groups, least);
    note_too_large(l,
                   MAX(data + effects_bytes(l, 0) + USUAL_MUSIC_BYTES + (count - 1) * CT_TIA_PLAYER_BYTES,
                       l->chooser.room + 1),
                   true);
    return true;
}

static bool try_one_player(linker *l) {
    ct_tia_group *whole = l->groups->whole;
    if (l->soundtrack->songs->len)
        ct_tia_pack_group(whole, l->progress);
    ct_tia_candidate *found = NULL;
    if (!ct_tia_choose(&l->chooser, whole, l->budget, &found))
        return false;
    int bytes = whole->packings.least_bytes + effects_bytes(l, 0) + USUAL_MUSIC_BYTES;
    if (found)
        offer(l, found);
    else if (bytes > l->chooser.room || !whole->packings.lacks_codes)
        note_too_large(l, MAX(bytes, l->chooser.room + 1), true);
    return true;
}

static bool try_plans(linker *l) {
    const GPtrArray *apart = l->groups->apart;
    if (!apart->len)
        return try_one_player(l);
    const GPtrArray *groups = l->groups->likeliest;
    bool went_well = groups->len == 1 ? try_one_player(l) : try_plan(l, groups);
    if (!went_well || (groups->len < apart->len && !try_plan(l, apart)))
        return false;
    // One player has no choice to make in each frame, and no byte of RAM for it.
    const ct_tia_candidate *best = best_so_far(l);
    bool is_wanted = l->is_strict && best && !keeps_budget(l, best);
    return groups->len == 1 || !is_wanted || l->groups->whole->estimate > l->chooser.room ||
           try_one_player(l);
}

// ---- Errors ----

static bool fail_too_large(const linker *l) {
    int bytes = l->least_bytes, room = l->chooser.room;
    const char *about = "";
    if (l->is_estimate)
        about = bytes > 2 * CT_TIA_ROM_BYTES ? "at least " : "about ";
    bool needs_folder = bytes <= CT_TIA_CARTRIDGE_BYTES && !l->is_estimate;
    return ct_error(l->chooser.diags,
                    "the driver and its data take %s%d bytes, %d more than the %d that a 4 KB %s has; %s%s",
                    about, bytes, bytes - room, room, room < CT_TIA_CARTRIDGE_BYTES ? "bank" : "cartridge",
                    ct_soundtrack_tracks(l->soundtrack) > 1 ? "drop a track or shorten one"
                                                            : "shorten the song",
                    needs_folder ? ", or build a folder" : "");
}

static bool explain_failure(const linker *l) {
    const ct_tia_group *culprit = l->groups->apart->len ? NULL : l->groups->whole;
    for (guint i = 0; !culprit && i < l->groups->apart->len; i++) {
        const ct_tia_group *group = l->groups->apart->pdata[i];
        if (!group->packings.list->len && group->packings.lacks_codes)
            culprit = group;
    }
    if (l->least_bytes < G_MAXINT || !culprit)
        return fail_too_large(l);
    const ct_song *song = ct_soundtrack_song(&culprit->soundtrack, 0);
    return ct_error(
        l->chooser.diags,
        "song \"%s\" has more different envelopes, pitches and lengths than a player's 255 codes can "
        "name; use fewer instruments%s and volumes in it, or split it in two",
        song->name, culprit->runs.has_cues && song->cues->len ? ", cues" : "");
}

// ---- The search ----

bool ct_tia_link(ct_tia_program *program, ct_costs *costs, const ct_soundtrack *soundtrack,
                 const ct_build_options *options, ct_diags *diags) {
    *program = (ct_tia_program){0};
    g_autoptr(GArray) layouts = ct_tia_lay_out_effects(soundtrack, options, diags);
    g_auto(ct_tia_groups) groups = {0};
    if (!layouts || !ct_tia_groups_init(&groups, soundtrack, options, diags))
        return false;
    if (groups.whole->runs.entries->len >= CT_TIA_MAX_NUMBERS)
        return ct_error(diags, "the songs have %u entries, and a soundtrack holds %d; use fewer",
                        groups.whole->runs.entries->len, CT_TIA_MAX_NUMBERS - 1);

    g_autoptr(GPtrArray) joined = g_ptr_array_new_with_free_func(ct_tia_free_candidate);
    g_autoptr(GPtrArray) finished = g_ptr_array_new();
    bool is_rom = options->output == CT_OUTPUT_ROM, is_limited = ct_max_cycles(options) != G_MAXINT;
    int room = CT_TIA_CARTRIDGE_BYTES - (is_rom ? ct_tia_test_bytes(soundtrack) : 0);
    linker l = {{layouts, room, is_limited, diags},
                soundtrack,
                options->progress,
                &groups,
                goal_budget(soundtrack, options),
                .is_strict = is_limited || (options->goal == CT_BALANCED && soundtrack->effects->len),
                joined,
                finished,
                .apart_bytes = G_MAXINT,
                .least_bytes = G_MAXINT};
    if (!try_plans(&l))
        return false;
    ct_tia_candidate *best = best_so_far(&l);
    // The sound test can move to a second bank. For speed there is no budget to miss.
    if (is_rom && (!best || (l.budget.cycles && !keeps_budget(&l, best)))) {
        l.chooser.room = CT_TIA_FIRST_HOTSPOT;
        l.least_bytes = G_MAXINT;
        if (!try_plans(&l))
            return false;
        best = best_so_far(&l);
    }
    if (!best)
        return explain_failure(&l);
    *program = best->program;
    *costs = best->costs;
    *best = (ct_tia_candidate){0};
    return ct_tia_check_mix(program, soundtrack, costs, CT_TIA_MIX_SEED, diags);
}
