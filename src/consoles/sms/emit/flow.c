// The nodes that drivers/sms/flow.s follows from part to part.
//
// node = FLOW_END | decision threshold:u16 below other | FLOW_PLAY ticks:u16 [bank] part [ends section] next
#include "consoles/sms/image.h"

typedef struct {
    ct_sms_span span;
    int bank;
} placed_span;

typedef struct {
    GString *out;
    const ct_sms_image *image;
    int track;
    GArray *parts; // of placed_span: the song's, in order
} writer;

static void list_parts(const writer *w) {
    g_array_set_size(w->parts, 0);
    for (int number = 0; number < (int)w->image->banks->len; number++) {
        const ct_sms_bank *volume = ct_sms_image_bank(w->image, number);
        for (int part = 0; part < (int)volume->spans->len; part++)
            g_array_append_vals(w->parts,
                                &(placed_span){ct_sms_bank_span(volume, part), w->image->first_bank + number},
                                ct_sms_bank_span(volume, part).track == w->track);
    }
}

// The ticks are two countdowns, so the high one is rounded up. A whole song never needs them.
static void write_play(const writer *w, placed_span part, bool ends_section) {
    int ticks = part.span.to - part.span.from;
    g_string_append_printf(w->out, "        .db FLOW_PLAY,%d,%d\n", ticks & 0xFF,
                           (ticks + UINT8_MAX) >> 8 & 0xFF);
    if (w->image->bank_bytes)
        g_string_append_printf(w->out, "        .db %d\n", part.bank);
    g_string_append_printf(w->out, "        .dw ct_part_%d_%d\n", w->track, part.span.from);
    if (ct_count_entries(w->image->soundtrack))
        g_string_append_printf(w->out, "        .db %d\n", ends_section);
}

// Whether PSGlib's calls may end the song after this part, once its loop has jumped back so many times.
static bool ends_lap(const writer *w, ct_sms_span span, int pass) {
    const ct_song *song = ct_soundtrack_song(w->image->soundtrack, w->track);
    int ticks = pass * ct_sms_lap_frames(song);
    return w->image->music.repeats && !song->flow &&
           ct_sms_next_lap_end(song, ticks + span.from) <= ticks + span.to;
}

// Leaves the last part's link to the caller.
static void write_chain(const writer *w, int from, int to, int loop_start, int pass) {
    for (guint i = 0; i < w->parts->len; i++) {
        placed_span part = g_array_index(w->parts, placed_span, i);
        if (part.span.from < from || part.span.from >= to)
            continue;
        if (part.span.from > from)
            g_string_append(w->out, "        .dw .+2\n");
        if (part.span.from == loop_start)
            g_string_append_printf(w->out, "ct_loop_%d:\n", w->track);
        write_play(w, part, part.span.to >= to);
        if (ends_lap(w, part.span, pass))
            g_string_append(w->out, "        .dw .+2\n        .db FLOW_LAP\n        .dw 1,ct_end\n");
    }
}

// A song that is one whole part loops by itself. Passes that PSGlib's calls must not count get nodes of their
// own.
static void write_plain_song(const writer *w) {
    const ct_sms_music *music = &w->image->music;
    ct_sms_span whole = ct_sms_whole_span(music, w->track);
    int loop_start = ct_sms_span_loop(music, whole);
    int last_pass = music->repeats ? ct_sms_early_passes(ct_sms_span_song(music, whole)) : 0;
    for (int pass = 0; pass <= last_pass; pass++) {
        if (pass)
            g_string_append(w->out, "        .dw .+2\n");
        write_chain(w, pass ? loop_start : 0, whole.to, pass == last_pass ? loop_start : -1, pass);
    }
    if (loop_start >= 0 && !g_array_index(w->parts, placed_span, 0).span.whole)
        g_string_append_printf(w->out, "        .dw ct_loop_%d\n", w->track);
    else
        g_string_append(w->out, "        .dw ct_end\n");
}

static void write_node(const writer *w, const ct_flow *flow, int number) {
    const ct_flow_node *node = ct_flow_node_at(flow, number);
    g_string_append_printf(w->out, "ct_node_%d_%d:\n", w->track, number);
    if (node->kind == CT_FLOW_PLAY)
        write_chain(w, ct_flow_section_at(flow, node->value)->from, ct_flow_section_at(flow, node->value)->to,
                    -1, 0);
    else if (node->kind == CT_FLOW_END)
        g_string_append(w->out, "        .db FLOW_END\n");
    else
        g_string_append_printf(w->out, "        .db %s\n        .dw %d\n",
                               node->kind == CT_FLOW_CHANCE ? "FLOW_CHANCE" : "FLOW_INTENSITY", node->value);
    for (int way = 0; way < ct_flow_ways(node); way++)
        g_string_append_printf(w->out, "        .dw ct_node_%d_%d\n", w->track, node->next[way]);
}

void ct_sms_write_flow(GString *out, const ct_sms_image *image) {
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(placed_span));
    g_autoptr(GString) entries = g_string_new("ct_entries:\n");
    for (writer w = {out, image, 0, parts}; w.track < (int)image->soundtrack->songs->len; w.track++) {
        const ct_song *song = ct_soundtrack_song(image->soundtrack, w.track);
        list_parts(&w);
        g_string_append_printf(out, "ct_song_%d:\n", w.track);
        if (!song->flow)
            write_plain_song(&w);
        for (int number = 0; song->flow && number < (int)song->flow->nodes->len; number++)
            write_node(&w, song->flow, number);
        for (int entry = 0; song->flow && entry < (int)song->flow->entries->len; entry++)
            g_string_append_printf(entries, "        .db %d\n        .dw ct_node_%d_%d\n", w.track, w.track,
                                   ct_flow_entry_at(song->flow, entry)->node);
    }
    g_string_append_printf(out, "ct_end:\n        .db FLOW_END\n%s", entries->str);
}
