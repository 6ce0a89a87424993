// base/system.h for Linux and the other POSIX systems.
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>

enum { MOST_LINKS = 40, PERMISSIONS = 07777 };

// ---- The program ----

void ct_system_start(void) {
}

// Only Linux has a priority for each thread. The threads and programs that it starts inherit that.
void ct_lower_thread_priority(void) {
#ifdef __linux__
    enum { NICENESS = 5 };
    int own = getpriority(PRIO_PROCESS, (id_t)getpid());
    (void)setpriority(PRIO_PROCESS, 0, own + NICENESS);
#endif
}

// A desktop gives a program no terminal, so users start it from one.
bool ct_is_started_from_desktop(void) {
    return false;
}

bool ct_open_in_browser(const char *address, GError **error) {
    return g_app_info_launch_default_for_uri(address, NULL, error);
}

// ---- Files ----

bool ct_identify_file(const char *path, ct_file_id *id) {
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return false;
#ifdef __APPLE__
    struct timespec changed = {status.st_ctime, status.st_ctimensec};
#else
    struct timespec changed = status.st_ctim;
#endif
    *id = (ct_file_id){status.st_dev, status.st_ino,
                       (int64_t)changed.tv_sec * G_USEC_PER_SEC + changed.tv_nsec / 1000};
    return true;
}

// realpath() would stop at a link to a file that is yet to be written, or at a folder that is yet to be made.
// So this takes the names off the front of the path one by one, and puts each link's target back in its
// place.
char *ct_real_path(const char *path) {
    g_autofree char *start = g_path_is_absolute(path) ? g_strdup("") : getcwd(NULL, 0);
    if (!start)
        return g_strdup(path);
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(rest, "%s/%s/", start, path);
    char *real = g_strdup("/");
    for (int links = 0; rest->len;) {
        size_t length = strcspn(rest->str, "/");
        g_autofree char *name = g_strndup(rest->str, length), *next = g_canonicalize_filename(name, real),
                        *target = links < MOST_LINKS ? g_file_read_link(next, NULL) : NULL;
        g_string_erase(rest, 0, (gssize)length + 1);
        if (!target) {
            g_free(real);
            real = g_steal_pointer(&next);
            continue;
        }
        links++;
        g_string_prepend(g_string_prepend_c(rest, '/'), target);
        if (g_path_is_absolute(target))
            real[1] = 0; // back to the root
    }
    return real;
}

char *ct_path_with_slashes(const char *path) {
    return g_strdup(path);
}

char *ct_comparable_path(const char *path) {
    return g_canonicalize_filename(path, NULL);
}

bool ct_is_ordinary_name(G_GNUC_UNUSED const char *name) {
    return true;
}

const char *ct_user_cache_folder(void) {
    return g_get_user_cache_dir();
}

int ct_make_unique_file(char *path, int mode) {
    return g_mkstemp_full(path, O_RDWR | O_CLOEXEC, mode);
}

// Only root may give a file away, and some file systems have no modes.
void ct_copy_permissions(int descriptor, const char *from) {
    GStatBuf old;
    if (g_stat(from, &old) != 0)
        return;
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old.st_gid);
    (void)fchmod(descriptor, old.st_mode & PERMISSIONS);
}

// ---- Other programs ----

const char CT_TEMPORARY_VARIABLE[] = "TMPDIR";

char *ct_find_program(const char *name) {
    g_autofree char *found = g_find_program_in_path(name);
    return found ? g_canonicalize_filename(found, NULL) : NULL;
}

void ct_kill_process(int number) {
    (void)kill(number, SIGKILL);
}

// ---- Signals ----
// A handler may not list a folder or take a lock, so it only wakes a thread, through a pipe. That thread
// cleans up, and then raises the signal again with its default action.

static const int FATAL_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};

static void (*cleaning)(void);
static int wake_up[2];
static atomic_int caught_signal;

static void *await_signal(void *unused) {
    while (read(wake_up[0], &(char){0}, 1) != 1)
        continue;
    cleaning();
    int number = caught_signal;
    (void)signal(number, SIG_DFL);
    (void)raise(number);
    return unused;
}

static void on_signal(int number) {
    int cause = errno;
    caught_signal = number;
    (void)!write(wake_up[1], "", 1);
    errno = cause;
}

void ct_catch_fatal_signals(void (*clean_up)(void)) {
    static GThread *cleaner;
    if (!cleaner && g_unix_open_pipe(wake_up, FD_CLOEXEC, NULL)) {
        cleaning = clean_up;
        cleaner = g_thread_try_new("clean up", await_signal, NULL, NULL);
    }
    for (size_t i = 0; cleaner && i < G_N_ELEMENTS(FATAL_SIGNALS); i++) {
        struct sigaction old, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        sigemptyset(&action.sa_mask);
        if (sigaction(FATAL_SIGNALS[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) // as under nohup
            sigaction(FATAL_SIGNALS[i], &action, NULL);
    }
}

bool ct_is_ending_by_signal(void) {
    return caught_signal;
}

static gboolean quit_loop(void *loop) {
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

// The watches stay, since removing one would leave its signal for a moment with no handler to clean up.
void ct_quit_on_signals(GMainLoop *loop) {
    g_unix_signal_add(SIGINT, quit_loop, loop);
    g_unix_signal_add(SIGTERM, quit_loop, loop);
    g_unix_signal_add(SIGHUP, quit_loop, loop);
}

// ---- The terminal ----

int ct_terminal_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : -1;
}

bool ct_take_single_keys(bool is_on) {
    static struct termios usual_mode;
    if (is_on && tcgetattr(STDIN_FILENO, &usual_mode) != 0)
        return false;
    struct termios mode = usual_mode;
    if (is_on)
        mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    return tcsetattr(STDIN_FILENO, TCSANOW, &mode) == 0;
}
