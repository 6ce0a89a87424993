// Imports a VGM, or a gzipped one. The commands are gone through twice. The first time is a *survey*, which
// checks them, and finds the song's length, the gaps that give its rate, and any other chips that sound. Then
// the chip's own recorder plays them into a timeline.
#include "chips/apu/expansion.h"
#include "formats/dropping.h"
#include "formats/vgm/reader.h"

extern const ct_vgm_chip ct_vgm_apu, ct_vgm_psg, ct_vgm_ym2612;

// The first that a file has is the one that is played; but see `take_surveys`.
static const ct_vgm_chip *const CHIPS[] = {&ct_vgm_apu, &ct_vgm_psg, &ct_vgm_ym2612, NULL};

typedef struct {
    const ct_vgm_chip *played;
    int64_t samples, loop_samples;
    ct_vgm_gaps gaps;
    ct_vgm_others others;
    int expansions;      // of the NES, that play
    int64_t lost_stream; // the time of the first stream that cannot be played, or -1
} survey;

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

static void survey_stream(survey *s, const ct_vgm_stream *stream) {
    bool is_playable = stream->port.reg == s->played->port.reg;
    if (stream->port.chip != s->played->port.chip)
        ct_vgm_others_stream(&s->others, stream->port);
    else if (!is_playable && s->lost_stream < 0)
        s->lost_stream = s->samples;
    else if (is_playable && !stream->loops) // a loop may follow its sample's start at any time
        ct_vgm_count_write(&s->gaps, s->samples);
}

// Raw PCM is written all the time, so it says nothing of the frames.
static void survey_command(survey *s, ct_vgm_streams *streams, const ct_vgm_command *command) {
    const ct_vgm_stream *started = ct_vgm_streams_obey(streams, *command);
    int reg = s->played->register_of(command);
    if (started)
        survey_stream(s, started);
    else if (reg < 0)
        ct_vgm_others_obey(&s->others, command);
    bool is_expansion = s->played == &ct_vgm_apu && ct_vgm_expansion_of(command);
    if (is_expansion || (reg >= 0 && reg != s->played->port.reg))
        ct_vgm_count_write(&s->gaps, s->samples);
}

static bool take_survey(ct_vgm *vgm, survey *s, ct_diags *diags) {
    int64_t loop_time = -1;
    ct_vgm_command command = {0};
    s->lost_stream = -1;
    g_auto(ct_vgm_streams) streams = {0};
    ct_vgm_streams_init(&streams, (ct_vgm_port){0});
    for (; command.code != CT_VGM_END; s->samples += command.wait_samples) {
        if (vgm->commands.pos == vgm->loop_start)
            loop_time = s->samples;
        if (!ct_vgm_next(vgm, &command, diags))
            return false;
        survey_command(s, &streams, &command);
    }
    if (!check_length(vgm, s, command.implied, diags))
        return false;
    if (vgm->loop_start && loop_time < 0)
        return ct_error(diags, "the loop point, byte %zu, is not at a command; export the file again",
                        vgm->loop_start);
    s->loop_samples = vgm->loop_start ? s->samples - loop_time : 0;
    return true;
}

// A Mega Drive's VGM is for the SN76489 alone, and so suits the Master System too, unless its YM2612 sounds.
static bool take_surveys(ct_vgm *vgm, survey *s, const ct_import_options *options, ct_diags *diags) {
    if (!take_survey(vgm, s, diags))
        return false;
    if (s->played == &ct_vgm_apu) {
        int chips = ct_vgm_others_take_expansions(&s->others, ct_vgm_playable_expansions(vgm, &s->others));
        s->expansions = ct_keep_expansions(chips, options, diags);
    }
    if (s->played != &ct_vgm_psg || !ct_vgm_others_have_ym2612(&s->others) ||
        ct_vgm_ym2612.clock_hz(vgm) == 0 || ct_import_drops(options, ct_vgm_ym2612.chip))
        return true;
    *s = (survey){.played = &ct_vgm_ym2612};
    ct_seek(&vgm->commands, vgm->start);
    return take_survey(vgm, s, diags);
}

