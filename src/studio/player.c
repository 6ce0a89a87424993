// Plays a build for the studio, `cartune play` and the .html report. Whenever more sound is wanted, it runs
// the driver for a frame and resamples what the synthesiser has made. The driver runs even while no song
// does, so that effects can be fired. Seeking and loading a new build restart it.
#include "studio/player.h"

enum { BLOCK_SAMPLES = 2048, SMALLEST_DFT_BITS = 8, MOST_DRIFT_FRAMES = 3 };

static const ct_song_position START = {CT_FROM_START, CT_ANY_NODE, -1};

void ct_player_init(ct_player *player, int rate_hz) {
    *player = (ct_player){rate_hz, .held = START, .ready = g_array_new(false, true, sizeof(float))};
}

void ct_player_clear(ct_player *player) {
    ct_live_clear(&player->live);
    ct_live_clear(&player->paused);
    ct_studio_build_set(&player->built, NULL);
    g_clear_pointer(&player->resampler, soxr_delete);
    g_clear_pointer(&player->ready, g_array_unref);
}

// ---- The place in the song ----

// The player numbers songs and frames as the source does, even while a draft has only a part of one song.
static int song_count(const ct_studio_build *built) {
    return built ? (int)built->source->soundtrack.songs->len : 0;
}

const ct_song *ct_player_song(const ct_player *player) {
    if (!song_count(player->built))
        return NULL;
    return ct_soundtrack_song(&player->built->source->soundtrack, player->song);
}

static bool is_running(const ct_player *player) {
    return player->built && player->is_playing && player->live.song != CT_NO_SONG;
}

const ct_live *ct_player_song_console(const ct_player *player) {
    if (is_running(player))
        return &player->live;
    return player->paused.machine ? &player->paused : NULL;
}

static ct_song_position position_of(const ct_player *player) {
    const ct_live *live = ct_player_song_console(player);
    if (!live)
        return player->held;
    return (ct_song_position){ct_frame_in_song(player->built, (int)live->cursor.frame), live->cursor.node,
                              live->entry >= 0 ? live->entry : live->cursor.entry};
}

int ct_player_frame(const ct_player *player) {
    int frame = position_of(player).frame;
    if (frame != CT_FROM_START)
        return frame;
    ct_route route = {player->live.seed, player->live.intensity, .entry = -1};
    return ct_player_song(player) ? ct_cursor_start(ct_player_song(player), route).from : 0;
}

int ct_player_waiting_entry(const ct_player *player) {
    return position_of(player).entry;
}

// Where a draft lacks the song or the frame, the player waits in silence for a build that has it.
static void restart_at(ct_player *player, ct_song_position position, bool is_playing) {
    const ct_studio_build *built = player->built;
    bool had_song = player->live.song != CT_NO_SONG;
    ct_live_clear(&player->paused);
    player->is_playing = false;
    player->held = position;
    player->held.frame =
        CLAMP(position.frame, CT_FROM_START, ct_timeline_frames(&ct_player_song(player)->timeline) - 1);
    int frame = ct_frame_in_build(built, player->song, ct_player_frame(player));
    player->is_playing = is_playing;
    if (is_playing && frame >= 0) {
        ct_live_seek(&player->live, built->only_song == CT_NO_SONG ? player->song : 0, frame, position.node,
                     built->profiles ? built->profiles[player->song].bookmarks : NULL);
        player->live.entry = position.entry;
    } else if (had_song) {
        ct_live_start(&player->live, CT_NO_SONG,
                      (ct_route){.intensity = player->live.intensity, .entry = -1});
    }
}

// Within a song, a waiting entry goes on waiting, and the song keeps to its branch if that has the frame.
void ct_player_go(ct_player *player, int song, int frame, bool is_playing) {
    if (!song_count(player->built))
        return;
    song = CLAMP(song, 0, song_count(player->built) - 1);
    ct_song_position position = song == player->song && frame != CT_FROM_START ? position_of(player) : START;
    position.frame = frame;
    if (song != player->song)
        player->loop_to = player->loop_from;
    player->song = song;
    restart_at(player, position, is_playing);
}

