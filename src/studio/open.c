// Opens the command line's files, or an example. That is copied to a folder of its own, and can read nothing
// outside it.
#include "studio/server.h"

#include "base/embedded.h"

#include <glib/gstdio.h>

static json_t *describe_drops(void) {
    json_t *suffixes = json_array();
    for (const ct_file_format *const *format = CT_FORMATS; *format; format++)
        for (const char *const *suffix = (*format)->suffixes; *suffix; suffix++)
            json_array_append_new(suffixes, json_string(*suffix));
    return json_pack("{so si si}", "suffixes", suffixes, "most_files", CT_MOST_DROPPED_FILES, "most_bytes",
                     CT_MOST_DROPPED_BYTES);
}

// What the page needs before any build: the chips, the examples, the console of a score that names none, and
// what a drop may have.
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
    g_autoptr(GBytes) setup =
        ct_json_bytes(json_pack("{so so ss so}", "chips", ct_describe_chips(), "examples", examples,
                                "usual_console", CT_TARGETS[0]->name, "drops", describe_drops()));
    ct_reply(request.message, "application/json", setup);
}

void ct_server_open_inputs(ct_server *server, const char *name, const ct_inputs *inputs) {
    server->opened = g_intern_string(name);
    ct_project_open(&server->project, inputs);
}

bool ct_write_new_file(const char *path, GBytes *content, GError **error) {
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
        is_fine = content ? ct_write_new_file(to, content, error) : copy_embedded(from, to, error);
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
        ct_server_open_inputs(server, name, &server->own);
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
    ct_server_open_inputs(server, name, &inputs);
    return true;
}

void ct_serve_open(ct_request request) {
    g_autoptr(GError) error = NULL;
    if (!ct_server_open(request.server, ct_parameter(request, "name"), &error))
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%s", error->message);
}

ct_source *ct_try_import(const ct_compiler *compiler, const ct_inputs *inputs, ct_output_kind output,
                         ct_unsaved unsaved, char **errors) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_source *source = ct_source_prepare(compiler, inputs, output, unsaved, NULL, &diags);
    if (!source)
        *errors = ct_errors_as_text(&diags, inputs->folder);
    return source;
}
