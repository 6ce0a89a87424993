// Works out a take's length and orders from the user's options, and plays it on a machine.
#include "build/take.h"

#include "build/flow_walk.h"

#include <math.h>

void ct_take_init(ct_take *take, const ct_song *song, const ct_take_options *options, double frame_seconds) {
    const ct_timeline *timeline = &song->timeline;
    int count = options->orders ? (int)options->orders->len : 0;
    ct_order *orders = g_new(ct_order, count);
    for (int i = 0; i < count; i++) {
        const ct_timed_order *order = &g_array_index(options->orders, ct_timed_order, i);
        orders[i] = (ct_order){(int)lround(order->seconds / frame_seconds), order->intensity, order->entry};
    }
    double looped_frames = (options->loops - 1.0) * ct_timeline_loop_frames(timeline);
    *take = (ct_take){.steering = {options->seed, orders, count},
                      .full_frames = ct_timeline_frames(timeline) + looped_frames,
                      .fades = timeline->loops};
    if (options->seconds && timeline->loops)
        take->full_frames = options->seconds / frame_seconds;
    if (!song->flow)
        return;
    // A song that branches is followed along its path, to see whether it ends in the time that it is given.
    double last_order = count ? orders[count - 1].frame : 0;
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

bool ct_take_check(const ct_take_options *options, const ct_soundtrack *soundtrack, ct_diags *diags) {
    int count = options->orders ? (int)options->orders->len : 0;
    for (int i = 0; i < count; i++) {
        const char *entry = g_array_index(options->orders, ct_timed_order, i).entry;
        if (entry && !ct_count_songs_with_entry(soundtrack, entry))
            return ct_error(diags,
                            "--intensity names \"%s\", and no song has such an entry; give a level from 0 to "
                            "%d, or an entry's name",
                            entry, CT_MAX_INTENSITY);
    }
    if ((options->seed || count) && !ct_flow_count_nodes(soundtrack))
        ct_warn(diags, "option", "no song branches, so --seed and --intensity change nothing");
    return true;
}

void ct_performance_steer(ct_performance *p, double frame) {
    ct_machine *machine = p->machine;
    const ct_song *song = ct_soundtrack_track(machine->soundtrack, machine->track);
    ct_due_order due;
    while (ct_take_order(p->steering, song, frame, &p->orders_given, &due)) {
        if (due.is_entry)
            ct_machine_call(machine, CT_CALL_GO_TO,
                            ct_first_entry(machine->soundtrack, machine->track) + due.value, 0);
        else
            ct_machine_call(machine, CT_CALL_SET_INTENSITY, due.value, 0);
    }
}

// The first frame's orders are given twice: before the start, for the intensity with which the song makes its
// first choice, and after it, because starting a song forgets an entry that was asked for.
ct_performance ct_performance_start(ct_machine *machine, const ct_steering *steering, ct_write_sink sink) {
    ct_performance p = {machine, steering, 0};
    if (!machine->kind->hides_start)
        machine->sink = sink;
    ct_machine_call(machine, CT_CALL_INIT, 0, 0);
    if (ct_soundtrack_track(machine->soundtrack, machine->track)->flow) {
        ct_machine_call(machine, CT_CALL_SEED, steering->seed, 0);
        ct_performance_steer(&p, 0);
        p.orders_given = 0;
    }
    ct_machine_start_track(machine);
    machine->sink = sink;
    return p;
}

// An order acts on what follows its frame. So a driver that decides late is given it after the frame.
int64_t ct_performance_run_frame(ct_performance *p) {
    double frame = (double)p->machine->updates;
    int64_t end = 0;
    if (!p->machine->kind->decides_late)
        ct_performance_steer(p, frame);
    ct_machine_run_frame(p->machine, &end);
    ct_performance_steer(p, frame);
    return end;
}
