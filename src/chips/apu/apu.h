// The 2A03, the NES's sound chip: what a timeline's cells mean on it, its registers, and its arithmetic.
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

#include "song/soundtrack.h"

#include <math.h>

extern const ct_chip ct_apu_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_apu_listening;
extern const struct ct_synth_kind ct_apu_synthesiser;
extern const struct tune_chip_reader ct_apu_score_reader;
extern const struct tune_chip_writer ct_apu_score_writer;
extern const struct ct_chip_editor ct_apu_editor;

static inline ct_song_chip *ct_apu_of(const ct_song *song) {
    return ct_song_find_chip(song, &ct_apu_chip);
}

// How a song uses the chip as a whole.
typedef struct {
    bool five_step; // the frame counter is in its slower mode
    bool smooth;    // a pulse's period moves to the next multiple of 256 without a restart
    // The power of the raw PCM that has become DPCM, and of the noise that this has added to it.
    double pcm_signal, pcm_noise;
    int key; // for an effect that is a lone sample: the number that FamiTone2 gives it; else 0
} ct_apu_settings;

static inline ct_apu_settings *ct_apu_settings_of(const ct_song *song) {
    return ct_apu_of(song)->settings;
}

enum { CT_PULSE1, CT_PULSE2, CT_TRIANGLE, CT_NOISE, CT_DPCM, CT_FRAME_COUNTER, CT_APU_VOICES };
enum { CT_APU_TONES = CT_NOISE + 1, CT_APU_CHANNELS = CT_DPCM + 1 };
enum { CT_DPCM_LOOPS = 0x40 }; // in the unit
enum { CT_DPCM_MAX_BYTES = 4081 };
enum { CT_APU_HALT = 0x20, CT_APU_CONSTANT_VOLUME = 0x10 }; // in the level
enum { CT_APU_SWEEP_ON = 0x80, CT_APU_SWEEP_UP = 0x08 };    // in the unit
enum { CT_APU_SWEEP_DIVIDER = 0x70, CT_APU_SWEEP_SHIFT = 0x07 };
// The unit of a sweep that has stopped, while the period stays where it left it.
enum { CT_APU_SWEEP_HELD = 0x08 };
enum { CT_APU_NOISE_MODE = 0x80 }; // in the pitch

// The registers, counted from CT_APU_BASE. Each channel has four, in the order of the voices.
enum { CT_APU_BASE = 0x4000, CT_APU_REGISTERS = 0x18 };
enum { CT_APU_CONTROL, CT_APU_SWEEP, CT_APU_LOW, CT_APU_HIGH }; // of a tone; the last two have its period
enum { CT_APU_DPCM_CONTROL = 0x10, CT_APU_DPCM_LOAD, CT_APU_DPCM_ADDRESS, CT_APU_DPCM_LENGTH };
enum { CT_APU_STATUS = 0x15, CT_APU_FRAME_CONTROL = 0x17 };
enum { CT_APU_TRIANGLE_HALT = 0x80, CT_APU_DPCM_IRQ = 0x80 };  // in those channels' control registers
enum { CT_APU_FIVE_STEPS = 0x80, CT_APU_NO_FRAME_IRQ = 0x40 }; // in CT_APU_FRAME_CONTROL

// A pulse is mute below the least period. A bend within CT_APU_NEAR_PERIODS keeps one shape on any note.
enum { CT_APU_MIN_PULSE_PERIOD = 8, CT_APU_MAX_PERIOD = 0x7FF, CT_APU_NEAR_PERIODS = 32 };

// When a driver clocks the hardware units unasked: as a sweep starts, never, or whenever a pulse restarts.
typedef enum { CT_CLOCK_AT_SWEEPS, CT_CLOCK_NEVER, CT_CLOCK_AT_NOTES, CT_CLOCK_RULES } ct_clock_rule;

// As scores spell them.
static const char *const CT_CLOCK_RULE_KEYS[] = {"sweeps", "never", "notes", NULL};

static inline const char *ct_apu_voice_name(int voice) {
    return ct_apu_chip.voices[voice].name;
}

static inline int ct_apu_clock_hz(ct_region region) {
    static const int clocks[] = {[CT_NTSC] = 1789773, [CT_PAL] = 1662607, [CT_DENDY] = 1773448};
    return clocks[region];
}

// The period whose wave is nearest to `ratio` times as long. It may not fit the chip.
static inline int ct_apu_nearest_period(int period, double ratio) {
    return (int)lround((period + 1) * ratio) - 1;
}

static inline int ct_apu_transpose_period(int period, int semitones) {
    return ct_apu_nearest_period(period, exp2(-semitones / 12.0));
}

static inline bool ct_apu_starts_sweep(const ct_cell *cell) {
    return cell->flags & CT_RESTART && cell->flags & CT_RETUNE;
}

