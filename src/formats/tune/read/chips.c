// The consoles that a score can name.
#include "formats/tune/read/chip.h"

#include "base/diag.h"
#include "chips/apu/apu.h"
#include "chips/dac/dac.h"
#include "chips/sn76489/psg.h"
#include "chips/tia/tia.h"

static const struct {
    const char *name;
    const tn_chip *rows, *stretches;
} CONSOLES[] = {
    {"nes", &tn_apu_chip, &tn_apu_chip},   {"sms", &tn_psg_chip, &tn_psg_chip},
    {"gg", &tn_psg_chip, &tn_psg_chip},    {"md", &tn_psg_chip, &tn_dac_chip},
    {"a2600", &tn_tia_chip, &tn_tia_chip},
};

enum { CONSOLE_COUNT = G_N_ELEMENTS(CONSOLES) };

void tn_read_console(tn_score *score) {
    tn_reader *in = &score->in;
    const char *names[CONSOLE_COUNT + 1] = {NULL};
    for (int i = 0; i < CONSOLE_COUNT; i++)
        names[i] = CONSOLES[i].name;
    int chosen = tn_choice(in, tn_word(in), "a console that this release knows", names);
    if (chosen < 0)
        return;
    if (score->console && score->console != CONSOLES[chosen].name)
        tn_fail_at(in, in->place, "the score already has another console; drop one of these lines");
    score->console = CONSOLES[chosen].name;
    score->chip = CONSOLES[chosen].rows;
}

static int first_with_stretches(const ct_chip *chip) {
    for (int i = 0; i < CONSOLE_COUNT; i++)
        if (CONSOLES[i].stretches->chip == chip)
            return i;
    g_assert_not_reached();
}

const tn_chip *tn_chip_beside(const ct_chip *chip) {
    return CONSOLES[first_with_stretches(chip)].rows;
}

int tn_read_voice(tn_score *score) {
    tn_reader *in = &score->in;
    const char *word = tn_word(in);
    for (int i = 0; ct_find_word(word, score->chip->voice_names) < 0 && i < CONSOLE_COUNT; i++)
        if (ct_find_word(word, CONSOLES[i].rows->voice_names) >= 0)
            tn_fail_at(in, in->place,
                       "\"%s\" is not a voice of %s; for that one, the score needs the line: console %s",
                       word, score->chip->chip->name, CONSOLES[i].name);
    return tn_choice(in, word, "a voice", score->chip->voice_names);
}
