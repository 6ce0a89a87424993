// Parses a score's definitions, and keeps them by name.
//
// A definition starts with a keyword and lasts until the next one. They may come in any order, so the text is
// read in passes, each of which takes the kinds that depend only on earlier passes: envelopes, waves, patches
// and samples, then instruments, then patterns, and then songs.
#include "formats/tune/read/chip_reader.h"

enum { USUAL_SPEED = 6 };
enum { MAX_OF_A_KIND = 1 << 17, MAX_TRACKS = CT_MAX_SONGS + CT_MAX_EFFECTS };

// In the order in which they are read.
enum { TITLE, AUTHOR, COPYRIGHT, CONSOLE, OPTION, ENVELOPE, WAVE, PATCH, SAMPLE, INSTRUMENT, PATTERN, SONG };
enum { EFFECT = SONG + 1, SONGS, EFFECTS };
static const char *const KEYWORDS[] = {"title",  "author", "copyright", "console",    "option",  "envelope",
                                       "wave",   "patch",  "sample",    "instrument", "pattern", "song",
                                       "effect", "songs",  "effects",   NULL};

enum { REGION, RATE, SPEED, TEMPO, PERIOD };
static const char *const TIMINGS[] = {"region", "rate", "speed", "tempo", "period", NULL};

// ---- Names ----

