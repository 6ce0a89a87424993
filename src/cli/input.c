#include "cli/input.h"

#include <errno.h>
#include <stdio.h>

// Reads one byte past the limit at most, so that an endless input is refused like a large one.
static GBytes *read_input(FILE *file) {
    GByteArray *content = g_byte_array_new();
    uint8_t block[1 << 16];
    for (size_t size = 0; content->len <= CT_MAX_INPUT_BYTES && (size = fread(block, 1, sizeof block, file));)
        g_byte_array_append(content, block, size);
    return g_byte_array_free_to_bytes(content);
}

GBytes *cli_load(void *command, const char *path, char **problem) {
    GPtrArray *loaded = ((cli_command *)command)->loaded;
    ct_gate gate = ((cli_command *)command)->gate;
    GBytes *stand_in = gate.ask ? gate.ask(gate.context, path, problem) : NULL;
    if (stand_in)
        g_ptr_array_add(loaded, g_strdup(path));
    if (stand_in || *problem)
        return stand_in;
    FILE *file = fopen(path, "rb");
    g_autoptr(GBytes) content = file ? read_input(file) : NULL;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        (void)fclose(file);
    if (cause) {
        *problem = g_strdup(g_strerror(cause));
        return NULL;
    }
    if (!g_ptr_array_find_with_equal_func(loaded, path, g_str_equal, NULL))
        g_ptr_array_add(loaded, g_strdup(path));
    return g_steal_pointer(&content);
}

bool cli_import(cli_command *command, ct_soundtrack *soundtrack, const char *path) {
    g_autofree char *problem = NULL;
    g_autoptr(GBytes) content = cli_load(command, path, &problem);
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
