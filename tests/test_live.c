// Live play on the consoles that have a chip for music, judged by the pitch of each frame's sound.
#include "support.h"

#include "build/live.h"

#include <math.h>

enum { CALM_HZ = 440, BUSY_HZ = 659, FRAMES = 400 };

typedef struct {
    const ct_target *target;
    const char *voice, *calm, *busy;
    int strong, weak; // priorities
} console;

static const console CONSOLES[] = {{&ct_nes_target, "pulse1", "A-3 duty=2", "E-4 duty=2", 9, 1},
                                   {&ct_sms_target, "tone0", "A-3", "E-4", 1, 9},
                                   {&ct_a2600_target, "ch0", "11 tone=lead", "7 tone=lead", 9, 1}};

typedef struct {
    const console *console;
    ct_soundtrack soundtrack;
    ct_build build;
    ct_live live;
} rig;

static void open_score(rig *r, const console *c, const char *score) {
    r->console = c;
    import_text(&r->soundtrack, score, CT_ENGINE_AUTO);
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_build_options options = {.output = CT_OUTPUT_AUDIO};
    assert_true(c->target->fit(&r->soundtrack, &options, &diags));
    assert_true(c->target->build(&r->build, &r->soundtrack, &options, &diags));
    ct_live_init(&r->live, c->target, &r->build, &r->soundtrack);
}

static void set_up(rig *r, const console *c) {
    g_autofree char *score = g_strdup_printf(
        "tune 1\nconsole %s\nspeed 1\n"
        "pattern calm\nrows | %s\n11 | %s\npattern busy\nrows | %s\n7 | %s\npattern gap\nrows | %s\n5 | ---\n"
        "song Cave\ntop:\nintensity {\n0: play calm\n2: play busy\n}\nchoose {\n1: play gap\n2:\n}\njump "
        "top\n"
        "entry out:\nplay busy gap calm\nend\n"
        "effect Strong priority=%d\nrows | %s\n90 | %s\neffect Weak priority=%d\nrows | %s\n90 | %s\n",
        c->target->name, c->voice, c->calm, c->voice, c->busy, c->voice, c->strong, c->voice, c->busy,
        c->weak, c->voice, c->calm);
    open_score(r, c, score);
}

static void tear_down(rig *r) {
    ct_live_clear(&r->live);
    r->console->target->clear(&r->build);
    ct_soundtrack_clear(&r->soundtrack);
}

// Returns its pitch, by the time between its last two steep rises; 0 for silence.
static int play_frame(rig *r) {
    assert_true(ct_live_run_frame(&r->live) > 0);
    GArray *samples = r->live.renderer->samples;
    const float *at = (const float *)samples->data;
    guint last = 0, period = 0;
    for (guint i = samples->len / 3; i < samples->len; i++) {
        if (at[i] - at[i - 2] > 0.03 && i > last + 4) {
            period = last ? i - last : 0;
            last = i;
        }
    }
    g_array_set_size(samples, 0);
    double hz = period ? ct_sample_rate_hz(r->console->target, &r->soundtrack) / period : 0;
    return fabs(hz - CALM_HZ) < 20 ? CALM_HZ : fabs(hz - BUSY_HZ) < 20 ? BUSY_HZ : (int)hz;
}

static int written_hz(const rig *r, int frame) {
    const ct_timeline *timeline = &ct_soundtrack_song(&r->soundtrack, 0)->timeline;
    const ct_cell *cell = ct_timeline_cell(timeline, frame, 0);
    int calm_pitch = 0;
    for (int other = 0; other < ct_timeline_frames(timeline); other++)
        calm_pitch = MAX(calm_pitch, ct_timeline_cell(timeline, other, 0)->pitch);
    return !(cell->flags & CT_SOUNDS) ? 0 : cell->pitch == calm_pitch ? CALM_HZ : BUSY_HZ;
}

static void expect_the_cursor_to_follow(rig *r) {
    int wanted = written_hz(r, (int)r->live.cursor.frame);
    assert_int_equal(play_frame(r), wanted);
}

static void the_cursor_is_where_the_driver_is_whenever_the_game_steers(void **state) {
    (void)state;
    for (const console *c = CONSOLES; c < CONSOLES + G_N_ELEMENTS(CONSOLES); c++) {
        rig r;
        set_up(&r, c);
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        ct_live_start(&r.live, 0, (ct_route){12345, 2, -1});
        for (int frame = 0; frame < FRAMES; frame++) {
            r.live.intensity = g_rand_int_range(random, 0, 4);
            r.live.entry = frame == FRAMES - 50 ? 0 : r.live.entry;
            assert_true(frame > FRAMES - 50 || !r.live.cursor.is_over);
            expect_the_cursor_to_follow(&r);
        }
        assert_true(r.live.cursor.is_over);
        tear_down(&r);
    }
}

static void a_seek_reaches_every_frame(void **state) {
    (void)state;
    for (const console *c = CONSOLES; c < CONSOLES + G_N_ELEMENTS(CONSOLES); c++) {
        rig r;
        set_up(&r, c);
        for (int frame = 0; frame < ct_timeline_frames(&ct_soundtrack_song(&r.soundtrack, 0)->timeline);
             frame++) {
            ct_live_seek(&r.live, 0, frame, CT_ANY_NODE, NULL);
            assert_int_equal((int)r.live.cursor.frame, frame);
            for (int more = 0; more < 12; more++)
                expect_the_cursor_to_follow(&r);
        }
        tear_down(&r);
    }
}

