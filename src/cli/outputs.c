#include "cli/cli.h"
#include "target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <unistd.h>

static const int FATAL_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
static const char *volatile drafts_in_progress[CLI_MAX_OUTPUTS];

static volatile sig_atomic_t is_renaming, waiting_signal;

// Once the first file of a folder is replaced, the others must follow.
static void remove_drafts_and_die(int signal_number) {
    waiting_signal = signal_number;
    if (is_renaming)
        return;
    for (int i = 0; i < CLI_MAX_OUTPUTS; i++)
        if (drafts_in_progress[i])
            unlink(drafts_in_progress[i]);
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

bool cli_fail_to_write(const cli_outputs *outputs, const char *path) {
    const char *cause = g_strerror(errno);
    ct_diags_set_file(outputs->diags, path);
    return ct_error(outputs->diags, "cannot write it: %s; choose another place", cause);
}

int cli_outputs_open(cli_outputs *outputs, const char *path) {
    g_assert(outputs->count < CLI_MAX_OUTPUTS);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft_path = g_build_filename(folder, ".cartune-XXXXXX", NULL);
    // A folder in the way would only stop the last step, when other files have already been replaced.
    bool blocked = g_file_test(path, G_FILE_TEST_IS_DIR);
    errno = EISDIR;
    int descriptor = blocked ? -1 : g_mkstemp_full(draft_path, O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        cli_fail_to_write(outputs, path);
        return -1;
    }
    int number = outputs->count++;
    outputs->files[number].path = g_strdup(path);
    outputs->files[number].descriptor = descriptor;
    drafts_in_progress[number] = outputs->files[number].draft_path = g_steal_pointer(&draft_path);
    for (size_t i = 0; i < G_N_ELEMENTS(FATAL_SIGNALS); i++)
        if (signal(FATAL_SIGNALS[i], remove_drafts_and_die) == SIG_IGN) // as under nohup
            (void)signal(FATAL_SIGNALS[i], SIG_IGN);
    return descriptor;
}

bool cli_outputs_write(cli_outputs *outputs, const char *path, GBytes *bytes) {
    int descriptor = cli_outputs_open(outputs, path);
    if (descriptor < 0)
        return false;
    size_t size = 0;
    const uint8_t *next = g_bytes_get_data(bytes, &size);
    for (ssize_t written = 0; size; next += written, size -= written)
        if ((written = write(descriptor, next, size)) < 0)
            return cli_fail_to_write(outputs, path);
    return true;
}

bool cli_outputs_commit(cli_outputs *outputs) {
    for (int i = 0; i < outputs->count; i++)
        if (fsync(outputs->files[i].descriptor) != 0)
            return cli_fail_to_write(outputs, outputs->files[i].path);
    int renamed = 0;
    is_renaming = true;
    while (renamed < outputs->count &&
           !g_rename(outputs->files[renamed].draft_path, outputs->files[renamed].path))
        renamed++;
    is_renaming = false;
    if (waiting_signal)
        remove_drafts_and_die(waiting_signal);
    return renamed == outputs->count || cli_fail_to_write(outputs, outputs->files[renamed].path);
}

void cli_outputs_close(cli_outputs *outputs) {
    for (int i = 0; i < outputs->count; i++) {
        close(outputs->files[i].descriptor);
        g_unlink(outputs->files[i].draft_path);
        drafts_in_progress[i] = NULL;
        g_free(outputs->files[i].draft_path);
        g_free(outputs->files[i].path);
    }
    outputs->count = 0;
}
