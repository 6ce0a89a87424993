// Parses the waves and patches that a score defines by name, and the settings that use them.
#include "formats/tune/read/chip_reader.h"

enum { MAX_WAVE_SAMPLES = 1 << 14 };

// wave = run+, over any number of lines
void tune_read_wave(tune_score *score) {
    tune_lexer *in = &score->in;
    int number = tune_define(in, &score->waves, tune_word(in), NULL);
    tune_place place = in->place;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(int));
    tune_envelope runs = {values, TUNE_NONE, G_MAXINT, G_MININT};
    while (tune_has_more_data(score)) {
        const char *word = tune_word(in);
        if (tune_is_number(word))
            tune_read_run(in, &runs, in->word->str, UINT8_MAX);
        else if (!g_ascii_isalpha(*word))
            tune_fail_expecting(in, "a sample such as 8, 8*3 or 9..4, without spaces", word);
        else
            tune_fail_statement(score, false);
        if (runs.lowest < 0)
            tune_fail(in, "a wave's samples start at 0; raise them all");
        if (values->len > MAX_WAVE_SAMPLES)
            tune_fail(in, "the wave has more than %d samples; shorten it", MAX_WAVE_SAMPLES);
    }
    if (!values->len)
        tune_fail_at(in, place, "the wave has no samples; list them, such as 0..15 15..0");
    uint8_t *samples = g_malloc(values->len);
    for (guint i = 0; i < values->len; i++)
        samples[i] = g_array_index(values, int, i);
    score->waves.items->pdata[number] = g_bytes_new_take(samples, values->len);
}

void tune_usual_patch(const tune_setting *setting, uint8_t *bytes) {
    memset(bytes, 0, setting->high);
    for (const tune_field_group *group = setting->groups; group->fields; group++)
        for (const tune_field *field = group->fields; field->name; field++)
            tune_set_field(bytes + group->offset, field, field->usual);
}

// The setting that takes the console's patches, or NULL.
static const tune_setting *find_patch_setting(const tune_score *score) {
    for (const ct_chip *const *chip = score->chips; *chip; chip++)
        for (const tune_setting *setting = (*chip)->score_reader->settings; setting->name; setting++)
            if (setting->groups)
                return setting;
    return NULL;
}

// The group that a word such as op1 or op1: names, or NULL.
static const tune_field_group *find_group(const tune_setting *setting, const char *word) {
    g_autofree char *name = g_strndup(word, strlen(word) - (g_str_has_suffix(word, ":") ? 1 : 0));
    for (const tune_field_group *group = setting->groups; group->fields; group++)
        if (group->name && tune_is(name, group->name))
            return group;
    return NULL;
}

// The last word is the key. A field of the whole patch may come within any group.
static void read_field(tune_lexer *in, const tune_setting *setting, const tune_field_group *group,
                       const char *text, uint8_t *bytes) {
    const tune_field_group *groups[] = {group, setting->groups};
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (int i = 0; i < (group == setting->groups ? 1 : 2); i++) {
        for (const tune_field *field = groups[i]->fields; field->name; field++) {
            if (tune_is(in->word->str, field->name)) {
                int value = field->bits == 1 ? ct_find_word(text, TUNE_SWITCH) : -1;
                if (value < 0)
                    value = tune_number(in, text, field->name, 0, (1 << field->bits) - 1);
                tune_set_field(bytes + groups[i]->offset, field, value);
                return;
            }
            g_ptr_array_add(names, (void *)field->name);
        }
    }
    g_autofree char *what =
        group->name
            ? g_strdup_printf("a field of %s", group->name)
            : g_strdup_printf("a field of the whole patch (an operator's follow its name, such as %s)",
                              group[1].name);
    tune_choice(in, in->word->str, what, (const char *const *)names->pdata);
}

static void read_patch_file(tune_score *score, uint8_t *bytes) {
    const ct_chip *const *chip = score->chips;
    while (*chip && !(*chip)->score_reader->read_patch_file)
        chip++;
    if (!*chip) {
        tune_fail(&score->in, "this console's patches cannot come from files; give the patch's fields");
        return;
    }
    g_autofree char *path = NULL;
    g_autoptr(GBytes) content = tune_load_file(score, &path);
    if (content)
        (*chip)->score_reader->read_patch_file(score, path, content, bytes);
}

