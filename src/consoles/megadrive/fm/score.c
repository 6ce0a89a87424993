// Prepares an FM track for lowering: cuts it into sections, and decides which patches to load ahead.
#include "consoles/megadrive/fm/tokens.h"

// Loading ahead costs bytes, so it is only done in frames that would load more patches than this. It looks
// back so many frames.
enum { MOST_LOADS = 2, LOOK_BACK = 4 };

static bool holds_anything(const ct_song *effect, int lane, int frame) {
    const ct_cell *cell = ct_timeline_cell(&effect->timeline, frame, md_lane_voice(lane));
    const ct_cell *dac = ct_timeline_cell(&effect->timeline, frame, CT_YM_DAC);
    return (cell->flags & CT_SOUNDS && cell->level) || (lane == MD_DAC_LANE && dac->flags & CT_RESTART);
}

int md_part_frames(const ct_soundtrack *soundtrack, const ct_song *effect, int lane) {
    const ct_timeline *timeline = &effect->timeline;
    int frames = ct_timeline_frames(timeline);
    while (frames && !holds_anything(effect, lane, frames - 1))
        frames--;
    if (lane == MD_DAC_LANE)
        frames = MAX(frames, ct_ym_drum_frames(soundtrack, effect));
    return timeline->loops && frames > timeline->loop_start ? G_MAXINT : frames;
}

// The frame in which a track falls silent is in no section, as the driver does that by itself.
static void cut_sections(md_score *score) {
    const ct_song *song = score->song;
    const ct_timeline *timeline = &song->timeline;
    if (song->flow && !song->is_effect) {
        for (int i = 0; i < (int)song->flow->sections->len; i++)
            CT_APPEND(score->sections, md_section, ct_flow_section_at(song->flow, i)->from,
                      ct_flow_section_at(song->flow, i)->to);
        score->joins = ct_flow_joins(song->flow);
        return;
    }
    int end = ct_timeline_frames(timeline) - !timeline->loops,
        loop = timeline->loops ? timeline->loop_start : end;
    if (loop)
        CT_APPEND(score->sections, md_section, 0, loop);
    if (loop < end)
        CT_APPEND(score->sections, md_section, loop, end);
    size_t count = score->sections->len;
    score->joins = g_new0(bool, (count + 1) * count + 1);
    score->joins[count * count] = true;
    if (count == 2)
        score->joins[1] = true;
    if (timeline->loops)
        score->joins[count * count - 1] = true;
}

// The prelude takes the place of the song's start among the joins.
static void add_prelude(md_score *score) {
    size_t old = score->sections->len, count = old + 1;
    bool *joins = g_new0(bool, (count + 1) * count);
    for (size_t i = 0; i <= old; i++)
        memcpy(joins + i * count, score->joins + i * old, old);
    for (size_t i = old; i-- > 0;)
        if (joins[old * count + i])
            score->first_frame = g_array_index(score->sections, md_section, i).from;
    joins[count * count + old] = true;
    g_free(score->joins);
    score->joins = joins;
    CT_APPEND(score->sections, md_section, -MD_PRELUDE_TICKS, 0);
}

// Sets `loads` to the number of channels that change their patch in each frame.
static void find_loads(const md_score *score, uint8_t *loads, uint8_t *lanes) {
    const ct_timeline *timeline = &score->song->timeline;
    for (int lane = 0; lane < MD_FM_LANES; lane++) {
        for (int frame = 0, last = -1; frame < ct_timeline_frames(timeline); frame++) {
            const ct_cell *cell = ct_timeline_cell(timeline, frame, md_lane_voice(lane));
            if (!(cell->flags & CT_SOUNDS))
                continue;
            int patch = score->patches->nearest[cell->patch];
            loads[frame] += patch != last;
            lanes[frame] |= (patch != last) << lane;
            last = patch;
        }
    }
}

// Moves a load to the frame with the fewest others, among those before it in which its channel has died away.
static void load_ahead(md_score *score, uint8_t *loads, md_section section, int frame, int lane) {
    int best = frame, fewest = loads[frame] - 1;
    for (int early = frame - 1; early >= MAX(section.from, frame - LOOK_BACK); early--) {
        const ct_cell *cells = ct_timeline_cell(&score->song->timeline, early, 0);
        if (cells[md_lane_voice(lane)].flags || (lane == MD_DAC_LANE && cells[CT_YM_DAC].flags))
            break;
        if (loads[early] < fewest) {
            fewest = loads[early];
            best = early;
        }
    }
    if (best == frame)
        return;
    loads[frame]--;
    loads[best]++;
    score->early_loads[best * MD_FM_LANES + lane] = frame;
}

void md_score_init(md_score *score, const ct_soundtrack *soundtrack, const ct_song *song,
                   const md_patches *patches, GArray *drums) {
    size_t frames = ct_timeline_frames(&song->timeline);
    *score = (md_score){soundtrack,
                        song,
                        patches,
                        drums,
                        CT_ARRAY_OF(md_section),
                        .early_loads = g_new0(int, frames *MD_FM_LANES)};
    cut_sections(score);
    g_autofree uint8_t *loads = g_malloc0(frames), *lanes = g_malloc0(frames);
    find_loads(score, loads, lanes);
    for (guint i = 0; i < score->sections->len; i++) {
        md_section section = g_array_index(score->sections, md_section, i);
        for (int frame = section.from; frame < section.to; frame++)
            for (int lane = 0; lane < MD_FM_LANES && loads[frame] > MOST_LOADS; lane++)
                if (lanes[frame] >> lane & 1)
                    load_ahead(score, loads, section, frame, lane);
    }
    if (!song->is_effect)
        add_prelude(score);
}

void md_score_clear(md_score *score) {
    g_array_unref(score->sections);
    g_free(score->joins);
    g_free(score->early_loads);
}
