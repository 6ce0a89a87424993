// A FamiTracker module, as its binary and text readers leave it. A *track* is a list of *orders* (the
// tracker's "frames"), each of which names one *pattern* of *cells* for each channel. Two trackers' rules
// exist: those of FamiTracker 0.4.6, and the *later* ones of 0CC- and Dn-FamiTracker.
#pragma once

#include "base/bytes.h"
#include "chips/apu/apu.h"
#include "chips/apu/expansion.h"
#include "chips/fds/fds.h"
#include "chips/n163/n163.h"
#include "chips/vrc7/vrc7.h"

// Limits: of a song's layout, of instruments and samples, of timing, and of notes.
enum { FT_MAX_CHANNELS = 28, FT_MAX_TRACKS = 64, FT_MAX_ORDERS = 256 };
enum { FT_MAX_PATTERNS = 256, FT_MAX_ROWS = 256, FT_MAX_EFFECTS = 4 };
enum { FT_MAX_INSTRUMENTS = 64, FT_MAX_SEQUENCES = 128, FT_MAX_ITEMS = 253 };
enum { FT_MAX_SAMPLES = 64, FT_MAX_SAMPLE_BYTES = 0x7FFF };
enum { FT_MAX_GROOVES = 32, FT_MAX_GROOVE_STEPS = 128, FT_MAX_RATE_HZ = 800 };
enum { FT_NOTES = CT_SCALE_NOTES, FT_ECHOES = 4 };
enum { FT_N163_MAX_WAVES = 64, FT_N163_MAX_SAMPLES = 240 };

// A cell's note is a semitone from C-0, or one of these. FT_ECHO + n replays the note n before the last.
enum { FT_NO_NOTE = 0xF0, FT_RELEASE, FT_CUT, FT_ECHO };
enum { FT_NO_INSTRUMENT = 64, FT_HOLD_INSTRUMENT = 0xFF, FT_NO_VOLUME = 16 };

// By the later rules, Exx from EE0 to EE3 switches the hardware units, and Sxx from S80 up on the triangle
// loads its linear counter.
enum { FT_HARDWARE_MODES = 0xE0, FT_LINEAR_COUNTER = 0x80 };
typedef struct {
    char letter; // as the tracker shows it; 0 for none
    uint8_t value;
} ft_effect;

// Which field of a cell has a number that is out of range. The trackers open such files all the same.
typedef enum {
    FT_NO_STRAY,
    FT_STRAY_NOTE,
    FT_STRAY_INSTRUMENT,
    FT_STRAY_VOLUME,
    FT_STRAY_EFFECT,
    FT_STRAYS
} ft_stray;

typedef struct {
    uint8_t note, instrument, volume;
    uint8_t stray; // an ft_stray
    ft_effect effects[FT_MAX_EFFECTS];
} ft_cell;

#define FT_EMPTY_CELL ((ft_cell){.note = FT_NO_NOTE, .instrument = FT_NO_INSTRUMENT, .volume = FT_NO_VOLUME})

enum { FT_VOLUME, FT_ARPEGGIO, FT_PITCH, FT_HI_PITCH, FT_DUTY, FT_SEQUENCE_KINDS };
enum { FT_ARP_ABSOLUTE, FT_ARP_FIXED, FT_ARP_RELATIVE, FT_ARP_SCHEME };
enum { FT_PITCH_RELATIVE, FT_PITCH_ABSOLUTE };
enum { FT_16_STEPS, FT_64_STEPS }; // of a volume sequence; the second is for the VRC6's saw

typedef struct {
    int count, loop, release, mode; // loop and release are -1 for none, and mean nothing without items
    int8_t items[256];
} ft_sequence;

// Numbered as the file numbers instruments. The MMC5 has none of its own.
typedef enum { FT_UNUSED, FT_2A03, FT_VRC6, FT_VRC7, FT_FDS, FT_N163, FT_5B, FT_MMC5, FT_CHIPS } ft_chip;

// Which chip's channel a column of the patterns is.
typedef struct {
    ft_chip chip; // FT_UNUSED for one that does not play
    int bit;      // an expansion chip's, as in an NSF; else 0
    int index;    // among the chip's channels
} ft_column;

// The tables of notes. All but the 5B's can be detuned, and the file numbers them in this order.
typedef enum {
    FT_NTSC_SCALE,
    FT_PAL_SCALE,
    FT_SAW_SCALE,
    FT_VRC7_SCALE,
    FT_FDS_SCALE,
    FT_N163_SCALE,
    FT_5B_SCALE,
    FT_SCALES,
    FT_DETUNE_TABLES = FT_5B_SCALE
} ft_scale;

typedef struct {
    uint8_t sample; // counted from 1; 0 for none
    uint8_t rate;   // bit 7 loops it
    int load;       // -1 leaves the output level alone
} ft_key;

