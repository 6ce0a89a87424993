// Keeps a build from replacing a score that someone has worked on.
#include "cli/cli.h"

#include "import/tune/tune.h"

static char *seal_for(const char *text, size_t size) {
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)size);
    return g_strdup_printf("\n# " CT_MARK " (%.8s), which will not replace this file once it is edited.\n",
                           sum);
}

GBytes *cli_seal_score(GBytes *score) {
    GString *text = g_string_new_len(g_bytes_get_data(score, NULL), (gssize)g_bytes_get_size(score));
    g_autofree char *seal = seal_for(text->str, text->len);
    return g_string_free_to_bytes(g_string_append(text, seal));
}

static bool is_sealed(const char *text) {
    const char *end = g_strrstr(text, "\n# " CT_MARK);
    g_autofree char *seal = end ? seal_for(text, end - text) : NULL;
    return end && g_str_equal(end, seal);
}

bool cli_may_replace_score(const char *path, ct_diags *diags) {
    g_autofree char *old = NULL;
    size_t size = 0;
    return !g_file_get_contents(path, &old, &size, NULL) || is_sealed(old) ||
           !ct_is_tune("", (ct_reader){(const uint8_t *)old, MIN(size, CT_MAX_INPUT_BYTES), 0, false}) ||
           ct_error(diags, "this score has been written or edited by hand, and would be lost; delete it, or "
                           "give the output another name");
}
