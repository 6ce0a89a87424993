// A VGM has times, not frames. The frame rate is the first of a few likely ones on whose beat the bursts of
// writes fall.
#include "formats/vgm/vgm.h"

#include "chips/apu/apu.h"
#include "chips/sn76489/psg.h"
#include "formats/tracks.h"
#include "formats/vgm/chips.h"
#include "formats/vgm/others.h"

#include <math.h>

// Only gaps up to TELLING_SAMPLES say much about the rate.
enum { TELLING_SAMPLES = 8000, FITTING_PERCENT = 90 };

// A clock within these is retuned to a console's.
enum { LEAST_NES_CLOCK_HZ = 800000, MOST_NES_CLOCK_HZ = 4000000 };

typedef struct {
    const ct_chip *chip;
    int64_t samples, loop_samples;
    int gaps[TELLING_SAMPLES]; // how many there are of each length, between bursts
    int64_t burst_start, last_write;
    ct_vgm_others others;
    ct_vgm_streams streams;
    int64_t lost_stream; // the time of the first that cannot be played, or -1
} survey;

bool ct_is_vgm(ct_reader in) {
    return ct_accept(&in, "Vgm ") || ct_accept(&in, "\x1F\x8B");
}

static bool writes_to(const ct_chip *chip, const ct_vgm_command *command) {
    if (chip == &ct_apu_chip)
        return ct_vgm_nes_register(command) >= 0;
    return command->code == CT_VGM_PSG_WRITE || command->code == CT_VGM_PSG_STEREO;
}

// A file without an end command is whole if it is as long as its header says.
static bool check_length(const ct_vgm *vgm, const survey *s, bool end_implied, ct_diags *diags) {
    int64_t stated = ct_vgm_field(vgm, CT_VGM_SAMPLES_AT);
    if (end_implied && s->samples + CT_VGM_SAMPLE_HZ / 50 < stated)
        return ct_error(diags,
                        "the file is cut short at byte %zu: its commands stop after %.2f of %.2f seconds; "
                        "export it again",
                        vgm->commands.pos, (double)s->samples / CT_VGM_SAMPLE_HZ,
                        (double)stated / CT_VGM_SAMPLE_HZ);
    return ct_import_check_length((double)s->samples / CT_VGM_SAMPLE_HZ, diags);
}

static void count_write(survey *s) {
    int64_t gap = s->samples - s->burst_start;
    if (s->samples - s->last_write >= CT_VGM_BURST_SAMPLES / 2 && gap >= CT_VGM_BURST_SAMPLES) {
        s->gaps[gap < TELLING_SAMPLES ? gap : 0]++;
        s->burst_start = s->samples;
    }
    s->last_write = s->samples;
}

static void survey_stream(survey *s, const ct_vgm_stream *stream) {
    if (stream->port.chip != (s->chip == &ct_apu_chip ? CT_VGM_2A03 : CT_VGM_SN76489))
        ct_vgm_others_stream(&s->others, stream->port);
    else if (s->chip != &ct_apu_chip || stream->port.reg != CT_VGM_DPCM_LOAD)
        s->lost_stream = s->lost_stream < 0 ? s->samples : s->lost_stream;
    else if (!stream->loops) // a loop may follow its sample's start at any time
        count_write(s);
}

static void survey_command(survey *s, const ct_vgm_command *command) {
    const ct_vgm_stream *started = ct_vgm_streams_obey(&s->streams, *command);
    if (started)
        survey_stream(s, started);
    else if (!writes_to(s->chip, command))
        ct_vgm_others_obey(&s->others, command);
    else if (ct_vgm_nes_register(command) != CT_VGM_DPCM_LOAD)
        count_write(s);
}

