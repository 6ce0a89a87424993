// Short programs with results and cycle counts from the 6502's data sheet.
#include "support.h"

#include "cpu/cpu6502.h"

enum { ORIGIN = 0x80F0, CALL_CYCLES = 12, NVZC = 0xC3, CRASHES = -1 };

typedef struct {
    const char *name, *code; // in hexadecimal, without the closing rts
    int a, flags, cycles;
} program;

static const program PROGRAMS[] = {
    {"adc overflows", "A9 7F 69 01", 0x80, 0xC0, 4},
    {"sbc borrows", "38 A9 00 E9 01", 0xFF, 0x80, 6},
    {"decimal mode is ignored", "F8 A9 09 69 01", 0x0A, 0x00, 6},
    {"cmp sets carry on equal", "A9 05 C9 05", 0x05, 0x03, 4},
    {"ror takes the carry in", "38 A9 02 6A", 0x81, 0x80, 6},
    {"rol in memory", "A9 80 85 10 38 26 10 A5 10", 0x01, 0x01, 15},
    {"bit copies the top bits", "A9 C0 85 10 A9 01 24 10", 0x01, 0xC2, 10},
    {"zero page wraps", "A9 07 85 01 A2 02 A9 00 B5 FF", 0x07, 0x00, 13},
    {"a read pays for a page crossing", "A0 01 B9 FF 02", 0x00, 0x02, 7},
    {"a write always pays", "A0 01 99 00 02", 0x00, 0x00, 7},
    {"indexed indirect", "A9 F0 85 14 A9 80 85 15 A2 04 A1 10", 0xA9, 0x80, 18},
    {"indirect indexed across a page", "A9 FF 85 10 A0 01 B1 10", 0x00, 0x02, 13},
    {"a taken branch", "A2 02 CA D0 FD", 0x00, 0x02, 11},
    {"a branch across a page", "18 90 0D 00 00 00 00 00 00 00 00 00 00 00 00 00", 0x00, 0x00, 6},
    {"jmp indirect stays in its page", "A9 FD 8D FF 02 A9 80 8D 00 02 6C FF 02", 0x80, 0x80, 17},
    {"the stack", "A9 42 48 A9 00 68", 0x42, 0x00, 11},
    {"an undocumented opcode", "A7 00", 0, 0, CRASHES},
    {"an endless loop", "4C F0 80", 0, 0, CRASHES},
};

// For a processor that runs undocumented opcodes.
static const program UNDOCUMENTED[] = {
    {"slo", "A9 C1 85 10 A9 01 07 10", 0x83, 0x81, 12},
    {"rla", "A9 81 85 10 38 27 10", 0x01, 0x01, 12},
    {"sre", "A9 03 85 10 47 10", 0x02, 0x01, 10},
    {"rra adds the bit that it shifts out", "A9 03 85 10 67 10", 0x05, 0x00, 10},
    {"dcp always pays for its index", "A9 FF A0 01 DB 00 02", 0xFF, 0x03, 11},
    {"isc", "38 A9 05 E3 10", 0x04, 0x01, 12},
    {"sax and lax", "A9 3C A2 0F 87 10 A7 10 E8 8A", 0x0D, 0x00, 14},
    {"las", "A9 0F 85 10 BA 86 11 BB 10 00 A6 11 9A 09 00", 0x0D, 0x00, 21},
    {"anc", "A9 F0 0B 80", 0x80, 0x81, 4},
    {"alr", "A9 FF 4B 03", 0x01, 0x01, 4},
    {"arr", "38 A9 FF 6B 80", 0xC0, 0xC1, 6},
    {"axs", "A9 0F A2 3C CB 0D 8A", 0xFF, 0x80, 8},
    {"the second sbc", "38 A9 05 EB 01", 0x04, 0x01, 6},
    {"nops skip their operands", "1A 80 02 04 02 A2 01 1C FF 02", 0x00, 0x00, 14},
    {"an unstable opcode", "8B 00", 0, 0, CRASHES},
};

static uint8_t read_memory(void *memory, uint16_t address) {
    return ((uint8_t *)memory)[address];
}

static void write_memory(void *memory, uint16_t address, uint8_t value) {
    ((uint8_t *)memory)[address] = value;
}

static void run(const program *p, bool undocumented) {
    g_autofree uint8_t *memory = g_malloc0(0x10000);
    int at = ORIGIN;
    for (char *next = (char *)p->code; *next;)
        memory[at++] = g_ascii_strtoull(next, &next, 16);
    memory[at] = 0x60;
    ct_cpu6502 cpu = {
        .bus = {read_memory, write_memory, memory}, .s = 0xFF, .runs_undocumented = undocumented};
    assert_int_equal(ct_cpu6502_call(&cpu, ORIGIN, 1000), p->cycles != CRASHES);
    if (p->cycles == CRASHES)
        return;
    assert_int_equal(cpu.a, p->a);
    assert_int_equal(cpu.p & NVZC, p->flags);
    assert_int_equal(cpu.cycles, p->cycles + CALL_CYCLES);
}

static void run_program(void **state) {
    run(*state, false);
}

static void run_undocumented(void **state) {
    run(*state, true);
}

int main(void) {
    struct CMUnitTest tests[G_N_ELEMENTS(PROGRAMS) + G_N_ELEMENTS(UNDOCUMENTED)];
    for (size_t i = 0; i < G_N_ELEMENTS(PROGRAMS); i++)
        tests[i] = (struct CMUnitTest){
            .name = PROGRAMS[i].name, .test_func = run_program, .initial_state = (void *)&PROGRAMS[i]};
    for (size_t i = 0; i < G_N_ELEMENTS(UNDOCUMENTED); i++)
        tests[G_N_ELEMENTS(PROGRAMS) + i] = (struct CMUnitTest){.name = UNDOCUMENTED[i].name,
                                                                .test_func = run_undocumented,
                                                                .initial_state = (void *)&UNDOCUMENTED[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
