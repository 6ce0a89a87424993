// Plays every track alone on the assembled driver, compares what the chip gets with the timeline, and counts
// T-states.
#include "build/flow_walk.h"
#include "consoles/sms/run/console.h"
#include "consoles/sms/run/timing.h"

#include <math.h>

// An update that has waited for a call runs below that call's return address and result.
enum { DEFERRED_STACK_BYTES = 4 };

// The value of ct_abroad in the other region.
enum { ABROAD_MASK = 0x3F };

// A tone is in tune within a period or this share of it, 10 cents. A second table must keep this share of
// them so.
static const double IN_TUNE_ERROR = 0.0058, LEAST_IN_TUNE = 0.99;

typedef struct {
    int64_t tones, in_tune;
    bool drifts_too_far;
} tuning;

typedef struct {
    int track;
    const ct_song *song;
    ct_sms_console console;
    int channels[CT_PSG_TONES]; // that each of its tones plays on
    ct_song_costs costs;
    int *cycles; // by frame
    ct_sms_waits *waits;
    int wait_addresses[CT_SMS_COUNTDOWNS]; // or 0 for one that is not to be noted
    tuning *tuning;                        // only while the second table is tried
    int64_t total_cycles, counted_frames;
    int stack_bytes;
    ct_diags *diags;
} run;

static bool fail(const run *r, int frame, const char *what) {
    g_autofree char *where = ct_song_describe_frame(r->song, frame);
    return ct_error(r->diags, "internal error: %s: the driver %s; please report this with the input", where,
                    what);
}

static bool returned(run *r, int cycles, int frame) {
    r->stack_bytes = MAX(r->stack_bytes, r->console.machine.stack_bytes);
    return cycles >= 0 || fail(r, frame, r->console.machine.fault);
}

// Periods 0 and 1 are the same to the chip, and an effect may use that.
static bool is_in_tune(const run *r, int wanted, int heard) {
    if (r->tuning && (wanted || heard)) {
        double period =
            MIN(MAX(wanted, 1) * ct_sms_retuning(r->console.image->soundtrack), CT_PSG_MAX_PERIOD);
        double error = fabs(period - MAX(heard, 1));
        r->tuning->tones++;
        r->tuning->in_tune += error <= MAX(1, period * IN_TUNE_ERROR);
        r->tuning->drifts_too_far |= error > 1 + period * CT_SMS_MOST_DRIFT;
        return true;
    }
    return MAX(wanted, 1) == MAX(heard, 1) && (wanted == heard || r->song->is_effect);
}

// The noise may be restarted unasked only to change its register.
static bool sounds_right(const run *r, const ct_cell *wanted, const ct_cell *heard, int old_noise) {
    bool restarts = heard->flags & CT_RESTART;
    return wanted->level == heard->level && wanted->unit == heard->unit &&
           is_in_tune(r, wanted->pitch, heard->pitch) &&
           (wanted->flags & CT_RESTART ? restarts : !restarts || old_noise != heard->unit);
}

static bool compare(run *r, int frame, int old_noise) {
    ct_cell heard[CT_PSG_VOICES];
    const ct_cell *wanted = ct_timeline_cell(&r->song->timeline, frame, 0);
    ct_psg_listener_end_frame(&r->console.machine.chip, heard);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        int channel = voice < CT_PSG_TONES ? r->channels[voice] : voice,
            sides = wanted[voice].level ? 0x11 : 0;
        const ct_cell *got = &heard[channel];
        if (sounds_right(r, &wanted[voice], got, old_noise) &&
            !((wanted[CT_PSG_STEREO].level >> voice ^ heard[CT_PSG_STEREO].level >> channel) & sides))
            continue;
        g_autofree char *what = g_strdup_printf(
            "gives %s level %d, pitch %d, unit %d and flags %d, not %d, %d, %d and %d",
            ct_psg_voice_name(voice), got->level, got->pitch, got->unit, got->flags, wanted[voice].level,
            wanted[voice].pitch, wanted[voice].unit, wanted[voice].flags);
        return fail(r, frame, what);
    }
    return true;
}

// A countdown that is 0 has 256 ticks to run.
static void note_waits(run *r, int frame) {
    ct_sms_waits *waits = &r->waits[frame];
    for (int number = 0; number < CT_SMS_COUNTDOWNS; number++) {
        int address = r->wait_addresses[number], wait = 0;
        if (address)
            wait = r->console.machine.ram[address % CT_SMS_MODELLED_RAM];
        if (address && !wait)
            wait = UINT8_MAX;
        waits->least[number] = MIN(waits->least[number], wait);
        waits->most[number] = MAX(waits->most[number], wait);
    }
}

