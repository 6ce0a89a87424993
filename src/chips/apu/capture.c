// Turns timed writes to the 2A03 into a timeline. The listener reduces each frame's writes to cells. This
// adds what takes more than one frame to know: how long a sample plays, a period that a sweep has left, and
// the frame counter's mode. It warns of whatever happens too fast for a driver that runs once a frame.
#include "chips/apu/capture.h"

#include "formats/tracks.h"
#include "song/hints.h"
#include "song/loop.h"

enum { MAX_COPIED_BYTES = (1 << 30) / CT_HASTE / CT_HASTE };
enum { FOUR_STEP, FIVE_STEP }; // the frame counter's modes, as its top bit has them
enum { DPCM_SETTINGS = 0x4F, DPCM_BASE = 0xC000 };

// The longest length counter lasts 127 frames, or 5/4 of that.
enum { RING_OUT_FRAMES = 160, SHORTEST_LOOP_FRAMES = 120 };

// A driver's writes for one frame lie within this, which is 4000 cycles. What lasts no longer is not heard.
static const double BURST_SECONDS = 0.00226;

typedef enum { TWO_SAMPLES, TWO_VALUES, MODE } loss;

static const char *const LOSSES[] = {
    [TWO_SAMPLES] = "two samples start in one frame; only the last is kept",
    [TWO_VALUES] = "a register changes twice within a frame; only the last value is kept",
    [MODE] =
        "the frame counter changes mode for a while; hardware envelopes and counters keep one speed here"};

G_STATIC_ASSERT(G_N_ELEMENTS(LOSSES) == CT_CAPTURE_LOSSES);

static int now(const ct_capture *c) {
    return ct_timeline_frames(&c->song->timeline);
}

static void warn_at(ct_capture *c, loss kind, int voice, int frame) {
    ct_warn_once(c->diags, &c->warned[kind], c->song,
                 (ct_loss){"writes", LOSSES[kind], frame, ct_apu_voice_name(voice)});
}

static ct_cell *recorded(const ct_capture *c, int frame, int voice) {
    return ct_timeline_cell(&c->song->timeline, frame, voice);
}

void ct_capture_init(ct_capture *c, ct_soundtrack *soundtrack, ct_song *song, ct_diags *diags) {
    *c = (ct_capture){
        .soundtrack = soundtrack, .song = song, .diags = diags, .clock_ratio = 1, .sample_seconds = -1};
    ct_apu_listener_init(&c->apu);
    c->apu.keeps_spent_triangle = true;
    ct_recorder_init(&c->expansions, soundtrack, song, 1);
    ct_pcm_init(&c->pcm, song);
    ct_apu_tune_equally(song);
}

void ct_capture_clear(ct_capture *c) {
    ct_recorder_clear(&c->expansions);
    ct_pcm_clear(&c->pcm);
}

bool ct_capture_may_copy(ct_capture *c, size_t bytes) {
    c->copied_bytes += (int64_t)bytes;
    return c->copied_bytes <= MAX_COPIED_BYTES;
}

// The memory may be switched before the frame ends, so the sample is copied now. One that runs past $FFFF
// goes on at $8000.
static void copy_sample(ct_capture *c) {
    if (!ct_capture_may_copy(c, c->apu.sample_bytes))
        return;
    for (int i = 0; i < c->apu.sample_bytes; i++)
        c->sample[i] = c->read(c->context, (DPCM_BASE + c->apu.sample_offset + i) | 0x8000);
}

static void start_sample(ct_capture *c) {
    if (now(c) && c->sample_seconds >= 0 && c->seconds - c->sample_seconds >= BURST_SECONDS)
        warn_at(c, TWO_SAMPLES, CT_DPCM, now(c));
    c->sample_seconds = c->apu.sample_bytes > 1 ? c->seconds : -1; // one byte is over too soon to be missed
    ct_pcm_break(&c->pcm);
    copy_sample(c);
}

