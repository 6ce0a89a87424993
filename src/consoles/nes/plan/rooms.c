// The driver uses a room only if it is a tick behind, so a list may have too many, but never too few. Each
// intro and each loop is planned alone, as the cheapest path through the states (tick, lag, last gap). It
// ends with no more lag than it began with, so they can follow each other in any order.
#include "consoles/nes/plan/rooms.h"

#include "consoles/nes/emit/cc65.h"

// Lag is counted in sixths of a tick: each tick adds one, and a room takes six off.
enum { ROOM_LAG = 6, FIRST_LAG = 4, MAX_LAG = 8, LAGS = MAX_LAG + 1 };
enum { MIN_GAP = 2, MAX_GAP = 9, GAPS = MAX_GAP - MIN_GAP + 1, STATES = LAGS * GAPS };
// The gap from one stretch's last room to the next one's first is then within MAX_GAP too.
enum { LATEST_FIRST_ROOM = 4, LONGEST_TAIL = 5 };
enum { MAX_RUN = 31, RUN_SHIFT = 3, LIST_LOOPS = 0 };

// In 16ths of a byte. Flattening can mend a frame that is over budget, at more bytes the further it is over.
enum { BYTE_PRICE = 16, ROOM_PRICE = 2, OVER_BUDGET_PRICE = 10 * BYTE_PRICE, SQUARED_EXCESS_DIVISOR = 32 };
// A list may take a byte for this many ticks, and these for each part.
enum { TICKS_A_BYTE = 16, PART_BYTES = 16 };

// What a goal spends on a volume's frames of two ticks, in its list and in mending: these bytes, and a share
// of its data. A mended frame takes about so many.
enum { SPARE_BYTES = 32, MENDING_BYTES = 12, BUDGET_STEP_CYCLES = 25 };
static const int SPARE_PERCENTS[] = {[CT_BALANCED] = 5, [CT_FOR_SIZE] = 0, [CT_FOR_SPEED] = 25};

static const int64_t UNREACHED = INT64_MAX / 2;

// The ticks of one intro or loop.
typedef struct {
    int ticks;
    const int64_t *room_prices; // by tick
    int byte_price;
    int64_t (*prices)[STATES]; // by tick modulo MAX_GAP + 1, of the best way to have a room there
    uint8_t (*before)[STATES]; // by tick: the state at that way's last room, or STATES for none
} planner;

static int64_t *prices_at(const planner *p, int tick) {
    return p->prices[tick % (MAX_GAP + 1)];
}

static int lag_after(int lag, int gap) {
    return MAX(lag + gap - ROOM_LAG, 0);
}

static void offer(const planner *p, int tick, int state, int64_t price, int before) {
    if (price < prices_at(p, tick)[state]) {
        prices_at(p, tick)[state] = price;
        p->before[tick][state] = before;
    }
}

// Tries each gap from a room at `tick` with this lag. A gap unlike the last takes a byte.
static void leave_room(const planner *p, int tick, int lag) {
    const int64_t *prices = prices_at(p, tick) + (ptrdiff_t)lag * GAPS;
    int cheapest = 0;
    for (int last = 1; last < GAPS; last++)
        cheapest = prices[last] < prices[cheapest] ? last : cheapest;
    if (prices[cheapest] >= UNREACHED)
        return;
    for (int gap = MIN_GAP; gap <= MAX_GAP && tick + gap < p->ticks && lag_after(lag, gap) <= MAX_LAG;
         gap++) {
        int same = gap - MIN_GAP, state = lag_after(lag, gap) * GAPS + same;
        int64_t room = p->room_prices[tick + gap];
        offer(p, tick + gap, state, prices[same] + room, lag * GAPS + same);
        offer(p, tick + gap, state, prices[cheapest] + p->byte_price + room, lag * GAPS + cheapest);
    }
}

static void clear_prices(const planner *p, int tick) {
    for (int state = 0; state < STATES; state++)
        prices_at(p, tick)[state] = UNREACHED;
}

