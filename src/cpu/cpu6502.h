// A 6502 with exact cycle counts, on which drivers are verified and NSFs are played. It has no decimal mode,
// which the NES lacks and our drivers never use.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A routine that is called from outside returns to the first of these.
enum { CT_6502_CALLER = 0x3F00, CT_6502_IRQ_VECTOR = 0xFFFE };

typedef struct {
    uint8_t (*read)(void *context, uint16_t address);
    void (*write)(void *context, uint16_t address, uint8_t value);
    void *context;
} ct_bus;

// Is told the address of each instruction that a call has just run.
typedef struct {
    void (*after_step)(void *context, uint16_t address);
    void *context;
} ct_watcher;

typedef struct {
    ct_bus bus;
    ct_watcher watcher; // optional
    uint16_t pc;
    uint8_t a, x, y, s, p;
    uint8_t lowest_s; // so far, which tells the stack that code needs
    int64_t cycles;
    bool runs_undocumented; // opcodes, if they are stable; in our own drivers, any would mean a crash
} ct_cpu6502;

// Runs one instruction. Returns false on BRK or an opcode that it does not run.
bool ct_cpu6502_step(ct_cpu6502 *cpu);

// Starts a routine as JSR would, for the caller to step through.
void ct_cpu6502_enter(ct_cpu6502 *cpu, uint16_t address);
// Takes an interrupt request, unless interrupts are masked.
void ct_cpu6502_irq(ct_cpu6502 *cpu);

// Runs a routine as JSR would, until it returns. Returns false if it crashes or takes over `cycle_limit`.
bool ct_cpu6502_call(ct_cpu6502 *cpu, uint16_t address, int64_t cycle_limit);

typedef enum { CT_GOES_ON, CT_BRANCHES, CT_JUMPS, CT_CALLS, CT_RETURNS, CT_UNFORESEEN } ct_control;

// What can be told of an instruction without running it.
typedef struct {
    int bytes;
    int cycles; // with a page crossed if it can pay for one, and a branch not taken
    ct_control flow;
} ct_instruction;

ct_instruction ct_cpu6502_describe(uint8_t opcode);
