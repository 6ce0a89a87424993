// A file is a list of definitions. They are read kind by kind, so that each may name one that comes later.
#include "import/tune/score.h"

#include "model/suggest.h"

enum {
    SAMPLE_STEP = 16,
    MAX_SAMPLE_BYTES = 4081,
    LEVEL_PADDING = 0xAA,
    MAX_TRACKER_FRAME = 0xFF,
    MAX_ENVELOPE_TOTAL = 1 << 24
};

typedef enum {
    TITLE,
    AUTHOR,
    COPYRIGHT,
    CONSOLE,
    OPTION,
    ENVELOPE,
    SAMPLE,
    INSTRUMENT,
    PATTERN,
    SONG,
    EFFECT,
    SONGS,
    EFFECTS
} keyword;

static const char *const KEYWORDS[] = {"title",    "author", "copyright",  "console", "option",
                                       "envelope", "sample", "instrument", "pattern", "song",
                                       "effect",   "songs",  "effects",    NULL};
static const char *const TIMINGS[] = {"region", "rate", "speed", "tempo", "counter", "period", NULL};

// A setting of an instrument, such as loop=on, and a label are not keywords.
static int peek_keyword(tn_reader *in) {
    int found = ct_find_word(tn_word(in), KEYWORDS);
    tn_unread(in);
    return in->quoted ? -1 : found;
}

bool tn_next_inner_line(tn_reader *in) {
    tn_place before = in->at;
    if (tn_next_line(in) && peek_keyword(in) < 0)
        return !in->failed;
    in->at = before;
    return false;
}

bool tn_next_data_line(tn_reader *in) {
    tn_place before = in->at;
    bool found = tn_next_inner_line(in) && ct_find_word(tn_word(in), TIMINGS) < 0;
    in->at = found ? in->place : before;
    return found;
}

void tn_fail_statement(tn_reader *in, const char *const *more) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)more);
    g_strv_builder_addv(builder, (const char **)KEYWORDS);
    g_strv_builder_addv(builder, (const char **)TIMINGS);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autofree char *hint = ct_suggest(
        in->word->str, (const char *const *)all,
        "a comment starts with #, a label ends with a colon, and rows follow a line such as: rows | pulse1");
    if (ct_find_word(in->word->str, TIMINGS) >= 0)
        tn_fail_at(in, in->place,
                   "\"%s\" goes before the first pattern or song, or in a song that is not imported; in a "
                   "row, write speed=N or tempo=N",
                   in->word->str);
    if (ct_find_word(in->word->str, TN_STATEMENTS) >= 0)
        tn_fail_at(
            in, in->place,
            "\"%s\" belongs to a song's or effect's own lines, which the next definition ends; move it there",
            in->word->str);
    tn_fail_at(in, in->place, "\"%.40s\" means nothing here; %s", in->word->str, hint);
}

// counter = ["steps=" ("4" | "5")] ["clock=" ("sweeps" | "never" | "notes")]
static void read_counter(tn_reader *in, tn_timing *timing) {
    do {
        tn_word(in);
        const char *value = tn_split_setting(in);
        if (!value)
            tn_fail_expecting(in, "steps=4|5 or clock=sweeps|never|notes", in->word->str);
        else if (tn_choice(in, in->word->str, "a setting of the counter",
                           (const char *[]){"steps", "clock", NULL}) == 0)
            timing->five_step = tn_number(in, value, "steps", 4, 5) == 5;
        else
            timing->clock_rule =
                tn_choice(in, value, "a time to clock", (const char *[]){"sweeps", "never", "notes", NULL});
    } while (!tn_line_ended(in));
}

static void read_periods(tn_reader *in, tn_timing *timing) {
    do {
        tn_word(in);
        const char *value = tn_split_setting(in);
        int note = value ? tn_note_number(in->word->str) : TN_NONE;
        if (note == TN_NONE || note >= CT_SCALE_NOTES)
            tn_fail_expecting(in, "a note up to B-7 and its period, such as A-3=253", in->word->str);
        else
            timing->periods[note] = tn_number(in, value, "a period", 1, UINT16_MAX);
    } while (!tn_line_ended(in));
}

bool tn_read_timing(tn_reader *in, tn_timing *timing) {
    switch (ct_find_word(in->word->str, TIMINGS)) {
    case 0:
        timing->region =
            tn_choice(in, tn_word(in), "a region", (const char *[]){"ntsc", "pal", "dendy", NULL});
        break;
    case 1:
        timing->rate_hz = tn_number(in, tn_word(in), "ticks a second", CT_MIN_RATE_HZ, CT_MAX_RATE_HZ);
        break;
    case 2: timing->speed = tn_number(in, tn_word(in), "a speed", 1, TN_MAX_SPEED); break;
    case 3:
        timing->tempo = tn_accept(in, "off")
                            ? 0
                            : tn_number(in, tn_word(in), "off, or a tempo", TN_MIN_TEMPO, TN_MAX_TEMPO);
        break;
    case 4: read_counter(in, timing); break;
    case 5: read_periods(in, timing); break;
    default: return false;
    }
    return true;
}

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

