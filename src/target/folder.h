// What every console's folder for a game is made of: templates, constants, lists of calls and a table of
// costs.
#pragma once

#include "target/target.h"

// Returns an array of ct_file.
GArray *ct_folder_new(void);
// Takes the text.
void ct_folder_add(GArray *folder, const char *name, GString *text);

// Fills in a file of drivers/. The arguments are pairs of a blank, such as "@CALLS@", and its text.
G_GNUC_NULL_TERMINATED GString *ct_fill_template(const char *path, ...);

// Writes constants in a language's way, such as "#define " and " ".
typedef struct {
    GString *out;
    const char *before, *between; // the name
} ct_definer;

void ct_define(ct_definer definer, const char *name, int value);
// The constants of names.h: the songs and the effects, each from 0; the priorities; and the entries.
void ct_define_tracks(ct_definer definer, const ct_soundtrack *soundtrack, int longest_name);

// A routine that a game calls.
typedef struct {
    const char *name;
    int needs;               // the target's bits for what a build must have
    const char *declaration; // with %s for the name; NULL if C does not have it
    const char *row;         // of the README's table: what it does, and what it takes or returns
} ct_call;

static inline bool ct_has_call(const ct_call *call, int has) {
    return (call->needs & has) == call->needs;
}

// `calls` ends with one that has no name.
GString *ct_declare_calls(const ct_call *calls, int has);
GString *ct_tabulate_calls(const ct_call *calls, int has);

// The README's table of each track's costs.
void ct_tabulate_costs(GString *out, const ct_soundtrack *soundtrack, const ct_costs *costs,
                       int longest_name);