static void init_console(ct_player *player, int intensity) {
    const ct_studio_build *built = player->built;
    ct_live_init(&player->live, built->source->target, &built->build, &built->soundtrack);
    player->live.intensity = intensity;
}

void ct_player_set_playing(ct_player *player, bool is_playing) {
    int intensity = player->live.intensity;
    if (!song_count(player->built) || is_playing == player->is_playing)
        return;
    if (is_running(player)) {
        ct_live_stop_effects(&player->live);
        player->paused = player->live;
        init_console(player, intensity);
    } else if (player->paused.machine) {
        ct_live_clear(&player->live);
        player->live = player->paused;
        player->live.intensity = intensity;
        player->paused = (ct_live){0};
    } else {
        restart_at(player, player->held, is_playing);
    }
    player->is_playing = is_playing;
}

// ---- A new build ----

// Looks for the old song's name from its old number on, so that songs of one name keep their order.
static int find_song(const ct_studio_build *built, const ct_song *old, int number) {
    for (int step = 0; old && step < song_count(built); step++) {
        int song = (number + step) % song_count(built);
        if (g_str_equal(ct_soundtrack_song(&built->source->soundtrack, song)->name, old->name))
            return song;
    }
    return MAX(MIN(number, song_count(built) - 1), 0);
}

static int sides_of(const ct_studio_build *built) {
    return ct_target_sides(built->source->target, &built->soundtrack);
}

static double rate_of(const ct_studio_build *built) {
    return ct_sample_rate_hz(built->source->target, &built->soundtrack);
}

void ct_player_load(ct_player *player, ct_studio_build *built) {
    if (!built) {
        ct_player_clear(player);
        ct_player_init(player, player->rate_hz);
        return;
    }
    const ct_studio_build *old = player->built;
    if (!old || rate_of(old) != rate_of(built) || sides_of(old) != sides_of(built)) {
        g_clear_pointer(&player->resampler, soxr_delete);
        soxr_quality_spec_t quality = soxr_quality_spec(SOXR_MQ, 0);
        // Small transforms keep the resampler's latency low.
        soxr_runtime_spec_t runtime = soxr_runtime_spec(1);
        runtime.log2_min_dft_size = runtime.log2_large_dft_size = SMALLEST_DFT_BITS;
        player->resampler =
            soxr_create(rate_of(built), player->rate_hz, sides_of(built), NULL, NULL, &quality, &runtime);
    }
    ct_song_position position = position_of(player);
    const ct_song *old_song = ct_player_song(player);
    player->song = find_song(built, old_song, player->song);
    if (position.entry >= 0 && song_count(built))
        position.entry = ct_find_entry(ct_soundtrack_song(&built->source->soundtrack, player->song),
                                       ct_flow_entry_at(old_song->flow, position.entry)->name);
    ct_live_clear(&player->live);
    ct_live_clear(&player->paused);
    ct_studio_build_set(&player->built, built);
    init_console(player, player->live.intensity);
    if (song_count(built)) {
        restart_at(player, position, player->is_playing);
    } else {
        player->is_playing = false;
        player->held = START;
    }
}

// ---- What a game does ----

void ct_player_set_intensity(ct_player *player, int intensity) {
    player->live.intensity = CLAMP(intensity, 0, CT_MAX_INTENSITY);
}

void ct_player_ask_for_entry(ct_player *player, int entry) {
    const ct_flow *flow = ct_player_song(player) ? ct_player_song(player)->flow : NULL;
    if (!flow || entry < 0 || entry >= (int)flow->entries->len)
        return;
    if (is_running(player))
        player->live.entry = entry;
    else if (player->paused.machine)
        player->paused.entry = entry;
    else
        player->held.entry = entry;
}

char *ct_player_fire(ct_player *player, int effect, int priority, ct_claim *claim) {
    const GPtrArray *effects = player->built ? player->built->soundtrack.effects : NULL;
    if (!effects || effect < 0 || effect >= (int)effects->len)
        return NULL;
    if (priority < 0 || player->live.kind->fixed_priority)
        priority =
            ct_effect_priority(player->live.kind, &player->built->build, &player->built->soundtrack, effect);
    *claim = ct_live_fire(&player->live, effect, MIN(priority, UINT8_MAX));
    return ct_live_explain(&player->live, effect, *claim);
}

