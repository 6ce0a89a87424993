#include "cli/settings.h"

#include "base/diag.h"

const char *const CLI_SETTING_NAMES[] = {"optimize", "region", "bank-size", "zero-page", "with",
                                         "dialect",  "compat", "segment",   NULL};

static const char *const *const CHOICES[CLI_SETTINGS] = {
    [CLI_OPTIMIZE] = (const char *const[]){"balanced", "size", "speed", NULL},
    [CLI_REGION] = (const char *const[]){"ntsc", "pal", "dendy", "all", "pal60", NULL},
    [CLI_WITH] = (const char *const[]){"volume", "mute", "cues", NULL},
    [CLI_DIALECT] = CT_DIALECT_KEYS,
    [CLI_COMPAT] = (const char *const[]){"famitone2", "psglib", "sfxplay", NULL},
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

static char *set_bits(cli_setting setting, int *bits, const char *list) {
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        int bit = 0;
        char *problem = *g_strstrip(*name) ? choose(setting, *name, &bit) : NULL;
        if (problem)
            return problem;
        *bits |= (**name != 0) << bit;
    }
    return NULL;
}

// Takes hexadecimal after $ or 0x.
static guint64 parse_number(const char *text, char **rest) {
    bool is_hex = *text == '$' || g_ascii_strncasecmp(text, "0x", 2) == 0;
    return g_ascii_strtoull(text + (*text == '$'), rest, is_hex ? 16 : 10);
}

static char *set_bank_size(ct_build_options *build, const char *size) {
    char *unit = NULL;
    guint64 number = parse_number(size, &unit);
    bool in_kb = g_ascii_strcasecmp(unit, "k") == 0 || g_ascii_strcasecmp(unit, "kb") == 0;
    guint64 bytes = MIN(number, G_MAXINT) * (in_kb ? 1024 : 1);
    if ((*unit && !in_kb) || bytes < CT_MIN_BANK_BYTES || bytes > CT_MAX_BANK_BYTES)
        return g_strdup_printf("bank-size takes %d to %d bytes, such as 8192 or 16K, not \"%s\"",
                               CT_MIN_BANK_BYTES, CT_MAX_BANK_BYTES, size);
    build->bank_bytes = (int)bytes;
    return NULL;
}

static char *set_zero_page(ct_build_options *build, const char *value) {
    static const char *const names[] = {"small", "fast", NULL};
    static const int named_bytes[] = {CT_LEAST_ZERO_PAGE, CT_WHOLE_ZERO_PAGE};
    int name = ct_find_word(value, names);
    char *rest = NULL;
    guint64 bytes = name >= 0 ? (guint64)named_bytes[name] : parse_number(value, &rest);
    if ((rest && *rest) || bytes < CT_LEAST_ZERO_PAGE || bytes > CT_WHOLE_ZERO_PAGE)
        return g_strdup_printf("zero-page takes %d to %d bytes, or small (%d) or fast (no limit), not \"%s\"",
                               CT_LEAST_ZERO_PAGE, CT_WHOLE_ZERO_PAGE, CT_LEAST_ZERO_PAGE, value);
    build->zero_page_bytes = (int)bytes;
    return NULL;
}

static char *set_choice(cli_settings *s, cli_setting setting, const char *value) {
    int chosen = 0;
    char *problem = choose(setting, value, &chosen);
    if (problem)
        return problem;
    switch (setting) {
    case CLI_OPTIMIZE: s->build.goal = chosen; break;
    case CLI_DIALECT: s->build.dialect = chosen; break;
    default:
        s->build.region = chosen % CT_REGIONS;
        s->build.region_choice = chosen == CT_REGIONS ? CT_REGION_AT_RUN_TIME : CT_REGION_GIVEN;
        s->build.sixty_hz = chosen > CT_REGIONS;
    }
    return NULL;
}

// A value that is not used is checked all the same.
char *cli_set(cli_settings *settings, cli_setting setting, const char *value) {
    cli_settings tried = *settings;
    char *problem = setting == CLI_SEGMENT     ? set_segment(&tried.build, value)
                    : setting == CLI_WITH      ? set_bits(setting, &tried.build.extras, value)
                    : setting == CLI_COMPAT    ? set_bits(setting, &tried.build.compat, value)
                    : setting == CLI_BANK_SIZE ? set_bank_size(&tried.build, value)
                    : setting == CLI_ZERO_PAGE ? set_zero_page(&tried.build, value)
                                               : set_choice(&tried, setting, value);
    bool adds_up = setting == CLI_SEGMENT || setting == CLI_WITH || setting == CLI_COMPAT;
    bool applies = (int)setting < CLI_FIRST_FOR_FOLDER || settings->build.output == CT_OUTPUT_FOLDER;
    if (problem || !applies || (settings->given[setting] && !adds_up))
        return problem;
    tried.given[setting] = true;
    *settings = tried;
    return NULL;
}

