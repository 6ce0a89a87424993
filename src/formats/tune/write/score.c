// A pattern is one of the tracker's frames, a few bars of a log, or a section of a song that branches.
#include "formats/tune/write/score.h"

#include "formats/tune/write/chip.h"

enum { LOG_PATTERN_ROWS = 64, SHORTEST_LOG_PATTERN = 192, PLAYS_A_LINE = 12, SAMPLE_BYTES_A_LINE = 48 };

typedef struct {
    tx_catalogue instruments, patterns;
    GString *songs;
} writer;

static tx_catalogue new_catalogue(void) {
    return (tx_catalogue){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_string_new(NULL)};
}

static void append_and_free(GString *out, tx_catalogue catalogue) {
    g_string_append(out, catalogue.definitions->str);
    g_string_free(catalogue.definitions, true);
    g_hash_table_unref(catalogue.names);
}

bool ct_can_write_tune(const ct_soundtrack *soundtrack, ct_diags *diags) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        if (ct_first_chip(song)->score_writer &&
            ct_first_chip(song) == ct_first_chip(ct_soundtrack_track(soundtrack, 0)))
            continue;
        ct_diags_set_file(diags, song->file);
        return ct_error(diags, "%s \"%s\" is for %s, which %s; import it in a .tune of your own instead",
                        ct_song_kind(song), song->name, ct_first_chip(song)->name,
                        ct_first_chip(song)->score_writer
                            ? "cannot share a score's rows with the first track's chip"
                            : "cannot be written as rows");
    }
    return true;
}

// The last frame of a song that ends is the ending itself, unless an effect does something there.
static int frames_to_write(const ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    int frames = ct_timeline_frames(timeline);
    bool acts = false;
    for (int voice = 0; song->is_effect && voice < timeline->voices; voice++)
        acts |= ct_timeline_cell(timeline, frames - 1, voice)->flags;
    return frames - (!timeline->loops && !acts);
}

static void read_song(tx_song *s, const tx_chip *chip, const ct_song *song, tx_library *library) {
    const ct_timeline *timeline = &song->timeline;
    *s =
        (tx_song){chip, song, frames_to_write(song), .edges = g_new0(bool, ct_timeline_frames(timeline) + 1)};
    s->edges[timeline->loop_start] = timeline->loops;
    for (int section = 0; song->flow && section < (int)song->flow->sections->len; section++)
        s->edges[ct_flow_section_at(song->flow, section)->from] = true;
    if (chip->prepare)
        chip->prepare(s);
    for (int voice = 0; voice < chip->note_voices; voice++)
        s->notes[voice] = tx_find_notes((tx_lane){s, voice}, library);
    s->speed = tx_choose_speed(s);
}

static const char *name_pattern(writer *w, const tx_song *s, int from, int to) {
    g_autofree char *rows = tx_write_rows(s, from, to, &w->instruments);
    g_autofree char *key = g_strdup_printf("%d%s", s->speed, rows);
    char *name = g_hash_table_lookup(w->patterns.names, key);
    if (!name) {
        g_autofree char *where = ct_song_describe_frame(s->song, from);
        name = g_strdup_printf("p%u", g_hash_table_size(w->patterns.names) + 1);
        g_hash_table_insert(w->patterns.names, g_steal_pointer(&key), name);
        g_string_append_printf(w->patterns.definitions, "\npattern %s  # %s\n%s", name, where, rows);
    }
    return name;
}

static int pattern_end(const tx_song *s, int from) {
    const ct_position *at = &g_array_index(s->song->timeline.positions, ct_position, 0);
    int to = from + 1,
        longest = s->song->from_tracker ? G_MAXINT : MAX(LOG_PATTERN_ROWS * s->speed, SHORTEST_LOG_PATTERN);
    while (to < s->frames && to - from < longest && !s->edges[to] && at[to].order == at[to - 1].order &&
           at[to].row >= at[to - 1].row)
        to++;
    return to;
}

static void write_plays(writer *w, const tx_song *s) {
    const ct_timeline *timeline = &s->song->timeline;
    for (int from = 0, to = 0, on_line = 0; from < s->frames; from = to) {
        bool starts_loop = timeline->loops && from == timeline->loop_start;
        on_line = starts_loop ? 0 : on_line % PLAYS_A_LINE;
        to = pattern_end(s, from);
        g_string_append_printf(w->songs, "%s%s %s", starts_loop ? "\nloop:" : "", on_line++ ? "" : "\n  play",
                               name_pattern(w, s, from, to));
    }
    g_string_append(w->songs, timeline->loops ? "\n  jump loop\n" : "\n  end\n");
}

