// What a timeline's cells mean on the 2A03.
//
//              level                pitch            unit
//   pulse      $4000                period           $4001 while a sweep has the period, else 0
//   triangle   $4008, $81 if held   period
//   noise      $400C                $400E
//   DPCM       $4011, with CT_LOAD  sample number    $4010, with CT_RESTART or CT_NEW_RATE
//   counter    how often $4017 clocks the hardware units, while a voice is CT_SHAPED
//
// A silent voice is all zeros, except that a sweep keeps its unit and pitch: it runs on unheard.
//
// While a sweep has the period, the pitch is the one last written, and the flags say which registers are
// written: CT_RESTART the period's high byte, CT_RETUNE its low byte, and CT_RESWEEP the sweep register. The
// first two together start the sweep afresh, which writes all three.
#pragma once

#include "model/soundtrack.h"

#include <math.h>

enum { CT_PULSE1, CT_PULSE2, CT_TRIANGLE, CT_NOISE, CT_DPCM, CT_FRAME_COUNTER, CT_NES_VOICES };
enum { CT_NES_TONES = CT_NOISE + 1, CT_NES_CHANNELS = CT_DPCM + 1 };
enum { CT_DPCM_LOOPS = 0x40 }; // in the unit
enum { CT_DPCM_MAX_BYTES = 4081 };
enum { CT_NES_HALT = 0x20, CT_NES_CONSTANT_VOLUME = 0x10 }; // in the level
enum { CT_NES_SWEEP_ON = 0x80, CT_NES_SWEEP_UP = 0x08 };    // in the unit
enum { CT_NES_SWEEP_DIVIDER = 0x70, CT_NES_SWEEP_SHIFT = 0x07 };
// The unit of a sweep that has stopped, while the period stays where it left it.
enum { CT_NES_SWEEP_HELD = 0x08 };
enum { CT_NES_NOISE_MODE = 0x80 }; // in the pitch

// A pulse is mute below the least period. A bend within CT_NES_NEAR_PERIODS keeps one shape on any note.
enum { CT_NES_MIN_PULSE_PERIOD = 8, CT_NES_MAX_PERIOD = 0x7FF, CT_NES_NEAR_PERIODS = 32 };

// When a driver clocks the hardware units unasked: as a sweep starts, never, or whenever a pulse restarts.
typedef enum { CT_CLOCK_AT_SWEEPS, CT_CLOCK_NEVER, CT_CLOCK_AT_NOTES, CT_CLOCK_RULES } ct_clock_rule;

// As scores spell them.
static const char *const CT_CLOCK_RULE_KEYS[] = {"sweeps", "never", "notes", NULL};

static inline const char *ct_nes_voice_name(int voice) {
    static const char *const names[] = {"pulse 1", "pulse 2", "triangle", "noise", "DPCM", "frame counter"};
    return names[voice];
}

static inline int ct_nes_clock_hz(ct_region region) {
    return region == CT_NTSC ? 1789773 : region == CT_PAL ? 1662607 : 1773448;
}

// The period whose wave is nearest to `ratio` times as long. It may not fit the chip.
static inline int ct_nes_nearest_period(int period, double ratio) {
    return (int)lround((period + 1) * ratio) - 1;
}

static inline int ct_nes_transpose_period(int period, int semitones) {
    return ct_nes_nearest_period(period, exp2(-semitones / 12.0));
}

static inline bool ct_nes_starts_sweep(const ct_cell *cell) {
    return cell->flags & CT_RESTART && cell->flags & CT_RETUNE;
}

// The period that one step of a sweep makes. Pulse 1 negates by ones' complement, so it goes one further
// down.
static inline int ct_nes_swept_period(int period, int sweep, int voice) {
    int change = period >> (sweep & CT_NES_SWEEP_SHIFT);
    return sweep & CT_NES_SWEEP_UP ? period - change - (voice == CT_PULSE1) : period + change;
}

// The chip mutes a pulse whose sweep would leave its range, even if the sweep is off.
static inline bool ct_nes_sweep_mutes(int period, int sweep, int voice) {
    return period < CT_NES_MIN_PULSE_PERIOD || ct_nes_swept_period(period, sweep, voice) > CT_NES_MAX_PERIOD;
}

// How far the high byte moves from one period to another.
static inline int ct_nes_high_byte_distance(int a, int b) {
    return ABS((a >> 8) - (b >> 8));
}

// Whether a voice can go from one period to another without a restart.
static inline bool ct_nes_keeps_phase(bool is_smooth, int voice, int from, int to) {
    return ct_nes_high_byte_distance(from, to) <= (is_smooth && voice <= CT_PULSE2 ? 1 : 0);
}

// The clocks that a rule makes in a frame with these cells.
int ct_nes_unasked_clocks(const ct_cell *cells, ct_clock_rule rule);

// Whether the hardware shapes any voice in this frame.
bool ct_nes_is_shaped(const ct_timeline *timeline, int frame);

// Gives the song the trackers' equal temperament, in which A-3 on a pulse is 440 Hz.
void ct_nes_tune_equally(ct_song *song);

// Appends the frame in which a song falls silent. The driver then also stops and zeroes a DPCM that was used.
void ct_nes_append_ending(ct_timeline *timeline, ct_position position, bool stops_samples);

enum { CT_NES_LENGTH_LOADS = 32, CT_NES_LONGEST_LENGTH_LOAD = 1 };

// The half frames that the length counter counts, by the top five bits of a voice's last register.
static inline int ct_nes_length(int load) {
    static const uint8_t lengths[CT_NES_LENGTH_LOADS] = {10, 254, 20,  2,  40, 4,  80, 6,  160, 8,  60,
                                                         10, 14,  12,  26, 14, 12, 16, 24, 18,  48, 20,
                                                         96, 22,  192, 24, 72, 26, 16, 28, 32,  30};
    return lengths[load];
}

// An envelope's value at a volume, as the trackers scale it.
static inline int ct_nes_scale_volume(int value, int volume) {
    return MAX(value * volume / 15, value && volume);
}

// The CPU cycles that one bit of a sample takes, for the low nibble of `rate`.
static inline int ct_nes_dpcm_period(ct_region region, int rate) {
    static const int periods[2][16] = {
        {428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54},
        {398, 354, 316, 298, 276, 236, 210, 198, 176, 148, 132, 118, 98, 78, 66, 50}};
    return periods[region == CT_PAL][rate & 15];
}

// The CPU cycles between two shifts of the noise. A Dendy has the NTSC chip's tables.
static inline int ct_nes_noise_period(ct_region region, int rate) {
    static const int periods[2][16] = {
        {4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068},
        {4, 8, 14, 30, 60, 88, 118, 148, 188, 236, 354, 472, 708, 944, 1890, 3778}};
    return periods[region == CT_PAL][rate & 15];
}

// The time between two video frames, as NSF headers give it.
static inline int ct_nes_video_frame_us(ct_region region) {
    return region == CT_NTSC ? 16639 : 19997;
}

// The time between two driver calls: trackers say 60 or 50 Hz and mean the video frame.
static inline int ct_nes_tick_us(ct_region region, int rate_hz, int tick_us) {
    if (tick_us)
        return tick_us;
    if (rate_hz == ct_region_rate_hz(region))
        return ct_nes_video_frame_us(region);
    return (1000000 + rate_hz / 2) / rate_hz;
}

static inline int ct_nes_frame_us(const ct_soundtrack *soundtrack) {
    return ct_nes_tick_us(soundtrack->region, soundtrack->rate_hz, soundtrack->tick_us);
}
