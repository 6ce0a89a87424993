// Saves a score that the effect editor has changed; nothing else is ever written among the user's files. The
// page sends the whole score, with the version that it read as If-Match, and these parameters:
//
//   name         the score's
//   change       "rows" for an effect that is written anew, "heading" for a new name or priority, or "delete"
//   effect       its name, after the change
//   fingerprint  of the effect as it was opened, unless it is new
//   is_last      not empty if a deletion leaves nothing in the score
//
// The score is written only if the project builds with it, the change has the result that the page meant, and
// the file on the disk is still the version that was read.
#include "studio/server.h"

#include "base/outputs.h"

#include <glib/gstdio.h>

static const char CHANGED[] = "it has changed on the disk meanwhile; save again";

typedef struct {
    ct_request request; // of which another thread reads only the query
    const ct_compiler *compiler;
    ct_output_kind output;
    int generation;
    ct_inputs before, after; // the project's inputs
    char *path, *version;    // the second is NULL for a new file
    GBytes *content;
    bool removes_file;

    guint status; // of a refusal, or 0
    char *refusal, *fingerprint;
} save;

G_GNUC_PRINTF(3, 4) static bool refuse(save *s, guint status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    s->status = status;
    s->refusal = g_strdup_vprintf(format, args);
    va_end(args);
    return false;
}

// ---- Checking, on another thread ----

static const char *fingerprint_of(const ct_source *source, const ct_song *effect) {
    return json_string_value(json_object_get(g_hash_table_lookup(source->editable, effect), "fingerprint"));
}

static bool has_fingerprint(const ct_source *source, const char *fingerprint) {
    for (guint i = 0; i < source->soundtrack.effects->len; i++)
        if (g_str_equal(fingerprint_of(source, source->soundtrack.effects->pdata[i]), fingerprint))
            return true;
    return false;
}

// `source` may be NULL.
static GPtrArray *list_effects_named(const ct_source *source, const char *name) {
    GPtrArray *named = g_ptr_array_new();
    for (guint i = 0; source && i < source->soundtrack.effects->len; i++)
        if (g_ascii_strcasecmp(((ct_song *)source->soundtrack.effects->pdata[i])->name, name) == 0)
            g_ptr_array_add(named, source->soundtrack.effects->pdata[i]);
    return named;
}

// Another score may take this one's effects by their numbers, which a deletion moves.
static bool check_deletion(save *s, const ct_source *before, const ct_source *after) {
    const GPtrArray *left = after->soundtrack.effects;
    bool is_clean = before && left->len < before->soundtrack.effects->len;
    for (guint i = 0; is_clean && i < left->len; i++)
        is_clean = has_fingerprint(before, fingerprint_of(after, left->pdata[i]));
    return is_clean || refuse(s, SOUP_STATUS_CONFLICT,
                              "Not deleted: the project takes effects from %s by track=, so others would "
                              "change. Delete it in a text editor.",
                              ct_parameter(s->request, "name"));
}

// Finds the saved effect, and keeps its fingerprint for the page's next save.
static bool check_effect(save *s, const ct_source *before, const ct_source *after) {
    const char *name = ct_parameter(s->request, "effect");
    g_autoptr(GPtrArray) old = list_effects_named(before, name), named = list_effects_named(after, name);
    if (old->len && named->len > old->len) {
        g_autofree char *file = g_filename_display_basename(((const ct_song *)old->pdata[0])->file);
        return refuse(s, SOUP_STATUS_CONFLICT,
                      "Not saved: the project already has an effect called %s, from %s. Give yours another "
                      "name, or take that one out first.",
                      name, file);
    }
    bool has_rows = g_str_equal(ct_parameter(s->request, "change"), "rows");
    const ct_song *saved = has_rows || !named->len ? NULL : named->pdata[0];
    for (guint i = 0; i < named->len; i++)
        if (g_str_equal(((const ct_song *)named->pdata[i])->file, s->path))
            saved = named->pdata[i];
    if (!saved)
        return refuse(s, SOUP_STATUS_CONFLICT,
                      "Not saved: the project would not take %s from %s, since it uses only a part of that "
                      "file. Choose another file.",
                      name, ct_parameter(s->request, "name"));
    s->fingerprint = g_strdup(fingerprint_of(after, saved));
    return true;
}

static bool check_change(save *s, const ct_source *before, const ct_source *after) {
    const char *change = ct_parameter(s->request, "change");
    return !*change || (g_str_equal(change, "delete") ? check_deletion : check_effect)(s, before, after);
}

// The page has compared the effect's own lines. A change in what they use, such as an envelope or another
// file, shows only when the project is imported afresh. And some limits, such as a console's room for
// effects, show only when it is built.
static void check_save(void *context) {
    save *s = context;
    const char *opened = ct_parameter(s->request, "fingerprint");
    g_autofree char *old_errors = NULL, *errors = NULL;
    g_autoptr(ct_source) before =
        ct_try_import(s->compiler, &s->before, s->output, (ct_unsaved){0}, &old_errors);
    if (*opened && !before) {
        refuse(s, SOUP_STATUS_UNPROCESSABLE_ENTITY, "Not saved, as the project does not build:\n%s",
               old_errors);
        return;
    }
    if (*opened && !has_fingerprint(before, opened)) {
        refuse(
            s, SOUP_STATUS_CONFLICT,
            "Not saved: %s has changed since it was opened here, through something that it uses or imports. "
            "Open it again, or give yours another name.",
            ct_parameter(s->request, "effect"));
        return;
    }
    g_autoptr(ct_source) after =
        ct_try_import(s->compiler, &s->after, s->output, (ct_unsaved){s->path, s->content}, &errors);
    if (after && !check_change(s, before, after))
        return;
    if (after) {
        g_auto(ct_diags) diags = {0};
        ct_diags_init(&diags);
        g_autoptr(ct_studio_build) built = ct_studio_build_make(after, &diags);
        errors = built ? NULL : ct_errors_as_text(&diags, s->after.folder);
    }
    if (errors)
        refuse(s, SOUP_STATUS_UNPROCESSABLE_ENTITY, "Not saved, as the project would not build:\n%s", errors);
}

