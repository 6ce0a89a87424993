#include "emulate/nes_machine.h"

#include "emulate/apu_listener.h"

enum { CYCLE_LIMIT = 100000, ARITHMETIC_FLAGS = 0xC3 };

uint8_t ct_nes_machine_read(void *machine, uint16_t address) {
    ct_nes_machine *m = machine;
    if (address < sizeof m->ram)
        return m->ram[address];
    if (address < CT_NES_ROM_BASE) {
        m->stray_address = address;
        return 0;
    }
    size_t bank = m->banks[(address - CT_NES_ROM_BASE) / CT_NES_BANK_BYTES];
    size_t offset = bank * CT_NES_BANK_BYTES + address % CT_NES_BANK_BYTES;
    return offset < m->program->rom->len ? m->program->rom->data[offset] : 0;
}

static void write_byte(void *machine, uint16_t address, uint8_t value) {
    ct_nes_machine *m = machine;
    if (address < sizeof m->ram)
        m->ram[address] = value;
    else if (address >= CT_APU_BASE && address < CT_APU_BASE + CT_APU_REGISTERS)
        m->on_sound(m->context, address, value);
    else if (address >= CT_NES_BANK_REGISTERS && address < CT_NES_BANK_REGISTERS + CT_NES_SLOTS)
        m->banks[address - CT_NES_BANK_REGISTERS] = value;
    else
        m->stray_address = address;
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

int ct_nes_machine_call(ct_nes_machine *machine, uint16_t address, uint8_t a) {
    ct_cpu6502 *cpu = &machine->cpu;
    long start = cpu->cycles;
    cpu->a = a;
    cpu->x = start * 7;
    cpu->y = start * 13;
    cpu->p = start & ARITHMETIC_FLAGS;
    if (!ct_cpu6502_call(cpu, address, CYCLE_LIMIT) || machine->stray_address >= 0)
        return -1;
    return (int)(cpu->cycles - start);
}
