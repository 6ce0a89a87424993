#include "formats/tune/write/score.h"

#include "formats/tune/write/chip.h"
#include "song/path.h"

static ct_cell audible(const ct_soundtrack *soundtrack, const ct_song *song, int frame, int voice,
                       GBytes **sample) {
    const tx_chip *chip = ct_first_chip(song)->score_writer;
    ct_cell cell = *ct_timeline_cell(&song->timeline, frame, voice);
    *sample = chip->strip ? chip->strip(soundtrack, song, frame, voice, &cell) : NULL;
    return cell;
}

// Returns false after a warning.
static bool compare_paths(const ct_soundtrack *const both[2], int track, const ct_steering *steering,
                          ct_diags *diags) {
    const ct_song *songs[] = {ct_soundtrack_track(both[0], track), ct_soundtrack_track(both[1], track)};
    int frames = 2 * ct_timeline_frames(&songs[0]->timeline), voices = songs[0]->timeline.voices;
    g_autoptr(GArray) wanted = ct_song_path(songs[0], steering, frames),
                      got = ct_song_path(songs[1], steering, frames);
    for (int i = 0; i < (int)wanted->len * voices; i++) {
        int elapsed = i / voices, voice = i % voices, frame = g_array_index(wanted, int, elapsed);
        GBytes *samples[2] = {NULL, NULL};
        ct_cell a = audible(both[0], songs[0], frame, voice, &samples[0]);
        ct_cell b = audible(both[1], songs[1], g_array_index(got, int, MIN(elapsed, (int)got->len - 1)),
                            voice, &samples[1]);
        if (ct_cells_sound_alike(&a, &b) && (!samples[0] || g_bytes_equal(samples[0], samples[1])))
            continue;
        g_autofree char *where = ct_song_describe_frame(songs[0], frame);
        ct_diags_set_file(diags, songs[0]->file);
        ct_warn(diags, "score",
                "%s (tick %d), %s: level $%02X, pitch $%03X, unit $%02X and flags $%02X become $%02X, $%03X, "
                "$%02X and $%02X in the score; please report this with the input",
                where, frame, ct_song_voice(songs[0], voice)->name, a.level, a.pitch, a.unit, a.flags,
                b.level, b.pitch, b.unit, b.flags);
        return false;
    }
    return true;
}

void ct_compare_with_score(const ct_soundtrack *soundtrack, const ct_soundtrack *compiled, ct_diags *diags) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        int paths = ct_soundtrack_track(soundtrack, track)->flow ? CT_MAX_INTENSITY + 1 : 1;
        for (int level = 0; level < paths; level++)
            if (!compare_paths((const ct_soundtrack *[]){soundtrack, compiled}, track,
                               &(ct_steering){level, &(ct_order){.intensity = level}, 1}, diags))
                break;
    }
}
