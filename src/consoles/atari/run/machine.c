// The Atari's address space. RAM is so scarce that any use of a byte that the driver does not own fails the
// call. Each call's page crossings are counted, since a game may put the driver anywhere.
#include "consoles/atari/run/machine.h"

enum { CYCLE_LIMIT = 20000, ARITHMETIC_FLAGS = 0xC3, PAGE = 0x100, STACK_PAGE = 0x100, STACK_BYTES = 16 };

// An opcode's low five bits give these modes.
enum { MODE_BITS = 0x1F, BRANCH = 0x10, POINTER_Y = 0x11, ABSOLUTE_Y = 0x19 };

static uint8_t *ram_at(ct_tia_machine *m, int address) {
    bool owned = address >= CT_TIA_RAM_BASE && address < CT_TIA_RAM_BASE + m->ram_bytes;
    bool stacked = address >= STACK_PAGE + PAGE - STACK_BYTES && address < STACK_PAGE + PAGE;
    m->strayed |= !owned && !stacked;
    return &m->ram[address % CT_TIA_RAM_BYTES];
}

static uint8_t read_byte(void *machine, uint16_t address) {
    ct_tia_machine *m = machine;
    if (address < CT_TIA_ROM_BASE || address >= CT_TIA_ROM_BASE + CT_TIA_ROM_BYTES)
        return *ram_at(m, address);
    // A table's entry may be read and then not used.
    return address - CT_TIA_ROM_BASE < m->rom_bytes ? m->rom[address - CT_TIA_ROM_BASE] : 0xFF;
}

static void write_byte(void *machine, uint16_t address, uint8_t value) {
    ct_tia_machine *m = machine;
    if (address < CT_TIA_AUDC || address >= sizeof m->registers) {
        *ram_at(m, address) = value;
        return;
    }
    m->registers[address] = value;
    if (m->on_sound)
        m->on_sound(m->context, address, value);
}

static void charge(ct_tia_machine *m, int low, int high) {
    ct_page_crossings_add(&m->crossings, low, high, 1);
    if (low / PAGE != high / PAGE)
        m->crossed++;
}

// The drivers index their tables by Y alone, and store to none.
static void after_step(void *machine, uint16_t address) {
    ct_tia_machine *m = machine;
    int mode = read_byte(m, address) & MODE_BITS;
    if (mode == BRANCH) {
        charge(m, MIN(address + 2, m->cpu.pc), MAX(address + 2, m->cpu.pc));
    } else if (mode == ABSOLUTE_Y || mode == POINTER_Y) {
        int operand = mode == ABSOLUTE_Y ? address + 1 : read_byte(m, address + 1);
        int table = read_byte(m, operand) | read_byte(m, operand + 1) << 8;
        charge(m, table, table + m->cpu.y);
    }
}

void ct_tia_machine_init(ct_tia_machine *machine, const uint8_t *rom, int rom_bytes, int ram_bytes) {
    *machine = (ct_tia_machine){.cpu = {.s = 0xFF, .lowest_s = 0xFF}, rom, rom_bytes, ram_bytes};
}

int ct_tia_machine_call(ct_tia_machine *machine, int address, uint8_t x, uint8_t y) {
    ct_cpu6502 *cpu = &machine->cpu;
    long start = cpu->cycles;
    cpu->bus = (ct_bus){read_byte, write_byte, machine};
    cpu->watcher = (ct_watcher){after_step, machine};
    cpu->a = start * 7;
    cpu->x = x;
    cpu->y = y;
    cpu->p = start & ARITHMETIC_FLAGS;
    machine->crossings = (ct_page_crossings){{0}};
    machine->crossed = 0;
    return ct_cpu6502_call(cpu, address, CYCLE_LIMIT) && !machine->strayed ? (int)(cpu->cycles - start) : -1;
}

int ct_tia_machine_slowest(const ct_tia_machine *machine, int cycles) {
    return cycles - machine->crossed + ct_page_crossings_worst(&machine->crossings);
}
