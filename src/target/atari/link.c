// Each packing of the music, with each layout of the effects, is a candidate. One is assembled only when it
// might be the smallest that is left, and run only when it is.
#include "target/atari/link.h"

#include "target/atari/mix_check.h"
#include "target/atari/music.h"
#include "target/atari/verify.h"

// Lower bounds on the code of each part, and the usual size of the music's.
enum { LEAST_MUSIC_BYTES = 85, LEAST_EFFECTS_BYTES = 30, USUAL_MUSIC_BYTES = 180 };
// What `balanced` keeps an update within, apart from a flow's decisions. With effects it is six scanlines.
enum { MUSIC_CYCLES = 400, MIXED_CYCLES = 6 * CT_TIA_LINE_CYCLES };
// Where no program keeps within the budget, a smaller one may be this much slower than the fastest.
enum { SLACK_CYCLES = 12 };
// The RAM that music and effects keep within if they can, apart from a flow's variables.
enum { RAM_BUDGET = 16 };

typedef struct {
    ct_tia_program program; // its `rom` is NULL until it has been assembled
    int bytes;              // a lower bound until then
    int peak;               // 0 until it has been run
    bool is_frugal;         // it keeps to the RAM's budget
} candidate;

typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_build_options *options;
    ct_costs *costs;
    int room; // in bytes of ROM
    ct_diags *diags;
    GArray *candidates;
} linker;

static candidate *candidate_at(const linker *l, guint number) {
    return &g_array_index(l->candidates, candidate, number);
}

// --max-cycles is for every frame, also those that take decisions.
static bool is_limited(const linker *l) {
    return ct_max_cycles(l->options) != G_MAXINT;
}

static int cycle_budget(const linker *l) {
    if (is_limited(l))
        return ct_max_cycles(l->options);
    if (l->options->goal == CT_BALANCED)
        return l->soundtrack->effects->len ? MIXED_CYCLES : MUSIC_CYCLES;
    return l->options->goal == CT_FOR_SIZE ? G_MAXINT : 0;
}

// `music` and `runs` are NULL without songs.
static void add_candidates(const linker *l, const GArray *layouts, const ct_tia_listing *music,
                           const ct_tia_runs *runs) {
    for (guint i = 0; i < layouts->len; i++) {
        const ct_tia_effect_layout *layout = &g_array_index(layouts, ct_tia_effect_layout, i);
        candidate c = {.program.effects = layout->effects};
        ct_tia_listing *listing = &c.program.listing;
        ct_tia_listing_init(listing);
        ct_tia_listing_append(listing, &layout->listing);
        if (music)
            ct_tia_listing_append(listing, music);
        for (guint entry = 0; runs && entry < runs->entries->len; entry++)
            c.program.entries[entry] = g_array_index(runs->entries, int, entry);
        c.program.ram_bytes = ct_tia_ram_bytes(listing);
        c.bytes = listing->data_bytes + (music ? LEAST_MUSIC_BYTES : 0) +
                  (l->soundtrack->effects->len ? LEAST_EFFECTS_BYTES : 0);
        g_array_append_val(l->candidates, c);
    }
}

