#include "formats/famitracker/line.h"

#include "chips/apu/apu.h"

void ft_line_fail(ft_line *line, const char *format, ...) {
    if (line->problem)
        return;
    va_list args;
    va_start(args, format);
    line->problem = g_strdup_vprintf(format, args);
    va_end(args);
}

bool ft_line_ended(ft_line *line) {
    while (g_ascii_isspace(*line->at))
        line->at++;
    return !*line->at || line->problem;
}

static void take_quoted(ft_line *line) {
    for (line->at++; *line->at; line->at++) {
        if (*line->at == '"' && *++line->at != '"')
            return;
        g_string_append_c(line->word, *line->at);
    }
}

const char *ft_line_word(ft_line *line) {
    g_string_truncate(line->word, 0);
    if (ft_line_ended(line))
        return "";
    if (*line->at == '"')
        take_quoted(line);
    else
        while (*line->at && !g_ascii_isspace(*line->at))
            g_string_append_c(line->word, *line->at++);
    return line->word->str;
}

static void fail_expecting(ft_line *line, const char *what) {
    g_autofree char *start = g_strndup(line->word->str, 20);
    g_autofree char *found = g_strescape(start, NULL);
    if (*found)
        ft_line_fail(line, "expected %s, found \"%s\"", what, found);
    else
        ft_line_fail(line, "expected %s, found the end of the line", what);
}

void ft_line_colon(ft_line *line) {
    if (!g_str_equal(ft_line_word(line), ":"))
        fail_expecting(line, "a colon");
}

static int number(ft_line *line, const char *digits, int base, const char *what, int low, int high) {
    gint64 value = 0;
    if (g_ascii_string_to_signed(digits, base, low, high, &value, NULL))
        return (int)value;
    g_autofree char *range = base == 16 ? g_strdup_printf("%s (%X to %X)", what, low, high)
                                        : g_strdup_printf("%s (%d to %d)", what, low, high);
    fail_expecting(line, range);
    return low;
}

int ft_line_decimal(ft_line *line, const char *what, int low, int high) {
    return number(line, ft_line_word(line), 10, what, low, high);
}

int ft_line_hex(ft_line *line, const char *what, int high) {
    return number(line, ft_line_word(line), 16, what, 0, high);
}

// pitch = letter ("-" | "." | "#" | "+" | "b" | "f") octave; an accidental never changes the octave.
static int pitch_of(const char *word) {
    static const char letters[] = "C.D.EF.G.A.B";
    const char *letter = word[0] == '.' ? NULL : strchr(letters, g_ascii_toupper(word[0]));
    if (!letter || !strchr("-.#+bf", word[1]) || word[2] < '0' || word[2] > '7')
        return -1;
    int accidental = strchr("#+", word[1]) ? 1 : strchr("bf", word[1]) ? -1 : 0;
    return (word[2] - '0') * 12 + ((int)(letter - letters) + accidental + 12) % 12;
}

// note = "..." | "---" | "===" | "^-" digit | pitch; on the noise channel, hex_digit "-#" for a pitch.
static int note_of(const char *word, int channel) {
    if (strlen(word) != 3)
        return -1;
    if (g_str_equal(word, "..."))
        return FT_NO_NOTE;
    if (g_str_equal(word, "---"))
        return FT_CUT;
    if (g_str_equal(word, "==="))
        return FT_RELEASE;
    if (g_str_has_prefix(word, "^-") && word[2] >= '0' && word[2] < '0' + FT_ECHOES)
        return FT_ECHO + word[2] - '0';
    return channel == CT_NOISE ? g_ascii_xdigit_value(word[0]) : pitch_of(word);
}

// effect = "..." | letter hex_digit hex_digit
static ft_effect take_effect(ft_line *line) {
    const char *word = ft_line_word(line);
    if (g_str_equal(word, "..."))
        return (ft_effect){0};
    char letter = g_ascii_toupper(word[0]);
    if (strlen(word) != 3 || !strchr("012347ABCDEFGHIJKLMNOPQRSTVWXYZ=", letter)) {
        fail_expecting(line, "an effect such as 4A3, or ...");
        return (ft_effect){0};
    }
    return (ft_effect){letter, number(line, word + 1, 16, "an effect's value", 0, 0xFF)};
}

// cell = note (".." | "&&" | instrument) ("." | volume) effect[effect_columns]
ft_cell ft_line_cell(ft_line *line, int channel, int effect_columns) {
    ft_cell cell = FT_EMPTY_CELL;
    int note = note_of(ft_line_word(line), channel);
    if (note < 0)
        fail_expecting(line, channel == CT_NOISE ? "a noise note such as A-#" : "a note such as C#4");
    else
        cell.note = note;
    const char *word = ft_line_word(line);
    if (g_str_equal(word, "&&"))
        cell.instrument = FT_HOLD_INSTRUMENT;
    else if (!g_str_equal(word, ".."))
        cell.instrument = number(line, word, 16, "an instrument", 0, FT_MAX_INSTRUMENTS - 1);
    word = ft_line_word(line);
    if (!g_str_equal(word, "."))
        cell.volume = number(line, word, 16, "a volume", 0, 15);
    for (int column = 0; column < effect_columns; column++)
        cell.effects[column] = take_effect(line);
    return cell;
}