typedef struct {
    uint8_t wave[CT_FDS_SAMPLES], steps[CT_FDS_STEPS];
    int speed, depth, delay_frames; // of the modulator, which plays the steps
} ft_fds_instrument;

typedef struct {
    int samples, start, wave_count; // the start is a place in the chip's memory, counted in samples
    uint8_t waves[FT_N163_MAX_WAVES][FT_N163_MAX_SAMPLES / 2]; // two samples a byte, the low nibble first
} ft_n163_instrument;

typedef struct {
    int patch; // 0 is the custom one
    uint8_t custom[CT_VRC7_PATCH_BYTES];
} ft_vrc7_instrument;

typedef struct {
    ft_chip chip;
    const ft_sequence *sequences[FT_SEQUENCE_KINDS]; // NULL where switched off
    const ft_sequence *unticked[FT_SEQUENCE_KINDS];  // what a slot still names although it is switched off
    ft_key keys[FT_NOTES];
    ft_fds_instrument fds;
    ft_n163_instrument n163;
    ft_vrc7_instrument vrc7;
} ft_instrument;

typedef struct {
    int count;
    uint8_t speeds[FT_MAX_GROOVE_STEPS];
} ft_groove;

typedef struct {
    char *name;
    int rows, speed, tempo, order_count;
    bool speed_is_groove;
    uint8_t effect_columns[FT_MAX_CHANNELS];
    uint8_t orders[FT_MAX_ORDERS][FT_MAX_CHANNELS];
    GArray *patterns[FT_MAX_CHANNELS][FT_MAX_PATTERNS]; // of ft_cell, up to the last row in use
} ft_track;

typedef struct {
    char *credits[3]; // the title, the author and the copyright
    bool wants_dn;    // the file is 0CC- or Dn-FamiTracker's, or the 0.5 beta's
    ct_region region;
    int rate_hz;   // 0 for the region's own
    int expansion; // a bit for each chip
    int channels;
    int n163_channels; // those that play; a text export has all eight, whatever this says
    ft_column columns[FT_MAX_CHANNELS];
    bool has_unknown_channels;    // the chips do not account for the channels, so only the 2A03's are known
    bool has_own_vrc7_patches;    // in place of those that are built into the chip
    int given_speed, given_tempo; // by a project, in place of each track's opening ones; else 0
    int tempo_split;              // Fxx sets the tempo from this value up
    bool old_vibrato, linear_pitch;
    int tuning_cents;
    int detune[FT_DETUNE_TABLES][FT_NOTES];
    ft_sequence sequences[FT_CHIPS][FT_SEQUENCE_KINDS][FT_MAX_SEQUENCES];
    ft_instrument instruments[FT_MAX_INSTRUMENTS];
    GByteArray *samples[FT_MAX_SAMPLES];
    ft_groove grooves[FT_MAX_GROOVES];
    ft_track *tracks[FT_MAX_TRACKS];
    int track_count;
} ft_module;

ft_module *ft_module_new(void);
void ft_module_free(ft_module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ft_module, ft_module_free)

// These create what is not there yet.
ft_track *ft_module_track(ft_module *module, int number);
GByteArray *ft_module_sample(ft_module *module, int number);
void ft_track_set_cell(ft_track *track, int channel, int pattern, int row, ft_cell cell);

void ft_set_n163_sample(ft_n163_instrument *instrument, int wave, int index, int sample);

ft_cell ft_track_cell(const ft_track *track, int channel, int order, int row);

// Fills in the columns, once the chips and the number of channels are known.
void ft_module_lay_out(ft_module *module);
// NULL for a column that does not play.
const ct_chip *ft_column_chip(ft_column column);

static inline ft_scale ft_2a03_scale(const ft_module *module) {
    return module->region == CT_PAL ? FT_PAL_SCALE : FT_NTSC_SCALE;
}

// FamiTracker 0.4.6 cannot play the 5B, so that has Dn-FamiTracker's rules in any module.
static inline bool ft_plays_as_dn(ft_column column, bool module_is_dn) {
    return module_is_dn || column.chip == FT_5B;
}

// binary.c and text.c
bool ft_read_binary(ft_module *module, ct_reader in, ct_diags *diags);
bool ft_is_text(const char *file, ct_reader in);
bool ft_read_text(ft_module *module, ct_reader in, ct_diags *diags);

// survey.c. Whether any track, pattern or sequence, used or not, has something of the later trackers'.
bool ft_has_later_features(const ft_module *module);
// The bits of the expansion chips on which the track has a note.
int ft_chips_with_notes(const ft_module *module, const ft_track *track);
// Lists the effects and features that the track has on the song's chips. Without `dn`, warns of those that
// 0.4.6 ignores.
void ft_survey_track(ct_song *song, const ft_module *module, const ft_track *track, bool dn, ct_diags *diags);
