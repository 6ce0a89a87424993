// Keeps what each of a project's files has been imported as, so that a save reads only the file that changed.
#pragma once

#include "formats/format.h"

// Any thread may use it.
typedef struct ct_kept_imports ct_kept_imports;

ct_kept_imports *ct_kept_imports_new(void);
void ct_kept_imports_empty(ct_kept_imports *kept);
void ct_kept_imports_free(ct_kept_imports *kept);

// A text that stays the same for as long as the file does, for the caller to free. Take it before the file is
// read. It is NULL for a file that is so new that it might change again within the same tick of its clock.
char *ct_settled_stamp(const char *path);

// The same as ct_read_as. With a `stamp`, a file that has been read with the same options is not read again.
bool ct_read_or_reuse(ct_kept_imports *kept, const char *stamp, const ct_file_format *format,
                      const ct_input *input);
