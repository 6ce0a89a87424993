// A console as a target: it takes a soundtrack and options, and gives a verified driver with its data and its
// costs. Each console has a folder under consoles/ that fills in a ct_target, and a line in the table of
// consoles/consoles.c.
#pragma once

#include "pack/pack.h"
#include "song/path.h"

// Every file of a game folder says this near its start.
#define CT_MARK "Made by cartune"

typedef enum {
    CT_OUTPUT_MUSIC_FILE,
    CT_OUTPUT_ROM,
    CT_OUTPUT_AUDIO,
    CT_OUTPUT_FOLDER,
    CT_OUTPUT_LOG,
    CT_OUTPUT_SCORE,
    CT_OUTPUT_EXPORT
} ct_output_kind;

// A cartridge is bound by the console's frame rate and by a mapper. The other outputs are played by a program
// that has any rate and any number of banks.
static inline bool ct_output_is_cartridge(ct_output_kind output) {
    return output == CT_OUTPUT_ROM || output == CT_OUTPUT_FOLDER;
}

typedef enum {
    CT_CODE_SEGMENT,
    CT_DATA_SEGMENT,
    CT_ZERO_PAGE_SEGMENT,
    CT_RAM_SEGMENT,
    CT_SAMPLE_SEGMENT, // these two get _0, _1 and so on if they are in banks
    CT_BANK_SEGMENT,
    CT_SEGMENT_KINDS
} ct_segment_kind;

// The features that a driver has only when they are asked for.
enum { CT_WITH_VOLUME = 1, CT_WITH_MUTE = 2, CT_WITH_CUES = 4, CT_WITH_TEMPO = 8, CT_WITH_PITCH = 16 };
// What ct_set_tempo takes on every console, in 64ths of a song's own speed.
enum { CT_TEMPO_SLOWEST = 32, CT_TEMPO_NORMAL = 64, CT_TEMPO_FASTEST = 128 };

typedef enum { CT_REGION_OF_INPUTS, CT_REGION_GIVEN, CT_REGION_AT_RUN_TIME } ct_region_choice;

typedef enum {
    CT_CA65,
    CT_ASM6,
    CT_NESASM,
    CT_XA,
    CT_DASM,
    CT_SDAS,
    CT_WLA,
    CT_Z88DK,
    CT_PASMO,
    CT_GAS,
    CT_ASM68K,
    CT_AS,
    CT_DIALECTS
} ct_dialect;

static const char *const CT_DIALECT_KEYS[] = {"ca65",  "asm6",  "nesasm", "xa",     "dasm", "sdas", "wla-dx",
                                              "z88dk", "pasmo", "gas",    "asm68k", "as",   NULL};

// Other drivers whose calls can be added.
enum {
    CT_LIKE_FAMITONE2 = 1,
    CT_LIKE_PSGLIB = 2,
    CT_LIKE_SFXPLAY = 4,
    CT_LIKE_FAMISTUDIO = 8,
    CT_LIKE_XGM2 = 16
};

// An option that only some consoles have. The command line and a project can both give it.
typedef struct {
    const char *name, *help;
    const char *argument; // as --help shows it; NULL for a switch, whose value is "on" or "off"
    // Returns what the option takes, such as "4000 to 32000 Hz", if the value is not that. May be NULL.
    const char *(*check)(const char *value);
} ct_option;

enum { CT_MAX_OWN_OPTIONS = 24, CT_MAX_FIGURES = 16 };

enum { CT_LEAST_ZERO_PAGE = 8, CT_USUAL_ZERO_PAGE = 64, CT_WHOLE_ZERO_PAGE = 256 };
enum { CT_MIN_BANK_BYTES = 4096, CT_MAX_BANK_BYTES = 16384 };

typedef struct {
    ct_output_kind output;
    ct_goal goal;
    ct_progress progress;
    int extras; // CT_WITH_ bits
    ct_region_choice region_choice;
    ct_region region; // if it is given
    bool sixty_hz;    // although that is PAL
    // The build is only heard for a moment, or weighed: it need not be verified, and of its costs only the
    // bytes count.
    bool is_draft;
    int bank_bytes;          // 0 uses banks only where the output needs them and can have them
    int zero_page_bytes;     // the most that the driver may take; 0 for CT_USUAL_ZERO_PAGE
    const char *output_name; // without its folder; may be NULL

    // For a folder.
    const char *segments[CT_SEGMENT_KINDS]; // identifiers, or NULL for the usual names
    ct_dialect dialect;
    int compat; // CT_LIKE_ bits

    struct {
        const char *name, *value;
    } own[CT_MAX_OWN_OPTIONS]; // the target's own options that are given, up to one without a name
} ct_build_options;

// The option's value, which has passed its check; NULL if it is not given, or is a switch that is off.
const char *ct_own_option(const ct_build_options *options, const char *name);

const char *ct_check_max_cycles(const char *value);
#define CT_MAX_CYCLES_OPTION                                                                                 \
    { "max-cycles", "Make the smallest build whose update never takes more", "N", ct_check_max_cycles }
// G_MAXINT if it is not given.
int ct_max_cycles(const ct_build_options *options);
// Returns false, after an error that gives `least` as the lowest peak that can be had.
bool ct_fail_max_cycles(const ct_build_options *options, int least, ct_diags *diags);

