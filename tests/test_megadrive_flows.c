// Clips, their joins and their repeats. Every build compares the driver with the encoder; these tests compare
// both with what the composer meant.
#include "megadrive_game.h"

#include "build/wav.h"

#include <math.h>

enum { RATE_HZ = 22050 };

// Training is not what is tested here.
#define PLAIN "deltas=00,01,02,03,05,08,0D,20,FF,FE,FD,FB,F8,F3,E0,15 "

static void collect(void *levels, const float *samples, int count) {
    for (int i = 0; i < count; i++)
        g_byte_array_append(levels, &(uint8_t){(uint8_t)lrintf(CT_SILENT_LEVEL * (1 + samples[i]))}, 1);
}

static GByteArray *record(const game *g, ct_steering steering, int frames) {
    GByteArray *levels = g_byte_array_new();
    ct_render_track(&ct_md_target, &g->build, &g->soundtrack, 0, &steering, frames,
                    (ct_audio_sink){collect, levels});
    return levels;
}

static int largest_step(const GByteArray *levels) {
    int most = 0;
    for (guint i = 1; i < levels->len; i++)
        most = MAX(most, abs(levels->data[i] - levels->data[i - 1]));
    return most;
}

static void write_wave(const char *name, int frames, double level, double swing, double cycles) {
    g_autofree float *samples = g_new(float, frames);
    for (int i = 0; i < frames; i++)
        samples[i] = (float)(level + swing * sin(2 * G_PI * cycles * i / frames));
    write_sound(name, (SF_INFO){.samplerate = RATE_HZ, 1, SF_FORMAT_WAV | SF_FORMAT_FLOAT}, samples, frames);
}

static void a_seamless_loop_stays_seamless(void **state) {
    (void)state;
    write_wave("tone.wav", 9001, 0, 0.5, 60);
    g_auto(game) g;
    build_game(&g, "pattern a \"tone.wav\"\nsong S\ntop:\nplay a\njump top\n", CT_OUTPUT_AUDIO, "");
    assert_string_equal(g.messages, "");
    g_autoptr(GByteArray) once = levels_of(&g, 0), heard = record(&g, (ct_steering){0}, 90);
    assert_true(heard->len > 3 * once->len && fabs(once->len - 9001.0 * 26634 / RATE_HZ) <= 8);
    for (guint i = 0; i < heard->len; i++)
        assert_true(fabs(heard->data[i] - CT_SILENT_LEVEL - 127 * sin(2 * G_PI * 60 * i / once->len)) < 2.5);
}

static void write_steps(void) {
    for (int i = 0; i < 4; i++)
        write_wave((char[]){(char)('a' + i), '.', 'w', 'a', 'v', 0}, RATE_HZ / 4, 0.6 * i - 0.9, 0, 0);
}

static const char STEPS[] =
    "pattern a \"a.wav\"\npattern b \"b.wav\"\npattern c \"c.wav\"\npattern d \"d.wav\"\n"
    "song S\ntop:\nintensity {\n0: play a\n2: play b\n}\nchoose {\n1: play c\n1:\n}\njump top\n"
    "entry out:\nrepeat 2 { play d }\n";

// Each clip holds one level, which names it.
static char *spell(const GByteArray *heard, int clip_samples) {
    GString *clips = g_string_new(NULL);
    for (guint at = clip_samples / 2; at < heard->len; at += clip_samples)
        g_string_append_c(clips, (char)('a' + (heard->data[at] + 42) / 85));
    return g_string_free(clips, false);
}

static char *spell_model(const game *g, ct_steering steering, int frames) {
    const ct_song *song = ct_soundtrack_song(&g->soundtrack, 0);
    g_autoptr(GArray) path = ct_song_path(song, &steering, frames);
    GString *clips = g_string_new(NULL);
    for (guint i = 0; i < path->len; i++)
        if (ct_clip_at(&g->soundtrack, song, g_array_index(path, int, i)))
            g_string_append_c(clips, *ct_clip_at(&g->soundtrack, song, g_array_index(path, int, i))->path);
    return g_string_free(clips, false);
}

