#include "import/log/capture.h"

#include "import/log/hints.h"
#include "import/tracks.h"
#include "model/loop.h"

enum { MAX_COPIED_BYTES = (1 << 30) / CT_HASTE / CT_HASTE };
enum { DPCM_CONTROL = 0x4010, DPCM_LOAD = 0x4011, STATUS = 0x4015, FRAME_COUNTER = 0x4017 };
enum { DPCM_ENABLED = 0x10, DPCM_SETTINGS = 0x4F, DPCM_BASE = 0xC000, SWEEP_DIVIDER = 0x70 };

// A driver may zero the output before it loads it. The longest length counter lasts 127 frames, or 5/4 of
// that.
enum { HARMLESS_LOADS = 2, RING_OUT_FRAMES = 160, SHORTEST_LOOP_FRAMES = 120 };

typedef enum {
    RAW_PCM,
    TWO_SAMPLES,
    RATE_CHANGE,
    SMOOTH_VIBRATO,
    SWEPT_PERIOD,
    SWEEP_RETUNED,
    HASTE,
    MODE
} loss;

static const char *const LOSSES[] = {
    [RAW_PCM] = "the output level is written many times in a frame, as for raw PCM; only each frame's last "
                "level is kept",
    [TWO_SAMPLES] = "two samples start in one frame; only the last is kept",
    [RATE_CHANGE] = "a sample's rate or loop is changed while it plays; it goes on as it began",
    [SMOOTH_VIBRATO] = "the sweep unit is used to change the period without a click; here the pulse "
                       "restarts, as in FamiTracker",
    [SWEPT_PERIOD] = "a note goes on at the pitch where a sweep left it; here it has the period last written",
    [SWEEP_RETUNED] =
        "a sweep's period is changed without a restart; a new sweep restarts here, and a running one goes on",
    [HASTE] = "a register changes twice within a frame; only the last value is kept",
    [MODE] = "the frame counter is in its other mode for a while; hardware envelopes and counters keep one "
             "speed here"};

G_STATIC_ASSERT(G_N_ELEMENTS(LOSSES) == CT_CAPTURE_LOSSES);

static int now(const ct_capture *c) {
    return ct_timeline_frames(&c->song->timeline);
}

static void warn_at(ct_capture *c, loss kind, int voice, int frame) {
    ct_warn_once(c->diags, &c->warned[kind], c->song,
                 (ct_loss){"writes", LOSSES[kind], frame, ct_nes_voice_name(voice)});
}

static void warn(ct_capture *c, loss kind, int voice) {
    warn_at(c, kind, voice, now(c));
}

void ct_capture_warn_of_haste(ct_capture *c, int address) {
    warn(c, HASTE, MIN((address - CT_APU_BASE) / 4, CT_DPCM));
}

void ct_capture_init(ct_capture *c, ct_soundtrack *soundtrack, ct_song *song, ct_diags *diags) {
    *c = (ct_capture){.soundtrack = soundtrack, .song = song, .diags = diags, .stepped_periods = {-1, -1}};
    ct_apu_listener_init(&c->apu);
    c->apu.keeps_spent_triangle = true;
    ct_nes_tune_equally(song);
}

bool ct_capture_may_copy(ct_capture *c, size_t bytes) {
    return (c->copied_bytes += (int64_t)bytes) <= MAX_COPIED_BYTES;
}

// A sample that runs past $FFFF goes on at $8000.
static void take_sample(ct_capture *c) {
    if (c->soundtrack->samples->len > CT_MAX_SAMPLES || !ct_capture_may_copy(c, c->apu.sample_bytes))
        return;
    uint8_t bytes[CT_DPCM_MAX_BYTES];
    for (int i = 0; i < c->apu.sample_bytes; i++)
        bytes[i] = c->read(c->context, (DPCM_BASE + c->apu.sample_offset + i) | 0x8000);
    c->sample = ct_soundtrack_add_sample(c->soundtrack, bytes, c->apu.sample_bytes);
}

