// What each goal asks of a build, as a price by which builds are compared.
#pragma once

#include "consoles/sms/image.h"
#include "song/soundtrack.h"

// ---- aims.c ----

typedef struct {
    ct_goal goal;
    int max_cycles; // whatever the game does; G_MAXINT leaves the peak to the goal
} ct_sms_aims;

// A build that has been measured.
typedef struct {
    ct_sms_image *image;
    ct_costs costs;
    int peak, overhead; // as ct_sms_timing has them
} ct_sms_measured;

// For its `peak`.
int ct_sms_peak_aim(ct_sms_aims aims, const ct_sms_measured *build);
// By how much it passes an aim that it has, or 0: in T-states summed over the songs, and in bytes.
int64_t ct_sms_excess_mean(ct_sms_aims aims, const ct_sms_measured *build);
int ct_sms_excess_ram(ct_sms_aims aims, const ct_sms_image *image);

// In bytes. The first leaves out what passing an aim costs, and so is never more than the second.
int64_t ct_sms_least_price(ct_sms_aims aims, const ct_sms_measured *build);
int64_t ct_sms_price(ct_sms_aims aims, const ct_sms_measured *build);

// ---- psglib_cost.c ----

// An estimate of PSGFrame's mean, in T-states with its call.
int ct_sms_psglib_mean_cycles(const ct_song *song);
