// An image is a whole build for the Master System or the Game Gear: the packed sound, and the driver that is
// assembled with it.
#pragma once

#include "build/folder.h"
#include "consoles/sms/emit/sdas.h"
#include "consoles/sms/lower/effects.h"
#include "consoles/sms/run/machine.h"
#include "pack/memo.h"

// Banks 0 and 1 are always mapped, and end with the ROM's header.
enum { CT_SMS_FIXED_BYTES = 0x7FF0, CT_SMS_FIRST_BANK = 2, CT_SMS_MAX_BANKS = 64 };

// A lane counts down to its next note, to its level's next step and to its pitch's. The countdowns are
// numbered lane by lane for each of those in turn.
static const char *const CT_SMS_COUNTDOWN_NAMES[] = {"WAIT", "LEVEL_WAIT", "PITCH_WAIT"};
enum { CT_SMS_COUNTDOWNS = G_N_ELEMENTS(CT_SMS_COUNTDOWN_NAMES) * CT_PSG_CHANNELS };

// The first four lanes are the channels.
enum { CT_SMS_STEREO_LANE = CT_PSG_STEREO, CT_SMS_CUE_LANE, CT_SMS_LANES };
enum { CT_SMS_NOISE_RESTART = 8 };

typedef struct ct_sms_image ct_sms_image;
typedef struct ct_sms_player ct_sms_player;

// A bank is one player, cut to fit, with the data that it plays (build/banks.h). Songs that are always mapped
// have one for each player that they use.
typedef struct {
    const ct_sms_player *player;
    const ct_sms_image *image;
    GArray *spans;                // of ct_span, one for each part
    int bytes;                    // an upper bound on the code and the data
    int lane_bytes[CT_SMS_LANES]; // of each lane's variables
    int countdowns[CT_SMS_LANES]; // a bit for each that the lane runs
    int depths[CT_SMS_LANES];     // how deep the lane's calls nest
    void *own;                    // the player's own data
} ct_sms_bank;

struct ct_sms_player {
    const char *const *files; // of drivers/sms/
    // Returns false if the bank needs more than `max_bytes`, or cannot be packed whole.
    bool (*pack)(ct_sms_bank *bank, int max_bytes);
    // `cycles` has what each frame of each part has taken. The bank may grow by no more than `spare` bytes,
    // nor beyond what it was packed for. Returns true if it has changed.
    bool (*flatten_peaks)(ct_sms_bank *bank, const int *const *cycles, int budget, int spare);
    // Frees at least `bytes` of RAM, or changes nothing and returns false. May be NULL.
    bool (*free_ram)(ct_sms_bank *bank, int bytes);
    void (*write_constants)(const ct_sms_bank *bank, GString *out);
    // Each part's data follows a call of ct_sms_label_part.
    void (*write_data)(const ct_sms_bank *bank, GString *out, bool in_bank);
    void (*clear)(ct_sms_bank *bank);
    int margin_cycles; // each round of flattening aims this much lower; 0 if it needs no estimates
};

// The first two differ only in their tables of periods (lower/lower.c).
extern const ct_sms_player ct_sms_by_notes, ct_sms_by_played_periods, ct_sms_by_frames;

// What tells one of the search's tries from another, besides its player.
typedef struct {
    int bank_bytes;          // for the songs, or 0
    bool banks_effects;      // although they might have been thought to fit without
    bool has_twins;          // see lower/effects.h
    bool insists_on_writing; // the player writes the chip itself, although the peak is then higher
    bool cuts_quietly;       // see build/banks.h
    bool packs_for_speed;    // whatever the goal
    const bool *by_frames;   // the songs, never all, that have the player of frames instead; or NULL
    int ease;                // how far above its aim flattening starts
} ct_sms_variant;

struct ct_sms_image {
    const ct_soundtrack *soundtrack;
    ct_build_options options;
    bool is_game_gear;
    const ct_sms_player *player;
    ct_sms_variant variant;
    int aim_cycles;     // as the search has asked
    ct_pack_memo *memo; // or NULL; only valid while the songs are packed

    int song_count, effect_count;
    bool has_all_regions, has_mixer, has_both_players, songs_have_stereo, songs_have_noise;
    bool has_second_table; // of periods, for the other region; without it the mixer retunes the music
    bool has_psglib;       // PSGlib's calls, which may take any song round for another lap (lower/fit.c)
    bool counts_laps;      // a countdown tells where those end, and not the flow; so every song's data loops
    bool has_tempo;        // the game can set the music's speed (drivers/sms/tempo.s)
    ct_goal packing_goal;
    ct_joins *joins; // for each song

    GPtrArray *banks; // of ct_sms_bank
    int bank_bytes;   // 0 if they are always mapped
    int first_bank;   // of the songs
    ct_sms_effects effects;
    int fixed_effects; // how many are always mapped; the others are in the bank before the songs' first
    // A 50 Hz frame has room for a second tick if each countdown has at least so many ticks to run.
    uint8_t room[CT_SMS_COUNTDOWNS];

