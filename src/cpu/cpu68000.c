// Instructions are decoded by their fields, as there are too many for a table. From the top, most have four
// bits for their group, three for a register, three for the size and direction, and six for an operand's mode
// and register.
//
// Every word that crosses the bus costs 4 cycles, and each instruction adds what it spends inside.
#include "cpu/cpu68000.h"

#include <glib.h>

enum { BUS_CYCLES = 4, ADDRESS_MASK = 0xFFFFFF };
// An operand's mode, and what its register's number means in the mode SPECIAL.
enum { DATA, ADDRESS, INDIRECT, INCREMENT, DECREMENT, DISPLACED, INDEXED, SPECIAL };
enum { SHORT_ADDRESS, LONG_ADDRESS, PC_DISPLACED, PC_INDEXED, IMMEDIATE };
typedef enum { OR, AND, SUB, ADD, EOR, CMP } operation;

typedef struct {
    uint32_t *in_register; // or NULL
    uint32_t address;      // or an immediate's value
    bool is_immediate;
    int bytes;
} operand;

static int mode_of(int code) {
    return code >> 3 & 7;
}

static bool is_indexed(int code) {
    return mode_of(code) == INDEXED || (code & 0x3F) == (SPECIAL << 3 | PC_INDEXED);
}

static int high_register(int code) {
    return code >> 9 & 7;
}

// The same field as a count from 1 to 8.
static int quick_count(int code) {
    return high_register(code) ? high_register(code) : 8;
}

static uint32_t mask_of(int bytes) {
    return UINT32_MAX >> (32 - 8 * bytes);
}

// Extends the sign.
static uint32_t extend(uint32_t value, int bytes) {
    uint32_t sign = 1U << (8 * bytes - 1);
    return ((value & mask_of(bytes)) ^ sign) - sign;
}

static uint32_t load(ct_cpu68000 *cpu, uint32_t address, int bytes) {
    uint32_t value = 0;
    cpu->failed |= bytes > 1 && address % 2;
    for (int at = 0; at < bytes && !cpu->failed; at += 2) {
        cpu->cycles += BUS_CYCLES;
        value = value << 16 | cpu->read(cpu, (address + at) & ADDRESS_MASK, bytes > 1 ? 2 : 1);
    }
    return value;
}

static void store(ct_cpu68000 *cpu, uint32_t address, int bytes, uint32_t value) {
    cpu->failed |= bytes > 1 && address % 2;
    for (int at = 0, part = bytes > 1 ? 2 : 1; at < bytes && !cpu->failed; at += 2) {
        cpu->cycles += BUS_CYCLES;
        cpu->write(cpu, (address + at) & ADDRESS_MASK, part,
                   value >> 8 * (bytes - part - at) & mask_of(part));
    }
}

static uint32_t fetch(ct_cpu68000 *cpu, int bytes) {
    cpu->pc += bytes;
    return load(cpu, cpu->pc - bytes, bytes);
}

void ct_cpu68000_push(ct_cpu68000 *cpu, uint32_t value) {
    store(cpu, cpu->a[CT_68000_SP] -= 4, 4, value);
}

static uint32_t add_index(ct_cpu68000 *cpu, uint32_t base) {
    uint32_t word = fetch(cpu, 2), index = (word & 0x8000 ? cpu->a : cpu->d)[word >> 12 & 7];
    cpu->cycles += 2;
    return base + extend(word, 1) + (word & 0x800 ? index : extend(index, 2));
}

static operand find_special(ct_cpu68000 *cpu, int kind, int bytes) {
    operand o = {.address = cpu->pc, .bytes = bytes, .is_immediate = kind == IMMEDIATE};
    switch (kind) {
    case SHORT_ADDRESS: o.address = extend(fetch(cpu, 2), 2); break;
    case LONG_ADDRESS: o.address = fetch(cpu, 4); break;
    case PC_DISPLACED: o.address += extend(fetch(cpu, 2), 2); break;
    case PC_INDEXED: o.address = add_index(cpu, o.address); break;
    case IMMEDIATE: o.address = fetch(cpu, bytes == 4 ? 4 : 2) & mask_of(bytes); break;
    default: cpu->failed = true;
    }
    return o;
}

