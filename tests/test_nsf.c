// NSFs of other drivers, which are a few lines of assembly here.
#include "support.h"

#include "base/bytes.h"
#include "consoles/nes/emit/cc65.h"
#include "formats/nsf/file.h"

enum { LOAD = 0x8000, NTSC_US = 16639 };
enum { VERSION_AT = 5, TRACKS_AT = 6, LOAD_AT = 8, CHIPS_AT = 0x7B, FEATURES_AT = 0x7C };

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

// Every 32nd tick plays a triangle wave on the DPCM's level for three frames.
static void raw_pcm_becomes_one_sample(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_nsf(&soundtrack,
                                           "rts\nplay: inc 0\nlda 0\nand #31\nsta 0\nbne done\nldx #0\n"
                                           "next: txa\nand #63\ncmp #32\nbcc :+\neor #63\n: adc #40\nsta "
                                           "$4011\nldy #60\n: dey\nbne :-\ninx\nbne next\n"
                                           "done: rts\n",
                                           false, NULL);
    assert_string_equal(messages, "");
    assert_int_equal(soundtrack.samples->len, 1);
    assert_in_range(g_bytes_get_size(soundtrack.samples->pdata[0]), 190, 210);
    assert_true(timeline_of(&soundtrack, 0)->loops);
    const ct_song *song = ct_soundtrack_song(&soundtrack, 0);
    assert_true(ct_apu_settings_of(song)->pcm_signal > 30 * ct_apu_settings_of(song)->pcm_noise);
}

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

static const ct_cell *pulse_at(const ct_soundtrack *soundtrack, int elapsed) {
    const ct_timeline *timeline = timeline_of(soundtrack, 0);
    return ct_timeline_cell(timeline, ct_timeline_frame_at(timeline, elapsed), CT_PULSE1);
}

static void a_write_only_register_reads_as_the_open_bus(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    ct_soundtrack_init(&soundtrack);
    g_autofree char *messages = import_case(&soundtrack, "nes/open-bus.nsf", (ct_import_options){0});
    assert_string_equal(messages, "");
    for (int frame = 0; frame < 64; frame++)
        assert_int_equal(pulse_at(&soundtrack, frame)->pitch, frame & 16 ? 0x0D5 : 0x1AB);
}

static void an_expansion_chip_serves_as_memory(void **state) {
    (void)state;
    static const char *const files[] = {"nes/mmc5-multiplier.nsf", "nes/mmc5-ram.nsf", "nes/fds-ram.nsf"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_auto(ct_soundtrack) soundtrack;
        ct_soundtrack_init(&soundtrack);
        g_free(import_case(&soundtrack, files[i], (ct_import_options){0}));
        assert_int_equal(pulse_at(&soundtrack, 0)->pitch, 200);
    }
}

typedef struct {
    int chips, features, load;
    const uint8_t *banks;
    ct_import_options options;
} variant;

// Imports one track, and returns the messages.
static char *import_variant(ct_soundtrack *soundtrack, const char *source, variant v) {
    g_autoptr(GByteArray) nsf = assemble(source, false, v.banks);
    nsf->data[VERSION_AT] = 2;
    nsf->data[TRACKS_AT] = 1;
    nsf->data[CHIPS_AT] = v.chips;
    nsf->data[FEATURES_AT] = v.features;
    for (int at = LOAD_AT + 1; v.load && at < LOAD_AT + 6; at += 2)
        nsf->data[at] += (v.load - LOAD) >> 8;
    g_auto(ct_diags) diags = {0};
    ct_diags_init(&diags);
    ct_soundtrack_init(soundtrack);
    g_autoptr(GBytes) content = g_bytes_new(nsf->data, nsf->len);
    if (!ct_import(soundtrack, "test.nsf", content, &v.options, &diags))
        fail_msg("%s", messages_of(&diags));
    return messages_of(&diags);
}

#define HOLD_A_NOTE "lda #$BF\nsta $4000\nlda #8\nsta $4001\nlda #0\nsta $4003\n"

// The N163's address steps on with a read as with a write, which takes it from the pitch's low byte to its
// middle.
#define TWO_CHIPS                                                                                            \
    "lda #$7F\nsta $9000\nlda #200\nsta $9001\nlda #$80\nsta $9002\n"                                        \
    "lda #$F8\nsta $F800\nlda #$34\nsta $4800\nlda $4800\nlda #$12\nsta $4800\n"                             \
    "lda #$7F\nsta $F800\nlda #15\nsta $4800\nplay: rts\n"

