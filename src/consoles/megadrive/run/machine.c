// The two processors take turns. The 68000 runs a call by itself, and the Z80 catches up with it whenever the
// 68000 does something that the Z80 could notice: taking its bus, resetting it, or switching a page. Between
// calls the Z80 runs alone. Whatever a console would not allow is noted as a fault.
#include "consoles/megadrive/run/machine.h"

enum { INTERRUPT_CLOCKS = 171 * CT_MD_Z80_CLOCKS, LONGEST_CALL_CYCLES = 1000000, JSR_CYCLES = 20 };
enum { YM = 0x4000, BANK = 0x6000, WINDOW = 0x8000 };
enum { TIMER_HIGH = 0x24, TIMER_CONTROL = 0x27, KEYS = 0x28, DAC = 0x2A, SECOND_PORT = 0x100 };
enum { Z80_AREA = 0xA00000, VERSION = 0xA10001, BUS_REQUEST = 0xA11100, Z80_RESET = 0xA11200 };
enum { MAPPER = 0xA130F1, PSG = 0xC00011 };
enum { RETURN_ADDRESS = 0xFFFFFE, STACK_TOP = CT_MD_RAM + CT_MD_RAM_BYTES };

static uint8_t fail(ct_md_machine *m, const char *fault) {
    m->fault = m->fault ? m->fault : fault;
    return 0;
}

static uint8_t read_rom(ct_md_machine *m, uint32_t address) {
    uint32_t slot = address / CT_MD_PAGE_BYTES;
    size_t at = slot < CT_MD_SLOTS ? (size_t)m->pages[slot] * CT_MD_PAGE_BYTES + address % CT_MD_PAGE_BYTES
                                   : SIZE_MAX;
    return at < m->setup.rom_bytes ? m->setup.rom[at] : fail(m, "a read outside the ROM");
}

static void write_dac(ct_md_machine *m, int64_t time, uint8_t value) {
    const uint8_t *decoder = m->z80_ram + m->setup.driver.decoder;
    if (m->z80_ram[m->setup.driver.ready] != 1 || m->z80_held)
        return;
    m->is_second_sample = z80ex_get_reg(m->z80, regPC) <= m->setup.driver.second_written;
    if (!m->is_second_sample)
        m->song_rests = (decoder[0] | decoder[1] << 8) == m->setup.driver.quiet_decoder;
    if (m->setup.write_dac && (m->setup.hears_rests || !m->song_rests))
        m->setup.write_dac(m->setup.context, time, value);
}

// The Z80's cycles for which the chip is busy after a register's value. A register's number takes the first.
enum { BRIEFLY_BUSY = 6, OPERATOR_BUSY = 39, CHANNEL_BUSY = 22, OPERATORS = 0x30, CHANNELS = 0xA0 };

static int busy_cycles(uint8_t ym_register) {
    if (ym_register < OPERATORS)
        return BRIEFLY_BUSY;
    return ym_register < CHANNELS ? OPERATOR_BUSY : CHANNEL_BUSY;
}

// An even port takes a register's number, into a latch that both pairs of ports share.
static void write_ym(ct_md_machine *m, int64_t time, int port, uint8_t value) {
    if (time < m->ym_free_at)
        fail(m, "a write while the YM2612 is busy");
    m->ym_free_at =
        time + (int64_t)(port % 2 ? busy_cycles(m->ym_register) : BRIEFLY_BUSY) * CT_MD_Z80_CLOCKS;
    if (port % 2 == 0) {
        m->ym_register = port / 2 * SECOND_PORT + value;
        return;
    }
    if (port / 2 != m->ym_register / SECOND_PORT)
        fail(m, "a value for the other port of the YM2612");
    if (m->ym_register == KEYS) {
        if (time < m->keys_free_at)
            fail(m, "two writes of keys within one of the YM2612's samples");
        m->keys_free_at = time + CT_MD_DAC_CLOCKS;
    }
    if (m->ym_register == TIMER_CONTROL)
        m->timer_end = value & 1 ? time + (int64_t)m->timer_ticks * CT_MD_DAC_CLOCKS : 0;
    if (m->ym_register == DAC)
        write_dac(m, time, value);
    else if (m->ym_register == TIMER_HIGH)
        m->timer_ticks = 1024 - 4 * value;
    else if (m->setup.write_ym)
        m->setup.write_ym(m->setup.context, time, m->ym_register, value);
}

// The Z80 sees 32 KB of the 68000's addresses through its window. A read during DMA stalls it.
static uint8_t read_window(ct_md_machine *m, uint16_t address) {
    int64_t blank_left =
        ct_md_blank_clocks(m->setup.region) - m->z80_time % ct_md_frame_clocks(m->setup.region);
    // The driver times these reads as it starts, while the 68000 waits for it and runs no DMA.
    if (blank_left > 0 && !m->timer_end && !m->has_idle_blanks) {
        m->reads_in_blank++;
        m->z80_time += blank_left;
    }
    m->window_reads++;
    m->z80_time += m->setup.rom_wait_clocks;
    return read_rom(m, (uint32_t)m->bank * WINDOW + address % WINDOW);
}

