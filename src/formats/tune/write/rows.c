// Writes some frames of a song as a pattern's rows. Each frame in which any cell has something to say starts
// a row, and a cell gives only the settings that differ from what its voice was last told in this pattern.
#include "formats/tune/write/chip_writer.h"

enum { LONGEST_SPEED = 32, MOST_PERCENT = 80, LONGEST_ROW = 60000 };

// What a voice has been told in this pattern.
typedef struct {
    const char *instrument, *arp, *bend;
    int volume;
    int own; // the chip's
} told;

// A table of texts. Each line has the row's head, and then a cell for each column.
typedef struct {
    const tune_track *track;
    tune_sounds *sounds;
    GPtrArray *cells; // of GString, line by line; the first line has the titles
    int line_cells;
    told voices[CT_MAX_VOICES];
    int row_setting; // as it was last told
    guint next_cue;
} table;

int tune_choose_speed(const tune_track *track) {
    int fitting[LONGEST_SPEED + 1] = {0}; // by speed: the gaps between notes that are whole rows
    for (int column = 0; column < track->column_count; column++) {
        const GArray *notes = track->columns[column].notes;
        for (int i = 0, last = 0; i < (int)notes->len; i++) {
            const tune_note *note = &g_array_index(notes, tune_note, i);
            if (note->is_cut || note->frame == 0)
                continue;
            for (int speed = 1; speed <= LONGEST_SPEED; speed++)
                if ((note->frame - last) % speed == 0)
                    fitting[speed]++;
            last = note->frame;
        }
    }
    int speed = LONGEST_SPEED;
    while (speed > 1 && 100 * fitting[speed] <= MOST_PERCENT * fitting[1])
        speed--;
    return speed;
}

// Appends the column's setting for one of the slots that take envelopes, unless the note has its default.
static void describe_slot(GString *out, const tune_column *c, const tune_note *note, int slot) {
    const tune_setting *setting = tune_setting_in(c, slot);
    const tune_sequence *own = note->sequences[slot];
    if (setting && !(own->is_constant && own->values[0] == c->chip->score_reader->defaults[slot]))
        g_string_append_printf(out, " %s=%s", setting->name,
                               own->is_constant && setting->words ? setting->words[own->values[0]]
                                                                  : own->text);
}

static void describe_instrument(GString *out, const tune_column *c, const tune_note *note,
                                tune_catalogue *patches) {
    const tune_sequence *shape = note->sequences[TUNE_SHAPE];
    const tune_setting *patch = tune_setting_in(c, TUNE_PATCH);
    if (!shape->is_constant)
        g_string_append_printf(out, " shape=%s", shape->text);
    describe_slot(out, c, note, TUNE_WAVE);
    describe_slot(out, c, note, TUNE_OWN_ENVELOPE);
    if (patch && note->first.patch)
        tune_describe_patch(out, patch, c->track->soundtrack->patches->pdata[note->first.patch], patches);
    if (c->chip->score_writer->describe_instrument)
        c->chip->score_writer->describe_instrument(out, note, c->channel);
}

// Returns the name of the note's instrument, which is defined if it is new.
static const char *name_instrument(tune_sounds *sounds, const tune_column *c, const tune_note *note) {
    tune_catalogue *instruments = &sounds->instruments;
    g_autoptr(GString) settings = g_string_new(NULL);
    describe_instrument(settings, c, note, &sounds->patches);
    char *name = g_hash_table_lookup(instruments->names, settings->str);
    if (name)
        return name;
    const char *stem = c->chip->score_writer->instrument_names[c->channel];
    stem = stem ? stem : c->chip->score_reader->channels[c->channel].name;
    guint number = g_hash_table_size(instruments->names) + 1;
    name = settings->len ? g_strdup_printf("%s_%u", stem, number) : g_strdup("plain");
    g_hash_table_insert(instruments->names, g_strdup(settings->str), name);
    g_string_append_printf(instruments->definitions, "instrument %s%s\n", name, settings->str);
    return name;
}

static void tell_envelope(GString *cell, const char *key, const char **last, const tune_sequence *sequence) {
    if (g_strcmp0(*last, sequence->text) != 0)
        g_string_append_printf(cell, " %s=%s", key,
                               g_str_equal(sequence->text, "0") ? "off" : sequence->text);
    *last = sequence->text;
}

