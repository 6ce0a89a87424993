#include "studio/watcher.h"

#include "base/outputs.h"

#include <glib/gstdio.h>

// A save is several events. One that leaves the file open is given longer to finish.
enum { SETTLE_MS = 25, WRITING_MS = 300 };

static gboolean announce(void *context) {
    ct_file_watcher *watcher = context;
    watcher->timer = 0;
    watcher->on_change(watcher->context);
    return G_SOURCE_REMOVE;
}

static void announce_after(ct_file_watcher *watcher, guint ms) {
    g_clear_handle_id(&watcher->timer, g_source_remove);
    watcher->timer = g_timeout_add(ms, announce, watcher);
}

static void on_event(GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event,
                     void *watcher) {
    (void)monitor, (void)file, (void)other;
    bool goes_on = event == G_FILE_MONITOR_EVENT_CHANGED || event == G_FILE_MONITOR_EVENT_DELETED;
    announce_after(watcher, goes_on ? WRITING_MS : SETTLE_MS);
}

static void drop_monitor(void *monitor) {
    g_file_monitor_cancel(monitor);
    g_object_unref(monitor);
}

static GHashTable *new_table(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop_monitor);
}

void ct_file_watcher_init(ct_file_watcher *watcher, void (*on_change)(void *context), void *context) {
    *watcher = (ct_file_watcher){on_change, context, new_table(), 0};
}

void ct_file_watcher_clear(ct_file_watcher *watcher) {
    g_clear_handle_id(&watcher->timer, g_source_remove);
    g_clear_pointer(&watcher->monitors, g_hash_table_unref);
}

static bool has_changed_since(const char *path, gint64 time) {
    GStatBuf status;
    return g_stat(path, &status) == 0 &&
           status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 > time;
}

// Takes the path over.
static void follow(ct_file_watcher *watcher, GHashTable *old, char *path, gint64 read_at) {
    g_autofree char *own = path, *old_path = NULL;
    void *monitor = NULL;
    if (g_hash_table_contains(watcher->monitors, path))
        return;
    if (!g_hash_table_steal_extended(old, path, (void **)&old_path, &monitor)) {
        g_autoptr(GFile) file = g_file_new_for_path(path);
        if (!(monitor = g_file_monitor_file(file, G_FILE_MONITOR_NONE, NULL, NULL)))
            return;
        g_signal_connect(monitor, "changed", G_CALLBACK(on_event), watcher);
        if (has_changed_since(path, read_at))
            announce_after(watcher, SETTLE_MS);
    }
    g_hash_table_insert(watcher->monitors, g_steal_pointer(&own), monitor);
}

// A link may be replaced, and so may the file that it leads to.
void ct_file_watcher_follow(ct_file_watcher *watcher, const GPtrArray *paths, gint64 read_at) {
    g_autoptr(GHashTable) old = watcher->monitors;
    watcher->monitors = new_table();
    for (guint i = 0; i < paths->len; i++) {
        follow(watcher, old, g_canonicalize_filename(paths->pdata[i], NULL), read_at);
        follow(watcher, old, ct_real_path(paths->pdata[i]), read_at);
    }
}
