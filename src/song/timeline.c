// A timeline's storage, and the following of its loop.
#include "song/timeline.h"

void ct_timeline_init(ct_timeline *timeline, int voices) {
    *timeline = (ct_timeline){voices, .cells = CT_ARRAY_OF(ct_cell), .positions = CT_ARRAY_OF(ct_position)};
}

void ct_timeline_clear(ct_timeline *timeline) {
    g_clear_pointer(&timeline->cells, g_array_unref);
    g_clear_pointer(&timeline->positions, g_array_unref);
}

void ct_timeline_append(ct_timeline *timeline, const ct_cell *cells, ct_position position) {
    g_array_append_vals(timeline->cells, cells, timeline->voices);
    g_array_append_val(timeline->positions, position);
}

void ct_timeline_truncate(ct_timeline *timeline, int frames) {
    g_array_set_size(timeline->cells, frames * timeline->voices);
    g_array_set_size(timeline->positions, frames);
}

void ct_timeline_remove_voices(ct_timeline *timeline, int first, int count) {
    guint kept = 0;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        for (int voice = 0; voice < timeline->voices; voice++)
            if (voice < first || voice >= first + count)
                g_array_index(timeline->cells, ct_cell, kept++) = *ct_timeline_cell(timeline, frame, voice);
    g_array_set_size(timeline->cells, kept);
    timeline->voices -= count;
}

int ct_timeline_loop_frames(const ct_timeline *timeline) {
    return timeline->loops ? ct_timeline_frames(timeline) - timeline->loop_start : 0;
}

int ct_timeline_frame_at(const ct_timeline *timeline, int elapsed) {
    int frames = ct_timeline_frames(timeline);
    if (elapsed < frames)
        return elapsed;
    if (!timeline->loops)
        return frames - 1;
    return timeline->loop_start + (elapsed - frames) % ct_timeline_loop_frames(timeline);
}

bool ct_cells_sound_alike(const ct_cell *a, const ct_cell *b) {
    return a->pitch == b->pitch && a->level == b->level && a->unit == b->unit && a->length == b->length &&
           a->flags == b->flags && a->patch == b->patch;
}
