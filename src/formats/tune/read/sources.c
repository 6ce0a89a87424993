// Parses what a score takes from other files: tracks, stretches of them, and samples.
#include "formats/tune/read/chip_reader.h"

#include "formats/dropping.h"
#include "formats/format.h"

enum { MAX_TRACKER_FRAME = 0xFF, LEAST_TEMPO = 32 };

// A path is counted from the score's own folder, and may have Windows's backslashes.
static char *read_path(tune_lexer *in) {
    g_autofree char *given = g_strdelimit(g_strdup(tune_word(in)), "\\", '/');
    g_autofree char *folder = g_path_get_dirname(in->file);
    if (!*given || !in->quoted)
        tune_fail_expecting(in, "a file's name in quotes", given);
    if (g_path_is_absolute(given) || g_str_equal(folder, "."))
        return g_steal_pointer(&given);
    return g_build_filename(folder, given, NULL);
}

// time = [minutes ":"] seconds. Returns -1 for any other text.
static double seconds_of(const char *text) {
    if (!g_ascii_isdigit(*text))
        return -1;
    char *end = NULL;
    double seconds = g_ascii_strtod(text, &end);
    if (*end == ':' && g_ascii_isdigit(end[1]))
        seconds = 60 * seconds + g_ascii_strtod(end + 1, &end);
    return *end ? -1 : seconds;
}

// frame = ["$"] hexadecimal. Returns -1 for any other text.
static double frame_of(const char *text) {
    guint64 frame = 0;
    bool read =
        g_ascii_string_to_unsigned(*text == '$' ? text + 1 : text, 16, 0, MAX_TRACKER_FRAME, &frame, NULL);
    return read ? (double)frame : -1;
}

// range = first ["-" last]. Returns false if the last is missing, and then makes it the same as the first.
static bool split_range(const char *text, double (*value_of)(const char *), double *first, double *last) {
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    bool has_both = ends[0] && ends[1];
    *first = ends[0] ? value_of(ends[0]) : -1;
    *last = has_both ? value_of(ends[1]) : *first;
    return has_both;
}

// One frame alone is a range, but one time is not.
static void read_range(tune_lexer *in, tune_pattern *pattern, const char *text, bool by_time) {
    bool has_both = split_range(text, by_time ? seconds_of : frame_of, &pattern->first, &pattern->last);
    bool is_valid = pattern->first >= 0 && pattern->last >= pattern->first && (has_both || !by_time);
    const char *what = by_time ? "one range, such as time=12.5-1:04"
                               : "one range of hexadecimal frames, such as frames=02-0B";
    if (!is_valid || pattern->by_time || pattern->by_frames)
        tune_fail_expecting(in, what, text);
    pattern->by_time = by_time;
    pattern->by_frames = !by_time;
}

// loop = "off" | time "-" time
static void read_loop(tune_lexer *in, tune_source *source, const char *text) {
    double from = 0, to = 0;
    bool is_off = tune_is(text, "off");
    bool is_range = !is_off && split_range(text, seconds_of, &from, &to) && from >= 0 && to > from;
    if (source->sets_loop || !(is_off || is_range) || to > CT_MAX_SONG_SECONDS)
        tune_fail_expecting(in, "one loop within an hour, such as loop=12.5-1:04, or loop=off", text);
    source->sets_loop = true;
    source->loop_from = from;
    source->loop_to = source->options.wanted_seconds = to;
    source->options.plays_once = is_off;
}

static void read_region(tune_lexer *in, tune_source *source, const char *text) {
    int region = tune_choice(in, text, "a region", TUNE_WORDS("ntsc", "pal"));
    source->options.region = MAX(region, 0);
    source->options.region_is_own = true;
    g_autofree char *formats = ct_list_region_formats(false);
    if (source->path && !ct_import_takes_region(source->path) && !ct_has_suffix(source->path, ".tune"))
        tune_fail(in,
                  "only %s takes a region, since other files have their own; to build for one, "
                  "write the line: option region %s",
                  formats, CT_REGION_KEYS[source->options.region]);
}

static void read_dropped_chips(tune_lexer *in, ct_import_options *options, const char *value) {
    g_autofree char *problem = NULL;
    options->drop_expansion = ct_read_dropped_chips(value, &problem);
    if (problem)
        tune_fail(in, "%s", problem);
}

// Explains the mistakes that a plain list of the allowed keys would not.
static void refuse_misplaced_key(tune_lexer *in, const tune_source *source, const tune_pattern *pattern,
                                 const tune_song *song) {
    const char *word = in->word->str;
    if (!source->path && !tune_is(word, "priority") && !tune_is(word, "bits") &&
        !tune_is(word, "attenuation"))
        tune_fail_expecting(
            in, "a file's name in quotes, or the end of the line (a name with spaces needs quotes)", word);
    if (pattern && tune_is(word, "loop"))
        tune_fail(in, "a pattern has no loop; jump back to it in the song");
    if (song && (tune_is(word, "frames") || tune_is(word, "time")))
        tune_fail(in, "only a pattern takes a stretch; define one with this, and play it in the song");
}

