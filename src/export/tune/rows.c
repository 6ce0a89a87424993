#include "export/tune/rows.h"

enum { HEAD, COLUMNS = 1 + CT_NES_CHANNELS };
enum { LONGEST_SPEED = 32, MOST_PERCENT = 80, UNKNOWN = -1, LONGEST_ROW = 60000 };

// What a voice has been told in this pattern.
typedef struct {
    const char *instrument, *arp, *bend;
    int volume;
    guint next; // of its notes
} memory;

typedef struct {
    const tx_song *song;
    tx_catalogue *instruments;
    memory voices[CT_NES_TONES];
    int sample_unit, clocks;
    guint next_cue;
} writer;

static int own_clocks(const ct_song *song, int frame, ct_clock_rule rule) {
    const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0);
    return cells[CT_FRAME_COUNTER].level - ct_nes_unasked_clocks(cells, rule);
}

int tx_count_clock_rows(const ct_song *song, ct_clock_rule rule) {
    int changes = 0;
    for (int frame = 0, last = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        int clocks = ct_nes_is_shaped(&song->timeline, frame) ? own_clocks(song, frame, rule) : last;
        if (clocks < 0)
            return -1;
        changes += clocks != last;
        last = clocks;
    }
    return changes;
}

int tx_choose_speed(const tx_song *song) {
    int fitting[LONGEST_SPEED + 1] = {0}, speed = LONGEST_SPEED;
    for (int voice = 0; voice < CT_NES_TONES; voice++) {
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

static const char *name_instrument(tx_catalogue *instruments, const tx_note *note, int voice) {
    static const char *const kinds[] = {"pulse", "pulse", "bass", "drum"};
    g_autoptr(GString) settings = g_string_new(NULL);
    tx_describe_instrument(settings, note, voice);
    char *name = g_hash_table_lookup(instruments->names, settings->str);
    if (!name) {
        name = settings->len
                   ? g_strdup_printf("%s_%u", kinds[voice], g_hash_table_size(instruments->names) + 1)
                   : g_strdup("plain");
        g_hash_table_insert(instruments->names, g_strdup(settings->str), name);
        g_string_append_printf(instruments->definitions, "instrument %s%s\n", name, settings->str);
    }
    return name;
}

static void tell_envelope(GString *cell, const char *key, const char **told, const tx_wish *wish) {
    if (!g_str_equal(*told, wish->text))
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
    if (voice == CT_NOISE)
        g_string_append_printf(cell, " %d", note->note);
    else
        g_string_append_printf(cell, " %s", ct_note_name(note->note).text);
    const char *instrument = name_instrument(w->instruments, note, voice);
    if (instrument != told->instrument) {
        g_string_append_printf(cell, " @%s", instrument);
        *told = (memory){instrument, "0", "0", told->volume, told->next};
    }
    if (told->volume != note->wishes[TX_SHAPE]->volume && voice != CT_TRIANGLE)
        g_string_append_printf(cell, " vol=%d", told->volume = note->wishes[TX_SHAPE]->volume);
    tell_envelope(cell, "arp", &told->arp, note->wishes[TX_ARP]);
    tell_envelope(cell, "bend", &told->bend, note->wishes[TX_BEND]);
    g_string_append_printf(cell, "%s%s", note->ties ? " tie" : "", note->restarts ? " restart" : "");
}

static void write_sample(writer *w, GString *cell, const ct_cell *event) {
    if (event->flags & CT_RESTART) {
        int changed = w->sample_unit == UNKNOWN ? UINT8_MAX : w->sample_unit ^ event->unit;
        g_string_append_printf(cell, " sample%d", event->pitch + 1);
        if (changed & ~CT_DPCM_LOOPS)
            g_string_append_printf(cell, " rate=%d", event->unit & ~CT_DPCM_LOOPS);
        if (changed & CT_DPCM_LOOPS)
            g_string_append_printf(cell, " loop=%s", event->unit & CT_DPCM_LOOPS ? "on" : "off");
        w->sample_unit = event->unit;
    }
    if (event->flags & CT_STOP)
        g_string_append(cell, " ---");
    if (event->flags & CT_LOAD)
        g_string_append_printf(cell, " load=%d", event->level);
}

static void write_head(writer *w, GString *cell, int frame) {
    const ct_song *song = w->song->song;
    for (; w->next_cue < song->cues->len && g_array_index(song->cues, ct_cue, w->next_cue).frame <= frame;
         w->next_cue++)
        if (g_array_index(song->cues, ct_cue, w->next_cue).frame == frame)
            g_string_append_printf(cell, " cue=%d", g_array_index(song->cues, ct_cue, w->next_cue).value);
    if (w->song->has_clocks && ct_nes_is_shaped(&song->timeline, frame) &&
        own_clocks(song, frame, w->song->clock_rule) != w->clocks)
        g_string_append_printf(cell, " clocks=%d", w->clocks = own_clocks(song, frame, w->song->clock_rule));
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
            if (column == HEAD)
                write_head(w, r.cells[column], frame);
            else if (column - 1 == CT_DPCM)
                write_sample(w, r.cells[column], ct_timeline_cell(&w->song->song->timeline, frame, CT_DPCM));
            else
                write_note(w, r.cells[column], column - 1, frame);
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
    static const char *const titles[COLUMNS] = {"rows", " pulse1", " pulse2", " triangle", " noise", " dpcm"};
    writer w = {song, instruments, .sample_unit = UNKNOWN, .clocks = UNKNOWN};
    for (int voice = 0; voice < CT_NES_TONES; voice++)
        w.voices[voice].volume = UNKNOWN;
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