// `field` has the mode in bits 5 to 3, and the register below.
static operand find(ct_cpu68000 *cpu, int field, int bytes) {
    int number = field & 7, step = number == CT_68000_SP ? MAX(bytes, 2) : bytes; // the stack stays even
    operand o = {.address = cpu->a[number], .bytes = bytes};
    switch (mode_of(field)) {
    case DATA: o.in_register = &cpu->d[number]; break;
    case ADDRESS: o.in_register = &cpu->a[number]; break;
    case INDIRECT: break;
    case INCREMENT: cpu->a[number] += step; break;
    case DECREMENT:
        o.address = cpu->a[number] -= step;
        cpu->cycles += 2;
        break;
    case DISPLACED: o.address += extend(fetch(cpu, 2), 2); break;
    case INDEXED: o.address = add_index(cpu, o.address); break;
    default: return find_special(cpu, number, bytes);
    }
    return o;
}

static uint32_t get(ct_cpu68000 *cpu, operand o) {
    if (o.in_register)
        return *o.in_register & mask_of(o.bytes);
    return o.is_immediate ? o.address : load(cpu, o.address, o.bytes);
}

static void put(ct_cpu68000 *cpu, operand o, uint32_t value) {
    if (o.in_register)
        *o.in_register = (*o.in_register & ~mask_of(o.bytes)) | (value & mask_of(o.bytes));
    else
        store(cpu, o.address, o.bytes, value);
}

// Sets the flags from a value, and returns it.
static uint32_t test(ct_cpu68000 *cpu, uint32_t value, int bytes) {
    cpu->negative = extend(value, bytes) >> 31;
    cpu->zero = !(value & mask_of(bytes));
    cpu->overflow = cpu->carry = false;
    return value;
}

static uint32_t compute(ct_cpu68000 *cpu, operation op, uint32_t to, uint32_t by, int bytes) {
    const uint32_t logical[] = {[OR] = to | by, [AND] = to & by, [EOR] = to ^ by};
    if (op == OR || op == AND || op == EOR)
        return test(cpu, logical[op], bytes);
    uint64_t wide = op == ADD ? (uint64_t)to + by : (uint64_t)to - by;
    uint32_t result = test(cpu, (uint32_t)wide, bytes);
    cpu->carry = wide >> 8 * bytes & 1;
    cpu->overflow = extend((op == ADD ? ~(to ^ by) : to ^ by) & (to ^ result), bytes) >> 31;
    return result;
}

// `long_cycles` are added for a whole register.
static void apply(ct_cpu68000 *cpu, operation op, operand to, uint32_t by, int long_cycles) {
    uint32_t result = compute(cpu, op, get(cpu, to), by, to.bytes);
    if (op != CMP)
        put(cpu, to, result);
    if (to.in_register && to.bytes == 4)
        cpu->cycles += op == CMP ? 2 : long_cycles;
}

// The conditions are T, HI, CC, NE, VC, PL, GE and GT, each followed by its opposite.
static bool holds(const ct_cpu68000 *cpu, int condition) {
    bool agree = cpu->negative == cpu->overflow;
    bool truths[] = {
        true,  !cpu->carry && !cpu->zero, !cpu->carry, !cpu->zero, !cpu->overflow, !cpu->negative,
        agree, agree && !cpu->zero};
    return truths[condition >> 1 & 7] != (condition & 1);
}

// In bytes.
static int size_of(ct_cpu68000 *cpu, int code) {
    int field = code >> 6 & 3;
    cpu->failed |= field == 3;
    return field == 3 ? 1 : 1 << field;
}

// btst, bchg, bclr and bset.
static void do_bit(ct_cpu68000 *cpu, int code) {
    enum { TEST, CHANGE, CLEAR, SET };
    uint32_t number = code & 0x100 ? cpu->d[high_register(code)] : fetch(cpu, 2);
    cpu->failed |= mode_of(code) == ADDRESS;
    operand o = find(cpu, code, mode_of(code) == DATA ? 4 : 1);
    uint32_t bit = 1U << number % (8 * o.bytes), value = get(cpu, o);
    int kind = code >> 6 & 3;
    cpu->zero = !(value & bit);
    const uint32_t results[] = {[CHANGE] = value ^ bit, [CLEAR] = value & ~bit, [SET] = value | bit};
    if (kind != TEST)
        put(cpu, o, results[kind]);
    if (o.in_register)
        cpu->cycles += (kind == CLEAR ? 4 : 2) + (kind != TEST && bit > UINT16_MAX ? 2 : 0);
}

