// Gives each build a price, by which the search compares them.
//
// A goal has aims, which are figures that are good enough, and above all one for the peak. Missing that one
// outweighs everything else, so of two builds that miss it the nearer wins. Of two that meet it, the smaller
// wins, after a goal has added some bytes for each T-state of each song's mean.
//
// `balanced` has other aims once the driver has a mixer. In a game they are for the whole update, and for its
// mean and its RAM as well. With PSGlib's calls, they are to be no slower than PSGlib itself.
#include "consoles/sms/plan/plan.h"

// A goal's aim for the music's peak, and the bytes that it would pay for a T-state of a song's mean.
static const struct {
    int peak, mean_price;
} GOALS[] = {[CT_BALANCED] = {2200, 1}, [CT_FOR_SIZE] = {G_MAXINT, 0}, [CT_FOR_SPEED] = {1250, 100}};

// A game's aims. `speed` also accepts this peak from a player that writes the chip itself, for its low mean.
enum { GAME_PEAK_AIM = 3200, GAME_MEAN_AIM = 1750, GAME_RAM_AIM = 100 };
// The music is never pressed below this, however much of the peak the mixer takes, as its data would grow for
// little gain.
enum { LEAST_TICK_AIM = 1250 };
// The bytes that each T-state counts for by which a song's mean passes its aim.
enum { EXCESS_MEAN_PRICE = 10 };

// With PSGlib's calls: the aims for the music's tick that leave time for an effect within PSGlib's peak. That
// of the player of frames is lower, as it comes with the smaller and slower form of the mixer.
enum { PSGLIB_NOTES_AIM = 2100, PSGLIB_FRAMES_AIM = 1700 };
// PSGlib's time follows the bytes of its stream: one for each write that changes the chip, and one for each
// wait. These two are a straight line just under its means on the songs of docs/sms/performance.md.
enum { PSGLIB_FRAME_CYCLES = 70, PSGLIB_BYTE_CYCLES = 255 };

static bool has_game_aims(const ct_sms_image *image) {
    return image->options.goal == CT_BALANCED && image->has_mixer && !image->has_psglib;
}

static bool stands_in_for_psglib(const ct_sms_image *image) {
    return image->options.goal == CT_BALANCED && image->has_mixer && image->has_psglib;
}

int ct_sms_peak_aim(const ct_sms_image *image) {
    ct_goal goal = image->options.goal;
    if (image->aim_cycles != CT_GOALS_AIM)
        return image->aim_cycles - image->overhead;
    // The goals' aims are for the song's own speed, so that asking for a tempo does not make the data grow.
    int overhead = image->overhead - image->tempo_overhead;
    if (stands_in_for_psglib(image))
        return image->player == &ct_sms_by_frames ? PSGLIB_FRAMES_AIM : PSGLIB_NOTES_AIM;
    if (has_game_aims(image))
        return CLAMP(GAME_PEAK_AIM - overhead, LEAST_TICK_AIM, GOALS[goal].peak);
    if (goal == CT_FOR_SPEED && image->variant.insists_on_writing)
        return GAME_PEAK_AIM - overhead;
    return GOALS[goal].peak;
}

int64_t ct_sms_excess_mean(const ct_build *build) {
    const ct_sms_image *image = build->program;
    int64_t excess = 0;
    for (int song = 0; has_game_aims(image) && song < image->song_count; song++)
        excess += MAX(ct_track_costs(&build->costs, song)->mean_cycles - GAME_MEAN_AIM, 0);
    return excess;
}

int ct_sms_excess_ram(const ct_sms_image *image) {
    return has_game_aims(image) ? MAX(image->cartridge.ram_bytes - GAME_RAM_AIM, 0) : 0;
}

// Counts the writes that take `chip` to the frame's sound.
static int count_writes(ct_cell *chip, const ct_cell *cells) {
    int writes = 0;
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        const ct_cell *now = &cells[voice];
        ct_cell *pitched = &chip[MIN(voice, CT_TONE2)];
        writes += now->level != chip[voice].level ? 1 : 0;
        chip[voice].level = now->level;
        if (!now->level)
            continue;
        writes += now->unit != chip[voice].unit || now->flags & CT_RESTART ? 1 : 0;
        chip[voice].unit = now->unit;
        if ((voice < CT_PSG_TONES || ct_psg_follows(now)) && now->pitch != pitched->pitch) {
            writes += now->pitch >> 4 != pitched->pitch >> 4 ? 2 : 1;
            pitched->pitch = now->pitch;
        }
    }
    return writes;
}

// An estimate of PSGFrame's mean, with its call.
static int psglib_mean_cycles(const ct_song *song) {
    ct_cell chip[CT_PSG_CHANNELS] = {0};
    int frames = ct_timeline_frames(&song->timeline);
    int64_t bytes = 0;
    for (int frame = 0; frame < frames; frame++) {
        int writes = count_writes(chip, ct_timeline_cell(&song->timeline, frame, 0));
        bytes += writes ? writes + 1 : 0;
    }
    return PSGLIB_FRAME_CYCLES + (int)(PSGLIB_BYTE_CYCLES * bytes / MAX(frames, 1));
}

int64_t ct_sms_least_price(const ct_build *build) {
    const ct_sms_image *image = build->program;
    int64_t price = ct_rom_bytes(build), mean_price = GOALS[image->options.goal].mean_price;
    for (int song = 0; song < image->song_count; song++)
        price += mean_price * ct_track_costs(&build->costs, song)->mean_cycles;
    return price;
}

// A peak above its aim, or a mean above PSGlib's, goes into the high half of the price.
int64_t ct_sms_price(const ct_build *build) {
    const ct_sms_image *image = build->program;
    int64_t excess = MAX((int64_t)image->peak - ct_sms_peak_aim(image), 0);
    for (int song = 0; stands_in_for_psglib(image) && song < image->song_count; song++) {
        int theirs = psglib_mean_cycles(ct_soundtrack_song(image->soundtrack, song));
        excess += MAX(ct_track_costs(&build->costs, song)->mean_cycles - theirs, 0);
    }
    return ct_sms_least_price(build) + EXCESS_MEAN_PRICE * ct_sms_excess_mean(build) + (excess << 32);
}
