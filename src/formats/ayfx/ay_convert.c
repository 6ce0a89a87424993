// Converts an effect that was made for one channel of the AY-3-8910 to the SN76489, frame by frame. The tone
// goes to tone 0 and the noise to the noise channel, each at the nearest pitch and level.
//
// The AY multiplies its tone by its noise, and the SN76489 can only add them. In the product the tone has
// half its amplitude and the noise half its power. bench/ayfx.py measures the result, and finds the sum
// nearest with each 1 dB lower still.
#include "formats/ayfx/ayfx.h"

#include <math.h>

// AY periods: the lowest tone that both regions have, the one half a semitone below that, and the highest
// that is heard.
enum { LOWEST_TONE = 1013, NEARLY_LOWEST_TONE = 1043, HIGHEST_TONE = 6 };
// Periodic noise goes no lower than this, so that the period that clocks it fits a byte in both regions.
enum { LOWEST_PULSE = 4048 };
enum { PULSE_STEPS = 16, QUIETEST_VOLUME = 4 };
// Volumes below the quietest are not missed for this long in an effect that has louder ones.
enum { FADE_END_FRAMES = CT_AY_RATE_HZ / 4 };
enum { MIXED_TONE_DB = -7, MIXED_NOISE_DB = -4, HALF_DB = -6, UNHEARD_DB = -36 };

// A noise period within so many octaves of a fixed rate's takes that.
static const double NEAR_RATE = 0.2;

// The AY's output at each volume, out of 65535, as ayfxedit plays it.
static const int AY_LEVELS[] = {0,     836,   1212,  1773,  2619,  3875,  5397,  8823,
                                10392, 16706, 23339, 29292, 36969, 46421, 55195, 65535};

static const char *const LOSSES[] = {
    [CT_AY_SHARP] = "a tone just below the SN76489's 109 Hz plays at that, up to half a semitone sharp",
    [CT_AY_OCTAVES] = "a tone below the SN76489's 109 Hz is moved up by octaves, as the noise is in use",
    [CT_AY_PERIODIC] = "a tone below the SN76489's 109 Hz keeps its pitch as thinner, periodic noise",
    [CT_AY_GATING] = "the tone and the noise are added, where the AY chops one with the other",
    [CT_AY_QUIET] = "a volume below 4 is quieter than the SN76489 can play, so it is louder here or silent"};

typedef struct {
    ct_song *song;
    ct_ay_tally *losses;
    double scale; // from an AY period to one of the same pitch
} converter;

static void lose(const converter *c, int kind) {
    ct_ay_tally *tally = &c->losses[kind];
    if (!tally->effects)
        *tally = (ct_ay_tally){c->song, .frame = ct_timeline_frames(&c->song->timeline)};
    if (tally->last != c->song)
        tally->effects++;
    tally->last = c->song;
}

static ct_cell cell_at(double decibels, double period, int unit) {
    if (decibels < UNHEARD_DB)
        return (ct_cell){0};
    int level = MAX(CT_PSG_LOUDEST + (int)lround(decibels / 2), 1);
    return (ct_cell){(int32_t)lround(fmax(period, 1)), level, unit, .flags = CT_SOUNDS};
}

static void convert_tone(const converter *c, ct_ay_frame frame, double decibels, ct_cell *cells) {
    bool is_sharp = frame.tone > LOWEST_TONE && frame.tone <= NEARLY_LOWEST_TONE;
    double period = is_sharp ? LOWEST_TONE : frame.tone;
    if (is_sharp && frame.tone > LOWEST_TONE * (1 + CT_PSG_NEARLY_IN_TUNE))
        lose(c, CT_AY_SHARP);
    if (frame.has_noise)
        lose(c, CT_AY_GATING);
    if (period > LOWEST_TONE)
        lose(c, frame.has_noise ? CT_AY_OCTAVES : CT_AY_PERIODIC);
    if (period > LOWEST_TONE && !frame.has_noise) {
        cells[CT_PSG_NOISE] =
            cell_at(decibels, MIN(period, LOWEST_PULSE) * c->scale / PULSE_STEPS, CT_PSG_FOLLOWS);
        return;
    }
    while (period > LOWEST_TONE)
        period /= 2;
    cells[CT_TONE0] = cell_at(decibels + (frame.has_noise ? MIXED_TONE_DB : 0), period * c->scale, 0);
}

