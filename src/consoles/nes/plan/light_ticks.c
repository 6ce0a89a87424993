// The driver plays a second tick at a light tick only if it is a whole tick behind. So a list may have too
// many light ticks, but never too few: they must come about every six ticks, or the music's lag grows until
// it can be heard.
//
// The light ticks are found as a cheapest path, by dynamic programming. A state is a light tick, with the lag
// after it and the gap from the light tick before. A light tick's price is what flattening would have to
// spend on its frame, and a gap that differs from the last one costs a byte of the list, which is run-length
// coded. Each intro and each loop is planned alone. It ends with no more lag than it is taken to begin with,
// so they can follow each other in any order.
#include "consoles/nes/plan/light_ticks.h"

#include "consoles/nes/run/verify.h"

// Lag is counted in sixths of a tick: each tick adds one, and a light tick takes six off.
enum { REPAID_LAG = 6, FIRST_LAG = 4, MAX_LAG = 8, LAGS = MAX_LAG + 1 };
enum { MIN_GAP = 2, MAX_GAP = 9, GAPS = MAX_GAP - MIN_GAP + 1, STATES = LAGS * GAPS };
// An intro or a loop has a light tick this near each of its ends, so that no gap across a join passes
// MAX_GAP.
enum { LATEST_FIRST_TICK = 4, LONGEST_TAIL = 5 };
// An entry of the list has a count of equal gaps above the gap's own bits.
enum { MAX_RUN = 31, RUN_SHIFT = 3, LIST_LOOPS = 0 };

// Prices, in 16ths of a byte. Flattening can mend a frame that is over budget, but the further over it is,
// the more bytes that takes.
enum { BYTE_PRICE = 16, TICK_PRICE = 2, OVER_BUDGET_PRICE = 10 * BYTE_PRICE, SQUARED_EXCESS_DIVISOR = 32 };
// A list may take a byte for this many ticks, and these for each part.
enum { TICKS_A_BYTE = 16, PART_BYTES = 16 };

// What a goal would spend on a bank's frames of two ticks, in a longer list and in flattening them: these
// bytes, and a share of its data. Flattening one such frame takes about MENDING_BYTES.
enum { SPARE_BYTES = 32, MENDING_BYTES = 12, BUDGET_STEP_CYCLES = 25 };
static const int SPARE_PERCENTS[] = {[CT_BALANCED] = 5, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 25};

static const int64_t UNREACHED = INT64_MAX / 2;

// The ticks of one intro or loop.
typedef struct {
    int ticks;
    const int64_t *tick_prices; // by tick
    int byte_price;
    int64_t (*prices)[STATES]; // of the best path to each state, for the ticks that a gap can reach
    uint8_t (*before)[STATES]; // by tick and state: the state before it on that path, or STATES for none
} planner;

static int64_t *prices_at(const planner *p, int tick) {
    return p->prices[tick % (MAX_GAP + 1)];
}

static int lag_after(int lag, int gap) {
    return MAX(lag + gap - REPAID_LAG, 0);
}

static void offer(const planner *p, int tick, int state, int64_t price, int before) {
    if (price < prices_at(p, tick)[state]) {
        prices_at(p, tick)[state] = price;
        p->before[tick][state] = before;
    }
}

// Tries each gap from a light tick at `tick` with this lag. A gap unlike the last takes a byte.
static void try_gaps(const planner *p, int tick, int lag) {
    const int64_t *prices = prices_at(p, tick) + (ptrdiff_t)lag * GAPS;
    int cheapest = 0;
    for (int last = 1; last < GAPS; last++)
        if (prices[last] < prices[cheapest])
            cheapest = last;
    if (prices[cheapest] >= UNREACHED)
        return;
    for (int gap = MIN_GAP; gap <= MAX_GAP && tick + gap < p->ticks && lag_after(lag, gap) <= MAX_LAG;
         gap++) {
        int same = gap - MIN_GAP, state = lag_after(lag, gap) * GAPS + same;
        int64_t price = p->tick_prices[tick + gap];
        offer(p, tick + gap, state, prices[same] + price, lag * GAPS + same);
        offer(p, tick + gap, state, prices[cheapest] + p->byte_price + price, lag * GAPS + cheapest);
    }
}

static void clear_prices(const planner *p, int tick) {
    for (int state = 0; state < STATES; state++)
        prices_at(p, tick)[state] = UNREACHED;
}

