// Keeps the newest good edition of some inputs. Each save starts a turn of work on another thread: a draft of
// the song that is playing, the whole edition, and then its weights. Results arrive in the main loop.
#pragma once

#include "studio/edition.h"
#include "studio/watcher.h"

#include <jansson.h>

typedef enum { CT_BUILDING, CT_BUILT, CT_BROKEN } ct_project_state;

typedef struct {
    const ct_compiler *compiler;
    bool watches, has_charts;
    void (*on_news)(void *context); // something below has changed
    void *context;
} ct_project_setup;

typedef struct {
    ct_project_setup setup;
    ct_inputs inputs;
    int song; // that the caller is playing, and would have drafted; or CT_NO_SONG

    ct_project_state state;
    ct_diags messages;          // of the last turn that came to an end
    GPtrArray *files;           // the paths that it needed
    ct_studio_build *edition;   // NULL until there is one; it outlasts errors, and other inputs
    ct_studio_build *last_good; // the last whole edition, which is that one unless a draft is playing
    GBytes *description;        // as JSON, of the last whole edition
    json_t *weights;            // likewise, or NULL until they are known
    int serial;                 // counts the descriptions
    int opening;                // counts the calls to ct_project_open
    int edition_opening;        // which of them the edition belongs to

    int turn;
    double build_seconds; // the longest since it was opened
    ct_file_watcher watcher;
    GThreadPool *workers;
} ct_project;

void ct_project_init(ct_project *project, ct_project_setup setup);
// Waits for the work that is under way.
void ct_project_clear(ct_project *project);

void ct_project_open(ct_project *project, const ct_inputs *inputs);
void ct_project_rebuild(ct_project *project);
