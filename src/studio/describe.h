// The JSON that the studio's page and the .html report are drawn from. web/types.js gives its shapes.
#pragma once

#include "build/take.h"
#include "studio/build.h"

#include <gio/gio.h>

// ---- describe.c ----

// For a whole build: the report of `--json`, with what the charts show of each track.
json_t *ct_describe_build(const ct_studio_build *built);
// `folder` may be NULL. If it is given, the messages' paths leave it out. Each message lists its places among
// the tracks of `built`, which may be NULL too.
json_t *ct_describe_messages(const ct_diags *diags, GHashTable *silenced, const char *folder,
                             const ct_studio_build *built);
// The errors alone, as lines of text. The caller frees it.
char *ct_errors_as_text(const ct_diags *diags, const char *folder);
// Takes the value over. The text is safe within a script element.
GBytes *ct_json_bytes(json_t *value);
// Appends the numbers to the list, and returns the list.
json_t *ct_json_append_ints(json_t *list, const int *numbers, int count);

// ---- editable.c ----

// Every chip that the editor can draw effects for.
json_t *ct_describe_chips(void);
// An effect as the editor holds it. Give one that has not been fitted to a console, so that saving it
// converts nothing.
json_t *ct_describe_editable(const ct_soundtrack *soundtrack, const ct_song *effect);

// ---- patches.c ----

// The groups of fields in the chip's patches, or NULL if it has none.
json_t *ct_describe_patch_fields(const ct_chip *chip);
// A patch's value for each of those, or NULL if it has bits that no field holds.
json_t *ct_describe_patch(const ct_chip *chip, const uint8_t *bytes);

// ---- html_report.c ----

typedef struct {
    ct_take_options take;
    bool has_loops;       // if not, a song that loops is recorded for one pass
    char **paths;         // the files that messages may name, whose folders the report leaves out
    GHashTable *silenced; // names of warnings
} ct_report_options;

// The .html report: one file that holds its own scripts, charts and sound. It profiles the build first.
// `messages` has the warnings to show. Returns NULL after an error.
GBytes *ct_make_html_report(ct_studio_build *built, const ct_report_options *options, ct_diags *messages);

// ---- sizes.c ----

// The bytes of each song, voice and sample, and of the effects. Skips its builds once `cancellable`, which
// may be NULL, is cancelled. Each build is an OpenMP task, so within a parallel region it uses every core.
json_t *ct_measure_sizes(const ct_studio_build *built, GCancellable *cancellable);
