// Follows a song through its intro and twice through its loop, as the driver would fill the N163's memory.
// Where a voice would have to wait for its wave, that is loaded in the quietest frame since its place was
// last in use, or as the song starts. A load is only a hint: the driver still looks whether a voice has its
// wave.
#include "consoles/nes/expansion/n163_waves.h"

#include "consoles/nes/expansion/expansion.h"

enum { NONE = -1, LOOK_BACK_FRAMES = 64 };

typedef struct {
    const ct_timeline *timeline;
    const ct_n163_place *places;
    ct_n163_preloads plan;
    int holders[CT_N163_RAM_BYTES];   // the row that each byte was last loaded for, or NONE
    int last_used[CT_N163_RAM_BYTES]; // the time at which it last sounded or was loaded, or NONE
} planner;

static bool is_loaded(const planner *p, int row) {
    for (int at = 0; at < p->places[row].bytes; at++)
        if (p->holders[p->places[row].start + at] != row)
            return false;
    return true;
}

static void use(planner *p, int row, int time) {
    for (int at = p->places[row].start; at < p->places[row].start + p->places[row].bytes; at++) {
        p->holders[at] = row;
        p->last_used[at] = time;
    }
}

static void load_ahead(planner *p, int row, int time) {
    int busy = NONE, best = NONE, least = G_MAXINT;
    for (int at = 0; at < p->places[row].bytes; at++)
        busy = MAX(busy, p->last_used[p->places[row].start + at]);
    if (busy == NONE) {
        g_array_append_val(p->plan.at_start, row);
        return;
    }
    for (int before = time - 1; before > busy && before >= time - LOOK_BACK_FRAMES; before--) {
        int frame = ct_timeline_frame_at(p->timeline, before);
        int work = p->plan.by_frame[frame] ? G_MAXINT : ct_nes_count_work(p->timeline, frame);
        if (work < least) {
            best = frame;
            least = work;
        }
    }
    if (best != NONE)
        p->plan.by_frame[best] = row + 1;
}

ct_n163_preloads ct_n163_plan_preloads(const ct_timeline *timeline, const int *rows,
                                       const ct_n163_place *places, int shared_bytes) {
    int frames = ct_timeline_frames(timeline);
    planner p = {timeline, places, .plan = {CT_ARRAY_OF(int), g_new0(int, frames)}};
    memset(p.holders, NONE, sizeof p.holders);
    memset(p.last_used, NONE, sizeof p.last_used);
    for (int time = 0; time < frames + ct_timeline_loop_frames(timeline); time++) {
        int frame = ct_timeline_frame_at(timeline, time);
        if (p.plan.by_frame[frame])
            use(&p, p.plan.by_frame[frame] - 1, time);
        for (int voice = 0; voice < CT_N163_VOICES; voice++) {
            int row = rows[frame * CT_N163_VOICES + voice];
            if (row == NONE)
                continue;
            if (!is_loaded(&p, row) && places[row].start + places[row].bytes <= shared_bytes)
                load_ahead(&p, row, time);
            use(&p, row, time);
        }
    }
    return p.plan;
}
