// Chooses a group's packing and the effects' layout. Each pair of those is a candidate, and there are many,
// so they are looked at lazily. A candidate starts with a lower bound on its bytes. It is assembled only when
// that is the smallest left, and run only when its true size is.
#include "consoles/atari/plan/choice.h"

ct_tia_candidate *ct_tia_new_candidate(GPtrArray *owner, const ct_tia_chooser *chooser, int layout,
                                       const ct_tia_runs *runs) {
    const ct_tia_program *effects = &g_array_index(chooser->layouts, ct_tia_program, layout);
    ct_tia_candidate *c = g_new(ct_tia_candidate, 1);
    *c = (ct_tia_candidate){*effects, .layout = layout};
    c->program.listing = ct_tia_new_listing();
    ct_tia_listing_append(&c->program.listing, &effects->listing);
    for (guint entry = 0; entry < runs->entries->len; entry++)
        c->program.entries[entry] = g_array_index(runs->entries, int, entry);
    g_ptr_array_add(owner, c);
    return c;
}

void ct_tia_free_candidate(void *candidate) {
    ct_tia_candidate *c = candidate;
    ct_tia_program_clear(&c->program);
    g_clear_pointer(&c->costs.tracks, g_array_unref);
    g_free(c);
}

// `packing` is NULL without songs.
static void add_candidates(const ct_tia_chooser *chooser, ct_tia_group *group,
                           const ct_tia_packing *packing) {
    for (int layout = 0; layout < (int)chooser->layouts->len; layout++) {
        ct_tia_candidate *c = ct_tia_new_candidate(group->candidates, chooser, layout, &group->runs);
        c->group = group;
        c->packing = packing;
        if (packing) {
            ct_tia_listing_append(&c->program.listing, &packing->listing);
            c->bytes += CT_TIA_LEAST_MUSIC_BYTES;
        } else {
            ct_tia_listing_append(&c->program.listing, &group->runs.listing);
        }
        if (group->soundtrack.effects->len)
            c->bytes += CT_TIA_LEAST_EFFECTS_BYTES;
        c->bytes += c->program.listing.data_bytes;
        c->program.ram_bytes = ct_tia_ram_bytes(&c->program.listing);
    }
}

// Marks the candidates that keep to the RAM's budget. Music that gives up its phrases can take several times
// the ROM, so the budget is raised to the least that phrases need.
static void mark_frugal(const ct_tia_group *group) {
    ct_tia_candidate **all = (ct_tia_candidate **)group->candidates->pdata;
    int least_with_phrases = 0;
    for (guint i = 0; i < group->candidates->len; i++) {
        const ct_tia_program *program = &all[i]->program;
        if (ct_tia_has(&program->listing, "CALLS") &&
            (!least_with_phrases || program->ram_bytes < least_with_phrases))
            least_with_phrases = program->ram_bytes;
    }
    int budget = MAX(CT_TIA_RAM_BUDGET + ct_tia_ram_bytes(&group->runs.listing), least_with_phrases);
    for (guint i = 0; i < group->candidates->len; i++)
        all[i]->is_frugal = all[i]->program.ram_bytes <= budget;
}

static void list_candidates(const ct_tia_chooser *chooser, ct_tia_group *group) {
    group->candidates = g_ptr_array_new_with_free_func(ct_tia_free_candidate);
    if (!group->packings.list)
        add_candidates(chooser, group, NULL);
    for (guint i = 0; group->packings.list && i < group->packings.list->len; i++)
        add_candidates(chooser, group, &g_array_index(group->packings.list, ct_tia_packing, i));
    mark_frugal(group);
}

bool ct_tia_run_candidate(const ct_tia_chooser *chooser, ct_tia_candidate *candidate,
                          const ct_soundtrack *soundtrack) {
    if (!ct_tia_verify(&candidate->program, soundtrack, &candidate->costs, &candidate->peak, chooser->diags))
        return false;
    if (chooser->is_limited)
        candidate->peak = ct_worst_cycles(&candidate->costs);
    return true;
}

