#include "target/names.h"

// Room for the prefix, a last word's underscore and a number.
enum { OTHER_CHARS = 15 };

static char *constant_for(const ct_song *song, int number, int longest) {
    const char *prefix = song->is_effect ? "CT_SFX_" : "CT_SONG_";
    g_autofree char *ascii = g_str_to_ascii(song->name, "C");
    g_autoptr(GString) words = g_string_new(NULL);
    bool after_gap = false;
    for (const char *c = ascii; *c && (int)words->len < longest - OTHER_CHARS; c++) {
        if (g_ascii_isalnum(*c))
            g_string_append_printf(words, "%s%c", after_gap && words->len ? "_" : "", g_ascii_toupper(*c));
        after_gap = !g_ascii_isalnum(*c) && *c != '\'';
    }
    return words->len ? g_strconcat(prefix, words->str, NULL) : g_strdup_printf("%s%d", prefix, number + 1);
}

char **ct_track_constants(const ct_soundtrack *soundtrack, int longest) {
    int tracks = ct_soundtrack_tracks(soundtrack), songs = (int)soundtrack->songs->len;
    char **names = g_new0(char *, tracks + 1);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (int number = 0; number < tracks; number++) {
        names[number] = constant_for(ct_soundtrack_track(soundtrack, number),
                                     number < songs ? number : number - songs, longest);
        if (!g_hash_table_contains(wanted, names[number]))
            g_hash_table_add(wanted, names[number]);
    }
    // Repeats are numbered only now, so that a second "Boss" does not take the name of "Boss 2".
    for (int number = 0; number < tracks; number++) {
        if (g_hash_table_lookup(wanted, names[number]) == names[number])
            continue;
        g_autofree char *repeated = g_steal_pointer(&names[number]);
        for (int copy = 2; !names[number] || g_hash_table_contains(wanted, names[number]); copy++) {
            g_free(names[number]);
            names[number] = g_strdup_printf("%s_%d", repeated, copy);
        }
        g_hash_table_add(wanted, names[number]);
    }
    return names;
}
