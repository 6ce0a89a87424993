// The Mega Drive's mix check (build/mix_check.h). It plays the effects over the songs on the built driver,
// with fades and in both regions, and compares the PSG and every sample of the DAC with plain models. The
// game fires effects at random, and takes the music through a fixed round of calls at random moments.
#include "consoles/megadrive/run/verify.h"

#include "build/mix_check.h"

#include <math.h>

// ---- The song's model: what the DAC must play, by the rules of docs/megadrive/driver.md ----

// It decodes the stream span by span, and follows the flow with the driver's own random numbers, at intensity
// 0. A fade is a ramp from 0 to FADE_END, which adds to the attenuation, and pauses the song when it gets
// there.
enum { FADE_END = 0x7FFF, FADE_A_STEP = (FADE_END + 1) / (MD_MUTE + 1), FULL_GAIN = 32768 };

typedef struct {
    const md_stream *stream; // NULL before the first song
    uint16_t random_state;   // for the flow's choices
    int node, span;          // the node is the flow's
    size_t sample;           // the next, from the span's start
    int level;
    bool has_ended;

    int volume;
    int fade, fade_step; // from 0, for the song as it is, up to 0x7FFF
    bool is_paused;
} song_model;

static const ct_flow_section *section_of(const song_model *model) {
    const ct_flow *flow = model->stream->flow;
    return ct_flow_section_at(flow, ct_flow_node_at(flow, model->node)->value);
}

static void enter_span(song_model *model, int span) {
    model->span = span;
    model->sample = 0;
    model->level = md_span_at(model->stream, span)->level;
}

static void enter_node(song_model *model, int node) {
    const ct_flow *flow = model->stream->flow;
    model->node = ct_flow_decide(flow, node, 0, &model->random_state);
    model->has_ended = ct_flow_node_at(flow, model->node)->kind == CT_FLOW_END;
    if (!model->has_ended)
        enter_span(model, section_of(model)->from);
}

static void model_update(song_model *model) {
    if (model->is_paused)
        return;
    model->fade += model->fade_step;
    model->is_paused = model->fade > FADE_END;
    if (model->is_paused || model->fade < 0)
        model->fade_step = 0;
    model->fade = CLAMP(model->fade, 0, FADE_END);
}

// The volume with the fade: 0 is the loudest, and each step is 3 dB.
static int model_attenuation(const song_model *model) {
    return MIN(model->volume + model->fade / FADE_A_STEP, MD_MUTE);
}

// The song must not have ended.
static int model_next_level(song_model *model) {
    const md_stream *stream = model->stream;
    const md_span *span = md_span_at(stream, model->span);
    int level = md_decode_sample(stream, span, model->sample++, model->level);
    model->level = level;
    if (model->sample < md_code_samples(stream) * (span->to - span->from))
        return level;
    if (model->span + 1 < section_of(model)->to)
        enter_span(model, model->span + 1);
    else
        enter_node(model, ct_flow_node_at(stream->flow, model->node)->next[0]);
    return level;
}

// The quietest even volumes may have no table, and are then a step louder.
int md_attenuate(const md_image *image, int level, int attenuation) {
    if (attenuation % 2 == 0 && attenuation >= (int)md_symbol_value(image, "FIRST_SHARED_VOLUME"))
        attenuation--;
    if (attenuation == MD_MUTE)
        return CT_SILENT_LEVEL;
    double gain = round(FULL_GAIN * pow(10, -3.0 * attenuation / 20)) / FULL_GAIN;
    return CT_SILENT_LEVEL + (int)floor((level - CT_SILENT_LEVEL) * gain + 0.5);
}

// ---- The game ----

typedef enum { PLAY, FADE_OUT, FADE_IN, SET_VOLUME, PAUSE, RESUME, MUSIC_CALLS } music_call;

