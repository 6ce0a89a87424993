// Runs another program in a temporary folder, and turns each way in which that can fail into a message.
#include "base/tool.h"

#include "base/system.h"
#include "base/temporary.h"

static bool fail(const GError *error, ct_diags *diags) {
    return ct_error(diags, "the assembler needs a temporary folder: %s; set %s to one that works",
                    error->message, CT_TEMPORARY_VARIABLE);
}

bool ct_work_folder_open(ct_work_folder *work, ct_diags *diags) {
    g_autoptr(GError) error = NULL;
    work->folder = ct_temporary_folder("cartune-XXXXXX", &error);
    return work->folder || fail(error, diags);
}

void ct_work_folder_close(ct_work_folder *work) {
    if (work->folder)
        ct_temporary_remove(work->folder);
    g_clear_pointer(&work->folder, g_free);
}

bool ct_work_folder_write(const ct_work_folder *work, const char *name, const char *text, ct_diags *diags) {
    g_autofree char *path = g_build_filename(work->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    // Without the first flag, GLib 2.74 leaves the end of a longer file. The second skips a new file's fsync.
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    return g_file_set_contents_full(path, text, -1, flags, 0600, &error) || fail(error, diags);
}

GBytes *ct_work_folder_read(const ct_work_folder *work, const char *name, ct_diags *diags) {
    g_autofree char *path = g_build_filename(work->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    char *content = NULL;
    size_t size = 0;
    if (g_file_get_contents(path, &content, &size, &error))
        return g_bytes_new_take(content, size);
    fail(error, diags);
    return NULL;
}

bool ct_work_folder_run(const ct_work_folder *work, const char *const *argv, const char *package,
                        ct_diags *diags) {
    g_autofree char *output = NULL, *messages = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_auto(GStrv) command = g_strdupv((char **)argv);
    char *program = ct_find_program(argv[0]);
    if (!program)
        return ct_error(diags, "cannot run %s (it is not on the PATH); install the %s package", argv[0],
                        package);
    g_free(command[0]);
    command[0] = program;
    if (!g_spawn_sync(work->folder, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &messages, &status,
                      &error))
        return ct_error(diags, "cannot run %s (%s); install the %s package", argv[0], error->message,
                        package);
    if (!g_spawn_check_wait_status(status, NULL))
        return ct_error(diags, "internal error: %s failed; please report this with the input\n%s%s", argv[0],
                        output, g_strchomp(messages));
    return true;
}
