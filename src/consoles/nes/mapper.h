// The mappers that a sound test can be on, and that stand in for a game's while its driver is verified. Each
// has 8 KB fixed at $E000, and switches what lies before that.
#pragma once

#include "chips/apu/expansion.h"

// The windows are the 8 KB at $8000, $A000 and $C000.
enum { CT_MAPPER_WINDOWS = 3, CT_MAPPER_WINDOW_BYTES = 0x2000 };
// A sound test's reset code lies from here up to the vectors.
enum { CT_MAPPER_RESET = 0xFF80 };

typedef struct {
    uint16_t address;
    uint8_t value;
} ct_mapper_write;

typedef struct {
    int number, submapper; // in an NES 2.0 header
    int most_bytes;        // of ROM for the program
    int song_unit;         // the bytes that one write maps at $8000
    // By window: the register that takes a bank's number, or 0 if the window goes with the one before.
    uint16_t registers[CT_MAPPER_WINDOWS];
    uint16_t command_register; // if not 0, it must first be given CT_FME7_FIRST_WINDOW plus the window
    uint8_t rom_flag;          // to add to a bank's number
    bool ram_has_battery;      // on every board that has RAM at $6000
    // What makes the first 8 KB of patterns and any RAM at $6000 appear, and turns the IRQ off. It ends with
    // an address of 0.
    const ct_mapper_write *setup;
} ct_nes_mapper;

// The FME-7's commands before these are for the patterns. It alone can have ROM at $6000.
enum { CT_FME7_LOW_WINDOW = 8, CT_FME7_FIRST_WINDOW };

// The mapper that has the cartridge's one expansion chip. Without one, and for the FDS, it is the FME-7.
const ct_nes_mapper *ct_nes_mapper_for(int expansions);

static inline int ct_mapper_window_bytes(const ct_nes_mapper *mapper, int window) {
    return window ? CT_MAPPER_WINDOW_BYTES : mapper->song_unit;
}

// The window that a write to the address maps, after that command; or -1.
int ct_mapper_find_window(const ct_nes_mapper *mapper, int address, int command);
