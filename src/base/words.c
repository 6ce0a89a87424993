// Words for messages: finds one among those that are allowed, suggests the one that was probably meant, and
// joins several into a list.
#include "base/diag.h"

enum { LONGEST = 64, MOST_LISTED = 16 };

int ct_find_word(const char *word, const char *const *choices) {
    for (int i = 0; choices[i]; i++)
        if (g_ascii_strcasecmp(word, choices[i]) == 0)
            return i;
    return -1;
}

// The fewest letters to add, drop, change or swap with a neighbour, to make `choice` of `word`. edits[i][j]
// is that count for their first i and j letters.
static int distance(const char *word, const char *choice) {
    g_autofree char *a = g_ascii_strdown(word, -1), *b = g_ascii_strdown(choice, -1);
    int rows = (int)strnlen(a, LONGEST), columns = (int)strnlen(b, LONGEST), edits[LONGEST + 1][LONGEST + 1];
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            edits[i][j] = i + j;
            if (!i || !j)
                continue;
            int add_or_drop = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            int keep_or_change = edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
            edits[i][j] = MIN(add_or_drop, keep_or_change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = MIN(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[rows][columns];
}

// A choice is near enough if it takes one edit, and one more for every four letters of the word.
char *ct_suggest(const char *word, const char *const *choices, const char *otherwise) {
    const char *nearest = NULL;
    int count = 0;
    for (int limit = 1 + (int)strnlen(word, LONGEST) / 4; choices[count]; count++) {
        int edits = distance(word, choices[count]);
        if (edits <= limit && edits < (int)strlen(choices[count])) {
            nearest = choices[count];
            limit = edits - 1;
        }
    }
    if (nearest)
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    if (!count || count > MOST_LISTED)
        return g_strdup(otherwise);
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return g_strconcat("it takes ", list, NULL);
}

char *ct_join_words(const GPtrArray *words, const char *last) {
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++) {
        const char *separator = i + 1 == words->len ? last : ", ";
        g_string_append_printf(list, "%s%s", i ? separator : "", (const char *)words->pdata[i]);
    }
    return g_string_free(list, false);
}

char *ct_join_bits(const char *const *names, int bits, const char *separator) {
    GString *list = g_string_new(NULL);
    for (int bit = 0; names[bit]; bit++)
        if (bits >> bit & 1)
            g_string_append_printf(list, "%s%s", list->len ? separator : "", names[bit]);
    return g_string_free(list, false);
}
