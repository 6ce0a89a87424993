// Lays an FM track out in the driver's data: its streams, its sections or parts, its shortcuts, its header
// and its table. docs/megadrive/format.md specifies the bytes.
#include "consoles/megadrive/fm/fm.h"

#include "consoles/megadrive/image.h"

enum { SONG_ENDS, SONG_JUMPS, SONG_DECIDES, SECTION = 0x8000 };
enum { ON_ANY_CHANNEL = 1, ON_FM3, ON_FM6 };

typedef struct {
    GByteArray *out;
    const md_fm_track *track;
    uint32_t streams; // their offset
    uint32_t *lists;  // that of each section
} writer;

static writer put_streams(GByteArray *out, const md_fm_track *track) {
    writer w = {out, track, out->len, NULL};
    g_byte_array_append(out, track->packed.bytes->data, track->packed.bytes->len);
    return w;
}

static void put_place(const writer *w, uint32_t offset) {
    md_put_distance(w->out, w->out->len - offset);
}

static void align(GByteArray *out) {
    md_put_number(out, 0, (int)out->len % 2);
}

static uint32_t put_header(const writer *w, uint32_t start) {
    const md_packed *packed = &w->track->packed;
    align(w->out);
    uint32_t header = w->out->len + 4 * packed->shortcuts->len;
    for (int i = (int)packed->shortcuts->len - 1; i >= 0; i--) {
        md_shortcut shortcut = g_array_index(packed->shortcuts, md_shortcut, i);
        md_put_number(w->out, shortcut.events, 1);
        md_put_number(w->out, header - w->streams - shortcut.place, 3);
    }
    md_put_number(w->out, start, 4);
    for (guint i = 0; i < packed->entries->len; i++)
        md_put_number(w->out, g_array_index(packed->entries, uint16_t, i), 2);
    return header;
}

static void put_section(const writer *w, int number) {
    const int *starts = w->track->packed.starts[number];
    md_section section = g_array_index(w->track->score.sections, md_section, number);
    int lanes = 0;
    for (int lane = 0; lane < MD_LANES; lane++)
        lanes |= (starts[lane] >= 0) << lane;
    w->lists[number] = w->out->len;
    md_put_number(w->out, SECTION | lanes, 2);
    md_put_distance(w->out, section.to - section.from);
    for (int lane = 0; lane < MD_LANES; lane++)
        if (starts[lane] >= 0)
            put_place(w, w->streams + starts[lane]);
}

static void put_play_node(void *context, int section, uint32_t next) {
    const writer *w = context;
    md_put_number(w->out, MD_NODE_PLAY_LAST, 2);
    md_put_number(w->out, w->lists[section], 4);
    md_put_number(w->out, next, 4);
}

uint32_t md_write_fm_song(GByteArray *out, const md_fm *fm, int song, GByteArray *entries) {
    const md_fm_track *track = fm->tracks[song];
    const ct_song *source = track->score.song;
    int sections = (int)track->score.sections->len - 1; // without the prelude
    g_autofree uint32_t *lists = g_new(uint32_t, sections + 1);
    writer w = put_streams(out, track);
    w.lists = lists;
    uint32_t first_node = 0;
    if (source->flow) {
        for (int i = 0; i < sections; i++) {
            put_section(&w, i);
            md_put_number(out, SONG_DECIDES, 1);
        }
        align(out);
        first_node = md_write_flow(out, source->flow, (md_node_writer){put_play_node, &w}, song, entries);
    }
    uint32_t start = out->len, order = 0;
    for (int i = 0; i < MD_FM_LANES - 1; i++)
        order |= track->order[i] << 4 * i;
    md_put_number(out, source->rate_hz, 1);
    md_put_number(out, order, fm->has_effects ? 3 : 0);
    md_put_number(out, first_node, fm->has_flow ? 4 : 0);
    put_section(&w, sections);
    if (source->flow) {
        md_put_number(out, SONG_DECIDES, 1);
        return put_header(&w, start);
    }
    for (int i = 0; i < sections; i++)
        put_section(&w, i);
    md_put_number(out, source->timeline.loops ? SONG_JUMPS : SONG_ENDS, 1);
    if (source->timeline.loops)
        put_place(&w, lists[sections - 1]);
    return put_header(&w, start);
}

uint32_t md_write_fm_effect(GByteArray *out, const md_fm_track *effect) {
    writer w = put_streams(out, effect);
    uint32_t start = out->len;
    for (const md_fm_part *part = effect->parts; part < effect->parts + effect->part_count; part++) {
        int own_channel = part->lane == MD_FM3_LANE ? ON_FM3 : ON_FM6;
        md_put_number(out, part->is_fixed ? own_channel : ON_ANY_CHANNEL, 1);
        put_place(&w, w.streams + effect->packed.starts[0][part->lane]);
    }
    md_put_number(out, 0, 1);
    return put_header(&w, start);
}
