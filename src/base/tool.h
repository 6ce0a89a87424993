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
GBytes *ct_work_folder_read(const ct_work_folder *work, const char *name, ct_diags *diags);
// `package` is the Debian package to name if the program is missing.
bool ct_work_folder_run(const ct_work_folder *work, const char *const *argv, const char *package,
                        ct_diags *diags);
