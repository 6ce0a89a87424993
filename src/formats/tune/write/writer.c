// Writes a soundtrack as a score. Every voice is first read as notes (notes.c), whose envelopes are then
// chosen together (envelopes.c), and each song is cut into patterns of rows (rows.c). A pattern is one of the
// tracker's frames, a few bars of a log, or a section of a song that branches.
#include "formats/tune/write/writer.h"

#include "formats/tune/write/chip_writer.h"

enum { LOG_PATTERN_ROWS = 64, SHORTEST_LOG_PATTERN = 192, WORDS_A_LINE = 12, SAMPLE_BYTES_A_LINE = 48 };

typedef struct {
    tune_sounds sounds;
    tune_catalogue patterns;
    GString *songs;
} writer;

void ct_tune_quote(GString *out, const char *before, const char *text) {
    g_autoptr(GString) doubled = g_string_new(text);
    g_string_replace(doubled, "\"", "\"\"", 0);
    g_string_append_printf(out, "%s\"%s\"", before, doubled->str);
}

void ct_tune_write_credits(GString *out, const ct_soundtrack *soundtrack) {
    const char *credits[][2] = {{"title ", soundtrack->title},
                                {"author ", soundtrack->author},
                                {"copyright ", soundtrack->copyright}};
    for (size_t i = 0; i < G_N_ELEMENTS(credits); i++) {
        if (*credits[i][1]) {
            ct_tune_quote(out, credits[i][0], credits[i][1]);
            g_string_append_c(out, '\n');
        }
    }
}

static tune_catalogue new_catalogue(void) {
    return (tune_catalogue){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                            g_string_new(NULL)};
}

static void append_and_free(GString *out, tune_catalogue catalogue) {
    g_string_append(out, catalogue.definitions->str);
    g_string_free(catalogue.definitions, true);
    g_hash_table_unref(catalogue.names);
}

// ---- The console ----

// Returns how many of the first tracks can be written for a console. `*unfit` is then the chip that stops the
// next.
static int count_fitting(const ct_soundtrack *soundtrack, const char *console, const ct_chip **unfit) {
    for (int number = 0; number < ct_soundtrack_tracks(soundtrack); number++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, number);
        for (int i = 0; i < song->chip_count; i++) {
            *unfit = song->chips[i]->kind;
            if (!(*unfit)->score_writer || ct_find_word(console, (*unfit)->score_reader->consoles) < 0)
                return number;
        }
    }
    return ct_soundtrack_tracks(soundtrack);
}

static bool fits(const ct_soundtrack *soundtrack, const char *console) {
    const ct_chip *unfit = NULL;
    return console && count_fitting(soundtrack, console, &unfit) == ct_soundtrack_tracks(soundtrack);
}

// The soundtrack's own console, or else one that has its first chip. It fits all the tracks if any does.
static const char *choose_console(const ct_soundtrack *soundtrack) {
    const ct_chip *chip = ct_first_chip(ct_soundtrack_track(soundtrack, 0));
    const char *const *console = chip->score_reader->consoles;
    if (fits(soundtrack, soundtrack->console))
        return soundtrack->console;
    if (fits(soundtrack, *console) && chip->score_writer->usual_console)
        return chip->score_writer->usual_console(soundtrack);
    while (console[1] && !fits(soundtrack, *console))
        console++;
    return *console;
}

bool ct_can_write_tune(const ct_soundtrack *soundtrack, ct_diags *diags) {
    const ct_chip *unfit = NULL;
    int count =
        ct_soundtrack_tracks(soundtrack) ? count_fitting(soundtrack, choose_console(soundtrack), &unfit) : 0;
    if (!unfit || count == ct_soundtrack_tracks(soundtrack))
        return true;
    const ct_song *song = ct_soundtrack_track(soundtrack, count);
    ct_diags_set_file(diags, song->file);
    return ct_error(diags, "%s \"%s\" is for %s, which %s; import it in a .tune of your own instead",
                    ct_song_kind(song), song->name, unfit->name,
                    unfit->score_writer ? "cannot share a score's rows with the first track's chip"
                                        : "cannot be written as rows");
}

// ---- Reading a song as notes ----

// The last frame of a song that ends is the ending itself, unless an effect does something there.
static int frames_to_write(const ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    int frames = ct_timeline_frames(timeline);
    for (int voice = 0; song->is_effect && voice < timeline->voices; voice++)
        if (ct_timeline_cell(timeline, frames - 1, voice)->flags)
            return frames;
    return timeline->loops ? frames : frames - 1;
}

