// Random calls on random soundtracks, against a plain model of the Master System's driver. The model says
// what every channel must sound like in every frame.
#include "random_psg.h"

enum { FRAMES = 1200, SONGS = 2, EFFECTS = 7, NOBODY = -1, WEAKEST = 255 };

typedef struct {
    int effect, voice, priority, elapsed;
    bool has_noise;
} slot;

typedef struct {
    ct_sms_console console;
    const ct_sms_image *image;
    const ct_costs *costs;
    GRand *dice;
    slot slots[CT_PSG_TONES];
    int song, elapsed, cue;
    bool paused;
    int muted, volume, goal, fade_frames, fade_wait, effect_volume;
    int frame;
} match;

static int roll(const match *m, int count) {
    return g_rand_int_range(m->dice, 0, count);
}

static const ct_song *effect_of(const match *m, int effect) {
    return m->image->soundtrack->effects->pdata[effect];
}

// Whether the voice sounds at any time before this, or from it on.
static bool sounds(const ct_timeline *timeline, int voice, int frame, bool later) {
    int from = later ? (timeline->loops ? MIN(frame, timeline->loop_start) : frame) : 0;
    for (int to = later ? ct_timeline_frames(timeline) : frame + 1; from < to; from++)
        if (ct_timeline_cell(timeline, from, voice)->level)
            return true;
    return false;
}

static int frame_of(const match *m, const slot *s) {
    return ct_timeline_frame_at(&effect_of(m, s->effect)->timeline, s->elapsed);
}

static void free_if_over(const match *m, slot *s) {
    const ct_timeline *timeline = s->effect == NOBODY ? NULL : &effect_of(m, s->effect)->timeline;
    if (timeline && !sounds(timeline, s->voice, frame_of(m, s), true) &&
        !(s->has_noise && sounds(timeline, CT_PSG_NOISE, frame_of(m, s), true)))
        s->effect = NOBODY;
}

static int take_slot(match *m, slot wanted) {
    int chosen = CT_SMS_DROPPED;
    for (int rank = 0, weakest = wanted.priority; rank < CT_PSG_TONES && weakest <= WEAKEST; rank++) {
        int channel = ct_psg_effect_channel(&m->image->effects, rank);
        int priority = m->slots[channel].effect == NOBODY ? WEAKEST + 1 : m->slots[channel].priority;
        chosen = priority >= weakest ? channel : chosen;
        weakest = MAX(weakest, priority);
    }
    if (chosen != CT_SMS_DROPPED)
        m->slots[chosen] = wanted;
    return chosen;
}

static void play_effect(match *m, int effect, int priority) {
    int voices[CT_PSG_TONES], channel = CT_SMS_DROPPED;
    int strands = effect < (int)m->image->soundtrack->effects->len
                      ? ct_psg_effect_strands(effect_of(m, effect), voices)
                      : 0;
    for (int strand = 0; strand < strands; strand++)
        channel = take_slot(m, (slot){effect, voices[strand], priority, 0, strand == strands - 1});
    assert_int_equal(call_sms(&m->console, "ct_play_effect", effect, priority), channel);
}

static void stop_effect(match *m, int effect) {
    call_sms(&m->console, "ct_stop_effect", effect, 0);
    for (slot *s = m->slots; s < m->slots + CT_PSG_TONES; s++)
        s->effect = effect == UINT8_MAX || effect == s->effect ? NOBODY : s->effect;
}

static void play_song(match *m, int song) {
    call_sms(&m->console, "ct_play", song, 0);
    if (song >= (int)m->image->soundtrack->songs->len)
        return;
    m->song = song;
    m->elapsed = 0;
    m->paused = false;
}

static void alter(match *m) {
    int extras = m->image->options.extras;
    bool back = roll(m, 2);
    if (extras & CT_WITH_VOLUME) {
        m->fade_wait = m->fade_frames = roll(m, 3);
        call_sms(&m->console, "ct_fade", m->goal = back ? 15 : roll(m, 16), m->fade_frames);
        call_sms(&m->console, "ct_set_effect_volume", m->effect_volume = back ? 15 : roll(m, 16), 0);
        m->volume = m->fade_frames ? m->volume : m->goal;
    }
    if (extras & CT_WITH_MUTE)
        call_sms(&m->console, "ct_mute", m->muted = back ? 0 : roll(m, 16), 0);
}

