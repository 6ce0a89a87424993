#include "formats/tune/read/score.h"

enum { USUAL_SPEED = 6, MAX_OF_A_KIND = 1 << 17, MAX_TRACKS = CT_MAX_SONGS + CT_MAX_EFFECTS };

static tn_names new_names(const char *kind, GDestroyNotify free_item) {
    tn_names names = {kind, g_ptr_array_new_null_terminated(1, g_free, true),
                      g_ptr_array_new_with_free_func(free_item),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return names;
}

static void clear_names(tn_names *names) {
    g_ptr_array_unref(names->names);
    g_ptr_array_unref(names->items);
    g_hash_table_unref(names->numbers);
}

static void free_envelope(void *envelope) {
    g_array_unref(((tn_envelope *)envelope)->values);
    g_free(envelope);
}

static void free_pattern(void *pointer) {
    tn_pattern *pattern = pointer;
    g_clear_pointer(&pattern->events, g_array_unref);
    g_free(pattern->source.path);
    g_free(pattern);
}

static void free_song(void *pointer) {
    tn_song *song = pointer;
    g_free(song->name);
    g_free(song->source.path);
    g_array_unref(song->steps);
    clear_names(&song->labels);
    g_free(song);
}

void tn_score_init(tn_score *score, const char *file, const char *text, int size,
                   const ct_import_options *options, ct_diags *diags) {
    *score = (tn_score){.options = options,
                        .timing = {TN_NONE, TN_NONE, .speed = USUAL_SPEED},
                        .envelopes = new_names("an envelope", free_envelope),
                        .instruments = new_names("an instrument", (GDestroyNotify)g_array_unref),
                        .samples = new_names("a sample", (GDestroyNotify)g_bytes_unref),
                        .patterns = new_names("a pattern", free_pattern),
                        .songs = g_ptr_array_new_with_free_func(free_song)};
    tn_reader_init(&score->in, file, text, size, diags);
}

void tn_score_clear(tn_score *score) {
    tn_reader_clear(&score->in);
    for (size_t i = 0; i < G_N_ELEMENTS(score->credits); i++)
        g_free(score->credits[i]);
    clear_names(&score->envelopes);
    clear_names(&score->instruments);
    clear_names(&score->samples);
    clear_names(&score->patterns);
    g_ptr_array_unref(score->songs);
}

tn_song *tn_add_song(tn_score *score) {
    tn_song *song = g_new(tn_song, 1);
    *song = (tn_song){.place = score->in.place,
                      .priority = -1,
                      .timing = score->timing,
                      .steps = g_array_new(false, false, sizeof(tn_step)),
                      .labels = new_names("a label of this song", g_free)};
    g_ptr_array_add(score->songs, song);
    if (score->songs->len > MAX_TRACKS)
        tn_fail_at(&score->in, song->place,
                   "no soundtrack holds more than %d songs and effects; split the file", MAX_TRACKS);
    return song;
}

static char *key_of(const char *name) {
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_DEFAULT_COMPOSE);
    return g_utf8_casefold(composed, -1);
}

int tn_lookup(const tn_names *names, const char *name) {
    g_autofree char *key = key_of(name);
    return GPOINTER_TO_INT(g_hash_table_lookup(names->numbers, key)) - 1;
}

int tn_define(tn_reader *in, tn_names *names, const char *name, void *item) {
    g_ptr_array_add(names->items, item);
    if (names->items->len > MAX_OF_A_KIND)
        tn_fail_at(in, in->place, "this is %s after %d others, the most that a file has; split it",
                   names->kind, MAX_OF_A_KIND);
    if (!name)
        return (int)names->items->len - 1;
    if (!g_unichar_isalpha(g_utf8_get_char(name)) || strpbrk(name, " \t=:@|{}\"") ||
        g_ascii_strcasecmp(name, "off") == 0)
        tn_fail_expecting(in, "a name that starts with a letter and has no space, =, : or @, other than off",
                          name);
    else if (tn_lookup(names, name) != TN_NONE)
        tn_fail_at(in, in->place, "there is already %s named \"%s\"; rename one", names->kind, name);
    g_ptr_array_add(names->names, g_strdup(name));
    g_hash_table_insert(names->numbers, key_of(name), GINT_TO_POINTER(names->items->len));
    return (int)names->items->len - 1;
}

int tn_find(tn_reader *in, const tn_names *names, const char *name) {
    int number = tn_lookup(names, name);
    if (number == TN_NONE)
        tn_choice(in, name, names->kind, (const char *const *)names->names->pdata);
    return number;
}
