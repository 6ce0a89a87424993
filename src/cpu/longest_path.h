// Bounds the cycles of a routine that has no loops, by the longest way through it. Running a routine only
// shows what the inputs that were tried take; this holds for every input, since it assumes that each branch
// can go either way.
#pragma once

#include "cpu/cpu6502.h"

// A routine whose cost is known some other way.
typedef struct {
    int address;
    int cycles; // its return included
} ct_known_cost;

// For the 6502. Takes every branch and index to cross a page. Returns -1 if the code loops or cannot be
// followed.
int ct_longest_path(ct_bus bus, int address, const ct_known_cost *known, int known_count);

typedef struct {
    const uint8_t *rom;
    int rom_bytes;
    int known_address, known_cycles; // code whose cost, up to and with its return, is known some other way
    int barred_address;              // if not 0, ways through it are left out
} ct_z80_code;

// For the Z80, in T-states. Returns -1 if the code loops. It must not jump through a register.
int ct_z80_longest_path(const ct_z80_code *code, int address);
