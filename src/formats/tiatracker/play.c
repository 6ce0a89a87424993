// Plays a TIATracker song into a timeline, as that tracker's 6502 player would. Each channel has its own
// sequence of patterns and its own jumps. So the song loops only when the state of both channels comes round
// again; and if either has no jump back, it ends when all such channels have.
#include "formats/tiatracker/song.h"

// It has no padding, so that two can be compared as bytes.
typedef struct {
    int side;          // which channel it is
    int entry, row;    // the next to be read; the entry is past the sequence once that has ended
    int kind;          // TT_NOTE, TT_DRUM, or TT_HOLD in silence
    int number, frame; // the instrument or drum, and the place in its envelope
    int value;         // a note's pitch; 32 more for the upper half of the paired waveform
    int early;         // the next row's note has been started by a drum's overlay
    int mark;          // for the next frame
} channel;

typedef struct {
    const tt_song *source;
    ct_song *song;
    ct_diags *diags;
    channel channels[CT_TIA_CHANNELS];
    ct_position position;
    bool has_warned;
} player;

static bool has_ended(const player *p, const channel *c) {
    return c->entry == (int)p->source->sequences[c->side]->len;
}

static const tt_pattern *pattern_of(const player *p, const channel *c) {
    tt_entry entry = g_array_index(p->source->sequences[c->side], tt_entry, c->entry);
    return &g_array_index(p->source->patterns, tt_pattern, entry.pattern);
}

static tt_row next_row(const player *p, const channel *c) {
    if (has_ended(p, c))
        return (tt_row){TT_HOLD, 0, 0};
    return g_array_index(p->source->rows, tt_row, pattern_of(p, c)->first_row + c->row);
}

// A note that a drum's overlay starts begins at its sustain.
static void start_note(const player *p, channel *c, tt_row row, bool in_sustain) {
    const tt_envelope *instrument = &p->source->instruments[row.number];
    *c = (channel){c->side,
                   c->entry,
                   c->row,
                   TT_NOTE,
                   row.number,
                   .value = row.value,
                   .early = in_sustain,
                   .mark = CT_MARK_NOTE};
    if (in_sustain)
        c->frame = instrument->sustain;
}

static void fall_silent(channel *c) {
    *c = (channel){c->side, c->entry, c->row, .kind = TT_HOLD};
}

// The editor stops at such a row, and its player reads outside its tables.
static void warn_of_row(player *p, const channel *c, const char *problem) {
    if (!p->has_warned)
        ct_warn_at(
            p->diags, ct_place_of(p->song, ct_timeline_frames(&p->song->timeline)), "row",
            "song \"%s\", channel %d, entry %d, row %d: TIATracker does not define %s, as at any later such "
            "row",
            p->song->name, c->side, c->entry, c->row + 1, problem);
    p->has_warned = true;
}

// As in the editor, a slide crosses between the halves of the paired waveform, and wraps round past the last
// pitch.
static void slide(player *p, channel *c, int step) {
    c->value += step;
    if (c->value < 0) {
        warn_of_row(p, c, "a slide below pitch 0; the pitch wraps round");
        c->value += CT_TIA_PITCHES;
    } else if (c->value >= 2 * CT_TIA_PITCHES) {
        c->value -= CT_TIA_PITCHES;
    }
}

static void obey(player *p, channel *c, tt_row row) {
    if (row.kind == TT_NOTE && !c->early) {
        start_note(p, c, row, false);
    } else if (row.kind == TT_DRUM) {
        *c = (channel){c->side, c->entry, c->row, TT_DRUM, row.number, .mark = CT_MARK_NOTE};
    } else if (row.kind == TT_PAUSE && c->kind == TT_NOTE) {
        c->frame = p->source->instruments[c->number].release;
        c->mark = CT_MARK_CHANGE;
    } else if (row.kind == TT_PAUSE && c->kind == TT_DRUM) {
        warn_of_row(p, c, "a pause after percussion; the drum is cut");
        fall_silent(c);
        c->mark = CT_MARK_CHANGE;
    } else if (row.kind == TT_SLIDE && c->kind == TT_NOTE) {
        slide(p, c, row.value);
        c->mark = CT_MARK_CHANGE;
    }
    c->early = false;
}

static int entry_after(const player *p, const channel *c, int entry) {
    int jump = g_array_index(p->source->sequences[c->side], tt_entry, entry).jump;
    return jump == TT_NO_JUMP ? entry + 1 : jump;
}

static void read_row(player *p, channel *c) {
    if (has_ended(p, c)) {
        fall_silent(c);
        return;
    }
    obey(p, c, next_row(p, c));
    if (++c->row < pattern_of(p, c)->rows)
        return;
    c->entry = entry_after(p, c, c->entry);
    c->row = 0;
}

