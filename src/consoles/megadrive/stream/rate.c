// Chooses a song's sample rate. The DAC only takes a new sample at the steps of its own clock, its *grid*, so
// the rates that sound cleanest are a whole number of those steps. A rate that is asked for near one of them
// becomes exactly that.
#include "consoles/megadrive/image.h"

#include <math.h>

enum { USUAL_RATE_HZ = 26634, SONAR_TOP_RATE_HZ = 21700, FEWEST_GRID_STEPS = 2, MOST_GRID_STEPS = 6 };

// A rate this close to one of the DAC's grid is taken to mean it.
static const double GRID_TOLERANCE = 0.0005;

// A rate times its round, which is the same for every rate.
static double round_rate(ct_region region) {
    return (double)ct_md_clock_hz(region) / CT_MD_Z80_CLOCKS * MD_ROUND_SCALE;
}

double md_rate_of_round(int round, ct_region region) {
    return round_rate(region) / round;
}

static int grid_round(int steps) {
    return (int)lround((double)steps * CT_MD_DAC_CLOCKS / CT_MD_Z80_CLOCKS * MD_ROUND_SCALE);
}

int md_grid_rate_hz(int steps) {
    return (int)lround((double)ct_md_clock_hz(CT_NTSC) / CT_MD_DAC_CLOCKS / steps);
}

int md_named_rate_hz(const md_stream *stream) {
    for (int steps = FEWEST_GRID_STEPS; steps <= MOST_GRID_STEPS; steps++)
        if (fabs(stream->rate_hz - md_grid_rate_hz(steps)) < 1 && stream->round == grid_round(steps))
            return md_grid_rate_hz(steps);
    return (int)lround(stream->rate_hz);
}

// The grid's rates go by their NTSC names on PAL too, unless the samples were made for that very rate.
static int round_for(int rate_hz, ct_region region, bool is_resampled) {
    for (int steps = FEWEST_GRID_STEPS; steps <= MOST_GRID_STEPS; steps++) {
        double round = grid_round(steps);
        if (fabs(rate_hz * round / round_rate(region) - 1) < GRID_TOLERANCE ||
            (is_resampled && fabs(rate_hz * round / round_rate(CT_NTSC) - 1) < GRID_TOLERANCE))
            return grid_round(steps);
    }
    return (int)lround(round_rate(region) / rate_hz);
}

static int shortest_round(md_mixer mixer) {
    int steps = md_fewest_grid_steps(mixer);
    return steps == FEWEST_GRID_STEPS && !md_has_long_codes(mixer) ? MD_SHORTEST_ROUND : grid_round(steps);
}

// The samples of a .dpcm are taken to have whatever rate is given.
static const char *way_to_another_rate(const md_settings *settings, bool keeps_bytes) {
    if (!settings->verbatim || keeps_bytes)
        return "choose another --rate";
    return settings->rate_hz ? "drop --verbatim, and choose another --rate" : "drop --verbatim";
}

// Returns NULL if the driver can play at this round. The caller frees the text.
static char *check_round(int round, int rate_hz, md_mixer mixer, ct_region region) {
    if (round >= shortest_round(mixer) && round <= MD_LONGEST_ROUND)
        return NULL;
    const char *task = mixer.has_fm ? " beside FM" : "";
    if (mixer.effect_voices)
        task = " with sampled effects";
    bool is_slowed = shortest_round(mixer) > shortest_round((md_mixer){mixer.effect_voices, mixer.has_fm, 0});
    double top_hz = md_rate_of_round(shortest_round(mixer), region);
    return g_strdup_printf("the driver plays %.0f to %.0f Hz%s%s, not %d",
                           ceil(md_rate_of_round(MD_LONGEST_ROUND, region)),
                           shortest_round(mixer) == MD_SHORTEST_ROUND ? floor(top_hz) : rint(top_hz), task,
                           is_slowed ? " if a song has fewer than 4 bits" : "", rate_hz);
}

// ---- A rate for the whole soundtrack ----

// The rate of the first recording that a song plays, or 0.
static int first_file_rate_hz(const ct_soundtrack *soundtrack, const md_settings *settings) {
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, number);
        const ct_clip *clip = md_is_recorded(song) ? ct_clip_at(soundtrack, song, 0) : NULL;
        if (clip)
            return md_file_rate_hz(clip, settings);
    }
    return 0;
}