static void a_weak_effect_is_dropped_once_strong_ones_have_every_channel(void **state) {
    (void)state;
    for (const console *c = CONSOLES; c < CONSOLES + G_N_ELEMENTS(CONSOLES); c++) {
        rig r;
        set_up(&r, c);
        assert_int_equal(play_frame(&r), 0);
        int taken = ct_live_fire(&r.live, 0, c->strong).taken;
        assert_int_equal(play_frame(&r), BUSY_HZ);
        r.live.renderer->muted = taken;
        assert_int_equal(play_frame(&r), 0);
        r.live.renderer->muted = 0;
        assert_int_equal(play_frame(&r), BUSY_HZ);
        for (int again = 0; again < 3; again++, play_frame(&r))
            assert_int_not_equal(ct_live_fire(&r.live, 0, c->strong).taken, 0);
        ct_claim claim = ct_live_fire(&r.live, 1, c->weak + (c->weak > c->strong) * 9);
        g_autofree char *text = ct_live_explain(&r.live, 1, claim);
        assert_true(g_str_has_prefix(text, "Weak was dropped: ") && strstr(text, "is held by Strong"));
        assert_int_equal(r.live.owners[g_bit_nth_lsf(taken, -1)], 0);
        ct_live_stop_effects(&r.live);
        assert_int_equal(play_frame(&r), 0);
        assert_int_equal(r.live.owners[g_bit_nth_lsf(taken, -1)], CT_NO_EFFECT);
        assert_int_not_equal(ct_live_fire(&r.live, 1, c->weak).taken, 0);
        assert_int_equal(play_frame(&r), CALM_HZ);
        tear_down(&r);
    }
}

static void expect_log(rig *r, int effect, int priority, const char *wanted) {
    g_autofree char *text = ct_live_explain(&r->live, effect, ct_live_fire(&r->live, effect, priority));
    assert_string_equal(text, wanted);
}

// `wanted` has a character for each channel: its effect's number, or a dot.
static void expect_owners(rig *r, int frames, const char *wanted) {
    while (frames--) {
        ct_live_run_frame(&r->live);
        char owners[CT_LIVE_CHANNELS + 1] = {0};
        for (size_t channel = 0; channel < strlen(wanted); channel++)
            owners[channel] =
                (char)(r->live.owners[channel] == CT_NO_EFFECT ? '.' : '0' + r->live.owners[channel]);
        assert_string_equal(owners, wanted);
    }
}

static void the_noise_is_the_strongest_effects_while_that_lasts(const ct_target *target) {
    rig r;
    open_score(&r, &(console){.target = target},
               "tune 1\nconsole sms\nspeed 1\n"
               "effect Weak\nrows | noise\n30 | low\n"
               "effect Strong\nrows | noise\n10 | high\n"
               "effect Zap\ntop:\nrows | tone0 | noise\n5 | A-3 | medium\n5 | E-4 | ---\njump top\n");
    expect_log(&r, 1, 1, "Strong took noise");
    expect_owners(&r, 2, "...1");
    expect_log(&r, 0, 50, "Weak plays unheard: noise is held by Strong at priority 3");
    expect_owners(&r, 8, "...1");
    expect_owners(&r, 22, "...0");
    expect_owners(&r, 2, "....");
    expect_log(&r, 0, 50, "Weak took noise");
    expect_log(&r, 2, 9, "Zap took tone 1, noise");
    for (int pass = 0; pass < 3; pass++) {
        expect_owners(&r, 5, ".2.2");
        expect_owners(&r, 5, ".2.0");
    }
    ct_live_stop_effects(&r.live);
    expect_owners(&r, 1, "....");
    tear_down(&r);
}

static void the_driver_says_who_has_the_noise(void **state) {
    (void)state;
    the_noise_is_the_strongest_effects_while_that_lasts(&ct_sms_target);
    the_noise_is_the_strongest_effects_while_that_lasts(&ct_gg_target);
    the_noise_is_the_strongest_effects_while_that_lasts(&ct_md_target);
    assert_string_equal(ct_target_channel_name(&ct_md_target, ct_target_channels(&ct_md_target) - 1), "DAC");
}

static void a_channel_is_free_once_its_part_of_an_effect_is_over(void **state) {
    (void)state;
    rig r;
    open_score(&r, &CONSOLES[0],
               "tune 1\nspeed 1\neffect Both\nrows | pulse1 | pulse2\n5 | A-3 | E-4\n20 | | ---\n");
    expect_log(&r, 0, 1, "Both took pulse 1, pulse 2");
    expect_owners(&r, 5, "00");
    ct_live_run_frame(&r.live);
    ct_live_run_frame(&r.live);
    expect_owners(&r, 15, "0.");
    tear_down(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cursor_is_where_the_driver_is_whenever_the_game_steers),
        cmocka_unit_test(a_seek_reaches_every_frame), cmocka_unit_test(the_driver_says_who_has_the_noise),
        cmocka_unit_test(a_channel_is_free_once_its_part_of_an_effect_is_over),
        cmocka_unit_test(a_weak_effect_is_dropped_once_strong_ones_have_every_channel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