// movep, whose bytes lie at every second address.
static void do_movep(ct_cpu68000 *cpu, int code) {
    int bytes = code & 0x40 ? 4 : 2;
    uint32_t address = find(cpu, DISPLACED << 3 | (code & 7), 1).address;
    operand data = find(cpu, high_register(code), bytes);
    uint32_t value = get(cpu, data);
    for (int i = 0; i < bytes; i++) {
        if (code & 0x80)
            store(cpu, address + 2 * i, 1, value >> 8 * (bytes - 1 - i));
        else
            value = value << 8 | load(cpu, address + 2 * i, 1);
    }
    put(cpu, data, value);
}

// ori, andi, subi, addi, eori and cmpi, whose group also has the bit instructions.
static void do_immediate(ct_cpu68000 *cpu, int code) {
    static const operation operations[] = {OR, AND, SUB, ADD, OR, EOR, CMP, CMP};
    if (code & 0x100 && mode_of(code) == ADDRESS) {
        do_movep(cpu, code);
        return;
    }
    if (code & 0x100 || high_register(code) == 4) {
        do_bit(cpu, code);
        return;
    }
    int bytes = size_of(cpu, code);
    uint32_t value = find_special(cpu, IMMEDIATE, bytes).address;
    operand to = find(cpu, code, bytes);
    cpu->failed |= to.is_immediate;
    apply(cpu, operations[high_register(code)], to, value, 4);
}

static void do_move(ct_cpu68000 *cpu, int code) {
    static const int sizes[] = {[1] = 1, [2] = 4, [3] = 2};
    int bytes = sizes[code >> 12], mode = code >> 6 & 7, number = high_register(code);
    uint32_t value = get(cpu, find(cpu, code, bytes));
    if (mode == ADDRESS)
        cpu->a[number] = extend(value, bytes);
    else
        put(cpu, find(cpu, mode << 3 | number, bytes), test(cpu, value, bytes));
    cpu->cycles -= mode == DECREMENT ? 2 : 0; // a destination's decrement is free
}

// movem, but only onto the stack (0x48E7) and off it (0x4CDF).
static void do_movem(ct_cpu68000 *cpu, int code) {
    uint32_t list = fetch(cpu, 2);
    bool pushes = code == 0x48E7;
    for (int bit = 0; bit < 16; bit++) {
        int number = pushes ? 15 - bit : bit;
        uint32_t *in_register = number < 8 ? &cpu->d[number] : &cpu->a[number - 8];
        if (list >> bit & 1 && pushes)
            ct_cpu68000_push(cpu, *in_register);
        else if (list >> bit & 1)
            *in_register = get(cpu, find(cpu, INCREMENT << 3 | CT_68000_SP, 4));
    }
    cpu->cycles += pushes ? 0 : BUS_CYCLES;
}

// clr, neg, not and tst.
static void do_single(ct_cpu68000 *cpu, int code) {
    operand o = find(cpu, code, size_of(cpu, code));
    uint32_t value = get(cpu, o);
    switch (code >> 8) {
    case 0x42: put(cpu, o, test(cpu, 0, o.bytes)); break;
    case 0x44: put(cpu, o, compute(cpu, SUB, 0, value, o.bytes)); break;
    case 0x46: put(cpu, o, test(cpu, ~value, o.bytes)); break;
    case 0x4A: test(cpu, value, o.bytes); return;
    default: cpu->failed = true;
    }
    cpu->cycles += o.in_register && o.bytes == 4 ? 2 : 0;
}

