// A VGM has times, not frames. The frame rate is the first of a few likely ones on whose beat the bursts of
// writes fall.
#include "import/log/vgm.h"

#include "import/log/vgm_chips.h"
#include "import/tracks.h"
#include "model/nes_voices.h"
#include "model/psg_voices.h"

#include <math.h>

enum { START_STREAM = 0x93, START_STREAM_QUICKLY = 0x95 };

// Only gaps up to TELLING_SAMPLES say much about the rate.
enum { TELLING_SAMPLES = 8000, FITTING_PERCENT = 90 };

typedef struct {
    ct_chip chip;
    int64_t samples, loop_samples;
    int gaps[TELLING_SAMPLES]; // how many there are of each length, between bursts
    bool other_chips[256];     // by command
    bool any_other_chip, streams;
} survey;

bool ct_is_vgm(ct_reader in) {
    return ct_accept(&in, "Vgm ") || ct_accept(&in, "\x1F\x8B");
}

static bool writes_a_chip(int code) {
    return (code >= 0x30 && code < 0x60) || (code >= 0x80 && code < 0x90) || (code >= 0xA0 && code < 0xE0);
}

static bool writes_to(ct_chip chip, const ct_vgm_command *command) {
    if (chip == CT_2A03)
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

static bool take_survey(ct_vgm *vgm, survey *s, ct_diags *diags) {
    int64_t burst = 0, last_write = 0, loop_time = -1;
    ct_vgm_command command = {0};
    for (; command.code != CT_VGM_END; s->samples += command.wait_samples) {
        loop_time = vgm->commands.pos == vgm->loop_start ? s->samples : loop_time;
        if (!ct_vgm_next(vgm, &command, diags))
            return false;
        bool ours = writes_to(s->chip, &command);
        if (!ours && writes_a_chip(command.code))
            s->any_other_chip = s->other_chips[command.code] = true;
        s->streams |= command.code == START_STREAM || command.code == START_STREAM_QUICKLY;
        if (!ours || ct_vgm_nes_register(&command) == CT_VGM_DPCM_LOAD)
            continue;
        if (s->samples - last_write >= CT_VGM_BURST_SAMPLES / 2 &&
            s->samples - burst >= CT_VGM_BURST_SAMPLES) {
            s->gaps[s->samples - burst < TELLING_SAMPLES ? s->samples - burst : 0]++;
            burst = s->samples;
        }
        last_write = s->samples;
    }
    if (!check_length(vgm, s, command.implied, diags))
        return false;
    if (vgm->loop_start && loop_time < 0)
        return ct_error(diags, "the loop point, byte %zu, is not at a command; export the file again",
                        vgm->loop_start);
    s->loop_samples = vgm->loop_start ? s->samples - loop_time : 0;
    return true;
}

static bool fits_rate(const survey *s, int rate_hz, double tolerance) {
    double frame = (double)CT_VGM_SAMPLE_HZ / rate_hz;
    int64_t fitting = 0, all = 0;
    for (int gap = 1; gap < TELLING_SAMPLES; gap++) {
        all += s->gaps[gap];
        fitting += gap > frame / 2 && fabs(remainder(gap, frame)) <= tolerance ? s->gaps[gap] : 0;
    }
    return 100 * fitting >= FITTING_PERCENT * all;
}

// A tracker's log is exact to a sample or two. One of a running game is not, but has the console's rate.
static int choose_nes_rate(const survey *s, int stated_hz, ct_region region) {
    const int likely[] = {stated_hz, ct_region_rate_hz(region), 60, 50};
    for (size_t i = 0; i < G_N_ELEMENTS(likely); i++)
        if (likely[i] >= CT_MIN_RATE_HZ && likely[i] <= CT_MAX_RATE_HZ && fits_rate(s, likely[i], 2))
            return likely[i];
    for (int rate_hz = CT_MIN_RATE_HZ; rate_hz <= CT_VGM_SAMPLE_HZ / CT_VGM_BURST_SAMPLES; rate_hz++)
        if (fits_rate(s, rate_hz, 1))
            return rate_hz;
    return ct_region_rate_hz(region);
}

static bool is_near(double clock_hz, int console_hz) {
    return fabs(clock_hz / console_hz - 1) < CT_VGM_CLOCK_TOLERANCE;
}

static bool time_for_nes(const ct_vgm *vgm, const survey *s, ct_song *song, ct_diags *diags) {
    double clock = ct_vgm_field(vgm, CT_VGM_NES_CLOCK_AT) & CT_VGM_CLOCK_BITS;
    for (song->region = 0; song->region < CT_REGIONS; song->region++) {
        if (is_near(clock, ct_nes_clock_hz(song->region))) {
            song->rate_hz = choose_nes_rate(s, vgm->rate_hz, song->region);
            return true;
        }
    }
    return ct_error(
        diags, "the chip's clock is %.0f Hz, which no console has; export it for NTSC, PAL or Dendy", clock);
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
    song->clock_hz = is_near(clock, ct_psg_clock_hz(song->region)) ? 0 : (int)clock;
    return true;
}

static char *name_other_chips(const survey *s) {
    static const struct {
        int first, last;
        const char *name;
    } chips[] = {{0x30, 0x3F, "a second SN76489"}, {0x51, 0x51, "the YM2413 (FM)"},
                 {0x52, 0x53, "the YM2612 (FM)"},  {0x80, 0x8F, "the YM2612's samples"},
                 {0xA0, 0xA0, "the AY-3-8910"},    {0x00, 0xFF, "another chip"}};
    GString *names = g_string_new(NULL);
    bool named[G_N_ELEMENTS(chips)] = {false};
    for (int code = 0; code < (int)sizeof s->other_chips; code++) {
        int chip = 0;
        while (code < chips[chip].first || code > chips[chip].last)
            chip++;
        if (s->other_chips[code] && !named[chip])
            g_string_append_printf(names, "%s%s", names->len ? " and " : "", chips[chip].name);
        named[chip] |= s->other_chips[code];
    }
    return g_string_free(names, false);
}

static bool drop_other_chips(const survey *s, const ct_import_options *options, ct_diags *diags) {
    if (s->chip == CT_2A03)
        return ct_import_drop_expansion(0, options, diags);
    g_autofree char *names = name_other_chips(s);
    if (!options->drop_expansion)
        return ct_error(diags,
                        "the file also writes to %s, whose sound would be lost; --drop-expansion builds the "
                        "SN76489's four channels alone",
                        names);
    ct_warn(diags, "expansion", "what the file writes to %s is left out; only the SN76489 plays", names);
    return true;
}

static bool choose_chip(const ct_vgm *vgm, ct_chip *chip, ct_diags *diags) {
    *chip = ct_vgm_field(vgm, CT_VGM_NES_CLOCK_AT) & CT_VGM_CLOCK_BITS ? CT_2A03 : CT_SN76489;
    return *chip == CT_2A03 || ct_vgm_psg_clock_hz(vgm) > 0 ||
           ct_error(diags,
                    "this VGM is for neither the NES's 2A03 nor Sega's SN76489, so all of its sound would "
                    "be lost; export it for one of those");
}

// Players take a loop whose length the header gives as 0 for none, and DefleMask writes such files.
static bool has_loop(const ct_vgm *vgm, const survey *s, ct_diags *diags) {
    if (s->chip == CT_2A03 || !s->loop_samples || ct_vgm_field(vgm, CT_VGM_LOOP_SAMPLES_AT))
        return s->loop_samples;
    ct_warn(diags, "loop",
            "the header has a loop point but gives the loop no length, so the song plays once; to loop it, "
            "export it with a loop, or make it a pattern in a .tune and jump back to it");
    return false;
}

bool ct_import_vgm(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    g_auto(ct_vgm) vgm = {0};
    g_autofree survey *s = g_new0(survey, 1);
    if (!ct_vgm_open(&vgm, in, diags) ||
        !ct_import_count_bytes(options, vgm.commands.size - MIN(in.size, vgm.commands.size), diags) ||
        !choose_chip(&vgm, &s->chip, diags) || !ct_import_has_track(options, 1, diags) ||
        !take_survey(&vgm, s, diags) || (s->any_other_chip && !drop_other_chips(s, options, diags)))
        return false;
    if (s->streams)
        ct_warn(diags, "writes",
                "the file streams raw PCM, which a frame cannot hold; it is left out throughout");
    g_autofree char *name = ct_import_title_of(file);
    char *title = *vgm.track ? vgm.track : name;
    bool loops = options->as_effects ? s->loop_samples && ct_take_loop_mark(title) : has_loop(&vgm, s, diags);
    ct_song *song = ct_import_add_track(soundtrack, s->chip, options->as_effects, title, file, 1, diags);
    if (!song || !(s->chip == CT_2A03 ? time_for_nes : time_for_psg)(&vgm, s, song, diags))
        return false;
    song->engine = "a VGM's writes";
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz,
                        (ct_credits){*vgm.game ? vgm.game : title, vgm.author, NULL});
    if (s->chip == CT_2A03)
        return ct_vgm_record_nes(&vgm, soundtrack, song, loops, diags);
    ct_vgm_record_psg(&vgm, song, loops ? s->loop_samples : 0, diags);
    return true;
}
