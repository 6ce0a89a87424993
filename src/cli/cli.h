// What the commands share: their common options, their inputs, and messages. Only src/cli prints.
#pragma once

#include "base/cache.h"
#include "formats/format.h"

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
    ct_gate gate;      // the studio's say in which files are read; empty otherwise
    GPtrArray *loaded; // the paths of all the files that have been read
    ct_key *build_key; // NULL unless the build is to be cached
    GString *stamps;   // with a key: of the files that have been read, as they were then
    ct_import_options import;
    struct cli_settings *settings; // which a project's options add to, or NULL
    gboolean json;
    GHashTable *silenced; // names of warnings
    bool warnings_fail;   // -Werror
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
// Reads the common options and `entries`. These three print the problem and return false or -1.
bool cli_parse(cli_command *command, char **arguments, const char *usage, const char *summary,
               const GOptionEntry *entries);
G_GNUC_PRINTF(2, 3) bool cli_misuse(const cli_command *command, const char *format, ...);
// The index of `value` in `choices`, which ends with NULL; `fallback` if the option was not given.
int cli_choose(const cli_command *command, const char *option, const char *value, const char *const *choices,
               int fallback);
// Sets `*chosen` to that index, and prints nothing. Returns the problem, for the caller to free, or NULL.
char *cli_find_choice(const char *option, const char *value, const char *const *choices, int *chosen);

// messages.c
ct_progress cli_progress(cli_command *command);
// Prints the messages collected so far. Returns false if any is an error or a fatal warning.
bool cli_flush_messages(cli_command *command);
// The same for another list of messages, which it does not empty.
bool cli_print_messages(const cli_command *command, const ct_diags *diags);
// Prints and frees `text`. Returns the exit status.
int cli_print_result(char *text);

// exporters.c: parts of a ct_project_host.
char *cli_find_exporter(void *context, const struct ct_exporter *exporter, ct_diags *diags);
GBytes *cli_export(void *context, const struct ct_export *export, ct_diags *diags);

// cached_build.c. The first comes before a file is read for the first time, and the second after every read.
void cli_note_stamp(const cli_command *command, const char *path);
void cli_add_to_build_key(const cli_command *command, const char *path, GBytes *content);

// input.c
// It takes no options from projects.
ct_project_host cli_host(cli_command *command);
bool cli_import(cli_command *command, ct_soundtrack *soundtrack, const char *path);

// Once all is imported: warns if --input-region names a file that has not been read.
void cli_check_input_regions(cli_command *command);