static bool drop_other_chips(const survey *s, const ct_import_options *options, ct_diags *diags) {
    g_autofree char *names = ct_join_bits(CT_VGM_OTHER_NAMES, s->others.sounding, " and ");
    bool is_unlike_vrc7 = s->played == &ct_vgm_apu && s->others.needs_ym2413;
    if (!ct_import_drops(options, NULL) &&
        !(ct_import_drops(options, ct_vgm_ym2612.chip) && ct_vgm_others_are_ym2612(&s->others)))
        return ct_error(
            diags, "the file also plays %s, whose sound would be lost; --drop-expansion builds %s alone%s",
            names, s->played->channels,
            is_unlike_vrc7
                ? " (the VRC7 lacks the YM2413's built-in patches, its drums and its last three voices)"
                : "");
    ct_warn_at(diags, ct_place_of_file(diags), "expansion",
               "what the file plays on %s is left out; only %s plays", names, s->played->chip->name);
    return true;
}

static bool choose_chip(const ct_vgm *vgm, survey *s, ct_diags *diags) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const ct_vgm_chip *const *chip = CHIPS; *chip; chip++) {
        s->played = *chip;
        if ((*chip)->clock_hz(vgm) > 0)
            return true;
        g_ptr_array_add(names, (void *)(*chip)->chip->name);
    }
    g_autofree char *list = ct_join_words(names, " nor ");
    ct_error(diags,
             "this VGM is for neither %s, so all of its sound would be lost; export it for one of those",
             list);
    return false;
}

static void warn_of_stream(const survey *s, const ct_song *song, ct_diags *diags) {
    int frame = (int)(s->lost_stream * song->rate_hz / CT_VGM_SAMPLE_HZ);
    g_autofree char *where = ct_song_describe_frame(song, frame);
    ct_warn_at(diags, ct_place_of(song, frame), "writes",
               "%s, and wherever else: a sample is played through a voice's volume, which a driver that "
               "runs once a frame cannot do; it is left out",
               where);
}

static bool read_vgm(const ct_input *input) {
    const ct_import_options *options = input->options;
    ct_diags *diags = input->diags;
    g_auto(ct_vgm) vgm = {0};
    g_autofree survey *s = g_new0(survey, 1);
    // The file's own bytes have been counted, but not those that unzipping adds.
    if (!ct_vgm_open(&vgm, input->content, diags) ||
        !ct_import_count_bytes(options, vgm.commands.size - MIN(input->content.size, vgm.commands.size),
                               diags) ||
        !choose_chip(&vgm, s, diags) || !ct_import_has_track(options, 1, diags) ||
        !take_surveys(&vgm, s, options, diags) ||
        (s->others.sounding && !drop_other_chips(s, options, diags)))
        return false;
    g_autofree char *name = input->title ? g_strdup(input->title) : ct_import_title_of(input->file);
    char *title = *vgm.track && !input->title ? vgm.track : name;
    // The header's own length of the loop is ignored, as DefleMask leaves it 0.
    bool loops =
        s->loop_samples && (!options->as_effects || ct_take_loop_mark(title)) && !options->plays_once;
    ct_song *song = ct_input_add_track(input, s->played->chip, options->as_effects, title, 1);
    if (!song || !s->played->choose_timing(&vgm, &s->gaps, song, diags))
        return false;
    ct_song_add_expansions(song, s->expansions);
    if (s->lost_stream >= 0)
        warn_of_stream(s, song, diags);
    song->engine = "a VGM's writes";
    ct_soundtrack_adopt(input->soundtrack, song->region, song->rate_hz,
                        (ct_credits){*vgm.game ? vgm.game : title, vgm.author, NULL});
    return s->played->record(&vgm, input, song, loops ? s->loop_samples : 0);
}

// The second signature is gzip's.
const ct_file_format ct_vgm_format = {"a VGM", {".vgm", ".vgz"}, {"Vgm ", "\x1F\x8B"}, .read = read_vgm};
