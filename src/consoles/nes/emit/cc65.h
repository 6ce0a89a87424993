// Writes source for ca65, and assembles and links it.
#pragma once

#include "build/source.h"

// A bank's segment, which is padded to its size.
typedef struct {
    char segment[16];
    int address, bytes;
} ct_bank_area;

// Where a program's segments go. The banks come first in the result; then CODE, RODATA and HOST from `origin`
// on; and then SAMPLES, if that has an address.
typedef struct {
    int origin, zero_page, ram, samples;
    const GArray *banks; // of ct_bank_area, or NULL
} ct_memory_map;

typedef struct {
    GBytes *bytes;
    GHashTable *symbols; // exported names, and sizes such as __CODE_SIZE__
} ct_linked;

// `label` may be NULL.
void ct_ca65_bytes(GString *source, const char *label, const uint8_t *bytes, size_t count);
// Writes the tables `name`_lo and `name`_hi, of the addresses `prefix`0 and on.
void ct_ca65_addresses(GString *source, const char *name, const char *prefix, int count);

// Returns the object file, or NULL.
GBytes *ct_cc65_assemble(const char *source, ct_diags *diags);
bool ct_cc65_link(ct_linked *linked, const char *source, ct_memory_map map, ct_diags *diags);
int ct_linked_symbol(const ct_linked *linked, const char *name);
void ct_linked_clear(ct_linked *linked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_linked, ct_linked_clear)