static void branches_follow_the_model_and_never_step(void **state) {
    (void)state;
    write_steps();
    g_auto(game) g;
    build_game(&g, STEPS, CT_OUTPUT_AUDIO, "");
    assert_contains(g.messages, "the wave jumps by");
    for (int seed = 0; seed < 4; seed++) {
        ct_steering steering = {seed * 12345, (ct_order[]){{37, 2, NULL}, {82, 0, NULL}, {127, 0, "out"}}, 3};
        g_autoptr(GByteArray) heard = record(&g, steering, 600);
        g_autofree char *played = spell(heard, 6656), *meant = spell_model(&g, steering, 600);
        assert_string_equal(played, meant);
        assert_true(g_str_has_suffix(played, "dd") && strchr(played, 'b'));
        assert_in_range(largest_step(heard), 1, 8);
    }
}

// The score is read again with the options that it gives itself.
static void assert_score_plays_alike(const char *input, const char *options, ct_steering steering) {
    g_auto(game) first;
    g_auto(game) second;
    build_game(&first, input, CT_OUTPUT_SCORE, options);
    g_array_append_vals(first.build.beside, &(ct_file){g_strdup("cut.tune"), g_bytes_ref(first.build.file)},
                        1);
    for (guint i = 0; i < first.build.beside->len; i++) {
        const ct_file *file = &g_array_index(first.build.beside, ct_file, i);
        assert_true(g_file_set_contents(file->name, g_bytes_get_data(file->bytes, NULL),
                                        (gssize)g_bytes_get_size(file->bytes), NULL));
    }
    build_game(&second, "cut.tune", CT_OUTPUT_AUDIO, "verbatim=on");
    assert_int_equal(md_stored_bytes(md_stream_at(second.image, 0)),
                     md_stored_bytes(md_stream_at(first.image, 0)));
    g_autoptr(GByteArray) before = record(&first, steering, 200), after = record(&second, steering, 200);
    assert_int_equal(before->len, after->len);
    for (guint i = 0; i < before->len; i++)
        assert_in_range(abs(before->data[i] - after->data[i]), 0, 8);
}

// Beats 0 to 2 differ, and come again with a little noise; the last is only like the first.
static void write_beats(void) {
    enum { BEAT = RATE_HZ * 60 / 210, BEATS = 10 };
    g_autofree float *song = g_new(float, (size_t)BEAT *BEATS);
    for (int beat = 0; beat < BEATS; beat++) {
        g_autofree float *music = make_music(BEAT, beat % 3);
        for (int i = 0; i < BEAT; i++)
            song[beat * BEAT + i] = (float)(music[i] * sin(G_PI * i / BEAT) * (beat == BEATS - 1 ? 0.8 : 1) +
                                            0.0005 * sin(i * (beat + 1.0)));
    }
    write_sound("beats.wav", (SF_INFO){.samplerate = RATE_HZ, 1, SF_FORMAT_WAV | SF_FORMAT_FLOAT}, song,
                BEAT * BEATS);
}

static void repeats_are_stored_once_within_the_loss(void **state) {
    (void)state;
    write_beats();
    g_auto(game) whole;
    g_auto(game) shared;
    g_auto(game) strict;
    build_game(&whole, "beats.wav", CT_OUTPUT_ROM, PLAIN "");
    build_game(&shared, "beats.wav", CT_OUTPUT_ROM, PLAIN "bpm=210");
    build_game(&strict, "beats.wav", CT_OUTPUT_ROM, PLAIN "bpm=210 repeat-loss=0.01");
    assert_true(fabs(figure_of(&shared, "repeats_saved_percent") - 60) < 0.1);
    assert_true(figure_of(&whole, "snr_db") - figure_of(&shared, "snr_db") < 1.5);
    assert_true(figure_of(&strict, "repeats_saved_percent") < 30);
    assert_score_plays_alike("beats.wav", "bpm=210", (ct_steering){0});
}

static void a_song_that_branches_survives_as_a_score(void **state) {
    (void)state;
    write_steps();
    assert_score_plays_alike(STEPS, "", (ct_steering){7, (ct_order[]){{37, 2, NULL}, {127, 0, "out"}}, 2});
}

static void overlapping_stretches_share_their_bytes(void **state) {
    (void)state;
    write_music("m.wav", 1, RATE_HZ, 1);
    g_auto(game) g;
    build_game(&g,
               "pattern a \"m.wav\" time=0-0.6\npattern b \"m.wav\" time=0.3-1\nsong S\nplay a\ntop:\nplay "
               "b\njump top\n",
               CT_OUTPUT_ROM, PLAIN "");
    assert_in_range(md_stored_bytes(md_stream_at(g.image, 0)), 13300, 13350);
}

