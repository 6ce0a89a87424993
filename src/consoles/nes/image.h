// An image is a whole build for the NES: the soundtrack's banks and samples, where they lie in the console's
// address space, and the driver that is assembled with them.
#pragma once

#include "build/search.h"
#include "consoles/nes/emit/cc65.h"
#include "consoles/nes/emit/needs.h"
#include "consoles/nes/run/machine.h"

enum { CT_NES_VECTORS = 0xFFFA, CT_NO_BANK = -1 };

// Where the driver's variables start in the zero page and in RAM. A sound test keeps its own above them.
enum { CT_NES_DRIVER_ZERO_PAGE = 0x00, CT_NES_DRIVER_ZERO_PAGE_END = 0xE0, CT_NES_DRIVER_RAM = 0x0300 };

// The most of the zero page that a driver with an expansion chip takes unasked, as it has twice the voices.
enum { CT_NES_EXPANSION_ZERO_PAGE = 2 * CT_USUAL_ZERO_PAGE };

// How an image with banks is mapped; all 0 in a flat image, which has none.
typedef struct {
    int song_bytes;                 // the most in one bank; 0 if the songs are with the rest of the driver
    int sample_bytes;               // likewise; 0 if the samples are one block
    int sample_window;              // the address at which a bank of samples is seen
    int fixed_address, fixed_bytes; // of the rest of the driver
    int unit;                       // the bytes that the mapper switches as one
    bool has_low_songs;             // a bank of songs is seen at CT_NES_FDS_RAM, and not at $8000
} ct_nes_layout;

struct ct_nes_image {
    const ct_soundtrack *soundtrack;
    ct_build_options options;
    ct_nes_expansion expansion;
    ct_lowered_song *tracks;
    GPtrArray *banks;     // of ct_nes_bank, for the songs
    ct_nes_bank *effects; // NULL if there are none
    ct_clock_rule clock_rule;
    ct_sample_layout samples;
    ct_nes_layout layout;
    int reserve; // whole pages that a flat image leaves free at $8000, for a sound test
    // Of ct_span: the ticks that a first try has left far over their aim, or NULL. It is only valid while
    // planning. A bank that has any of them gets all the space and code that flattening can use.
    const GArray *slow_spans;
    ct_pack_memo *memo; // or NULL; likewise only valid while planning
    bool defers;        // starting a note writes nothing to the chip, so a voice may do it a tick early
    int zero_page_budget;
    GHashTable *zero_page_gains; // see ct_place_variables; NULL until they have been measured

    // Set by linking.
    ct_nes_needs needs;
    ct_memory_plan memory;
    ct_linked linked;
    ct_nes_program program;
    int origin;       // a flat image's first address in use; `program.rom` starts at $8000 all the same
    int fixed_offset; // where an image with banks has the rest of the driver in `program.rom`
};

// ---- plan.c ----

// Lowers and packs the soundtrack. Clear the image whether or not this succeeds.
bool ct_nes_image_plan(ct_nes_image *image, const ct_soundtrack *soundtrack, int reserve,
                       const GArray *slow_spans, ct_pack_memo *memo, const ct_build_options *options,
                       ct_diags *diags);
void ct_nes_image_clear(ct_nes_image *image);
// An upper bound on the bytes that the driver needs besides the songs' banks and the samples.
int ct_nes_image_overhead(const ct_nes_image *image);

// ---- overflow.c ----

// These explain what does not fit in `max_bytes`, and return false.
bool ct_nes_refuse_bank(const ct_nes_image *image, const ct_nes_bank *bank, int max_bytes, const char *place,
                        const char *way_out, ct_diags *diags);
bool ct_nes_refuse_samples(const ct_nes_image *image, int max_bytes, ct_diags *diags);

// ---- link.c ----

// Of each kind of expansion voice, those that it has are symbols of the image, as probe_GROUP_level and so
// on.
static const char *const CT_NES_KIND_ROUTINES[] = {"level", "period", "load", NULL};

// Call it again after a bank has changed.
bool ct_nes_image_link(ct_nes_image *image, ct_diags *diags);
// `bank` is CT_NO_BANK for a segment that is not in one.
int ct_nes_image_segment_bytes(const ct_nes_image *image, ct_segment_kind kind, int bank);
void ct_nes_image_count_bytes(const ct_nes_image *image, ct_costs *costs);

