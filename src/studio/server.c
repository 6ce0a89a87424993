// The studio's HTTP server. It serves the page from the files that are built into the program, and passes
// other requests to the handlers in its table of routes. Before that, it refuses any request that is too
// large or that comes from another site.
#include "studio/server.h"

#include "base/embedded.h"
#include "base/system.h"
#include "base/temporary.h"

#include <glib/gstdio.h>

static const char POLICY[] = "default-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'";

const char *ct_parameter(ct_request request, const char *name) {
    const char *value = request.query ? g_hash_table_lookup(request.query, name) : NULL;
    return value ? value : "";
}

GBytes *ct_request_body(ct_request request) {
    return soup_message_body_flatten(soup_server_message_get_request_body(request.message));
}

void ct_set_header(SoupServerMessage *message, const char *name, const char *value) {
    soup_message_headers_replace(soup_server_message_get_response_headers(message), name, value);
}

void ct_reply(SoupServerMessage *message, const char *type, GBytes *body) {
    ct_set_header(message, "Content-Type", type);
    ct_set_header(message, "Content-Security-Policy", POLICY);
    ct_set_header(message, "Cross-Origin-Resource-Policy", "same-origin");
    ct_set_header(message, "X-Content-Type-Options", "nosniff");
    ct_set_header(message, "Cache-Control", "no-store");
    if (g_bytes_get_size(body))
        soup_message_body_append_bytes(soup_server_message_get_response_body(message), body);
    soup_server_message_set_status(message, SOUP_STATUS_OK, NULL);
}

bool ct_refuse(SoupServerMessage *message, guint status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GBytes) body = g_bytes_new_take(text, strlen(text));
    ct_reply(message, "text/plain; charset=utf-8", body);
    soup_server_message_set_status(message, status, NULL);
    return false;
}

void ct_pause_request(ct_request request) {
    request.server->paused++;
    soup_server_message_pause(g_object_ref(request.message));
    if (request.query)
        g_hash_table_ref(request.query);
}

void ct_resume_request(ct_request request) {
    if (!g_cancellable_is_cancelled(request.server->closing))
        soup_server_message_unpause(request.message);
    g_object_unref(request.message);
    g_clear_pointer(&request.query, g_hash_table_unref);
    request.server->paused--;
}

void ct_run_in_thread(GTaskThreadFunc work, GAsyncReadyCallback done, void *context) {
    g_autoptr(GTask) task = g_task_new(NULL, NULL, done, context);
    g_task_set_task_data(task, context, NULL);
    g_task_run_in_thread(task, work);
}

typedef struct {
    ct_request request;
    void (*work)(void *context);
    void (*finish)(ct_request request, void *context);
    void *context;
} paused_request;

static void work_on_request(GTask *task, void *object, void *pointer, GCancellable *cancellable) {
    (void)object, (void)cancellable;
    const paused_request *p = pointer;
    p->work(p->context);
    g_task_return_boolean(task, true);
}

static void finish_request(G_GNUC_UNUSED GObject *object, G_GNUC_UNUSED GAsyncResult *result, void *pointer) {
    g_autofree paused_request *p = pointer;
    p->finish(p->request, p->context);
    ct_resume_request(p->request);
}

void ct_serve_in_thread(ct_request request, void (*work)(void *context),
                        void (*finish)(ct_request request, void *context), void *context) {
    ct_pause_request(request);
    paused_request p = {request, work, finish, context};
    ct_run_in_thread(work_on_request, finish_request, g_memdup2(&p, sizeof p));
}

char *ct_server_make_folder(ct_server *server) {
    char *folder = g_strdup_printf("%s" G_DIR_SEPARATOR_S "%d", server->scratch, ++server->folders);
    g_mkdir(folder, 0700);
    return folder;
}

bool ct_is_plain_name(const char *name) {
    return name && *name && *name != '.' && !strpbrk(name, "/\\") && g_utf8_validate(name, -1, NULL) &&
           ct_is_ordinary_name(name);
}

static void serve_build(ct_request request) {
    const ct_project *project = &request.server->project;
    g_autofree char *serial = g_strdup_printf("%d", project->serial);
    ct_set_header(request.message, "ETag", serial);
    if (project->last_good)
        ct_reply(request.message, "application/json", project->last_good->description);
    else
        ct_refuse(request.message, SOUP_STATUS_NOT_FOUND, "nothing has been built yet");
}

static void serve_web_file(SoupServerMessage *message, const char *path) {
    const char *name = g_str_equal(path, "/") ? "studio.html" : path + 1;
    g_autofree char *resource = g_strconcat("/web/", name, NULL);
    g_autoptr(GBytes) content = ct_is_plain_name(name) ? ct_embedded_bytes(resource) : NULL;
    if (!content)
        ct_refuse(message, SOUP_STATUS_NOT_FOUND, "the studio has no such page");
    else if (g_str_has_suffix(name, ".js"))
        ct_reply(message, "text/javascript; charset=utf-8", content);
    else if (g_str_has_suffix(name, ".css"))
        ct_reply(message, "text/css; charset=utf-8", content);
    else
        ct_reply(message, "text/html; charset=utf-8", content);
}