// A tone too high to hear halves the level. Alone it is a steady level, as is a volume with tone and noise
// off, and period 1 gives such a level on Sega's chip.
static void convert_frame(const converter *c, ct_ay_frame frame, ct_cell *cells) {
    double decibels = 20 * log10(AY_LEVELS[frame.volume] / 65535.0);
    bool hears_tone = frame.has_tone && frame.tone >= HIGHEST_TONE;
    if (frame.has_tone && !hears_tone)
        decibels += HALF_DB;
    if (frame.has_noise)
        cells[CT_PSG_NOISE] = cell_at(decibels + (hears_tone ? MIXED_NOISE_DB : 0), frame.noise * c->scale,
                                      CT_PSG_WHITE | CT_PSG_FOLLOWS);
    if (hears_tone)
        convert_tone(c, frame, decibels, cells);
    else if (!frame.has_noise)
        cells[CT_TONE0] = cell_at(decibels, 1, 0);
}

// The fixed rate that is near enough to a period, or -1.
static int fixed_rate(const ct_cell *noise) {
    for (int rate = 0; noise->unit & CT_PSG_WHITE && rate < CT_PSG_FOLLOWS; rate++)
        if (fabs(log2((double)noise->pitch / (CT_PSG_HIGH_RATE_PERIOD << rate))) <= NEAR_RATE)
            return rate;
    return -1;
}

// Gives noise a fixed rate where that is near enough, since it leaves tone 2 to the music. A change of rate
// restarts the noise, so a burst of noise gets one only if all its frames agree on it.
static void use_fixed_rates(const ct_timeline *timeline) {
    int frames = ct_timeline_frames(timeline);
    for (int from = 0, to = 0; from < frames; from = MAX(to, from + 1)) {
        int rate = fixed_rate(ct_timeline_cell(timeline, from, CT_PSG_NOISE));
        for (to = from; to < frames && ct_timeline_cell(timeline, to, CT_PSG_NOISE)->unit & CT_PSG_WHITE;
             to++)
            if (fixed_rate(ct_timeline_cell(timeline, to, CT_PSG_NOISE)) != rate)
                rate = -1;
        for (int frame = from; rate >= 0 && frame < to; frame++) {
            ct_cell *noise = ct_timeline_cell(timeline, frame, CT_PSG_NOISE);
            noise->unit = CT_PSG_WHITE | rate;
            noise->pitch = 0;
        }
    }
}

static bool is_steady(ct_ay_frame frame) {
    return frame.volume && !frame.has_tone && !frame.has_noise;
}

// A steady level is heard only as a click where it changes. It is not worth a channel if it is very quiet, or
// only holds the level at which a sound has stopped.
static bool is_heard(const ct_timeline *timeline, const ct_ay_frame *frames, int frame) {
    if (!is_steady(frames[frame]))
        return frames[frame].volume;
    if (frames[frame].volume < QUIETEST_VOLUME)
        return false;
    if (!frame || frames[frame].volume != frames[frame - 1].volume)
        return true;
    return is_steady(frames[frame - 1]) && ct_timeline_cell(timeline, frame - 1, CT_TONE0)->level;
}

void ct_ay_convert(ct_song *song, const ct_ay_frame *frames, int count, ct_ay_tally losses[CT_AY_LOSSES]) {
    converter c = {song, losses, ct_psg_clock_hz(song->region) / (2.0 * CT_AY_CLOCK_HZ)};
    int loudest = 0;
    for (int frame = 0; frame < count; frame++)
        loudest = MAX(loudest, frames[frame].volume);
    for (int frame = 0, quiet_frames = 0; frame < count; frame++) {
        ct_cell cells[CT_PSG_VOICES] = {{0}};
        bool sounds = is_heard(&song->timeline, frames, frame);
        quiet_frames = sounds && frames[frame].volume < QUIETEST_VOLUME ? quiet_frames + 1 : 0;
        if (quiet_frames > (loudest < QUIETEST_VOLUME ? 0 : FADE_END_FRAMES))
            lose(&c, CT_AY_QUIET);
        if (sounds)
            convert_frame(&c, frames[frame], cells);
        ct_timeline_append(&song->timeline, cells, (ct_position){0});
    }
    use_fixed_rates(&song->timeline);
}

void ct_ay_warn(const ct_ay_tally losses[CT_AY_LOSSES], ct_diags *diags) {
    for (int kind = 0; kind < CT_AY_LOSSES; kind++) {
        int others = losses[kind].effects - 1;
        g_autofree char *more = g_strdup_printf(", and %d more effect%s", others, others > 1 ? "s" : "");
        if (losses[kind].effects)
            ct_warn_at(diags, ct_place_of(losses[kind].first, losses[kind].frame), "convert",
                       "effect \"%s\", first in frame %d%s: %s", losses[kind].first->name, losses[kind].frame,
                       others ? more : "", LOSSES[kind]);
    }
}
