// Chooses a group's packing and the effects' layout. Each pair of those is a candidate, and there are many,
// so they are looked at lazily. A candidate starts with a lower bound on its bytes. It is assembled only when
// that is the smallest left, and run only when its true size is.
#include "consoles/atari/plan/choice.h"

#include "consoles/atari/run/verify.h"

typedef struct {
    const ct_tia_chooser *chooser;
    const ct_tia_group *group;
    int layout;
} choice;

static ct_tia_candidate *candidate_at(const ct_tia_group *group, guint number) {
    return &g_array_index(group->candidates, ct_tia_candidate, number);
}

ct_tia_candidate ct_tia_new_candidate(const ct_tia_chooser *chooser, int layout, const ct_tia_runs *runs) {
    const ct_tia_effect_layout *effects = &g_array_index(chooser->layouts, ct_tia_effect_layout, layout);
    ct_tia_candidate c = {.program.effects = effects->effects, .layout = layout};
    ct_tia_listing_init(&c.program.listing);
    ct_tia_listing_append(&c.program.listing, &effects->listing);
    for (guint entry = 0; entry < runs->entries->len; entry++)
        c.program.entries[entry] = g_array_index(runs->entries, int, entry);
    return c;
}

void ct_tia_candidate_clear(ct_tia_candidate *candidate) {
    ct_tia_program_clear(&candidate->program);
    g_clear_pointer(&candidate->costs.tracks, g_array_unref);
}

// `packing` is NULL without songs.
static void add_candidates(const ct_tia_chooser *chooser, ct_tia_group *group,
                           const ct_tia_packing *packing) {
    for (int layout = 0; layout < (int)chooser->layouts->len; layout++) {
        ct_tia_candidate c = ct_tia_new_candidate(chooser, layout, &group->runs);
        c.packing = packing;
        if (packing) {
            ct_tia_listing_append(&c.program.listing, &packing->listing);
            c.bytes += CT_TIA_LEAST_MUSIC_BYTES;
        }
        if (group->soundtrack.effects->len)
            c.bytes += CT_TIA_LEAST_EFFECTS_BYTES;
        c.bytes += c.program.listing.data_bytes;
        c.program.ram_bytes = ct_tia_ram_bytes(&c.program.listing);
        g_array_append_val(group->candidates, c);
    }
}

// Marks the candidates that keep to the RAM's budget. Music that gives up its phrases can take several times
// the ROM, so the budget is raised to the least that phrases need.
static void mark_frugal(const ct_tia_group *group) {
    int least_with_phrases = 0;
    for (guint i = 0; i < group->candidates->len; i++) {
        const ct_tia_program *program = &candidate_at(group, i)->program;
        if (ct_tia_has(&program->listing, "CALLS") &&
            (!least_with_phrases || program->ram_bytes < least_with_phrases))
            least_with_phrases = program->ram_bytes;
    }
    int budget = MAX(CT_TIA_RAM_BUDGET + ct_tia_ram_bytes(&group->runs.listing), least_with_phrases);
    for (guint i = 0; i < group->candidates->len; i++)
        candidate_at(group, i)->is_frugal = candidate_at(group, i)->program.ram_bytes <= budget;
}

static void list_candidates(const ct_tia_chooser *chooser, ct_tia_group *group) {
    group->candidates = g_array_new(false, false, sizeof(ct_tia_candidate));
    g_array_set_clear_func(group->candidates, (GDestroyNotify)ct_tia_candidate_clear);
    if (!group->songs->len)
        add_candidates(chooser, group, NULL);
    for (guint i = 0; group->songs->len && i < group->packings.list->len; i++)
        add_candidates(chooser, group, &g_array_index(group->packings.list, ct_tia_packing, i));
    mark_frugal(group);
}

bool ct_tia_assemble_candidate(const ct_tia_chooser *chooser, ct_tia_candidate *candidate) {
    if (!ct_tia_assemble(&candidate->program, chooser->diags))
        return false;
    candidate->bytes = ct_tia_program_bytes(&candidate->program);
    return true;
}

bool ct_tia_run_candidate(const ct_tia_chooser *chooser, ct_tia_candidate *candidate,
                          const ct_soundtrack *soundtrack) {
    if (!ct_tia_verify(&candidate->program, soundtrack, &candidate->costs, &candidate->peak, chooser->diags))
        return false;
    if (chooser->is_limited)
        candidate->peak = ct_worst_cycles(&candidate->costs);
    return true;
}