static void read_track(tune_track *track, const ct_chip *main_chip, tune_sequences *sequences) {
    const ct_song *song = track->song;
    const ct_timeline *timeline = &song->timeline;
    track->frames = frames_to_write(song);
    track->edges = g_new0(bool, ct_timeline_frames(timeline) + 1);
    track->edges[timeline->loop_start] = timeline->loops;
    for (int section = 0; song->flow && section < (int)song->flow->sections->len; section++)
        track->edges[ct_flow_section_at(song->flow, section)->from] = true;

    for (int i = 0; i < song->chip_count; i++) {
        const ct_song_chip *chip = song->chips[i];
        // The usual scale is the one that a score has unless `period` says otherwise. The chip's function
        // works on a copy of the song that has a copy of this chip.
        ct_song copy = *song;
        track->usual[i] = *chip;
        copy.chips[i] = &track->usual[i];
        if (chip->kind->score_reader->set_scale)
            chip->kind->score_reader->set_scale(&copy);
        if (chip->kind->score_writer->study)
            chip->kind->score_writer->study(track, track->facts[i]);
        // Only the first chip can have periods of its own. Another's notes are bent from its usual scale.
        const ct_song_chip *tuned =
            i == 0 && (chip->kind == main_chip || chip->kind->score_reader->comes_first) ? chip
                                                                                         : &track->usual[i];
        for (int channel = 0; channel < chip->kind->channel_count; channel++) {
            tune_column *column = &track->columns[track->column_count++];
            *column = (tune_column){track, chip->kind, channel, chip->first_voice + channel,
                                    .facts = track->facts[i]};
            for (int note = 0; note < CT_SCALE_NOTES; note++)
                column->scale[note] = ct_note_pitch(tuned, channel, note);
            column->notes = tune_find_notes(column, sequences);
        }
    }
    track->speed = tune_choose_speed(track);
}

// ---- Writing it ----

// Returns the name of the pattern with these frames' rows, which is defined if it is new.
static const char *name_pattern(writer *w, const tune_track *track, int from, int to) {
    g_autofree char *rows = tune_write_rows(track, from, to, &w->sounds);
    g_autofree char *key = g_strdup_printf("%d%s", track->speed, rows);
    char *name = g_hash_table_lookup(w->patterns.names, key);
    if (!name) {
        g_autofree char *where = ct_song_describe_frame(track->song, from);
        name = g_strdup_printf("p%u", g_hash_table_size(w->patterns.names) + 1);
        g_hash_table_insert(w->patterns.names, g_steal_pointer(&key), name);
        g_string_append_printf(w->patterns.definitions, "\npattern %s  # %s\n%s", name, where, rows);
    }
    return name;
}

// A pattern ends at an edge, with the tracker's frame, or in a log after so many rows.
static int pattern_end(const tune_track *track, int from) {
    const ct_position *at = &g_array_index(track->song->timeline.positions, ct_position, 0);
    int to = from + 1;
    int longest =
        track->song->from_tracker ? G_MAXINT : MAX(LOG_PATTERN_ROWS * track->speed, SHORTEST_LOG_PATTERN);
    while (to < track->frames && to - from < longest && !track->edges[to] &&
           at[to].order == at[to - 1].order && at[to].row >= at[to - 1].row)
        to++;
    return to;
}

static void write_plays(writer *w, const tune_track *track) {
    const ct_timeline *timeline = &track->song->timeline;
    for (int from = 0, to = 0, on_line = 0; from < track->frames; from = to) {
        bool starts_loop = timeline->loops && from == timeline->loop_start;
        on_line = starts_loop ? 0 : on_line % WORDS_A_LINE;
        to = pattern_end(track, from);
        g_string_append_printf(w->songs, "%s%s %s", starts_loop ? "\nloop:" : "", on_line ? "" : "\n  play",
                               name_pattern(w, track, from, to));
        on_line++;
    }
    g_string_append(w->songs, timeline->loops ? "\n  jump loop\n" : "\n  end\n");
}

