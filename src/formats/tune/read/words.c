// The lexer. A word is text in quotes, one of | { and }, or a run of other characters up to a space.
#include "formats/tune/read/words.h"

// Of a long line, a message shows only this much on each side of the mistake.
enum { SHOWN_BYTES = 80 };
enum { MAX_LINES = 1 << 20, MAX_WORDS = 1 << 23, MAX_WORD_BYTES = 1 << 16 };

static const char NO_BREAK_SPACE[] = "\xC2\xA0", BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

// The length of `wanted` if the file has it at this offset, and else 0.
static int match(const tune_lexer *in, int offset, const char *wanted) {
    int length = (int)strlen(wanted);
    return length <= in->size - offset && memcmp(in->text + offset, wanted, length) == 0 ? length : 0;
}

// Outside the text there are only line ends.
static int char_at(const tune_lexer *in, int offset) {
    return offset >= 0 && offset < in->size ? (unsigned char)in->text[offset] : '\n';
}

static bool ends_line(int c) {
    return c == '\n' || c == '\r';
}

static bool is_punctuation(int c) {
    return c == '|' || c == '{' || c == '}';
}

// The length of the space that comes next, or 0. A comma counts as a space if one follows it.
static int space_bytes(const tune_lexer *in) {
    int c = char_at(in, in->at.offset);
    if (c == ' ' || c == '\t' || (c == ',' && g_ascii_isspace(char_at(in, in->at.offset + 1))))
        return 1;
    return match(in, in->at.offset, NO_BREAK_SPACE) + match(in, in->at.offset, BYTE_ORDER_MARK);
}

// Returns the character after them.
static int skip_spaces(tune_lexer *in) {
    for (int bytes = space_bytes(in); bytes; bytes = space_bytes(in))
        in->at.offset += bytes;
    return char_at(in, in->at.offset);
}

tune_lexer tune_lexer_new(const char *file, ct_reader text, ct_diags *diags) {
    tune_lexer in = {file,
                     (const char *)text.bytes,
                     (int)text.size,
                     diags,
                     .quiet = !diags,
                     .at = {0, 1},
                     .place = {0, 1},
                     .word = g_string_new(NULL)};
    if (tune_line_ended(&in))
        tune_next_line(&in);
    return in;
}

void tune_lexer_clear(tune_lexer *in) {
    g_string_free(in->word, true);
}

bool tune_line_ended(tune_lexer *in) {
    int c = skip_spaces(in);
    return in->failed || ends_line(c) || c == '#';
}

bool tune_next_line(tune_lexer *in) {
    do {
        while (!ends_line(char_at(in, in->at.offset)))
            in->at.offset++;
        if (in->failed || in->at.offset >= in->size)
            return false;
        in->at.offset += match(in, in->at.offset, "\r\n") ? 2 : 1;
        in->at.line++;
    } while (tune_line_ended(in));
    return true;
}

// A quote within quotes is doubled.
static void take_quoted(tune_lexer *in) {
    for (in->at.offset++; !ends_line(char_at(in, in->at.offset)); in->at.offset++) {
        if (char_at(in, in->at.offset) == '"' && char_at(in, ++in->at.offset) != '"')
            return;
        g_string_append_c(in->word, in->text[in->at.offset]);
    }
    tune_fail(in, "this quote is never closed; end the text with \"");
}

// Spaces around = do not end a word, so "vol = 12" is one.
static void take_plain(tune_lexer *in) {
    for (int c = 0; !ends_line(c = char_at(in, in->at.offset)) && !is_punctuation(c); in->at.offset++) {
        if (space_bytes(in)) {
            c = skip_spaces(in);
            bool is_joined = c == '=' || g_str_has_suffix(in->word->str, "=");
            if (!is_joined || tune_line_ended(in) || !c || is_punctuation(c))
                return;
        }
        g_string_append_c(in->word, (char)c);
    }
}

const char *tune_word(tune_lexer *in) {
    bool ended = tune_line_ended(in);
    int c = char_at(in, in->at.offset);
    g_string_truncate(in->word, 0);
    in->place = in->at;
    in->quoted = !ended && c == '"';
    if (in->quoted)
        take_quoted(in);
    else if (!ended && is_punctuation(c))
        g_string_append_c(in->word, in->text[in->at.offset++]);
    else if (!ended)
        take_plain(in);
    const char *word = in->word->str;
    if (in->word->len > MAX_WORD_BYTES)
        tune_fail(in, "this word is longer than %d bytes; shorten it", MAX_WORD_BYTES);
    else if (!g_utf8_validate_len(word, in->word->len, NULL))
        tune_fail(in, "this is not UTF-8 text; save the file as UTF-8");
    else if (strchr(word, '\033'))
        tune_fail(in, "this holds a terminal's colour codes; save the text without them");
    else if (!in->quoted &&
             (c == '\'' || g_str_has_prefix(word, "\u201C") || g_str_has_prefix(word, "\u201E")))
        tune_fail(in, "text goes between straight double quotes; write \"");
    if (in->failed)
        g_string_truncate(in->word, 0);
    return word;
}

