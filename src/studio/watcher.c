// Rebuilds a project when any of its files has been saved, in place or by renaming another over it. One save
// makes several events, so the build starts only once they have paused.
#include "base/outputs.h"
#include "studio/project.h"

// The pause is longer after an event that leaves the file half written or missing.
enum { SETTLE_MS = 25, WRITING_MS = 300 };

static void rebuild(void *context) {
    ct_project *project = context;
    project->timer = 0;
    ct_project_rebuild(project);
}

static void rebuild_after(ct_project *project, guint ms) {
    g_clear_handle_id(&project->timer, g_source_remove);
    project->timer = g_timeout_add_once(ms, rebuild, project);
}

static void on_event(GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event,
                     void *project) {
    (void)monitor, (void)file, (void)other;
    bool is_unfinished = event == G_FILE_MONITOR_EVENT_CHANGED || event == G_FILE_MONITOR_EVENT_DELETED;
    rebuild_after(project, is_unfinished ? WRITING_MS : SETTLE_MS);
}

static void drop_monitor(void *monitor) {
    g_file_monitor_cancel(monitor);
    g_object_unref(monitor);
}

// Keeps the path's monitor from `old` if it has one there, so that no event is missed.
static void follow(ct_project *project, GHashTable *old, const char *path, gint64 read_at) {
    if (g_hash_table_contains(project->monitors, path))
        return;
    g_autofree char *old_path = NULL;
    void *monitor = NULL;
    if (old && g_hash_table_steal_extended(old, path, (void **)&old_path, &monitor)) {
        g_hash_table_insert(project->monitors, g_strdup(path), monitor);
        return;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (!monitor)
        return;
    g_hash_table_insert(project->monitors, g_strdup(path), monitor);
    g_signal_connect(monitor, "changed", G_CALLBACK(on_event), project);
    ct_file_id id;
    if (ct_identify_file(path, &id) && id.changed_us > read_at)
        rebuild_after(project, SETTLE_MS);
}

// A link may be replaced, and so may the file that it leads to, so both are watched.
void ct_project_watch(ct_project *project, gint64 read_at) {
    g_autoptr(GHashTable) old = project->monitors;
    project->monitors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_monitor);
    for (guint i = 0; i < project->files->len; i++) {
        g_autofree char *link = g_canonicalize_filename(project->files->pdata[i], NULL),
                        *file = ct_real_path(project->files->pdata[i]);
        follow(project, old, link, read_at);
        follow(project, old, file, read_at);
    }
}