static uint8_t read_z80_bus(Z80EX_CONTEXT *cpu, uint16_t address, int m1, void *machine) {
    (void)cpu, (void)m1;
    ct_md_machine *m = machine;
    if (address < CT_MD_Z80_RAM_BYTES)
        return m->z80_ram[address];
    if (address >= WINDOW)
        return read_window(m, address);
    if (address != YM)
        return fail(m, "a stray read on the Z80's bus");
    bool timer_has_run_out = m->timer_end && m->z80_time >= m->timer_end;
    return timer_has_run_out ? 1 : 0;
}

static void write_z80_bus(Z80EX_CONTEXT *cpu, uint16_t address, uint8_t value, void *machine) {
    ct_md_machine *m = machine; // `cpu` is NULL if the 68000 writes
    if (address < CT_MD_Z80_RAM_BYTES)
        m->z80_ram[address] = value;
    else if ((address & ~3) == YM)
        write_ym(m, cpu ? m->z80_time : ct_md_now(m), address & 3, value);
    else if (address == BANK)
        m->bank = m->bank >> 1 | (value & 1) << 8;
    else
        fail(m, "a stray write on the Z80's bus");
}

static uint8_t read_port(Z80EX_CONTEXT *cpu, uint16_t port, void *machine) {
    (void)cpu, (void)port;
    return fail(machine, "a read of a Z80 port");
}

static void write_port(Z80EX_CONTEXT *cpu, uint16_t port, uint8_t value, void *machine) {
    (void)value;
    read_port(cpu, port, machine);
}

static uint8_t read_vector(Z80EX_CONTEXT *cpu, void *machine) {
    (void)cpu, (void)machine;
    return UINT8_MAX;
}

// The vertical interrupt is raised for a short while at the start of each frame, and is offered before each
// instruction then. The Z80 stops between instructions. A console would grant the bus a little sooner,
// between machine cycles.
static void run_z80(ct_md_machine *m, int64_t until) {
    if (m->z80_held || m->z80_in_reset) {
        m->z80_time = MAX(m->z80_time, until);
        return;
    }
    for (Z80_REG_T i = 0; (int)i < CT_MD_Z80_REGISTERS; i++)
        z80ex_set_reg(m->z80, i, m->z80_registers[i]);
    while (m->z80_time < until) {
        int64_t frame = ct_md_frame_clocks(m->setup.region), phase = m->z80_time % frame;
        int cycles = phase < INTERRUPT_CLOCKS ? z80ex_int(m->z80) : 0;
        int64_t end = phase < INTERRUPT_CLOCKS ? 0 : MIN(until, m->z80_time - phase + frame);
        m->z80_time += (int64_t)cycles * CT_MD_Z80_CLOCKS;
        do {
            cycles = z80ex_step(m->z80);
            m->z80_time += (int64_t)cycles * CT_MD_Z80_CLOCKS;
        } while (m->z80_time < end || z80ex_last_op_type(m->z80));
    }
    for (Z80_REG_T i = 0; (int)i < CT_MD_Z80_REGISTERS; i++)
        m->z80_registers[i] = z80ex_get_reg(m->z80, i);
}

int64_t ct_md_now(const ct_md_machine *machine) {
    return machine->call_start + machine->cpu.cycles * CT_MD_68000_CLOCKS;
}

// Whether the 68000's address is on the Z80's bus. Such an access waits a cycle.
static bool reaches_z80_bus(ct_md_machine *m, uint32_t address, int bytes) {
    if (address >> 16 != Z80_AREA >> 16)
        return false;
    if (!m->z80_held || m->z80_in_reset || bytes > 1)
        fail(m, "an access to the Z80's bus without holding it");
    m->cpu.cycles++;
    return true;
}

static uint32_t read_68000_bus(ct_cpu68000 *cpu, uint32_t address, int bytes) {
    ct_md_machine *m = (ct_md_machine *)cpu;
    if (reaches_z80_bus(m, address, bytes))
        return read_z80_bus(NULL, address % WINDOW, 0, m);
    if (address == VERSION)
        return m->setup.region == CT_NTSC ? 0xA1 : 0xE1;
    // The Z80 is taken to grant its bus by the time that the 68000 looks, which keeps cycles repeatable.
    if (address == BUS_REQUEST)
        return (uint32_t)(!m->z80_held || m->z80_in_reset) << 8 * (bytes - 1);
    uint32_t value = 0;
    for (uint32_t at = address; at < address + bytes; at++)
        value = value << 8 | (at - CT_MD_RAM < CT_MD_RAM_BYTES ? m->ram[at - CT_MD_RAM] : read_rom(m, at));
    return value;
}