// Appends the rooms, counted from `offset`.
static void plan_stretch(const planner *p, int offset, GArray *rooms) {
    for (int tick = 0; tick <= MAX_GAP; tick++)
        clear_prices(p, tick);
    for (int tick = 0; tick <= LATEST_FIRST_ROOM && tick < p->ticks; tick++)
        for (int gap = 0; gap < GAPS; gap++)
            offer(p, tick, lag_after(FIRST_LAG, tick + 1) * GAPS + gap, p->room_prices[tick], STATES);
    int64_t best = UNREACHED;
    int last_tick = 0, last_state = 0;
    for (int tick = 0; tick <= p->ticks - MIN_GAP; clear_prices(p, tick++)) {
        int tail = p->ticks - tick;
        for (int state = 0; tail <= LONGEST_TAIL && state < STATES; state++) {
            if (state / GAPS + tail - 1 <= FIRST_LAG && prices_at(p, tick)[state] < best) {
                best = prices_at(p, tick)[state];
                last_tick = tick;
                last_state = state;
            }
        }
        for (int lag = 0; lag < LAGS; lag++)
            leave_room(p, tick, lag);
    }
    g_autoptr(GArray) backwards = g_array_new(false, false, sizeof(int));
    for (int tick = last_tick, state = last_state; state < STATES;) {
        g_array_append_vals(backwards, &(int){offset + tick}, 1);
        int before = p->before[tick][state];
        tick -= MIN_GAP + state % GAPS;
        state = before;
    }
    for (guint i = backwards->len; i > 0; i--)
        g_array_append_val(rooms, g_array_index(backwards, int, i - 1));
}

typedef struct {
    ct_pair_cost cost;
    int budget, byte_price;
} pricing;

static int64_t room_price(const pricing *by, const ct_nes_bank *volume, int part, int tick) {
    int64_t excess = by->cost.cycles ? by->cost.cycles(by->cost.context, volume, part, tick) - by->budget : 0;
    if (excess <= 0)
        return ROOM_PRICE;
    return ROOM_PRICE + OVER_BUDGET_PRICE + excess + excess * excess / SQUARED_EXCESS_DIVISOR;
}

static GArray *plan_part(const pricing *by, const ct_nes_bank *volume, int number) {
    const ct_part *part = &volume->parts[number];
    g_autofree int64_t *room_prices = g_new(int64_t, part->frames);
    for (int tick = 0; tick < part->frames; tick++)
        room_prices[tick] = room_price(by, volume, number, tick);
    int64_t prices[MAX_GAP + 1][STATES];
    g_autofree void *before = g_malloc0_n(part->frames, STATES);
    GArray *rooms = g_array_new(false, false, sizeof(int));
    int start = MAX(part->loop_start, 0);
    if (start >= MIN_GAP)
        plan_stretch(&(planner){start, room_prices, by->byte_price, prices, before}, 0, rooms);
    if (part->frames - start >= MIN_GAP)
        plan_stretch(&(planner){part->frames - start, room_prices + start, by->byte_price, prices, before},
                     start, rooms);
    else
        g_array_append_val(rooms, start);
    return rooms;
}

static int room_at(const GArray *rooms, guint number) {
    return g_array_index(rooms, int, number);
}

