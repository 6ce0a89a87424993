#include "studio/routes.h"

#include "base/temporary.h"
#include "studio/files.h"

#include <glib/gstdio.h>

static const char POLICY[] = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'";

const char *ct_parameter(ct_request request, const char *name) {
    const char *value = request.query ? g_hash_table_lookup(request.query, name) : NULL;
    return value ? value : "";
}

GBytes *ct_request_body(ct_request request) {
    return soup_message_body_flatten(soup_server_message_get_request_body(request.message));
}

void ct_reply(SoupServerMessage *message, const char *type, GBytes *body) {
    SoupMessageHeaders *headers = soup_server_message_get_response_headers(message);
    soup_message_headers_replace(headers, "Content-Type", type);
    soup_message_headers_replace(headers, "Content-Security-Policy", POLICY);
    soup_message_headers_replace(headers, "Cross-Origin-Resource-Policy", "same-origin");
    soup_message_headers_replace(headers, "X-Content-Type-Options", "nosniff");
    soup_message_headers_replace(headers, "Cache-Control", "no-store");
    if (g_bytes_get_size(body))
        soup_message_body_append_bytes(soup_server_message_get_response_body(message), body);
    soup_server_message_set_status(message, SOUP_STATUS_OK, NULL);
}

void ct_refuse(SoupServerMessage *message, guint status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GBytes) body = g_bytes_new_take(text, strlen(text));
    ct_reply(message, "text/plain; charset=utf-8", body);
    soup_server_message_set_status(message, status, NULL);
}

char *ct_server_make_folder(ct_server *server) {
    char *folder = g_strdup_printf("%s/%d", server->scratch, ++server->folders);
    g_mkdir(folder, 0700);
    return folder;
}

static void serve_description(ct_request request) {
    g_autofree char *serial = g_strdup_printf("%d", request.server->project.serial);
    soup_message_headers_replace(soup_server_message_get_response_headers(request.message), "ETag", serial);
    if (request.server->project.description)
        ct_reply(request.message, "application/json", request.server->project.description);
    else
        ct_refuse(request.message, SOUP_STATUS_NOT_FOUND, "nothing has been built yet");
}

static void serve_page(SoupServerMessage *message, const char *path) {
    const char *name = path[1] ? path + 1 : "studio.html";
    g_autofree char *resource = g_strconcat("/web/", name, NULL);
    g_autoptr(GBytes) content = ct_is_plain_name(name) ? ct_embedded_bytes(resource) : NULL;
    const char *type = g_str_has_suffix(name, ".js")    ? "text/javascript; charset=utf-8"
                       : g_str_has_suffix(name, ".css") ? "text/css; charset=utf-8"
                                                        : "text/html; charset=utf-8";
    if (content)
        ct_reply(message, type, content);
    else
        ct_refuse(message, SOUP_STATUS_NOT_FOUND, "the studio has no such page");
}

typedef struct {
    const char *method, *path;
    void (*serve)(ct_request request);
    goffset most_bytes;
} route;

