#include "studio/survey.h"

#include "studio/original.h"

#include <math.h>

enum { BOOKMARK_FRAMES = 60 };

static void clear_bookmark(void *bookmark) {
    g_bytes_unref(((ct_bookmark *)bookmark)->state);
}

static void clear_survey(void *pointer) {
    ct_survey *survey = pointer;
    g_free(survey->cycles);
    g_free(survey->peaks);
    g_clear_pointer(&survey->bookmarks, g_array_unref);
    g_clear_pointer(&survey->original, g_array_unref);
}

static void note_frame(ct_survey *survey, ct_live *live) {
    int frame = (int)live->cursor.frame, to = live->cursor.to;
    if (survey->bookmarks && !survey->cycles[frame] && (frame - live->cursor.from) % BOOKMARK_FRAMES == 0)
        g_array_append_vals(survey->bookmarks, &(ct_bookmark){live->cursor, live->kind->save(live->console)},
                            1);
    int cycles = ct_live_run_frame(live);
    float peak = 0;
    for (guint i = 0; i < live->console->samples->len; i++)
        peak = fmaxf(peak, fabsf(g_array_index(live->console->samples, float, i)));
    g_array_set_size(live->console->samples, 0);
    // A stream's cursor may step over a frame.
    for (int last = live->cursor.to == to ? MAX(frame, (int)live->cursor.frame - 1) : frame; frame <= last;
         frame++) {
        survey->cycles[frame] = MAX(survey->cycles[frame], cycles);
        if (survey->peaks)
            survey->peaks[frame] = peak / CT_LIVE_STREAM_LEVEL;
    }
}

// Goes as far as the frame's stretch and through it, and on into the next, whose first frame may cost more
// after this one than after others.
static void play_through(ct_survey *survey, ct_live *live, int song, int frame) {
    ct_route route = {1, 0, -1};
    if (ct_find_route(ct_soundtrack_song(live->console->soundtrack, song), frame, &route) < 0)
        return;
    ct_live_start(live, song, route);
    live->console->is_unheard = !survey->peaks;
    while (!ct_cursor_holds(&live->cursor, frame) && !live->cursor.is_over)
        note_frame(survey, live);
    for (double last = -1; ct_cursor_holds(&live->cursor, frame) && live->cursor.frame > last;) {
        last = live->cursor.frame;
        note_frame(survey, live);
    }
    note_frame(survey, live);
}

static ct_survey survey_song(ct_live *live, int number) {
    const ct_song *song = ct_soundtrack_song(live->console->soundtrack, number);
    int frames = ct_timeline_frames(&song->timeline);
    ct_survey survey = {.cycles = g_new0(int, frames)};
    if (live->kind->save) {
        survey.bookmarks = g_array_new(false, false, sizeof(ct_bookmark));
        g_array_set_clear_func(survey.bookmarks, clear_bookmark);
        survey.peaks = g_new0(float, frames);
        survey.original = ct_read_original(live->console->build, live->console->soundtrack, song);
    }
    // The later sections come first, as the ways to them lead through others.
    for (int section = song->flow ? (int)song->flow->sections->len : 0; section-- > 0;) {
        const ct_flow_section *range = ct_flow_section_at(song->flow, section);
        if (!survey.cycles[(range->from + range->to) / 2])
            play_through(&survey, live, number, range->from);
    }
    if (!song->flow)
        play_through(&survey, live, number, frames - 1);
    return survey;
}

GArray *ct_survey_songs(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack) {
    GArray *surveys = g_array_new(false, false, sizeof(ct_survey));
    g_array_set_clear_func(surveys, clear_survey);
    g_auto(ct_live) live;
    ct_live_init(&live, target, build, soundtrack);
    for (int song = 0; song < (int)soundtrack->songs->len; song++) {
        ct_survey survey = survey_song(&live, song);
        g_array_append_val(surveys, survey);
    }
    return surveys;
}
