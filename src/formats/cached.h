// Imports a file of a slow format through the cache.
#pragma once

#include "formats/format.h"

// The same as the format's `read`.
bool ct_read_through_cache(const ct_file_format *format, const ct_input *input);
