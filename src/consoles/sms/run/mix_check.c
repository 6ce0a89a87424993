// The Master System's mix check (build/mix_check.h). In each of the build's regions, the game plays every
// song with effects and fades over it, then every effect to its end over the music, and then makes every kind
// of call at random.

#include "build/verify.h"
#include "consoles/sms/run/mix_model.h"
#include "consoles/sms/run/timing.h"

#include <math.h>

// In its own region a song has been verified alone in full, so only this much of it is mixed.
enum { MIXED_FRAMES = 400 };

// Busy stretches take turns with quiet ones, in which the music is heard alone.
enum { STRETCH_FRAMES = 150 };

// On a 60 Hz console, data for 50 Hz sits out so many frames in 256.
enum { SAT_OUT_OF_256 = 44 };

// The other region's periods are within one of the true ones, or within this share: 5 cents.
static const double RETUNING_ERROR = 0.0029;

// The other region's pace may be this share off, beside the ticks that are owed.
static const double PACE_ERROR = 0.002;

typedef struct {
    const ct_sms_image *image;
    ct_mix_check *check;
    ct_region region;
    ct_sms_console console;
    ct_sms_model model;
    int random_frames;
    int frame, phase;
    int paced_frames, paced_ticks; // in which the song has played
    bool effect_had_noise;
} game;

static int call(game *g, const char *routine, int first, int second) {
    return ct_mix_check_call(g->check,
                             ct_sms_result(&g->console, ct_sms_call(&g->console, routine, first, second)));
}

// The model follows the song for at most `frames`.
static void play_song(game *g, int song, int frames) {
    if (song < g->image->song_count) {
        call(g, "ct_seed", 0, 0);
        g->paced_frames = g->paced_ticks = 0;
    }
    call(g, "ct_play", song, 0);
    ct_sms_model_play(&g->model, song, (g->image->has_tempo ? 3 : 2) * frames);
}

static void play_effect(game *g, int effect, int priority) {
    int wanted = ct_sms_model_play_effect(&g->model, effect, priority);
    int channel = call(g, "ct_play_effect", effect, priority);
    if (channel != wanted)
        ct_mix_check_fail(g->check, "the driver gives effect %d channel %d, not %d", effect, channel, wanted);
}

static void stop_effects(game *g) {
    call(g, "ct_stop_effects", 0, 0);
    ct_sms_model_stop_effect(&g->model, CT_NO_EFFECT);
}

static void set_paused(game *g, bool paused) {
    call(g, paused ? "ct_pause" : "ct_resume", 0, 0);
    if (g->model.paused && g->region == CT_NTSC) // the frames to sit out have gone on coming
        g->paced_frames = g->paced_ticks = 0;
    g->model.paused = paused;
}

// One tempo in four may be out of range.
static void change_tempo(game *g, bool restores) {
    int tempo = CT_TEMPO_NORMAL;
    if (!restores && ct_one_in(g->check, 4))
        tempo = ct_roll(g->check, UINT8_MAX + 1);
    else if (!restores)
        tempo = CT_TEMPO_SLOWEST + ct_roll(g->check, CT_TEMPO_FASTEST - CT_TEMPO_SLOWEST + 1);
    call(g, "ct_set_tempo", tempo, 0);
    g->model.tempo = CLAMP(tempo, CT_TEMPO_SLOWEST, CT_TEMPO_FASTEST);
}

// Half the time, everything goes back to full, so that the mixer can sleep.
static void change_settings(game *g) {
    bool restores = ct_roll(g->check, 2);
    if (g->image->options.extras & CT_WITH_VOLUME) {
        int volume = restores ? CT_PSG_LOUDEST : ct_roll(g->check, CT_PSG_LOUDEST + 2),
            frames = ct_roll(g->check, 3);
        call(g, "ct_fade", volume, frames);
        ct_fade_model_start(&g->model.fade, MIN(volume, CT_PSG_LOUDEST), frames);
        g->model.effect_volume = restores ? CT_PSG_LOUDEST : ct_roll(g->check, CT_PSG_LOUDEST + 1);
        call(g, "ct_set_effect_volume", g->model.effect_volume, 0);
    }
    if (g->image->options.extras & CT_WITH_MUTE) {
        g->model.muted = restores ? 0 : ct_roll(g->check, 1 << CT_PSG_CHANNELS);
        call(g, "ct_mute", g->model.muted, 0);
    }
    if (g->image->options.extras & CT_WITH_TEMPO)
        change_tempo(g, restores);
}

