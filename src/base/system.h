// All that depends on the operating system and that GLib does not cover. system/posix.c and system/windows.c
// each have every function, and the build takes one of the two.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// ---- The program ----

// Comes before anything is read or printed.
void ct_system_start(void);
// Whether the program was started by a double click, or by files dropped on it. It then has a window of its
// own, which closes as it ends.
bool ct_is_started_from_desktop(void);
bool ct_open_in_browser(const char *address, GError **error);

// Makes the calling thread give way to the others, where the system can.
void ct_lower_thread_priority(void);

// ---- Files ----

typedef struct {
    uint64_t device, number; // which two names of one file have in common
    int64_t changed_us;      // when it was last written or replaced, on the clock of g_get_real_time
} ct_file_id;

// Returns false if there is no such file.
bool ct_identify_file(const char *path, ct_file_id *id);
// The absolute path without links, whether or not the file or its folders exist. The caller frees it.
char *ct_real_path(const char *path);
// The path with a slash between its names, as every system takes it. The caller frees it.
char *ct_path_with_slashes(const char *path);
// The absolute path in a form that is equal for all its spellings, but for links. The caller frees it.
char *ct_comparable_path(const char *path);
// Whether a name without a slash stands for an ordinary file in its folder, and not for a device or a drive.
bool ct_is_ordinary_name(const char *name);
// Where programs keep what they can make again.
const char *ct_user_cache_folder(void);
// Makes a file as g_mkstemp does, that no other program inherits. Returns a descriptor, or -1 and errno.
int ct_make_unique_file(char *path, int mode);
// Gives an open file the owner and the mode of another, as far as that is allowed.
void ct_copy_permissions(int descriptor, const char *from);

// ---- Other programs ----

// The environment variable that names the folder for temporary files.
extern const char CT_TEMPORARY_VARIABLE[];

// Returns the absolute path of a program that comes with cartune or is on the PATH, for the caller to free;
// or NULL.
char *ct_find_program(const char *name);
void ct_kill_process(int number);

// ---- Signals, such as Ctrl-C ----

// From now on, a signal that ends the program first calls `clean_up` on another thread.
void ct_catch_fatal_signals(void (*clean_up)(void));
bool ct_is_ending_by_signal(void);
// Until ct_catch_fatal_signals is called again, a request to stop only quits the loop.
void ct_quit_on_signals(GMainLoop *loop);

// ---- The terminal ----

// The width of the terminal that standard error goes to: 0 if that is unknown, and -1 if there is none.
int ct_terminal_columns(void);
// Makes the terminal of standard input pass each key on at once and unseen, or as it did before. Returns
// false if there is none.
bool ct_take_single_keys(bool is_on);
