// Changed bytes seldom leave a text well formed, so most changes to one are by the word or the line.
#include "fuzz.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    size_t from, to;
} span;

static size_t below(GRand *random, size_t count) {
    return g_rand_int_range(random, 0, (int)count);
}

static bool is_in_word(char letter) {
    return g_ascii_isalnum(letter) || letter == '-' || letter == '#';
}

static bool is_in_number(char letter) {
    return g_ascii_isdigit(letter);
}

static bool is_in_line(char letter) {
    return letter != '\n';
}

// The run of such letters at or after a random place; it is empty if there is none.
static span pick(GRand *random, const GString *text, bool (*belongs)(char)) {
    size_t at = below(random, text->len);
    while (at < text->len && !belongs(text->str[at]))
        at++;
    span run = {at, at};
    while (run.from && belongs(text->str[run.from - 1]))
        run.from--;
    while (run.to < text->len && belongs(text->str[run.to]))
        run.to++;
    return run;
}

// Small, or next to a power of two.
static char *awkward_number(GRand *random) {
    static const int powers[] = {4, 5, 6, 7, 8, 10, 11, 12, 15, 16, 24, 31, 32, 62};
    gint64 number = below(random, 2) ? (gint64)below(random, 18)
                                     : ((gint64)1 << powers[below(random, G_N_ELEMENTS(powers))]) - 1 +
                                           (gint64)below(random, 2);
    return g_strdup_printf("%" G_GINT64_FORMAT, below(random, 8) ? number : -number);
}

static void change_text(GRand *random, GString *text) {
    enum { NUMBER, WORD, LINE, ADDED_LINE, DROPPED_LINE, KINDS };
    size_t kind = below(random, 3) ? below(random, KINDS) : NUMBER;
    static bool (*const belongs[KINDS])(char) = {is_in_number, is_in_word, is_in_line, is_in_line,
                                                 is_in_line};
    span old = pick(random, text, belongs[kind]), other = pick(random, text, belongs[kind]);
    size_t length = kind == DROPPED_LINE ? 0 : other.to - other.from;
    if (kind == ADDED_LINE)
        length++; // its line end comes with it
    g_autofree char *new =
        kind == NUMBER ? awkward_number(random) : g_strndup(text->str + other.from, length);
    g_string_erase(text, (gssize)old.from, kind == ADDED_LINE ? 0 : (gssize)(old.to - old.from));
    g_string_insert(text, (gssize)old.from, new);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    if (!size || seed % 3 == 0 || !g_utf8_validate((char *)bytes, (gssize)size, NULL))
        return LLVMFuzzerMutate(bytes, size, room);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((char *)bytes, (gssize)size);
    change_text(random, text);
    size = MIN(text->len, room);
    memcpy(bytes, text->str, size);
    return size;
}
