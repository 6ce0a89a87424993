// The driver for other assemblers: what sdasz80 makes of the one source, written as bytes whose addresses the
// game's assembler fills in.
#pragma once

#include "target/folder.h"
#include "target/sms/image.h"

ct_definer ct_sms_definer(GString *out, ct_dialect dialect);
// The file that holds an area.
char *ct_sms_dialect_file(const char *area);
// Appends a ct_file for the driver, and one for each bank.
void ct_sms_translate(GArray *folder, const ct_sms_image *image);
