// Keeps the length of the notes that the chip's own envelopes, counters and sweeps time, when a song is
// refitted to a region or a rate at which those run at another speed.
// Each setting is replaced by the one that takes the nearest time. The length counter has too few settings
// for that, so it gets one that is long enough, and the driver ends the note in the right frame.
#include "consoles/nes/lower/fit.h"

#include "song/path.h"

// The CPU's cycles from one step of the frame counter to the next.
static const double NTSC_STEP_CYCLES = 7457.5, PAL_STEP_CYCLES = 8313.5;

enum { LONGEST_LINEAR = 127, LONGEST_DECAY = 15, LONGEST_DIVIDER = 7 };
// A linear counter that runs out within a frame makes a trill. It sounds for a share of each frame whatever
// the rate, so it is left alone.
enum { LONGEST_TRILL = 3 };

// A change of speed within this share is left alone.
static const double UNHEARD_SHARE = 0.02;
// What a sweep must gain in the accuracy of its slope, to be worth steps of another size.
static const double SHIFT_PRICE = 0.08;

// Counts the clocks of both kinds in a frame in which the driver makes `clocks` itself. One by the driver
// starts the counter's steps again. In five-step mode the fourth step does nothing.
static ct_nes_counter_rates clocks_in_frame(const ct_song *song, int clocks) {
    double step_cycles = song->region == CT_PAL ? PAL_STEP_CYCLES : NTSC_STEP_CYCLES;
    double steps = ct_apu_tick_us(song->region, song->rate_hz, song->tick_us) / 1e6 *
                   ct_apu_clock_hz(song->region) / step_cycles;
    int round = ct_apu_settings_of(song)->five_step ? 5 : 4;
    if (!clocks)
        return (ct_nes_counter_rates){4 * steps / round, 2 * steps / round};
    ct_nes_counter_rates count = {clocks, clocks};
    for (int step = 0; step < (int)steps; step++) {
        bool is_last = step % round == round - 1;
        count.quarter_hz += step % round < 3 || is_last ? 1 : 0;
        count.half_hz += step % round == 1 || is_last ? 1 : 0;
    }
    return count;
}

ct_nes_counter_rates ct_nes_measure_counter(const ct_song *song) {
    ct_nes_counter_rates sum = {0};
    int frames = 0;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        if (!ct_apu_is_shaped(&song->timeline, frame))
            continue;
        ct_nes_counter_rates count =
            clocks_in_frame(song, ct_timeline_cell(&song->timeline, frame, CT_FRAME_COUNTER)->level);
        sum.quarter_hz += count.quarter_hz;
        sum.half_hz += count.half_hz;
        frames++;
    }
    double seconds = MAX(frames, 1) * (ct_apu_tick_us(song->region, song->rate_hz, song->tick_us) / 1e6);
    return (ct_nes_counter_rates){sum.quarter_hz / seconds, sum.half_hz / seconds};
}

static int scaled(int count, double ratio, int least, int most) {
    return CLAMP((int)lround(count * ratio), least, most);
}

static void refit_level(ct_cell *cell, int voice, double ratio) {
    if (!(cell->flags & CT_SHAPED))
        return;
    if (voice == CT_TRIANGLE && cell->level > LONGEST_TRILL)
        cell->level = scaled(cell->level, ratio, LONGEST_TRILL + 1, LONGEST_LINEAR);
    else if (voice != CT_TRIANGLE && !(cell->level & CT_APU_CONSTANT_VOLUME))
        cell->level =
            (cell->level & 0xF0) | (scaled((cell->level & 15) + 1, ratio, 1, LONGEST_DECAY + 1) - 1);
}

// By how much the logarithm of the period moves with each clock.
static double sweep_slope(int sweep) {
    double change = exp2(-(sweep & CT_APU_SWEEP_SHIFT));
    return fabs(log1p(sweep & CT_APU_SWEEP_UP ? -change : change)) /
           (((sweep & CT_APU_SWEEP_DIVIDER) >> 4) + 1);
}