static void what_cannot_play_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"pattern a \"m.wav\" time=0-0.05\nsong S\nplay a a\n", "line 3: this clip lasts 0.050 seconds"},
        {"pattern a \"m.wav\" time=0.5-2\nsong S\nplay a\n", "past the recording's 1.000 seconds"},
        {"pattern a \"m.wav\" frames=00\nsong S\nplay a\n", "use time= instead"}};
    write_music("m.wav", 1, RATE_HZ, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(game) g;
        assert_false(try_game(&g, cases[i][0], CT_OUTPUT_ROM, ""));
        assert_contains(g.messages, cases[i][1]);
    }
}

static void with_one_slot_a_long_song_is_warned_of_and_still_whole(void **state) {
    (void)state;
    g_autofree char *bytes = g_malloc0(CT_MD_PAGE_BYTES + 4000);
    for (int i = 0; i < CT_MD_PAGE_BYTES + 3999; i++)
        bytes[i] = (char)(1 + i % 251);
    assert_true(g_file_set_contents("long.dpcm", bytes, CT_MD_PAGE_BYTES + 4000, NULL));
    g_auto(game) g;
    build_game(&g, "long.dpcm", CT_OUTPUT_ROM, "slots=5 rate=28000");
    assert_contains(g.messages, "needs 2 slots and the game has set 1 aside");
    assert_true(figure_of(&g, "snr_db") > 90 && figure_of(&g, "longest_gap_samples") < 2 * 28000 / 60.0);
}

static void append_random_flow(GString *score, GRand *random) {
    static const char *const forms[] = {
        "play p%d p%d\n", "repeat 2 { play p%d }\nplay p%d\n", "choose {\n1: play p%d\n3: play p%d\n2:\n}\n",
        "intensity {\n0: play p%d\n9: play p%d\n}\n", "choose {\n5: play p%d p%d\n1: end\n}\n"};
    g_string_append(score, "song S\n");
    for (int count = g_rand_int_range(random, 1, 4), top = g_rand_int_range(random, 0, count); count--;) {
        g_string_append(score, count != top                     ? ""
                               : g_rand_int_range(random, 0, 3) ? "top:\n"
                                                                : "entry top:\n");
        int form = g_rand_int_range(random, 0, G_N_ELEMENTS(forms)), first = g_rand_int_range(random, 0, 4);
        g_string_append_printf(score, forms[form], first, g_rand_int_range(random, 0, 4));
    }
    g_string_append(score, g_rand_boolean(random) ? "play p0\njump top\n" : "");
}

static void random_flows_build_and_verify(void **state) {
    (void)state;
    static const char *const options[] = {PLAIN "", PLAIN "bpm=210 slots=6,7", PLAIN "verbatim=on pal=on",
                                          "rate=27000 pal=on", PLAIN "rate=17756 slots=3"};
    write_beats();
    write_music("m.wav", 3, RATE_HZ, 2);
    FOR_EACH_SEED (seed, seed_count(10)) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) score = g_string_new(NULL);
        for (int i = 0; i < 4; i++) {
            int from = 100 * g_rand_int_range(random, 0, 14) + g_rand_int_range(random, 0, 8),
                to = from + g_rand_int_range(random, 130, 1400);
            g_string_append_printf(score, "pattern p%d \"%s.wav\" time=%d.%03d-%d.%03d\n", i,
                                   g_rand_boolean(random) ? "m" : "beats", from / 1000, from % 1000,
                                   to / 1000, to % 1000);
        }
        append_random_flow(score, random);
        // With an effect, the build also plays the song with fades, and in the other region.
        if (seed % 2)
            g_string_append(score, "effect Beep\nrows | tone0\n2 | C-4\n");
        g_auto(game) g;
        build_game(&g, score->str, CT_OUTPUT_ROM, options[seed % G_N_ELEMENTS(options)]);
        assert_true(figure_of(&g, "snr_db") > 18);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_seamless_loop_stays_seamless),
        cmocka_unit_test(branches_follow_the_model_and_never_step),
        cmocka_unit_test(repeats_are_stored_once_within_the_loss),
        cmocka_unit_test(a_song_that_branches_survives_as_a_score),
        cmocka_unit_test(overlapping_stretches_share_their_bytes),
        cmocka_unit_test(what_cannot_play_is_named),
        cmocka_unit_test(with_one_slot_a_long_song_is_warned_of_and_still_whole),
        cmocka_unit_test(random_flows_build_and_verify),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
