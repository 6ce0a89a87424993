// Parses what makes the sound: envelopes, settings, instruments and rows.
#include "formats/tune/read/chip_reader.h"

#include <math.h>

enum {
    MAX_ENVELOPE_VALUES = 1 << 16,
    MAX_ENVELOPE_TOTAL = 1 << 24,
    MAX_DURATION = 65535,
    MAX_SETTINGS = 256
};
// An envelope's values go so far either way, or as far as the console's pitches if those are wider.
enum { USUAL_VALUE_LIMIT = 4095 };

// ---- Envelopes ----

// Ends the text at a separator and returns what follows that, or NULL if it has none.
static char *split(char *text, const char *separator) {
    char *found = strstr(text, separator);
    if (!found)
        return NULL;
    *found = 0;
    return found + strlen(separator);
}

// run = value ["*" count] | value ".." value ["/" step]
void tune_read_run(tune_lexer *in, tune_envelope *envelope, char *run, int limit) {
    char *times = split(run, "*"), *end = times ? NULL : split(run, "..");
    int value = tune_number(in, run, "a value", -limit, limit), step = 0;
    int count = times ? tune_number(in, times, "a count", 1, MAX_ENVELOPE_VALUES) : 1;
    if (end) {
        char *stride = split(end, "/");
        int last = tune_number(in, end, "a value", -limit, limit);
        step = stride ? tune_number(in, stride, "a step", 1, 2 * limit) : 1;
        count = ABS(last - value) / step + 1;
        step = last < value ? -step : step;
    }
    if (envelope->values->len + count > MAX_ENVELOPE_VALUES)
        tune_fail(in, "the envelope has more than %d values; shorten it, or give it a loop",
                  MAX_ENVELOPE_VALUES);
    for (int i = 0; !in->failed && i < count; i++, value += step) {
        g_array_append_val(envelope->values, value);
        envelope->lowest = MIN(envelope->lowest, value);
        envelope->highest = MAX(envelope->highest, value);
    }
}

// envelope = run* ["|" run+], over any number of lines
void tune_read_envelope(tune_score *score) {
    tune_lexer *in = &score->in;
    tune_envelope *envelope = g_new(tune_envelope, 1);
    *envelope = (tune_envelope){g_array_new(false, false, sizeof(int)), TUNE_NONE, G_MAXINT, G_MININT};
    tune_define(in, &score->envelopes, tune_word(in), envelope);
    tune_place place = in->place;
    while (tune_has_more_data(score)) {
        const char *word = tune_word(in);
        if (tune_is(word, "|") && !in->quoted && envelope->loop == TUNE_NONE)
            envelope->loop = (int)envelope->values->len;
        else if (tune_is(word, "|"))
            tune_fail(in, "an envelope has only one loop; drop this |");
        else if (tune_is_number(word))
            tune_read_run(in, envelope, in->word->str, MAX(USUAL_VALUE_LIMIT, score->top_pitch));
        else if (!g_ascii_isalpha(*word))
            tune_fail_expecting(in, "a value such as 8, 8*3 or 9..4, without spaces", word);
        else
            tune_fail_statement(score, false);
    }
    int count = (int)envelope->values->len;
    if (!count || envelope->loop == count)
        tune_fail_at(in, place, "the envelope%s has no values; list one for each tick, such as 15 12 8*3 0",
                     envelope->loop == TUNE_NONE ? "" : "'s loop");
    if (envelope->loop == TUNE_NONE)
        envelope->loop = count - 1;
    score->envelope_values += count;
    if (score->envelope_values > MAX_ENVELOPE_TOTAL)
        tune_fail(in, "the envelopes have more than %d values in all; give them loops", MAX_ENVELOPE_TOTAL);
}

// ---- Settings: the last word is the key, and `text` the value ----

