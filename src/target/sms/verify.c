// Plays every track on the assembled driver, compares what the chip gets with the timeline, and counts
// T-states.
#include "emulate/z80_path.h"
#include "target/flow_walk.h"
#include "target/sms/console.h"

#include <math.h>

// What ct_update spends, its call included, before it comes to the music; and the pace of the other region.
enum { CALL_CYCLES = 17, LEAST_HEAD_CYCLES = CALL_CYCLES + 31, SKIPS_OF_256 = 44, DOUBLES_OF_256 = 53 };

// In a build with flows, a song that loops by itself still runs their countdown, which may run out in any
// frame.
enum { IDLE_FLOW_CYCLES = 130 };

// More for the music under the mixer: to tell whether each of three periods is withheld.
enum { WITHHOLDING_CYCLES = 3 * 56 };

// How far the other region's periods may be from the true ones.
static const double RETUNING_ERROR = 0.75;

typedef struct {
    int track;
    const ct_song *song;
    ct_sms_console console;
    int channels[CT_PSG_TONES]; // that each of its tones plays on
    double period_ratio;        // of the console's clock to the data's
    ct_song_costs costs;
    int *cycles; // by frame, or NULL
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

static bool is_in_tune(const run *r, int wanted, int heard) {
    if (r->period_ratio == 1)
        return MAX(wanted, 1) == MAX(heard, 1) && (wanted == heard || r->song->is_effect);
    return fabs(MIN(MAX(wanted, 1) * r->period_ratio, CT_PSG_MAX_PERIOD) - MAX(heard, 1)) <= RETUNING_ERROR;
}

// The noise may be restarted unasked only to change its register.
static bool sounds_right(const run *r, const ct_cell *wanted, const ct_cell *heard, int old_noise) {
    bool restarts = heard->flags & CT_RESTART;
    return wanted->level == heard->level && wanted->unit == heard->unit &&
           is_in_tune(r, wanted->pitch, heard->pitch) &&
           (r->period_ratio != 1 ||
            (wanted->flags & CT_RESTART ? restarts : !restarts || old_noise != heard->unit));
}

static bool compare(run *r, int frame, int old_noise) {
    ct_cell heard[CT_PSG_VOICES];
    const ct_cell *wanted = ct_timeline_cell(&r->song->timeline, frame, 0);
    ct_psg_listener_end_frame(&r->console.machine.chip, heard);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        const ct_cell *got = &heard[voice < CT_PSG_TONES ? r->channels[voice] : voice];
        int sides = wanted[voice].level ? 0x11 << voice : 0;
        if (sounds_right(r, &wanted[voice], got, old_noise) &&
            !((wanted[CT_PSG_STEREO].level ^ heard[CT_PSG_STEREO].level) & sides))
            continue;
        g_autofree char *what = g_strdup_printf(
            "gives %s level %d, pitch %d, unit %d and flags %d, not %d, %d, %d and %d",
            ct_psg_voice_name(voice), got->level, got->pitch, got->unit, got->flags, wanted[voice].level,
            wanted[voice].pitch, wanted[voice].unit, wanted[voice].flags);
        return fail(r, frame, what);
    }
    return true;
}

static bool play_slot(run *r, int frame, int slot, bool counts) {
    int old_noise = r->console.machine.chip.registers[CT_PSG_NOISE << 1], cycles = ct_sms_update(&r->console);
    if (!returned(r, cycles, frame))
        return false;
    r->costs.peak_frame = cycles > r->costs.peak_cycles ? frame : r->costs.peak_frame;
    r->costs.peak_cycles = MAX(r->costs.peak_cycles, cycles);
    if (r->cycles)
        r->cycles[slot] = MAX(r->cycles[slot], cycles);
    r->total_cycles += counts ? cycles : 0;
    r->counted_frames += counts;
    return compare(r, frame, old_noise);
}