typedef struct {
    const char *method, *path;
    void (*serve)(ct_request request); // if it neither replies nor refuses, the status is "No Content"
    goffset most_bytes;                // of the request's body
} route;

static const route *find_route(SoupServerMessage *message, const char *path) {
    static const route routes[] = {
        {"GET", "/setup", ct_serve_setup, 0},       {"GET", "/build", serve_build, 0},
        {"GET", "/score", ct_serve_score, 0},       {"PUT", "/score", ct_serve_save, CT_MOST_SCORE_BYTES},
        {"POST", "/open", ct_serve_open, 0},        {"POST", "/drop", ct_serve_drop, CT_MOST_DROPPED_BYTES},
        {"POST", "/download", ct_serve_download, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(routes[i].path, path) &&
            g_str_equal(routes[i].method, soup_server_message_get_method(message)))
            return &routes[i];
    return NULL;
}

static void serve(G_GNUC_UNUSED SoupServer *soup, SoupServerMessage *message, const char *path,
                  GHashTable *query, void *server) {
    const route *found = find_route(message, path);
    soup_server_message_set_status(message, SOUP_STATUS_NO_CONTENT, NULL);
    if (found)
        found->serve((ct_request){server, message, query});
    else if (g_str_equal(soup_server_message_get_method(message), "GET") && *path == '/')
        serve_web_file(message, path);
    else
        ct_refuse(message, SOUP_STATUS_METHOD_NOT_ALLOWED, "the studio does not take this request");
}

// Another site can point a name of its own at this machine, which then shows in Host; or it can have the
// browser send a request here, which shows in Origin.
static bool is_from_own_page(const ct_server *server, SoupMessageHeaders *headers) {
    const char *host = soup_message_headers_get_one(headers, "Host");
    const char *origin = soup_message_headers_get_one(headers, "Origin");
    g_autofree char *port = server->port == 80 ? g_strdup("") : g_strdup_printf(":%d", server->port);
    g_autofree char *by_number = g_strconcat("127.0.0.1", port, NULL);
    g_autofree char *by_name = g_strconcat("localhost", port, NULL);
    g_autofree char *own_origin = g_strconcat("http://", host, NULL);
    return host && (g_str_equal(host, by_number) || g_ascii_strcasecmp(host, by_name) == 0) &&
           (!origin || g_str_equal(origin, own_origin));
}

// Sees each request before its body, which is thrown away if the request is refused.
static void guard(G_GNUC_UNUSED SoupServer *soup, SoupServerMessage *message, const char *path,
                  G_GNUC_UNUSED GHashTable *query, void *server) {
    SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
    const route *found = find_route(message, path);
    goffset most_bytes = found ? found->most_bytes : 0;
    // libsoup 3.2 never closes a connection that is kept alive and that the client then closes. Opening
    // another costs next to nothing here, and a WebSocket's answer replaces this header.
    ct_set_header(message, "Connection", "close");
    if (!is_from_own_page(server, headers))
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

static bool listen_on(ct_server *server, int port, GError **error) {
    soup_server_add_handler(server->soup, NULL, serve, server, NULL);
    soup_server_add_early_handler(server->soup, NULL, guard, server, NULL);
    soup_server_add_websocket_handler(server->soup, "/socket", NULL, NULL, ct_accept_client, server, NULL);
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
    *server = (ct_server){
        soup_server_new(NULL, NULL), .own = ct_inputs_copy(inputs), .examples = g_key_file_new(),
        .clients = g_ptr_array_new_with_free_func(ct_free_client), .closing = g_cancellable_new()};
    ct_project_init(&server->project, (ct_project_setup){compiler, .watches = true, .has_charts = true,
                                                         ct_update_clients, server});
    g_autoptr(GBytes) list = ct_embedded_bytes("/examples/studio.ini");
    if (!g_key_file_load_from_bytes(server->examples, list, G_KEY_FILE_NONE, error) ||
        !listen_on(server, port, error))
        return NULL;
    server->scratch = ct_temporary_folder("cartune-studio-XXXXXX", error);
    g_autofree char *first_example = g_key_file_get_start_group(server->examples);
    if (!server->scratch || !ct_server_open(server, ct_first_input(inputs) ? "own" : first_example, error))
        return NULL;
    return g_steal_pointer(&server);
}

void ct_server_free(ct_server *server) {
    g_cancellable_cancel(server->closing);
    g_ptr_array_set_size(server->clients, 0);
    soup_server_disconnect(server->soup);
    while (server->paused)
        g_main_context_iteration(NULL, true);
    ct_project_clear(&server->project);
    if (server->scratch)
        ct_temporary_remove(server->scratch);
    g_ptr_array_unref(server->clients);
    g_object_unref(server->soup);
    g_object_unref(server->closing);
    g_key_file_unref(server->examples);
    ct_inputs_clear(&server->own);
    g_strfreev(server->saved);
    g_free(server->scratch);
    g_free(server);
}
