// The NES's mix check (build/mix_check.h). It plays the soundtrack as a game would, in each of its regions,
// with effects, fades, mutes and changes of tempo over the music. A plain model says who has each channel,
// and the driver must sound like that owner's timeline.
#include "consoles/nes/run/verify.h"

#include "build/mix_check.h"
#include "chips/apu/listener.h"
#include "consoles/nes/lower/fit.h"
#include "consoles/nes/run/chip_listeners.h"
#include "consoles/nes/run/tempo_model.h"

enum { NOBODY = -1, FULL_VOLUME = 15 };
// A song is checked for this long, and for longer if there are many effects to start over it.
enum { CHECKED_FRAMES = 400, WATCHED_FRAMES = 4000, FRAMES_AN_EFFECT = 8, FRAMES_A_SETTING = 50 };
// At 50 Hz: the frames for an extra tick, and the most ticks by which the music may lag.
enum { FRAMES_AN_EXTRA_TICK = 5, MOST_LAG_TICKS = 4 };

// See drivers/nes/regions.s.
static const double PERIOD_TOLERANCE = 1.11;

typedef struct {
    int effect, priority;
    int length;       // of that effect on this channel, in ticks
    int frames, tick; // that it has played, and the one that it is at; or -1 before its first
    bool may_wait;    // the music has come back, and a note that the hardware shapes may have been under way
    bool is_new;      // the channel has changed hands since the last frame
} channel;

typedef struct {
    const ct_nes_image *image;
    const ct_soundtrack *soundtrack;
    ct_region region;
    ct_nes_console console;
    ct_apu_listener apu;
    ct_nes_listeners chips;
    ct_watcher watcher;
    ct_mix_check check;
    int debt_address; // or -1
    int next_effect;

    const ct_song *song; // or NULL
    GArray *path;        // its frames, tick by tick
    int frame, tick;     // since it started, or -1 before that; frames count as at its own tempo
    int new_ticks;       // that the last frame has played
    bool varies_tempo;   // this game sets other tempos
    ct_tempo_model tempo;
    ct_fade_model fade;
    int muted, expansion_muted;
    channel
        channels[CT_APU_CHANNELS + CT_NES_MAX_EXPANSION_LANES]; // the 2A03's, and then the expansion lanes
} game;

static void on_sound(void *context, int address, uint8_t value) {
    game *g = context;
    ct_apu_listener_write(&g->apu, address, value);
    ct_nes_listeners_write(&g->chips, address, value);
}

static int count_channels(const game *g) {
    return CT_APU_CHANNELS + g->image->expansion.count;
}

static void call(game *g, const char *routine, int a, int x) {
    ct_mix_check_call(&g->check, ct_nes_call(&g->console, routine, a, x));
}

static const ct_song *effect_at(const game *g, int effect) {
    return g->soundtrack->effects->pdata[effect];
}

static void hand_over(channel *ch, int effect, int priority, int length) {
    *ch = (channel){effect, priority, length, .tick = -1, .may_wait = true, .is_new = true};
}

// ---- What a game does ----

static void power_on(game *g) {
    ct_nes_console_init(&g->console, g->image, g->region);
    ct_apu_listener_init(&g->apu);
    ct_nes_listeners_init(&g->chips, &g->image->expansion);
    g->console.machine.on_sound = on_sound;
    g->console.machine.context = g;
    g->console.machine.cpu.watcher = g->watcher;
    call(g, "ct_init", (int)g->region, 0);
    g->song = NULL;
    ct_fade_model_start(&g->fade, FULL_VOLUME, 0);
    g->muted = g->expansion_muted = 0;
    g->tempo = (ct_tempo_model){.tempo = CT_TEMPO_NORMAL};
    for (int voice = 0; voice < count_channels(g); voice++)
        hand_over(&g->channels[voice], NOBODY, 0, 0);
}