// One number past the last effect may come up too, unless that is no wrong number to a call that takes a
// byte.
static int roll_effect(const game *g) {
    int effects = g->image->effect_count;
    return ct_roll(g->check, effects == UINT8_MAX || effects == UINT8_MAX + 1 ? effects : effects + 1);
}

static void fire_any_effect(game *g) {
    static const int priorities[] = {0, 10, 12, 250, 255};
    play_effect(g, roll_effect(g), priorities[ct_roll(g->check, G_N_ELEMENTS(priorities))]);
}

static void make_any_call(game *g) {
    int choice = ct_roll(g->check, 60);
    if (choice < 30) {
        fire_any_effect(g);
    } else if (choice < 35) {
        stop_effects(g);
    } else if (choice < 39) {
        int effect = roll_effect(g);
        call(g, "ct_stop_effect", effect, 0);
        ct_sms_model_stop_effect(&g->model, effect);
    } else if (choice < 45) {
        play_song(g, ct_roll(g->check, g->image->song_count + 1), g->random_frames);
    } else if (choice < 46) {
        call(g, "ct_stop", 0, 0);
        g->model.song = CT_NO_TRACK;
    } else if (choice < 54) {
        set_paused(g, choice < 48);
    } else {
        change_settings(g);
    }
}

static bool is_in_other_region(const game *g) {
    return g->region != g->image->soundtrack->region;
}

static bool is_retuned_rightly(const game *g, int wanted, int heard, bool may_drift) {
    double period = ct_sms_retuned_period(g->image->soundtrack, wanted);
    double most_error = may_drift ? 1 + period * CT_SMS_MOST_DRIFT : MAX(1, period * RETUNING_ERROR);
    return fabs(period - MAX(heard, 1)) <= most_error;
}

// The noise may also be restarted to change its register, and for a restart that the music could not make in
// time.
static void compare(game *g, ct_sms_model_frame frame, const ct_cell *heard, int old_noise, int ticks) {
    bool effect_has_noise = frame.held >> CT_PSG_NOISE & 1;
    for (int voice = 0; voice < CT_PSG_CHANNELS; voice++) {
        ct_cell wanted = frame.cells[voice];
        bool may_restart = old_noise != heard[voice].unit || ticks > 1 || g->model.new_ticks > 1 ||
                           (g->effect_had_noise && !effect_has_noise);
        bool may_drift = g->image->has_second_table && !(frame.held >> voice & 1);
        bool has_any_pitch = frame.has_any_clock && voice == CT_PSG_NOISE;
        bool is_retuned = is_in_other_region(g) && !has_any_pitch;
        if (has_any_pitch || is_retuned)
            frame.cells[voice].pitch = heard[voice].pitch;
        if (ct_psg_sounds_same(frame.cells, heard, voice, may_restart) &&
            (!is_retuned || is_retuned_rightly(g, wanted.pitch, heard[voice].pitch, may_drift)))
            continue;
        g_autofree char *difference = ct_describe_difference(&ct_psg_chip, voice, wanted, heard[voice]);
        ct_mix_check_fail(g->check, "%s", difference);
    }
    g->effect_had_noise = effect_has_noise;
}

// Which frames have room for a second tick is the driver's choice, so the model follows it in that, and
// check_pace sees that the sum is right.
static int count_ticks(game *g) {
    if (!is_in_other_region(g))
        return 1;
    if (g->region == CT_PAL)
        return 1 + g->console.machine.timed_calls;
    g->phase = g->phase % 256 + SAT_OUT_OF_256;
    return g->phase < 256 ? 1 : 0;
}

// A flow may go from a section that owes ticks into another that comes to owe as many. With a tempo, the
// model counts the ticks itself, and only a fade catches up.
static void check_pace(game *g, int ticks) {
    bool has_pace = !g->image->has_tempo || g->image->options.extras & CT_WITH_VOLUME;
    if (g->model.song == CT_NO_TRACK || g->model.paused || !has_pace)
        return;
    g->paced_ticks += ticks;
    g->paced_frames++;
    double due = g->paced_frames * ct_psg_frame_seconds(g->region) /
                 ct_psg_frame_seconds(g->image->soundtrack->region);
    int most_owed =
        CT_SMS_MOST_OWED_TICKS * (ct_soundtrack_song(g->image->soundtrack, g->model.song)->flow ? 2 : 1);
    if (g->paced_ticks - due > 1 + due * PACE_ERROR || due - g->paced_ticks > most_owed + due * PACE_ERROR)
        ct_mix_check_fail(g->check, "the driver has played %d ticks of the song where %.1f are due",
                          g->paced_ticks, due);
}