    // Set by linking.
    ct_assembly assembly;
    ct_sms_cartridge cartridge;

    // Set by ct_sms_bound (run/timing.h). Their sum is the reported peak.
    int peak;     // of the whole update, or of the music's tick if there is a mixer or a tempo
    int overhead; // the most that an update takes besides
    // The share of the overhead that is for the further ticks of a fast tempo.
    int tempo_overhead;
};

static inline ct_sms_bank *ct_sms_image_bank(const ct_sms_image *image, int number) {
    return image->banks->pdata[number];
}

// Whether it is for 60 Hz, and may have to play on a 50 Hz console.
static inline bool ct_sms_catches_up(const ct_sms_image *image) {
    return image->has_all_regions && image->soundtrack->region == CT_NTSC;
}

static inline bool ct_sms_music_catches_up(const ct_sms_image *image) {
    return ct_sms_catches_up(image) && image->song_count;
}

// Whether the music catches up in the frames that have `room`. With a tempo, that keeps its time instead.
static inline bool ct_sms_needs_room(const ct_sms_image *image) {
    return ct_sms_music_catches_up(image) && !image->has_tempo;
}

// Whether the music's tick is timed apart from the rest of the update.
static inline bool ct_sms_times_ticks(const ct_sms_image *image) {
    return image->has_mixer || image->has_tempo;
}

// Whether the player writes the chip itself, or leaves all writing to the mixer. The first has the lower
// mean, but must ask who owns each channel. With effects and both regions, the slowest frames seldom have
// time for that; unless the build stands in for PSGlib, and so cares more for its mean.
static inline bool ct_sms_player_writes_chip(const ct_sms_image *image) {
    return !image->has_all_regions || !image->effect_count || image->has_psglib ||
           image->variant.insists_on_writing;
}

static inline bool ct_sms_has_effect_bank(const ct_sms_image *image) {
    return image->fixed_effects < image->effect_count;
}

// The address or value of one of the driver's symbols, or 0 if the build does not have it.
static inline int ct_sms_routine(const ct_sms_image *image, const char *name) {
    return ct_assembly_address(&image->assembly, name);
}

// If so, a song's start says which player the updates are to call.
static inline bool ct_sms_has_several_players(const ct_sms_image *image) {
    return image->bank_bytes || image->has_both_players;
}

// ---- lower/fit.c ----

bool ct_sms_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);
bool ct_gg_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// The length of each lap but the first.
static inline int ct_sms_lap_frames(const ct_song *song) {
    return ct_psg_settings_of(song)->full_frames - ct_psg_settings_of(song)->loop_mark;
}

// The first tick after `tick` at which a lap ends, counted from the song's start through its loops.
int ct_sms_next_lap_end(const ct_song *song, int tick);

// How often the timeline jumps back to its loop before the first lap ends.
int ct_sms_early_passes(const ct_song *song);

// ---- plan/plan.c ----

// Encodes the effects, and gives the last of them a bank if they need it. The songs are still to be packed.
ct_sms_image *ct_sms_image_new(const ct_soundtrack *soundtrack, const ct_build_options *options,
                               bool is_game_gear, const ct_sms_player *player, ct_sms_variant variant);
void ct_sms_image_free(ct_sms_image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_sms_image, ct_sms_image_free)
// Returns by how many bytes the image does not fit, or G_MAXINT if that is not known.
int ct_sms_pack_songs(ct_sms_image *image);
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

extern const ct_call CT_SMS_CALLS[];
// The bits of `needs` that the image meets.
int ct_sms_call_needs(const ct_sms_image *image);

// With over 256 effects, a number takes 16 bits.
static inline bool ct_sms_has_wide_effects(const ct_sms_image *image) {
    return image->effect_count > 256;
}

// The names that PSGlib's calls know the tracks by, or none without those calls. Free them with g_strfreev.
char **ct_sms_psglib_assets(const ct_sms_image *image);

// ---- run/mix_check.c ----

// What every build gets.
enum { CT_SMS_MIX_SEED = 1, CT_SMS_MIX_FRAMES = 1200 };

// Plays a game's calls on the assembled driver and on the plain model, and compares them in every frame.
// Does nothing for a build without a mixer, effects or a tempo. No update may pass the costs' peak, and their
// stack is raised to the most that a call takes. Each region ends with `random_frames` of calls at random.
bool ct_sms_check_mix(const ct_sms_image *image, ct_costs *costs, guint32 seed, int random_frames,
                      ct_diags *diags);

// ---- output/ ----

void ct_sms_write_sound_test(GString *out, const ct_sms_image *image);
GBytes *ct_sms_make_rom(const ct_sms_image *image);
GArray *ct_sms_make_folder(const ct_sms_image *image, const ct_costs *costs);
