// Splits a .tune into lines and words, and reports a mistake with its line and a caret.
#pragma once

#include "base/diag.h"

typedef struct {
    int offset, line;
} tn_place;

typedef struct {
    const char *file, *text;
    int size;
    ct_diags *diags;
    bool failed; // only the first mistake is reported, and every line then seems to end

    tn_place at;    // where reading goes on
    tn_place place; // of the last word
    GString *word;
    bool quoted;
} tn_reader;

void tn_reader_init(tn_reader *in, const char *file, const char *text, int size, ct_diags *diags);
// Refuses a file with too many lines or words, before any time goes into them.
bool tn_check_size(tn_reader *in);
void tn_reader_clear(tn_reader *in);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tn_reader, tn_reader_clear)

// Moves to the next line that has a word. Returns false at the end of the text.
bool tn_next_line(tn_reader *in);
bool tn_line_ended(tn_reader *in);
// Returns "" at the line's end. The word lasts until the next is read.
const char *tn_word(tn_reader *in);
// Takes the next word only if it is this one, without quotes and in any letter case.
bool tn_accept(tn_reader *in, const char *word);
// Puts the last word back.
void tn_unread(tn_reader *in);
void tn_end_line(tn_reader *in);

// These return false.
G_GNUC_PRINTF(3, 4) bool tn_fail_at(tn_reader *in, tn_place place, const char *format, ...);
bool tn_fail_expecting(tn_reader *in, const char *what, const char *found);

// These look at part of the last word, and fail there. Numbers are decimal, or hexadecimal after $.
bool tn_is_number(const char *text);
int tn_number(tn_reader *in, const char *text, const char *what, int low, int high);
// Returns -1 after a mistake.
int tn_choice(tn_reader *in, const char *text, const char *what, const char *const *choices);
// For a word such as vol=12: returns what follows the sign, and leaves only the key in `in->word`. Else NULL.
const char *tn_split_setting(tn_reader *in);
