// Finds the modes that the tracks need of the chip as a whole. If all agree, the driver has only that mode's
// code. If not, it has a byte for each track, and switches as each one starts.
#include "consoles/nes/lower/lower.h"

#include "consoles/nes/emit/cc65.h"

// See MODE_SMOOTH in drivers/nes/constants.s.
enum { FOUR_STEP_MODE = 0x40, FIVE_STEP_MODE = 0xC0, SMOOTH_MODE = 0x01 };
enum { SMOOTH_BOUND = 200, SWITCHING_BOUND = 100 };

// The first frame in which the frame counter is heard and the driver clocks it at most `most_clocks` times,
// or -1. With no clocks it runs freely, and only then do its modes differ in speed.
static int first_heard_frame(const ct_song *song, int most_clocks) {
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        if (ct_apu_is_shaped(&song->timeline, frame) &&
            ct_timeline_cell(&song->timeline, frame, CT_FRAME_COUNTER)->level <= most_clocks)
            return frame;
    return -1;
}

static bool has_five_step(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (ct_apu_settings_of(ct_soundtrack_track(soundtrack, track))->five_step)
            return true;
    return false;
}

ct_nes_modes ct_nes_find_modes(const ct_soundtrack *soundtrack) {
    ct_nes_modes modes = {0};
    // Four steps are the default, so the timelines need only be searched if some track has five.
    bool may_differ = has_five_step(soundtrack);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        modes.smooth |= ct_apu_settings_of(song)->smooth;
        modes.clicks |= !ct_apu_settings_of(song)->smooth;
        bool *counter = ct_apu_settings_of(song)->five_step ? &modes.five_step : &modes.four_step;
        if (!*counter)
            *counter = !may_differ || first_heard_frame(song, G_MAXINT) >= 0;
    }
    return modes;
}

int ct_nes_modes_bound(const ct_soundtrack *soundtrack) {
    ct_nes_modes modes = ct_nes_find_modes(soundtrack);
    int bytes = modes.smooth ? SMOOTH_BOUND : 0;
    if (ct_nes_modes_differ(modes))
        bytes += SWITCHING_BOUND + ct_soundtrack_tracks(soundtrack);
    return bytes;
}

static void write_table(GString *out, const char *label, const GPtrArray *tracks) {
    uint8_t bytes[UINT8_MAX];
    for (guint i = 0; i < tracks->len; i++) {
        const ct_song *song = tracks->pdata[i];
        bytes[i] = ct_apu_settings_of(song)->smooth ? SMOOTH_MODE : 0;
        if (first_heard_frame(song, G_MAXINT) >= 0)
            bytes[i] |= ct_apu_settings_of(song)->five_step ? FIVE_STEP_MODE : FOUR_STEP_MODE;
    }
    ct_ca65_bytes(out, label, bytes, tracks->len);
}

void ct_nes_write_modes(GString *out, const ct_soundtrack *soundtrack) {
    write_table(out, "ct_song_modes", soundtrack->songs);
    write_table(out, "ct_effect_modes", soundtrack->effects);
}

void ct_nes_warn_of_shared_counter(const ct_soundtrack *soundtrack, ct_diags *diags) {
    if (!has_five_step(soundtrack))
        return;
    const ct_song *songs_by_mode[2] = {NULL, NULL};
    for (guint i = 0; i < soundtrack->songs->len; i++) {
        const ct_song *song = soundtrack->songs->pdata[i];
        if (!songs_by_mode[ct_apu_settings_of(song)->five_step] && first_heard_frame(song, 0) >= 0)
            songs_by_mode[ct_apu_settings_of(song)->five_step] = song;
    }
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        const ct_song *effect = soundtrack->effects->pdata[i];
        const ct_song *song = songs_by_mode[!ct_apu_settings_of(effect)->five_step];
        int frame = first_heard_frame(effect, 0);
        if (!song || frame < 0)
            continue;
        g_autofree char *where = ct_song_describe_frame(effect, frame);
        ct_diags_set_file(diags, effect->file);
        ct_warn_at(
            diags, ct_place_of(effect, frame), "writes",
            "%s: over song \"%s\", its hardware envelopes, counters and sweeps run %s, as the chip has one "
            "frame counter and the song needs its other mode",
            where, song->name, ct_apu_settings_of(effect)->five_step ? "a quarter faster" : "a fifth slower");
    }
}
