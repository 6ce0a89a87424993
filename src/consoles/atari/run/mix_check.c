// The Atari's mix check (build/mix_check.h). It plays the effects over the songs on the built driver, with
// the calls that a game makes, and compares the chip with a plain model after every call. The model knows
// only the timelines and the rules of docs/atari/driver.md, and nothing of the packed data.
#include "consoles/atari/atari.h"

#include "build/mix_check.h"
#include "build/verify.h"
#include "consoles/atari/run/console.h"

// Songs and effects are taken in turn, and these many actions give each of them several turns.
enum { LEAST_ACTIONS = 3000, ACTIONS_A_TRACK = 100 };
// A long wait outlasts the longest step, and the countdown of an idle channel.
enum { LONG_WAIT_FRAMES = CT_TIA_LONGEST_STEP + 44, LONGEST_SONG_FRAMES = 4000 };
enum { NOT_YET = -1 };

enum { UPDATE, PLAY, PLAY_IF_IDLE, STOP_EFFECT, START_SONG, STOP_SONG, PAUSE, LONG_WAIT, ACTIONS };

// How often each is picked, of their sum.
static const int ODDS[ACTIONS] = {[UPDATE] = 400,   [PLAY] = 40,     [PLAY_IF_IDLE] = 30, [STOP_EFFECT] = 15,
                                  [START_SONG] = 6, [STOP_SONG] = 1, [PAUSE] = 4,         [LONG_WAIT] = 2};

typedef struct {
    const ct_song *effect; // NULL while the channel has none
    int voice;             // of its timeline
    int elapsed;           // frames since its first update, or NOT_YET
    int end;               // the frame after its last sound
    int priority;
    bool has_music; // an update has written the song's note since anything else did
    bool is_bent;
    int bend; // the game's, as it was in the last call that wrote the effect
} channel_model;

typedef struct {
    ct_tia_console console;
    const ct_soundtrack *soundtrack;
    ct_mix_check check;
    int stack_bytes; // that a call may take
    int effect_turns, song_turns;
    uint8_t saved_places[CT_TIA_CHANNELS];

    channel_model channels[CT_TIA_CHANNELS];
    const ct_song *song; // NULL if it is stopped
    GArray *path;        // of int: the song's frames, as they are played
    int song_elapsed;
    bool is_paused;
    int bends[CT_TIA_CHANNELS]; // that the game has stored
    int cue;                    // that has not been taken, or 0
} game;

// ---- The model ----

static channel_model begin_effect(const ct_song *effect, int voice, int priority) {
    const ct_timeline *timeline = &effect->timeline;
    channel_model channel = {effect, voice, NOT_YET, 0, priority, false, false, 0};
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        if (ct_timeline_cell(timeline, frame, voice)->level)
            channel.end = timeline->loops && frame >= timeline->loop_start ? G_MAXINT : frame + 1;
    return channel.end ? channel : (channel_model){0};
}

// An effect that never sounds acts as a stop. Without priorities, all have the same.
static void model_play(game *g, int number, int channel, bool if_idle, bool is_bent) {
    const ct_song *effect = g->soundtrack->effects->pdata[number];
    int priority = g->console.program->effects[number].priority;
    bool takes_both = ct_tia_takes_both_channels(effect);
    int first = takes_both ? 0 : channel, last = takes_both ? 1 : channel;
    for (const channel_model *own = g->channels + first; own <= g->channels + last; own++)
        if (own->effect && (if_idle || priority < own->priority))
            return;
    for (int taken = first; taken <= last; taken++) {
        g->channels[taken] = begin_effect(effect, takes_both ? taken : ct_tia_first_voice(effect), priority);
        g->channels[taken].is_bent = is_bent;
        g->channels[taken].bend = g->bends[taken];
    }
}

// A song that has ended stays on its last frame, which is silent.
static int song_frame(const game *g) {
    return g_array_index(g->path, int, CLAMP(g->song_elapsed, 0, (int)g->path->len - 1));
}

