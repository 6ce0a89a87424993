// What a timeline's cells mean on the SN76489, the chip of the Master System and the Game Gear.
//
//            level                       pitch                              unit
//   tone     15 less the attenuation     period
//   noise    likewise                    tone 2's period, if it follows it  its register
//   stereo   the bits of port 6 that are clear
//
// A silent voice is all zeros, and any other has CT_SOUNDS; the stereo has no flags. CT_RESTART on the noise
// means that its register is written whether or not it needs to be. It may be left out where the noise sounds
// on with another unit. While tone 2 sounds and the noise follows it, the two have the same pitch.
//
// An effect's tones play on whichever channels it is given, and its noise takes tone 2 if it needs it and no
// effect has it. So an effect that wants a tone beside such noise keeps that tone off tone 2.
//
// Functions that take only a timeline, and those that retune or fit a song, need the chip to be its first.
#pragma once

#include "base/diag.h"
#include "song/soundtrack.h"

extern const ct_chip ct_psg_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_psg_listening;
extern const struct ct_synth_kind ct_psg_synthesiser;
extern const struct tune_chip_reader ct_psg_score_reader;
extern const struct tune_chip_writer ct_psg_score_writer;
extern const struct ct_chip_editor ct_psg_editor;

static inline ct_song_chip *ct_psg_of(const ct_song *song) {
    return ct_song_find_chip(song, &ct_psg_chip);
}

// What PSGlib's calls need to know of the file that a track has come from.
typedef struct {
    int full_frames; // its length, with the silence at its end
    int loop_mark;   // the frame from which they loop it
    bool is_log;     // it is a log of the chip's writes, and so was written for fixed channels
} ct_psg_settings;

static inline ct_psg_settings *ct_psg_settings_of(const ct_song *song) {
    return ct_psg_of(song)->settings;
}

enum { CT_TONE0, CT_TONE1, CT_TONE2, CT_PSG_NOISE, CT_PSG_STEREO, CT_PSG_VOICES };
enum { CT_PSG_TONES = CT_TONE2 + 1, CT_PSG_CHANNELS = CT_PSG_NOISE + 1 };
enum { CT_PSG_MAX_PERIOD = 0x3FF, CT_PSG_LOUDEST = 15 };
enum { CT_PSG_RATE = 3, CT_PSG_FOLLOWS = 3, CT_PSG_WHITE = 4 }; // in the noise's unit

// The noise's first fixed rate is that of this period, and each of the others half the last.
enum { CT_PSG_HIGH_RATE_PERIOD = 16 };

// The addresses of a ct_chip_write. Only the Game Gear has the second, as its port 6.
enum { CT_PSG_DATA_PORT, CT_PSG_STEREO_PORT };
// Channel 0's two bits in the stereo. The other channels' follow.
enum { CT_PSG_BOTH_SIDES = 0x11 };

// The chip's registers: each channel's period or noise bits, and then its attenuation.
enum { CT_PSG_REGISTERS = 2 * CT_PSG_CHANNELS, CT_PSG_SILENT = 15 };
enum { CT_PSG_TONE2_REGISTER = 2 * CT_TONE2, CT_PSG_NOISE_REGISTER = 2 * CT_PSG_NOISE };

// The bytes that the chip takes: a latch names a register and has its low four bits.
enum { CT_PSG_LATCH = 0x80, CT_PSG_ATTENUATION = 0x10, CT_PSG_CHANNEL_SHIFT = 5 };

// As ratios of two pitches, less 1: 17 cents, which is just more than the two regions' clocks differ by, and
// half a semitone.
static const double CT_PSG_NEARLY_IN_TUNE = 0.01, CT_PSG_OUT_OF_TUNE = 0.03;

// The range of clocks that a VGM or a score may give.
enum { CT_PSG_MIN_CLOCK_HZ = 400000, CT_PSG_MAX_CLOCK_HZ = 16000000 };

