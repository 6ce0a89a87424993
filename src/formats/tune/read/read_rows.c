// Envelopes, instruments and rows.
#include "formats/tune/read/chip.h"

#include "base/diag.h"

enum { MAX_ENVELOPE_VALUES = 1 << 16, MAX_VALUE = 4095, MAX_DURATION = 65535, MAX_EVENTS = 256 };

// run = value ["*" count] | value ".." value ["/" step]
static void read_run(tn_reader *in, tn_envelope *envelope, char *run) {
    char *times = strchr(run, '*'), *range = times ? NULL : strstr(run, ".."),
         *slash = range ? strchr(range, '/') : NULL;
    g_autofree char *first_text = g_strndup(run, times   ? (size_t)(times - run)
                                                 : range ? (size_t)(range - run)
                                                         : strlen(run));
    g_autofree char *last_text = range ? g_strndup(range + 2, strcspn(range + 2, "/")) : NULL;
    int first = tn_number(in, first_text, "a value", -MAX_VALUE, MAX_VALUE);
    int last = range ? tn_number(in, last_text, "a value", -MAX_VALUE, MAX_VALUE) : first;
    int step = slash ? tn_number(in, slash + 1, "a step", 1, 2 * MAX_VALUE) : 1;
    int count =
        times ? tn_number(in, times + 1, "a count", 1, MAX_ENVELOPE_VALUES) : ABS(last - first) / step + 1;
    if (envelope->values->len + count > MAX_ENVELOPE_VALUES)
        tn_fail_at(in, in->place, "the envelope has more than %d values; shorten it, or give it a loop",
                   MAX_ENVELOPE_VALUES);
    for (int i = 0; !in->failed && i < count; i++) {
        int16_t value = (int16_t)(first + (times ? 0 : last < first ? -step : step) * i);
        g_array_append_val(envelope->values, value);
        envelope->lowest = MIN(envelope->lowest, value);
        envelope->highest = MAX(envelope->highest, value);
    }
}

// envelope = run* ["|" run+], over any number of lines
void tn_read_envelope(tn_score *score, tn_envelope *envelope) {
    tn_reader *in = &score->in;
    tn_place place = in->place;
    *envelope = (tn_envelope){envelope->values, TN_NONE, G_MAXINT, G_MININT};
    while (!tn_line_ended(in) || tn_next_data_line(score)) {
        if (tn_accept(in, "|") && envelope->loop == TN_NONE)
            envelope->loop = (int)envelope->values->len;
        else if (g_str_equal(in->word->str, "|"))
            tn_fail_at(in, in->place, "an envelope has only one loop; drop this |");
        else if (tn_is_number(tn_word(in)))
            read_run(in, envelope, in->word->str);
        else if (!g_ascii_isalpha(*in->word->str))
            tn_fail_expecting(in, "a value such as 8, 8*3 or 9..4, without spaces", in->word->str);
        else
            tn_fail_statement(score, (const char *[]){NULL});
    }
    if (MAX(envelope->loop, 0) == (int)envelope->values->len)
        tn_fail_at(in, place, "the envelope%s has no values; list one for each tick, such as 15 12 8*3 0",
                   envelope->loop < 0 ? "" : "'s loop");
    envelope->loop = envelope->loop == TN_NONE ? (int)envelope->values->len - 1 : envelope->loop;
}

static void add(tn_reader *in, GArray *events, tn_act act, int voice, int value) {
    g_array_append_vals(events, &(tn_event){act, voice, 0, value, in->place}, 1);
}

// An instrument is gone through for each note, and a pattern's first row for each "play".
static void check_events(tn_reader *in, guint count, const char *what) {
    if (count > MAX_EVENTS)
        tn_fail_at(in, in->place, "%s has at most %d settings; drop those that later ones undo", what,
                   MAX_EVENTS);
}

void tn_read_instrument(tn_score *score, GArray *events) {
    tn_reader *in = &score->in;
    while (!tn_line_ended(in) || tn_next_data_line(score)) {
        tn_word(in);
        const char *value = tn_split_setting(in);
        if (value)
            tn_read_setting(score, events, (1 << score->chip->voices) - 1, value);
        else
            tn_fail_statement(score, (const char *[]){NULL});
        check_events(in, events->len, "an instrument");
    }
}

