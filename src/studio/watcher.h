// Tells when any of some files has been saved, in place or by renaming another over it.
#pragma once

#include <gio/gio.h>

typedef struct {
    void (*on_change)(void *context);
    void *context;
    GHashTable *monitors; // by path
    guint timer;
} ct_file_watcher;

void ct_file_watcher_init(ct_file_watcher *watcher, void (*on_change)(void *context), void *context);
void ct_file_watcher_clear(ct_file_watcher *watcher);
// Watches these files from now on, and no others. A new one that has changed since `read_at`, a time from
// g_get_real_time, counts as saved.
void ct_file_watcher_follow(ct_file_watcher *watcher, const GPtrArray *paths, gint64 read_at);
