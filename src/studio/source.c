#include "studio/source.h"

#include "studio/files.h"

ct_inputs ct_inputs_copy(const ct_inputs *inputs) {
    return (ct_inputs){g_strdupv(inputs->songs), g_strdupv(inputs->effects), g_strdup(inputs->folder)};
}

void ct_inputs_clear(ct_inputs *inputs) {
    g_strfreev(inputs->songs);
    g_strfreev(inputs->effects);
    g_free(inputs->folder);
    *inputs = (ct_inputs){0};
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
    return source;
}

static void clear_source(void *source) {
    ct_soundtrack_clear(&((ct_source *)source)->soundtrack);
}

void ct_source_unref(ct_source *source) {
    g_atomic_rc_box_release_full(source, clear_source);
}

typedef struct {
    const char *folder;
    ct_unsaved unsaved;
    GPtrArray *asked;
} keeper;

static GBytes *ask(void *context, const char *path, char **problem) {
    const keeper *k = context;
    if (k->folder && !ct_is_within(path, k->folder)) {
        *problem = g_strdup("a dropped file can import only those that are dropped with it");
        return NULL;
    }
    if (k->asked && !g_ptr_array_find_with_equal_func(k->asked, path, g_str_equal, NULL))
        g_ptr_array_add(k->asked, g_strdup(path));
    return g_strcmp0(path, k->unsaved.path) == 0 ? g_bytes_ref(k->unsaved.content) : NULL;
}

ct_source *ct_source_prepare(const ct_compiler *compiler, const ct_inputs *inputs, ct_unsaved unsaved,
                             GPtrArray *asked, ct_diags *diags) {
    g_autoptr(ct_source) source = ct_source_new();
    ct_gate gate = {ask, &(keeper){inputs->folder, unsaved, asked}};
    return compiler->prepare(compiler->context, inputs, gate, source, diags) ? g_steal_pointer(&source)
                                                                             : NULL;
}

ct_build_options ct_options_for(const ct_build_options *options, ct_goal goal) {
    ct_build_options changed = *options;
    changed.output = CT_OUTPUT_AUDIO;
    changed.goal = goal;
    changed.progress = (ct_progress){0};
    int kept = 0;
    for (int i = 0; options->own[i].name; i++)
        if (!g_str_equal(options->own[i].name, "max-cycles"))
            changed.own[kept++] = options->own[i];
    changed.own[kept].name = NULL;
    return changed;
}
