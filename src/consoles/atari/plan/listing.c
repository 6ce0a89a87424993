// Collects features, constants and tables, and joins them with the driver's files. The conditions in those
// are resolved here and not by the assembler, so that a game's copy has only the code that it runs.
#include "consoles/atari/plan/listing.h"

#include "base/embedded.h"

enum { BYTES_A_LINE = 16 };

ct_tia_listing ct_tia_new_listing(void) {
    return (ct_tia_listing){g_string_new(" "),  g_string_new(NULL), g_string_new(NULL),
                            g_string_new(NULL), g_string_new(NULL), 0};
}

void ct_tia_listing_clear(ct_tia_listing *listing) {
    GString *texts[] = {listing->features, listing->constants, listing->update, listing->players,
                        listing->tables};
    for (size_t i = 0; listing->features && i < G_N_ELEMENTS(texts); i++)
        g_string_free(texts[i], true);
    *listing = (ct_tia_listing){0};
}

void ct_tia_listing_append(ct_tia_listing *listing, const ct_tia_listing *more) {
    g_string_append(listing->features, more->features->str);
    g_string_append(listing->constants, more->constants->str);
    g_string_append(listing->update, more->update->str);
    g_string_append(listing->players, more->players->str);
    g_string_append(listing->tables, more->tables->str);
    listing->data_bytes += more->data_bytes;
}

bool ct_tia_want(ct_tia_listing *listing, const char *feature, bool wanted) {
    if (wanted)
        g_string_append_printf(listing->features, "%s ", feature);
    return wanted;
}

bool ct_tia_has(const ct_tia_listing *listing, const char *feature) {
    g_autofree char *word = g_strconcat(" ", feature, " ", NULL);
    return strstr(listing->features->str, word);
}

void ct_tia_define(ct_tia_listing *listing, const char *name, int value) {
    g_string_append_printf(listing->constants, "%s = %d\n", name, value);
}

void ct_tia_table(ct_tia_listing *listing, const char *label, const uint8_t *entries, int first, int end) {
    g_string_append_printf(listing->tables, first ? "%s = *-%d" : "%s:", label, first);
    for (int i = first; i < end; i++)
        g_string_append_printf(listing->tables,
                               (i - first) % BYTES_A_LINE ? ",$%02X" : "\n        .byte $%02X", entries[i]);
    g_string_append_c(listing->tables, '\n');
    listing->data_bytes += end - first;
}

// A file has `.if FEATURE` or `.if !FEATURE`, `.else` and `.endif`, each on a line of its own.
void ct_tia_cut_file(GString *out, const ct_tia_listing *listing, const char *name) {
    g_autofree char *path = g_strconcat("atari/", name, NULL);
    g_auto(GStrv) lines = g_strsplit(ct_driver_text(path), "\n", -1);
    unsigned left_out = 0; // a stack, with a bit that is set for each open condition that does not hold
    for (char **line = lines; line[1]; line++) {
        const char *words = *line + strspn(*line, " ");
        if (g_str_has_prefix(words, ".if ")) {
            const char *feature = words + strlen(".if ");
            bool negated = *feature == '!';
            bool holds = negated ? !ct_tia_has(listing, feature + 1) : ct_tia_has(listing, feature);
            left_out = left_out << 1 | !holds;
        } else if (g_str_equal(words, ".else")) {
            left_out ^= 1;
        } else if (g_str_equal(words, ".endif")) {
            left_out >>= 1;
        } else if (!left_out) {
            g_string_append_printf(out, "%s\n", *line);
        }
    }
}

void ct_tia_cut_player(GString *out, const ct_tia_listing *listing) {
    ct_tia_cut_file(out, listing, "relays.s");
    if (!ct_tia_has(listing, "PLAYERS"))
        ct_tia_cut_file(out, listing, "update.s");
    ct_tia_cut_file(out, listing, "music.s");
    ct_tia_cut_file(out, listing, "sound.s");
}

// Returns the bytes of RAM. Each variable becomes an equate, so that the game can say where they all lie.
static int append_variables(GString *out, const ct_tia_listing *listing) {
    g_autoptr(GString) text = g_string_new(NULL);
    ct_tia_cut_file(text, listing, "variables.s");
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    int bytes = 0;
    for (char **line = lines; *line; line++) {
        char *size = strstr(*line, ".res ");
        if (size)
            g_string_append_printf(out, "%-15.*s = CT_RAM+%-6d %s\n", (int)strcspn(*line, ":"), *line, bytes,
                                   strchr(*line, ';'));
        else
            g_string_append_printf(out, "%s\n", *line);
        bytes += size ? g_ascii_digit_value(size[strlen(".res ")]) : 0;
    }
    return bytes;
}

int ct_tia_ram_bytes(const ct_tia_listing *listing) {
    g_autoptr(GString) unused = g_string_new(NULL);
    return append_variables(unused, listing);
}

// The effects' code comes last and their tables first, as step 0 borrows the code's last byte. Over music,
// ct_load has to be within a branch's reach of ct_sound, so play.s goes after it.
static void append_code(GString *out, const ct_tia_listing *listing) {
    bool has_music = ct_tia_has(listing, "MUSIC");
    g_string_append(out, listing->update->str);
    if (ct_tia_has(listing, "CUES"))
        ct_tia_cut_file(out, listing, "cues.s");
    if (ct_tia_has(listing, "FLOW"))
        ct_tia_cut_file(out, listing, "flow.s");
    if (has_music)
        ct_tia_cut_file(out, listing, "start.s");
    if (ct_tia_has(listing, "PLAYERS"))
        g_string_append(out, listing->players->str);
    else if (has_music)
        ct_tia_cut_player(out, listing);
    if (!ct_tia_has(listing, "EFFECTS"))
        return;
    if (has_music)
        ct_tia_cut_file(out, listing, "effects.s");
    ct_tia_cut_file(out, listing, "play.s");
    if (!has_music) {
        ct_tia_cut_file(out, listing, "update.s");
        ct_tia_cut_file(out, listing, "effects.s");
    }
}

GString *ct_tia_source(const ct_tia_listing *listing, ct_dialect dialect) {
    GString *out = g_string_new("; " CT_MARK "; the next build replaces this file.                  "
                                "SPDX-License-Identifier: MIT-0\n\n");
    if (dialect == CT_CA65)
        g_string_append(out, "        .include \"cartune.inc\"\n\n    .ifndef CT_RAM\n"
                             "        .segment \"ZEROPAGE\"\nCT_RAM: .res CT_RAM_BYTES\n    .endif\n");
    append_variables(out, listing);
    g_string_append_printf(out, "CT_AUDC = $%X\nCT_AUDF = $%X\nCT_AUDV = $%X\n%s\n", CT_TIA_AUDC, CT_TIA_AUDF,
                           CT_TIA_AUDV, listing->constants->str);
    if (dialect == CT_CA65)
        g_string_append(out, "        .segment \"CODE\"\n");
    append_code(out, listing);
    g_string_append(out, listing->tables->str);
    return out;
}
