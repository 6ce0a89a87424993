// Turns raw PCM into DPCM samples. The writes are cut at their pauses into *hits*, such as drums. Hits that
// begin alike, like a drum and the same drum cut short, share one *wave*. While the song is recorded, a hit's
// first cell only names its wave; each wave is encoded once at the end, when its full length is known. A few
// writes on their own are no hit, and stay loads of the output level.
#include "chips/apu/capture.h"

#include "codec/dpcm.h"

// NAMES_A_WAVE borrows the IRQ bit of a cell's unit. The cell's pitch is then the number of a wave, and its
// length the hit's frames.
enum { NAMES_A_WAVE = 0x80, TOP_RATE = 15, SAMPLE_STEP = 16 };
// A driver may zero the output before it loads it. The other two are what a megabyte of ROM holds.
enum { HARMLESS_LOADS = 2, MAX_WAVE_SECONDS = 240 / CT_HASTE, MAX_WAVES = 4096 };

// A hit ends where the writes pause, or go on for long at one level. One that is very short is only a click.
static const double LONGEST_PAUSE_SECONDS = 0.01, LONGEST_FLAT_SECONDS = 0.1, SHORTEST_HIT_SECONDS = 0.002;
// A little less than the longest sample at the top rate.
static const double LONGEST_HIT_SECONDS = 0.97;
// Two playings of one wave differ in time by no more than this share, and these seconds.
static const double TIME_SHARE = 0.015, TIME_SECONDS = 0.0001;

typedef struct {
    float seconds; // from the hit's start
    uint8_t level;
} change;

static change change_at(const GArray *changes, guint number) {
    return g_array_index(changes, change, number);
}

static change last_change(const GArray *changes) {
    return change_at(changes, changes->len - 1);
}

static int now(const ct_pcm_capture *pcm) {
    return ct_timeline_frames(&pcm->song->timeline);
}

static int frames_of(const ct_pcm_capture *pcm, const GArray *changes) {
    return (int)((double)last_change(changes).seconds * ct_song_exact_hz(pcm->song)) + 1;
}

