#include "consoles/nes/lower/sample_names.h"

#include "chips/apu/apu.h"

// Returns the digits of a name such as "Sample 7" or "sample_07", or NULL for any other name.
static const char *sample_digits(const char *name) {
    if (!g_regex_match_simple("^sample[ _-]*[0-9]+$", name, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0))
        return NULL;
    return strpbrk(name, "0123456789");
}

bool ct_nes_key_named_samples(ct_soundtrack *soundtrack, ct_diags *diags) {
    const ct_song *by_key[UINT8_MAX + 1] = {0};
    for (guint i = 0; i < soundtrack->effects->len; i++) {
        const ct_song *effect = soundtrack->effects->pdata[i];
        const char *digits = sample_digits(effect->name);
        if (!digits)
            continue;
        ct_diags_set_file(diags, effect->file);
        guint64 key = 0;
        if (!g_ascii_string_to_unsigned(digits, 10, 1, UINT8_MAX, &key, NULL))
            return ct_error(
                diags,
                "effect \"%s\" is named as a sample for famistudio_sfx_sample_play, which takes 1 "
                "to %d; rename it",
                effect->name, UINT8_MAX);
        if (by_key[key])
            return ct_error(diags,
                            "effects \"%s\" and \"%s\" are both sample %d for famistudio_sfx_sample_play; "
                            "rename one",
                            by_key[key]->name, effect->name, (int)key);
        by_key[key] = effect;
        ct_apu_settings_of(effect)->key = (int)key;
    }
    return true;
}
