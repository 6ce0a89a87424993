// The songs' flows, as drivers/nes/flow.s reads them.
#include "consoles/nes/emit/source.h"

enum {
    MAX_PARTS = CT_MAX_SECTIONS,
    MAX_ENTRIES = 255,
    CODE_ROOM = 250,
    NODE_ROOM = 7,
    SONG_ROOM = 7,
    ENTRY_ROOM = 3
};

int ct_nes_flow_room(const ct_soundtrack *soundtrack) {
    int nodes = ct_flow_count_nodes(soundtrack);
    return nodes ? CODE_ROOM + nodes * NODE_ROOM + (int)soundtrack->songs->len * SONG_ROOM +
                       ct_count_entries(soundtrack) * ENTRY_ROOM
                 : 0;
}

bool ct_nes_flow_fits(const ct_soundtrack *soundtrack, int parts, ct_diags *diags) {
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_song *song = ct_soundtrack_song(soundtrack, track);
        for (int number = 0; song->flow && number < (int)song->flow->sections->len; number++) {
            const ct_flow_section *section = ct_flow_section_at(song->flow, number);
            if (section->to - section->from > CT_NES_MAX_PART_TICKS)
                return ct_error(diags,
                                "song \"%s\" plays for %d ticks without a choice, and the driver counts %d; "
                                "shorten that, or give the song an entry",
                                song->name, section->to - section->from, CT_NES_MAX_PART_TICKS);
        }
    }
    if (ct_count_entries(soundtrack) > MAX_ENTRIES)
        return ct_error(
            diags, "the songs have %d entries, and a driver tells %d apart; make some of them plain labels",
            ct_count_entries(soundtrack), MAX_ENTRIES);
    return parts <= MAX_PARTS || !ct_flow_features(soundtrack) ||
           ct_error(diags,
                    "the songs come to %d different sections, and a driver tells %d apart; use fewer "
                    "variants, layers or transpositions",
                    parts, MAX_PARTS);
}

int ct_nes_find_part(const ct_nes_image *image, int track, int frame) {
    for (int bank = 0, part = 0; bank < (int)image->banks->len; bank++) {
        const GArray *spans = ct_nes_image_bank(image, bank)->spans;
        for (guint number = 0; number < spans->len; number++, part++)
            if (g_array_index(spans, ct_span, number).track == track &&
                g_array_index(spans, ct_span, number).from == frame)
                return part;
    }
    return 0;
}

static void write_play(GString *out, const ct_nes_image *image, int part, int ticks) {
    g_string_append_printf(out, "%d\n", part);
    if (!image->layout.song_bytes)
        g_string_append_printf(out, "        .word %d\n", ct_nes_countdown(ticks));
}

// docs/nes-format.md specifies the bytes.
static void write_node(GString *out, const ct_nes_image *image, int track, int number) {
    const ct_flow *flow = ct_soundtrack_song(image->soundtrack, track)->flow;
    const ct_flow_node *node = ct_flow_node_at(flow, number);
    g_string_append_printf(out, "ct_node_%d_%d:\n        .byte ", track, number);
    const ct_flow_section *section =
        node->kind == CT_FLOW_PLAY ? ct_flow_section_at(flow, node->value) : NULL;
    if (section)
        write_play(out, image, ct_nes_find_part(image, track, section->from), section->to - section->from);
    else if (node->kind == CT_FLOW_CHANCE)
        g_string_append_printf(out, "FLOW_CHANCE, <%d, >%d\n", node->value, node->value);
    else
        g_string_append_printf(out, node->kind == CT_FLOW_END ? "FLOW_END\n" : "FLOW_INTENSITY, %d\n",
                               node->value);
    for (int way = 0; way < ct_flow_ways(node); way++)
        g_string_append_printf(out, "        .byte >ct_node_%d_%d, <ct_node_%d_%d\n", track, node->next[way],
                               track, node->next[way]);
}

// A song without a flow is one part, which never asks what comes next.
void ct_nes_write_flow(GString *out, const ct_nes_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    g_autoptr(GByteArray) entry_songs = g_byte_array_new();
    for (int track = 0; track < (int)soundtrack->songs->len; track++) {
        const ct_flow *flow = ct_soundtrack_song(soundtrack, track)->flow;
        g_string_append_printf(out, "ct_song_%d:\n", track);
        if (!flow) {
            write_play(g_string_append(out, "        .byte "), image, ct_nes_find_part(image, track, 0), 0);
            g_string_append(out, "        .word 0\n");
        }
        for (int number = 0; flow && number < (int)flow->nodes->len; number++)
            write_node(out, image, track, number);
        for (int entry = 0; flow && entry < (int)flow->entries->len; entry++) {
            g_string_append_printf(out, "ct_entry_%u = ct_node_%d_%d\n", entry_songs->len, track,
                                   ct_flow_entry_at(flow, entry)->node);
            g_byte_array_append(entry_songs, &(uint8_t){track}, 1);
        }
    }
    ct_nes_write_addresses(out, "ct_songs", "ct_song_", (int)soundtrack->songs->len);
    ct_nes_write_addresses(out, "ct_entries", "ct_entry_", (int)entry_songs->len);
    ct_asm_bytes(out, "ct_entry_songs", entry_songs->data, entry_songs->len);
}
