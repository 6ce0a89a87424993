#include "expansion_logs.h"

#include "spectrum.h"

#include "chips/apu/synth.h"
#include "chips/recorder.h"
#include "song/hints.h"

enum { FRAME_CYCLES = 29781 };

// One word of a log: a write, or else the end of some frames.
typedef struct {
    int frames, address, value;
} log_word;

static GArray *parse_log(const char *log) {
    GArray *words = CT_ARRAY_OF(log_word);
    for (char *at = (char *)log + strspn(log, " "); *at; at += strspn(at, " ")) {
        log_word word = {0};
        if (*at == '|') {
            at++;
            word.frames = g_ascii_isdigit(*at) ? (int)strtol(at, &at, 10) : 1;
        } else {
            word.address = (int)strtol(at, &at, 16);
            assert_int_equal(*at, '=');
            word.value = (int)strtol(at + 1, &at, 16);
        }
        g_array_append_val(words, word);
    }
    return words;
}

ct_song *record_log(ct_soundtrack *soundtrack, int chips, const char *log) {
    ct_soundtrack_init(soundtrack);
    ct_song *song = ct_soundtrack_add(soundtrack, soundtrack->songs, "Log", "log", &ct_apu_chip);
    song->rate_hz = ct_region_rate_hz(CT_NTSC);
    ct_soundtrack_adopt(soundtrack, CT_NTSC, song->rate_hz, (ct_credits){0});
    ct_apu_tune_equally(song);
    ct_song_add_expansions(song, chips);
    g_auto(ct_recorder) recorder = {0};
    ct_recorder_init(&recorder, soundtrack, song, 1);
    g_autoptr(GArray) words = parse_log(log);
    for (guint i = 0; i < words->len; i++) {
        log_word word = g_array_index(words, log_word, i);
        if (!word.frames)
            ct_recorder_write(&recorder, word.address, word.value);
        for (int frame = 0; frame < word.frames; frame++) {
            ct_cell cells[CT_MAX_VOICES] = {{0}};
            ct_recorder_end_frame(&recorder, cells);
            ct_timeline_append(&song->timeline, cells, (ct_position){0});
        }
    }
    song->timeline.loops = true;
    ct_guess_hints(song);
    return song;
}

ct_cell expansion_cell(const ct_song *song, int frame, int voice) {
    assert_in_range(frame, 0, ct_timeline_frames(&song->timeline) - 1);
    return *ct_timeline_cell(&song->timeline, frame, song->chips[1]->first_voice + voice);
}

static char *describe(ct_cell cell) {
    return g_strdup_printf("pitch $%X, level $%02X, unit $%02X, length %d, flags $%02X, patch %d", cell.pitch,
                           cell.level, cell.unit, cell.length, cell.flags, cell.patch);
}

void assert_cell(const ct_song *song, int frame, int voice, ct_cell wanted) {
    g_autofree char *found = describe(expansion_cell(song, frame, voice)), *right = describe(wanted);
    if (!g_str_equal(found, right))
        fail_msg("frame %d, voice %d has %s, and not %s", frame, voice, found, right);
}

measured_sound measure_log(const ct_chip *chip, const char *log, int last_frames, int muted) {
    g_autoptr(GArray) words = parse_log(log), samples = CT_ARRAY_OF(float);
    g_autofree ct_synth *synth =
        ct_synth_new(chip->synth, (ct_synth){.sides = 1, .muted = muted, .samples = samples});
    for (guint i = 0; i < words->len; i++) {
        log_word word = g_array_index(words, log_word, i);
        if (word.frames)
            chip->synth->run(synth, word.frames * FRAME_CYCLES);
        else
            chip->synth->write(synth, word.address, word.value);
    }
    int count = last_frames * FRAME_CYCLES / chip->synth->cycles_a_sample, rises = 0, first = 0, last = 0;
    assert_in_range(count, 1, samples->len);
    const float *tail = &g_array_index(samples, float, samples->len - count);
    for (int i = 1; i < count; i++) {
        if (tail[i - 1] < 0 && tail[i] >= 0) {
            first = rises++ ? first : i;
            last = i;
        }
    }
    double rate_hz = (double)ct_apu_clock_hz(CT_NTSC) / chip->synth->cycles_a_sample;
    double share = chip->synth->level * rms(tail, count) / (ct_apu_mix_pulses(15) / 2);
    return (measured_sound){20 * log10(MAX(share, 1e-6)),
                            rises > 1 ? rate_hz * (rises - 1) / (last - first) : 0};
}

ct_song *record_random_log(ct_soundtrack *soundtrack, guint32 seed, int chip, random_writer append) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) log = g_string_new(NULL);
    int most_writes = g_rand_int_range(random, 2, 12);
    for (int row = 0; row < 150; row++) {
        for (int writes = g_rand_int_range(random, 0, most_writes); writes > 0; writes--)
            append(log, random, chip);
        g_string_append_printf(log, " |%d", g_rand_int_range(random, 1, 4));
    }
    return record_log(soundtrack, chip, log->str);
}

static GBytes *load_old(void *text, const char *path, char **problem) {
    (void)path, (void)problem;
    return g_bytes_new(text, strlen(text));
}

ct_song *compile_rows(ct_soundtrack *soundtrack, const char *definitions, const char *old) {
    g_autofree char *text = g_strconcat("tune 1\nspeed 1\n", definitions, "\n", NULL);
    ct_soundtrack_init(soundtrack);
    import_more(soundtrack, text, (ct_import_options){.host = {.load = load_old, .context = (void *)old}});
    assert_survives_as_score(soundtrack);
    return ct_soundtrack_track(soundtrack, 0);
}
