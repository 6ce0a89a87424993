// Loads the inputs and the files that they import, and keeps a list of them for the depfile and for the
// checks on outputs.
#include "cli/cli.h"

#include "base/files.h"

static GBytes *load(void *context, const char *path, char **problem) {
    cli_command *command = context;
    bool is_new = !g_ptr_array_find_with_equal_func(command->loaded, path, g_str_equal, NULL);
    if (is_new)
        cli_note_stamp(command, path);
    GBytes *content = command->gate.ask ? command->gate.ask(command->gate.context, path, problem) : NULL;
    if (!content && !*problem)
        content = ct_read_up_to(path, CT_MAX_INPUT_BYTES, problem);
    if (content)
        cli_add_to_build_key(command, path, content);
    if (content && is_new)
        g_ptr_array_add(command->loaded, g_strdup(path));
    return content;
}

ct_project_host cli_host(cli_command *command) {
    return (ct_project_host){load, NULL, command, cli_find_exporter, cli_export};
}

bool cli_import(cli_command *command, ct_soundtrack *soundtrack, const char *path) {
    g_autofree char *problem = NULL;
    g_autoptr(GBytes) content = load(command, path, &problem);
    ct_diags_set_file(&command->diags, path);
    if (!content)
        return ct_error(&command->diags, "cannot read it: %s; check the name", problem);
    return ct_import(soundtrack, path, content, &command->import, &command->diags);
}

static gboolean is_same_path(const void *a, const void *b) {
    return ct_is_same_path(a, b);
}

void cli_check_input_regions(cli_command *command) {
    const GArray *given = command->import.file_regions;
    for (guint i = 0; given && i < given->len; i++) {
        const char *file = g_array_index(given, ct_file_region, i).file;
        if (g_ptr_array_find_with_equal_func(command->loaded, file, is_same_path, NULL))
            continue;
        ct_diags_set_file(&command->diags, file);
        ct_warn(
            &command->diags, "option",
            "--input-region names this file, which is not among the inputs; give its path as it is there");
    }
}