static void a_track_has_the_chips_that_sound_and_are_not_dropped(void **state) {
    (void)state;
    static const struct {
        const char *dropped, *message;
        int chips;
    } tries[] = {{NULL, "", CT_VRC6_BIT | CT_N163_BIT},
                 {"vrc6", "the channels of the VRC6 are left out", CT_N163_BIT},
                 {"n163,vrc6", "the VRC6 and the N163 are left out", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        g_auto(ct_soundtrack) soundtrack;
        variant v = {CT_ALL_EXPANSIONS, .options.drop_expansion = tries[i].dropped};
        g_autofree char *messages = import_variant(&soundtrack, TWO_CHIPS, v);
        const ct_song *song = ct_soundtrack_song(&soundtrack, 0);
        assert_true(*tries[i].message ? strstr(messages, tries[i].message) != NULL : !*messages);
        assert_int_equal(ct_song_expansions(song), tries[i].chips);
        assert_int_equal(song->timeline.loops, tries[i].chips != 0);
        if (tries[i].chips)
            assert_int_equal(
                ct_timeline_cell(&song->timeline, 0, song->chips[song->chip_count - 1]->first_voice)->pitch,
                0x1234);
    }
}

// Each program leaves a number in A, which becomes the period.
static void what_a_program_can_read_back_is_there(void **state) {
    (void)state;
    static const uint8_t banks[8] = {[6] = 1};
    static const struct {
        const char *code;
        variant variant;
        int period;
    } programs[] = {
        {"lda #$FF\nsta $F800\nsta $4800\nlda #99\nsta $4800\nlda #0\nsta $F800\nlda $4800\nlda $4800",
         {.chips = CT_N163_BIT},
         99},
        {"lda #200\nsta $5205\nsta $5206\nlda $5206", {.chips = CT_MMC5_BIT}, 200 * 200 >> 8},
        {"lda #200\nsta $5C00\nlda $5C00", {0}, 0x5C},
        {"lda #$80\nsta $4089\nlda #33\nsta $4041\nlda $4041", {.chips = CT_FDS_BIT}, 0x40 + 33},
        {"lda #$A5\nsta $4080\nlda $4090", {.chips = CT_FDS_BIT}, 0x40 + 0x25},
        {"lda $6000", {.chips = CT_FDS_BIT, .banks = banks}, 30},
        {"lda #2\nsta $5FF7\ninc $7000\nlda $7000", {.chips = CT_FDS_BIT, .banks = banks}, 71},
        {"lda #99\nsta $E000\nlda $E000", {.chips = CT_FDS_BIT, .banks = banks}, 30},
        {"lda #99\nsta $9000\nlda $9000", {.chips = CT_FDS_BIT | CT_VRC6_BIT}, 30},
        {"lda #99\nsta $9000\nlda $9000", {0}, 30},
        {"inc $7000\nlda $7000", {.chips = CT_FDS_BIT, .load = 0x6000}, 31},
        {"lda #99\nsta 0\nlda #0\n.byte $A7, 0", {0}, 99}};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *source = g_strconcat(
            "start: " HOLD_A_NOTE, programs[i].code,
            "\nsta $4002\nplay: rts\n.res start + $1000 - *\n.byte 30\n.res $FFF\n.byte 70\n", NULL);
        g_auto(ct_soundtrack) soundtrack;
        g_free(import_variant(&soundtrack, source, programs[i].variant));
        assert_int_equal(pulse_at(&soundtrack, 0)->pitch, programs[i].period);
    }
}

// The period is 100 until the program has seen what it waits for, and then 200.
static void expect_change_at(const char *source, int features, int frame) {
    g_autofree char *whole = g_strconcat(HOLD_A_NOTE "lda #100\nsta $4002\n", source,
                                         "\nchange: lda #200\nsta $4002\ndone: rts\n", NULL);
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_variant(&soundtrack, whole, (variant){.features = features});
    assert_string_equal(messages, "");
    int found = 0;
    while (found < 1000 && pulse_at(&soundtrack, found)->pitch == 100)
        found++;
    assert_int_equal(found, frame);
}

