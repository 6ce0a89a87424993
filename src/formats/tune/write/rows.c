#include "formats/tune/write/chip.h"

enum { HEAD, COLUMNS = 1 + TX_VOICES };
enum { LONGEST_SPEED = 32, MOST_PERCENT = 80, LONGEST_ROW = 60000 };

// What a voice has been told in this pattern.
typedef struct {
    const char *instrument, *arp, *bend;
    int volume;
    guint next; // of its notes
} memory;

typedef struct {
    const tx_song *song;
    tx_catalogue *instruments;
    memory voices[TX_VOICES];
    int told[COLUMNS][TX_TOLD];
    guint next_cue;
} writer;

int tx_choose_speed(const tx_song *song) {
    int fitting[LONGEST_SPEED + 1] = {0}, speed = LONGEST_SPEED;
    for (int voice = 0; voice < song->chip->note_voices; voice++) {
        const GArray *notes = song->notes[voice];
        for (int i = 0, last = 0; i < (int)notes->len; i++) {
            const tx_note *note = &g_array_index(notes, tx_note, i);
            for (int tried = 1; note->note != TX_CUT && note->frame && tried <= LONGEST_SPEED; tried++)
                fitting[tried] += (note->frame - last) % tried == 0;
            last = note->note == TX_CUT ? last : note->frame;
        }
    }
    while (speed > 1 && 100 * fitting[speed] <= MOST_PERCENT * fitting[1])
        speed--;
    return speed;
}

static const char *name_instrument(const tx_chip *chip, tx_catalogue *instruments, const tx_note *note,
                                   int voice) {
    g_autoptr(GString) settings = g_string_new(NULL);
    if (!g_str_equal(note->wishes[TX_SHAPE]->text, "15"))
        g_string_append_printf(settings, " shape=%s", note->wishes[TX_SHAPE]->text);
    chip->describe_instrument(settings, note, voice);
    char *name = g_hash_table_lookup(instruments->names, settings->str);
    if (!name) {
        name = settings->len ? g_strdup_printf("%s_%u", chip->instrument_names[voice],
                                               g_hash_table_size(instruments->names) + 1)
                             : g_strdup("plain");
        g_hash_table_insert(instruments->names, g_strdup(settings->str), name);
        g_string_append_printf(instruments->definitions, "instrument %s%s\n", name, settings->str);
    }
    return name;
}

static void tell_envelope(GString *cell, const char *key, const char **told, const tx_wish *wish) {
    if (g_strcmp0(*told, wish->text) != 0)
        g_string_append_printf(cell, " %s=%s", key, g_str_equal(wish->text, "0") ? "off" : wish->text);
    *told = wish->text;
}

static void write_note(writer *w, GString *cell, int voice, int frame) {
    memory *told = &w->voices[voice];
    const GArray *notes = w->song->notes[voice];
    while (told->next < notes->len && g_array_index(notes, tx_note, told->next).frame < frame)
        told->next++;
    const tx_note *note = told->next < notes->len ? &g_array_index(notes, tx_note, told->next) : NULL;
    if (!note || note->frame != frame)
        return;
    if (note->note == TX_CUT) {
        g_string_append(cell, " ---");
        return;
    }
    g_string_append_printf(cell, " %s", note->sound);
    const char *instrument = name_instrument(w->song->chip, w->instruments, note, voice);
    if (instrument != told->instrument) {
        g_string_append_printf(cell, " @%s", instrument);
        *told = (memory){instrument, "0", "0", told->volume, told->next};
    }
    if (told->volume != note->wishes[TX_SHAPE]->volume && !(w->song->chip->fixed_voices >> voice & 1))
        g_string_append_printf(cell, " vol=%d", told->volume = note->wishes[TX_SHAPE]->volume);
    tell_envelope(cell, "arp", &told->arp, note->wishes[TX_ARP]);
    tell_envelope(cell, "bend", &told->bend, note->wishes[TX_BEND]);
    g_string_append_printf(cell, "%s%s", note->ties ? " tie" : "", note->restarts ? " restart" : "");
}

