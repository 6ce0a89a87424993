// Lowers the voices of expansion chips to lanes of steps, which the packer treats as it does the 2A03's.
//
// Voices that a chip treats alike are one *kind*. Whatever a chip needs is brought into a step's volume,
// timbre, pitch and command, and the chip's file in drivers/nes/ turns those into writes (kinds.s). What its
// channels share, such as a patch, is a kind of voice too. A voice has a lane only if some track uses it.
//
// Each chip has a file here that fills in a ct_nes_chip, and a line in the table of lanes.c.
#pragma once

#include "build/target.h"
#include "chips/apu/expansion.h"
#include "pack/input.h"

enum { CT_NES_MAX_KINDS = 16, CT_NES_MAX_KIND_VOICES = 8, CT_NES_MAX_EXPANSION_LANES = 31 };

// How a voice's pitch goes with its note. The last is a frequency and an octave, on a clock of the chip's
// own.
typedef enum { CT_NES_NO_PITCH, CT_NES_PERIOD, CT_NES_FREQUENCY, CT_NES_OCTAVES } ct_nes_pitch_law;

typedef struct {
    const char *name;        // as the driver's labels have it
    int first_voice, voices; // of the chip, whose cells it follows
    ct_nes_pitch_law law;
    int extra_clocks, max_pitch; // the first are those that a wave lasts beyond its period
    bool is_shared;              // by the chip's channels, so it is not muted and has no volume
    // A silence must have the bits `loud_bits` of its timbre as `rest_timbre` has them.
    uint8_t rest_timbre, loud_bits;
    uint8_t registers[CT_NES_MAX_KIND_VOICES], masks[CT_NES_MAX_KIND_VOICES]; // by voice, for the driver
    // A sounding cell's level when the music's volume is from 1 to 14, or -1 if it is then silent. NULL for a
    // kind without a volume.
    int (*scale)(const ct_cell *cell, int volume);
    // Whether the chip may have ended the cell's sound by itself. May be NULL.
    bool (*dies_away)(const ct_cell *cell);
} ct_nes_kind;

typedef struct ct_nes_expansion ct_nes_expansion;