#define LOAD_40_HALF_FRAMES "lda #$10\nsta $400C\nlda #$20\nsta $400F\n"
#define WAIT_FOR(bit) "rts\nplay: lda $4015\nand #" bit "\nbne done"

static void the_status_shows_counters_and_samples_running_out(void **state) {
    (void)state;
    expect_change_at(LOAD_40_HALF_FRAMES WAIT_FOR("8"), 0, 20);
    expect_change_at(LOAD_40_HALF_FRAMES "lda #$C0\nsta $4017\n" WAIT_FOR("8"), 0, 25);
    expect_change_at(LOAD_40_HALF_FRAMES "lda #$30\nsta $400C\n" WAIT_FOR("8"), 0, 1000);
    // 257 bytes, at 428 cycles a bit, last 29.5 frames.
    expect_change_at("lda #16\nsta $4013\nlda #$1F\nsta $4015\n" WAIT_FOR("$10"), 0, 30);
}

static void a_routine_may_keep_its_own_time(void **state) {
    (void)state;
    // PLAY never returns, and counts the frame counter's flags.
    expect_change_at("rts\nplay: lda #0\nsta $4017\nldx #25\n: bit $4015\nbvc :-\ndex\nbne :-\n"
                     "jsr change\n: bit $4015\njmp :-",
                     0, 25);
    // A tick that takes a frame and a half is still one frame.
    expect_change_at("rts\nplay: ldy #35\n: dex\nbne :-\ndey\nbne :-\ninc 0\nlda 0\ncmp #11\nbne done", 0,
                     10);
}

static void an_nsf2_has_its_timer_and_its_second_init(void **state) {
    (void)state;
    // 32 interrupts, 10,000 cycles apart.
    expect_change_at(
        "lda #<irq\nsta $FFFE\nlda #>irq\nsta $FFFF\nlda #<9999\nsta $401B\nlda #>9999\nsta $401C\n"
        "lda #1\nsta $401D\ncli\nplay: rts\n"
        "irq: lda $401D\ninc 0\nlda 0\ncmp #32\nbne :+\njsr change\n: rti",
        CT_NSF_TAKES_IRQS, 10);
    expect_change_at(
        "cpy #$81\nbne done\nlda #12\n: cmp 0\nbne :-\njsr change\njmp *\nplay: inc 0\nlda #0\nrts",
        CT_NSF_INIT_RUNS_ON, 11);
}

// The first track takes its periods from a shift register, and the second holds a note.
static void a_track_of_random_notes_spares_the_others(void **state) {
    (void)state;
    g_auto(ct_soundtrack) soundtrack;
    g_autofree char *messages = import_nsf(
        &soundtrack,
        "eor #1\nsta 0\n" HOLD_A_NOTE
        "rts\nplay: lda 0\nasl\nrol 1\nrol 2\nbcc :+\neor #$1B\n: sta 0\nora #16\nsta $4002\nrts\n",
        false, NULL);
    assert_contains(messages, "warning: song \"Track 1\" never repeats exactly in 60 minutes");
    assert_int_equal(ct_timeline_loop_frames(timeline_of(&soundtrack, 0)), 60 * 60);
    assert_int_equal(soundtrack.songs->len, 2);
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
        cmocka_unit_test(raw_pcm_becomes_one_sample),
        cmocka_unit_test(the_loop_is_found_even_if_memory_never_repeats),
        cmocka_unit_test(banks_are_switched_and_the_end_is_found),
        cmocka_unit_test(an_nsfe_gives_titles_effects_and_its_region),
        cmocka_unit_test(a_write_only_register_reads_as_the_open_bus),
        cmocka_unit_test(an_expansion_chip_serves_as_memory),
        cmocka_unit_test(a_track_has_the_chips_that_sound_and_are_not_dropped),
        cmocka_unit_test(what_a_program_can_read_back_is_there),
        cmocka_unit_test(the_status_shows_counters_and_samples_running_out),
        cmocka_unit_test(a_routine_may_keep_its_own_time),
        cmocka_unit_test(an_nsf2_has_its_timer_and_its_second_init),
        cmocka_unit_test(a_track_of_random_notes_spares_the_others),
        cmocka_unit_test(a_program_that_hangs_or_crashes_is_refused),
        cmocka_unit_test(a_damaged_file_is_refused_or_built),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
