// What `console NAME` means. There is no table of consoles here: each chip of CT_CHIPS lists those that have
// it.
#include "formats/tune/read/chip_reader.h"

static bool has_rows_for(const char *console, const ct_chip *chip) {
    return tune_channel_count(chip) && ct_find_word(console, chip->score_reader->consoles) >= 0;
}

const ct_chip *tune_main_chip(const char *console) {
    const ct_chip *const *chip = CT_CHIPS;
    while (*chip && !has_rows_for(console, *chip))
        chip++;
    return *chip;
}

void tune_use_console(tune_score *score, const char *console) {
    int chip_count = 0;
    for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++) {
        if (!has_rows_for(console, *chip))
            continue;
        g_assert(chip_count < CT_MAX_CHIPS && score->voice_count + (*chip)->channel_count <= CT_MAX_VOICES);
        score->chips[chip_count++] = *chip;
        for (int channel = 0; channel < (*chip)->channel_count; channel++) {
            const tune_channel *rules = &(*chip)->score_reader->channels[channel];
            int voice = score->voice_count++;
            score->voices[voice] = (ct_voice){*chip, channel};
            score->voice_names[voice] = rules->name;
            score->top_pitch = MAX(score->top_pitch, rules->top_pitch);
            if (!rules->is_unpitched)
                score->pitched_voices |= 1U << voice;
        }
    }
}

void tune_read_console(tune_score *score) {
    tune_lexer *in = &score->in;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++)
        for (const char *const *name = (*chip)->score_reader->consoles; *name; name++)
            if (!g_ptr_array_find_with_equal_func(names, *name, g_str_equal, NULL))
                g_ptr_array_add(names, (void *)*name);
    int chosen = tune_choice(in, tune_word(in), "a console that this release knows", (void *)names->pdata);
    if (chosen < 0)
        return;
    if (score->console && !g_str_equal(score->console, names->pdata[chosen]))
        tune_fail(in, "the score already has another console; drop one of these lines");
    score->console = names->pdata[chosen];
}

int tune_read_voice(tune_score *score) {
    tune_lexer *in = &score->in;
    const char *word = tune_word(in);
    bool is_unknown = ct_find_word(word, score->voice_names) < 0;
    for (const ct_chip *const *chip = CT_CHIPS; is_unknown && *chip; chip++)
        for (int channel = 0; channel < tune_channel_count(*chip); channel++)
            if (tune_is(word, (*chip)->score_reader->channels[channel].name))
                tune_fail(in,
                          "\"%s\" is not a voice of %s; for that one, the score needs the line: console %s",
                          word, score->chips[0]->name, (*chip)->score_reader->consoles[0]);
    return tune_choice(in, word, "a voice", score->voice_names);
}
