#include "cli/settings.h"

#include "model/suggest.h"

const char *const CLI_SETTING_NAMES[] = {"optimize", "region", "bank-size", "zero-page", "with",
                                         "dialect",  "compat", "segment",   NULL};

static const char *const *const CHOICES[CLI_SETTINGS] = {
    [CLI_OPTIMIZE] = (const char *const[]){"balanced", "size", "speed", NULL},
    [CLI_REGION] = (const char *const[]){"ntsc", "pal", "dendy", "all", NULL},
    [CLI_ZERO_PAGE] = (const char *const[]){"fast", "small", NULL},
    [CLI_WITH] = (const char *const[]){"volume", "mute", "cues", NULL},
    [CLI_DIALECT] = (const char *const[]){"ca65", "asm6", "nesasm", "xa", "dasm", "sdas", NULL},
    [CLI_COMPAT] = (const char *const[]){"famitone2", NULL},
    [CLI_SEGMENT] = (const char *const[]){"code", "data", "zeropage", "ram", "samples", "banks", NULL}};

static char *choose(cli_setting setting, const char *word, int *chosen) {
    if ((*chosen = ct_find_word(word, CHOICES[setting])) >= 0)
        return NULL;
    g_autofree char *hint = ct_suggest(word, CHOICES[setting], "");
    return g_strdup_printf("%s cannot be \"%s\"; %s", CLI_SETTING_NAMES[setting], word, hint);
}

static char *set_segment(ct_build_options *build, const char *value) {
    if (!g_regex_match_simple("\\A\\w+=[A-Za-z_]\\w*\\z", value, G_REGEX_RAW, 0) || !g_str_is_ascii(value))
        return g_strdup_printf("segment takes KIND=NAME, with letters, digits and _ in the name, not \"%s\"",
                               value);
    g_auto(GStrv) sides = g_strsplit(value, "=", 2);
    int kind = 0;
    char *problem = choose(CLI_SEGMENT, sides[0], &kind);
    if (!problem && !build->segments[kind])
        build->segments[kind] = g_intern_string(sides[1]);
    return problem;
}

static char *set_extras(ct_build_options *build, const char *list) {
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        int bit = 0;
        char *problem = *g_strstrip(*name) ? choose(CLI_WITH, *name, &bit) : NULL;
        if (problem)
            return problem;
        build->extras |= (**name != 0) << bit;
    }
    return NULL;
}

static char *set_bank_size(ct_build_options *build, const char *size) {
    char *unit = NULL;
    guint64 number = g_ascii_strtoull(size + (*size == '$'), &unit, *size == '$' ? 16 : 0);
    bool in_kb = g_ascii_strcasecmp(unit, "k") == 0 || g_ascii_strcasecmp(unit, "kb") == 0;
    guint64 bytes = MIN(number, G_MAXINT) * (in_kb ? 1024 : 1);
    if ((*unit && !in_kb) || bytes < CT_MIN_BANK_BYTES || bytes > CT_MAX_BANK_BYTES)
        return g_strdup_printf("bank-size takes %d to %d bytes, such as 8192 or 16K, not \"%s\"",
                               CT_MIN_BANK_BYTES, CT_MAX_BANK_BYTES, size);
    build->bank_bytes = (int)bytes;
    return NULL;
}

static char *set_choice(cli_settings *s, cli_setting setting, const char *value) {
    int chosen = 0;
    char *problem = choose(setting, value, &chosen);
    if (problem)
        return problem;
    switch (setting) {
    case CLI_OPTIMIZE: s->build.goal = chosen; break;
    case CLI_ZERO_PAGE: s->build.small_zero_page = chosen; break;
    case CLI_DIALECT: s->build.dialect = chosen; break;
    case CLI_REGION:
        s->build.region = chosen % CT_REGIONS;
        s->build.region_choice = chosen < CT_REGIONS ? CT_REGION_GIVEN : CT_REGION_AT_RUN_TIME;
        break;
    default: s->build.famitone2 = true; s->build.small_zero_page |= !s->given[CLI_ZERO_PAGE];
    }
    return NULL;
}

// A value that is not used is checked all the same.
char *cli_set(cli_settings *settings, cli_setting setting, const char *value) {
    cli_settings tried = *settings;
    char *problem = setting == CLI_SEGMENT     ? set_segment(&tried.build, value)
                    : setting == CLI_WITH      ? set_extras(&tried.build, value)
                    : setting == CLI_BANK_SIZE ? set_bank_size(&tried.build, value)
                                               : set_choice(&tried, setting, value);
    bool adds_up = setting == CLI_SEGMENT || setting == CLI_WITH;
    bool applies = (int)setting < CLI_FIRST_FOR_FOLDER || settings->build.output == CT_OUTPUT_FOLDER;
    if (problem || !applies || (settings->given[setting] && !adds_up))
        return problem;
    tried.given[setting] = true;
    if (tried.given[CLI_SEGMENT] && tried.build.dialect != CT_CA65)
        return g_strdup("segment is for ca65; with another assembler, include each file where it belongs");
    *settings = tried;
    return NULL;
}
