// Trains a table by Lloyd's method, which is also known as k-means, with the trellis in place of "take the
// nearest". Each round encodes excerpts of the song, and notes for each byte the *target*: the two deltas
// that would have been exactly right. Each pair then moves towards the mean of its targets.
//
// That alone sticks in a poor table, so now and then the pairs that save the least error are taken away and
// put where the error is greatest. Those places are drawn at random as in k-means++, from a fixed seed.
#include "codec/trellis.h"

#include <math.h>

enum { ROUNDS = 20, TRAINING_BYTES = 160 * 1024, EXCERPT_BYTES = 512, CANDIDATES = 5 };
enum { GRID_SIDE = 256, SWAPPING_ROUNDS = 16, SWAP_INTERVAL = 3 };

// The trellis picks bytes that suit the table as it is, so the means move too little. The first round goes
// this many times as far.
static const double FIRST_STRIDE = 3;

// These stay, for silence and for landing on a level.
static const int8_t FIXED[][2] = {{0, 0}, {0, 1}, {0, -1}, {3, 3}, {-3, -3}, {18, 18}, {-18, -18}};
enum { FIXED_CODES = G_N_ELEMENTS(FIXED) };

// The mean of some bytes' targets: how far their two samples lay from the level before them, in levels.
typedef struct {
    float middle, last, count;
} target;

typedef struct {
    int64_t middle, last, count; // sums, in samples
} tally;

typedef struct {
    GArray *excerpts; // of ct_passage
    ct_delta_table table;
    tally codes[CT_DELTA_CODES]; // the targets of each pair's bytes
    tally *grid;     // by target, rounded to whole levels, so that like targets are weighed as one
    GArray *targets; // the grid's means
    GRand *random_state;
} trainer;

// Spreads the excerpts evenly over the song.
static GArray *take_excerpts(const ct_passage *passages, int count, uint8_t *bytes) {
    size_t total = 0, from = 0;
    for (int i = 0; i < count; i++)
        total += passages[i].count;
    size_t stride = MAX(EXCERPT_BYTES, total / (TRAINING_BYTES / EXCERPT_BYTES) + 1);
    GArray *excerpts = CT_ARRAY_OF(ct_passage);
    for (int i = 0; i < count; from -= passages[i++].count) {
        for (; from < passages[i].count; from += stride, bytes += EXCERPT_BYTES) {
            const int16_t *samples = passages[i].samples + 2 * from;
            int level = ct_level_of_sample(samples[from ? -1 : 0]);
            CT_APPEND(excerpts, ct_passage, samples, bytes, MIN(EXCERPT_BYTES, passages[i].count - from),
                      level);
        }
    }
    return excerpts;
}

static void add_to(tally *t, int middle, int last) {
    *t = (tally){t->middle + middle, t->last + last, t->count + 1};
}

static target mean_of(const tally *t) {
    float scale = (float)t->count * CT_LEVEL_STEP;
    return (target){(float)t->middle / scale, (float)t->last / scale, (float)t->count};
}

// Rounds a difference of samples to levels. The bias keeps the division from seeing a negative number.
static int nearest_levels(int difference) {
    return (difference + CT_PCM_LEVELS * CT_LEVEL_STEP + CT_LEVEL_STEP / 2) / CT_LEVEL_STEP - CT_PCM_LEVELS;
}

static void add_to_grid(trainer *t, int middle, int last) {
    int first = nearest_levels(middle), second = nearest_levels(last) - first;
    int cell = (CLAMP(first, INT8_MIN, INT8_MAX) - INT8_MIN) * GRID_SIDE + CLAMP(second, INT8_MIN, INT8_MAX) -
               INT8_MIN;
    add_to(&t->grid[cell], middle, last);
}

static void empty_grid_into_targets(trainer *t) {
    g_array_set_size(t->targets, 0);
    for (tally *cell = t->grid; cell < t->grid + (size_t)GRID_SIDE * GRID_SIDE; cell++) {
        if (cell->count) {
            target mean = mean_of(cell);
            g_array_append_val(t->targets, mean);
            *cell = (tally){0};
        }
    }
}

