#include "export/tune/notes.h"

#include "model/nes_voices.h"

// An envelope has at most LONGEST_NOTE values. One that falls silent from FADED or less has ended by itself.
enum { LONGEST_NOTE = 1 << 15, FADED = 2, FULL = 15, NOISE_PITCH = 0x0F };

typedef struct {
    const ct_song *song;
    int voice;
} lane;

static const ct_cell *cell_at(lane l, int frame) {
    return ct_timeline_cell(&l.song->timeline, frame, l.voice);
}

static bool is_idle(const ct_cell *cell) {
    return !(cell->flags & CT_SOUNDS) && !cell->unit;
}

// Cells of one note agree in this. It is 0 where the hardware does nothing.
static int hardware_of(const ct_cell *cell, int voice) {
    int mode = cell->level & (CT_NES_HALT | CT_NES_CONSTANT_VOLUME), envelope = 0;
    if (voice == CT_TRIANGLE && cell->flags & CT_SHAPED)
        envelope = 0x80 | cell->level;
    else if (cell->flags & CT_SHAPED && mode != (CT_NES_HALT | CT_NES_CONSTANT_VOLUME))
        envelope = 0x80 | (cell->level & (mode & CT_NES_CONSTANT_VOLUME ? mode : 0x3F));
    return envelope | cell->unit << 8;
}

static bool trills_on(lane l, int frame) {
    const ct_cell *cell = cell_at(l, frame), *last = cell_at(l, frame - 1);
    return l.voice == CT_TRIANGLE && cell->flags & last->flags & CT_RESTART && cell->length == last->length;
}

// `first` is the note's first frame that is not idle, or -1.
static bool goes_on(lane l, int first, int frame) {
    const ct_cell *cell = cell_at(l, frame), *last = cell_at(l, frame - 1);
    int hardware = hardware_of(cell, l.voice);
    if (cell->mark >= CT_MARK_POSSIBLE)
        return false;
    if (first < 0)
        return is_idle(cell) || (!hardware && !(cell->flags & CT_RESTART));
    bool trills = frame == first + 1 ? trills_on(l, frame) : trills_on(l, first + 1);
    bool restarts = cell->flags & (CT_RESTART | CT_RETUNE);
    if (hardware != hardware_of(cell_at(l, first), l.voice) || (trills ? !trills_on(l, frame) : restarts))
        return false;
    return !hardware || trills ||
           (cell->unit ? cell->pitch == last->pitch : cell->pitch >> 8 == last->pitch >> 8);
}

static int nearest_note(const uint16_t *scale, int pitch) {
    int nearest = CT_SCALE_NOTES - 1;
    for (int note = nearest; note >= 0 && scale[note] <= CT_NES_MAX_PERIOD; note--)
        nearest = ABS(scale[note] - pitch) < ABS(scale[nearest] - pitch) ? note : nearest;
    return nearest;
}

typedef struct {
    int16_t values[TX_KINDS][LONGEST_NOTE];
    int16_t plain_bends[LONGEST_NOTE]; // the whole of the pitch, with no arpeggio
} sequences;

static void read_cell(lane l, const ct_cell *cell, int note, sequences *s, int at) {
    const uint16_t *scale = l.song->scale;
    bool has_volume = l.voice != CT_TRIANGLE && (cell->level & CT_NES_CONSTANT_VOLUME || !cell->level);
    s->values[TX_SHAPE][at] = (int16_t)(has_volume ? cell->level & FULL : FULL);
    s->values[TX_DUTY][at] = (int16_t)(l.voice == CT_NOISE      ? !!(cell->pitch & CT_NES_NOISE_MODE)
                                       : l.voice == CT_TRIANGLE ? 0
                                                                : cell->level >> 6);
    if (l.voice == CT_NOISE) {
        s->values[TX_ARP][at] = (int16_t)(note - (cell->pitch & NOISE_PITCH));
        s->values[TX_BEND][at] = 0;
        return;
    }
    int nearest = scale[note] == cell->pitch ? note : nearest_note(scale, cell->pitch);
    s->values[TX_ARP][at] = (int16_t)(nearest - note);
    s->values[TX_BEND][at] = (int16_t)(scale[nearest] - cell->pitch);
    s->plain_bends[at] = (int16_t)(scale[note] - cell->pitch);
}

// The tracker's own note is kept if the sound comes near it.
static int choose_note(lane l, int first, int to) {
    const uint16_t *scale = l.song->scale;
    int hinted = cell_at(l, first)->note;
    if (l.voice == CT_NOISE)
        return cell_at(l, first)->pitch & NOISE_PITCH;
    for (int frame = first; frame < to && scale[hinted] <= CT_NES_MAX_PERIOD; frame++)
        if (ABS(cell_at(l, frame)->pitch - scale[hinted]) * 24 <= scale[hinted])
            return hinted;
    return nearest_note(scale, cell_at(l, first)->pitch);
}

