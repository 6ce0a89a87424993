// Shares the 256 byte codes out among the tokens and calls that a soundtrack uses.
#pragma once

#include "pack/phrases.h"

enum { CT_CODES = 256 };

typedef struct {
    int first[CT_CODE_CLASSES + 1]; // each class's first code, and then the number of codes
    ct_token tokens[CT_CODES];      // what each code of a token kind stands for
    GHashTable *codes;              // by token, 1 + its code
} ct_alphabet;

// Also sets the phrases' offsets and size. Returns false if 256 codes are too few.
bool ct_alphabet_fit(ct_alphabet *alphabet, ct_phrases *phrases, const ct_format *format);
void ct_alphabet_clear(ct_alphabet *alphabet);

static inline int ct_alphabet_count(const ct_alphabet *alphabet, int code_class) {
    return alphabet->first[code_class + 1] - alphabet->first[code_class];
}

// The token's own code, or -1 if it is written with an operand.
int ct_alphabet_code(const ct_alphabet *alphabet, ct_token token);
int ct_alphabet_token_bytes(const void *alphabet, ct_token token);
ct_code_class ct_alphabet_class(const ct_alphabet *alphabet, const ct_item *item);
// The bytes of the driver's tables and routines for these codes.
int ct_alphabet_driver_bytes(const ct_alphabet *alphabet, const ct_format *format);
