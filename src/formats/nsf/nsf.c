// Imports an NSF or an NSFe, by running each track until it is known how it loops or ends.
//
// A track loops for certain once the console's memory is as it was in an earlier frame. A driver that counts
// frames never gets there, so the sound itself is searched for a loop too, each time that the recording has
// doubled in length. If the time runs out first, the best guess is taken, with a warning.
#include "formats/format.h"

#include "formats/dropping.h"
#include "formats/nsf/machine.h"
#include "formats/nsf/tracks.h"
#include "song/loop.h"
#include "song/near_loop.h"

// Seven minutes of a processor that never rests.
enum { TRACK_CYCLES = 750000000 / CT_HASTE / CT_HASTE };
// Once the searches that were given up have taken ENDLESS_CYCLES in all, each later track gets only a short
// one.
enum { ENDLESS_CYCLES = TRACK_CYCLES, SHORT_TRACK_CYCLES = TRACK_CYCLES / 16 };
enum { FIRST_SEARCH_SECONDS = CT_MAX_SONG_SECONDS / 8, END_SILENCE_SECONDS = 30 / CT_HASTE };
// A track is searched for so many times the length that an NSFe gives.
enum { SEARCHED_LENGTHS = 4 };
// The loop of a track in which nothing comes again.
enum { ARBITRARY_LOOP_SECONDS = 60 };

// What the search has found. Both `period` and `comes_round` are 0 if it was given up.
typedef struct {
    int period;       // with which it repeats exactly; 1 for silence
    ct_pass near;     // a loop that later passes differ from only in their timing
    bool comes_round; // those passes repeat exactly in the end
} outcome;

// The memory repeats every `period` frames, but the chip's own state lags by up to a pass, or by a sample's
// length. So this plays on, and returns the period of the sound itself, or 0. Returns -1 after an error.
static int confirm_period(ct_nsf_machine *m, int period) {
    const ct_song *song = m->capture.song;
    int frames = 3 * period + END_SILENCE_SECONDS * song->rate_hz;
    for (int frame = 0; frame < frames; frame++)
        if (!ct_nsf_machine_play_frame(m))
            return -1;
    return ct_find_period(&song->timeline, frames - period - END_SILENCE_SECONDS * song->rate_hz / 2);
}

static int seconds_to_search(int milliseconds, const ct_import_options *options) {
    if (options->wanted_seconds)
        return (int)CLAMP(options->wanted_seconds + 1, FIRST_SEARCH_SECONDS, CT_MAX_SONG_SECONDS);
    if (options->work->endless_cycles > ENDLESS_CYCLES)
        return CLAMP(milliseconds / 1000 + 1, FIRST_SEARCH_SECONDS, CT_MAX_SONG_SECONDS);
    if (milliseconds <= 0)
        return CT_MAX_SONG_SECONDS;
    return CLAMP(milliseconds / 1000 * SEARCHED_LENGTHS, 2 * FIRST_SEARCH_SECONDS, CT_MAX_SONG_SECONDS);
}

static bool record(ct_nsf_machine *m, int milliseconds, const ct_import_options *options, outcome *found) {
    const ct_song *song = m->capture.song;
    g_autoptr(GHashTable) frames_by_state = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    int search_at = FIRST_SEARCH_SECONDS * song->rate_hz;
    int most_frames = seconds_to_search(milliseconds, options) * song->rate_hz;
    bool hurries = options->work->endless_cycles > ENDLESS_CYCLES && !options->wanted_seconds;
    for (bool is_last = false; !is_last && !found->period;) {
        if (!ct_nsf_machine_play_frame(m))
            return false;
        int frames = ct_timeline_frames(&song->timeline);
        is_last = frames >= most_frames || m->worked_cycles >= (hurries ? SHORT_TRACK_CYCLES : TRACK_CYCLES);
        guint64 state = ct_nsf_memory_hash(&m->memory);
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(frames_by_state, &state));
        g_hash_table_insert(frames_by_state, g_memdup2(&state, sizeof state), GINT_TO_POINTER(frames));
        found->comes_round = earlier && found->near.frames;
        if (found->comes_round)
            return true;
        if (earlier)
            found->period = confirm_period(m, frames - earlier);
        if (!found->period && frames - m->capture.busy_until > END_SILENCE_SECONDS * song->rate_hz)
            found->period = 1;
        if (!found->period && (frames >= search_at || is_last)) {
            search_at *= 2;
            found->period =
                ct_find_period(&song->timeline, (ct_timeline_frames(&song->timeline) * 3 + 3) / 4);
            if (!found->period && !options->wanted_seconds)
                found->near = ct_find_near_loop(song, 0);
        }
    }
    return found->period >= 0;
}

