// One generator for every console. Its soundtracks are tiny, since the odd cases are there: a song of one
// tick, a silent one, a voice that is never used, effects alone. Each is built with random options, and a
// build verifies what the driver plays.
#include "kept.h"
#include "random_text.h"

enum { PATTERNS = 3, SHORTEST_CLIP_MS = 101, MOST_REFUSED_PERCENT = 20 };

// The lists have commas. Each voice has its own sounds.
typedef struct {
    const ct_target *target;
    const char *voices, *sounds[5], *settings;
} console;

#define TONES "C-3,A-4,G#5,300,8,1023,---,rest,."
#define SETTINGS "vol=1,vol=15,vol=0,shape=fall,shape=pump,shape=off,arp=chord,bend=chord,slide=2,fine=-1"
static const console CONSOLES[] = {
    {&ct_nes_target,
     "pulse1,pulse2,triangle,noise,dpcm",
     {TONES, TONES, TONES, "0,7,15,---,.", "tap,---,load=9,."},
     SETTINGS},
    {&ct_sms_target, "tone0,tone1,noise", {TONES, TONES, "high,low,1,C-5,5 mode=periodic,---,."}, SETTINGS},
    {&ct_gg_target, "tone0,tone1,tone2", {TONES, TONES, TONES}, SETTINGS ",stereo=left,stereo=none"},
    {&ct_md_target, "tone0,tone1,noise", {TONES, TONES, "high,low,1,5 mode=periodic,---,."}, SETTINGS},
    {&ct_a2600_target, "ch0,ch1", {"0,9,31,3..6,---,.", "0,9,31,---,."}, SETTINGS ",tone=8,tone=1,tone=0"}};

typedef struct {
    const console *console;
    GRand *random;
    GString *text;
} writer;

static int roll(const writer *w, int count) {
    return g_rand_int_range(w->random, 0, count);
}

static void write_rows(const writer *w, int most_voices) {
    g_auto(GStrv) voices = g_strsplit(w->console->voices, ",", -1);
    int count = (int)g_strv_length(voices), first = roll(w, count);
    int end = first + 1 + roll(w, MIN(most_voices, count - first));
    g_string_append(w->text, "rows");
    for (int voice = first; voice < end; voice++)
        g_string_append_printf(w->text, " | %s", voices[voice]);
    for (int rows = 1 + roll(w, 4); rows--;) {
        g_string_append(w->text, "\n");
        append_one_of(w->text, w->random, "1t,1t,2t,3t,1,2,1t,5t,255t,257t");
        for (int voice = first; voice < end; voice++) {
            g_string_append(w->text, " |");
            append_one_of(w->text, w->random, w->console->sounds[voice]);
            if (!g_str_equal(voices[voice], "dpcm") && roll(w, 2))
                append_one_of(w->text, w->random, w->console->settings);
        }
    }
    g_string_append(w->text, "\n");
}

static void write_play(const writer *w, const char *before) {
    g_string_append_printf(w->text, "%splay p%d\n", before, roll(w, PATTERNS));
}

static void write_statement(const writer *w) {
    static const char *const blocks[][2] = {{"repeat 3 {\n", ""},
                                            {"choose {\n1: ", "2: "},
                                            {"choose {\n9:\n1: ", "1: "},
                                            {"intensity {\n0: ", "3: "}};
    int kind = roll(w, 2 * G_N_ELEMENTS(blocks));
    bool is_block = kind < (int)G_N_ELEMENTS(blocks);
    write_play(w, is_block ? blocks[kind][0] : "");
    if (is_block) {
        write_play(w, blocks[kind][1]);
        g_string_append(w->text, "}\n");
    }
}

static void write_song(const writer *w) {
    g_string_append(w->text, "song s\n");
    if (roll(w, 2))
        write_statement(w);
    write_play(w, "top:\n");
    for (int statements = roll(w, 3); statements--;)
        write_statement(w);
    g_string_append(w->text, roll(w, 3) ? "jump top\n" : "end\n");
    if (!roll(w, 5))
        write_play(w, "entry out:\n");
}

