// Refuses what the output cannot hold, and brings the tracks to one region. For ct_target.

#include "build/timing.h"
#include "consoles/megadrive/effects/effects.h"

static bool check_settings(const md_settings *settings, const ct_build_options *options, ct_diags *diags) {
    if (settings->verbatim && settings->boost)
        return ct_error(diags,
                        "--verbatim leaves the samples as they are, and --boost changes them; drop one");
    if (settings->makes_dpcm && settings->max_bytes)
        return ct_error(diags,
                        "a .dpcm does not hold its rate, so --max-bytes cannot choose one; give a --rate");
    if (ct_own_option(options, "repeat-loss") && !settings->bpm)
        ct_warn(diags, "option", "repeats are only sought with --bpm, so --repeat-loss changes nothing");
    return !settings->makes_dpcm || !settings->bpm ||
           ct_error(diags,
                    "a .dpcm plays straight through, so --bpm saves nothing; make a .tune with its clips");
}

// Plain DPCM has 4 bits.
static bool check_bits(const ct_song *song, const md_settings *settings, ct_diags *diags) {
    int bits = song->bits ? song->bits : settings->bits;
    if (!bits || bits == 4 || (!settings->makes_dpcm && !settings->has_deltas))
        return true;
    ct_diags_set_file(diags, song->file);
    return ct_error(diags, "song \"%s\" is to have %d bits, and %s has 4; %s", song->name, bits,
                    settings->makes_dpcm ? "a .dpcm" : "a table from --deltas",
                    settings->makes_dpcm ? "make a folder or a .gen" : "drop --deltas");
}

// Refuses what only recordings have, and what only FM songs have.
static bool check_fm(const ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    int fm_songs = 0, recordings = 0, songs = (int)soundtrack->songs->len;
    for (int i = 0; i < songs; i++)
        fm_songs += ct_ym_is_in(ct_soundtrack_song(soundtrack, i));
    for (int i = 0; i < ct_soundtrack_tracks(soundtrack); i++)
        recordings += md_is_recorded(ct_soundtrack_track(soundtrack, i));
    if (!fm_songs && !options->compat && options->extras & ~CT_WITH_VOLUME)
        return ct_error(diags,
                        "on the Mega Drive only FM songs have a tempo, mutes and cues, and there is none; "
                        "drop those from --with");
    if (fm_songs && options->output == CT_OUTPUT_MUSIC_FILE)
        return ct_error(diags, "a .dpcm holds a recording, and this is an FM song; make a folder or a .gen");
    if (fm_songs && recordings && options->output == CT_OUTPUT_SCORE)
        return ct_error(diags,
                        "a score is written of recordings or of FM, not of both; import both into a project");
    if (recordings && options->output == CT_OUTPUT_LOG)
        return ct_error(diags, "a VGM cannot hold a recording; make a .wav or a .gen");
    return !options->compat || options->dialect == CT_GAS ||
           ct_error(diags, "--compat xgm2 is for SGDK, which assembles with GNU as; drop --dialect");
}

static bool check_dpcm(const ct_soundtrack *soundtrack, ct_diags *diags) {
    if (soundtrack->songs->len != 1 || soundtrack->effects->len)
        return ct_error(diags, "a .dpcm holds one recording and no effects; give one input, without --sfx, "
                               "and choose a --track");
    const ct_song *song = ct_soundtrack_song(soundtrack, 0);
    ct_diags_set_file(diags, song->file);
    if (song->flow)
        return ct_error(diags, "song \"%s\" branches, and a .dpcm cannot; make a folder or a .gen",
                        song->name);
    if (song->timeline.loops)
        ct_warn(diags, "loop",
                "song \"%s\" loops, and a .dpcm cannot say so; it holds the intro and one pass", song->name);
    return true;
}