// ---- The sound ----

// Moves the synthesiser's samples to `ready`. Mono sound goes to both sides.
static void resample(ct_player *player, GArray *samples) {
    size_t sides = sides_of(player->built), left = samples->len / sides, taken = 0, made = 0;
    const float *next = (const float *)samples->data;
    do {
        float block[2 * BLOCK_SAMPLES];
        soxr_process(player->resampler, next, left, &taken, block, BLOCK_SAMPLES, &made);
        for (size_t i = 0; i < made; i++)
            g_array_append_vals(player->ready, (float[]){block[i * sides], block[i * sides + sides - 1]}, 2);
        next += taken * sides;
        left -= taken;
    } while (made == BLOCK_SAMPLES || (left && taken));
    g_array_set_size(samples, 0);
}

// Adds the reference to `ready`, from index `from` on. It runs at its own pace, since following every small
// difference would click, and moves to the song's `frame` only after a jump.
static void add_reference(ct_player *player, const GArray *reference, double frame, guint from) {
    int64_t frame_samples = player->rate_hz / ct_player_song(player)->rate_hz;
    int64_t wanted = (int64_t)(frame * (double)frame_samples);
    if (ABS(wanted - player->reference_at) > MOST_DRIFT_FRAMES * frame_samples)
        player->reference_at = wanted;
    for (guint at = from; at < player->ready->len && player->reference_at < reference->len; at += 2) {
        float sample = (float)g_array_index(reference, int16_t, player->reference_at++) / -INT16_MIN;
        g_array_index(player->ready, float, at) += CT_LIVE_STREAM_LEVEL * sample;
        g_array_index(player->ready, float, at + 1) += CT_LIVE_STREAM_LEVEL * sample;
    }
}

// After the frame at `played`: goes back if that has led out of the frames to repeat, stops if the song is
// over, or waits if a draft has run out.
static void loop_or_stop(ct_player *player, ct_song_position played) {
    const ct_song *song = ct_player_song(player);
    const ct_studio_build *built = player->built;
    bool has_run_out = !ct_build_has_ending(built) && player->live.cursor.frame >= built->excerpt.frames;
    bool is_over = player->live.cursor.is_over && !has_run_out;
    int next = ct_player_frame(player), from = player->loop_from, to = player->loop_to;
    bool was_inside = played.frame >= from && played.frame < to;
    // The song's own loop point may lie within those frames.
    bool has_looped = !song->flow && next < played.frame && next != from;
    if (was_inside && (next < from || next >= to || has_looped || is_over)) {
        bool is_whole_song = to - from >= ct_timeline_frames(&song->timeline);
        played.frame = from;
        restart_at(player, is_whole_song ? START : played, true);
    } else if (has_run_out) {
        restart_at(player, position_of(player), true);
    } else if (is_over) {
        player->is_playing = false;
        player->held = START;
    }
}

static void run_frame(ct_player *player) {
    ct_live *live = &player->live;
    // A console that streams has the stream as its last channel. The reference is heard in place of that.
    uint32_t stream = 1U << (ct_target_channels(live->target) - 1);
    const GArray *reference = NULL;
    if (player->plays_reference && is_running(player) && player->built->profiles && !(player->muted & stream))
        reference = player->built->profiles[player->song].reference;
    double frame = live->cursor.frame;
    ct_song_position played = position_of(player);
    guint made = player->ready->len;
    live->renderer->muted = (int)(reference ? player->muted | stream : player->muted);
    player->cycles = ct_live_run_frame(live);
    resample(player, live->renderer->samples);
    if (reference)
        add_reference(player, reference, frame, made);
    if (is_running(player))
        loop_or_stop(player, played);
}

void ct_player_mix(ct_player *player, float *out, int count) {
    if (!player->built)
        return;
    while ((int)player->ready->len < 2 * count)
        run_frame(player);
    for (int i = 0; i < 2 * count; i++)
        out[i] += g_array_index(player->ready, float, i);
    g_array_remove_range(player->ready, 0, 2 * count);
}
