#include "target/names.h"

// With the prefix and a number, this stays within the 63 characters that C compilers tell apart.
enum { MAX_TITLE_CHARS = 48 };

static char *constant_for(const char *title, int number) {
    g_autofree char *ascii = g_str_to_ascii(title, "C");
    g_autoptr(GString) words = g_string_new(NULL);
    bool after_gap = false;
    for (const char *c = ascii; *c && words->len < MAX_TITLE_CHARS; c++) {
        if (g_ascii_isalnum(*c))
            g_string_append_printf(words, "%s%c", after_gap && words->len ? "_" : "", g_ascii_toupper(*c));
        after_gap = !g_ascii_isalnum(*c) && *c != '\'';
    }
    return words->len ? g_strconcat("CT_SONG_", words->str, NULL) : g_strdup_printf("CT_SONG_%d", number + 1);
}

char **ct_song_constants(const ct_soundtrack *soundtrack) {
    int songs = (int)soundtrack->songs->len;
    char **names = g_new0(char *, songs + 1);
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (int number = 0; number < songs; number++) {
        names[number] = constant_for(ct_soundtrack_song(soundtrack, number)->name, number);
        if (!g_hash_table_contains(wanted, names[number]))
            g_hash_table_add(wanted, names[number]);
    }
    // Repeats are numbered only now, so that a second "Boss" does not take the name of "Boss 2".
    for (int number = 0; number < songs; number++) {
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
