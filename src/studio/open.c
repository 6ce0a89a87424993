// Opens the command line's files, an example, or files that are dropped on the page. The last two are copied
// to a folder of their own, and can read nothing outside it.
#include "studio/routes.h"

#include "base/temporary.h"
#include "studio/describe.h"
#include "studio/files.h"

enum { MOST_DROPPED_FILES = 256 };

static const struct {
    const char *name, *inputs[3];
} EXAMPLES[] = {{"nes", {"nes-game/game.tune"}},
                {"sms", {"sms-game/game.tune"}},
                {"md", {"streamed.tune"}},
                {"a2600", {"marsh.tune", "atari-game/sounds.tune"}}};

static void open_inputs(ct_server *server, const char *name, const ct_inputs *inputs) {
    server->opened = name;
    server->project.song = CT_NO_SONG;
    ct_project_open(&server->project, inputs);
}

// The Mega Drive's example streams a recording of the NES's.
static bool make_recording(const ct_server *server, const char *folder, GError **error) {
    const char *arguments[] = {server->project.setup.compiler->program,
                               "build",
                               "lantern-run.txt",
                               "--track=1",
                               "--loops=1",
                               "--fade=0",
                               "-o",
                               "lantern-run.wav",
                               NULL};
    int status = 0;
    return g_spawn_sync(folder, (char **)arguments, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, NULL,
                        &status, error) &&
           g_spawn_check_wait_status(status, error);
}

bool ct_server_open(ct_server *server, const char *name, GError **error) {
    if (g_str_equal(name, "own") && (*server->own.songs || server->own.effects)) {
        open_inputs(server, "own", &server->own);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(EXAMPLES); i++) {
        if (!g_str_equal(name, EXAMPLES[i].name))
            continue;
        g_auto(ct_inputs) inputs = {.folder = ct_server_make_folder(server)};
        for (const char *const *input = EXAMPLES[i].inputs; *input; input++) {
            g_autofree char *path = g_build_filename(inputs.folder, *input, NULL);
            ct_strv_append(&inputs.songs, path);
        }
        if (!ct_unpack_resources("/examples/", inputs.folder, error) ||
            (g_str_equal(name, ct_md_target.name) && !make_recording(server, inputs.folder, error)))
            return false;
        open_inputs(server, EXAMPLES[i].name, &inputs);
        return true;
    }
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no such example");
    return false;
}

void ct_serve_open(ct_request request) {
    g_autoptr(GError) error = NULL;
    if (ct_server_open(request.server, ct_parameter(request, "name"), &error))
        soup_server_message_set_status(request.message, SOUP_STATUS_NO_CONTENT, NULL);
    else
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%s", error->message);
}

// A part's field says whether its file is an input, or is only there to be imported.
static bool take_part(ct_inputs *inputs, SoupMessageHeaders *headers, GBytes *content, GError **error) {
    g_autoptr(GHashTable) fields = NULL;
    soup_message_headers_get_content_disposition(headers, NULL, &fields);
    const char *name = fields ? g_hash_table_lookup(fields, "filename") : NULL;
    if (!ct_is_plain_name(name)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME,
                            "a file's name starts with a dot; rename it");
        return false;
    }
    g_autofree char *path = g_build_filename(inputs->folder, name, NULL);
    if (g_strcmp0(g_hash_table_lookup(fields, "name"), "input") == 0)
        ct_strv_append(&inputs->songs, path);
    return ct_write_scratch_file(path, content, error);
}

// Files that are not music, such as one dropped by mistake, do not take the place of the user's project.
static bool may_replace_project(ct_request request, const ct_inputs *inputs) {
    if (request.server->project.inputs.folder)
        return true;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autoptr(ct_source) source =
        ct_source_prepare(request.server->project.setup.compiler, inputs, (ct_unsaved){0}, NULL, &diags);
    g_autofree char *errors = ct_errors_as_text(&diags, inputs->folder);
    if (!source)
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY, "%sYour project stays open.", errors);
    return source;
}

void ct_serve_drop(ct_request request) {
    g_autoptr(GBytes) body = ct_request_body(request);
    g_autoptr(SoupMultipart) form =
        soup_multipart_new_from_message(soup_server_message_get_request_headers(request.message), body);
    int count = form ? soup_multipart_get_length(form) : 0;
    g_auto(ct_inputs) inputs = {.folder = ct_server_make_folder(request.server)};
    g_autoptr(GError) error = NULL;
    for (int part = 0; part < count && count <= MOST_DROPPED_FILES && !error; part++) {
        SoupMessageHeaders *headers = NULL;
        GBytes *content = NULL;
        soup_multipart_get_part(form, part, &headers, &content);
        take_part(&inputs, headers, content, &error);
    }
    if (error || !inputs.songs) {
        ct_remove_tree(inputs.folder);
        ct_refuse(request.message, SOUP_STATUS_BAD_REQUEST, "cannot take the files: %s",
                  error ? error->message : "there are none, or too many; drop a few");
        return;
    }
    if (!may_replace_project(request, &inputs)) {
        ct_remove_tree(inputs.folder);
        return;
    }
    open_inputs(request.server, "dropped", &inputs);
    soup_server_message_set_status(request.message, SOUP_STATUS_NO_CONTENT, NULL);
}