static bool take_survey(ct_vgm *vgm, survey *s, ct_diags *diags) {
    int64_t loop_time = -1;
    ct_vgm_command command = {0};
    s->lost_stream = -1;
    ct_vgm_others_init(&s->others);
    ct_vgm_streams_init(&s->streams, (ct_vgm_port){0});
    bool readable = true;
    for (; readable && command.code != CT_VGM_END; s->samples += command.wait_samples) {
        loop_time = vgm->commands.pos == vgm->loop_start ? s->samples : loop_time;
        readable = ct_vgm_next(vgm, &command, diags);
        if (readable)
            survey_command(s, &command);
    }
    ct_vgm_streams_clear(&s->streams);
    if (!readable || !check_length(vgm, s, command.implied, diags))
        return false;
    if (vgm->loop_start && loop_time < 0)
        return ct_error(diags, "the loop point, byte %zu, is not at a command; export the file again",
                        vgm->loop_start);
    s->loop_samples = vgm->loop_start ? s->samples - loop_time : 0;
    return true;
}

static bool fits_rate(const survey *s, double rate_hz, double tolerance) {
    double frame = CT_VGM_SAMPLE_HZ / rate_hz;
    int64_t fitting = 0, all = 0;
    for (int gap = 1; gap < TELLING_SAMPLES; gap++) {
        all += s->gaps[gap];
        fitting += gap > frame / 2 && fabs(remainder(gap, frame)) <= tolerance ? s->gaps[gap] : 0;
    }
    return 100 * fitting >= FITTING_PERCENT * all;
}

// The mean rate over the gaps that are about a whole number of such frames.
static double refine_rate(const survey *s, double frame) {
    double samples = 0, frames = 0;
    for (int gap = 1; gap < TELLING_SAMPLES; gap++) {
        if (fabs(remainder(gap, frame)) < frame / 20) {
            samples += (double)gap * s->gaps[gap];
            frames += round(gap / frame) * s->gaps[gap];
        }
    }
    return CT_VGM_SAMPLE_HZ * frames / samples;
}

// The commonest gap is a whole number of frames. Returns the lowest rate that fits, whole or not, or 0.
static double find_any_rate(const survey *s) {
    int commonest = 1;
    for (int gap = 1; gap < TELLING_SAMPLES; gap++)
        commonest = s->gaps[gap] > s->gaps[commonest] ? gap : commonest;
    for (int frames = 1; frames <= commonest / CT_VGM_BURST_SAMPLES; frames++) {
        double rate_hz = refine_rate(s, (double)commonest / frames);
        if (rate_hz >= CT_MIN_RATE_HZ && fits_rate(s, rate_hz, 1))
            return rate_hz;
    }
    return 0;
}

