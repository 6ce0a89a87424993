// A VGM feeds the DAC by streams, by commands that each send the next byte of its bank, or by plain writes.
// All three are reduced to timed values, and those are cut into *hits*: at each start of a stream or jump in
// the bank, and where the DAC rests. A hit whose values come at a steady rate keeps them as its bytes, so the
// same drum is found again wherever it is played. Any other is resampled, and so are plain writes
// whose uneven timing is the same in every hit, as that is part of a tracker's sound. At the end, each hit
// that was cut short takes the longest sample that begins with its bytes.
#include "formats/vgm/drums.h"

// A hit of plain writes is over after 8 ms without one, or 50 ms without a change.
enum { LONGEST_PAUSE = 353, LONGEST_REST = 2205 };
// Its rate is steady if no write is 1.5 ms from its place, as a game stops its Z80 for DMA.
enum { STEADY_SAMPLES = 66 };
// Two such hits of one sample have the same rate if they are within this share of each other.
static const double SAME_RATE_SHARE = 0.02;
enum { RESAMPLED_HZ = 32000, LEAST_HIT_BYTES = 4, MOST_BYTES = (32 << 20) / CT_HASTE };
enum { SEEK = 0xE0 };

typedef struct {
    int frame;
    GBytes *bytes;     // NULL for a stop
    GBytes *resampled; // as well, for a measured hit, until the timing is seen to vary
    ct_ym_drum drum;
    bool is_cut;      // by what follows it, so it may play a longer sample
    bool is_measured; // its rate is only known from the times of its writes
} hit;

// The hit that is being recorded, if it has any values.
typedef struct {
    GByteArray *values;
    GArray *times; // of float: samples from `start`
    double start, last_write, last_change;
    double stream_hz; // 0 for plain writes
    bool changes_rate;
    int loop_from;    // where the values of a looping stream begin, or -1
    size_t bank_from; // the cursor at its start
    double skew;      // by how much its times have been moved to join two streams
} take;

struct ct_vgm_drums {
    ct_vgm_streams streams;
    int frame_samples;
    size_t cursor; // in the first bank
    bool is_on;
    bool has_sought; // the cursor has just been set, so the next write starts a hit even if nothing changes
    int value;       // that the DAC holds
    take take;
    double looping_hz; // while the last hit's loop goes on: its stream's rate; else 0
    GArray *hits;
    GHashTable *last_hits; // by sample: the index of its last measured hit
    bool timing_varies;    // between two such hits at one rate, as in the log of a game
    GHashTable *samples;   // a set of GBytes
    size_t bytes;          // in those
};

ct_vgm_drums *ct_vgm_drums_new(int frame_samples) {
    ct_vgm_drums *d = g_new(ct_vgm_drums, 1);
    *d = (ct_vgm_drums){
        .frame_samples = frame_samples,
        .value = CT_YM_DAC_MIDDLE,
        .take = {g_byte_array_new(), CT_ARRAY_OF(float), .loop_from = -1},
        .hits = CT_ARRAY_OF(hit),
        .last_hits = g_hash_table_new(NULL, NULL),
        .samples = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL)};
    ct_vgm_streams_init(&d->streams, (ct_vgm_port){CT_VGM_YM2612, CT_YM_DAC_REGISTER});
    return d;
}

void ct_vgm_drums_free(ct_vgm_drums *d) {
    ct_vgm_streams_clear(&d->streams);
    g_byte_array_unref(d->take.values);
    g_array_unref(d->take.times);
    g_array_unref(d->hits);
    g_hash_table_unref(d->last_hits);
    g_hash_table_unref(d->samples);
    g_free(d);
}

static int frame_at(const ct_vgm_drums *d, double time) {
    return (int)(time / d->frame_samples + 0.5);
}

// ---- Ending a hit ----

static double time_of(const take *t, guint value) {
    return g_array_index(t->times, float, value);
}

