// What a score takes from other files: tracks, stretches of them, and samples.
#include "formats/tune/read/chip.h"

#include "base/diag.h"
#include "formats/tracks.h"

enum { MAX_TRACKER_FRAME = 0xFF };

// A path is from the score's own folder, and may have Windows's slashes.
static char *read_path(tn_reader *in) {
    g_autofree char *given = g_strdelimit(g_strdup(tn_word(in)), "\\", '/'),
                    *folder = g_path_get_dirname(in->file);
    if (!*given || !in->quoted)
        tn_fail_expecting(in, "a file's name in quotes", given);
    return g_path_is_absolute(given) || g_str_equal(folder, ".") ? g_steal_pointer(&given)
                                                                 : g_build_filename(folder, given, NULL);
}

// time = [minutes ":"] seconds
static double seconds_of(const char *text) {
    char *end = NULL;
    double value = g_ascii_isdigit(*text) ? g_ascii_strtod(text, &end) : -1;
    if (end && *end == ':' && g_ascii_isdigit(end[1]))
        value = 60 * value + g_ascii_strtod(end + 1, &end);
    return end && !*end ? value : -1;
}

static void read_range(tn_reader *in, tn_pattern *pattern, const char *text, bool by_time) {
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    double values[2] = {-1, -1};
    for (guint i = 0; i < g_strv_length(ends); i++) {
        guint64 frame = 0;
        if (by_time)
            values[i] = seconds_of(ends[i]);
        else if (g_ascii_string_to_unsigned(ends[i] + (*ends[i] == '$'), 16, 0, MAX_TRACKER_FRAME, &frame,
                                            NULL))
            values[1] = values[i] = (double)frame;
        else
            values[i] = -1;
    }
    if (values[0] < 0 || values[1] < values[0] || pattern->by_time || pattern->by_frames)
        tn_fail_expecting(in,
                          by_time ? "one range, such as time=12.5-1:04"
                                  : "one range of hexadecimal frames, such as frames=02-0B",
                          text);
    *(by_time ? &pattern->by_time : &pattern->by_frames) = true;
    pattern->first = values[0];
    pattern->last = values[1];
}

// loop = "off" | time "-" time
static void read_loop(tn_reader *in, tn_source *source, const char *text) {
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    bool is_off = g_ascii_strcasecmp(text, "off") == 0, is_range = g_strv_length(ends) == 2;
    double from = is_range ? seconds_of(ends[0]) : -1, to = is_range ? seconds_of(ends[1]) : -1;
    if (source->sets_loop || (!is_off && (from < 0 || to <= from || to > CT_MAX_SONG_SECONDS))) {
        tn_fail_expecting(in, "one loop within an hour, such as loop=12.5-1:04, or loop=off", text);
        return;
    }
    source->sets_loop = true;
    source->loop_from = MAX(from, 0);
    source->loop_to = source->options.wanted_seconds = MAX(to, 0);
    source->options.plays_once = is_off;
}

static void read_region(tn_reader *in, tn_source *source, const char *text) {
    int region = tn_choice(in, text, "a region", (const char *[]){"ntsc", "pal", NULL});
    source->options.region = MAX(region, 0);
    source->options.region_is_own = true;
    if (source->path && !ct_import_takes_region(source->path) && !ct_import_is_named(source->path, ".tune"))
        tn_fail_at(
            in, in->place,
            "only a .psg or a .tfx takes a region, since other files have their own; to build for one, "
            "write the line: option region %s",
            CT_REGION_KEYS[source->options.region]);
}

// A pattern and a song each have two keys of their own, after those that they share.
enum { TRACK, ENGINE, DROP_EXPANSION, REGION, OWN_KEYS };
enum { FRAMES = OWN_KEYS, TIME };
enum { LOOP = OWN_KEYS, PRIORITY };

// source = [path] (key "=" value | "drop-expansion")*
static void start_source(tn_score *score, tn_source *source, bool takes_all) {
    tn_reader *in = &score->in;
    const char *word = tn_word(in);
    tn_unread(in);
    *source = (tn_source){.options = *score->options, .place = in->place};
    source->options.track = !takes_all;
    if (in->quoted || takes_all || (!strchr(word, '=') && strchr(word, '.')))
        source->path = read_path(in);
}

