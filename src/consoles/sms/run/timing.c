// The mixer has no loops, so the longest path through it, with the music's slowest tick, bounds an update.
//
// On a 50 Hz console, music for 60 Hz takes a second tick in about one frame of five. The driver waits for a
// frame with room: one in which certain countdowns are not about to run out. The rule depends only on where
// the song is, so the pairs of ticks that it allows are known here, whatever the game does. The search takes
// the rule with the fastest worst case among those that it finds to keep the music in time.
//
// With a tempo there is no such rule, and any ticks that follow one another may share an update.
#include "consoles/sms/run/timing.h"

#include "cpu/longest_path.h"

// As in drivers/sms/regions.s: what a frame adds to the debt, and what a tick takes from it.
enum { FRAME_DEBT = 14, TICK_DEBT = 68 };

// T-states: for the game's call; for testing that a countdown outlasts one tick, or two; and roughly what a
// second tick takes besides the music.
enum { CALL_CYCLES = 17, ONE_TICK_TEST_CYCLES = 24, TWO_TICK_TEST_CYCLES = 31 };
enum { EXTRA_TICK_CYCLES = 90 };

// In a build with flows, a song that loops by itself still runs their countdown, which may run out in any
// frame.
enum { IDLE_FLOW_CYCLES = 130 };

// After an effect, the music may have to write a noise's register that it would have found unchanged.
enum { NOISE_WRITE_CYCLES = 30 };

// What the call of ct_yield_noise can add, beside one of PSGlib's effects.
enum { YIELD_NOISE_CYCLES = 153 };

// A loop is followed for three passes and this many ticks more, so that a short one shows what it comes to
// owe.
enum { SETTLING_TICKS = 600 };

// What a rule may ask of a countdown: nothing, that it outlasts the first tick, or that it outlasts both.
static const uint8_t LEAST_WAITS[] = {0, 2, 3};

void ct_sms_timing_init(ct_sms_timing *timing, const ct_soundtrack *soundtrack) {
    *timing = (ct_sms_timing){.cycles = g_ptr_array_new_with_free_func(g_free),
                              .waits = g_ptr_array_new_with_free_func(g_free)};
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        int entries = ct_timeline_frames(&ct_soundtrack_track(soundtrack, track)->timeline) + 1;
        g_ptr_array_add(timing->cycles, g_new0(int, entries));
        g_ptr_array_add(timing->waits, g_new0(ct_sms_waits, entries));
    }
}

void ct_sms_timing_clear(ct_sms_timing *timing) {
    g_ptr_array_unref(timing->cycles);
    g_ptr_array_unref(timing->waits);
}

// One song's measurements.
typedef struct {
    const ct_song *song;
    const ct_joins *joins;
    int *cycles;
    const ct_sms_waits *waits;
    int frames;
    int loop_start; // or -1
    int after_jump; // the entry that has that frame's cost after the loop's jump
    int unmeasured; // what any tick may take beyond its entry
} measured;

static measured measured_song(const ct_sms_image *image, const ct_sms_timing *timing, int track) {
    const ct_song *song = ct_soundtrack_song(image->soundtrack, track);
    ct_span whole = ct_whole_span(image->soundtrack, track);
    measured m = {song,
                  &image->joins[track],
                  timing->cycles->pdata[track],
                  timing->waits->pdata[track],
                  ct_timeline_frames(&song->timeline),
                  ct_sms_span_loop(image, whole),
                  .after_jump = whole.to};
    if (ct_sms_has_flow(image) && song->timeline.loops)
        m.unmeasured += IDLE_FLOW_CYCLES;
    if (image->has_mixer && image->songs_have_noise && ct_sms_player_writes_chip(image))
        m.unmeasured += NOISE_WRITE_CYCLES;
    if (ct_sms_routine(image, "YIELDS_NOISE"))
        m.unmeasured += YIELD_NOISE_CYCLES;
    return m;
}

static int tick_cycles(const measured *m, int frame) {
    return MAX(m->cycles[frame], frame == m->loop_start ? m->cycles[m->after_jump] : 0) + m->unmeasured;
}

static bool has_room(const uint8_t *room, const uint8_t *waits) {
    for (int number = 0; number < CT_SMS_COUNTDOWNS; number++)
        if (waits[number] < room[number])
            return false;
    return true;
}

// The test ends at the first countdown that is due. `waits` is NULL for the whole of it.
static int test_cycles(const uint8_t *room, const uint8_t *waits) {
    int cycles = 0;
    for (int number = 0; number < CT_SMS_COUNTDOWNS; number++) {
        if (room[number])
            cycles += room[number] > 2 ? TWO_TICK_TEST_CYCLES : ONE_TICK_TEST_CYCLES;
        if (waits && waits[number] < room[number])
            break;
    }
    return cycles;
}

