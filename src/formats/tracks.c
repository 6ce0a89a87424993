// Adds tracks for the readers, and holds them to the limits that keep a build's time and memory in bounds.
#include "formats/tracks.h"

enum { MAX_BYTES_IN_ALL = 256 << 20 };

bool ct_import_has_room(const ct_soundtrack *soundtrack, const ct_chip *chip, bool as_effect,
                        const char *name, ct_diags *diags) {
    guint most = as_effect ? (guint)chip->most_effects : CT_MAX_SONGS;
    return (as_effect ? soundtrack->effects : soundtrack->songs)->len < most ||
           ct_error(diags, "\"%s\" is one more than the %u %s that a soundtrack holds; build it apart", name,
                    most, as_effect ? "effects" : "songs");
}

ct_song *ct_import_add_track(ct_soundtrack *soundtrack, const ct_chip *chip, bool as_effect,
                             const char *title, const char *file, int track, ct_diags *diags) {
    GPtrArray *list = as_effect ? soundtrack->effects : soundtrack->songs;
    g_autofree char *clean = NULL;
    ct_set_text(&clean, title ? title : "");
    g_autofree char *name = *clean ? g_strdup(clean) : g_strdup_printf("Track %d", track);
    if (!ct_import_has_room(soundtrack, chip, as_effect, name, diags) ||
        !ct_import_check_ticks(soundtrack, diags))
        return NULL;
    ct_song *song = ct_soundtrack_add(soundtrack, list, name, file, chip);
    song->track = track;
    return song;
}

int64_t ct_import_ticks(const ct_soundtrack *soundtrack) {
    int64_t ticks = 0;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        ticks += ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline);
    return ticks;
}

void ct_import_shrink(ct_timeline *timeline) {
    ct_timeline roomy = *timeline;
    timeline->cells = g_array_copy(roomy.cells);
    timeline->positions = g_array_copy(roomy.positions);
    ct_timeline_clear(&roomy);
}

char *ct_import_title_of(const char *file) {
    char *name = g_filename_display_basename(file);
    if (ct_has_suffix(name, ".gz"))
        *strrchr(name, '.') = 0;
    if (strrchr(name, '.'))
        *strrchr(name, '.') = 0;
    return name;
}

bool ct_has_suffix(const char *file, const char *ending) {
    size_t length = strlen(file), tail = strlen(ending);
    return length >= tail && g_ascii_strcasecmp(file + length - tail, ending) == 0;
}

bool ct_import_has_track(const ct_import_options *options, int count, ct_diags *diags) {
    return options->track <= count ||
           ct_error(diags, "there is no track %d: the file has %d, which `cartune info` lists",
                    options->track, count);
}

bool ct_import_check_length(double seconds, ct_diags *diags) {
    return seconds <= CT_MAX_SONG_SECONDS ||
           ct_error(diags, "the song lasts more than %d minutes; export less of it",
                    CT_MAX_SONG_SECONDS / 60);
}

bool ct_import_count_bytes(const ct_import_options *options, size_t bytes, ct_diags *diags) {
    options->work->bytes += (int64_t)bytes;
    return options->work->bytes <= MAX_BYTES_IN_ALL ||
           ct_error(diags,
                    "with this, the imports come to more than %d MB; import a file once, with \"songs\" "
                    "or \"effects\", rather than track by track",
                    MAX_BYTES_IN_ALL >> 20);
}

bool ct_import_check_ticks(const ct_soundtrack *soundtrack, ct_diags *diags) {
    return ct_import_ticks(soundtrack) <= CT_MAX_SOUNDTRACK_TICKS ||
           ct_error(diags,
                    "together the tracks pass %d ticks, which is %d hours at 60 Hz; build them in parts",
                    CT_MAX_SOUNDTRACK_TICKS, CT_MAX_SOUNDTRACK_TICKS / 60 / 3600);
}

bool ct_import_check_samples(const ct_soundtrack *soundtrack, const ct_song *song, ct_diags *diags) {
    return soundtrack->samples->len + soundtrack->clips->len <= CT_MAX_SAMPLES ||
           ct_error(diags, "%s \"%s\" takes the soundtrack past %d different samples; build it apart",
                    ct_song_kind(song), song->name, CT_MAX_SAMPLES);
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
