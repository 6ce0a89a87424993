// The driver's variables, and their places: as many as the budget allows in the zero page, and the rest in
// RAM.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A variable's byte for one lane is this far from its byte for the next, as the chip's registers are.
enum { CT_NES_LANE_BYTES = 4 };

typedef enum {
    CT_PLAIN_VARIABLE,
    CT_POINTER_VARIABLE,   // is read through ct_page if it is not in the zero page
    CT_ZERO_PAGE_VARIABLE, // cannot be anywhere else
    CT_RAM_VARIABLE        // is never in the zero page
} ct_variable_kind;

typedef struct {
    const char *name, *meaning; // a name that starts with "effects::" is in the scope of the effects' player
    int lanes;                  // a bit for each that has the variable; 1 for a variable of the whole driver
    int bytes;                  // for each of those
    ct_variable_kind kind;
    bool in_zero_page;
    int offset; // in its segment
} ct_variable;

typedef struct {
    GArray *variables; // of ct_variable
    int zero_page_bytes, ram_bytes;
} ct_memory_plan;

// Places the plan's variables. `gains` has, by name, the cycles that each would save in the zero page, as a
// pointer to a double; it may be NULL. Adds ct_page if a pointer is left outside.
void ct_place_variables(ct_memory_plan *plan, GHashTable *gains, int zero_page_budget);

// Returns NULL if the driver has no such variable.
const ct_variable *ct_find_variable(const ct_memory_plan *plan, const char *name);

// Reserves the two segments, and names the variables outside any scope.
void ct_write_variables(GString *out, const ct_memory_plan *plan);
// Names those of the effects' player, inside its scope.
void ct_write_effect_variables(GString *out, const ct_memory_plan *plan);
