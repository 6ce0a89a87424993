// Reads one voice of a timeline as notes and cuts. A note lasts for as long as its chip allows and no hint
// marks another. Whatever changes within it becomes sequences of values, from which envelopes are made.
#include "formats/tune/write/chip_writer.h"

enum { LONGEST_NOTE = 1 << 15 };
// A note that falls silent from this level or less has faded out, and needs no cut.
enum { FADED = 2 };

// Room for one note's sequences.
typedef struct {
    int values[TUNE_ENVELOPE_SLOTS][LONGEST_NOTE];
    int plain_bends[LONGEST_NOTE]; // the whole movement of the pitch, with no arpeggio
} scratch;

// A note's frames: it starts at `from`, sounds from `first` (-1 if never) up to `heard`, and ends at `to`.
typedef struct {
    int from, first, heard, to;
} span;

const tune_setting *tune_setting_in(const tune_column *c, int slot) {
    for (const tune_setting *setting = c->chip->score_reader->settings; setting->name; setting++)
        if (setting->slot == slot && tune_has(setting->channels, c->channel))
            return setting;
    return NULL;
}

static int compare_with_frame(const void *frame, const void *note) {
    return *(const int *)frame - ((const tune_note *)note)->frame;
}

const tune_note *tune_note_at(const tune_column *c, int frame) {
    return c->notes->len
               ? bsearch(&frame, c->notes->data, c->notes->len, sizeof(tune_note), compare_with_frame)
               : NULL;
}

static int top_pitch(const tune_column *c) {
    return c->chip->score_reader->channels[c->channel].top_pitch;
}

// Goes through the notes from the smallest pitch up, until they no longer fit the channel.
static int nearest_note(const tune_column *c, int pitch) {
    int step = tune_upward(c->chip->score_reader, 1), nearest = step > 0 ? 0 : CT_SCALE_NOTES - 1,
        top = top_pitch(c);
    for (int note = nearest; note >= 0 && note < CT_SCALE_NOTES && c->scale[note] <= top; note += step)
        if (ABS(c->scale[note] - pitch) < ABS(c->scale[nearest] - pitch))
            nearest = note;
    return nearest;
}

// The note that the tracker had is kept if the sound ever comes within a 24th of its pitch, some 70 cents.
void tune_spell_note(const tune_column *c, tune_note *note, int first, int heard) {
    int hinted = note->first.note, pitch = c->scale[hinted];
    bool comes_near = false;
    for (int frame = first; frame < heard && pitch <= top_pitch(c) && !comes_near; frame++)
        comes_near = ABS(tune_cell(c, frame)->pitch - pitch) * 24 <= pitch;
    note->note = comes_near ? hinted : nearest_note(c, note->first.pitch);
    note->is_in_scale = true;
    g_strlcpy(note->sound, ct_note_name(note->note).text, sizeof note->sound);
}

void tune_spell_number(tune_note *note, int number) {
    note->note = number;
    g_snprintf(note->sound, sizeof note->sound, "%d", number);
}

static void choose_note(const tune_column *c, tune_note *note, span s) {
    if (c->chip->score_writer->choose_note) {
        c->chip->score_writer->choose_note(c, note, s.first, s.heard);
        return;
    }
    note->restarts = note->first.flags & CT_RESTART;
    if (c->chip->score_reader->set_scale && !c->chip->score_reader->channels[c->channel].is_unpitched)
        tune_spell_note(c, note, s.first, s.heard);
    else
        tune_spell_number(note, note->first.pitch);
}

// A pitch is an arpeggio to the nearest note of the scale and a bend from there, or else a bend from the
// note's number.
static void read_cell(const tune_column *c, const tune_note *note, const ct_cell *cell, int *values) {
    int base = note->note;
    if (note->is_in_scale) {
        int nearest = c->scale[note->note] == cell->pitch ? note->note : nearest_note(c, cell->pitch);
        values[TUNE_ARP] = nearest - note->note;
        base = c->scale[nearest];
    }
    values[TUNE_BEND] = tune_upward(c->chip->score_reader, cell->pitch - base);
    values[TUNE_SHAPE] = cell->level;
    values[TUNE_WAVE] = cell->unit;
    if (c->chip->score_writer->read_cell)
        c->chip->score_writer->read_cell(c, note, cell, values);
}

// A slide or a wide vibrato passes other notes, and is shorter as one bend than as an arpeggio with bends.
static void prefer_plain_bends(const tune_column *c, int note, scratch *room, int count) {
    enum { ZERO_LENGTH = sizeof " 0" - 1 }; // of an envelope that does nothing
    int *arps = room->values[TUNE_ARP], *bends = room->values[TUNE_BEND];
    for (int at = 0; at < count; at++)
        room->plain_bends[at] =
            tune_upward(c->chip->score_reader, c->scale[note + arps[at]] - c->scale[note]) + bends[at];
    int bends_length = tune_written_length(bends, count);
    if (bends_length > ZERO_LENGTH + 1 && tune_written_length(room->plain_bends, count) + ZERO_LENGTH <=
                                              tune_written_length(arps, count) + bends_length) {
        memcpy(bends, room->plain_bends, count * sizeof *bends);
        memset(arps, 0, count * sizeof *arps);
    }
}

