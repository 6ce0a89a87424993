// Where the effects go, and which player each song has.
#pragma once

#include "consoles/sms/image.h"

// ---- plan.c ----

// Gives a bank as many of the last effects as it holds. ct_sms_image_new does so where they are sure to need
// it. Call this before the songs are packed.
void ct_sms_bank_effects(ct_sms_image *image);

// Packs the songs that `by_frames` marks for the player of frames, and the others for `notes`; there must be
// some of each. They go in banks if `bank_bytes` is not 0, and else in `room` bytes. Returns false if they do
// not fit.
bool ct_sms_pack_for_both(ct_sms_image *image, const ct_sms_player *notes, const bool *by_frames,
                          int bank_bytes, int room);

static inline bool ct_sms_has_both_players(const ct_sms_image *image) {
    return image->banks->len && ct_sms_image_bank(image, (int)image->banks->len - 1)->player != image->player;
}

// A song's start then says which player the updates are to call.
static inline bool ct_sms_has_several_players(const ct_sms_image *image) {
    return image->bank_bytes || ct_sms_has_both_players(image);
}

// ---- search.c ----

// Sets the build's costs, and its program to a ct_sms_image. It must be cleared even after an error.
bool ct_sms_search(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                   bool is_game_gear, ct_diags *diags);
