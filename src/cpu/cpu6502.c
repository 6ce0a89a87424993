// A table gives each opcode's operation, addressing mode and cycles. A step works out the operand's address
// from the mode, and then does the operation on it.
#include "cpu/cpu6502.h"

enum { CARRY = 1, ZERO = 2, NO_IRQ = 4, DECIMAL = 8, PUSHED = 0x30, OVERFLOW = 0x40, NEGATIVE = 0x80 };
enum { BREAK = 0x10, STACK_PAGE = 0x100, JSR_CYCLES = 6, IRQ_CYCLES = 7 };

// Implied, the accumulator, immediate (or a branch's distance); zero page and absolute, each plain or indexed
// by X or Y; and (abs), (zp,X) and (zp),Y.
typedef enum { IMP, ACC, IMM, ZP, ZPX, ZPY, ABS, ABX, ABY, IND, IZX, IZY } mode;

// clang-format off
typedef enum {
    NOT_RUN,
    BCC, BCS, BEQ, BMI, BNE, BPL, BVC, BVS,
    ADC, AND, ASL, BIT, CLC, CLD, CLI, CLV, CMP, CPX, CPY,
    DEC, DEX, DEY, EOR, INC, INX, INY, JMP, JSR, LDA, LDX, LDY, LSR, NOP, ORA, PHA, PHP, PLA, PLP,
    ROL, ROR, RTI, RTS, SBC, SEC, SED, SEI, STA, STX, STY, TAX, TAY, TSX, TXA, TXS, TYA,
    // The rest are undocumented. SKP does nothing, in any mode, and USB is a second opcode for SBC.
    ALR, ANC, ARR, AXS, DCP, ISC, LAS, LAX, RLA, RRA, SAX, SKP, SLO, SRE, USB,
} operation;

// The cycles are those without a page crossing or a branch taken.
typedef struct { uint8_t operation, mode, cycles; } opcode_entry;

