#include "support.h"

#include "chips/apu/expansion.h"

enum { SEQUENCES = 5, INSTRUMENTS = 8, ROWS = 32, MOST_CHANNELS = 28 };

// In the order of their columns. Each chip has INSTRUMENTS of its own, from the given number on.
typedef struct {
    int bit, channels; // the N163 has up to so many
    const char *name;  // as its commands have it
    int first_instrument;
    const char *letters; // of its own effects
} chip;

static const chip CHIPS[] = {{0, CT_APU_CHANNELS, "2A03", 0, ""}, {CT_VRC6_BIT, 3, "VRC6", 8, ""},
                             {CT_MMC5_BIT, 2, NULL, 0, "E"},      {CT_N163_BIT, 8, "N163", 16, "Z"},
                             {CT_FDS_BIT, 1, "FDS", 24, "EHIJZ"}, {CT_VRC7_BIT, 6, "VRC7", 32, "HI"},
                             {CT_S5B_BIT, 3, "S5B", 40, "HIJW"}};
enum { ALL_INSTRUMENTS = 48 };

typedef struct {
    GRand *random;
    GString *text;
    random_shape shape;
    int chip_bits;
    GString *letters; // each module has only some of the effects, so that drivers are cut in many ways
    int note_percent, effect_percent;
    const chip *chips[MOST_CHANNELS]; // by channel
    int channels;
} writer;

static int roll(const writer *w, int low, int high) {
    return g_rand_int_range(w->random, low, high + 1);
}

static bool chance(const writer *w, int percent) {
    return roll(w, 0, 99) < percent;
}

static void write_numbers(const writer *w, int count, int low, int high) {
    g_string_append(w->text, " :");
    while (count--)
        g_string_append_printf(w->text, " %d", roll(w, low, high));
    g_string_append_c(w->text, '\n');
}

// Writes what follows the command and its two numbers.
static void write_sequence(const writer *w, int bit, int kind) {
    int lows[] = {0, -14, -9, -3, bit == CT_S5B_BIT ? -128 : 0};
    int highs[] = {bit == CT_FDS_BIT ? 32 : 15, 14, 9, 3, bit == CT_S5B_BIT ? 127 : bit ? 7 : 3};
    int count = roll(w, 1, 12), loop = chance(w, 40) ? roll(w, 0, count - 1) : -1;
    int release = chance(w, 30) ? roll(w, 0, count - 1) : -1;
    int mode = kind == 1 && chance(w, 30) ? roll(w, 1, 2 + w->shape.dn) : 0;
    if (bit == CT_VRC6_BIT && kind == 0 && w->shape.dn && chance(w, 30)) {
        mode = 1;
        highs[kind] = 63;
    }
    g_string_append_printf(w->text, " %d %d %d", loop, release, mode);
    write_numbers(w, count, lows[kind], highs[kind]);
}

