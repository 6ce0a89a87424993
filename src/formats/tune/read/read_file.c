// A file is a list of definitions. They are read kind by kind, so that each may name one that comes later.
#include "formats/tune/read/chip.h"

#include "base/diag.h"

enum { MAX_ENVELOPE_TOTAL = 1 << 24 };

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
static const char *const TIMINGS[] = {"region", "rate", "speed", "tempo", "period", NULL};

static bool is_timing(const tn_score *score, const char *word) {
    return ct_find_word(word, TIMINGS) >= 0 ||
           ct_find_word(word, (const char *[]){score->chip->timing, NULL}) >= 0;
}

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

bool tn_next_data_line(tn_score *score) {
    tn_reader *in = &score->in;
    tn_place before = in->at;
    bool found = tn_next_inner_line(in) && !is_timing(score, tn_word(in));
    in->at = found ? in->place : before;
    return found;
}

void tn_fail_statement(tn_score *score, const char *const *more) {
    tn_reader *in = &score->in;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)more);
    g_strv_builder_addv(builder, (const char **)KEYWORDS);
    g_strv_builder_addv(builder, (const char **)TIMINGS);
    g_strv_builder_addv(builder, (const char *[]){score->chip->timing, NULL});
    g_auto(GStrv) all = g_strv_builder_end(builder);
    g_autofree char *advice = g_strconcat(
        "a comment starts with #, a label ends with a colon, and rows follow a line such as: rows | ",
        *score->chip->voice_names, NULL);
    g_autofree char *hint = ct_suggest(in->word->str, (const char *const *)all, advice);
    if (is_timing(score, in->word->str))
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

static void read_rate(tn_reader *in, tn_timing *timing) {
    const char *text = tn_word(in);
    char *end = NULL;
    double rate_hz = g_ascii_strtod(text, &end);
    ct_song rounded = {0};
    if (strchr(text, '.') && !*end && rate_hz >= CT_MIN_RATE_HZ - 0.5 && rate_hz <= CT_MAX_RATE_HZ)
        ct_song_set_rate(&rounded, rate_hz);
    else
        rounded.rate_hz = tn_number(in, text, "ticks a second", CT_MIN_RATE_HZ, CT_MAX_RATE_HZ);
    timing->rate_hz = rounded.rate_hz;
    timing->tick_us = rounded.tick_us;
}

bool tn_read_timing(tn_score *score, tn_timing *timing) {
    tn_reader *in = &score->in;
    if (!is_timing(score, in->word->str))
        return false;
    switch (ct_find_word(in->word->str, TIMINGS)) {
    case 0: timing->region = tn_choice(in, tn_word(in), "a region", CT_REGION_KEYS); break;
    case 1: read_rate(in, timing); break;
    case 2: timing->speed = tn_number(in, tn_word(in), "a speed", 1, TN_MAX_SPEED); break;
    case 3:
        timing->tempo = tn_accept(in, "off")
                            ? 0
                            : tn_number(in, tn_word(in), "off, or a tempo", TN_MIN_TEMPO, TN_MAX_TEMPO);
        break;
    case 4: read_periods(in, timing); break;
    default: score->chip->read_timing(in, timing);
    }
    return true;
}

static void read_pattern(tn_score *score) {
    tn_reader *in = &score->in;
    tn_pattern *pattern = g_new0(tn_pattern, 1);
    tn_define(in, &score->patterns, tn_word(in), pattern);
    pattern->place = in->place;
    if (!tn_line_ended(in) || in->failed) {
        tn_read_stretch(score, pattern);
        if (!pattern->source.path)
            tn_fail_expecting(in, "a file's name in quotes, or the end of the line", "");
        return;
    }
    if (!tn_next_inner_line(in) || !tn_accept(in, "rows"))
        tn_fail_at(in, pattern->place,
                   "a pattern's next line names its voices, as in: rows | %s | %s; speed=N goes in a row",
                   *score->chip->voice_names,
                   score->chip->voice_names[score->chip->voices - 1 - !!score->chip->sample_voices]);
    tn_read_rows(score, pattern, tn_read_columns(score, false));
}

static void read_song(tn_score *score, keyword kind) {
    tn_reader *in = &score->in;
    tn_song *song = tn_add_song(score);
    song->is_effect = kind == EFFECT || kind == EFFECTS;
    if (kind <= EFFECT && !*(song->name = g_strdup(tn_word(in))))
        tn_fail_expecting(in, "a name", "");
    tn_read_song_source(score, song);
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
            tn_fail_at(in, in->place,
                       "an option needs a name and a value, as in \"optimize size\" or \"boost on\"");
        bool is_known =
            in->failed || !host->set_option || host->set_option(host->context, name, value, &problem);
        if (problem)
            tn_fail_at(in, is_known ? in->place : name_place, "%s", problem);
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
        score->samples.items->pdata[number] = tn_read_sample(score, in->place);
    }
}

// A pattern with a file on its line is a stretch.
static bool at_stretch(tn_reader *in) {
    tn_place before = in->at;
    tn_word(in);
    tn_word(in);
    bool goes_on = !tn_line_ended(in);
    in->at = before;
    return goes_on;
}

static int pass_of(int kind) {
    return CLAMP(kind, SAMPLE, SONG) - SAMPLE;
}

static bool is_preamble(tn_reader *in, int kind) {
    return kind >= 0 && (kind <= OPTION || (kind == PATTERN && at_stretch(in)));
}

static void read_definition(tn_score *score, keyword kind, int64_t *envelope_values) {
    tn_reader *in = &score->in;
    if (kind <= COPYRIGHT)
        ct_set_text(&score->credits[kind], tn_word(in));
    else if (kind == CONSOLE)
        tn_read_console(score);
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
        if (pass_of(last) != pass || is_preamble(in, kind))
            continue;
        tn_word(in);
        if (kind >= 0)
            read_definition(score, kind, &envelope_values);
        else if (latest < PATTERN && tn_read_timing(score, &score->timing))
            tn_end_line(in);
        else
            tn_fail_statement(score, (const char *[]){NULL});
    }
}

bool tn_read_preamble(tn_score *score) {
    tn_reader *in = &score->in;
    if (!tn_accept(in, "tune"))
        return tn_fail_at(in, in->place, "a score starts with its version; add the line: tune %d",
                          TN_VERSION);
    if (tn_number(in, tn_word(in), "the format's version", 1, G_MAXINT16) > TN_VERSION)
        tn_fail_at(in, in->place, "this release reads scores up to version %d; get a newer cartune",
                   TN_VERSION);
    tn_end_line(in);
    score->start = in->at;
    tn_check_size(in);
    // A stretch is read after the options, since they may bear on its import.
    for (int stretches = 0; stretches <= 1; stretches++) {
        for (in->at = score->start; tn_next_line(in);) {
            int kind = peek_keyword(in);
            if (!is_preamble(in, kind) || (kind == PATTERN) != stretches)
                continue;
            tn_word(in);
            read_definition(score, kind, &(int64_t){0});
        }
    }
    return !in->failed;
}

bool tn_read_score(tn_score *score) {
    tn_reader *in = &score->in;
    for (int pass = 0; pass <= pass_of(SONG); pass++) {
        in->at = score->start;
        read_pass(score, pass);
    }
    tn_link_effects(score);
    return score->songs->len ? !in->failed
                             : tn_fail_at(in, score->start,
                                          "the score has no song or effect; add one, such as: song Title");
}
