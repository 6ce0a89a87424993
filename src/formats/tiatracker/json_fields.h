// Takes values out of a JSON document, and says which one is missing or out of range.
#pragma once

#include "base/diag.h"

#include <jansson.h>

// Only the first mistake is reported; after it, lists are empty and numbers are their lowest.
typedef struct {
    ct_diags *diags;
    const char *program; // that saves such files
    char where[96];      // what is being read, such as "pattern 3, row 12"
    bool failed;
} ct_json_reader;

G_GNUC_PRINTF(2, 3) void ct_json_enter(ct_json_reader *in, const char *format, ...);

// `value` may be NULL. `name` is its key.
int ct_json_number(ct_json_reader *in, const json_t *value, const char *name, int low, int high);
int ct_json_field(ct_json_reader *in, const json_t *object, const char *key, int low, int high);
// The same for a key that may be absent.
int ct_json_field_or(ct_json_reader *in, const json_t *object, const char *key, int low, int high, int usual);
// Returns NULL unless the key has a list of `least` to `most` items.
const json_t *ct_json_list(ct_json_reader *in, const json_t *object, const char *key, int least, int most);
// Returns "" if the key has no text.
const char *ct_json_text(const json_t *object, const char *key);