// The mean time from one value to the next.
static double period_of(const take *t) {
    return time_of(t, t->values->len - 1) / (t->values->len - 1);
}

static bool is_steady(const take *t) {
    if (t->stream_hz > 0)
        return !t->changes_rate;
    double period = period_of(t);
    for (guint i = 0; i < t->values->len; i++)
        if (fabs(time_of(t, i) - i * period) > STEADY_SAMPLES)
            return false;
    return period * CT_YM_MAX_DRUM_HZ >= CT_VGM_SAMPLE_HZ;
}

// Each new byte is the mean of what the DAC held during its time.
static GBytes *resample(const take *t) {
    double step = (double)CT_VGM_SAMPLE_HZ / RESAMPLED_HZ;
    guint last = t->values->len - 1, held = 0;
    size_t size = MIN((size_t)((time_of(t, last) + period_of(t)) / step) + 1, MOST_BYTES + 1);
    uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++) {
        double from = (double)i * step, to = from + step, sum = 0;
        for (; held < last && time_of(t, held + 1) < to; held++) {
            sum += t->values->data[held] * (time_of(t, held + 1) - from);
            from = time_of(t, held + 1);
        }
        bytes[i] = (uint8_t)lround((sum + t->values->data[held] * (to - from)) / step);
    }
    return g_bytes_new_take(bytes, size);
}

// Takes `bytes` over, and returns the copy that is kept.
static GBytes *keep_sample(ct_vgm_drums *d, GBytes *bytes) {
    GBytes *known = g_hash_table_lookup(d->samples, bytes);
    if (known) {
        g_bytes_unref(bytes);
        return known;
    }
    d->bytes += g_bytes_get_size(bytes);
    g_hash_table_add(d->samples, bytes);
    return bytes;
}

static bool are_same_rate(int32_t a, int32_t b) {
    return ABS(a - b) <= SAME_RATE_SHARE * b;
}

// For a measured hit that is about to be added.
static void compare_timing(ct_vgm_drums *d, hit *made) {
    made->resampled = keep_sample(d, resample(&d->take));
    void *index = NULL;
    if (g_hash_table_lookup_extended(d->last_hits, made->bytes, NULL, &index)) {
        const hit *last = &g_array_index(d->hits, hit, GPOINTER_TO_UINT(index));
        d->timing_varies =
            last->resampled != made->resampled && are_same_rate(last->drum.rate_hz, made->drum.rate_hz);
    }
    g_hash_table_insert(d->last_hits, made->bytes, GUINT_TO_POINTER(d->hits->len));
}

// A few values, or a steady level, make no drum.
static void end_take(ct_vgm_drums *d, bool is_cut, int loop_bytes) {
    take *t = &d->take;
    if (t->values->len >= LEAST_HIT_BYTES && t->last_change > t->start) {
        hit made = {frame_at(d, t->start), .drum = {RESAMPLED_HZ, loop_bytes}, .is_cut = is_cut};
        double rate_hz = t->stream_hz > 0 ? t->stream_hz : CT_VGM_SAMPLE_HZ / period_of(t);
        if (is_steady(t) && rate_hz >= CT_YM_MIN_DRUM_HZ) {
            made.bytes = keep_sample(d, g_bytes_new(t->values->data, t->values->len));
            made.drum.rate_hz = (int32_t)lround(rate_hz);
            made.is_measured = t->stream_hz == 0;
            if (made.is_measured && !d->timing_varies)
                compare_timing(d, &made);
        } else {
            made.bytes = keep_sample(d, resample(t));
            made.drum.loop_bytes = 0;
        }
        g_array_append_val(d->hits, made);
    }
    *t = (take){g_byte_array_set_size(t->values, 0), g_array_set_size(t->times, 0), .loop_from = -1};
}

// Plain writes that have come to rest end where their last change is.
static void end_resting_take(ct_vgm_drums *d) {
    take *t = &d->take;
    guint count = t->values->len;
    while (count > 1 && t->values->data[count - 1] == t->values->data[count - 2])
        count--;
    g_byte_array_set_size(t->values, count);
    end_take(d, false, 0);
}

