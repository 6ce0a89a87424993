#include "target/atari/link.h"

#include "target/atari/music.h"
#include "target/atari/verify.h"

// The music's code is never outside these sizes, so a listing whose data is too large need not be assembled.
enum { LEAST_CODE_BYTES = 85, USUAL_CODE_BYTES = 180 };
// What the effects' player costs each frame while it has nothing to do.
enum { IDLE_EFFECTS_CYCLES = 60 };
// Where no program keeps within the budget, a smaller one may be this much slower than the fastest.
enum { SLACK_CYCLES = 12 };

static const int PEAK_BUDGETS[] = {[CT_BALANCED] = 400, [CT_FOR_SIZE] = G_MAXINT / 2, [CT_FOR_SPEED] = 0};

typedef struct {
    ct_tia_program program;
    int peak; // 0 until it has been run
} candidate;

typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_tia_program *effects; // not assembled
    ct_costs *costs;
    int room, budget;
    ct_diags *diags;
    GArray *candidates; // the smallest first
    bool is_limited;    // by --max-cycles, which is for the whole update and not only the music
} linker;

static candidate *candidate_at(const linker *l, guint number) {
    return &g_array_index(l->candidates, candidate, number);
}

static int smaller_first(const void *a, const void *b) {
    const ct_tia_program *x = a, *y = b;
    return ct_tia_program_bytes(x) != ct_tia_program_bytes(y)
               ? ct_tia_program_bytes(x) - ct_tia_program_bytes(y)
               : x->ram_bytes - y->ram_bytes;
}

static bool add_candidate(linker *l, const ct_tia_listing *music) {
    g_array_append_vals(l->candidates, &(candidate){*l->effects, 0}, 1);
    ct_tia_program *program = &candidate_at(l, l->candidates->len - 1)->program;
    ct_tia_listing *listing = &program->listing;
    ct_tia_listing_init(listing);
    ct_tia_listing_append(listing, &l->effects->listing);
    if (ct_tia_want(listing, "MUSIC", music))
        ct_tia_listing_append(listing, music);
    ct_tia_want(listing, "POINTER", ct_tia_has(listing, "WIDE") || ct_tia_has(listing, "MANY_PAGES"));
    ct_tia_want(listing, "REREAD", ct_tia_has(listing, "EFFECTS") || ct_tia_has(listing, "FLIPS"));
    if (!ct_tia_assemble(program, l->diags))
        return false;
    g_array_sort(l->candidates, smaller_first);
    return true;
}

static bool fail_too_large(const linker *l, const char *about, int bytes) {
    int reserve = CT_TIA_CARTRIDGE_BYTES - l->room;
    g_autofree char *left = reserve ? g_strdup_printf(" beside the sound test's %d", reserve) : g_strdup("");
    return ct_error(
        l->diags,
        "the driver and its data take %s%d bytes, %d more than the %d that a 4 KB cartridge has%s; "
        "drop a track or shorten one%s",
        about, bytes, bytes - l->room, l->room, left,
        reserve && bytes <= CT_TIA_CARTRIDGE_BYTES ? ", or build a folder" : "");
}

// Runs those of fewer than `bytes` that fit, until one keeps within the budget. That is then `*found`.
static bool run_smaller(linker *l, int bytes, candidate **found) {
    for (guint i = 0; i < l->candidates->len && !*found; i++) {
        candidate *c = candidate_at(l, i);
        if (ct_tia_program_bytes(&c->program) > MIN(bytes - 1, l->room))
            break;
        bool is_new = !c->peak;
        if (is_new && !ct_tia_verify(&c->program, l->soundtrack, l->costs, &c->peak, l->diags))
            return false;
        c->peak = is_new && l->is_limited ? ct_worst_cycles(l->costs) : c->peak;
        *found = c->peak <= l->budget ? c : NULL;
    }
    return true;
}