// An idle frame has a shape of 0, and otherwise the values of the frame that sounds before it, or first.
static tune_note make_note(const tune_column *c, span s, scratch *room, tune_sequences *sequences) {
    tune_column fitted;
    if (c->chip->score_writer->fit_scale) {
        fitted = *c;
        c->chip->score_writer->fit_scale(&fitted, s.first, s.heard);
        c = &fitted;
    }
    const ct_cell *cell = tune_cell(c, s.first);
    tune_note note = {s.from, .first = *cell};
    choose_note(c, &note, s);
    for (int frame = s.from; frame < s.to; frame++) {
        bool is_idle = tune_is_idle(tune_cell(c, frame));
        int values[TUNE_ENVELOPE_SLOTS] = {0};
        cell = is_idle ? cell : tune_cell(c, frame);
        read_cell(c, &note, cell, values);
        for (int slot = 0; slot < TUNE_ENVELOPE_SLOTS; slot++)
            room->values[slot][frame - s.from] = is_idle && slot == TUNE_SHAPE ? 0 : values[slot];
    }
    if (note.is_in_scale)
        prefer_plain_bends(c, note.note, room, s.heard - s.from);
    const tune_setting *wave = tune_setting_in(c, TUNE_WAVE);
    for (int slot = 0; slot < TUNE_ENVELOPE_SLOTS; slot++) {
        int kind = slot == TUNE_WAVE && wave && !tune_is(wave->name, "duty") ? TUNE_MODE_KIND : slot;
        int end = slot == TUNE_SHAPE ? s.to : s.heard;
        note.sequences[slot] = tune_add_sequence(sequences, c, kind, room->values[slot], end - s.from);
    }
    return note;
}

// A cut is needed after a note, whose envelope might sound again, and at an edge, where any note may have
// been left on.
static void add_cut(const tune_column *c, GArray *notes, int frame) {
    if (c->track->edges[frame] || (notes->len && !g_array_index(notes, tune_note, notes->len - 1).is_cut))
        g_array_append_vals(notes, &(tune_note){frame, .is_cut = true}, 1);
}

static bool goes_on(const tune_column *c, span s, int frame) {
    const ct_cell *cell = tune_cell(c, frame);
    if (c->track->edges[frame] || frame - s.from >= LONGEST_NOTE || cell->mark >= CT_MARK_POSSIBLE)
        return false;
    if (s.first >= 0 && !tune_is_idle(cell) && cell->patch != tune_cell(c, s.first)->patch)
        return false;
    const tune_chip_writer *rules = c->chip->score_writer;
    return rules->goes_on ? rules->goes_on(c, s.first, frame) : !(cell->flags & CT_RESTART);
}

static span find_span(const tune_column *c, int from) {
    span s = {from, -1, from, from};
    do {
        if (!tune_is_idle(tune_cell(c, s.to))) {
            s.first = s.first < 0 ? s.to : s.first;
            s.heard = s.to + 1;
        }
        s.to++;
    } while (s.to < c->track->frames && goes_on(c, s, s.to));
    return s;
}

// Whether the silence at a note's end is part of its shape: no row caused it, or the note was nearly silent
// anyway.
static bool fades_out(const tune_column *c, span s) {
    int loudest = tune_loudest((ct_voice){c->chip, c->channel});
    bool is_faint =
        c->chip->voices[c->channel].level_bits && (tune_cell(c, s.heard - 1)->level & loudest) <= FADED;
    return tune_cell(c, s.heard)->mark == CT_MARK_NONE || is_faint;
}

GArray *tune_find_notes(const tune_column *c, tune_sequences *sequences) {
    GArray *notes = g_array_new(false, false, sizeof(tune_note));
    g_autofree scratch *room = g_new(scratch, 1);
    bool sounds = false;
    for (int from = 0; from < c->track->frames && !c->chip->voices[c->channel].plays_samples;) {
        span s = find_span(c, from);
        // Silence at the start belongs to the note only if the note is known to start there.
        if (s.first < 0 || (s.first > from && tune_cell(c, from)->mark != CT_MARK_NOTE)) {
            add_cut(c, notes, from);
            s.from = s.first;
        }
        from = s.to;
        if (s.first < 0)
            continue;
        if (s.heard < s.to && !fades_out(c, s))
            s.to = s.heard;
        tune_note note = make_note(c, s, room, sequences);
        g_array_append_val(notes, note);
        if (s.to < from)
            add_cut(c, notes, s.to);
        sounds = true;
    }
    return sounds ? notes : g_array_set_size(notes, 0);
}
