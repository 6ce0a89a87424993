// Hands the project's .tune files to the effect editor, and saves them. Nothing else is ever written among
// the user's files.
#include "studio/routes.h"

#include "import/tracks.h"
#include "studio/describe.h"
#include "studio/files.h"

static bool is_score(const char *path) {
    return ct_import_is_named(path, ".tune");
}

static const char *shown_name(const ct_project *project, const char *path) {
    return project->inputs.folder ? path + strlen(project->inputs.folder) + 1 : path;
}

json_t *ct_list_scores(const ct_server *server) {
    const ct_project *project = &server->project;
    json_t *names = json_array();
    for (guint i = 0; i < project->files->len; i++)
        if (is_score(project->files->pdata[i]) && g_utf8_validate(project->files->pdata[i], -1, NULL))
            json_array_append_new(names, json_string(shown_name(project, project->files->pdata[i])));
    return names;
}

// Returns NULL if the project has no such score.
static const char *find_score(const ct_project *project, const char *name) {
    for (guint i = 0; i < project->files->len; i++)
        if (is_score(name) && g_str_equal(shown_name(project, project->files->pdata[i]), name))
            return project->files->pdata[i];
    return NULL;
}

void ct_serve_score(ct_request request) {
    const char *path = find_score(&request.server->project, ct_parameter(request, "name"));
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    g_autoptr(GBytes) content = file ? g_file_load_bytes(file, NULL, NULL, NULL) : NULL;
    if (!content) {
        ct_refuse(request.message, SOUP_STATUS_NOT_FOUND, "the project has no such score");
        return;
    }
    g_autofree char *version = ct_version_of(content);
    soup_message_headers_replace(soup_server_message_get_response_headers(request.message), "ETag", version);
    ct_reply(request.message, "text/plain; charset=utf-8", content);
}

// A new file goes beside the first input.
static char *place_new_score(const ct_inputs *inputs, const char *name) {
    g_autofree char *folder = g_path_get_dirname(*inputs->songs ? *inputs->songs : *inputs->effects);
    return g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

// The project must still import with the new text.
static bool check_and_save(ct_request request, const ct_inputs *inputs, ct_unsaved score,
                           const char *version) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autoptr(ct_source) source =
        ct_source_prepare(request.server->project.setup.compiler, inputs, score, NULL, &diags);
    g_autofree char *errors = ct_errors_as_text(&diags, inputs->folder);
    g_autoptr(GError) error = NULL;
    if (!source)
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY,
                  "not saved, as the project would not build:\n%s", errors);
    else if (!ct_save_file(score.path, score.content, version, &error))
        ct_refuse(request.message, SOUP_STATUS_CONFLICT, "cannot save %s: %s", ct_parameter(request, "name"),
                  error->message);
    else
        soup_server_message_set_status(request.message, SOUP_STATUS_NO_CONTENT, NULL);
    return source && !error;
}

void ct_serve_save(ct_request request) {
    ct_server *server = request.server;
    ct_project *project = &server->project;
    const char *name = ct_parameter(request, "name"), *known = find_score(project, name);
    const char *version =
        soup_message_headers_get_one(soup_server_message_get_request_headers(request.message), "If-Match");
    if (known ? !version : !is_score(name) || !ct_is_plain_name(name)) {
        ct_refuse(request.message, SOUP_STATUS_BAD_REQUEST,
                  "cannot save under this name; choose one of the project's scores, or a new name such as "
                  "sounds.tune");
        return;
    }
    g_auto(ct_inputs) inputs = ct_inputs_copy(&project->inputs);
    g_autofree char *path = known ? g_strdup(known) : place_new_score(&inputs, name);
    g_autoptr(GBytes) content = ct_request_body(request);
    if (!known)
        ct_strv_append(&inputs.effects, path);
    if (!check_and_save(request, &inputs, (ct_unsaved){path, content}, known ? version : NULL) || known)
        return;
    ct_strv_append(&project->inputs.effects, path);
    if (!inputs.folder) {
        ct_strv_append(&server->own.effects, path);
        ct_strv_append(&server->saved, path);
    }
    ct_project_rebuild(project);
}