// The slowest single tick. The bound counts the whole test for room, so what a frame skips of that is taken
// off.
static int slowest_tick(const measured *m, const uint8_t *room) {
    int most = 0, whole_test = test_cycles(room, NULL);
    for (int frame = 0; frame < m->frames; frame++)
        most = MAX(most, tick_cycles(m, frame) + test_cycles(room, m->waits[frame].most) - whole_test);
    return most;
}

// The most for two ticks in one update, of which `frame` is the second; 0 if the rule never allows that. Sets
// `first` to the other tick.
static int pair_cycles(const measured *m, const uint8_t *room, int frame, int *first) {
    int most = 0;
    for (int number = 0; number < ct_joins_count(m->joins, frame); number++) {
        int before = ct_joins_before(m->joins, frame, number);
        if (before != CT_SONG_START && has_room(room, m->waits[before].most) &&
            tick_cycles(m, before) > most) {
            most = tick_cycles(m, before);
            *first = before;
        }
    }
    return most ? most + tick_cycles(m, frame) : 0;
}

static int slowest_pair(const measured *m, const uint8_t *room) {
    int most = 0;
    for (int frame = 0; frame < m->frames; frame++)
        most = MAX(most, pair_cycles(m, room, frame, &(int){0}));
    return most;
}

// The most for `count` ticks in a row, on any way through the song.
static int slowest_run(const measured *m, int count) {
    g_autofree int *runs = g_new0(int, m->frames); // by the frame that they end with
    int most = 0;
    for (int length = 1; length <= count; length++) {
        g_autofree int *shorter = g_memdup2(runs, m->frames * sizeof *runs);
        for (int frame = 0; frame < m->frames; frame++) {
            // The joins leave out the loop that PSGlib's calls give a song that ends.
            int earlier = frame == m->loop_start ? shorter[m->after_jump - 1] : 0;
            for (int number = 0; number < ct_joins_count(m->joins, frame); number++) {
                int before = ct_joins_before(m->joins, frame, number);
                if (before != CT_SONG_START)
                    earlier = MAX(earlier, shorter[before]);
            }
            runs[frame] = earlier + tick_cycles(m, frame);
            most = MAX(most, runs[frame]);
        }
    }
    return most;
}

// Follows the driver's debt through the frames from `from` up to `to`, and then round from `loop_start`
// unless that is -1. Returns false if it comes to owe too many ticks.
static bool stays_in_time(const measured *m, const uint8_t *room, int from, int to, int loop_start) {
    int64_t ticks = to - from + (loop_start < 0 ? 0 : 2 * (int64_t)(to - loop_start) + SETTLING_TICKS);
    for (int64_t tick = 0, debt = 0; tick < ticks; tick++) {
        int64_t frame = from + tick < to ? from + tick : loop_start + (from + tick - to) % (to - loop_start);
        debt += FRAME_DEBT;
        if (debt >= (int64_t)CT_SMS_MOST_OWED_TICKS * TICK_DEBT)
            return false;
        if (debt >= TICK_DEBT && has_room(room, m->waits[frame].least)) {
            debt -= TICK_DEBT;
            tick++;
        }
    }
    return true;
}

// Any section of a flow may be played over and over.
static bool keeps_time(const measured *m, const uint8_t *room) {
    const ct_flow *flow = m->song->flow;
    for (int number = 0; flow && number < (int)flow->sections->len; number++) {
        const ct_flow_section *section = ct_flow_section_at(flow, number);
        if (!stays_in_time(m, room, section->from, section->to, section->from))
            return false;
    }
    return flow || stays_in_time(m, room, 0, m->after_jump, m->loop_start);
}

typedef struct {
    uint8_t room[CT_SMS_COUNTDOWNS];
    int cycles; // of the slowest update, but for what all rules have in common
} rule;

// Makes the rule the best if it is faster and keeps every song in time. An empty entry ends `songs`.
static bool try_rule(const measured *songs, rule r, rule *best) {
    r.cycles = 0;
    for (const measured *m = songs; m->song; m++) {
        if (!keeps_time(m, r.room))
            return false;
        int ticks = MAX(slowest_tick(m, r.room), slowest_pair(m, r.room) + EXTRA_TICK_CYCLES);
        r.cycles = MAX(r.cycles, ticks + test_cycles(r.room, NULL));
        if (r.cycles >= best->cycles)
            return false;
    }
    *best = r;
    return true;
}

// Tries every setting of the countdowns that are listed, with the others as they are in the best rule.
static bool try_settings(const measured *songs, const int *countdowns, int count, rule *best) {
    const int choices = G_N_ELEMENTS(LEAST_WAITS);
    int settings = 1;
    bool improves = false;
    for (int i = 0; i < count; i++)
        settings *= choices;
    for (int setting = 0; setting < settings; setting++) {
        rule r = *best;
        for (int i = 0, rest = setting; i < count; i++, rest /= choices)
            r.room[countdowns[i]] = LEAST_WAITS[rest % choices];
        improves |= try_rule(songs, r, best);
    }
    return improves;
}