// Each round starts the next song. Every song has been verified alone, and the mix is the same for all.
enum { ROUNDS = 3 };
// A fade is sometimes longer than the wait for the next call, and is then turned round halfway.
enum { SHORTEST_WAIT = 6, LONGEST_WAIT = 12, LONGEST_FADE = 10 };
// The frames that a song may take to reach its rate, after it is started or resumed. The most is for a low
// rate just after ct_init, when the Z80 is still setting itself up.
enum { STARTING_FRAMES = 5 };
// An effect is fired in one frame of so many; likewise for the others.
enum { FIRE_ODDS = 3, STOP_ODDS = 16, INTERRUPT_ODDS = 4 };
// Two voices at their highest rate leave the Z80 the time to start a sample about this often.
enum { FRAMES_BETWEEN_SAMPLES = 6 };
// The instructions that ct_is_playing takes when it does not poll the Z80.
enum { POLL_STEPS = 12 };

// An update with many FM writes holds the Z80 for longer than it can win back within the frame.
static const double RATE_TOLERANCE = 0.02, FM_RATE_TOLERANCE = 0.06;

typedef struct {
    uint8_t value;
    int resting_value; // that the song's voice holds, or -1 if the song plays
    int effect_levels[MD_MOST_EFFECT_VOICES];
} heard_sample;

typedef struct {
    md_console console;
    ct_mix_check *check;
    int effect_turns, music_turns, frames_to_next_sample;

    ct_psg_listener chip;
    GArray *samples; // of heard_sample, in this frame
    int64_t last_time, longest_gap;

    md_effects_model effects;
    md_sampled_model sampled;
    song_model song;
    int attenuation;      // that the Z80 was last heard to have
    int last_attenuation; // that the last update sent
    int steady_frames;    // since the song last started, paused or resumed
} game;

static void hear_dac(void *context, int64_t time, uint8_t value) {
    game *g = context;
    const ct_md_machine *machine = &g->console.machine;
    if (!g->sampled.console) // it is still starting
        return;
    heard_sample heard = {value, .resting_value = -1};
    if (machine->song_rests) // HL points to it, as a signed byte
        heard.resting_value = machine->z80_ram[z80ex_get_reg(machine->z80, regHL)] ^ CT_SILENT_LEVEL;
    md_model_next_levels(&g->sampled, time, heard.effect_levels);
    g_array_append_val(g->samples, heard);
    if (g->console.image->mixer.effect_voices && g->last_time)
        g->longest_gap = MAX(g->longest_gap, time - g->last_time);
    g->last_time = time;
}

static void hear_psg(void *context, int64_t time, uint8_t value) {
    (void)time;
    ct_psg_listener_write(&((game *)context)->chip, value);
}

static int roll(const game *g, int lowest, int highest) {
    return g_rand_int_range(g->check->random, lowest, highest + 1);
}

static void call_effects(game *g) {
    // Priorities that are close overtake each other as they weaken, and the last two reach the limit of 255.
    static const int priorities[] = {0, 10, 12, 20, 250, 255};
    int count = (int)g->console.image->soundtrack->effects->len;
    g->frames_to_next_sample -= g->frames_to_next_sample > 0;
    bool must_wait =
        g->frames_to_next_sample && md_sampled_effect_at(g->console.image, g->effect_turns % count);
    if (ct_one_in(g->check, FIRE_ODDS) && !must_wait) {
        int number = g->effect_turns++ % count,
            priority = priorities[roll(g, 0, G_N_ELEMENTS(priorities) - 1)];
        md_call(&g->console, "ct_asm_play_effect", number, priority);
        if (md_sampled_effect_at(g->console.image, number)) {
            md_model_play_sample(&g->sampled, number, priority);
            g->frames_to_next_sample = g->sampled.may_overload ? FRAMES_BETWEEN_SAMPLES : 0;
        }
        md_model_play_effect(&g->effects, number, priority);
    }
    if (ct_one_in(g->check, STOP_ODDS)) {
        int number = roll(g, MD_EVERY_EFFECT, count - 1);
        md_call(&g->console, "ct_asm_stop_effect", number, 0);
        md_model_stop_effect(&g->effects, number);
        md_model_stop_sample(&g->sampled, number);
    }
}