static void play_song(game *g, int song, int frames) {
    g->song = ct_soundtrack_song(g->soundtrack, song);
    g_clear_pointer(&g->path, g_array_unref);
    g->path = ct_song_path(g->song, &(ct_steering){0}, 3 * frames + 2);
    ct_tempo_model_play(&g->tempo, g->song);
    g->frame = g->tick = -1;
    call(g, "ct_play", song, 0);
    if (g->image->program.starts_late)
        call(g, "ct_update", 0, 0);
}

static void play_effect(game *g, int effect, int priority) {
    call(g, "ct_play_effect", effect, priority);
    for (int voice = 0; voice < count_channels(g); voice++) {
        int length =
            ct_nes_effect_frames(g->image->tracks, (int)g->soundtrack->songs->len + effect,
                                 voice < CT_APU_CHANNELS ? voice : voice - CT_APU_CHANNELS + CT_APU_VOICES);
        if (length && priority >= g->channels[voice].priority)
            hand_over(&g->channels[voice], effect, priority, length);
    }
}

static void stop_effect(game *g, int effect) {
    call(g, "ct_stop_effect", effect, 0);
    for (channel *ch = g->channels; ch < g->channels + count_channels(g); ch++)
        if (ch->effect != NOBODY && (effect == CT_NES_EVERY_EFFECT || effect == ch->effect))
            hand_over(ch, NOBODY, 0, 0);
}

static void change_settings(game *g) {
    if (g->image->options.extras & CT_WITH_VOLUME) {
        int goal = ct_roll(&g->check, 2) ? FULL_VOLUME : ct_roll(&g->check, FULL_VOLUME),
            step_frames = ct_roll(&g->check, 4);
        ct_fade_model_start(&g->fade, goal, step_frames);
        call(g, "ct_fade", goal, step_frames);
    }
    if (g->image->options.extras & CT_WITH_MUTE) {
        g->muted = ct_roll(&g->check, 3) ? 0 : ct_roll(&g->check, 1 << CT_APU_CHANNELS);
        call(g, "ct_mute", g->muted, 0);
    }
    if (g->image->options.extras & CT_WITH_MUTE && g->image->expansion.count) {
        g->expansion_muted = ct_roll(&g->check, 3) ? 0 : ct_roll(&g->check, 1 << CT_NES_MAX_KIND_VOICES);
        call(g, "ct_mute_expansion", g->expansion_muted, 0);
    }
}

// Many of the tempos are out of range, so that the limits come often. The speeds go from half to beyond
// double.
static void change_tempo(game *g) {
    if (g->image->options.extras & CT_WITH_TEMPO) {
        int tempo = ct_one_in(&g->check, 4) ? CT_TEMPO_NORMAL : ct_roll(&g->check, 3 * CT_TEMPO_NORMAL);
        g->tempo.tempo = CLAMP(tempo, CT_TEMPO_SLOWEST, CT_TEMPO_FASTEST);
        call(g, "ct_set_tempo", tempo, 0);
    }
    if (g->song && ct_nes_image_has_song_speed(g->image)) {
        g->tempo.speed = 1 + ct_roll(&g->check, 2 * g->tempo.own_speed);
        g->console.machine.ram[ct_nes_image_variable(g->image, "ct_speed")] = g->tempo.speed;
    }
}

// The effects take turns, so that each is heard. They are also stopped now and then, since those that loop
// would otherwise keep the music from being heard.
static void make_calls(game *g) {
    int effects = (int)g->soundtrack->effects->len;
    if (effects && ct_one_in(&g->check, FRAMES_AN_EFFECT))
        play_effect(g, g->next_effect++ % effects, ct_roll(&g->check, 3));
    if (effects && ct_one_in(&g->check, 4 * FRAMES_AN_EFFECT))
        stop_effect(g, ct_roll(&g->check, 2) ? CT_NES_EVERY_EFFECT : ct_roll(&g->check, effects));
    if (ct_one_in(&g->check, FRAMES_A_SETTING))
        change_settings(g);
    if (g->varies_tempo && ct_one_in(&g->check, FRAMES_A_SETTING))
        change_tempo(g);
}

// ---- What should be heard ----