// Encodes the excerpts with the present table, and gathers their targets. Returns the noise.
static double survey_encoding(trainer *t, ct_trellis_step *step) {
    g_auto(ct_trellis) trellis;
    ct_trellis_init(&trellis, &t->table, step);
    ct_trellis_encode(&trellis, (ct_passage *)t->excerpts->data, (int)t->excerpts->len, (ct_progress){0});
    memset(t->codes, 0, sizeof t->codes);
    ct_fidelity fidelity = {0};
    for (guint i = 0; i < t->excerpts->len; i++) {
        const ct_passage *excerpt = &g_array_index(t->excerpts, ct_passage, i);
        ct_measure_deltas(&fidelity, &t->table, excerpt->level, excerpt->bytes, excerpt->samples,
                          excerpt->count);
        int before = ct_sample_of_level(excerpt->level);
        for (size_t at = 0; at < excerpt->count; at++) {
            int code = excerpt->bytes[at];
            int middle = excerpt->samples[2 * at] - before, last = excerpt->samples[2 * at + 1] - before;
            add_to(&t->codes[code], middle, last);
            add_to_grid(t, middle, last);
            before += (t->table.first[code] + t->table.second[code]) * CT_LEVEL_STEP;
        }
    }
    empty_grid_into_targets(t);
    return fidelity.noise;
}

static float distance(const target *w, const ct_delta_table *table, int code) {
    float middle = w->middle - (float)table->first[code];
    float last = w->last - (float)(table->first[code] + table->second[code]);
    return middle * middle + last * last;
}

static void set_pair(ct_delta_table *table, int code, double middle, double last) {
    long first = lround(middle), sum = lround(last);
    table->first[code] = (int8_t)CLAMP(first, INT8_MIN, INT8_MAX);
    table->second[code] = (int8_t)CLAMP(sum - table->first[code], INT8_MIN, INT8_MAX);
}

static void move_to_means(trainer *t, double stride) {
    for (int code = FIXED_CODES; code < CT_DELTA_CODES; code++) {
        if (!t->codes[code].count)
            continue;
        target mean = mean_of(&t->codes[code]);
        double middle = t->table.first[code], last = middle + t->table.second[code];
        set_pair(&t->table, code, middle + stride * (mean.middle - middle),
                 last + stride * (mean.last - last));
    }
}

// Frees the codes that earn least. A code earns the error that its targets would gain by going to the next
// nearest.
static void free_poorest(const trainer *t, bool is_free[CT_DELTA_CODES], int count) {
    double earnings[CT_DELTA_CODES] = {0};
    for (guint i = 0; i < t->targets->len; i++) {
        const target *w = &g_array_index(t->targets, target, i);
        float nearest = G_MAXFLOAT, next = G_MAXFLOAT;
        int owner = 0;
        for (int code = 0; code < CT_DELTA_CODES; code++) {
            float own = distance(w, &t->table, code);
            next = MIN(next, MAX(own, nearest));
            owner = own < nearest ? code : owner;
            nearest = MIN(nearest, own);
        }
        earnings[owner] += (double)(next - nearest) * w->count;
    }
    while (count--) {
        int poorest = FIXED_CODES;
        for (int code = FIXED_CODES; code < CT_DELTA_CODES; code++)
            poorest = earnings[code] < earnings[poorest] ? code : poorest;
        is_free[poorest] = true;
        earnings[poorest] = G_MAXDOUBLE;
    }
}

// Draws a target: the further from any pair and the commoner, the likelier. `gaps` has each one's squared
// distance to the nearest pair.
static const target *draw_target(const trainer *t, const float *gaps) {
    const target *targets = (const target *)t->targets->data;
    double total = 0;
    for (guint i = 0; i < t->targets->len; i++)
        total += (double)gaps[i] * targets[i].count;
    double left = g_rand_double(t->random_state) * total;
    guint drawn = 0;
    while (drawn + 1 < t->targets->len && (left -= (double)gaps[drawn] * targets[drawn].count) > 0)
        drawn++;
    return &targets[drawn];
}