// The count of words is rough, since it knows nothing of quotes.
void tune_check_size(tune_lexer *in) {
    tune_place start = in->at;
    int words = 0;
    do {
        for (; words <= MAX_WORDS && !tune_line_ended(in); words++) {
            int c = 0;
            do
                c = char_at(in, ++in->at.offset);
            while (!ends_line(c) && c != '|' && !space_bytes(in));
        }
    } while (words <= MAX_WORDS && in->at.line <= MAX_LINES && tune_next_line(in));
    if (words > MAX_WORDS || in->at.line > MAX_LINES)
        tune_fail_at(in, in->at, "the file passes %d lines or %d words here; split it, or use repeats",
                     MAX_LINES, MAX_WORDS);
    in->at = start;
}

const char *tune_peek(tune_lexer *in) {
    const char *word = tune_word(in);
    in->at = in->place;
    return word;
}

bool tune_accept(tune_lexer *in, const char *word) {
    bool found = tune_is(tune_word(in), word) && !in->quoted;
    if (!found)
        in->at = in->place;
    return found;
}

const char *tune_key_value(tune_lexer *in) {
    char *sign = strchr(tune_word(in), '=');
    if (!sign || in->quoted)
        return NULL;
    *sign = 0;
    return sign + 1;
}

void tune_end_line(tune_lexer *in) {
    const char *what = "the end of the line (a comment starts with #, and text with spaces needs quotes)";
    if (!tune_line_ended(in))
        tune_fail_expecting(in, what, tune_word(in));
}

// A copy that is safe to show on a terminal.
static char *printable(const char *text, int size) {
    char *valid = g_utf8_make_valid(text, size);
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\t')
            *c = '?';
    return valid;
}

// Appends the line that begins at `start`, and below it a caret that points at `offset`.
static void append_excerpt(GString *out, const tune_lexer *in, int start, int offset) {
    int end = offset;
    while (end < offset + SHOWN_BYTES && !ends_line(char_at(in, end)))
        end++;
    start = MAX(start, offset - SHOWN_BYTES);
    g_autofree char *before = printable(in->text + start, offset - start);
    g_autofree char *after = printable(in->text + offset, end - offset);
    g_string_append_printf(out, "\n    %s%s\n    ", before, after);
    for (const char *c = before; *c; c = g_utf8_next_char(c)) {
        g_string_append_c(out, *c == '\t' ? '\t' : ' ');
        if (g_unichar_iswide(g_utf8_get_char(c)))
            g_string_append_c(out, ' ');
    }
    g_string_append_c(out, '^');
}

bool tune_fail_at(tune_lexer *in, tune_place place, const char *format, ...) {
    bool is_reported = !in->failed && !in->quiet;
    in->failed = true;
    if (!is_reported)
        return false;
    int start = place.offset, column = 1;
    while (!ends_line(char_at(in, start - 1)))
        start--;
    if (start + match(in, start, BYTE_ORDER_MARK) <= place.offset)
        start += match(in, start, BYTE_ORDER_MARK);
    for (int offset = start; offset < place.offset; offset++)
        if ((char_at(in, offset) & 0xC0) != 0x80) // the first byte of a character
            column++;
    va_list args;
    va_start(args, format);
    g_autofree char *problem = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *clean = printable(problem, -1);
    g_autofree char *where = g_strdup_printf("%s:%d:%d", in->file, place.line, column);
    g_autoptr(GString) message = g_string_new(clean);
    append_excerpt(message, in, start, place.offset);
    ct_diags_set_file(in->diags, where);
    return ct_error(in->diags, "%s", message->str);
}

bool tune_fail_expecting(tune_lexer *in, const char *what, const char *found) {
    if (!*found)
        return tune_fail(in, "expected %s here", what);
    return tune_fail(in, "expected %s, found \"%.40s\"", what, found);
}

static const char *skip_sign(const char *text) {
    return *text == '-' || *text == '+' ? text + 1 : text;
}

bool tune_is_number(const char *text) {
    return g_ascii_isdigit(*skip_sign(text)) || *skip_sign(text) == '$';
}

int tune_number(tune_lexer *in, const char *text, const char *what, int low, int high) {
    const char *digits = skip_sign(text);
    bool is_hex = *digits == '$';
    guint64 size = 0;
    bool read =
        g_ascii_string_to_unsigned(is_hex ? digits + 1 : digits, is_hex ? 16 : 10, 0, G_MAXINT, &size, NULL);
    int value = *text == '-' ? -(int)size : (int)size;
    if (read && value >= low && value <= high)
        return value;
    g_autofree char *range = g_strdup_printf("%s from %d to %d", what, low, high);
    tune_fail_expecting(in, range, text);
    return low;
}

int tune_choice(tune_lexer *in, const char *text, const char *what, const char *const *choices) {
    int chosen = ct_find_word(text, choices);
    if (chosen < 0 && *text) {
        g_autofree char *hint = ct_suggest(text, choices, "check its spelling, and that it is defined");
        tune_fail(in, "\"%.40s\" is not %s; %s", text, what, hint);
    } else if (chosen < 0) {
        tune_fail_expecting(in, what, text);
    }
    return chosen;
}

void tune_hex(tune_lexer *in, const char *text, const char *what, GByteArray *bytes) {
    if (text[strspn(text, "0123456789ABCDEFabcdef")] || strlen(text) % 2)
        tune_fail_expecting(in, what, text);
    for (; !in->failed && *text; text += 2) {
        uint8_t byte = g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
        g_byte_array_append(bytes, &byte, 1);
    }
}
