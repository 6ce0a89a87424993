// A FamiTracker module, as its binary and text readers leave it. A *track* is a list of *orders* (the
// tracker's "frames"), each of which names one *pattern* of *cells* for each channel. Two trackers' rules
// exist: those of FamiTracker 0.4.6, and the *later* ones of 0CC- and Dn-FamiTracker.
#pragma once

#include "base/bytes.h"
#include "chips/apu/apu.h"

// Limits: of a song's layout, of instruments and samples, of timing, and of notes.
enum { FT_MAX_CHANNELS = 28, FT_MAX_TRACKS = 64, FT_MAX_ORDERS = 256 };
enum { FT_MAX_PATTERNS = 256, FT_MAX_ROWS = 256, FT_MAX_EFFECTS = 4 };
enum { FT_MAX_INSTRUMENTS = 64, FT_MAX_SEQUENCES = 128, FT_MAX_ITEMS = 253 };
enum { FT_MAX_SAMPLES = 64, FT_MAX_SAMPLE_BYTES = 0x7FFF };
enum { FT_MAX_GROOVES = 32, FT_MAX_GROOVE_STEPS = 128, FT_MAX_RATE_HZ = 800 };
enum { FT_NOTES = CT_SCALE_NOTES, FT_ECHOES = 4 };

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

typedef struct {
    int count, loop, release, mode; // loop and release are -1 for none, and mean nothing without items
    int8_t items[256];
} ft_sequence;

// Numbered as in the file.
typedef enum { FT_UNUSED, FT_2A03, FT_VRC6, FT_VRC7, FT_FDS, FT_N163, FT_5B, FT_CHIPS } ft_chip;

typedef struct {
    uint8_t sample; // counted from 1; 0 for none
    uint8_t rate;   // bit 7 loops it
    int load;       // -1 leaves the output level alone
} ft_key;

typedef struct {
    ft_chip chip;
    const ft_sequence *sequences[FT_SEQUENCE_KINDS]; // NULL where switched off
    const ft_sequence *unticked[FT_SEQUENCE_KINDS];  // what a slot still names although it is switched off
    ft_key keys[FT_NOTES];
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
    int given_speed, given_tempo; // by a project, in place of each track's opening ones; else 0
    int tempo_split;              // Fxx sets the tempo from this value up
    bool old_vibrato, linear_pitch;
    int tuning_cents;
    int detune[2][FT_NOTES]; // by region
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

ft_cell ft_track_cell(const ft_track *track, int channel, int order, int row);

// binary.c and text.c
bool ft_read_binary(ft_module *module, ct_reader in, ct_diags *diags);
bool ft_is_text(const char *file, ct_reader in);
bool ft_read_text(ft_module *module, ct_reader in, ct_diags *diags);

// survey.c. Whether any track, pattern or sequence, used or not, has something of the later trackers'.
bool ft_has_later_features(const ft_module *module);
// Lists the track's effects and features in `song`. Without `dn`, warns of those that 0.4.6 ignores.
void ft_survey_track(ct_song *song, const ft_module *module, const ft_track *track, bool dn, ct_diags *diags);
