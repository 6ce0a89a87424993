// Without loops, the instructions form a directed acyclic graph. The cost from an instruction to the
// routine's end is the greater of its two ways on: not taken and taken. A way costs its own cycles and the
// cost from wherever it leads; a call leads both into its routine and on to the next instruction. A
// depth-first search works each address out once, and one that is met again while it is still open is a loop.
#include "cpu/longest_path.h"

#include <glib.h>
#include <z80ex/z80ex.h>

enum { ADDRESSES = 0x10000, NOWHERE = -1, UNFORESEEN = ADDRESSES };
enum { UNSEEN = -1, OPEN = -2 }; // in place of a cost

typedef struct {
    int cycles;
    int next[2]; // a call has two, and a return none
} way;

typedef way way_finder(void *code, int address, bool taken);

// Returns the cost from this instruction on. If that of another is needed first, sets `*needed` instead.
static int cost_from(way_finder *find_way, void *code, int address, const int *costs, int *needed) {
    int longest = 0;
    for (int taken = 0; taken <= 1; taken++) {
        way w = find_way(code, address, taken);
        for (int i = 0; i < 2 && w.next[i] != NOWHERE; i++) {
            if (w.next[i] >= ADDRESSES || costs[w.next[i]] < 0)
                *needed = w.next[i];
            else
                w.cycles += costs[w.next[i]];
        }
        longest = MAX(longest, w.cycles);
    }
    return longest;
}

static int longest_path(way_finder *find_way, void *code, int start) {
    g_autofree int *costs = g_new(int, ADDRESSES), *path = g_new(int, ADDRESSES);
    for (int address = 0; address < ADDRESSES; address++)
        costs[address] = UNSEEN;
    path[0] = start;
    for (int depth = 0; depth >= 0;) {
        costs[path[depth]] = OPEN;
        int needed = NOWHERE, cost = cost_from(find_way, code, path[depth], costs, &needed);
        if (needed == NOWHERE)
            costs[path[depth--]] = cost;
        else if (needed >= ADDRESSES || costs[needed] == OPEN)
            return -1;
        else
            path[++depth] = needed;
    }
    return costs[start];
}

// ---- The 6502 ----

enum { TAKEN_BRANCH_CYCLES = 2 }; // with a page crossed

typedef struct {
    ct_bus bus;
    const ct_known_cost *known;
    int known_count;
} code_6502;

static way way_6502(void *code, int address, bool taken) {
    const code_6502 *c = code;
    for (int i = 0; i < c->known_count; i++)
        if (c->known[i].address == address)
            return (way){c->known[i].cycles, {NOWHERE, NOWHERE}};
    ct_instruction instruction = ct_cpu6502_describe(c->bus.read(c->bus.context, address));
    int cycles = instruction.cycles, after = address + instruction.bytes, operand = 0;
    for (int at = after - 1; at > address; at--)
        operand = operand << 8 | c->bus.read(c->bus.context, at);
    if (instruction.flow == CT_BRANCHES && taken)
        return (way){cycles + TAKEN_BRANCH_CYCLES, {after + (int8_t)operand, NOWHERE}};
    switch (instruction.flow) {
    case CT_JUMPS: return (way){cycles, {operand, NOWHERE}};
    case CT_CALLS: return (way){cycles, {operand, after}};
    case CT_RETURNS: return (way){cycles, {NOWHERE, NOWHERE}};
    case CT_UNFORESEEN: return (way){cycles, {UNFORESEEN, NOWHERE}};
    default: return (way){cycles, {after, NOWHERE}};
    }
}

int ct_longest_path(ct_bus bus, int address, const ct_known_cost *known, int known_count) {
    return longest_path(way_6502, &(code_6502){bus, known, known_count}, address);
}

// ---- The Z80 ----
//
// Its instructions are not decoded here. Each is run by itself on the emulator, with all the flags clear and
// with all set, to see where it can lead.

enum { STACK = 0xD000, CALL_BYTES = 3 };
enum { RET = 0xC9, CALL = 0xCD, RET_IF = 0xC0, CALL_IF = 0xC4, CONDITION_BITS = 0x38 };

typedef struct {
    ct_z80_code code;
    Z80EX_CONTEXT *cpu;
} code_z80;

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

static way way_z80(void *code, int address, bool sets_flags) {
    code_z80 *c = code;
    if (address == c->code.known_address)
        return (way){c->code.known_cycles, {NOWHERE, NOWHERE}};
    if (address && address == c->code.barred_address)
        return (way){1, {NOWHERE, NOWHERE}}; // so short that any other way is longer
    z80ex_set_reg(c->cpu, regPC, address);
    z80ex_set_reg(c->cpu, regSP, STACK);
    z80ex_set_reg(c->cpu, regAF, sets_flags ? 0xFF : 0);
    int cycles = z80ex_step(c->cpu), opcode = read_memory(c->cpu, address, 1, &c->code);
    while (z80ex_last_op_type(c->cpu)) // that was only a prefix
        cycles += z80ex_step(c->cpu);
    bool uses_stack = z80ex_get_reg(c->cpu, regSP) != STACK;
    if (uses_stack && (opcode == RET || (opcode & ~CONDITION_BITS) == RET_IF))
        return (way){cycles, {NOWHERE, NOWHERE}};
    bool calls = uses_stack && (opcode == CALL || (opcode & ~CONDITION_BITS) == CALL_IF);
    return (way){cycles, {z80ex_get_reg(c->cpu, regPC), calls ? address + CALL_BYTES : NOWHERE}};
}

int ct_z80_longest_path(const ct_z80_code *code, int address) {
    code_z80 c = {.code = *code};
    c.cpu = z80ex_create(read_memory, &c.code, ignore_write, NULL, read_port, NULL, ignore_write, NULL, NULL,
                         NULL);
    int cycles = longest_path(way_z80, &c, address);
    z80ex_destroy(c.cpu);
    return cycles;
}
