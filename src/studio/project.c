// Rebuilds a project in the background. A save starts up to three kinds of step on other threads:
//
//   importing     reads the files that have changed, and fits the tracks to the console
//   drafting      builds a few seconds from the place that is playing (draft.c), as often as playing needs
//   building      makes the whole build, and then measures its sizes
//
// The last is slow, so its threads give way to the others. Each step posts its result to the main loop, and
// only the main loop changes the project. A newer save cancels the steps: they stop as soon as they can, and
// what they have posted is ignored.
#include "studio/project.h"

#include "base/system.h"
#include "studio/describe.h"

// In each pool. With two, a new step need not wait for a cancelled one to end.
enum { WORKERS = 2 };

// A draft starts a little before the place that is playing, so that the notes there have their beginnings.
// The first after a save is short, to be heard soon. The next is started when half of it has been played.
enum { LEAD_FRAMES = 15, FIRST_DRAFT_SECONDS = 5, LATER_DRAFT_SECONDS = 15 };

// A whole build that takes longer than this gets drafts before it.
static const double SLOW_BUILD_SECONDS = 0.2;

// A step has all that it needs of the project as copies, and fills in its results.
typedef struct step step;
struct step {
    ct_project *project;
    void (*work)(step *s);   // on another thread
    void (*finish)(step *s); // then in the main loop, unless it has been cancelled
    GCancellable *cancellable;
    ct_inputs inputs;
    ct_source *source;
    ct_diags messages;
    char *folder_errors; // why the source is not for a game's folder, or NULL
    int song;            // to draft,
    ct_excerpt excerpt;  // and which part of it

    GPtrArray *files; // that the import needed
    gint64 started_at;
    ct_studio_build *built;
    json_t *sizes;
};

static step *new_step(ct_project *project, void (*work)(step *), void (*finish)(step *)) {
    step *s = g_new(step, 1);
    *s = (step){project, work, finish, g_object_ref(project->cancellable),
                .inputs = ct_inputs_copy(&project->inputs)};
    ct_diags_init(&s->messages);
    return s;
}

static void free_step(void *pointer) {
    step *s = pointer;
    g_object_unref(s->cancellable);
    ct_inputs_clear(&s->inputs);
    g_clear_pointer(&s->source, ct_source_unref);
    ct_diags_clear(&s->messages);
    g_free(s->folder_errors);
    g_clear_pointer(&s->files, g_ptr_array_unref);
    ct_studio_build_set(&s->built, NULL);
    json_decref(s->sizes);
    g_free(s);
}

static gboolean finish_step(void *pointer) {
    step *s = pointer;
    if (!g_cancellable_is_cancelled(s->cancellable)) {
        s->finish(s);
        s->project->setup.on_update(s->project->setup.context);
    }
    return G_SOURCE_REMOVE;
}

static void run_step(void *pointer, G_GNUC_UNUSED void *unused) {
    step *s = pointer;
    s->started_at = g_get_real_time();
    if (!g_cancellable_is_cancelled(s->cancellable))
        s->work(s);
    g_idle_add_full(G_PRIORITY_DEFAULT, finish_step, s, free_step);
}

static void run_slow_step(void *pointer, void *unused) {
    ct_lower_thread_priority();
    run_step(pointer, unused);
}

// ---- Measuring sizes ----

static void measure_sizes(step *s) {
#pragma omp parallel
#pragma omp single
    s->sizes = ct_measure_sizes(s->built, s->cancellable);
}

static void take_sizes(step *s) {
    s->project->sizes = g_steal_pointer(&s->sizes);
}

// ---- The whole build ----

// A project that does not fit a game's folder can still be heard, as it would be in a recording.
static void import_as_recording(step *s) {
    s->folder_errors = ct_errors_as_text(&s->messages, s->inputs.folder);
    g_ptr_array_set_size(s->messages.list, 0);
    g_clear_pointer(&s->source, ct_source_unref);
    s->source = ct_source_prepare(s->project->setup.compiler, &s->inputs, CT_OUTPUT_AUDIO, (ct_unsaved){0},
                                  s->files, &s->messages);
}

