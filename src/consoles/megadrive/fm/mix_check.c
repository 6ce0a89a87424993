// Plays a game of random calls over the FM songs: effects, stops, pauses, fades, tempos and changes of song.
// After every update, each channel must have the registers of its owner's timeline. The music's place comes
// from a model that knows nothing of the effects, so a channel that an effect gives back must be just as it
// is in the undisturbed song.
#include "consoles/megadrive/fm/verify.h"

#include "build/mix_check.h"
#include "chips/ym2612/listener.h"

enum { GAME_FRAMES = 900, SILENT = -1, LONGEST_CALL_STEPS = 150 };
// In the bits of ct_mute.
enum { FIRST_PSG_CHANNEL = CT_YM_CHANNELS, CHANNELS = CT_YM_CHANNELS + CT_PSG_CHANNELS };

typedef struct {
    ct_mix_check check;
    const md_image *image;
    md_console console;
    ct_region region;
    ct_ym_registers ym;
    ct_psg_listener psg;

    md_fm_model effects;
    md_effects_model psg_effects;
    int tempo, mutes;
    bool streams;

    const ct_song *song; // NULL unless an FM song plays
    ct_cursor cursor;    // at the next tick to be read
    bool is_starting;
    int prelude_ticks, pace;
    int read, heard;   // frames of the timeline, or SILENT
    bool may_be_early; // of several ticks that have been read, the first may not have fitted the buffer
    bool has_updated;  // in this frame, as the interrupt of a call
} game;

static void hear_ym(void *g, int64_t time, int address, uint8_t value) {
    (void)time;
    ct_ym_write(&((game *)g)->ym, address, value);
}

static void hear_psg(void *g, int64_t time, uint8_t value) {
    (void)time;
    ct_psg_listener_write(&((game *)g)->psg, value);
}

// ---- The model of the music ----

static void read_tick(game *g) {
    if (g->prelude_ticks) {
        g->prelude_ticks--;
        return;
    }
    if (g->cursor.frame >= g->cursor.to)
        ct_cursor_move_on(&g->cursor, g->song);
    g->read = g->cursor.is_over ? SILENT : (int)g->cursor.frame++;
}

// A tick is read in the frame before it is heard. Returns how many have been read.
static int advance_music(game *g, bool is_paused) {
    int ticks = 0;
    g->heard = g->read;
    if (g->song && !g->is_starting && !is_paused) {
        int tick = CT_TEMPO_NORMAL * ct_region_rate_hz(g->region);
        for (g->pace += g->tempo * g->song->rate_hz; g->pace >= tick; g->pace -= tick, ticks++)
            read_tick(g);
    }
    g->is_starting = false;
    return ticks;
}

// ---- Comparing ----

// `quieter` is in the chip's steps.
static void compare_channel(game *g, int channel, const ct_cell *cells, int voice, int quieter,
                            bool is_paused) {
    const ct_ym_channel *has = &g->ym.channels[channel];
    const ct_cell *cell = cells ? &cells[voice] : &(ct_cell){0};
    if (has->keys != (cell->unit & CT_YM_KEYS))
        ct_mix_check_fail(&g->check, "FM %d has the wrong keys", channel + 1);
    if (!(cell->flags & CT_SOUNDS))
        return;
    ct_ym_patch patch =
        ct_ym_at_level(ct_ym_patch_of(g->image->soundtrack, cell), MAX(cell->level - quieter, 0));
    for (int op = 0; is_paused && op < CT_YM_OPERATORS; op++)
        patch.operators[op][CT_YM_DECAY] = patch.operators[op][CT_YM_SUSTAIN] = 0;
    bool is_under_dac = channel == CT_FM6 && g->ym.dac_is_on;
    if (memcmp(&patch, &has->patch, sizeof patch) != 0 || has->pitch != cell->pitch ||
        (!is_under_dac && has->sides != (cell->unit & CT_YM_SIDES)))
        ct_mix_check_fail(&g->check, "FM %d has the wrong patch, level, pitch or sides", channel + 1);
    if (is_under_dac && !cells[CT_YM_DAC].flags && !g->image->mixer.effect_voices)
        ct_mix_check_fail(&g->check, "the DAC hides FM 6");
    if (channel == CT_FM3 && g->ym.mode != (cell->unit & CT_YM_MODE) >> CT_YM_MODE_SHIFT)
        ct_mix_check_fail(&g->check, "FM 3 has the wrong mode");
    for (int op = 0; channel == CT_FM3 && g->ym.mode && op < CT_YM_OPERATORS - 1; op++)
        if (g->ym.operator_pitches[op] != cells[CT_YM_OP1 + op].pitch)
            ct_mix_check_fail(&g->check, "FM 3's operator %d has the wrong pitch", op + 1);
}