static void write_flow(writer *w, const tx_song *s) {
    const ct_flow *flow = s->song->flow;
    g_autofree const char **patterns = g_new0(const char *, flow->sections->len); // many nodes may play one
    for (int number = 0; number < (int)flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(flow, number);
        const ct_flow_section *section =
            node->kind == CT_FLOW_PLAY ? ct_flow_section_at(flow, node->value) : NULL;
        bool by_chance = node->kind == CT_FLOW_CHANCE;
        if (section && !patterns[node->value])
            patterns[node->value] = name_pattern(w, s, section->from, section->to);
        g_string_append_printf(w->songs, "\nn.%d: ", number);
        if (section)
            g_string_append_printf(w->songs, "play %s\n  jump n.%d", patterns[node->value], node->next[0]);
        else if (node->kind == CT_FLOW_END)
            g_string_append(w->songs, "end");
        else
            g_string_append_printf(w->songs, "%s { %d: jump n.%d  %d: jump n.%d }",
                                   by_chance ? "choose" : "intensity", by_chance ? node->value : 0,
                                   node->next[0], by_chance ? CT_CHANCES - node->value : node->value,
                                   node->next[1]);
    }
    for (int entry = 0; entry < (int)flow->entries->len; entry++)
        g_string_append_printf(w->songs, "\nentry %s: jump n.%d", ct_flow_entry_at(flow, entry)->name,
                               ct_flow_entry_at(flow, entry)->node);
    g_string_append_c(w->songs, '\n');
}

static void write_timing(GString *out, const tx_song *s) {
    const ct_song *song = s->song;
    g_autoptr(ct_song) equal = ct_song_new(ct_first_chip(song));
    equal->region = song->region;
    equal->chips[0]->clock_hz = song->chips[0]->clock_hz;
    if (s->chip->tune)
        s->chip->tune(equal);
    if (song->region != CT_NTSC)
        g_string_append_printf(out, "\n  region %s", CT_REGION_KEYS[song->region]);
    if (song->tick_us)
        g_string_append_printf(out, "\n  rate %.4f", ct_song_exact_hz(song));
    else if (song->rate_hz != ct_region_rate_hz(song->region))
        g_string_append_printf(out, "\n  rate %d", song->rate_hz);
    g_string_append_printf(out, "\n  speed %d", s->speed);
    if (s->chip->write_timing)
        s->chip->write_timing(out, s);
    for (int note = 0, on_line = 0; s->chip->tune && note < CT_SCALE_NOTES; note++)
        if (song->chips[0]->scale[note] != equal->chips[0]->scale[note] &&
            MIN(song->chips[0]->scale[note], equal->chips[0]->scale[note]) <= s->chip->top_period)
            g_string_append_printf(out, "%s %s=%d", on_line++ % PLAYS_A_LINE ? "" : "\n  period",
                                   ct_note_name(note).text, MAX(song->chips[0]->scale[note], 1));
}

static void write_song(writer *w, tx_song *s) {
    ct_tune_quote(w->songs, s->song->is_effect ? "\neffect " : "\nsong ", s->song->name);
    if (s->song->is_effect && s->song->priority >= 0)
        g_string_append_printf(w->songs, " priority=%d", s->song->priority);
    write_timing(w->songs, s);
    (s->song->flow ? write_flow : write_plays)(w, s);
    for (int voice = 0; voice < s->chip->note_voices; voice++)
        g_array_unref(s->notes[voice]);
    g_free(s->edges);
}

static void write_samples(GString *out, const GPtrArray *samples) {
    for (guint number = 0; number < samples->len; number++) {
        size_t size = 0;
        const uint8_t *bytes = g_bytes_get_data(samples->pdata[number], &size);
        g_string_append_printf(out, "\nsample sample%u", number + 1);
        for (size_t i = 0; i < size; i++)
            g_string_append_printf(out, "%s%02X", i % SAMPLE_BYTES_A_LINE ? "" : "\n  ", bytes[i]);
        g_string_append_c(out, '\n');
    }
}

GBytes *ct_write_tune(const ct_soundtrack *soundtrack) {
    g_autoptr(GString) out = g_string_new("tune 1\n"), envelopes = g_string_new("\n"),
                       songs = g_string_new(NULL);
    g_autofree tx_song *tracks = g_new(tx_song, ct_soundtrack_tracks(soundtrack));
    const tx_chip *chip = ct_first_chip(ct_soundtrack_track(soundtrack, 0))->score_writer;
    if (chip->write_console)
        chip->write_console(out, soundtrack);
    g_auto(tx_library) library;
    tx_library_init(&library, chip->scale_volume);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        read_song(&tracks[track], chip, ct_soundtrack_track(soundtrack, track), &library);
    tx_settle(&library, envelopes);
    writer w = {new_catalogue(), new_catalogue(), songs};
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        write_song(&w, &tracks[track]);
    ct_tune_write_credits(out, soundtrack);
    g_string_append(out, songs->str);
    append_and_free(out, w.patterns);
    g_string_append(out, w.instruments.definitions->len ? "\n" : "");
    append_and_free(out, w.instruments);
    g_string_append(out, envelopes->len > 1 ? envelopes->str : "");
    write_samples(out, soundtrack->samples);
    return g_bytes_new(out->str, out->len);
}