static int read_envelope_name(tune_score *score, const tune_setting *setting, const char *text) {
    int number = tune_find(&score->in, &score->envelopes, text);
    if (number == TUNE_NONE)
        return 0;
    const tune_envelope *envelope = score->envelopes.items->pdata[number];
    if (envelope->lowest < setting->low || envelope->highest > setting->high)
        tune_fail(&score->in, "%s takes %d to %d, and \"%s\" goes from %d to %d; use another envelope",
                  setting->name, setting->low, setting->high, text, envelope->lowest, envelope->highest);
    return TUNE_FIRST_ENVELOPE + number;
}

static int read_slide(tune_lexer *in, const tune_setting *setting, const char *text) {
    char *end = NULL;
    double slide = g_ascii_strtod(text, &end);
    if (!*end && end != text && fabs(slide) <= setting->high)
        return (int)lround(slide * TUNE_SLIDE_PARTS);
    g_autofree char *what = g_strdup_printf("a slide such as 3 or -0.25, up to %d either way", setting->high);
    tune_fail_expecting(in, what, text);
    return 0;
}

static int read_value(tune_score *score, const ct_chip *chip, const tune_setting *setting, const char *text) {
    tune_lexer *in = &score->in;
    int slot = setting->slot;
    bool takes_envelope = slot < TUNE_ENVELOPE_SLOTS;
    if (setting->usual && tune_is(text, "off"))
        return setting->usual;
    if (slot != TUNE_ONCE && tune_is(text, "off"))
        return slot == TUNE_SHAPE || slot == TUNE_VOLUME ? setting->high : chip->score_reader->defaults[slot];
    if ((setting->read || setting->words) &&
        !(takes_envelope && (tune_is_number(text) || tune_lookup(&score->envelopes, text) != TUNE_NONE)))
        return setting->read ? setting->read(score, setting, text)
                             : tune_choice(in, text, setting->what, setting->words);
    if (takes_envelope && *text && !tune_is_number(text))
        return read_envelope_name(score, setting, text);
    if (slot == TUNE_SLIDE)
        return read_slide(in, setting, text);
    if (slot == TUNE_PATCH)
        return tune_read_patch_setting(score, setting, text);
    if ((takes_envelope || slot == TUNE_VOLUME) && (strchr(text, ',') || strstr(text, "..")))
        tune_fail(in,
                  "a value for each tick takes an envelope: define one, such as \"envelope fall 15..0\", "
                  "and name it in %s=",
                  takes_envelope ? setting->name : "shape");
    return tune_number(in, text, setting->name, setting->low, setting->high);
}

// The first entry with this name that any of the channels has, or NULL. An instrument cannot hold a
// TUNE_ONCE.
static const tune_setting *find_setting(const ct_chip *chip, uint32_t channels, const char *name,
                                        bool in_cell) {
    for (const tune_setting *setting = chip->score_reader->settings; setting->name; setting++)
        if (setting->channels & channels && (in_cell || setting->slot != TUNE_ONCE) &&
            tune_is(name, setting->name))
            return setting;
    return NULL;
}

// It has no name if the console has none.
static const tune_setting *own_row_setting(const tune_score *score) {
    const ct_chip *const *chip = score->chips;
    while (chip[1] && !(*chip)->score_reader->row_setting.name)
        chip++;
    return &(*chip)->score_reader->row_setting;
}

// `voice` is TUNE_NONE in an instrument.
static void fail_setting(tune_score *score, int voice) {
    tune_lexer *in = &score->in;
    const char *key = in->word->str;
    if (ct_find_word(key, TUNE_WORDS("speed", "tempo", "cue", own_row_setting(score)->name)) >= 0)
        tune_fail(in, "this is for the whole row; move it before the row's first |");
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const ct_chip *const *chip = score->chips; *chip; chip++) {
        for (const tune_setting *setting = (*chip)->score_reader->settings; setting->name; setting++) {
            bool applies = setting->slot != TUNE_ONCE;
            if (voice != TUNE_NONE)
                applies = *chip == score->voices[voice].chip &&
                          tune_has(setting->channels, score->voices[voice].channel);
            if (applies && !g_ptr_array_find_with_equal_func(names, setting->name, g_str_equal, NULL))
                g_ptr_array_add(names, (void *)setting->name);
        }
    }
    g_autofree char *hint = ct_suggest(key, (const char *const *)names->pdata,
                                       names->len ? "the manual lists them" : "it has none");
    tune_fail(in, "\"%.40s\" is not a setting of %s; %s", key,
              voice == TUNE_NONE ? "any voice" : score->voice_names[voice], hint);
}