// In the player's tables a frame that is all zeros ends an envelope, wherever it stands.
static ct_cell step_note(const player *p, channel *c) {
    const tt_envelope *instrument = &p->source->instruments[c->number];
    int frame = c->frame;
    if (frame == instrument->frames ||
        (instrument->pitches[frame] == TT_LOWEST_OFFSET && !instrument->volumes[frame]))
        return (ct_cell){0};
    c->frame = frame + 1 == instrument->release ? instrument->sustain : frame + 1;
    int tone = *instrument->tones;
    if (tone == TT_PAIRED_TONES)
        tone = c->value < CT_TIA_PITCHES ? CT_TIA_SQUARE : CT_TIA_LEAD;
    return ct_tia_cell(tone, c->value + instrument->pitches[frame], instrument->volumes[frame]);
}

static ct_cell step_drum(player *p, channel *c) {
    const tt_envelope *drum = &p->source->drums[c->number];
    int frame = c->frame;
    if (frame == drum->frames || (!drum->tones[frame] && !drum->volumes[frame]))
        return (ct_cell){0};
    if (++c->frame == drum->frames && drum->overlay && next_row(p, c).kind == TT_NOTE)
        start_note(p, c, next_row(p, c), true);
    return ct_tia_cell(drum->tones[frame], drum->pitches[frame], drum->volumes[frame]);
}

static void play_frame(player *p) {
    ct_cell cells[CT_TIA_CHANNELS] = {{0}};
    for (channel *c = p->channels; c < p->channels + CT_TIA_CHANNELS; c++) {
        int mark = c->mark;
        c->mark = CT_MARK_NONE;
        if (c->kind != TT_HOLD)
            cells[c->side] = c->kind == TT_NOTE ? step_note(p, c) : step_drum(p, c);
        cells[c->side].mark = mark;
    }
    ct_timeline_append(&p->song->timeline, cells, p->position);
}

// The first channel sets the pace, for as long as it lasts.
static void play_row(player *p) {
    const channel *c = &p->channels[has_ended(p, p->channels) ? 1 : 0];
    p->position = (ct_position){.order = c->entry, .row = c->row};
    int speed = pattern_of(p, c)->speeds[c->row % 2];
    for (int side = 0; side < CT_TIA_CHANNELS; side++)
        read_row(p, &p->channels[side]);
    for (int frame = 0; frame < speed; frame++)
        play_frame(p);
}

// Whether the channel's sequence comes to an end.
static bool will_end(const player *p, const channel *c) {
    int entries = (int)p->source->sequences[c->side]->len, entry = c->entry;
    for (int steps = 0; steps <= entries && entry < entries; steps++)
        entry = entry_after(p, c, entry);
    return entry == entries;
}

static bool play(player *p) {
    ct_timeline *timeline = &p->song->timeline;
    const channel *left = &p->channels[0], *right = &p->channels[1];
    bool ends[] = {will_end(p, left), will_end(p, right)};
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    bool both_loop = !ends[0] && !ends[1];
    while (both_loop || ends[0] != has_ended(p, left) || ends[1] != has_ended(p, right)) {
        g_autoptr(GBytes) state = g_bytes_new(p->channels, sizeof p->channels);
        void *frame = NULL;
        if (g_hash_table_lookup_extended(seen, state, NULL, &frame)) {
            timeline->loops = true;
            timeline->loop_start = GPOINTER_TO_INT(frame);
            return true;
        }
        if (ct_timeline_frames(timeline) > CT_MAX_SONG_SECONDS * p->song->rate_hz)
            return ct_error(p->diags,
                            "the song neither ends nor repeats within %d minutes; give the channels' loops "
                            "lengths that meet sooner",
                            CT_MAX_SONG_SECONDS / 60);
        g_hash_table_insert(seen, g_steal_pointer(&state), GINT_TO_POINTER(ct_timeline_frames(timeline)));
        play_row(p);
    }
    ct_timeline_append(timeline, (ct_cell[CT_TIA_CHANNELS]){{0}}, p->position);
    return true;
}

bool tt_play(const ct_input *input, const tt_song *source) {
    if (!ct_import_has_track(input->options, 1, input->diags))
        return false;
    g_autofree char *title = *source->title ? g_strdup(source->title) : ct_import_title_of(input->file);
    ct_song *song = ct_input_add_track(input, &ct_tia_chip, input->options->as_effects, title, 1);
    if (!song)
        return false;
    song->engine = "TIATracker";
    song->from_tracker = true;
    song->region = source->region;
    song->rate_hz = ct_region_rate_hz(source->region);
    ct_soundtrack_adopt(input->soundtrack, song->region, song->rate_hz,
                        (ct_credits){source->title, source->author, NULL});
    player p = {source, song, input->diags,
                .channels = {{0, .entry = source->starts[0]}, {1, .entry = source->starts[1]}}};
    return play(&p);
}
