// Writes the nodes that drivers/sms/flow.s follows from part to part. A song has them if it branches, if it
// is in banks, or if they have to count its laps. A section that has been cut into parts is a chain of nodes.
//
// node = FLOW_END | decision threshold:u16 below other | FLOW_PLAY ticks:u16 [bank] part [ends section] next
#include "consoles/sms/music.h"

// The link to the node that comes straight after it.
static const char NEXT_NODE[] = "        .dw .+2\n";

// Whether PSGlib's calls may end the song after this part, once its loop has jumped back so many times.
static bool ends_lap(const ct_sms_image *image, ct_span part, int pass) {
    const ct_song *song = ct_sms_span_song(image, part);
    int ticks = pass * ct_sms_lap_frames(song);
    return image->has_psglib && !song->flow &&
           ct_sms_next_lap_end(song, ticks + part.from) <= ticks + part.to;
}

static void write_play(GString *out, const ct_sms_image *image, int bank, ct_span part, bool ends_section) {
    ct_sms_write_countdown(g_string_append(out, "        .db FLOW_PLAY,"), part.to - part.from);
    if (image->bank_bytes)
        g_string_append_printf(out, "        .db %d\n", image->first_bank + bank);
    g_string_append_printf(out, "        .dw ct_part_%d_%d\n", part.track, part.from);
    if (ct_count_entries(image->soundtrack))
        g_string_append_printf(out, "        .db %d\n", ends_section);
}

// Writes a node for each part that lies in the span, and leaves the last one's link to the caller. The part
// that starts at `loop_start` gets a label. Returns whether the song is one whole part.
static bool write_chain(GString *out, const ct_sms_image *image, ct_span span, int loop_start, int pass) {
    bool is_whole = false;
    for (int bank = 0; bank < (int)image->banks->len; bank++) {
        const GArray *parts = ct_sms_image_bank(image, bank)->spans;
        for (int number = 0; number < (int)parts->len; number++) {
            ct_span part = ct_span_at(parts, number);
            if (part.track != span.track || part.from < span.from || part.from >= span.to)
                continue;
            if (part.from > span.from)
                g_string_append(out, NEXT_NODE);
            if (part.from == loop_start)
                g_string_append_printf(out, "ct_loop_%d:\n", span.track);
            write_play(out, image, bank, part, part.to >= span.to);
            if (ends_lap(image, part, pass))
                g_string_append_printf(out, "%s        .db FLOW_LOOPS_LEFT\n        .dw 1,ct_end\n",
                                       NEXT_NODE);
            is_whole = part.whole;
        }
    }
    return is_whole;
}

// A song that is one whole part loops by itself. The passes through a loop that come before the end of the
// first lap get nodes of their own, so that PSGlib's calls do not count them.
static void write_span(GString *out, const void *context, ct_span span) {
    const ct_sms_image *image = context;
    const ct_song *song = ct_sms_span_song(image, span);
    int loop_start = ct_sms_span_loop(image, span);
    int early_passes = span.whole && image->has_psglib ? ct_sms_early_passes(song) : 0;
    for (int pass = 0; pass < early_passes; pass++) {
        write_chain(out, image, span, -1, pass);
        g_string_append(out, NEXT_NODE);
        span.from = loop_start;
    }
    bool is_one_part = write_chain(out, image, span, loop_start, early_passes);
    if (loop_start >= 0 && !is_one_part)
        g_string_append_printf(out, "        .dw ct_loop_%d\n", span.track);
    else if (span.whole)
        g_string_append(out, "        .dw ct_end\n");
}

static const ct_flow_syntax SYNTAX = {write_span,
                                      {[CT_FLOW_END] = "        .db FLOW_END\n",
                                       [CT_FLOW_CHANCE] = "        .db FLOW_CHANCE\n        .dw %d\n",
                                       [CT_FLOW_INTENSITY] = "        .db FLOW_INTENSITY\n        .dw %d\n"},
                                      .link = "        .dw %s\n",
                                      .entry = ""};

void ct_sms_write_flow(GString *out, const ct_sms_image *image) {
    ct_write_flows(out, image->soundtrack, &SYNTAX, image);
    g_string_append(out, "ct_end:\n        .db FLOW_END\nct_entries:\n");
    for (int track = 0; track < image->song_count; track++) {
        const ct_flow *flow = ct_soundtrack_song(image->soundtrack, track)->flow;
        for (int entry = 0; flow && entry < (int)flow->entries->len; entry++)
            g_string_append_printf(out, "        .db %d\n        .dw ct_node_%d_%d\n", track, track,
                                   ct_flow_entry_at(flow, entry)->node);
    }
}