// An instrument is gone through for each note, and a pattern's first row for each `play`, so both are kept
// short.
static void check_count(tune_lexer *in, guint settings, const char *what) {
    if (settings > MAX_SETTINGS)
        tune_fail(in, "%s has at most %d settings; drop those that later ones undo", what, MAX_SETTINGS);
}

// ---- Instruments ----

// Any voice may take an instrument, and voices differ in what a setting allows. So the value is read quietly
// by each voice's rule, or if the voice has none, by its chip's. It is a mistake here only if no rule allows
// it.
static void read_preset(tune_score *score, GArray *presets, const char *text) {
    tune_lexer *in = &score->in;
    const tune_setting *first = NULL, *last = NULL;
    bool is_valid = false;
    for (int number = 0; number < score->voice_count; number++) {
        ct_voice voice = score->voices[number];
        const tune_setting *setting = find_setting(voice.chip, 1U << voice.channel, in->word->str, false);
        setting = setting ? setting : find_setting(voice.chip, UINT32_MAX, in->word->str, false);
        if (!setting)
            continue;
        if (setting != last) {
            in->quiet = true;
            int value = read_value(score, voice.chip, setting, text);
            g_array_append_vals(presets, &(tune_preset){0, setting->slot, value, !in->failed}, 1);
            is_valid |= !in->failed;
            in->quiet = in->failed = false;
        }
        g_array_index(presets, tune_preset, presets->len - 1).voices |= 1U << number;
        first = first ? first : setting;
        last = setting;
    }
    if (!first)
        fail_setting(score, TUNE_NONE);
    else if (!is_valid) // reading it aloud reports the mistake; the chip matters only to `off`, which is none
        read_value(score, score->chips[0], first, text);
}

void tune_read_instrument(tune_score *score) {
    GArray *presets = g_array_new(false, false, sizeof(tune_preset));
    tune_define(&score->in, &score->instruments, tune_word(&score->in), presets);
    for (guint count = 1; tune_has_more_data(score); count++) {
        const char *value = tune_key_value(&score->in);
        if (value)
            read_preset(score, presets, value);
        else
            tune_fail_statement(score, false);
        check_count(&score->in, count, "an instrument");
    }
}

// ---- Rows ----

// note = letter ["-" | "#" | "b"] octave
int tune_note_number(const char *word) {
    static const char LETTERS[] = "C D EF G A B"; // each stands at its semitone
    const char *letter = g_ascii_isalpha(*word) ? strchr(LETTERS, g_ascii_toupper(*word)) : NULL;
    if (!letter || !word[1])
        return TUNE_NONE;
    int semitone = (int)(letter - LETTERS), sign = (unsigned char)g_ascii_tolower(word[1]);
    if (sign == '#' || sign == 'b')
        semitone += sign == '#' ? 1 : -1;
    const char *octave = strchr("-#b", sign) ? word + 2 : word + 1;
    return g_ascii_isdigit(*octave) && !octave[1] ? MAX((*octave - '0') * 12 + semitone, 0) : TUNE_NONE;
}

// Returns the event, which lasts until another is added.
static tune_event *add_event(const tune_lexer *in, GArray *events, tune_event_kind kind, int voice,
                             int value) {
    g_array_append_vals(events, &(tune_event){kind, voice, 0, value, in->place}, 1);
    return &g_array_index(events, tune_event, events->len - 1);
}

