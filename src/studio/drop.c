// Opens files that are dropped on the page. They are copied to a folder of their own, and can read nothing
// outside it. The page has laid them out (web/drop.js): each field of its form is a file, whose name is a
// role and a path, such as "input/game/game.tune", escaped as in an address.
#include "studio/server.h"

#include "base/cache.h"
#include "base/temporary.h"

static const char INPUT[] = "input", NOTE[] = "Your project stays open.";

typedef struct {
    const ct_compiler *compiler;
    GBytes *body;
    SoupMessageHeaders *headers;
    bool must_import; // or else the user's own project would give way to files that are not music
    ct_inputs inputs;
    char **left_out; // the inputs that are no kind of music, or NULL
    char *refusal;   // or NULL
} drop;

static bool refuse(drop *d, const char *reason) {
    d->refusal = g_strconcat("cannot take the files: ", reason, NULL);
    return false;
}

// A file of any other role is only there to be imported.
static bool write_part(drop *d, SoupMessageHeaders *headers, GBytes *content) {
    g_autoptr(GHashTable) fields = NULL;
    soup_message_headers_get_content_disposition(headers, NULL, &fields);
    g_autofree char *name = fields ? g_uri_unescape_string(g_hash_table_lookup(fields, "name"), NULL) : NULL;
    g_auto(GStrv) names = g_strsplit(name ? name : "", "/", -1);
    bool is_plain = g_strv_length(names) > 1;
    for (char **each = names; *each; each++)
        is_plain &= ct_is_plain_name(*each);
    if (!is_plain)
        return refuse(d, "a name starts with a dot, or is one that no file can have; rename it");
    g_autofree char *within = g_build_filenamev(names + 1),
                    *path = g_build_filename(d->inputs.folder, within, NULL),
                    *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!ct_write_new_file(path, content, &error))
        return refuse(d, error->message);
    if (g_str_equal(*names, INPUT))
        ct_strv_append(ct_format_of(path, ct_reader_of(content)) ? &d->inputs.songs : &d->left_out, path);
    return true;
}

static bool write_files(drop *d) {
    g_autoptr(SoupMultipart) form = soup_multipart_new_from_message(d->headers, d->body);
    int count = form ? soup_multipart_get_length(form) : 0;
    for (int part = 0; part < count && count <= CT_MOST_DROPPED_FILES; part++) {
        SoupMessageHeaders *headers = NULL;
        GBytes *content = NULL;
        soup_multipart_get_part(form, part, &headers, &content);
        if (!write_part(d, headers, content))
            return false;
    }
    // With no music at all, importing the other files will say what cartune takes.
    if (!d->inputs.songs)
        d->inputs.songs = g_steal_pointer(&d->left_out);
    return d->inputs.songs || refuse(d, "there are none, or too many; drop a few");
}

static void check_drop(void *context) {
    drop *d = context;
    if (!write_files(d) || !d->must_import)
        return;
    g_autofree char *errors = NULL;
    g_autoptr(ct_source) source =
        ct_try_import(d->compiler, &d->inputs, CT_OUTPUT_AUDIO, (ct_unsaved){0}, &errors);
    if (!source)
        d->refusal = g_strconcat(errors, NOTE, NULL);
}

static void finish_drop(ct_request request, void *context) {
    g_autofree drop *d = context;
    if (d->refusal) {
        ct_refuse(request.message,
                  d->inputs.songs ? SOUP_STATUS_UNPROCESSABLE_ENTITY : SOUP_STATUS_BAD_REQUEST, "%s",
                  d->refusal);
        ct_remove_tree(d->inputs.folder);
    } else if (!g_cancellable_is_cancelled(request.server->closing)) {
        json_t *names = json_array();
        for (char **path = d->left_out; path && *path; path++)
            json_array_append_new(names, json_string(strrchr(*path, G_DIR_SEPARATOR) + 1));
        g_autoptr(GBytes) left_out = ct_json_bytes(names);
        ct_reply(request.message, "application/json", left_out);
        ct_server_open_inputs(request.server, "dropped", &d->inputs);
    }
    g_bytes_unref(d->body);
    soup_message_headers_unref(d->headers);
    ct_inputs_clear(&d->inputs);
    g_strfreev(d->left_out);
    g_free(d->refusal);
}

void ct_serve_drop(ct_request request) {
    const ct_project *project = &request.server->project;
    drop d = {project->setup.compiler, ct_request_body(request),
              soup_message_headers_ref(soup_server_message_get_request_headers(request.message)),
              !project->inputs.folder, .inputs.folder = ct_server_make_folder(request.server)};
    ct_serve_in_thread(request, check_drop, finish_drop, g_memdup2(&d, sizeof d));
}
