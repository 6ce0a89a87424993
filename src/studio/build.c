// Builds a source for the studio. The build can then be profiled: each song is played through once on the
// built driver, to record every frame's cycles and, for a stream, its peaks and places to seek from.
#include "studio/build.h"

#include <math.h>

enum { BOOKMARK_FRAMES = 60 };

static void clear_bookmark(void *bookmark) {
    g_bytes_unref(((ct_bookmark *)bookmark)->state);
}

static void profile_frame(ct_song_profile *profile, ct_live *live) {
    ct_cursor before = live->cursor;
    int first = (int)before.frame;
    if (profile->bookmarks && !profile->cycles[first] && (first - before.from) % BOOKMARK_FRAMES == 0)
        g_array_append_vals(profile->bookmarks, &(ct_bookmark){before, ct_machine_save(live->machine)}, 1);
    int cycles = ct_live_run_frame(live);
    float peak = 0;
    for (guint i = 0; i < live->renderer->samples->len; i++)
        peak = fmaxf(peak, fabsf(g_array_index(live->renderer->samples, float, i)));
    g_array_set_size(live->renderer->samples, 0);
    // A stream's cursor may skip a frame of the timeline, which then gets the same figures.
    int last = live->cursor.to == before.to ? MAX(first, (int)live->cursor.frame - 1) : first;
    for (int frame = first; frame <= last; frame++) {
        profile->cycles[frame] = MAX(profile->cycles[frame], cycles);
        if (profile->peaks)
            profile->peaks[frame] = peak / CT_LIVE_STREAM_LEVEL;
    }
}

// Plays from the song's start to the end of the section that has `frame`, and then one frame more: the cost
// of a section's first frame depends on the section before it.
static void profile_section(ct_song_profile *profile, ct_live *live, int song, int frame) {
    ct_route route = {.seed = 1, .entry = -1};
    if (ct_find_route(ct_soundtrack_song(live->machine->soundtrack, song), frame, CT_ANY_NODE, &route) < 0)
        return;
    ct_live_start(live, song, route);
    live->renderer->is_unheard = !profile->peaks;
    while (!ct_cursor_holds(&live->cursor, frame) && !live->cursor.is_over)
        profile_frame(profile, live);
    for (double last = -1; ct_cursor_holds(&live->cursor, frame) && live->cursor.frame > last;) {
        last = live->cursor.frame;
        profile_frame(profile, live);
    }
    profile_frame(profile, live);
}

static ct_song_profile profile_song(const ct_studio_build *built, int number) {
    g_auto(ct_live) live;
    ct_live_init(&live, built->source->target, &built->build, &built->soundtrack);
    const ct_song *song = ct_soundtrack_song(&built->soundtrack, number);
    int frames = ct_timeline_frames(&song->timeline);
    ct_song_profile profile = {.cycles = g_new0(int, frames)};
    if (live.kind->streaming) {
        profile.bookmarks = g_array_new(false, false, sizeof(ct_bookmark));
        g_array_set_clear_func(profile.bookmarks, clear_bookmark);
    }
    if (ct_first_chip(song)->plays_clips) {
        profile.peaks = g_new0(float, frames);
        profile.reference = ct_read_reference(built, song);
    }
    if (!song->flow)
        profile_section(&profile, &live, number, frames - 1);
    // The later sections go first, since the routes to them pass through others, which can then be skipped.
    for (int section = song->flow ? (int)song->flow->sections->len - 1 : -1; section >= 0; section--) {
        const ct_flow_section *range = ct_flow_section_at(song->flow, section);
        if (!profile.cycles[(range->from + range->to) / 2])
            profile_section(&profile, &live, number, range->from);
    }
    // Verifying has taken more ways through the song, and may have met the peak on one of those.
    const ct_song_costs *costs = ct_track_costs(&built->build.costs, number);
    profile.cycles[costs->peak_frame] = MAX(profile.cycles[costs->peak_frame], costs->peak_cycles);
    return profile;
}

void ct_profile_songs(ct_studio_build *built) {
    int songs = (int)built->soundtrack.songs->len;
    built->profiles = g_new(ct_song_profile, songs);
    for (int song = 0; song < songs; song++) {
#pragma omp task
        built->profiles[song] = profile_song(built, song);
    }
#pragma omp taskwait
}

ct_studio_build *ct_studio_build_new(ct_source *source) {
    ct_studio_build *built = g_atomic_rc_box_new(ct_studio_build);
    *built = (ct_studio_build){g_atomic_rc_box_acquire(source), source->soundtrack, .only_song = CT_NO_SONG};
    return built;
}

ct_studio_build *ct_studio_build_make(ct_source *source, ct_diags *diags) {
    g_autoptr(ct_studio_build) built = ct_studio_build_new(source);
    bool is_built = source->target->build(&built->build, &built->soundtrack, &source->options, diags);
    return is_built ? g_steal_pointer(&built) : NULL;
}

static void clear_build(void *pointer) {
    ct_studio_build *built = pointer;
    for (guint song = 0; built->profiles && song < built->soundtrack.songs->len; song++) {
        g_free(built->profiles[song].cycles);
        g_free(built->profiles[song].peaks);
        g_clear_pointer(&built->profiles[song].bookmarks, g_array_unref);
        g_clear_pointer(&built->profiles[song].reference, g_array_unref);
    }
    g_free(built->profiles);
    g_bytes_unref(built->description);
    g_free(built->folder_errors);
    if (built->build.program || built->build.costs.tracks)
        built->source->target->clear(&built->build);
    if (built->only_song != CT_NO_SONG)
        ct_soundtrack_clear(&built->soundtrack);
    ct_source_unref(built->source);
}

void ct_studio_build_unref(ct_studio_build *built) {
    g_atomic_rc_box_release_full(built, clear_build);
}

void ct_studio_build_set(ct_studio_build **slot, ct_studio_build *built) {
    ct_studio_build *reference = built ? g_atomic_rc_box_acquire(built) : NULL;
    g_clear_pointer(slot, ct_studio_build_unref);
    *slot = reference;
}

int ct_voice_on_channel(const ct_target *target, const ct_song *song, int channel) {
    for (int voice = 0; voice < song->timeline.voices; voice++)
        if (g_str_equal(ct_song_voice(song, voice)->name, ct_target_channel_name(target, channel)))
            return voice;
    return CT_NO_VOICE;
}