// The song before goes on until the Z80 takes the order, so the game waits a frame without listening.
static void play_song(game *g, int number) {
    int seed = roll(g, 1, UINT16_MAX);
    md_call(&g->console, "ct_stop", 0, 0);
    md_next_frame(&g->console);
    g_array_set_size(g->samples, 0);
    md_call(&g->console, "ct_asm_seed", seed, 0);
    int64_t longest_gap = g->longest_gap; // the Z80 is stopped while it gets the song's tables
    md_call(&g->console, "ct_asm_play", number, 0);
    g->last_time = 0;
    g->longest_gap = longest_gap;
    g->song = (song_model){md_stream_at(g->console.image, number), seed, .volume = g->song.volume};
    enter_node(&g->song, 0);
    g->steady_frames = 0;
}

static void call_music(game *g) {
    g_autoptr(GArray) streams = CT_ARRAY_OF(int);
    for (int song = 0; song < (int)g->console.image->streams->len; song++)
        if (md_streams_song(g->console.image, song))
            g_array_append_val(streams, song);
    int songs = (int)streams->len, turn = g->music_turns++;
    int frames = roll(g, 1, LONGEST_FADE), fade_step = (FADE_END + frames - 1) / frames;
    if (!songs)
        return;
    switch (turn % MUSIC_CALLS) {
    case PLAY: play_song(g, g_array_index(streams, int, turn / MUSIC_CALLS % songs)); break;
    case FADE_OUT:
        md_call(&g->console, "ct_asm_fade_out", frames, 0);
        g->song.fade_step = fade_step;
        break;
    case FADE_IN:
        md_call(&g->console, "ct_asm_fade_in", frames, 0);
        // It starts from as far as a fade out has come, or else from silence.
        g->song.fade = g->song.fade ? g->song.fade : FADE_END;
        g->song.fade_step = -fade_step;
        g->song.is_paused = false;
        break;
    case SET_VOLUME:
        g->song.volume = roll(g, 0, MD_MUTE / 2);
        md_call(&g->console, "ct_asm_set_volume", g->song.volume, 0);
        break;
    case PAUSE:
        md_call(&g->console, "ct_pause", 0, 0);
        g->song.is_paused = true;
        break;
    default:
        md_call(&g->console, "ct_resume", 0, 0);
        g->song.fade = g->song.fade_step = 0;
        g->song.is_paused = false;
    }
}

// ---- The checks. The first two return what is wrong, or NULL. ----

static bool fits(const game *g, const heard_sample *heard, int level) {
    return heard->value ==
           md_mix(md_attenuate(g->console.image, level, g->attenuation), heard->effect_levels);
}

// The Z80 takes a new volume up once, in the blank at the frame's end; at a low rate, just after it.
static const char *check_samples(game *g) {
    int attenuation = model_attenuation(&g->song);
    for (guint i = 0; i < g->samples->len; i++) {
        const heard_sample *heard = &g_array_index(g->samples, heard_sample, i);
        if (heard->resting_value >= 0 && heard->value != md_mix(heard->resting_value, heard->effect_levels))
            return "the DAC gets another sample than the effects have";
        if (heard->resting_value >= 0)
            continue;
        if (!g->song.stream || g->song.has_ended)
            return "the song does not end";
        int level = model_next_level(&g->song);
        if (!fits(g, heard, level))
            g->attenuation = g->last_attenuation;
        if (!fits(g, heard, level))
            g->attenuation = g->last_attenuation = attenuation;
        if (!fits(g, heard, level))
            return "the DAC gets another sample than the song has at this volume";
    }
    g->attenuation = g->last_attenuation;
    g->last_attenuation = attenuation;
    return NULL;
}

static const char *check_rate(const game *g) {
    if (g->longest_gap * MD_ROUND_SCALE > 2LL * g->console.image->round * CT_MD_Z80_CLOCKS)
        return "the driver leaves a gap in an effect";
    int played = 0;
    for (guint i = 0; i < g->samples->len; i++)
        played += g_array_index(g->samples, heard_sample, i).resting_value < 0;
    if (!g->song.stream || g->song.has_ended || g->steady_frames < STARTING_FRAMES)
        return NULL;
    if (g->song.is_paused)
        return played ? "the song does not pause" : NULL;
    double sample_clocks = (double)g->song.stream->round * CT_MD_Z80_CLOCKS / MD_ROUND_SCALE;
    double share = played * sample_clocks / ct_md_frame_clocks(g->console.machine.setup.region);
    bool is_overloaded = g->sampled.may_overload && g->console.machine.setup.region == CT_PAL &&
                         (g->sampled.voices[0].is_on || g->sampled.voices[1].is_on);
    bool may_wait = share < 1 && (md_may_stall(g->console.image) || is_overloaded);
    double tolerance = g->console.image->mixer.has_fm ? FM_RATE_TOLERANCE : RATE_TOLERANCE;
    return fabs(share - 1) > tolerance && !may_wait ? "the song does not keep its rate" : NULL;
}

