// Reads a ca65 object file as bytes, each a number or a part of an address that is not yet known.
#pragma once

#include "base/diag.h"

enum { CT_NO_BASE = -1, CT_IMPORTED_BASE = -2 };

// CT_IN_64S is the address divided by 64, as a sample's start register takes it.
typedef enum { CT_WHOLE, CT_LOW_BYTE, CT_HIGH_BYTE, CT_IN_64S } ct_address_part;

// A part of the sum of an address and a number.
typedef struct {
    int base; // the section whose address is added, or CT_NO_BASE, or CT_IMPORTED_BASE less an import's index
    int value;
    ct_address_part part;
} ct_term;

typedef struct {
    const char *name; // interned
    GArray *bytes;    // of ct_term
} ct_section;

typedef struct {
    const char *name; // interned
    ct_term value;
} ct_export;

typedef struct {
    GArray *sections, *exports;
    GArray *imports; // of const char *: their names
} ct_object;

// Clear the object whether or not this succeeds.
bool ct_object_read(ct_object *object, GBytes *file, ct_diags *diags);
void ct_object_clear(ct_object *object);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_object, ct_object_clear)