static void check_answers(game *g) {
    if (call(g, "ct_is_playing", 0, 0) != (g->model.song != CT_NO_TRACK))
        ct_mix_check_fail(g->check, "the driver is wrong about whether a song is playing");
    if (g->image->options.extras & CT_WITH_VOLUME && g->image->song_count &&
        call(g, "ct_get_volume", 0, 0) != g->model.fade.volume)
        ct_mix_check_fail(g->check, "the driver has volume %d, not %d", g->console.machine.result,
                          g->model.fade.volume);
    if (g->image->options.extras & CT_WITH_CUES && call(g, "ct_take_cue", 0, 0) != g->model.cue)
        ct_mix_check_fail(g->check, "the driver gives cue %d, not %d", g->console.machine.result,
                          g->model.cue);
    g->model.cue = 0;
}

static void play_frame(game *g) {
    ct_psg_listener *chip = &g->console.machine.chip;
    int old_noise = chip->registers[CT_PSG_NOISE_REGISTER];
    ct_mix_check_update(g->check, ct_sms_result(&g->console, ct_sms_update(&g->console)));
    ct_cell heard[CT_PSG_VOICES];
    ct_psg_listener_end_frame(chip, heard);
    int ticks = count_ticks(g);
    check_pace(g, ticks);
    if (ticks > 1)
        ct_sms_model_catch_up(&g->model);
    if (ticks)
        compare(g, ct_sms_model_mix(&g->model), heard, old_noise, ticks);
    if (ct_one_in(g->check, 8))
        check_answers(g);
    g->frame++;
}

// Enough for a track's intro and loop in either region.
static int frames_of(const ct_song *track) {
    return ct_timeline_frames(&track->timeline) * 5 / 4 + 2;
}

static bool is_busy(const game *g) {
    return g->frame / STRETCH_FRAMES % 2 == 0;
}

static void play_songs(game *g) {
    for (int song = 0; song < g->image->song_count && !g->check->problem; song++) {
        int frames = frames_of(ct_soundtrack_song(g->image->soundtrack, song));
        play_song(g, song, frames);
        for (int left = is_in_other_region(g) ? frames : MIN(frames, MIXED_FRAMES);
             left && !g->check->problem; left--) {
            if (is_busy(g) && ct_one_in(g->check, 8))
                fire_any_effect(g);
            if (is_busy(g) && ct_one_in(g->check, 50))
                change_settings(g);
            if (!is_busy(g) && g->frame % STRETCH_FRAMES == 0)
                stop_effects(g);
            play_frame(g);
        }
    }
}

static void play_effects(game *g) {
    for (int effect = 0; effect < g->image->effect_count && !g->check->problem; effect++) {
        int frames = frames_of(g->image->soundtrack->effects->pdata[effect]);
        stop_effects(g);
        if (g->image->song_count)
            play_song(g, effect % g->image->song_count, frames);
        change_settings(g);
        play_effect(g, effect, CT_SMS_USUAL_PRIORITY);
        for (int left = frames; left && !g->check->problem; left--)
            play_frame(g);
    }
}

static void play_at_random(game *g) {
    play_song(g, 0, g->random_frames);
    for (int frame = 0; frame < g->random_frames && !g->check->problem; frame++) {
        while (ct_one_in(g->check, is_busy(g) ? 4 : 25))
            make_any_call(g);
        play_frame(g);
    }
}

static void play_in_region(game *g) {
    ct_sms_console_init(&g->console, g->image, g->region);
    g->console.machine.timed_address = ct_sms_routine(g->image, "ct_extra_tick");
    g->console.machine.chip.registers[CT_PSG_NOISE_REGISTER] = CT_PSG_UNKNOWN_NOISE;
    ct_sms_model_init(&g->model, g->image, g->region);
    call(g, "ct_init", 0, 0);
    play_songs(g);
    play_effects(g);
    play_at_random(g);
    ct_sms_model_clear(&g->model);
}

bool ct_sms_check_mix(const ct_sms_image *image, ct_costs *costs, guint32 seed, int random_frames,
                      ct_diags *diags) {
    if (!image->has_mixer && !image->effect_count && !image->has_tempo)
        return true;
    ct_mix_check check = ct_mix_check_new(seed, costs);
    game g = {0};
    for (ct_region region = CT_NTSC; region <= CT_PAL && !check.problem; region++) {
        g = (game){image, &check, region, .random_frames = random_frames, .phase = 1};
        if (region == image->soundtrack->region || image->has_all_regions)
            play_in_region(&g);
    }
    costs->stack_bytes = MAX(costs->stack_bytes, check.stack_bytes);
    return ct_mix_check_finish(&check, diags, "by frame %d of a game on %s", g.frame,
                               ct_region_name(g.region));
}