// Whether the chip's own units act on the cell's voice. A sweep does so even while that is silent.
static inline bool ct_apu_is_timed(const ct_cell *cell) {
    return cell->flags & CT_SHAPED || cell->unit;
}

// The period that one step of a sweep makes. Pulse 1 negates by ones' complement, so it goes one further
// down.
static inline int ct_apu_swept_period(int period, int sweep, int voice) {
    int change = period >> (sweep & CT_APU_SWEEP_SHIFT);
    if (!(sweep & CT_APU_SWEEP_UP))
        return period + change;
    return period - change - (voice == CT_PULSE1 ? 1 : 0);
}

// The chip mutes a pulse whose sweep would leave its range, even if the sweep is off.
static inline bool ct_apu_sweep_mutes(int period, int sweep, int voice) {
    return period < CT_APU_MIN_PULSE_PERIOD || ct_apu_swept_period(period, sweep, voice) > CT_APU_MAX_PERIOD;
}

// How far the high byte moves from one period to another.
static inline int ct_apu_high_byte_distance(int a, int b) {
    return ABS((a >> 8) - (b >> 8));
}

// Whether a voice can go from one period to another without a restart.
static inline bool ct_apu_keeps_phase(bool is_smooth, int voice, int from, int to) {
    return ct_apu_high_byte_distance(from, to) <= (is_smooth && voice <= CT_PULSE2 ? 1 : 0);
}

// Whether a driver must restart a sweeping voice to get from `before` to `cell`, although the cell does not
// say so.
bool ct_apu_must_restart(const ct_cell *before, const ct_cell *cell);

// How often a driver that follows the rule clocks the hardware units in a frame with these cells.
int ct_apu_unasked_clocks(const ct_cell *cells, ct_clock_rule rule);

// Whether the hardware shapes any voice in this frame.
bool ct_apu_is_shaped(const ct_timeline *timeline, int frame);

// Gives the song the trackers' equal temperament, in which A-3 on a pulse is 440 Hz.
void ct_apu_tune_equally(ct_song *song);
// Gives the same to another of the song's chips, whose timers count the period and `extra_clocks` more.
void ct_apu_tune_like_pulses(ct_song *song, const ct_chip *chip, int extra_clocks);

// Appends the frame in which a song falls silent. The driver then also stops and zeroes a DPCM that was used.
void ct_apu_append_ending(ct_timeline *timeline, ct_position position, bool stops_samples);

enum { CT_APU_LENGTH_LOADS = 32, CT_APU_LONGEST_LENGTH_LOAD = 1 };

// The half frames that the length counter counts, by the top five bits of a voice's last register.
static inline int ct_apu_length(int load) {
    static const uint8_t lengths[CT_APU_LENGTH_LOADS] = {10, 254, 20,  2,  40, 4,  80, 6,  160, 8,  60,
                                                         10, 14,  12,  26, 14, 12, 16, 24, 18,  48, 20,
                                                         96, 22,  192, 24, 72, 26, 16, 28, 32,  30};
    return lengths[load];
}

// An envelope's value at a volume, as the trackers scale it: what is audible stays audible.
static inline int ct_apu_scale_volume(int value, int volume) {
    return value && volume ? MAX(value * volume / 15, 1) : 0;
}

// The CPU cycles that one bit of a sample takes, for the low nibble of `rate`.
static inline int ct_apu_dpcm_period(ct_region region, int rate) {
    static const int periods[2][16] = {
        {428, 380, 340, 320, 286, 254, 226, 214, 190, 160, 142, 128, 106, 84, 72, 54},
        {398, 354, 316, 298, 276, 236, 210, 198, 176, 148, 132, 118, 98, 78, 66, 50}};
    return periods[region == CT_PAL][rate & 15];
}

// The CPU cycles between two shifts of the noise. A Dendy has the NTSC chip's tables.
static inline int ct_apu_noise_period(ct_region region, int rate) {
    static const int periods[2][16] = {
        {4, 8, 16, 32, 64, 96, 128, 160, 202, 254, 380, 508, 762, 1016, 2034, 4068},
        {4, 8, 14, 30, 60, 88, 118, 148, 188, 236, 354, 472, 708, 944, 1890, 3778}};
    return periods[region == CT_PAL][rate & 15];
}

// The time between two video frames, as NSF headers give it.
static inline int ct_apu_video_frame_us(ct_region region) {
    return region == CT_NTSC ? 16639 : 19997;
}

// The time between two driver calls: trackers say 60 or 50 Hz and mean the video frame.
static inline int ct_apu_tick_us(ct_region region, int rate_hz, int tick_us) {
    if (tick_us)
        return tick_us;
    if (rate_hz == ct_region_rate_hz(region))
        return ct_apu_video_frame_us(region);
    return (1000000 + rate_hz / 2) / rate_hz;
}

static inline int ct_apu_frame_us(const ct_soundtrack *soundtrack) {
    return ct_apu_tick_us(soundtrack->region, soundtrack->rate_hz, soundtrack->tick_us);
}
