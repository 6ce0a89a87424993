// From what each tick of the music was measured to cost, to the most that an update can take.
#pragma once

#include "consoles/sms/music.h"

// The ticks that each countdown has to run before a tick, or 0 for one that no rule may ask. A frame that is
// reached in several ways may have several.
typedef struct {
    uint8_t least[CT_SMS_COUNTDOWNS], most[CT_SMS_COUNTDOWNS];
} ct_sms_waits;

// Each track has an entry for each frame, and then one for the frame after its loop's jump.
typedef struct {
    GPtrArray *cycles; // of int[]: of the whole update, or of the music's tick if ct_sms_times_ticks
    GPtrArray *waits;  // of ct_sms_waits[]
} ct_sms_timing;

void ct_sms_timing_init(ct_sms_timing *timing, const ct_soundtrack *soundtrack);
void ct_sms_timing_clear(ct_sms_timing *timing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_sms_timing, ct_sms_timing_clear)

// The music may fall behind by fewer ticks than this on a 50 Hz console.
enum { CT_SMS_MOST_OWED_TICKS = 3 };

// Chooses the image's `room`, its rule for when a frame may have a second tick. Returns true if that has
// changed, so that it must be linked again.
bool ct_sms_choose_room(ct_sms_image *image, const ct_sms_timing *timing);
// Fills in each track's bound, and the image's `peak` and overheads.
bool ct_sms_bound(ct_sms_image *image, const ct_sms_timing *timing, ct_costs *costs, ct_diags *diags);
// Raises each frame's cycles to what it counts for in an update of two ticks, if it can be in one.
void ct_sms_count_pairs(const ct_sms_image *image, const ct_sms_timing *timing);

// The period that has the same pitch in the other region, as far as the chip can play it.
static inline double ct_sms_retuned_period(const ct_soundtrack *soundtrack, int period) {
    return MIN(MAX(period, 1) * ct_sms_retuning(soundtrack), CT_PSG_MAX_PERIOD);
}

// With a second table of periods, a slide may take a tone this share and one period off: 17 cents, as if it
// had not been retuned.
static const double CT_SMS_MOST_DRIFT = 0.01;

// verify.c. Plays every track alone, and fills in its costs and its entries of `timing`. Clears `in_tune` if
// the music has a second table of periods which is not good enough for the other region.
bool ct_sms_verify(const ct_sms_image *image, ct_costs *costs, const ct_sms_timing *timing, bool *in_tune,
                   ct_diags *diags);