// Gives each clip as many frames as it lasts at the region's rate, and for a .dpcm at the rate that was
// given.
static void recount_frames(const ct_soundtrack *soundtrack, ct_song *song, const md_settings *settings) {
    int frames = ct_timeline_frames(&song->timeline);
    g_autofree int *moved = g_new(int, frames + 1);
    ct_timeline timeline;
    ct_timeline_init(&timeline, 1);
    for (int frame = 0; frame < frames; frame++) {
        const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, 0);
        ct_position position = ct_timeline_position(&song->timeline, frame);
        const ct_clip *clip = ct_clip_at(soundtrack, song, frame);
        moved[frame] = ct_timeline_frames(&timeline);
        if (clip)
            ct_append_clip(&timeline, cell->pitch,
                           ct_clip_frames(clip, md_file_rate_hz(clip, settings), soundtrack->rate_hz),
                           position);
        else if (!cell->flags)
            ct_timeline_append(&timeline, cell, position);
    }
    moved[frames] = ct_timeline_frames(&timeline);
    for (int i = 0; song->flow && i < (int)song->flow->sections->len; i++) {
        ct_flow_section *section = ct_flow_section_at(song->flow, i);
        *section = (ct_flow_section){moved[section->from], moved[section->to]};
    }
    timeline.loops = song->timeline.loops;
    timeline.loop_start = moved[song->timeline.loop_start];
    ct_timeline_clear(&song->timeline);
    song->timeline = timeline;
    song->region = soundtrack->region;
    song->rate_hz = soundtrack->rate_hz;
}

// A record takes at most 6 bytes, and a loop goes back at most 32 KB.
enum { MOST_FRAMES = INT16_MAX / 6 };

static bool fit_effects(ct_soundtrack *soundtrack, ct_diags *diags) {
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        ct_song *effect = soundtrack->effects->pdata[i];
        ct_diags_set_file(diags, effect->file);
        if (md_is_recorded(effect))
            continue;
        if (!ct_ym_is_in(effect))
            ct_psg_fit_track(effect, soundtrack->region, false, diags);
        if (ct_timeline_frames(&effect->timeline) > MOST_FRAMES)
            return ct_error(
                diags,
                "effect \"%s\" lasts more than %d seconds; shorten it, or let a shorter part of it loop",
                effect->name, MOST_FRAMES / soundtrack->rate_hz);
    }
    return true;
}

bool md_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    // A song for the PSG alone is an FM song that leaves FM silent. Those play in any region.
    for (int i = 0; i < ct_soundtrack_tracks(soundtrack); i++) {
        ct_song *track = ct_soundtrack_track(soundtrack, i);
        if (!track->is_effect && ct_first_chip(track) == &ct_psg_chip) {
            ct_psg_fit_track(track, track->region, false, diags);
            ct_ym_add_to(track);
        }
        if (ct_ym_is_in(track))
            track->region = ct_soundtrack_track(soundtrack, 0)->region;
    }
    if (!ct_choose_timing(soundtrack, options, diags))
        return false;
    soundtrack->rate_hz = ct_region_rate_hz(soundtrack->region);
    md_settings settings = md_settings_of(options, soundtrack->region);
    if (!check_settings(&settings, options, diags) || !check_fm(soundtrack, options, diags) ||
        (settings.makes_dpcm && !check_dpcm(soundtrack, diags)))
        return false;
    if (options->output == CT_OUTPUT_SCORE && soundtrack->songs->len && soundtrack->effects->len &&
        md_is_recorded(ct_soundtrack_song(soundtrack, 0)))
        return ct_error(
            diags,
            "a score of clips is written without effects; leave them out, and import both into a project");
    for (int i = 0; i < ct_soundtrack_tracks(soundtrack); i++) {
        ct_song *track = ct_soundtrack_track(soundtrack, i);
        if (ct_ym_is_in(track))
            md_fit_fm_track(track, soundtrack, options, diags);
        if (!md_is_recorded(track))
            continue;
        if (!track->is_effect && !check_bits(track, &settings, diags))
            return false;
        recount_frames(soundtrack, track, &settings);
    }
    return fit_effects(soundtrack, diags);
}
