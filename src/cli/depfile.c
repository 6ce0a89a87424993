// Writes the rule that tells make which inputs an output came from.
#include "cli/outputs.h"

static bool append_path(GString *out, const char *path, ct_diags *diags) {
    if (strpbrk(path, "\t\n\r\\;=|%") || g_str_has_suffix(path, ")")) {
        ct_diags_set_file(diags, path);
        return ct_error(diags, "a makefile cannot hold this name; rename it without \\ ; = | %%, a control "
                               "character or a last ), or drop --depfile");
    }
    for (; *path; path++) {
        if (strchr(" #:*?[", *path))
            g_string_append_c(out, '\\');
        g_string_append_len(out, *path == '$' ? "$$" : path, *path == '$' ? 2 : 1);
    }
    return true;
}

static bool append_paths(GString *out, char *const *paths, const char *after_each, ct_diags *diags) {
    for (; *paths; paths++) {
        if (!append_path(out, *paths, diags))
            return false;
        g_string_append(out, after_each);
    }
    return true;
}

// Each input also gets an empty rule, so that make goes on when one has been removed.
GBytes *cli_make_rule(char *const *outputs, char *const *inputs, ct_diags *diags) {
    g_autoptr(GString) out = g_string_new(NULL);
    if (!append_paths(out, outputs, " ", diags) ||
        !append_paths(g_string_append(out, ": "), inputs, " ", diags) ||
        !append_paths(g_string_overwrite(out, out->len - 1, "\n"), inputs, ":\n", diags))
        return NULL;
    return g_bytes_new(out->str, out->len);
}

// No other program lays a rule out in this way, and an edit would break the pattern.
static bool is_own_rule(GBytes *old) {
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(old, NULL), (gssize)g_bytes_get_size(old));
    const char *inputs = strstr(text->str, " : "), *empty_rules = strchr(text->str, '\n');
    if (!inputs || !empty_rules || empty_rules < inputs || !g_str_has_suffix(text->str, ":\n"))
        return false;
    inputs += strlen(" : ");
    g_autoptr(GString) listed = g_string_new(empty_rules + 1);
    g_string_replace(listed, ":\n", " ", 0);
    return (gssize)listed->len == empty_rules + 1 - inputs && !memcmp(listed->str, inputs, listed->len - 1);
}

const char *cli_protect_depfile(GBytes *old, const void *unused) {
    (void)unused;
    return is_own_rule(old)
               ? NULL
               : "this is not a depfile as cartune wrote it, and would be lost; delete it, or give "
                 "--depfile another name";
}
