// A game's linker may put the driver's code, its data and its RAM anywhere, and a page boundary in the wrong
// place costs cycles. This watches one call, and counts what each of the 256 positions in a page would add.
#pragma once

#include "consoles/nes/run/machine.h"

// With banks, the fixed code and data move apart from those in a bank.
enum {
    CT_MOVED_CODE,
    CT_MOVED_DATA,
    CT_MOVED_FIXED_CODE,
    CT_MOVED_FIXED_DATA,
    CT_MOVED_RAM,
    CT_MOVABLE_PARTS
};

enum { CT_PAGE_POSITIONS = 256 };

typedef struct {
    ct_nes_machine *machine;
    // By how many bytes the part has moved: the cycles that this adds, less those of one byte fewer.
    int steps[CT_MOVABLE_PARTS][CT_PAGE_POSITIONS];
    int charged_parts;  // a bit for each that has any
    bool in_fixed_bank; // the last instruction was
    int paid;           // for crossings, in the call that was watched
} ct_crossings;

void ct_crossings_watch(ct_crossings *crossings, ct_nes_machine *machine);
// What that has the CPU call after each instruction, for another watcher to pass them on to.
void ct_crossings_step(void *crossings, uint16_t address);

// Returns the most that the last call could have taken, given what it did, and starts a new count. Without a
// machine to watch, that is what it did.
int ct_crossings_take(ct_crossings *crossings, int cycles);
