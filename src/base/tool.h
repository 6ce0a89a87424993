// Runs a console's assembler and linker in a private, temporary folder.
#pragma once

#include "base/diag.h"

typedef struct {
    char *folder;
} ct_work_folder;

bool ct_work_folder_open(ct_work_folder *work, ct_diags *diags);
// Deletes the folder and the files in it.
void ct_work_folder_close(ct_work_folder *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_work_folder, ct_work_folder_close)

bool ct_work_folder_write(const ct_work_folder *work, const char *name, const char *text, ct_diags *diags);
// Returns NULL on failure. The bytes are followed by a zero.
bool ct_work_folder_write_bytes(const ct_work_folder *work, const char *name, const void *bytes, size_t size,
                                ct_diags *diags);
GBytes *ct_work_folder_read(const ct_work_folder *work, const char *name, ct_diags *diags);
// `package` is the Debian package to name if the program is missing.
bool ct_work_folder_run(const ct_work_folder *work, const char *const *argv, const char *package,
                        ct_diags *diags);

// The names of the programs that ct_work_folder_run has run so far, on any thread. The caller frees the list.
char **ct_tools_run(void);

// How a run has ended.
typedef struct {
    bool has_succeeded, has_timed_out;
    char *printed; // on either stream
} ct_outcome;

static inline void ct_outcome_clear(ct_outcome *outcome) {
    g_free(outcome->printed);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_outcome, ct_outcome_clear)

// Runs a program of the user's, whose path is the first of `argv`, and kills it if it takes longer than
// `seconds`. Returns false only if it cannot be started.
bool ct_work_folder_run_within(const ct_work_folder *work, char **argv, int seconds, ct_outcome *outcome,
                               GError **error);
