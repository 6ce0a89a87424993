// Imports a project through a gate that sees every file before it is read. The gate keeps dropped files
// within their folder, lists the files to watch, hands over unsaved text, and keeps a copy of each score.
// Files that have not changed since the last import are not read again (imports.h).
#include "studio/source.h"

#include "base/outputs.h"
#include "formats/tracks.h"
#include "studio/describe.h"

#include <glib/gstdio.h>

ct_inputs ct_inputs_copy(const ct_inputs *inputs) {
    return (ct_inputs){g_strdupv(inputs->songs), g_strdupv(inputs->effects), g_strdup(inputs->folder)};
}

void ct_inputs_clear(ct_inputs *inputs) {
    g_strfreev(inputs->songs);
    g_strfreev(inputs->effects);
    g_free(inputs->folder);
    *inputs = (ct_inputs){0};
}

const char *ct_first_input(const ct_inputs *inputs) {
    if (*inputs->songs)
        return *inputs->songs;
    return inputs->effects ? *inputs->effects : NULL;
}

void ct_strv_append(char ***list, const char *text) {
    guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = g_strdup(text);
    (*list)[count + 1] = NULL;
}

ct_source *ct_source_new(void) {
    ct_source *source = g_atomic_rc_box_new0(ct_source);
    ct_soundtrack_init(&source->soundtrack);
    source->scores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    source->editable = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    return source;
}

static void clear_source(void *pointer) {
    ct_source *source = pointer;
    ct_soundtrack_clear(&source->soundtrack);
    g_hash_table_unref(source->scores);
    g_hash_table_unref(source->editable);
}

void ct_source_unref(ct_source *source) {
    g_atomic_rc_box_release_full(source, clear_source);
}

typedef struct {
    const char *folder;
    ct_unsaved unsaved;
    GPtrArray *needed;  // may be NULL
    GHashTable *scores; // likewise
    GHashTable *stamps; // each file's ct_settled_stamp, by its path; NULL along with `scores`
    ct_kept_imports *kept;
} gate_state;

// Reads a score only once for the whole import, so that the copy is what was built. Returns NULL on any
// trouble, which the usual reader then reports.
static GBytes *read_score(GHashTable *scores, const char *path) {
    GStatBuf status;
    char *text = NULL;
    size_t size = 0;
    if (!g_hash_table_contains(scores, path) && g_stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= CT_MAX_INPUT_BYTES && g_file_get_contents(path, &text, &size, NULL))
        g_hash_table_insert(scores, g_strdup(path), g_bytes_new_take(text, size));
    GBytes *content = g_hash_table_lookup(scores, path);
    return content ? g_bytes_ref(content) : NULL;
}

// Returns the file's content; or NULL, to leave it to the usual reader unless there is a problem.
static GBytes *check_file(void *context, const char *path, char **problem) {
    const gate_state *gate = context;
    bool is_unsaved = g_strcmp0(path, gate->unsaved.path) == 0;
    if (gate->folder && !is_unsaved &&
        !(ct_is_within(path, gate->folder) && g_file_test(path, G_FILE_TEST_EXISTS))) {
        *problem =
            g_strdup("a dropped file can import only those that are dropped with it, and this was not");
        return NULL;
    }
    if (gate->needed && !g_ptr_array_find_with_equal_func(gate->needed, path, g_str_equal, NULL))
        g_ptr_array_add(gate->needed, g_strdup(path));
    if (is_unsaved)
        return g_bytes_ref(gate->unsaved.content);
    if (gate->stamps)
        g_hash_table_insert(gate->stamps, g_strdup(path), ct_settled_stamp(path));
    return gate->scores && ct_has_suffix(path, ".tune") ? read_score(gate->scores, path) : NULL;
}

static bool read_file(void *context, const ct_file_format *format, const ct_input *input) {
    const gate_state *gate = context;
    return ct_read_or_reuse(gate->kept, g_hash_table_lookup(gate->stamps, input->file), format, input);
}

ct_source *ct_source_prepare(const ct_compiler *compiler, const ct_inputs *inputs, ct_output_kind output,
                             ct_unsaved unsaved, GPtrArray *needed, ct_diags *diags) {
    g_autoptr(ct_source) source = ct_source_new();
    g_autoptr(GHashTable) stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    gate_state state = {inputs->folder, unsaved, needed, source->scores, stamps, compiler->kept};
    ct_import_order order = {inputs, output, {check_file, &state}, {read_file, &state}};
    if (!compiler->prepare(compiler->context, order, source, diags))
        return NULL;
    const GPtrArray *effects = source->soundtrack.effects;
    for (guint i = 0; i < effects->len; i++)
        g_hash_table_insert(source->editable, effects->pdata[i],
                            ct_describe_editable(&source->soundtrack, effects->pdata[i]));
    // Fitting makes messages name each track's file, and later ones are about the whole build again.
    g_autofree char *build_name = g_strdup(diags->where);
    if (!source->target->fit(&source->soundtrack, &source->options, diags))
        return NULL;
    ct_diags_set_file(diags, build_name);
    return g_steal_pointer(&source);
}

GBytes *ct_source_make_log(const ct_compiler *compiler, const ct_inputs *inputs, int song, ct_diags *diags) {
    ct_gate gate = {check_file, &(gate_state){.folder = inputs->folder}};
    return compiler->make_log(compiler->context, (ct_import_order){inputs, CT_OUTPUT_LOG, .gate = gate}, song,
                              diags);
}

ct_build_options ct_draft_options(const ct_build_options *options, ct_goal goal) {
    ct_build_options changed = *options;
    changed.output = CT_OUTPUT_AUDIO;
    changed.goal = goal;
    changed.is_draft = true;
    changed.extras = changed.compat = changed.bank_bytes = 0;
    changed.progress = (ct_progress){0};
    int kept = 0;
    for (int i = 0; options->own[i].name; i++)
        if (!g_str_equal(options->own[i].name, "max-cycles"))
            changed.own[kept++] = options->own[i];
    changed.own[kept].name = NULL;
    return changed;
}
