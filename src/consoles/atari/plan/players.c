// Writes a driver with several players. Each player's text is that of a driver with no other, in which the
// names that it defines get its number. ct_update then needs to know whose song is playing. If all the
// envelopes together are few enough, each player's frames are numbered after the last one's, and ct_frame
// tells without a byte of RAM.
#include "consoles/atari/plan/choice.h"

// The pairs of bytes that only some players need. One plays at a time, so they share them.
static const struct {
    const char *feature, *name;
} OWN_PAIRS[] = {
    {"PAGES", "ct_pages"}, {"CALLS", "ct_back"}, {"NESTED_CALLS", "ct_far_back"}, {"POINTER", "ct_pointer"}};

typedef struct {
    ct_tia_listing *listing;
    ct_tia_candidate *const *chosen; // by player
    int count;
    bool has_byte; // ct_player tells which plays, as their envelopes are too many to share ct_frame's values
    int firsts[CT_TIA_MAX_PLAYERS]; // the number before each player's first value of ct_player or ct_frame
} driver;

// ct_start sets ct_pages for any player, so that is the first pair.
static void share_pairs(const driver *d, ct_tia_listing *own) {
    for (int i = 0, pairs = 0; i < (int)G_N_ELEMENTS(OWN_PAIRS); i++) {
        if (!ct_tia_has(own, OWN_PAIRS[i].feature))
            continue;
        g_autofree char *feature = g_strdup_printf("SHARED_%d", ++pairs);
        ct_tia_want(d->listing, feature, true);
        g_string_append_printf(own->constants, "%s = ct_shared_%d\n", OWN_PAIRS[i].name, pairs);
    }
}

// Writes the code that jumps to the player, as a binary search on A. Each branch that is left open leads to
// the upper half of a range of players.
static void list_choice(const driver *d) {
    GString *out = d->listing->update;
    ct_tia_cut_file(out, d->listing, "update.s");
    int ends[CT_TIA_MAX_PLAYERS] = {d->count};
    for (int first = 0; first < d->count; first++) {
        if (first)
            g_string_append_printf(out, "ct_from_%d:\n", first + 1);
        for (int end = ends[first]; end - first > 1;) {
            int middle = (first + end) / 2;
            g_string_append_printf(out, "        cmp #%-18d ; 2\n        bcs ct_from_%-11d ; 2/3\n",
                                   d->firsts[middle] + 1, middle + 1);
            ends[middle] = end;
            end = middle;
        }
        g_string_append_printf(out, "        jmp ct_p%d_advance       ; 3\n", first + 1);
    }
    g_string_append_c(out, '\n');
}

// The empty section with which every song opens is taken from the first player that has flows.
static bool has_opening(const ct_tia_group *group, ct_tia_opening opening) {
    return opening.song ? g_ptr_array_find(group->soundtrack.songs, opening.song, NULL)
                        : group->runs.branches;
}

// A player's openings are in the same order as the soundtrack's. Opening 0 stops, on any player.
static void list_starts(const driver *d, const ct_tia_runs *runs) {
    ct_tia_start starts[CT_TIA_CODES] = {0};
    int taken[CT_TIA_MAX_PLAYERS] = {0};
    uint8_t values[CT_TIA_CODES] = {0};
    for (guint i = 1; i < runs->openings->len; i++) {
        ct_tia_opening opening = g_array_index(runs->openings, ct_tia_opening, i);
        int number = 0, own = 1;
        while (!has_opening(d->chosen[number]->group, opening))
            number++;
        if (opening.song)
            own = (d->chosen[number]->group->runs.branches ? 2 : 1) + taken[number]++;
        starts[i] = d->chosen[number]->packing->starts[own];
        values[i] = d->firsts[number] + 1;
    }
    ct_tia_list_starts(d->listing, starts, (int)runs->openings->len);
    for (int number = 0; number < d->count; number++)
        ct_tia_want(d->listing, "CLEARS_PAGES", ct_tia_has(&d->chosen[number]->packing->listing, "PAGES"));
    if (ct_tia_has(d->listing, "CLEARS_PAGES"))
        g_string_append(d->listing->constants, "ct_pages = ct_shared_1\n");
    ct_tia_table(d->listing, "ct_first_players", values, 1, (int)runs->openings->len);
}