// Returns the key. Those from OWN_KEYS on are `more`, and for the caller to obey.
static int read_source_key(tn_reader *in, tn_source *source, const char *const more[2], const char **value) {
    tn_word(in);
    *value = tn_split_setting(in);
    *value = *value ? *value : "";
    if (!source->path && g_ascii_strcasecmp(in->word->str, "priority") != 0)
        tn_fail_expecting(in,
                          "a file's name in quotes, or the end of the line (a name with spaces needs quotes)",
                          in->word->str);
    bool is_pattern = g_str_equal(more[0], "frames");
    if (is_pattern && g_ascii_strcasecmp(in->word->str, "loop") == 0)
        tn_fail_at(in, in->place, "a pattern has no loop; jump back to it in the song");
    if (!is_pattern && ct_find_word(in->word->str, (const char *[]){"frames", "time", NULL}) >= 0)
        tn_fail_at(in, in->place,
                   "only a pattern takes a stretch; define one with this, and play it in the song");
    int key =
        tn_choice(in, in->word->str, "a setting of an import",
                  (const char *[]){"track", "engine", "drop-expansion", "region", more[0], more[1], NULL});
    if (key == TRACK)
        source->options.track = tn_number(in, *value, "a track", 1, CT_MAX_SONGS + CT_MAX_EFFECTS);
    if (key == ENGINE)
        source->options.engine =
            CT_ENGINE_FAMITRACKER +
            tn_choice(in, *value, "an engine", (const char *[]){"famitracker", "dn", NULL});
    if (key == REGION)
        read_region(in, source, *value);
    source->options.drop_expansion |= key == DROP_EXPANSION;
    return key;
}

static void read_hex(tn_score *score, GByteArray *bytes) {
    tn_reader *in = &score->in;
    while (!tn_line_ended(in) || tn_next_data_line(score)) {
        const char *word = tn_word(in);
        if (word[strspn(word, "0123456789ABCDEFabcdef")] || strlen(word) % 2)
            tn_fail_expecting(in, "a file's name in quotes, or bytes as pairs of hexadecimal digits", word);
        for (; !in->failed && *word; word += 2)
            g_byte_array_append(
                bytes, &(uint8_t){g_ascii_xdigit_value(word[0]) << 4 | g_ascii_xdigit_value(word[1])}, 1);
    }
}

GBytes *tn_read_sample(tn_score *score, tn_place place) {
    tn_reader *in = &score->in;
    GByteArray *bytes = g_byte_array_new();
    if (!score->chip->take_sample)
        tn_fail_at(in, place, "%s plays no samples; drop this one", score->chip->chip->name);
    tn_word(in);
    tn_unread(in);
    if (in->quoted) {
        const ct_project_host *host = &score->options->host;
        g_autofree char *path = read_path(in), *problem = NULL;
        g_autoptr(GBytes) content = in->failed ? NULL : host->load(host->context, path, &problem);
        if (content)
            g_byte_array_append(bytes, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
        else
            tn_fail_at(in, in->place, "cannot read %s: %s; check the name", path, problem);
    } else {
        read_hex(score, bytes);
    }
    if (!in->failed)
        score->chip->take_sample(in, place, bytes);
    return g_byte_array_free_to_bytes(bytes);
}

void tn_read_stretch(tn_score *score, tn_pattern *pattern) {
    tn_reader *in = &score->in;
    start_source(score, &pattern->source, false);
    pattern->source.options.plays_once = false;
    pattern->source.options.wanted_seconds = 0;
    for (const char *value = NULL; !tn_line_ended(in);) {
        int key = read_source_key(in, &pattern->source, (const char *[]){"frames", "time"}, &value);
        if (key >= FRAMES)
            read_range(in, pattern, value, key == TIME);
    }
}

void tn_read_song_source(tn_score *score, tn_song *song) {
    tn_reader *in = &score->in;
    start_source(score, &song->source, !song->name);
    for (const char *value = NULL; !tn_line_ended(in);) {
        int key = read_source_key(in, &song->source,
                                  (const char *[]){"loop", song->is_effect ? "priority" : NULL}, &value);
        if (key == LOOP)
            read_loop(in, &song->source, value);
        if (key == PRIORITY)
            song->priority = tn_number(in, value, "a priority", 0, UINT8_MAX);
    }
}
