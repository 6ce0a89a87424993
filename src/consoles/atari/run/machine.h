// As much of an Atari 2600 as sound code needs: the CPU, its RAM, 4 KB of ROM and the sound registers.
#pragma once

#include "chips/tia/tia.h"
#include "cpu/cpu6502.h"
#include "cpu/page_crossings.h"

enum { CT_TIA_ROM_BYTES = 0x1000, CT_TIA_ROM_BASE = 0x1000, CT_TIA_RAM_BYTES = 0x80, CT_TIA_RAM_BASE = 0x80 };

typedef struct {
    ct_cpu6502 cpu;
    const uint8_t *rom;
    int rom_bytes, ram_bytes; // that the code owns, from each one's base; the stack is apart
    uint8_t ram[CT_TIA_RAM_BYTES];
    uint8_t registers[CT_TIA_REGISTERS];
    void (*on_sound)(void *context, int address, uint8_t value); // may be NULL
    void *context;
    bool strayed; // an address was used that is none of the above

    // For the last call: the page boundaries that it would cross in other places, and those that it did
    // cross.
    ct_page_crossings crossings;
    int crossed;
} ct_tia_machine;

// RAM starts as zeros, as a game leaves it. A machine may be copied.
void ct_tia_machine_init(ct_tia_machine *machine, const uint8_t *rom, int rom_bytes, int ram_bytes);

// Calls a routine with noise in A and the flags. Returns its cycles, the call and return included, or -1 if
// it crashes, hangs or strays.
int ct_tia_machine_call(ct_tia_machine *machine, int address, uint8_t x, uint8_t y);
// The most that the last call, which took `cycles`, could have taken with the ROM's bytes anywhere else.
int ct_tia_machine_slowest(const ct_tia_machine *machine, int cycles);