// Appends the light ticks, counted from `offset`.
static void plan_stretch(const planner *p, int offset, GArray *ticks) {
    for (int tick = 0; tick <= MAX_GAP; tick++)
        clear_prices(p, tick);
    for (int tick = 0; tick <= LATEST_FIRST_TICK && tick < p->ticks; tick++)
        for (int gap = 0; gap < GAPS; gap++)
            offer(p, tick, lag_after(FIRST_LAG, tick + 1) * GAPS + gap, p->tick_prices[tick], STATES);
    int64_t best = UNREACHED;
    int last_tick = 0, last_state = 0;
    for (int tick = 0; tick <= p->ticks - MIN_GAP; tick++) {
        // A path may end here if the ticks that are left keep its lag within what it began with.
        int tail = p->ticks - tick;
        for (int state = 0; tail <= LONGEST_TAIL && state < STATES; state++) {
            if (state / GAPS + tail - 1 <= FIRST_LAG && prices_at(p, tick)[state] < best) {
                best = prices_at(p, tick)[state];
                last_tick = tick;
                last_state = state;
            }
        }
        for (int lag = 0; lag < LAGS; lag++)
            try_gaps(p, tick, lag);
        clear_prices(p, tick);
    }
    g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(int));
    for (int tick = last_tick, state = last_state; state < STATES;) {
        g_array_append_vals(backwards, &(int){offset + tick}, 1);
        int before = p->before[tick][state];
        tick -= MIN_GAP + state % GAPS;
        state = before;
    }
    for (guint i = backwards->len; i > 0; i--)
        g_array_append_val(ticks, g_array_index(backwards, int, i - 1));
}

typedef struct {
    const ct_tick_loads *loads;
    int budget, byte_price;
} pricing;

static int64_t tick_price(const pricing *by, const ct_nes_bank *bank, int part, int tick) {
    int64_t excess = by->loads ? ct_nes_pair_cycles(by->loads, bank, part, tick) - by->budget : 0;
    if (excess <= 0)
        return TICK_PRICE;
    return TICK_PRICE + OVER_BUDGET_PRICE + excess + excess * excess / SQUARED_EXCESS_DIVISOR;
}

static GArray *plan_part(const pricing *by, const ct_nes_bank *bank, int number) {
    const ct_part *part = &bank->parts[number];
    g_autofree int64_t *tick_prices = g_new(int64_t, part->frames);
    for (int tick = 0; tick < part->frames; tick++)
        tick_prices[tick] = tick_price(by, bank, number, tick);
    int64_t prices[MAX_GAP + 1][STATES];
    g_autofree void *before = g_malloc0_n(part->frames, STATES);
    GArray *ticks = g_array_new(false, false, sizeof(int));
    int start = MAX(part->loop_start, 0);
    if (start >= MIN_GAP)
        plan_stretch(&(planner){start, tick_prices, by->byte_price, prices, before}, 0, ticks);
    if (part->frames - start >= MIN_GAP)
        plan_stretch(&(planner){part->frames - start, tick_prices + start, by->byte_price, prices, before},
                     start, ticks);
    else
        g_array_append_val(ticks, start);
    return ticks;
}

// Returns a part's entries of the list. `*loop` gets the entry that follows the last, or -1 if the part does
// not loop.
static GByteArray *encode_part(const ct_nes_bank *bank, int number, int *loop) {
    const ct_part *part = &bank->parts[number];
    const GArray *ticks = bank->light_ticks->pdata[number];
    GByteArray *bytes = g_byte_array_new();
    int last_gap = 0, first_in_loop = 0;
    *loop = -1;
    for (guint i = 0; i < ticks->len; i++) {
        if (*loop < 0 && part->loop_start >= 0 && ct_nes_light_tick(ticks, i) >= part->loop_start) {
            *loop = (int)bytes->len;
            first_in_loop = ct_nes_light_tick(ticks, i);
            last_gap = 0;
        }
        int gap = MAX_GAP;
        if (i + 1 < ticks->len)
            gap = ct_nes_light_tick(ticks, i + 1) - ct_nes_light_tick(ticks, i);
        else if (*loop >= 0)
            gap = MAX(part->frames - ct_nes_light_tick(ticks, i) + first_in_loop - part->loop_start, MIN_GAP);
        if (gap != last_gap || bytes->data[bytes->len - 1] >> RUN_SHIFT == MAX_RUN)
            g_byte_array_append(bytes, &(uint8_t){gap - MIN_GAP}, 1);
        bytes->data[bytes->len - 1] += 1 << RUN_SHIFT;
        last_gap = gap;
    }
    // A loop whose gaps are all the same needs only one entry.
    bool is_even = *loop >= 0;
    for (guint i = *loop; is_even && i < bytes->len; i++)
        is_even = (bytes->data[i] ^ bytes->data[*loop]) % GAPS == 0;
    return is_even ? g_byte_array_set_size(bytes, *loop + 1) : bytes;
}

// A loop is closed by LIST_LOOPS and then an address or an index.
static int loop_bytes(bool wide) {
    return wide ? 3 : 2;
}

