// Writes effects as records, for the player in drivers/nes/records.s.
#pragma once

#include "target/nes/volume.h"

typedef struct {
    int bytes;
    bool has_jumps;
} ct_records_size;

// Labels each part's list ct_records_N. Jumps have addresses if `wide`, and otherwise indexes.
ct_records_size ct_nes_write_records(GString *out, const ct_volume *volume, bool wide);

// An expression for a byte of the place where a part's list starts. `scope` is what comes before the labels'
// names. The caller frees it.
char *ct_nes_record_place(const char *scope, int part, bool wide, bool high);

bool ct_nes_records_can_play(const ct_volume *volume);
