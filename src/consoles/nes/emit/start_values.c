// Writes the code and the tables that set the driver's variables when a part starts.
//
// Where parts follow each other, reading every lane's first note would make the join the slowest tick. So the
// compiler reads them, and the driver only copies the result. The values are gathered in a table, with a row
// for each part and a column for each variable. A column whose values are all the same becomes a constant in
// the code, and equal columns share one load.
#include "consoles/nes/emit/source.h"

// The value of ct_light_tick_run that makes the driver read the next entry of its list.
enum { LAST_OF_A_RUN = 8 };

// A variable, and its value in each part so far, as expressions for the assembler.
typedef struct {
    const char *variable;
    int offset;
    char *first;
    GString *table; // a line of source for each value
    bool varies, is_written;
} column;

typedef struct {
    const ct_nes_bank *bank;
    GArray *columns;
    guint next; // each part sets the same variables in the same order
} row;

// The column takes `value` over, and frees it.
static void set(row *r, const char *variable, int offset, char *value) {
    if (r->next == r->columns->len) {
        column new = {variable, offset, g_strdup(value), .table = g_string_new(NULL)};
        g_array_append_val(r->columns, new);
    }
    column *c = &g_array_index(r->columns, column, r->next++);
    c->varies |= !g_str_equal(value, c->first);
    g_string_append_printf(c->table, "        .byte %s\n", value);
    g_free(value);
}

static void set_number(row *r, const char *variable, int offset, int value) {
    set(r, variable, offset, g_strdup_printf("%d", value));
}

static void set_address(row *r, const char *variable, int offset, const char *label, int distance) {
    set(r, variable, offset, g_strdup_printf("<(%s + %d)", label, distance));
    set(r, variable, offset + 1, g_strdup_printf(">(%s + %d)", label, distance));
}

static void set_envelope(row *r, ct_aspect aspect, int offset, int value) {
    bool level = aspect == CT_LEVELS;
    set(r, level ? "ct_level_next" : "ct_pitch_next", offset,
        ct_nes_envelope_byte(r->bank, aspect, value, false));
    if (ct_nes_bank_has_wide_pool(r->bank, aspect))
        set(r, level ? "ct_level_next_hi" : "ct_pitch_next_hi", offset,
            ct_nes_envelope_byte(r->bank, aspect, value, true));
}

// Sets what reading the stream's first note would. Returns the offset of the last byte that that reads.
static int read_first_note(row *r, int stream, int offset) {
    ct_first_note note = ct_read_first_note(&r->bank->program, stream);
    set_number(r, "ct_duration", offset, note.values[CT_DURATION]);
    set_number(r, "ct_next_code", offset, 1 + note.code);
    if (offset < r->bank->tones * CT_NES_LANE_BYTES) {
        set_envelope(r, CT_LEVELS, offset, note.values[CT_LEVEL]);
        set_envelope(r, CT_PITCHES, offset, note.values[CT_PITCH]);
    }
    return note.item->offset;
}

static void start_lanes(row *r, int part) {
    const ct_nes_bank *bank = r->bank;
    for (int lane = 0; lane < bank->input.lanes; lane++) {
        if (bank->input.unused[lane])
            continue;
        int offset = CT_NES_LANE_BYTES * ct_nes_bank_driver_lane(bank, lane);
        int last_read = bank->program.delays[lane]
                            ? read_first_note(r, part * bank->input.lanes + lane, offset)
                            : ct_nes_bank_stream_offset(bank, part, lane) - 1;
        set_address(r, "ct_stream", offset, "ct_streams", last_read);
        set_number(r, "ct_wait", offset, 1);
        if (lane < bank->tones)
            set_number(r, "ct_pitch_wait", offset, 0); // the last part's envelope may be in another bank
        if (ct_nes_bank_stack_frames(bank))
            set_number(r, "ct_left", offset, 0);
        if (ct_lane_depth(&bank->program, &bank->input, lane))
            set_number(r, "ct_depth", offset,
                       ct_nes_bank_stack_start(bank, lane) * ct_nes_stack_stride(bank->expansion));
    }
}

static void start_light_ticks(row *r, int part, bool wide) {
    int offset = ct_nes_light_ticks_offset(r->bank, part, wide);
    if (wide)
        set_address(r, "ct_light_ticks_at", 0, "ct_light_ticks", offset - 1);
    else
        set_number(r, "ct_light_ticks_at", 0, offset);
    set_number(r, "ct_light_tick_run", 0, LAST_OF_A_RUN);
    set_number(r, "ct_light_tick_wait", 0, ct_nes_light_tick(r->bank->light_ticks->pdata[part], 0) + 1);
}

// Loads one column's value, and stores it in the variable of each column from there on that is equal.
static void write_column(GString *code, GString *data, GArray *columns, guint number) {
    const column *c = &g_array_index(columns, column, number);
    if (c->varies) {
        g_string_append_printf(code, "        lda ct_start_values_%u,y\n", number);
        g_string_append_printf(data, "ct_start_values_%u:\n%s", number, c->table->str);
    } else {
        g_string_append_printf(code, "        lda #%s\n", c->first);
    }
    for (guint i = number; i < columns->len; i++) {
        column *other = &g_array_index(columns, column, i);
        if (g_string_equal(c->table, other->table)) {
            g_string_append_printf(code, "        sta %s+%d\n", other->variable, other->offset);
            other->is_written = true;
        }
    }
}

void ct_nes_write_start_values(GString *code, GString *data, const ct_nes_image *image,
                               const ct_nes_bank *bank) {
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(column));
    for (int part = 0; part < bank->input.part_count; part++) {
        row r = {bank, columns, 0};
        if (bank->input.has_ready_notes)
            start_lanes(&r, part);
        if (image->needs.all_regions)
            start_light_ticks(&r, part, image->needs.music.wide_light_ticks);
    }
    g_string_append(code, "    .macro set_start_values\n");
    for (guint number = 0; number < columns->len; number++) {
        column *c = &g_array_index(columns, column, number);
        if (!c->is_written)
            write_column(code, data, columns, number);
        g_free(c->first);
        g_string_free(c->table, true);
    }
    g_string_append(code, "    .endmacro\n");
}
