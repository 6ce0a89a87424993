// Finds out which variables gain the most from the zero page, where they do not all fit. It links the driver
// with no limit on the zero page, plays it as a game would, and adds up for each address the cycles and the
// bytes that the instructions which use it save there.

#include "consoles/nes/run/verify.h"

enum { RAM_BYTES = 0x800, ADDRESSES = 0x10000 };
// An opcode has its operation in the top three bits, then its mode in three, and then its group in two.
enum { INDEXED_INDIRECT, ZERO_PAGE, ABSOLUTE = 3, INDIRECT_INDEXED, ZERO_PAGE_X, ABSOLUTE_X = 7 };
enum { ARITHMETIC_GROUP = 1, CHANGING_GROUP = 2, STORE = 4, LOAD = 5 };
// Roughly what it adds to read through ct_page, as a pointer outside the zero page must.
enum { PAGED_CYCLES = 7 };

// An instruction is also a byte shorter there. A byte of ROM is taken to be worth this many cycles a frame.
static const double BYTE_CYCLES = 0.15;

typedef struct {
    ct_nes_machine *machine;
    int64_t cycles[RAM_BYTES];   // saved, by the address that is used
    int instructions[RAM_BYTES]; // the different ones that use it
    bool has_run[ADDRESSES];
} tally;

// The cycles that an instruction saves if its variable is in the zero page, or -1 if it uses none.
static int saving(int opcode) {
    int operation = opcode >> 5, mode = opcode >> 2 & 7, group = opcode & 3;
    bool writes = operation == STORE || (group == CHANGING_GROUP && operation != LOAD);
    switch (mode) {
    case ZERO_PAGE:
    case ABSOLUTE: return 1;
    case ZERO_PAGE_X:
    case ABSOLUTE_X: return writes ? 1 : 0; // an indexed read takes as long anywhere
    case INDEXED_INDIRECT:
    case INDIRECT_INDEXED: return group == ARITHMETIC_GROUP ? PAGED_CYCLES : -1;
    default: return -1;
    }
}

static void count_use(void *context, uint16_t address) {
    tally *t = context;
    int opcode = ct_nes_machine_read(t->machine, address), cycles = saving(opcode);
    if (cycles < 0)
        return;
    int operand = ct_nes_machine_read(t->machine, address + 1);
    if (ct_cpu6502_describe(opcode).bytes == 3)
        operand |= ct_nes_machine_read(t->machine, address + 2) << 8;
    if (operand >= RAM_BYTES)
        return;
    t->cycles[operand] += cycles;
    if (!t->has_run[address])
        t->instructions[operand]++;
    t->has_run[address] = true;
}

static double variable_gain(const ct_nes_image *image, const ct_variable *variable, const tally *t,
                            int frames) {
    double gain = 0;
    for (int lane = 0; variable->lanes >> lane; lane++) {
        int first = ct_nes_image_variable(image, variable->name) + CT_NES_LANE_BYTES * lane;
        for (int address = first; ct_has_lane(variable->lanes, lane) && address < first + variable->bytes;
             address++)
            gain += (double)t->cycles[address] / frames + BYTE_CYCLES * t->instructions[address];
    }
    return gain;
}

static bool measure_gains(ct_nes_image *image, ct_diags *diags) {
    if (!ct_nes_image_link(image, diags))
        return false;
    g_autofree tally *t = g_new0(tally, 1);
    int frames = ct_nes_watch_game(image, (ct_watcher){count_use, t}, &t->machine, diags);
    if (frames < 0)
        return false;
    g_clear_pointer(&image->zero_page_gains, g_hash_table_unref);
    image->zero_page_gains = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint number = 0; number < image->memory.variables->len; number++) {
        const ct_variable *variable = &g_array_index(image->memory.variables, ct_variable, number);
        double gain = variable_gain(image, variable, t, frames);
        g_hash_table_insert(image->zero_page_gains, (void *)variable->name, g_memdup2(&gain, sizeof gain));
    }
    return true;
}

// Flattening adds variables, when lanes come to read ahead or a pool grows wide.
static bool knows_every_gain(const ct_nes_image *image) {
    for (guint number = 0; number < image->memory.variables->len; number++) {
        const char *name = g_array_index(image->memory.variables, ct_variable, number).name;
        if (!image->zero_page_gains || !g_hash_table_contains(image->zero_page_gains, name))
            return false;
    }
    return true;
}

bool ct_nes_measure_zero_page_gains(ct_nes_image *image, ct_diags *diags) {
    int budget = image->zero_page_budget;
    image->zero_page_budget = CT_NES_DRIVER_ZERO_PAGE_END;
    ct_nes_plan_memory(image);
    bool fine =
        image->memory.zero_page_bytes <= budget || knows_every_gain(image) || measure_gains(image, diags);
    image->zero_page_budget = budget;
    return fine;
}
