// What the commands share: their common options, their inputs and outputs, and messages.
#pragma once

#include "formats/import.h"
#include "studio/source.h"

#define CLI_EXAMPLES                                                                                         \
    "NES:\n"                                                                                                 \
    "  cartune build song.ftm -o song.nsf\n"                                                                 \
    "  cartune build levels.ftm --sfx effects.ftm -o audio/\n"                                               \
    "Master System and Game Gear:\n"                                                                         \
    "  cartune build song.vgm -o song.sms\n"                                                                 \
    "  cartune build song.vgm --sfx effects.afb --target gg -o audio/\n"                                     \
    "Mega Drive:\n"                                                                                          \
    "  cartune build song.flac -o song.gen\n"                                                                \
    "  cartune build song.wav --rate 13317 --sfx effects.afb -o audio/\n"                                    \
    "Atari 2600:\n"                                                                                          \
    "  cartune build song.ttt -o song.a26\n"                                                                 \
    "  cartune build sounds.tune --target a2600 -o audio/\n"                                                 \
    "Any of them:\n"                                                                                         \
    "  cartune build game.tune -o report.html"

enum { CLI_DONE, CLI_FAILED, CLI_MISUSED };

typedef struct {
    const char *name;    // of the command
    const char *program; // as it was started
    char **inputs;
    ct_gate gate;      // may be empty
    GPtrArray *loaded; // the paths of all the files that have been read
    ct_import_options import;
    struct cli_settings *settings; // that a project may add to, or NULL
    gboolean json;
    GHashTable *silenced; // names of warnings
    bool warnings_fail;
    ct_diags diags;
    gint64 next_progress_us; // when the progress line may next be drawn
    bool shows_progress;
} cli_command;

// These get the arguments from the command's name on, and return the exit status.
int cli_build(cli_command *command, char **arguments);
int cli_info(cli_command *command, char **arguments);
int cli_play(cli_command *command, char **arguments);
int cli_studio(cli_command *command, char **arguments);

// options.c
void cli_command_init(cli_command *command, const char *name);
void cli_command_clear(cli_command *command);
// Reads the common options and `entries`. These three print the problem and return false or -1.
bool cli_parse(cli_command *command, char **arguments, const char *usage, const char *summary,
               const GOptionEntry *entries);
G_GNUC_PRINTF(2, 3) bool cli_misuse(const cli_command *command, const char *format, ...);
// The index of `value` in `choices`, which ends with NULL; `fallback` if the option was not given.
int cli_choose(const cli_command *command, const char *option, const char *value, const char *const *choices,
               int fallback);

// messages.c
ct_progress cli_progress(cli_command *command);
// Prints the messages collected so far. Returns false if any is an error or a fatal warning.
bool cli_flush_messages(cli_command *command);
// The same for any messages, which it keeps.
bool cli_print_messages(const cli_command *command, const ct_diags *diags);
// Prints and frees `text`. Returns the exit status.
int cli_print_result(char *text);

// input.c
GBytes *cli_load(void *command, const char *path, char **problem);
bool cli_import(cli_command *command, ct_soundtrack *soundtrack, const char *path);