static const route *find_route(SoupServerMessage *message, const char *path) {
    static const route routes[] = {{"GET", "/build", serve_description, 0},
                                   {"GET", "/score", ct_serve_score, 0},
                                   {"PUT", "/score", ct_serve_save, CT_MOST_SCORE_BYTES},
                                   {"POST", "/open", ct_serve_open, 0},
                                   {"POST", "/drop", ct_serve_drop, CT_MOST_DROPPED_BYTES},
                                   {"POST", "/download", ct_serve_download, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(routes[i].path, path) &&
            g_str_equal(routes[i].method, soup_server_message_get_method(message)))
            return &routes[i];
    return NULL;
}

static void serve(SoupServer *soup, SoupServerMessage *message, const char *path, GHashTable *query,
                  void *server) {
    (void)soup;
    const route *found = find_route(message, path);
    if (found)
        found->serve((ct_request){server, message, query});
    else if (g_str_equal(soup_server_message_get_method(message), "GET") && *path == '/')
        serve_page(message, path);
    else
        ct_refuse(message, SOUP_STATUS_METHOD_NOT_ALLOWED, "the studio does not take this request");
}

// Another site can point a name of its own at this machine, or have the browser send a request here. The
// browser then says so in one of these two headers.
static bool is_own(const ct_server *server, SoupMessageHeaders *headers) {
    const char *host = soup_message_headers_get_one(headers, "Host"),
               *origin = soup_message_headers_get_one(headers, "Origin");
    g_autofree char *port = server->port == 80 ? g_strdup("") : g_strdup_printf(":%d", server->port),
                    *by_number = g_strconcat("127.0.0.1", port, NULL),
                    *by_name = g_strconcat("localhost", port, NULL),
                    *own_origin = g_strconcat("http://", host, NULL);
    return host && (g_str_equal(host, by_number) || g_ascii_strcasecmp(host, by_name) == 0) &&
           (!origin || g_str_equal(origin, own_origin));
}

// Sees each request before its body, which is thrown away if the request is refused.
static void guard(SoupServer *soup, SoupServerMessage *message, const char *path, GHashTable *query,
                  void *server) {
    (void)soup, (void)query;
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    const route *found = find_route(message, path);
    goffset most_bytes = found ? found->most_bytes : 0;
    if (!is_own(server, headers))
        ct_refuse(message, SOUP_STATUS_FORBIDDEN,
                  "the studio answers only its own page, at http://127.0.0.1:%d/",
                  ((ct_server *)server)->port);
    else if (soup_message_headers_get_encoding(headers) == SOUP_ENCODING_CHUNKED)
        ct_refuse(message, SOUP_STATUS_LENGTH_REQUIRED, "the request must give its length");
    else if (soup_message_headers_get_content_length(headers) > most_bytes)
        ct_refuse(message, SOUP_STATUS_REQUEST_ENTITY_TOO_LARGE,
                  "this is more than the %d MB that the page takes; name the files on the command line",
                  (int)(most_bytes >> 20));
    else
        return;
    soup_message_body_set_accumulate(soup_server_message_get_request_body(message), false);
}

static void on_socket(SoupServer *soup, SoupServerMessage *message, const char *path,
                      SoupWebsocketConnection *connection, void *server) {
    (void)soup, (void)message, (void)path;
    ct_accept_listener(server, connection);
}

static bool listen_on(ct_server *server, int port, GError **error) {
    soup_server_add_handler(server->soup, NULL, serve, server, NULL);
    soup_server_add_early_handler(server->soup, NULL, guard, server, NULL);
    soup_server_add_websocket_handler(server->soup, "/socket", NULL, NULL, on_socket, server, NULL);
    soup_server_add_early_handler(server->soup, "/socket", guard, server, NULL);
    if (!soup_server_listen_local(server->soup, port, SOUP_SERVER_LISTEN_IPV4_ONLY, error))
        return false;
    GSList *addresses = soup_server_get_uris(server->soup);
    server->port = g_uri_get_port(addresses->data);
    g_slist_free_full(addresses, (GDestroyNotify)g_uri_unref);
    return true;
}

ct_server *ct_server_start(const ct_compiler *compiler, const ct_inputs *inputs, int port, GError **error) {
    g_autoptr(ct_server) server = g_new0(ct_server, 1);
    *server = (ct_server){soup_server_new(NULL, NULL), .own = ct_inputs_copy(inputs),
                          .listeners = g_ptr_array_new_with_free_func(ct_free_listener),
                          .closing = g_cancellable_new()};
    ct_project_init(&server->project, (ct_project_setup){compiler, true, true, ct_tell_listeners, server});
    if (!listen_on(server, port, error) ||
        !(server->scratch = ct_temporary_folder("cartune-studio-XXXXXX", error)) ||
        !ct_server_open(server, *inputs->songs || inputs->effects ? "own" : ct_nes_target.name, error))
        return NULL;
    return g_steal_pointer(&server);
}

int ct_server_port(const ct_server *server) {
    return server->port;
}

void ct_server_free(ct_server *server) {
    g_cancellable_cancel(server->closing);
    g_ptr_array_set_size(server->listeners, 0);
    soup_server_disconnect(server->soup);
    while (server->downloads)
        g_main_context_iteration(NULL, true);
    ct_project_clear(&server->project);
    if (server->scratch)
        ct_temporary_remove(server->scratch);
    g_ptr_array_unref(server->listeners);
    g_object_unref(server->soup);
    g_object_unref(server->closing);
    ct_inputs_clear(&server->own);
    g_strfreev(server->saved);
    g_free(server->scratch);
    g_free(server);
}
