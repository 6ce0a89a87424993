// Verifies each track alone, with the shared loop. Meanwhile it fills in the timing's tables, from which
// timing.c bounds an update: each frame's T-states, and how long the player's countdowns have to run.
//
// Some builds have more to check. With PSGlib's calls, a song is also played for a given number of laps. With
// a second table of periods, a song is played again as in the other region, to see that it stays in tune.
#include "build/verify.h"

#include "consoles/sms/run/console.h"
#include "consoles/sms/run/timing.h"

#include <math.h>
#include <stdatomic.h>

// An update that has waited for a call runs below that call's return address and result.
enum { DEFERRED_STACK_BYTES = 4, CALL_STACK_BYTES = 2 };

// At a fast tempo, a tick runs below one more return address and the mask of withheld channels.
enum { EARLY_TICK_STACK_BYTES = 4 };

// The value of ct_other_region in the other region.
enum { OTHER_REGION_MASK = 0x3F };

// A tone is in tune if it is within one period, or within this share: 10 cents. A second table must keep at
// least that share of all the tones in tune.
static const double IN_TUNE_ERROR = 0.0058, LEAST_IN_TUNE = 0.99;

// Each track is checked with a copy of this.
typedef struct {
    const ct_sms_image *image;
    const ct_sms_timing *timing;
    ct_sms_console *console;
    int wait_addresses[CT_SMS_COUNTDOWNS]; // or 0 for one that is not to be noted
    int channels[CT_PSG_TONES];            // that each of the track's tones plays on
    bool tries_second_table;
    int64_t tones, tones_in_tune; // of the song that it is tried on
    atomic_bool *is_in_tune;      // every song so far, with the second table
} run;

// ---- Frames ----

static void count_tone(run *r, int wanted, int heard) {
    double period = ct_sms_retuned_period(r->image->soundtrack, wanted), error = fabs(period - MAX(heard, 1));
    r->tones++;
    if (error <= MAX(1, period * IN_TUNE_ERROR))
        r->tones_in_tune++;
    if (error > 1 + period * CT_SMS_MOST_DRIFT)
        *r->is_in_tune = false;
}

// An effect's tones move to their channels. A second table's periods are judged together, and not one by one.
static void revise(ct_verifier *v, ct_cell *wanted, const ct_cell *heard) {
    run *r = v->context;
    ct_cell tones[] = {wanted[CT_TONE0], wanted[CT_TONE1], wanted[CT_TONE2]};
    int stereo = wanted[CT_PSG_STEREO].level;
    wanted[CT_PSG_STEREO].level &= CT_PSG_BOTH_SIDES << CT_PSG_NOISE;
    for (int voice = 0; voice < CT_PSG_TONES; voice++) {
        wanted[r->channels[voice]] = tones[voice];
        wanted[CT_PSG_STEREO].level |= (stereo >> voice & CT_PSG_BOTH_SIDES) << r->channels[voice];
    }
    for (int channel = 0; r->tries_second_table && channel < CT_PSG_CHANNELS; channel++) {
        if (wanted[channel].pitch || heard[channel].pitch)
            count_tone(r, wanted[channel].pitch, heard[channel].pitch);
        wanted[channel].pitch = heard[channel].pitch;
    }
}

// A countdown that is 0 has 256 ticks to run.
static void note_waits(const run *r, ct_sms_waits *waits) {
    for (int number = 0; number < CT_SMS_COUNTDOWNS; number++) {
        int address = r->wait_addresses[number];
        int wait = address ? r->console->machine.ram[address % CT_SMS_MODELLED_RAM] : 0;
        if (address && !wait)
            wait = UINT8_MAX;
        waits->least[number] = MIN(waits->least[number], wait);
        waits->most[number] = MAX(waits->most[number], wait);
    }
}

