// The console's memory and ports, and a call of a routine on z80ex. Whatever a driver must not do to a game,
// such as writing outside its own RAM or leaving another bank mapped, is a fault.
#include "consoles/sms/run/machine.h"

#include <z80ex/z80ex.h>

enum { STACK_TOP = 0xDFF0, STACK_ROOM = 128, MAPPER = 0xFFFF, GAME_BANK = 1, V_COUNTER_PORT = 0x7E };
enum { RETURN_ADDRESS = 0xFFF0, CALL_CYCLES = 17, MAX_CYCLES = 200000, LINE_CYCLES = 228, RUBBISH = 0xA5C3 };

static void fail(ct_sms_machine *m, const char *fault) {
    m->fault = m->fault ? m->fault : fault;
}

static Z80EX_BYTE read_memory(Z80EX_CONTEXT *cpu, Z80EX_WORD address, int m1, void *machine) {
    (void)cpu, (void)m1;
    const ct_sms_machine *m = machine;
    if (address < CT_SMS_BANK_AT)
        return m->cartridge.rom[address];
    if (address >= CT_SMS_RAM_AT)
        return address == MAPPER ? m->bank : m->ram[address % CT_SMS_MODELLED_RAM];
    int offset = m->bank * CT_SMS_BANK_BYTES + address - CT_SMS_BANK_AT;
    return m->bank < m->cartridge.banks ? m->cartridge.rom[offset] : 0xFF;
}

static void write_memory(Z80EX_CONTEXT *cpu, Z80EX_WORD address, Z80EX_BYTE value, void *machine) {
    (void)cpu;
    ct_sms_machine *m = machine;
    bool on_stack = address < STACK_TOP && address >= STACK_TOP - STACK_ROOM;
    if (on_stack)
        m->stack_bytes = MAX(m->stack_bytes, STACK_TOP - address);
    if (address == MAPPER)
        m->bank = value;
    else if (on_stack || (address >= CT_SMS_RAM_AT && address < CT_SMS_RAM_AT + m->cartridge.ram_bytes))
        m->ram[address % CT_SMS_MODELLED_RAM] = value;
    else
        fail(m, "the driver writes outside its RAM");
}

// With 192 lines shown, the count jumps back once in the blanking, so that it ends on 255.
static Z80EX_BYTE read_port(Z80EX_CONTEXT *cpu, Z80EX_WORD port, void *machine) {
    (void)cpu;
    ct_sms_machine *m = machine;
    int lines = ct_psg_frame_clocks(m->region) / LINE_CYCLES, line = (int)(m->cycles / LINE_CYCLES % lines);
    if ((port & 0xFF) != V_COUNTER_PORT)
        fail(m, "the driver reads a port that it should not");
    int last_before_jump = m->region == CT_NTSC ? 0xDA : 0xF2;
    return line <= last_before_jump ? line : line + 256 - lines;
}

static void write_port(Z80EX_CONTEXT *cpu, Z80EX_WORD address, Z80EX_BYTE value, void *machine) {
    (void)cpu;
    ct_sms_machine *m = machine;
    int port = address & 0xFF;
    if (m->on_port)
        m->on_port(m->context, port, value);
    if (port == CT_SMS_PSG_PORT)
        ct_psg_listener_write(&m->chip, value);
    else if (port == CT_SMS_STEREO_PORT && m->cartridge.has_stereo)
        m->chip.stereo = value;
    else
        fail(m, "the driver writes to a port that it should not");
}

void ct_sms_machine_init(ct_sms_machine *m, ct_sms_cartridge cartridge, ct_region region) {
    *m = (ct_sms_machine){cartridge, region, .bank = GAME_BANK, .sp = STACK_TOP};
    for (int i = 0; i < CT_SMS_MODELLED_RAM; i++)
        m->ram[i] = 1 + i * 151 % 255;
    ct_psg_listener_init(&m->chip);
}

// Registers that carry no argument get rubbish, and IX must come back as it was.
static void enter(ct_sms_machine *m, Z80EX_CONTEXT *cpu, int address, ct_z80_arguments in) {
    int sp = m->sp;
    if (in.stacked)
        write_memory(cpu, --sp, in.stacked - 1, m);
    write_memory(cpu, --sp, RETURN_ADDRESS >> 8, m);
    write_memory(cpu, --sp, RETURN_ADDRESS & 0xFF, m);
    const int values[][2] = {{regAF, in.a << 8 | (int)(m->cycles & 0xFF)},
                             {regBC, in.bc},
                             {regDE, in.de},
                             {regHL, in.hl},
                             {regIX, RUBBISH},
                             {regIY, RUBBISH},
                             {regSP, sp},
                             {regPC, address}};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        z80ex_set_reg(cpu, values[i][0], values[i][1]);
}

int ct_sms_machine_call(ct_sms_machine *m, int address, ct_z80_arguments arguments) {
    Z80EX_CONTEXT *cpu =
        z80ex_create(read_memory, m, write_memory, m, read_port, m, write_port, m, NULL, NULL);
    int sp = m->sp, bank = m->bank, cycles = CALL_CYCLES;
    int timed_sp = 0; // while the timed routine runs: where its return address is
    m->stack_bytes = m->timed_calls = m->timed_cycles = 0;
    enter(m, cpu, address, arguments);
    m->cycles += CALL_CYCLES;
    for (int pc = address; pc != RETURN_ADDRESS && !m->fault; pc = z80ex_get_reg(cpu, regPC)) {
        if (m->timed_address && !timed_sp && pc == m->timed_address) {
            timed_sp = z80ex_get_reg(cpu, regSP);
            m->timed_calls++;
        }
        int step = z80ex_step(cpu);
        if (timed_sp) {
            m->timed_cycles += step;
            if (z80ex_get_reg(cpu, regSP) > timed_sp)
                timed_sp = 0;
        }
        m->cycles += step;
        cycles += step;
        if (cycles > MAX_CYCLES)
            fail(m, "the driver does not return");
        if (m->on_step && !z80ex_last_op_type(cpu)) {
            m->sp = z80ex_get_reg(cpu, regSP);
            m->on_step(m->context);
        }
    }
    if (z80ex_get_reg(cpu, regSP) != sp || z80ex_get_reg(cpu, regIX) != RUBBISH || m->bank != bank)
        fail(m, "the driver does not keep the stack, IX or the game's bank");
    m->sp = sp;
    m->result = z80ex_get_reg(cpu, regAF) >> 8;
    z80ex_destroy(cpu);
    return m->fault ? -1 : cycles;
}
