// What the library tells its user, since it never prints: errors and warnings, collected for the caller to
// show; help with wording those; and the progress of long work.
#pragma once

#include "base/arrays.h"

// ---- diag.c ----

// The place in the music that a warning is about, to which the studio can take the user. A track is known by
// its file and its number there, and a moment by its time, since a project may rename a song and a console
// may refit it to another rate.
typedef struct {
    const char *file; // interned; NULL for a message without a place
    int track;        // counted from 1; 0 for all the file's tracks
    double seconds;
    bool is_row; // the moment is a tracker's row, whose time was not known yet
    uint8_t order, row;
} ct_place;

typedef struct {
    const char *warning; // the warning's name, or NULL for an error
    char *where;
    char *text;
    ct_place place;
} ct_diag;

typedef struct {
    GPtrArray *list; // of ct_diag
    char *where;     // the file that new messages are about
} ct_diags;

void ct_diags_init(ct_diags *diags);
void ct_diags_clear(ct_diags *diags);
void ct_diags_set_file(ct_diags *diags, const char *file);
// Adds a copy of each of the other's messages.
void ct_diags_append(ct_diags *diags, const ct_diags *from);

// Returns false, so that a failing function can end with `return ct_error(...)`.
bool ct_error(ct_diags *diags, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ct_warn(ct_diags *diags, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
// The same for a warning with a place, which the text should name too. ct_place_of makes one for a song.
void ct_warn_at(ct_diags *diags, ct_place place, const char *name, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

// All the tracks of the file that new messages are about.
static inline ct_place ct_place_of_file(const ct_diags *diags) {
    return (ct_place){.file = g_intern_string(diags->where)};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_diags, ct_diags_clear)

// ---- words.c ----

// Returns the word's index in `choices`, which ends with NULL, or -1. Letter case does not count.
int ct_find_word(const char *word, const char *const *choices);

// Returns `did you mean "volume"?` or `it takes a, b, c`; `otherwise` if the list is empty or too long for
// that. The caller frees it.
char *ct_suggest(const char *word, const char *const *choices, const char *otherwise);

// Joins the words with commas, and the last two with `last`, such as " or ". The caller frees the result.
char *ct_join_words(const GPtrArray *words, const char *last);
// Joins the names whose bits are set, with `separator`. `names` ends with NULL. The caller frees the result.
char *ct_join_bits(const char *const *names, int bits, const char *separator);

// ---- Progress ----

// A callback through which long work reports how far it has got.
typedef struct {
    void (*report)(void *context, const char *stage, int done, int total); // may be NULL
    void *context;
} ct_progress;

static inline void ct_progress_report(ct_progress progress, const char *stage, int done, int total) {
    if (progress.report)
        progress.report(progress.context, stage, done, total);
}
