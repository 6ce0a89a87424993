// Short forms of the two things that are done most with a GArray.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A new array, which grows with zeros.
#define CT_ARRAY_OF(type) g_array_new(false, true, sizeof(type))
// Appends the element that has these initialisers, and returns the array.
#define CT_APPEND(array, type, ...) g_array_append_vals(array, &(type){__VA_ARGS__}, 1)