// Reads one key of a source, which is either a pattern's or a song's; the other is NULL.
static void read_source_key(tune_lexer *in, tune_source *source, tune_pattern *pattern, tune_song *song) {
    enum {
        TRACK,
        ENGINE,
        DROP_EXPANSION,
        REGION,
        SPEED,
        TEMPO,
        FRAMES_OR_LOOP,
        TIME_OR_PRIORITY,
        ATTENUATION
    };
    const char *keys[] = {"track", "engine", "drop-expansion", "region", "speed",
                          "tempo", "frames", "time",           NULL,     NULL};
    if (song) {
        keys[FRAMES_OR_LOOP] = "loop";
        keys[TIME_OR_PRIORITY] = song->is_effect ? "priority" : "bits";
        keys[ATTENUATION] = song->is_effect ? "attenuation" : NULL;
    }
    const char *value = tune_key_value(in), *word = in->word->str;
    value = value ? value : "";
    refuse_misplaced_key(in, source, pattern, song);
    int key = tune_choice(in, word, "a setting of an import", keys);
    ct_import_options *options = &source->options;
    if (key == TRACK)
        options->track = tune_number(in, value, "a track", 1, CT_MAX_SONGS + CT_MAX_EFFECTS);
    else if (key == ENGINE)
        options->engine =
            CT_ENGINE_FAMITRACKER + tune_choice(in, value, "an engine", TUNE_WORDS("famitracker", "dn"));
    else if (key == DROP_EXPANSION)
        read_dropped_chips(in, options, value);
    else if (key == REGION)
        read_region(in, source, value);
    else if (key == SPEED)
        options->speed = tune_number(in, value, "a speed", 1, UINT8_MAX);
    else if (key == TEMPO)
        options->tempo = tune_number(in, value, "a tempo", LEAST_TEMPO, UINT8_MAX);
    else if (key >= FRAMES_OR_LOOP && pattern)
        read_range(in, pattern, value, key == TIME_OR_PRIORITY);
    else if (key == FRAMES_OR_LOOP)
        read_loop(in, source, value);
    else if (key == ATTENUATION && song)
        song->attenuation = tune_number(in, value, "an attenuation in steps of 3 dB", 0, 14);
    else if (key == TIME_OR_PRIORITY && song && !song->is_effect)
        song->bits = tune_number(in, value, "the bits of a sample", 2, 4);
    else if (key == TIME_OR_PRIORITY && song)
        song->priority = tune_number(in, value, "a priority", 0, UINT8_MAX);
}

// source = [path] (key "=" value | "drop-expansion")*
void tune_read_source(tune_score *score, tune_pattern *pattern, tune_song *song) {
    tune_lexer *in = &score->in;
    tune_source *source = song ? &song->source : &pattern->source;
    bool takes_all = song && !song->name;
    const char *word = tune_peek(in);
    *source = (tune_source){.options = *score->options, .place = in->place};
    source->options.track = takes_all ? 0 : 1;
    // A word with a dot was meant as a path, and gets the message about quotes.
    if (in->quoted || takes_all || (!strchr(word, '=') && strchr(word, '.')))
        source->path = read_path(in);
    // A loop that an outer project sets is for this score's songs, not for what they are cut from.
    if (pattern) {
        source->options.plays_once = false;
        source->options.wanted_seconds = 0;
    }
    while (!tune_line_ended(in))
        read_source_key(in, source, pattern, song);
}

GBytes *tune_load_file(tune_score *score, char **path) {
    const ct_project_host *host = &score->options->host;
    g_autofree char *problem = NULL;
    *path = read_path(&score->in);
    GBytes *content = score->in.failed ? NULL : host->load(host->context, *path, &problem);
    if (!content)
        tune_fail(&score->in, "cannot read %s: %s; check the name", *path, problem);
    return content;
}

// sample = path | hexadecimal bytes, over any number of lines. It is for the first chip that plays samples.
void tune_read_sample(tune_score *score) {
    tune_lexer *in = &score->in;
    int number = tune_define(in, &score->samples, tune_word(in), NULL);
    if (ct_find_word(in->word->str, TUNE_WORDS("cut", "rest", "tie", "restart")) >= 0)
        tune_fail(in, "in a row this word means something else; rename the sample");
    tune_place place = in->place;
    GByteArray *bytes = g_byte_array_new();
    const ct_chip *const *chip = score->chips;
    const char *main_name = (*chip)->name;
    while (*chip && !(*chip)->score_reader->check_sample)
        chip++;
    if (!*chip)
        tune_fail(in, "%s plays no samples; drop this one", main_name);
    tune_peek(in);
    if (in->quoted) {
        g_autofree char *path = NULL;
        g_autoptr(GBytes) content = tune_load_file(score, &path);
        if (content && *chip && (*chip)->score_reader->read_sample_file)
            (*chip)->score_reader->read_sample_file(score, path, content, bytes);
        else if (content)
            g_byte_array_append(bytes, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    } else {
        while (tune_has_more_data(score))
            tune_hex(in, tune_word(in), "a file's name in quotes, or bytes as pairs of hexadecimal digits",
                     bytes);
    }
    if (*chip && !in->failed)
        (*chip)->score_reader->check_sample(in, place, bytes);
    score->samples.items->pdata[number] = g_byte_array_free_to_bytes(bytes);
}
