#include "studio/roll.h"

#include <math.h>

enum { UNPITCHED = -1, SILENT = -2, A3 = 45, SAMPLE_FRAMES = 4 };

static int semitone_of(const ct_song *song, int frame, int voice) {
    const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
    // The timeline has only a sample's start.
    for (int back = 0; ct_song_voice(song, voice)->plays_samples && back <= MIN(frame, SAMPLE_FRAMES); back++)
        if (ct_timeline_cell(&song->timeline, frame - back, voice)->flags & CT_RESTART)
            return UNPITCHED;
    if (!(cell->flags & CT_SOUNDS))
        return SILENT;
    ct_voice played = song->voices[voice];
    double hz = played.chip->hz ? played.chip->hz(song, played.channel, cell) : 0;
    return hz ? (int)CLAMP(lround(A3 + 12 * log2(hz / 440)), 0, CT_SCALE_NOTES + 11) : UNPITCHED;
}

void ct_append_three(json_t *list, int a, int b, int c) {
    json_array_append_new(list, json_integer(a));
    json_array_append_new(list, json_integer(b));
    json_array_append_new(list, json_integer(c));
}

static json_t *notes_of(const ct_song *song, int voice) {
    json_t *notes = json_array();
    int frames = ct_timeline_frames(&song->timeline);
    for (int frame = 0, start = 0, held = SILENT; frame <= frames; frame++) {
        int semitone = frame < frames ? semitone_of(song, frame, voice) : SILENT;
        if (frame < frames && semitone == held &&
            ct_timeline_cell(&song->timeline, frame, voice)->mark < CT_MARK_LIKELY)
            continue;
        if (held != SILENT)
            ct_append_three(notes, start, frame - start, held);
        start = frame;
        held = semitone;
    }
    return notes;
}

json_t *ct_roll_as_json(const ct_song *song, int channels) {
    json_t *roll = json_array();
    for (int voice = 0; !ct_first_chip(song)->plays_clips && voice < channels; voice++)
        json_array_append_new(roll, notes_of(song, voice));
    return roll;
}