// note = letter ["-" | "#" | "b"] octave
int tn_note_number(const char *word) {
    static const char letters[] = "C D EF G A B";
    const char *letter = g_ascii_isalpha(*word) ? strchr(letters, g_ascii_toupper(*word)) : NULL;
    if (!letter || !word[1])
        return TN_NONE;
    int accidental = word[1] == '#' ? 1 : g_ascii_tolower(word[1]) == 'b' ? -1 : 0;
    const char *octave = word + 1 + (accidental || word[1] == '-');
    return g_ascii_isdigit(*octave) && !octave[1]
               ? MAX((*octave - '0') * 12 + (int)(letter - letters) + accidental, 0)
               : TN_NONE;
}

static void read_sound(tn_score *score, GArray *events, int voice, const char *word) {
    tn_reader *in = &score->in;
    const tn_chip *chip = score->chip;
    bool pitched = chip->pitched_voices >> voice & 1;
    int pitch = 0;
    if (chip->sample_voices >> voice & 1)
        add(in, events, TN_SAMPLE, voice, tn_find(in, &score->samples, word));
    else if (chip->read_pitch && chip->read_pitch(in, voice, word, &pitch))
        add(in, events, TN_PITCH, voice, pitch);
    else if (tn_is_number(word))
        add(in, events, TN_PITCH, voice,
            tn_number(in, word, pitched ? "a period" : "the noise's pitch", 0, chip->top_pitches[voice]));
    else if (pitched && tn_note_number(word) != TN_NONE)
        add(in, events, TN_NOTE, voice, tn_note_number(word));
    else if (tn_lookup(&score->instruments, word) != TN_NONE)
        tn_fail_at(in, in->place, "an instrument needs its sign; did you mean \"@%s\"?", word);
    else {
        g_autofree char *hint = ct_suggest(word, (const char *[]){"cut", "rest", "tie", "restart", NULL}, "");
        tn_fail_at(in, in->place, "\"%.40s\" is not %s, a setting such as vol=12, or an @instrument; %s",
                   word,
                   chip->unknown_pitch_hints[voice] ? chip->unknown_pitch_hints[voice] : "a note such as C#4",
                   *hint == 'd' ? hint : "a comment starts with #");
    }
}

// An instrument goes first, so that the cell's own settings win over it.
static void read_cell(tn_score *score, GArray *events, int voice) {
    static const char *const words[] = {"---", "cut", "rest", "tie", "restart", ".", "...", NULL};
    static const tn_act acts[] = {TN_CUT, TN_CUT, TN_REST, TN_TIE, TN_RESTART};
    tn_reader *in = &score->in;
    guint start = events->len;
    for (int sounds = 0; !tn_line_ended(in) && !tn_accept(in, "|");) {
        if (tn_accept(in, "==="))
            tn_fail_at(in, in->place,
                       "a score's envelopes have no release; write --- or rest, or set another shape here");
        const char *word = tn_word(in), *value = tn_split_setting(in);
        int known = ct_find_word(word, words);
        if (value)
            tn_read_setting(score, events, 1 << voice, value);
        else if (*word == '@')
            g_array_insert_vals(
                events, start,
                &(tn_event){TN_INSTRUMENT, voice, 0, tn_find(in, &score->instruments, word + 1), in->place},
                1);
        else if (known < 0)
            read_sound(score, events, voice, word);
        else if (known < (int)G_N_ELEMENTS(acts))
            add(in, events, acts[known], voice, 0);
        if (!value && *word != '@' && known <= ct_find_word("rest", words) && sounds++)
            tn_fail_at(in, in->place,
                       "a cell has one note, cut or rest, and this is its second; put a | before it, or a "
                       "setting's name");
        check_events(in, events->len - start, "a cell");
    }
}

