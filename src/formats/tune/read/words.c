#include "formats/tune/read/words.h"

#include "base/diag.h"

// Of a long line, only this much around the mistake is shown.
enum { SHOWN_BYTES = 80 };
enum { MAX_LINES = 1 << 20, MAX_WORDS = 1 << 23, MAX_WORD_BYTES = 1 << 16 };

static const char NO_BREAK_SPACE[] = "\xC2\xA0", BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool goes_on_with(const tn_reader *in, const char *text) {
    size_t length = strlen(text);
    return length <= (size_t)(in->size - in->at.offset) &&
           memcmp(in->text + in->at.offset, text, length) == 0;
}

static int char_at(const tn_reader *in, int offset) {
    return offset >= 0 && offset < in->size ? (unsigned char)in->text[offset] : '\n';
}

static bool ends_line(int c) {
    return c == '\n' || c == '\r';
}

// A comma is a space if one follows it.
static int space_bytes(const tn_reader *in) {
    int c = char_at(in, in->at.offset);
    if (c == ' ' || c == '\t' || (c == ',' && g_ascii_isspace(char_at(in, in->at.offset + 1))))
        return 1;
    return goes_on_with(in, NO_BREAK_SPACE) ? 2 : goes_on_with(in, BYTE_ORDER_MARK) ? 3 : 0;
}

static int skip_spaces(tn_reader *in) {
    for (int bytes = 0; (bytes = space_bytes(in));)
        in->at.offset += bytes;
    return char_at(in, in->at.offset);
}

void tn_reader_init(tn_reader *in, const char *file, const char *text, int size, ct_diags *diags) {
    *in = (tn_reader){file, text, size, diags, .at = {0, 1}, .place = {0, 1}, .word = g_string_new(NULL)};
    if (tn_line_ended(in))
        tn_next_line(in);
}

void tn_reader_clear(tn_reader *in) {
    if (in->word)
        g_string_free(g_steal_pointer(&in->word), true);
}

bool tn_line_ended(tn_reader *in) {
    int c = skip_spaces(in);
    return in->failed || ends_line(c) || c == '#';
}

bool tn_next_line(tn_reader *in) {
    do {
        while (!ends_line(char_at(in, in->at.offset)))
            in->at.offset++;
        if (in->failed || in->at.offset >= in->size)
            return false;
        in->at = (tn_place){in->at.offset + 1 + goes_on_with(in, "\r\n"), in->at.line + 1};
    } while (tn_line_ended(in));
    return true;
}

// A quote within quotes is doubled.
static void take_quoted(tn_reader *in) {
    for (in->at.offset++; !ends_line(char_at(in, in->at.offset)); in->at.offset++) {
        if (char_at(in, in->at.offset) == '"' && char_at(in, ++in->at.offset) != '"')
            return;
        g_string_append_c(in->word, in->text[in->at.offset]);
    }
    tn_fail_at(in, in->place, "this quote is never closed; end the text with \"");
}

// Spaces around = do not part a word.
static void take_plain(tn_reader *in) {
    for (int c = 0; !ends_line(c = char_at(in, in->at.offset)) && !(c && strchr("|{}", c)); in->at.offset++) {
        if (space_bytes(in)) {
            c = skip_spaces(in);
            if (tn_line_ended(in) || strchr("|{}", c) ||
                (c != '=' && in->word->str[in->word->len - 1] != '='))
                return;
        }
        g_string_append_c(in->word, (char)c);
    }
}

const char *tn_word(tn_reader *in) {
    bool ended = tn_line_ended(in);
    int c = char_at(in, in->at.offset);
    g_string_truncate(in->word, 0);
    in->place = in->at;
    in->quoted = !ended && c == '"';
    if (in->quoted)
        take_quoted(in);
    else if (!ended && c && strchr("|{}", c))
        g_string_append_c(in->word, in->text[in->at.offset++]);
    else if (!ended)
        take_plain(in);
    if (in->word->len > MAX_WORD_BYTES)
        tn_fail_at(in, in->place, "this word is longer than %d bytes; shorten it", MAX_WORD_BYTES);
    else if (!g_utf8_validate_len(in->word->str, in->word->len, NULL))
        tn_fail_at(in, in->place, "this is not UTF-8 text; save the file as UTF-8");
    else if (strchr(in->word->str, '\033'))
        tn_fail_at(in, in->place, "this holds a terminal's colour codes; save the text without them");
    else if (!in->quoted && (g_str_has_prefix(in->word->str, "\u201C") ||
                             g_str_has_prefix(in->word->str, "\u201E") || c == '\''))
        tn_fail_at(in, in->place, "text goes between straight double quotes; write \"");
    return g_string_truncate(in->word, in->failed ? 0 : in->word->len)->str;
}

