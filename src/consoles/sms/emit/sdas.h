// Writes source for sdasz80, assembles it, and reads the object file as bytes whose addresses are left open.
#pragma once

#include "build/source.h"

// A word that gets an area's address added, or the place of a symbol.
typedef struct {
    int offset, area;
} ct_fixup;

typedef struct {
    char *name;
    GByteArray *bytes;
    GArray *fixups; // in the order of their offsets
    int address;    // for the caller to set
} ct_area;

typedef struct {
    GArray *areas;
    GHashTable *symbols; // all of them, exported or not
} ct_assembly;

void ct_sdas_bytes(GString *source, const char *label, const uint8_t *bytes, size_t count);

// The source must not take a single byte of an address. Clear the result whether or not this succeeds.
bool ct_sdas_assemble(ct_assembly *assembly, const char *source, ct_diags *diags);
void ct_assembly_clear(ct_assembly *assembly);

static inline ct_area *ct_assembly_area(const ct_assembly *assembly, int number) {
    return &g_array_index(assembly->areas, ct_area, number);
}

// Returns 0 if there is no such area.
int ct_assembly_area_bytes(const ct_assembly *assembly, const char *name);
// Where a symbol is. Its area is -1 for a constant, and for one that is not defined, whose offset is 0.
ct_fixup ct_assembly_place(const ct_assembly *assembly, const char *symbol);
// These two go by the addresses that the areas have been given. The second copies an area's bytes to `out`.
int ct_assembly_address(const ct_assembly *assembly, const char *symbol);
void ct_assembly_link(const ct_assembly *assembly, const ct_area *area, uint8_t *out);
