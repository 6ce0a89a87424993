// Keeps a list of the temporary files and folders, so that none is left when a signal ends the program. Any
// thread may call these.
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

// Makes a private folder among the temporary files, named after a pattern that ends in XXXXXX. Returns NULL
// on failure.
char *ct_temporary_folder(const char *pattern, GError **error);
// Makes a file, and fills in the XXXXXX that ends its path. Returns a descriptor, or -1 and errno.
int ct_temporary_file(char *path, int mode);
// Makes a folder that is taken away again only if it is empty. Returns false and errno on failure.
bool ct_tentative_folder(const char *path);
// Deletes one of the above, and takes it off the list.
void ct_temporary_remove(const char *path);
void ct_remove_tree(const char *path);

// Starts a process that writes in a temporary folder, and so must be killed before that is deleted. Once it
// has ended, forget its `*number`.
GSubprocess *ct_temporary_start_writer(GSubprocessLauncher *launcher, char **argv, int *number,
                                       GError **error);
void ct_temporary_forget_writer(int process);

// Between these two calls, the cleaning up after a signal waits, and so does any other thread that calls a
// function of this file.
void ct_hold_signals(void);
void ct_release_signals(void);

// From now on, a signal that ends the program first deletes all that is on the list.
void ct_clean_up_on_signals(void);
// Runs a main loop until it is quit, which Ctrl-C and the like then do. After that, a second signal ends the
// program at once.
void ct_run_until_signal(GMainLoop *loop);
// Never returns if a signal is ending the program, so that a failure which the signal caused is not reported.
void ct_yield_to_signal(void);
// For the end of the program: deletes what other threads still have, and lets them make no more.
void ct_clean_up_for_exit(void);