static void model_update(game *g) {
    bool song_plays = g->song && !g->is_paused;
    if (song_plays)
        g->song_elapsed++;
    if (song_plays && g->song_elapsed < (int)g->path->len && ct_cue_at(g->song->cues, song_frame(g)))
        g->cue = ct_cue_at(g->song->cues, song_frame(g));
    for (channel_model *own = g->channels; own < g->channels + CT_TIA_CHANNELS; own++) {
        own->elapsed++;
        if (own->elapsed >= own->end)
            own->effect = NULL;
        own->has_music = song_plays;
        own->bend = g->bends[own - g->channels];
    }
}

static ct_cell model_sound(const game *g, int channel) {
    const channel_model *own = &g->channels[channel];
    if (own->effect) {
        const ct_timeline *timeline = &own->effect->timeline;
        int frame = ct_timeline_frame_at(timeline, MAX(own->elapsed, 0));
        return ct_tia_bent_cell(*ct_timeline_cell(timeline, frame, own->voice), own->is_bent ? own->bend : 0);
    }
    return own->has_music ? *ct_timeline_cell(&g->song->timeline, song_frame(g), channel) : (ct_cell){0};
}

// ---- The game, which makes each call to the driver and to the model ----

static void compare(game *g, ct_call_result result) {
    ct_mix_check_call(&g->check, result);
    if (g->check.stack_bytes > g->stack_bytes)
        ct_mix_check_fail(&g->check, "the driver takes more stack than is reported");
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++) {
        ct_cell wanted = model_sound(g, channel), heard = ct_tia_channel_cell(g->console.registers, channel);
        if (!ct_tia_sounds_same(wanted, heard)) {
            g_autofree char *difference = ct_describe_difference(&ct_tia_chip, channel, wanted, heard);
            ct_mix_check_fail(&g->check, "%s", difference);
        }
        if (ct_tia_has_effect(&g->console, channel) != (g->channels[channel].effect != NULL))
            ct_mix_check_fail(&g->check, "ct_step does not tell whether the channel has an effect");
    }
}

// -1 stops the song.
static void start_song(game *g, int number) {
    if (!g->soundtrack->songs->len)
        return;
    g_clear_pointer(&g->path, g_array_unref);
    g->song = NULL;
    if (number >= 0) {
        ct_order intensity = {0, ct_roll(&g->check, CT_MAX_INTENSITY + 1), NULL};
        ct_steering steering = {g_rand_int_range(g->check.random, 1, CT_CHANCES), &intensity, 1};
        ct_machine_call(&g->console.base, CT_CALL_SEED, steering.seed, 0);
        ct_machine_call(&g->console.base, CT_CALL_SET_INTENSITY, intensity.intensity, 0);
        g->song = ct_soundtrack_song(g->soundtrack, number);
        g->path = ct_song_path(g->song, &steering, LONGEST_SONG_FRAMES);
    }
    g->song_elapsed = NOT_YET;
    g->is_paused = false;
    memset(g->saved_places, 0, sizeof g->saved_places);
    g->channels[0].has_music = g->channels[1].has_music = false;
    compare(g, ct_machine_call(&g->console.base, CT_CALL_PLAY, number, 0));
}

static void start_next_song(game *g) {
    start_song(g, g->song_turns++ % MAX((int)g->soundtrack->songs->len, 1));
}

static void update(game *g, int frames) {
    for (int frame = 0; frame < frames && !g->check.problem; frame++) {
        if (g->song && g->song_elapsed + 1 == LONGEST_SONG_FRAMES)
            start_next_song(g);
        ct_call_result result = ct_tia_update(&g->console);
        model_update(g);
        compare(g, result);
        ct_mix_check_update(&g->check, result);
    }
}