typedef enum { TRACK, ENGINE, DROP_EXPANSION, FRAMES_OR_PRIORITY, TIME } source_key;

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

// Returns the key. Those after DROP_EXPANSION are `more`, and for the caller to obey.
static int read_source_key(tn_reader *in, tn_source *source, const char *const more[2], const char **value) {
    tn_word(in);
    *value = tn_split_setting(in);
    *value = *value ? *value : "";
    if (!source->path && g_ascii_strcasecmp(in->word->str, "priority") != 0)
        tn_fail_expecting(in,
                          "a file's name in quotes, or the end of the line (a name with spaces needs quotes)",
                          in->word->str);
    if (!more[1] && ct_find_word(in->word->str, (const char *[]){"frames", "time", NULL}) >= 0)
        tn_fail_at(in, in->place,
                   "only a pattern takes a stretch; define one with this, and play it in the song");
    int key = tn_choice(in, in->word->str, "a setting of an import",
                        (const char *[]){"track", "engine", "drop-expansion", more[0], more[1], NULL});
    if (key == TRACK)
        source->options.track = tn_number(in, *value, "a track", 1, 2 * CT_MAX_SONGS);
    if (key == ENGINE)
        source->options.engine =
            CT_ENGINE_FAMITRACKER +
            tn_choice(in, *value, "an engine", (const char *[]){"famitracker", "dn", NULL});
    source->options.drop_expansion |= key == DROP_EXPANSION;
    return key;
}

static void read_hex(tn_reader *in, GByteArray *bytes) {
    while (!tn_line_ended(in) || tn_next_data_line(in)) {
        const char *word = tn_word(in);
        if (word[strspn(word, "0123456789ABCDEFabcdef")] || strlen(word) % 2)
            tn_fail_expecting(in, "a file's name in quotes, or bytes as pairs of hexadecimal digits", word);
        for (; !in->failed && *word; word += 2)
            g_byte_array_append(
                bytes, &(uint8_t){g_ascii_xdigit_value(word[0]) << 4 | g_ascii_xdigit_value(word[1])}, 1);
    }
}

static GBytes *read_sample(tn_score *score, tn_place place) {
    tn_reader *in = &score->in;
    GByteArray *bytes = g_byte_array_new();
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
        read_hex(in, bytes);
    }
    if (bytes->len >= 4 && ct_find_word((char[5]){(char)bytes->data[0], (char)bytes->data[1],
                                                  (char)bytes->data[2], (char)bytes->data[3]},
                                        (const char *[]){"RIFF", "OggS", "fLaC", "FORM", NULL}) >= 0)
        tn_fail_at(in, place, "this is a recording, not DPCM; convert it to a .dmc file in a tracker");
    if (!bytes->len || bytes->len > MAX_SAMPLE_BYTES)
        tn_fail_at(in, place,
                   "the sample has %u bytes, and the chip plays 1 to %d; give a .dmc file of that size",
                   bytes->len, MAX_SAMPLE_BYTES);
    while (bytes->len % SAMPLE_STEP != 1)
        g_byte_array_append(bytes, &(uint8_t){LEVEL_PADDING}, 1);
    return g_byte_array_free_to_bytes(bytes);
}

static void read_pattern(tn_score *score) {
    tn_reader *in = &score->in;
    tn_pattern *pattern = g_new0(tn_pattern, 1);
    tn_define(in, &score->patterns, tn_word(in), pattern);
    pattern->place = in->place;
    start_source(score, &pattern->source, false);
    for (const char *value = NULL; !tn_line_ended(in);) {
        int key = read_source_key(in, &pattern->source, (const char *[]){"frames", "time"}, &value);
        if (key >= FRAMES_OR_PRIORITY)
            read_range(in, pattern, value, key == TIME);
    }
    if (pattern->source.path)
        return;
    if (!tn_next_inner_line(in) || !tn_accept(in, "rows"))
        tn_fail_at(
            in, pattern->place,
            "a pattern's next line names its voices, as in: rows | pulse1 | noise; speed=N goes in a row");
    tn_read_rows(score, pattern, tn_read_columns(in));
}

