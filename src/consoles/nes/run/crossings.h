// A game's linker may put the driver's code, its data and its RAM anywhere, and a page boundary in the wrong
// place costs cycles. This watches one call, and counts what each of the 256 positions in a page would add.
#pragma once

#include "consoles/nes/run/machine.h"
#include "cpu/page_crossings.h"

// With banks, the fixed code and data move apart from those in a bank.
enum { CT_MOVED_CODE, CT_MOVED_DATA, CT_MOVED_FIXED_CODE, CT_MOVED_FIXED_DATA, CT_MOVED_RAM };
enum { CT_MOVABLE_PARTS = CT_MOVED_RAM + 1 };

typedef struct {
    ct_nes_machine *machine;
    ct_page_crossings parts[CT_MOVABLE_PARTS];
    int charged_parts;  // a bit for each part that has any crossings
    bool in_fixed_bank; // the last instruction was in the fixed bank
    int paid;           // the cycles that crossings did take, in the call that was watched
} ct_crossings;

void ct_crossings_watch(ct_crossings *crossings, ct_nes_machine *machine);
// Looks at an instruction that has just run. A caller that puts in a watcher of its own calls this from
// there.
void ct_crossings_step(void *crossings, uint16_t address);

// Returns the most that the last call could have taken, given what it did, and starts a new count. Without a
// machine to watch, that is what it did.
int ct_crossings_take(ct_crossings *crossings, int cycles);