// Has the driver take this for the other region, at a phase in which it plays exactly one tick.
static void pose_as_other_region(run *r) {
    const ct_sms_image *image = r->console.image;
    r->console.machine.ram[ct_sms_routine(image, "ct_pace") % CT_SMS_MODELLED_RAM] = 1;
    if (!image->bank_bytes) {
        int table = ct_sms_routine(image, "ct_table"), other = ct_sms_routine(image, "pl_other_periods");
        r->console.machine.ram[table % CT_SMS_MODELLED_RAM] = other;
        r->console.machine.ram[(table + 1) % CT_SMS_MODELLED_RAM] = other >> 8;
    }
    if (ct_sms_catches_up(image))
        r->console.machine.ram[ct_sms_routine(image, "ct_abroad") % CT_SMS_MODELLED_RAM] = ABROAD_MASK;
}

// `slot` is the frame's entry of the timing.
static bool play_slot(run *r, int frame, int slot, bool counts) {
    if (r->tuning)
        pose_as_other_region(r);
    note_waits(r, frame);
    int old_noise = r->console.machine.chip.registers[CT_PSG_NOISE_REGISTER],
        cycles = ct_sms_update(&r->console);
    if (!returned(r, cycles, frame))
        return false;
    r->costs.peak_frame = cycles > r->costs.peak_cycles ? frame : r->costs.peak_frame;
    r->costs.peak_cycles = MAX(r->costs.peak_cycles, cycles);
    r->cycles[slot] =
        MAX(r->cycles[slot], r->console.image->music.has_mixer ? r->console.machine.timed_cycles : cycles);
    r->total_cycles += counts ? cycles : 0;
    r->counted_frames += counts;
    return compare(r, frame, old_noise);
}

static bool has_ended(run *r, int frame) {
    return (ct_sms_call(&r->console, "ct_is_playing", 0, 0) > 0 && !r->console.machine.result) ||
           fail(r, frame, "plays on after the end");
}

static bool play_frame(void *context, int frame, bool counts, bool over) {
    return play_slot(context, frame, frame, counts) && (!over || has_ended(context, frame));
}

static bool start(void *context) {
    run *r = context;
    int cycles = ct_sms_start_track(&r->console, r->track);
    r->costs.start_cycles = MAX(r->costs.start_cycles, cycles);
    return returned(r, cycles, 0);
}

static bool steer(void *context, int entry, int intensity, int seed) {
    run *r = context;
    int first_entry = ct_first_entry(r->console.image->soundtrack, r->track);
    return returned(r, ct_sms_call(&r->console, "ct_seed", seed, 0), 0) &&
           returned(r, ct_sms_call(&r->console, "ct_set_intensity", intensity, 0), 0) &&
           (entry == CT_NO_ENTRY ||
            returned(r, ct_sms_call(&r->console, "ct_go_to", first_entry + entry, 0), 0));
}

// Over silence, an effect's tones take the channels in their order.
static void find_channels(run *r, const ct_sms_image *image) {
    const ct_sms_effect_steps *steps =
        ct_sms_steps_of(&image->effects, r->track - (int)image->soundtrack->songs->len);
    const uint8_t *order =
        g_array_index(image->effects.orders, ct_sms_channel_order, 0).tones[ct_sms_kind_of_effect(r->song)];
    int rank = 0, placed = 0;
    for (; rank < steps->tone_count; rank++) {
        r->channels[steps->tones[rank].voice] = order[rank];
        placed |= 1 << steps->tones[rank].voice;
    }
    for (int voice = 0; voice < CT_PSG_TONES; voice++)
        if (!(placed >> voice & 1))
            r->channels[voice] = order[rank++];
}

// The rule for room may ask only a countdown that every bank's player has.
static void find_waits(run *r, const ct_sms_image *image) {
    for (int number = 0; ct_sms_music_catches_up(image) && number < CT_SMS_COUNTDOWNS; number++) {
        int lane = number % CT_PSG_CHANNELS, kind = number / CT_PSG_CHANNELS;
        bool is_in_all = true;
        for (int bank = 0; bank < (int)image->banks->len; bank++)
            is_in_all &= ct_sms_image_bank(image, bank)->countdowns[lane] >> kind & 1;
        g_autofree char *name = g_strdup_printf("ct_lane_%d", lane);
        if (is_in_all)
            r->wait_addresses[number] =
                ct_sms_routine(image, name) + (int16_t)ct_sms_routine(image, CT_SMS_COUNTDOWN_NAMES[kind]);
    }
}

// The first update lets the mixer, which ct_init has woken, go to sleep. Until the driver has written the
// noise's register, any value is a change.
static bool power_on(run *r) {
    const ct_sms_image *image = r->console.image;
    ct_sms_console_init(&r->console, image, image->soundtrack->region);
    r->console.machine.timed_address = image->music.has_mixer ? ct_sms_routine(image, "ct_music_frame") : 0;
    r->console.machine.chip.registers[CT_PSG_NOISE_REGISTER] = CT_PSG_WHITE << 1;
    return returned(r, ct_sms_call(&r->console, "ct_init", 0, 0), 0) &&
           returned(r, ct_sms_update(&r->console), 0);
}

