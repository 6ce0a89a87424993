// The chips that a cartridge or the Disk System can add to the 2A03. A set of them is a number with a bit for
// each, as an NSF's header and a FamiTracker module have it.
#pragma once

#include "formats/import.h"

enum { CT_VRC6_BIT = 1, CT_VRC7_BIT = 2, CT_FDS_BIT = 4, CT_MMC5_BIT = 8, CT_N163_BIT = 16, CT_S5B_BIT = 32 };
enum { CT_EXPANSION_CHIPS = 6, CT_ALL_EXPANSIONS = (1 << CT_EXPANSION_CHIPS) - 1 };

// In the order of their bits.
extern const ct_chip *const CT_EXPANSIONS[CT_EXPANSION_CHIPS];

int ct_song_expansions(const ct_song *song);
int ct_soundtrack_expansions(const ct_soundtrack *soundtrack);
// As a sentence has them. The caller frees it.
char *ct_name_expansions(int chips);

// Gives the chips, tuned equally, to a song that has its region and no frames yet.
void ct_song_add_expansions(ct_song *song, int chips);
// Returns those of a file's chips that the options do not leave out, and warns of the others.
int ct_keep_expansions(int chips, const ct_import_options *options, ct_diags *diags);
