#include "cpu/longest_path.h"

#include <glib.h>

enum { TAKEN_BRANCH_CYCLES = 2, ADDRESSES = 0x10000, UNSEEN = -1, UNFINISHED = -2 };

typedef struct {
    ct_bus bus;
    const ct_known_cost *known;
    int known_count;
} code;

// What follows an instruction: up to two addresses, of which a call runs both and a branch the dearer.
typedef struct {
    int cycles;
    int next[2]; // -1 for none
    bool runs_both, followable;
} step;

static int byte_at(const code *c, int address) {
    return c->bus.read(c->bus.context, address);
}

static const ct_known_cost *find_known(const code *c, int target) {
    for (const ct_known_cost *known = c->known; known < c->known + c->known_count; known++)
        if (known->address == target)
            return known;
    return NULL;
}

static step step_at(const code *c, int address) {
    const ct_known_cost *entered = find_known(c, address);
    if (entered)
        return (step){entered->cycles, {-1, -1}, false, true};
    ct_instruction instruction = ct_cpu6502_describe(byte_at(c, address));
    int after = address + instruction.bytes;
    step s = {instruction.cycles, {-1, -1}, instruction.flow == CT_CALLS, instruction.flow != CT_UNFORESEEN};
    if (instruction.flow != CT_JUMPS && instruction.flow != CT_RETURNS)
        s.next[0] = after;
    if (instruction.flow == CT_BRANCHES)
        s.next[1] = after + (byte_at(c, address + 1) ^ 0x80) - 0x80;
    if (instruction.flow == CT_JUMPS || instruction.flow == CT_CALLS) {
        int target = byte_at(c, address + 1) | byte_at(c, address + 2) << 8;
        const ct_known_cost *known = find_known(c, target);
        s.cycles += known ? known->cycles : 0;
        s.next[s.runs_both] = known ? -1 : target;
    }
    return s;
}

static int total(step s, const int *costs) {
    int first = s.next[0] < 0 ? 0 : costs[s.next[0]];
    if (s.next[1] < 0)
        return s.cycles + first;
    return s.cycles +
           (s.runs_both ? first + costs[s.next[1]] : MAX(first, costs[s.next[1]] + TAKEN_BRANCH_CYCLES));
}

// A depth-first search, in which `path` holds the instructions whose successors are still being costed.
int ct_longest_path(ct_bus bus, int address, const ct_known_cost *known, int known_count) {
    code c = {bus, known, known_count};
    g_autofree int *costs = g_new(int, ADDRESSES), *path = g_new(int, ADDRESSES);
    for (int i = 0; i < ADDRESSES; i++)
        costs[i] = UNSEEN;
    path[0] = address;
    for (int depth = 0; depth >= 0;) {
        step s = step_at(&c, path[depth]);
        costs[path[depth]] = UNFINISHED;
        int open = s.next[0] >= 0 && costs[s.next[0] % ADDRESSES] <= UNSEEN ? s.next[0] : s.next[1];
        if (!s.followable || MAX(s.next[0], s.next[1]) >= ADDRESSES ||
            (open >= 0 && costs[open] == UNFINISHED))
            return -1;
        if (open >= 0 && costs[open] == UNSEEN)
            path[++depth] = open;
        else
            costs[path[depth--]] = total(s, costs);
    }
    return costs[address];
}
