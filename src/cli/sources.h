// The files that a build must never replace.
#pragma once

// Returns those that were loaded, and all that they import at any depth, for g_strfreev. Both lists end with
// NULL.
char **cli_list_sources(char *const *loaded);
