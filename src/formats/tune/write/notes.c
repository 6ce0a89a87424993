#include "formats/tune/write/chip.h"

// An envelope has at most LONGEST_NOTE values. One that falls silent from FADED or less has ended by itself.
enum { LONGEST_NOTE = 1 << 15, FADED = 2, FULL = 15 };

typedef struct {
    int16_t values[TX_KINDS][LONGEST_NOTE];
    int16_t plain_bends[LONGEST_NOTE]; // the whole of the pitch, with no arpeggio
} sequences;

static int nearest_note(tx_lane l, int pitch) {
    const int32_t *scale = l.of->song->chips[0]->scale;
    int nearest = CT_SCALE_NOTES - 1;
    for (int note = nearest; note >= 0 && scale[note] <= l.of->chip->top_period; note--)
        nearest = ABS(scale[note] - pitch) < ABS(scale[nearest] - pitch) ? note : nearest;
    return nearest;
}

void tx_read_period(tx_lane l, const tx_note *note, int period, tx_step *step) {
    const int32_t *scale = l.of->song->chips[0]->scale;
    int nearest = scale[note->note] == period ? note->note : nearest_note(l, period);
    step->values[TX_ARP] = nearest - note->note;
    step->values[TX_BEND] = scale[nearest] - period;
}

// The tracker's own note is kept if the sound comes near it.
void tx_choose_pitched_note(tx_lane l, tx_note *note, int first, int heard) {
    int hinted = note->first.note, period = l.of->song->chips[0]->scale[hinted];
    bool comes_near = false;
    for (int frame = first; frame < heard && period <= l.of->chip->top_period && !comes_near; frame++)
        comes_near = ABS(tx_cell(l, frame)->pitch - period) * 24 <= period;
    note->note = comes_near ? hinted : nearest_note(l, note->first.pitch);
    note->is_pitched = true;
    g_strlcpy(note->sound, ct_note_name(note->note).text, sizeof note->sound);
}

static void prefer_plain_bends(const int32_t *scale, int note, sequences *s, int count) {
    for (int at = 0; at < count; at++)
        s->plain_bends[at] =
            (int16_t)(scale[note] - scale[note + s->values[TX_ARP][at]] + s->values[TX_BEND][at]);
    int bends = tx_written_length(s->values[TX_BEND], count);
    if (bends > 3 &&
        tx_written_length(s->plain_bends, count) <= tx_written_length(s->values[TX_ARP], count) + bends - 2) {
        memcpy(s->values[TX_BEND], s->plain_bends, count * sizeof(int16_t));
        memset(s->values[TX_ARP], 0, count * sizeof(int16_t));
    }
}

// An idle frame has volume 0, and whatever else its neighbour has. The frames from `heard` on are all idle.
static tx_note make_note(tx_lane l, int from, int first, int heard, int to, sequences *s,
                         tx_library *library) {
    const tx_chip *chip = l.of->chip;
    const ct_cell *cell = tx_cell(l, first);
    tx_note note = {from, .first = *cell};
    chip->choose_note(l, &note, first, heard);
    for (int frame = from; frame < to; frame++) {
        bool idle = tx_is_idle(tx_cell(l, frame));
        tx_step step = {{0}};
        cell = idle ? cell : tx_cell(l, frame);
        chip->read_cell(l, &note, cell, &step);
        for (tx_kind kind = 0; kind < TX_KINDS; kind++)
            s->values[kind][frame - from] = (int16_t)(idle && kind == TX_SHAPE ? 0 : step.values[kind]);
    }
    if (note.is_pitched)
        prefer_plain_bends(l.of->song->chips[0]->scale, note.note, s, heard - from);
    for (tx_kind kind = 0; kind < TX_KINDS; kind++)
        note.wishes[kind] =
            tx_ask(library, kind == TX_DUTY && chip->mode_voices >> l.voice & 1 ? TX_MODE : kind,
                   s->values[kind], (kind == TX_SHAPE ? to : heard) - from);
    return note;
}

// A silent envelope may sound again, and at an edge another note may have been left on.
static void add_cut(GArray *notes, int frame, bool at_edge) {
    bool on = notes->len && g_array_index(notes, tx_note, notes->len - 1).note != TX_CUT;
    g_array_append_vals(notes, &(tx_note){frame, .note = TX_CUT}, on || at_edge);
}

// A cell marked as a note's start is one.
static bool goes_on(tx_lane l, int from, int first, int frame) {
    return !l.of->edges[frame] && frame - from < LONGEST_NOTE && tx_cell(l, frame)->mark < CT_MARK_POSSIBLE &&
           l.of->chip->goes_on(l, first, frame);
}

GArray *tx_find_notes(tx_lane l, tx_library *library) {
    const bool *edges = l.of->edges;
    int frames = l.of->frames;
    bool has_volume = !(l.of->chip->fixed_voices >> l.voice & 1);
    GArray *notes = g_array_new(false, false, sizeof(tx_note));
    g_autofree sequences *s = g_new(sequences, 1);
    bool sounds = false;
    for (int from = 0, to = 0; from < frames; from = to) {
        int first = -1, heard = from;
        for (to = from; to < frames && (to == from || goes_on(l, from, first, to)); to++) {
            first = first < 0 && !tx_is_idle(tx_cell(l, to)) ? to : first;
            heard = tx_is_idle(tx_cell(l, to)) ? heard : to + 1;
        }
        if (first < 0) {
            add_cut(notes, from, edges[from]);
            continue;
        }
        bool fades = heard < to && (!tx_cell(l, heard)->mark ||
                                    (has_volume && (tx_cell(l, heard - 1)->level & FULL) <= FADED));
        int start = tx_cell(l, from)->mark == CT_MARK_NOTE ? from : first;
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
