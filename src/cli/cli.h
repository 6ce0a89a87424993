// What the commands share: their common options, their inputs and outputs, and messages.
#pragma once

#include "import/import.h"

enum { CLI_DONE, CLI_FAILED, CLI_MISUSED };

typedef struct {
    const char *name; // of the command
    char **inputs;
    ct_import_options import;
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
// Prints and frees `text`. Returns the exit status.
int cli_print_result(char *text);

// files.c
bool cli_import(cli_command *command, ct_soundtrack *soundtrack, const char *path);

// A file that takes the place of `path` only once it is complete.
typedef struct {
    const char *path;
    char *draft_path;
    int descriptor;
} cli_output;

bool cli_output_open(cli_output *output, const char *path, ct_diags *diags);
bool cli_output_write(const cli_output *output, GBytes *bytes, ct_diags *diags);
bool cli_output_commit(cli_output *output, ct_diags *diags);
// Deletes the draft, unless it was committed.
void cli_output_close(cli_output *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_output, cli_output_close)
