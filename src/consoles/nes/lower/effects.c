// Finds the frame in which an effect gives each of its channels back to the music, and cuts off what follows.
// For a tone voice that is after its last sound. A sample plays on by itself, so its end is worked out from
// its length and its rate.
#include "consoles/nes/lower/fit.h"

enum { NEVER = G_MAXINT };

static bool is_busy(const ct_cell *cell, int voice) {
    if (voice == CT_FRAME_COUNTER)
        return cell->level;
    return voice >= CT_DPCM ? cell->flags : cell->flags & CT_SOUNDS;
}

int ct_nes_effect_voice_frames(const ct_timeline *timeline, int voice) {
    int last = ct_timeline_frames(timeline) - 1;
    while (last >= 0 && !is_busy(ct_timeline_cell(timeline, last, voice), voice))
        last--;
    if (last < 0)
        return 0;
    bool stops = voice != CT_DPCM || ct_timeline_cell(timeline, last, voice)->flags == CT_STOP;
    if (timeline->loops && (last >= timeline->loop_start || !stops))
        return ct_timeline_frames(timeline);
    // The driver makes the DPCM's last stop by itself, as it gives the channel back.
    return voice == CT_DPCM ? last : last + 1;
}

// The bits of a sample that play in one frame.
static double bits_a_frame(int unit, const ct_soundtrack *soundtrack) {
    double frame_cycles = ct_apu_frame_us(soundtrack) / 1e6 * ct_apu_clock_hz(soundtrack->region);
    return frame_cycles / ct_apu_dpcm_period(soundtrack->region, unit);
}

// The frame from which the DPCM has nothing more to play. A sample gets one frame more than it takes, as the
// driver may start it late in one and stop it early in another.
static int sample_end(const ct_timeline *timeline, const ct_soundtrack *soundtrack) {
    int end = 0, frames = ct_timeline_frames(timeline), unit = 0;
    double bits = 0, bits_left = 0;
    for (int frame = 0; frame < frames; frame++) {
        const ct_cell *event = ct_timeline_cell(timeline, frame, CT_DPCM);
        bool closes = frame == frames - 1 && !timeline->loops;
        bits_left -= bits_a_frame(unit, soundtrack);
        while (bits_left <= 0 && end == NEVER) // a sample that loops goes round again
            bits_left += bits;
        if (event->flags & CT_STOP || (closes && end == NEVER)) {
            end = MIN(end, frame);
            bits_left = 0;
        }
        if (event->flags & CT_LOAD && !closes && (event->level || end >= frame))
            end = MAX(end, frame + 1);
        if (event->flags & CT_RESTART)
            bits_left = bits = 8.0 * (double)g_bytes_get_size(soundtrack->samples->pdata[event->pitch]);
        if (event->flags & (CT_RESTART | CT_NEW_RATE) && bits_left > 0) {
            unit = event->unit;
            end =
                unit & CT_DPCM_LOOPS ? NEVER : frame + (int)(bits_left / bits_a_frame(unit, soundtrack)) + 2;
        }
    }
    return end;
}

static void clear_from(ct_timeline *timeline, int voice, int frame) {
    for (; frame < ct_timeline_frames(timeline); frame++)
        *ct_timeline_cell(timeline, frame, voice) = (ct_cell){0};
}

static void trim_samples(ct_timeline *timeline, const ct_soundtrack *soundtrack) {
    int end = sample_end(timeline, soundtrack);
    if (end && timeline->loops && end >= timeline->loop_start)
        return;
    ct_position last = ct_timeline_position(timeline, ct_timeline_frames(timeline) - 1);
    while (ct_timeline_frames(timeline) <= end)
        ct_timeline_append(timeline, (ct_cell[CT_MAX_VOICES]){{0}}, last);
    clear_from(timeline, CT_DPCM, end);
    ct_timeline_cell(timeline, end, CT_DPCM)->flags = end ? CT_STOP : 0;
}

// Returns the frames of the chip's longest channel. What an expansion chip's channels share ends with that.
static int trim_chip(ct_timeline *timeline, const ct_song_chip *chip) {
    int longest = 0, first = chip->first_voice;
    for (int voice = first; voice < first + chip->kind->channel_count; voice++) {
        int frames = ct_nes_effect_voice_frames(timeline, voice);
        if (voice != CT_DPCM)
            clear_from(timeline, voice, frames);
        longest = MAX(longest, frames);
    }
    for (int voice = chip->kind->channel_count; first && voice < chip->kind->voice_count; voice++)
        clear_from(timeline, first + voice, longest);
    return longest;
}

bool ct_nes_trim_effect(ct_song *effect, const ct_soundtrack *soundtrack) {
    ct_timeline *timeline = &effect->timeline;
    trim_samples(timeline, soundtrack);
    int longest = 0;
    for (int number = 0; number < effect->chip_count; number++) {
        int frames = trim_chip(timeline, effect->chips[number]);
        longest = MAX(longest, frames);
    }
    if (longest < ct_timeline_frames(timeline)) {
        timeline->loops = false;
        ct_timeline_truncate(timeline, longest + 1);
    }
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        if (!ct_apu_is_shaped(timeline, frame))
            ct_timeline_cell(timeline, frame, CT_FRAME_COUNTER)->level = 0;
    return longest > 0;
}