// jmp takes 8 cycles through a register, 14 with an index, 12 to a long address, and otherwise 10.
static void do_jump(ct_cpu68000 *cpu, int code) {
    bool is_long = (code & 0x3F) == (SPECIAL << 3 | LONG_ADDRESS);
    cpu->pc = find(cpu, code, 4).address;
    if (mode_of(code) == INDIRECT || is_indexed(code))
        cpu->cycles += 4;
    else if (!is_long)
        cpu->cycles += 2;
}

static void do_other(ct_cpu68000 *cpu, int code) {
    uint32_t *data = &cpu->d[code & 7];
    if (code == 0x4E75) { // rts
        cpu->pc = get(cpu, find(cpu, INCREMENT << 3 | CT_68000_SP, 4));
        cpu->cycles += BUS_CYCLES;
    } else if ((code & 0xFFC0) == 0x4EC0) {
        do_jump(cpu, code);
    } else if (code == 0x48E7 || code == 0x4CDF) {
        do_movem(cpu, code);
    } else if ((code & 0xFFF8) == 0x4840) { // swap
        *data = test(cpu, *data << 16 | *data >> 16, 4);
    } else if ((code & 0xFFB8) == 0x4880) { // ext
        int bytes = code & 0x40 ? 4 : 2;
        put(cpu, find(cpu, code, bytes), test(cpu, extend(*data, bytes / 2), bytes));
    } else if ((code & 0x1C0) == 0x1C0) { // lea
        cpu->a[high_register(code)] = find(cpu, code, 4).address;
        cpu->cycles += is_indexed(code) ? 2 : 0;
    } else if (code != 0x4E71) { // nop
        do_single(cpu, code);
    }
}

// DBcc.
static void do_loop(ct_cpu68000 *cpu, int code) {
    uint32_t from = cpu->pc, target = from + extend(fetch(cpu, 2), 2);
    operand counter = find(cpu, code & 7, 2);
    if (holds(cpu, code >> 8)) {
        cpu->cycles += 4;
        return;
    }
    put(cpu, counter, get(cpu, counter) - 1);
    bool goes_on = get(cpu, counter) != UINT16_MAX;
    cpu->pc = goes_on ? target : cpu->pc;
    cpu->cycles += goes_on ? 2 : 6;
}

// addq, subq, Scc and DBcc.
static void do_quick(ct_cpu68000 *cpu, int code) {
    uint32_t amount = quick_count(code);
    bool is_conditional = (code & 0xC0) == 0xC0, on_address = mode_of(code) == ADDRESS;
    if (is_conditional && on_address) {
        do_loop(cpu, code);
    } else if (is_conditional) {
        operand o = find(cpu, code, 1);
        get(cpu, o);
        put(cpu, o, holds(cpu, code >> 8) ? UINT8_MAX : 0);
        cpu->cycles += o.in_register && holds(cpu, code >> 8) ? 2 : 0;
    } else if (on_address) {
        cpu->a[code & 7] += code & 0x100 ? -amount : amount;
        cpu->cycles += 4;
    } else {
        apply(cpu, code & 0x100 ? SUB : ADD, find(cpu, code, size_of(cpu, code)), amount, 4);
    }
}

// bra, bsr and Bcc.
static void do_branch(ct_cpu68000 *cpu, int code) {
    uint32_t target = cpu->pc;
    target += code & 0xFF ? extend(code, 1) : extend(fetch(cpu, 2), 2);
    bool calls = (code >> 8 & 15) == 1, taken = calls || holds(cpu, code >> 8);
    if (calls)
        ct_cpu68000_push(cpu, cpu->pc);
    cpu->pc = taken ? target : cpu->pc;
    int taken_cycles = code & 0xFF ? 6 : 2; // 10 in all, with the fetches
    cpu->cycles += taken ? taken_cycles : 4;
}

// mulu and divu.
static void do_product(ct_cpu68000 *cpu, int code, bool divides) {
    uint32_t by = get(cpu, find(cpu, code, 2)), *to = &cpu->d[high_register(code)];
    cpu->failed |= code & 0x100 || (divides && !by);
    cpu->cycles += divides ? 136 : 34 + 2 * __builtin_popcount(by);
    if (!divides)
        *to = test(cpu, (*to & UINT16_MAX) * by, 4);
    else if (by && *to / by <= UINT16_MAX)
        *to = *to % by << 16 | test(cpu, *to / by, 2);
    else
        cpu->overflow = true;
}

