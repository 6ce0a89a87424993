#include "model/clip.h"

#include <math.h>

const ct_clip *ct_clip_at(const ct_soundtrack *soundtrack, const ct_song *song, int frame) {
    const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, 0);
    return cell->flags & CT_RESTART ? g_bytes_get_data(soundtrack->samples->pdata[cell->pitch], NULL) : NULL;
}

int ct_clip_frames(const ct_clip *clip, int file_rate_hz, int rate_hz) {
    double seconds = fmin(clip->to_seconds, (double)clip->frames / file_rate_hz) - clip->from_seconds;
    return (int)fmax(round(seconds * rate_hz), 1);
}

void ct_append_clip(ct_timeline *timeline, int sample, int frames, ct_position position) {
    for (int frame = 0; frame < frames; frame++)
        ct_timeline_append(timeline, &(ct_cell){sample, .flags = frame ? CT_SOUNDS : CT_SOUNDS | CT_RESTART},
                           position);
}
