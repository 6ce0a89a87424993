// Runs another program in a temporary folder, and turns each way in which that can fail into a message.
#include "base/tool.h"

#include "base/system.h"
#include "base/temporary.h"

#include <gio/gio.h>

static GMutex lock;
static GHashTable *tools_run; // a set of names

static bool fail(const GError *error, ct_diags *diags) {
    return ct_error(diags, "the build needs a temporary folder: %s; set %s to one that works", error->message,
                    CT_TEMPORARY_VARIABLE);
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
    return ct_work_folder_write_bytes(work, name, text, strlen(text), diags);
}

bool ct_work_folder_write_bytes(const ct_work_folder *work, const char *name, const void *bytes, size_t size,
                                ct_diags *diags) {
    g_autofree char *path = g_build_filename(work->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    // Without the first flag, GLib 2.74 leaves the end of a longer file. The second skips a new file's fsync.
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    return g_file_set_contents_full(path, bytes, (gssize)size, flags, 0600, &error) || fail(error, diags);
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

static void note_tool(const char *name) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!tools_run)
        tools_run = g_hash_table_new(NULL, NULL);
    g_hash_table_add(tools_run, (void *)g_intern_string(name));
}

char **ct_tools_run(void) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autofree char **names =
        tools_run ? (char **)g_hash_table_get_keys_as_array(tools_run, NULL) : g_new0(char *, 1);
    return g_strdupv(names);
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
    note_tool(argv[0]);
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

// ---- With a limit on its time ----

static gboolean cancel(void *cancellable) {
    g_cancellable_cancel(cancellable);
    return G_SOURCE_REMOVE;
}

static void keep_result(G_GNUC_UNUSED GObject *process, GAsyncResult *result, void *kept) {
    *(GAsyncResult **)kept = g_object_ref(result);
}

// Waits on a main context of its own, so that any thread may do so. Returns NULL if the time has run out.
static GBytes *await_output(GSubprocess *process, int seconds) {
    g_autoptr(GMainContext) context = g_main_context_new();
    G_GNUC_UNUSED g_autoptr(GMainContextPusher) pusher = g_main_context_pusher_new(context);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GSource) timer = g_timeout_source_new(1000 * seconds);
    g_source_set_callback(timer, cancel, cancellable, NULL);
    g_source_attach(timer, context);
    g_autoptr(GAsyncResult) result = NULL;
    g_subprocess_communicate_async(process, NULL, cancellable, keep_result, &result);
    while (!result)
        g_main_context_iteration(context, true);
    g_source_destroy(timer);
    // After a timeout, the reading and the waiting each end in a callback of their own.
    while (g_main_context_iteration(context, false))
        continue;
    GBytes *printed = NULL;
    g_subprocess_communicate_finish(process, result, &printed, NULL, NULL);
    return printed;
}

bool ct_work_folder_run_within(const ct_work_folder *work, char **argv, int seconds, ct_outcome *outcome,
                               GError **error) {
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_cwd(launcher, work->folder);
    int number = 0;
    g_autoptr(GSubprocess) process = ct_temporary_start_writer(launcher, argv, &number, error);
    if (!process)
        return false;
    g_autoptr(GBytes) printed = await_output(process, seconds);
    if (!printed) {
        g_subprocess_force_exit(process);
        g_subprocess_wait(process, NULL, NULL);
    }
    ct_temporary_forget_writer(number);
    size_t size = 0;
    const char *text = printed ? g_bytes_get_data(printed, &size) : NULL;
    *outcome = (ct_outcome){printed && g_subprocess_get_successful(process), !printed,
                            g_strndup(text ? text : "", size)};
    return true;
}
