// Decodes each instruction after it has run. Three kinds depend on where a page starts: a branch, an indexed
// read, and the driver's code for a carry into a pointer's high byte. Each is charged to the part that would
// have to move, and the parts' worst cases are added up, since a linker moves them independently.
#include "consoles/nes/run/crossings.h"

enum { BCC = 0x90, BCS = 0xB0, BNE = 0xD0, ADC_ZP = 0x65, STA_ZP = 0x85, INC_ZP = 0xE6 };
enum { IN_RAM = 0x08, INDEXED_BY_X = 0x10, LDY_ABS_X = 0xBC, LDX_ABS_Y = 0xBE };

// An opcode's low five bits give these modes, and its high three the operation.
enum { MODE_BITS = 0x1F, BRANCH = 0x10, ZP_Y = 0x11, ABS_Y = 0x19, ABS_X = 0x1D, STA_OPERATION = 4 };

// What a carry into a pointer's high byte adds to the driver's macros, at most: to `advance`, to
// `advance_stream` by page, to `loop_back` and to `close_record`.
enum { ADVANCE_CYCLES = 5, PAGED_ADVANCE_CYCLES = 11, LOOP_BACK_CYCLES = 10, CLOSE_RECORD_CYCLES = 6 };

// Charges the cycles to each placement of the part in which a page starts above `low` and up to `high`.
static void charge(ct_crossings *c, int part, int low, int high, int cycles) {
    if (high <= low)
        return;
    if (part != CT_MOVED_RAM && c->in_fixed_bank)
        part += CT_MOVED_FIXED_CODE - CT_MOVED_CODE;
    ct_page_crossings_add(&c->parts[part], low, high, cycles);
    c->charged_parts |= 1 << part;
}

static void charge_one_cycle(ct_crossings *c, int part, int low, int high) {
    charge(c, part, low, high, 1);
    if (low >> 8 != high >> 8)
        c->paid++;
}

static void charge_table(ct_crossings *c, int table, int index) {
    charge_one_cycle(c, table + index >= CT_NES_LOW_ROM ? CT_MOVED_DATA : CT_MOVED_RAM, table, table + index);
}

static int read_byte(const ct_crossings *c, int address) {
    return ct_nes_machine_read(c->machine, MIN(address, UINT16_MAX));
}

// Recognises the driver's macros that move a pointer, by the instruction at `address` and those after it: an
// INC and a BNE, or an ADC, a STA and a branch on the carry.
static void charge_pointer(ct_crossings *c, int address, int opcode) {
    const ct_nes_machine *m = c->machine;
    int operation = opcode & ~(IN_RAM | INDEXED_BY_X), bytes = opcode & IN_RAM ? 3 : 2;
    if (operation != INC_ZP && operation != ADC_ZP)
        return;
    int variable = read_byte(c, address + 1) | (opcode & IN_RAM ? read_byte(c, address + 2) << 8 : 0);
    int next = read_byte(c, address + bytes);
    if (variable >= CT_NES_LOW_ROM || next != (operation == INC_ZP ? BNE : opcode - ADC_ZP + STA_ZP))
        return;
    int low = m->ram[variable + (opcode & INDEXED_BY_X ? m->cpu.x : 0)], sum = m->cpu.a;
    if (operation == INC_ZP)
        charge(c, CT_MOVED_DATA, low - 1, low, opcode & IN_RAM ? PAGED_ADVANCE_CYCLES : ADVANCE_CYCLES);
    else if (read_byte(c, address + 2 * bytes) == BCS)
        charge(c, CT_MOVED_DATA, low - ((low - sum) & 0xFF), low, LOOP_BACK_CYCLES);
    else if (read_byte(c, address + 2 * bytes) == BCC)
        charge(c, CT_MOVED_DATA, low, low + ((sum - low) & 0xFF), CLOSE_RECORD_CYCLES);
}

void ct_crossings_step(void *crossings, uint16_t address) {
    ct_crossings *c = crossings;
    const ct_cpu6502 *cpu = &c->machine->cpu;
    const uint8_t *ram = c->machine->ram;
    c->in_fixed_bank = address < CT_NES_ROM_BASE;
    int opcode = read_byte(c, address), mode = opcode & MODE_BITS;
    if (opcode >> 5 == STA_OPERATION && mode != BRANCH)
        return; // a store takes the same time in any page
    bool by_y = mode == ABS_Y || opcode == LDX_ABS_Y, by_x = mode == ABS_X || opcode == LDY_ABS_X;
    if (mode == BRANCH) {
        charge_one_cycle(c, CT_MOVED_CODE, MIN(address + 2, cpu->pc), MAX(address + 2, cpu->pc));
    } else if (by_x || by_y) {
        charge_table(c, read_byte(c, address + 1) | read_byte(c, address + 2) << 8, by_y ? cpu->y : cpu->x);
    } else if (mode == ZP_Y) {
        int pointer = read_byte(c, address + 1);
        if (pointer != c->machine->program->page)
            charge_table(c, ram[pointer] | ram[pointer + 1] << 8, cpu->y);
    }
    charge_pointer(c, address, opcode);
}

void ct_crossings_watch(ct_crossings *crossings, ct_nes_machine *machine) {
    *crossings = (ct_crossings){.machine = machine};
    machine->cpu.watcher = (ct_watcher){ct_crossings_step, crossings};
}

int ct_crossings_take(ct_crossings *crossings, int cycles) {
    if (cycles < 0 || !crossings->machine)
        return cycles;
    cycles -= crossings->paid;
    for (int part = 0; part < CT_MOVABLE_PARTS; part++) {
        if (!(crossings->charged_parts >> part & 1))
            continue;
        cycles += ct_page_crossings_worst(&crossings->parts[part]);
        crossings->parts[part] = (ct_page_crossings){{0}};
    }
    crossings->paid = crossings->charged_parts = 0;
    return cycles;
}