// Draws a few targets, and puts the pair on the one where it saves the most error.
static void place_code(trainer *t, int code, const float *gaps) {
    const target *targets = (const target *)t->targets->data, *best = targets;
    double most = -1;
    for (int attempt = 0; attempt < CANDIDATES; attempt++) {
        const target *candidate = draw_target(t, gaps);
        set_pair(&t->table, code, candidate->middle, candidate->last);
        double gain = 0;
        for (guint i = 0; i < t->targets->len; i++) {
            float saved = gaps[i] - distance(&targets[i], &t->table, code);
            gain += (double)MAX(saved, 0) * targets[i].count;
        }
        if (gain > most)
            best = candidate;
        most = MAX(gain, most);
    }
    set_pair(&t->table, code, best->middle, best->last);
}

static void narrow_gaps(const trainer *t, int code, float *gaps) {
    for (guint i = 0; i < t->targets->len; i++) {
        float own = distance(&g_array_index(t->targets, target, i), &t->table, code);
        gaps[i] = MIN(gaps[i], own);
    }
}

static void place_free_codes(trainer *t, const bool is_free[CT_DELTA_CODES]) {
    g_autofree float *gaps = g_new0(float, t->targets->len + 1);
    for (guint i = 0; i < t->targets->len; i++)
        gaps[i] = G_MAXFLOAT;
    for (int code = 0; code < CT_DELTA_CODES; code++)
        if (!is_free[code])
            narrow_gaps(t, code, gaps);
    for (int code = 0; code < CT_DELTA_CODES && t->targets->len; code++) {
        if (is_free[code]) {
            place_code(t, code, gaps);
            narrow_gaps(t, code, gaps);
        }
    }
}

static void draft_table(trainer *t) {
    bool is_free[CT_DELTA_CODES];
    for (int code = 0; code < CT_DELTA_CODES; code++)
        is_free[code] = code >= FIXED_CODES;
    for (int code = 0; code < FIXED_CODES; code++)
        set_pair(&t->table, code, FIXED[code][0], FIXED[code][0] + FIXED[code][1]);
    // Before there is a table, each pair is measured from the sample before it.
    for (guint i = 0; i < t->excerpts->len; i++) {
        const ct_passage *excerpt = &g_array_index(t->excerpts, ct_passage, i);
        for (const int16_t *at = excerpt->samples + 2; at < excerpt->samples + 2 * excerpt->count; at += 2)
            add_to_grid(t, at[0] - at[-1], at[1] - at[-1]);
    }
    empty_grid_into_targets(t);
    place_free_codes(t, is_free);
}

void ct_train_deltas(ct_delta_table *table, const ct_passage *passages, int count, ct_trellis_step *step,
                     ct_progress progress) {
    g_autofree uint8_t *bytes = g_malloc(TRAINING_BYTES);
    g_autoptr(GArray) excerpts = take_excerpts(passages, count, bytes);
    g_autoptr(GArray) targets = CT_ARRAY_OF(target);
    g_autofree tally *grid = g_new0(tally, (size_t)GRID_SIDE * GRID_SIDE);
    g_autoptr(GRand) random_state = g_rand_new_with_seed(1);
    trainer t = {excerpts, .grid = grid, .targets = targets, .random_state = random_state};
    draft_table(&t);
    double least = G_MAXDOUBLE;
    for (int round = 0; round < ROUNDS && least > 0; round++) {
        ct_progress_report(progress, "training", round, ROUNDS);
        double noise = survey_encoding(&t, step);
        if (noise < least)
            *table = t.table;
        least = MIN(noise, least);
        move_to_means(&t, FIRST_STRIDE - (FIRST_STRIDE - 1) * round / ROUNDS);
        if (round % SWAP_INTERVAL || round >= SWAPPING_ROUNDS)
            continue;
        bool is_free[CT_DELTA_CODES] = {0};
        free_poorest(&t, is_free, 2 * (SWAPPING_ROUNDS - round));
        place_free_codes(&t, is_free);
    }
}
