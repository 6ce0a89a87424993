// The terminal, through POSIX. A program has one standard input, so its state here is static.
#include "base/terminal.h"

#include <glib-unix.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static ct_key_listener listener;
static guint key_watch;
static struct termios usual_mode;
static bool has_changed_mode;

bool ct_has_terminal(void) {
    return isatty(STDERR_FILENO);
}

void ct_show_status_line(const char *text) {
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;
    long letters = g_utf8_strlen(text, -1);
    if (size.ws_col)
        letters = MIN(letters, size.ws_col - 1);
    (void)fprintf(stderr, "\r\033[K%.*s", (int)(g_utf8_offset_to_pointer(text, letters) - text), text);
}

static gboolean read_key(int descriptor, G_GNUC_UNUSED GIOCondition condition, G_GNUC_UNUSED void *context) {
    unsigned char key = 0;
    bool has_key = read(descriptor, &key, 1) == 1;
    if (!has_key)
        key_watch = 0;
    listener.on_key(listener.context, has_key ? key : EOF);
    return has_key ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
}

bool ct_capture_keys(ct_key_listener keys) {
    listener = keys;
    key_watch = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_NVAL, read_key, NULL);
    has_changed_mode = tcgetattr(STDIN_FILENO, &usual_mode) == 0;
    struct termios mode = usual_mode;
    mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    if (has_changed_mode)
        tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    return has_changed_mode;
}

void ct_release_keys(void) {
    g_clear_handle_id(&key_watch, g_source_remove);
    if (has_changed_mode)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_mode);
}
