// Reads Furnace's text export, which is Markdown. Only these lines count:
//
//   # Song Information    - name: TEXT     - author: TEXT
//   # Sound Chips         - NAME           "  - id: HEX"
//   # Subsongs            ## N: NAME       - tick rate: N    - speeds: N...    - virtual tempo: N/N    - time
//   base: N
//                         - pattern length: N     ----- ORDER HEX     HEX |NOTE INSTRUMENT VOLUME
//                         EFFECT...|...
//
// The song's comments come between the last two, and may hold anything.
#include "formats/furnace/listing.h"

enum { MOST_ORDERS = 256, MOST_ROWS = 256, MOST_SUBSONGS = 256, MOST_CHIPS = 32 };
// In a channel's cell, which follows its bar.
enum { FIRST_EFFECT_COLUMN = 10, EFFECT_COLUMNS = 5 };

static const char *after(const char *line, const char *start) {
    return g_str_has_prefix(line, start) ? line + strlen(start) : NULL;
}

static int read_number(const char *text, int base, int low, int high, const char **end) {
    gint64 number = g_ascii_strtoll(text, (char **)end, base);
    return (int)CLAMP(number, low, high);
}

// Two hexadecimal digits, or -1.
static int read_byte(const char *text) {
    if (!g_ascii_isxdigit(text[0]) || !g_ascii_isxdigit(text[1]))
        return -1;
    return g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]);
}

static bool changes_timing(int effect) {
    return effect == 0x09 || effect == 0x0B || effect == 0x0D || effect == 0x0F ||
           (effect >= 0xC0 && effect <= 0xC3) || effect == 0xF0 || effect >= 0xFD;
}

static void read_row(ct_furnace_listing *listing, ct_furnace_subsong *subsong, const char *line) {
    int row = (subsong->orders - 1) * subsong->order_rows + read_byte(line), channel = 0;
    for (const char *bar = strchr(line, '|'); bar; bar = strchr(bar + 1, '|'), channel++) {
        const char *cell = bar + 1;
        size_t length = strcspn(cell, "|");
        if (channel < CT_FURNACE_CHANNELS && g_ascii_isalpha(*cell) && !after(cell, "OFF") &&
            !after(cell, "REL"))
            listing->has_notes[channel] = true;
        for (size_t at = FIRST_EFFECT_COLUMN; at + EFFECT_COLUMNS - 1 <= length; at += EFFECT_COLUMNS) {
            int kind = read_byte(cell + at), value = read_byte(cell + at + 2);
            if (changes_timing(kind))
                g_array_append_vals(subsong->effects, &(ct_furnace_effect){row, kind, MAX(value, 0)}, 1);
        }
    }
}

static void read_speeds(ct_furnace_subsong *subsong, const char *text) {
    subsong->speed_count = 0;
    do
        subsong->speeds[subsong->speed_count++] = read_number(text, 10, 1, UINT16_MAX, &text);
    while (*text == ' ' && subsong->speed_count < CT_FURNACE_SPEEDS);
}

static void read_subsong_line(ct_furnace_listing *listing, ct_furnace_subsong *subsong, const char *line) {
    const char *value = strchr(line, ':');
    value = value ? value + 1 : "";
    if (after(line, "- tick rate:")) {
        double rate_hz = g_ascii_strtod(value, NULL);
        subsong->rate_hz = rate_hz >= 1 ? rate_hz : 1;
    } else if (after(line, "- speeds:")) {
        read_speeds(subsong, value);
    } else if (after(line, "- virtual tempo:")) {
        subsong->tempo[0] = read_number(value, 10, 1, UINT8_MAX, &value);
        subsong->tempo[1] = read_number(*value ? value + 1 : value, 10, 1, UINT8_MAX, NULL);
    } else if (after(line, "- time base:")) {
        subsong->time_base = read_number(value, 10, 0, UINT8_MAX, NULL);
    } else if (after(line, "- pattern length:") && !subsong->orders) {
        subsong->order_rows = read_number(value, 10, 1, MOST_ROWS, NULL);
    } else if (after(line, "----- ORDER") && subsong->orders < MOST_ORDERS) {
        subsong->orders++;
    } else if (subsong->orders && read_byte(line) >= 0 && read_byte(line) < subsong->order_rows) {
        read_row(listing, subsong, line);
    }
}

static void read_subsongs(ct_furnace_listing *listing, char **lines) {
    GArray *subsongs = listing->subsongs;
    for (; *lines; lines++) {
        const char *number = after(*lines, "## "), *colon = strchr(*lines, ':');
        if (number && g_ascii_isdigit(*number) && colon && subsongs->len < MOST_SUBSONGS) {
            ct_furnace_subsong added = {.rate_hz = 60,
                                        .speeds = {6},
                                        .speed_count = 1,
                                        .tempo = {1, 1},
                                        .order_rows = 1,
                                        .effects = CT_ARRAY_OF(ct_furnace_effect)};
            ct_set_text(&added.name, colon + 1);
            g_array_append_val(subsongs, added);
        } else if (subsongs->len) {
            read_subsong_line(listing, &g_array_index(subsongs, ct_furnace_subsong, subsongs->len - 1),
                              *lines);
        }
    }
}

static void read_chips(ct_furnace_listing *listing, char **lines) {
    for (; lines[0] && lines[1] && !after(*lines, "# ") && listing->chips->len < MOST_CHIPS; lines++) {
        const char *name = after(lines[0], "- "), *id = after(lines[1], "  - id:");
        if (!name || !id)
            continue;
        ct_furnace_chip chip = {.id = read_number(id, 16, 0, UINT16_MAX, NULL)};
        ct_set_text(&chip.name, name);
        g_array_append_val(listing->chips, chip);
    }
}

static void clear_chip(void *chip) {
    g_free(((ct_furnace_chip *)chip)->name);
}

static void clear_subsong(void *subsong) {
    g_free(((ct_furnace_subsong *)subsong)->name);
    g_array_unref(((ct_furnace_subsong *)subsong)->effects);
}

bool ct_furnace_read_listing(ct_furnace_listing *listing, ct_reader text) {
    *listing = (ct_furnace_listing){.chips = CT_ARRAY_OF(ct_furnace_chip),
                                    .subsongs = CT_ARRAY_OF(ct_furnace_subsong)};
    g_array_set_clear_func(listing->chips, clear_chip);
    g_array_set_clear_func(listing->subsongs, clear_subsong);
    g_autofree char *whole = g_strndup((const char *)text.bytes, text.size);
    g_auto(GStrv) lines = g_strsplit_set(whole ? whole : "", "\n", -1);
    char **subsongs = NULL;
    for (char **line = lines; *line; line++) {
        g_strchomp(*line);
        if (!listing->title && after(*line, "- name:"))
            ct_set_text(&listing->title, after(*line, "- name:"));
        else if (!listing->author && after(*line, "- author:"))
            ct_set_text(&listing->author, after(*line, "- author:"));
        else if (g_str_equal(*line, "# Subsongs"))
            subsongs = line + 1;
    }
    for (char **line = lines; *line && !listing->chips->len; line++)
        if (g_str_equal(*line, "# Sound Chips"))
            read_chips(listing, line + 1);
    if (subsongs)
        read_subsongs(listing, subsongs);
    return listing->title && listing->chips->len && listing->subsongs->len;
}

void ct_furnace_listing_clear(ct_furnace_listing *listing) {
    g_free(listing->title);
    g_free(listing->author);
    g_clear_pointer(&listing->chips, g_array_unref);
    g_clear_pointer(&listing->subsongs, g_array_unref);
}
