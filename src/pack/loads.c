#include "pack/loads.h"

void ct_loads_list_walks(ct_loads *l) {
    g_ptr_array_set_size(l->walks, 0);
    for (int stream = 0; stream < l->input->part_count * l->input->lanes; stream++)
        g_ptr_array_add(l->walks, ct_list_walks(l->program, l->format,
                                                &l->input->parts[stream / l->input->lanes], stream));
}

int ct_walk_frame(const ct_walk *walk, ct_timing timing) {
    if (!timing.delay)
        return walk->frame - timing.leads;
    return walk->since ? walk->frame - timing.leads - MAX(walk->since - timing.delay, 0) : -1;
}

static bool can_tie(const ct_loads *l, const ct_part *part, int lane, int frame) {
    if (!part->ties[lane] || !frame || frame >= part->frames || frame == part->loop_start ||
        part->ties[lane][frame])
        return false;
    const ct_step *step = &part->steps[lane][frame];
    return !step->action_count ||
           (l->format->action_bytes && !step->flags && step->actions[step->action_count - 1] >> 8 == 0);
}

int ct_tie_frame(const ct_loads *l, int stream, const ct_walk *walk, ct_timing timing) {
    const ct_part *part = &l->input->parts[stream / l->input->lanes];
    int lane = stream % l->input->lanes, last = walk->frame - walk->since, delay = timing.delay;
    if (delay && can_tie(l, part, lane, last))
        return last;
    return (!delay || walk->since <= delay) && can_tie(l, part, lane, walk->frame) ? walk->frame : 0;
}

int ct_start_saving(const ct_loads *l, int stream, const ct_walk *walk, ct_timing timing) {
    const ct_part *part = &l->input->parts[stream / l->input->lanes];
    int lane = stream % l->input->lanes;
    bool is_apart = timing.delay && !l->input->may_lead[lane] && walk->since > timing.delay;
    return is_apart && can_tie(l, part, lane, walk->frame) ? l->format->tie_saving : 0;
}

static void add_lane(const ct_loads *l, int part, int lane, ct_timing timing) {
    int stream = part * l->input->lanes + lane;
    const GArray *walks = l->walks->pdata[stream];
    int start_cycles =
        (timing.delay ? l->format->start_cycles : 0) + l->input->may_lead[lane] * l->format->setup_cycles;
    for (guint i = 0; i < walks->len; i++) {
        const ct_walk *walk = &g_array_index(walks, ct_walk, i);
        int frame = ct_walk_frame(walk, timing),
            cycles = walk->cycles + (timing.delay ? l->format->delay_cycles : 0);
        if (walk->frame >= timing.leads)
            l->frames[walk->frame - timing.leads].cycles += start_cycles;
        l->frames[walk->frame].spare_cycles += ct_start_saving(l, stream, walk, timing);
        if (frame >= 0) {
            l->frames[frame].cycles += cycles;
            l->frames[frame].call_cycles += walk->call_cycles;
            l->frames[frame].spare_cycles +=
                ct_tie_frame(l, stream, walk, timing) ? cycles : walk->call_cycles;
        }
    }
}

void ct_loads_of_lane(const ct_loads *l, int part, int lane, ct_timing timing) {
    memset(l->frames, 0, ct_loads_slots(l, part) * sizeof *l->frames);
    add_lane(l, part, lane, timing);
}

void ct_loads_of_part(const ct_loads *l, int part) {
    const int *base = l->bases->pdata[part];
    for (int frame = 0; frame < ct_loads_slots(l, part); frame++)
        l->frames[frame] = (ct_load){.cycles = base[frame]};
    for (int lane = 0; lane < l->input->lanes; lane++)
        add_lane(l, part, lane, ct_lane_timing(l->program, lane));
}

void ct_loads_init(ct_loads *l, ct_program *program, const ct_pack_input *input, const ct_format *format,
                   const int *const *measured, int budget) {
    int longest = 0;
    for (int part = 0; part < input->part_count; part++)
        longest = MAX(longest, input->parts[part].frames);
    *l = (ct_loads){program,
                    input,
                    format,
                    budget,
                    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                    g_ptr_array_new_with_free_func(g_free),
                    g_new0(ct_load, longest + 1)};
    ct_loads_list_walks(l);
    for (int part = 0; part < input->part_count; part++) {
        int *base = g_new0(int, ct_loads_slots(l, part));
        g_ptr_array_add(l->bases, base);
        ct_loads_of_part(l, part);
        for (int frame = 0; frame < ct_loads_slots(l, part); frame++)
            base[frame] = measured[part][frame] - l->frames[frame].cycles;
    }
}

void ct_loads_clear(ct_loads *l) {
    g_ptr_array_unref(l->walks);
    g_ptr_array_unref(l->bases);
    g_free(l->frames);
}