// Measured by running the assembled driver through the intro and the loop, and the loop once more.
typedef struct {
    int peak_cycles, mean_cycles, start_cycles;
    int peak_frame;   // of the song's timeline
    int bound_cycles; // the peak with any effects and settings, in any region
    // Of a streamed song; else 0. The bits are as in --bits, and the bytes are those of its codes alone.
    int bits, sample_rate_hz, sample_bytes;
} ct_song_costs;

// A figure that only some consoles report. The text has `label`, the value and `unit` on a line, unless
// `label` is NULL.
typedef struct {
    const char *key, *label, *unit;
    double value;
    int decimals;
} ct_figure;

typedef struct {
    int driver_bytes, data_bytes, sample_bytes, ram_bytes, stack_bytes;
    int zero_page_bytes; // of the RAM
    int song_banks, sample_banks;
    bool mixes, all_regions, branches;
    GArray *tracks;                    // of ct_song_costs: the songs, and then the effects over silence
    ct_figure figures[CT_MAX_FIGURES]; // up to one without a key
} ct_costs;

void ct_costs_add_figure(ct_costs *costs, ct_figure figure);

static inline ct_song_costs *ct_track_costs(const ct_costs *costs, int track) {
    return &g_array_index(costs->tracks, ct_song_costs, track);
}

// The most that the once-a-frame call can ever take.
static inline int ct_worst_cycles(const ct_costs *costs) {
    int cycles = 0;
    for (int track = 0; track < (int)costs->tracks->len; track++)
        cycles = MAX(cycles, ct_track_costs(costs, track)->bound_cycles);
    return cycles;
}

typedef struct {
    char *name;
    GBytes *bytes;
} ct_file;

static inline void ct_file_clear(void *file) {
    g_free(((ct_file *)file)->name);
    g_bytes_unref(((ct_file *)file)->bytes);
}

typedef struct {
    ct_costs costs;
    GBytes *file;   // the music file or ROM, if that was asked for
    GArray *folder; // of ct_file, likewise
    GArray *beside; // of ct_file: more to write in the output's own folder, or NULL
    // If not 0, every track is a stream at this rate, and a recording has the stream's own samples.
    int stream_rate_hz;
    void *program; // the target's own, which its machine runs
} ct_build;

// The common options that not every console has.
enum {
    CT_TAKES_BANKS = 1,
    CT_TAKES_ZERO_PAGE = 2,
    CT_TAKES_SEGMENTS = 4,
    CT_TAKES_DENDY = 8,
    CT_TAKES_ALL_REGIONS = 16,
    CT_TAKES_PAL60 = 32
};

typedef struct {
    const char *name;
    const char *console;                    // as a sentence has it, such as "the NES"
    const char *music_suffix, *rom_suffix;  // the first may be NULL
    const ct_chip *chips[CT_MAX_CHIPS + 1]; // that it plays, up to a NULL
    int takes;                              // CT_TAKES_ bits
    int extras, compat;                     // the CT_WITH_ and CT_LIKE_ bits that it has
    const char *asset_suffix;               // what names a track as a file of PSGlib's, after its own name
    int dialects;                           // a bit for each ct_dialect
    ct_dialect usual_dialect;
    const ct_option *options; // its own, up to one without a name; may be NULL
    bool stereo;
    ct_goal quickest_goal; // the one that takes the least time to build
    int scanline_cycles;   // if the report is to give peaks in scanlines too
    // Brings the songs to one region and rate that the output can play, and trims the effects. Comes first.
    bool (*fit)(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
    // Clear the build whether or not this succeeds.
    bool (*build)(ct_build *build, const ct_soundtrack *soundtrack, const ct_build_options *options,
                  ct_diags *diags);
    void (*clear)(ct_build *build);
    double (*frame_seconds)(const ct_soundtrack *soundtrack);
    const struct ct_machine_kind *machine; // machine.h
    const char *vgm_system;                // its name in the tags of a VGM; NULL if it cannot be logged
} ct_target;

extern const ct_target ct_nes_target, ct_sms_target, ct_gg_target, ct_md_target, ct_a2600_target;
// Ends with NULL.
extern const ct_target *const CT_TARGETS[];

// The console that a score has named. Otherwise the first that plays every track, in stereo if any track
// needs that and any console can. If none plays them all, the first that has the first track's chip.
const ct_target *ct_usual_target(const ct_soundtrack *soundtrack);
bool ct_target_has_chip(const ct_target *target, const ct_chip *chip);
// Whether a build of the soundtrack has one of the console's chips. One that can be dropped is only there if
// some track has it.
bool ct_soundtrack_needs_chip(const ct_soundtrack *soundtrack, const ct_chip *chip);
// The speakers of a recording: 2 if the console has stereo, or the soundtrack has an optional chip that adds
// it.
int ct_target_sides(const ct_target *target, const ct_soundtrack *soundtrack);
// A console's channels are those of all its chips, in their order, except that a stream of samples comes
// last.
int ct_target_channels(const ct_target *target);
int ct_target_first_channel(const ct_target *target, const ct_chip *chip);
const char *ct_target_channel_name(const ct_target *target, int channel);
// Returns false if a track is for a chip that the console lacks.
bool ct_target_plays(const ct_target *target, const ct_soundtrack *soundtrack, ct_diags *diags);
// Returns NULL if the target has no such option of its own.
const ct_option *ct_target_option(const ct_target *target, const char *name);
// Frees what every build has, but not its program.
void ct_build_clear(ct_build *build);
