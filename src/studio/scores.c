// Hands the project's .tune files to the effect editor, and saves them; nothing else is ever written among
// the user's files. The page sends a whole score, with the version that it read as If-Match. It is saved only
// if the edited effect is still what was opened, the project imports with the new text, and the file on the
// disk is still that version.
#include "studio/server.h"

#include "base/outputs.h"
#include "formats/tracks.h"

#include <glib/gstdio.h>

static const char CHANGED[] = "it has changed on the disk meanwhile; save again";

static bool is_score(const char *path) {
    return ct_has_suffix(path, ".tune");
}

static char *version_of(GBytes *content) {
    return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, content);
}

// The page knows the files of an example or a drop without their temporary folder.
static const char *shown_name(const ct_project *project, const char *path) {
    return project->inputs.folder ? path + strlen(project->inputs.folder) + 1 : path;
}

json_t *ct_list_scores(const ct_project *project) {
    json_t *names = json_array();
    for (guint i = 0; i < project->files->len; i++)
        if (is_score(project->files->pdata[i]) && g_utf8_validate(project->files->pdata[i], -1, NULL))
            json_array_append_new(names, json_string(shown_name(project, project->files->pdata[i])));
    return names;
}

// Returns its path, or NULL if the project has no such score.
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
    g_autofree char *path = folder ? g_strconcat(folder, G_DIR_SEPARATOR_S, name, NULL) : g_strdup(name);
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
    ct_set_header(request.message, "ETag", version);
    ct_reply(request.message, "text/plain; charset=utf-8", content);
}

// A score may replace only the version that the page has read. A new score has no version, and may replace
// nothing.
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
    ct_output output = {score.path, score.content, protect_other_versions, .context = version};
    return ct_outputs_add(&outputs, output) && ct_outputs_draft(&outputs) && ct_outputs_commit(&outputs);
}

static const char *fingerprint_of(const ct_source *source, const ct_song *effect) {
    return json_string_value(json_object_get(g_hash_table_lookup(source->editable, effect), "fingerprint"));
}

// The page compares the effect's own lines. A change in what they use, such as an envelope or another file,
// shows only when the project is imported afresh. Returns false after a refusal.
static bool check_opened_effect(ct_request request) {
    const char *opened = ct_parameter(request, "fingerprint");
    if (!*opened)
        return true;
    g_autoptr(ct_source) source =
        ct_prepare_or_refuse(request, &request.server->project.inputs, (ct_unsaved){0},
                             "Not saved, as the project does not build:\n", "");
    if (!source)
        return false;
    for (guint i = 0; i < source->soundtrack.effects->len; i++)
        if (g_str_equal(fingerprint_of(source, source->soundtrack.effects->pdata[i]), opened))
            return true;
    return ct_refuse(
        request.message, SOUP_STATUS_CONFLICT,
        "Not saved: %s has changed since it was opened here, through something that it uses or imports. "
        "Open it again, or give yours another name.",
        ct_parameter(request, "effect"));
}

// Tells the page the saved effect's fingerprint, which its next save must match. Among effects of one name,
// the saved one is that whose rows are in this file.
static void send_fingerprint(ct_request request, const ct_source *source, const char *path) {
    for (guint i = 0; i < source->soundtrack.effects->len; i++) {
        const ct_song *effect = source->soundtrack.effects->pdata[i];
        if (!g_str_equal(effect->name, ct_parameter(request, "effect")))
            continue;
        ct_set_header(request.message, "Fingerprint", fingerprint_of(source, effect));
        if (g_str_equal(effect->file, path))
            return;
    }
}

// Returns false after a refusal.
static bool save(ct_request request, const ct_inputs *inputs, const char *path, const char *version) {
    if (!check_opened_effect(request))
        return false;
    g_autoptr(GBytes) content = ct_request_body(request);
    ct_unsaved score = {path, content};
    g_autoptr(ct_source) source =
        ct_prepare_or_refuse(request, inputs, score, "Not saved, as the project would not build:\n", "");
    if (!source)
        return false;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    if (!write_score(score, version, &diags)) {
        g_autofree char *errors = ct_errors_as_text(&diags, inputs->folder);
        return ct_refuse(request.message, SOUP_STATUS_CONFLICT, "Not saved: %s", errors);
    }
    send_fingerprint(request, source, path);
    return true;
}

// A new score goes beside the first input, and joins the project as if it had been given with --sfx.
static void save_new(ct_request request, const char *name) {
    ct_server *server = request.server;
    g_auto(ct_inputs) inputs = ct_inputs_copy(&server->project.inputs);
    g_autofree char *folder = g_path_get_dirname(ct_first_input(&inputs));
    g_autofree char *path = g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
    ct_strv_append(&inputs.effects, path);
    if (!save(request, &inputs, path, NULL))
        return;
    ct_strv_append(&server->project.inputs.effects, path);
    if (!inputs.folder) {
        ct_strv_append(&server->own.effects, path);
        ct_strv_append(&server->saved, path);
    }
    ct_project_rebuild(&server->project);
}

void ct_serve_save(ct_request request) {
    const ct_project *project = &request.server->project;
    const char *name = ct_parameter(request, "name"), *path = find_score(project, name);
    const char *version =
        soup_message_headers_get_one(soup_server_message_get_request_headers(request.message), "If-Match");
    if (path && version)
        save(request, &project->inputs, path, version);
    else if (!path && is_score(name) && ct_is_plain_name(name))
        save_new(request, name);
    else
        ct_refuse(request.message, SOUP_STATUS_BAD_REQUEST,
                  "cannot save under this name; choose one of the project's scores, or a new name such as "
                  "sounds.tune");
}