// Two rows for each high digit. The gaps are BRK, and the opcodes that jam or that differ from chip to chip.
static const opcode_entry OPCODES[256] = {
    {0},         {ORA,IZX,6}, {0},         {SLO,IZX,8}, {SKP,ZP,3},  {ORA,ZP,3},  {ASL,ZP,5},  {SLO,ZP,5},
    {PHP,IMP,3}, {ORA,IMM,2}, {ASL,ACC,2}, {ANC,IMM,2}, {SKP,ABS,4}, {ORA,ABS,4}, {ASL,ABS,6}, {SLO,ABS,6},
    {BPL,IMM,2}, {ORA,IZY,5}, {0},         {SLO,IZY,8}, {SKP,ZPX,4}, {ORA,ZPX,4}, {ASL,ZPX,6}, {SLO,ZPX,6},
    {CLC,IMP,2}, {ORA,ABY,4}, {SKP,IMP,2}, {SLO,ABY,7}, {SKP,ABX,4}, {ORA,ABX,4}, {ASL,ABX,7}, {SLO,ABX,7},
    {JSR,ABS,6}, {AND,IZX,6}, {0},         {RLA,IZX,8}, {BIT,ZP,3},  {AND,ZP,3},  {ROL,ZP,5},  {RLA,ZP,5},
    {PLP,IMP,4}, {AND,IMM,2}, {ROL,ACC,2}, {ANC,IMM,2}, {BIT,ABS,4}, {AND,ABS,4}, {ROL,ABS,6}, {RLA,ABS,6},
    {BMI,IMM,2}, {AND,IZY,5}, {0},         {RLA,IZY,8}, {SKP,ZPX,4}, {AND,ZPX,4}, {ROL,ZPX,6}, {RLA,ZPX,6},
    {SEC,IMP,2}, {AND,ABY,4}, {SKP,IMP,2}, {RLA,ABY,7}, {SKP,ABX,4}, {AND,ABX,4}, {ROL,ABX,7}, {RLA,ABX,7},
    {RTI,IMP,6}, {EOR,IZX,6}, {0},         {SRE,IZX,8}, {SKP,ZP,3},  {EOR,ZP,3},  {LSR,ZP,5},  {SRE,ZP,5},
    {PHA,IMP,3}, {EOR,IMM,2}, {LSR,ACC,2}, {ALR,IMM,2}, {JMP,ABS,3}, {EOR,ABS,4}, {LSR,ABS,6}, {SRE,ABS,6},
    {BVC,IMM,2}, {EOR,IZY,5}, {0},         {SRE,IZY,8}, {SKP,ZPX,4}, {EOR,ZPX,4}, {LSR,ZPX,6}, {SRE,ZPX,6},
    {CLI,IMP,2}, {EOR,ABY,4}, {SKP,IMP,2}, {SRE,ABY,7}, {SKP,ABX,4}, {EOR,ABX,4}, {LSR,ABX,7}, {SRE,ABX,7},
    {RTS,IMP,6}, {ADC,IZX,6}, {0},         {RRA,IZX,8}, {SKP,ZP,3},  {ADC,ZP,3},  {ROR,ZP,5},  {RRA,ZP,5},
    {PLA,IMP,4}, {ADC,IMM,2}, {ROR,ACC,2}, {ARR,IMM,2}, {JMP,IND,5}, {ADC,ABS,4}, {ROR,ABS,6}, {RRA,ABS,6},
    {BVS,IMM,2}, {ADC,IZY,5}, {0},         {RRA,IZY,8}, {SKP,ZPX,4}, {ADC,ZPX,4}, {ROR,ZPX,6}, {RRA,ZPX,6},
    {SEI,IMP,2}, {ADC,ABY,4}, {SKP,IMP,2}, {RRA,ABY,7}, {SKP,ABX,4}, {ADC,ABX,4}, {ROR,ABX,7}, {RRA,ABX,7},
    {SKP,IMM,2}, {STA,IZX,6}, {SKP,IMM,2}, {SAX,IZX,6}, {STY,ZP,3},  {STA,ZP,3},  {STX,ZP,3},  {SAX,ZP,3},
    {DEY,IMP,2}, {SKP,IMM,2}, {TXA,IMP,2}, {0},         {STY,ABS,4}, {STA,ABS,4}, {STX,ABS,4}, {SAX,ABS,4},
    {BCC,IMM,2}, {STA,IZY,6}, {0},         {0},         {STY,ZPX,4}, {STA,ZPX,4}, {STX,ZPY,4}, {SAX,ZPY,4},
    {TYA,IMP,2}, {STA,ABY,5}, {TXS,IMP,2}, {0},         {0},         {STA,ABX,5}, {0},         {0},
    {LDY,IMM,2}, {LDA,IZX,6}, {LDX,IMM,2}, {LAX,IZX,6}, {LDY,ZP,3},  {LDA,ZP,3},  {LDX,ZP,3},  {LAX,ZP,3},
    {TAY,IMP,2}, {LDA,IMM,2}, {TAX,IMP,2}, {0},         {LDY,ABS,4}, {LDA,ABS,4}, {LDX,ABS,4}, {LAX,ABS,4},
    {BCS,IMM,2}, {LDA,IZY,5}, {0},         {LAX,IZY,5}, {LDY,ZPX,4}, {LDA,ZPX,4}, {LDX,ZPY,4}, {LAX,ZPY,4},
    {CLV,IMP,2}, {LDA,ABY,4}, {TSX,IMP,2}, {LAS,ABY,4}, {LDY,ABX,4}, {LDA,ABX,4}, {LDX,ABY,4}, {LAX,ABY,4},
    {CPY,IMM,2}, {CMP,IZX,6}, {SKP,IMM,2}, {DCP,IZX,8}, {CPY,ZP,3},  {CMP,ZP,3},  {DEC,ZP,5},  {DCP,ZP,5},
    {INY,IMP,2}, {CMP,IMM,2}, {DEX,IMP,2}, {AXS,IMM,2}, {CPY,ABS,4}, {CMP,ABS,4}, {DEC,ABS,6}, {DCP,ABS,6},
    {BNE,IMM,2}, {CMP,IZY,5}, {0},         {DCP,IZY,8}, {SKP,ZPX,4}, {CMP,ZPX,4}, {DEC,ZPX,6}, {DCP,ZPX,6},
    {CLD,IMP,2}, {CMP,ABY,4}, {SKP,IMP,2}, {DCP,ABY,7}, {SKP,ABX,4}, {CMP,ABX,4}, {DEC,ABX,7}, {DCP,ABX,7},
    {CPX,IMM,2}, {SBC,IZX,6}, {SKP,IMM,2}, {ISC,IZX,8}, {CPX,ZP,3},  {SBC,ZP,3},  {INC,ZP,5},  {ISC,ZP,5},
    {INX,IMP,2}, {SBC,IMM,2}, {NOP,IMP,2}, {USB,IMM,2}, {CPX,ABS,4}, {SBC,ABS,4}, {INC,ABS,6}, {ISC,ABS,6},
    {BEQ,IMM,2}, {SBC,IZY,5}, {0},         {ISC,IZY,8}, {SKP,ZPX,4}, {SBC,ZPX,4}, {INC,ZPX,6}, {ISC,ZPX,6},
    {SED,IMP,2}, {SBC,ABY,4}, {SKP,IMP,2}, {ISC,ABY,7}, {SKP,ABX,4}, {SBC,ABX,4}, {INC,ABX,7}, {ISC,ABX,7},
};
// clang-format on

