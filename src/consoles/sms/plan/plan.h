// The Master System's side of the search for the best build (build/search.h).
#pragma once

#include "build/search.h"
#include "consoles/sms/image.h"

// ---- search.c ----

// A request's context points to a bool: whether it is for the Game Gear. A build's program is a ct_sms_image.
extern const ct_back_end ct_sms_back_end;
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
