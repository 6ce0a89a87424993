// A write to the SN76489 belongs to the frame nearest its time.
#include "import/log/psg_capture.h"
#include "import/log/vgm_chips.h"

#include <math.h>

// In the header's flags for the chip.
enum { ZERO_IS_LOWEST = 1, NO_STEREO = 4, NO_DIVIDER = 8 };
enum { SEGA_NOISE_BITS = 16, SAMPLE_WRITES = 8 };

typedef enum { SAMPLES, HASTE, NOISE_PITCH, LOSS_KINDS } loss;

static const char *const LOSSES[] = {
    [SAMPLES] = "the volume is written many times in a frame, to play a sample; the sample is lost, and only "
                "each frame's last volume is kept",
    [HASTE] = "a register changes twice within a frame; only the last value is kept",
    [NOISE_PITCH] = "the file's chip has a noise register of another length than Sega's, so periodic noise "
                    "plays at another pitch here: a semitone flat, if it is TI's"};

typedef struct {
    ct_vgm *vgm;
    ct_psg_capture capture;
    ct_diags *diags;
    int frame_samples, flags;
    int64_t now;                          // in samples
    int changes[CT_PSG_REGISTERS];        // in this frame
    int64_t changed_at[CT_PSG_REGISTERS]; // the first of those
    bool warned[LOSS_KINDS];
} player;

static int chip_flags(const ct_vgm *vgm) {
    return vgm->version >= 0x151 ? (int)(ct_vgm_field(vgm, CT_VGM_PSG_NOISE_AT) >> 24) : 0;
}

double ct_vgm_psg_clock_hz(const ct_vgm *vgm) {
    return (ct_vgm_field(vgm, CT_VGM_PSG_CLOCK_AT) & CT_VGM_CLOCK_BITS) *
           (chip_flags(vgm) & NO_DIVIDER ? 8.0 : 1);
}

static int recorded(const player *p) {
    return ct_timeline_frames(&p->capture.song->timeline);
}

static void warn(player *p, loss kind, int frame, int voice) {
    ct_warn_once(p->diags, &p->warned[kind], p->capture.song,
                 (ct_loss){"writes", LOSSES[kind], frame, ct_psg_voice_name(voice)});
}

static void catch_up(player *p) {
    while (recorded(p) < (p->now + p->frame_samples / 2) / p->frame_samples) {
        ct_psg_capture_end_frame(&p->capture);
        memset(p->changes, 0, sizeof p->changes);
    }
}

static void write_byte(player *p, uint8_t value) {
    if (!ct_psg_listener_write(&p->capture.chip, value))
        return;
    int reg = p->capture.chip.latched;
    if (!p->changes[reg]++)
        p->changed_at[reg] = p->now;
    if (reg & 1 && p->changes[reg] >= SAMPLE_WRITES && p->now > p->changed_at[reg])
        warn(p, SAMPLES, recorded(p), reg / 2);
    else if (p->now - p->changed_at[reg] >= CT_VGM_BURST_SAMPLES && !p->warned[SAMPLES])
        warn(p, HASTE, recorded(p), reg / 2);
}

static void play_pass(player *p, size_t from) {
    ct_seek(&p->vgm->commands, from);
    for (ct_vgm_command command; ct_vgm_next(p->vgm, &command, p->diags) && command.code != CT_VGM_END;) {
        if (command.code == CT_VGM_PSG_WRITE)
            write_byte(p, command.operands.bytes[0]);
        if (command.code == CT_VGM_PSG_STEREO && !(p->flags & NO_STEREO))
            p->capture.chip.stereo = command.operands.bytes[0];
        p->now += command.wait_samples;
        catch_up(p);
        if (p->capture.song->is_effect && p->vgm->commands.pos == p->vgm->loop_start)
            p->capture.song->loop_mark = recorded(p); // for PSGSFXPlayLoop
    }
}

// TI's chips take period 0 for 1024, and their periodic noise has 15 steps. A song that is retuned anyway
// gets the period that makes up for those, unless tone 2 is heard too.
static void adapt_to_sega(player *p) {
    ct_song *song = p->capture.song;
    int bits = p->vgm->version >= 0x110 ? (int)(ct_vgm_field(p->vgm, CT_VGM_PSG_NOISE_AT) >> 16 & 0xFF) : 0;
    for (int frame = 0; frame < recorded(p); frame++) {
        ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0), *noise = &cells[CT_PSG_NOISE];
        for (int voice = 0; p->flags & ZERO_IS_LOWEST && voice < CT_PSG_TONES + ct_psg_follows(noise);
             voice++)
            if (cells[voice].flags && !cells[voice].pitch)
                cells[voice].pitch = CT_PSG_MAX_PERIOD;
        if (!bits || bits == SEGA_NOISE_BITS || !noise->flags || noise->unit & CT_PSG_WHITE)
            continue;
        if (song->clock_hz && ct_psg_follows(noise) && !cells[CT_TONE2].flags)
            noise->pitch = MIN(lround((double)noise->pitch * bits / SEGA_NOISE_BITS), CT_PSG_MAX_PERIOD);
        else
            warn(p, NOISE_PITCH, frame, CT_PSG_NOISE);
    }
}

void ct_vgm_record_psg(ct_vgm *vgm, ct_song *song, int64_t loop_samples, ct_diags *diags) {
    player p = {vgm, .diags = diags, .frame_samples = CT_VGM_SAMPLE_HZ / song->rate_hz,
                .flags = chip_flags(vgm)};
    ct_psg_capture_init(&p.capture, song);
    play_pass(&p, vgm->start);
    // Every pass starts at the same place within a frame, so that they are all as long.
    int period = loop_samples ? (int)MAX((loop_samples + p.frame_samples / 2) / p.frame_samples, 1) : 0;
    for (int pass = 1; period && pass < CT_PSG_CAPTURE_PASSES; pass++) {
        p.now += (int64_t)period * p.frame_samples - loop_samples;
        catch_up(&p);
        play_pass(&p, vgm->loop_start);
    }
    adapt_to_sega(&p);
    ct_psg_capture_finish(&p.capture, period);
}