static void write_head(writer *w, GString *cell, int frame) {
    const ct_song *song = w->song->song;
    for (; w->next_cue < song->cues->len && g_array_index(song->cues, ct_cue, w->next_cue).frame <= frame;
         w->next_cue++)
        if (g_array_index(song->cues, ct_cue, w->next_cue).frame == frame)
            g_string_append_printf(cell, " cue=%d", g_array_index(song->cues, ct_cue, w->next_cue).value);
}

static void write_cell(writer *w, GString *cell, int column, int frame) {
    const tx_chip *chip = w->song->chip;
    int voice = column == HEAD ? TX_HEAD : column - 1;
    if (column == HEAD)
        write_head(w, cell, frame);
    else if (voice < chip->note_voices)
        write_note(w, cell, voice, frame);
    if (voice < chip->voices && chip->write_cell)
        chip->write_cell(cell, w->song, voice, frame, w->told[column]);
}

typedef struct {
    int frame;
    GString *cells[COLUMNS];
} row;

static void clear_row(void *pointer) {
    for (int column = 0; column < COLUMNS; column++)
        g_string_free(((row *)pointer)->cells[column], true);
}

static GArray *make_rows(writer *w, int from, int to) {
    GArray *rows = g_array_new(false, false, sizeof(row));
    g_array_set_clear_func(rows, clear_row);
    for (int frame = from, last = from; frame < to; frame++) {
        row r = {.frame = frame};
        size_t length = 0;
        for (int column = 0; column < COLUMNS; length += r.cells[column++]->len) {
            r.cells[column] = g_string_new(NULL);
            write_cell(w, r.cells[column], column, frame);
        }
        if (length || frame == from || frame - last == LONGEST_ROW) {
            g_array_append_val(rows, r);
            last = frame;
        } else {
            clear_row(&r);
        }
    }
    return rows;
}

static void append_line(GString *out, const char *const *cells, const int *widths) {
    for (int column = 0; column < COLUMNS; column++)
        if (widths[column])
            g_string_append_printf(out, "%s%-*s", column ? " |" : "", widths[column], cells[column]);
    while (strchr(" |", out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

char *tx_write_rows(const tx_song *song, int from, int to, tx_catalogue *instruments) {
    const char *titles[COLUMNS] = {"rows"};
    writer w = {.song = song, .instruments = instruments};
    memset(w.told, TX_UNKNOWN, sizeof w.told);
    for (int voice = 0; voice < TX_VOICES; voice++) {
        titles[1 + voice] = voice < song->chip->voices ? song->chip->titles[voice] : "";
        w.voices[voice].volume = TX_UNKNOWN;
    }
    g_autoptr(GArray) rows = make_rows(&w, from, to);
    int widths[COLUMNS] = {0};
    for (guint i = 0; i < rows->len; i++) {
        row *r = &g_array_index(rows, row, i);
        int ticks = (i + 1 < rows->len ? r[1].frame : to) - r->frame;
        g_autofree char *duration = ticks % song->speed ? g_strdup_printf("%3dt", ticks)
                                                        : g_strdup_printf("%4d", ticks / song->speed);
        g_string_prepend(r->cells[HEAD], duration);
        for (int column = 0; column < COLUMNS; column++)
            if (r->cells[column]->len)
                widths[column] = MAX(widths[column], (int)MAX(r->cells[column]->len, strlen(titles[column])));
    }
    GString *out = g_string_new(NULL);
    append_line(out, titles, widths);
    for (guint i = 0; i < rows->len; i++) {
        const char *cells[COLUMNS];
        for (int column = 0; column < COLUMNS; column++)
            cells[column] = g_array_index(rows, row, i).cells[column]->str;
        append_line(out, cells, widths);
    }
    return g_string_free(out, false);
}
