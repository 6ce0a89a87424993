// Verifies a song that branches, and says what a soundtrack's flows need of a driver.
#pragma once

#include "song/soundtrack.h"

struct ct_verifier;

// Starts the verifier's track, and takes every way from every section to the next. The flow is usually the
// song's own, and `last_frame` is the one in which it falls silent. Returns false after an error.
bool ct_walk_flow(struct ct_verifier *verifier, const ct_flow *flow, int last_frame);

// What a driver needs for a soundtrack's flows.
enum { CT_HAS_FLOW = 1, CT_HAS_CHANCE = 2, CT_HAS_INTENSITY = 4, CT_HAS_ENTRIES = 8 };

int ct_flow_features(const ct_soundtrack *soundtrack);
// The highest intensity that makes a difference.
int ct_flow_top_intensity(const ct_soundtrack *soundtrack);
int ct_flow_count_nodes(const ct_soundtrack *soundtrack);
