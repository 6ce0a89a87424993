// Turns titles and file names into identifiers for a game's source code. Each is spelt in ASCII, cut to a
// length, and numbered if it would be the same as another.
#include "build/folder.h"

// The characters kept free for a prefix, a last word's underscore and a number.
enum { OTHER_CHARS = 15 };

// A title without letters or digits gets the track's number instead.
static char *constant_for(const char *prefix, const char *title, int number, int longest) {
    g_autofree char *ascii = g_str_to_ascii(title, "C");
    g_autoptr(GString) words = g_string_new(NULL);
    bool after_gap = false;
    for (const char *c = ascii; *c && (int)words->len < longest - OTHER_CHARS; c++) {
        if (g_ascii_isalnum(*c))
            g_string_append_printf(words, "%s%c", after_gap && words->len ? "_" : "", g_ascii_toupper(*c));
        after_gap = !g_ascii_isalnum(*c) && *c != '\'';
    }
    return words->len ? g_strconcat(prefix, words->str, NULL) : g_strdup_printf("%s%d", prefix, number + 1);
}

// Repeats are numbered only once all are known, so that a second "Boss" does not take the name of "Boss 2".
static char **make_distinct(GPtrArray *list) {
    char **names = (char **)list->pdata;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint number = 0; number < list->len; number++)
        if (!g_hash_table_contains(wanted, names[number])) // so that the table keeps the first of equals
            g_hash_table_add(wanted, names[number]);
    for (guint number = 0; number < list->len; number++) {
        if (g_hash_table_lookup(wanted, names[number]) == names[number])
            continue;
        g_autofree char *repeated = g_steal_pointer(&names[number]);
        for (int copy = 2; !names[number] || g_hash_table_contains(wanted, names[number]); copy++) {
            g_free(names[number]);
            names[number] = g_strdup_printf("%s_%d", repeated, copy);
        }
        g_hash_table_add(wanted, names[number]);
    }
    g_ptr_array_add(list, NULL);
    return (char **)g_ptr_array_free(list, false);
}

char **ct_track_constants(const ct_soundtrack *soundtrack, int longest) {
    GPtrArray *names = g_ptr_array_new();
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        int effect = track - (int)soundtrack->songs->len;
        g_ptr_array_add(names, effect < 0 ? constant_for("CT_SONG_", song->name, track, longest)
                                          : constant_for("CT_SFX_", song->name, effect, longest));
    }
    return make_distinct(names);
}

char **ct_entry_constants(const ct_soundtrack *soundtrack, int longest) {
    GPtrArray *names = g_ptr_array_new();
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, track);
        for (int entry = 0; song->flow && entry < (int)song->flow->entries->len; entry++) {
            const char *name = ct_flow_entry_at(song->flow, entry)->name;
            g_autofree char *with_song = g_strconcat(song->name, " ", name, NULL);
            const char *title = ct_count_songs_with_entry(soundtrack, name) > 1 ? with_song : name;
            g_ptr_array_add(names, constant_for("CT_ENTRY_", title, (int)names->len, longest));
        }
    }
    return make_distinct(names);
}

char *ct_priority_constant(const char *effect) {
    return g_strconcat("CT_PRIO_", effect + strlen("CT_SFX_"), NULL);
}

static char *asset_name(const ct_song *song, bool shares_file, const char *suffix) {
    g_autofree char *stem = shares_file ? g_strdup(song->name) : g_filename_display_basename(song->file);
    if (!shares_file && strrchr(stem, '.'))
        *strrchr(stem, '.') = 0;
    g_autofree char *ascii =
        g_strcanon(g_str_to_ascii(stem, "C"), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return g_strdup_printf("%s%.*s%s", g_ascii_isalpha(*ascii) ? "" : "_", CT_LONGEST_NAME - OTHER_CHARS,
                           ascii, suffix);
}

char **ct_asset_names(const ct_soundtrack *soundtrack, const char *suffix) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (!g_hash_table_add(seen, ct_soundtrack_track(soundtrack, track)->file))
            g_hash_table_add(shared, ct_soundtrack_track(soundtrack, track)->file);
    GPtrArray *names = g_ptr_array_new();
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        g_ptr_array_add(names, asset_name(song, g_hash_table_contains(shared, song->file), suffix));
    }
    return make_distinct(names);
}