// Each node of the flow becomes a label, n.0 and so on.
static void write_flow(writer *w, const tune_track *track) {
    const ct_flow *flow = track->song->flow;
    g_autofree const char **patterns = g_new0(const char *, flow->sections->len); // many nodes may play one
    for (int number = 0; number < (int)flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(flow, number);
        const ct_flow_section *section =
            node->kind == CT_FLOW_PLAY ? ct_flow_section_at(flow, node->value) : NULL;
        if (section && !patterns[node->value])
            patterns[node->value] = name_pattern(w, track, section->from, section->to);
        g_string_append_printf(w->songs, "\nn.%d: ", number);
        if (section)
            g_string_append_printf(w->songs, "play %s\n  jump n.%d", patterns[node->value], node->next[0]);
        else if (node->kind == CT_FLOW_END)
            g_string_append(w->songs, "end");
        else if (node->kind == CT_FLOW_CHANCE)
            g_string_append_printf(w->songs, "choose { %d: jump n.%d  %d: jump n.%d }", node->value,
                                   node->next[0], CT_CHANCES - node->value, node->next[1]);
        else
            g_string_append_printf(w->songs, "intensity { 0: jump n.%d  %d: jump n.%d }", node->next[0],
                                   node->value, node->next[1]);
    }
    for (int entry = 0; entry < (int)flow->entries->len; entry++)
        g_string_append_printf(w->songs, "\nentry %s: jump n.%d", ct_flow_entry_at(flow, entry)->name,
                               ct_flow_entry_at(flow, entry)->node);
    g_string_append_c(w->songs, '\n');
}

// Lists the first chip's notes that differ from its usual scale, but for those that it cannot play either
// way.
static void write_periods(GString *out, const tune_track *track) {
    g_assert(track->column_count > 0);
    const int32_t *scale = track->columns[0].scale, *usual = track->usual[0].scale;
    int top = track->columns[0].chip->score_reader->channels[0].top_pitch, count = 0;
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        if (scale[note] == usual[note] || MIN(scale[note], usual[note]) > top)
            continue;
        g_string_append_printf(out, "%s %s=%d", count % WORDS_A_LINE ? "" : "\n  period",
                               ct_note_name(note).text, MAX(scale[note], 1));
        count++;
    }
}

static void write_song(writer *w, const tune_track *track) {
    const ct_song *song = track->song;
    GString *out = w->songs;
    ct_tune_quote(out, song->is_effect ? "\neffect " : "\nsong ", song->name);
    if (song->is_effect && song->priority >= 0)
        g_string_append_printf(out, " priority=%d", song->priority);
    if (song->region != CT_NTSC)
        g_string_append_printf(out, "\n  region %s", CT_REGION_KEYS[song->region]);
    if (song->tick_us)
        g_string_append_printf(out, "\n  rate %.4f", ct_song_exact_hz(song));
    else if (song->rate_hz != ct_region_rate_hz(song->region))
        g_string_append_printf(out, "\n  rate %d", song->rate_hz);
    g_string_append_printf(out, "\n  speed %d", track->speed);
    for (int i = 0; i < song->chip_count; i++)
        if (song->chips[i]->kind->score_writer->write_statement)
            song->chips[i]->kind->score_writer->write_statement(out, song, track->facts[i]);
    write_periods(out, track);
    if (song->flow)
        write_flow(w, track);
    else
        write_plays(w, track);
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
    const char *console = choose_console(soundtrack);
    if (!g_str_equal(console, CT_CHIPS[0]->score_reader->consoles[0])) // the default needs no line
        g_string_append_printf(out, "console %s\n", console);
    int count = ct_soundtrack_tracks(soundtrack);
    g_autofree tune_track *tracks = g_new(tune_track, count);
    g_auto(tune_sequences) sequences = tune_sequences_new();
    for (int i = 0; i < count; i++) {
        tracks[i] = (tune_track){soundtrack, .song = ct_soundtrack_track(soundtrack, i)};
        read_track(&tracks[i], tune_main_chip(console), &sequences);
    }
    tune_choose_envelopes(&sequences, envelopes);
    writer w = {{new_catalogue(), new_catalogue()}, new_catalogue(), songs};
    for (int i = 0; i < count; i++) {
        write_song(&w, &tracks[i]);
        for (int column = 0; column < tracks[i].column_count; column++)
            g_array_unref(tracks[i].columns[column].notes);
        g_free(tracks[i].edges);
    }
    ct_tune_write_credits(out, soundtrack);
    g_string_append(out, songs->str);
    append_and_free(out, w.patterns);
    g_string_append(out, w.sounds.instruments.definitions->len ? "\n" : "");
    append_and_free(out, w.sounds.instruments);
    g_string_append(out, w.sounds.patches.definitions->len ? "\n" : "");
    append_and_free(out, w.sounds.patches);
    g_string_append(out, envelopes->len > 1 ? envelopes->str : "");
    write_samples(out, soundtrack->samples);
    return g_bytes_new(out->str, out->len);
}