static opcode_entry decode(uint8_t opcode, bool runs_undocumented) {
    return OPCODES[opcode].operation < ALR || runs_undocumented ? OPCODES[opcode]
                                                                : (opcode_entry){NOT_RUN, IMP, 0};
}

static uint8_t peek(const ct_cpu6502 *cpu, int address) {
    return cpu->bus.read(cpu->bus.context, address);
}

static void poke(const ct_cpu6502 *cpu, int address, uint8_t value) {
    cpu->bus.write(cpu->bus.context, address, value);
}

// A pointer's second byte comes from the same page as its first.
static uint16_t peek_pointer(const ct_cpu6502 *cpu, int address) {
    return peek(cpu, address) | peek(cpu, (address & 0xFF00) | ((address + 1) & 0xFF)) << 8;
}

static uint8_t fetch(ct_cpu6502 *cpu) {
    return peek(cpu, cpu->pc++);
}

static uint16_t fetch_word(ct_cpu6502 *cpu) {
    uint8_t low = fetch(cpu);
    return low | fetch(cpu) << 8;
}

static void push(ct_cpu6502 *cpu, uint8_t value) {
    poke(cpu, STACK_PAGE + cpu->s--, value);
    cpu->lowest_s = cpu->s < cpu->lowest_s ? cpu->s : cpu->lowest_s;
}

static uint8_t pull(ct_cpu6502 *cpu) {
    return peek(cpu, STACK_PAGE + ++cpu->s);
}

static uint16_t pull_word(ct_cpu6502 *cpu) {
    uint8_t low = pull(cpu);
    return low | pull(cpu) << 8;
}

static void jump_to_subroutine(ct_cpu6502 *cpu, uint16_t address) {
    push(cpu, (cpu->pc - 1) >> 8);
    push(cpu, cpu->pc - 1);
    cpu->pc = address;
}

static void set_flag(ct_cpu6502 *cpu, int flag, bool on) {
    cpu->p = on ? cpu->p | flag : cpu->p & ~flag;
}

// Sets the flags N and Z from a value, and returns it.
static uint8_t result(ct_cpu6502 *cpu, uint8_t value) {
    cpu->p = (cpu->p & ~(ZERO | NEGATIVE)) | (value & NEGATIVE) | (value ? 0 : ZERO);
    return value;
}

