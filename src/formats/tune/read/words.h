// The lexer: splits a score into lines and words, and reports a mistake with its line and a caret.
//
// Only the first mistake is reported. After it every line seems to have ended and every word is empty, so a
// parser need not check each call: its loops run out by themselves.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"

// A list of words, as ct_find_word and tune_choice take it.
#define TUNE_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    int offset, line;
} tune_place;

typedef struct {
    const char *file, *text;
    int size;
    ct_diags *diags;
    bool failed;
    bool quiet; // a mistake sets `failed` but is not reported

    tune_place at;    // where reading goes on
    tune_place place; // where the last word starts
    GString *word;    // the last word, without its quotes
    bool quoted;
} tune_lexer;

// Without `diags`, no mistake is reported.
tune_lexer tune_lexer_new(const char *file, ct_reader text, ct_diags *diags);
void tune_lexer_clear(tune_lexer *in);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tune_lexer, tune_lexer_clear)
// Refuses a file with too many lines or words, before any time goes into parsing them.
void tune_check_size(tune_lexer *in);

// Moves to the next line that has a word. Returns false at the end of the text.
bool tune_next_line(tune_lexer *in);
bool tune_line_ended(tune_lexer *in);
// It is a mistake if the line has more words.
void tune_end_line(tune_lexer *in);
// Takes the next word, which is "" at the line's end. The text lasts until another word is read.
const char *tune_word(tune_lexer *in);
// The same, but the word will be read again.
const char *tune_peek(tune_lexer *in);
// Takes the next word only if it is this one, without quotes.
bool tune_accept(tune_lexer *in, const char *word);
// Takes a word such as vol=12: returns what follows the sign, and leaves the key in `in->word`. Returns NULL
// for any other word, which is then whole.
const char *tune_key_value(tune_lexer *in);

// These report a mistake and return false. The last two point at the last word.
G_GNUC_PRINTF(3, 4) bool tune_fail_at(tune_lexer *in, tune_place place, const char *format, ...);
bool tune_fail_expecting(tune_lexer *in, const char *what, const char *found);
#define tune_fail(in, ...) tune_fail_at(in, (in)->place, __VA_ARGS__)

// The rest interpret `text`, which is the last word or a part of it. `what` names it in a message.

// Letter case does not matter anywhere in a score.
static inline bool tune_is(const char *text, const char *word) {
    return g_ascii_strcasecmp(text, word) == 0;
}

// Whether the text starts as a number does. Numbers are decimal, or hexadecimal after $.
bool tune_is_number(const char *text);
// Returns `low` after a mistake.
int tune_number(tune_lexer *in, const char *text, const char *what, int low, int high);
// Returns the index of the text among the choices, or -1 after a mistake.
int tune_choice(tune_lexer *in, const char *text, const char *what, const char *const *choices);
// Appends the bytes that pairs of hexadecimal digits spell.
void tune_hex(tune_lexer *in, const char *text, const char *what, GByteArray *bytes);
