// The .html report for a composer: one file that holds its own scripts, charts and sound.
#pragma once

#include "build/take.h"
#include "studio/build.h"

// `messages` has the warnings to show, and `paths` the files that they may name, whose folders the report
// leaves out. Returns NULL after an error.
GBytes *ct_make_html_report(ct_studio_build *built, const ct_take_options *take, char **paths,
                            GHashTable *silenced, ct_diags *messages);