// head = [duration ["t"]] (key "=" number)*;  returns the wait that ends the row.
static tn_event read_head(tn_score *score, GArray *events) {
    tn_reader *in = &score->in;
    const tn_setting_name *own = &score->chip->row_setting;
    // In the order of their acts. The second and the last can be off.
    const char *const keys[] = {"speed", "tempo", "cue", own->name, NULL};
    const int limits[][2] = {
        {1, TN_MAX_SPEED}, {TN_MIN_TEMPO, TN_MAX_TEMPO}, {1, UINT8_MAX}, {own->low, own->high}};
    tn_event wait = {TN_WAIT_ROWS, .value = 1, .place = in->at};
    for (bool first = true; !tn_line_ended(in) && !tn_accept(in, "|"); first = false) {
        tn_word(in);
        const char *value = tn_split_setting(in);
        int key = value ? tn_choice(in, in->word->str,
                                    "a setting of the whole row (a voice's go after its |)", keys)
                        : -1;
        if (key >= 0)
            add(in, events, TN_ROW_SPEED + key, 0,
                g_ascii_strcasecmp(value, "off") == 0 && key % 2
                    ? 0
                    : tn_number(in, value, keys[key], limits[key][0], limits[key][1]));
        if (value)
            continue;
        if (!first)
            tn_fail_expecting(in, "a | before the first voice", in->word->str);
        wait.act = in->word->len && g_ascii_tolower(in->word->str[in->word->len - 1]) == 't' ? TN_WAIT_TICKS
                                                                                             : TN_WAIT_ROWS;
        wait.value =
            tn_number(in, g_string_truncate(in->word, in->word->len - (wait.act == TN_WAIT_TICKS))->str,
                      "a duration", 1, MAX_DURATION);
    }
    return wait;
}

// A row starts with a |, a duration that no colon follows, or a setting.
bool tn_at_row(tn_reader *in) {
    const char *word = tn_word(in);
    tn_unread(in);
    return *word == '|' || strchr(word, '=') || (tn_is_number(word) && !strchr(word, ':'));
}

static bool next_row(tn_reader *in) {
    tn_place before = in->at;
    bool found = tn_next_inner_line(in) && tn_at_row(in);
    in->at = found ? in->at : before;
    return found;
}

static bool label_follows(tn_reader *in) {
    tn_place before = in->at;
    bool found =
        tn_next_inner_line(in) && (g_str_has_suffix(tn_word(in), ":") ||
                                   ct_find_word(in->word->str, (const char *[]){"repeat", NULL}) >= 0);
    in->at = before;
    return found;
}

tn_columns tn_read_columns(tn_score *score, bool in_flow) {
    tn_reader *in = &score->in;
    tn_columns columns = {0};
    tn_place place = in->place;
    for (int seen = 0; !tn_line_ended(in);) {
        if (tn_accept(in, "|"))
            continue;
        int voice = tn_read_voice(score);
        if (voice >= 0 && seen >> voice & 1)
            tn_fail_at(in, in->place, "%s already has a column; drop one", score->chip->voice_names[voice]);
        if (voice < 0 || in->failed)
            break;
        seen |= 1 << voice;
        columns.voices[columns.count++] = voice;
    }
    if (!next_row(in) && !(in_flow && label_follows(in)))
        tn_fail_at(in, place, "there are no rows after this; add one, such as 4 | C-4");
    return columns;
}

void tn_read_rows(tn_score *score, tn_pattern *pattern, tn_columns columns) {
    tn_reader *in = &score->in;
    pattern->events = g_array_new(false, false, sizeof(tn_event));
    do {
        guint start = pattern->events->len;
        tn_event wait = read_head(score, pattern->events);
        check_events(in, pattern->events->len - start, "a row");
        for (int column = 0; column < columns.count; column++)
            read_cell(score, pattern->events, columns.voices[column]);
        if (!tn_line_ended(in))
            tn_fail_at(
                in, in->at,
                "the row has more than the %d cells that \"rows\" names; add a voice there, or drop a |",
                columns.count);
        g_array_append_val(pattern->events, wait);
    } while (next_row(in));
}
