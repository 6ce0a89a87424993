// Lowers an image's peak, by the rounds of ct_flatten.
//
// Each measurement links the image and plays every song on it, which gives the cycles of every tick. A tick
// may have up to three aims to meet: one for the music alone; with a mixer, one for its whole frame; and at
// 50 Hz, the same for a frame that it shares with another tick (light_ticks.h). The packer knows only one
// budget. So it is told that each tick takes BUDGET cycles plus the most by which the tick misses any of its
// aims.
//
// The cycles are kept by slot: one for each frame of a song, and a last for the tick after its loop's jump.

#include "base/parallel.h"
#include "consoles/nes/run/verify.h"
#include "pack/peaks.h"

#include <stdatomic.h>

enum { BUDGET = 1000, MAX_ROUNDS = 8 };
// Each round aims this much lower than the last.
enum { MARGIN_CYCLES = 5 };
// A tick that stays this far over its aim earns its song a second try.
enum { FAR_OVER_CYCLES = 120 };
// No tick takes this long, and sums of it still fit an int.
enum { NO_AIM = 100000 };

typedef struct {
    ct_nes_image *image;
    ct_costs *costs;
    ct_aims aims;
    int songs;
    int whole_aim;      // aims.whole, as far as it has been raised
    bool is_settled;    // that is raised no more
    int *const *cycles; // by track and slot, for the packer
    int excess;         // of the slowest frame over its aim
    GArray *saved;      // of ct_program: each bank's, from the best round so far
    ct_diags *diags;
} flattener;

typedef struct {
    const flattener *flattener;
    int budget;
    bool may_add_data; // without it, only the frames in which the lanes read ahead change
    atomic_bool has_changed;
} bank_jobs;

static bool flatten_bank(void *context, int number, G_GNUC_UNUSED ct_diags *diags) {
    bank_jobs *jobs = context;
    ct_nes_bank *bank = ct_nes_image_bank(jobs->flattener->image, number);
    g_autofree const int **cycles = ct_cycles_of_spans(bank->spans, jobs->flattener->cycles);
    if (jobs->may_add_data
            ? ct_flatten_peaks(&bank->program, &bank->input, &bank->options, cycles, jobs->budget)
            : ct_retime_lanes(&bank->program, &bank->input, &bank->options, cycles, jobs->budget))
        jobs->has_changed = true;
    return true;
}

static bool flatten_banks(const flattener *f, int budget, bool may_add_data) {
    bank_jobs jobs = {f, budget, may_add_data, false};
    ct_run_jobs((int)f->image->banks->len, flatten_bank, &jobs, NULL);
    return jobs.has_changed;
}

static bool flatten_round(void *context, int round) {
    return flatten_banks(context, BUDGET - round * MARGIN_CYCLES, true);
}

static void save_programs(void *context) {
    const flattener *f = context;
    g_array_set_size(f->saved, 0);
    for (int number = 0; number < (int)f->image->banks->len; number++) {
        ct_program copy = ct_program_copy(&ct_nes_image_bank(f->image, number)->program);
        g_array_append_val(f->saved, copy);
    }
}

static void restore_programs(void *context) {
    const flattener *f = context;
    for (int number = 0; number < (int)f->saved->len; number++) {
        ct_program best = g_array_index(f->saved, ct_program, number);
        g_array_index(f->saved, ct_program, number) = ct_nes_image_bank(f->image, number)->program;
        ct_nes_image_bank(f->image, number)->program = best;
    }
}

static bool has_light_ticks(const flattener *f) {
    return ct_nes_image_has_all_regions(f->image) && f->aims.whole < G_MAXINT;
}

static int find_whole_aim(const flattener *f, const ct_tick_loads *loads) {
    if (!f->aims.least_music)
        return f->aims.whole;
    int aim = MAX(f->aims.whole, loads->mixer.around + f->aims.least_music);
    for (int number = 0; has_light_ticks(f) && number < (int)f->image->banks->len; number++)
        aim =
            ct_nes_affordable_budget(ct_nes_image_bank(f->image, number), loads, aim, f->image->options.goal);
    return aim;
}

// Counts the frames that have two ticks. The two share their frame's excess in proportion to their cycles.
static void add_pairs(const flattener *f, const ct_tick_loads *loads, const ct_nes_bank *bank) {
    for (int part = 0; part < bank->input.part_count; part++) {
        ct_span span = ct_span_at(bank->spans, part);
        const GArray *ticks = bank->light_ticks->pdata[part];
        for (guint i = 0; i < ticks->len; i++) {
            int tick = g_array_index(ticks, int, i), slot = span.from + tick;
            int excess = ct_nes_pair_cycles(loads, bank, part, tick) - f->whole_aim;
            int first = ct_nes_frame_cycles(loads, span.track, slot) - loads->mixer.around;
            int second = ct_nes_frame_cycles(loads, span.track, slot + 1) - loads->mixer.around;
            int share = (int)((int64_t)excess * first / MAX(first + second, 1));
            int *both = f->cycles[span.track] + slot;
            both[0] = MAX(both[0], BUDGET + share);
            both[1] = MAX(both[1], BUDGET + excess - share);
        }
    }
}

