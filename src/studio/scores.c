// Hands the project's .tune files to the effect editor.
#include "studio/server.h"

static bool is_score(const char *path) {
    return ct_has_suffix(path, ".tune");
}

char *ct_score_version(GBytes *content) {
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

const char *ct_find_score(const ct_project *project, const char *name) {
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
    const char *path = ct_find_score(project, name);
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
    g_autofree char *version = ct_score_version(content);
    ct_set_header(request.message, "ETag", version);
    ct_reply(request.message, "text/plain; charset=utf-8", content);
}