// ---- Writing, in the main loop ----

// A score may replace only the version that the page has read. A new score has no version, and may replace
// nothing.
static const char *protect_other_versions(GBytes *old, const void *version) {
    if (!version)
        return "it is there already, and is no part of this project; choose another name";
    g_autofree char *old_version = ct_score_version(old);
    return g_str_equal(old_version, version) ? NULL : CHANGED;
}

static bool write_score(const save *s, ct_diags *diags) {
    GStatBuf status;
    bool exists = g_stat(s->path, &status) == 0;
    ct_diags_set_file(diags, s->path);
    if (s->version && !exists)
        return ct_error(diags, "%s", CHANGED);
    if (exists && !(status.st_mode & S_IWUSR))
        return ct_error(diags, "it is read-only; choose another file");
    g_auto(ct_outputs) outputs = ct_outputs_new((char *[]){NULL}, diags);
    ct_output output = {s->path, s->content, protect_other_versions, .context = s->version};
    return ct_outputs_add(&outputs, output) && ct_outputs_draft(&outputs) && ct_outputs_commit(&outputs);
}

// Adds the path to the list, or takes it out.
static void list_path(char ***list, const char *path, bool is_listed) {
    g_auto(GStrv) old = g_steal_pointer(list);
    for (char **each = old; each && *each; each++)
        if (!g_str_equal(*each, path))
            ct_strv_append(list, *each);
    if (is_listed)
        ct_strv_append(list, path);
}

// A new score joins the project as if it had been given with --sfx, and leaves it with its last effect.
static void update_inputs(const save *s, ct_server *server) {
    if (s->removes_file)
        (void)g_unlink(s->path);
    if (!s->before.folder) {
        list_path(&server->own.effects, s->path, !s->removes_file);
        list_path(&server->saved, s->path, !s->removes_file);
    }
    if (server->project.generation != s->generation || g_cancellable_is_cancelled(server->closing))
        return;
    list_path(&server->project.inputs.effects, s->path, !s->removes_file);
    ct_project_rebuild(&server->project);
}

static void finish_save(ct_request request, void *context) {
    g_autofree save *s = context;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    if (!s->status && !write_score(s, &diags)) {
        g_autofree char *errors = ct_errors_as_text(&diags, s->before.folder);
        refuse(s, SOUP_STATUS_CONFLICT, "Not saved: %s", errors);
    }
    if (s->status)
        ct_refuse(request.message, s->status, "%s", s->refusal);
    else if (!s->version || s->removes_file)
        update_inputs(s, request.server);
    if (s->fingerprint)
        ct_set_header(request.message, "Fingerprint", s->fingerprint);
    ct_inputs_clear(&s->before);
    ct_inputs_clear(&s->after);
    g_free(s->path);
    g_free(s->version);
    g_bytes_unref(s->content);
    g_free(s->refusal);
    g_free(s->fingerprint);
}

// A new score goes beside the first input.
static char *path_of_new_score(const ct_inputs *inputs, const char *name) {
    g_autofree char *folder = g_path_get_dirname(ct_first_input(inputs));
    return g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL);
}

static bool has_made(const ct_server *server, const char *path) {
    char **made = server->project.inputs.folder ? server->project.inputs.effects : server->saved;
    return made && g_strv_contains((const char *const *)made, path);
}

void ct_serve_save(ct_request request) {
    const ct_project *project = &request.server->project;
    const char *name = ct_parameter(request, "name"), *path = ct_find_score(project, name);
    const char *version =
        soup_message_headers_get_one(soup_server_message_get_request_headers(request.message), "If-Match");
    if (path ? !version : !ct_has_suffix(name, ".tune") || !ct_is_plain_name(name)) {
        ct_refuse(request.message, SOUP_STATUS_BAD_REQUEST,
                  "cannot save under this name; choose one of the project's scores, or a new name such as "
                  "sounds.tune");
        return;
    }
    // A project that fits a game's folder must still do so.
    bool is_built = project->last_good && project->built_generation == project->generation;
    save s = {request,
              project->setup.compiler,
              is_built ? project->last_good->source->options.output : CT_OUTPUT_AUDIO,
              project->generation,
              ct_inputs_copy(&project->inputs),
              ct_inputs_copy(&project->inputs),
              path ? g_strdup(path) : path_of_new_score(&project->inputs, name),
              path ? g_strdup(version) : NULL,
              ct_request_body(request),
              .removes_file = path && *ct_parameter(request, "is_last") && has_made(request.server, path)};
    if (!path || s.removes_file)
        list_path(&s.after.effects, s.path, !path);
    ct_serve_in_thread(request, check_save, finish_save, g_memdup2(&s, sizeof s));
}