bool md_share_rate(const ct_soundtrack *soundtrack, const md_settings *settings, int rate_hz, md_mixer *mixer,
                   int *round, ct_diags *diags) {
    *round = mixer->effect_voices = 0;
    for (guint i = 0; i < soundtrack->effects->len && mixer->effect_voices < MD_MOST_EFFECT_VOICES; i++)
        mixer->effect_voices += md_is_recorded(soundtrack->effects->pdata[i]);
    if (!md_mixes(*mixer))
        return true;
    if (mixer->has_fm) // which leaves the Z80 no time for a second voice
        mixer->effect_voices = MIN(mixer->effect_voices, 1);
    if (!rate_hz && settings->verbatim)
        rate_hz = first_file_rate_hz(soundtrack, settings);
    if (!rate_hz)
        rate_hz = md_grid_rate_hz(md_fewest_grid_steps(*mixer));
    *round = round_for(rate_hz, settings->region, !settings->verbatim);
    while (mixer->effect_voices > 1 && *round < shortest_round(*mixer))
        mixer->effect_voices--;
    g_autofree char *problem = check_round(*round, rate_hz, *mixer, settings->region);
    return !problem || ct_error(diags, "%s; %s", problem, way_to_another_rate(settings, false));
}

// ---- A rate for each track ----

// Whether samples at this rate can be played as they are at the soundtrack's round, if it has one.
static bool suits_round(int rate_hz, int round, const md_settings *settings) {
    return !round || round_for(rate_hz, settings->region, !settings->verbatim) == round;
}

// Decides what can be taken as it is. Returns the rate of the track's files, or 0 after an error.
static int survey_files(md_stream *stream, int shared_round, ct_diags *diags) {
    const md_settings *settings = stream->settings;
    bool is_effect = stream->song->is_effect;
    int rate_hz = 0;
    stream->keeps_bytes = !settings->boost && !is_effect && md_code_samples(stream) == 2;
    stream->is_resampled = !settings->verbatim;
    for (int frame = 0; frame < ct_timeline_frames(&stream->song->timeline); frame++) {
        const ct_clip *clip = ct_clip_at(stream->soundtrack, stream->song, frame);
        if (!clip)
            continue;
        int own = md_file_rate_hz(clip, settings), wanted = rate_hz ? rate_hz : settings->rate_hz;
        bool suits = suits_round(own, shared_round, settings);
        if (!suits)
            wanted = (int)lround(md_rate_of_round(shared_round, settings->region));
        if (settings->verbatim && !is_effect && wanted && own != wanted)
            return md_fail(stream, frame, diags,
                           "%s is at %d Hz, and --verbatim cannot bring it to %d; drop --verbatim",
                           clip->path, own, wanted);
        stream->keeps_bytes &= clip->is_dpcm && suits;
        stream->is_resampled |= !suits;
        rate_hz = own;
    }
    stream->is_resampled &= !stream->keeps_bytes;
    return rate_hz ? rate_hz : USUAL_RATE_HZ;
}

bool md_choose_rate(md_stream *stream, int rate_hz, md_mixer mixer, int shared_round, ct_diags *diags) {
    const md_settings *settings = stream->settings;
    int file_rate_hz = survey_files(stream, shared_round, diags);
    if (!file_rate_hz)
        return false;
    if (!stream->is_resampled)
        rate_hz = file_rate_hz;
    else if (!rate_hz)
        rate_hz = settings->makes_dpcm ? CT_USUAL_DPCM_RATE_HZ : USUAL_RATE_HZ;
    stream->round = shared_round ? shared_round : round_for(rate_hz, settings->region, stream->is_resampled);
    stream->rate_hz = settings->makes_dpcm ? rate_hz : md_rate_of_round(stream->round, settings->region);
    if (settings->makes_dpcm && !settings->has_deltas && rate_hz > SONAR_TOP_RATE_HZ)
        ct_warn(diags, "rate", "this is for %d Hz, and SONAR plays up to %d; lower --rate%s", rate_hz,
                SONAR_TOP_RATE_HZ, settings->verbatim ? ", and drop --verbatim" : "");
    g_autofree char *problem = check_round(stream->round, rate_hz, mixer, settings->region);
    return settings->makes_dpcm || !problem ||
           md_fail(stream, 0, diags, "%s; %s", problem, way_to_another_rate(settings, stream->keeps_bytes));
}
