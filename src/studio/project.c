// Rebuilds a project in the background. Each save starts a job on a worker thread, which imports the files,
// makes a partial build if the whole one is slow, makes the whole build, and measures its sizes. The job
// posts each result to the main loop as soon as it has it, and only the main loop changes the project. A
// newer save cancels the job: it stops at its next step, and what it has posted is ignored.
#include "studio/project.h"

#include "studio/describe.h"

// With two, a new job need not wait for the cancelled one to reach its next step.
enum { WORKERS = 2 };

// A whole build that takes longer than this gets a partial build before it.
static const double SLOW_BUILD_SECONDS = 0.3;

typedef struct {
    ct_project *project;
    ct_inputs inputs;
    GCancellable *cancellable;
    int partial_song; // or CT_NO_SONG for no partial build
} job;

// What a job posts. It fills in only the fields of the step that it has finished.
typedef struct {
    ct_project *project;
    GCancellable *cancellable;
    GPtrArray *files; // that the import needed,
    gint64 read_at;   // and when it started
    ct_studio_build *built;
    ct_diags messages; // has a list once the whole build has ended, well or not,
    double seconds;    // after so long
    json_t *sizes;
} result;

static void free_result(void *pointer) {
    result *r = pointer;
    g_object_unref(r->cancellable);
    g_clear_pointer(&r->files, g_ptr_array_unref);
    ct_studio_build_set(&r->built, NULL);
    ct_diags_clear(&r->messages);
    json_decref(r->sizes);
    g_free(r);
}

// If the whole build has failed, the last good one comes back in place of any partial one.
static void finish_build(ct_project *project, result *r) {
    project->state = r->built ? CT_BUILT : CT_BROKEN;
    project->build_seconds = MAX(project->build_seconds, r->seconds);
    ct_diags_clear(&project->messages);
    project->messages = r->messages;
    r->messages = (ct_diags){0};
    if (r->built) {
        ct_studio_build_set(&project->last_good, r->built);
        g_clear_pointer(&project->sizes, json_decref);
        project->serial++;
    }
    ct_studio_build_set(&project->built, project->last_good);
}

static gboolean take_result(void *pointer) {
    result *r = pointer;
    ct_project *project = r->project;
    if (g_cancellable_is_cancelled(r->cancellable))
        return G_SOURCE_REMOVE;
    if (r->files) {
        g_ptr_array_unref(project->files);
        project->files = g_steal_pointer(&r->files);
        if (project->setup.watches)
            ct_project_watch(project, r->read_at);
    }
    if (r->built) {
        ct_studio_build_set(&project->built, r->built);
        project->built_generation = project->generation;
    }
    if (r->messages.list)
        finish_build(project, r);
    if (r->sizes)
        project->sizes = g_steal_pointer(&r->sizes);
    project->setup.on_update(project->setup.context);
    return G_SOURCE_REMOVE;
}

static void post(const job *j, result r) {
    r.project = j->project;
    r.cancellable = g_object_ref(j->cancellable);
    g_idle_add_full(G_PRIORITY_DEFAULT, take_result, g_memdup2(&r, sizeof r), free_result);
}

// Any errors are left for the whole build to report. A stream gets no partial build, which would be as slow.
static void build_partial(const job *j, ct_source *source) {
    if (j->partial_song == CT_NO_SONG || j->partial_song >= (int)source->soundtrack.songs->len ||
        ct_first_chip(ct_soundtrack_song(&source->soundtrack, j->partial_song))->plays_clips)
        return;
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    post(j, (result){.built = ct_studio_build_make(source, j->partial_song, &ignored)});
}

static void run_job(const job *j) {
    const ct_project_setup *setup = &j->project->setup;
    result read = {.files = g_ptr_array_new_with_free_func(g_free), .read_at = g_get_real_time()}, end = {0};
    ct_diags_init(&end.messages);
    g_autoptr(ct_source) source =
        ct_source_prepare(setup->compiler, &j->inputs, (ct_unsaved){0}, read.files, &end.messages);
    post(j, read);
    if (source && !g_cancellable_is_cancelled(j->cancellable))
        build_partial(j, source);
    gint64 start = g_get_monotonic_time();
    g_autoptr(ct_studio_build) built = NULL;
    if (source && !g_cancellable_is_cancelled(j->cancellable))
        built = ct_studio_build_make(source, CT_NO_SONG, &end.messages);
    end.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (built && setup->has_charts)
        built->description = ct_json_bytes(ct_describe_build(built));
    ct_studio_build_set(&end.built, built);
    post(j, end);
    if (built && setup->has_charts)
        post(j, (result){.sizes = ct_measure_sizes(built, j->cancellable)});
}

static void work(void *pointer, G_GNUC_UNUSED void *unused) {
    g_autofree job *j = pointer;
    if (!g_cancellable_is_cancelled(j->cancellable))
        run_job(j);
    ct_inputs_clear(&j->inputs);
    g_object_unref(j->cancellable);
}

void ct_project_rebuild(ct_project *project) {
    g_cancellable_cancel(project->cancellable);
    g_clear_object(&project->cancellable);
    project->cancellable = g_cancellable_new();
    job j = {project, ct_inputs_copy(&project->inputs), g_object_ref(project->cancellable), CT_NO_SONG};
    if (project->build_seconds > SLOW_BUILD_SECONDS && project->built_generation == project->generation)
        j.partial_song = project->song;
    g_thread_pool_push(project->workers, g_memdup2(&j, sizeof j), NULL);
    project->state = CT_BUILDING;
    project->setup.on_update(project->setup.context);
}

void ct_project_init(ct_project *project, ct_project_setup setup) {
    // GLib takes a lock the first time that it reads a number. If another thread holds that lock, the wait
    // sets errno, and a good number is then refused. So the first one is read before there are any workers.
    (void)g_ascii_strtoll("0", NULL, 10);
    *project = (ct_project){setup, .song = CT_NO_SONG, .files = g_ptr_array_new(),
                            .workers = g_thread_pool_new(work, NULL, WORKERS, false, NULL)};
    ct_diags_init(&project->messages);
}

void ct_project_open(ct_project *project, const ct_inputs *inputs) {
    ct_inputs_clear(&project->inputs);
    project->inputs = ct_inputs_copy(inputs);
    project->generation++;
    project->build_seconds = 0;
    g_ptr_array_set_size(project->files, 0);
    g_ptr_array_set_size(project->messages.list, 0);
    ct_project_rebuild(project);
}

void ct_project_clear(ct_project *project) {
    g_cancellable_cancel(project->cancellable);
    g_clear_object(&project->cancellable);
    g_clear_handle_id(&project->timer, g_source_remove);
    g_clear_pointer(&project->monitors, g_hash_table_unref);
    g_thread_pool_free(project->workers, false, true);
    // The results that are still posted must be freed before the project is.
    while (g_main_context_iteration(NULL, false))
        continue;
    ct_inputs_clear(&project->inputs);
    ct_diags_clear(&project->messages);
    g_ptr_array_unref(project->files);
    ct_studio_build_set(&project->built, NULL);
    ct_studio_build_set(&project->last_good, NULL);
    json_decref(project->sizes);
}