// Some drivers step a period across a multiple of 256 by a sweep that they clock once and turn off again.
static void follow_sweep_trick(ct_capture *c, int address, uint8_t value) {
    for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++) {
        int base = 4 * voice, *stepped = &c->stepped_periods[voice];
        uint8_t *registers = &c->apu.registers[base], sweep = registers[1];
        int period = registers[2] | (registers[3] & 7) << 8, step = period >> (sweep & 7);
        if (address == FRAME_COUNTER && value & 0x80 &&
            (sweep & (CT_NES_SWEEP_ON | SWEEP_DIVIDER)) == CT_NES_SWEEP_ON &&
            ct_apu_listener_wrote(&c->apu, CT_APU_BASE + base + 1))
            *stepped = sweep & CT_NES_SWEEP_UP ? period - step - (voice == CT_PULSE1) : period + step;
        if (address == CT_APU_BASE + base + 3)
            *stepped = -1;
        if (address == CT_APU_BASE + base + 1 && !(value & CT_NES_SWEEP_ON) && *stepped >= 0 &&
            *stepped <= CT_NES_MAX_PERIOD) {
            if (c->apu.previous[voice].flags & CT_SOUNDS)
                warn(c, SMOOTH_VIBRATO, voice);
            registers[2] = *stepped & 0xFF;
            registers[3] = (registers[3] & ~7) | *stepped >> 8;
            *stepped = -1;
        }
    }
}

void ct_capture_write(ct_capture *c, int address, uint8_t value) {
    if (address == DPCM_LOAD && (value & 0x7F) == c->output)
        return;
    if (address == DPCM_LOAD && ++c->loads > HARMLESS_LOADS)
        warn(c, RAW_PCM, CT_DPCM);
    c->output = address == DPCM_LOAD ? value & 0x7F : c->output;
    bool was_running = c->apu.dpcm_running;
    follow_sweep_trick(c, address, value);
    ct_apu_listener_write(&c->apu, address, value);
    if (was_running || !c->apu.dpcm_running)
        return;
    int before = c->sample;
    take_sample(c);
    if (c->starts++ && c->sample != before)
        warn(c, TWO_SAMPLES, CT_DPCM);
}

uint8_t ct_capture_status(const ct_capture *c) {
    int status = c->apu.dpcm_running ? DPCM_ENABLED : 0;
    for (int voice = 0; voice < CT_NES_TONES; voice++)
        status |= c->apu.length_loaded[voice] << voice;
    return status;
}

// A stop is only an event while a sample plays. The settings count as they stand when the frame ends.
static void follow_sample(ct_capture *c, ct_cell *event) {
    int unit = c->apu.registers[DPCM_CONTROL - CT_APU_BASE] & DPCM_SETTINGS;
    if (c->sample_bits_left <= 0)
        event->flags &= ~CT_STOP;
    if (event->flags & CT_RESTART) {
        event->pitch = c->sample;
        event->unit = c->sample_unit = unit;
        c->sample_bits_left = 8 * c->apu.sample_bytes;
    }
    if (!c->apu.dpcm_running) {
        c->sample_bits_left = 0;
        return;
    }
    if (unit != c->sample_unit)
        warn(c, RATE_CHANGE, CT_DPCM);
    c->output = -1;
    c->busy_until = now(c) + 1;
    if (!(unit & CT_DPCM_LOOPS))
        c->sample_bits_left -= (double)ct_nes_clock_hz(c->song->region) / c->song->rate_hz /
                               ct_nes_dpcm_period(c->song->region, unit);
    // What is left of the last frame could still be stopped.
    c->apu.dpcm_running = c->sample_bits_left > 0;
    if (!c->apu.dpcm_running && c->sample_unit & CT_DPCM_LOOPS)
        event->flags = (event->flags & CT_LOAD) | CT_STOP;
}

static void keep_playable(ct_capture *c, ct_cell *cell, int voice) {
    const ct_cell *before = now(c) ? ct_timeline_cell(&c->song->timeline, now(c) - 1, voice) : &(ct_cell){0};
    if (cell->pitch & CT_PITCH_UNKNOWN)
        warn(c, SWEPT_PERIOD, voice);
    cell->pitch &= ~CT_PITCH_UNKNOWN;
    if (!cell->unit || (cell->flags & (CT_RESTART | CT_RETUNE)) == (CT_RESTART | CT_RETUNE))
        return;
    if (!(cell->flags & CT_RESTART) && (cell->unit != before->unit || cell->flags & CT_RETUNE)) {
        if (cell->flags & CT_SOUNDS)
            warn(c, SWEEP_RETUNED, voice);
        cell->flags &= ~CT_RETUNE;
    }
    if (cell->unit == before->unit)
        cell->pitch =
            cell->flags & CT_RESTART ? (cell->pitch & ~0xFF) | (before->pitch & 0xFF) : before->pitch;
}