static void play(game *g, int channel, bool if_idle) {
    int number = g->effect_turns++ % (int)g->soundtrack->effects->len;
    if (if_idle)
        channel = g->channels[1].effect ? 0 : 1;
    bool is_bent = !if_idle && g->console.program->symbols[CT_TIA_PLAY_BENT] && ct_roll(&g->check, 2);
    model_play(g, number, channel, if_idle, is_bent);
    if (is_bent)
        compare(g, ct_tia_fire_bent_effect(&g->console, number, channel));
    else
        compare(g, ct_tia_fire_effect(&g->console, number, if_idle ? CT_TIA_IDLE_CHANNEL : channel));
}

// Most bends are small, as the others only reach the ends of the chip's range.
static void change_bend(game *g, int channel) {
    int reach = ct_roll(&g->check, 4) ? CT_TIA_PITCHES / 2 : -INT8_MIN;
    g->bends[channel] = ct_roll(&g->check, 2 * reach) - reach;
    ct_tia_set_bend(&g->console, channel, g->bends[channel]);
}

static void take_cue(game *g) {
    ct_call_result taken = ct_tia_take_cue(&g->console);
    compare(g, taken);
    if (taken.value != g->cue)
        ct_mix_check_fail(&g->check, "the driver gives cue %d, not %d", taken.value, g->cue);
    g->cue = 0;
}

// The driver has no call for this: the game takes ct_place away, and silences the music itself.
static void pause_or_resume(game *g) {
    ct_tia_swap_places(&g->console, g->saved_places);
    g->is_paused = !g->is_paused;
    for (int channel = 0; channel < CT_TIA_CHANNELS; channel++)
        if (!g->channels[channel].effect)
            g->console.registers[CT_TIA_AUDV + channel] = 0;
    g->channels[0].has_music = g->channels[1].has_music = false;
    compare(g, (ct_call_result){0});
}

static int pick_action(const game *g) {
    int sum = 0;
    for (int action = 0; action < ACTIONS; action++)
        sum += ODDS[action];
    int picked = 0;
    for (int roll = ct_roll(&g->check, sum); roll >= ODDS[picked]; picked++)
        roll -= ODDS[picked];
    return picked;
}

static void act(game *g) {
    int channel = ct_roll(&g->check, CT_TIA_CHANNELS);
    if (g->console.program->symbols[CT_TIA_BEND] && !ct_roll(&g->check, 3))
        change_bend(g, ct_roll(&g->check, CT_TIA_CHANNELS));
    if (g->console.program->symbols[CT_TIA_TAKE_CUE] && !ct_roll(&g->check, 3))
        take_cue(g);
    switch (pick_action(g)) {
    case PLAY: play(g, channel, false); break;
    case PLAY_IF_IDLE: play(g, channel, g->console.program->symbols[CT_TIA_PLAY_IF_IDLE]); break;
    case STOP_EFFECT:
        g->channels[channel] = (channel_model){0};
        compare(g, ct_tia_fire_effect(&g->console, -1, channel));
        break;
    case START_SONG: start_next_song(g); break;
    case STOP_SONG: start_song(g, -1); break;
    case PAUSE: pause_or_resume(g); break;
    case LONG_WAIT: update(g, LONG_WAIT_FRAMES); break;
    default: update(g, 1);
    }
}

bool ct_tia_check_mix(const ct_tia_program *program, const ct_soundtrack *soundtrack, const ct_costs *costs,
                      guint32 seed, ct_diags *diags) {
    if (!soundtrack->effects->len)
        return true;
    game g = {ct_tia_new_console(program), soundtrack, ct_mix_check_new(seed, costs),
              .stack_bytes = costs->stack_bytes};
    start_next_song(&g);
    int actions = LEAST_ACTIONS + ACTIONS_A_TRACK * ct_soundtrack_tracks(soundtrack);
    for (int done = 0; done < actions && !g.check.problem; done++)
        act(&g);
    g_autofree char *under = g.song ? ct_song_describe_frame(g.song, song_frame(&g)) : g_strdup("silence");
    g_clear_pointer(&g.path, g_array_unref);
    return ct_mix_check_finish(&g.check, diags, "with effects over %s", under);
}