// Returns -1 if the driver has no such variable.
int ct_nes_image_variable(const ct_nes_image *image, const char *name);

static inline ct_nes_bank *ct_nes_image_bank(const ct_nes_image *image, int number) {
    return g_ptr_array_index(image->banks, number);
}

static inline int ct_nes_image_symbol(const ct_nes_image *image, const char *name) {
    return ct_linked_symbol(&image->linked, name);
}

// The lanes of the voices with envelopes: the 2A03's four, and then the expansion chips'.
static inline int ct_nes_image_tones(const ct_nes_image *image) {
    return CT_APU_TONES + image->expansion.count;
}

static inline bool ct_nes_image_has_all_regions(const ct_nes_image *image) {
    return image->options.region_choice == CT_REGION_AT_RUN_TIME;
}

// Whether the game can take channels from the music without playing an effect on them.
static inline bool ct_nes_image_holds(const ct_nes_image *image) {
    return image->options.extras & (CT_WITH_VOLUME | CT_WITH_MUTE);
}

// Whether the driver has a mixer, which decides in each frame who may write to each channel.
static inline bool ct_nes_image_mixes(const ct_nes_image *image) {
    return image->soundtrack->effects->len || ct_nes_image_holds(image) ||
           ct_nes_image_has_all_regions(image);
}

// Whether the driver has FamiTone2's FT_SONG_SPEED. A faster speed takes more cycles, so a build under a
// limit has it only if it asks for a tempo.
static inline bool ct_nes_image_has_song_speed(const ct_nes_image *image) {
    const ct_build_options *options = &image->options;
    return options->compat & CT_LIKE_FAMITONE2 &&
           (options->extras & CT_WITH_TEMPO || ct_max_cycles(options) == G_MAXINT);
}

static inline bool ct_nes_image_varies_tempo(const ct_nes_image *image) {
    return image->options.extras & CT_WITH_TEMPO || ct_nes_image_has_song_speed(image);
}

// The ticks in a frame at double speed, with an extra one at 50 Hz.
static inline int ct_nes_image_fastest_ticks(const ct_nes_image *image) {
    return ct_nes_image_has_all_regions(image) ? 3 : 2;
}

// How many regions to check. A driver for one has had its tracks refitted, and is run as on NTSC.
static inline int ct_nes_image_regions(const ct_nes_image *image) {
    return ct_nes_image_has_all_regions(image) ? CT_REGIONS : 1;
}

static inline int ct_nes_image_song_address(const ct_nes_image *image) {
    return image->layout.has_low_songs ? CT_NES_FDS_RAM : CT_NES_ROM_BASE;
}

static inline int ct_nes_image_song_banks(const ct_nes_image *image) {
    return image->layout.song_bytes ? (int)image->banks->len : 0;
}

static inline int ct_nes_image_sample_banks(const ct_nes_image *image) {
    int bank = image->layout.sample_bytes;
    return bank ? ((int)image->samples.bytes->len + bank - 1) / bank : 0;
}

// ---- search.c ----

// Its builds have a ct_nes_image for their program, which is linked and verified.
extern const ct_back_end ct_nes_back_end;

void ct_nes_build_clear(ct_build *build);

// ---- zero_page.c ----

// Sets the image's `zero_page_gains`, unless they are known or every variable fits the zero page. The image
// must be linked again afterwards.
bool ct_nes_measure_zero_page_gains(ct_nes_image *image, ct_diags *diags);

// ---- flatten.c ----

// What flattening aims for, in cycles; G_MAXINT for no aim.
typedef struct {
    int music; // for a tick of the music alone, on NTSC
    int whole; // for any frame of a driver with a mixer
    // If this is not 0, `whole` is raised where it would cost too much: until it leaves the music this many
    // cycles, and at 50 Hz until a few more bytes are enough to meet it.
    int least_music;
} ct_aims;

// Leaves the image linked with the lowest peak that was met on the way to the aims, and the costs verified.
// `*excess` gets the cycles by which that peak is over, and `slow_spans`, unless it is NULL, the ticks that
// are far over.
bool ct_nes_flatten(ct_build *build, ct_aims aims, int *excess, GArray *slow_spans, ct_diags *diags);
