// The SN76489 as a ct_chip; and what is done to its timelines for any console: stereo, tuning and retuning.
#include "chips/sn76489/psg.h"

#include "song/hints.h"

#include <math.h>

enum { A440_NOTE = 45, CLOCKS_A_PERIOD = 32, NEAR_PERIODS = 32 };

// 5 cents, as a ratio.
static const double UNHEARD = 0.003;

void ct_psg_tune_equally(ct_song *song) {
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        double period =
            ct_psg_song_clock_hz(song) / (CLOCKS_A_PERIOD * 440 * exp2((note - A440_NOTE) / 12.0));
        ct_psg_of(song)->wave_clocks[note] = (float)period;
        ct_psg_of(song)->scale[note] = MIN(lround(period), UINT16_MAX);
    }
}

int ct_psg_sounding_channels(const ct_timeline *timeline, int frame) {
    int channels = 0;
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        if (ct_timeline_cell(timeline, frame, voice)->level)
            channels |= 1 << voice;
    return channels;
}

int ct_psg_sounding_frames(const ct_timeline *timeline) {
    int frames = ct_timeline_frames(timeline);
    while (frames && !ct_psg_sounding_channels(timeline, frames - 1))
        frames--;
    return frames;
}

bool ct_psg_uses_voice(const ct_song *song, int voice) {
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        if (ct_timeline_cell(&song->timeline, frame, ct_psg_of(song)->first_voice + voice)->level)
            return true;
    return false;
}

int ct_psg_longest_followed(const ct_song *song) {
    int period = -1;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++)
        if (ct_psg_follows(ct_timeline_cell(&song->timeline, frame, CT_PSG_NOISE)))
            period = MAX(period, ct_timeline_cell(&song->timeline, frame, CT_PSG_NOISE)->pitch);
    return period;
}

void ct_psg_follow_tone2(const ct_timeline *timeline, int first_voice) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, first_voice);
        if (ct_psg_follows(&cells[CT_PSG_NOISE]) && cells[CT_TONE2].flags & CT_SOUNDS)
            cells[CT_PSG_NOISE].pitch = cells[CT_TONE2].pitch;
    }
}

static bool is_stereo(const ct_song *song) {
    return ct_psg_uses_voice(song, CT_PSG_STEREO);
}

bool ct_psg_has_stereo(const ct_soundtrack *soundtrack) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        if (is_stereo(ct_soundtrack_track(soundtrack, track)))
            return true;
    return false;
}

int ct_psg_panned_channels(const ct_timeline *timeline, int frame) {
    int off = ct_timeline_cell(timeline, frame, CT_PSG_STEREO)->level;
    return (off ^ off >> CT_PSG_CHANNELS) & ct_psg_sounding_channels(timeline, frame);
}

int ct_psg_first_panned_frame(const ct_timeline *timeline) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        if (ct_psg_panned_channels(timeline, frame))
            return frame;
    return -1;
}

void ct_psg_centre(ct_timeline *timeline) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, 0);
        int off = cells[CT_PSG_STEREO].level, muted = off & off >> CT_PSG_CHANNELS;
        for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
            if (muted >> channel & 1)
                cells[channel] = (ct_cell){0};
        cells[CT_PSG_STEREO] = (ct_cell){0};
    }
}

static bool is_fixed_periodic(const ct_cell *noise) {
    return noise->flags & CT_SOUNDS && noise->unit < CT_PSG_FOLLOWS;
}

// A change of rate restarts the noise, so each stretch of it is changed whole or not at all.
void ct_psg_clock_periodic_noise(ct_timeline *timeline) {
    int frames = ct_timeline_frames(timeline);
    for (int from = 0, to = 0; from < frames; from = MAX(to, from + 1)) {
        bool is_free = true;
        for (to = from; to < frames && is_fixed_periodic(ct_timeline_cell(timeline, to, CT_PSG_NOISE)); to++)
            is_free &= !ct_timeline_cell(timeline, to, CT_TONE2)->level;
        for (int frame = from; is_free && frame < to; frame++) {
            ct_cell *noise = ct_timeline_cell(timeline, frame, CT_PSG_NOISE);
            noise->pitch = CT_PSG_HIGH_RATE_PERIOD << noise->unit;
            noise->unit = CT_PSG_FOLLOWS;
        }
    }
}

void ct_psg_append_ending(ct_timeline *timeline, ct_position position) {
    ct_timeline_append(timeline, (ct_cell[CT_PSG_VOICES]){{0}}, position);
    timeline->loops = false;
}

