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
    UNDOCUMENTED,
    BCC, BCS, BEQ, BMI, BNE, BPL, BVC, BVS,
    ADC, AND, ASL, BIT, CLC, CLD, CLI, CLV, CMP, CPX, CPY,
    DEC, DEX, DEY, EOR, INC, INX, INY, JMP, JSR, LDA, LDX, LDY, LSR, NOP, ORA, PHA, PHP, PLA, PLP,
    ROL, ROR, RTI, RTS, SBC, SEC, SED, SEI, STA, STX, STY, TAX, TAY, TSX, TXA, TXS, TYA,
    ALR, ANC, ARR, AXS, DCP, ISC, LAS, LAX, RLA, RRA, SAX, SLO, SRE, // undocumented
} operation;

// The cycles are those without a page crossing or a branch taken.
typedef struct { uint8_t operation, mode, cycles; } opcode_entry;

static const opcode_entry OPCODES[256] = {
    [0x61] = {ADC, IZX, 6}, [0x65] = {ADC, ZP, 3},  [0x69] = {ADC, IMM, 2}, [0x6D] = {ADC, ABS, 4},
    [0x71] = {ADC, IZY, 5}, [0x75] = {ADC, ZPX, 4}, [0x79] = {ADC, ABY, 4}, [0x7D] = {ADC, ABX, 4},
    [0x21] = {AND, IZX, 6}, [0x25] = {AND, ZP, 3},  [0x29] = {AND, IMM, 2}, [0x2D] = {AND, ABS, 4},
    [0x31] = {AND, IZY, 5}, [0x35] = {AND, ZPX, 4}, [0x39] = {AND, ABY, 4}, [0x3D] = {AND, ABX, 4},
    [0x06] = {ASL, ZP, 5},  [0x0A] = {ASL, ACC, 2}, [0x0E] = {ASL, ABS, 6}, [0x16] = {ASL, ZPX, 6},
    [0x1E] = {ASL, ABX, 7}, [0x90] = {BCC, IMM, 2}, [0xB0] = {BCS, IMM, 2}, [0xF0] = {BEQ, IMM, 2},
    [0x24] = {BIT, ZP, 3},  [0x2C] = {BIT, ABS, 4}, [0x30] = {BMI, IMM, 2}, [0xD0] = {BNE, IMM, 2},
    [0x10] = {BPL, IMM, 2}, [0x50] = {BVC, IMM, 2}, [0x70] = {BVS, IMM, 2}, [0x18] = {CLC, IMP, 2},
    [0xD8] = {CLD, IMP, 2}, [0x58] = {CLI, IMP, 2}, [0xB8] = {CLV, IMP, 2}, [0xC1] = {CMP, IZX, 6},
    [0xC5] = {CMP, ZP, 3},  [0xC9] = {CMP, IMM, 2}, [0xCD] = {CMP, ABS, 4}, [0xD1] = {CMP, IZY, 5},
    [0xD5] = {CMP, ZPX, 4}, [0xD9] = {CMP, ABY, 4}, [0xDD] = {CMP, ABX, 4}, [0xE0] = {CPX, IMM, 2},
    [0xE4] = {CPX, ZP, 3},  [0xEC] = {CPX, ABS, 4}, [0xC0] = {CPY, IMM, 2}, [0xC4] = {CPY, ZP, 3},
    [0xCC] = {CPY, ABS, 4}, [0xC6] = {DEC, ZP, 5},  [0xCE] = {DEC, ABS, 6}, [0xD6] = {DEC, ZPX, 6},
    [0xDE] = {DEC, ABX, 7}, [0xCA] = {DEX, IMP, 2}, [0x88] = {DEY, IMP, 2}, [0x41] = {EOR, IZX, 6},
    [0x45] = {EOR, ZP, 3},  [0x49] = {EOR, IMM, 2}, [0x4D] = {EOR, ABS, 4}, [0x51] = {EOR, IZY, 5},
    [0x55] = {EOR, ZPX, 4}, [0x59] = {EOR, ABY, 4}, [0x5D] = {EOR, ABX, 4}, [0xE6] = {INC, ZP, 5},
    [0xEE] = {INC, ABS, 6}, [0xF6] = {INC, ZPX, 6}, [0xFE] = {INC, ABX, 7}, [0xE8] = {INX, IMP, 2},
    [0xC8] = {INY, IMP, 2}, [0x4C] = {JMP, ABS, 3}, [0x6C] = {JMP, IND, 5}, [0x20] = {JSR, ABS, 6},
    [0xA1] = {LDA, IZX, 6}, [0xA5] = {LDA, ZP, 3},  [0xA9] = {LDA, IMM, 2}, [0xAD] = {LDA, ABS, 4},
    [0xB1] = {LDA, IZY, 5}, [0xB5] = {LDA, ZPX, 4}, [0xB9] = {LDA, ABY, 4}, [0xBD] = {LDA, ABX, 4},
    [0xA2] = {LDX, IMM, 2}, [0xA6] = {LDX, ZP, 3},  [0xAE] = {LDX, ABS, 4}, [0xB6] = {LDX, ZPY, 4},
    [0xBE] = {LDX, ABY, 4}, [0xA0] = {LDY, IMM, 2}, [0xA4] = {LDY, ZP, 3},  [0xAC] = {LDY, ABS, 4},
    [0xB4] = {LDY, ZPX, 4}, [0xBC] = {LDY, ABX, 4}, [0x46] = {LSR, ZP, 5},  [0x4A] = {LSR, ACC, 2},
    [0x4E] = {LSR, ABS, 6}, [0x56] = {LSR, ZPX, 6}, [0x5E] = {LSR, ABX, 7}, [0xEA] = {NOP, IMP, 2},
    [0x01] = {ORA, IZX, 6}, [0x05] = {ORA, ZP, 3},  [0x09] = {ORA, IMM, 2}, [0x0D] = {ORA, ABS, 4},
    [0x11] = {ORA, IZY, 5}, [0x15] = {ORA, ZPX, 4}, [0x19] = {ORA, ABY, 4}, [0x1D] = {ORA, ABX, 4},
    [0x48] = {PHA, IMP, 3}, [0x08] = {PHP, IMP, 3}, [0x68] = {PLA, IMP, 4}, [0x28] = {PLP, IMP, 4},
    [0x26] = {ROL, ZP, 5},  [0x2A] = {ROL, ACC, 2}, [0x2E] = {ROL, ABS, 6}, [0x36] = {ROL, ZPX, 6},
    [0x3E] = {ROL, ABX, 7}, [0x66] = {ROR, ZP, 5},  [0x6A] = {ROR, ACC, 2}, [0x6E] = {ROR, ABS, 6},
    [0x76] = {ROR, ZPX, 6}, [0x7E] = {ROR, ABX, 7}, [0x40] = {RTI, IMP, 6}, [0x60] = {RTS, IMP, 6},
    [0xE1] = {SBC, IZX, 6}, [0xE5] = {SBC, ZP, 3},  [0xE9] = {SBC, IMM, 2}, [0xED] = {SBC, ABS, 4},
    [0xF1] = {SBC, IZY, 5}, [0xF5] = {SBC, ZPX, 4}, [0xF9] = {SBC, ABY, 4}, [0xFD] = {SBC, ABX, 4},
    [0x38] = {SEC, IMP, 2}, [0xF8] = {SED, IMP, 2}, [0x78] = {SEI, IMP, 2}, [0x81] = {STA, IZX, 6},
    [0x85] = {STA, ZP, 3},  [0x8D] = {STA, ABS, 4}, [0x91] = {STA, IZY, 6}, [0x95] = {STA, ZPX, 4},
    [0x99] = {STA, ABY, 5}, [0x9D] = {STA, ABX, 5}, [0x86] = {STX, ZP, 3},  [0x8E] = {STX, ABS, 4},
    [0x96] = {STX, ZPY, 4}, [0x84] = {STY, ZP, 3},  [0x8C] = {STY, ABS, 4}, [0x94] = {STY, ZPX, 4},
    [0xAA] = {TAX, IMP, 2}, [0xA8] = {TAY, IMP, 2}, [0xBA] = {TSX, IMP, 2}, [0x8A] = {TXA, IMP, 2},
    [0x9A] = {TXS, IMP, 2}, [0x98] = {TYA, IMP, 2},
};