// Notes a register that has held one value for long enough to be heard, and gets another in the same frame.
static void note_rewrite(ct_capture *c, int address, uint8_t value) {
    int at = address - CT_APU_BASE;
    if (at < 0 || at >= 4 * CT_APU_TONES || !now(c)) // setting the chip up may take any time
        return;
    if (ct_apu_wrote(&c->apu, at / 4, at % 4) && c->apu.registers[at] != value &&
        c->seconds - c->written_seconds[at] >= BURST_SECONDS)
        c->rewritten_voices |= 1 << at / 4;
    c->written_seconds[at] = c->seconds;
}

void ct_capture_write(ct_capture *c, int address, uint8_t value) {
    if (address >= CT_APU_BASE + CT_APU_REGISTERS) {
        ct_recorder_write(&c->expansions, address, value);
        return;
    }
    if (address == CT_APU_BASE + CT_APU_DPCM_LOAD) {
        ct_pcm_write(&c->pcm, c->seconds, value & 0x7F);
        if ((value & 0x7F) == c->output)
            return;
        c->output = value & 0x7F;
    }
    note_rewrite(c, address, value);
    bool was_running = c->apu.dpcm_running;
    ct_apu_listener_write(&c->apu, address, value);
    if (c->apu.dpcm_running && !was_running)
        start_sample(c);
}

// Enabling every channel starts a sample of one byte if none has been set up, and so at a rate of 0. Zeros
// cannot move an output of 0.
static bool is_empty_sample(const ct_capture *c, int unit) {
    return c->apu.sample_bytes == 1 && !c->sample[0] && !c->output && !unit;
}

// Completes a frame's DPCM cell, and counts down the bits of the sample that is playing. A stop or a new rate
// is an event only while one plays. The settings count as they stand when the frame ends.
static void follow_sample(ct_capture *c, ct_cell *event) {
    int unit = c->apu.registers[CT_APU_DPCM_CONTROL] & DPCM_SETTINGS;
    if (!c->is_sample_heard)
        event->flags &= ~CT_STOP;
    if (event->flags & CT_RESTART && is_empty_sample(c, unit)) {
        *event = (ct_cell){.flags = event->flags & CT_LOAD};
        c->apu.dpcm_running = false;
    }
    if (!c->apu.dpcm_running) {
        // A sample starts up to a byte late, so one that has only just ended may move a level that is loaded
        // now.
        if (c->sample_bits_left < 0 && c->sample_bits_left > -8)
            c->output = -1;
        c->sample_bits_left = 0;
        c->is_sample_heard = false;
        return;
    }
    double clock_hz = ct_apu_clock_hz(c->song->region) / c->clock_ratio;
    double frame_bits = clock_hz / ct_song_exact_hz(c->song) / ct_apu_dpcm_period(c->song->region, unit);
    // A loop goes on with whatever the registers then name, which is how a sample gets an intro.
    if (unit & CT_DPCM_LOOPS && !(event->flags & CT_RESTART) && c->sample_bits_left <= frame_bits / 2 &&
        ct_apu_listener_take_sample(&c->apu)) {
        copy_sample(c);
        event->flags |= CT_RESTART;
    }
    if (event->flags & CT_RESTART) {
        if (c->soundtrack->samples->len <= CT_MAX_SAMPLES)
            event->pitch = ct_soundtrack_add_sample(c->soundtrack, c->sample, c->apu.sample_bytes);
        c->sample_bits_left = 8 * c->apu.sample_bytes;
    } else if (unit != c->sample_unit) {
        event->flags |= CT_NEW_RATE;
    }
    if (event->flags & (CT_RESTART | CT_NEW_RATE))
        event->unit = c->sample_unit = unit;
    c->output = -1;
    c->busy_until = now(c) + 1;
    while (c->sample_bits_left <= 0)
        c->sample_bits_left += 8 * c->apu.sample_bytes;
    c->sample_bits_left -= frame_bits;
    // What is left of the last frame could still be stopped.
    c->apu.dpcm_running = c->sample_bits_left > 0 || unit & CT_DPCM_LOOPS;
    c->is_sample_heard = c->apu.dpcm_running;
}