static void make_a_call(match *m) {
    int choice = roll(m, 20);
    if (choice < 10) {
        play_effect(m, roll(m, EFFECTS + 1), (int[]){0, 10, 12, 250, 255}[roll(m, 5)]);
    } else if (choice < 13) {
        stop_effect(m, roll(m, 2) ? UINT8_MAX : roll(m, EFFECTS + 1));
    } else if (choice < 15) {
        play_song(m, roll(m, SONGS + 1));
    } else if (choice < 16 && !roll(m, 3)) {
        call_sms(&m->console, "ct_stop", 0, 0);
        m->song = NOBODY;
    } else if (choice < 19) {
        m->paused = choice == 16;
        call_sms(&m->console, m->paused ? "ct_pause" : "ct_resume", 0, 0);
    } else {
        alter(m);
    }
}

static ct_cell dimmed(ct_cell cell, int volume) {
    cell.level = ct_psg_scale_volume(cell.level, volume);
    return cell.level ? cell : (ct_cell){0};
}

static void model_music(match *m, ct_cell *wanted) {
    if (m->volume != m->goal && !--m->fade_wait) {
        m->volume += m->volume < m->goal ? 1 : -1;
        m->fade_wait = m->fade_frames;
    }
    if (m->song == NOBODY || m->paused)
        return;
    const ct_song *song = ct_soundtrack_song(m->image->soundtrack, m->song);
    int frame = ct_timeline_frame_at(&song->timeline, m->elapsed++);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++)
        wanted[voice] =
            dimmed(*ct_timeline_cell(&song->timeline, frame, voice), m->muted >> voice & 1 ? 0 : m->volume);
    wanted[CT_PSG_STEREO] = *ct_timeline_cell(&song->timeline, frame, CT_PSG_STEREO);
    for (guint i = 0; i < song->cues->len; i++)
        m->cue = g_array_index(song->cues, ct_cue, i).frame == frame
                     ? g_array_index(song->cues, ct_cue, i).value
                     : m->cue;
    m->song = song->timeline.loops || frame + 1 < ct_timeline_frames(&song->timeline) ? m->song : NOBODY;
}

// Returns a bit for each channel that it takes. `tone2` is what an effect has there, whatever their volume.
static int model_noise(const match *m, ct_cell noise, bool follows_own, ct_cell tone2, ct_cell *wanted) {
    bool takes_clock = ct_psg_follows(&noise) && !follows_own && !tone2.level;
    if (ct_psg_follows(&noise) && !follows_own && tone2.level)
        noise =
            (ct_cell){0, noise.level, (noise.unit & CT_PSG_WHITE) + (noise.pitch >= 23) + (noise.pitch >= 46),
                      .flags = noise.flags};
    wanted[CT_PSG_NOISE] = dimmed(noise, m->effect_volume);
    wanted[CT_TONE2] = takes_clock ? (ct_cell){0} : wanted[CT_TONE2];
    return 1 << CT_PSG_NOISE | takes_clock << CT_TONE2;
}

// Returns true if the noise's pitch is left to chance, as for an effect of three tones that is not on its own
// channels.
static bool model_effects(match *m, ct_cell *wanted) {
    int held = 0, strongest = WEAKEST;
    ct_cell noise = {0}, tone = {0};
    bool follows_own = false;
    for (int channel = 0; channel < CT_PSG_TONES; channel++) {
        slot *s = &m->slots[channel];
        tone = (ct_cell){0};
        if (s->effect == NOBODY)
            continue;
        const ct_timeline *timeline = &effect_of(m, s->effect)->timeline;
        const ct_cell *cells = ct_timeline_cell(timeline, frame_of(m, s), 0);
        int loop_end = timeline->loops && frame_of(m, s) >= timeline->loop_start
                           ? ct_timeline_frames(timeline) - 1
                           : frame_of(m, s);
        tone = cells[s->voice];
        if (sounds(timeline, s->voice, loop_end, false) && sounds(timeline, s->voice, frame_of(m, s), true)) {
            held |= 1 << channel;
            wanted[channel] = dimmed(tone, m->effect_volume);
        }
        s->priority = MIN(s->priority + 1, WEAKEST);
        if (s->has_noise && cells[CT_PSG_NOISE].level && s->priority <= strongest) {
            strongest = s->priority;
            noise = cells[CT_PSG_NOISE];
            follows_own = tone.level && ct_psg_effect_strands(effect_of(m, s->effect),
                                                              (int[CT_PSG_TONES]){0}) == CT_PSG_TONES;
        }
        s->elapsed++;
        free_if_over(m, s);
    }
    if (noise.level)
        held |= model_noise(m, noise, follows_own, tone, wanted);
    else if (held >> CT_TONE2 && ct_psg_follows(&wanted[CT_PSG_NOISE]))
        wanted[CT_PSG_NOISE] = (ct_cell){0};
    wanted[CT_PSG_STEREO].level &= ~(held * 0x11);
    return follows_own;
}