// A tracker's log is exact to a sample or two. One of a running game is not, but has the console's rate.
static double choose_nes_rate(const survey *s, int stated_hz, ct_region region) {
    const int likely[] = {stated_hz, ct_region_rate_hz(region), 60, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        if (likely[i] >= CT_MIN_RATE_HZ && likely[i] <= CT_MAX_RATE_HZ && fits_rate(s, likely[i], 2))
            return likely[i];
    double rate_hz = find_any_rate(s);
    return rate_hz > 0 ? rate_hz : ct_region_rate_hz(region);
}

static bool is_near(double clock_hz, int console_hz) {
    return fabs(clock_hz / console_hz - 1) < CT_VGM_CLOCK_TOLERANCE;
}

static bool time_for_nes(const ct_vgm *vgm, const survey *s, ct_song *song, ct_diags *diags) {
    double clock = ct_vgm_nes_clock_hz(vgm);
    if (clock < LEAST_NES_CLOCK_HZ || clock > MOST_NES_CLOCK_HZ)
        return ct_error(
            diags,
            "the chip's clock is %.0f Hz, which is far from any console's; export it for NTSC, PAL or Dendy",
            clock);
    song->region = vgm->rate_hz == 50 ? CT_PAL : CT_NTSC;
    for (ct_region region = 0; region < CT_REGIONS; region++)
        if (is_near(clock, ct_apu_clock_hz(region)))
            song->region = region;
    ct_song_set_rate(song, choose_nes_rate(s, vgm->rate_hz, song->region));
    return true;
}

// Trackers often give a 50 Hz song the NTSC clock, so the rate decides the region.
static bool time_for_psg(const ct_vgm *vgm, const survey *s, ct_song *song, ct_diags *diags) {
    double clock = ct_vgm_psg_clock_hz(vgm);
    if (clock < CT_PSG_MIN_CLOCK_HZ || clock > CT_PSG_MAX_CLOCK_HZ)
        return ct_error(diags,
                        "byte %d: the chip's clock is %.0f Hz, which no SN76489 has; export the file again",
                        CT_VGM_PSG_CLOCK_AT, clock);
    bool says_pal = vgm->rate_hz ? vgm->rate_hz % 50 == 0 : is_near(clock, ct_psg_clock_hz(CT_PAL));
    bool fits_pal = fits_rate(s, 50, 2), fits_ntsc = fits_rate(s, 60, 2);
    song->region = (fits_pal == fits_ntsc ? says_pal : fits_pal) ? CT_PAL : CT_NTSC;
    song->rate_hz = ct_region_rate_hz(song->region);
    ct_psg_of(song)->clock_hz = is_near(clock, ct_psg_clock_hz(song->region)) ? 0 : (int)clock;
    return true;
}

static bool drop_other_chips(const survey *s, const ct_import_options *options, ct_diags *diags) {
    g_autofree char *names = ct_vgm_others_names(&s->others);
    if (!options->drop_expansion)
        return ct_error(
            diags, "the file also plays %s, whose sound would be lost; --drop-expansion builds %s alone",
            names, s->chip == &ct_apu_chip ? "the 2A03's five channels" : "the SN76489's four channels");
    ct_warn(diags, "expansion", "what the file plays on %s is left out; only %s plays", names, s->chip->name);
    return true;
}

static bool choose_chip(const ct_vgm *vgm, const ct_chip **chip, ct_diags *diags) {
    *chip = ct_vgm_nes_clock_hz(vgm) > 0 ? &ct_apu_chip : &ct_psg_chip;
    return *chip == &ct_apu_chip || ct_vgm_psg_clock_hz(vgm) > 0 ||
           ct_error(diags,
                    "this VGM is for neither the NES's 2A03 nor Sega's SN76489, so all of its sound would "
                    "be lost; export it for one of those");
}

static void warn_of_stream(const survey *s, const ct_song *song, ct_diags *diags) {
    g_autofree char *where =
        ct_song_describe_frame(song, (int)(s->lost_stream * song->rate_hz / CT_VGM_SAMPLE_HZ));
    ct_warn(diags, "writes",
            "%s, and wherever else: a sample is played through a voice's volume, which a driver that "
            "runs once a frame cannot do; it is left out",
            where);
}

bool ct_import_vgm(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    g_auto(ct_vgm) vgm = {0};
    g_autofree survey *s = g_new0(survey, 1);
    if (!ct_vgm_open(&vgm, in, diags) ||
        !ct_import_count_bytes(options, vgm.commands.size - MIN(in.size, vgm.commands.size), diags) ||
        !choose_chip(&vgm, &s->chip, diags) || !ct_import_has_track(options, 1, diags) ||
        !take_survey(&vgm, s, diags) || (s->others.sounding && !drop_other_chips(s, options, diags)))
        return false;
    g_autofree char *name = ct_import_title_of(file);
    char *title = *vgm.track ? vgm.track : name;
    // The header's length of the loop is not asked for, as DefleMask leaves it 0.
    bool loops =
        s->loop_samples && (!options->as_effects || ct_take_loop_mark(title)) && !options->plays_once;
    ct_song *song = ct_import_add_track(soundtrack, s->chip, options->as_effects, title, file, 1, diags);
    if (!song || !(s->chip == &ct_apu_chip ? time_for_nes : time_for_psg)(&vgm, s, song, diags))
        return false;
    if (s->lost_stream >= 0)
        warn_of_stream(s, song, diags);
    song->engine = "a VGM's writes";
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz,
                        (ct_credits){*vgm.game ? vgm.game : title, vgm.author, NULL});
    if (s->chip == &ct_apu_chip)
        return ct_vgm_record_nes(&vgm, soundtrack, song, loops, diags);
    ct_vgm_record_psg(&vgm, song, loops ? s->loop_samples : 0, diags);
    return true;
}
