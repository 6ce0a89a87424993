// The studio's server, and what its own files share. It answers only this machine, and only its own page.
#pragma once

#include "studio/describe.h"
#include "studio/player.h"
#include "studio/project.h"

#include <libsoup/soup.h>

enum { CT_MOST_DROPPED_FILES = 256, CT_MOST_DROPPED_BYTES = 64 << 20, CT_MOST_SCORE_BYTES = 4 << 20 };

typedef struct {
    SoupServer *soup;
    int port;
    ct_project project;
    ct_inputs own;        // the command line's inputs, with the new scores that have been saved since
    char **saved;         // those scores
    GKeyFile *examples;   // examples/studio.ini
    const char *opened;   // "own", "dropped", or an example's name
    char *scratch;        // a private folder for examples, dropped files and downloads
    int folders;          // that have been made in it
    int paused;           // requests that wait for another thread or process
    GPtrArray *clients;   // one for each open page
    const void *listener; // the client that has last chosen what to play, or NULL
    GCancellable *closing;
} ct_server;

// Port 0 takes any that is free. Without inputs it opens the examples. Returns NULL on failure.
ct_server *ct_server_start(const ct_compiler *compiler, const ct_inputs *inputs, int port, GError **error);
void ct_server_free(ct_server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_server, ct_server_free)

typedef struct {
    ct_server *server;
    SoupServerMessage *message;
    GHashTable *query; // may be NULL
} ct_request;

// ---- server.c ----

// Returns "" if the query lacks it.
const char *ct_parameter(ct_request request, const char *name);
GBytes *ct_request_body(ct_request request);
void ct_set_header(SoupServerMessage *message, const char *name, const char *value);
void ct_reply(SoupServerMessage *message, const char *type, GBytes *body);
// Returns false, as ct_error does.
G_GNUC_PRINTF(3, 4) bool ct_refuse(SoupServerMessage *message, guint status, const char *format, ...);
// Holds a request back after its handler has returned, and then sends the reply that has been made.
void ct_pause_request(ct_request request);
void ct_resume_request(ct_request request);
// Calls `work` on another thread, and then `done` in the main loop. Both get `context`.
void ct_run_in_thread(GTaskThreadFunc work, GAsyncReadyCallback done, void *context);
// Likewise for a request, whose reply waits until `finish` has made it.
void ct_serve_in_thread(ct_request request, void (*work)(void *context),
                        void (*finish)(ct_request request, void *context), void *context);
// Returns the path of a new folder within the scratch folder.
char *ct_server_make_folder(ct_server *server);
// Whether a file's name leads to no other folder, and is not hidden.
bool ct_is_plain_name(const char *name);

// ---- socket.c ----

void ct_accept_client(SoupServer *soup, SoupServerMessage *message, const char *path,
                      SoupWebsocketConnection *connection, void *context);
void ct_free_client(void *pointer);
// Gives every page the project's newest build and status.
void ct_update_clients(void *server);

// ---- open.c ----

// `name` is an example's, or "own".
bool ct_server_open(ct_server *server, const char *name, GError **error);
void ct_server_open_inputs(ct_server *server, const char *name, const ct_inputs *inputs);
// Fails if the file is there already.
bool ct_write_new_file(const char *path, GBytes *content, GError **error);
void ct_serve_setup(ct_request request);
void ct_serve_open(ct_request request);
// As ct_source_prepare, but after an error it sets `*errors` to a text, for the caller to free.
ct_source *ct_try_import(const ct_compiler *compiler, const ct_inputs *inputs, ct_output_kind output,
                         ct_unsaved unsaved, char **errors);

// ---- drop.c ----

void ct_serve_drop(ct_request request);

// ---- scores.c and save.c ----

void ct_serve_score(ct_request request);
void ct_serve_save(ct_request request);
json_t *ct_list_scores(const ct_project *project);
// Returns the path of the score that the page knows by this name, or NULL.
const char *ct_find_score(const ct_project *project, const char *name);
// The caller frees it.
char *ct_score_version(GBytes *content);

// ---- download.c ----

void ct_serve_download(ct_request request);
// An object with a label for the ending of each output that the project can be made into.
json_t *ct_list_downloads(const ct_project *project);
