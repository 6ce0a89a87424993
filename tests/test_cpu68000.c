// The cycles are those of Motorola's manual.
#include "support.h"

#include "cpu/cpu68000.h"

static uint16_t memory[256];

static uint32_t read_memory(ct_cpu68000 *cpu, uint32_t address, int bytes) {
    (void)cpu;
    uint16_t word = memory[address / 2 % G_N_ELEMENTS(memory)];
    return bytes == 2 ? word : address % 2 ? word & 0xFF : word >> 8;
}

static void ignore_write(ct_cpu68000 *cpu, uint32_t address, int bytes, uint32_t value) {
    (void)cpu, (void)address, (void)bytes, (void)value;
}

static ct_cpu68000 run(const uint16_t code[3]) {
    ct_cpu68000 cpu = {.d = {0x12348001, 0x8000, 3},
                       .a = {0x100, [CT_68000_SP] = 0x180},
                       .read = read_memory,
                       .write = ignore_write};
    memcpy(memory, code, 3 * sizeof *code);
    memory[0x80] = 0x7FFF;
    ct_cpu68000_step(&cpu);
    return cpu;
}

static void instructions_give_their_results_flags_and_cycles(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint16_t code[3];
        int cycles;
        uint32_t d0;
        const char *flags;
    } cases[] = {{"moveq #-1,d0", {0x70FF}, 4, 0xFFFFFFFF, "N..."},
                 {"move.b (a0)+,d0", {0x1018}, 8, 0x1234807F, "...."},
                 {"move.l d1,-(sp)", {0x2F01}, 12, 0x12348001, "...."},
                 {"move.w -1(a0,d2.w),d0", {0x3030, 0x20FF}, 14, 0x12340000, ".Z.."},
                 {"move.b #1,2(a0)", {0x117C, 1, 2}, 16, 0x12348001, "...."},
                 {"add.w d1,d0", {0xD041}, 4, 0x12340001, "..VC"},
                 {"add.l (a0),d0", {0xD090}, 14, 0x92338001, "N.V."},
                 {"sub.l d1,d0", {0x9081}, 8, 0x12340001, "...."},
                 {"cmp.w (a0),d0", {0xB050}, 8, 0x12348001, "..V."},
                 {"cmpi.l #$12348002,d0", {0x0C80, 0x1234, 0x8002}, 14, 0x12348001, "N..C"},
                 {"eor.w d1,d0", {0xB340}, 4, 0x12340001, "...."},
                 {"addq.w #1,(a0)", {0x5250}, 12, 0x12348001, "N.V."},
                 {"adda.w d2,a0", {0xD0C2}, 8, 0x12348001, "...."},
                 {"neg.b d0", {0x4400}, 4, 0x123480FF, "N..C"},
                 {"clr.l 4(a0)", {0x42A8, 4}, 24, 0x12348001, ".Z.."},
                 {"ext.l d0", {0x48C0}, 4, 0xFFFF8001, "N..."},
                 {"swap d0", {0x4840}, 4, 0x80011234, "N..."},
                 {"exg d0,a0", {0xC188}, 6, 0x100, "...."},
                 {"rol.w #5,d0", {0xEB58}, 16, 0x12340030, "...."},
                 {"lsr.l #1,d0", {0xE288}, 10, 0x091A4000, "...C"},
                 {"mulu d2,d0", {0xC0C2}, 42, 0x18003, "...."},
                 {"divu d1,d0", {0x80C1}, 140, 0x00012469, "...."},
                 {"btst #7,(a0)", {0x0810, 7}, 12, 0x12348001, ".Z.."},
                 {"st d0", {0x50C0}, 6, 0x123480FF, "...."},
                 {"dbra d0", {0x51C8, 0xFFFE}, 10, 0x12348000, "...."},
                 {"bra.s", {0x6002}, 10, 0x12348001, "...."},
                 {"beq.s", {0x6702}, 8, 0x12348001, "...."},
                 {"beq.w", {0x6700, 2}, 12, 0x12348001, "...."},
                 {"bsr.w", {0x6100, 2}, 18, 0x12348001, "...."},
                 {"jmp (a0)", {0x4ED0}, 8, 0x12348001, "...."},
                 {"jmp 2(pc,d2.w)", {0x4EFB, 0x2002}, 14, 0x12348001, "...."},
                 {"movep.w 1(a0),d0", {0x0108, 1}, 16, 0x1234FF00, "...."},
                 {"movep.l 0(a0),d0", {0x0148, 0}, 24, 0x7F000000, "...."},
                 {"movep.l d0,0(a0)", {0x01C8, 0}, 24, 0x12348001, "...."},
                 {"rts", {0x4E75}, 16, 0x12348001, "...."},
                 {"lea 0(a0,d2.w),a1", {0x43F0, 0x2000}, 12, 0x12348001, "...."},
                 {"movem.l d0-d1,-(sp)", {0x48E7, 0xC000}, 24, 0x12348001, "...."},
                 {"movem.l (sp)+,d0-d1", {0x4CDF, 3}, 28, 0, "...."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ct_cpu68000 cpu = run(cases[i].code);
        char flags[] = {".N"[cpu.negative], ".Z"[cpu.zero], ".V"[cpu.overflow], ".C"[cpu.carry], 0};
        if (cpu.failed || cpu.cycles != cases[i].cycles || cpu.d[0] != cases[i].d0 ||
            strcmp(flags, cases[i].flags) != 0)
            fail_msg("%s: %d cycles, $%X, %s", cases[i].text, (int)cpu.cycles, cpu.d[0], flags);
    }
}

static void what_it_cannot_run_fails(void **state) {
    (void)state;
    static const uint16_t codes[][3] = {{0x4E40}, {0x46FC, 0x2700}, {0x3028, 1}, {0x80C3}, {0xD181}};
    for (size_t i = 0; i < G_N_ELEMENTS(codes); i++)
        assert_true(run(codes[i]).failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_give_their_results_flags_and_cycles),
                                       cmocka_unit_test(what_it_cannot_run_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
