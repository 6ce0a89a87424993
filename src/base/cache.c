// An entry is one file, named by its key's SHA-256. It starts with a checksum of that name and of the rest,
// which shows any damage, and it gets its name only when it is whole, so builds may share the folder. Using
// an entry renews its date, and the oldest ones go when there are too many.
#include "base/cache.h"

#include "base/system.h"

#include <glib/gstdio.h>
#include <utime.h>

enum { USUAL_MEGABYTES = 512, MOST_ENTRIES = 2000, NAME_LETTERS = 64, CHECK_BYTES = 16 };
// One entry may take this share of the cache, or it would push all the others out.
enum { LARGEST_SHARE = 4 };

static char *folder, *program_stamp;
static int64_t most_bytes;

void ct_cache_open(const char *program) {
    const char *place = g_getenv("CARTUNE_CACHE"), *limit = g_getenv("CARTUNE_CACHE_MB");
    guint64 megabytes = USUAL_MEGABYTES;
    if (limit)
        g_ascii_string_to_unsigned(limit, 10, 0, G_MAXINT, &megabytes, NULL);
    most_bytes = (int64_t)megabytes << 20;
    program_stamp = program ? ct_file_stamp(program) : NULL;
    if (program_stamp && *program_stamp && most_bytes && g_strcmp0(place, "off") != 0)
        folder =
            place && *place ? g_strdup(place) : g_build_filename(ct_user_cache_folder(), "cartune", NULL);
}

bool ct_cache_is_open(void) {
    return folder;
}

char *ct_file_stamp(const char *path) {
    GStatBuf status;
    ct_file_id id;
    if (g_stat(path, &status) != 0 || !ct_identify_file(path, &id))
        return g_strdup("");
    return g_strdup_printf(
        "%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
        (guint64)id.number, (gint64)status.st_size, (gint64)status.st_mtime, (gint64)id.changed_us);
}

// ---- Keys ----

ct_key *ct_key_new(const char *kind) {
    ct_key *key = g_checksum_new(G_CHECKSUM_SHA256);
    ct_key_add_text(key, "%s %s %s", CT_VERSION, program_stamp ? program_stamp : "", kind);
    return key;
}

// The size comes first, so that no two lists of parts run together into the same bytes.
void ct_key_add(ct_key *key, const void *bytes, size_t size) {
    if (!folder)
        return;
    g_checksum_update(key, (const guchar *)&size, sizeof size);
    g_checksum_update(key, bytes, (gssize)size);
}

void ct_key_add_text(ct_key *key, const char *format, ...) {
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    ct_key_add(key, text, strlen(text));
}

// ---- Entries ----

static char *entry_path(const char *name) {
    g_autofree char *file = g_strconcat(name, ".entry", NULL);
    return g_build_filename(folder, file, NULL);
}

static void compute_check(const char *name, const void *bytes, size_t size, uint8_t check[CHECK_BYTES]) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(sum, (const guchar *)name, NAME_LETTERS);
    g_checksum_update(sum, bytes, (gssize)size);
    g_checksum_get_digest(sum, check, &(size_t){CHECK_BYTES});
}

GBytes *ct_cache_fetch(ct_key *key) {
    if (!folder)
        return NULL;
    const char *name = g_checksum_get_string(key);
    g_autofree char *path = entry_path(name);
    GStatBuf status;
    char *content = NULL;
    size_t size = 0;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > most_bytes ||
        !g_file_get_contents(path, &content, &size, NULL))
        return NULL;
    g_autoptr(GBytes) whole = g_bytes_new_take(content, size);
    uint8_t check[CHECK_BYTES];
    if (size < CHECK_BYTES)
        return NULL;
    compute_check(name, content + CHECK_BYTES, size - CHECK_BYTES, check);
    if (memcmp(check, content, CHECK_BYTES) != 0)
        return NULL;
    (void)g_utime(path, NULL);
    return g_bytes_new_from_bytes(whole, CHECK_BYTES, size - CHECK_BYTES);
}