static void build_whole(step *s) {
    s->built = ct_studio_build_make(s->source, &s->messages);
    // A limit on the cycles is meant for the game, so missing it is an error.
    bool has_limit = ct_max_cycles(&s->source->options) < G_MAXINT;
    if (!s->built && !has_limit && s->source->options.output == CT_OUTPUT_FOLDER &&
        !g_cancellable_is_cancelled(s->cancellable)) {
        import_as_recording(s);
        s->built = s->source ? ct_studio_build_make(s->source, &s->messages) : NULL;
    }
    if (!s->built || g_cancellable_is_cancelled(s->cancellable))
        return;
    s->built->folder_errors = g_steal_pointer(&s->folder_errors);
#pragma omp parallel if (s->built->soundtrack.songs->len > 1)
#pragma omp single
    ct_profile_songs(s->built);
    if (s->project->setup.has_charts)
        s->built->description = ct_json_bytes(ct_describe_build(s->built));
}

// After an error, the last good build comes back in place of any draft.
static void take_whole_build(step *s) {
    ct_project *project = s->project;
    project->state = s->built ? CT_BUILT : CT_BROKEN;
    project->build_seconds =
        MAX(project->build_seconds, (double)(g_get_real_time() - s->started_at) / G_USEC_PER_SEC);
    g_clear_pointer(&project->source, ct_source_unref);
    g_ptr_array_set_size(project->messages.list, 0);
    ct_diags_append(&project->messages, &s->messages);
    if (s->built) {
        ct_studio_build_set(&project->last_good, s->built);
        g_clear_pointer(&project->sizes, json_decref);
        project->built_generation = project->generation;
        project->serial++;
    }
    ct_studio_build_set(&project->built, project->last_good);
    if (s->built && project->setup.has_charts) {
        step *next = new_step(project, measure_sizes, take_sizes);
        ct_studio_build_set(&next->built, s->built);
        g_thread_pool_push(project->slow_workers, next, NULL);
    }
}

// ---- Drafts ----

static void make_draft(step *s) {
    s->built = ct_make_draft(s->source, s->song, s->excerpt);
}

// A source that cannot be drafted is left for the whole build, which will say why.
static void take_draft(step *s) {
    ct_project *project = s->project;
    project->is_drafting = false;
    if (s->built && project->source)
        ct_studio_build_set(&project->built, s->built);
    else
        g_clear_pointer(&project->source, ct_source_unref);
}

static bool needs_draft(const ct_project *project) {
    if (!project->source || project->is_drafting || project->song == CT_NO_SONG ||
        project->song >= (int)project->source->soundtrack.songs->len)
        return false;
    const ct_studio_build *built = project->built;
    if (built->source != project->source)
        return true;
    int frame = ct_frame_in_build(built, project->song, project->frame);
    return frame < 0 || (!ct_build_has_ending(built) && frame > built->excerpt.frames / 2);
}

void ct_project_follow(ct_project *project, int song, int frame) {
    project->song = song;
    project->frame = frame;
    if (!needs_draft(project))
        return;
    const ct_studio_build *old = project->built;
    bool goes_on = old->source == project->source && ct_frame_in_build(old, song, frame) >= 0;
    step *s = new_step(project, make_draft, take_draft);
    s->source = g_atomic_rc_box_acquire(project->source);
    s->song = song;
    s->excerpt.from = frame - LEAD_FRAMES;
    s->excerpt.frames = (goes_on ? LATER_DRAFT_SECONDS : FIRST_DRAFT_SECONDS) * s->source->soundtrack.rate_hz;
    project->is_drafting = true;
    g_thread_pool_push(project->quick_workers, s, NULL);
}

