// What is made of a verified program.
#pragma once

#include "target/atari/program.h"

// rom.c. The first is the ROM that the sound test takes beside the driver.
int ct_tia_rom_reserve(const ct_soundtrack *soundtrack);
GBytes *ct_tia_make_rom(const ct_tia_program *program, const ct_soundtrack *soundtrack, ct_diags *diags);

// folder.c. Returns an array of ct_file.
GArray *ct_tia_make_folder(const ct_tia_program *program, const ct_soundtrack *soundtrack,
                           const ct_costs *costs, ct_dialect dialect);
