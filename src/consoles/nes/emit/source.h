// Writes the driver, cut to fit a soundtrack, and its data as source for ca65.
#pragma once

#include "build/flow_walk.h"
#include "consoles/nes/emit/needs.h"
#include "consoles/nes/image.h"
#include "consoles/nes/lower/bank.h"

// ---- source.c ----

// `segments`, or any name in it, may be NULL for the usual ones. `bank` is -1 for a segment outside banks.
char *ct_nes_segment(const char *const *segments, ct_segment_kind kind, int bank);
GString *ct_nes_source(const ct_nes_image *image, const char *const *segments);

// ---- features.c ----

// Those that hold throughout.
void ct_nes_define_driver(GString *out, const ct_nes_image *image, const ct_nes_needs *needs);
// Those of one player.
void ct_nes_define_player(GString *out, const ct_nes_image *image, const ct_nes_bank *volume);

// ---- tables.c ----

void ct_nes_write_tables(GString *out, const ct_nes_image *image, const ct_nes_bank *volume);

// An expression for a byte of what the driver keeps for the value of a level's or a pitch's token. The caller
// frees it.
char *ct_nes_envelope_byte(const ct_nes_bank *volume, ct_aspect aspect, int value, bool high);

// What leads from a song's number to its banks (drivers/nes/banks.s), and from an effect's to its streams.
void ct_nes_write_bank_index(GString *out, const ct_nes_image *image);
void ct_nes_write_effect_index(GString *out, const ct_nes_image *image);

// Writes the tables `name`_lo and `name`_hi, of the addresses `prefix`0 and on.
void ct_nes_write_addresses(GString *out, const char *name, const char *prefix, int count);

// ---- records.c ----

typedef struct {
    int bytes;
    bool has_jumps;
} ct_records_size;

// Labels each part's list ct_records_N. Jumps have addresses if `wide`, and otherwise indexes.
ct_records_size ct_nes_write_records(GString *out, const ct_nes_bank *volume, bool wide);

// An expression for a byte of the place where a part's list starts. `scope` is what comes before the labels'
// names. The caller frees it.
char *ct_nes_record_place(const char *scope, int part, bool wide, bool high);

bool ct_nes_records_can_play(const ct_nes_bank *volume);

// ---- start_values.c ----

// Defines the macro set_start_values in `code`, which takes the part in Y, and its tables in `data`.
void ct_nes_write_start_values(GString *code, GString *data, const ct_nes_bank *volume,
                               const ct_nes_needs *needs);

// ---- calls.c ----

// For the end of the ca65 source.
void ct_nes_export_calls(GString *out, const ct_nes_image *image);

typedef enum { CT_FOR_ASSEMBLY, CT_FOR_C, CT_FOR_README } ct_listing;

// Declarations, or the rows of a table.
char *ct_nes_list_calls(const ct_nes_image *image, ct_listing listing);

// ---- flow.c ----

// No less than the code and the tables take.
int ct_nes_flow_room(const ct_soundtrack *soundtrack);
bool ct_nes_flow_fits(const ct_soundtrack *soundtrack, int parts, ct_diags *diags);

void ct_nes_write_flow(GString *out, const ct_nes_image *image);

// The driver counts a part's ticks down in two bytes, each to 0, so the high one is rounded up.
static inline int ct_nes_countdown(int ticks) {
    return ((ticks + UINT8_MAX) & 0xFF00) | (ticks & 0xFF);
}

// The number, counted through all the volumes, of the part that starts at this frame.
int ct_nes_find_part(const ct_nes_image *image, int track, int frame);
