// Works out when each row of a subsong starts, as a VGM from Furnace's command line does not say. It follows
// the effects that the manual lists for speed and order. The text export leaves out a song's grooves and its
// compatibility flags, so the caller must check the result against the VGM's length.
#include "formats/furnace/listing.h"

enum { SPEED_1 = 0x09, JUMP = 0x0B, NEXT_ORDER = 0x0D, SPEED_2 = 0x0F, RATE = 0xC0, RATE_BY_TEMPO = 0xF0 };
enum { TEMPO_NUMERATOR = 0xFD, TEMPO_DENOMINATOR = 0xFE, STOP = 0xFF };

typedef struct {
    ct_furnace_subsong song;  // with its timing as the effects have left it
    int jump_order, jump_row; // that this row's effects ask for, or -1
    bool stops;
} walker;

static void apply(walker *w, ct_furnace_effect effect) {
    ct_furnace_subsong *song = &w->song;
    int kind = effect.kind, value = effect.value;
    if (kind == JUMP)
        w->jump_order = value;
    else if (kind == NEXT_ORDER)
        w->jump_row = value;
    else if (kind == STOP)
        w->stops = true;
    else if ((kind & ~3) == RATE)
        song->rate_hz = MAX((kind & 3) << 8 | value, 1);
    else if (kind == RATE_BY_TEMPO)
        song->rate_hz = MAX(value * 0.4, 1);
    else if (value && kind >= TEMPO_NUMERATOR)
        song->tempo[kind - TEMPO_NUMERATOR] = value;
    else if (value)
        song->speeds[kind == SPEED_2 && song->speed_count == 2 ? 1 : 0] = value;
}

// By row: the number of its first effect. One more entry has their count.
static int *index_effects(const GArray *effects, int rows) {
    int *firsts = g_new0(int, rows + 1);
    guint number = 0;
    for (int row = 0; row <= rows; row++) {
        while (number < effects->len && g_array_index(effects, ct_furnace_effect, number).row < row)
            number++;
        firsts[row] = (int)number;
    }
    return firsts;
}

// The row that follows, counted through all the orders.
static int next_row(const walker *w, int row) {
    int order_rows = w->song.order_rows, order = row / order_rows;
    if (w->jump_order < 0 && w->jump_row < 0)
        return (row + 1) % (w->song.orders * order_rows);
    order = w->jump_order >= 0 ? w->jump_order : order + 1;
    return (order < w->song.orders ? order : 0) * order_rows + CLAMP(w->jump_row, 0, order_rows - 1);
}

ct_furnace_pass ct_furnace_walk(const ct_furnace_subsong *subsong) {
    ct_furnace_pass pass = {CT_ARRAY_OF(ct_furnace_step), .loop_step = -1};
    int rows = subsong->orders * subsong->order_rows;
    g_autofree int *firsts = index_effects(subsong->effects, rows);
    g_autofree int *steps_by_row = g_new0(int, rows + 1); // counted from 1
    walker w = {.song = *subsong};
    // The virtual tempo adds its numerator in every tick, and each whole denominator is a tick of the row.
    int64_t credit = 0;
    for (int row = 0; rows && !w.stops; row = next_row(&w, row)) {
        if (steps_by_row[row]) {
            pass.loop_step = steps_by_row[row] - 1;
            break;
        }
        ct_furnace_step step = {pass.seconds, row / subsong->order_rows, row % subsong->order_rows};
        w.jump_order = w.jump_row = -1;
        for (int number = firsts[row]; number < firsts[row + 1]; number++)
            apply(&w, g_array_index(subsong->effects, ct_furnace_effect, number));
        int speed = w.song.speeds[pass.steps->len % w.song.speed_count];
        int64_t needed = (int64_t)speed * (w.song.time_base + 1) * w.song.tempo[1] - credit;
        int64_t ticks = MAX((needed + w.song.tempo[0] - 1) / w.song.tempo[0], 1);
        credit = ticks * w.song.tempo[0] - needed;
        pass.seconds += (double)ticks / w.song.rate_hz;
        g_array_append_val(pass.steps, step);
        steps_by_row[row] = (int)pass.steps->len;
    }
    return pass;
}
