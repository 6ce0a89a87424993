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

// The grid's rates go by their NTSC names on PAL too, unless the samples were made for that very rate.
static int round_for(int rate_hz, ct_region region, bool is_resampled) {
    for (int steps = FEWEST_GRID_STEPS; steps <= MOST_GRID_STEPS; steps++) {
        double round = (double)steps * CT_MD_DAC_CLOCKS / CT_MD_Z80_CLOCKS * MD_ROUND_SCALE;
        if (fabs(rate_hz * round / round_rate(region) - 1) < GRID_TOLERANCE ||
            (is_resampled && fabs(rate_hz * round / round_rate(CT_NTSC) - 1) < GRID_TOLERANCE))
            return (int)lround(round);
    }
    return (int)lround(round_rate(region) / rate_hz);
}

// Returns the rate of the song's files, or 0 after an error.
static int survey_files(md_stream *stream, ct_diags *diags) {
    const md_settings *settings = stream->settings;
    int rate_hz = 0;
    stream->keeps_bytes = !settings->boost;
    for (int frame = 0; frame < ct_timeline_frames(&stream->song->timeline); frame++) {
        const ct_clip *clip = ct_clip_at(stream->soundtrack, stream->song, frame);
        if (!clip)
            continue;
        int own = md_file_rate_hz(clip, settings);
        int wanted = rate_hz ? rate_hz : settings->rate_hz;
        if (settings->verbatim && wanted && own != wanted)
            return md_fail(stream, frame, diags,
                           "%s is at %d Hz, and --verbatim cannot bring it to %d; drop --verbatim",
                           clip->path, own, wanted);
        stream->keeps_bytes &= clip->is_dpcm;
        rate_hz = own;
    }
    return rate_hz ? rate_hz : USUAL_RATE_HZ;
}

// The samples of a .dpcm are taken to have whatever rate is given.
static const char *way_to_another_rate(const md_stream *stream, const md_settings *settings) {
    if (!settings->verbatim || stream->keeps_bytes)
        return "choose another --rate";
    return settings->rate_hz ? "drop --verbatim, and choose another --rate" : "drop --verbatim";
}

bool md_choose_rate(md_stream *stream, ct_diags *diags) {
    const md_settings *settings = stream->settings;
    int rate_hz = survey_files(stream, diags);
    if (!rate_hz)
        return false;
    stream->is_resampled = !settings->verbatim && !stream->keeps_bytes;
    int usual_hz = settings->makes_dpcm ? CT_USUAL_DPCM_RATE_HZ : USUAL_RATE_HZ;
    if (stream->is_resampled)
        rate_hz = settings->rate_hz ? settings->rate_hz : usual_hz;
    stream->round = round_for(rate_hz, settings->region, stream->is_resampled);
    stream->rate_hz = settings->makes_dpcm ? rate_hz : round_rate(settings->region) / stream->round;
    if (settings->makes_dpcm && !settings->has_deltas && rate_hz > SONAR_TOP_RATE_HZ)
        ct_warn(diags, "rate", "this is for %d Hz, and SONAR plays up to %d; lower --rate%s", rate_hz,
                SONAR_TOP_RATE_HZ, settings->verbatim ? ", and drop --verbatim" : "");
    return settings->makes_dpcm ||
           (stream->round >= MD_SHORTEST_ROUND && stream->round <= MD_LONGEST_ROUND) ||
           md_fail(stream, 0, diags, "the driver plays %.0f to %.0f Hz, not %d; %s",
                   ceil(round_rate(settings->region) / MD_LONGEST_ROUND),
                   floor(round_rate(settings->region) / MD_SHORTEST_ROUND), rate_hz,
                   way_to_another_rate(stream, settings));
}
