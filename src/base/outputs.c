// Checks, drafts and commits the output files. Two paths are one file if they resolve to the same name or
// have the same identity, so neither a link nor another spelling gets past the checks.
#include "base/outputs.h"

#include "base/temporary.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

// Where a path leads.
typedef struct {
    char *path, *real_path;
    const char *target; // whichever of those is written
    GStatBuf status;    // if it exists,
    ct_file_id id;      // as this is
    int error;          // from stat; 0 if it exists
} place;

typedef struct {
    place place;
    GBytes *bytes;
    bool is_in_folder, is_unchanged;
    char *draft_path; // NULL until there is a draft
    int descriptor;   // -1 unless the draft is open
} planned_file;

static place find_place(const char *path) {
    place found = {g_strdup(path), .real_path = ct_real_path(path)};
    // The path as given is used where it can be, since the folders above the working one may be closed to us.
    g_autofree char *folder = g_path_get_dirname(path);
    bool is_direct = g_file_test(folder, G_FILE_TEST_IS_DIR) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    found.target = is_direct ? found.path : found.real_path;
    if (g_stat(path, &found.status) != 0 && g_stat(found.target, &found.status) != 0)
        found.error = errno;
    else if (!ct_identify_file(path, &found.id))
        ct_identify_file(found.target, &found.id);
    return found;
}