static bool is_playing(const ct_vgm_drums *d, double now) {
    const take *t = &d->take;
    if (t->stream_hz > 0 || d->looping_hz > 0)
        return d->streams.playing != NULL;
    return t->values->len && now - t->last_write <= LONGEST_PAUSE && now - t->last_change <= LONGEST_REST;
}

// `was_playing` is from before the command that ends the hit.
static void stop(ct_vgm_drums *d, double now, bool was_playing) {
    if (was_playing || d->take.stream_hz > 0)
        end_take(d, was_playing, 0);
    else
        end_resting_take(d);
    if (was_playing)
        CT_APPEND(d->hits, hit, .frame = frame_at(d, now));
    d->looping_hz = 0;
}

// ---- Taking values ----

static void add_value(ct_vgm_drums *d, double now, uint8_t value) {
    take *t = &d->take;
    if (d->bytes + t->values->len > MOST_BYTES)
        return;
    if (!t->values->len)
        t->start = now;
    if (!t->values->len || value != d->value)
        t->last_change = now;
    t->last_write = now;
    float time = (float)(now + t->skew - t->start);
    g_byte_array_append(t->values, &value, 1);
    g_array_append_val(t->times, time);
}

// A stream that is playing would overwrite the value at once.
static void write_value(ct_vgm_drums *d, double now, uint8_t value) {
    if (d->streams.playing)
        return;
    if (d->take.values->len && !is_playing(d, now))
        stop(d, now, false);
    if (!d->take.values->len)
        d->take.bank_from = d->cursor;
    if (d->is_on && (d->take.values->len || value != d->value || d->has_sought))
        add_value(d, now, value);
    d->value = value;
    d->has_sought &= !d->is_on;
}

// A looping stream's hit is complete once it has gone round at one rate.
static void take_streamed(ct_vgm_drums *d, double now, uint8_t value, bool starts_loop) {
    take *t = &d->take;
    double rate_hz = ct_vgm_streams_rate_hz(&d->streams);
    if (starts_loop && t->loop_from >= 0 && !t->changes_rate) {
        d->looping_hz = t->stream_hz;
        end_take(d, false, (int)t->values->len - t->loop_from);
    }
    if (rate_hz == d->looping_hz)
        return;
    d->looping_hz = 0;
    if (starts_loop)
        t->loop_from = (int)t->values->len;
    t->changes_rate |= t->values->len && rate_hz != t->stream_hz;
    t->stream_hz = rate_hz;
    add_value(d, now, value);
}

static void run_stream(ct_vgm_drums *d, int64_t now, int wait) {
    for (double left = wait; left > 0 && d->streams.playing;) {
        double position = d->streams.position;
        int value = ct_vgm_streams_run(&d->streams, &left);
        if (value < 0)
            return;
        bool starts_loop = d->streams.playing->loops && (position == 0 || d->streams.position <= position);
        if (d->is_on)
            take_streamed(d, (double)(now + wait) - left, value, starts_loop);
        d->value = value;
    }
}

static bool is_between_frames(const ct_vgm_drums *d, double time) {
    return fabs(remainder(time, d->frame_samples)) > CT_VGM_BURST_SAMPLES;
}

// A stream that starts just as the last one ends is the rest of its sample, if it loops or starts between two
// frames. That is how a log plays a sample whose loop does not start at its beginning.
static void start_stream(ct_vgm_drums *d, double now, bool was_playing, double old_seconds_left) {
    take *t = &d->take;
    bool follows_on = t->stream_hz > 0 && t->loop_from < 0 && now - t->last_write < CT_VGM_BURST_SAMPLES &&
                      old_seconds_left * CT_VGM_SAMPLE_HZ < CT_VGM_BURST_SAMPLES;
    if (follows_on && (d->streams.playing->loops || is_between_frames(d, now)))
        t->skew += t->last_write + CT_VGM_SAMPLE_HZ / t->stream_hz - now;
    else
        stop(d, now, was_playing);
}