// Returns a part's entries. `*loop` gets the one that follows the last, or -1.
static GByteArray *encode_part(const ct_nes_bank *volume, int number, int *loop) {
    const ct_part *part = &volume->parts[number];
    const GArray *rooms = volume->rooms->pdata[number];
    GByteArray *bytes = g_byte_array_new();
    int last_gap = 0, first_in_loop = 0;
    *loop = -1;
    for (guint i = 0; i < rooms->len; i++) {
        if (*loop < 0 && part->loop_start >= 0 && room_at(rooms, i) >= part->loop_start) {
            *loop = (int)bytes->len;
            first_in_loop = room_at(rooms, i);
            last_gap = 0;
        }
        int gap = MAX_GAP;
        if (i + 1 < rooms->len)
            gap = room_at(rooms, i + 1) - room_at(rooms, i);
        else if (*loop >= 0)
            gap = MAX(part->frames - room_at(rooms, i) + first_in_loop - part->loop_start, MIN_GAP);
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

int ct_nes_rooms_offset(const ct_nes_bank *volume, int part, bool wide) {
    int offset = 0;
    for (int number = 0, loop = 0; number < part; number++) {
        g_autoptr(GByteArray) bytes = encode_part(volume, number, &loop);
        offset += (int)bytes->len + (loop < 0 ? 0 : 2 + wide);
    }
    return offset;
}

int ct_nes_rooms_bytes(const ct_nes_bank *volume) {
    return volume->rooms ? ct_nes_rooms_offset(volume, volume->input.part_count, true) : 0;
}

int ct_nes_most_rooms_bytes(const ct_nes_bank *volume) {
    int bytes = 0;
    for (int part = 0; part < volume->input.part_count; part++)
        bytes += PART_BYTES + volume->parts[part].frames / TICKS_A_BYTE;
    return bytes;
}

int ct_nes_first_room_wait(const ct_nes_bank *volume, int part) {
    return room_at(volume->rooms->pdata[part], 0) + 1;
}

int ct_nes_slowest_room(const ct_nes_bank *volume, int part, ct_pair_cost cost) {
    const GArray *rooms = volume->rooms->pdata[part];
    int most = 0;
    for (guint i = 0; cost.cycles && i < rooms->len; i++)
        most = MAX(most, cost.cycles(cost.context, volume, part, room_at(rooms, i)));
    return most;
}

static void plan_volume(ct_nes_bank *volume, pricing by) {
    g_clear_pointer(&volume->rooms, g_ptr_array_unref);
    volume->rooms = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int part = 0; part < volume->input.part_count; part++)
        g_ptr_array_add(volume->rooms, plan_part(&by, volume, part));
}

// The price of a byte rises until the list fits what is kept for it. One that heeds no costs always does.
void ct_nes_choose_rooms(ct_nes_bank *volume, ct_pair_cost cost, int budget) {
    pricing by = {cost, budget, BYTE_PRICE};
    for (plan_volume(volume, by);
         by.cost.cycles && ct_nes_rooms_bytes(volume) > ct_nes_most_rooms_bytes(volume);) {
        by.byte_price *= 4;
        if (by.byte_price > G_MAXINT16)
            by.cost.cycles = NULL;
        plan_volume(volume, by);
    }
}

static int bytes_for_budget(ct_nes_bank *volume, ct_pair_cost cost, int budget) {
    plan_volume(volume, (pricing){cost, budget, BYTE_PRICE});
    int bytes = ct_nes_rooms_bytes(volume);
    for (int part = 0; part < volume->input.part_count; part++) {
        const GArray *rooms = volume->rooms->pdata[part];
        for (guint i = 0; i < rooms->len; i++)
            bytes += cost.cycles(cost.context, volume, part, room_at(rooms, i)) > budget ? MENDING_BYTES : 0;
    }
    return bytes;
}

int ct_nes_affordable_budget(ct_nes_bank *volume, ct_pair_cost cost, int least, ct_goal goal) {
    plan_volume(volume, (pricing){.byte_price = BYTE_PRICE});
    int spare = ct_nes_rooms_bytes(volume) + SPARE_BYTES + volume->program.bytes * SPARE_PERCENTS[goal] / 100;
    int low = least, high = least;
    for (int part = 0; part < volume->input.part_count; part++)
        high = MAX(high, ct_nes_slowest_room(volume, part, cost));
    if (bytes_for_budget(volume, cost, least) <= spare)
        return least;
    while (high - low > BUDGET_STEP_CYCLES) {
        int middle = (low + high) / 2;
        if (bytes_for_budget(volume, cost, middle) <= spare)
            high = middle;
        else
            low = middle;
    }
    return high;
}

void ct_nes_write_rooms(GString *out, const ct_nes_bank *volume, bool wide) {
    g_string_append(out, "ct_rooms:\n");
    for (int part = 0, loop = 0, offset = 0; part < volume->input.part_count; part++) {
        g_autoptr(GByteArray) bytes = encode_part(volume, part, &loop);
        g_autofree char *label = g_strdup_printf("ct_rooms_%d", part);
        ct_asm_bytes(out, label, bytes->data, bytes->len);
        if (loop >= 0 && wide)
            g_string_append_printf(out, "        .byte %d\n        .word %s + %d\n", LIST_LOOPS, label, loop);
        else if (loop >= 0)
            g_string_append_printf(out, "        .byte %d, %d\n", LIST_LOOPS, offset + loop + 1);
        offset += (int)bytes->len + (loop < 0 ? 0 : 2);
    }
}