void ct_capture_end_frame(ct_capture *c) {
    ct_cell cells[CT_NES_VOICES];
    ct_apu_listener_end_frame(&c->apu, cells);
    follow_sample(c, &cells[CT_DPCM]);
    int flags = 0, mode = c->apu.registers[FRAME_COUNTER - CT_APU_BASE] >> 7;
    for (int voice = 0; voice < CT_NES_TONES; voice++) {
        keep_playable(c, &cells[voice], voice);
        flags |= cells[voice].flags;
    }
    if (flags & CT_SHAPED && !c->mode_frames[mode]++)
        c->first_mode_frames[mode] = now(c);
    // The driver's own ending stops a sample and zeroes the output.
    if (flags & CT_SOUNDS || cells[CT_DPCM].flags)
        c->busy_until = MAX(c->busy_until, now(c) + (flags & CT_SOUNDS || cells[CT_DPCM].level));
    ct_timeline_append(&c->song->timeline, cells, (ct_position){0});
    c->loads = c->starts = 0;
    c->stepped_periods[0] = c->stepped_periods[1] = -1;
}

// Whether a frame, repeated for ever, ends in silence.
static bool dies_away(const ct_capture *c, int frame) {
    for (int voice = 0; voice < CT_NES_CHANNELS; voice++) {
        const ct_cell *cell = ct_timeline_cell(&c->song->timeline, frame, voice);
        bool counts = voice == CT_TRIANGLE ? cell->flags & CT_SHAPED : !(cell->level & CT_NES_HALT);
        if (cell->flags && (voice == CT_DPCM || cell->flags & CT_RESTART || !counts))
            return false;
    }
    return !c->apu.dpcm_running;
}

static void repeat_last(ct_timeline *timeline, int period, int frames) {
    while (frames--) {
        ct_cell cells[CT_NES_VOICES];
        memcpy(cells, ct_timeline_cell(timeline, ct_timeline_frames(timeline) - period, 0), sizeof cells);
        ct_timeline_append(timeline, cells, (ct_position){0});
    }
}

// Returns the frames that the song sounds for.
static int ring_out(ct_capture *c) {
    ct_timeline *timeline = &c->song->timeline;
    if (c->busy_until < now(c))
        return c->busy_until;
    ct_loop_recording(timeline, 1);
    repeat_last(timeline, 1, RING_OUT_FRAMES);
    return now(c);
}

bool ct_capture_finish(ct_capture *c, int period, bool may_loop) {
    ct_song *song = c->song;
    ct_timeline *timeline = &song->timeline;
    if (!ct_capture_may_copy(c, 0))
        return ct_error(c->diags, "song \"%s\" starts or loads more than %d MB of samples; export less of it",
                        song->name, MAX_COPIED_BYTES >> 20);
    if (!ct_import_check_samples(c->soundtrack, song, c->diags))
        return false;
    song->five_step = c->mode_frames[1] > c->mode_frames[0];
    if (c->mode_frames[!song->five_step])
        warn_at(c, MODE, CT_FRAME_COUNTER, c->first_mode_frames[!song->five_step]);
    period = period ? ct_find_period(timeline, 2 * period) : 0;
    bool rings_out = period == 1 && dies_away(c, now(c) - 1), loops = period && !rings_out;
    if (loops) {
        // A jump costs cycles, so a very short loop is written out a few times.
        int longer = (SHORTEST_LOOP_FRAMES + period - 1) / period * period;
        repeat_last(timeline, period, 2 * (longer - period));
        ct_guess_hints(song);
        ct_loop_recording(timeline, longer);
    } else {
        ct_timeline_truncate(timeline, rings_out ? ring_out(c) : c->busy_until);
        ct_guess_hints(song);
    }
    if (!loops || !may_loop)
        ct_nes_append_ending(timeline, (ct_position){0}, !song->is_effect);
    ct_import_shrink(timeline);
    return true;
}