// Crossing a page costs a cycle. Writes always spend it, and have it in the table. Reads do not, and are the
// quickest opcodes of their mode.
static bool pays_for_crossing(opcode_entry entry) {
    return entry.mode == IZY ? entry.cycles == 5
                             : (entry.mode == ABX || entry.mode == ABY) && entry.cycles == 4;
}

static uint16_t indexed(ct_cpu6502 *cpu, uint16_t base, uint8_t index, opcode_entry entry) {
    if ((base & 0xFF) + index > 0xFF && pays_for_crossing(entry))
        cpu->cycles++;
    return base + index;
}

static uint16_t operand_address(ct_cpu6502 *cpu, opcode_entry entry) {
    switch (entry.mode) {
    case IMM: return cpu->pc++;
    case ZP: return fetch(cpu);
    case ZPX: return (fetch(cpu) + cpu->x) & 0xFF;
    case ZPY: return (fetch(cpu) + cpu->y) & 0xFF;
    case ABS: return fetch_word(cpu);
    case ABX: return indexed(cpu, fetch_word(cpu), cpu->x, entry);
    case ABY: return indexed(cpu, fetch_word(cpu), cpu->y, entry);
    case IND: return peek_pointer(cpu, fetch_word(cpu));
    case IZX: return peek_pointer(cpu, (fetch(cpu) + cpu->x) & 0xFF);
    case IZY: return indexed(cpu, peek_pointer(cpu, fetch(cpu)), cpu->y, entry);
    default: return 0;
    }
}

static void add(ct_cpu6502 *cpu, uint8_t value) {
    int sum = cpu->a + value + (cpu->p & CARRY);
    set_flag(cpu, OVERFLOW, (cpu->a ^ sum) & (value ^ sum) & 0x80);
    set_flag(cpu, CARRY, sum > 0xFF);
    cpu->a = result(cpu, sum);
}

static void compare(ct_cpu6502 *cpu, uint8_t left, uint8_t right) {
    set_flag(cpu, CARRY, left >= right);
    result(cpu, left - right);
}

static void test_bits(ct_cpu6502 *cpu, uint8_t value) {
    cpu->p = (cpu->p & ~(NEGATIVE | OVERFLOW)) | (value & (NEGATIVE | OVERFLOW));
    set_flag(cpu, ZERO, !(cpu->a & value));
}

static uint8_t shift(ct_cpu6502 *cpu, operation what, mode how, uint16_t address) {
    int value = how == ACC ? cpu->a : peek(cpu, address),
        carry_in = what == ROL || what == ROR ? cpu->p & CARRY : 0;
    bool left = what == ASL || what == ROL;
    set_flag(cpu, CARRY, value & (left ? 0x80 : 1));
    value = result(cpu, left ? value << 1 | carry_in : value >> 1 | carry_in << 7);
    if (how == ACC)
        cpu->a = value;
    else
        poke(cpu, address, value);
    return value;
}

static uint8_t increase(ct_cpu6502 *cpu, uint16_t address, int by) {
    uint8_t value = result(cpu, peek(cpu, address) + by);
    poke(cpu, address, value);
    return value;
}

static void branch(ct_cpu6502 *cpu, uint16_t address, bool taken) {
    uint16_t target = cpu->pc + (int8_t)peek(cpu, address);
    if (taken) {
        cpu->cycles += target >> 8 == cpu->pc >> 8 ? 1 : 2;
        cpu->pc = target;
    }
}

