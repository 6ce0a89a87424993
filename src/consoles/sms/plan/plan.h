// The Master System's side of the search for the best build (build/search.h).
#pragma once

#include "build/search.h"
#include "consoles/sms/image.h"

// ---- search.c ----

// Sets the build's costs, and its program to a ct_sms_image. It must be cleared even after an error.
bool ct_sms_search(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                   bool is_game_gear, ct_diags *diags);
void ct_sms_build_clear(ct_build *build);

// ---- aims.c ----

// For the image's `peak`, once that has been measured.
int ct_sms_peak_aim(const ct_sms_image *image);
// By how much a build passes an aim that it has, or 0: in T-states summed over the songs, and in bytes.
int64_t ct_sms_excess_mean(const ct_build *build);
int ct_sms_excess_ram(const ct_sms_image *image);

// In bytes. The first leaves out what passing an aim costs, and so is never more than the second.
int64_t ct_sms_least_price(const ct_build *build);
int64_t ct_sms_price(const ct_build *build);
