// Words such as vol=12, in a cell or an instrument.
#include "formats/tune/read/chip.h"

#include "base/diag.h"

#include <math.h>

static const tn_setting_name *find_setting(tn_score *score, int voices) {
    tn_reader *in = &score->in;
    bool for_instrument = voices & (voices - 1);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const tn_setting_name *name = score->chip->settings; name->name; name++) {
        if (!(name->voices & voices) || (for_instrument && name->setting == TN_ONCE))
            continue;
        if (g_ascii_strcasecmp(name->name, in->word->str) == 0)
            return name;
        g_ptr_array_add(choices, (void *)name->name);
    }
    g_autofree char *hint = ct_suggest(in->word->str, (const char *const *)choices->pdata, "");
    tn_fail_at(in, in->place, "\"%.40s\" is not a setting of %s; %s", in->word->str,
               for_instrument ? "any voice" : score->chip->voice_names[g_bit_nth_lsf(voices, -1)], hint);
    return NULL;
}

static int find_envelope(tn_score *score, const tn_setting_name *name, const char *text) {
    int number = tn_find(&score->in, &score->envelopes, text);
    const tn_envelope *envelope = number == TN_NONE ? NULL : score->envelopes.items->pdata[number];
    if (envelope && (envelope->lowest < name->low || envelope->highest > name->high))
        tn_fail_at(&score->in, score->in.place,
                   "%s takes %d to %d, and \"%s\" goes from %d to %d; use another envelope", name->name,
                   name->low, name->high, text, envelope->lowest, envelope->highest);
    return TN_ENVELOPES + MAX(number, 0);
}

static int read_slide(tn_reader *in, const tn_setting_name *name, const char *text) {
    char *end = NULL;
    double periods = g_ascii_strtod(text, &end);
    if (!*end && end != text && fabs(periods) <= name->high)
        return (int)lround(periods * TN_FRACTIONS);
    g_autofree char *what = g_strdup_printf("a slide such as 3 or -0.25, up to %d either way", name->high);
    return tn_fail_expecting(in, what, text);
}

static int read_value(tn_score *score, const tn_setting_name *name, int voices, const char *text) {
    const tn_chip *chip = score->chip;
    int value = 0;
    if (name->setting != TN_ONCE && g_ascii_strcasecmp(text, "off") == 0)
        return chip->usual[name->setting];
    if (chip->read_value && chip->read_value(score, name, voices, text, &value))
        return value;
    if (name->setting < TN_ENVELOPE_SETTINGS && *text && !tn_is_number(text))
        return find_envelope(score, name, text);
    if ((name->setting < TN_ENVELOPE_SETTINGS || name->setting == TN_VOLUME) &&
        (strchr(text, ',') || strstr(text, "..")))
        tn_fail_at(&score->in, score->in.place,
                   "a value for each tick takes an envelope: define one, such as \"envelope fall 15..0\", "
                   "and name it in %s=",
                   name->setting < TN_ENVELOPE_SETTINGS ? name->name : "shape");
    if (name->setting == TN_SLIDE)
        return read_slide(&score->in, name, text);
    return tn_number(&score->in, text, name->name, name->low, name->high);
}

void tn_read_setting(tn_score *score, GArray *events, int voices, const char *text) {
    tn_reader *in = &score->in;
    if (ct_find_word(in->word->str,
                     (const char *[]){"speed", "tempo", "cue", score->chip->row_setting.name, NULL}) >= 0)
        tn_fail_at(in, in->place, "this is for the whole row; move it before the row's first |");
    const tn_setting_name *name = find_setting(score, voices);
    if (!name)
        return;
    int value = read_value(score, name, voices, text);
    g_array_append_vals(events,
                        &(tn_event){name->setting == TN_ONCE ? TN_SET_ONCE : TN_SET,
                                    g_bit_nth_lsf(voices, -1), name->setting, value, in->place},
                        1);
}