// Returns the frame of the effect's timeline that the channel plays next, or -1 if that is over.
static int step_effect(const game *g, channel *ch) {
    const ct_timeline *timeline = &effect_at(g, ch->effect)->timeline;
    int frames = ch->length;
    bool loops = timeline->loops && frames == ct_timeline_frames(timeline), at_50_hz = g->region != CT_NTSC;
    const ct_skips *skips = &g->image->effects->skips[g->soundtrack->songs->len + ch->effect];
    ch->frames++;
    ch->tick++;
    if (!g->image->effects->record_bytes) {
        if (at_50_hz && ch->frames % FRAMES_AN_EXTRA_TICK == 0)
            ch->tick++;
        return loops || ch->tick < frames ? ct_timeline_frame_at(timeline, ch->tick) : -1;
    }
    if (at_50_hz && ch->tick < skips->ticks && skips->skipped[ch->tick])
        ch->tick++;
    if (loops && ch->tick == skips->ticks)
        ch->tick = skips->loop_start;
    return loops || ch->tick < frames ? ct_skips_frame(skips, ch->tick) : -1;
}

static int song_frame(const game *g, int tick) {
    return g_array_index(g->path, int, MIN(tick, (int)g->path->len - 1));
}

static bool is_silenced(const game *g, int voice) {
    return !g->song || !g->fade.volume || g->muted >> voice & 1;
}

static ct_cell music_cell(const game *g, int voice) {
    if (is_silenced(g, voice))
        return (ct_cell){0};
    ct_cell cell = *ct_timeline_cell(&g->song->timeline, song_frame(g, g->tick), voice);
    if (!g->new_ticks)
        cell.flags &= ~CT_EVENT_FLAGS;
    if (voice != CT_TRIANGLE && voice != CT_DPCM && cell.level & CT_APU_CONSTANT_VOLUME)
        cell.level = (cell.level & 0xF0) | ct_apu_scale_volume(cell.level & 15, g->fade.volume);
    return cell;
}

// The hardware's units keep their own time, so what they shape may have run out here. Playing the track alone
// on NTSC checks the rest of such a note.
static bool sounds_like(const game *g, ct_cell got, ct_cell wanted, int voice) {

    if (!got.level && ct_apu_is_timed(&wanted) &&
        (voice == CT_TRIANGLE || g->region != CT_NTSC || g->varies_tempo))
        return true;
    double ratio = voice == CT_NOISE ? 1 : (double)ct_apu_clock_hz(g->region) / ct_apu_clock_hz(CT_NTSC);
    double tolerance = g->region == CT_NTSC || voice == CT_NOISE ? 0 : PERIOD_TOLERANCE;
    bool is_in_tune = fabs(got.pitch + 1 - (wanted.pitch + 1) * ratio) <= tolerance;
    return got.level == wanted.level && (!wanted.level || wanted.unit || (is_in_tune && !got.unit));
}

static void fail_at(game *g, const ct_song *track, int frame, const char *what, const char *voice) {
    g_autofree char *where = ct_song_describe_frame(track, frame);
    ct_mix_check_fail(&g->check, "the driver %s %s, at %s (tick %d)", what, voice, where, frame);
}

// A frame with two ticks may start a sample in the first, so only a missing start is a fault there.
static bool starts_alike(const game *g, ct_cell got, ct_cell wanted, bool may_add) {
    if (wanted.flags & CT_RESTART)
        return got.flags & CT_RESTART && got.unit == wanted.unit;
    return !(got.flags & CT_RESTART) || may_add || g->region != CT_NTSC || g->new_ticks > 1;
}

static void check_music(game *g, int voice, ct_cell got) {
    channel *ch = &g->channels[voice];
    ct_cell wanted = music_cell(g, voice);
    bool right = false;
    if (voice == CT_DPCM) {
        right = starts_alike(g, got, wanted, ch->is_new); // a looping sample starts again
        ch->is_new = is_silenced(g, voice);
    } else {

        ch->may_wait = is_silenced(g, voice) ||
                       (ch->may_wait && ct_apu_is_timed(&wanted) && !(wanted.flags & CT_RESTART));
        right = sounds_like(g, got, wanted, voice) || (ch->may_wait && !got.level);
    }
    if (!right && g->song)
        fail_at(g, g->song, song_frame(g, g->tick), "misplays", ct_apu_voice_name(voice));
    else if (!right)
        ct_mix_check_fail(&g->check, "the driver misplays %s, which should be silent",
                          ct_apu_voice_name(voice));
}

