// Writes drivers/nes/flow.s, and the songs' flows as it reads them. docs/nes/format.md specifies the bytes.
#include "consoles/nes/emit/source.h"

// Upper bounds, in bytes, on the code, and on the tables for each of these.
enum { CODE_BOUND = 250, NODE_BOUND = 7, SONG_BOUND = 7, ENTRY_BOUND = 3 };

int ct_nes_flow_bound(const ct_soundtrack *soundtrack) {
    int nodes = ct_flow_count_nodes(soundtrack), songs = (int)soundtrack->songs->len;
    int bytes =
        CODE_BOUND + nodes * NODE_BOUND + songs * SONG_BOUND + ct_count_entries(soundtrack) * ENTRY_BOUND;
    return nodes ? bytes : 0;
}

bool ct_nes_flow_fits(const ct_soundtrack *soundtrack, int parts, ct_diags *diags) {
    g_autoptr(GArray) spans = ct_list_spans(soundtrack);
    for (int number = 0; number < (int)spans->len; number++) {
        ct_span span = ct_span_at(spans, number);
        if (!span.whole && span.to - span.from > CT_MAX_PART_TICKS)
            return ct_error(diags,
                            "song \"%s\" plays for %d ticks without a choice, and the driver counts %d; "
                            "shorten that, or give the song an entry",
                            ct_soundtrack_song(soundtrack, span.track)->name, span.to - span.from,
                            CT_MAX_PART_TICKS);
    }
    return parts <= CT_MAX_SECTIONS || !ct_flow_features(soundtrack) ||
           ct_error(diags,
                    "the songs come to %d different sections, and a driver tells %d apart; use fewer "
                    "variants, layers or transpositions",
                    parts, CT_MAX_SECTIONS);
}

int ct_nes_find_part(const ct_nes_image *image, int track, int frame) {
    for (int bank = 0, part = 0; bank < (int)image->banks->len; bank++) {
        const GArray *spans = ct_nes_image_bank(image, bank)->spans;
        for (int number = 0; number < (int)spans->len; number++, part++)
            if (ct_span_at(spans, number).track == track && ct_span_at(spans, number).from == frame)
                return part;
    }
    return 0;
}

// With banks, a table has each part's ticks instead. A song without a flow never asks what comes next.
static void write_span(GString *out, const void *context, ct_span span) {
    const ct_nes_image *image = context;
    g_string_append_printf(out, "        .byte %d\n", ct_nes_find_part(image, span.track, span.from));
    if (!image->layout.song_bytes)
        g_string_append_printf(out, "        .word %d\n", span.whole ? 0 : ct_countdown(span.to - span.from));
    if (span.whole)
        g_string_append(out, "        .word 0\n");
}

static const ct_flow_syntax SYNTAX = {write_span,
                                      {[CT_FLOW_END] = "        .byte FLOW_END\n",
                                       [CT_FLOW_CHANCE] = "        .byte FLOW_CHANCE, <%d, >%d\n",
                                       [CT_FLOW_INTENSITY] = "        .byte FLOW_INTENSITY, %d\n"},
                                      .link = "        .byte >%s, <%s\n",
                                      .entry = "ct_entry_%d = %s\n"};

void ct_nes_write_flow(GString *out, const ct_nes_image *image) {
    int songs = (int)image->soundtrack->songs->len, entries = ct_count_entries(image->soundtrack);
    uint8_t entry_songs[UINT8_MAX];
    for (int track = 0; track < songs; track++)
        for (int entry = ct_first_entry(image->soundtrack, track); entry < entries; entry++)
            entry_songs[entry] = track; // until a later song takes it
    ct_asm_include(out, "nes", "flow");
    g_string_append(out, "\n.segment CT_DATA_SEGMENT\n");
    ct_write_flows(out, image->soundtrack, &SYNTAX, image);
    ct_ca65_addresses(out, "ct_songs", "ct_song_", songs);
    ct_ca65_addresses(out, "ct_entries", "ct_entry_", entries);
    ct_ca65_bytes(out, "ct_entry_songs", entry_songs, entries);
}