// The undocumented opcodes that do the same on every chip.
static const opcode_entry STABLE_OPCODES[256] = {
    [0x03] = {SLO, IZX, 8}, [0x07] = {SLO, ZP, 5},  [0x0F] = {SLO, ABS, 6}, [0x13] = {SLO, IZY, 8},
    [0x17] = {SLO, ZPX, 6}, [0x1B] = {SLO, ABY, 7}, [0x1F] = {SLO, ABX, 7}, [0x23] = {RLA, IZX, 8},
    [0x27] = {RLA, ZP, 5},  [0x2F] = {RLA, ABS, 6}, [0x33] = {RLA, IZY, 8}, [0x37] = {RLA, ZPX, 6},
    [0x3B] = {RLA, ABY, 7}, [0x3F] = {RLA, ABX, 7}, [0x43] = {SRE, IZX, 8}, [0x47] = {SRE, ZP, 5},
    [0x4F] = {SRE, ABS, 6}, [0x53] = {SRE, IZY, 8}, [0x57] = {SRE, ZPX, 6}, [0x5B] = {SRE, ABY, 7},
    [0x5F] = {SRE, ABX, 7}, [0x63] = {RRA, IZX, 8}, [0x67] = {RRA, ZP, 5},  [0x6F] = {RRA, ABS, 6},
    [0x73] = {RRA, IZY, 8}, [0x77] = {RRA, ZPX, 6}, [0x7B] = {RRA, ABY, 7}, [0x7F] = {RRA, ABX, 7},
    [0xC3] = {DCP, IZX, 8}, [0xC7] = {DCP, ZP, 5},  [0xCF] = {DCP, ABS, 6}, [0xD3] = {DCP, IZY, 8},
    [0xD7] = {DCP, ZPX, 6}, [0xDB] = {DCP, ABY, 7}, [0xDF] = {DCP, ABX, 7}, [0xE3] = {ISC, IZX, 8},
    [0xE7] = {ISC, ZP, 5},  [0xEF] = {ISC, ABS, 6}, [0xF3] = {ISC, IZY, 8}, [0xF7] = {ISC, ZPX, 6},
    [0xFB] = {ISC, ABY, 7}, [0xFF] = {ISC, ABX, 7}, [0x83] = {SAX, IZX, 6}, [0x87] = {SAX, ZP, 3},
    [0x8F] = {SAX, ABS, 4}, [0x97] = {SAX, ZPY, 4}, [0xA3] = {LAX, IZX, 6}, [0xA7] = {LAX, ZP, 3},
    [0xAF] = {LAX, ABS, 4}, [0xB3] = {LAX, IZY, 5}, [0xB7] = {LAX, ZPY, 4}, [0xBF] = {LAX, ABY, 4},
    [0xBB] = {LAS, ABY, 4}, [0x0B] = {ANC, IMM, 2}, [0x2B] = {ANC, IMM, 2}, [0x4B] = {ALR, IMM, 2},
    [0x6B] = {ARR, IMM, 2}, [0xCB] = {AXS, IMM, 2}, [0xEB] = {SBC, IMM, 2}, [0x1A] = {NOP, IMP, 2},
    [0x3A] = {NOP, IMP, 2}, [0x5A] = {NOP, IMP, 2}, [0x7A] = {NOP, IMP, 2}, [0xDA] = {NOP, IMP, 2},
    [0xFA] = {NOP, IMP, 2}, [0x80] = {NOP, IMM, 2}, [0x82] = {NOP, IMM, 2}, [0x89] = {NOP, IMM, 2},
    [0xC2] = {NOP, IMM, 2}, [0xE2] = {NOP, IMM, 2}, [0x04] = {NOP, ZP, 3},  [0x44] = {NOP, ZP, 3},
    [0x64] = {NOP, ZP, 3},  [0x14] = {NOP, ZPX, 4}, [0x34] = {NOP, ZPX, 4}, [0x54] = {NOP, ZPX, 4},
    [0x74] = {NOP, ZPX, 4}, [0xD4] = {NOP, ZPX, 4}, [0xF4] = {NOP, ZPX, 4}, [0x0C] = {NOP, ABS, 4},
    [0x1C] = {NOP, ABX, 4}, [0x3C] = {NOP, ABX, 4}, [0x5C] = {NOP, ABX, 4}, [0x7C] = {NOP, ABX, 4},
    [0xDC] = {NOP, ABX, 4}, [0xFC] = {NOP, ABX, 4},
};
// clang-format on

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
    uint8_t opcode = fetch(cpu);
    opcode_entry entry = OPCODES[opcode];
    if (entry.operation == UNDOCUMENTED && cpu->runs_undocumented)
        entry = STABLE_OPCODES[opcode];
    cpu->cycles += entry.cycles;
    execute(cpu, entry.operation, entry.mode, operand_address(cpu, entry));
    return entry.operation != UNDOCUMENTED;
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

bool ct_cpu6502_call(ct_cpu6502 *cpu, uint16_t address, long cycle_limit) {
    long deadline = cpu->cycles + cycle_limit;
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
    case UNDOCUMENTED: return CT_UNFORESEEN;
    default: return op <= BVS ? CT_BRANCHES : CT_GOES_ON;
    }
}

ct_instruction ct_cpu6502_describe(uint8_t opcode) {
    static const int bytes[] = {[IMP] = 1, [ACC] = 1, [IMM] = 2, [ZP] = 2,  [ZPX] = 2, [ZPY] = 2,
                                [ABS] = 3, [ABX] = 3, [ABY] = 3, [IND] = 3, [IZX] = 2, [IZY] = 2};
    opcode_entry entry = OPCODES[opcode];
    int cycles = pays_for_crossing(entry) ? entry.cycles + 1 : entry.cycles;
    return (ct_instruction){bytes[entry.mode], cycles, flow_of(entry.operation, entry.mode)};
}