// A capture takes its loop from a recording that ends with two equal passes, and may start it a little later.
static bool finish_with_pass(ct_capture *capture, ct_pass pass, bool may_loop) {
    ct_timeline *timeline = &capture->song->timeline;
    int end = pass.start + pass.frames;
    ct_timeline_truncate(timeline, end);
    if (!may_loop) {
        capture->busy_until = end;
        return ct_capture_finish(capture, 0, false);
    }
    timeline->loops = true;
    timeline->loop_start = pass.start;
    ct_song_extend(capture->song, end + 2 * pass.frames);
    timeline->loops = false;
    if (!ct_capture_finish(capture, pass.frames, true))
        return false;
    if (ct_timeline_loop_frames(timeline) == pass.frames && timeline->loop_start > pass.start) {
        ct_timeline_truncate(timeline, end);
        timeline->loop_start = pass.start;
    }
    return true;
}

static bool finish_with_warning(ct_capture *capture, ct_pass pass, bool may_loop, const char *difference) {
    const ct_song *song = capture->song;
    int minutes = ct_timeline_frames(&song->timeline) / song->rate_hz / 60;
    g_autofree char *from = ct_song_place(song, pass.start),
                    *to = ct_song_place(song, pass.start + pass.frames);
    g_autofree char *action =
        may_loop ? g_strdup_printf("loops from %s back to %s", to, from) : g_strdup_printf("ends at %s", to);
    ct_warn_at(capture->diags, ct_place_of(song, pass.start), "loop",
               "%s \"%s\" never repeats exactly in %d minutes, as %s; here it %s (in a project, loop=FROM-TO "
               "chooses otherwise)",
               ct_song_kind(song), song->name, minutes, difference, action);
    return finish_with_pass(capture, pass, may_loop);
}

// For a track whose search was given up.
static bool finish_by_guessing(ct_capture *capture, int milliseconds, bool may_loop) {
    const ct_song *song = capture->song;
    int frames = ct_timeline_frames(&song->timeline);
    ct_pass pass = ct_guess_loop(song);
    if (pass.frames)
        return finish_with_warning(capture, pass, may_loop, "its passes differ");
    if (milliseconds <= 0) {
        pass.frames = MIN(ARBITRARY_LOOP_SECONDS * song->rate_hz, frames);
        return finish_with_warning(capture, pass, may_loop, "little of it comes again");
    }
    ct_warn_at(capture->diags, ct_place_of(song, 0), "loop",
               "%s \"%s\" never repeats, so it ends at the length that the file gives", ct_song_kind(song),
               song->name);
    capture->busy_until = (int)MIN((int64_t)milliseconds * song->rate_hz / 1000, frames);
    return ct_capture_finish(capture, 0, false);
}

static bool play_track(ct_nsf_machine *m, int track, const ct_import_options *options, bool may_loop) {
    ct_capture *capture = &m->capture;
    const ct_timeline *timeline = &capture->song->timeline;
    int milliseconds = m->nsf->milliseconds[track];
    outcome found = {0};
    if (!ct_nsf_machine_start(m, track) || !record(m, milliseconds, options, &found))
        return false;
    ct_pcm_break(&capture->pcm);
    if (found.comes_round)
        return finish_with_pass(capture, found.near, may_loop);
    if (options->wanted_seconds)
        return ct_capture_finish(capture, found.period, may_loop);
    if (found.period) {
        ct_pass pass = ct_find_near_loop(capture->song, found.period);
        if (!pass.frames && options->plays_once && found.period > 1)
            pass = (ct_pass){ct_earliest_loop_start(timeline, found.period), found.period};
        return pass.frames ? finish_with_pass(capture, pass, may_loop)
                           : ct_capture_finish(capture, found.period, may_loop);
    }
    options->work->endless_cycles += m->worked_cycles;
    if (!found.near.frames)
        return finish_by_guessing(capture, milliseconds, may_loop);
    return finish_with_warning(capture, found.near, may_loop,
                               "notes or vibratos fall a tick sooner or later");
}

