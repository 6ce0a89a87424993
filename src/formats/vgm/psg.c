// Records a VGM's writes to the SN76489. A burst of writes goes whole to one frame: the nearest, or the next
// if the burst before has taken that. Only the chip's state at the end of a frame is kept, so the states in
// between are listed too, to warn of any that would have been heard.
#include "chips/sn76489/capture.h"
#include "formats/vgm/reader.h"

// In the header's flags for the chip.
enum { ZERO_IS_LOWEST = 1, NO_STEREO = 4, NO_DIVIDER = 8 };
enum { SEGA_NOISE_BITS = 16 };

// A level that changes so often in a frame plays a sample.
enum { SAMPLE_CHANGES = 8 };

// A sound that lasts less than 4 ms is at most a click.
enum { HEARD_SAMPLES = 176 };

typedef enum { SAMPLES, SHORT_SOUND, NOISE_PITCH, LOSS_KINDS } loss;

static const char *const LOSSES[] = {
    [SAMPLES] = "the volume is written many times in a frame, to play a sample; the sample is lost, and only "
                "each frame's last volume is kept",
    [SHORT_SOUND] =
        "a sound starts and is over within one frame, so it is lost; write the song for 50 or 60 Hz",
    [NOISE_PITCH] =
        "the file's chip has a noise register of another length than Sega's, and tone 2 is not free to "
        "make up for that, so periodic noise plays at another pitch: a semitone flat, if the chip is TI's"};

// What the chip played between two writes of one frame.
typedef struct {
    ct_cell cells[CT_PSG_VOICES];
    int samples;
} passing_sound;

typedef struct {
    ct_vgm *vgm;
    ct_psg_capture capture;
    ct_diags *diags;
    int frame_samples, flags;
    int64_t now, last_write, burst_start; // in samples
    bool splits_bursts;                   // each write goes to its own nearest frame
    bool frame_has_writes;
    GArray *passing; // of passing_sound: those of this frame
    bool warned[LOSS_KINDS];
} player;

static int chip_flags(const ct_vgm *vgm) {
    return vgm->version >= 0x151 ? (int)(ct_vgm_field(vgm, CT_VGM_PSG_NOISE_AT) >> 24) : 0;
}

// The file's clock, as a chip with Sega's dividers would need it.
static double clock_hz(const ct_vgm *vgm) {
    return (ct_vgm_field(vgm, CT_VGM_PSG_CLOCK_AT) & CT_VGM_CLOCK_BITS) *
           (chip_flags(vgm) & NO_DIVIDER ? 8.0 : 1);
}

// The chip has one port, so every write counts as register 0.
static int register_of(const ct_vgm_command *command) {
    return command->code == CT_VGM_PSG_WRITE || command->code == CT_VGM_PSG_STEREO ? 0 : -1;
}

static int recorded(const player *p) {
    return ct_timeline_frames(&p->capture.song->timeline);
}

static void warn(player *p, loss kind, int frame, int voice) {
    ct_warn_once(p->diags, &p->warned[kind], p->capture.song,
                 (ct_loss){"writes", LOSSES[kind], frame, ct_psg_voice_name(voice)});
}

// Whether `kept` has the same note as `cell`, at any level.
static bool has_note_of(const ct_cell *kept, const ct_cell *cell) {
    return kept->level && kept->unit == cell->unit &&
           ABS(kept->pitch - cell->pitch) <= CT_PSG_OUT_OF_TUNE * cell->pitch;
}

// Whether a listener would miss a passing sound. A step of a fade or a vibrato, which lies between the cells
// before and after it, would not be missed.
static bool is_missed(const ct_cell *cell, const ct_cell *before, const ct_cell *after) {
    if (cell->level < MIN(before->level, after->level) || cell->level > MAX(before->level, after->level))
        return true;
    return cell->level && !has_note_of(before, cell) && !has_note_of(after, cell);
}