// sound = sample | pitch | note
static void read_sound(tune_score *score, GArray *events, int number, const char *word) {
    tune_lexer *in = &score->in;
    ct_voice voice = score->voices[number];
    const tune_chip_reader *rules = voice.chip->score_reader;
    const tune_channel *channel = &rules->channels[voice.channel];
    int pitch = rules->read_pitch ? rules->read_pitch(in, voice.channel, word) : TUNE_NONE;
    if (voice.chip->voices[voice.channel].plays_samples) {
        add_event(in, events, TUNE_SAMPLE, number, tune_find(in, &score->samples, word));
    } else if (pitch != TUNE_NONE) {
        add_event(in, events, TUNE_PITCH, number, pitch);
    } else if (tune_is_number(word)) {
        const char *what = rules->pitch_is_frequency ? "a pitch" : "a period";
        pitch =
            tune_number(in, word, channel->number_name ? channel->number_name : what, 0, channel->top_pitch);
        add_event(in, events, TUNE_PITCH, number, pitch);
    } else if (!channel->is_unpitched && tune_note_number(word) != TUNE_NONE) {
        add_event(in, events, TUNE_NOTE, number, tune_note_number(word));
    } else if (tune_lookup(&score->instruments, word) != TUNE_NONE) {
        tune_fail(in, "an instrument needs its sign; did you mean \"@%s\"?", word);
    } else {
        g_autofree char *hint = ct_suggest(word, TUNE_WORDS("cut", "rest", "tie", "restart"), "");
        tune_fail(in, "\"%.40s\" is not %s, a setting such as vol=12, or an @instrument; %s", word,
                  channel->sounds ? channel->sounds : "a note such as C#4",
                  g_str_has_prefix(hint, "did you mean") ? hint : "a comment starts with #");
    }
}

// cell = (key "=" value | "@" instrument | sound | one of WORDS)*, up to a | or the line's end
static void read_cell(tune_score *score, GArray *events, int voice) {
    enum { DASHES, CUT, REST, TIE, RESTART, BLANK };
    static const char *const WORDS[] = {"---", "cut", "rest", "tie", "restart", ".", "...", NULL};
    static const tune_event_kind KINDS[] = {TUNE_CUT, TUNE_CUT, TUNE_REST, TUNE_TIE, TUNE_RESTART};
    tune_lexer *in = &score->in;
    guint start = events->len;
    ct_voice played = score->voices[voice];
    int sounds = 0; // with cuts and rests
    while (!tune_line_ended(in) && !tune_accept(in, "|")) {
        if (tune_accept(in, "==="))
            tune_fail(in,
                      "a score's envelopes have no release; write --- or rest, or set another shape here");
        const char *value = tune_key_value(in), *word = in->word->str;
        int known = ct_find_word(word, WORDS);
        const tune_setting *setting =
            value ? find_setting(played.chip, 1U << played.channel, word, true) : NULL;
        if (setting) {
            add_event(in, events, TUNE_SET, voice, read_value(score, played.chip, setting, value))->slot =
                setting->slot;
        } else if (value) {
            fail_setting(score, voice);
        } else if (*word == '@') { // it goes first, so that the cell's own settings win over it
            int instrument = tune_find(in, &score->instruments, word + 1);
            g_array_insert_vals(events, start,
                                &(tune_event){TUNE_INSTRUMENT, voice, 0, instrument, in->place}, 1);
        } else if (known < 0) {
            read_sound(score, events, voice, word);
            sounds++;
        } else if (known < BLANK) {
            add_event(in, events, KINDS[known], voice, 0);
            sounds += known <= REST ? 1 : 0;
        }
        if (sounds > 1)
            tune_fail(in, "a cell has one note, cut or rest, and this is its second; put a | before it, or a "
                          "setting's name");
        check_count(in, events->len - start, "a cell");
    }
}

