// What every reader shares: adding a track, naming it, and the limits on what one build takes.
#pragma once

#include "formats/import.h"

// Adds a song or an effect, named "Track N" if `title` is empty. Returns NULL if the soundtrack is full.
ct_song *ct_import_add_track(ct_soundtrack *soundtrack, const ct_chip *chip, bool as_effect,
                             const char *title, const char *file, int track, ct_diags *diags);

// The length of all the tracks together.
int64_t ct_import_ticks(const ct_soundtrack *soundtrack);
// Frees a timeline's spare memory, which is large after several passes have been cut down to one loop.
void ct_import_shrink(ct_timeline *timeline);

// The file's name without its folder and its ending. The caller frees it.
char *ct_import_title_of(const char *file);
// Whether the file's name has this ending, in any letter case.
bool ct_has_suffix(const char *file, const char *ending);

// These check a limit or an option, and return false after an error.
bool ct_import_has_room(const ct_soundtrack *soundtrack, const ct_chip *chip, bool as_effect,
                        const char *name, ct_diags *diags);
bool ct_import_has_track(const ct_import_options *options, int count, ct_diags *diags);
bool ct_import_check_length(double seconds, ct_diags *diags);
bool ct_import_count_bytes(const ct_import_options *options, size_t bytes, ct_diags *diags);
bool ct_import_check_ticks(const ct_soundtrack *soundtrack, ct_diags *diags);
bool ct_import_check_samples(const ct_soundtrack *soundtrack, const ct_song *song, ct_diags *diags);

// Whether an effect's title has CT_LOOP_MARK, which asks for it to loop. Removes the mark from the title.
bool ct_take_loop_mark(char *title);
#define CT_LOOP_MARK "[loop]"
