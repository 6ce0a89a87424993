// Writes a volume's data as ca65 source.
#pragma once

#include "target/nes/image.h"

void ct_nes_write_tables(GString *out, const ct_nes_image *image, const ct_volume *volume);

// An expression for a byte of what the driver keeps for the value of a level's or a pitch's token. The caller
// frees it.
char *ct_nes_envelope_byte(const ct_volume *volume, ct_aspect aspect, int value, bool high);

// What leads from a song's number to its banks (drivers/nes/banks.s), and from an effect's to its streams.
void ct_nes_write_bank_index(GString *out, const ct_nes_image *image);
void ct_nes_write_effect_index(GString *out, const ct_nes_image *image);

// Writes the tables `name`_lo and `name`_hi, of the addresses `prefix`0 and on.
void ct_nes_write_addresses(GString *out, const char *name, const char *prefix, int count);