static void control_z80(ct_md_machine *m, uint32_t address, bool on) {
    run_z80(m, ct_md_now(m));
    if (address == BUS_REQUEST) {
        m->z80_held = on;
        return;
    }
    m->z80_in_reset = !on;
    if (m->z80_in_reset) {
        z80ex_reset(m->z80);
        m->z80_registers[regPC] = m->z80_registers[regIFF1] = m->z80_registers[regIFF2] = 0;
    }
}

static void write_68000_bus(ct_cpu68000 *cpu, uint32_t address, int bytes, uint32_t value) {
    ct_md_machine *m = (ct_md_machine *)cpu;
    uint32_t slot = (address - MAPPER) / 2;
    if (address - CT_MD_RAM < CT_MD_RAM_BYTES) {
        for (int i = 0; i < bytes; i++)
            m->ram[address - CT_MD_RAM + i] = value >> 8 * (bytes - 1 - i);
    } else if (reaches_z80_bus(m, address, bytes)) {
        write_z80_bus(NULL, address % WINDOW, value, m);
    } else if (address == BUS_REQUEST || address == Z80_RESET) {
        control_z80(m, address, value & 0x100);
    } else if (address % 2 && slot > 0 && slot < CT_MD_SLOTS) {
        run_z80(m, ct_md_now(m));
        m->pages[slot] = value % CT_MD_PAGES;
    } else if (address != PSG) {
        fail(m, "a stray write on the 68000's bus");
    } else if (m->setup.write_psg) {
        m->setup.write_psg(m->setup.context, ct_md_now(m), value);
    }
}

void ct_md_machine_init(ct_md_machine *machine, ct_md_setup setup) {
    *machine = (ct_md_machine){
        {.read = read_68000_bus, .write = write_68000_bus}, setup, .z80_in_reset = true, .song_rests = true};
    machine->z80 = z80ex_create(read_z80_bus, machine, write_z80_bus, machine, read_port, machine, write_port,
                                machine, read_vector, machine);
    for (int slot = 0; slot < CT_MD_SLOTS; slot++)
        machine->pages[slot] = slot;
    memset(machine->ram, 0xA5, sizeof machine->ram);
    memset(machine->z80_ram, 0xA5, sizeof machine->z80_ram);
}

void ct_md_wait_until(ct_md_machine *machine, int64_t time) {
    machine->call_start = MAX(time, ct_md_now(machine));
    machine->cpu.cycles = 0;
    run_z80(machine, machine->call_start);
}

// Runs one instruction of a routine whose stack starts at `stack_top`.
static void step_68000(ct_md_machine *m, uint32_t stack_top) {
    ct_cpu68000 *cpu = &m->cpu;
    ct_cpu68000_step(cpu);
    m->stack_bytes = MAX(m->stack_bytes, (int)(stack_top - cpu->a[CT_68000_SP]));
    if (cpu->failed)
        fail(m, "an instruction that the 68000 cannot run");
    if (cpu->cycles > LONGEST_CALL_CYCLES)
        fail(m, "a call that never returns");
}

// Starts a routine as a jsr would. Returns the registers as they were.
static ct_cpu68000 enter(ct_cpu68000 *cpu, uint32_t address) {
    ct_cpu68000 before = *cpu;
    ct_cpu68000_push(cpu, RETURN_ADDRESS);
    cpu->cycles = before.cycles + JSR_CYCLES;
    cpu->pc = address;
    return before;
}

static bool has_returned(const ct_md_machine *m) {
    return m->cpu.pc == RETURN_ADDRESS || m->fault;
}

static void check_kept_registers(ct_md_machine *m, const ct_cpu68000 *before) {
    if (memcmp(before->d + 2, m->cpu.d + 2, 6 * sizeof *before->d) != 0 ||
        memcmp(before->a + 2, m->cpu.a + 2, 6 * sizeof *before->a) != 0)
        fail(m, "a call that changes a register which C keeps");
}

static void take_interrupt(ct_md_machine *m) {
    ct_cpu68000 before = enter(&m->cpu, m->interrupt.routine);
    m->interrupt.routine = 0;
    while (!has_returned(m))
        step_68000(m, before.a[CT_68000_SP]);
    check_kept_registers(m, &before);
    before.cycles = m->cpu.cycles;
    m->cpu = before;
}

int ct_md_call(ct_md_machine *machine, uint32_t address) {
    ct_cpu68000 *cpu = &machine->cpu;
    machine->call_start = ct_md_now(machine);
    cpu->cycles = 0;
    cpu->a[CT_68000_SP] = STACK_TOP;
    ct_cpu68000 before = enter(cpu, address);
    for (int steps = 0; !has_returned(machine); steps++) {
        if (machine->interrupt.routine && steps == machine->interrupt.after_steps)
            take_interrupt(machine);
        step_68000(machine, STACK_TOP);
    }
    check_kept_registers(machine, &before);
    return (int)cpu->cycles;
}