// An idle frame has volume 0, and whatever else its neighbour has. The frames from `heard` on are all idle.
static tx_note make_note(lane l, int from, int first, int heard, int to, sequences *s, tx_library *library) {
    const ct_cell *cell = cell_at(l, first);
    bool by_hardware = hardware_of(cell, l.voice),
         strikes = cell->flags & (cell->unit ? CT_RETUNE : CT_RESTART);
    tx_note note = {from, choose_note(l, first, heard), .first = *cell,
                    .trills = first + 1 < heard && trills_on(l, first + 1), .ties = by_hardware && !strikes};
    note.restarts = cell->flags & CT_RESTART && (!by_hardware || note.ties);
    for (int frame = from; frame < to; frame++) {
        bool idle = is_idle(cell_at(l, frame));
        cell = idle ? cell : cell_at(l, frame);
        read_cell(l, cell, note.note, s, frame - from);
        s->values[TX_SHAPE][frame - from] = (int16_t)(idle ? 0 : s->values[TX_SHAPE][frame - from]);
    }
    int count = heard - from;
    if (l.voice != CT_NOISE &&
        tx_written_length(s->plain_bends, count) <=
            tx_written_length(s->values[TX_ARP], count) + tx_written_length(s->values[TX_BEND], count) - 2 &&
        tx_written_length(s->values[TX_BEND], count) > 3) {
        memcpy(s->values[TX_BEND], s->plain_bends, count * sizeof(int16_t));
        memset(s->values[TX_ARP], 0, count * sizeof(int16_t));
    }
    for (tx_kind kind = 0; kind < TX_KINDS; kind++)
        note.wishes[kind] = tx_ask(library, kind == TX_DUTY && l.voice == CT_NOISE ? TX_MODE : kind,
                                   s->values[kind], kind == TX_SHAPE ? to - from : count);
    return note;
}

// A silent envelope may sound again, and at an edge another note may have been left on.
static void add_cut(GArray *notes, int frame, bool at_edge) {
    bool on = notes->len && g_array_index(notes, tx_note, notes->len - 1).note != TX_CUT;
    g_array_append_vals(notes, &(tx_note){frame, .note = TX_CUT}, on || at_edge);
}

GArray *tx_find_notes(const ct_song *song, int voice, const bool *edges, int frames, tx_library *library) {
    lane l = {song, voice};
    GArray *notes = g_array_new(false, false, sizeof(tx_note));
    g_autofree sequences *s = g_new(sequences, 1);
    bool sounds = false;
    for (int from = 0, to = 0; from < frames; from = to) {
        int first = -1, heard = from;
        for (to = from;
             to < frames && (to == from || (!edges[to] && to - from < LONGEST_NOTE && goes_on(l, first, to)));
             to++) {
            first = first < 0 && !is_idle(cell_at(l, to)) ? to : first;
            heard = is_idle(cell_at(l, to)) ? heard : to + 1;
        }
        if (first < 0) {
            add_cut(notes, from, edges[from]);
            continue;
        }
        bool fades = heard < to && (!cell_at(l, heard)->mark ||
                                    (voice != CT_TRIANGLE && (cell_at(l, heard - 1)->level & FULL) <= FADED));
        int start = cell_at(l, from)->mark == CT_MARK_NOTE ? from : first;
        if (start > from)
            add_cut(notes, from, edges[from]);
        sounds = true;
        g_array_append_vals(notes,
                            (tx_note[]){make_note(l, start, first, heard, fades ? to : heard, s, library),
                                        {heard, .note = TX_CUT}},
                            1 + (heard < to && !fades));
    }
    return g_array_set_size(notes, sounds ? notes->len : 0);
}

// Some lengths have two codes, and the length alone means the first.
static void append_length(GString *out, int load) {
    int first = 0;
    while (ct_nes_length(first) != ct_nes_length(load))
        first++;
    g_string_append_printf(out, first == load ? " length=%d" : " length-code=%d",
                           first == load ? ct_nes_length(load) : load);
}

void tx_describe_instrument(GString *out, const tx_note *note, int voice) {
    const ct_cell *cell = &note->first;
    int envelope = hardware_of(cell, voice) & 0xFF;
    bool decays = envelope && voice != CT_TRIANGLE && !(cell->level & CT_NES_CONSTANT_VOLUME);
    bool counts = envelope && (voice == CT_TRIANGLE || !(cell->level & CT_NES_HALT));
    int load = cell->flags & CT_RESTART ? cell->length : CT_NES_LONGEST_LENGTH_LOAD;
    if (!g_str_equal(note->wishes[TX_SHAPE]->text, "15"))
        g_string_append_printf(out, " shape=%s", note->wishes[TX_SHAPE]->text);
    if (!g_str_equal(note->wishes[TX_DUTY]->text, "0"))
        g_string_append_printf(out, " %s=%s", voice == CT_NOISE ? "mode" : "duty",
                               note->wishes[TX_DUTY]->text);
    if (decays)
        g_string_append_printf(out, " decay=%d%s", cell->level & FULL, counts ? "" : " loop=on");
    if (envelope && voice == CT_TRIANGLE)
        g_string_append_printf(out, " linear=%d%s", cell->level, note->trills ? " trill=on" : "");
    if (counts && (load != CT_NES_LONGEST_LENGTH_LOAD || (!decays && voice != CT_TRIANGLE)))
        append_length(out, load);
    if (cell->unit)
        g_string_append_printf(out, " sweep=%s:%d:%d", cell->unit & CT_NES_SWEEP_UP ? "up" : "down",
                               cell->unit >> 4 & 7, cell->unit & 7);
}