static void write_sequences(const writer *w, const chip *c) {
    for (int kind = 0; kind < 5; kind++) {
        for (int number = 0; number < SEQUENCES; number++) {
            g_string_append_printf(w->text, "MACRO%s %d %d", c->bit ? c->name : "", kind, number);
            write_sequence(w, c->bit, kind);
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

static void write_slots(const writer *w, const int *percents) {
    for (int kind = 0; kind < 5; kind++)
        g_string_append_printf(w->text, " %d", chance(w, percents[kind]) ? roll(w, 0, SEQUENCES - 1) : -1);
}

static void write_instruments(const writer *w) {
    int percents[] = {80, roll(w, 0, 50), roll(w, 0, 30), roll(w, 0, 8), roll(w, 0, 50)};
    for (int number = 0; number < INSTRUMENTS; number++) {
        g_string_append_printf(w->text, "INST2A03 %d", number);
        write_slots(w, percents);
        g_string_append(w->text, " \"instrument\"\n");
        for (int note = 0; w->shape.samples && note < 7; note++) {
            int sample = roll(w, 0, w->shape.samples - 1), rate = roll(w, 13, 15), loops = chance(w, 10);
            g_string_append_printf(w->text, "KEYDPCM %d 3 %d %d %d %d 0 %d\n", number, note * 2 - (note > 2),
                                   sample, rate, loops, chance(w, 20) ? roll(w, 0, 127) : -1);
        }
    }
}

static void write_fds_instrument(const writer *w, int number) {
    int speed = chance(w, 70) ? roll(w, 0, 4095) : 0, depth = chance(w, 70) ? roll(w, 0, 63) : 0;
    int delay = chance(w, 30) ? roll(w, 0, 9) : 0;
    g_string_append_printf(w->text, " 1 %d %d %d \"\"\nFDSWAVE %d", speed, depth, delay, number);
    write_numbers(w, 64, 0, 63);
    g_string_append_printf(w->text, "FDSMOD %d", number);
    write_numbers(w, 32, 0, chance(w, 70) ? 7 : 0);
    for (int kind = 0; kind < 3; kind++) {
        if (chance(w, kind ? 25 : 70)) {
            g_string_append_printf(w->text, "FDSMACRO %d %d", number, kind);
            write_sequence(w, CT_FDS_BIT, kind);
        }
    }
}

static void write_n163_waves(const writer *w, int number) {
    int samples = 4 * roll(w, 1, 8), start = 16 * roll(w, 0, 6), waves = roll(w, 1, 4);
    g_string_append_printf(w->text, " %d %d %d \"\"\n", samples, start, waves);
    for (int wave = 0; wave < waves; wave++) {
        g_string_append_printf(w->text, "N163WAVE %d %d", number, wave);
        write_numbers(w, samples, 0, 15);
    }
}

static void write_vrc7_patch(const writer *w) {
    g_string_append_printf(w->text, " %d", chance(w, 40) ? 0 : roll(w, 1, 15));
    for (int i = 0; i < 8; i++)
        g_string_append_printf(w->text, " %02X", roll(w, 0, 255));
}

static void write_chip_instruments(const writer *w, const chip *c) {
    static const int percents[] = {80, 25, 15, 4, 40};
    if (c->bit & (CT_VRC6_BIT | CT_N163_BIT | CT_S5B_BIT))
        write_sequences(w, c);
    for (int number = c->first_instrument; number < c->first_instrument + INSTRUMENTS; number++) {
        g_string_append_printf(w->text, "INST%s %d", c->name, number);
        if (c->bit == CT_FDS_BIT)
            write_fds_instrument(w, number);
        else if (c->bit == CT_VRC7_BIT)
            write_vrc7_patch(w);
        else
            write_slots(w, percents);
        if (c->bit == CT_N163_BIT)
            write_n163_waves(w, number);
        g_string_append_c(w->text, '\n');
    }
}

// Lays out the channels, and writes the expansion chips' settings and instruments.
static void write_chips(writer *w) {
    if (w->chip_bits)
        g_string_append_printf(w->text, "EXPANSION %d\n", w->chip_bits);
    for (const chip *c = CHIPS; c < CHIPS + G_N_ELEMENTS(CHIPS); c++) {
        if (c->bit & ~w->chip_bits)
            continue;
        int channels = c->bit == CT_N163_BIT ? roll(w, 1, c->channels) : c->channels;
        if (c->bit == CT_N163_BIT)
            g_string_append_printf(w->text, "N163CHANNELS %d\n", channels);
        while (channels--)
            w->chips[w->channels++] = c;
        if (c->bit && c->name)
            write_chip_instruments(w, c);
    }
}

// Waves stay clear of the N163's registers.
static int own_effect_value(const writer *w, const chip *c, char letter) {
    if (c->bit == CT_N163_BIT)
        return chance(w, 40) ? 0x7F : roll(w, 0, 0x30);
    if (letter == 'E' && chance(w, 50))
        return 0xE0 + (c->bit == CT_MMC5_BIT ? roll(w, 0, 3) : 0);
    return roll(w, 0, chance(w, 50) ? 15 : 255);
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

// Now and then it is another chip's, or missing.
static int choose_instrument(const writer *w, const chip *c) {
    if (w->chip_bits && chance(w, 5))
        return roll(w, 0, ALL_INSTRUMENTS - 1);
    return c->first_instrument + roll(w, 0, INSTRUMENTS - 1);
}

static void write_cell(const writer *w, int channel) {
    const chip *c = w->chips[channel];
    g_string_append(w->text, " : ");
    write_note(w, channel);
    if (c->bit && w->shape.dn && chance(w, 3))
        g_string_append(w->text, " &&");
    else
        g_string_append_printf(w->text, chance(w, w->note_percent) ? " %02X" : " ..",
                               choose_instrument(w, c));
    g_string_append_printf(w->text, chance(w, w->effect_percent) ? " %X" : " .", roll(w, 0, 15));
    for (int column = 0; column < 2; column++) {
        bool is_own = *c->letters && chance(w, 30);
        const char *letters = is_own ? c->letters : w->letters->str;
        char letter = letters[roll(w, 0, (int)strlen(letters) - 1)];
        g_string_append_printf(w->text, chance(w, w->effect_percent) ? " %c%02X" : " ...", letter,
                               strchr(c->letters, letter) ? own_effect_value(w, c, letter)
                                                          : effect_value(w, letter));
    }
}

// The last row halts, jumps back or does nothing.
static void write_track(const writer *w) {
    int orders = w->shape.orders, speed = roll(w, 1, 7);
    g_string_append_printf(w->text, "TRACK %d %d %d \"random\"\nCOLUMNS :", ROWS, speed,
                           chance(w, 70) ? 150 : 137);
    for (int channel = 0; channel < w->channels; channel++)
        g_string_append(w->text, channel < w->channels - 1 ? " 2" : " 3\n");
    for (int order = 0; order < orders; order++) {
        g_string_append_printf(w->text, "ORDER %02X :", order);
        for (int channel = 0; channel < w->channels; channel++)
            g_string_append_printf(w->text, " %02X",
                                   channel != CT_DPCM && chance(w, 30) ? roll(w, 0, order) : order);
        g_string_append_printf(w->text, "\nPATTERN %02X\n", order);
        for (int row = 0; row < ROWS; row++) {
            g_string_append_printf(w->text, "ROW %02X", row);
            for (int channel = 0; channel < w->channels; channel++)
                write_cell(w, channel);
            bool ends = order == orders - 1 && row == ROWS - 1 && chance(w, 70);
            char letter = chance(w, 40) ? 'C' : 'B';
            g_string_append_printf(w->text, ends ? " %c%02X\n" : " ...\n", letter, roll(w, 0, orders - 1));
        }
    }
}

char *random_chip_module(guint32 seed, random_shape shape, int chips) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) letters = g_string_new("V");
    writer w = {
        .random = random, .text = g_string_new(NULL), .shape = shape, .chip_bits = chips, .letters = letters};
    int share = roll(&w, 0, 100);
    for (const char *letter = shape.dn ? "012347AEFGHIPQRSWXYZKLMNT=" : "012347AEFGHIPQRSWXYZ"; *letter;
         letter++)
        if (chance(&w, share))
            g_string_append_c(letters, *letter);
    w.note_percent = shape.orders > 8 ? 70 : roll(&w, 1, 70);
    w.effect_percent = roll(&w, 1, 20);
    g_string_append_printf(w.text, "TITLE \"seed %u\"\nVIBRATO %d\n", seed, chance(&w, 80));
    g_string_append_printf(w.text, "LINEARPITCH %d\n", shape.dn && chance(&w, 25));
    write_sequences(&w, &CHIPS[0]);
    write_samples(&w);
    write_instruments(&w);
    write_chips(&w);
    for (int track = 0; track < shape.tracks; track++)
        write_track(&w);
    return g_string_free(w.text, false);
}

char *random_module(guint32 seed, random_shape shape) {
    return random_chip_module(seed, shape, 0);
}
