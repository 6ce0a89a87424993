// Assembles and verifies an image, flattens the peaks that verification has measured, and does so again.
#include "consoles/nes/plan/search.h"

#include "consoles/nes/run/tick_loads.h"
#include "consoles/nes/run/verify.h"

enum { ATTEMPTS = 8, MAX_FAILURES = 2, MARGIN_CYCLES = 5, FAR_OVER_CYCLES = 120 };

// The packer is given each tick's cycles as their excess over its aim, plus this.
enum { BUDGET = 1000 };
// No tick takes this long, and sums of it still fit an int.
enum { NO_AIM = 100000 };

typedef struct {
    ct_nes_image *image;
    ct_costs *costs;
    ct_aims aims;
    int whole_aim;      // as it has given way
    bool is_settled;    // it no longer does
    int *const *cycles; // by track and slot, for the packer
    int excess;         // of the slowest frame over its aim
    ct_diags *diags;
} flattener;

static int count_songs(const flattener *f) {
    return (int)f->image->soundtrack->songs->len;
}

static bool flatten_volumes(const flattener *f, int budget, bool may_add_data) {
    bool changed = false;
    for (int number = 0; number < (int)f->image->banks->len; number++)
        changed |=
            ct_nes_bank_flatten_peaks(ct_nes_image_bank(f->image, number), f->cycles, budget, may_add_data);
    return changed;
}

static void keep_programs(const ct_nes_image *image, GArray *kept) {
    g_array_set_size(kept, 0);
    for (int number = 0; number < (int)image->banks->len; number++) {
        ct_program copy = ct_program_copy(&ct_nes_image_bank(image, number)->program);
        g_array_append_val(kept, copy);
    }
}

static void swap_programs(const ct_nes_image *image, GArray *kept) {
    for (int number = 0; number < (int)kept->len; number++) {
        ct_program other = g_array_index(kept, ct_program, number);
        g_array_index(kept, ct_program, number) = ct_nes_image_bank(image, number)->program;
        ct_nes_image_bank(image, number)->program = other;
    }
}

static bool has_rooms(const flattener *f) {
    return ct_nes_image_has_all_regions(f->image) && f->aims.whole < G_MAXINT;
}

static int find_whole_aim(const flattener *f, const ct_tick_loads *loads) {
    if (!f->aims.least_music)
        return f->aims.whole;
    int aim = MAX(f->aims.whole, loads->mixer.around + f->aims.least_music);
    for (int number = 0; has_rooms(f) && number < (int)f->image->banks->len; number++)
        aim = ct_nes_affordable_budget(ct_nes_image_bank(f->image, number), ct_nes_pair_cost(loads), aim,
                                       f->image->options.goal);
    return aim;
}

// The two ticks of a frame share its excess by their cycles.
static void add_rooms(const flattener *f, const ct_tick_loads *loads, const ct_nes_bank *volume) {
    ct_pair_cost cost = ct_nes_pair_cost(loads);
    for (int part = 0; part < volume->input.part_count; part++) {
        ct_span span = g_array_index(volume->spans, ct_span, part);
        const GArray *rooms = volume->rooms->pdata[part];
        for (guint i = 0; i < rooms->len; i++) {
            int tick = g_array_index(rooms, int, i), slot = span.from + tick;
            int excess = cost.cycles(cost.context, volume, part, tick) - f->whole_aim;
            int first = ct_nes_frame_cycles(loads, span.track, slot) - loads->mixer.around;
            int second = ct_nes_frame_cycles(loads, span.track, slot + 1) - loads->mixer.around;
            int share = (int)((int64_t)excess * first / MAX(first + second, 1));
            int *both = f->cycles[span.track] + slot;
            both[0] = MAX(both[0], BUDGET + share);
            both[1] = MAX(both[1], BUDGET + excess - share);
        }
    }
}