// For a note that sounds at the period where an earlier sweep left the chip. The silent frames before it are
// marked as holding that period, so that a driver does not overwrite it. If the source has written either
// byte of the period since, the note's cell asks for that write.
static void hold_through_silence(ct_capture *c, ct_cell *cell, int voice) {
    int first = now(c);
    while (first > 0 && !recorded(c, first - 1, voice)->unit && !recorded(c, first - 1, voice)->flags)
        first--;
    if (first == 0 || first == now(c))
        return;
    for (int frame = first; frame < now(c); frame++)
        *recorded(c, frame, voice) =
            (ct_cell){recorded(c, first - 1, voice)->pitch, .unit = CT_APU_SWEEP_HELD};
    if (!(c->apu.swept >> (4 * voice + 2) & 1))
        cell->flags |= CT_RETUNE;
    if (!(c->apu.swept >> (4 * voice + 3) & 1))
        cell->flags |= CT_RESTART;
}

// The song has turned out to use the sweep to move a period's high byte without a restart. Until now every
// change of a high byte has implied a restart, so those must now be marked.
static void become_smooth(ct_capture *c) {
    ct_apu_settings_of(c->song)->smooth = true;
    for (int frame = 1; frame < now(c); frame++) {
        for (int voice = CT_PULSE1; voice <= CT_PULSE2; voice++) {
            ct_cell *cell = recorded(c, frame, voice), *before = recorded(c, frame - 1, voice);
            if (cell->flags == CT_SOUNDS && before->flags & CT_SOUNDS &&
                ct_apu_high_byte_distance(before->pitch, cell->pitch) == 1)
                cell->flags |= CT_RESTART;
        }
    }
}

// The rate from 0 to 15 whose period is nearest to `ratio` times that of `rate`.
static int nearest_rate(int (*period_of)(ct_region, int), ct_region region, int rate, double ratio) {
    int best = rate & 15;
    double wanted = period_of(region, rate) * ratio;
    for (int tried = 0; tried < 16; tried++)
        if (fabs(log(period_of(region, tried) / wanted)) < fabs(log(period_of(region, best) / wanted)))
            best = tried;
    return (rate & ~15) | best;
}

// For a log of a chip with a clock that no console has.
static void retune(const ct_capture *c, ct_cell cells[CT_APU_VOICES]) {
    for (ct_cell *cell = cells; cell <= &cells[CT_TRIANGLE]; cell++)
        if (cell->pitch >= CT_APU_MIN_PULSE_PERIOD)
            cell->pitch = CLAMP(ct_apu_nearest_period(cell->pitch, c->clock_ratio), CT_APU_MIN_PULSE_PERIOD,
                                CT_APU_MAX_PERIOD);
    ct_region region = c->song->region;
    if (cells[CT_NOISE].flags)
        cells[CT_NOISE].pitch =
            nearest_rate(ct_apu_noise_period, region, cells[CT_NOISE].pitch, c->clock_ratio);
    if (cells[CT_DPCM].flags & (CT_RESTART | CT_NEW_RATE))
        cells[CT_DPCM].unit = nearest_rate(ct_apu_dpcm_period, region, cells[CT_DPCM].unit, c->clock_ratio);
}

static void follow_voice(ct_capture *c, ct_cell *cell, int voice) {
    if (cell->unit == CT_APU_SWEEP_HELD)
        hold_through_silence(c, cell, voice);
    int flags_before = now(c) ? recorded(c, now(c) - 1, voice)->flags : 0;
    if (c->rewritten_voices >> voice & 1 && ((cell->flags | flags_before) & CT_SOUNDS))
        warn_at(c, TWO_VALUES, voice, now(c));
}

// In a frame in which the source clocks the frame counter, both of its modes have the same speed.
static void count_mode(ct_capture *c, const ct_cell cells[CT_APU_VOICES]) {
    int mode = c->apu.registers[CT_APU_FRAME_CONTROL] >> 7;
    c->shaped_frames[mode]++;
    if (cells[CT_FRAME_COUNTER].level)
        return;
    if (!c->free_frames[mode])
        c->first_free_frames[mode] = now(c);
    c->free_frames[mode]++;
}

