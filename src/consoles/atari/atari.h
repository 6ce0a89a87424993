// The steps of a build for the Atari that its target puts together.
#pragma once

#include "consoles/atari/pack/effects.h"

// ---- fit.c ----

bool ct_tia_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// ---- link.c ----

// Builds and verifies the smallest program that keeps within the goal's cycles. Clear the program whether or
// not this succeeds.
bool ct_tia_link(ct_tia_program *program, ct_costs *costs, const ct_soundtrack *soundtrack,
                 const ct_build_options *options, ct_diags *diags);

// ---- verify.c ----

// Runs the whole soundtrack on the driver, and fills in the costs anew. `steady_peak` gets the peak, with any
// effects, of the frames that take no decisions.
bool ct_tia_verify(const ct_tia_program *program, const ct_soundtrack *soundtrack, ct_costs *costs,
                   int *steady_peak, ct_diags *diags);

// ---- mix_check.c ----

// Builds use this one, so that they are repeatable.
enum { CT_TIA_MIX_SEED = 1 };

// The seed picks the calls. No update may take more cycles or stack than `costs` has. Returns false after an
// internal error.
bool ct_tia_check_mix(const ct_tia_program *program, const ct_soundtrack *soundtrack, const ct_costs *costs,
                      guint32 seed, ct_diags *diags);

// ---- rom.c ----

// An 8 KB cartridge changes banks when this byte of either is read, or the next.
enum { CT_TIA_FIRST_HOTSPOT = 0xFF8 };

// What the sound test takes of a 4 KB cartridge, without the tracks' names.
int ct_tia_test_bytes(const ct_soundtrack *soundtrack);
// Sets the build's file.
bool ct_tia_make_rom(ct_build *build, const ct_soundtrack *soundtrack, ct_diags *diags);

// ---- folder.c ----

// Returns an array of ct_file.
GArray *ct_tia_make_folder(const ct_tia_program *program, const ct_soundtrack *soundtrack,
                           const ct_costs *costs, ct_dialect dialect);
