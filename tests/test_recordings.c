// From a file to a stream's samples and bytes.
#include "megadrive_game.h"

#include <math.h>

enum {
    RATE_HZ = 20500,
    FRAMES = 6001,
    WAV = SF_FORMAT_WAV | SF_FORMAT_PCM_16,
    FLOATS = SF_FORMAT_WAV | SF_FORMAT_FLOAT
};

static void assert_refused(const char *input, ct_output_kind output, const char *options,
                           const char *wanted) {
    g_auto(game) g;
    assert_false(try_game(&g, input, output, options));
    assert_contains(g.messages, wanted);
}

static GBytes *content_of(const char *name) {
    char *content = NULL;
    size_t size = 0;
    assert_true(g_file_get_contents(name, &content, &size, NULL));
    return g_bytes_new_take(content, size);
}

static void save(const char *name, const void *bytes, size_t size) {
    assert_true(g_file_set_contents(name, bytes, (gssize)size, NULL));
}

static const int16_t *samples_of(const game *g, int *count) {
    const md_stream *stream = md_stream_at(g->image, 0);
    const md_span *span = md_span_at(stream, 0);
    *count = 2 * (int)(span->to - span->from) - span->padding;
    return stream->samples + 2 * span->from;
}

static const struct {
    const char *name;
    int format;
} KINDS[] = {{"a.wav", WAV},
             {"a.flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_24},
             {"a.aiff", SF_FORMAT_AIFF | SF_FORMAT_PCM_16},
             {"a.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
             {"no ending", SF_FORMAT_CAF | SF_FORMAT_FLOAT}};

// A tone on the left, and silence on the right.
static void write_tone(const char *name, int format, int rate_hz) {
    g_autofree float *samples = g_new0(float, 2 * (size_t)rate_hz);
    for (size_t i = 0; i < (size_t)rate_hz; i++)
        samples[2 * i] = (float)(0.5 * sin(2 * G_PI * 440 * (double)i / rate_hz));
    write_sound(name, (SF_INFO){.samplerate = rate_hz, 2, format}, samples, rate_hz);
}

static void every_kind_is_mixed_resampled_in_step_and_brought_to_full_scale(void **state) {
    (void)state;
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++) {
        write_tone(KINDS[i].name, KINDS[i].format, (int[]){44100, 96000, 8000, 48000, 22050}[i]);
        g_auto(game) g;
        build_game(&g, KINDS[i].name, CT_OUTPUT_MUSIC_FILE, "");
        int count = 0;
        const int16_t *samples = samples_of(&g, &count);
        assert_int_equal(count, RATE_HZ);
        double gain = pow(10, figure_of(&g, "gain_db") / 20), most_error = i == 3 ? 0.05 : 0.003;
        assert_true(gain > 3.6 && gain < 4);
        for (int at = 300; at < count - 300; at++)
            assert_true(fabs(samples[at] / 32768.0 - gain / 4 * sin(2 * G_PI * 440 * at / RATE_HZ)) <
                        most_error);
    }
}

static void silence_is_silent_even_with_dither(void **state) {
    (void)state;
    float samples[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        samples[i] = (float)(i * 7 % 3 - 1) / 32768;
    write_sound("quiet.wav", (SF_INFO){.samplerate = 44100, 1, FLOATS}, samples, FRAMES);
    for (ct_output_kind output = CT_OUTPUT_MUSIC_FILE; output <= CT_OUTPUT_ROM; output++) {
        g_auto(game) g;
        build_game(&g, "quiet.wav", output, "boost=on");
        g_autoptr(GByteArray) levels = levels_of(&g, 0);
        for (guint i = 0; i < levels->len; i++)
            assert_int_equal(levels->data[i], CT_SILENT_LEVEL);
    }
}

static void a_boost_adds_3_db_and_keeps_the_peaks_apart(void **state) {
    (void)state;
    write_tone("a.wav", WAV, 44100);
    g_auto(game) plain;
    g_auto(game) boosted;
    build_game(&plain, "a.wav", CT_OUTPUT_MUSIC_FILE, "");
    build_game(&boosted, "a.wav", CT_OUTPUT_MUSIC_FILE, "boost=on");
    int count = 0;
    const int16_t *before = samples_of(&plain, &count), *after = samples_of(&boosted, &count);
    for (int i = 0; i < count; i++) {
        assert_true(abs(before[i]) > 13000 || fabs(after[i] - 1.4125 * before[i]) < 3);
        assert_in_range(abs(after[i]), abs(before[i]), abs(before[i]) < 31000 ? 32450 : 32512);
    }
}

static void verbatim_keeps_the_samples_and_the_rate(void **state) {
    (void)state;
    g_autofree float *music = make_music(FRAMES, 1);
    music[9] = 1.5F;
    for (int rate_hz = 8000; rate_hz <= 28000; rate_hz += 5000) {
        write_sound("a.wav", (SF_INFO){.samplerate = rate_hz, 1, FLOATS}, music, FRAMES);
        g_auto(game) g;
        build_game(&g, "a.wav", CT_OUTPUT_ROM,
                   "verbatim=on deltas=-9,-5,-3,-2,-1,0,1,2,3,5,9,14,-14,30,-30,0");
        assert_contains(g.messages, "1 samples pass full scale");
        assert_true(fabs(figure_of(&g, "sample_rate_hz") / rate_hz - 1) < 0.002);
        int count = 0;
        const int16_t *samples = samples_of(&g, &count);
        assert_int_equal(count, FRAMES);
        for (int i = 10; i < count; i++)
            assert_int_equal(samples[i], lrintf(music[i] * 32768));
    }
}

static void a_dpcm_is_played_byte_for_byte_even_if_it_wraps(void **state) {
    (void)state;
    static const uint8_t bytes[] = {0x12, 0x77, 0x70, 0x9F, 0x08, 0x00};
    static const uint8_t levels[] = {0x81, 0x83, 0xC3, 0x03, 0x43, 0xC3, 0xC2, 0x82, 0x02, 0x02};
    save("a.dpcm", bytes, sizeof bytes);
    g_auto(game) rom;
    g_auto(game) copy;
    build_game(&rom, "a.dpcm", CT_OUTPUT_ROM, "");
    g_autoptr(GByteArray) played = levels_of(&rom, 0);
    assert_memory_equal(played->data, levels, sizeof levels);
    assert_int_equal(rom.build.stream_rate_hz, RATE_HZ);
    build_game(&copy, "a.dpcm", CT_OUTPUT_MUSIC_FILE, "");
    g_autoptr(GBytes) original = content_of("a.dpcm");
    assert_true(g_bytes_equal(copy.build.file, original));
}

static void other_deltas_have_no_end_mark(void **state) {
    (void)state;
    static const char options[] = "verbatim=on deltas=00,01,02,04,08,10,20,40,80,FF,FE,FC,F8,F0,E0,$C0";
    write_music("a.wav", 0.3, RATE_HZ, 1);
    g_auto(game) first;
    g_auto(game) second;
    build_game(&first, "a.wav", CT_OUTPUT_MUSIC_FILE, options);
    assert_int_equal(g_bytes_get_size(first.build.file), RATE_HZ * 3 / 20);
    save("a.dpcm", g_bytes_get_data(first.build.file, NULL), g_bytes_get_size(first.build.file));
    build_game(&second, "a.dpcm", CT_OUTPUT_MUSIC_FILE, options);
    assert_true(g_bytes_equal(first.build.file, second.build.file));
    assert_refused("a.dpcm", CT_OUTPUT_ROM, "", "give its table with --deltas");
}

static void the_deltas_that_an_error_asks_for_can_make_any_join(void **state) {
    (void)state;
    static const char score[] = "pattern a \"ramp.wav\"\nsong S\ntop:\nplay a\njump top\n";
    float samples[FRAMES];
    for (int i = 0; i < FRAMES; i++)
        samples[i] = 2.0F * (float)i / FRAMES - 1;
    write_sound("ramp.wav", (SF_INFO){.samplerate = RATE_HZ, 1, FLOATS}, samples, FRAMES);
    assert_refused(score, CT_OUTPUT_ROM, "deltas=0,1,-1,0,0,0,0,0,0,0,0,0,0,0,0,0", "0, 1, -1, 16 and -16");
    g_auto(game) g;
    build_game(&g, score, CT_OUTPUT_ROM, "deltas=0,1,-1,16,-16,0,0,0,0,0,0,0,0,0,0,0");
}

static void bad_sound_is_refused_with_its_cause(void **state) {
    (void)state;
    float samples[4] = {0, 0, NAN, 0};
    write_sound("nan.wav", (SF_INFO){.samplerate = 1000, 1, FLOATS}, samples, 4);
    assert_refused("nan.wav", CT_OUTPUT_ROM, "", "the sample at 0.002 seconds is not a number");
    samples[2] = INFINITY;
    write_sound("huge.wav", (SF_INFO){.samplerate = 1000, 1, FLOATS}, samples, 4);
    assert_refused("huge.wav", CT_OUTPUT_ROM, "", "far past full scale");
    write_sound("none.wav", (SF_INFO){.samplerate = 1000, 1, WAV}, samples, 0);
    assert_refused("none.wav", CT_OUTPUT_ROM, "", "has no samples");
    save("text.flac", "hello", 5);
    assert_refused("text.flac", CT_OUTPUT_ROM, "", "cannot read the recording");
    save("mark.dpcm", "", 1);
    assert_refused("mark.dpcm", CT_OUTPUT_ROM, "", "only its end mark");
    write_tone("fast.wav", WAV, 44100);
    assert_refused("fast.wav", CT_OUTPUT_ROM, "verbatim=on", "not 44100; drop --verbatim");
    assert_refused("fast.wav", CT_OUTPUT_ROM, "verbatim=on boost=on", "drop one");
    assert_refused("fast.wav", CT_OUTPUT_ROM, "verbatim=on rate=44100", "and choose another --rate");
}

static void too_much_sound_is_refused(void **state) {
    (void)state;
    g_autofree float *silence = g_new0(float, 3601000);
    write_sound("long.wav", (SF_INFO){.samplerate = 1000, 1, WAV}, silence, 3601000);
    assert_refused("long.wav", CT_OUTPUT_ROM, "", "more than 60 minutes");
    write_sound("long.wav", (SF_INFO){.samplerate = 1000, 1, WAV}, silence, 1300000);
    assert_refused("song A \"long.wav\"\nsong B \"long.wav\"\n", CT_OUTPUT_ROM, "",
                   "the songs take 33.0 MB, and a cartridge of 32 MB has room for 31.4; lower --rate or "
                   "--bits, try --bpm");
}

static void of_channels_that_cancel_the_louder_is_played(void **state) {
    (void)state;
    write_sound("a.wav", (SF_INFO){.samplerate = 8000, 2, FLOATS}, (float[]){0.45F, -0.5F, -0.2F, 0.25F}, 2);
    g_auto(game) g;
    build_game(&g, "a.wav", CT_OUTPUT_MUSIC_FILE, "verbatim=on");
    assert_string_equal(g.messages, "");
    int count = 0;
    assert_memory_equal(samples_of(&g, &count), ((int16_t[]){-16384, 8192}), 2 * sizeof(int16_t));
}

static void a_cut_file_is_refused_and_a_damaged_one_does_no_harm(void **state) {
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        g_autofree float *music = make_music(8 * FRAMES, 1);
        write_sound(KINDS[i].name, (SF_INFO){.samplerate = 44100, 1, KINDS[i].format}, music, 8 * FRAMES);
        g_autoptr(GBytes) whole = content_of(KINDS[i].name);
        size_t size = 0;
        const uint8_t *bytes = g_bytes_get_data(whole, &size);
        save(KINDS[i].name, bytes, size * 9 / 10);
        assert_refused(KINDS[i].name, CT_OUTPUT_MUSIC_FILE, "", "damaged or cut short");
        FOR_EACH_SEED (seed, seed_count(6)) {
            g_autoptr(GByteArray) bad = damaged(bytes, seed % 2 ? size : 60, seed);
            save(KINDS[i].name, bad->data, bad->len);
            g_auto(game) g;
            try_game(&g, KINDS[i].name, CT_OUTPUT_MUSIC_FILE, "");
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_mixed_resampled_in_step_and_brought_to_full_scale),
        cmocka_unit_test(silence_is_silent_even_with_dither),
        cmocka_unit_test(a_boost_adds_3_db_and_keeps_the_peaks_apart),
        cmocka_unit_test(verbatim_keeps_the_samples_and_the_rate),
        cmocka_unit_test(a_dpcm_is_played_byte_for_byte_even_if_it_wraps),
        cmocka_unit_test(other_deltas_have_no_end_mark),
        cmocka_unit_test(the_deltas_that_an_error_asks_for_can_make_any_join),
        cmocka_unit_test(bad_sound_is_refused_with_its_cause),
        cmocka_unit_test(too_much_sound_is_refused),
        cmocka_unit_test(of_channels_that_cancel_the_louder_is_played),
        cmocka_unit_test(a_cut_file_is_refused_and_a_damaged_one_does_no_harm),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