static double rate_of(const ct_nsf *nsf, ct_region region) {
    int frame_us = nsf->frame_us[region == CT_DENDY && !nsf->frame_us[region] ? CT_PAL : region];
    return frame_us ? 1e6 / frame_us : ct_region_rate_hz(region);
}

typedef struct {
    const ct_nsf *nsf;
    int chips; // the bits of the expansions that are kept
} source;

static bool import_track(const ct_input *input, int track, const void *context) {
    const ct_nsf *nsf = ((const source *)context)->nsf;
    const ct_import_options *options = input->options;
    g_autofree char *title = g_strdup(nsf->titles[track]);
    if (!title && nsf->tracks == 1)
        title = g_strdup(nsf->credits[0]);
    bool as_effect = options->as_effects || (nsf->is_effect[track] && !options->track);
    bool may_loop = !as_effect || nsf->is_effect[track] || (title && ct_take_loop_mark(title));
    ct_song *song = ct_input_add_track(input, &ct_apu_chip, as_effect, title, track + 1);
    if (!song)
        return false;
    song->engine = "an NSF's writes";
    song->region = nsf->region;
    ct_song_set_rate(song, rate_of(nsf, song->region));
    ct_song_add_expansions(song, ((const source *)context)->chips);
    g_autoptr(ct_nsf_machine) machine = ct_nsf_machine_new(nsf, input->soundtrack, song, input->diags);
    // Other files fade tracks that end too, but cartune's own fade only those that loop.
    machine->capture.is_known_to_loop = nsf->fades[track] && g_strcmp0(nsf->credits[3], "cartune") == 0;
    return play_track(machine, track, options, may_loop && !options->plays_once);
}

static bool read_nsf(const ct_input *input) {
    const ct_import_options *options = input->options;
    ct_diags *diags = input->diags;
    g_auto(ct_nsf) nsf = {0};
    if (!ct_nsf_read(&nsf, input->content, diags) || !ct_import_has_track(options, nsf.tracks, diags))
        return false;
    if (nsf.chips & ~CT_ALL_EXPANSIONS && !ct_import_drops(options, NULL))
        return ct_error(diags,
                        "the file names an expansion chip that cartune does not have, such as the EPSM; "
                        "--drop-expansion=%s builds the rest",
                        CT_DROP_UNKNOWN);
    if (nsf.chips & ~CT_ALL_EXPANSIONS)
        ct_warn_of_dropping(diags, "an unknown chip");
    int chips = ct_keep_expansions(nsf.chips, options, diags);
    if (chips & CT_VRC7_BIT && nsf.has_own_fm_patches)
        ct_warn_at(diags, ct_place_of_file(diags), "expansion",
                   "the file asks for other built-in FM patches than the VRC7 has, so every song's presets "
                   "sound as the VRC7's");
    int rate_hz = (int)lround(rate_of(&nsf, nsf.region));
    if (rate_hz < CT_MIN_RATE_HZ || rate_hz > CT_MAX_RATE_HZ)
        return ct_error(diags,
                        "the NSF plays at %d Hz, and cartune takes %d to %d; export it at another rate",
                        rate_hz, CT_MIN_RATE_HZ, CT_MAX_RATE_HZ);
    ct_soundtrack_adopt(input->soundtrack, nsf.region, rate_hz,
                        (ct_credits){nsf.credits[0], nsf.credits[1], nsf.credits[2]});
    return ct_nsf_read_tracks(input, nsf.tracks, import_track, &(source){&nsf, chips}, ENDLESS_CYCLES);
}

const ct_file_format ct_nsf_format = {
    "an NSF", {".nsf", ".nsfe"}, {"NESM\x1A", "NSFE"}, .read = read_nsf, .is_slow = true};