static void read_song(tn_score *score, keyword kind) {
    tn_reader *in = &score->in;
    tn_song *song = tn_add_song(score);
    song->is_effect = kind == EFFECT || kind == EFFECTS;
    if (kind <= EFFECT && !*(song->name = g_strdup(tn_word(in))))
        tn_fail_expecting(in, "a name", "");
    start_source(score, &song->source, !song->name);
    for (const char *value = NULL; !tn_line_ended(in);)
        if (read_source_key(in, &song->source, (const char *[]){song->is_effect ? "priority" : NULL, NULL},
                            &value) == FRAMES_OR_PRIORITY)
            song->priority = tn_number(in, value, "a priority", 0, UINT8_MAX);
    if (!song->source.path)
        tn_read_flow(score, song);
}

static void read_option(tn_score *score) {
    tn_reader *in = &score->in;
    const ct_project_host *host = &score->options->host;
    tn_word(in);
    const char *joined = tn_split_setting(in);
    g_autofree char *name = g_strdup(in->word->str + strspn(in->word->str, "-"));
    tn_place name_place = in->place;
    do {
        const char *value = joined ? g_steal_pointer(&joined) : tn_word(in);
        g_autofree char *problem = NULL;
        if (!*value)
            tn_fail_expecting(in, "an option and its value, such as: optimize size", "");
        else if (host->set_option)
            host->set_option(host->context, name, value, &problem);
        if (problem)
            tn_fail_at(in, g_str_has_prefix(problem, "there is no") ? name_place : in->place, "%s", problem);
    } while (!tn_line_ended(in));
}

static void read_named(tn_score *score, keyword kind, int64_t *envelope_values) {
    tn_reader *in = &score->in;
    if (kind == ENVELOPE) {
        tn_envelope *envelope = g_new0(tn_envelope, 1);
        envelope->values = g_array_new(false, false, sizeof(int16_t));
        tn_define(in, &score->envelopes, tn_word(in), envelope);
        tn_read_envelope(score, envelope);
        if ((*envelope_values += envelope->values->len) > MAX_ENVELOPE_TOTAL)
            tn_fail_at(in, in->place, "the envelopes have more than %d values in all; give them loops",
                       MAX_ENVELOPE_TOTAL);
    } else if (kind == INSTRUMENT) {
        GArray *events = g_array_new(false, false, sizeof(tn_event));
        tn_define(in, &score->instruments, tn_word(in), events);
        tn_read_instrument(score, events);
    } else {
        int number = tn_define(in, &score->samples, tn_word(in), NULL);
        if (ct_find_word(in->word->str, (const char *[]){"cut", "rest", "tie", "restart", NULL}) >= 0)
            tn_fail_at(in, in->place, "in a row this word means something else; rename the sample");
        score->samples.items->pdata[number] = read_sample(score, in->place);
    }
}

static int pass_of(int kind) {
    return CLAMP(kind, SAMPLE, SONG) - SAMPLE;
}

static void read_definition(tn_score *score, keyword kind, int64_t *envelope_values) {
    tn_reader *in = &score->in;
    if (kind <= COPYRIGHT)
        ct_set_text(&score->credits[kind], tn_word(in));
    else if (kind == CONSOLE)
        tn_choice(in, tn_word(in), "a console that this release knows", (const char *[]){"nes", NULL});
    else if (kind == OPTION)
        read_option(score);
    else if (kind <= INSTRUMENT)
        read_named(score, kind, envelope_values);
    else if (kind == PATTERN)
        read_pattern(score);
    else
        read_song(score, kind);
    tn_end_line(in);
}

// The first pass also reads the timing, which is among the lines that have only one.
static void read_pass(tn_score *score, int pass) {
    tn_reader *in = &score->in;
    int64_t envelope_values = 0;
    for (int last = TITLE, latest = TITLE; tn_next_line(in);) {
        int kind = peek_keyword(in);
        last = kind < 0 ? last : kind;
        latest = MAX(latest, last);
        if (pass_of(last) != pass)
            continue;
        tn_word(in);
        if (kind >= 0)
            read_definition(score, kind, &envelope_values);
        else if (latest < PATTERN && tn_read_timing(in, &score->timing))
            tn_end_line(in);
        else
            tn_fail_statement(in, (const char *[]){NULL});
    }
}

bool tn_read_score(tn_score *score) {
    tn_reader *in = &score->in;
    if (!tn_accept(in, "tune"))
        return tn_fail_at(in, in->place, "a score starts with its version; add the line: tune %d",
                          TN_VERSION);
    if (tn_number(in, tn_word(in), "the format's version", 1, G_MAXINT16) > TN_VERSION)
        tn_fail_at(in, in->place, "this release reads scores up to version %d; get a newer cartune",
                   TN_VERSION);
    tn_end_line(in);
    tn_place start = in->at;
    for (int pass = 0; pass <= pass_of(SONG); pass++) {
        in->at = start;
        read_pass(score, pass);
    }
    return score->songs->len
               ? !in->failed
               : tn_fail_at(in, start, "the score has no song or effect; add one, such as: song Title");
}