// Music that gives up its phrases can take several times the ROM, so the budget gives way before that.
static void mark_frugal(const linker *l, int flow_bytes) {
    int least_with_phrases = 0;
    for (guint i = 0; i < l->candidates->len; i++) {
        const ct_tia_program *program = &candidate_at(l, i)->program;
        if (ct_tia_has(&program->listing, "CALLS") &&
            (!least_with_phrases || program->ram_bytes < least_with_phrases))
            least_with_phrases = program->ram_bytes;
    }
    int budget = MAX(RAM_BUDGET + flow_bytes, least_with_phrases);
    for (guint i = 0; i < l->candidates->len; i++)
        candidate_at(l, i)->is_frugal = candidate_at(l, i)->program.ram_bytes <= budget;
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

static bool is_smaller(const candidate *a, const candidate *b) {
    return a->bytes != b->bytes ? a->bytes < b->bytes : a->program.ram_bytes < b->program.ram_bytes;
}

// The smallest that is not known to take more than `cycles`, or NULL.
static candidate *smallest_left(const linker *l, int cycles, bool only_frugal) {
    candidate *best = NULL;
    for (guint i = 0; i < l->candidates->len; i++) {
        candidate *c = candidate_at(l, i);
        if (c->peak <= cycles && (c->is_frugal || !only_frugal) && (!best || is_smaller(c, best)))
            best = c;
    }
    return best;
}

static bool assemble(const linker *l, candidate *c) {
    if (!ct_tia_assemble(&c->program, l->diags))
        return false;
    c->bytes = ct_tia_program_bytes(&c->program);
    return true;
}

static bool run(const linker *l, candidate *c) {
    if (!ct_tia_verify(&c->program, l->soundtrack, l->costs, &c->peak, l->diags))
        return false;
    if (is_limited(l))
        c->peak = ct_worst_cycles(l->costs);
    return true;
}

// `*found` gets the smallest that fits the room and the cycles, or NULL. Returns false after an error.
static bool find_smallest(const linker *l, int cycles, bool only_frugal, candidate **found) {
    for (;;) {
        candidate *c = smallest_left(l, cycles, only_frugal);
        *found = c && c->bytes <= l->room ? c : NULL;
        if (!*found || c->peak)
            return true;
        if (!(c->program.rom ? run(l, c) : assemble(l, c)))
            return false;
    }
}

// Of those that have been run; 0 if there is none.
static int lowest_peak(const linker *l, bool only_frugal) {
    int lowest = 0;
    for (guint i = 0; i < l->candidates->len; i++) {
        const candidate *c = candidate_at(l, i);
        if (c->peak && (c->is_frugal || !only_frugal) && (!lowest || c->peak < lowest))
            lowest = c->peak;
    }
    return lowest;
}

static bool explain_no_room(const linker *l) {
    candidate *c = smallest_left(l, G_MAXINT, false);
    for (; c && !c->program.rom; c = smallest_left(l, G_MAXINT, false))
        if (!assemble(l, c))
            return false;
    return c && fail_too_large(l, "", c->bytes);
}

// The budget of cycles comes before that of RAM. Where nothing keeps to it, the nearest is taken.
static bool choose(const linker *l, candidate **found) {
    bool spares_ram = l->soundtrack->effects->len && l->options->goal != CT_FOR_SIZE;
    if (!find_smallest(l, cycle_budget(l), spares_ram, found) ||
        (!*found && !find_smallest(l, cycle_budget(l), false, found)))
        return false;
    if (*found)
        return true;
    if (!lowest_peak(l, false))
        return explain_no_room(l);
    if (is_limited(l))
        return find_smallest(l, lowest_peak(l, false), false, found);
    spares_ram &= lowest_peak(l, true) > 0;
    return find_smallest(l, lowest_peak(l, spares_ram) + SLACK_CYCLES, spares_ram, found);
}

static bool explain_no_packing(const linker *l, const GArray *layouts, const ct_tia_packings *packings) {
    int bytes = packings->least_bytes + g_array_index(layouts, ct_tia_effect_layout, 0).listing.data_bytes +
                USUAL_MUSIC_BYTES;
    if (bytes > l->room || !packings->lacks_codes)
        return fail_too_large(l, bytes > 2 * CT_TIA_ROM_BYTES ? "at least " : "about ",
                              MAX(bytes, l->room + 1));
    return ct_error(l->diags,
                    "the songs have more different envelopes, pitches and lengths than the driver's 255 "
                    "codes can name; use fewer instruments and volumes, or build some songs apart");
}

static bool find_candidates(const linker *l, const GArray *layouts) {
    if (!l->soundtrack->songs->len) {
        add_candidates(l, layouts, NULL, NULL);
        return true;
    }
    g_auto(ct_tia_runs) runs = {0};
    g_auto(ct_tia_packings) packings = {0};
    if (!ct_tia_runs_init(&runs, l->soundtrack, l->diags))
        return false;
    if (runs.entries->len >= CT_TIA_MAX_NUMBERS)
        return ct_error(l->diags, "the songs have %u entries, and a soundtrack holds %d; use fewer",
                        runs.entries->len, CT_TIA_MAX_NUMBERS - 1);
    ct_tia_pack_music(&packings, &runs, l->soundtrack->effects->len, l->options->progress);
    if (!packings.listings->len)
        return explain_no_packing(l, layouts, &packings);
    for (guint i = 0; i < packings.listings->len; i++)
        add_candidates(l, layouts, &g_array_index(packings.listings, ct_tia_listing, i), &runs);
    mark_frugal(l, ct_tia_ram_bytes(&runs.listing));
    return true;
}

bool ct_tia_link(ct_tia_program *program, ct_costs *costs, const ct_soundtrack *soundtrack,
                 const ct_build_options *options, int reserve, ct_diags *diags) {
    *program = (ct_tia_program){0};
    g_autoptr(GArray) layouts = ct_tia_lay_out_effects(soundtrack, options, diags);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(candidate));
    g_array_set_clear_func(candidates, (GDestroyNotify)ct_tia_program_clear);
    linker l = {soundtrack, options, costs, CT_TIA_CARTRIDGE_BYTES - reserve, diags, candidates};
    candidate *chosen = NULL;
    if (!layouts || !find_candidates(&l, layouts) || !choose(&l, &chosen) || !chosen)
        return false;
    *program = chosen->program;
    chosen->program = (ct_tia_program){0};
    // The costs are those of the last candidate that was run, which may be another.
    return ct_tia_verify(program, soundtrack, costs, &chosen->peak, diags) &&
           ct_tia_check_mix(program, soundtrack, costs, CT_TIA_MIX_SEED, diags);
}