// As scores spell the noise's rates, and the sides that a channel is heard on.
static const char *const CT_PSG_RATE_KEYS[] = {"high", "medium", "low", "tone2", NULL};
static const char *const CT_PSG_SIDE_KEYS[] = {"both", "left", "right", "none", NULL};

// The stereo's level for one channel on one of those sides.
static inline int ct_psg_side_bits(int side, int channel) {
    return ((side & 1) | (side & 2) << 3) << channel;
}

// An envelope's value at a volume. Levels are 2 dB apart, so a volume lowers each by the same.
static inline int ct_psg_scale_volume(int value, int volume) {
    return MAX(value + volume - CT_PSG_LOUDEST, 0);
}

static inline const char *ct_psg_voice_name(int voice) {
    return ct_psg_chip.voices[voice].name;
}

// A tone of period N has clock / 32 / N hertz.
static inline int ct_psg_clock_hz(ct_region region) {
    return region == CT_NTSC ? 3579545 : 3546893;
}

// The length of a video frame, in cycles of the chip's clock, which is also the Z80's.
static inline int ct_psg_frame_clocks(ct_region region) {
    return 228 * (region == CT_NTSC ? 262 : 313);
}

static inline double ct_psg_frame_seconds(ct_region region) {
    return (double)ct_psg_frame_clocks(region) / ct_psg_clock_hz(region);
}

static inline bool ct_psg_follows(const ct_cell *noise) {
    return noise->flags & CT_SOUNDS && (noise->unit & CT_PSG_RATE) == CT_PSG_FOLLOWS;
}

// Takes CT_RESTART off a noise that is silent, or whose change of unit restarts it anyway.
static inline void ct_psg_settle_restart(ct_cell *noise, const ct_cell *before) {
    if (!(noise->flags & CT_SOUNDS) || (before->flags & CT_SOUNDS && before->unit != noise->unit))
        noise->flags &= ~CT_RESTART;
}

// The clock that the song's periods are for.
static inline int ct_psg_song_clock_hz(const ct_song *song) {
    return ct_psg_of(song)->clock_hz ? ct_psg_of(song)->clock_hz : ct_psg_clock_hz(song->region);
}

// Gives the song equal temperament at its clock. As on the NES, A-3 is 440 Hz.
void ct_psg_tune_equally(ct_song *song);

// A bit for each channel that sounds in the frame.
int ct_psg_sounding_channels(const ct_timeline *timeline, int frame);
// The number of frames up to and including the last in which any channel sounds.
int ct_psg_sounding_frames(const ct_timeline *timeline);

// Whether a voice ever has a level. The stereo has one where a channel is not on both sides.
bool ct_psg_uses_voice(const ct_song *song, int voice);
bool ct_psg_has_stereo(const ct_soundtrack *soundtrack);

// The longest period at which the noise follows tone 2, or -1 if it never does.
int ct_psg_longest_followed(const ct_song *song);
// Gives such noise the pitch of tone 2 again, wherever that sounds.
void ct_psg_follow_tone2(const ct_timeline *timeline, int first_voice);

// A bit for each channel that sounds on one side only; and the first frame that has one, or -1.
int ct_psg_panned_channels(const ct_timeline *timeline, int frame);
int ct_psg_first_panned_frame(const ct_timeline *timeline);
// Takes the stereo out. A channel that was on neither side becomes silent.
void ct_psg_centre(ct_timeline *timeline);

// Has periodic noise follow tone 2 in place of a fixed rate, at the same pitch, wherever that tone is silent.
// It can then be retuned.
void ct_psg_clock_periodic_noise(ct_timeline *timeline);

// Appends the frame in which a song falls silent.
void ct_psg_append_ending(ct_timeline *timeline, ct_position position);

// Moves the song to `region` and keeps its pitch, with a warning where the chip cannot. The rate stays.
void ct_psg_retune(ct_song *song, ct_region region, ct_diags *diags);

// Brings one track for the SN76489 to a region's clock and rate, and trims it if it is an effect. Without
// `stereo` it is put in the middle.
void ct_psg_fit_track(ct_song *song, ct_region region, bool stereo, ct_diags *diags);