// A jump back into the sample that is playing, between two frames, is its loop.
static void seek(ct_vgm_drums *d, double now, size_t to) {
    bool is_loop =
        is_playing(d, now) && to > d->take.bank_from && to <= d->cursor && is_between_frames(d, now);
    d->cursor = to;
    if (is_loop || d->streams.playing)
        return;
    stop(d, now, is_playing(d, now));
    d->has_sought = true;
}

static void obey_stream_command(ct_vgm_drums *d, const ct_vgm_command *command, double now) {
    const ct_vgm_stream *old = d->streams.playing;
    bool was_playing = is_playing(d, now);
    double seconds_left = old ? ((double)old->count - d->streams.position) / MAX(old->rate_hz, 1) : 0;
    const ct_vgm_stream *started = ct_vgm_streams_obey(&d->streams, *command);
    if (started && started == d->streams.playing)
        start_stream(d, now, was_playing, seconds_left);
    else if (old && !d->streams.playing)
        stop(d, now, was_playing);
}

void ct_vgm_drums_obey(ct_vgm_drums *d, const ct_vgm_command *command, int64_t now, bool is_first_pass) {
    const GByteArray *bank = d->streams.banks[0].bytes;
    ct_reader in = command->operands;
    if (command->code >> 4 == CT_VGM_DAC_WRITE >> 4) {
        if (d->cursor < bank->len)
            write_value(d, (double)now, bank->data[d->cursor]);
        d->cursor++;
    } else if (command->code == SEEK) {
        seek(d, (double)now, (uint32_t)ct_read_s32le(&in));
    } else if (command->code == CT_VGM_YM2612_WRITE && in.bytes[0] == CT_YM_DAC_REGISTER) {
        write_value(d, (double)now, in.bytes[1]);
    } else if (command->code == CT_VGM_YM2612_WRITE && in.bytes[0] == CT_YM_DAC_SWITCH_REGISTER) {
        d->is_on = in.bytes[1] & CT_YM_DAC_ON;
        if (!d->is_on)
            stop(d, (double)now, is_playing(d, (double)now));
    } else if (command->code != CT_VGM_DATA_BLOCK) {
        obey_stream_command(d, command, (double)now);
    } else if (is_first_pass) {
        ct_vgm_streams_add_block(&d->streams, command);
    }
    run_stream(d, now, command->wait_samples);
}

void ct_vgm_drums_at_loop(ct_vgm_drums *d, int64_t now) {
    if (!d->streams.playing)
        stop(d, (double)now, is_playing(d, (double)now));
}

// ---- Sharing samples ----

// A cut hit loses its last value, whose length the cut has changed, so that a longer hit begins with it.
static void keep_timing(ct_vgm_drums *d) {
    for (guint i = 0; i < d->hits->len; i++) {
        hit *h = &g_array_index(d->hits, hit, i);
        if (!h->is_measured)
            continue;
        int size = (int)g_bytes_get_size(h->resampled), last_value = RESAMPLED_HZ / h->drum.rate_hz + 2;
        h->bytes = h->resampled;
        if (h->is_cut && size > last_value)
            h->bytes = keep_sample(d, g_bytes_new_from_bytes(h->resampled, 0, size - last_value));
        h->drum.rate_hz = RESAMPLED_HZ;
    }
}

static int compare_samples(const void *a, const void *b) {
    return g_bytes_compare(*(GBytes *const *)a, *(GBytes *const *)b);
}

static bool begins_with(GBytes *whole, GBytes *part) {
    size_t size = g_bytes_get_size(part);
    return size <= g_bytes_get_size(whole) &&
           !memcmp(g_bytes_get_data(whole, NULL), g_bytes_get_data(part, NULL), size);
}

