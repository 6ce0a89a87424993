// What a command that compiles has been asked for, and the steps from that to its output.
#pragma once

#include "build/take.h"
#include "cli/cli.h"
#include "studio/source.h"

// ---- settings.c: the options that both the command line and a project can give; the command line wins ----

typedef enum {
    CLI_OPTIMIZE,
    CLI_REGION,
    CLI_BANK_SIZE,
    CLI_ZERO_PAGE,
    CLI_WITH,
    CLI_DIALECT,
    CLI_COMPAT,
    CLI_SEGMENT,
    CLI_PREFIX,
    CLI_SETTINGS
} cli_setting;

// Those from here on are only for a game's folder.
enum { CLI_FIRST_FOR_FOLDER = CLI_DIALECT };

extern const char *const CLI_SETTING_NAMES[CLI_SETTINGS + 1];

typedef struct cli_settings {
    ct_build_options build; // `output` must be set before any setting is
    const char *prefix;     // in lower case; NULL leaves a folder its usual names
    bool given[CLI_SETTINGS];
} cli_settings;

// Returns the problem, for the caller to free, or NULL. The first value of a setting counts, but lists add
// up.
char *cli_set(cli_settings *settings, cli_setting setting, const char *value);
// The same for an option that some target has as its own.
char *cli_set_own(cli_settings *settings, const ct_option *option, const char *value);

// Fills in the target's defaults. Returns the first setting that it lacks as a problem, or NULL.
char *cli_suit_settings(cli_settings *settings, const ct_target *target);

// ---- The request ----

typedef struct {
    const ct_target *target; // NULL while only the inputs can tell
    char *output, *depfile;
    char **effect_files;          // may be NULL
    const ct_file_format *format; // the output's, if it is written from the timelines; else NULL
    bool zipped, is_page;
    bool has_loops; // --loops is given
    cli_settings settings;
    ct_take_options take;
} cli_request;

// How one such command differs from the others.
typedef struct {
    const char *usage, *summary;
    const GOptionEntry *entries; // its own; may be NULL
    bool has_output, needs_no_input;
} cli_manual;

// request.c. Prints the problem if it fails. Clear the request either way.
bool cli_read_request(cli_command *command, char **arguments, cli_manual manual, cli_request *r);
void cli_request_clear(cli_request *r);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(cli_request, cli_request_clear)

// ending.c. Prints the problem too.
bool cli_choose_output(const cli_command *command, cli_request *r);

// prepare.c. Imports the inputs and settles the target. If an option is to blame for a failure, it sets
// `*misuse` for the caller to free.
bool cli_prepare(cli_command *command, cli_request *r, ct_soundtrack *soundtrack, char **misuse);
// Whether the path has the suffix of a format that people edit, such as a project.
bool cli_is_source(const char *path);
// The file that messages about the whole build name. `output` may be NULL.
const char *cli_build_name(const cli_command *command, const char *output);

// outputs.c. If any file is refused, none is written.
bool cli_write_outputs(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                       const ct_build *build);

// ---- build.c. Those that return an int return the exit status. ----

// The costs, as text or as JSON.
char *cli_make_report(const cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
                      const ct_costs *costs);
// Writes the outputs, and prints and frees the report, which is NULL if the build has failed.
int cli_finish(cli_command *command, const cli_request *r, const ct_soundtrack *soundtrack,
               const ct_build *build, char *report);
// Prints the messages, and the misuse unless that is NULL.
int cli_fail(cli_command *command, const char *misuse);
// page.c
int cli_build_page(cli_command *command, const cli_request *r);

// ---- seal.c: tells the files that cartune has made from those that someone has worked on ----

// Sealing adds a checksum, and each cli_protect_ function is the ct_objection that reads it.
GBytes *cli_seal_score(GBytes *score);
GBytes *cli_seal_clip(GBytes *wav);
GBytes *cli_seal_folder_file(GBytes *bytes);
const char *cli_protect_score(GBytes *old, const void *context);
// `unsealed` is the new clip's bytes. A file that has just those loses nothing.
const char *cli_protect_clip(GBytes *old, const void *unsealed);
const char *cli_protect_folder_file(GBytes *old, const void *context);

// ---- cached_build.c ----

// Comes before the import. A build for some outputs gets no key, and the other two then do nothing.
void cli_start_build_key(cli_command *command, const cli_request *r, char **arguments);
// For a hit: fills in the build's files, repeats its messages, and returns its report, for the caller to
// free.
char *cli_fetch_build(cli_command *command, ct_build *build);
// The build's messages are those from number `first_message` on.
void cli_store_build(const cli_command *command, const ct_build *build, const char *report,
                     guint first_message);