typedef struct {
    char *path;
    int64_t bytes, used_at;
} entry;

static void clear_entry(void *old) {
    g_free(((entry *)old)->path);
}

static int newest_first(const void *a, const void *b) {
    int64_t first = ((const entry *)a)->used_at, second = ((const entry *)b)->used_at;
    return (first < second) - (first > second);
}

// The folder may be one of the user's, so only files that are named as entries or their drafts count. The one
// that has just been stored always stays.
static void drop_oldest(const char *newest) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) entries = CT_ARRAY_OF(entry);
    g_array_set_clear_func(entries, clear_entry);
    g_autoptr(GRegex) own = g_regex_new("\\A[0-9a-f]{64}\\.entry(\\.\\w{6})?\\z", G_REGEX_RAW, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (!g_regex_match(own, name, 0, NULL) || g_stat(path, &status) != 0)
            continue;
        int64_t used_at = g_str_equal(path, newest) ? INT64_MAX : status.st_mtime;
        g_array_append_vals(entries, &(entry){g_steal_pointer(&path), status.st_size, used_at}, 1);
    }
    g_array_sort(entries, newest_first);
    int64_t bytes = 0;
    for (guint number = 0; number < entries->len; number++) {
        bytes += g_array_index(entries, entry, number).bytes;
        if (bytes > most_bytes || number >= MOST_ENTRIES)
            (void)g_unlink(g_array_index(entries, entry, number).path);
    }
}

void ct_cache_store(ct_key *key, const void *bytes, size_t size) {
    if (!folder || (int64_t)size > most_bytes / LARGEST_SHARE || g_mkdir_with_parents(folder, 0700) != 0)
        return;
    const char *name = g_checksum_get_string(key);
    g_autofree char *path = entry_path(name);
    g_autofree uint8_t *whole = g_malloc(CHECK_BYTES + size);
    compute_check(name, bytes, size, whole);
    if (size)
        memcpy(whole + CHECK_BYTES, bytes, size);
    // The second flag skips waiting for the disk, as the checksum would show what a crash had cut short.
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    if (g_file_set_contents_full(path, (const char *)whole, (gssize)(CHECK_BYTES + size), flags, 0600, NULL))
        drop_oldest(path);
}

// ---- The parts of an entry ----

void ct_put_block(GByteArray *out, const void *bytes, size_t size) {
    ct_put_number(out, size, 4);
    g_byte_array_append(out, bytes, size);
}

ct_reader ct_take_block(ct_reader *in) {
    return ct_take_reader(in, (uint32_t)ct_read_s32le(in));
}

void ct_put_text(GByteArray *out, const char *text) {
    ct_put_block(out, text, text ? strlen(text) + 1 : 0);
}

const char *ct_take_text(ct_reader *in) {
    ct_reader block = ct_take_block(in);
    return block.size ? (const char *)block.bytes : NULL;
}

void ct_put_messages(GByteArray *out, const ct_diags *diags, guint first) {
    ct_put_number(out, diags->list->len - first, 4);
    for (guint i = first; i < diags->list->len; i++) {
        const ct_diag *diag = diags->list->pdata[i];
        ct_put_text(out, diag->where);
        ct_put_text(out, diag->warning);
        ct_put_block(out, &diag->place, sizeof diag->place);
        ct_put_text(out, diag->place.file);
        ct_put_text(out, diag->text);
    }
    ct_put_text(out, diags->where);
}

void ct_take_messages(ct_reader *in, ct_diags *diags) {
    for (int left = ct_read_s32le(in); left > 0; left--) {
        ct_diags_set_file(diags, ct_take_text(in));
        const char *warning = g_intern_string(ct_take_text(in));
        ct_place place;
        memcpy(&place, ct_take_block(in).bytes, sizeof place);
        place.file = g_intern_string(ct_take_text(in));
        ct_warn_at(diags, place, warning, "%s", ct_take_text(in));
    }
    ct_diags_set_file(diags, ct_take_text(in));
}
