// Opens the command line's files, an example, or files that are dropped on the page. The last two are copied
// to a folder of their own, and can read nothing outside it.
#include "studio/server.h"

#include "base/embedded.h"
#include "base/temporary.h"

#include <glib/gstdio.h>

enum { MOST_DROPPED_FILES = 256 };

// What the page needs before any build: the chips, the examples, and the console of a score that names none.
void ct_serve_setup(ct_request request) {
    GKeyFile *list = request.server->examples;
    g_auto(GStrv) names = g_key_file_get_groups(list, NULL);
    json_t *examples = json_array();
    for (char **name = names; *name; name++) {
        size_t count = 0;
        g_autofree char *title = g_key_file_get_string(list, *name, "title", NULL);
        g_auto(GStrv) inputs = g_key_file_get_string_list(list, *name, "inputs", &count, NULL);
        json_array_append_new(
            examples, json_pack("{ss ss ss}", "name", *name, "title", title, "score", inputs[count - 1]));
    }
    g_autoptr(GBytes) setup = ct_json_bytes(json_pack("{so so ss}", "chips", ct_describe_chips(), "examples",
                                                      examples, "usual_console", CT_TARGETS[0]->name));
    ct_reply(request.message, "application/json", setup);
}

static void open_inputs(ct_server *server, const char *name, const ct_inputs *inputs) {
    server->opened = g_intern_string(name);
    server->project.song = CT_NO_SONG;
    ct_project_open(&server->project, inputs);
}

// Fails if the file is there already.
static bool write_new_file(const char *path, GBytes *content, GError **error) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileOutputStream) out = g_file_create(file, G_FILE_CREATE_PRIVATE, NULL, error);
    return out && g_output_stream_write_all(G_OUTPUT_STREAM(out), g_bytes_get_data(content, NULL),
                                            g_bytes_get_size(content), NULL, NULL, error);
}

// Copies a folder of embedded files, whose path ends with a slash, to the disk.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the program's own folders
static bool copy_embedded(const char *path, const char *folder, GError **error) {
    g_auto(GStrv) names = ct_embedded_names(path, error);
    g_mkdir(folder, 0700);
    bool is_fine = names != NULL;
    for (char **name = names; is_fine && *name; name++) {
        g_autofree char *from = g_strconcat(path, *name, NULL), *to = g_build_filename(folder, *name, NULL);
        g_autoptr(GBytes) content = g_str_has_suffix(from, "/") ? NULL : ct_embedded_bytes(from);
        is_fine = content ? write_new_file(to, content, error) : copy_embedded(from, to, error);
    }
    return is_fine;
}

// Runs cartune in the example's folder, if the example asks for that.
static bool prepare_example(const ct_server *server, const char *name, const char *folder, GError **error) {
    g_auto(GStrv) own = g_key_file_get_string_list(server->examples, name, "prepare", NULL, NULL);
    if (!own)
        return true;
    g_auto(GStrv) arguments = NULL;
    ct_strv_append(&arguments, server->project.setup.compiler->program);
    for (char **argument = own; *argument; argument++)
        ct_strv_append(&arguments, *argument);
    int status = 0;
    return g_spawn_sync(folder, arguments, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL, &status,
                        error) &&
           g_spawn_check_wait_status(status, error);
}

bool ct_server_open(ct_server *server, const char *name, GError **error) {
    if (g_str_equal(name, "own") && ct_first_input(&server->own)) {
        open_inputs(server, name, &server->own);
        return true;
    }
    g_auto(GStrv) files = g_key_file_get_string_list(server->examples, name, "inputs", NULL, NULL);
    if (!files) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no such example");
        return false;
    }
    g_auto(ct_inputs) inputs = {.folder = ct_server_make_folder(server)};
    for (char **file = files; *file; file++) {
        g_autofree char *path = g_build_filename(inputs.folder, *file, NULL);
        ct_strv_append(&inputs.songs, path);
    }
    if (!copy_embedded("/examples/", inputs.folder, error) ||
        !prepare_example(server, name, inputs.folder, error))
        return false;
    open_inputs(server, name, &inputs);
    return true;
}

void ct_serve_open(ct_request request) {
    g_autoptr(GError) error = NULL;
    if (!ct_server_open(request.server, ct_parameter(request, "name"), &error))
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%s", error->message);
}

ct_source *ct_prepare_or_refuse(ct_request request, const ct_inputs *inputs, ct_unsaved unsaved,
                                const char *before, const char *after) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_source *source =
        ct_source_prepare(request.server->project.setup.compiler, inputs, unsaved, NULL, &diags);
    g_autofree char *errors = ct_errors_as_text(&diags, inputs->folder);
    if (!source)
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%s%s%s", before, errors, after);
    return source;
}

static bool refuse_files(ct_request request, const char *reason) {
    return ct_refuse(request.message, SOUP_STATUS_BAD_REQUEST, "cannot take the files: %s", reason);
}

// Writes each part of the request's form to the folder. A part's field says whether its file is an input, or
// is only there to be imported. Returns false after a refusal.
static bool write_dropped_files(ct_request request, ct_inputs *inputs) {
    g_autoptr(GBytes) body = ct_request_body(request);
    g_autoptr(SoupMultipart) form =
        soup_multipart_new_from_message(soup_server_message_get_request_headers(request.message), body);
    int count = form ? soup_multipart_get_length(form) : 0;
    for (int part = 0; part < count && count <= MOST_DROPPED_FILES; part++) {
        SoupMessageHeaders *headers = NULL;
        GBytes *content = NULL;
        soup_multipart_get_part(form, part, &headers, &content);
        g_autoptr(GHashTable) fields = NULL;
        soup_message_headers_get_content_disposition(headers, NULL, &fields);
        const char *name = fields ? g_hash_table_lookup(fields, "filename") : NULL;
        if (!ct_is_plain_name(name))
            return refuse_files(request, "a file's name starts with a dot; rename it");
        g_autofree char *path = g_build_filename(inputs->folder, name, NULL);
        g_autoptr(GError) error = NULL;
        if (!write_new_file(path, content, &error))
            return refuse_files(request, error->message);
        if (g_strcmp0(g_hash_table_lookup(fields, "name"), "input") == 0)
            ct_strv_append(&inputs->songs, path);
    }
    return inputs->songs || refuse_files(request, "there are none, or too many; drop a few");
}

void ct_serve_drop(ct_request request) {
    g_auto(ct_inputs) inputs = {.folder = ct_server_make_folder(request.server)};
    bool is_taken = write_dropped_files(request, &inputs);
    // Files that are not music, such as one dropped by mistake, do not take the place of the user's own
    // project.
    if (is_taken && !request.server->project.inputs.folder) {
        g_autoptr(ct_source) source =
            ct_prepare_or_refuse(request, &inputs, (ct_unsaved){0}, "", "Your project stays open.");
        is_taken = source != NULL;
    }
    if (is_taken)
        open_inputs(request.server, "dropped", &inputs);
    else
        ct_remove_tree(inputs.folder);
}
