// Reads the list of chips to leave out, and takes chips out of imported tracks. A reader may leave a chip out
// itself, where that saves time or gives a shorter loop.
#include "formats/dropping.h"

const char *ct_read_dropped_chips(const char *typed, char **problem) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++)
        if ((*chip)->can_be_dropped)
            g_strv_builder_add(builder, (*chip)->key);
    g_strv_builder_add_many(builder, CT_DROP_UNKNOWN, CT_DROP_ALL, NULL);
    g_auto(GStrv) choices = g_strv_builder_end(builder);
    g_autofree char *list = g_ascii_strdown(*typed ? typed : CT_DROP_ALL, -1);
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++) {
        if (g_strv_contains((const char *const *)choices, *word))
            continue;
        g_autofree char *hint = ct_suggest(*word, (const char *const *)choices, "");
        *problem = g_strdup_printf("\"%s\" is no chip that can be left out; %s", *word, hint);
        return NULL;
    }
    return g_intern_string(list);
}

bool ct_import_drops(const ct_import_options *options, const ct_chip *chip) {
    if (!options->drop_expansion)
        return false;
    g_auto(GStrv) words = g_strsplit(options->drop_expansion, ",", -1);
    const char *const *list = (const char *const *)words;
    return g_strv_contains(list, CT_DROP_ALL) || g_strv_contains(list, chip ? chip->key : CT_DROP_UNKNOWN);
}

void ct_warn_of_dropping(ct_diags *diags, const char *names) {
    ct_warn_at(diags, ct_place_of_file(diags), "expansion", "the channels of %s are left out of every song",
               names);
}

static bool ever_sounds(const ct_song *song, const ct_song_chip *chip) {
    uint32_t used = (uint32_t)ct_voices_used(song, chip->first_voice + chip->kind->channel_count);
    return used >> chip->first_voice;
}

void ct_drop_chips(GPtrArray *tracks, guint first, const ct_import_options *options, ct_diags *diags) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint track = first; track < tracks->len; track++) {
        ct_song *song = tracks->pdata[track];
        for (int number = song->chip_count - 1; number > 0; number--) {
            const ct_chip *chip = song->chips[number]->kind;
            bool sounds = chip->can_be_dropped && ever_sounds(song, song->chips[number]);
            if (!chip->can_be_dropped || (sounds && !ct_import_drops(options, chip)))
                continue;
            if (sounds && !g_ptr_array_find(names, chip->name, NULL))
                g_ptr_array_insert(names, 0, (void *)chip->name);
            ct_song_remove_chip(song, number);
        }
    }
    g_autofree char *list = ct_join_words(names, " and ");
    if (names->len)
        ct_warn_of_dropping(diags, list);
}
