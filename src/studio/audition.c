#include "studio/audition.h"

#include "studio/describe.h"

#include <gio/gio.h>

struct ct_audition {
    const ct_compiler *compiler;
    ct_inputs inputs;
    void (*on_tried)(void *context, const char *problem); // NULL once it is closed
    void *context;
    ct_player player;
    GBytes *waiting, *building; // scores; each may be NULL
    bool is_hushed;             // since the last score was given
    char *problem;              // of the last build
};

ct_audition *ct_audition_new(const ct_compiler *compiler, const char *folder,
                             void (*on_tried)(void *context, const char *problem), void *context) {
    ct_audition *a = g_new(ct_audition, 1);
    *a = (ct_audition){
        compiler, {.folder = g_build_filename(folder, "edited", NULL)}, on_tried, .context = context};
    g_autofree char *path = g_build_filename(a->inputs.folder, "effect.tune", NULL);
    ct_strv_append(&a->inputs.songs, path);
    ct_player_init(&a->player);
    return a;
}

void ct_audition_close(ct_audition *a) {
    a->on_tried = NULL;
    if (a->building)
        return;
    ct_player_clear(&a->player);
    ct_inputs_clear(&a->inputs);
    g_clear_pointer(&a->waiting, g_bytes_unref);
    g_free(a);
}

static void build(GTask *task, void *object, void *audition, GCancellable *cancellable) {
    (void)object, (void)cancellable;
    ct_audition *a = audition;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    g_autoptr(ct_source) source =
        ct_source_prepare(a->compiler, &a->inputs, (ct_unsaved){*a->inputs.songs, a->building}, NULL, &diags);
    ct_studio_build *edition = source ? ct_studio_build_make(source, CT_NO_SONG, &diags) : NULL;
    a->problem = ct_errors_as_text(&diags, a->inputs.folder);
    g_task_return_pointer(task, edition, NULL);
}

static void start(ct_audition *a);

static void on_built(GObject *object, GAsyncResult *result, void *audition) {
    (void)object;
    ct_audition *a = audition;
    g_autoptr(ct_studio_build) edition = g_task_propagate_pointer(G_TASK(result), NULL);
    g_autofree char *problem = g_steal_pointer(&a->problem);
    g_clear_pointer(&a->building, g_bytes_unref);
    if (!a->on_tried) {
        ct_audition_close(a);
        return;
    }
    if (edition && !a->is_hushed) {
        ct_player_load(&a->player, edition);
        g_free(ct_player_fire(&a->player, 0, -1, &(ct_claim){0}));
    }
    a->on_tried(a->context, problem);
    start(a);
}

static void start(ct_audition *a) {
    if (a->building || !a->waiting)
        return;
    a->building = g_steal_pointer(&a->waiting);
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_built, a);
    g_task_set_task_data(task, a, NULL);
    g_task_run_in_thread(task, build);
}

void ct_audition_try(ct_audition *a, const char *score) {
    g_clear_pointer(&a->waiting, g_bytes_unref);
    a->waiting = score ? g_bytes_new(score, strlen(score)) : NULL;
    a->is_hushed = !score;
    if (a->is_hushed)
        ct_player_load(&a->player, NULL);
    start(a);
}

void ct_audition_mix(ct_audition *a, float *out, int count) {
    ct_player_mix(&a->player, out, count);
}
