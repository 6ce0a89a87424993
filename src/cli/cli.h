// What the commands share: their common options, their inputs and outputs, and messages.
#pragma once

#include "import/import.h"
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

// outputs.c. Files that take the place of the old ones only once they are all complete.
enum { CLI_MAX_OUTPUTS = 512 };

typedef struct {
    struct {
        char *path, *draft_path;
        int descriptor;
    } files[CLI_MAX_OUTPUTS];
    int count;
    ct_diags *diags;
} cli_outputs;

// Returns a descriptor to write to, or -1.
int cli_outputs_open(cli_outputs *outputs, const char *path);
bool cli_outputs_write(cli_outputs *outputs, const char *path, GBytes *bytes);
// Reports errno, and returns false.
bool cli_fail_to_write(const cli_outputs *outputs, const char *path);
bool cli_outputs_commit(cli_outputs *outputs);
// Deletes the drafts that were not committed.
void cli_outputs_close(cli_outputs *outputs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_outputs, cli_outputs_close)

// folder.c. `files` holds ct_file. Leaves out those that the folder already has.
bool cli_write_folder(cli_outputs *outputs, const char *folder, const GArray *files);
// Deletes what only an earlier build had, such as another dialect's source or one more bank.
void cli_remove_stale_files(const char *folder, const GArray *files);

// seal.c. A score is a source too, so one that cartune writes ends with a line that tells whether it has been
// edited.
GBytes *cli_seal_score(GBytes *score);
bool cli_may_replace_score(const char *path, ct_diags *diags);

// depfile.c. Both lists end with NULL. Returns NULL on failure.
GBytes *cli_make_rule(char *const *outputs, char *const *inputs, ct_diags *diags);
