#include "import/tracks.h"

#include "model/nes_voices.h"

bool ct_import_has_room(const ct_soundtrack *soundtrack, bool as_effect, const char *name, ct_diags *diags) {
    return (as_effect ? soundtrack->effects : soundtrack->songs)->len != CT_MAX_SONGS ||
           ct_error(diags, "\"%s\" is one more than the %d %s that a soundtrack holds; build it apart", name,
                    CT_MAX_SONGS, as_effect ? "effects" : "songs");
}

ct_song *ct_import_add_track(ct_soundtrack *soundtrack, bool as_effect, const char *title, const char *file,
                             int track, ct_diags *diags) {
    GPtrArray *list = as_effect ? soundtrack->effects : soundtrack->songs;
    g_autofree char *name = title && *title ? g_strdup(title) : g_strdup_printf("Track %d", track);
    if (!ct_import_has_room(soundtrack, as_effect, name, diags))
        return NULL;
    ct_song *song = ct_soundtrack_add(soundtrack, list, name, file, CT_NES_VOICES);
    song->track = track;
    return song;
}

bool ct_import_has_track(const ct_import_options *options, int count, ct_diags *diags) {
    return options->track <= count ||
           ct_error(diags, "there is no track %d: the file has %d, which `cartune info` lists",
                    options->track, count);
}

bool ct_import_check_samples(const ct_soundtrack *soundtrack, const ct_song *song, ct_diags *diags) {
    return soundtrack->samples->len <= CT_MAX_SAMPLES ||
           ct_error(diags, "%s \"%s\" takes the soundtrack past %d different samples; build it apart",
                    ct_song_kind(song), song->name, CT_MAX_SAMPLES);
}

bool ct_import_drop_expansion(int chips, const ct_import_options *options, ct_diags *diags) {
    static const char *const chip_names[] = {"VRC6", "VRC7", "FDS", "MMC5", "N163", "Sunsoft 5B"};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t bit = 0; bit < G_N_ELEMENTS(chip_names); bit++)
        if (chips >> bit & 1)
            g_string_append_printf(names, "%s%s", names->len ? " and " : "", chip_names[bit]);
    const char *named = names->len ? names->str : "another chip";
    if (!options->drop_expansion)
        return ct_error(diags,
                        "the file uses expansion sound (%s), and cartune plays only the 2A03; "
                        "--drop-expansion builds the five 2A03 channels alone",
                        named);
    ct_warn(diags, "expansion", "the channels of %s are left out of every song; only the 2A03 plays", named);
    return true;
}

bool ct_take_loop_mark(char *title) {
    g_autofree char *lower = g_ascii_strdown(title, -1);
    const char *mark = strstr(lower, CT_LOOP_MARK);
    if (mark) {
        char *at = title + (mark - lower);
        memmove(at, at + strlen(CT_LOOP_MARK), strlen(mark) - strlen(CT_LOOP_MARK) + 1);
        g_strstrip(title);
    }
    return mark;
}
