// Turns all that a VGM gives the YM2612's DAC into drums: samples that start and stop on frames.
#pragma once

#include "chips/ym2612/ym2612.h"
#include "formats/vgm/reader.h"

typedef struct ct_vgm_drums ct_vgm_drums;

ct_vgm_drums *ct_vgm_drums_new(int frame_samples);
void ct_vgm_drums_free(ct_vgm_drums *drums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_vgm_drums, ct_vgm_drums_free)

// Takes each command in turn, at its time, and lets its wait pass. Data blocks count only in the first pass.
void ct_vgm_drums_obey(ct_vgm_drums *drums, const ct_vgm_command *command, int64_t now, bool is_first_pass);
// Comes at the loop's start in each pass, so that every pass cuts its plain writes in the same places.
void ct_vgm_drums_at_loop(ct_vgm_drums *drums, int64_t now);

// Puts the drums that start before frame `end` into the DAC's cells, which must have its switch already.
// Returns false after an error.
bool ct_vgm_drums_finish(ct_vgm_drums *drums, ct_soundtrack *soundtrack, ct_song *song, int end,
                         ct_diags *diags);