static void compare_fm(game *g, const ct_cell *music, int volume, bool is_paused) {
    md_fm_owner owners[MD_FM_LANES];
    md_fm_model_play_frame(&g->effects, owners);
    bool has_effect = false;
    for (int lane = 0; lane < MD_FM_LANES; lane++) {
        int channel = md_lane_voice(lane);
        bool is_silent = is_paused || volume == MD_MUTE || g->mutes >> channel & 1;
        has_effect |= owners[lane].is_lent;
        if (owners[lane].is_lent)
            compare_channel(g, channel, owners[lane].cells, owners[lane].voice, 0, false);
        else if (!g->may_be_early)
            compare_channel(g, channel, music, channel, is_silent ? CT_YM_LOUDEST : 4 * volume, is_paused);
    }
    if (music && !has_effect && !g->may_be_early && g->ym.lfo != music[CT_YM_LFO].level)
        ct_mix_check_fail(&g->check, "the LFO is not the music's");
    if (g->streams && md_is_playing(&g->console) && !g->ym.dac_is_on)
        ct_mix_check_fail(&g->check, "the DAC is off under a stream");
}

// While an effect plays, a channel on which it does not sound may have the music or nothing.
static void compare_psg(game *g, const ct_cell *music, int volume, bool is_paused) {
    ct_cell effects[CT_PSG_VOICES], heard[CT_PSG_VOICES];
    bool has_effect = md_model_has_effect(&g->psg_effects);
    md_model_play_frame(&g->psg_effects, effects);
    ct_psg_listener_end_frame(&g->psg, heard);
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++) {
        ct_cell wanted = effects[channel];
        if (!wanted.level && music && !is_paused && !(g->mutes >> (FIRST_PSG_CHANNEL + channel) & 1)) {
            wanted = music[CT_YM_VOICES + channel];
            wanted.level = MAX(wanted.level - (3 * volume + 1) / 2, 0);
        }
        const ct_cell *has = &heard[channel];
        if (!has->level && (!wanted.level || (has_effect && !effects[channel].level)))
            continue;
        bool has_any_pitch = has_effect && channel == CT_PSG_NOISE;
        if (has->level != wanted.level || has->unit != wanted.unit ||
            (!has_any_pitch && MAX(has->pitch, 1) != MAX(wanted.pitch, 1)))
            ct_mix_check_fail(&g->check, "the PSG's %s is wrong", ct_psg_voice_name(channel));
    }
}

// The streams' own check has a model of the fades, so here the volume is taken from the driver.
static void play_frame(game *g) {
    if (!g->has_updated)
        ct_mix_check_update(&g->check, md_result(&g->console, md_call(&g->console, "ct_update", 0, 0)));
    g->has_updated = false;
    md_finish_fm_writes(&g->console);
    ct_mix_check_call(&g->check, md_result(&g->console, 0));
    bool is_paused = *md_variable(&g->console, "paused");
    int volume = md_variable(&g->console, "sent")[3];
    g->may_be_early = advance_music(g, is_paused) > 1;
    const ct_cell *music = g->heard == SILENT ? NULL : ct_timeline_cell(&g->song->timeline, g->heard, 0);
    compare_fm(g, music, volume, is_paused);
    compare_psg(g, music, volume, is_paused);
    md_next_frame(&g->console);
}

// ---- The game ----

static void call(game *g, const char *name, int first, int second) {
    ct_mix_check_call(&g->check, md_result(&g->console, md_call(&g->console, name, first, second)));
}

static void change_song(game *g, int number) {
    const md_fm_track *track = number == CT_NO_TRACK ? NULL : g->image->fm->tracks[number];
    int seed = 1 + ct_roll(&g->check, UINT16_MAX);
    call(g, "ct_asm_seed", seed, 0);
    call(g, number == CT_NO_TRACK ? "ct_stop" : "ct_asm_play", number, 0);
    g->streams = number != CT_NO_TRACK && !track;
    g->song = track ? track->score.song : NULL;
    g->read = SILENT;
    if (!track)
        return;
    g->effects.order = track->order;
    g->cursor = ct_cursor_start(g->song, (ct_route){seed, .entry = -1});
    g->is_starting = true;
    g->prelude_ticks = MD_PRELUDE_TICKS;
    g->pace = 0;
}

// Now and then the frame's update interrupts the call. It is put off until the call's end, unless it comes
// before the call has done anything.
static void play_effect(game *g) {
    int effect = ct_roll(&g->check, (int)g->image->soundtrack->effects->len),
        priority = ct_roll(&g->check, 40);
    bool has_dac = !g->streams || !md_is_playing(&g->console);
    enum { STEPS_TO_THE_LOCK = 8 };
    if (ct_one_in(&g->check, 4)) {
        md_call_interrupted(&g->console, "ct_asm_play_effect", effect, priority,
                            STEPS_TO_THE_LOCK + ct_roll(&g->check, LONGEST_CALL_STEPS));
        g->has_updated = true;
    } else {
        call(g, "ct_asm_play_effect", effect, priority);
    }
    md_fm_model_play_effect(&g->effects, (int)g->image->soundtrack->songs->len + effect, priority, has_dac);
    if (!md_sampled_effect_at(g->image, effect))
        md_model_play_effect(&g->psg_effects, effect, priority);
}