// Has the driver take this for the other region, at a phase in which it plays exactly one tick.
static void pose_as_other_region(const run *r) {
    *ct_sms_variable(r->console, "ct_pace") = 1;
    if (!r->image->bank_bytes) {
        int periods = ct_sms_routine(r->image, "pl_other_periods");
        uint8_t *table = ct_sms_variable(r->console, "ct_table");
        table[0] = periods;
        table[1] = periods >> 8;
    }
    if (ct_sms_catches_up(r->image))
        *ct_sms_variable(r->console, "ct_other_region") = OTHER_REGION_MASK;
}

static void note_cycles(const ct_verifier *v, int slot, int cycles) {
    int *table = ((const run *)v->context)->timing->cycles->pdata[v->track];
    table[slot] = MAX(table[slot], cycles);
}

static bool has_ended(ct_verifier *v) {
    ct_call_result is_playing = ct_machine_call(v->machine, CT_CALL_IS_PLAYING, 0, 0);
    return (is_playing.cycles > 0 && !is_playing.value) ||
           ct_verify_fail(v, "the driver plays on after the end");
}

static bool check_frame(ct_verifier *v) {
    const run *r = v->context;
    if (r->tries_second_table)
        pose_as_other_region(r);
    note_waits(r, (ct_sms_waits *)r->timing->waits->pdata[v->track] + v->at.frame);
    if (!ct_verify_frame(v))
        return false;
    note_cycles(v, v->at.slot,
                ct_sms_times_ticks(r->image) ? r->console->machine.timed_cycles : v->update.cycles);
    return !v->at.is_over || has_ended(v);
}

// ---- Tracks ----

// Over silence, an effect's tones take the channels in the order that the driver has for its kind.
static void find_channels(run *r, const ct_sms_effect *effect) {
    const uint8_t *order = r->image->effects.orders[0].tones[effect->kind];
    int rank = 0, placed = 0;
    for (; rank < effect->tone_count; rank++) {
        r->channels[effect->tones[rank].voice] = order[rank];
        placed |= 1 << effect->tones[rank].voice;
    }
    for (int voice = 0; voice < CT_PSG_TONES; voice++)
        if (!(placed >> voice & 1))
            r->channels[voice] = order[rank++];
}