// As step_effect, for a channel that may have no effect.
static int step_channel(const game *g, channel *ch) {
    int frame = ch->effect == NOBODY ? -1 : step_effect(g, ch);
    if (frame < 0 && ch->effect != NOBODY)
        hand_over(ch, NOBODY, 0, 0);
    return frame;
}

// Whether all that the chip's channels share is with the lane's own effect, in the same tick, or with the
// music.
static bool has_own_patch(const game *g, int lane) {
    const ct_nes_expansion *expansion = &g->image->expansion;
    const channel *channels = g->channels + CT_APU_CHANNELS;
    for (int other = 0; other < expansion->count; other++)
        if (expansion->lanes[other].chip == expansion->lanes[lane].chip &&
            expansion->lanes[other].group->kind->is_shared &&
            (channels[other].effect != channels[lane].effect || channels[other].tick != channels[lane].tick))
            return false;
    return true;
}

// `frame` is that of the lane's effect, or -1.
static void check_expansion_lane(game *g, int lane, int frame) {
    const ct_nes_lane *own = &g->image->expansion.lanes[lane];
    const ct_song *track = frame < 0 ? g->song : effect_at(g, g->channels[CT_APU_CHANNELS + lane].effect);
    ct_nes_wanted_sound wanted = {
        .volume = frame < 0 ? g->fade.volume : FULL_VOLUME, g->region, has_own_patch(g, lane)};
    bool is_muted = !own->group->kind->is_shared && g->expansion_muted >> own->voice & 1;
    bool is_heard = frame >= 0 || (g->song && g->fade.volume && !is_muted);
    if (frame < 0 && g->song)
        frame = song_frame(g, g->tick);
    wanted.cell = ct_nes_lane_cell(&g->image->expansion, lane, is_heard ? track : NULL, frame);
    if (ct_nes_lane_sounds_like(&g->chips, lane, wanted))
        return;
    g_autofree char *difference =
        ct_describe_difference(own->chip->chip, own->voice, wanted.cell, ct_nes_heard_cell(&g->chips, lane));
    if (track)
        fail_at(g, track, frame, "misplays:", difference);
    else
        ct_mix_check_fail(&g->check, "with no song, %s", difference);
}

static void check_expansion(game *g) {
    int frames[CT_NES_MAX_EXPANSION_LANES], lanes = g->image->expansion.count;
    ct_nes_listeners_end_frame(&g->chips);
    for (int lane = 0; lane < lanes; lane++)
        frames[lane] = step_channel(g, &g->channels[CT_APU_CHANNELS + lane]);
    for (int lane = 0; lane < lanes; lane++)
        check_expansion_lane(g, lane, frames[lane]);
}

static void check_channel(game *g, int voice, ct_cell got) {
    channel *ch = &g->channels[voice];
    int frame = step_channel(g, ch);
    if (frame < 0) {
        check_music(g, voice, got);
        return;
    }
    ct_cell wanted = *ct_timeline_cell(&effect_at(g, ch->effect)->timeline, frame, voice);
    bool right = voice == CT_DPCM ? starts_alike(g, got, wanted, false) : sounds_like(g, got, wanted, voice);
    if (!right)
        fail_at(g, effect_at(g, ch->effect), frame, "misplays", ct_apu_voice_name(voice));
}