// Most are two documented operations in one.
static void execute_undocumented(ct_cpu6502 *cpu, operation what, mode how, uint16_t at) {
    switch (what) {
    case SLO: cpu->a = result(cpu, cpu->a | shift(cpu, ASL, how, at)); break;
    case RLA: cpu->a = result(cpu, cpu->a & shift(cpu, ROL, how, at)); break;
    case SRE: cpu->a = result(cpu, cpu->a ^ shift(cpu, LSR, how, at)); break;
    case RRA: add(cpu, shift(cpu, ROR, how, at)); break;
    case DCP: compare(cpu, cpu->a, increase(cpu, at, -1)); break;
    case ISC: add(cpu, ~increase(cpu, at, 1)); break;
    case USB: add(cpu, ~peek(cpu, at)); break;
    case SAX: poke(cpu, at, cpu->a & cpu->x); break;
    case LAX: cpu->a = cpu->x = result(cpu, peek(cpu, at)); break;
    case LAS: cpu->a = cpu->x = cpu->s = result(cpu, cpu->s & peek(cpu, at)); break;
    case ANC:
        cpu->a = result(cpu, cpu->a & peek(cpu, at));
        set_flag(cpu, CARRY, cpu->a & 0x80);
        break;
    case ALR:
        cpu->a &= peek(cpu, at);
        shift(cpu, LSR, ACC, 0);
        break;
    case ARR:
        cpu->a &= peek(cpu, at);
        shift(cpu, ROR, ACC, 0);
        set_flag(cpu, CARRY, cpu->a & 0x40);
        set_flag(cpu, OVERFLOW, (cpu->a ^ cpu->a << 1) & 0x40);
        break;
    case AXS:
        compare(cpu, cpu->a & cpu->x, peek(cpu, at));
        cpu->x = (cpu->a & cpu->x) - peek(cpu, at);
        break;
    default: break;
    }
}

static void execute(ct_cpu6502 *cpu, operation what, mode how, uint16_t at) {
    switch (what) {
    case LDA: cpu->a = result(cpu, peek(cpu, at)); break;
    case LDX: cpu->x = result(cpu, peek(cpu, at)); break;
    case LDY: cpu->y = result(cpu, peek(cpu, at)); break;
    case STA: poke(cpu, at, cpu->a); break;
    case STX: poke(cpu, at, cpu->x); break;
    case STY: poke(cpu, at, cpu->y); break;
    case ORA: cpu->a = result(cpu, cpu->a | peek(cpu, at)); break;
    case AND: cpu->a = result(cpu, cpu->a & peek(cpu, at)); break;
    case EOR: cpu->a = result(cpu, cpu->a ^ peek(cpu, at)); break;
    case ADC: add(cpu, peek(cpu, at)); break;
    case SBC: add(cpu, ~peek(cpu, at)); break;
    case CMP: compare(cpu, cpu->a, peek(cpu, at)); break;
    case CPX: compare(cpu, cpu->x, peek(cpu, at)); break;
    case CPY: compare(cpu, cpu->y, peek(cpu, at)); break;
    case BIT: test_bits(cpu, peek(cpu, at)); break;
    case ASL:
    case LSR:
    case ROL:
    case ROR: shift(cpu, what, how, at); break;
    case INC: increase(cpu, at, 1); break;
    case DEC: increase(cpu, at, -1); break;
    case INX: cpu->x = result(cpu, cpu->x + 1); break;
    case INY: cpu->y = result(cpu, cpu->y + 1); break;
    case DEX: cpu->x = result(cpu, cpu->x - 1); break;
    case DEY: cpu->y = result(cpu, cpu->y - 1); break;
    case TAX: cpu->x = result(cpu, cpu->a); break;
    case TAY: cpu->y = result(cpu, cpu->a); break;
    case TXA: cpu->a = result(cpu, cpu->x); break;
    case TYA: cpu->a = result(cpu, cpu->y); break;
    case TSX: cpu->x = result(cpu, cpu->s); break;
    case TXS: cpu->s = cpu->x; break;
    case PHA: push(cpu, cpu->a); break;
    case PHP: push(cpu, cpu->p | PUSHED); break;
    case PLA: cpu->a = result(cpu, pull(cpu)); break;
    case PLP: cpu->p = pull(cpu); break;
    case CLC:
    case SEC: set_flag(cpu, CARRY, what == SEC); break;
    case CLI:
    case SEI: set_flag(cpu, NO_IRQ, what == SEI); break;
    case CLD:
    case SED: set_flag(cpu, DECIMAL, what == SED); break;
    case CLV: set_flag(cpu, OVERFLOW, false); break;
    case BPL: branch(cpu, at, !(cpu->p & NEGATIVE)); break;
    case BMI: branch(cpu, at, cpu->p & NEGATIVE); break;
    case BVC: branch(cpu, at, !(cpu->p & OVERFLOW)); break;
    case BVS: branch(cpu, at, cpu->p & OVERFLOW); break;
    case BCC: branch(cpu, at, !(cpu->p & CARRY)); break;
    case BCS: branch(cpu, at, cpu->p & CARRY); break;
    case BNE: branch(cpu, at, !(cpu->p & ZERO)); break;
    case BEQ: branch(cpu, at, cpu->p & ZERO); break;
    case JMP: cpu->pc = at; break;
    case JSR: jump_to_subroutine(cpu, at); break;
    case RTS: cpu->pc = pull_word(cpu) + 1; break;
    case RTI:
        cpu->p = pull(cpu);
        cpu->pc = pull_word(cpu);
        break;
    default: execute_undocumented(cpu, what, how, at);
    }
}

