// A source is a project's files, imported and fitted to a console but not yet built. The command line knows
// the options, so it lends the studio a ct_compiler that does the importing.
#pragma once

#include "build/target.h"
#include "studio/imports.h"

#include <jansson.h>

typedef struct {
    char **songs, **effects; // the files, as `cartune build` takes them
    // Set for an example or dropped files: no file outside it is read, and the command line's options do not
    // count.
    char *folder;
} ct_inputs;

ct_inputs ct_inputs_copy(const ct_inputs *inputs);
void ct_inputs_clear(ct_inputs *inputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_inputs, ct_inputs_clear)
// NULL if there is none.
const char *ct_first_input(const ct_inputs *inputs);
void ct_strv_append(char ***list, const char *text);

// Threads share one, so it never changes once it is prepared.
typedef struct {
    const ct_target *target;
    ct_soundtrack soundtrack;
    ct_build_options options;
    // For the effect editor; ct_source_prepare fills them in.
    GHashTable *scores;   // the GBytes of each .tune as it was read, by its path
    GHashTable *editable; // each effect's ct_describe_editable from before it was fitted, by its ct_song
} ct_source;

ct_source *ct_source_new(void);
void ct_source_unref(ct_source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_source, ct_source_unref)

// What a compiler is to import, and how.
typedef struct {
    const ct_inputs *inputs;
    ct_output_kind output;
    ct_gate gate;
    ct_read_hook hook;
} ct_import_order;

typedef struct {
    // These two may be called from any thread. The first imports, and leaves the fitting to its caller.
    bool (*prepare)(void *context, ct_import_order order, ct_source *source, ct_diags *diags);
    // Makes the VGM of one song, counted from 0 among all. Returns NULL after an error.
    GBytes *(*make_log)(void *context, ct_import_order order, int song, ct_diags *diags);
    void *context;
    ct_kept_imports *kept;
    GHashTable *silenced; // names of warnings
    const char *program;  // cartune itself
    char **arguments;     // with which `cartune build` would take the same inputs and options
} ct_compiler;

// A text that an import takes in place of the file at `path`.
typedef struct {
    const char *path; // NULL for none
    GBytes *content;
} ct_unsaved;

// Returns NULL after an error. `needed`, which may be NULL, gets the paths of all the files that were asked
// for.
ct_source *ct_source_prepare(const ct_compiler *compiler, const ct_inputs *inputs, ct_output_kind output,
                             ct_unsaved unsaved, GPtrArray *needed, ct_diags *diags);

// Returns NULL after an error.
GBytes *ct_source_make_log(const ct_compiler *compiler, const ct_inputs *inputs, int song, ct_diags *diags);

// The options for a draft with this goal. They leave out all that does not change the sound.
ct_build_options ct_draft_options(const ct_build_options *options, ct_goal goal);
