// Shares the 256 values of a stream's byte out among the tokens and calls that a soundtrack uses.
//
// A fixed format would waste most of them on things that this soundtrack never says. Here each class
// (input.h) gets a range of codes as wide as it needs, and the driver is assembled with the ranges' edges. A
// duration or an envelope that is used often gets a code of its own, and an entry in a table. A rare one is
// written as a code for "any", and an operand.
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
// For ct_phrase_costs. With a NULL alphabet, every token is taken to have a code.
int ct_alphabet_token_bytes(const void *alphabet, ct_token token);
ct_code_class ct_alphabet_class(const ct_alphabet *alphabet, const ct_item *item);
// The bytes of the driver's tables and routines for these codes.
int ct_alphabet_driver_bytes(const ct_alphabet *alphabet, const ct_format *format);

// Returns a copy of `phrases` in which neighbouring tokens that often come together are one token: a duration
// and a level envelope, or a level and a pitch envelope. That saves a byte and a trip round the driver's
// reader each time. A pair is joined if it saves more than `least_saving` bytes.
ct_phrases ct_join_pairs(const ct_phrases *phrases, int least_saving);

// The token of `kind` that a token is, or that it has joined with another.
ct_token ct_token_part(const ct_phrases *phrases, ct_token token, ct_token_kind kind);