// Returns the cell's period for a clock that is `ratio` times as fast. A small offset from the note, as in a
// vibrato, is scaled apart from the note, unless the error could be heard. The vibrato then keeps one shape
// on every note, which packs better.
static int retuned(const ct_song *song, const ct_cell *cell, double ratio) {
    int base = ct_psg_of(song)->scale[cell->note], offset = cell->pitch - base;
    int shaped = (int)(lround(base * ratio) + lround(offset * ratio));
    bool is_note = false;
    for (int note = MAX(cell->note - 12, 0); note < MIN(cell->note + 13, CT_SCALE_NOTES); note++)
        is_note |= ct_psg_of(song)->scale[note] == cell->pitch;
    if (!is_note && ABS(offset) < NEAR_PERIODS && fabs(shaped / (cell->pitch * ratio) - 1) < UNHEARD)
        return shaped;
    return (int)MAX(lround(cell->pitch * ratio), 2);
}

static const char TOO_LOW[] = "this console's clock cannot play so low a note; it is at the chip's lowest "
                              "pitch if that is within half a semitone, and else an octave up";
static const char FIXED_RATE[] =
    "periodic noise at a fixed rate cannot be retuned to this console's clock while tone 2 sounds";

void ct_psg_retune(ct_song *song, ct_region region, ct_diags *diags) {
    double ratio = (double)ct_psg_clock_hz(region) / ct_psg_song_clock_hz(song);
    bool warned_too_low = false, warned_fixed = false;
    bool detunes = fabs(ratio - 1) > CT_PSG_OUT_OF_TUNE;
    if (detunes)
        ct_psg_clock_periodic_noise(&song->timeline);
    for (int frame = 0; ratio != 1 && frame < ct_timeline_frames(&song->timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0), *noise = &cells[CT_PSG_NOISE];
        for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
            if (cells[voice].pitch <= 1) // a steady level
                continue;
            int period = retuned(song, &cells[voice], ratio);
            if (period > CT_PSG_MAX_PERIOD * (1 + CT_PSG_NEARLY_IN_TUNE))
                ct_warn_once(diags, &warned_too_low, song,
                             (ct_loss){"region", TOO_LOW, frame, ct_psg_voice_name(voice)});
            while (period > CT_PSG_MAX_PERIOD * (1 + CT_PSG_OUT_OF_TUNE))
                period = (period + 1) / 2;
            cells[voice].pitch = MIN(period, CT_PSG_MAX_PERIOD);
        }
        if (ct_psg_follows(noise) && cells[CT_TONE2].flags & CT_SOUNDS)
            noise->pitch = cells[CT_TONE2].pitch;
        if (detunes && is_fixed_periodic(noise))
            ct_warn_once(diags, &warned_fixed, song,
                         (ct_loss){"region", FIXED_RATE, frame, ct_psg_voice_name(CT_PSG_NOISE)});
    }
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        ct_psg_of(song)->wave_clocks[note] *= (float)ratio;
        ct_psg_of(song)->scale[note] = MIN(lround(ct_psg_of(song)->scale[note] * ratio), UINT16_MAX);
    }
    song->region = region;
    ct_psg_of(song)->clock_hz = 0;
}

// A period of 0 or 1 is a steady level.
static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    if (channel >= CT_PSG_TONES || cell->pitch <= 1)
        return 0;
    return ct_psg_song_clock_hz(song) / (double)CLOCKS_A_PERIOD / cell->pitch;
}

static const ct_chip_voice VOICES[CT_PSG_VOICES] = {{"tone 0", .level_bits = 4},
                                                    {"tone 1", .level_bits = 4},
                                                    {"tone 2", .level_bits = 4},
                                                    {"noise", .level_bits = 4},
                                                    {.name = "stereo"}};

static const ct_hint_rules HINTS = {.min_period = 2,
                                    .max_period = CT_PSG_MAX_PERIOD,
                                    .noise_voices = 1 << CT_PSG_NOISE,
                                    .trilling_voice = CT_PSG_NOISE,
                                    .noise_has_period = true,
                                    .may_be_detuned = true};

const ct_chip ct_psg_chip = {
    .key = "sn76489",
    .name = "Sega's SN76489",
    .voices = VOICES,
    .voice_count = CT_PSG_VOICES,
    .channel_count = CT_PSG_CHANNELS,
    .hz = hz_of,
    .is_stereo = is_stereo,
    .settings_bytes = sizeof(ct_psg_settings),
    .most_effects = CT_MAX_EFFECTS,
    .effects_suit_any_region = true,
    .listener = &ct_psg_listening,
    .synth = &ct_psg_synthesiser,
    .hints = &HINTS,
    .score_reader = &ct_psg_score_reader,
    .score_writer = &ct_psg_score_writer,
    .editor = &ct_psg_editor,
};