// Raises each tick's cycles to what the whole of its frame can take, and chooses the light ticks anew.
static bool add_mixer(flattener *f) {
    g_auto(ct_tick_loads) loads = {0};
    if (!ct_nes_measure_loads(&loads, f->image, f->diags))
        return false;
    if (!f->is_settled)
        f->whole_aim = find_whole_aim(f, &loads);
    for (int song = 0; song < f->songs; song++)
        for (int slot = 0; slot < ct_nes_count_slots(f->image->soundtrack, song); slot++)
            f->cycles[song][slot] =
                MAX(f->cycles[song][slot], BUDGET + ct_nes_frame_cycles(&loads, song, slot) - f->whole_aim);
    for (int number = 0; has_light_ticks(f) && number < (int)f->image->banks->len; number++) {
        ct_nes_bank *bank = ct_nes_image_bank(f->image, number);
        ct_nes_choose_light_ticks(bank, &loads, f->whole_aim - MARGIN_CYCLES);
        add_pairs(f, &loads, bank);
    }
    for (int song = 0; song < f->songs; song++)
        f->excess = MAX(f->excess, ct_nes_slowest_frame(&loads, song) - f->whole_aim);
    return true;
}

static bool link_and_verify(const flattener *f) {
    return ct_nes_measure_zero_page_gains(f->image, f->diags) && ct_nes_image_link(f->image, f->diags) &&
           ct_nes_verify(&f->image->program, f->image->soundtrack, f->costs, f->cycles, f->diags);
}

static bool measure(void *context) {
    flattener *f = context;
    if (!link_and_verify(f))
        return false;
    int music_aim = MIN(f->aims.music, NO_AIM);
    f->excess = -music_aim;
    for (int song = 0; song < f->songs; song++) {
        f->excess = MAX(f->excess, ct_track_costs(f->costs, song)->peak_cycles - music_aim);
        for (int slot = 0; slot < ct_nes_count_slots(f->image->soundtrack, song); slot++)
            f->cycles[song][slot] += BUDGET - music_aim;
    }
    return !ct_nes_image_mixes(f->image) || f->aims.whole == G_MAXINT || add_mixer(f);
}

static void list_slow_spans(const flattener *f, GArray *spans) {
    for (int song = 0; song < f->songs; song++) {
        const ct_timeline *timeline = &f->image->tracks[song].song->timeline;
        for (int slot = 0; slot < ct_nes_count_slots(f->image->soundtrack, song); slot++) {
            int tick = ct_timeline_frame_at(timeline, slot);
            if (f->cycles[song][slot] > BUDGET + FAR_OVER_CYCLES)
                ct_spans_add(spans, (ct_span){song, tick, .to = tick + 1});
        }
    }
}

bool ct_nes_flatten(ct_build *build, ct_aims aims, int *excess, GArray *slow_spans, ct_diags *diags) {
    ct_nes_image *image = build->program;
    g_autoptr(GPtrArray) cycles = g_ptr_array_new_with_free_func(g_free);
    for (int track = 0; track < ct_soundtrack_tracks(image->soundtrack); track++)
        g_ptr_array_add(cycles, g_new(int, ct_nes_count_slots(image->soundtrack, track)));
    g_autoptr(GArray) saved = g_array_new(false, false, sizeof(ct_program));
    g_array_set_clear_func(saved, (GDestroyNotify)ct_program_clear);
    flattener f = {image,
                   &build->costs,
                   aims,
                   (int)image->soundtrack->songs->len,
                   .cycles = (int *const *)cycles->pdata,
                   .saved = saved,
                   .diags = diags};
    ct_progress_report(image->options.progress, "verifying", 0, MAX_ROUNDS + 1);
    // Reading ahead costs no data and gains the most, so it is settled before any bytes are spent.
    if (!measure(&f) || (f.excess > 0 && flatten_banks(&f, BUDGET - MARGIN_CYCLES, false) && !measure(&f)))
        return false;
    f.is_settled = true;
    bool is_limited = ct_max_cycles(&image->options) < G_MAXINT;
    if (!ct_flatten(&(ct_flattener){&f, image->options.progress, MAX_ROUNDS, flatten_round, measure,
                                    .peak = &f.excess, .aim = &(int){0}, save_programs, restore_programs,
                                    .gives_up_early = is_limited}))
        return false;
    *excess = f.excess;
    if (slow_spans)
        list_slow_spans(&f, slow_spans);
    // Measuring has chosen the light ticks anew, after it linked.
    return !has_light_ticks(&f) || link_and_verify(&f);
}
