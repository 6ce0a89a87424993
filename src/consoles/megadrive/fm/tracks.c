// Takes the tracks that have the YM2612 from their timelines to packed bytes, and finds what they need of the
// driver.
#include "consoles/megadrive/fm/fm.h"

#include "song/retime.h"

#include <math.h>

const int MD_USUAL_ORDER[MD_FM_LANES - 1] = {2, 1, 4, 3, 5};

// A song keeps either console's rate, as the driver paces it. Only a file that a program plays needs one
// tick in each frame.
void md_fit_fm_track(ct_song *track, const ct_soundtrack *soundtrack, const ct_build_options *options,
                     ct_diags *diags) {
    bool is_paced =
        !track->is_effect && ct_output_is_cartridge(options->output) && !track->tick_us &&
        (track->rate_hz == ct_region_rate_hz(CT_NTSC) || track->rate_hz == ct_region_rate_hz(CT_PAL));
    ct_diags_set_file(diags, track->file);
    if (!is_paced && (track->rate_hz != soundtrack->rate_hz || track->tick_us))
        ct_retime_or_warn(track, soundtrack->rate_hz, "lengthen such notes, or build for 60 Hz", diags);
    track->region = track->rate_hz == ct_region_rate_hz(CT_PAL) ? CT_PAL : CT_NTSC;
}

// A level is a step of 0.75 dB.
static double energy_of(const ct_timeline *timeline, int lane) {
    double energy = 0;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, md_lane_voice(lane));
        if (cell->flags & CT_SOUNDS)
            energy += pow(10, 0.075 * cell->level) * (cell->unit & CT_YM_KEYS ? 1 : 0.1);
    }
    return energy;
}

// Sorts lanes by their keys, and keeps the order of equals.
static void sort_lanes(int *lanes, int count, const double *keys) {
    for (int i = 1; i < count; i++) {
        int lane = lanes[i], place = i;
        for (; place && keys[lanes[place - 1]] > keys[lane]; place--)
            lanes[place] = lanes[place - 1];
        lanes[place] = lane;
    }
}

static void order_lanes(md_fm_track *song) {
    double energies[MD_FM_LANES];
    for (int lane = 0; lane < MD_FM_LANES; lane++)
        energies[lane] = energy_of(&song->score.song->timeline, lane);
    memcpy(song->order, MD_USUAL_ORDER, sizeof song->order);
    sort_lanes(song->order, G_N_ELEMENTS(song->order), energies);
}

static bool needs_mode(const ct_timeline *timeline) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        if (ct_timeline_cell(timeline, frame, CT_FM3)->unit & CT_YM_MODE)
            return true;
    return false;
}

// The DAC's channel is the drums', so it is taken only by an effect that has drums too, or needs all six.
static void split_effect(md_fm_track *effect, const ct_soundtrack *soundtrack, const ct_song *song) {
    int lanes[MD_FM_LANES];
    for (int lane = 0; lane < MD_FM_LANES; lane++)
        if (md_part_frames(soundtrack, song, lane))
            lanes[effect->part_count++] = lane;
    double ranks[MD_FM_LANES];
    for (int lane = 0; lane < MD_FM_LANES; lane++)
        ranks[lane] = -energy_of(&song->timeline, lane);
    if (needs_mode(&song->timeline))
        ranks[MD_FM3_LANE] = -INFINITY;
    if (ct_ym_drum_frames(soundtrack, song) || effect->part_count == MD_FM_LANES)
        ranks[MD_DAC_LANE] = -INFINITY;
    sort_lanes(lanes, effect->part_count, ranks);
    for (int i = 0; i < effect->part_count; i++)
        effect->parts[i] = (md_fm_part){lanes[i], isinf(ranks[lanes[i]])};
}

// Calls cost time, so a busy song keeps only those that save many bytes.
static md_packed pack_for(const md_score *score, ct_goal goal) {
    enum { AIMED_CYCLES = 1270, THRIFTY_SAVING = 4, HIGHEST_SAVING = 16 };
    int saving = goal == CT_FOR_SPEED ? THRIFTY_SAVING : 1;
    md_packed packed = md_pack(score, saving);
    while (goal != CT_FOR_SIZE && !score->song->is_effect && packed.mean_cycles > AIMED_CYCLES &&
           saving < HIGHEST_SAVING) {
        md_packed_clear(&packed);
        packed = md_pack(score, saving *= THRIFTY_SAVING);
    }
    return packed;
}

static void note_needs(md_fm *fm, const md_fm_track *track) {
    const ct_song *song = track->score.song;
    fm->most_writes = MAX(fm->most_writes, track->packed.most_writes);
    fm->has_effects |= song->is_effect;
    fm->has_flow |= song->flow && !song->is_effect;
    for (guint i = 0; !song->is_effect && i < track->score.sections->len; i++)
        for (int lane = 0; lane < MD_LANES; lane++)
            fm->lanes |= (track->packed.starts[i][lane] >= 0) << lane;
}

md_fm *md_fm_new(const ct_soundtrack *soundtrack, ct_goal goal, bool is_needed) {
    md_fm *fm = g_new(md_fm, 1);
    *fm = (md_fm){.drums = CT_ARRAY_OF(md_drum), .track_count = ct_soundtrack_tracks(soundtrack)};
    fm->tracks = g_new0(md_fm_track *, fm->track_count);
    md_patches_init(&fm->patches, soundtrack);
    for (int number = 0; number < fm->track_count; number++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, number);
        md_fm_track track = {0};
        if (ct_ym_is_in(song) && song->is_effect)
            split_effect(&track, soundtrack, song);
        if (!ct_ym_is_in(song) || (song->is_effect && !track.part_count))
            continue;
        md_score_init(&track.score, soundtrack, song, &fm->patches, fm->drums);
        track.packed = pack_for(&track.score, goal);
        order_lanes(&track);
        note_needs(fm, &track);
        fm->tracks[number] = g_memdup2(&track, sizeof track);
        is_needed = true;
    }
    if (!is_needed)
        g_clear_pointer(&fm, md_fm_free);
    return fm;
}

void md_fm_free(md_fm *fm) {
    for (int number = 0; number < fm->track_count; number++) {
        if (!fm->tracks[number])
            continue;
        md_score_clear(&fm->tracks[number]->score);
        md_packed_clear(&fm->tracks[number]->packed);
        g_free(fm->tracks[number]);
    }
    md_patches_clear(&fm->patches);
    g_array_unref(fm->drums);
    g_free(fm->tracks);
    g_free(fm);
}
