// Parses each setting from its text into ct_build_options. The console is known only once the inputs have
// been read, so whether it has a setting is checked apart, by cli_suit_settings.
#include "build/prefix.h"
#include "cli/request.h"

// The choices of --region that follow the regions themselves.
enum { ALL_REGIONS = CT_REGIONS, PAL_AT_60_HZ };

const char *const CLI_SETTING_NAMES[] = {"optimize", "region", "bank-size", "zero-page", "with",
                                         "dialect",  "compat", "segment",   "prefix",    NULL};

// Each list is in the order of the enum or the bits that it sets.
static const char *const *const CHOICES[CLI_SETTINGS] = {
    [CLI_OPTIMIZE] = (const char *const[]){"balanced", "size", "speed", NULL},
    [CLI_REGION] = (const char *const[]){"ntsc", "pal", "dendy", "all", "pal60", NULL},
    [CLI_WITH] = (const char *const[]){"volume", "mute", "cues", "tempo", "pitch", NULL},
    [CLI_DIALECT] = CT_DIALECT_KEYS,
    [CLI_COMPAT] = (const char *const[]){"famitone2", "psglib", "sfxplay", "famistudio", "xgm2", NULL},
    [CLI_SEGMENT] = (const char *const[]){"code", "data", "zeropage", "ram", "samples", "banks", NULL}};

static char *choose(cli_setting setting, const char *word, int *chosen) {
    return cli_find_choice(CLI_SETTING_NAMES[setting], word, CHOICES[setting], chosen);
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

// The names get an underscore after the prefix in any case, so one that is typed there is dropped.
static char *set_prefix(cli_settings *settings, const char *value) {
    g_autofree char *name = g_ascii_strdown(value, (gssize)strlen(value) - g_str_has_suffix(value, "_"));
    if (!g_regex_match_simple("\\A[a-z](_?[a-z0-9])*\\z", name, G_REGEX_RAW, 0) ||
        strlen(name) > CT_LONGEST_PREFIX)
        return g_strdup_printf("prefix takes up to %d letters, digits and single _, with a letter first, "
                               "such as menu, not \"%s\"",
                               CT_LONGEST_PREFIX, value);
    settings->prefix = g_intern_string(name);
    return NULL;
}

static char *set_bits(cli_setting setting, int *bits, const char *list) {
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name; name++) {
        if (!*g_strstrip(*name))
            continue;
        int bit = 0;
        char *problem = choose(setting, *name, &bit);
        if (problem)
            return problem;
        *bits |= 1 << bit;
    }
    return NULL;
}

// Takes hexadecimal after $ or 0x.
static guint64 parse_number(const char *text, char **rest) {
    if (*text == '$')
        return g_ascii_strtoull(text + 1, rest, 16);
    return g_ascii_strtoull(text, rest, g_ascii_strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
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

static char *parse_setting(cli_settings *settings, cli_setting setting, const char *value) {
    ct_build_options *build = &settings->build;
    switch (setting) {
    case CLI_PREFIX: return set_prefix(settings, value);
    case CLI_SEGMENT: return set_segment(build, value);
    case CLI_WITH: return set_bits(setting, &build->extras, value);
    case CLI_COMPAT: return set_bits(setting, &build->compat, value);
    case CLI_BANK_SIZE: return set_bank_size(build, value);
    case CLI_ZERO_PAGE: return set_zero_page(build, value);
    default: break;
    }
    static const ct_region regions[] = {CT_NTSC, CT_PAL, CT_DENDY, CT_NTSC, CT_PAL}; // by choice
    int chosen = 0;
    char *problem = choose(setting, value, &chosen);
    if (setting == CLI_OPTIMIZE) {
        build->goal = chosen;
    } else if (setting == CLI_DIALECT) {
        build->dialect = chosen;
    } else if (!problem) {
        build->region = regions[chosen];
        build->region_choice = chosen == ALL_REGIONS ? CT_REGION_AT_RUN_TIME : CT_REGION_GIVEN;
        build->sixty_hz = chosen == PAL_AT_60_HZ;
    }
    return problem;
}

// The value is parsed into a copy, so that one which is not used is checked all the same.
char *cli_set(cli_settings *settings, cli_setting setting, const char *value) {
    cli_settings tried = *settings;
    char *problem = parse_setting(&tried, setting, value);
    bool adds_up = setting == CLI_SEGMENT || setting == CLI_WITH || setting == CLI_COMPAT;
    bool applies = (int)setting < CLI_FIRST_FOR_FOLDER || settings->build.output == CT_OUTPUT_FOLDER;
    if (problem || !applies || (settings->given[setting] && !adds_up))
        return problem;
    tried.given[setting] = true;
    *settings = tried;
    return NULL;
}

char *cli_set_own(cli_settings *settings, const ct_option *option, const char *value) {
    static const char *const switched[] = {"off", "on", NULL};
    int position = option->argument ? -1 : ct_find_word(value, switched);
    const char *takes = option->check ? option->check(value) : NULL;
    if (!option->check && !option->argument && position < 0)
        takes = "on or off";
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
    g_autofree char *choices = ct_join_bits(CHOICES[setting], has, ", ");
    return g_strdup_printf("%s cannot be \"%s\" for %s; %s%s", CLI_SETTING_NAMES[setting],
                           CHOICES[setting][g_bit_nth_lsf(asked & ~has, -1)], target->console,
                           has ? "it takes " : "drop it", choices);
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
    int asked = build->sixty_hz ? PAL_AT_60_HZ : (int)build->region;
    if (build->region_choice == CT_REGION_AT_RUN_TIME)
        asked = ALL_REGIONS;
    int has = 1 << CT_NTSC | 1 << CT_PAL | (target->takes & CT_TAKES_DENDY ? 1 << CT_DENDY : 0) |
              (target->takes & CT_TAKES_ALL_REGIONS ? 1 << ALL_REGIONS : 0) |
              (target->takes & CT_TAKES_PAL60 ? 1 << PAL_AT_60_HZ : 0);
    return lacks_choice(target, CLI_REGION, 1 << asked, has);
}

char *cli_suit_settings(cli_settings *settings, const ct_target *target) {
    ct_build_options *build = &settings->build;
    if (!settings->given[CLI_DIALECT])
        build->dialect = target->usual_dialect;
    if (!settings->given[CLI_ZERO_PAGE] && build->compat & (CT_LIKE_FAMITONE2 | CT_LIKE_FAMISTUDIO))
        build->zero_page_bytes = CT_LEAST_ZERO_PAGE;
    const char *lacking = lacking_option(settings, target);
    if (lacking)
        return g_strdup_printf("%s means nothing for %s; drop it", lacking, target->console);
    if (settings->given[CLI_SEGMENT] && build->dialect != target->usual_dialect)
        return g_strdup_printf(
            "segment is for %s; with another assembler, include each file where it belongs",
            CT_DIALECT_KEYS[target->usual_dialect]);
    char *problem = lacks_choice(target, CLI_DIALECT, 1 << build->dialect, target->dialects);
    if (!problem)
        problem = lacks_choice(target, CLI_WITH, build->extras, target->extras);
    if (!problem)
        problem = lacks_choice(target, CLI_COMPAT, build->compat, target->compat);
    return problem ? problem : lacks_region(build, target);
}
