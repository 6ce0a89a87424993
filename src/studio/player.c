#include "studio/player.h"

enum { BLOCK_SAMPLES = 2048, SMALLEST_DFT_BITS = 8, DRIFT_FRAMES = 3 };

void ct_player_init(ct_player *player) {
    *player = (ct_player){.held_frame = CT_FROM_START, .ready = g_array_new(false, true, sizeof(float))};
}

static void unload(ct_player *player) {
    ct_live_clear(&player->live);
    g_clear_pointer(&player->edition, ct_studio_build_unref);
}

void ct_player_clear(ct_player *player) {
    unload(player);
    g_clear_pointer(&player->resampler, soxr_delete);
    g_clear_pointer(&player->ready, g_array_unref);
}

static int song_count(const ct_studio_build *edition) {
    return edition ? (int)edition->source->soundtrack.songs->len : 0;
}

const ct_song *ct_player_song(const ct_player *player) {
    return song_count(player->edition)
               ? ct_soundtrack_song(&player->edition->source->soundtrack, player->song)
               : NULL;
}

static bool is_running(const ct_player *player) {
    return player->edition && player->is_playing && player->live.song != CT_NO_SONG;
}

static int first_frame(const ct_player *player) {
    ct_route route = {player->live.seed, player->live.intensity, -1};
    return ct_player_song(player) ? ct_cursor_start(ct_player_song(player), route).from : 0;
}

int ct_player_frame(const ct_player *player) {
    if (is_running(player))
        return (int)player->live.cursor.frame;
    return player->held_frame == CT_FROM_START ? first_frame(player) : player->held_frame;
}

static const ct_survey *survey_of(const ct_player *player) {
    return player->edition->surveys ? &g_array_index(player->edition->surveys, ct_survey, player->song)
                                    : NULL;
}

// A song that a draft lacks waits for the whole edition.
void ct_player_go(ct_player *player, int song, int frame, bool is_playing) {
    const ct_studio_build *edition = player->edition;
    if (!song_count(edition))
        return;
    bool was_running = is_running(player);
    if (song != player->song)
        player->loop_to = player->loop_from;
    player->song = CLAMP(song, 0, song_count(edition) - 1);
    player->held_frame =
        CLAMP(frame, CT_FROM_START, ct_timeline_frames(&ct_player_song(player)->timeline) - 1);
    player->is_playing = is_playing;
    frame = player->held_frame == CT_FROM_START ? first_frame(player) : player->held_frame;
    if (is_playing && !ct_studio_build_is_draft(edition))
        ct_live_seek(&player->live, player->song, frame, survey_of(player)->bookmarks);
    else if (is_playing && edition->only_song == player->song)
        ct_live_seek(&player->live, 0, frame, NULL);
    else if (was_running || is_playing)
        ct_live_start(&player->live, CT_NO_SONG, (ct_route){.intensity = player->live.intensity, -1});
}

static int find_song(const ct_studio_build *edition, const ct_song *like, int number) {
    const ct_soundtrack *soundtrack = &edition->source->soundtrack;
    for (int step = 0, count = song_count(edition); like && step < count; step++)
        if (g_str_equal(ct_soundtrack_song(soundtrack, (number + step) % count)->name, like->name))
            return (number + step) % count;
    return MAX(MIN(number, song_count(edition) - 1), 0);
}

static int sides_of(const ct_studio_build *edition) {
    return 1 + edition->source->target->stereo;
}

static double rate_of(const ct_studio_build *edition) {
    return edition->source->target->sample_rate_hz(&edition->soundtrack);
}

// Small transforms keep the resampler from holding sound back.
static void renew_resampler(ct_player *player, const ct_studio_build *edition) {
    const ct_studio_build *old = player->edition;
    if (old && rate_of(old) == rate_of(edition) && sides_of(old) == sides_of(edition))
        return;
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_MQ, 0);
    soxr_runtime_spec_t runtime = soxr_runtime_spec(1);
    runtime.log2_min_dft_size = runtime.log2_large_dft_size = SMALLEST_DFT_BITS;
    g_clear_pointer(&player->resampler, soxr_delete);
    player->resampler =
        soxr_create(rate_of(edition), CT_PLAYER_RATE_HZ, sides_of(edition), NULL, NULL, &quality, &runtime);
}

