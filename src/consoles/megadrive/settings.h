// The Mega Drive's own options.
#pragma once

#include "build/target.h"
#include "codec/deltas.h"

typedef struct {
    ct_output_kind output;
    ct_region region;
    ct_progress progress;
    int rate_hz; // 0 if not given
    bool verbatim, boost;
    bool has_deltas;
    int8_t deltas[CT_NIBBLE_CODES]; // SONAR's, if none are given
    double bpm;                     // 0 if not given
    double repeat_loss_db;
    bool has_slots;
    uint8_t slots[2]; // the same twice if the game has only one
} md_settings;

extern const ct_option MD_OPTIONS[];

md_settings md_settings_of(const ct_build_options *options, ct_region region);

static inline bool md_makes_dpcm(const md_settings *settings) {
    return settings->output == CT_OUTPUT_MUSIC_FILE;
}
