#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// Reads one byte past the limit at most, so that an endless input is refused like a large one.
static GBytes *read_input(FILE *file) {
    GByteArray *content = g_byte_array_new();
    uint8_t block[1 << 16];
    for (size_t size = 0; content->len <= CT_MAX_INPUT_BYTES && (size = fread(block, 1, sizeof block, file));)
        g_byte_array_append(content, block, size);
    return g_byte_array_free_to_bytes(content);
}

bool cli_import(cli_command *command, ct_soundtrack *soundtrack, const char *path) {
    FILE *file = fopen(path, "rb");
    g_autoptr(GBytes) content = file ? read_input(file) : NULL;
    int problem = !file || ferror(file) ? errno : 0;
    if (file)
        (void)fclose(file);
    ct_diags_set_file(&command->diags, path);
    if (problem)
        return ct_error(&command->diags, "cannot read it: %s; check the name", g_strerror(problem));
    return ct_import(soundtrack, path, content, &command->import, &command->diags);
}

static const char *volatile draft_in_progress;

static void remove_draft_and_die(int signal_number) {
    if (draft_in_progress)
        unlink(draft_in_progress);
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static bool fail_to_write(const cli_output *output, ct_diags *diags) {
    const char *cause = g_strerror(errno);
    ct_diags_set_file(diags, output->path);
    return ct_error(diags, "cannot write it: %s; choose another place with -o", cause);
}

bool cli_output_open(cli_output *output, const char *path, ct_diags *diags) {
    g_autofree char *folder = g_path_get_dirname(path);
    *output = (cli_output){.path = path, .draft_path = g_build_filename(folder, ".cartune-XXXXXX", NULL)};
    output->descriptor = g_mkstemp_full(output->draft_path, O_RDWR | O_CLOEXEC, 0666);
    if (output->descriptor < 0) {
        fail_to_write(output, diags);
        g_clear_pointer(&output->draft_path, g_free);
        return false;
    }
    draft_in_progress = output->draft_path;
    (void)signal(SIGINT, remove_draft_and_die);
    (void)signal(SIGTERM, remove_draft_and_die);
    return true;
}

bool cli_output_write(const cli_output *output, GBytes *bytes, ct_diags *diags) {
    size_t size = 0;
    const uint8_t *next = g_bytes_get_data(bytes, &size);
    for (ssize_t written = 0; size; next += written, size -= written)
        if ((written = write(output->descriptor, next, size)) < 0)
            return fail_to_write(output, diags);
    return true;
}

bool cli_output_commit(cli_output *output, ct_diags *diags) {
    return (fsync(output->descriptor) == 0 && g_rename(output->draft_path, output->path) == 0) ||
           fail_to_write(output, diags);
}

void cli_output_close(cli_output *output) {
    if (!output->draft_path)
        return;
    close(output->descriptor);
    g_unlink(output->draft_path);
    draft_in_progress = NULL;
    g_clear_pointer(&output->draft_path, g_free);
}
