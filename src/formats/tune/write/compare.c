// Checks a score that has been written: plays each track beside the one that the score compiles to, for twice
// its length, and compares their cells. A song that branches is played once at each intensity.
#include "formats/tune/write/writer.h"

#include "formats/tune/write/chip_writer.h"
#include "song/path.h"

// A cell as it is heard. Two soundtracks number their samples and patches differently, so those are taken
// out.
typedef struct {
    ct_cell cell;
    GBytes *sample, *patch;
} sound;

// A voice of a chip that the song lacks is silent: a score leaves out a chip that never sounds.
static sound sound_of(const ct_soundtrack *soundtrack, const ct_song *song, int frame, ct_voice voice) {
    const ct_song_chip *chip = ct_song_find_chip(song, voice.chip);
    sound s = {.cell = {0}};
    if (chip)
        s.cell = *ct_timeline_cell(&song->timeline, frame, chip->first_voice + voice.channel);
    if (voice.chip->voices[voice.channel].plays_samples && s.cell.flags & CT_RESTART) {
        s.sample = soundtrack->samples->pdata[s.cell.pitch];
        s.cell.pitch = 0;
    }
    s.patch = soundtrack->patches->pdata[s.cell.patch];
    s.cell.patch = 0;
    if (chip && voice.chip->score_writer->drop_unheard)
        voice.chip->score_writer->drop_unheard(song, frame, voice.channel, &s.cell);
    return s;
}

// Returns false after a warning.
static bool compare_paths(const ct_soundtrack *soundtrack, const ct_soundtrack *compiled, int track,
                          const ct_steering *steering, ct_diags *diags) {
    const ct_song *song = ct_soundtrack_track(soundtrack, track),
                  *copy = ct_soundtrack_track(compiled, track);
    int frames = 2 * ct_timeline_frames(&song->timeline);
    g_autoptr(GArray) path = ct_song_path(song, steering, frames),
                      copy_path = ct_song_path(copy, steering, frames);
    for (guint tick = 0; tick < path->len; tick++) {
        int frame = g_array_index(path, int, tick);
        int copy_frame = g_array_index(copy_path, int, MIN(tick, copy_path->len - 1));
        for (int voice = 0; voice < song->timeline.voices; voice++) {
            sound a = sound_of(soundtrack, song, frame, song->voices[voice]);
            sound b = sound_of(compiled, copy, copy_frame, song->voices[voice]);
            bool same_patch = g_bytes_equal(a.patch, b.patch);
            if (ct_cells_sound_alike(&a.cell, &b.cell) && same_patch &&
                (!a.sample || g_bytes_equal(a.sample, b.sample)))
                continue;
            g_autofree char *where = ct_song_describe_frame(song, frame);
            ct_diags_set_file(diags, song->file);
            ct_warn(
                diags, "score",
                "%s (tick %d), %s: level $%02X, pitch $%03X, unit $%02X and flags $%02X become $%02X, $%03X, "
                "$%02X and $%02X%s in the score; please report this with the input",
                where, frame, ct_song_voice(song, voice)->name, a.cell.level, a.cell.pitch, a.cell.unit,
                a.cell.flags, b.cell.level, b.cell.pitch, b.cell.unit, b.cell.flags,
                same_patch ? "" : ", with another patch,");
            return false;
        }
    }
    return true;
}

void ct_compare_with_score(const ct_soundtrack *soundtrack, const ct_soundtrack *compiled, ct_diags *diags) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        int highest = ct_soundtrack_track(soundtrack, track)->flow ? CT_MAX_INTENSITY : 0;
        for (int intensity = 0; intensity <= highest; intensity++) {
            ct_steering steering = {intensity, &(ct_order){.intensity = intensity}, 1};
            if (!compare_paths(soundtrack, compiled, track, &steering, diags))
                break;
        }
    }
}
