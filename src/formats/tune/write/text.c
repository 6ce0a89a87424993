// What the writers of scores share: the one of rows, and the Mega Drive's of clips.
#include "formats/tune/write/score.h"

void ct_tune_quote(GString *out, const char *before, const char *text) {
    g_autoptr(GString) doubled = g_string_new(text);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s\"%s\"", before, doubled->str);
}

void ct_tune_write_credits(GString *out, const ct_soundtrack *soundtrack) {
    const char *credits[][2] = {{"title ", soundtrack->title},
                                {"author ", soundtrack->author},
                                {"copyright ", soundtrack->copyright}};
    for (size_t i = 0; i < G_N_ELEMENTS(credits); i++) {
        if (*credits[i][1]) {
            ct_tune_quote(out, credits[i][0], credits[i][1]);
            g_string_append_c(out, '\n');
        }
    }
}
