// Joins neighbouring tokens that often come together, a duration and a level envelope or a level and a
// pitch envelope, into one. That saves a byte and a trip round the driver's reader each time.
#pragma once

#include "pack/phrases.h"

// Returns a copy of `phrases` in which each pair that saves more than `least_saving` bytes is one item.
ct_phrases ct_join_pairs(const ct_phrases *phrases, int least_saving);

// The token of `kind` that a token is, or that it has joined with another.
ct_token ct_token_part(const ct_phrases *phrases, ct_token token, ct_token_kind kind);