static void play_frame(match *m) {
    ct_cell wanted[CT_PSG_VOICES] = {{0}}, heard[CT_PSG_VOICES];
    int old_noise = m->console.machine.chip.registers[CT_PSG_NOISE << 1];
    model_music(m, wanted);
    bool any_clock = model_effects(m, wanted);
    assert_in_range(hear_sms(&m->console, heard), 1, ct_worst_cycles(m->costs));
    assert_in_range(m->console.machine.stack_bytes, 2, m->costs->stack_bytes);
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        ct_cell want = wanted[voice], got = heard[voice];
        bool restarts = got.flags & CT_RESTART,
             panned = (wanted[CT_PSG_STEREO].level ^ heard[CT_PSG_STEREO].level) & 0x11 << voice;
        if (want.level != got.level || want.unit != got.unit ||
            (want.pitch != got.pitch && !(any_clock && voice == CT_PSG_NOISE)) ||
            (want.flags & CT_RESTART ? !restarts : restarts && old_noise == got.unit) ||
            (want.level && panned))
            fail_msg("frame %d, %s: level %d, pitch %d, unit %d, flags %d; the model has %d, %d, %d, %d",
                     m->frame, ct_psg_voice_name(voice), got.level, got.pitch, got.unit, got.flags,
                     want.level, want.pitch, want.unit, want.flags);
    }
    assert_int_equal(call_sms(&m->console, "ct_is_playing", 0, 0), m->song != NOBODY);
    if (m->image->options.extras & CT_WITH_CUES && !roll(m, 4)) {
        assert_int_equal(call_sms(&m->console, "ct_take_cue", 0, 0), m->cue);
        m->cue = 0;
    }
}

static void play_match(guint32 seed) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    match m = {.dice = dice, .song = NOBODY, .volume = 15, .goal = 15, .effect_volume = 15};
    g_auto(ct_soundtrack) soundtrack;
    bool stereo = !roll(&m, 3);
    random_psg(&soundtrack, seed,
               (psg_shape){seed % 6 == 1 ? 0 : SONGS, seed % 6 == 2 ? 0 : EFFECTS, 400, stereo, false});
    const ct_target *target = stereo ? &ct_gg_target : &ct_sms_target;
    ct_build build;
    build_on(target, &build, &soundtrack,
             (ct_build_options){.output = CT_OUTPUT_AUDIO,
                                roll(&m, 3),
                                .extras = roll(&m, 2) ? roll(&m, 8) : 0,
                                .bank_bytes = roll(&m, 4) ? 0 : CT_MIN_BANK_BYTES});
    m.image = build.program;
    m.costs = &build.costs;
    for (slot *s = m.slots; s < m.slots + CT_PSG_TONES; s++)
        s->effect = NOBODY;
    start_sms(&m.console, &build, soundtrack.region);
    m.console.machine.chip.registers[CT_PSG_NOISE << 1] = CT_PSG_WHITE
                                                          << 1; // unknown, so that any write is a change
    for (; m.frame < FRAMES; m.frame++) {
        while (!roll(&m, m.frame / 200 % 2 ? 4 : 25))
            make_a_call(&m);
        play_frame(&m);
    }
    target->clear(&build);
}

static void any_calls_sound_as_the_model_says(void **state) {
    (void)state;
    for (guint32 seed = first_seed(); seed < first_seed() + seed_count(24); seed++) {
        print_message("%u ", seed);
        play_match(seed);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_calls_sound_as_the_model_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