const ct_option *cli_find_own(const char *name) {
    const ct_option *option = NULL;
    for (const ct_target *const *target = CT_TARGETS; *target && !option; target++)
        option = ct_target_option(*target, name);
    return option;
}

char *cli_set_own(cli_settings *settings, const ct_option *option, const char *value) {
    static const char *const switched[] = {"off", "on", NULL};
    int position = option->argument ? -1 : ct_find_word(value, switched);
    const char *takes = option->check                       ? option->check(value)
                        : option->argument || position >= 0 ? NULL
                                                            : "on or off";
    if (takes)
        return g_strdup_printf("%s takes %s, not \"%s\"", option->name, takes, value);
    int slot = 0;
    while (settings->build.own[slot].name && !g_str_equal(settings->build.own[slot].name, option->name))
        slot++;
    if (!settings->build.own[slot].name) {
        settings->build.own[slot].name = option->name;
        settings->build.own[slot].value = position >= 0 ? switched[position] : g_intern_string(value);
    }
    return NULL;
}

// `asked` and `has` have a bit for each of the setting's choices.
static char *lacks_choice(const ct_target *target, cli_setting setting, int asked, int has) {
    if (!(asked & ~has))
        return NULL;
    g_autoptr(GString) choices = g_string_new(NULL);
    for (int bit = 0; CHOICES[setting][bit]; bit++)
        if (has >> bit & 1)
            g_string_append_printf(choices, "%s%s", choices->len ? ", " : "it takes ", CHOICES[setting][bit]);
    return g_strdup_printf("%s cannot be \"%s\" for %s; %s", CLI_SETTING_NAMES[setting],
                           CHOICES[setting][g_bit_nth_lsf(asked & ~has, -1)], target->console,
                           has ? choices->str : "drop it");
}

static const char *lacking_option(const cli_settings *settings, const ct_target *target) {
    static const int needs[CLI_SETTINGS] = {[CLI_BANK_SIZE] = CT_TAKES_BANKS,
                                            [CLI_ZERO_PAGE] = CT_TAKES_ZERO_PAGE,
                                            [CLI_SEGMENT] = CT_TAKES_SEGMENTS};
    for (cli_setting setting = 0; setting < CLI_SETTINGS; setting++)
        if (settings->given[setting] && needs[setting] & ~target->takes)
            return CLI_SETTING_NAMES[setting];
    for (int i = 0; settings->build.own[i].name; i++)
        if (!ct_target_option(target, settings->build.own[i].name))
            return settings->build.own[i].name;
    return NULL;
}

static char *lacks_region(const ct_build_options *build, const ct_target *target) {
    int asked = build->region_choice == CT_REGION_AT_RUN_TIME ? CT_REGIONS
                : build->sixty_hz                             ? CT_REGIONS + 1
                                                              : (int)build->region;
    // The bits of the three that not all consoles have are in the order of the choices.
    return lacks_choice(target, CLI_REGION, 1 << asked,
                        target->takes / CT_TAKES_DENDY << CT_DENDY | 1 << CT_NTSC | 1 << CT_PAL);
}

char *cli_suit_settings(cli_settings *settings, const ct_target *target) {
    ct_build_options *build = &settings->build;
    if (!settings->given[CLI_DIALECT])
        build->dialect = target->usual_dialect;
    if (!settings->given[CLI_ZERO_PAGE] && build->compat & CT_LIKE_FAMITONE2)
        build->zero_page_bytes = CT_LEAST_ZERO_PAGE;
    if (lacking_option(settings, target))
        return g_strdup_printf("%s means nothing for %s; drop it", lacking_option(settings, target),
                               target->console);
    if (settings->given[CLI_SEGMENT] && build->dialect != target->usual_dialect)
        return g_strdup_printf(
            "segment is for %s; with another assembler, include each file where it belongs",
            CT_DIALECT_KEYS[target->usual_dialect]);
    char *problem = lacks_choice(target, CLI_DIALECT, 1 << build->dialect, target->dialects);
    problem = problem ? problem : lacks_choice(target, CLI_WITH, build->extras, target->extras);
    problem = problem ? problem : lacks_choice(target, CLI_COMPAT, build->compat, target->compat);
    return problem ? problem : lacks_region(build, target);
}