static gboolean append_numbered(const GMatchInfo *match, GString *out, void *number) {
    g_autofree char *prefix = g_match_info_fetch(match, 0);
    g_string_append_printf(out, "%s%c%d_", prefix, g_ascii_isupper(*prefix) ? 'P' : 'p', *(int *)number);
    return false;
}

// Makes ct_note ct_p2_note, and CT_HOLDS CT_P2_HOLDS, for each name that starts a line of the three texts.
static void number_names(ct_tia_listing *own, int number) {
    GString *texts[] = {own->constants, own->players, own->tables};
    // The pattern matches the first three characters, "ct_", of any of those names.
    g_autoptr(GString) pattern = g_string_new("\\b(?=(?:");
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_auto(GStrv) lines = g_strsplit(texts[i]->str, "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_ascii_isalpha(**line))
                g_string_append_printf(pattern, "%.*s|", (int)strcspn(*line, ": "), *line);
    }
    g_string_append(g_string_truncate(pattern, pattern->len - 1), ")\\b)...");
    g_autoptr(GRegex) names = g_regex_new(pattern->str, 0, 0, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *numbered =
            g_regex_replace_eval(names, texts[i]->str, -1, 0, 0, append_numbered, &number, NULL);
        g_string_assign(texts[i], numbered);
    }
}

static void list_player(const driver *d, int number) {
    const ct_tia_packing *packing = d->chosen[number]->packing;
    int first_frame = d->has_byte ? 0 : d->firsts[number];
    g_auto(ct_tia_listing) own = ct_tia_new_listing();
    ct_tia_want(&own, "PLAYERS", true);
    ct_tia_want(&own, "FLOW", d->chosen[number]->group->runs.branches);
    ct_tia_want(&own, "LONG_STEPS", ct_tia_has(d->listing, "LONG_STEPS"));
    ct_tia_want(&own, "PITCH", ct_tia_has(d->listing, "PITCH"));
    // The effects' code follows the last player.
    if (ct_tia_want(&own, "EFFECTS", ct_tia_has(d->listing, "EFFECTS")))
        ct_tia_want(&own, "FAR_EFFECTS", number + 1 < d->count);
    ct_tia_list_pool(&own, &packing->pool, first_frame);
    ct_tia_list_notes(&own, packing->notes, first_frame);
    ct_tia_listing_append(&own, &packing->stream);
    share_pairs(d, &own);
    ct_tia_cut_player(own.players, &own);
    number_names(&own, number + 1);
    // Its features are not the whole driver's.
    g_string_truncate(own.features, 0);
    ct_tia_listing_append(d->listing, &own);
}

void ct_tia_list_players(ct_tia_listing *listing, const ct_tia_runs *runs, ct_tia_candidate *const *chosen,
                         int count) {
    driver d = {listing, chosen, .count = count};
    ct_tia_want(listing, "MUSIC", true);
    ct_tia_want(listing, "PLAYERS", true);
    // Between updates ct_frame is past a frame of the pool, so a player has the values after its `first`.
    int frames = 0;
    for (int number = 0; number < count; number++) {
        d.firsts[number] = frames;
        frames += MAX((int)g_bytes_get_size(chosen[number]->packing->pool.frames), 1);
    }
    d.has_byte = frames > CT_TIA_NARROW_BYTES;
    for (int number = 0; d.has_byte && number < count; number++)
        d.firsts[number] = number;

    ct_tia_want(listing, "PLAYER_BYTE", d.has_byte);
    ct_tia_listing_append(listing, &runs->listing);
    list_starts(&d, runs);
    for (int number = 0; number < d.count; number++)
        list_player(&d, number);
    list_choice(&d);
}