// Looks at the frame that has just been recorded.
static void warn_of_passing_sounds(player *p, int voice) {
    const ct_timeline *timeline = &p->capture.song->timeline;
    int frame = recorded(p) - 1;
    const ct_cell *before = frame ? ct_timeline_cell(timeline, frame - 1, voice) : &(ct_cell){0},
                  *after = ct_timeline_cell(timeline, frame, voice);
    int level = before->level, changes = 0, missed_samples = 0;
    for (guint i = 0; i < p->passing->len; i++) {
        const passing_sound *sound = &g_array_index(p->passing, passing_sound, i);
        if (sound->cells[voice].level != level)
            changes++;
        level = sound->cells[voice].level;
        if (is_missed(&sound->cells[voice], before, after))
            missed_samples += sound->samples;
    }
    if (after->level != level)
        changes++;
    if (changes >= SAMPLE_CHANGES)
        warn(p, SAMPLES, frame, voice);
    else if (missed_samples >= HEARD_SAMPLES && !p->warned[SAMPLES])
        warn(p, SHORT_SOUND, frame, voice);
}

static void record_up_to(player *p, int frame) {
    while (recorded(p) < frame) {
        ct_psg_capture_end_frame(&p->capture);
        for (int voice = 0; p->passing->len && voice < CT_PSG_CHANNELS; voice++)
            warn_of_passing_sounds(p, voice);
        g_array_set_size(p->passing, 0);
        p->frame_has_writes = false;
    }
}

static int nearest_frame(const player *p) {
    return (int)((p->now + p->frame_samples / 2) / p->frame_samples);
}

// In the log of a running game, the bursts may waver about the middle of two frames. One that comes most of a
// frame after the last is then a tick of its own, and may be up to three quarters of a frame late.
static void start_burst(player *p) {
    int most_of_a_frame = p->frame_samples * 3 / 4, next = recorded(p) + 1;
    bool is_new_tick = p->frame_has_writes && p->now - p->burst_start > most_of_a_frame;
    if (is_new_tick && (int64_t)next * p->frame_samples - p->now < most_of_a_frame)
        record_up_to(p, next);
    record_up_to(p, nearest_frame(p));
    p->burst_start = p->now;
}

static void before_write(player *p) {
    if (p->splits_bursts)
        record_up_to(p, nearest_frame(p));
    else if (p->now - p->last_write >= CT_VGM_BURST_SAMPLES / 2 ||
             p->now - p->burst_start >= p->frame_samples / 4)
        start_burst(p);
    if (p->frame_has_writes && p->now > p->last_write) {
        passing_sound sound = {.samples = (int)(p->now - p->last_write)};
        ct_psg_listener chip = p->capture.chip;
        ct_psg_listener_end_frame(&chip, sound.cells);
        g_array_append_val(p->passing, sound);
    }
    p->last_write = p->now;
    p->frame_has_writes = true;
}

static void play_pass(player *p, size_t from) {
    ct_seek(&p->vgm->commands, from);
    for (ct_vgm_command command; ct_vgm_next(p->vgm, &command, p->diags) && command.code != CT_VGM_END;) {
        if (command.code == CT_VGM_PSG_WRITE) {
            before_write(p);
            ct_psg_listener_write(&p->capture.chip, command.operands.bytes[0]);
        } else if (command.code == CT_VGM_PSG_STEREO && !(p->flags & NO_STEREO)) {
            before_write(p);
            p->capture.chip.stereo = command.operands.bytes[0];
        }
        p->now += command.wait_samples;
        if (p->capture.song->is_effect && p->vgm->commands.pos == p->vgm->loop_start)
            ct_psg_settings_of(p->capture.song)->loop_mark = nearest_frame(p); // for PSGSFXPlayLoop
    }
}

// TI's chips take period 0 for 1024, and their periodic noise has 15 steps. Such noise gets the period that
// makes up for those, unless tone 2 is heard too.
static void adapt_to_sega(player *p) {
    ct_song *song = p->capture.song;
    int bits = p->vgm->version >= 0x110 ? (int)(ct_vgm_field(p->vgm, CT_VGM_PSG_NOISE_AT) >> 16 & 0xFF) : 0;
    bool has_other_pitch = bits && bits != SEGA_NOISE_BITS;
    if (has_other_pitch)
        ct_psg_clock_periodic_noise(&song->timeline);
    for (int frame = 0; frame < recorded(p); frame++) {
        ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0), *noise = &cells[CT_PSG_NOISE];
        int periods = ct_psg_follows(noise) ? CT_PSG_CHANNELS : CT_PSG_TONES;
        for (int voice = 0; p->flags & ZERO_IS_LOWEST && voice < periods; voice++)
            if (cells[voice].flags && !cells[voice].pitch)
                cells[voice].pitch = CT_PSG_MAX_PERIOD;
        if (!has_other_pitch || !noise->flags || noise->unit & CT_PSG_WHITE)
            continue;
        if (ct_psg_follows(noise) && !cells[CT_TONE2].flags)
            noise->pitch = MIN(lround((double)noise->pitch * bits / SEGA_NOISE_BITS), CT_PSG_MAX_PERIOD);
        else
            warn(p, NOISE_PITCH, frame, CT_PSG_NOISE);
    }
}