bool ct_cpu6502_step(ct_cpu6502 *cpu) {
    opcode_entry entry = decode(fetch(cpu), cpu->runs_undocumented);
    cpu->cycles += entry.cycles;
    execute(cpu, entry.operation, entry.mode, operand_address(cpu, entry));
    return entry.operation != NOT_RUN;
}

void ct_cpu6502_enter(ct_cpu6502 *cpu, uint16_t address) {
    cpu->pc = CT_6502_CALLER;
    cpu->cycles += JSR_CYCLES;
    jump_to_subroutine(cpu, address);
}

void ct_cpu6502_irq(ct_cpu6502 *cpu) {
    if (cpu->p & NO_IRQ)
        return;
    push(cpu, cpu->pc >> 8);
    push(cpu, cpu->pc);
    push(cpu, (cpu->p | PUSHED) & ~BREAK);
    cpu->p |= NO_IRQ;
    cpu->pc = peek_pointer(cpu, CT_6502_IRQ_VECTOR);
    cpu->cycles += IRQ_CYCLES;
}

bool ct_cpu6502_call(ct_cpu6502 *cpu, uint16_t address, int64_t cycle_limit) {
    int64_t deadline = cpu->cycles + cycle_limit;
    ct_cpu6502_enter(cpu, address);
    for (uint16_t at = address; at != CT_6502_CALLER; at = cpu->pc) {
        if (!ct_cpu6502_step(cpu) || cpu->cycles > deadline)
            return false;
        if (cpu->watcher.after_step)
            cpu->watcher.after_step(cpu->watcher.context, at);
    }
    return true;
}

static ct_control flow_of(operation op, mode addressing) {
    switch (op) {
    case JMP: return addressing == ABS ? CT_JUMPS : CT_UNFORESEEN;
    case JSR: return CT_CALLS;
    case RTS: return CT_RETURNS;
    case RTI:
    case NOT_RUN: return CT_UNFORESEEN;
    default: return op <= BVS ? CT_BRANCHES : CT_GOES_ON;
    }
}

ct_instruction ct_cpu6502_describe(uint8_t opcode) {
    static const int bytes[] = {[IMP] = 1, [ACC] = 1, [IMM] = 2, [ZP] = 2,  [ZPX] = 2, [ZPY] = 2,
                                [ABS] = 3, [ABX] = 3, [ABY] = 3, [IND] = 3, [IZX] = 2, [IZY] = 2};
    opcode_entry entry = decode(opcode, false);
    int cycles = pays_for_crossing(entry) ? entry.cycles + 1 : entry.cycles;
    return (ct_instruction){bytes[entry.mode], cycles, flow_of(entry.operation, entry.mode)};
}
