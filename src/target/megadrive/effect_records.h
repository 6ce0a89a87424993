// The records in which the Mega Drive keeps its effects. docs/megadrive-format.md specifies them.
#pragma once

#include "target/live_psg.h"
#include "target/psg_effects.h"

typedef struct {
    GByteArray *bytes;
    GArray *offsets; // of int: where each effect starts, and then the end
    int clock_bytes; // that the period of a noise that follows tone 2 takes; 0 if there is no such noise
} md_effect_records;

// The soundtrack's effects must have been fitted.
void md_effect_records_encode(md_effect_records *effects, const ct_soundtrack *soundtrack);
// Fills in what the record at `code` asks for.
void md_read_effect_record(const uint8_t *code, ct_live_psg_slot *slot);
void md_effect_records_clear(md_effect_records *effects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(md_effect_records, md_effect_records_clear)
