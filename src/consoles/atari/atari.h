// The steps of a build for the Atari that its target puts together.
#pragma once

#include "build/target.h"
#include "consoles/atari/plan/link.h"

// ---- fit.c ----

bool ct_tia_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// ---- rom.c ----

// The bytes that the sound test leaves the driver: in 4 KB, and by taking a second bank.
ct_tia_room ct_tia_rom_room(const ct_soundtrack *soundtrack);
GBytes *ct_tia_make_rom(const ct_tia_program *program, const ct_soundtrack *soundtrack, ct_diags *diags);

// ---- folder.c ----

// Returns an array of ct_file.
GArray *ct_tia_make_folder(const ct_tia_program *program, const ct_soundtrack *soundtrack,
                           const ct_costs *costs, ct_dialect dialect);
