// Turns a song's steps into sections and the flow between them.
#pragma once

#include "formats/tune/read/chip.h"

// Sections that are alike, kept once.
typedef struct {
    GPtrArray *sections;
    GHashTable *numbers;
    int frames;
} tn_shelf;

void tn_shelf_init(tn_shelf *shelf);
void tn_shelf_clear(tn_shelf *shelf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tn_shelf, tn_shelf_clear)
// Takes the section, and returns its number.
int tn_shelve(tn_shelf *shelf, tn_section *section);

// compile.c. Adds the song to the soundtrack, by way of the two below.
bool tn_compile_song(tn_score *score, ct_soundtrack *soundtrack, const tn_song *source, int track,
                     bool as_effect);

// unfold.c. The flow gets nodes and entries, and its sections are the shelf's.
bool tn_unfold(const tn_stage *stage, const tn_song *source, ct_flow *flow, tn_shelf *shelf);

// fold.c. Merges the nodes that are alike, and gives the song its timeline, with a flow only if it branches.
// Returns false if that would pass `max_frames`.
bool tn_fold(const tn_chip *chip, ct_song *song, ct_flow *flow, const tn_shelf *shelf, int max_frames);
