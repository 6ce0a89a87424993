// Each score in kept/ must go on giving the sound that is written beside it. Neither file may be changed:
// a new version of the language gets new files.
#include "kept.h"

#include "chips/dac/dac.h"

enum { FRAMES = 200, SEED = 7 };

static void write_cell(GString *out, const ct_soundtrack *soundtrack, const ct_song *song, int frame,
                       int voice) {
    const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
    const ct_clip *clip = ct_first_chip(song)->plays_clips ? ct_clip_at(soundtrack, song, frame) : NULL;
    if (clip)
        g_string_append_printf(out, " clip %g-%g", clip->from_seconds, clip->to_seconds);
    else
        g_string_append_printf(out, " %d:%d/%d/%02X/%d/%02X", voice, cell->level,
                               ct_first_chip(song)->plays_clips ? 0 : cell->pitch, cell->unit,
                               ct_first_chip(song) == &ct_apu_chip ? cell->length : 0, cell->flags);
}

// A line for each frame in which something changes, with voice:level/pitch/unit/length/flags for what does.
static void write_track(GString *out, const ct_soundtrack *soundtrack, const ct_song *song) {
    static const ct_order orders[] = {{40, 1, NULL}, {80, 2, NULL}, {150, 0, "leave"}};
    g_autoptr(GArray) path = ct_song_path(
        song, &(ct_steering){SEED, orders, G_N_ELEMENTS(orders)},
        MIN(FRAMES + FRAMES * !!song->flow, song->flow ? INT_MAX : 2 * ct_timeline_frames(&song->timeline)));
    g_string_append_printf(out, "%s \"%s\", %d Hz, priority %d\n", ct_song_kind(song), song->name,
                           song->rate_hz, song->priority);
    for (int at = 0, before = CT_SONG_START; at < (int)path->len; before = g_array_index(path, int, at++)) {
        int frame = g_array_index(path, int, at);
        g_autoptr(GString) line = g_string_new(NULL);
        for (int voice = 0; voice < song->timeline.voices; voice++)
            if (!ct_cells_sound_alike(ct_timeline_cell(&song->timeline, frame, voice),
                                      ct_cell_or_silence(&song->timeline, before, voice)))
                write_cell(line, soundtrack, song, frame, voice);
        for (const ct_cue *cue = (ct_cue *)song->cues->data;
             song->cues->len && cue < (ct_cue *)song->cues->data + song->cues->len; cue++)
            if (cue->frame == frame)
                g_string_append_printf(line, " cue %d", cue->value);
        if (line->len)
            g_string_append_printf(out, "%d%s\n", at, line->str);
    }
}

static void check(const char *name) {
    g_autofree char *tests = g_path_get_dirname(__FILE__),
                    *score = g_strdup_printf("%s/kept/%s.tune", tests, name),
                    *sound = g_strdup_printf("%s/kept/%s.sound", tests, name), *wanted = NULL;
    g_autoptr(GBytes) content = load_kept(NULL, score, NULL);
    g_auto(ct_soundtrack) soundtrack = {0};
    g_auto(ct_diags) diags = {0};
    ct_soundtrack_init(&soundtrack);
    ct_diags_init(&diags);
    if (!ct_import(&soundtrack, score, content, &(ct_import_options){.host.load = load_kept}, &diags))
        fail_msg("%s", messages_of(&diags));
    g_autoptr(GString) got = g_string_new(NULL);
    g_string_append_printf(got, "title %s\n", soundtrack.title);
    for (int track = 0; track < ct_soundtrack_tracks(&soundtrack); track++)
        write_track(got, &soundtrack, ct_soundtrack_track(&soundtrack, track));
    if (g_file_get_contents(sound, &wanted, NULL, NULL) && g_str_equal(got->str, wanted))
        return;
    g_autofree char *copy = g_strconcat(name, ".sound", NULL);
    g_file_set_contents(copy, got->str, -1, NULL);
    fail_msg("the sound is not %s; compare that with %s in the current folder", sound, copy);
}

static void scores_of_version_1_keep_their_sound(void **state) {
    (void)state;
    for (const char *const *name = (const char *const[]){"nes", "sms", "md", "a2600", NULL}; *name; name++)
        check(*name);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(scores_of_version_1_keep_their_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
