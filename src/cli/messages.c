// Prints messages and the progress line on standard error, and reports on standard output.
#include "base/temporary.h"
#include "base/terminal.h"
#include "cli/cli.h"

#include <stdio.h>

// Quick work shows no progress line at all.
enum { PROGRESS_DELAY_US = 300000, PROGRESS_INTERVAL_US = 100000 };

static const char CLEAR_LINE[] = "\r\033[K", BAR[] = "####################";

// Jobs on any thread may call this.
static void show_progress(void *context, const char *stage, int done, int total) {
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    cli_command *command = context;
    gint64 now = g_get_monotonic_time();
    if (now < command->next_progress_us)
        return;
    int percent = (int)CLAMP(100LL * done / total, 0, 100), width = (int)strlen(BAR);
    (void)fprintf(stderr, "%s[%-*.*s] %3d%% %s", CLEAR_LINE, width, percent * width / 100, BAR, percent,
                  stage);
    command->next_progress_us = now + PROGRESS_INTERVAL_US;
    command->shows_progress = true;
}

ct_progress cli_progress(cli_command *command) {
    command->next_progress_us = g_get_monotonic_time() + PROGRESS_DELAY_US;
    return (ct_progress){ct_has_terminal() ? show_progress : NULL, command};
}

bool cli_print_messages(const cli_command *command, const ct_diags *diags) {
    ct_yield_to_signal();
    bool fine = true;
    for (guint i = 0; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        if (diag->warning && g_hash_table_contains(command->silenced, diag->warning))
            continue;
        bool fatal = !diag->warning || command->warnings_fail;
        (void)fprintf(stderr, "%s: %s: %s", diag->where ? diag->where : "cartune",
                      fatal ? "error" : "warning", diag->text);
        if (diag->warning)
            (void)fprintf(stderr, " [-W%s]", diag->warning);
        (void)fputc('\n', stderr);
        fine &= !fatal;
    }
    return fine;
}

bool cli_flush_messages(cli_command *command) {
    if (command->shows_progress)
        (void)fputs(CLEAR_LINE, stderr);
    command->shows_progress = false;
    bool fine = cli_print_messages(command, &command->diags);
    g_ptr_array_set_size(command->diags.list, 0);
    return fine;
}

int cli_print_result(char *text) {
    bool printed = fputs(text, stdout) >= 0 && fflush(stdout) == 0;
    ct_yield_to_signal();
    if (!printed)
        perror("cartune: error: cannot print the report");
    g_free(text);
    return printed ? CLI_DONE : CLI_FAILED;
}