// The rule for a second tick may ask only a countdown that every bank's player has.
static void find_waits(run *r, const ct_sms_image *image) {
    for (int number = 0; ct_sms_needs_room(image) && number < CT_SMS_COUNTDOWNS; number++) {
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

// The first update lets the mixer, which ct_init has woken, go to sleep.
static bool power_on(ct_verifier *v) {
    const run *r = v->context;
    ct_verify_reset(v);
    if (ct_sms_times_ticks(r->image))
        r->console->machine.timed_address = ct_sms_routine(r->image, "ct_music_frame");
    return ct_verify_call(v, CT_CALL_INIT, 0, 0) && ct_verify_call(v, CT_CALL_UPDATE, 0, 0);
}

// PSGlib's calls can take any song round again, and end one that loops. Here it ends after a second lap, or
// after as many as it takes to pass the timeline's jump.
static bool play_laps(ct_verifier *v) {
    const run *r = v->context;
    ct_span whole = ct_whole_span(r->image->soundtrack, v->track);
    int first_lap = ct_psg_settings_of(v->song)->full_frames;
    int ticks = ct_sms_next_lap_end(v->song, MAX(whole.to, first_lap));
    int laps = (ticks - first_lap) / ct_sms_lap_frames(v->song);
    g_autofree char *entry = g_strdup_printf("ct_song_entry_%d", v->track);
    ct_z80_arguments arguments = {.hl = ct_sms_routine(r->image, entry), .stacked = laps + 1};
    int cycles =
        ct_sms_machine_call(&r->console->machine, ct_sms_routine(r->image, "PSGPlayLoops"), arguments);
    bool fine = ct_verify_note(v, ct_sms_result(r->console, cycles));
    ct_checked_frame at = {0};
    for (int tick = 0; fine && tick < ticks; tick++) {
        fine = ct_verify_step(v, at);
        at.slot = at.frame + 1;
        at.frame = at.slot < whole.to ? at.slot : ct_sms_span_loop(r->image, whole);
    }
    if (!fine || !ct_verify_call(v, CT_CALL_UPDATE, 0, 0))
        return false;
    note_cycles(v, at.slot, r->console->machine.timed_cycles);
    return has_ended(v);
}

static bool play_track(ct_verifier *v) {
    bool has_laps = ((const run *)v->context)->image->has_psglib && !v->song->is_effect && !v->song->flow;
    return ct_verify_track(v) && (!has_laps || play_laps(v));
}

// A tick may take longer with other periods, so this goes into the timing too; but not into the track's
// costs.
static bool try_second_table(ct_verifier *v) {
    run *r = v->context;
    ct_tally tally = v->tally;
    if (!power_on(v))
        return false;
    pose_as_other_region(r);
    r->tries_second_table = true;
    bool fine = play_track(v);
    r->tries_second_table = false;
    if ((double)r->tones_in_tune < LEAST_IN_TUNE * (double)r->tones)
        *r->is_in_tune = false;
    v->tally = tally;
    return fine;
}

static bool check_track(ct_verifier *v) {
    run own = *(const run *)v->context, *r = v->context = &own;
    r->console = (ct_sms_console *)v->machine;
    int *cycles = r->timing->cycles->pdata[v->track];
    ct_sms_waits *waits = r->timing->waits->pdata[v->track];
    for (int slot = 0; slot <= ct_timeline_frames(&v->song->timeline); slot++) {
        cycles[slot] = 0;
        waits[slot] = (ct_sms_waits){0};
        memset(waits[slot].least, UINT8_MAX, sizeof waits[slot].least);
    }
    if (v->song->is_effect)
        find_channels(r, &r->image->effects.list[v->track - r->image->song_count]);
    bool has_second_table = r->image->has_second_table && !v->song->is_effect;
    return power_on(v) && play_track(v) && (!has_second_table || try_second_table(v));
}

// The first of PSGlib's calls prepares the driver, which takes the most stack in this one.
static int first_call_stack_bytes(const ct_sms_image *image) {
    ct_sms_console console;
    ct_sms_console_init(&console, image, image->soundtrack->region);
    memset(console.machine.ram, 0, sizeof console.machine.ram);
    ct_sms_call(&console, image->song_count ? "PSGResume" : "PSGSFXStop", 0, 0);
    return console.machine.stack_bytes;
}

bool ct_sms_verify(const ct_sms_image *image, ct_costs *costs, const ct_sms_timing *timing, bool *in_tune,
                   ct_diags *diags) {
    g_autoptr(ct_machine) machine = ct_machine_new(&ct_sms_machine_kind, image, image->soundtrack);
    atomic_bool is_in_tune = true;
    run r = {image, timing, .channels = {CT_TONE0, CT_TONE1, CT_TONE2}, .is_in_tune = &is_in_tune};
    find_waits(&r, image);
    ct_verifier v = {machine,
                     diags,
                     &r,
                     .frames_after = 1,
                     .counts_loop_once = true,
                     .runs_in_parallel = true,
                     .check_track = check_track,
                     .check_frame = check_frame,
                     .revise = revise};
    costs->stack_bytes = 0;
    bool fine = ct_verify_tracks(&v, 0, ct_soundtrack_tracks(image->soundtrack), costs);
    *in_tune = is_in_tune;
    // Under the mixer the music's tick is one call deeper.
    if (image->has_mixer)
        costs->stack_bytes += CALL_STACK_BYTES;
    if (image->has_tempo)
        costs->stack_bytes += EARLY_TICK_STACK_BYTES;
    if (image->has_mixer || image->effect_count)
        costs->stack_bytes += DEFERRED_STACK_BYTES;
    if (image->has_psglib)
        costs->stack_bytes = MAX(costs->stack_bytes, first_call_stack_bytes(image));
    return fine;
}