static candidate *choose(linker *l, const ct_tia_packings *packings) {
    candidate *found = NULL;
    for (guint i = 0; i < packings->listings->len && !found; i++) {
        const ct_tia_listing *music = &g_array_index(packings->listings, ct_tia_listing, i);
        int least = music->data_bytes + l->effects->listing.data_bytes + LEAST_CODE_BYTES;
        if (!run_smaller(l, least, &found) ||
            (!found && (!i || least <= l->room) && !add_candidate(l, music)))
            return NULL;
    }
    if (!run_smaller(l, G_MAXINT, &found))
        return NULL;
    if (ct_tia_program_bytes(&candidate_at(l, 0)->program) > l->room) {
        fail_too_large(l, "", ct_tia_program_bytes(&candidate_at(l, 0)->program));
        return NULL;
    }
    if (found)
        return found;
    l->budget = G_MAXINT;
    for (guint i = 0; i < l->candidates->len && candidate_at(l, i)->peak; i++)
        l->budget = MIN(l->budget, candidate_at(l, i)->peak + !l->is_limited * SLACK_CYCLES);
    run_smaller(l, G_MAXINT, &found);
    return found;
}

static bool explain_no_packing(const linker *l, const ct_tia_packings *packings) {
    int bytes = packings->least_bytes + l->effects->listing.data_bytes + USUAL_CODE_BYTES;
    if (bytes > l->room || !packings->lacks_codes)
        return fail_too_large(l, bytes > 2 * CT_TIA_ROM_BYTES ? "at least " : "about ",
                              MAX(bytes, l->room + 1));
    return ct_error(l->diags,
                    "the songs have more different envelopes, pitches and lengths than the driver's 255 "
                    "codes can name; use fewer instruments and volumes, or build some songs apart");
}

static candidate *link_music(linker *l, ct_tia_program *shared, ct_progress progress) {
    g_auto(ct_tia_runs) runs = {0};
    g_auto(ct_tia_packings) packings = {0};
    if (!ct_tia_runs_init(&runs, l->soundtrack, l->diags))
        return NULL;
    for (guint entry = 0; entry < MIN(runs.entries->len, CT_TIA_MAX_NUMBERS); entry++)
        shared->entries[entry] = g_array_index(runs.entries, int, entry);
    if (runs.entries->len >= CT_TIA_MAX_NUMBERS) {
        ct_error(l->diags, "the songs have %u entries, and a soundtrack holds %d; use fewer",
                 runs.entries->len, CT_TIA_MAX_NUMBERS - 1);
        return NULL;
    }
    ct_tia_pack_music(&packings, &runs, progress);
    if (!packings.listings->len) {
        explain_no_packing(l, &packings);
        return NULL;
    }
    return choose(l, &packings);
}

bool ct_tia_link(ct_tia_program *program, ct_costs *costs, const ct_soundtrack *soundtrack,
                 const ct_build_options *options, int reserve, ct_diags *diags) {
    *program = (ct_tia_program){0};
    ct_tia_listing_init(&program->listing);
    if (!ct_tia_list_effects(&program->listing, program->effects, soundtrack, options, diags))
        return false;
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    g_array_set_clear_func(candidates, (GDestroyNotify)ct_tia_program_clear);
    linker l = {soundtrack,
                program,
                costs,
                CT_TIA_CARTRIDGE_BYTES - reserve,
                PEAK_BUDGETS[options->goal],
                diags,
                candidates,
                ct_max_cycles(options) != G_MAXINT};
    l.budget += soundtrack->effects->len ? IDLE_EFFECTS_CYCLES : 0;
    l.budget = l.is_limited ? ct_max_cycles(options) : l.budget;
    candidate *chosen = soundtrack->songs->len    ? link_music(&l, program, options->progress)
                        : add_candidate(&l, NULL) ? candidate_at(&l, 0)
                                                  : NULL;
    if (!chosen)
        return false;
    ct_tia_program_clear(program);
    *program = chosen->program;
    chosen->program = (ct_tia_program){0};
    return ct_tia_program_bytes(program) <= l.room
               ? ct_tia_verify(program, soundtrack, costs, &chosen->peak, diags)
               : fail_too_large(&l, "", ct_tia_program_bytes(program));
}
