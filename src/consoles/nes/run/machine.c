// The NES's address space. Any access that a sound driver has no reason to make is noted, and fails the call.
#include "consoles/nes/run/machine.h"

#include "chips/apu/apu.h"

enum { CYCLE_LIMIT = 100000, ARITHMETIC_FLAGS = 0xC3 };
enum { FME7_COMMAND = 0x8000, FME7_VALUE = 0xA000, FME7_FIRST_WINDOW = 9, FME7_WINDOWS = 3 };

uint8_t ct_nes_machine_read(void *machine, uint16_t address) {
    ct_nes_machine *m = machine;
    if (address < sizeof m->ram)
        return m->ram[address];
    size_t offset = m->program->low_rom_offset + address - CT_NES_LOW_ROM;
    if (address >= CT_NES_ROM_BASE) {
        size_t bank = m->banks[(address - CT_NES_ROM_BASE) / CT_NES_BANK_BYTES];
        offset = bank * CT_NES_BANK_BYTES + address % CT_NES_BANK_BYTES;
    } else if (!m->program->has_low_rom || address < CT_NES_LOW_ROM || address >= CT_NES_LOW_ROM_END) {
        m->stray_address = address;
        return 0;
    }
    return offset < m->program->rom->len ? m->program->rom->data[offset] : 0;
}

// The FME-7 takes a command and then its value. Each of its windows is two of this machine's slots.
static void write_fme7(ct_nes_machine *m, uint16_t address, uint8_t value) {
    int slot = 2 * (m->fme7_command - FME7_FIRST_WINDOW);
    if (address == FME7_COMMAND) {
        m->fme7_command = value;
    } else if (address == FME7_VALUE && slot >= 0 && slot < 2 * FME7_WINDOWS) {
        m->banks[slot] = 2 * value;
        m->banks[slot + 1] = 2 * value + 1;
    } else {
        m->stray_address = address;
    }
}

static void write_byte(void *machine, uint16_t address, uint8_t value) {
    ct_nes_machine *m = machine;
    if (address < sizeof m->ram) {
        m->ram[address] = value;
    } else if (address >= CT_APU_BASE && address < CT_APU_BASE + CT_APU_REGISTERS) {
        if (m->on_sound)
            m->on_sound(m->context, address, value);
    } else if (m->program->has_fme7) {
        write_fme7(m, address, value);
    } else if (address >= CT_NES_BANK_REGISTERS && address < CT_NES_BANK_REGISTERS + CT_NES_SLOTS) {
        m->banks[address - CT_NES_BANK_REGISTERS] = value;
    } else {
        m->stray_address = address;
    }
}

void ct_nes_machine_init(ct_nes_machine *machine, const ct_nes_program *program, uint32_t seed) {
    *machine = (ct_nes_machine){
        .cpu = {.bus = {ct_nes_machine_read, write_byte, machine}, .s = 0xFF, .lowest_s = 0xFF},
        .program = program,
        .stray_address = -1};
    memcpy(machine->banks, program->banks, sizeof machine->banks);
    g_autoptr(GRand) noise = g_rand_new_with_seed(seed);
    for (size_t i = 0; i < sizeof machine->ram; i++)
        machine->ram[i] = g_rand_int(noise);
}

int ct_nes_machine_call_x(ct_nes_machine *machine, uint16_t address, uint8_t a, uint8_t x) {
    ct_cpu6502 *cpu = &machine->cpu;
    long start = cpu->cycles;
    cpu->a = a;
    cpu->x = x;
    cpu->y = start * 13;
    cpu->p = start & ARITHMETIC_FLAGS;
    if (!ct_cpu6502_call(cpu, address, CYCLE_LIMIT) || machine->stray_address >= 0)
        return -1;
    return (int)(cpu->cycles - start);
}
