// Adds what an input file holds to a soundtrack.
#pragma once

#include "model/diag.h"
#include "model/progress.h"
#include "model/soundtrack.h"

enum { CT_MAX_INPUT_BYTES = 64 << 20, CT_MAX_SONG_SECONDS = 3600, CT_MAX_SONGS = 255 };

typedef enum { CT_ENGINE_AUTO, CT_ENGINE_FAMITRACKER, CT_ENGINE_DN } ct_engine;

typedef struct {
    int track; // counted from 1; 0 for all
    ct_engine engine;
    bool drop_expansion;
    bool as_effects;
    bool with_keys; // also make an effect of each sample that FamiTone2 would number
    ct_progress progress;
} ct_import_options;

// `file` names the input in messages, and its ending tells kinds apart that have the same signature.
bool ct_import(ct_soundtrack *soundtrack, const char *file, GBytes *content, const ct_import_options *options,
               ct_diags *diags);