bool tn_check_size(tn_reader *in) {
    tn_place start = in->at;
    int words = 0;
    do {
        for (; words <= MAX_WORDS && !tn_line_ended(in); words++)
            while (!ends_line(char_at(in, ++in->at.offset)) && !space_bytes(in) &&
                   char_at(in, in->at.offset) != '|') {
            }
    } while (words <= MAX_WORDS && in->at.line <= MAX_LINES && tn_next_line(in));
    if (words > MAX_WORDS || in->at.line > MAX_LINES)
        tn_fail_at(in, in->at, "the file passes %d lines or %d words here; split it, or use repeats",
                   MAX_LINES, MAX_WORDS);
    in->at = start;
    return !in->failed;
}

void tn_unread(tn_reader *in) {
    in->at = in->place;
}

bool tn_accept(tn_reader *in, const char *word) {
    bool found = g_ascii_strcasecmp(tn_word(in), word) == 0 && !in->quoted;
    if (!found)
        tn_unread(in);
    return found;
}

void tn_end_line(tn_reader *in) {
    if (!tn_line_ended(in))
        tn_fail_expecting(in,
                          "the end of the line (a comment starts with #, and text with spaces needs quotes)",
                          tn_word(in));
}

static char *printable(const char *text, int size) {
    char *valid = g_utf8_make_valid(text, size);
    for (char *c = valid; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\t')
            *c = '?';
    return valid;
}

static void append_excerpt(GString *out, const tn_reader *in, int start, int offset) {
    int end = offset;
    while (end < offset + SHOWN_BYTES && !ends_line(char_at(in, end)))
        end++;
    start = MAX(start, offset - SHOWN_BYTES);
    g_autofree char *before = printable(in->text + start, offset - start),
                    *after = printable(in->text + offset, end - offset);
    g_string_append_printf(out, "\n    %s%s\n    ", before, after);
    for (const char *c = before; *c; c = g_utf8_next_char(c))
        g_string_append(out, *c == '\t' ? "\t" : g_unichar_iswide(g_utf8_get_char(c)) ? "  " : " ");
    g_string_append_c(out, '^');
}

bool tn_fail_at(tn_reader *in, tn_place place, const char *format, ...) {
    if (in->failed)
        return false;
    in->failed = true;
    int start = place.offset, column = 1;
    for (; !ends_line(char_at(in, start - 1)); start--)
        column += (char_at(in, start - 1) & 0xC0) != 0x80;
    bool marked = start + 3 <= place.offset && memcmp(in->text + start, BYTE_ORDER_MARK, 3) == 0;
    va_list args;
    va_start(args, format);
    g_autofree char *problem = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *clean = printable(problem, -1),
                    *where = g_strdup_printf("%s:%d:%d", in->file, place.line, column - marked);
    g_autoptr(GString) message = g_string_new(clean);
    append_excerpt(message, in, start + 3 * marked, place.offset);
    ct_diags_set_file(in->diags, where);
    return ct_error(in->diags, "%s", message->str);
}

bool tn_fail_expecting(tn_reader *in, const char *what, const char *found) {
    if (!*found)
        return tn_fail_at(in, in->place, "expected %s here", what);
    return tn_fail_at(in, in->place, "expected %s, found \"%.40s\"", what, found);
}

bool tn_is_number(const char *text) {
    text += *text == '-' || *text == '+';
    return g_ascii_isdigit(*text) || *text == '$';
}

int tn_number(tn_reader *in, const char *text, const char *what, int low, int high) {
    const char *digits = text + (*text == '-' || *text == '+');
    guint64 size = 0;
    bool read = g_ascii_string_to_unsigned(digits + (*digits == '$'), *digits == '$' ? 16 : 10, 0, G_MAXINT,
                                           &size, NULL);
    int value = *text == '-' ? -(int)size : (int)size;
    if (read && value >= low && value <= high)
        return value;
    g_autofree char *range = g_strdup_printf("%s from %d to %d", what, low, high);
    tn_fail_expecting(in, range, text);
    return low;
}

int tn_choice(tn_reader *in, const char *text, const char *what, const char *const *choices) {
    int chosen = ct_find_word(text, choices);
    g_autofree char *hint =
        chosen < 0 ? ct_suggest(text, choices, "check its spelling, and that it is defined") : NULL;
    if (hint && *text)
        tn_fail_at(in, in->place, "\"%.40s\" is not %s; %s", text, what, hint);
    else if (hint)
        tn_fail_expecting(in, what, text);
    return chosen;
}

const char *tn_split_setting(tn_reader *in) {
    char *sign = in->quoted ? NULL : strchr(in->word->str, '=');
    if (sign)
        *sign = 0;
    return sign ? sign + 1 : NULL;
}
