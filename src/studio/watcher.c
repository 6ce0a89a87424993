// Tells when any of some files has been saved, in place or by renaming another over it. One save makes
// several events, so the change is announced only once they have paused.
#include "base/outputs.h"
#include "studio/project.h"

#include <glib/gstdio.h>

// The pause is longer after an event that leaves the file half written or missing.
enum { SETTLE_MS = 25, WRITING_MS = 300 };

static void announce(void *context) {
    ct_file_watcher *watcher = context;
    watcher->timer = 0;
    watcher->on_change(watcher->context);
}

static void announce_after(ct_file_watcher *watcher, guint ms) {
    g_clear_handle_id(&watcher->timer, g_source_remove);
    watcher->timer = g_timeout_add_once(ms, announce, watcher);
}

static void on_event(GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event,
                     void *watcher) {
    (void)monitor, (void)file, (void)other;
    bool is_unfinished = event == G_FILE_MONITOR_EVENT_CHANGED || event == G_FILE_MONITOR_EVENT_DELETED;
    announce_after(watcher, is_unfinished ? WRITING_MS : SETTLE_MS);
}

static void drop_monitor(void *monitor) {
    g_file_monitor_cancel(monitor);
    g_object_unref(monitor);
}

// Returns NULL if the file cannot be watched.
static GFileMonitor *start_monitor(ct_file_watcher *watcher, const char *path, gint64 read_at) {
    g_autoptr(GFile) file = g_file_new_for_path(path);
    GFileMonitor *monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL);
    if (!monitor)
        return NULL;
    g_signal_connect(monitor, "changed", G_CALLBACK(on_event), watcher);
    GStatBuf status;
    if (g_stat(path, &status) == 0 &&
        status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 > read_at)
        announce_after(watcher, SETTLE_MS);
    return monitor;
}

// Keeps the path's monitor from `old` if it has one there, so that no event is missed.
static void follow(ct_file_watcher *watcher, GHashTable *old, const char *path, gint64 read_at) {
    if (g_hash_table_contains(watcher->monitors, path))
        return;
    g_autofree char *old_path = NULL;
    void *monitor = NULL;
    if (!old || !g_hash_table_steal_extended(old, path, (void **)&old_path, &monitor))
        monitor = start_monitor(watcher, path, read_at);
    if (monitor)
        g_hash_table_insert(watcher->monitors, g_strdup(path), monitor);
}

// A link may be replaced, and so may the file that it leads to, so both are watched.
void ct_file_watcher_follow(ct_file_watcher *watcher, const GPtrArray *paths, gint64 read_at) {
    g_autoptr(GHashTable) old = watcher->monitors;
    watcher->monitors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_monitor);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *link = g_canonicalize_filename(paths->pdata[i], NULL),
                        *file = ct_real_path(paths->pdata[i]);
        follow(watcher, old, link, read_at);
        follow(watcher, old, file, read_at);
    }
}

void ct_file_watcher_clear(ct_file_watcher *watcher) {
    g_clear_handle_id(&watcher->timer, g_source_remove);
    g_clear_pointer(&watcher->monitors, g_hash_table_unref);
}