// One that has not been run is not known to take too many cycles.
static bool is_allowed(const ct_tia_candidate *c, ct_tia_budget budget) {
    return c->peak <= budget.cycles && (budget.layout == CT_TIA_ANY_LAYOUT || c->layout == budget.layout) &&
           (c->is_frugal || !budget.spares_ram);
}

// NULL if none is allowed.
static ct_tia_candidate *smallest_left(const ct_tia_group *group, ct_tia_budget budget) {
    ct_tia_candidate *best = NULL;
    for (guint i = 0; i < group->candidates->len; i++) {
        ct_tia_candidate *c = group->candidates->pdata[i];
        bool ties = best && c->bytes == best->bytes;
        if (is_allowed(c, budget) &&
            (!best || c->bytes < best->bytes || (ties && c->program.ram_bytes < best->program.ram_bytes)))
            best = c;
    }
    return best;
}

// Assembles a candidate, which also tells the size of those with the same features, as they have the same
// code. The exception is a tree of branches that reads the pages, whose size varies.
static bool assemble(const ct_tia_chooser *chooser, ct_tia_candidate *c) {
    if (!ct_tia_assemble(&c->program, chooser->diags))
        return false;
    c->bytes = ct_tia_program_bytes(&c->program);
    const ct_tia_listing *listing = &c->program.listing;
    bool has_tree = strstr(listing->tables->str, "ct_read_page:");
    for (guint i = 0; !has_tree && i < c->group->candidates->len; i++) {
        ct_tia_candidate *other = c->group->candidates->pdata[i];
        const ct_tia_listing *theirs = &other->program.listing;
        if (!other->program.rom && g_string_equal(theirs->features, listing->features))
            other->bytes = theirs->data_bytes + c->bytes - listing->data_bytes;
    }
    return true;
}

// `*found` gets the smallest that fits the room and the budget, or NULL. Returns false after an error.
static bool find_smallest(const ct_tia_chooser *chooser, const ct_tia_group *group, ct_tia_budget budget,
                          ct_tia_candidate **found) {
    for (;;) {
        ct_tia_candidate *c = smallest_left(group, budget);
        *found = c && c->bytes <= chooser->room ? c : NULL;
        if (!*found || c->peak)
            return true;
        if (!(c->program.rom ? ct_tia_run_candidate(chooser, c, &group->soundtrack) : assemble(chooser, c)))
            return false;
    }
}

// Of those that have been run; 0 if there is none.
static int lowest_peak(const ct_tia_group *group, int layout, bool only_frugal) {
    int lowest = 0;
    for (guint i = 0; i < group->candidates->len; i++) {
        const ct_tia_candidate *c = group->candidates->pdata[i];
        if (c->peak && is_allowed(c, (ct_tia_budget){layout, lowest ? lowest : G_MAXINT, only_frugal}))
            lowest = c->peak;
    }
    return lowest;
}

// If no candidate keeps both budgets, that of RAM gives way first. If none keeps that of cycles, the quickest
// wins, or without --max-cycles the smallest that is nearly as quick.
bool ct_tia_choose(const ct_tia_chooser *chooser, ct_tia_group *group, ct_tia_budget budget,
                   ct_tia_candidate **found) {
    if (!group->candidates)
        list_candidates(chooser, group);
    ct_tia_budget loose = {budget.layout, budget.cycles, .spares_ram = false};
    if (!find_smallest(chooser, group, budget, found) ||
        (!*found && !find_smallest(chooser, group, loose, found)))
        return false;
    if (*found)
        return true;
    loose.cycles = lowest_peak(group, budget.layout, false);
    if (!loose.cycles) { // none has fitted the room, so none has been run
        while ((*found = smallest_left(group, loose)) && !(*found)->program.rom)
            if (!assemble(chooser, *found))
                return false;
        return true;
    }
    if (!chooser->is_limited) {
        loose.spares_ram = budget.spares_ram && lowest_peak(group, budget.layout, true) > 0;
        loose.cycles = lowest_peak(group, budget.layout, loose.spares_ram) + CT_TIA_SLACK_CYCLES;
    }
    return find_smallest(chooser, group, loose, found);
}
