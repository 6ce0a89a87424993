// An assembled driver with its tables.
#pragma once

#include "consoles/atari/plan/listing.h"

// The addresses that a game, or a check, needs; 0 for one that the driver lacks.
typedef enum {
    CT_TIA_UPDATE,
    CT_TIA_START,
    CT_TIA_PLAY,
    CT_TIA_PLAY_IF_IDLE,
    CT_TIA_PLAY_BENT,
    CT_TIA_TAKE_CUE,
    CT_TIA_STEP, // from here on they are variables
    CT_TIA_PLACE,
    CT_TIA_NODE,
    CT_TIA_INTENSITY,
    CT_TIA_RANDOM_STATE,
    CT_TIA_BEND,
    CT_TIA_LOAD, // from here on they are not for games
    CT_TIA_HOLD,
    CT_TIA_BASE,
    CT_TIA_SYMBOLS
} ct_tia_symbol;

extern const char *const CT_TIA_SYMBOL_NAMES[CT_TIA_SYMBOLS];

// The cartridge's last bytes are the 6507's reset and break vectors.
enum { CT_TIA_CARTRIDGE_BYTES = CT_TIA_ROM_BYTES - 4 };

typedef struct {
    uint8_t number;                  // that the game passes in Y
    uint8_t firsts[CT_TIA_CHANNELS]; // steps; the second is 0 unless it takes both channels
    uint8_t priority;
} ct_tia_effect;

enum { CT_TIA_MAX_NUMBERS = 256, CT_TIA_SLOW_STATES = 4 };

typedef struct {
    ct_tia_listing listing;
    GBytes *rom; // for CT_TIA_ROM_BASE, with its RAM at CT_TIA_RAM_BASE
    int ram_bytes;
    int symbols[CT_TIA_SYMBOLS];
    ct_tia_effect effects[CT_TIA_MAX_NUMBERS]; // one for each of the soundtrack's
    // A value of ct_step for each way through the driver when a step is over, or 0 if no effect takes that
    // way. No other value takes longer on the same way.
    uint8_t slow_states[CT_TIA_SLOW_STATES];
    uint8_t entries[CT_TIA_MAX_NUMBERS]; // their nodes, through all the songs
} ct_tia_program;

// Assembles the listing.
bool ct_tia_assemble(ct_tia_program *program, ct_diags *diags);
void ct_tia_program_clear(ct_tia_program *program);

static inline int ct_tia_program_bytes(const ct_tia_program *program) {
    return (int)g_bytes_get_size(program->rom);
}

// Runs dasm on a whole source. `symbols` gets the text of its symbol table, unless it is NULL.
GBytes *ct_tia_run_dasm(const char *source, GBytes **symbols, ct_diags *diags);