// An update that interrupts another call is not timed.
static void check_frame(game *g) {
    bool was_paused = g->song.is_paused;
    int cycles = 0;
    if (ct_one_in(g->check, INTERRUPT_ODDS))
        md_call_interrupted(&g->console, "ct_is_playing", 0, 0, roll(g, 0, POLL_STEPS));
    else
        cycles = md_call(&g->console, "ct_update", 0, 0);
    md_model_count_frame(&g->sampled);
    md_next_frame(&g->console);
    ct_mix_check_update(g->check, md_result(&g->console, cycles));
    model_update(&g->song);
    g->steady_frames = g->song.is_paused == was_paused ? g->steady_frames + 1 : 0;
    ct_cell wanted[CT_PSG_VOICES], heard[CT_PSG_VOICES];
    md_model_play_frame(&g->effects, wanted);
    ct_psg_listener_end_frame(&g->chip, heard);
    for (int channel = 0; channel < CT_PSG_CHANNELS; channel++)
        if (!ct_psg_sounds_same(wanted, heard, channel, false))
            ct_mix_check_fail(g->check, "the PSG plays something else than the effects");
    const char *problem = check_samples(g);
    problem = problem ? problem : check_rate(g);
    problem = problem ? problem : g->sampled.problem;
    if (problem)
        ct_mix_check_fail(g->check, "%s", problem);
    g_array_set_size(g->samples, 0);
}

// Returns the last song that was played, or NULL.
static const md_stream *play_in_region(const md_image *image, ct_mix_check *check, ct_region region) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(heard_sample));
    game *g = &(game){.check = check, .samples = samples};
    ct_psg_listener_init(&g->chip);
    md_effects_model_init(&g->effects, &image->psg);
    md_console_start(&g->console, image,
                     (ct_md_setup){.region = region,
                                   MD_ROM_WAIT_CLOCKS,
                                   hear_dac,
                                   hear_psg,
                                   g,
                                   .hears_rests = image->mixer.effect_voices});
    md_sampled_model_init(&g->sampled, &g->console);
    // With both voices busy, or with FM to write, a new song or effect may cost another its end. The song
    // must still go on.
    g->sampled.may_overload = image->mixer.effect_voices > 1 || image->mixer.has_fm;
    int effects = (int)image->soundtrack->effects->len;
    while (!check->problem && (g->music_turns < ROUNDS * MUSIC_CALLS || g->effect_turns < effects)) {
        bool was_paused = g->song.is_paused;
        call_music(g);
        if (g->song.is_paused != was_paused)
            g->steady_frames = 0;
        for (int frames = roll(g, SHORTEST_WAIT, LONGEST_WAIT); frames && !check->problem; frames--) {
            call_effects(g);
            check_frame(g);
        }
    }
    md_console_clear(&g->console);
    return g->song.stream;
}

bool md_check_mix(const md_image *image, ct_costs *costs, guint32 seed, ct_diags *diags) {
    if (!image->soundtrack->effects->len)
        return true;
    ct_mix_check check = ct_mix_check_new(seed, costs);
    ct_region region = CT_NTSC;
    const md_stream *last = play_in_region(image, &check, region);
    if (!check.problem) {
        region = CT_PAL;
        last = play_in_region(image, &check, region);
    }
    costs->stack_bytes = MAX(costs->stack_bytes, check.stack_bytes);
    g_autofree char *under = last ? g_strdup_printf("song \"%s\"", last->song->name) : g_strdup("silence");
    return ct_mix_check_finish(&check, diags, "with effects over %s on %s", under, ct_region_name(region));
}
