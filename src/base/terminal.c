// A program has one standard input, so its state here is static.
#include "base/terminal.h"

#include "base/system.h"

#include <stdio.h>

static ct_key_listener listener;
static guint key_watch;
static bool has_changed_mode;

bool ct_has_terminal(void) {
    return ct_terminal_columns() >= 0;
}

void ct_show_status_line(const char *text) {
    int columns = ct_terminal_columns();
    if (columns < 0)
        return;
    long letters = g_utf8_strlen(text, -1);
    if (columns)
        letters = MIN(letters, columns - 1);
    (void)fprintf(stderr, "\r\033[K%.*s", (int)(g_utf8_offset_to_pointer(text, letters) - text), text);
}

static gboolean read_key(GIOChannel *input, G_GNUC_UNUSED GIOCondition condition,
                         G_GNUC_UNUSED void *context) {
    char key = 0;
    bool has_key = g_io_channel_read_chars(input, &key, 1, &(size_t){0}, NULL) == G_IO_STATUS_NORMAL;
    if (!has_key)
        key_watch = 0;
    listener.on_key(listener.context, has_key ? (unsigned char)key : EOF);
    return has_key ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
}

bool ct_capture_keys(ct_key_listener keys) {
    listener = keys;
    has_changed_mode = ct_take_single_keys(true);
    g_autoptr(GIOChannel) input = g_io_channel_unix_new(fileno(stdin));
    g_io_channel_set_encoding(input, NULL, NULL);
    g_io_channel_set_buffered(input, false);
    key_watch = g_io_add_watch(input, G_IO_IN | G_IO_HUP | G_IO_NVAL, read_key, NULL);
    return has_changed_mode;
}

void ct_release_keys(void) {
    g_clear_handle_id(&key_watch, g_source_remove);
    if (has_changed_mode)
        ct_take_single_keys(false);
}
