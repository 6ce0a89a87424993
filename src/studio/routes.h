// What the server's files share.
#pragma once

#include "studio/project.h"
#include "studio/server.h"

#include <libsoup/soup.h>

enum { CT_MOST_DROPPED_BYTES = 64 << 20, CT_MOST_SCORE_BYTES = 4 << 20, CT_MOST_MESSAGE_BYTES = 256 << 10 };

struct ct_server {
    SoupServer *soup;
    int port;
    ct_project project;
    ct_inputs own;      // the command line's inputs, with the files that have been saved since
    char **saved;       // those files
    const char *opened; // "own", "dropped", or an example's target
    char *scratch;      // a private folder for examples, dropped files and downloads
    int folders;        // that have been made in it
    int downloads;      // that are being made
    GPtrArray *listeners;
    GCancellable *closing;
};

typedef struct {
    ct_server *server;
    SoupServerMessage *message;
    GHashTable *query; // may be NULL
} ct_request;

// server.c. The first returns "" for what is not given.
const char *ct_parameter(ct_request request, const char *name);
GBytes *ct_request_body(ct_request request);
void ct_reply(SoupServerMessage *message, const char *type, GBytes *body);
G_GNUC_PRINTF(3, 4) void ct_refuse(SoupServerMessage *message, guint status, const char *format, ...);
// Returns a new folder within the scratch folder.
char *ct_server_make_folder(ct_server *server);

// socket.c
void ct_accept_listener(ct_server *server, SoupWebsocketConnection *connection);
void ct_free_listener(void *pointer);
void ct_tell_listeners(void *server);

// open.c. `name` is an example's target, or "own".
bool ct_server_open(ct_server *server, const char *name, GError **error);
void ct_serve_open(ct_request request);
void ct_serve_drop(ct_request request);

// scores.c
void ct_serve_score(ct_request request);
void ct_serve_save(ct_request request);
json_t *ct_list_scores(const ct_server *server);

// download.c
void ct_serve_download(ct_request request);
json_t *ct_list_downloads(const ct_server *server);
