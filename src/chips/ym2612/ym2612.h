// What a timeline's cells mean on the YM2612, the Mega Drive's FM chip. A song that has it has it first, and
// always has the SN76489 as its second chip, from voice CT_YM_VOICES on.
//
//               pitch                level          unit                length     patch
//   FM 1-6      block << 11 | fnum   0 to 127       keys, mode, sides   restarts   a ct_ym_patch
//   DAC         a sample's number                   sides                          a ct_ym_drum
//   operators   as for FM
//   LFO                              register $22
//
// An FM channel is in one of three states:
//   CT_SOUNDS   The chip must have all that the cell says.
//   CT_SHAPED   Only released modulators are still fading, which colours the next attack. A driver must keep
//               the patch's release rates and algorithm, and may load the rest of the next note.
//   all zeros   It has died away and its keys are off, so a driver may load anything. Only in the last frame
//               of a song that ends may it still be sounding, and have to be silenced.
// With CT_RESTART, `length` has a bit for each operator that starts its attack, after the rest of the cell
// has been set. One that is keyed on already must first be keyed off. One that is not among the cell's keys
// is keyed off again afterwards. A key never comes on without a restart.
//
// The three operator voices have CT_SOUNDS while FM 3 has it and has a mode. They are the pitches of its
// operators 1 to 3, and its own pitch is then that of operator 4.
//
// The DAC has CT_SOUNDS while it is switched on, in place of FM 6, and then its sides count for both. With
// CT_RESTART a sample starts, which is unsigned 8-bit PCM; only then does the cell have a pitch and a patch.
// The sample plays until it ends, another starts, a cell has CT_STOP, or the DAC is switched off.
#pragma once

#include "chips/sn76489/psg.h"

extern const ct_chip ct_ym2612_chip;
// Its parts, which other files of this folder fill in.
extern const struct ct_listener_kind ct_ym_listening;
extern const struct ct_synth_kind ct_ym_synthesiser;
extern const struct tune_chip_reader ct_ym_score_reader;
extern const struct tune_chip_writer ct_ym_score_writer;
extern const struct ct_chip_editor ct_ym_editor;

enum {
    CT_FM1,
    CT_FM2,
    CT_FM3,
    CT_FM4,
    CT_FM5,
    CT_FM6,
    CT_YM_DAC,
    CT_YM_OP1,
    CT_YM_OP2,
    CT_YM_OP3,
    CT_YM_LFO
};
enum { CT_YM_FM_CHANNELS = CT_FM6 + 1, CT_YM_CHANNELS = CT_YM_DAC + 1, CT_YM_VOICES = CT_YM_LFO + 1 };
enum { CT_YM_SONG_VOICES = CT_YM_VOICES + CT_PSG_VOICES };

enum { CT_YM_OPERATORS = 4, CT_YM_LOUDEST = 127 };
enum { CT_YM_FNUM_BITS = 11, CT_YM_MAX_FNUM = 0x7FF, CT_YM_MAX_PITCH = 0x3FFF };

// In a cell's unit. The keys have a bit for each operator, from operator 1 up. The mode is FM 3's alone: the
// top two bits of register $27, which are 0, 1 or 3. The sides are those that are off.
enum { CT_YM_KEYS = 0x0F, CT_YM_MODE = 0x30, CT_YM_MODE_SHIFT = 4 };
enum { CT_YM_NO_RIGHT = 0x40, CT_YM_NO_LEFT = 0x80, CT_YM_SIDES = 0xC0 };

// ---- Registers ----

// The address of a ct_chip_write is a register, plus CT_YM_SECOND_PORT for one of FM 4 to 6.
enum {
    CT_YM_LFO_REGISTER = 0x22,
    CT_YM_MODE_REGISTER = 0x27,
    CT_YM_KEY_REGISTER = 0x28,
    CT_YM_DAC_REGISTER = 0x2A,
    CT_YM_DAC_SWITCH_REGISTER = 0x2B,
    CT_YM_OPERATOR_REGISTERS = 0x30,
    CT_YM_PITCH_REGISTER = 0xA0, // the high byte goes first, to CT_YM_HIGH_PITCH registers further on
    CT_YM_OPERATOR_PITCH_REGISTER = 0xA8,
    CT_YM_ALGORITHM_REGISTER = 0xB0,
    CT_YM_SIDES_REGISTER = 0xB4,
    CT_YM_SECOND_PORT = 0x100
};
enum { CT_YM_HIGH_PITCH = 4, CT_YM_LFO_ON = 0x08, CT_YM_DAC_ON = 0x80, CT_YM_DAC_MIDDLE = 0x80 };

// An operator's registers, which are $10 apart.
enum {
    CT_YM_MULTIPLE,    // detune << 4 | multiple
    CT_YM_ATTENUATION, // the "total level", in steps of 0.75 dB
    CT_YM_ATTACK,      // key scaling << 6 | attack rate
    CT_YM_DECAY,       // tremolo << 7 | first decay rate
    CT_YM_SUSTAIN,     // second decay rate
    CT_YM_RELEASE,     // sustain level << 4 | release rate
    CT_YM_SSG,         // 0 unless it is on
    CT_YM_OPERATOR_BYTES
};
enum { CT_YM_RELEASE_RATE = 0x0F, CT_YM_SSG_ON = 0x08, CT_YM_TREMOLO_ON = 0x80 };
enum { CT_YM_TREMOLO_DEPTH = 0x30, CT_YM_VIBRATO_DEPTH = 0x07 };

// `reg` is FM 1's.
static inline int ct_ym_address(int channel, int reg) {
    return channel / 3 * CT_YM_SECOND_PORT + reg + channel % 3;
}