void ct_player_load(ct_player *player, ct_studio_build *edition) {
    if (!edition) {
        ct_player_clear(player);
        ct_player_init(player);
        return;
    }
    int frame = is_running(player) ? ct_player_frame(player) : player->held_frame;
    int intensity = player->live.intensity;
    player->song = find_song(edition, ct_player_song(player), player->song);
    renew_resampler(player, edition);
    unload(player);
    player->edition = g_atomic_rc_box_acquire(edition);
    ct_live_init(&player->live, edition->source->target, &edition->build, &edition->soundtrack);
    player->live.intensity = intensity;
    player->is_playing &= song_count(edition) > 0;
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
    const GPtrArray *effects = player->edition ? player->edition->soundtrack.effects : NULL;
    if (!effects || effect < 0 || effect >= (int)effects->len)
        return NULL;
    if (priority < 0 || player->live.kind->has_fixed_priorities)
        priority = ct_live_priority(player->live.kind, effects->pdata[effect]);
    *claim = ct_live_fire(&player->live, effect, MIN(priority, UINT8_MAX));
    return ct_live_explain(&player->live, effect, *claim);
}

static void resample(ct_player *player, GArray *samples) {
    size_t sides = sides_of(player->edition), left = samples->len / sides, taken = 0, made = 0;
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

// The original runs on by itself, and goes to the cursor when that has jumped.
static void add_original(ct_player *player, const GArray *original, double frame, guint from) {
    int64_t frame_samples = CT_PLAYER_RATE_HZ / ct_player_song(player)->rate_hz;
    int64_t wanted = (int64_t)(frame * (double)frame_samples);
    if (ABS(wanted - player->original_at) > DRIFT_FRAMES * frame_samples)
        player->original_at = wanted;
    for (guint at = from; at < player->ready->len && player->original_at < original->len; at++) {
        g_array_index(player->ready, float, at) +=
            CT_LIVE_STREAM_LEVEL * (float)g_array_index(original, int16_t, player->original_at) / -INT16_MIN;
        player->original_at += at % 2;
    }
}

static void turn_round(ct_player *player, int played) {
    int next = ct_player_frame(player);
    bool loops = player->loop_to > player->loop_from,
         was_inside = played >= player->loop_from && played < player->loop_to;
    bool has_left = next < player->loop_from || next >= player->loop_to || player->live.cursor.is_over ||
                    (next < played && next != player->loop_from && !ct_player_song(player)->flow);
    if (loops && was_inside && has_left) {
        bool is_whole =
            player->loop_to - player->loop_from >= ct_timeline_frames(&ct_player_song(player)->timeline);
        ct_player_go(player, player->song, is_whole ? CT_FROM_START : player->loop_from, true);
    } else if (player->live.cursor.is_over) {
        player->is_playing = false;
        player->held_frame = CT_FROM_START;
    }
}

static void make_frame(ct_player *player) {
    ct_live *live = &player->live;
    const ct_survey *survey = is_running(player) ? survey_of(player) : NULL;
    int stream = 1 << (live->kind->channels - 1);
    bool swaps = survey && survey->original && player->plays_original && !(player->muted & stream);
    double frame = live->cursor.frame;
    guint made = player->ready->len;
    live->console->muted = player->muted | (swaps ? stream : 0);
    player->cycles = ct_live_run_frame(live);
    resample(player, live->console->samples);
    if (swaps)
        add_original(player, survey->original, frame, made);
    if (is_running(player))
        turn_round(player, (int)frame);
}

void ct_player_mix(ct_player *player, float *out, int count) {
    if (!player->edition)
        return;
    while ((int)player->ready->len < 2 * count)
        make_frame(player);
    for (int i = 0; i < 2 * count; i++)
        out[i] += g_array_index(player->ready, float, i);
    g_array_remove_range(player->ready, 0, 2 * count);
}
