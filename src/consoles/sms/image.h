// An image is a whole build for the Master System or the Game Gear: the packed sound, and the driver that is
// assembled with it.
#pragma once

#include "consoles/sms/emit/sdas.h"
#include "consoles/sms/lower/effects.h"
#include "consoles/sms/music.h"
#include "consoles/sms/run/machine.h"

// Banks 0 and 1 are always mapped, and end with the ROM's header.
enum { CT_SMS_FIXED_BYTES = 0x7FF0, CT_SMS_FIRST_BANK = 2, CT_SMS_MAX_BANKS = 64 };

// A lane counts down to its next note, to its level's next step and to its pitch's. The countdowns are
// numbered lane by lane for each of those in turn.
static const char *const CT_SMS_COUNTDOWN_NAMES[] = {"WAIT", "LEVEL_WAIT", "PITCH_WAIT"};
enum { CT_SMS_COUNTDOWNS = G_N_ELEMENTS(CT_SMS_COUNTDOWN_NAMES) * CT_PSG_CHANNELS };

typedef struct {
    const ct_soundtrack *soundtrack;
    ct_build_options options;
    bool is_game_gear;
    ct_sms_music music;
    const ct_sms_player *player;
    GPtrArray *banks; // of ct_sms_bank
    int bank_bytes;   // 0 if they are always mapped
    int first_bank;   // of the songs
    ct_sms_effects effects;
    int fixed_effects;       // how many are always mapped; the others are in the bank before the songs' first
    bool insists_on_writing; // the player writes the chip itself, although the peak is then higher
    bool cuts_quietly;       // see build/banks.h
    int aim_cycles;          // as the search has asked
    // A 50 Hz frame has room for a second tick if each countdown has at least so many ticks to run.
    uint8_t room[CT_SMS_COUNTDOWNS];

    // Set by linking.
    ct_assembly assembly;
    ct_sms_cartridge cartridge;

    // Set by measuring, as ct_sms_timing has them.
    int peak, overhead;
} ct_sms_image;

static inline ct_sms_bank *ct_sms_image_bank(const ct_sms_image *image, int number) {
    return image->banks->pdata[number];
}

static inline bool ct_sms_has_all_regions(const ct_sms_image *image) {
    return image->options.region_choice == CT_REGION_AT_RUN_TIME;
}

// Whether it is for 60 Hz, and may have to play on a 50 Hz console.
static inline bool ct_sms_catches_up(const ct_sms_image *image) {
    return ct_sms_has_all_regions(image) && image->soundtrack->region == CT_NTSC;
}

static inline bool ct_sms_music_catches_up(const ct_sms_image *image) {
    return ct_sms_catches_up(image) && image->soundtrack->songs->len;
}

static inline bool ct_sms_has_psglib(const ct_sms_image *image) {
    return image->options.compat & CT_LIKE_PSGLIB;
}

// Whether the player writes the chip itself, or leaves all writing to the mixer. The first has the lower
// mean, but must ask who owns each channel. With effects and both regions, the slowest frames seldom have
// time for that; unless the build stands in for PSGlib, and so cares more for its mean.
static inline bool ct_sms_player_writes_chip(const ct_sms_image *image) {
    return !ct_sms_has_all_regions(image) || !image->soundtrack->effects->len || ct_sms_has_psglib(image) ||
           image->insists_on_writing;
}

static inline int ct_sms_effect_offset(const ct_sms_image *image, int effect) {
    return g_array_index(image->effects.offsets, int, effect);
}

static inline bool ct_sms_has_effect_bank(const ct_sms_image *image) {
    return image->fixed_effects < (int)image->soundtrack->effects->len;
}

// The address or value of one of the driver's symbols, or 0 if the build does not have it.
static inline int ct_sms_routine(const ct_sms_image *image, const char *name) {
    return ct_assembly_address(&image->assembly, name);
}

static inline bool ct_sms_has_both_players(const ct_sms_image *image) {
    return image->banks->len && ct_sms_image_bank(image, (int)image->banks->len - 1)->player != image->player;
}

// If so, a song's start says which player the updates are to call.
static inline bool ct_sms_has_several_players(const ct_sms_image *image) {
    return image->bank_bytes || ct_sms_has_both_players(image);
}

// ---- plan/plan.c ----

// Encodes the effects, with or without twins (lower/effects.h). The songs are still to be packed.
ct_sms_image *ct_sms_image_new(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               bool is_game_gear, bool has_twins);
void ct_sms_image_free(ct_sms_image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_sms_image, ct_sms_image_free)
// Gives a bank as many of the last effects as it holds. ct_sms_image_new does so where they are sure to need
// it. Call this before the songs are packed.
void ct_sms_bank_effects(ct_sms_image *image);
// Packs the songs into banks if `bank_bytes` is not 0, and else into `max_bytes`. Returns false if they do
// not fit. If `by_frames` is given, it marks some of them, but not all, for the player of frames instead.
bool ct_sms_pack_songs(ct_sms_image *image, const ct_sms_player *player, const bool *by_frames,
                       int bank_bytes, int max_bytes);
// Whether songs are played as chains of parts.
bool ct_sms_has_flow(const ct_sms_image *image);

// ---- plan/link.c ----

// Assembles the driver, behind the sound test if the output is a ROM.
bool ct_sms_link(ct_sms_image *image, ct_diags *diags);
// What is left of the part of the ROM that is always mapped. If that is negative, there is no cartridge.
int ct_sms_spare_bytes(const ct_sms_image *image);
void ct_sms_count_bytes(const ct_sms_image *image, ct_costs *costs);

// ---- emit/ ----

// `segments` may be NULL, for the usual names.
GString *ct_sms_source(const ct_sms_image *image, const char *const *segments);
// The name of an area. `bank` is counted from the songs' first, so that of the effects is -1.
enum { CT_SMS_EFFECT_BANK = -1 };
char *ct_sms_area(const ct_sms_image *image, const char *const *segments, ct_segment_kind kind, int bank);
void ct_sms_write_flow(GString *out, const ct_sms_image *image);
// Ends a line of bytes with the two of ct_countdown.
void ct_sms_write_countdown(GString *out, int ticks);
// The tables that the calls look songs and effects up in.
void ct_sms_write_songs(GString *out, const ct_sms_image *image);
void ct_sms_write_orders(GString *out, const ct_sms_image *image);
void ct_sms_write_psglib_names(GString *out, const ct_sms_image *image);

// ---- output/ ----

void ct_sms_write_sound_test(GString *out, const ct_sms_image *image);
GBytes *ct_sms_make_rom(const ct_sms_image *image);
GArray *ct_sms_make_folder(const ct_sms_image *image, const ct_costs *costs);