// Raises each tick's cycles to what the whole of its frame can take, and chooses the rooms anew.
static bool add_mixer(flattener *f) {
    g_auto(ct_tick_loads) loads = {0};
    if (!ct_nes_measure_loads(&loads, f->image, f->diags))
        return false;
    if (!f->is_settled)
        f->whole_aim = find_whole_aim(f, &loads);
    for (int song = 0; song < count_songs(f); song++)
        for (int slot = 0; slot < ct_nes_count_slots(f->image->soundtrack, song); slot++)
            f->cycles[song][slot] =
                MAX(f->cycles[song][slot], BUDGET + ct_nes_frame_cycles(&loads, song, slot) - f->whole_aim);
    for (int number = 0; has_rooms(f) && number < (int)f->image->banks->len; number++) {
        ct_nes_bank *volume = ct_nes_image_bank(f->image, number);
        ct_nes_choose_rooms(volume, ct_nes_pair_cost(&loads), f->whole_aim - MARGIN_CYCLES);
        add_rooms(f, &loads, volume);
    }
    for (int song = 0; song < count_songs(f); song++)
        f->excess = MAX(f->excess, ct_nes_slowest_frame(&loads, song) - f->whole_aim);
    return true;
}

static bool link_and_verify(const flattener *f) {
    return ct_nes_measure_zero_page_gains(f->image, f->diags) && ct_nes_image_link(f->image, f->diags) &&
           ct_nes_verify(&f->image->program, f->image->soundtrack, f->costs, f->cycles, f->diags);
}

static bool measure(flattener *f) {
    if (!link_and_verify(f))
        return false;
    int music_aim = MIN(f->aims.music, NO_AIM);
    f->excess = -music_aim;
    for (int song = 0; song < count_songs(f); song++) {
        f->excess = MAX(f->excess, ct_track_costs(f->costs, song)->peak_cycles - music_aim);
        for (int slot = 0; slot < ct_nes_count_slots(f->image->soundtrack, song); slot++)
            f->cycles[song][slot] += BUDGET - music_aim;
    }
    return !ct_nes_image_mixes(f->image) || f->aims.whole == G_MAXINT || add_mixer(f);
}

// Flattening goes by estimates, so it aims a little lower each time that the result is still over its aim.
static bool flatten_data(flattener *f) {
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(ct_program));
    g_array_set_clear_func(best, (GDestroyNotify)ct_program_clear);
    keep_programs(f->image, best);
    int lowest = f->excess, failures = 0;
    for (int attempt = 1; f->excess > 0 && attempt <= ATTEMPTS && failures <= MAX_FAILURES; attempt++) {
        ct_progress_report(f->image->options.progress, "verifying", attempt, ATTEMPTS + 1);
        if (!flatten_volumes(f, BUDGET - attempt * MARGIN_CYCLES, true))
            break;
        if (!measure(f))
            return false;
        failures = f->excess < lowest ? 0 : failures + 1;
        if (f->excess < lowest)
            keep_programs(f->image, best);
        lowest = MIN(lowest, f->excess);
    }
    if (!failures)
        return true;
    swap_programs(f->image, best);
    return measure(f);
}

// The last slot stands for the loop's first tick.
static void list_slow_spans(const flattener *f, GArray *spans) {
    g_array_set_size(spans, 0);
    for (int song = 0; song < count_songs(f); song++) {
        const ct_timeline *timeline = &f->image->tracks[song].song->timeline;
        for (int slot = 0; slot < ct_nes_count_slots(f->image->soundtrack, song); slot++) {
            int tick = ct_timeline_frame_at(timeline, slot);
            if (f->cycles[song][slot] > BUDGET + FAR_OVER_CYCLES)
                g_array_append_vals(spans, &(ct_span){.track = song, tick, tick + 1}, 1);
        }
    }
}

bool ct_nes_flatten(ct_nes_image *image, ct_costs *costs, ct_aims aims, ct_shortfall *shortfall,
                    ct_diags *diags) {
    flattener f = {.image = image, .costs = costs, .aims = aims, .diags = diags};
    g_autoptr(GPtrArray) cycles = g_ptr_array_new_with_free_func(g_free);
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++)
        g_ptr_array_add(cycles, g_new(int, ct_nes_count_slots(image->soundtrack, track)));
    f.cycles = (int *const *)cycles->pdata;
    ct_progress_report(image->options.progress, "verifying", 0, ATTEMPTS + 1);
    // A driver that reads nothing ahead is too far from the result to spend data on, so its lanes are retimed
    // first.
    if (!measure(&f) || (f.excess > 0 && flatten_volumes(&f, BUDGET - MARGIN_CYCLES, false) && !measure(&f)))
        return false;
    f.is_settled = true;
    if (!flatten_data(&f))
        return false;
    shortfall->excess = f.excess;
    if (shortfall->slow_spans)
        list_slow_spans(&f, shortfall->slow_spans);
    return !has_rooms(&f) || link_and_verify(&f);
}
