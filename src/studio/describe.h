// What the page is told. web/types.js gives the shapes.
#pragma once

#include "studio/edition.h"

#include <jansson.h>

// Of an edition that is no draft: its report, and for each track what the charts show.
json_t *ct_describe_build(const ct_studio_build *edition);
// `folder`, if given, is left out of the paths.
json_t *ct_describe_messages(const ct_diags *diags, GHashTable *silenced, const char *folder);
// The same as lines of text. The caller frees it.
char *ct_errors_as_text(const ct_diags *diags, const char *folder);
// Takes the value over. The text is safe within a script element.
GBytes *ct_json_bytes(json_t *value);
