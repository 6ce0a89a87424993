#include "build/take.h"

#include <math.h>

static int order_count(const ct_take_options *options) {
    return options->orders ? (int)options->orders->len : 0;
}

void ct_take_init(ct_take *take, const ct_song *song, const ct_take_options *options, double frame_seconds) {
    const ct_timeline *timeline = &song->timeline;
    ct_order *orders = g_new(ct_order, order_count(options));
    for (int i = 0; i < order_count(options); i++) {
        const ct_timed_order *order = &g_array_index(options->orders, ct_timed_order, i);
        orders[i] = (ct_order){(int)lround(order->seconds / frame_seconds), order->intensity, order->entry};
    }
    *take =
        (ct_take){{options->seed, orders, order_count(options)},
                  ct_timeline_frames(timeline) + (options->loops - 1.0) * ct_timeline_loop_frames(timeline),
                  timeline->loops};
    if (options->seconds && timeline->loops)
        take->full_frames = options->seconds / frame_seconds;
    if (!song->flow)
        return;
    double last_order = order_count(options) ? orders[order_count(options) - 1].frame : 0;
    double wanted = options->seconds ? options->seconds / frame_seconds
                                     : last_order + (double)options->loops * ct_timeline_frames(timeline);
    g_autoptr(GArray) path =
        ct_song_path(song, &take->steering, (int)CLAMP(wanted, 1, CT_MAX_TAKE_HOURS * 3600 / frame_seconds));
    take->full_frames = path->len;
    take->fades = g_array_index(path, int, path->len - 1) != ct_timeline_frames(timeline) - 1;
}

void ct_take_clear(ct_take *take) {
    g_free((void *)take->steering.orders);
}

static bool branches(const ct_soundtrack *soundtrack) {
    for (int song = 0; song < (int)soundtrack->songs->len; song++)
        if (ct_soundtrack_song(soundtrack, song)->flow)
            return true;
    return false;
}

bool ct_take_check(const ct_take_options *options, const ct_soundtrack *soundtrack, ct_diags *diags) {
    for (int i = 0; i < order_count(options); i++) {
        const char *entry = g_array_index(options->orders, ct_timed_order, i).entry;
        if (entry && !ct_count_songs_with_entry(soundtrack, entry))
            return ct_error(diags,
                            "--intensity names \"%s\", and no song has such an entry; give a level from 0 to "
                            "%d, or an entry's name",
                            entry, CT_MAX_INTENSITY);
    }
    if ((options->seed || order_count(options)) && !branches(soundtrack))
        ct_warn(diags, "option", "no song branches, so --seed and --intensity change nothing");
    return true;
}