// The driver chooses the frames that have an extra tick at 50 Hz, and shows that by paying its debt.
static void play_frame(game *g) {
    const uint8_t *debt = g->song && g->debt_address >= 0 ? &g->console.machine.ram[g->debt_address] : NULL;
    int owed = debt ? *debt : 0;
    ct_mix_check_update(&g->check, ct_nes_call(&g->console, "ct_update", 0, 0));
    ct_fade_model_update(&g->fade);
    int ticks = g->song ? ct_tempo_model_update(&g->tempo) : 1;
    g->frame += ticks;
    g->new_ticks = debt && *debt < owed ? ticks + 1 : ticks;
    for (int i = 0; i < g->new_ticks; i++) {
        g->tick++;
        if (g->song && ct_nes_image_has_song_speed(g->image))
            ct_tempo_model_tick(&g->tempo, g->song, song_frame(g, g->tick));
    }
    if (g->song && g->region != CT_NTSC && g->tick < (int)g->path->len - 1 &&
        ABS(g->frame + g->frame / FRAMES_AN_EXTRA_TICK - g->tick) > MOST_LAG_TICKS)
        fail_at(g, g->song, song_frame(g, g->tick), "loses", "time");
    ct_cell got[CT_APU_VOICES];
    ct_apu_listener_end_frame(&g->apu, got);
    for (int voice = 0; voice < CT_APU_CHANNELS; voice++)
        check_channel(g, voice, got[voice]);
    check_expansion(g);
}

// ---- The runs ----

static void play_alone(game *g, int track) {
    const ct_timeline *timeline = &ct_soundtrack_track(g->soundtrack, track)->timeline;
    int songs = (int)g->soundtrack->songs->len, frames = ct_timeline_frames(timeline) + 2;
    power_on(g);
    if (track < songs)
        play_song(g, track, frames);
    else
        play_effect(g, track - songs, 0);
    for (int frame = 0; frame < frames && !g->check.problem; frame++)
        play_frame(g);
}

// Returns the number of frames.
static int play_with_calls(game *g, int least_frames) {
    int songs = (int)g->soundtrack->songs->len, runs = MAX(songs, 1);
    int frames = MAX(least_frames, 2 * FRAMES_AN_EFFECT * (int)g->soundtrack->effects->len / runs);
    for (int run = 0; run < runs; run++) {
        power_on(g);
        if (songs)
            play_song(g, run, frames);
        for (int frame = 0; frame < frames && !g->check.problem; frame++) {
            make_calls(g);
            play_frame(g);
        }
    }
    return runs * frames;
}

static game new_game(const ct_nes_image *image, const ct_costs *costs) {
    return (game){image, image->soundtrack, .check = ct_mix_check_new(0, costs),
                  .debt_address = ct_nes_image_variable(image, "ct_debt")};
}

static bool finish_game(game *g, ct_diags *diags) {
    g_clear_pointer(&g->path, g_array_unref);
    return ct_mix_check_finish(&g->check, diags, "in a game on %s", ct_region_name(g->region));
}

bool ct_nes_verify_in_game(const ct_nes_image *image, ct_costs *costs, ct_diags *diags) {
    game g = new_game(image, costs);
    for (int region = 0; region < ct_nes_image_regions(image) && !g.check.problem; region++) {
        g.region = region;
        for (int track = 0; region != CT_NTSC && track < ct_soundtrack_tracks(image->soundtrack); track++)
            play_alone(&g, track);
        play_with_calls(&g, CHECKED_FRAMES);
        g.varies_tempo = ct_nes_image_varies_tempo(image);
        if (g.varies_tempo)
            play_with_calls(&g, CHECKED_FRAMES);
        g.varies_tempo = false;
    }
    costs->stack_bytes = MAX(costs->stack_bytes, g.check.stack_bytes);
    return finish_game(&g, diags);
}

int ct_nes_watch_game(const ct_nes_image *image, ct_watcher watcher, ct_nes_machine **machine,
                      ct_diags *diags) {
    game g = new_game(image, NULL);
    g.watcher = watcher;
    *machine = &g.console.machine;
    int total = 0, regions = MIN(ct_nes_image_regions(image), CT_PAL + 1);
    int frames = MAX(WATCHED_FRAMES / MAX((int)image->soundtrack->songs->len, 1), CHECKED_FRAMES);
    for (int region = 0; region < regions && !g.check.problem; region++) {
        g.region = region;
        total += play_with_calls(&g, frames);
    }
    *machine = NULL;
    return finish_game(&g, diags) ? total : -1;
}