// ---- Importing ----

static void import_files(step *s) {
    const ct_project_setup *setup = &s->project->setup;
    s->files = g_ptr_array_new_with_free_func(g_free);
    s->source =
        ct_source_prepare(setup->compiler, &s->inputs, setup->has_charts ? CT_OUTPUT_FOLDER : CT_OUTPUT_AUDIO,
                          (ct_unsaved){0}, s->files, &s->messages);
    if (!s->source && setup->has_charts)
        import_as_recording(s);
}

static void take_import(step *s) {
    ct_project *project = s->project;
    g_ptr_array_unref(project->files);
    project->files = g_steal_pointer(&s->files);
    if (project->setup.watches)
        ct_project_watch(project, s->started_at);
    if (!s->source) {
        take_whole_build(s);
        return;
    }
    if (project->build_seconds > SLOW_BUILD_SECONDS && project->built_generation == project->generation) {
        project->source = g_atomic_rc_box_acquire(s->source);
        ct_project_follow(project, project->song, project->frame);
    }
    step *next = new_step(project, build_whole, take_whole_build);
    next->source = g_steal_pointer(&s->source);
    next->folder_errors = g_steal_pointer(&s->folder_errors);
    ct_diags_append(&next->messages, &s->messages);
    ct_diags_set_file(&next->messages, s->messages.where);
    g_thread_pool_push(project->slow_workers, next, NULL);
}

// ---- The project ----

static void cancel_steps(ct_project *project) {
    g_cancellable_cancel(project->cancellable);
    g_clear_object(&project->cancellable);
    g_clear_pointer(&project->source, ct_source_unref);
    project->is_drafting = false;
}

void ct_project_rebuild(ct_project *project) {
    cancel_steps(project);
    project->cancellable = g_cancellable_new();
    g_thread_pool_push(project->quick_workers, new_step(project, import_files, take_import), NULL);
    project->state = CT_BUILDING;
    project->setup.on_update(project->setup.context);
}

void ct_project_init(ct_project *project, ct_project_setup setup) {
    // GLib takes a lock the first time that it reads a number. If another thread holds that lock, the wait
    // sets errno, and a good number is then refused. So the first one is read before there are any workers.
    (void)g_ascii_strtoll("0", NULL, 10);
    // The slow pool's threads are its own, so that no other work gets their priority.
    *project = (ct_project){setup, .song = CT_NO_SONG, .files = g_ptr_array_new(),
                            .quick_workers = g_thread_pool_new(run_step, NULL, WORKERS, false, NULL),
                            .slow_workers = g_thread_pool_new(run_slow_step, NULL, WORKERS, true, NULL)};
    ct_diags_init(&project->messages);
}

void ct_project_open(ct_project *project, const ct_inputs *inputs) {
    ct_inputs_clear(&project->inputs);
    project->inputs = ct_inputs_copy(inputs);
    project->generation++;
    project->build_seconds = 0;
    project->song = CT_NO_SONG;
    g_ptr_array_set_size(project->files, 0);
    g_ptr_array_set_size(project->messages.list, 0);
    ct_kept_imports_empty(project->setup.compiler->kept);
    ct_project_rebuild(project);
}

void ct_project_clear(ct_project *project) {
    cancel_steps(project);
    g_clear_handle_id(&project->timer, g_source_remove);
    g_clear_pointer(&project->monitors, g_hash_table_unref);
    g_thread_pool_free(project->quick_workers, false, true);
    g_thread_pool_free(project->slow_workers, false, true);
    // The steps that are still posted must be freed before the project is.
    while (g_main_context_iteration(NULL, false))
        continue;
    ct_inputs_clear(&project->inputs);
    ct_diags_clear(&project->messages);
    g_ptr_array_unref(project->files);
    ct_studio_build_set(&project->built, NULL);
    ct_studio_build_set(&project->last_good, NULL);
    json_decref(project->sizes);
}
