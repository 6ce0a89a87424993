#include "target/nes/crossings.h"

enum { BCS = 0xB0, BNE = 0xD0, ADC_ZP = 0x65, STA_ZP = 0x85, INC_ZP = 0xE6, INDEXED_BY_X = 0x10 };
enum { LDY_ABS_X = 0xBC, LDX_ABS_Y = 0xBE };

// An opcode's low five bits give these modes, and its high three the operation.
enum { MODE_BITS = 0x1F, BRANCH = 0x10, ZP_Y = 0x11, ABS_Y = 0x19, ABS_X = 0x1D, STA_OPERATION = 4 };

// What a carry into a pointer's high byte adds to the driver's `advance_` and `loop_back` macros, at most.
enum { ADVANCE_CYCLES = 5, LOOP_BACK_CYCLES = 9 };

static void charge(ct_crossings *c, int part, int low, int high, int cycles) {
    part += part != CT_MOVED_RAM && c->in_fixed_bank ? CT_MOVED_FIXED_CODE : 0;
    for (int boundary = low + 1; boundary <= high; boundary++)
        c->extra[part][-boundary & 0xFF] += cycles;
}

static void charge_one_cycle(ct_crossings *c, int part, int low, int high) {
    charge(c, part, low, high, 1);
    c->paid += low >> 8 != high >> 8;
}

static void charge_table(ct_crossings *c, int table, int index) {
    charge_one_cycle(c, table + index >= CT_NES_LOW_ROM ? CT_MOVED_DATA : CT_MOVED_RAM, table, table + index);
}

static void charge_pointer(ct_crossings *c, const uint8_t code[5]) {
    const ct_nes_machine *m = c->machine;
    int opcode = code[0] & ~INDEXED_BY_X;
    int low = m->ram[(code[1] + (code[0] & INDEXED_BY_X ? m->cpu.x : 0)) & 0xFF];
    if (opcode == INC_ZP && code[2] == BNE)
        charge(c, CT_MOVED_DATA, low - 1, low, ADVANCE_CYCLES);
    else if (opcode == ADC_ZP && (code[2] & ~INDEXED_BY_X) == STA_ZP && code[4] == BCS)
        charge(c, CT_MOVED_DATA, low - ((low - m->cpu.a) & 0xFF), low, LOOP_BACK_CYCLES);
}

static void after_step(void *context, uint16_t address) {
    ct_crossings *c = context;
    const ct_cpu6502 *cpu = &c->machine->cpu;
    uint8_t code[5];
    c->in_fixed_bank = address < CT_NES_ROM_BASE;
    for (size_t i = 0; i < sizeof code; i++)
        code[i] = ct_nes_machine_read(c->machine, MIN(address + i, UINT16_MAX));
    int mode = code[0] & MODE_BITS, operand = code[1] | code[2] << 8;
    if (code[0] >> 5 == STA_OPERATION && mode != BRANCH)
        return; // a store takes the same time in any page
    if (mode == BRANCH)
        charge_one_cycle(c, CT_MOVED_CODE, MIN(address + 2, cpu->pc), MAX(address + 2, cpu->pc));
    else if (mode == ABS_Y || code[0] == LDX_ABS_Y)
        charge_table(c, operand, cpu->y);
    else if (mode == ABS_X || code[0] == LDY_ABS_X)
        charge_table(c, operand, cpu->x);
    else if (mode == ZP_Y)
        charge_table(c, c->machine->ram[code[1]] | c->machine->ram[code[1] + 1] << 8, cpu->y);
    else
        charge_pointer(c, code);
}

void ct_crossings_watch(ct_crossings *crossings, ct_nes_machine *machine) {
    *crossings = (ct_crossings){.machine = machine};
    machine->cpu.watcher = (ct_watcher){after_step, crossings};
}

int ct_crossings_take(ct_crossings *crossings, int cycles) {
    if (cycles < 0 || !crossings->machine)
        return cycles;
    cycles -= crossings->paid;
    for (int part = 0; part < CT_MOVABLE_PARTS; part++) {
        int most = 0;
        for (int moved = 0; moved < 256; moved++)
            most = MAX(most, crossings->extra[part][moved]);
        cycles += most;
    }
    *crossings = (ct_crossings){.machine = crossings->machine};
    return cycles;
}
