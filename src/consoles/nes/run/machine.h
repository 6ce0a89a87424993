// As much of an NES as sound code needs: the CPU, RAM, ROM in banks as an NSF or a mapper switches
// them, and a tap on the sound registers.
#pragma once

#include "consoles/nes/mapper.h"
#include "cpu/cpu6502.h"

enum {
    CT_NES_ROM_BASE = 0x8000,
    CT_NES_BANK_BYTES = 0x1000,
    CT_NES_SLOTS = 8,
    CT_NES_BANK_REGISTERS = 0x5FF8
};

// With the FDS there is RAM from here up to $DFFF, which an NSF fills through two more bank registers. A
// write to one of these chips' ports then also changes the byte that lies there.
enum { CT_NES_FDS_RAM = 0x6000, CT_NES_FDS_RAM_END = 0xE000, CT_NES_FDS_SLOTS = 2 };
enum { CT_NES_PORTS_IN_RAM = CT_VRC6_BIT | CT_VRC7_BIT | CT_S5B_BIT };

static inline bool ct_nes_ports_are_in_ram(int chips) {
    return chips & CT_FDS_BIT && chips & CT_NES_PORTS_IN_RAM;
}

// No console has ROM here. It stands in for a game's fixed bank, which may be anywhere.
enum { CT_NES_LOW_ROM = 0x1000, CT_NES_LOW_ROM_END = 0x3F00 };

typedef struct {
    GByteArray *rom; // whole banks, except perhaps the last
    uint8_t banks[CT_NES_SLOTS];
    uint16_t init, play; // as an NSF's: the first takes the track in A and the region in X
    uint16_t start, seed, set_intensity, go_to; // the calls that steer a song; 0 if there is none
    bool starts_late;                           // the first frame after `start` is silent
    bool is_movable;                            // a game will link it, and may place it anywhere
    const ct_nes_mapper *mapper;                // NULL if any banks are switched as an NSF's
    bool has_low_rom;
    int chips; // the bits of the expansion chips that it writes
    size_t low_rom_offset;
    // The driver may have a pointer in the zero page whose low byte stays 0, so that no index takes it across
    // a page. `page` is its address, or -1.
    int page;
} ct_nes_program;

typedef struct {
    ct_cpu6502 cpu;
    const ct_nes_program *program;
    uint8_t banks[CT_NES_SLOTS];
    uint8_t fds_banks[CT_NES_FDS_SLOTS];
    uint8_t mapper_command;
    int64_t vrc7_is_ready; // the time from which that chip takes another write
    uint8_t ram[0x800];
    void (*on_sound)(void *context, int address, uint8_t value); // may be NULL
    void *context;
    int stray_address; // the last one used that is none of the above, or -1
} ct_nes_machine;

// RAM starts as noise that depends on `seed`.
void ct_nes_machine_init(ct_nes_machine *machine, const ct_nes_program *program, uint32_t seed);
uint8_t ct_nes_machine_read(void *machine, uint16_t address);

// The chip that has a port at the address, of the 2A03 and those with these bits; or NULL.
const ct_chip *ct_nes_chip_at(int chips, int address);

// Calls a routine with noise in Y and the flags. Returns its cycles, the call and return included, or
// -1 if it crashes, hangs or uses a stray address.
int ct_nes_machine_call_x(ct_nes_machine *machine, uint16_t address, uint8_t a, uint8_t x);
