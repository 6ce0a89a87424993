// What a build costs and what a soundtrack holds, for people and as JSON. The caller frees the text.
#pragma once

#include "build/target.h"

#include <jansson.h>

char *ct_costs_as_text(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs);
char *ct_costs_as_json(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs);
json_t *ct_costs_as_value(const ct_target *target, const ct_soundtrack *soundtrack, const ct_costs *costs);

// `files` has a ct_soundtrack for each input.
char *ct_contents_as_text(const GArray *files, char *const *names);
char *ct_contents_as_json(const GArray *files);
