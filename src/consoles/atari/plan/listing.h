// The driver as text: its source cut to the features that a soundtrack needs, and that soundtrack's tables.
// The code and the tables are written in what dasm and ca65 have in common.
#pragma once

#include "build/target.h"
#include "chips/tia/tia.h"

enum { CT_TIA_ROM_BYTES = 0x1000, CT_TIA_ROM_BASE = 0x1000, CT_TIA_RAM_BYTES = 0x80, CT_TIA_RAM_BASE = 0x80 };

typedef struct {
    GString *features; // each between spaces
    GString *constants;
    GString *update, *players; // with the feature PLAYERS: the code that chooses a player, and theirs
    GString *tables;           // and any code that is generated for them
    int data_bytes;
} ct_tia_listing;

ct_tia_listing ct_tia_new_listing(void);
void ct_tia_listing_clear(ct_tia_listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_tia_listing, ct_tia_listing_clear)
void ct_tia_listing_append(ct_tia_listing *listing, const ct_tia_listing *more);

// Turns on what the sources have under `.if FEATURE`, if it is `wanted`, and returns that.
bool ct_tia_want(ct_tia_listing *listing, const char *feature, bool wanted);
bool ct_tia_has(const ct_tia_listing *listing, const char *feature);
void ct_tia_define(ct_tia_listing *listing, const char *name, int value);
// Stores the entries from `first` up to `end`. The label stands where entry 0 would.
void ct_tia_table(ct_tia_listing *listing, const char *label, const uint8_t *entries, int first, int end);

// Appends a file of drivers/atari/ without what the features leave out.
void ct_tia_cut_file(GString *out, const ct_tia_listing *listing, const char *name);
// Appends the code that reads the songs' tables. Without effects, an rts must come before it.
void ct_tia_cut_player(GString *out, const ct_tia_listing *listing);
// The whole driver, which for dasm takes its RAM from the symbol CT_RAM.
GString *ct_tia_source(const ct_tia_listing *listing, ct_dialect dialect);
int ct_tia_ram_bytes(const ct_tia_listing *listing);