// adda, suba and cmpa.
static void do_address_arithmetic(ct_cpu68000 *cpu, int code, operation op) {
    operand from = find(cpu, code, code & 0x100 ? 4 : 2);
    uint32_t by = extend(get(cpu, from), from.bytes), *to = &cpu->a[high_register(code)];
    if (op == CMP)
        compute(cpu, CMP, *to, by, 4);
    else
        *to += op == ADD ? by : -by;
    cpu->cycles += op == CMP || (from.bytes == 4 && !from.in_register && !from.is_immediate) ? 2 : 4;
}

static void do_exchange(ct_cpu68000 *cpu, int code) {
    uint32_t *first = &((code & 0xF8) == 0x48 ? cpu->a : cpu->d)[high_register(code)];
    uint32_t *second = &(code & 8 ? cpu->a : cpu->d)[code & 7], kept = *first;
    *first = *second;
    *second = kept;
    cpu->cycles += 2;
}

// or, sub, cmp, eor, and and add, and the instructions that take their unused encodings.
static void do_arithmetic(ct_cpu68000 *cpu, int code, operation op) {
    bool has_two_registers = code & 0x100 && mode_of(code) <= ADDRESS;
    if ((code & 0xC0) == 0xC0 && (op == OR || op == AND)) {
        do_product(cpu, code, op == OR);
    } else if ((code & 0xC0) == 0xC0) {
        do_address_arithmetic(cpu, code, op);
    } else if (has_two_registers && op == AND && code & 0xC0) {
        do_exchange(cpu, code);
    } else {
        operand other = find(cpu, code, size_of(cpu, code)),
                data = find(cpu, high_register(code), other.bytes);
        cpu->failed |= has_two_registers && (op != CMP || code & 8);
        if (code & 0x100)
            apply(cpu, op == CMP ? EOR : op, other, get(cpu, data), 4);
        else
            apply(cpu, op, data, get(cpu, other), other.in_register || other.is_immediate ? 4 : 2);
    }
}

// asr, lsl, lsr, rol and ror, of a register.
static void do_shift(ct_cpu68000 *cpu, int code) {
    enum { ARITHMETIC, LOGICAL, THROUGH_EXTEND, ROTATES };
    operand o = find(cpu, code & 7, size_of(cpu, code));
    int kind = code >> 3 & 3,
        count = code & 0x20 ? (int)(cpu->d[high_register(code)] % 64) : quick_count(code);
    bool left = code & 0x100, out = false;
    uint32_t value = get(cpu, o), top = 1U << (8 * o.bytes - 1);
    cpu->failed |= kind == THROUGH_EXTEND || (kind == ARITHMETIC && left);
    for (int i = 0; i < count; i++) {
        out = value & (left ? top : 1);
        bool in = kind == ROTATES ? out : kind == ARITHMETIC && value & top;
        value = left ? value << 1 | in : value >> 1 | (in ? top : 0);
    }
    put(cpu, o, test(cpu, value, o.bytes));
    cpu->carry = out;
    cpu->cycles += 2 * count + (o.bytes == 4 ? 4 : 2);
}

void ct_cpu68000_step(ct_cpu68000 *cpu) {
    int code = (int)fetch(cpu, 2);
    switch (code >> 12) {
    case 0x0: do_immediate(cpu, code); break;
    case 0x1:
    case 0x2:
    case 0x3: do_move(cpu, code); break;
    case 0x4: do_other(cpu, code); break;
    case 0x5: do_quick(cpu, code); break;
    case 0x6: do_branch(cpu, code); break;
    case 0x7: cpu->d[high_register(code)] = test(cpu, extend(code, 1), 4); break;
    case 0x8: do_arithmetic(cpu, code, OR); break;
    case 0x9: do_arithmetic(cpu, code, SUB); break;
    case 0xB: do_arithmetic(cpu, code, CMP); break;
    case 0xC: do_arithmetic(cpu, code, AND); break;
    case 0xD: do_arithmetic(cpu, code, ADD); break;
    case 0xE: do_shift(cpu, code); break;
    default: cpu->failed = true;
    }
}
