// Keeps the newest good build of some inputs, and builds them again whenever one of their files is saved.
#pragma once

#include "studio/build.h"

#include <gio/gio.h>

typedef enum { CT_BUILDING, CT_BUILT, CT_BROKEN } ct_project_state;

typedef struct {
    const ct_compiler *compiler;
    bool watches;                     // its files
    bool has_charts;                  // so it is built as a game's folder, described and weighed
    void (*on_update)(void *context); // called in the main loop whenever the project has changed
    void *context;
} ct_project_setup;

typedef struct {
    ct_project_setup setup;
    ct_inputs inputs;
    int song, frame; // that the caller is playing; the first may be CT_NO_SONG

    ct_project_state state;
    ct_diags messages;          // of the last build that came to an end
    GPtrArray *files;           // the paths that the last import needed
    ct_studio_build *built;     // the build to play, or NULL; errors and new inputs leave the old one here
    ct_studio_build *last_good; // the last whole build, which is the same unless a draft is playing
    json_t *sizes;              // of that build, or NULL until they are measured
    int serial;                 // counts the whole builds
    int generation;             // counts the calls to ct_project_open
    int built_generation;       // the one that the build to play belongs to

    GCancellable *cancellable; // of the newest job
    ct_source *source;         // of that job, while drafts of it are wanted; else NULL
    bool is_drafting;
    double build_seconds; // the longest that a whole build of these inputs has taken
    GHashTable *monitors; // of its files, by path; NULL until there are any
    guint timer;          // that will start the next build, or 0
    GThreadPool *quick_workers, *slow_workers;
} ct_project;

void ct_project_init(ct_project *project, ct_project_setup setup);
// Waits for the work that is under way.
void ct_project_clear(ct_project *project);

void ct_project_open(ct_project *project, const ct_inputs *inputs);
void ct_project_rebuild(ct_project *project);
// Tells the project what is being played, so that during a slow build it can keep a draft of that ready.
void ct_project_follow(ct_project *project, int song, int frame);

// watcher.c. Watches the project's files from now on, and no others. A file that was not watched before
// counts as saved if it has changed since `read_at`, a time from g_get_real_time.
void ct_project_watch(ct_project *project, gint64 read_at);
