// The options of a build that both the command line and a project can give. The command line's win.
#pragma once

#include "build/target.h"

typedef enum {
    CLI_OPTIMIZE,
    CLI_REGION,
    CLI_BANK_SIZE,
    CLI_ZERO_PAGE,
    CLI_WITH,
    CLI_DIALECT,
    CLI_COMPAT,
    CLI_SEGMENT,
    CLI_SETTINGS
} cli_setting;

// Those from here on are only for a game's folder.
enum { CLI_FIRST_FOR_FOLDER = CLI_DIALECT };

extern const char *const CLI_SETTING_NAMES[CLI_SETTINGS + 1];

typedef struct cli_settings {
    ct_build_options build; // its output must be known first
    bool given[CLI_SETTINGS];
} cli_settings;

// Returns the problem, for the caller to free, or NULL. A setting that has been given keeps its value.
char *cli_set(cli_settings *settings, cli_setting setting, const char *value);
// The same for an option that some target has as its own.
char *cli_set_own(cli_settings *settings, const ct_option *option, const char *value);
// Returns the first target's option of this name, or NULL.
const ct_option *cli_find_own(const char *name);

// Fills in the target's defaults. Returns the first setting that it lacks as a problem, or NULL.
char *cli_suit_settings(cli_settings *settings, const ct_target *target);
