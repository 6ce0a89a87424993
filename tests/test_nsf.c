// NSFs of other drivers, which are a few lines of assembly here.
#include "support.h"

#include "model/writer.h"
#include "target/nes/cc65.h"

enum { LOAD = 0x8000, NTSC_US = 16639 };

#define START_A_NOTE "lda #8\nsta $4001\nsta $4002\nlda #1\nsta $4003\n"

// The source's first bytes are INIT, and `play` is PLAY.
static GByteArray *assemble(const char *source, bool as_nsfe, const uint8_t *banks) {
    g_auto(ct_diags) diags = {0};
    g_auto(ct_linked) linked = {0};
    ct_diags_init(&diags);
    g_autofree char *text = g_strconcat(".export play\n", source, NULL);
    if (!ct_cc65_link(&linked, text, (ct_memory_map){.origin = LOAD}, &diags))
        fail_msg("%s", messages_of(&diags));
    GByteArray *nsf = g_byte_array_new();
    g_byte_array_append(nsf, (const uint8_t *)(as_nsfe ? "NSFE\11\0\0\0INFO" : "NESM\x1A\1\2\1"),
                        as_nsfe ? 12 : 8);
    ct_put_number(nsf, LOAD | (uint32_t)LOAD << 16, 4);
    ct_put_number(nsf, ct_linked_symbol(&linked, "play"), 2);
    if (as_nsfe) {
        g_byte_array_append(nsf,
                            (const uint8_t *)"\1\0\2"
                                             "\10\0\0\0tlblone\0two\0"
                                             "\1\0\0\0psfx\1",
                            28);
        ct_put_number(nsf, g_bytes_get_size(linked.bytes), 4);
        g_byte_array_append(nsf, (const uint8_t *)"DATA", 4);
    } else {
        g_byte_array_append(nsf, (uint8_t[96]){"<?>"}, 96);
        ct_put_number(nsf, NTSC_US, 2);
        g_byte_array_append(nsf, banks ? banks : (uint8_t[8]){0}, 8);
        g_byte_array_append(nsf, (uint8_t[8]){0}, 8);
    }
    return g_byte_array_append(nsf, g_bytes_get_data(linked.bytes, NULL), g_bytes_get_size(linked.bytes));
}

static char *import_nsf(ct_soundtrack *soundtrack, const char *source, bool as_nsfe, const uint8_t *banks) {
    g_autoptr(GByteArray) nsf = assemble(source, as_nsfe, banks);
    ct_soundtrack_init(soundtrack);
    return try_import(soundtrack, nsf->data, nsf->len, CT_ENGINE_AUTO);
}

static const ct_timeline *timeline_of(const ct_soundtrack *soundtrack, int track) {
    return &ct_soundtrack_track(soundtrack, track)->timeline;
}

// After 50 frames of silence, the volume is a count's upper half; the count goes round after 200 frames.
#define SAWTOOTH                                                                                             \
    START_A_NOTE "lda #50\nsta $6000\nrts\nplay: lda $6000\nbeq on\ndec $6000\nrts\n"                        \
                 "on: inc 0\nlda 0\ncmp #200\nbcc :+\nlda #0\nsta 0\n: lsr\nlsr\nlsr\nlsr\nclc\nadc "        \
                 "#$31\nsta $4000\n"

static void the_loop_is_found_even_if_memory_never_repeats(void **state) {
    (void)state;
    static const char *const sources[] = {SAWTOOTH "rts\n",
                                          SAWTOOTH "inc 1\nbne :+\ninc 2\nbne :+\ninc 3\n: rts\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_nsf(&soundtrack, sources[i], false, NULL);
        assert_string_equal(messages, "");
        assert_int_equal(soundtrack.songs->len, 2);
        assert_int_equal(ct_timeline_loop_frames(timeline_of(&soundtrack, 0)), 200);
        assert_int_equal(timeline_of(&soundtrack, 0)->loop_start, 50);
    }
}

// The track's number, in A, picks the bank that holds the note's length.
static void banks_are_switched_and_the_end_is_found(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages =
        import_nsf(&soundtrack,
                   "start: clc\nadc #1\nsta $5FFF\nlda $F000\nsta $0800\n" START_A_NOTE
                   "rts\nplay: lda #$30\nldx 0\nbeq :+\ndec 0\nlda #$3F\n"
                   ": sta $4000\nrts\n.res start + $1000 - *\n.byte 30\n.res $FFF\n.byte 70\n",
                   false, (uint8_t[8]){[1] = 1});
    assert_string_equal(messages, "");
    assert_false(timeline_of(&soundtrack, 0)->loops);
    assert_int_equal(ct_timeline_frames(timeline_of(&soundtrack, 0)), 30 + 1);
    assert_int_equal(ct_timeline_frames(timeline_of(&soundtrack, 1)), 70 + 1);
}

static void an_nsfe_gives_titles_effects_and_its_region(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages =
        import_nsf(&soundtrack, "txa\nora #$10\nsta $4000\n" START_A_NOTE "play: rts\n", true, NULL);
    assert_string_equal(messages, "");
    assert_int_equal(soundtrack.region, CT_PAL);
    assert_int_equal(soundtrack.rate_hz, 50);
    assert_string_equal(ct_soundtrack_track(&soundtrack, 1)->name, "two");
    assert_true(ct_soundtrack_track(&soundtrack, 1)->is_effect);
    assert_int_equal(ct_timeline_cell(timeline_of(&soundtrack, 0), 0, CT_PULSE1)->level, 0x11);
    assert_false(timeline_of(&soundtrack, 0)->loops); // the length counter ends it
}

static void a_program_that_hangs_or_crashes_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"play: jmp play\n", "0:00.00: INIT has not returned after 5000000 cycles"},
        {"rts\nplay: inc 0\nlda 0\ncmp #61\nbeq *\nrts\n", "0:01.00: PLAY has not returned"},
        {"rts\nplay: .byte 2\n", "undocumented opcode"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(ct_soundtrack) soundtrack;
        g_autofree char *messages = import_nsf(&soundtrack, CASES[i][0], false, NULL);
        assert_contains(messages, CASES[i][1]);
    }
}

static void a_damaged_file_is_refused_or_built(void **state) {
    (void)state;
    g_autoptr(GByteArray) nsf = assemble(SAWTOOTH "rts\n", false, NULL),
                          nsfe = assemble(SAWTOOTH "rts\n", true, NULL);
    FOR_EACH_SEED (seed, seed_count(80)) {
        const GByteArray *whole = seed % 2 ? nsf : nsfe;
        g_autoptr(GByteArray) broken = damaged(whole->data, whole->len, seed);
        survive(broken->data, broken->len);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loop_is_found_even_if_memory_never_repeats),
        cmocka_unit_test(banks_are_switched_and_the_end_is_found),
        cmocka_unit_test(an_nsfe_gives_titles_effects_and_its_region),
        cmocka_unit_test(a_program_that_hangs_or_crashes_is_refused),
        cmocka_unit_test(a_damaged_file_is_refused_or_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
