// Plays a build for the studio, `cartune play` and the .html report. Whenever more sound is wanted, it runs
// the driver for a frame and resamples what the synthesiser has made. The driver runs even while no song
// does, so that effects can be fired; pausing, seeking and loading a new build all restart it.
#include "studio/player.h"

enum { BLOCK_SAMPLES = 2048, SMALLEST_DFT_BITS = 8, MOST_DRIFT_FRAMES = 3 };

void ct_player_init(ct_player *player) {
    *player = (ct_player){.held_frame = CT_FROM_START, .ready = g_array_new(false, true, sizeof(float))};
}

void ct_player_clear(ct_player *player) {
    ct_live_clear(&player->live);
    ct_studio_build_set(&player->built, NULL);
    g_clear_pointer(&player->resampler, soxr_delete);
    g_clear_pointer(&player->ready, g_array_unref);
}

// The player numbers songs as the source does, even while a partial build has only one of them.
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

static int held_frame(const ct_player *player) {
    if (player->held_frame != CT_FROM_START)
        return player->held_frame;
    ct_route route = {player->live.seed, player->live.intensity, .entry = -1};
    return ct_player_song(player) ? ct_cursor_start(ct_player_song(player), route).from : 0;
}

int ct_player_frame(const ct_player *player) {
    return is_running(player) ? (int)player->live.cursor.frame : held_frame(player);
}

// A song that a partial build lacks stays silent until the whole build is loaded.
void ct_player_go(ct_player *player, int song, int frame, bool is_playing) {
    const ct_studio_build *built = player->built;
    if (!song_count(built))
        return;
    bool was_running = is_running(player);
    if (song != player->song)
        player->loop_to = player->loop_from;
    player->song = CLAMP(song, 0, song_count(built) - 1);
    int last_frame = ct_timeline_frames(&ct_player_song(player)->timeline) - 1;
    player->held_frame = CLAMP(frame, CT_FROM_START, last_frame);
    player->is_playing = is_playing;
    if (is_playing && built->only_song == CT_NO_SONG)
        ct_live_seek(&player->live, player->song, held_frame(player),
                     built->profiles[player->song].bookmarks);
    else if (is_playing && built->only_song == player->song)
        ct_live_seek(&player->live, 0, held_frame(player), NULL);
    else if (was_running || is_playing)
        ct_live_start(&player->live, CT_NO_SONG,
                      (ct_route){.intensity = player->live.intensity, .entry = -1});
}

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
    return built->source->target->stereo ? 2 : 1;
}

static double rate_of(const ct_studio_build *built) {
    return ct_sample_rate_hz(built->source->target, &built->soundtrack);
}

void ct_player_load(ct_player *player, ct_studio_build *built) {
    if (!built) {
        ct_player_clear(player);
        ct_player_init(player);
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
            soxr_create(rate_of(built), CT_PLAYER_RATE_HZ, sides_of(built), NULL, NULL, &quality, &runtime);
    }
    int frame = is_running(player) ? ct_player_frame(player) : player->held_frame;
    int intensity = player->live.intensity;
    player->song = find_song(built, ct_player_song(player), player->song);
    ct_live_clear(&player->live);
    ct_studio_build_set(&player->built, built);
    ct_live_init(&player->live, built->source->target, &built->build, &built->soundtrack);
    player->live.intensity = intensity;
    player->is_playing = player->is_playing && song_count(built) > 0;
    ct_player_go(player, player->song, frame, player->is_playing);
}

void ct_player_set_intensity(ct_player *player, int intensity) {
    player->live.intensity = CLAMP(intensity, 0, CT_MAX_INTENSITY);
}

void ct_player_ask_for_entry(ct_player *player, int entry) {
    const ct_flow *flow = is_running(player) ? ct_player_song(player)->flow : NULL;
    if (flow && entry >= 0 && entry < (int)flow->entries->len)
        player->live.entry = entry;
}

char *ct_player_fire(ct_player *player, int effect, int priority, ct_claim *claim) {
    const GPtrArray *effects = player->built ? player->built->soundtrack.effects : NULL;
    if (!effects || effect < 0 || effect >= (int)effects->len)
        return NULL;
    if (priority < 0 || player->live.kind->fixed_priority)
        priority = ct_live_priority(player->live.kind, effects->pdata[effect]);
    *claim = ct_live_fire(&player->live, effect, MIN(priority, UINT8_MAX));
    return ct_live_explain(&player->live, effect, *claim);
}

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
    int64_t frame_samples = CT_PLAYER_RATE_HZ / ct_player_song(player)->rate_hz;
    int64_t wanted = (int64_t)(frame * (double)frame_samples);
    if (ABS(wanted - player->reference_at) > MOST_DRIFT_FRAMES * frame_samples)
        player->reference_at = wanted;
    for (guint at = from; at < player->ready->len && player->reference_at < reference->len; at += 2) {
        float sample = (float)g_array_index(reference, int16_t, player->reference_at++) / -INT16_MIN;
        g_array_index(player->ready, float, at) += CT_LIVE_STREAM_LEVEL * sample;
        g_array_index(player->ready, float, at + 1) += CT_LIVE_STREAM_LEVEL * sample;
    }
}

// After frame `played`: goes back if that has led out of the frames to repeat, or stops if the song is over.
static void loop_or_stop(ct_player *player, int played) {
    const ct_song *song = ct_player_song(player);
    int next = ct_player_frame(player), from = player->loop_from, to = player->loop_to;
    bool was_inside = played >= from && played < to;
    // The song's own loop point may lie within those frames.
    bool has_looped = !song->flow && next < played && next != from;
    if (was_inside && (next < from || next >= to || has_looped || player->live.cursor.is_over)) {
        bool is_whole_song = to - from >= ct_timeline_frames(&song->timeline);
        ct_player_go(player, player->song, is_whole_song ? CT_FROM_START : from, true);
    } else if (player->live.cursor.is_over) {
        player->is_playing = false;
        player->held_frame = CT_FROM_START;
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
    guint made = player->ready->len;
    live->renderer->muted = (int)(reference ? player->muted | stream : player->muted);
    player->cycles = ct_live_run_frame(live);
    resample(player, live->renderer->samples);
    if (reference)
        add_reference(player, reference, frame, made);
    if (is_running(player))
        loop_or_stop(player, (int)frame);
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