// Operators are counted from 0 here. The chip has the registers of the middle two swapped.
static inline int ct_ym_operator_address(int channel, int op, int byte) {
    return ct_ym_address(channel, CT_YM_OPERATOR_REGISTERS + 0x10 * byte + 8 * (op & 1) + 4 * (op >> 1));
}

// The register for the low byte of the pitch of an FM channel, or of an operator voice.
static inline int ct_ym_pitch_address(int voice) {
    if (voice >= CT_YM_OP1)
        return CT_YM_OPERATOR_PITCH_REGISTER + (voice - CT_YM_OP1 + 1) % 3;
    return ct_ym_address(voice, CT_YM_PITCH_REGISTER);
}

// What CT_YM_KEY_REGISTER takes.
static inline uint8_t ct_ym_key_value(int channel, int keys) {
    return (uint8_t)(keys << 4 | channel / 3 << 2 | channel % 3);
}

// ---- Patches and drums ----

// Bits that the chip ignores are 0.
typedef struct {
    uint8_t operators[CT_YM_OPERATORS][CT_YM_OPERATOR_BYTES];
    uint8_t algorithm; // register $B0: feedback << 3 | algorithm
    uint8_t depths;    // register $B4, without the sides
} ct_ym_patch;

// The patches that a score need not define, with their names up to a NULL. The first is a plain sine.
enum { CT_YM_BUILT_IN = 5 };
extern const ct_ym_patch CT_YM_PATCHES[CT_YM_BUILT_IN];
extern const char *const CT_YM_PATCH_KEYS[CT_YM_BUILT_IN + 1];

// At level 0 and without keys, this silences a channel within a frame.
static inline ct_ym_patch ct_ym_stopping_patch(void) {
    ct_ym_patch patch = {0};
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        patch.operators[op][CT_YM_RELEASE] = CT_YM_RELEASE_RATE;
    return patch;
}

// A bit for each operator that is heard, and so takes the channel's level.
static inline int ct_ym_carriers(const ct_ym_patch *patch) {
    static const uint8_t carriers[] = {0x8, 0x8, 0x8, 0x8, 0xA, 0xE, 0xE, 0xF};
    return carriers[patch->algorithm & 7];
}

// All zeros for a cell that has none.
ct_ym_patch ct_ym_patch_of(const ct_soundtrack *soundtrack, const ct_cell *cell);
// The patch as the chip must have it: each carrier is attenuated by 127 - level more, up to 127.
ct_ym_patch ct_ym_at_level(ct_ym_patch patch, int level);
// The reverse: returns the level, and leaves the patch with its loudest carrier unattenuated.
int ct_ym_take_level(ct_ym_patch *patch);
void ct_ym_clear_unused_bits(ct_ym_patch *patch);
bool ct_ym_uses_lfo(const ct_ym_patch *patch);

// How a sample is played. One sample may be played in several ways.
typedef struct {
    int32_t rate_hz;
    int32_t loop_bytes; // so many at its end repeat until it is stopped; 0 if it plays once
} ct_ym_drum;

enum { CT_YM_MIN_DRUM_HZ = 100, CT_YM_MAX_DRUM_HZ = 96000 };

// For a cell of the DAC that has CT_RESTART.
ct_ym_drum ct_ym_drum_of(const ct_soundtrack *soundtrack, const ct_cell *cell);

// ---- Songs ----

enum { CT_YM_CLOCKS_A_SAMPLE = 144 };

static inline int ct_ym_clock_hz(ct_region region) {
    return region == CT_NTSC ? 7670454 : 7600489;
}

static inline bool ct_ym_is_in(const ct_song *song) {
    return ct_first_chip(song) == &ct_ym2612_chip;
}

// A pitch as a number that is proportional to its frequency.
static inline int ct_ym_frequency(int pitch) {
    return (pitch & CT_YM_MAX_FNUM) << (pitch >> CT_YM_FNUM_BITS);
}

// The pitch for `ratio` times the frequency. It keeps its block if it can, as that also sets the key scaling.
int ct_ym_scale_pitch(int pitch, double ratio);
int ct_ym_nearest_note(int pitch);

// Gives the song equal temperament. A-3 is 440 Hz, as on the PSG. The scale is the same in both regions.
void ct_ym_tune_equally(ct_song *song);
// Sets the scale, the marks and the notes of the chip's voices, for a song that has come from a log.
void ct_ym_guess_hints(ct_song *song);

// Puts a silent YM2612 in front of a song that has only the SN76489.
void ct_ym_add_to(ct_song *song);
// The reverse: a new song that has only the SN76489's part. It has no cues and no flow.
ct_song *ct_ym_copy_psg_part(const ct_song *song);

// A bit for each of the chip's channels that ever does anything.
static inline int ct_ym_channels_used(const ct_song *song) {
    return ct_voices_used(song, CT_YM_CHANNELS);
}

// Whether any channel of a frame's cells has vibrato or tremolo.
bool ct_ym_lfo_is_heard(const ct_soundtrack *soundtrack, const ct_cell *cells);
// Clears FM 6, the DAC and the LFO, if they are never heard.
void ct_ym_drop_unused(const ct_soundtrack *soundtrack, ct_song *song);

// Ends each released note where it has died away, and silences a channel
// that would ring on into a zero cell.
void ct_ym_settle_tails(ct_soundtrack *soundtrack, ct_song *song);

// The number of frames up to and including the last in which a sample plays.
int ct_ym_drum_frames(const ct_soundtrack *soundtrack, const ct_song *song);
// Cuts the silence off the end of a track that does not loop, and appends the frame in which it ends. It must
// not have that frame yet.
void ct_ym_end_track(const ct_soundtrack *soundtrack, ct_song *song);
