// Reads and checks the Mega Drive's own options. Each has one reader, which serves for the check too.
#include "consoles/megadrive/image.h"

static const double USUAL_REPEAT_LOSS_DB = 1.5;

// Returns 0 unless the text is a number from `low` to `high`.
static double number_of(const char *text, double low, double high) {
    char *end = NULL;
    double value = text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, &end) : 0;
    return end && !*end && value >= low && value <= high ? value : 0;
}

static int rate_of(const char *text) {
    double rate = number_of(text, 4000, 48000);
    return rate == (int)rate ? (int)rate : 0;
}

static int bits_of(const char *text) {
    double bits = number_of(text, 2, 4);
    return bits == (int)bits ? (int)bits : 0;
}

// A number of bytes, or of K or M of them, as cartridges are measured.
static size_t bytes_of(const char *text) {
    static const struct {
        const char *name;
        int bytes;
    } UNITS[] = {{"", 1}, {"k", 1 << 10}, {"kb", 1 << 10}, {"m", 1 << 20}, {"mb", 1 << 20}};
    char *unit = NULL;
    double value = text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, &unit) : 0;
    for (size_t i = 0; unit && i < G_N_ELEMENTS(UNITS); i++)
        if (g_ascii_strcasecmp(unit, UNITS[i].name) == 0 && value * UNITS[i].bytes <= INT_MAX)
            return (size_t)(value * UNITS[i].bytes);
    return 0;
}

static double bpm_of(const char *text) {
    return number_of(text, 20, 400);
}

static double loss_of(const char *text) {
    return number_of(text, 0.01, 20);
}

static GPtrArray *split_list(const char *text) {
    g_auto(GStrv) words = g_strsplit_set(text, ", \t", -1);
    GPtrArray *list = g_ptr_array_new_with_free_func(g_free);
    for (char **word = words; *word; word++)
        if (**word)
            g_ptr_array_add(list, g_strdup(*word));
    return list;
}

// A list with a minus sign is decimal, and any other is hexadecimal bytes.
static bool read_deltas(const char *text, int8_t deltas[CT_NIBBLE_CODES]) {
    g_autoptr(GPtrArray) words = split_list(text);
    bool is_decimal = strchr(text, '-'), rises = false, falls = false;
    for (guint i = 0; i < words->len && words->len == CT_NIBBLE_CODES; i++) {
        const char *word = words->pdata[i];
        gint64 value = 0;
        if (!is_decimal && *word == '$')
            word++;
        else if (!is_decimal && g_ascii_strncasecmp(word, "0x", 2) == 0)
            word += 2;
        if (!g_ascii_string_to_signed(word, is_decimal ? 10 : 16, INT8_MIN, is_decimal ? INT8_MAX : UINT8_MAX,
                                      &value, NULL))
            return false;
        deltas[i] = (int8_t)(value > INT8_MAX ? value - CT_PCM_LEVELS : value);
        rises |= deltas[i] > 0;
        falls |= deltas[i] < 0;
    }
    return rises && falls;
}

// No song needs more than two, so the last two are taken.
static bool read_slots(const char *text, uint8_t slots[2]) {
    g_autoptr(GPtrArray) words = split_list(text);
    for (guint i = 0; i < words->len; i++) {
        guint64 slot = 0;
        if (!g_ascii_string_to_unsigned(words->pdata[i], 10, 1, CT_MD_SLOTS - 1, &slot, NULL))
            return false;
        slots[0] = i ? slots[1] : slot;
        slots[1] = slot;
    }
    return words->len;
}

static const char *check_rate(const char *value) {
    return rate_of(value) ? NULL
                          : "4000 to 48000 Hz for a .dpcm, and about 8000 to 28000 for the driver, such as "
                            "26634, 17756 or 13317";
}

static const char *check_bits(const char *value) {
    return bits_of(value) ? NULL : "4, 3 or 2";
}

static const char *check_bytes(const char *value) {
    return bytes_of(value) ? NULL : "a number of bytes, such as 500000, 512K or 3.5M";
}

static const char *check_bpm(const char *value) {
    return bpm_of(value) ? NULL : "20 to 400 beats a minute";
}

static const char *check_loss(const char *value) {
    return loss_of(value) ? NULL : "0.01 to 20 dB";
}

static const char *check_deltas(const char *value) {
    return read_deltas(value, (int8_t[CT_NIBBLE_CODES]){0})
               ? NULL
               : "16 deltas that go both up and down, as hexadecimal bytes (00,01,02...FF) or in decimal "
                 "(0,1,2...-1)";
}

static const char *check_slots(const char *value) {
    return read_slots(value, (uint8_t[2]){0}) ? NULL : "the mapper's slots from 1 to 7, such as 6,7";
}

const ct_option MD_OPTIONS[] = {
    {"rate", "For the Mega Drive: samples a second (default: 26634; for a .dpcm, 20500)", "HZ", check_rate},
    {"bits", "Likewise: 4, 3 or 2, for two, three or four samples a byte (default: 4)", "N", check_bits},
    {"max-bytes", "Likewise: choose each song's bits and rate so that the soundtrack fits", "N", check_bytes},
    {"verbatim", "Likewise: encode the samples as they are, at the file's rate", NULL, NULL},
    {"boost", "Likewise: roll the peaks off, for 3 dB more", NULL, NULL},
    {"deltas", "Likewise: use plain DPCM with this table, and no end mark", "LIST", check_deltas},
    {"bpm", "Likewise: store beats that repeat once", "N", check_bpm},
    {"repeat-loss", "Likewise: how much noise that may add (default: 1.5)", "DB", check_loss},
    {"slots", "Likewise: use the Sega mapper, with these slots (default: 6,7, when needed)", "LIST",
     check_slots},
    {0}};

md_settings md_settings_of(const ct_build_options *options, ct_region region) {
    const char *deltas = ct_own_option(options, "deltas"), *slots = ct_own_option(options, "slots");
    double loss = loss_of(ct_own_option(options, "repeat-loss"));
    md_settings settings = {.makes_dpcm = options->output == CT_OUTPUT_MUSIC_FILE,
                            .region = region,
                            .progress = options->progress,
                            .is_draft = options->is_draft,
                            .rate_hz = rate_of(ct_own_option(options, "rate")),
                            .bits = bits_of(ct_own_option(options, "bits")),
                            .max_bytes = bytes_of(ct_own_option(options, "max-bytes")),
                            .verbatim = ct_own_option(options, "verbatim"),
                            .boost = ct_own_option(options, "boost"),
                            .bpm = bpm_of(ct_own_option(options, "bpm")),
                            .repeat_loss_db = loss ? loss : USUAL_REPEAT_LOSS_DB,
                            .slots = {CT_MD_SLOTS - 2, CT_MD_SLOTS - 1}};
    memcpy(settings.deltas, CT_SONAR_DELTAS, sizeof settings.deltas);
    settings.has_deltas = deltas && read_deltas(deltas, settings.deltas);
    settings.has_slots = slots && read_slots(slots, settings.slots);
    return settings;
}