static bool is_smaller(const ct_tia_candidate *a, const ct_tia_candidate *b) {
    return a->bytes != b->bytes ? a->bytes < b->bytes : a->program.ram_bytes < b->program.ram_bytes;
}

static bool is_allowed(const choice *ch, const ct_tia_candidate *c, bool only_frugal) {
    return (ch->layout == CT_TIA_ANY_LAYOUT || c->layout == ch->layout) && (c->is_frugal || !only_frugal);
}

// The smallest that is not known to take more than `cycles`, or NULL.
static ct_tia_candidate *smallest_left(const choice *ch, int cycles, bool only_frugal) {
    ct_tia_candidate *best = NULL;
    for (guint i = 0; i < ch->group->candidates->len; i++) {
        ct_tia_candidate *c = candidate_at(ch->group, i);
        if (c->peak <= cycles && is_allowed(ch, c, only_frugal) && (!best || is_smaller(c, best)))
            best = c;
    }
    return best;
}

// Assembles a candidate, which also tells the size of those with the same features, as they have the same
// code. The exception is a tree of branches that reads the pages, whose size varies.
static bool assemble(const choice *ch, ct_tia_candidate *c) {
    if (!ct_tia_assemble_candidate(ch->chooser, c))
        return false;
    const ct_tia_listing *listing = &c->program.listing;
    bool has_tree = strstr(listing->tables->str, "ct_read_page:");
    for (guint i = 0; !has_tree && i < ch->group->candidates->len; i++) {
        ct_tia_candidate *other = candidate_at(ch->group, i);
        const ct_tia_listing *theirs = &other->program.listing;
        if (!other->program.rom && g_string_equal(theirs->features, listing->features))
            other->bytes = theirs->data_bytes + c->bytes - listing->data_bytes;
    }
    return true;
}

// `*found` gets the smallest that fits the room and the cycles, or NULL. Returns false after an error.
static bool find_smallest(const choice *ch, int cycles, bool only_frugal, ct_tia_candidate **found) {
    for (;;) {
        ct_tia_candidate *c = smallest_left(ch, cycles, only_frugal);
        *found = c && c->bytes <= ch->chooser->room ? c : NULL;
        if (!*found || c->peak)
            return true;
        if (!(c->program.rom ? ct_tia_run_candidate(ch->chooser, c, &ch->group->soundtrack)
                             : assemble(ch, c)))
            return false;
    }
}

// Of those that have been run; 0 if there is none.
static int lowest_peak(const choice *ch, bool only_frugal) {
    int lowest = 0;
    for (guint i = 0; i < ch->group->candidates->len; i++) {
        const ct_tia_candidate *c = candidate_at(ch->group, i);
        if (c->peak && is_allowed(ch, c, only_frugal) && (!lowest || c->peak < lowest))
            lowest = c->peak;
    }
    return lowest;
}

static bool find_least_too_large(const choice *ch, ct_tia_candidate **found) {
    while ((*found = smallest_left(ch, G_MAXINT, false)) && !(*found)->program.rom)
        if (!assemble(ch, *found))
            return false;
    return true;
}

// If no candidate keeps both budgets, that of RAM gives way first. If none keeps that of cycles, the quickest
// wins, or without --max-cycles the smallest that is nearly as quick.
bool ct_tia_choose(const ct_tia_chooser *chooser, ct_tia_group *group, ct_tia_budget budget,
                   ct_tia_candidate **found) {
    if (!group->candidates)
        list_candidates(chooser, group);
    choice ch = {chooser, group, budget.layout};
    if (!find_smallest(&ch, budget.cycles, budget.spares_ram, found) ||
        (!*found && !find_smallest(&ch, budget.cycles, false, found)))
        return false;
    if (*found)
        return true;
    if (!lowest_peak(&ch, false))
        return find_least_too_large(&ch, found);
    if (chooser->is_limited)
        return find_smallest(&ch, lowest_peak(&ch, false), false, found);
    bool spares_ram = budget.spares_ram && lowest_peak(&ch, true) > 0;
    return find_smallest(&ch, lowest_peak(&ch, spares_ram) + CT_TIA_SLACK_CYCLES, spares_ram, found);
}
