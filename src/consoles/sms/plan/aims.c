#include "consoles/sms/plan/aims.h"

// A goal's aim for the music's peak, and the bytes that it would pay for a T-state of a song's mean.
static const struct {
    int peak, mean_price;
} GOALS[] = {[CT_BALANCED] = {2200, 1}, [CT_FOR_SIZE] = {G_MAXINT, 0}, [CT_FOR_SPEED] = {1250, 100}};

// With a mixer, `balanced` also aims for this reported peak and this RAM, and `speed` pays up to that peak
// for a player that writes the chip. Where many options leave the music less than LEAST_TICK_AIM, its data
// would grow for little gain, so the peak gives way.
enum { GAME_PEAK_AIM = 3200, GAME_RAM_AIM = 100, LEAST_TICK_AIM = 1250 };

// A song's mean may pass its aim, but each T-state of that counts as several bytes.
enum { GAME_MEAN_AIM = 1750, EXCESS_MEAN_PRICE = 10 };

// With PSGlib's calls it aims instead to be quicker than PSGlib: in each song's mean, and by a tick that
// leaves time for an effect. The player of frames has the smaller and slower form of the mixer.
enum { PSGLIB_NOTES_AIM = 2100, PSGLIB_FRAMES_AIM = 1700 };

static bool is_balanced_mixer(ct_sms_aims aims, const ct_sms_image *image) {
    return aims.goal == CT_BALANCED && image->music.has_mixer;
}

static bool has_game_aims(ct_sms_aims aims, const ct_sms_image *image) {
    return is_balanced_mixer(aims, image) && !ct_sms_has_psglib(image);
}

static bool stands_in_for_psglib(ct_sms_aims aims, const ct_sms_image *image) {
    return is_balanced_mixer(aims, image) && ct_sms_has_psglib(image);
}

static int count_songs(const ct_sms_measured *build) {
    return (int)build->image->soundtrack->songs->len;
}

int ct_sms_peak_aim(ct_sms_aims aims, const ct_sms_measured *build) {
    if (aims.max_cycles != G_MAXINT)
        return aims.max_cycles - build->overhead;
    if (stands_in_for_psglib(aims, build->image))
        return build->image->player == &ct_sms_by_frames ? PSGLIB_FRAMES_AIM : PSGLIB_NOTES_AIM;
    if (has_game_aims(aims, build->image))
        return CLAMP(GAME_PEAK_AIM - build->overhead, LEAST_TICK_AIM, GOALS[aims.goal].peak);
    if (aims.goal == CT_FOR_SPEED && build->image->insists_on_writing)
        return GAME_PEAK_AIM - build->overhead;
    return GOALS[aims.goal].peak;
}

int64_t ct_sms_excess_mean(ct_sms_aims aims, const ct_sms_measured *build) {
    int64_t excess = 0;
    for (int song = 0; has_game_aims(aims, build->image) && song < count_songs(build); song++)
        excess += MAX(ct_track_costs(&build->costs, song)->mean_cycles - GAME_MEAN_AIM, 0);
    return excess;
}

int ct_sms_excess_ram(ct_sms_aims aims, const ct_sms_image *image) {
    return has_game_aims(aims, image) ? MAX(image->cartridge.ram_bytes - GAME_RAM_AIM, 0) : 0;
}

static int64_t excess_over_psglib(ct_sms_aims aims, const ct_sms_measured *build) {
    int64_t excess = 0;
    for (int song = 0; stands_in_for_psglib(aims, build->image) && song < count_songs(build); song++) {
        int theirs = ct_sms_psglib_mean_cycles(ct_soundtrack_song(build->image->soundtrack, song));
        excess += MAX(ct_track_costs(&build->costs, song)->mean_cycles - theirs, 0);
    }
    return excess;
}

int64_t ct_sms_least_price(ct_sms_aims aims, const ct_sms_measured *build) {
    int64_t price = build->costs.driver_bytes + build->costs.data_bytes;
    for (int song = 0; song < count_songs(build); song++)
        price += (int64_t)ct_track_costs(&build->costs, song)->mean_cycles * GOALS[aims.goal].mean_price;
    return price;
}

// A peak above its aim, or a mean above PSGlib's, outweighs the rest.
int64_t ct_sms_price(ct_sms_aims aims, const ct_sms_measured *build) {
    int64_t excess =
        MAX((int64_t)build->peak - ct_sms_peak_aim(aims, build), 0) + excess_over_psglib(aims, build);
    return ct_sms_least_price(aims, build) + EXCESS_MEAN_PRICE * ct_sms_excess_mean(aims, build) +
           (excess << 32);
}
