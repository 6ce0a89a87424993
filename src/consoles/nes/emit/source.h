// Writes the driver, cut to fit a soundtrack, and its data as source for ca65.
#pragma once

#include "build/flow_walk.h"
#include "build/folder.h"
#include "consoles/nes/image.h"
#include "consoles/nes/plan/light_ticks.h"

// ---- source.c ----

// `segments`, or any name in it, may be NULL for the usual ones. `bank` may be CT_NO_BANK.
char *ct_nes_segment(const char *const *segments, ct_segment_kind kind, int bank);
GString *ct_nes_source(const ct_nes_image *image, const char *const *segments);

// ---- features.c ----

// Defines the symbols that hold for the whole driver.
void ct_nes_define_driver(GString *out, const ct_nes_image *image);
// Defines those of one player.
void ct_nes_define_player(GString *out, const ct_nes_image *image, const ct_nes_bank *bank);

// ---- tables.c ----

// Writes a bank's data.
void ct_nes_write_tables(GString *out, const ct_nes_image *image, const ct_nes_bank *bank);

// An assembler's expression for one byte of the place of an envelope, given the value of its token. The
// caller frees it.
char *ct_nes_envelope_byte(const ct_nes_bank *bank, ct_aspect aspect, int value, bool high);

// What leads from a song's number to its banks (drivers/nes/banks.s), and from an effect's to its streams.
void ct_nes_write_bank_index(GString *out, const ct_nes_image *image);
void ct_nes_write_effect_index(GString *out, const ct_nes_image *image);

// The speed that each song starts with, if the driver has FT_SONG_SPEED.
void ct_nes_write_first_speeds(GString *out, const ct_nes_image *image);

// ---- expansion.c ----

// The bit that a group of expansion voices has in the driver's CT_VOICES_ symbols.
static inline int ct_nes_group_bit(const ct_nes_expansion *expansion, const ct_nes_group *group) {
    return 1 << (CT_APU_CHANNELS + (int)(group - expansion->groups));
}

// Defines the macros that list the kinds of voice and the chips, which drivers/nes/kinds.s needs.
void ct_nes_list_kinds(GString *out, const ct_nes_expansion *expansion);
// Writes the chips' code, and the tables that all songs and effects share.
void ct_nes_write_expansion(GString *out, const ct_nes_expansion *expansion);

// ---- records.c ----

// Labels each part's list ct_records_N. Jumps have addresses if `wide`, and otherwise indexes. Returns the
// bytes of all the lists, and sets `*has_jumps` if any has a jump.
int ct_nes_write_records(GString *out, const ct_nes_bank *bank, bool wide, bool *has_jumps);

// False if the bank has more DPCM events than a record can number.
bool ct_nes_records_can_play(const ct_nes_bank *bank);

// ---- start_values.c ----

// Defines the macro set_start_values in `code`, which takes the part in Y, and its tables in `data`.
void ct_nes_write_start_values(GString *code, GString *data, const ct_nes_image *image,
                               const ct_nes_bank *bank);

// ---- calls.c ----

extern const ct_call CT_NES_CALLS[];
// The bits of `needs` that the image meets.
int ct_nes_call_needs(const ct_nes_image *image);
void ct_nes_export_calls(GString *out, const ct_nes_image *image);

// ---- flow.c ----

// An upper bound, in bytes, on the code and the tables of the flows.
int ct_nes_flow_bound(const ct_soundtrack *soundtrack);
// Returns false, after an error, if the driver cannot count the flows' parts or their ticks.
bool ct_nes_flow_fits(const ct_soundtrack *soundtrack, int parts, ct_diags *diags);

void ct_nes_write_flow(GString *out, const ct_nes_image *image);

// The number, counted through all the banks, of the part that starts at this frame.
int ct_nes_find_part(const ct_nes_image *image, int track, int frame);
