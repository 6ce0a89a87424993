// Bounds the T-states of a Z80 routine that has no loops, by the longest way through it.
#pragma once

#include <stdint.h>

typedef struct {
    const uint8_t *rom;
    int rom_bytes;
    int known_address, known_cycles; // code whose cost, up to and with its return, is known some other way
    int barred_address;              // if not 0, ways through it are left out
} ct_z80_code;

// Returns -1 if the code loops. It must not jump through a register.
int ct_z80_longest_path(const ct_z80_code *code, int address);
