// Errors and warnings, collected for the caller to show.
#pragma once

#include <glib.h>
#include <stdbool.h>

// ---- diag.c ----

typedef struct {
    const char *warning; // the warning's name, or NULL for an error
    char *where;
    char *text;
} ct_diag;

typedef struct {
    GPtrArray *list; // of ct_diag
    char *where;     // the file that new messages are about
} ct_diags;

void ct_diags_init(ct_diags *diags);
void ct_diags_clear(ct_diags *diags);
void ct_diags_set_file(ct_diags *diags, const char *file);

// Returns false, so that a failing function can end with `return ct_error(...)`.
bool ct_error(ct_diags *diags, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ct_warn(ct_diags *diags, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_diags, ct_diags_clear)

// ---- suggest.c ----

// Lists end with NULL, and letter case does not count. Returns -1 if the word is not there.
int ct_find_word(const char *word, const char *const *choices);

// Returns `did you mean "volume"?` or `it takes a, b, c`; `otherwise` if the list is empty or too long for
// that. The caller frees it.
char *ct_suggest(const char *word, const char *const *choices, const char *otherwise);

// How long work tells its caller where it has got to.
typedef struct {
    void (*report)(void *context, const char *stage, int done, int total); // may be NULL
    void *context;
} ct_progress;

static inline void ct_progress_report(ct_progress progress, const char *stage, int done, int total) {
    if (progress.report)
        progress.report(progress.context, stage, done, total);
}