int ct_nes_light_ticks_offset(const ct_nes_bank *bank, int part, bool wide) {
    int offset = 0;
    for (int number = 0, loop = 0; number < part; number++) {
        g_autoptr(GByteArray) bytes = encode_part(bank, number, &loop);
        offset += (int)bytes->len + (loop < 0 ? 0 : loop_bytes(wide));
    }
    return offset;
}

int ct_nes_light_ticks_bytes(const ct_nes_bank *bank) {
    return bank->light_ticks ? ct_nes_light_ticks_offset(bank, bank->input.part_count, true) : 0;
}

int ct_nes_most_light_ticks_bytes(const ct_nes_bank *bank) {
    int bytes = 0;
    for (int part = 0; part < bank->input.part_count; part++)
        bytes += PART_BYTES + bank->parts[part].frames / TICKS_A_BYTE;
    return bytes;
}

int ct_nes_slowest_pair(const ct_nes_bank *bank, int part, const ct_tick_loads *loads) {
    const GArray *ticks = bank->light_ticks->pdata[part];
    int most = 0;
    for (guint i = 0; i < ticks->len; i++)
        most = MAX(most, ct_nes_pair_cycles(loads, bank, part, ct_nes_light_tick(ticks, i)));
    return most;
}

static void plan_bank(ct_nes_bank *bank, pricing by) {
    g_clear_pointer(&bank->light_ticks, g_ptr_array_unref);
    bank->light_ticks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int part = 0; part < bank->input.part_count; part++)
        g_ptr_array_add(bank->light_ticks, plan_part(&by, bank, part));
}

// The price of a byte rises until the list fits the space that is kept for it. In the end the costs are
// ignored, which always gives a list that fits.
void ct_nes_choose_light_ticks(ct_nes_bank *bank, const ct_tick_loads *loads, int budget) {
    pricing by = {loads, budget, BYTE_PRICE};
    plan_bank(bank, by);
    while (by.loads && ct_nes_light_ticks_bytes(bank) > ct_nes_most_light_ticks_bytes(bank)) {
        by.byte_price *= 4;
        if (by.byte_price > G_MAXINT16)
            by.loads = NULL;
        plan_bank(bank, by);
    }
}

static int bytes_for_budget(ct_nes_bank *bank, const ct_tick_loads *loads, int budget) {
    plan_bank(bank, (pricing){loads, budget, BYTE_PRICE});
    int bytes = ct_nes_light_ticks_bytes(bank);
    for (int part = 0; part < bank->input.part_count; part++) {
        const GArray *ticks = bank->light_ticks->pdata[part];
        for (guint i = 0; i < ticks->len; i++)
            bytes += ct_nes_pair_cycles(loads, bank, part, ct_nes_light_tick(ticks, i)) > budget
                         ? MENDING_BYTES
                         : 0;
    }
    return bytes;
}

// A binary search, between `least` and the peak of the light ticks that take the fewest bytes.
int ct_nes_affordable_budget(ct_nes_bank *bank, const ct_tick_loads *loads, int least, ct_goal goal) {
    plan_bank(bank, (pricing){.byte_price = BYTE_PRICE});
    int spare =
        ct_nes_light_ticks_bytes(bank) + SPARE_BYTES + bank->program.bytes * SPARE_PERCENTS[goal] / 100;
    int low = least, high = least;
    for (int part = 0; part < bank->input.part_count; part++)
        high = MAX(high, ct_nes_slowest_pair(bank, part, loads));
    if (bytes_for_budget(bank, loads, least) <= spare)
        return least;
    while (high - low > BUDGET_STEP_CYCLES) {
        int middle = (low + high) / 2;
        if (bytes_for_budget(bank, loads, middle) <= spare)
            high = middle;
        else
            low = middle;
    }
    return high;
}

void ct_nes_write_light_ticks(GString *out, const ct_nes_bank *bank, bool wide) {
    g_string_append(out, "ct_light_ticks:\n");
    for (int part = 0, loop = 0, offset = 0; part < bank->input.part_count; part++) {
        g_autoptr(GByteArray) bytes = encode_part(bank, part, &loop);
        g_autofree char *label = g_strdup_printf("ct_light_ticks_%d", part);
        ct_ca65_bytes(out, label, bytes->data, bytes->len);
        if (loop >= 0 && wide)
            g_string_append_printf(out, "        .byte %d\n        .word %s + %d\n", LIST_LOOPS, label, loop);
        else if (loop >= 0)
            g_string_append_printf(out, "        .byte %d, %d\n", LIST_LOOPS, offset + loop + 1);
        offset += (int)bytes->len + (loop < 0 ? 0 : loop_bytes(false));
    }
}
