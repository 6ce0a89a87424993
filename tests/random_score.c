#include "random_text.h"
#include "support.h"

enum { PATTERNS = 4, LABELS = 2 };

typedef struct {
    GRand *random;
    GString *text;
    int hardware_percent;
} writer;

static int roll(const writer *w, int count) {
    return g_rand_int_range(w->random, 0, count);
}

static void write_cell(const writer *w, int voice, bool starts) {
    static const char *const sounds[] = {"C-3,G-2,A-4,D#3,A-2,300,---,rest", "0,7,12,15,---,rest",
                                         "one,two,---,load=20"};
    static const char *const settings[] = {"vol=5,vol=15,vol=0,shape=fall,shape=off,arp=chord,arp=off,bend="
                                           "wave,fine=2,slide=1.5,slide=0,@plain,@plain,@lead,tie,restart",
                                           "rate=3,rate=15,loop=on,loop=off"};
    static const char *const hardware[] = {
        "duty=2,decay=3,decay=off,loop=on,length=10,length=off,sweep=up:2:3,sweep=down:1:5,sweep=off",
        "linear=3,linear=40,linear=off,trill=on,length=20", "mode=1,decay=2,loop=on,length=4"};
    g_string_append(w->text, " |");
    if (starts)
        g_string_append(w->text, voice == CT_DPCM ? " rate=9 loop=off" : " @plain vol=9 fine=0 slide=0");
    if (starts || !roll(w, 2))
        append_one_of(w->text, w->random, sounds[MAX(voice - CT_TRIANGLE, 0)]);
    if (!roll(w, 3))
        append_one_of(w->text, w->random, settings[voice == CT_DPCM]);
    if (voice != CT_DPCM && roll(w, 100) < w->hardware_percent)
        append_one_of(w->text, w->random, hardware[MAX(voice - CT_PULSE2, 0)]);
}

// Only one voice may carry a note over from the pattern before, or the songs would be too large.
static void write_pattern(const writer *w, int number, int voices) {
    g_string_append_printf(w->text, "pattern p%d\nrows", number);
    static const char *const names[] = {"pulse1", "pulse2", "triangle", "noise", "dpcm"};
    for (int voice = 0; voice < CT_APU_CHANNELS; voice++)
        if (voices >> voice & 1)
            g_string_append_printf(w->text, " | %s", names[voice]);
    for (int rows = 1 + roll(w, 6), row = 0, carried = number % 2 ? roll(w, CT_APU_CHANNELS) : -1; row < rows;
         row++) {
        g_string_append_printf(w->text, "\n%d%s", 1 + roll(w, 3),
                               roll(w, 9)   ? ""
                               : roll(w, 2) ? "t"
                                            : " cue=3");
        for (int voice = 0; voice < CT_APU_CHANNELS; voice++)
            if (voices >> voice & 1)
                write_cell(w, voice, !row && voice != carried);
    }
    g_string_append_c(w->text, '\n');
}

static void write_song(const writer *w) {
    g_string_append(w->text, "song random\n");
    append_one_of(
        w->text, w->random,
        "speed 3,speed 5 tempo 140,counter steps=5 clock=notes,layer 2 pulse2 dpcm,layer 1 triangle");
    for (int label = 0; label < LABELS; label++) {
        g_string_append_printf(w->text, "\n%s l%d:\n", roll(w, 4) ? "" : "entry", label);
        for (int statements = 1 + roll(w, 2); statements--; g_string_append(w->text, "\nplay p0\n"))
            append_one_of(
                w->text, w->random,
                "play p1,play p2 p3,repeat 2 { play p2\ntranspose +1 }\ntranspose reset,choose { 3: play "
                "p1  1: play p2  2: },"
                "intensity { 0: play p1  1: play p3  5: choose { 1: play p2  1: end } },choose { 1: play "
                "p3\njump l0  4: play p2 }");
    }
    append_one_of(w->text, w->random, "jump l0\n,jump l1\n,end\n");
}

char *random_score(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    writer w = {
        random,
        g_string_new(
            "tune 1\nenvelope fall 15..3/3 0\nenvelope chord | 0 4 7\nenvelope wave 0*3 | 1 2 -2\n"
            "instrument plain\ninstrument lead shape=fall duty=1\nsample one 55AA\nsample two 0102\n"),
        0};
    w.hardware_percent = roll(&w, 2) * roll(&w, 60);
    int voices = roll(&w, 32) | 1 << roll(&w, CT_APU_TONES);
    for (int pattern = 0; pattern < PATTERNS; pattern++)
        write_pattern(&w, pattern, voices);
    for (int songs = 1 + roll(&w, 2); songs--;)
        write_song(&w);
    return g_string_free(w.text, false);
}
