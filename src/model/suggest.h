// Finds a word among those that are allowed, or the one that was probably meant.
#pragma once

// Lists end with NULL, and letter case does not count. Returns -1 if the word is not there.
int ct_find_word(const char *word, const char *const *choices);

// Returns `did you mean "volume"?` or `it takes a, b, c`; `otherwise` if the list is empty or too long for
// that. The caller frees it.
char *ct_suggest(const char *word, const char *const *choices, const char *otherwise);
