// A file is read into a soundtrack of its own, which is kept in memory. Each import gets copies of its
// tracks, since a project and a console go on to change them.
#include "studio/imports.h"

#include "base/cache.h"
#include "base/system.h"
#include "formats/cached.h"

// The coarsest clock among file systems is FAT's.
enum { SETTLING_US = 2 * G_USEC_PER_SEC };

// Threads share one, so it never changes once it is in the table.
typedef struct {
    char *stamp;
    ct_soundtrack soundtrack;
    ct_diags messages;
    ct_import_work work;
} import;

struct ct_kept_imports {
    GMutex lock;
    GHashTable *imports; // by the options and the file's name
};

static void clear_import(void *pointer) {
    import *old = pointer;
    g_free(old->stamp);
    ct_soundtrack_clear(&old->soundtrack);
    ct_diags_clear(&old->messages);
}

static void release_import(void *old) {
    g_atomic_rc_box_release_full(old, clear_import);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(import, release_import)

ct_kept_imports *ct_kept_imports_new(void) {
    ct_kept_imports *kept = g_new(ct_kept_imports, 1);
    g_mutex_init(&kept->lock);
    kept->imports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_import);
    return kept;
}

void ct_kept_imports_empty(ct_kept_imports *kept) {
    g_mutex_lock(&kept->lock);
    g_hash_table_remove_all(kept->imports);
    g_mutex_unlock(&kept->lock);
}

void ct_kept_imports_free(ct_kept_imports *kept) {
    g_hash_table_unref(kept->imports);
    g_mutex_clear(&kept->lock);
    g_free(kept);
}

char *ct_settled_stamp(const char *path) {
    ct_file_id id;
    gint64 now = g_get_real_time();
    g_autofree char *stamp = ct_file_stamp(path);
    return ct_identify_file(path, &id) && id.changed_us < now - SETTLING_US ? g_steal_pointer(&stamp) : NULL;
}

static import *find_import(ct_kept_imports *kept, const char *key, const char *stamp) {
    g_mutex_lock(&kept->lock);
    import *found = g_hash_table_lookup(kept->imports, key);
    found = found && g_str_equal(found->stamp, stamp) ? g_atomic_rc_box_acquire(found) : NULL;
    g_mutex_unlock(&kept->lock);
    return found;
}

// Returns NULL after an error.
static import *read_alone(const char *stamp, const ct_file_format *format, const ct_input *input) {
    g_autoptr(import) made = g_atomic_rc_box_new0(import);
    made->stamp = g_strdup(stamp);
    ct_soundtrack_init(&made->soundtrack);
    ct_diags_init(&made->messages);
    ct_diags_set_file(&made->messages, input->diags->where);
    ct_import_work before = *input->options->work, after = before;
    ct_import_options options = *input->options;
    options.work = &after;
    options.hook = (ct_read_hook){0};
    if (!ct_read_as(format, &(ct_input){&made->soundtrack, input->file, input->content, &options,
                                        &made->messages, input->title})) {
        ct_diags_append(input->diags, &made->messages);
        return NULL;
    }
    made->work.bytes = after.bytes - before.bytes;
    made->work.endless_cycles = after.endless_cycles - before.endless_cycles;
    return g_steal_pointer(&made);
}

static void *copy_track(const void *song, G_GNUC_UNUSED void *unused) {
    return ct_song_copy(song);
}

static void add_each(ct_soundtrack *to, const GPtrArray *items,
                     int (*add)(ct_soundtrack *, const uint8_t *, size_t)) {
    for (guint i = 0; i < items->len; i++)
        add(to, g_bytes_get_data(items->pdata[i], NULL), g_bytes_get_size(items->pdata[i]));
}

// The samples and the patches go first, so that they get the numbers that reading the file would give them.
static bool add_copies(const import *from, const ct_input *input) {
    add_each(input->soundtrack, from->soundtrack.samples, ct_soundtrack_add_sample);
    add_each(input->soundtrack, from->soundtrack.patches, ct_soundtrack_add_patch);
    ct_diags_append(input->diags, &from->messages);
    input->options->work->endless_cycles += from->work.endless_cycles;
    ct_soundtrack copies = from->soundtrack;
    g_autoptr(GPtrArray) songs = g_ptr_array_copy(copies.songs, copy_track, NULL);
    g_autoptr(GPtrArray) effects = g_ptr_array_copy(copies.effects, copy_track, NULL);
    copies.songs = songs;
    copies.effects = effects;
    return ct_import_count_bytes(input->options, from->work.bytes, input->diags) &&
           ct_move_tracks(input->soundtrack, &copies, input->diags);
}

// A score is always read, since the files that it imports may have changed.
bool ct_read_or_reuse(ct_kept_imports *kept, const char *stamp, const ct_file_format *format,
                      const ct_input *input) {
    if (!stamp || format->is_source)
        return ct_read_as(format, input);
    g_autofree char *options = ct_import_options_as_text(input->options),
                    *key = g_strconcat(options, " ", input->file, NULL);
    g_autoptr(import) found = find_import(kept, key, stamp);
    if (!found) {
        found = read_alone(stamp, format, input);
        if (!found)
            return false;
        g_mutex_lock(&kept->lock);
        g_hash_table_insert(kept->imports, g_steal_pointer(&key), g_atomic_rc_box_acquire(found));
        g_mutex_unlock(&kept->lock);
    }
    return add_copies(found, input);
}
