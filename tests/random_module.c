#include "support.h"

enum { SEQUENCES = 5, INSTRUMENTS = 8, ROWS = 32 };

typedef struct {
    GRand *random;
    GString *text;
    random_shape shape;
    GString *letters; // each module has only some of the effects, so that drivers are cut in many ways
    int note_percent, effect_percent;
} writer;

static int roll(const writer *w, int low, int high) {
    return g_rand_int_range(w->random, low, high + 1);
}

static bool chance(const writer *w, int percent) {
    return roll(w, 0, 99) < percent;
}

static void write_sequences(const writer *w) {
    static const int lows[] = {0, -14, -9, -3, 0}, highs[] = {15, 14, 9, 3, 3};
    for (int kind = 0; kind < 5; kind++) {
        for (int number = 0; number < SEQUENCES; number++) {
            int count = roll(w, 1, 12), loop = chance(w, 40) ? roll(w, 0, count - 1) : -1;
            int release = chance(w, 30) ? roll(w, 0, count - 1) : -1;
            int mode = kind == 1 && chance(w, 30) ? roll(w, 1, 2 + w->shape.dn) : 0;
            g_string_append_printf(w->text, "MACRO %d %d %d %d %d :", kind, number, loop, release, mode);
            while (count--)
                g_string_append_printf(w->text, " %d", roll(w, lows[kind], highs[kind]));
            g_string_append_c(w->text, '\n');
        }
    }
}

static void write_samples(const writer *w) {
    for (int number = 0; number < w->shape.samples; number++) {
        int size = roll(w, w->shape.sample_bytes * 3 / 4, w->shape.sample_bytes);
        g_string_append_printf(w->text, "DPCMDEF %d %d \"sample\"\nDPCM :", number, size);
        while (size--)
            g_string_append_printf(w->text, " %02X", roll(w, 0, 255));
        g_string_append_c(w->text, '\n');
    }
}

static void write_instruments(const writer *w) {
    int percents[] = {80, roll(w, 0, 50), roll(w, 0, 30), roll(w, 0, 8), roll(w, 0, 50)};
    for (int number = 0; number < INSTRUMENTS; number++) {
        g_string_append_printf(w->text, "INST2A03 %d", number);
        for (int kind = 0; kind < 5; kind++)
            g_string_append_printf(w->text, " %d",
                                   chance(w, percents[kind]) ? roll(w, 0, SEQUENCES - 1) : -1);
        g_string_append(w->text, " \"instrument\"\n");
        for (int note = 0; w->shape.samples && note < 7; note++) {
            int sample = roll(w, 0, w->shape.samples - 1), rate = roll(w, 13, 15), loops = chance(w, 10);
            g_string_append_printf(w->text, "KEYDPCM %d 3 %d %d %d %d 0 %d\n", number, note * 2 - (note > 2),
                                   sample, rate, loops, chance(w, 20) ? roll(w, 0, 127) : -1);
        }
    }
}

static int effect_value(const writer *w, char letter) {
    switch (letter) {
    case 'F': return chance(w, 80) ? roll(w, 1, 8) : roll(w, 100, 255);
    case 'E': return w->shape.dn && chance(w, 60) ? 0xE0 + roll(w, 0, 3) : roll(w, 0, 0x1F);
    case 'S': return (chance(w, 30) ? 0x80 : 0) + roll(w, 0, 9);
    case 'P': return roll(w, 0x78, 0x88);
    case '=': return 0;
    default: return chance(w, 30) ? 0 : roll(w, 0, strchr("GKLVXY", letter) ? 4 : 255);
    }
}

static void write_note(const writer *w, int channel) {
    static const char *const others[] = {"---", "===", "^-1"};
    if (!chance(w, w->note_percent))
        g_string_append(w->text, "...");
    else if (chance(w, 20))
        g_string_append(w->text, others[roll(w, 0, 1 + w->shape.dn)]);
    else if (channel == CT_NOISE)
        g_string_append_printf(w->text, "%X-#", roll(w, 0, 15));
    else
        g_string_append_printf(w->text, "%c-%c", 'A' + roll(w, 0, 6),
                               channel == CT_DPCM ? '3' : '0' + roll(w, 0, 7));
}

static void write_cell(const writer *w, int channel) {
    g_string_append(w->text, " : ");
    write_note(w, channel);
    g_string_append_printf(w->text, chance(w, w->note_percent) ? " %02X" : " ..",
                           roll(w, 0, INSTRUMENTS - 1));
    g_string_append_printf(w->text, chance(w, w->effect_percent) ? " %X" : " .", roll(w, 0, 15));
    for (int column = 0; column < 2; column++) {
        char letter = w->letters->str[roll(w, 0, (int)w->letters->len - 1)];
        g_string_append_printf(w->text, chance(w, w->effect_percent) ? " %c%02X" : " ...", letter,
                               effect_value(w, letter));
    }
}

// The last row halts, jumps back or does nothing.
static void write_track(const writer *w) {
    int orders = w->shape.orders, speed = roll(w, 1, 7);
    g_string_append_printf(w->text, "TRACK %d %d %d \"random\"\nCOLUMNS : 2 2 2 2 3\n", ROWS, speed,
                           chance(w, 70) ? 150 : 137);
    for (int order = 0; order < orders; order++) {
        g_string_append_printf(w->text, "ORDER %02X :", order);
        for (int channel = 0; channel < CT_APU_CHANNELS; channel++)
            g_string_append_printf(w->text, " %02X",
                                   channel != CT_DPCM && chance(w, 30) ? roll(w, 0, order) : order);
        g_string_append_printf(w->text, "\nPATTERN %02X\n", order);
        for (int row = 0; row < ROWS; row++) {
            g_string_append_printf(w->text, "ROW %02X", row);
            for (int channel = 0; channel < CT_APU_CHANNELS; channel++)
                write_cell(w, channel);
            bool ends = order == orders - 1 && row == ROWS - 1 && chance(w, 70);
            char letter = chance(w, 40) ? 'C' : 'B';
            g_string_append_printf(w->text, ends ? " %c%02X\n" : " ...\n", letter, roll(w, 0, orders - 1));
        }
    }
}

char *random_module(guint32 seed, random_shape shape) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) letters = g_string_new("V");
    writer w = {random, g_string_new(NULL), shape, letters, 0, 0};
    int share = roll(&w, 0, 100);
    for (const char *letter = shape.dn ? "012347AEFGHIPQRSWXYZKLMNT=" : "012347AEFGHIPQRSWXYZ"; *letter;
         letter++)
        if (chance(&w, share))
            g_string_append_c(letters, *letter);
    w.note_percent = shape.orders > 8 ? 70 : roll(&w, 1, 70);
    w.effect_percent = roll(&w, 1, 20);
    g_string_append_printf(w.text, "TITLE \"seed %u\"\nVIBRATO %d\n", seed, chance(&w, 80));
    g_string_append_printf(w.text, "LINEARPITCH %d\n", shape.dn && chance(&w, 25));
    write_sequences(&w);
    write_samples(&w);
    write_instruments(&w);
    for (int track = 0; track < shape.tracks; track++)
        write_track(&w);
    return g_string_free(w.text, false);
}