// The notes' countdowns matter most, so all their settings are tried. Then any two change while that gains.
bool ct_sms_choose_room(ct_sms_image *image, const ct_sms_timing *timing) {
    if (!ct_sms_needs_room(image))
        return false;
    g_autofree measured *songs = g_new0(measured, image->song_count + 1);
    for (int track = 0; track < image->song_count; track++)
        songs[track] = measured_song(image, timing, track);
    rule best = {.cycles = G_MAXINT};
    try_settings(songs, (const int[]){CT_TONE0, CT_TONE1, CT_TONE2, CT_PSG_NOISE}, CT_PSG_CHANNELS, &best);
    for (bool improves = image->player != &ct_sms_by_frames; improves;) {
        improves = false;
        for (int first = 0; first < CT_SMS_COUNTDOWNS; first++)
            for (int second = MAX(first + 1, CT_PSG_CHANNELS); second < CT_SMS_COUNTDOWNS; second++)
                improves |= try_settings(songs, (const int[]){first, second}, 2, &best);
    }
    bool changes = memcmp(image->room, best.room, sizeof best.room) != 0;
    memcpy(image->room, best.room, sizeof best.room);
    return changes;
}

// The longest update if each tick of the music takes `tick_cycles`. Returns -1 if the code has a loop.
static int longest_update(const ct_sms_image *image, int tick_cycles, bool with_extra_tick) {
    ct_z80_code code = {image->cartridge.rom, CT_SMS_FIXED_BYTES, ct_sms_routine(image, "ct_music_frame"),
                        tick_cycles, with_extra_tick ? 0 : ct_sms_routine(image, "ct_extra_tick")};
    int cycles = ct_z80_longest_path(&code, ct_sms_routine(image, "ct_update"));
    return cycles < 0 ? cycles : CALL_CYCLES + cycles;
}

// Double speed takes 2.41 ticks in each frame of a 50 Hz console, if the data is for 60 Hz.
static int most_ticks_at_tempo(const ct_sms_image *image) {
    if (!image->has_tempo)
        return 1;
    return ct_sms_catches_up(image) ? 3 : 2;
}

bool ct_sms_bound(ct_sms_image *image, const ct_sms_timing *timing, ct_costs *costs, ct_diags *diags) {
    // With ticks this long, the longest path has as many as it can.
    enum { LONG_TICK = 100000 };
    int songs = image->song_count, ticks = most_ticks_at_tempo(image), overhead = 0, pair_overhead = 0;
    if (ct_sms_times_ticks(image) || !songs)
        overhead = longest_update(image, LONG_TICK, image->has_tempo) - (songs ? ticks * LONG_TICK : 0);
    if (overhead < 0)
        return ct_error(diags, "internal error: the mixer has a loop; please report this with the input");
    if (ct_sms_needs_room(image))
        pair_overhead = longest_update(image, LONG_TICK, true) - 2 * LONG_TICK;
    int worst = overhead, worst_at_own_speed = overhead;
    image->peak = 0;
    for (int track = 0; track < songs; track++) {
        measured m = measured_song(image, timing, track);
        int bound = overhead + slowest_tick(&m, image->room);
        if (pair_overhead)
            bound = MAX(bound, pair_overhead + slowest_pair(&m, image->room));
        image->peak = MAX(image->peak, bound - overhead - m.unmeasured);
        worst_at_own_speed = MAX(worst_at_own_speed, bound);
        if (image->has_tempo)
            bound = overhead + slowest_run(&m, ticks);
        ct_track_costs(costs, track)->bound_cycles = bound;
        worst = MAX(worst, bound);
    }
    for (int track = songs; track < (int)costs->tracks->len; track++)
        ct_track_costs(costs, track)->bound_cycles = worst;
    image->overhead = worst - image->peak;
    image->tempo_overhead = worst - worst_at_own_speed;
    return true;
}

void ct_sms_count_pairs(const ct_sms_image *image, const ct_sms_timing *timing) {
    for (int track = 0; ct_sms_needs_room(image) && track < image->song_count; track++) {
        measured m = measured_song(image, timing, track);
        g_autofree int *raised = g_memdup2(m.cycles, m.frames * sizeof *raised);
        for (int frame = 0, first = 0; frame < m.frames; frame++) {
            int pair = pair_cycles(&m, image->room, frame, &first);
            if (!pair)
                continue;
            raised[first] = MAX(raised[first], pair + EXTRA_TICK_CYCLES);
            raised[frame] = MAX(raised[frame], pair + EXTRA_TICK_CYCLES);
        }
        memcpy(m.cycles, raised, m.frames * sizeof *raised);
    }
}
