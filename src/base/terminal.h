// The terminal, if there is one: a status line on standard error, and single keys from standard input.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Whether standard error is a terminal.
bool ct_has_terminal(void);
// Replaces the terminal's current line by `text`, cut to its width. Does nothing without a terminal.
void ct_show_status_line(const char *text);

typedef struct {
    void (*on_key)(void *context, int key); // gets EOF once the input has ended
    void *context;
} ct_key_listener;

// Passes each byte of standard input to the listener, from the main loop, until ct_release_keys. Returns
// whether the input is a terminal, which then neither echoes nor waits for Enter.
bool ct_capture_keys(ct_key_listener keys);
void ct_release_keys(void);