static void read_row_setting(tune_score *score, GArray *events, const char *text) {
    tune_lexer *in = &score->in;
    const tune_setting *own = own_row_setting(score);
    // Both are in the order of the events from TUNE_ROW_SPEED on.
    const char *const keys[] = {"speed", "tempo", "cue", own->name, NULL};
    const int ranges[][2] = {
        {1, TUNE_MAX_SPEED}, {TUNE_MIN_TEMPO, TUNE_MAX_TEMPO}, {1, UINT8_MAX}, {own->low, own->high}};
    int key = tune_choice(in, in->word->str, "a setting of the whole row (a voice's go after its |)", keys);
    if (key < 0)
        return;
    tune_event_kind kind = TUNE_ROW_SPEED + key;
    bool is_off = tune_is(text, "off") && (kind == TUNE_ROW_TEMPO || kind == TUNE_ROW_VALUE);
    add_event(in, events, kind, 0,
              is_off ? 0 : tune_number(in, text, keys[key], ranges[key][0], ranges[key][1]));
}

// head = [duration ["t"]] (key "=" number)*. Returns the wait that ends the row.
static tune_event read_head(tune_score *score, GArray *events) {
    tune_lexer *in = &score->in;
    tune_event wait = {TUNE_WAIT_ROWS, .value = 1, .place = in->at};
    for (bool is_first = true; !tune_line_ended(in) && !tune_accept(in, "|"); is_first = false) {
        const char *value = tune_key_value(in);
        GString *word = in->word;
        if (value) {
            read_row_setting(score, events, value);
            continue;
        }
        if (!is_first)
            tune_fail_expecting(in, "a | before the first voice", word->str);
        if (word->len && g_ascii_tolower(word->str[word->len - 1]) == 't') {
            wait.kind = TUNE_WAIT_TICKS;
            g_string_truncate(word, word->len - 1);
        }
        wait.value = tune_number(in, word->str, "a duration", 1, MAX_DURATION);
    }
    return wait;
}

// A row starts with a |, a setting or a duration. A number with a colon starts a case of a choice instead.
bool tune_at_row(tune_lexer *in) {
    const char *word = tune_peek(in);
    return *word == '|' || strchr(word, '=') || (tune_is_number(word) && !strchr(word, ':'));
}

// Moves to the next line only if it is a row.
static bool next_row(tune_lexer *in) {
    tune_place before = in->at;
    if (tune_next_inner_line(in) && tune_at_row(in))
        return true;
    in->at = before;
    return false;
}

static bool label_or_repeat_follows(tune_lexer *in) {
    tune_place before = in->at;
    const char *word = tune_next_inner_line(in) ? tune_word(in) : "";
    in->at = before;
    return g_str_has_suffix(word, ":") || tune_is(word, "repeat");
}

tune_columns tune_read_columns(tune_score *score, bool in_flow) {
    tune_lexer *in = &score->in;
    tune_columns columns = {0};
    tune_place place = in->place;
    for (uint32_t seen = 0; !tune_line_ended(in);) {
        if (tune_accept(in, "|"))
            continue;
        int voice = tune_read_voice(score);
        if (voice != TUNE_NONE && tune_has(seen, voice))
            tune_fail(in, "%s already has a column; drop one", score->voice_names[voice]);
        if (voice == TUNE_NONE || in->failed)
            break;
        seen |= 1U << voice;
        columns.voices[columns.count++] = voice;
    }
    if (!next_row(in) && !(in_flow && label_or_repeat_follows(in)))
        tune_fail_at(in, place, "there are no rows after this; add one, such as 4 | C-4");
    return columns;
}

// row = head ("|" cell)*
void tune_read_rows(tune_score *score, tune_pattern *pattern, const tune_columns *columns) {
    tune_lexer *in = &score->in;
    pattern->events = g_array_new(false, false, sizeof(tune_event));
    for (int column = 0; column < columns->count; column++)
        pattern->voices |= 1U << columns->voices[column];
    do {
        guint start = pattern->events->len;
        tune_event wait = read_head(score, pattern->events);
        check_count(in, pattern->events->len - start, "a row");
        for (int column = 0; column < columns->count; column++)
            read_cell(score, pattern->events, columns->voices[column]);
        if (!tune_line_ended(in))
            tune_fail_at(
                in, in->at,
                "the row has more than the %d cells that \"rows\" names; add a voice there, or drop a |",
                columns->count);
        g_array_append_val(pattern->events, wait);
    } while (next_row(in));
}
