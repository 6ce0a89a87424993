// What `play` and `studio` share: they compile again and again, and run until they are stopped.
#pragma once

#include "base/temporary.h"
#include "cli/request.h"
#include "studio/player.h"

typedef struct {
    cli_command *command;
    cli_request request;
    ct_compiler compiler;
    ct_inputs inputs;
    GMainLoop *loop;
} cli_session;

// Prints the problem if it fails. Clear the session either way.
bool cli_session_init(cli_session *session, cli_command *command, char **arguments, cli_manual manual);
void cli_session_clear(cli_session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_session, cli_session_clear)

// ---- deck.c: the keys and the status line of `cartune play` ----

extern const char CLI_DECK_KEYS[];

typedef struct {
    ct_player player;
    int effect;                                                          // the one that Enter fires
    enum { CLI_NO_ESCAPE, CLI_AFTER_ESCAPE, CLI_AFTER_BRACKET } escaped; // how much of an arrow key has come
    char *note;                                                          // what last happened; may be NULL
} cli_deck;

// Returns false for the key that quits.
bool cli_deck_press(cli_deck *deck, char key);
// Takes the text over.
void cli_deck_note(cli_deck *deck, char *text);
// The caller frees it.
char *cli_deck_line(const cli_deck *deck);