void ct_pcm_init(ct_pcm_capture *pcm, ct_song *song) {
    *pcm = (ct_pcm_capture){.song = song,
                            .waves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
}

void ct_pcm_clear(ct_pcm_capture *pcm) {
    g_clear_pointer(&pcm->hit.changes, g_array_unref);
    g_clear_pointer(&pcm->waves, g_ptr_array_unref);
}

// ---- Finding the hits ----

static bool begin_alike(const GArray *a, const GArray *b) {
    guint count = MIN(a->len, b->len);
    for (guint i = 0; i < count; i++) {
        change first = change_at(a, i), second = change_at(b, i);
        if (first.level != second.level ||
            fabsf(first.seconds - second.seconds) > first.seconds * TIME_SHARE + TIME_SECONDS)
            return false;
    }
    return true;
}

static bool is_full(const ct_pcm_capture *pcm) {
    return pcm->wave_seconds > MAX_WAVE_SECONDS || pcm->waves->len > MAX_WAVES;
}

// Returns the number of the wave that begins with these changes, which may be a new or a longer one.
static int find_wave(ct_pcm_capture *pcm, GArray *changes) {
    guint number = 0;
    while (number < pcm->waves->len && !begin_alike(pcm->waves->pdata[number], changes))
        number++;
    if (number == pcm->waves->len) {
        g_ptr_array_add(pcm->waves, g_array_ref(changes));
        pcm->wave_seconds += last_change(changes).seconds;
    }
    GArray *wave = pcm->waves->pdata[number];
    if (wave->len < changes->len) {
        pcm->wave_seconds += last_change(changes).seconds - last_change(wave).seconds;
        pcm->waves->pdata[number] = g_array_ref(changes);
        g_array_unref(wave);
    }
    return (int)number;
}

// The hit's writes have left loads in its frames, which would now disturb the sample. A true sample is kept.
static void replace_load(ct_cell *event, ct_cell start) {
    event->flags &= ~CT_LOAD;
    event->level = 0;
    if (start.flags && (!(event->flags & CT_RESTART) || event->unit & NAMES_A_WAVE))
        *event = start;
}

void ct_pcm_break(ct_pcm_capture *pcm) {
    const ct_pcm_hit *hit = &pcm->hit;
    g_autoptr(GArray) changes = g_steal_pointer(&pcm->hit.changes);
    if (!changes || changes->len <= HARMLESS_LOADS || last_change(changes).seconds < SHORTEST_HIT_SECONDS ||
        is_full(pcm))
        return;
    ct_cell start = {.pitch = find_wave(pcm, changes),
                     .unit = NAMES_A_WAVE,
                     .length = frames_of(pcm, changes),
                     .flags = CT_RESTART};
    int first = MIN(hit->first_frame, hit->last_frame);
    for (int frame = first; frame <= hit->last_frame && frame < now(pcm); frame++) {
        ct_cell *event = ct_timeline_cell(&pcm->song->timeline, frame, CT_DPCM);
        replace_load(event, frame == first ? start : (ct_cell){0});
    }
    if (first == now(pcm))
        pcm->start = start;
    pcm->has_frame |= hit->last_frame == now(pcm);
}

static bool is_over(const ct_pcm_capture *pcm, double seconds) {
    const ct_pcm_hit *hit = &pcm->hit;
    // A level that is written once a tick is no wave, however fast the ticks are.
    double longest_pause = MIN(LONGEST_PAUSE_SECONDS, 0.75 / pcm->song->rate_hz);
    return seconds - hit->last_seconds > longest_pause ||
           seconds - hit->start_seconds - last_change(hit->changes).seconds > LONGEST_FLAT_SECONDS;
}

static void start_hit(ct_pcm_capture *pcm, double seconds, int frame, int level) {
    ct_pcm_break(pcm);
    pcm->hit = (ct_pcm_hit){g_array_new(false, false, sizeof(change)), seconds, .first_frame = frame};
    g_array_append_vals(pcm->hit.changes, &(change){0, level}, 1);
}

// A long run goes on in another hit after a whole number of frames, where a driver can start its sample.
static void split_if_long(ct_pcm_capture *pcm, double seconds) {
    int frames = MIN((int)(LONGEST_HIT_SECONDS * ct_song_exact_hz(pcm->song)), UINT8_MAX - 1);
    double end_seconds = pcm->hit.start_seconds + frames / ct_song_exact_hz(pcm->song);
    if (seconds >= end_seconds)
        start_hit(pcm, end_seconds, CLAMP(pcm->hit.first_frame + frames, now(pcm) - 1, now(pcm) + 1),
                  last_change(pcm->hit.changes).level);
}

void ct_pcm_write(ct_pcm_capture *pcm, double seconds, int level) {
    ct_pcm_hit *hit = &pcm->hit;
    if (!hit->changes || is_over(pcm, seconds))
        start_hit(pcm, seconds, now(pcm), level);
    split_if_long(pcm, seconds);
    if (level != last_change(hit->changes).level)
        g_array_append_vals(hit->changes, &(change){(float)(seconds - hit->start_seconds), level}, 1);
    hit->last_seconds = seconds;
    hit->last_frame = now(pcm);
}

void ct_pcm_end_frame(ct_pcm_capture *pcm, ct_cell *event) {
    if (pcm->hit.last_frame < now(pcm))
        ct_pcm_break(pcm);
    if (pcm->has_frame)
        replace_load(event, pcm->start);
    pcm->start = (ct_cell){0};
    pcm->has_frame = false;
}

// ---- Making the samples ----

// The mean level in each of `count` stretches of `seconds`. The last level holds.
static float *mean_levels(const GArray *changes, double seconds, int count) {
    float *means = g_new(float, count);
    guint next = 1;
    for (int at = 0; at < count; at++) {
        double from = at * seconds, end = (at + 1) * seconds, sum = 0;
        for (; next < changes->len && change_at(changes, next).seconds < end; next++) {
            sum += change_at(changes, next - 1).level * (change_at(changes, next).seconds - from);
            from = change_at(changes, next).seconds;
        }
        means[at] = (float)((sum + change_at(changes, next - 1).level * (end - from)) / seconds);
    }
    return means;
}

// Returns the cell that starts the wave's sample.
static ct_cell encode_wave(const GArray *changes, ct_song *song, ct_soundtrack *soundtrack) {
    double bit_seconds = (double)ct_apu_dpcm_period(song->region, TOP_RATE) / ct_apu_clock_hz(song->region);
    int steps = (int)ceil(last_change(changes).seconds / bit_seconds / 8 / SAMPLE_STEP);
    int size = MIN(steps * SAMPLE_STEP + 1, CT_DPCM_MAX_BYTES);
    g_autofree float *wave = mean_levels(changes, bit_seconds, 8 * size);
    uint8_t bytes[CT_DPCM_MAX_BYTES] = {0};
    ct_dpcm_fit fit = ct_encode_dpcm(wave, bytes, size);
    ct_apu_settings_of(song)->pcm_signal += fit.signal;
    ct_apu_settings_of(song)->pcm_noise += fit.noise;
    return (ct_cell){.pitch = ct_soundtrack_add_sample(soundtrack, bytes, size),
                     .level = fit.first_level,
                     .unit = TOP_RATE,
                     .flags = CT_RESTART | CT_LOAD};
}

bool ct_pcm_finish(ct_pcm_capture *pcm, ct_soundtrack *soundtrack, ct_diags *diags) {
    ct_song *song = pcm->song;
    if (is_full(pcm))
        return ct_error(diags,
                        "%s \"%s\" plays more than %d seconds or %d pieces of different raw PCM, which no "
                        "cartridge can hold as DPCM; export less of it",
                        ct_song_kind(song), song->name, MAX_WAVE_SECONDS, MAX_WAVES);
    g_autofree ct_cell *starts = g_new0(ct_cell, pcm->waves->len + 1);
    for (int frame = 0, stop_frame = -1; pcm->waves->len && frame < now(pcm); frame++) {
        ct_cell *event = ct_timeline_cell(&song->timeline, frame, CT_DPCM);
        if (event->flags & CT_RESTART)
            stop_frame = -1;
        if (frame == stop_frame)
            event->flags |= CT_STOP;
        if (!(event->unit & NAMES_A_WAVE))
            continue;
        const GArray *wave = pcm->waves->pdata[event->pitch];
        if (event->length < frames_of(pcm, wave))
            stop_frame = frame + event->length;
        if (!starts[event->pitch].flags)
            starts[event->pitch] = encode_wave(wave, song, soundtrack);
        *event = starts[event->pitch];
    }
    return true;
}
