// Adds what an input file holds to a soundtrack, whatever its format. The library opens no file but a
// recording: the caller passes the content, and a *host* loads the files that a project imports.
#pragma once

#include "song/soundtrack.h"

// The limits on time are divided by this. The fuzzer raises it, so that it tries more files and reaches those
// limits too.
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

struct ct_exporter;
struct ct_export;
struct ct_file_format;
struct ct_input;

// What an import needs of its caller. The first two functions are for a .tune, and each sets `*problem`, for
// the caller to free, if it fails.
typedef struct {
    GBytes *(*load)(void *context, const char *path, char **problem);
    // Returns whether there is such an option. May be NULL.
    bool (*set_option)(void *context, const char *name, const char *value, char **problem);
    void *context;
    // These are for files that a tracker must export (exporter.h), and are NULL if no tracker may be run. The
    // first returns a text that tells this copy of the tracker from any other, for the caller to free. Both
    // return NULL after an error.
    char *(*find_exporter)(void *context, const struct ct_exporter *exporter, ct_diags *diags);
    GBytes *(*export)(void *context, const struct ct_export *export, ct_diags *diags);
} ct_project_host;

// A hook that the host calls before it reads any file. It may return content to use in place of the file's,
// or set `*problem` to forbid reading it. If it does neither, the file is read as usual.
typedef struct {
    GBytes *(*ask)(void *context, const char *path, char **problem);
    void *context;
} ct_gate;

// A hook that reads each file in place of ct_read_as (format.h), as the studio does to keep its imports.
typedef struct {
    bool (*read)(void *context, const struct ct_file_format *format, const struct ct_input *input); // or NULL
    void *context;
} ct_read_hook;

typedef struct {
    const char *file; // as it was typed
    ct_region region;
} ct_file_region;

typedef struct ct_import_chain ct_import_chain;

// The work that has gone into one input and all the files that it imports, so that limits hold for their sum.
typedef struct {
    int imports;
    int64_t bytes;          // unzipped; recordings do not count, since their length does
    int64_t ticks;          // played; each statement of a score counts as one too
    int64_t endless_cycles; // spent on NSF tracks whose search for a loop was given up
} ct_import_work;

typedef struct {
    int track; // counted from 1; 0 for all
    ct_engine engine;
    // For files that do not say which region they are for.
    ct_region region;
    bool region_is_own;         // it was given for the inputs; if not, it is the build's
    GArray *file_regions;       // of ct_file_region, which override it for single files; may be NULL
    const char *drop_expansion; // the chips to leave out (dropping.h), or NULL
    int speed, tempo;           // that a project gives a module in place of its own; else 0
    bool as_effects;
    // These two are for a project that chooses the loop or the stretch itself.
    bool plays_once;       // a track ends after its first pass
    double wanted_seconds; // if not 0, a track is played for this long instead of being searched for a loop
    bool with_keys;        // also make an effect of each sample that FamiTone2 would number
    ct_progress progress;
    ct_project_host host;
    ct_read_hook hook;
    const ct_import_chain *chain; // the .tune files that import this input, or NULL
    ct_import_work *work;         // shared with those files, or NULL
} ct_import_options;

// Whether the file's format leaves its region to the user.
bool ct_import_takes_region(const char *file);

// `file` names the input in messages, and its suffix tells the formats that have no signature.
bool ct_import(ct_soundtrack *soundtrack, const char *file, GBytes *content, const ct_import_options *options,
               ct_diags *diags);