// Writes the note or the cut that the column has in this frame, if it has one.
static void write_note(table *t, GString *cell, const tune_column *c, told *voice, int frame) {
    const tune_note *note = tune_note_at(c, frame);
    if (!note)
        return;
    g_string_append_printf(cell, " %s", note->is_cut ? "---" : note->sound);
    if (note->is_cut)
        return;
    const char *instrument = name_instrument(t->sounds, c, note);
    if (instrument != voice->instrument) {
        g_string_append_printf(cell, " @%s", instrument);
        voice->instrument = instrument;
        voice->arp = voice->bend = "0"; // an instrument resets them
    }
    int volume = note->sequences[TUNE_SHAPE]->volume;
    if (volume != voice->volume && c->chip->voices[c->channel].level_bits)
        g_string_append_printf(cell, " vol=%d", volume);
    voice->volume = volume;
    tell_envelope(cell, "arp", &voice->arp, note->sequences[TUNE_ARP]);
    tell_envelope(cell, "bend", &voice->bend, note->sequences[TUNE_BEND]);
    g_string_append_printf(cell, "%s%s", note->ties ? " tie" : "", note->restarts ? " restart" : "");
}

static GString *add_cell(const table *t, const char *text) {
    GString *cell = g_string_new(text);
    g_ptr_array_add(t->cells, cell);
    return cell;
}

static void free_cell(void *cell) {
    g_string_free(cell, true);
}

// Adds a line for a frame, without its duration. Returns whether it has any text.
static bool add_line(table *t, int frame) {
    const tune_column *columns = t->track->columns;
    const GArray *cues = t->track->song->cues;
    GString *head = add_cell(t, "");
    for (; t->next_cue < cues->len && g_array_index(cues, ct_cue, t->next_cue).frame <= frame; t->next_cue++)
        if (g_array_index(cues, ct_cue, t->next_cue).frame == frame)
            g_string_append_printf(head, " cue=%d", g_array_index(cues, ct_cue, t->next_cue).value);
    if (columns[0].chip->score_writer->write_row_setting)
        columns[0].chip->score_writer->write_row_setting(head, &columns[0], frame, &t->row_setting);
    bool has_text = head->len > 0;
    for (int i = 0; i < t->track->column_count; i++) {
        GString *cell = add_cell(t, "");
        write_note(t, cell, &columns[i], &t->voices[i], frame);
        if (columns[i].chip->score_writer->write_cell)
            columns[i].chip->score_writer->write_cell(cell, &columns[i], frame, &t->voices[i].own);
        has_text |= cell->len > 0;
    }
    return has_text;
}

// Lines the columns up, and leaves out those that are empty below their titles.
static char *format_table(const table *t) {
    GString **cells = (GString **)t->cells->pdata;
    int widths[1 + CT_MAX_VOICES] = {0}, count = (int)t->cells->len;
    for (int i = t->line_cells; i < count; i++) {
        int column = i % t->line_cells;
        if (cells[i]->len)
            widths[column] = MAX(widths[column], (int)MAX(cells[i]->len, cells[column]->len));
    }
    GString *out = g_string_new(NULL);
    for (int line = 0; line < count; line += t->line_cells) {
        for (int column = 0; column < t->line_cells; column++)
            if (widths[column])
                g_string_append_printf(out, "%s%-*s", column ? " |" : "", widths[column],
                                       cells[line + column]->str);
        while (strchr(" |", out->str[out->len - 1]))
            g_string_truncate(out, out->len - 1);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, false);
}

char *tune_write_rows(const tune_track *track, int from, int to, tune_sounds *sounds) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(free_cell);
    table t = {track, sounds, cells, 1 + track->column_count, .row_setting = TUNE_NONE};
    add_cell(&t, "rows");
    for (int i = 0; i < track->column_count; i++) {
        const tune_column *c = &track->columns[i];
        g_string_append(add_cell(&t, " "), c->chip->score_reader->channels[c->channel].name);
        t.voices[i].volume = t.voices[i].own = TUNE_NONE;
    }
    add_line(&t, from);
    for (int frame = from + 1, row_start = from; frame <= to; frame++) {
        int kept = (int)cells->len;
        if (frame == to || add_line(&t, frame) || frame - row_start == LONGEST_ROW) {
            int ticks = frame - row_start;
            g_autofree char *duration = ticks % track->speed ? g_strdup_printf("%3dt", ticks)
                                                             : g_strdup_printf("%4d", ticks / track->speed);
            g_string_prepend(cells->pdata[kept - t.line_cells], duration);
            row_start = frame;
        } else {
            g_ptr_array_set_size(cells, kept);
        }
    }
    return format_table(&t);
}
