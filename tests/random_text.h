// What the generators of random scores share.
#pragma once

#include <glib.h>

// Appends a space and one of the choices, which have commas between them.
static inline void append_one_of(GString *text, GRand *random, const char *choices) {
    g_auto(GStrv) words = g_strsplit(choices, ",", -1);
    g_string_append_printf(text, " %s", words[g_rand_int_range(random, 0, (int)g_strv_length(words))]);
}