static void stop_effect(game *g) {
    int effect = ct_roll(&g->check, (int)g->image->soundtrack->effects->len + 1) - 1;
    call(g, "ct_asm_stop_effect", effect, 0);
    md_fm_model_stop_effect(&g->effects,
                            effect < 0 ? MD_EVERY_EFFECT : (int)g->image->soundtrack->songs->len + effect);
    md_model_stop_effect(&g->psg_effects, effect);
}

static void change_mix(game *g) {
    ct_mix_check *check = &g->check;
    int extras = g->image->extras;
    switch (ct_roll(check, 8)) {
    case 0: call(g, "ct_pause", 0, 0); break;
    case 1: call(g, "ct_asm_fade_out", ct_roll(check, 40), 0); break;
    case 2: call(g, "ct_asm_fade_in", ct_roll(check, 40), 0); break;
    case 3: call(g, "ct_asm_set_volume", ct_roll(check, MD_MUTE + 1), 0); break;
    case 4:
        if (extras & CT_WITH_TEMPO)
            call(g, "ct_asm_set_tempo",
                 g->tempo = CT_TEMPO_SLOWEST + ct_roll(check, CT_TEMPO_FASTEST - CT_TEMPO_SLOWEST + 1), 0);
        if (extras & CT_WITH_MUTE)
            call(g, "ct_asm_mute", g->mutes = ct_roll(check, 1 << CHANNELS), 0);
        break;
    default: // back to normal, so that the mixer also falls asleep
        call(g, "ct_resume", 0, 0);
        call(g, "ct_asm_set_volume", 0, 0);
        if (extras & CT_WITH_TEMPO)
            call(g, "ct_asm_set_tempo", g->tempo = CT_TEMPO_NORMAL, 0);
        if (extras & CT_WITH_MUTE)
            call(g, "ct_asm_mute", g->mutes = 0, 0);
    }
}

static void make_calls(game *g, int frame) {
    const ct_soundtrack *soundtrack = g->image->soundtrack;
    if (soundtrack->songs->len && (!frame || ct_one_in(&g->check, 200)))
        change_song(g, frame && ct_one_in(&g->check, 5) ? CT_NO_TRACK
                                                        : ct_roll(&g->check, (int)soundtrack->songs->len));
    if (ct_one_in(&g->check, 40))
        change_mix(g);
    if (soundtrack->effects->len && ct_one_in(&g->check, 60))
        stop_effect(g);
    bool is_busy = frame / 150 % 2;
    if (soundtrack->effects->len && ct_one_in(&g->check, is_busy ? 4 : 50))
        play_effect(g);
}

static bool play_game(const md_image *image, ct_costs *costs, guint32 seed, ct_region region,
                      ct_diags *diags) {
    bool is_bounded = image->has_all_regions || region == image->soundtrack->region;
    int frames = image->soundtrack->effects->len ? GAME_FRAMES : GAME_FRAMES / 3;
    g_autofree game *g = g_new(game, 1);
    *g = (game){ct_mix_check_new(seed, is_bounded ? costs : NULL),
                image,
                .region = region,
                .effects = {.fm = image->fm, .order = MD_USUAL_ORDER},
                .tempo = CT_TEMPO_NORMAL,
                .read = SILENT};
    ct_psg_listener_init(&g->psg);
    md_effects_model_init(&g->psg_effects, &image->psg);
    md_console_start(&g->console, image,
                     (ct_md_setup){.region = region,
                                   .rom_wait_clocks = MD_ROM_WAIT_CLOCKS,
                                   .write_psg = hear_psg,
                                   .write_ym = hear_ym,
                                   .context = g});
    int frame = 0;
    for (; frame < frames && !g->check.problem; frame++) {
        make_calls(g, frame);
        play_frame(g);
    }
    md_console_clear(&g->console);
    costs->stack_bytes = MAX(costs->stack_bytes, g->check.stack_bytes);
    return ct_mix_check_finish(&g->check, diags, "in frame %d of a game with FM on %s", frame - 1,
                               ct_region_name(region));
}

bool md_check_fm_mix(const md_image *image, ct_costs *costs, guint32 seed, ct_diags *diags) {
    return play_game(image, costs, seed, CT_NTSC, diags) && play_game(image, costs, seed + 1, CT_PAL, diags);
}
