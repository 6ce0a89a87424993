// Each instruction is run by itself, with all the flags clear and with all set, to see where it can lead.
#include "cpu/z80_path.h"

#include <glib.h>
#include <stdbool.h>
#include <z80ex/z80ex.h>

enum { ADDRESSES = 0x10000, STACK = 0xD000, CALL_BYTES = 3, NOWHERE = -1, OPEN = -1 };

typedef struct {
    int cycles;
    int next[2]; // a call has two, and a return none
} way;

static Z80EX_BYTE read_memory(Z80EX_CONTEXT *cpu, Z80EX_WORD address, int m1, void *code) {
    (void)cpu, (void)m1;
    return address < ((const ct_z80_code *)code)->rom_bytes ? ((const ct_z80_code *)code)->rom[address] : 0;
}

static Z80EX_BYTE read_port(Z80EX_CONTEXT *cpu, Z80EX_WORD port, void *code) {
    (void)cpu, (void)port, (void)code;
    return 0;
}

static void ignore_write(Z80EX_CONTEXT *cpu, Z80EX_WORD address, Z80EX_BYTE value, void *code) {
    (void)cpu, (void)address, (void)value, (void)code;
}

static way try_instruction(Z80EX_CONTEXT *cpu, const ct_z80_code *code, int address, int flags) {
    if (address == code->known_address)
        return (way){code->known_cycles, {NOWHERE, NOWHERE}};
    if (address && address == code->barred_address)
        return (way){1, {NOWHERE, NOWHERE}};
    z80ex_set_reg(cpu, regPC, address);
    z80ex_set_reg(cpu, regSP, STACK);
    z80ex_set_reg(cpu, regAF, flags);
    int cycles = z80ex_step(cpu), opcode = read_memory(cpu, address, 1, (void *)code);
    while (z80ex_last_op_type(cpu))
        cycles += z80ex_step(cpu);
    bool taken = z80ex_get_reg(cpu, regSP) != STACK;
    bool returns = taken && (opcode == 0xC9 || (opcode & 0xC7) == 0xC0),
         calls = taken && (opcode == 0xCD || (opcode & 0xC7) == 0xC4);
    return (way){cycles,
                 {returns ? NOWHERE : z80ex_get_reg(cpu, regPC), calls ? address + CALL_BYTES : NOWHERE}};
}

// Returns the cost from this instruction on, or 0 and an address whose cost is needed first.
static int settle(Z80EX_CONTEXT *cpu, const ct_z80_code *code, int address, const int *costs, int *needed) {
    int longest = 0;
    for (int flags = 0; flags <= 0xFF; flags += 0xFF) {
        way w = try_instruction(cpu, code, address, flags);
        for (int i = 0; i < 2 && w.next[i] != NOWHERE; i++) {
            if (costs[ *needed = w.next[i]] <= 0)
                return 0;
            w.cycles += costs[w.next[i]];
        }
        longest = MAX(longest, w.cycles);
    }
    return longest;
}

int ct_z80_longest_path(const ct_z80_code *code, int address) {
    Z80EX_CONTEXT *cpu = z80ex_create(read_memory, (void *)code, ignore_write, NULL, read_port, NULL,
                                      ignore_write, NULL, NULL, NULL);
    g_autofree int *costs = g_new0(int, ADDRESSES), *open = g_new(int, ADDRESSES);
    int depth = 0;
    for (costs[open[depth++] = address] = OPEN; depth;) {
        int needed = 0, cost = settle(cpu, code, open[depth - 1], costs, &needed);
        if (cost)
            costs[open[--depth]] = cost;
        else if (costs[needed] == OPEN)
            break;
        else
            costs[open[depth++] = needed] = OPEN;
    }
    z80ex_destroy(cpu);
    return costs[address];
}
