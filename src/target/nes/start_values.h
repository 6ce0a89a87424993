// What a part's start puts into the driver's variables, as code and tables for one player.
#pragma once

#include "target/nes/needs.h"

// Defines the macro set_start_values in `code`, which takes the part in Y, and its tables in `data`.
void ct_nes_write_start_values(GString *code, GString *data, const ct_volume *volume,
                               const ct_nes_needs *needs);
