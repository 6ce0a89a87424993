// The Master System's effects, played on the PSG by the 68000.
#pragma once

#include "chips/sn76489/effects.h"
#include "chips/sn76489/psg.h"
#include "consoles/megadrive/image.h"
#include "consoles/sega/live_psg.h"
#include "song/soundtrack.h"

// ---- parts.c ----

typedef struct {
    int count;                // at least 1; the first part also has the noise, and may have no tone
    int voices[CT_PSG_TONES]; // the loudest first
    // The noise follows the third part, which falls on tone 2 when no other effect plays.
    bool third_clocks_noise;
} md_effect_parts;

md_effect_parts md_split_effect(const ct_song *effect);
bool md_has_following_noise(const ct_song *effect);

// ---- records.c ----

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

// ---- effects.c ----

enum { MD_USUAL_PRIORITY = 10, MD_SLOT_BYTES = 8 };

bool md_fit_effects(ct_soundtrack *soundtrack, ct_diags *diags);
void md_write_effects(GByteArray *out, const ct_soundtrack *soundtrack);
int md_effect_priority(const ct_song *effect);
// Plays each on the built driver, and appends its costs. Raises every track's bound by what three can add.
bool md_verify_effects(const md_image *image, ct_costs *costs, ct_diags *diags);
