// Hands the project's .tune files to the effect editor, and saves them. Nothing else is ever written among
// the user's files.
#include "studio/routes.h"

#include "base/outputs.h"
#include "formats/tracks.h"
#include "studio/describe.h"
#include "studio/files.h"

#include <glib/gstdio.h>

static bool is_score(const char *path) {
    return ct_import_is_named(path, ".tune");
}

// What tells one content from another.
static char *version_of(GBytes *content) {
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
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

// Returns the text that the build with this serial number was made from, or NULL.
static GBytes *read_as_built(const ct_project *project, const char *name, const char *serial) {
    if (!project->last_good || g_ascii_strtoll(serial, NULL, 10) != project->serial)
        return NULL;
    const char *folder = project->inputs.folder;
    g_autofree char *path = folder ? g_strconcat(folder, "/", name, NULL) : g_strdup(name);
    GBytes *content = g_hash_table_lookup(project->last_good->source->scores, path);
    return content ? g_bytes_ref(content) : NULL;
}

static GBytes *read_from_disk(const ct_project *project, const char *name) {
    const char *path = find_score(project, name);
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    return file ? g_file_load_bytes(file, NULL, NULL, NULL) : NULL;
}

void ct_serve_score(ct_request request) {
    const ct_project *project = &request.server->project;
    const char *name = ct_parameter(request, "name"), *serial = ct_parameter(request, "build");
    g_autoptr(GBytes) content =
        *serial ? read_as_built(project, name, serial) : read_from_disk(project, name);
    if (!content) {
        ct_refuse(request.message, SOUP_STATUS_NOT_FOUND, "the project has no such score");
        return;
    }
    g_autofree char *version = version_of(content);
    soup_message_headers_replace(soup_server_message_get_response_headers(request.message), "ETag", version);
    ct_reply(request.message, "text/plain; charset=utf-8", content);
}

// A new file goes beside the first input.
static char *place_new_score(const ct_inputs *inputs, const char *name) {
    g_autofree char *folder = g_path_get_dirname(*inputs->songs ? *inputs->songs : *inputs->effects);
    return g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

static const char CHANGED[] = "it has changed on the disk meanwhile; save again";

// A score may replace only the version that the page has read, and a new one nothing.
static const char *protect_other_versions(GBytes *old, const void *version) {
    if (!version)
        return "it is there already, and is no part of this project; choose another name";
    g_autofree char *old_version = version_of(old);
    return g_str_equal(old_version, version) ? NULL : CHANGED;
}

static bool write_score(ct_unsaved score, const char *version, ct_diags *diags) {
    GStatBuf status;
    bool exists = g_stat(score.path, &status) == 0;
    ct_diags_set_file(diags, score.path);
    if (version && !exists)
        return ct_error(diags, "%s", CHANGED);
    if (exists && !(status.st_mode & S_IWUSR))
        return ct_error(diags, "it is read-only; choose another file");
    g_auto(ct_outputs) outputs = ct_outputs_new((char *[]){NULL}, diags);
    return ct_outputs_add(&outputs, (ct_output){score.path, score.content, protect_other_versions,
                                                .context = version}) &&
           ct_outputs_draft(&outputs) && ct_outputs_commit(&outputs);
}

// Returns NULL after a refusal.
static ct_source *prepare_or_refuse(ct_request request, const ct_inputs *inputs, ct_unsaved score) {
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_source *source =
        ct_source_prepare(request.server->project.setup.compiler, inputs, score, NULL, &diags);
    g_autofree char *errors = ct_errors_as_text(&diags, inputs->folder);
    if (!source)
        ct_refuse(request.message, SOUP_STATUS_UNPROCESSABLE_ENTITY,
                  "Not saved, as the project %s not build:\n%s", score.path ? "would" : "does", errors);
    return source;
}

// The page compares the effect's own lines. What they use, such as an envelope or another file, shows only
// when the project is read afresh.
static bool check_opened_effect(ct_request request) {
    const char *name = ct_parameter(request, "effect"), *opened = ct_parameter(request, "fingerprint");
    if (!*opened)
        return true;
    g_autoptr(ct_source) source =
        prepare_or_refuse(request, &request.server->project.inputs, (ct_unsaved){0});
    if (!source)
        return false;
    for (guint i = 0; i < source->soundtrack.effects->len; i++)
        if (g_str_equal(ct_source_fingerprint(source, source->soundtrack.effects->pdata[i]), opened))
            return true;
    ct_refuse(
        request.message, SOUP_STATUS_CONFLICT,
        "Not saved: %s has changed since it was opened here, through something that it uses or imports. "
        "Open it again, or give yours another name.",
        name);
    return false;
}

// The next save of this effect starts from what has just been written. Among effects of one name, it is
// the one whose rows are in this file.
static void tell_fingerprint(ct_request request, const ct_source *source, const char *path) {
    for (guint i = 0; i < source->soundtrack.effects->len; i++) {
        const ct_song *effect = source->soundtrack.effects->pdata[i];
        if (!g_str_equal(effect->name, ct_parameter(request, "effect")))
            continue;
        soup_message_headers_replace(soup_server_message_get_response_headers(request.message), "Fingerprint",
                                     ct_source_fingerprint(source, effect));
        if (g_str_equal(effect->file, path))
            return;
    }
}

// The project must still import with the new text.
static bool check_and_save(ct_request request, const ct_inputs *inputs, ct_unsaved score,
                           const char *version) {
    g_autoptr(ct_source) source =
        check_opened_effect(request) ? prepare_or_refuse(request, inputs, score) : NULL;
    if (!source)
        return false;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    if (!write_score(score, version, &diags)) {
        g_autofree char *errors = ct_errors_as_text(&diags, inputs->folder);
        ct_refuse(request.message, SOUP_STATUS_CONFLICT, "Not saved: %s", errors);
        return false;
    }
    tell_fingerprint(request, source, score.path);
    soup_server_message_set_status(request.message, SOUP_STATUS_NO_CONTENT, NULL);
    return true;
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