// patch = [path] (group | key "=" number)* | hex+, over any number of lines
void tune_read_patch(tune_score *score) {
    tune_lexer *in = &score->in;
    int number = tune_define(in, &score->named_patches, tune_word(in), g_bytes_new(NULL, 0));
    tune_place place = in->place;
    const tune_setting *setting = find_patch_setting(score);
    if (!setting) {
        tune_fail(in, "no voice of this console takes a patch; drop it, or name another console");
        return;
    }
    uint8_t bytes[CT_MAX_PATCH_BYTES];
    tune_usual_patch(setting, bytes);
    tune_peek(in);
    if (in->quoted)
        read_patch_file(score, bytes);
    g_autoptr(GByteArray) hex = g_byte_array_new();
    g_autofree char *what =
        g_strdup_printf("a field such as %s=1, an operator such as %s, or bytes in hexadecimal",
                        setting->groups->fields->name, setting->groups[1].name);
    for (const tune_field_group *group = setting->groups; tune_has_more_data(score);) {
        const char *value = tune_key_value(in), *word = in->word->str;
        const tune_field_group *named = find_group(setting, word);
        if (value) {
            read_field(in, setting, group, value, bytes);
        } else if (named) {
            group = named;
        } else {
            tune_hex(in, word + (*word == '$' ? 1 : 0), what, hex);
            if ((int)hex->len == setting->high)
                memcpy(bytes, hex->data, hex->len);
        }
    }
    if (hex->len && (int)hex->len != setting->high)
        tune_fail_at(in, place, "a patch has %d bytes, and this has %u; give two hexadecimal digits for each",
                     setting->high, hex->len);
    g_bytes_unref(score->named_patches.items->pdata[number]);
    score->named_patches.items->pdata[number] = g_bytes_new(bytes, setting->high);
}

static void check_wave(tune_lexer *in, const tune_setting *setting, const char *name, GBytes *wave) {
    size_t count = 0;
    const uint8_t *samples = g_bytes_get_data(wave, &count);
    if (count % setting->low)
        tune_fail(in, "%s takes a multiple of %d samples here, and \"%s\" has %zu; add or drop some",
                  setting->name, setting->low, name, count);
    for (size_t i = 0; i < count; i++)
        if (samples[i] > setting->top_sample)
            tune_fail(in, "%s takes samples from 0 to %d here, and \"%s\" has %d; use another wave",
                      setting->name, setting->top_sample, name, samples[i]);
}

int tune_keep_patch(tune_score *score, GBytes *bytes) {
    g_ptr_array_add(score->patches, bytes);
    return (int)score->patches->len;
}

int tune_read_patch_setting(tune_score *score, const tune_setting *setting, const char *text) {
    tune_lexer *in = &score->in;
    if (setting->groups || setting->top_sample) {
        const tune_names *names = setting->groups ? &score->named_patches : &score->waves;
        int number = tune_find(in, names, text);
        if (number == TUNE_NONE)
            return 0;
        if (setting->top_sample)
            check_wave(in, setting, text, names->items->pdata[number]);
        return tune_keep_patch(score, g_bytes_ref(names->items->pdata[number]));
    }
    GByteArray *bytes = g_byte_array_new();
    tune_hex(in, text, "bytes as pairs of hexadecimal digits", bytes);
    if ((int)bytes->len < setting->low || (int)bytes->len > setting->high)
        tune_fail(in, "%s takes %d to %d bytes, and this has %u; give two hexadecimal digits for each",
                  setting->name, setting->low, setting->high, bytes->len);
    return tune_keep_patch(score, g_byte_array_free_to_bytes(bytes));
}

int tune_pick_wave(const tune_player *p, int channel, int samples, int index) {
    int number = p->voices[channel].settings[TUNE_PATCH];
    size_t size = 0;
    const uint8_t *all = g_bytes_get_data(p->soundtrack->patches->pdata[number], &size);
    int count = (int)size / samples;
    if (index >= count) {
        tune_fail_at(
            &p->score->in, p->place,
            "%s asks for index %d, and its wave of %zu samples holds %d of %d, counted from 0; lower the "
            "index, or lengthen the wave",
            p->rules->channels[channel].name, index, size, count, samples);
        return 0;
    }
    if ((int)size == samples)
        return number;
    g_autoptr(GBytes) wave = g_bytes_new(all + (size_t)index * samples, samples);
    return tune_add_patch(p, wave);
}
