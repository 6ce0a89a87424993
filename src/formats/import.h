// Adds what an input file holds to a soundtrack.
#pragma once

#include "base/diag.h"
#include "song/soundtrack.h"

// The fuzzer divides the limits on time by this, so that it tries more files and reaches those limits too.
#ifndef CT_HASTE
#define CT_HASTE 1
#endif

// An NSF header cannot give a longer time between frames than 65535 microseconds.
enum { CT_MIN_RATE_HZ = 16, CT_MAX_RATE_HZ = 800 };
enum {
    CT_MAX_INPUT_BYTES = 64 << 20,
    CT_MAX_SONG_SECONDS = 3600 / CT_HASTE,
    CT_MAX_SOUNDTRACK_TICKS = 3000000 / CT_HASTE,
    CT_MAX_SONGS = 255,
    CT_MAX_SAMPLES = UINT16_MAX
};

typedef enum { CT_ENGINE_AUTO, CT_ENGINE_FAMITRACKER, CT_ENGINE_DN } ct_engine;

// What a .tune file needs of its caller. Each function sets `*problem`, for the caller to free, if it fails.
typedef struct {
    GBytes *(*load)(void *context, const char *path, char **problem);
    // Returns whether there is such an option. May be NULL.
    bool (*set_option)(void *context, const char *name, const char *value, char **problem);
    void *context;
} ct_project_host;

// Is asked before any file is read. Returns content that stands in for the file's, or else NULL; and then
// sets `*problem` if the file may not be read.
typedef struct {
    GBytes *(*ask)(void *context, const char *path, char **problem);
    void *context;
} ct_gate;

typedef struct {
    const char *file; // as it was typed
    ct_region region;
} ct_file_region;

typedef struct ct_import_chain ct_import_chain;

// The work that has gone into one input and all the files that it leads to.
typedef struct {
    int imports;
    int64_t bytes;          // unzipped; recordings do not count, since their length does
    int64_t ticks;          // and a score's statements
    int64_t endless_cycles; // of NSF tracks whose search for a loop has been given up
} ct_import_work;

typedef struct {
    int track; // counted from 1; 0 for all
    ct_engine engine;
    // The region of a file that does not say: the build's, unless it has been given for the inputs.
    ct_region region;
    bool region_is_own;
    GArray *file_regions; // of ct_file_region, which come before that; may be NULL
    bool drop_expansion;
    bool as_effects;
    // For a project that chooses the loop or the stretch itself: a track ends after its first pass; or, if it
    // does not repeat exactly, it is played for so long, with no loop.
    bool plays_once;
    double wanted_seconds;
    bool with_keys; // also make an effect of each sample that FamiTone2 would number
    ct_progress progress;
    ct_project_host host;
    const ct_import_chain *chain; // the .tune files that have led to this input, or NULL
    ct_import_work *work;         // theirs, or NULL
} ct_import_options;

// Whether the file's kind says nothing of its rate.
bool ct_import_takes_region(const char *file);
// Whether two names are spellings of one path.
bool ct_is_same_path(const char *a, const char *b);

// `file` names the input in messages, and its ending tells kinds apart that have the same signature.
bool ct_import(ct_soundtrack *soundtrack, const char *file, GBytes *content, const ct_import_options *options,
               ct_diags *diags);