// Whether an expansion chip does anything in a frame with these cells.
static bool expansion_is_heard(const ct_song *song, const ct_cell *cells) {
    for (int voice = CT_APU_VOICES; voice < song->timeline.voices; voice++)
        if (cells[voice].flags && ct_song_is_channel(song, voice))
            return true;
    return false;
}

void ct_capture_end_frame(ct_capture *c) {
    ct_cell cells[CT_MAX_VOICES];
    ct_recorder_end_frame(&c->expansions, cells);
    ct_apu_listener_end_frame(&c->apu, cells);
    follow_sample(c, &cells[CT_DPCM]);
    if (c->clock_ratio != 1)
        retune(c, cells);
    if (c->apu.is_smooth && !ct_apu_settings_of(c->song)->smooth)
        become_smooth(c);
    int flags = 0;
    for (int voice = 0; voice < CT_APU_TONES; voice++) {
        follow_voice(c, &cells[voice], voice);
        flags |= cells[voice].flags;
    }
    if (flags & CT_SHAPED)
        count_mode(c, cells);
    // The driver's own ending stops a sample and zeroes the output.
    bool is_heard = flags & CT_SOUNDS || (cells[CT_DPCM].flags && cells[CT_DPCM].level) ||
                    expansion_is_heard(c->song, cells);
    if (is_heard || cells[CT_DPCM].flags)
        c->busy_until = MAX(c->busy_until, now(c) + (is_heard ? 1 : 0));
    ct_pcm_end_frame(&c->pcm, &cells[CT_DPCM]);
    ct_timeline_append(&c->song->timeline, cells, (ct_position){0});
    c->sample_seconds = -1;
    c->rewritten_voices = 0;
}

// A song has one mode of the frame counter: the one in which the hardware shapes its voices for longest.
static void choose_mode(ct_capture *c) {
    const int *frames =
        c->free_frames[FOUR_STEP] || c->free_frames[FIVE_STEP] ? c->free_frames : c->shaped_frames;
    bool five_step = frames[FIVE_STEP] > frames[FOUR_STEP];
    int other = five_step ? FOUR_STEP : FIVE_STEP;
    ct_apu_settings_of(c->song)->five_step = five_step;
    if (c->free_frames[other])
        warn_at(c, MODE, CT_FRAME_COUNTER, c->first_free_frames[other]);
}

// Whether a frame, repeated for ever, ends in silence.
static bool dies_away(const ct_capture *c, int frame) {
    for (int voice = 0; voice < CT_APU_CHANNELS; voice++) {
        const ct_cell *cell = ct_timeline_cell(&c->song->timeline, frame, voice);
        bool counts = voice == CT_TRIANGLE ? cell->flags & CT_SHAPED : !(cell->level & CT_APU_HALT);
        if (cell->flags && (voice == CT_DPCM || cell->flags & CT_RESTART || !counts))
            return false;
    }
    return !c->apu.dpcm_running && !expansion_is_heard(c->song, recorded(c, frame, 0));
}

static void repeat_last(ct_timeline *timeline, int period, int frames) {
    while (frames--) {
        ct_cell cells[CT_MAX_VOICES];
        memcpy(cells, ct_timeline_cell(timeline, ct_timeline_frames(timeline) - period, 0),
               timeline->voices * sizeof *cells);
        ct_timeline_append(timeline, cells, (ct_position){0});
    }
}

// Lets the last notes run until their length counters stop them. Returns the frames that the song sounds for.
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
    ct_pcm_break(&c->pcm);
    if (!ct_pcm_finish(&c->pcm, c->soundtrack, c->diags) ||
        !ct_import_check_samples(c->soundtrack, song, c->diags) ||
        !ct_recorder_check(&c->expansions, c->diags))
        return false;
    choose_mode(c);
    if (period)
        period = ct_find_period(timeline, 2 * period);
    bool rings_out = period == 1 && !c->is_known_to_loop && dies_away(c, now(c) - 1),
         loops = period && !rings_out;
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
        ct_apu_append_ending(timeline, (ct_position){0}, !song->is_effect);
    ct_import_shrink(timeline);
    return true;
}