static void play(player *p, ct_song *song, ct_vgm_passes passes) {
    g_autoptr(GArray) passing = g_array_new(false, false, sizeof(passing_sound));
    p->passing = passing;
    p->frame_samples = CT_VGM_SAMPLE_HZ / song->rate_hz;
    ct_psg_capture_init(&p->capture, song);
    play_pass(p, p->vgm->start);
    for (int pass = 1; pass < passes.count; pass++) {
        p->now += passes.shift_samples;
        play_pass(p, p->vgm->loop_start);
    }
    record_up_to(p, nearest_frame(p));
    ct_timeline_truncate(&song->timeline, nearest_frame(p));
    p->passing = NULL;
}

void ct_vgm_record_psg_beside(ct_vgm *vgm, ct_song *song, ct_vgm_passes passes, ct_diags *diags) {
    double clock = clock_hz(vgm);
    if (clock >= CT_PSG_MIN_CLOCK_HZ && clock <= CT_PSG_MAX_CLOCK_HZ &&
        !ct_vgm_is_a_consoles(clock, ct_psg_clock_hz))
        ct_psg_of(song)->clock_hz = (int)clock;
    play(&(player){vgm, .diags = diags, .flags = NO_STEREO, .splits_bursts = true}, song, passes);
}

static bool record(ct_vgm *vgm, const ct_input *input, ct_song *song, int64_t loop_samples) {
    player p = {vgm, .diags = input->diags, .flags = chip_flags(vgm)};
    // Every pass starts at the same place within a frame, so that they are all as long.
    int64_t frame = CT_VGM_SAMPLE_HZ / song->rate_hz;
    int period = loop_samples ? (int)MAX((loop_samples + frame / 2) / frame, 1) : 0;
    play(&p, song, (ct_vgm_passes){period ? CT_PSG_CAPTURE_PASSES : 1, period * frame - loop_samples});
    if (ct_psg_first_panned_frame(&song->timeline) < 0)
        ct_psg_centre(&song->timeline);
    adapt_to_sega(&p);
    ct_psg_capture_finish(&p.capture, period);
    return true;
}

// Trackers often give a 50 Hz song the NTSC clock, so the rate decides the region.
static bool choose_timing(const ct_vgm *vgm, const ct_vgm_gaps *gaps, ct_song *song, ct_diags *diags) {
    double clock = clock_hz(vgm);
    if (clock < CT_PSG_MIN_CLOCK_HZ || clock > CT_PSG_MAX_CLOCK_HZ)
        return ct_error(diags,
                        "byte %d: the chip's clock is %.0f Hz, which no SN76489 has; export the file again",
                        CT_VGM_PSG_CLOCK_AT, clock);
    bool says_pal = vgm->rate_hz ? vgm->rate_hz % 50 == 0 : ct_vgm_is_near(clock, ct_psg_clock_hz(CT_PAL));
    bool fits_pal = ct_vgm_fits_rate(gaps, 50, 2), fits_ntsc = ct_vgm_fits_rate(gaps, 60, 2);
    bool is_pal = fits_pal == fits_ntsc ? says_pal : fits_pal;
    song->region = is_pal ? CT_PAL : CT_NTSC;
    song->rate_hz = ct_region_rate_hz(song->region);
    ct_psg_of(song)->clock_hz = ct_vgm_is_near(clock, ct_psg_clock_hz(song->region)) ? 0 : (int)clock;
    return true;
}

const ct_vgm_chip ct_vgm_psg = {
    &ct_psg_chip, "the SN76489's four channels", {CT_VGM_SN76489, -1}, clock_hz, register_of, choose_timing,
    record};
