// The only way in which cartune writes among the user's files. It has three steps, so that a failure leaves
// the earlier output untouched: *add* checks each file and writes nothing; *draft* writes each under a
// temporary name; *commit* renames the drafts over the old files.
#pragma once

#include "base/diag.h"
#include "base/files.h"

// Says why an existing file that is not empty must stay, with a way out; or returns NULL if it may go.
typedef const char *(*ct_objection)(GBytes *old, const void *context);

typedef struct {
    const char *path;
    GBytes *bytes;          // NULL for the one file that is written through ct_outputs_descriptor
    ct_objection objection; // NULL to replace whatever is there
    const void *context;    // for the objection
    bool is_in_folder;      // its folder is made if need be, and it keeps its date if it has not changed
} ct_output;

typedef struct {
    char *const *inputs; // files that must never be replaced; ends with NULL
    ct_diags *diags;
    GArray *files;
    GPtrArray *obsolete, *new_folders; // of paths
} ct_outputs;

ct_outputs ct_outputs_new(char *const *inputs, ct_diags *diags);
// Deletes the drafts that were not committed, and the folders that were made for them.
void ct_outputs_clear(ct_outputs *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_outputs, ct_outputs_clear)

// Fails if the file is an input or another output, by any name, or if its objection holds.
bool ct_outputs_add(ct_outputs *outputs, ct_output output);
// Marks a file for the commit to delete, unless it is a link or ct_outputs_add would refuse to replace it.
// Add the outputs first.
void ct_outputs_add_obsolete(ct_outputs *outputs, const char *path, ct_objection objection);
bool ct_outputs_draft(ct_outputs *outputs);
// The open draft of the file that has no bytes, or -1 if there is none.
int ct_outputs_descriptor(const ct_outputs *outputs);
bool ct_outputs_commit(ct_outputs *outputs);