static bool play_frame(void *context, int frame, bool counts, bool over) {
    run *r = context;
    return play_slot(r, frame, frame, counts) &&
           (!over || (ct_sms_call(&r->console, "ct_is_playing", 0, 0) > 0 && !r->console.machine.result) ||
            fail(r, frame, "plays on after the end"));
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

// Over silence, an effect's strands take the channels in their order.
static void find_channels(run *r, const ct_psg_effects *effects) {
    int voices[CT_PSG_TONES], strands = ct_psg_effect_strands(r->song, voices), rank = 0, placed = 0;
    for (; rank < strands; placed |= 1 << voices[rank++])
        r->channels[voices[rank]] = ct_psg_effect_channel(effects, rank);
    for (int voice = 0; voice < CT_PSG_TONES; voice++)
        if (!(placed >> voice & 1))
            r->channels[voice] = ct_psg_effect_channel(effects, rank++);
}

// The first update lets the mixer, which ct_init may have woken, go to sleep. Until the driver has written
// the noise's register, any value is a change.
static bool begin(run *r, const ct_sms_image *image, int track, ct_region region, ct_diags *diags) {
    *r = (run){track, ct_soundtrack_track(image->soundtrack, track),
               .channels = {CT_TONE0, CT_TONE1, CT_TONE2},
               .period_ratio = (double)ct_psg_clock_hz(region) / ct_psg_clock_hz(image->soundtrack->region),
               .diags = diags};
    if (r->song->is_effect)
        find_channels(r, &image->effects);
    ct_sms_console_init(&r->console, image, region);
    r->console.machine.chip.registers[CT_PSG_NOISE << 1] = CT_PSG_WHITE << 1;
    return returned(r, ct_sms_call(&r->console, "ct_init", 0, 0), 0) &&
           (r->period_ratio != 1 || returned(r, ct_sms_update(&r->console), 0));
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

// The mixer and the effects have no loops, so their longest path bounds them.
static bool bound(const ct_sms_image *image, ct_costs *costs, ct_diags *diags) {
    int songs = (int)image->soundtrack->songs->len, worst = 0;
    for (int track = 0, cycles = 0; track < (int)costs->tracks->len; track++) {
        ct_song_costs *own = ct_track_costs(costs, track);
        worst = track < songs ? MAX(worst, own->bound_cycles) : worst;
        ct_z80_code code = {image->cartridge.rom, CT_SMS_FIXED_BYTES, ct_sms_routine(image, "ct_music_frame"),
                            (track < songs ? own->bound_cycles : worst) - LEAST_HEAD_CYCLES +
                                WITHHOLDING_CYCLES};
        if (track <= songs && (cycles = ct_z80_longest_path(&code, ct_sms_routine(image, "ct_update"))) < 0)
            return ct_error(diags, "internal error: the mixer has a loop; please report this with the input");
        own->bound_cycles = CALL_CYCLES + cycles;
    }
    return true;
}

bool ct_sms_verify(const ct_sms_image *image, ct_costs *costs, int *const *cycles, ct_diags *diags) {
    g_array_set_size(costs->tracks, 0);
    costs->stack_bytes = 0;
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++) {
        run r;
        if (!begin(&r, image, track, image->soundtrack->region, diags))
            return false;
        r.cycles = memset(cycles[track], 0, (ct_timeline_frames(&r.song->timeline) + 1) * sizeof(int));
        if (r.song->flow ? !ct_walk_flow(&(ct_flow_player){r.song, &r, &r.console, sizeof r.console, steer,
                                                           start, play_frame})
                         : !start(&r) || !play_through(&r))
            return false;
        r.costs.mean_cycles = (int)lround((double)r.total_cycles / (double)MAX(r.counted_frames, 1));
        r.costs.bound_cycles =
            r.costs.peak_cycles +
            (ct_sms_has_flow(image) && r.song->timeline.loops && !r.song->is_effect) * IDLE_FLOW_CYCLES;
        g_array_append_val(costs->tracks, r.costs);
        costs->stack_bytes = MAX(costs->stack_bytes, r.stack_bytes);
    }
    // Under the mixer the music is one call deeper, and in a frame that is played twice everything is.
    costs->stack_bytes += 2 * (image->music.has_mixer + ct_sms_has_all_regions(image));
    return !(image->music.has_mixer || image->soundtrack->effects->len) || bound(image, costs, diags);
}

static bool play_in_other_region(run *r) {
    const ct_timeline *timeline = &r->song->timeline;
    g_autoptr(GArray) path = ct_song_path(r->song, &(ct_steering){0}, ct_timeline_frames(timeline) + 2);
    bool skips = r->period_ratio > 1, fine = start(r);
    for (int played = 0, phase = 0; fine;) {
        phase = phase % 256 + (skips ? SKIPS_OF_256 : DOUBLES_OF_256);
        played += phase < 256 ? 1 : skips ? 0 : 2;
        if (played > (int)path->len)
            break;
        fine = play_slot(r, g_array_index(path, int, played - 1), 0, false);
    }
    return fine;
}

bool ct_sms_verify_other_region(const ct_sms_image *image, ct_costs *costs, ct_diags *diags) {
    for (int track = 0; ct_sms_has_all_regions(image) && track < ct_soundtrack_tracks(image->soundtrack);
         track++) {
        run r;
        if (!begin(&r, image, track, image->soundtrack->region == CT_NTSC ? CT_PAL : CT_NTSC, diags) ||
            !play_in_other_region(&r))
            return false;
        costs->stack_bytes = MAX(costs->stack_bytes, r.stack_bytes);
    }
    return true;
}