// Tries each divider, and the neighbouring shifts, for the nearest slope. Only a sweep up may get larger
// steps, because larger steps down could make the chip mute a low note.
static int refit_sweep(int sweep, double ratio) {
    int best = sweep, own_shift = sweep & CT_APU_SWEEP_SHIFT;
    int least_shift = sweep & CT_APU_SWEEP_UP ? MAX(own_shift - 1, 1) : own_shift;
    double least_error = INFINITY;
    for (int shift = least_shift; shift <= MIN(own_shift + 1, CT_APU_SWEEP_SHIFT); shift++) {
        for (int divider = 0; divider <= LONGEST_DIVIDER; divider++) {
            int tried = (sweep & (CT_APU_SWEEP_ON | CT_APU_SWEEP_UP)) | divider << 4 | shift;
            double error = fabs(log(sweep_slope(tried) * ratio / sweep_slope(sweep)));
            error += shift == own_shift ? 0 : SHIFT_PRICE;
            if (error < least_error) {
                best = tried;
                least_error = error;
            }
        }
    }
    return best;
}

static bool counts_down(const ct_cell *cell, int voice) {
    return cell->flags & CT_SHAPED && (voice == CT_TRIANGLE || !(cell->level & CT_APU_HALT));
}

// The load of the shortest length that is no less than `clocks`, or else of the longest.
static int load_for(double clocks) {
    int best = CT_APU_LONGEST_LENGTH_LOAD;
    for (int load = 0; load < CT_APU_LENGTH_LOADS; load++)
        if (ct_apu_length(load) >= clocks && ct_apu_length(load) < ct_apu_length(best))
            best = load;
    return best;
}

// Silences the note that starts at `start` from `end` on, for as long as the song can only have come from
// that start.
static void end_note(ct_song *song, const ct_joins *joins, int voice, int start, int end) {
    for (int frame = start + 1; frame < ct_timeline_frames(&song->timeline); frame++) {
        ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
        if (ct_joins_count(joins, frame) != 1 || ct_joins_before(joins, frame, 0) != frame - 1 ||
            cell->flags & CT_RESTART || !counts_down(cell, voice))
            return;
        if (frame >= end)
            *cell = (ct_cell){.mark = frame == end ? CT_MARK_CHANGE : CT_MARK_NONE, .note = cell->note};
    }
}

// A length that is right to within one clock is kept, as the counter's phase varies it by that much anyway.
static void refit_length(ct_song *song, const ct_joins *joins, int voice, int frame, double ratio,
                         double half_hz) {
    ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
    double clocks = ct_apu_length(cell->length) * ratio;
    if (fabs(clocks - ct_apu_length(cell->length)) <= 1)
        return;
    cell->length = load_for(clocks - 1);
    if (ct_apu_length(cell->length) > clocks + 1)
        end_note(song, joins, voice, frame, frame + (int)lround(clocks / half_hz * song->rate_hz));
}

static double heard_ratio(double now_hz, double before_hz) {
    double ratio = now_hz > 0 && before_hz > 0 ? now_hz / before_hz : 1;
    return fabs(ratio - 1) > UNHEARD_SHARE ? ratio : 1;
}

void ct_nes_refit_hardware(ct_song *song, ct_nes_counter_rates before) {
    ct_nes_counter_rates now = ct_nes_measure_counter(song);
    double quarters = heard_ratio(now.quarter_hz, before.quarter_hz),
           halves = heard_ratio(now.half_hz, before.half_hz);
    if (quarters == 1 && halves == 1)
        return;
    g_auto(ct_joins) joins;
    ct_joins_init(&joins, song);
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        for (int voice = 0; voice < CT_APU_TONES; voice++) {
            ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
            refit_level(cell, voice, quarters);
            if (cell->unit & CT_APU_SWEEP_ON)
                cell->unit = refit_sweep(cell->unit, halves);
            if (cell->flags & CT_RESTART && counts_down(cell, voice))
                refit_length(song, &joins, voice, frame, halves, now.half_hz);
        }
    }
    song->retimed = true;
}
