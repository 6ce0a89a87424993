// The NES's address space. Any access that a sound driver has no reason to make is noted, and fails the call.
#include "consoles/nes/run/machine.h"

#include "chips/apu/apu.h"
#include "chips/listener.h"
#include "chips/n163/n163.h"
#include "chips/vrc7/vrc7.h"

enum { CYCLE_LIMIT = 100000, ARITHMETIC_FLAGS = 0xC3 };

// The N163's register that mutes it is the mapper's, and never the driver's.
const ct_chip *ct_nes_chip_at(int chips, int address) {
    if (address >= CT_APU_BASE && address < CT_APU_BASE + CT_APU_REGISTERS)
        return &ct_apu_chip;
    if (address == CT_N163_CONTROL)
        chips &= ~CT_N163_BIT;
    for (int number = 0; chips >> number; number++)
        if (chips >> number & 1 && CT_EXPANSIONS[number]->listener->has_port(address))
            return CT_EXPANSIONS[number];
    return NULL;
}

uint8_t ct_nes_machine_read(void *machine, uint16_t address) {
    ct_nes_machine *m = machine;
    if (address < sizeof m->ram)
        return m->ram[address];
    size_t offset = m->program->low_rom_offset + address - CT_NES_LOW_ROM;
    if (ct_nes_ports_are_in_ram(m->program->chips) && address >= CT_NES_FDS_RAM &&
        address < CT_NES_FDS_RAM_END && ct_nes_chip_at(m->program->chips & CT_NES_PORTS_IN_RAM, address))
        m->stray_address = address;
    if (address >= CT_NES_ROM_BASE) {
        size_t bank = m->banks[(address - CT_NES_ROM_BASE) / CT_NES_BANK_BYTES];
        offset = bank * CT_NES_BANK_BYTES + address % CT_NES_BANK_BYTES;
    } else if (address >= CT_NES_FDS_RAM && m->program->chips & CT_FDS_BIT && !m->program->has_low_rom) {
        size_t bank = m->fds_banks[(address - CT_NES_FDS_RAM) / CT_NES_BANK_BYTES];
        offset = bank * CT_NES_BANK_BYTES + address % CT_NES_BANK_BYTES;
    } else if (!m->program->has_low_rom || address < CT_NES_LOW_ROM || address >= CT_NES_LOW_ROM_END) {
        m->stray_address = address;
        return 0;
    }
    return offset < m->program->rom->len ? m->program->rom->data[offset] : 0;
}

// Returns false if the address is none of those by which the mapper switches the program.
static bool write_mapper(ct_nes_machine *m, uint16_t address, uint8_t value) {
    const ct_nes_mapper *mapper = m->program->mapper;
    if (address == mapper->command_register) {
        m->mapper_command = value;
        return true;
    }
    int window = ct_mapper_find_window(mapper, address, m->mapper_command);
    if (window < 0 || (value & mapper->rom_flag) != mapper->rom_flag)
        return false;
    int slots = ct_mapper_window_bytes(mapper, window) / CT_NES_BANK_BYTES;
    for (int slot = 0; slot < slots; slot++)
        m->banks[window * CT_MAPPER_WINDOW_BYTES / CT_NES_BANK_BYTES + slot] =
            (value - mapper->rom_flag) * slots + slot;
    return true;
}

// A write that comes before the VRC7 is ready fails the call.
static void write_sound(ct_nes_machine *m, uint16_t address, uint8_t value) {
    if (address == CT_VRC7_ADDRESS || address == CT_VRC7_DATA) {
        if (m->cpu.cycles < m->vrc7_is_ready)
            m->stray_address = address;
        m->vrc7_is_ready =
            m->cpu.cycles + (address == CT_VRC7_DATA ? CT_VRC7_DATA_WAIT : CT_VRC7_ADDRESS_WAIT);
    }
    if (m->on_sound)
        m->on_sound(m->context, address, value);
}

static void write_byte(void *machine, uint16_t address, uint8_t value) {
    ct_nes_machine *m = machine;
    if (address < sizeof m->ram) {
        m->ram[address] = value;
    } else if (ct_nes_chip_at(m->program->chips, address)) {
        write_sound(m, address, value);
    } else if (m->program->mapper) {
        if (!write_mapper(m, address, value))
            m->stray_address = address;
    } else if (address >= CT_NES_BANK_REGISTERS && address < CT_NES_BANK_REGISTERS + CT_NES_SLOTS) {
        m->banks[address - CT_NES_BANK_REGISTERS] = value;
    } else if (m->program->chips & CT_FDS_BIT && address >= CT_NES_BANK_REGISTERS - CT_NES_FDS_SLOTS &&
               address < CT_NES_BANK_REGISTERS) {
        m->fds_banks[address - (CT_NES_BANK_REGISTERS - CT_NES_FDS_SLOTS)] = value;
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
    int64_t start = cpu->cycles;
    cpu->a = a;
    cpu->x = x;
    cpu->y = start * 13;
    cpu->p = start & ARITHMETIC_FLAGS;
    if (!ct_cpu6502_call(cpu, address, CYCLE_LIMIT) || machine->stray_address >= 0)
        return -1;
    return (int)(cpu->cycles - start);
}