static bool begin(run *r, const ct_sms_image *image, int track, const ct_sms_timing *timing,
                  ct_diags *diags) {
    *r = (run){track,
               ct_soundtrack_track(image->soundtrack, track),
               .console = {.image = image},
               .channels = {CT_TONE0, CT_TONE1, CT_TONE2},
               .cycles = timing->cycles->pdata[track],
               .waits = timing->waits->pdata[track],
               .diags = diags};
    for (int entry = 0; entry <= ct_timeline_frames(&r->song->timeline); entry++) {
        r->cycles[entry] = 0;
        r->waits[entry] = (ct_sms_waits){0};
        memset(r->waits[entry].least, UINT8_MAX, sizeof r->waits[entry].least);
    }
    if (r->song->is_effect)
        find_channels(r, image);
    find_waits(r, image);
    return power_on(r);
}

// The intro and the loop, the loop again, and the frame after; or the song and a frame of silence.
static bool play_through(run *r) {
    const ct_timeline *timeline = &r->song->timeline;
    int frames = ct_timeline_frames(timeline), end = frames + ct_timeline_loop_frames(timeline);
    for (int elapsed = 0; elapsed < end; elapsed++) {
        int frame = ct_timeline_frame_at(timeline, elapsed);
        if (!play_slot(r, frame, elapsed == frames ? frames : frame, elapsed < frames))
            return false;
    }
    return timeline->loops ? play_slot(r, timeline->loop_start, frames, false)
                           : play_frame(r, frames - 1, false, true);
}

// PSGlib's calls can take any song round again, and end one that loops: here after a second lap, or
// as many as it takes to pass the timeline's jump.
static bool play_laps(run *r) {
    const ct_sms_music *music = &r->console.image->music;
    ct_sms_span whole = ct_sms_whole_span(music, r->track);
    int ticks = ct_sms_next_lap_end(r->song, MAX(whole.to, ct_psg_settings_of(r->song)->full_frames)),
        frame = 0, slot = 0;
    int laps = (ticks - ct_psg_settings_of(r->song)->full_frames) / ct_sms_lap_frames(r->song);
    g_autofree char *entry = g_strdup_printf("ct_song_entry_%d", r->track);
    ct_z80_arguments arguments = {.hl = ct_sms_routine(r->console.image, entry), .stacked = laps + 1};
    bool fine = returned(
        r,
        ct_sms_machine_call(&r->console.machine, ct_sms_routine(r->console.image, "PSGPlayLoops"), arguments),
        0);
    for (int tick = 0; fine && tick < ticks; tick++) {
        fine = play_slot(r, frame, slot, false);
        slot = frame + 1;
        frame = slot < whole.to ? slot : ct_sms_span_loop(music, whole);
    }
    if (!fine || !returned(r, ct_sms_update(&r->console), frame))
        return false;
    r->cycles[slot] = MAX(r->cycles[slot], r->console.machine.timed_cycles);
    return has_ended(r, frame);
}

static bool play_track(run *r) {
    if (r->song->flow)
        return ct_walk_flow(
            &(ct_flow_player){r->song, r, &r->console, sizeof r->console, steer, start, play_frame});
    return start(r) && play_through(r) &&
           (r->song->is_effect || !r->console.image->music.repeats || play_laps(r));
}

// A tick may take longer with other periods, so these are timed too.
static bool try_second_table(run r, bool *in_tune) {
    tuning t = {0};
    r.tuning = &t;
    if (!power_on(&r))
        return false;
    pose_as_other_region(&r);
    if (!play_track(&r))
        return false;
    *in_tune &= !t.drifts_too_far && (double)t.in_tune >= LEAST_IN_TUNE * (double)t.tones;
    return true;
}

// The first of PSGlib's calls prepares the driver, which takes the most stack in this one.
static int first_call_stack_bytes(const ct_sms_image *image) {
    ct_sms_console console;
    ct_sms_console_init(&console, image, image->soundtrack->region);
    memset(console.machine.ram, 0, sizeof console.machine.ram);
    ct_sms_call(&console, image->soundtrack->songs->len ? "PSGResume" : "PSGSFXStop", 0, 0);
    return console.machine.stack_bytes;
}

bool ct_sms_verify(const ct_sms_image *image, ct_costs *costs, const ct_sms_timing *timing, bool *in_tune,
                   ct_diags *diags) {
    *in_tune = true;
    g_array_set_size(costs->tracks, 0);
    costs->stack_bytes = 0;
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++) {
        run r;
        if (!begin(&r, image, track, timing, diags) || !play_track(&r) ||
            (image->music.has_second_table && !r.song->is_effect && !try_second_table(r, in_tune)))
            return false;
        r.costs.mean_cycles = (int)lround((double)r.total_cycles / (double)MAX(r.counted_frames, 1));
        g_array_append_val(costs->tracks, r.costs);
        costs->stack_bytes = MAX(costs->stack_bytes, r.stack_bytes);
    }
    // Under the mixer the music's tick is one call deeper.
    if (image->music.has_mixer || image->soundtrack->effects->len)
        costs->stack_bytes += 2 * image->music.has_mixer + DEFERRED_STACK_BYTES;
    if (ct_sms_has_psglib(image))
        costs->stack_bytes = MAX(costs->stack_bytes, first_call_stack_bytes(image));
    return true;
}
