// A whole build for the Master System or the Game Gear: the packed sound, and the driver assembled with it.
#pragma once

#include "build/target.h"
#include "consoles/sms/emit/sdas.h"
#include "consoles/sms/lower/effect_records.h"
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
    GPtrArray *banks; // of ct_sms_bank; one for each bank, if there are banks
    int bank_bytes;   // or 0
    int first_bank;   // of the songs
    ct_sms_effects effects;
    int fixed_effects; // the rest, which the part that is always mapped has no room for, lie in the bank
                       // before
    bool insists_on_writing; // the player, for the sake of the frames in which no effect plays
    // A 50 Hz frame has room for a second tick if each countdown has at least so many ticks to run.
    uint8_t room[CT_SMS_COUNTDOWNS];

    // Set by linking.
    ct_assembly assembly;
    ct_sms_cartridge cartridge;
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

// With effects and both regions, the slowest frames seldom have time to ask who owns each channel, so the
// mixer does all the writing. A stand-in for PSGlib cares more for its mean.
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

// 0 if the build has no such routine.
static inline int ct_sms_routine(const ct_sms_image *image, const char *name) {
    return ct_assembly_address(&image->assembly, name);
}

// plan.c. With `has_twins` the effects have a second set of records for the other region.
ct_sms_image *ct_sms_image_new(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               bool is_game_gear, bool has_twins);
void ct_sms_image_free(ct_sms_image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_sms_image, ct_sms_image_free)
// Packs the songs into one volume of `room` bytes. If that fails, its `bytes` say roughly what it needs.
bool ct_sms_pack_flat(ct_sms_image *image, const ct_sms_player *player, int room);
// Returns false if they need more banks than there are.
bool ct_sms_pack_banks(ct_sms_image *image, const ct_sms_player *player, int bank_bytes);
// Whether songs are played as chains of parts.
bool ct_sms_has_flow(const ct_sms_image *image);

// flow.c
void ct_sms_write_flow(GString *out, const ct_sms_image *image);

// tables.c. Those that the calls look songs and effects up in.
void ct_sms_write_songs(GString *out, const ct_sms_image *image);
void ct_sms_write_orders(GString *out, const ct_sms_image *image);
void ct_sms_write_psglib_names(GString *out, const ct_sms_image *image);

// source.c. `segments` may be NULL. The effects' bank counts as a volume before the first.
enum { CT_SMS_EFFECTS_VOLUME = -1 };
GString *ct_sms_source(const ct_sms_image *image, const char *const *segments);
char *ct_sms_area(const ct_sms_image *image, const char *const *segments, ct_segment_kind kind, int volume);

// link.c. Assembles the driver, behind the sound test if the output is a ROM.
bool ct_sms_link(ct_sms_image *image, ct_diags *diags);
// What is left of the part of the ROM that is always mapped. If that is negative, there is no cartridge.
int ct_sms_spare_bytes(const ct_sms_image *image);
void ct_sms_count_bytes(const ct_sms_image *image, ct_costs *costs);

// rom.c
void ct_sms_write_sound_test(GString *out, const ct_sms_image *image);
GBytes *ct_sms_make_rom(const ct_sms_image *image);

// folder.c
GArray *ct_sms_make_folder(const ct_sms_image *image, const ct_costs *costs);