// In sorted order, a sample is followed by those that begin with it.
static void lengthen_cut_hits(const ct_vgm_drums *d) {
    guint count = 0;
    g_autofree GBytes **sorted = (GBytes **)g_hash_table_get_keys_as_array(d->samples, &count);
    qsort((void *)sorted, count, sizeof(GBytes *), compare_samples);
    g_autoptr(GHashTable) longest = g_hash_table_new(NULL, NULL);
    for (guint i = count; i-- > 0;) {
        bool goes_on = i + 1 < count && begins_with(sorted[i + 1], sorted[i]);
        g_hash_table_insert(longest, sorted[i],
                            goes_on ? g_hash_table_lookup(longest, sorted[i + 1]) : sorted[i]);
    }
    for (guint i = 0; i < d->hits->len; i++) {
        hit *h = &g_array_index(d->hits, hit, i);
        if (h->is_cut)
            h->bytes = g_hash_table_lookup(longest, h->bytes);
    }
}

// Measured rates that are nearly the same become the first of them. Whole hits go first, being more exact.
static void share_rates(const ct_vgm_drums *d) {
    g_autoptr(GHashTable) rates = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint turn = 0; turn < 2 * d->hits->len; turn++) {
        hit *h = &g_array_index(d->hits, hit, turn % d->hits->len);
        if (!h->is_measured || h->is_cut != (turn >= d->hits->len))
            continue;
        if (!g_hash_table_contains(rates, h->bytes))
            g_hash_table_insert(rates, h->bytes, CT_ARRAY_OF(int32_t));
        GArray *known = g_hash_table_lookup(rates, h->bytes);
        guint i = 0;
        while (i < known->len && !are_same_rate(g_array_index(known, int32_t, i), h->drum.rate_hz))
            i++;
        if (i == known->len)
            g_array_append_val(known, h->drum.rate_hz);
        h->drum.rate_hz = g_array_index(known, int32_t, i);
    }
}

// Of a frame's hits and stops, the last counts.
static void place_hits(const ct_vgm_drums *d, ct_soundtrack *soundtrack, ct_song *song, int end) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < d->hits->len && soundtrack->patches->len < CT_MAX_PATCHES; i++) {
        const hit *h = &g_array_index(d->hits, hit, i);
        if (h->frame >= end || (i + 1 < d->hits->len && h[1].frame == h->frame))
            continue;
        ct_cell *cell = ct_timeline_cell(&song->timeline, h->frame, CT_YM_DAC);
        if (!cell->flags)
            continue;
        cell->flags |= h->bytes ? CT_RESTART : CT_STOP;
        if (!h->bytes)
            continue;
        if (!g_hash_table_contains(numbers, h->bytes)) {
            int number = ct_soundtrack_add_sample(soundtrack, g_bytes_get_data(h->bytes, NULL),
                                                  g_bytes_get_size(h->bytes));
            g_hash_table_insert(numbers, h->bytes, GINT_TO_POINTER(number));
        }
        cell->pitch = GPOINTER_TO_INT(g_hash_table_lookup(numbers, h->bytes));
        cell->patch = ct_soundtrack_add_patch(soundtrack, (const uint8_t *)&h->drum, sizeof h->drum);
    }
}

bool ct_vgm_drums_finish(ct_vgm_drums *d, ct_soundtrack *soundtrack, ct_song *song, int end,
                         ct_diags *diags) {
    if (d->bytes + d->take.values->len > MOST_BYTES)
        return ct_error(
            diags,
            "%s \"%s\" plays more than %d MB of different samples, which no cartridge holds; export "
            "it with its samples as streams, or make a recording of it",
            ct_song_kind(song), song->name, MOST_BYTES >> 20);
    double now = (double)ct_timeline_frames(&song->timeline) * d->frame_samples;
    stop(d, now, is_playing(d, now));
    if (!d->timing_varies)
        keep_timing(d);
    lengthen_cut_hits(d);
    share_rates(d);
    place_hits(d, soundtrack, song, end);
    return ct_import_check_samples(soundtrack, song, diags);
}