static void write_score(const writer *w) {
    const ct_target *target = w->console->target;
    g_string_append_printf(w->text,
                           "tune 1\nconsole %s\nregion %s\nenvelope fall 15..0/5\nenvelope pump 9 | 0 15\n"
                           "envelope chord | 0 3 -1\n%s",
                           target->name, roll(w, 4) ? "ntsc" : "pal",
                           target == &ct_nes_target ? "sample tap 0FF0\n" : "");
    for (int number = 0; number < PATTERNS; number++) {
        int from_ms = roll(w, 200), ms = SHORTEST_CLIP_MS + roll(w, roll(w, 3) ? 90 : 5);
        g_string_append_printf(w->text, "pattern p%d", number);
        if (target == &ct_md_target) {
            g_string_append_printf(w->text, " \"kept/clip.dpcm\" time=0.%03d-0.%03d\n", from_ms,
                                   from_ms + ms);
        } else {
            g_string_append(w->text, "\n");
            write_rows(w, INT_MAX);
        }
    }
    int songs = roll(w, 3), effects = songs ? roll(w, 3) : 1 + roll(w, 2);
    while (songs--)
        write_song(w);
    while (effects--) {
        g_string_append(w->text, "effect e\ntop:\n");
        write_rows(w, target == &ct_a2600_target ? 1 : 2);
        g_string_append(w->text, roll(w, 4) ? "" : "jump top\n");
    }
}

static ct_build_options random_options(const writer *w) {
    const ct_target *target = w->console->target;
    ct_build_options options = {.output = roll(w, 2) ? CT_OUTPUT_FOLDER : CT_OUTPUT_ROM,
                                .dialect = target->usual_dialect};
    options.goal = roll(w, 3);
    options.extras = roll(w, 2) ? roll(w, 8) & target->extras : 0;
    options.bank_bytes = target->takes & CT_TAKES_BANKS && !roll(w, 4) ? CT_MAX_BANK_BYTES : 0;
    options.zero_page_bytes = target->takes & CT_TAKES_ZERO_PAGE && !roll(w, 4) ? CT_LEAST_ZERO_PAGE : 0;
    options.region_choice = roll(w, 2) ? 0 : 1 + roll(w, target->takes & CT_TAKES_ALL_REGIONS ? 2 : 1);
    options.region =
        options.region_choice == CT_REGION_GIVEN && target != &ct_gg_target ? roll(w, 2) : CT_NTSC;
    options.compat = options.output == CT_OUTPUT_FOLDER && !roll(w, 4) ? target->compat : 0;
    return options;
}

// Returns false if the soundtrack is refused for a reason.
static bool builds(const console *c, guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    writer w = {c, random, text};
    write_score(&w);
    ct_build_options options = random_options(&w);
    g_autoptr(GBytes) content = g_bytes_new(text->str, text->len);
    g_auto(ct_soundtrack) soundtrack = {0};
    g_auto(ct_diags) diags = {0};
    ct_soundtrack_init(&soundtrack);
    ct_diags_init(&diags);
    bool done = ct_import(&soundtrack, __FILE__ ".tune", content,
                          &(ct_import_options){.host.load = load_kept}, &diags) &&
                c->target->fit(&soundtrack, &options, &diags);
    if (done) {
        ct_build build;
        done = c->target->build(&build, &soundtrack, &options, &diags);
        c->target->clear(&build);
    }
    g_autofree char *messages = messages_of(&diags);
    if (strstr(messages, "internal error") || done == !!strstr(messages, "error: "))
        fail_msg("seed %u for %s: %s\n%s", seed, c->target->name, messages, text->str);
    return done;
}

static void random_soundtracks_build_and_verify(void **state) {
    (void)state;
    guint32 seeds = seed_count(12), refused = 0;
    FOR_EACH_SEED (seed, seeds)
        for (const console *c = CONSOLES; c < CONSOLES + G_N_ELEMENTS(CONSOLES); c++)
            refused += !builds(c, seed);
    assert_in_range(refused, 0, 1 + seeds * G_N_ELEMENTS(CONSOLES) * MOST_REFUSED_PERCENT / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_soundtracks_build_and_verify)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
