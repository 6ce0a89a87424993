// As much of the 68000 as a sound driver uses, with its cycles. There are no exceptions or interrupts.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CT_68000_SP = 7 };

typedef struct ct_cpu68000 ct_cpu68000;

struct ct_cpu68000 {
    uint32_t d[8], a[8], pc;
    bool negative, zero, overflow, carry;
    int64_t cycles; // a division counts as its longest
    bool failed;    // on an instruction that is not here, a division by 0, or a word at an odd address

    // `bytes` is 1 or 2.
    uint32_t (*read)(ct_cpu68000 *cpu, uint32_t address, int bytes);
    void (*write)(ct_cpu68000 *cpu, uint32_t address, int bytes, uint32_t value);
};

void ct_cpu68000_step(ct_cpu68000 *cpu);
void ct_cpu68000_push(ct_cpu68000 *cpu, uint32_t value);
