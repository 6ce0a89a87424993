// The player of notes and the player of frames in one driver.
#include "random_psg.h"

#include "consoles/sms/run/timing.h"

enum { SONGS = 3 };

// The search would seldom share such songs out, so this does it by force, and then checks as a build does.
static void check_both_players(guint32 seed) {
    static const bool by_frames[SONGS] = {false, true, false};
    ct_build_options options = {.output = CT_OUTPUT_FOLDER,
                                .extras = seed % 2 ? CT_WITH_VOLUME | CT_WITH_CUES : CT_WITH_MUTE,
                                .region_choice = seed % 3 == 1 ? CT_REGION_AT_RUN_TIME : CT_REGION_OF_INPUTS,
                                .bank_bytes = seed % 5 == 2 ? CT_MAX_BANK_BYTES : 0,
                                .dialect = CT_SDAS,
                                .compat = seed % 4 == 3 ? CT_LIKE_PSGLIB : 0};
    g_auto(ct_soundtrack) soundtrack;
    random_psg(&soundtrack, seed, (psg_shape){SONGS, (int)(seed % 7 ? 3 : 0), 300, false, seed % 6 == 4});
    g_auto(ct_diags) diags;
    ct_diags_init(&diags);
    assert_true(ct_sms_target.fit(&soundtrack, &options, &diags));
    ct_sms_variant variant = {options.bank_bytes, .by_frames = by_frames};
    g_autoptr(ct_sms_image) image = ct_sms_image_new(&soundtrack, &options, false, &ct_sms_by_notes, variant);
    assert_int_equal(ct_sms_pack_songs(image), 0);
    g_auto(ct_sms_timing) timing;
    ct_sms_timing_init(&timing, &soundtrack);
    g_autoptr(GArray) tracks = g_array_new(false, false, sizeof(ct_song_costs));
    ct_costs costs = {.tracks = tracks};
    bool in_tune = false;
    if (!ct_sms_link(image, &diags) || !ct_sms_verify(image, &costs, &timing, &in_tune, &diags) ||
        (ct_sms_choose_room(image, &timing) && !ct_sms_link(image, &diags)) ||
        !ct_sms_bound(image, &timing, &costs, &diags) ||
        !ct_sms_check_mix(image, &costs, CT_SMS_MIX_SEED, CT_SMS_MIX_FRAMES, &diags))
        fail_msg("seed %u: %s", seed, messages_of(&diags));
}

static void any_calls_work_across_both_players(void **state) {
    (void)state;
    FOR_EACH_SEED (seed, seed_count(8))
        check_both_players(seed);
}

static int build_score(const char *text, bool *has_both) {
    g_auto(ct_soundtrack) soundtrack;
    import_text(&soundtrack, text, CT_ENGINE_AUTO);
    ct_build build;
    build_on(&ct_sms_target, &build, &soundtrack, (ct_build_options){.output = CT_OUTPUT_ROM});
    *has_both = ((const ct_sms_image *)build.program)->has_both_players;
    int bytes = build.costs.driver_bytes + build.costs.data_bytes;
    ct_sms_target.clear(&build);
    return bytes;
}

static void append_song(GString *text, GRand *random, bool is_busy) {
    g_string_append_printf(text, "song S%d\nspeed %d\nrows | tone0 | tone1 | tone2\n", is_busy,
                           is_busy ? 1 : 8);
    for (int row = 0; row < 400; row++) {
        g_string_append_c(text, '1');
        for (int tone = 0; tone < CT_PSG_TONES; tone++)
            if (is_busy)
                g_string_append_printf(text, " | %d vol=%d", g_rand_int_range(random, 50, 900),
                                       g_rand_int_range(random, 1, 16));
            else
                g_string_append_printf(text, " | %s shape=fall bend=wave",
                                       ct_note_name(g_rand_int_range(random, 36, 60)).text);
        g_string_append_c(text, '\n');
    }
}

static void a_busy_song_leaves_the_others_their_player(void **state) {
    (void)state;
    static const char start[] = "tune 1\nconsole sms\nenvelope fall 15..8\nenvelope wave | 0 1 2 1\n";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) together = g_string_new(start);
    bool has_both = false;
    int apart = 0;
    for (int is_busy = 0; is_busy <= 1; is_busy++) {
        g_autoptr(GString) alone = g_string_new(start);
        append_song(alone, random, is_busy);
        g_string_append(together, alone->str + strlen(start));
        apart += build_score(alone->str, &has_both);
    }
    int bytes = build_score(together->str, &has_both);
    assert_true(has_both);
    assert_in_range(bytes, 1, apart);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_calls_work_across_both_players),
                                       cmocka_unit_test(a_busy_song_leaves_the_others_their_player)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
