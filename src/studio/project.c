#include "studio/project.h"

#include "studio/describe.h"
#include "studio/weigh.h"

// A save need not wait for the turn before it, which stops at its next step.
enum { WORKERS = 2 };

// A quicker build needs no draft.
static const double PATIENCE_SECONDS = 0.3;

typedef struct {
    ct_project *project;
    ct_inputs inputs;
    int turn, draft_song;
} job;

// What a worker hands to the main loop. Each part may be missing.
typedef struct {
    ct_project *project;
    int turn;
    GPtrArray *files;
    gint64 read_at;
    ct_studio_build *edition;
    GBytes *description;
    ct_diags messages; // if there is a list, the build has ended
    double seconds;
    json_t *weights;
} news;

static void free_news(void *pointer) {
    news *n = pointer;
    g_clear_pointer(&n->files, g_ptr_array_unref);
    g_clear_pointer(&n->edition, ct_studio_build_unref);
    g_clear_pointer(&n->description, g_bytes_unref);
    ct_diags_clear(&n->messages);
    json_decref(n->weights);
    g_free(n);
}

// The news is left with what the project had, and frees that.
#define TAKE(type, part)                                                                                     \
    do {                                                                                                     \
        type old = p->part;                                                                                  \
        p->part = n->part;                                                                                   \
        n->part = old;                                                                                       \
    } while (0)

// A draft is only good until the whole build, or a later one, has failed.
static void keep_or_restore(ct_project *p, ct_studio_build *built) {
    ct_studio_build **slot = built ? &p->last_good : &p->edition, *kept = built ? built : p->last_good;
    ct_studio_build *old = *slot;
    *slot = kept ? g_atomic_rc_box_acquire(kept) : NULL;
    g_clear_pointer(&old, ct_studio_build_unref);
}

static gboolean deliver(void *pointer) {
    news *n = pointer;
    ct_project *p = n->project;
    if (n->turn != p->turn)
        return G_SOURCE_REMOVE;
    if (n->files && p->setup.watches)
        ct_file_watcher_follow(&p->watcher, n->files, n->read_at);
    if (n->files)
        TAKE(GPtrArray *, files);
    if (n->messages.list) {
        keep_or_restore(p, n->edition);
        p->state = n->edition ? CT_BUILT : CT_BROKEN;
        p->build_seconds = MAX(p->build_seconds, n->seconds);
        TAKE(ct_diags, messages);
    }
    if (n->edition) {
        p->edition_opening = p->opening;
        TAKE(ct_studio_build *, edition);
    }
    if (n->description || n->weights)
        TAKE(json_t *, weights);
    if (n->description) {
        p->serial++;
        TAKE(GBytes *, description);
    }
    p->setup.on_news(p->setup.context);
    return G_SOURCE_REMOVE;
}

static void post(const job *j, news n) {
    n.project = j->project;
    n.turn = j->turn;
    g_idle_add_full(G_PRIORITY_DEFAULT, deliver, g_memdup2(&n, sizeof n), free_news);
}

static bool is_wanted(const job *j) {
    return g_atomic_int_get(&j->project->turn) == j->turn;
}

// What goes wrong in a draft is left for the whole build to report. A stream takes as long alone.
static void draft(const job *j, ct_source *source) {
    if (j->draft_song == CT_NO_SONG || j->draft_song >= (int)source->soundtrack.songs->len ||
        ct_first_chip(ct_soundtrack_song(&source->soundtrack, j->draft_song))->plays_clips)
        return;
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    post(j, (news){.edition = ct_studio_build_make(source, j->draft_song, &ignored)});
}

static ct_studio_build *build(const job *j) {
    const ct_project_setup *setup = &j->project->setup;
    news read = {.files = g_ptr_array_new_with_free_func(g_free), .read_at = g_get_real_time()}, end = {0};
    ct_diags_init(&end.messages);
    g_autoptr(ct_source) source =
        ct_source_prepare(setup->compiler, &j->inputs, (ct_unsaved){0}, read.files, &end.messages);
    post(j, read);
    if (source && is_wanted(j))
        draft(j, source);
    gint64 start = g_get_monotonic_time();
    ct_studio_build *edition =
        source && is_wanted(j) ? ct_studio_build_make(source, CT_NO_SONG, &end.messages) : NULL;
    end.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    end.edition = edition ? g_atomic_rc_box_acquire(edition) : NULL;
    end.description = edition && setup->has_charts ? ct_json_bytes(ct_describe_build(edition)) : NULL;
    post(j, end);
    return edition;
}

static void work(void *pointer, void *unused) {
    (void)unused;
    g_autofree job *j = pointer;
    g_autoptr(ct_studio_build) edition = is_wanted(j) ? build(j) : NULL;
    if (edition && j->project->setup.has_charts)
        post(j, (news){.weights = ct_weigh(edition, &j->project->turn, j->turn)});
    ct_inputs_clear(&j->inputs);
}

void ct_project_rebuild(ct_project *project) {
    g_atomic_int_inc(&project->turn);
    bool drafts = project->build_seconds > PATIENCE_SECONDS && project->edition_opening == project->opening;
    job j = {project, ct_inputs_copy(&project->inputs), project->turn, drafts ? project->song : CT_NO_SONG};
    g_thread_pool_push(project->workers, g_memdup2(&j, sizeof j), NULL);
    project->state = CT_BUILDING;
    project->setup.on_news(project->setup.context);
}

static void on_change(void *project) {
    ct_project_rebuild(project);
}

void ct_project_init(ct_project *project, ct_project_setup setup) {
    *project = (ct_project){setup, .song = CT_NO_SONG, .files = g_ptr_array_new(),
                            .workers = g_thread_pool_new(work, NULL, WORKERS, false, NULL)};
    ct_diags_init(&project->messages);
    ct_file_watcher_init(&project->watcher, on_change, project);
}

void ct_project_open(ct_project *project, const ct_inputs *inputs) {
    ct_inputs_clear(&project->inputs);
    project->inputs = ct_inputs_copy(inputs);
    project->opening++;
    project->build_seconds = 0;
    g_ptr_array_set_size(project->files, 0);
    g_ptr_array_set_size(project->messages.list, 0);
    ct_project_rebuild(project);
}

void ct_project_clear(ct_project *project) {
    g_atomic_int_inc(&project->turn);
    ct_file_watcher_clear(&project->watcher);
    g_thread_pool_free(project->workers, false, true);
    while (g_main_context_iteration(NULL, false))
        continue;
    ct_inputs_clear(&project->inputs);
    ct_diags_clear(&project->messages);
    g_ptr_array_unref(project->files);
    g_clear_pointer(&project->edition, ct_studio_build_unref);
    g_clear_pointer(&project->last_good, ct_studio_build_unref);
    g_clear_pointer(&project->description, g_bytes_unref);
    json_decref(project->weights);
}