typedef struct {
    const ct_chip *chip;
    const char *name; // of its file in drivers/nes/
    const ct_nes_kind *kinds;
    int kind_count;
    int code_bound;    // in bytes, on that file's code
    int aim_cycles;    // that it adds to a balanced driver's aim for a tick
    bool is_one_sound; // an effect on any of its voices takes them all
    // Brings the tracks within what the driver plays, after they have their region and rate. May be NULL.
    void (*fit)(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
    // Adds each of its kinds in turn, and its symbols, variables and tables. Returns false after an error.
    bool (*lower)(ct_nes_expansion *expansion, ct_diags *diags);
} ct_nes_chip;

extern const ct_nes_chip ct_nes_vrc6, ct_nes_vrc7, ct_nes_fds, ct_nes_mmc5, ct_nes_n163, ct_nes_s5b;
// In the order of CT_EXPANSIONS.
extern const ct_nes_chip *const CT_NES_CHIPS[CT_EXPANSION_CHIPS];

// The lanes of one kind, which are neighbours.
typedef struct {
    const ct_nes_kind *kind;
    int first, count;
    bool has_own_scale; // and not the 2A03's
    uint16_t scale[CT_SCALE_NOTES];
} ct_nes_group;

typedef struct {
    const ct_nes_chip *chip;
    const ct_nes_group *group;
    int voice;       // of the chip
    ct_step **steps; // by track and frame
} ct_nes_lane;

typedef struct {
    const char *name, *meaning;
    uint32_t lanes; // a bit for each expansion lane that has it, or 0 for a variable of the whole chip
    int bytes;
} ct_nes_chip_variable;

struct ct_nes_expansion {
    const ct_soundtrack *soundtrack;
    bool is_for_game;
    int chips; // the bits of those that any track has
    ct_nes_group groups[CT_NES_MAX_KINDS];
    ct_nes_lane lanes[CT_NES_MAX_EXPANSION_LANES];
    int group_count, count;
    int aim_cycles; // those of its chips together
    bool has_commands;
    int prepared_chips;        // the bits of those that have a routine ct_CHIP_prepare, for ct_play to call
    GArray *variables;         // of ct_nes_chip_variable
    GString *symbols, *tables; // source for the driver
    int fixed_bytes;           // an upper bound on the tables and the chips' code
    const ct_nes_chip *chip;   // that is being lowered
};

// ---- lanes.c ----

// Clear the expansion whether or not this succeeds.
bool ct_nes_lower_expansion(ct_nes_expansion *x, const ct_soundtrack *soundtrack, bool is_for_game,
                            ct_diags *diags);
void ct_nes_expansion_clear(ct_nes_expansion *x);

// The frames for which an effect has a lane, as ct_nes_effect_voice_frames tells them.
int ct_nes_effect_lane_frames(const ct_nes_expansion *x, int lane, int track);

// The column of the song's timeline that has one of a chip's voices, or -1.
static inline int ct_nes_column(const ct_song *song, const ct_chip *chip, int voice) {
    const ct_song_chip *own = ct_song_find_chip(song, chip);
    return own ? own->first_voice + voice : -1;
}

// ---- lanes.c, for the chips' files ----

// A flag of a step whose pitch cannot be heard, though it sounds. ct_nes_add_kind gives it its neighbour's.
enum { CT_NES_ANY_PITCH = 0x80 };
// The command that every kind knows. The mixer also gives it to a voice that comes back from an effect.
enum { CT_NES_RESTART = CT_SHORT_COMMAND };

#define CT_NES_SILENCE ((ct_step){.flags = CT_STEP_SILENT})

// The hints are added to what this returns.
typedef ct_step ct_nes_step_maker(void *context, const ct_cell *cell);

// Returns a voice's steps, by track and frame. Without `make`, or in a track without the chip, they are
// silent.
ct_step **ct_nes_make_steps(const ct_nes_expansion *x, int voice, ct_nes_step_maker *make, void *context);
// Gives a lane to each of a kind's voices that ever sounds, and takes over the steps of all. Returns the
// lanes, or NULL if there are none.
ct_nes_group *ct_nes_add_kind(ct_nes_expansion *x, const ct_nes_kind *kind, ct_step ***steps);
// Those two in turn.
ct_nes_group *ct_nes_lower_kind(ct_nes_expansion *x, const ct_nes_kind *kind, ct_nes_step_maker *make,
                                void *context);

// Returns the value, from 0 to 255, that the chip's cells need a shared setting to have, or -1 for any.
typedef int ct_nes_setting_reader(void *context, const ct_cell *cells);

// Adds a kind whose level is such a setting. It changes ahead of time, in a quiet frame. If it has only one
// value it needs no lane, and the driver gets that as CT_KIND_CONSTANT, which is otherwise -1.
void ct_nes_lower_setting(ct_nes_expansion *x, const ct_nes_kind *kind, ct_nes_setting_reader *read,
                          void *context);
// The same for a setting that is the patch of any of the kind's voices, or of any channel if
// `of_any_channel`. Patches are numbered from 1, and the tables ct_KIND_lo and ct_KIND_hi lead to their
// bytes. Returns how many there are, or -1 after an error.
int ct_nes_lower_patches(ct_nes_expansion *x, const ct_nes_kind *kind, bool of_any_channel, ct_diags *diags);

// A rough measure of the driver's work in a frame.
int ct_nes_count_work(const ct_timeline *timeline, int frame);

// Returns the index of `value` in an array of guint32, to which it is added if need be.
int ct_nes_intern(GArray *values, guint32 value);
// Returns false, after an error, if there are more than 255 of something that the driver numbers.
bool ct_nes_check_count(const ct_nes_expansion *x, int count, const char *what, ct_diags *diags);

void ct_nes_add_symbol(ct_nes_expansion *x, const char *name, int value);
void ct_nes_add_table(ct_nes_expansion *x, const char *label, const uint8_t *bytes, size_t count);
// The table of one byte of each guint32.
void ct_nes_add_column(ct_nes_expansion *x, const char *label, const GArray *values, int byte);
// A byte for each lane of a group, which may be NULL.
void ct_nes_add_lane_variable(ct_nes_expansion *x, const ct_nes_group *group, const char *name,
                              const char *meaning);
// That variable for which every chip has a use of its own.
void ct_nes_add_chip_state(ct_nes_expansion *x, const ct_nes_group *group);
void ct_nes_add_variable(ct_nes_expansion *x, const char *name, int bytes, const char *meaning);

// What a group's steps have, for a group that may be NULL: the highest command, and every bit of a timbre.
int ct_nes_highest_command(const ct_nes_expansion *x, const ct_nes_group *group);
int ct_nes_timbre_bits(const ct_nes_expansion *x, const ct_nes_group *group);

// A step for eight bits of level, as drivers/nes/kinds.s widens them: the lowest six change often.
static inline ct_step ct_nes_wide_step(int level) {
    return (ct_step){.volume = level >> 1 & 15, .timbre = level >> 5 | (level & 1) << 3};
}

// ---- levels.c: what the driver makes of a level at a volume from 1 to 14 ----

// The low nibble is a volume.
int ct_nes_scale_nibble(const ct_cell *cell, int volume);
// The low six bits are.
int ct_nes_scale_wide(const ct_cell *cell, int volume);
// The steps of 3 dB to take off.
int ct_nes_attenuation(int volume);

// ---- scale.c ----

// Chooses the group's scale, and moves its steps' notes onto that.
void ct_nes_choose_scale(const ct_nes_expansion *expansion, ct_nes_group *group);

// ---- fit.c ----

// The pitch that sounds the same with a clock that is `ratio` times as fast.
double ct_nes_retuned(const ct_nes_kind *kind, int pitch, double ratio);
// Retunes a song's expansion voices for a clock that is `ratio` times as fast, but for those of the 2A03's
// law.
void ct_nes_retune_expansions(ct_song *song, double ratio);
// Returns false, after an error, if a cartridge would need more than one chip.
bool ct_nes_check_cartridge(const ct_soundtrack *soundtrack, ct_diags *diags);
void ct_nes_fit_expansions(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// Calls `change` for each cell of a chip, in every track that has the chip.
void ct_nes_change_cells(ct_soundtrack *soundtrack, const ct_chip *chip,
                         void (*change)(void *context, ct_cell *cell), void *context);
