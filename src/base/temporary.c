// Keeps the list of temporary files, and deletes them when a signal ends the program.
#include "base/temporary.h"

#include "base/system.h"

#include <errno.h>
#include <glib/gstdio.h>

// An assembler that is still running may add a file while its folder is being emptied.
enum { REMOVAL_TRIES = 8 };

typedef struct {
    char *path;
    bool only_if_empty;
} entry;

static GRecMutex lock;
static GSList *entries, *writers; // the newest first, so that a folder comes after what is in it

void ct_hold_signals(void) {
    g_rec_mutex_lock(&lock);
}

void ct_release_signals(void) {
    int cause = errno;
    g_rec_mutex_unlock(&lock);
    errno = cause;
}

static void add_entry(const char *path, bool only_if_empty) {
    entries = g_slist_prepend(entries, g_memdup2(&(entry){g_strdup(path), only_if_empty}, sizeof(entry)));
}

char *ct_temporary_folder(const char *pattern, GError **error) {
    ct_hold_signals();
    char *path = g_dir_make_tmp(pattern, error);
    if (path)
        add_entry(path, false);
    ct_release_signals();
    return path;
}

int ct_temporary_file(char *path, int mode) {
    ct_hold_signals();
    int descriptor = ct_make_unique_file(path, mode);
    if (descriptor >= 0)
        add_entry(path, false);
    ct_release_signals();
    return descriptor;
}

bool ct_tentative_folder(const char *path) {
    ct_hold_signals();
    bool is_made = g_mkdir(path, 0777) == 0;
    if (is_made)
        add_entry(path, true);
    ct_release_signals();
    return is_made;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders that cartune has made
static bool try_to_remove(const char *path) {
    g_autoptr(GDir) folder = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        try_to_remove(inner);
    }
    return g_remove(path) == 0 || errno == ENOENT;
}

void ct_remove_tree(const char *path) {
    for (int tries = 0; tries < REMOVAL_TRIES && !try_to_remove(path); tries++)
        continue;
}

static void remove_entry(entry *old) {
    if (old->only_if_empty)
        (void)g_rmdir(old->path);
    else
        ct_remove_tree(old->path);
    entries = g_slist_remove(entries, old);
    g_free(old->path);
    g_free(old);
}

void ct_temporary_remove(const char *path) {
    ct_hold_signals();
    GSList *found = entries;
    while (found && !g_str_equal(((entry *)found->data)->path, path))
        found = found->next;
    if (found)
        remove_entry(found->data);
    ct_release_signals();
}

GSubprocess *ct_temporary_start_writer(GSubprocessLauncher *launcher, char **argv, int *number,
                                       GError **error) {
    ct_hold_signals();
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, (const char *const *)argv, error);
    // It has no number if it has already ended.
    g_autofree char *identifier = process ? g_strdup(g_subprocess_get_identifier(process)) : NULL;
    *number = identifier ? (int)g_ascii_strtoll(identifier, NULL, 10) : 0;
    if (*number > 0)
        writers = g_slist_prepend(writers, GINT_TO_POINTER(*number));
    ct_release_signals();
    return process;
}

void ct_temporary_forget_writer(int process) {
    ct_hold_signals();
    writers = g_slist_remove(writers, GINT_TO_POINTER(process));
    ct_release_signals();
}

// Never releases the lock, so that no other thread can make another file before the program ends.
static void remove_all(void) {
    ct_hold_signals();
    for (const GSList *writer = writers; writer; writer = writer->next)
        ct_kill_process(GPOINTER_TO_INT(writer->data));
    while (entries)
        remove_entry(entries->data);
}

void ct_clean_up_on_signals(void) {
    ct_catch_fatal_signals(remove_all);
}

void ct_run_until_signal(GMainLoop *loop) {
    ct_quit_on_signals(loop);
    g_main_loop_run(loop);
    ct_clean_up_on_signals();
}

void ct_yield_to_signal(void) {
    while (ct_is_ending_by_signal())
        g_usleep(G_USEC_PER_SEC);
}

void ct_clean_up_for_exit(void) {
    ct_yield_to_signal();
    remove_all();
}
