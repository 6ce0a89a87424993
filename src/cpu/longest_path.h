// Bounds the cycles of a 6502 routine that has no loops, by the longest way through it.
#pragma once

#include "cpu/cpu6502.h"

// A routine whose cost is known some other way.
typedef struct {
    int address;
    int cycles; // its return included
} ct_known_cost;

// Takes every branch and index to cross a page. Returns -1 if the code loops or cannot be followed.
int ct_longest_path(ct_bus bus, int address, const ct_known_cost *known, int known_count);
