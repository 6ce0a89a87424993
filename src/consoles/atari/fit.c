// Brings the tracks to one region and frame rate, and warns of sounds that are too short for the TIA to make.
#include "consoles/atari/atari.h"

#include "build/timing.h"
#include "song/retime.h"

#include <math.h>

// A step that ends before its waveform has gone round once, and how many of its tone do.
typedef struct {
    int frame, channel, frames, needed;
    int count;
} short_step;

// A change of volume alone lets the waveform go on.
static bool same_wave(const ct_cell *a, const ct_cell *b) {
    return a->flags == b->flags && a->unit == b->unit && a->pitch == b->pitch;
}

// Keeps the worst for each tone. In a song only whole notes count: a vibrato or a drum is meant to change
// that fast.
static void find_short_steps(short_step worst[CT_TIA_TONES], const ct_song *song, int channel) {
    const ct_timeline *timeline = &song->timeline;
    for (int from = 0, to = 0; from < ct_timeline_frames(timeline); from = to) {
        const ct_cell *cell = ct_timeline_cell(timeline, from, channel), *next = cell;
        double cycle_frames = ct_tia_cpu_hz(song->region) / CT_TIA_LINE_CYCLES /
                              ct_tia_frame_lines(song->rate_hz) /
                              ct_tia_hz(song->region, cell->unit, cell->pitch);
        int needed = (int)ceil(cycle_frames);
        while (to < ct_timeline_frames(timeline) + needed && same_wave(cell, next))
            next = ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, ++to), channel);
        bool is_step = song->is_effect || (cell->mark == CT_MARK_NOTE && next->mark);
        if (!is_step || cell->unit == CT_TIA_NOISE || to - from >= needed)
            continue;
        short_step *own = &worst[cell->unit], found = {from, channel, to - from, needed, own->count};
        if (found.needed - found.frames > own->needed - own->frames)
            *own = found;
        own->count++;
    }
}

static void warn_of_short_steps(const ct_song *song, ct_diags *diags) {
    short_step worst[CT_TIA_TONES] = {{0}};
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        find_short_steps(worst, song, channel);
    for (int tone = 0; tone < CT_TIA_TONES; tone++) {
        const short_step *step = &worst[tone];
        if (!step->count)
            continue;
        g_autofree char *where = ct_song_describe_frame(song, step->frame);
        ct_warn_at(
            diags, ct_place_of(song, step->frame), "step",
            "%s, channel %d: tone %d (%s) at pitch %d needs %d frames for one cycle of its waveform and "
            "gets %d, so it collapses into a hiss or a click (%d such in all); lengthen the step, or use "
            "a smaller pitch",
            where, step->channel, tone, CT_TIA_TONE_KEYS[tone],
            ct_timeline_cell(&song->timeline, step->frame, step->channel)->pitch, step->needed, step->frames,
            step->count);
    }
}

// An effect is a list of frames on any television, so only the songs have to agree on the region.
bool ct_tia_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    const ct_song *first = ct_soundtrack_track(soundtrack, 0);
    bool sixty_hz = options->region_choice == CT_REGION_OF_INPUTS
                        ? first->rate_hz == ct_region_rate_hz(CT_NTSC)
                        : options->sixty_hz;
    soundtrack->region = first->region;
    for (guint i = 0; i < soundtrack->effects->len; i++)
        ((ct_song *)soundtrack->effects->pdata[i])->region = first->region;
    if (!ct_choose_timing(soundtrack, options, diags))
        return false;
    soundtrack->rate_hz = ct_region_rate_hz(sixty_hz ? CT_NTSC : soundtrack->region);

    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_song *song = ct_soundtrack_track(soundtrack, track);
        ct_diags_set_file(diags, song->file);
        if (song->is_effect &&
            (song->rate_hz == ct_region_rate_hz(CT_NTSC) || song->rate_hz == ct_region_rate_hz(CT_PAL)))
            song->rate_hz = soundtrack->rate_hz;
        if (song->rate_hz != soundtrack->rate_hz || song->tick_us) {
            ct_warn_at(diags, ct_place_of(song, 0), "rate",
                       "%s \"%s\" is for %d frames a second and is refitted to %d, which keeps its tempo but "
                       "moves notes by up to a frame and resamples envelopes",
                       ct_song_kind(song), song->name, song->rate_hz, soundtrack->rate_hz);
            ct_retime_or_warn(song, soundtrack->rate_hz, "give such notes longer rows", diags);
        }
        if (song->region != soundtrack->region && !song->is_effect)
            ct_warn_at(diags, ct_place_of(song, 0), "region",
                       "song \"%s\" is for %s and plays 16 cents %s, as the TIA has no finer pitches",
                       song->name, ct_region_name(song->region), song->region == CT_NTSC ? "flat" : "sharp");
        song->region = soundtrack->region;
        if (song->is_effect && !ct_voices_used(song, CT_TIA_CHANNELS))
            ct_warn_at(diags, ct_place_of(song, 0), "effect",
                       "effect \"%s\" never sounds, so playing it stops the channel's effect", song->name);
        // Only a score is checked. A tracker has already played its steps to their author as the console
        // will.
        if (ct_timeline_position(&song->timeline, 0).line)
            warn_of_short_steps(song, diags);
    }
    return true;
}