static tune_names new_names(const char *kind, GDestroyNotify free_item) {
    return (tune_names){kind, g_ptr_array_new_null_terminated(1, g_free, true),
                        g_ptr_array_new_with_free_func(free_item),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void clear_names(tune_names *names) {
    g_ptr_array_unref(names->names);
    g_ptr_array_unref(names->items);
    g_hash_table_unref(names->numbers);
}

// Names are the same whatever their letter case, and however their accents are encoded.
static char *key_of(const char *name) {
    g_autofree char *composed = g_utf8_normalize(name, -1, G_NORMALIZE_DEFAULT_COMPOSE);
    return g_utf8_casefold(composed, -1);
}

// The table holds each number plus 1, since NULL stands for none.
int tune_lookup(const tune_names *names, const char *name) {
    g_autofree char *key = key_of(name);
    return GPOINTER_TO_INT(g_hash_table_lookup(names->numbers, key)) - 1;
}

int tune_find(tune_lexer *in, const tune_names *names, const char *name) {
    int number = tune_lookup(names, name);
    if (number == TUNE_NONE)
        tune_choice(in, name, names->kind, (const char *const *)names->names->pdata);
    return number;
}

int tune_define(tune_lexer *in, tune_names *names, const char *name, void *item) {
    int number = (int)names->items->len;
    g_ptr_array_add(names->items, item);
    if (number >= MAX_OF_A_KIND)
        tune_fail(in, "this is %s after %d others, the most that a file has; split it", names->kind,
                  MAX_OF_A_KIND);
    if (!name)
        return number;
    if (!g_unichar_isalpha(g_utf8_get_char(name)) || strpbrk(name, " \t=:@|{}\"") || tune_is(name, "off"))
        tune_fail_expecting(
            in, "a name that starts with a letter and has no space, =, : or @, other than off", name);
    else if (tune_lookup(names, name) != TUNE_NONE)
        tune_fail(in, "there is already %s named \"%s\"; rename one", names->kind, name);
    g_ptr_array_add(names->names, g_strdup(name));
    g_hash_table_insert(names->numbers, key_of(name), GINT_TO_POINTER(number + 1));
    return number;
}

// ---- The score's memory ----

static void free_envelope(void *envelope) {
    g_array_unref(((tune_envelope *)envelope)->values);
    g_free(envelope);
}

static void free_pattern(void *pointer) {
    tune_pattern *pattern = pointer;
    g_clear_pointer(&pattern->events, g_array_unref);
    g_free(pattern->source.path);
    g_free(pattern);
}

static void free_song(void *pointer) {
    tune_song *song = pointer;
    g_free(song->name);
    g_free(song->source.path);
    g_array_unref(song->steps);
    clear_names(&song->labels);
    g_free(song->dead_slots);
    g_free(song);
}

void tune_score_init(tune_score *score, const ct_input *input) {
    *score = (tune_score){tune_lexer_new(input->file, input->content, input->diags),
                          input->options,
                          .timing = {TUNE_NONE, TUNE_NONE, .speed = USUAL_SPEED},
                          .envelopes = new_names("an envelope", free_envelope),
                          .instruments = new_names("an instrument", (GDestroyNotify)g_array_unref),
                          .samples = new_names("a sample", (GDestroyNotify)g_bytes_unref),
                          .waves = new_names("a wave", (GDestroyNotify)g_bytes_unref),
                          .named_patches = new_names("a patch", (GDestroyNotify)g_bytes_unref),
                          .patterns = new_names("a pattern", free_pattern),
                          .patches = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
                          .songs = g_ptr_array_new_with_free_func(free_song)};
}

void tune_score_clear(tune_score *score) {
    tune_lexer_clear(&score->in);
    for (size_t i = 0; i < G_N_ELEMENTS(score->credits); i++)
        g_free(score->credits[i]);
    clear_names(&score->envelopes);
    clear_names(&score->instruments);
    clear_names(&score->samples);
    clear_names(&score->waves);
    clear_names(&score->named_patches);
    clear_names(&score->patterns);
    g_ptr_array_unref(score->patches);
    g_ptr_array_unref(score->songs);
}

// ---- Where a definition ends ----

// The index of the score's chip whose own statement this word starts, or TUNE_NONE.
static int find_chip_statement(const tune_score *score, const char *word) {
    for (int i = 0; score->chips[i]; i++)
        if (score->chips[i]->score_reader->statement &&
            tune_is(word, score->chips[i]->score_reader->statement))
            return i;
    return TUNE_NONE;
}

static bool is_timing(const tune_score *score, const char *word) {
    return ct_find_word(word, TIMINGS) >= 0 || find_chip_statement(score, word) != TUNE_NONE;
}

static int peek_keyword(tune_lexer *in) {
    int keyword = ct_find_word(tune_peek(in), KEYWORDS);
    return in->quoted ? TUNE_NONE : keyword;
}

bool tune_next_inner_line(tune_lexer *in) {
    tune_place before = in->at;
    if (tune_next_line(in) && peek_keyword(in) == TUNE_NONE)
        return !in->failed;
    in->at = before;
    return false;
}

// The file's timing may stand among such definitions, so a line of that ends one too.
bool tune_has_more_data(tune_score *score) {
    tune_lexer *in = &score->in;
    if (!tune_line_ended(in))
        return true;
    tune_place before = in->at;
    if (tune_next_inner_line(in) && !is_timing(score, tune_peek(in)))
        return true;
    in->at = before;
    return false;
}

// Of the three messages, the first that applies is the one shown.
void tune_fail_statement(tune_score *score, bool in_flow) {
    tune_lexer *in = &score->in;
    const char *word = in->word->str;
    if (is_timing(score, word))
        tune_fail(in,
                  "\"%s\" goes before the first pattern or song, or in a song that is not imported; in a "
                  "row, write speed=N or tempo=N",
                  word);
    if (ct_find_word(word, TUNE_STATEMENTS) >= 0)
        tune_fail(
            in,
            "\"%s\" belongs to a song's or effect's own lines, which the next definition ends; move it there",
            word);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (in_flow)
        g_strv_builder_addv(builder, (const char **)TUNE_STATEMENTS);
    g_strv_builder_addv(builder, (const char **)KEYWORDS);
    g_strv_builder_addv(builder, (const char **)TIMINGS);
    for (int i = 0; score->chips[i]; i++)
        if (score->chips[i]->score_reader->statement)
            g_strv_builder_add(builder, score->chips[i]->score_reader->statement);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *advice = g_strconcat(
        "a comment starts with #, a label ends with a colon, and rows follow a line such as: rows | ",
        score->voice_names[0], NULL);
    g_autofree char *hint = ct_suggest(word, (const char *const *)known, advice);
    tune_fail(in, "\"%.40s\" means nothing here; %s", word, hint);
}

// ---- Timing and tuning ----

// periods = (note "=" number)+. A period may lie beyond the chip's range, as a tracker's lowest notes do.
static void read_periods(tune_score *score, tune_timing *timing) {
    tune_lexer *in = &score->in;
    do {
        const char *value = tune_key_value(in);
        int note = value ? tune_note_number(in->word->str) : TUNE_NONE;
        if (note == TUNE_NONE || note >= CT_SCALE_NOTES)
            tune_fail_expecting(in, "a note up to B-7 and its period, such as A-3=253", in->word->str);
        else
            timing->periods[note] =
                tune_number(in, value, "a period", 1, MAX(UINT16_MAX, 16 * score->top_pitch));
    } while (!tune_line_ended(in));
}

static void read_rate(tune_lexer *in, tune_timing *timing) {
    const char *text = tune_word(in);
    char *end = NULL;
    double rate_hz = g_ascii_strtod(text, &end);
    ct_song rounded = {0};
    if (strchr(text, '.') && !*end && rate_hz >= CT_MIN_RATE_HZ - 0.5 && rate_hz <= CT_MAX_RATE_HZ)
        ct_song_set_rate(&rounded, rate_hz);
    else
        rounded.rate_hz = tune_number(in, text, "ticks a second", CT_MIN_RATE_HZ, CT_MAX_RATE_HZ);
    timing->rate_hz = rounded.rate_hz;
    timing->tick_us = rounded.tick_us;
}

bool tune_read_timing(tune_score *score, tune_timing *timing) {
    tune_lexer *in = &score->in;
    int chip = find_chip_statement(score, in->word->str);
    switch (ct_find_word(in->word->str, TIMINGS)) {
    case REGION: timing->region = tune_choice(in, tune_word(in), "a region", CT_REGION_KEYS); break;
    case RATE: read_rate(in, timing); break;
    case SPEED: timing->speed = tune_number(in, tune_word(in), "a speed", 1, TUNE_MAX_SPEED); break;
    case TEMPO:
        timing->tempo = 0;
        if (!tune_accept(in, "off"))
            timing->tempo = tune_number(in, tune_word(in), "off, or a tempo", TUNE_MIN_TEMPO, TUNE_MAX_TEMPO);
        break;
    case PERIOD: read_periods(score, timing); break;
    default:
        if (chip == TUNE_NONE)
            return false;
        score->chips[chip]->score_reader->read_statement(in, timing->own[chip]);
    }
    return true;
}

// ---- The definitions: each function starts after the keyword ----

// option = name ["="] value+
static void read_option(tune_score *score) {
    tune_lexer *in = &score->in;
    const ct_project_host *host = &score->options->host;
    const char *joined = tune_key_value(in);
    g_autofree char *name = g_strdup(in->word->str + strspn(in->word->str, "-"));
    tune_place name_place = in->place;
    do {
        const char *value = joined ? joined : tune_word(in);
        joined = NULL;
        if (!*value)
            tune_fail(in, "an option needs a name and a value, as in \"optimize size\" or \"boost on\"");
        g_autofree char *problem = NULL;
        bool is_known =
            in->failed || !host->set_option || host->set_option(host->context, name, value, &problem);
        if (problem)
            tune_fail_at(in, is_known ? in->place : name_place, "%s", problem);
    } while (!tune_line_ended(in));
}

static void read_pattern(tune_score *score) {
    tune_lexer *in = &score->in;
    tune_pattern *pattern = g_new0(tune_pattern, 1);
    tune_define(in, &score->patterns, tune_word(in), pattern);
    pattern->place = in->place;
    if (!tune_line_ended(in) || in->failed) {
        tune_read_source(score, pattern, NULL);
        if (!pattern->source.path)
            tune_fail_expecting(in, "a file's name in quotes, or the end of the line", "");
    } else if (tune_next_inner_line(in) && tune_accept(in, "rows")) {
        tune_columns columns = tune_read_columns(score, false);
        tune_read_rows(score, pattern, &columns);
    } else {
        int last = score->chips[0]->channel_count - 1;
        while (last > 0 && score->chips[0]->voices[last].plays_samples)
            last--;
        tune_fail_at(in, pattern->place,
                     "a pattern's next line names its voices, as in: rows | %s | %s; speed=N goes in a row",
                     score->voice_names[0], score->voice_names[last]);
    }
}

static void read_song(tune_score *score, int keyword) {
    tune_lexer *in = &score->in;
    tune_song *song = g_new(tune_song, 1);
    *song = (tune_song){.place = in->place,
                        .is_effect = keyword == EFFECT || keyword == EFFECTS,
                        .priority = -1,
                        .timing = score->timing,
                        .steps = g_array_new(false, false, sizeof(tune_step)),
                        .labels = new_names("a label of this song", g_free)};
    g_ptr_array_add(score->songs, song);
    if (score->songs->len > MAX_TRACKS)
        tune_fail(in, "no soundtrack holds more than %d songs and effects; split the file", MAX_TRACKS);
    if (keyword == SONG || keyword == EFFECT)
        song->name = g_strdup(tune_word(in));
    if (song->name && !*song->name)
        tune_fail_expecting(in, "a name", "");
    tune_read_source(score, NULL, song);
    if (!song->source.path)
        tune_read_flow(score, song);
}

// Starts at the keyword.
static void read_definition(tune_score *score, int keyword) {
    tune_word(&score->in);
    switch (keyword) {
    case TITLE:
    case AUTHOR:
    case COPYRIGHT: ct_set_text(&score->credits[keyword], tune_word(&score->in)); break;
    case CONSOLE: tune_read_console(score); break;
    case OPTION: read_option(score); break;
    case ENVELOPE: tune_read_envelope(score); break;
    case WAVE: tune_read_wave(score); break;
    case PATCH: tune_read_patch(score); break;
    case SAMPLE: tune_read_sample(score); break;
    case INSTRUMENT: tune_read_instrument(score); break;
    case PATTERN: read_pattern(score); break;
    default: read_song(score, keyword);
    }
    tune_end_line(&score->in);
}

// ---- The passes ----

static bool is_header(int keyword) {
    return keyword >= TITLE && keyword <= OPTION;
}

// A pattern is a stretch if its line goes on after its name.
static bool is_stretch(tune_lexer *in, int keyword) {
    if (keyword != PATTERN)
        return false;
    tune_place before = in->at;
    tune_word(in);
    tune_word(in);
    bool goes_on = !tune_line_ended(in);
    in->at = before;
    return goes_on;
}

bool tune_read_preamble(tune_score *score) {
    tune_lexer *in = &score->in;
    if (!tune_accept(in, "tune"))
        return tune_fail(in, "a score starts with its version; add the line: tune %d", TUNE_VERSION);
    if (tune_number(in, tune_word(in), "the format's version", 1, G_MAXINT16) > TUNE_VERSION)
        tune_fail(in, "this release reads scores up to version %d; get a newer cartune", TUNE_VERSION);
    tune_end_line(in);
    score->start = in->at;
    tune_check_size(in);
    while (tune_next_line(in))
        if (is_header(peek_keyword(in)))
            read_definition(score, peek_keyword(in));
    // The stretches come after the options, which may bear on how they are imported.
    for (in->at = score->start; tune_next_line(in);)
        if (is_stretch(in, peek_keyword(in)))
            read_definition(score, PATTERN);
    return !in->failed;
}

// A pass is named by its keyword: that of SAMPLE also takes the kinds before it, and that of SONG those
// after. A line that no definition takes is the file's timing, or else a mistake, in the pass of the keyword
// above it.
static void read_pass(tune_score *score, int pass) {
    tune_lexer *in = &score->in;
    int above = TITLE;
    bool takes_timing = true;
    for (in->at = score->start; tune_next_line(in);) {
        int keyword = peek_keyword(in);
        above = keyword == TUNE_NONE ? above : keyword;
        takes_timing &= keyword < PATTERN;
        if (CLAMP(above, SAMPLE, SONG) != pass || is_header(keyword) || is_stretch(in, keyword))
            continue;
        if (keyword != TUNE_NONE) {
            read_definition(score, keyword);
            continue;
        }
        tune_word(in);
        if (!takes_timing || !tune_read_timing(score, &score->timing))
            tune_fail_statement(score, false);
        tune_end_line(in);
    }
}

bool tune_read_definitions(tune_score *score) {
    for (int pass = SAMPLE; pass <= SONG; pass++)
        read_pass(score, pass);
    tune_link_effects(score);
    if (!score->songs->len)
        tune_fail_at(&score->in, score->start,
                     "the score has no song or effect; add one, such as: song Title");
    return !score->in.failed;
}
