// Runs a console's assembler and linker in a private, temporary folder.
#pragma once

#include "model/diag.h"

typedef struct {
    char *folder;
} ct_workshop;

bool ct_workshop_open(ct_workshop *workshop, ct_diags *diags);
// Deletes the folder and the files in it.
void ct_workshop_close(ct_workshop *workshop);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_workshop, ct_workshop_close)

bool ct_workshop_write(const ct_workshop *workshop, const char *name, const char *text, ct_diags *diags);
// Returns NULL on failure. The bytes are followed by a zero.
GBytes *ct_workshop_read(const ct_workshop *workshop, const char *name, ct_diags *diags);
// `package` is the Debian package to name if the program is missing.
bool ct_workshop_run(const ct_workshop *workshop, const char *const *argv, const char *package,
                     ct_diags *diags);