static void clear_place(place *p) {
    g_free(p->path);
    g_free(p->real_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(place, clear_place)

static void clear_file(void *pointer) {
    planned_file *file = pointer;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->draft_path)
        ct_temporary_remove(file->draft_path);
    g_free(file->draft_path);
    g_clear_pointer(&file->bytes, g_bytes_unref);
    clear_place(&file->place);
}

ct_outputs ct_outputs_new(char *const *inputs, ct_diags *diags) {
    GArray *files = CT_ARRAY_OF(planned_file);
    g_array_set_clear_func(files, clear_file);
    return (ct_outputs){inputs, diags, files, g_ptr_array_new_with_free_func(g_free),
                        g_ptr_array_new_with_free_func(g_free)};
}

void ct_outputs_clear(ct_outputs *outputs) {
    g_array_unref(outputs->files);
    for (guint i = outputs->new_folders->len; i-- > 0;)
        ct_temporary_remove(outputs->new_folders->pdata[i]);
    g_ptr_array_unref(outputs->new_folders);
    g_ptr_array_unref(outputs->obsolete);
}

static planned_file *file_at(const ct_outputs *outputs, guint number) {
    return &g_array_index(outputs->files, planned_file, number);
}

static bool fail_to_write(ct_diags *diags, const place *p, int error) {
    ct_diags_set_file(diags, p->path);
    return ct_error(diags, "cannot write it: %s; choose another place", g_strerror(error));
}

// ---- Checking ----

static bool is_file(const place *p, ct_file_id id) {
    return !p->error && p->id.device == id.device && p->id.number == id.number;
}

static bool is_input(const ct_outputs *outputs, const place *p) {
    ct_file_id id;
    for (char *const *input = outputs->inputs; !p->error && *input; input++)
        if (ct_identify_file(*input, &id) && is_file(p, id))
            return true;
    return false;
}

// Two outputs clash too if one needs the other's name for a folder.
static const place *find_clash(const ct_outputs *outputs, const place *p) {
    for (guint i = 0; i < outputs->files->len; i++) {
        const place *other = &file_at(outputs, i)->place;
        if (ct_is_same_path(p->real_path, other->real_path) || (!other->error && is_file(p, other->id)) ||
            ct_is_within(p->real_path, other->real_path) || ct_is_within(other->real_path, p->real_path))
            return other;
    }
    return NULL;
}

static bool fail_as_device(ct_diags *diags) {
    return ct_error(diags, "cannot write it: it is not an ordinary file; choose another place");
}

static bool check_place(const ct_outputs *outputs, const place *p, ct_diags *diags) {
    const place *other = find_clash(outputs, p);
    if (is_input(outputs, p))
        return ct_error(diags, "this is also an input, and would be lost; give the output another name");
    if (other)
        return ct_error(diags, "this build also writes %s there; give each output a name of its own",
                        other->path);
    g_autofree char *name = g_path_get_basename(p->path);
    if (!ct_is_ordinary_name(name))
        return fail_as_device(diags);
    if (*p->path && p->error == ENOENT) // a new file
        return true;
    if (p->error || S_ISDIR(p->status.st_mode))
        return fail_to_write(diags, p, p->error ? p->error : EISDIR);
    return S_ISREG(p->status.st_mode) || fail_as_device(diags);
}

// Asks the output's objection whether the file that is there may be replaced. An empty one always may.
static bool check_content(const place *p, const ct_output *output, bool *is_unchanged, ct_diags *diags) {
    if (p->error || !p->status.st_size || !output->objection)
        return true;
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(p->target, false, &error);
    if (!mapped)
        return ct_error(diags, "cannot tell what would be lost here (%s); delete it, or choose another name",
                        error->message);
    g_autoptr(GBytes) old = g_mapped_file_get_bytes(mapped);
    *is_unchanged = output->is_in_folder && g_bytes_equal(old, output->bytes);
    const char *objection = *is_unchanged ? NULL : output->objection(old, output->context);
    return !objection || ct_error(diags, "%s", objection);
}

bool ct_outputs_add(ct_outputs *outputs, ct_output output) {
    planned_file file = {find_place(output.path), output.bytes ? g_bytes_ref(output.bytes) : NULL,
                         output.is_in_folder, .descriptor = -1};
    ct_diags_set_file(outputs->diags, output.path);
    bool is_allowed = check_place(outputs, &file.place, outputs->diags) &&
                      check_content(&file.place, &output, &file.is_unchanged, outputs->diags);
    if (is_allowed)
        g_array_append_val(outputs->files, file);
    else
        clear_file(&file);
    return is_allowed;
}

void ct_outputs_add_obsolete(ct_outputs *outputs, const char *path, ct_objection objection) {
    g_auto(place) p = find_place(path);
    g_auto(ct_diags) ignored = {0};
    ct_diags_init(&ignored);
    if (!p.error && p.status.st_size && !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
        check_place(outputs, &p, &ignored) &&
        check_content(&p, &(ct_output){path, .objection = objection}, &(bool){false}, &ignored))
        g_ptr_array_add(outputs->obsolete, g_strdup(path));
}

// ---- Writing ----

// Makes each folder on the way to the file that does not exist yet.
static bool make_folders(ct_outputs *outputs, const place *p) {
    g_autofree char *path = ct_path_with_slashes(p->target);
    const char *past_root = g_path_is_absolute(path) ? g_path_skip_root(path) : path;
    for (const char *end = past_root; (end = strchr(end + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, end - path);
        if (g_file_test(folder, G_FILE_TEST_IS_DIR))
            continue;
        if (ct_tentative_folder(folder))
            g_ptr_array_add(outputs->new_folders, g_steal_pointer(&folder));
        else if (errno != EEXIST) // another build may be making it too
            return fail_to_write(outputs->diags, p, errno);
    }
    return true;
}

static bool close_draft(const ct_outputs *outputs, planned_file *file) {
    int error = g_fsync(file->descriptor) == 0 ? 0 : errno;
    close(file->descriptor);
    file->descriptor = -1;
    return !error || fail_to_write(outputs->diags, &file->place, error);
}

// The draft is beside the file that any link leads to, so that renaming it leaves the link as it is.
static bool write_draft(const ct_outputs *outputs, planned_file *file) {
    const place *p = &file->place;
    g_autofree char *folder = g_path_get_dirname(p->target),
                    *path = g_build_filename(folder, ".cartune-XXXXXX", NULL);
    // A draft that replaces a file stays private until it has that file's permissions.
    file->descriptor = ct_temporary_file(path, p->error ? 0666 : 0600);
    if (file->descriptor < 0)
        return fail_to_write(outputs->diags, p, errno);
    file->draft_path = g_steal_pointer(&path);
    if (!p->error)
        ct_copy_permissions(file->descriptor, p->target);
    if (!file->bytes)
        return true;
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file->bytes, &size);
    for (ssize_t done = 0, written = 0; (size_t)done < size; done += written) {
        written = write(file->descriptor, bytes + done, size - done);
        if (written < 0)
            return fail_to_write(outputs->diags, p, errno);
    }
    return close_draft(outputs, file);
}

bool ct_outputs_draft(ct_outputs *outputs) {
    for (guint i = 0; i < outputs->files->len; i++) {
        planned_file *file = file_at(outputs, i);
        if ((file->is_in_folder && !make_folders(outputs, &file->place)) ||
            (!file->is_unchanged && !write_draft(outputs, file)))
            return false;
    }
    return true;
}

int ct_outputs_descriptor(const ct_outputs *outputs) {
    for (guint i = 0; i < outputs->files->len; i++)
        if (!file_at(outputs, i)->bytes)
            return file_at(outputs, i)->descriptor;
    return -1;
}

bool ct_outputs_commit(ct_outputs *outputs) {
    for (guint i = 0; i < outputs->files->len; i++)
        if (file_at(outputs, i)->descriptor >= 0 && !close_draft(outputs, file_at(outputs, i)))
            return false;
    // Once the first file is replaced, the others must follow.
    ct_yield_to_signal();
    ct_hold_signals();
    bool done = true;
    for (guint i = 0; done && i < outputs->files->len; i++) {
        const planned_file *file = file_at(outputs, i);
        if (file->draft_path && g_rename(file->draft_path, file->place.target) != 0)
            done = fail_to_write(outputs->diags, &file->place, errno);
    }
    for (guint i = 0; done && i < outputs->obsolete->len; i++)
        g_unlink(outputs->obsolete->pdata[i]);
    ct_release_signals();
    return done;
}
