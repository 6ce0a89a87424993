// What a part's start puts into the driver's variables, as code and tables for one player.
// Where parts follow each other, reading every lane's first note would make the join the slowest tick. So the
// compiler reads them, and the driver only copies the result. A value that all the parts share needs no
// table, and variables with the same values share one load.
#include "consoles/nes/emit/source.h"

#include "consoles/nes/plan/rooms.h"
#include "pack/pairs.h"

// In ct_room_run, so that the next entry of the list is read.
enum { LAST_OF_A_RUN = 8 };

// A variable, and its value in each part so far, as expressions for the assembler.
typedef struct {
    char *variable;
    GPtrArray *values;
} column;

typedef struct {
    const ct_nes_bank *volume;
    GArray *columns;
    guint next; // each part sets the same variables in the same order
} sheet;

static void clear_column(void *pointer) {
    g_free(((column *)pointer)->variable);
    g_ptr_array_unref(((column *)pointer)->values);
}

// Takes `value`.
static void set(sheet *s, const char *variable, int offset, char *value) {
    if (s->next == s->columns->len) {
        column new = {g_strdup_printf("%s+%d", variable, offset), g_ptr_array_new_with_free_func(g_free)};
        g_array_append_val(s->columns, new);
    }
    g_ptr_array_add(g_array_index(s->columns, column, s->next++).values, value);
}

static void set_number(sheet *s, const char *variable, int offset, int value) {
    set(s, variable, offset, g_strdup_printf("%d", value));
}

static void set_address(sheet *s, const char *variable, int offset, const char *label, int distance) {
    set(s, variable, offset, g_strdup_printf("<(%s + %d)", label, distance));
    set(s, variable, offset + 1, g_strdup_printf(">(%s + %d)", label, distance));
}

static void set_envelope(sheet *s, ct_aspect aspect, int offset, int value) {
    bool level = aspect == CT_LEVELS;
    set(s, level ? "ct_level_next" : "ct_pitch_next", offset,
        ct_nes_envelope_byte(s->volume, aspect, value, false));
    if (ct_nes_bank_has_wide_pool(s->volume, aspect))
        set(s, level ? "ct_level_next_hi" : "ct_pitch_next_hi", offset,
            ct_nes_envelope_byte(s->volume, aspect, value, true));
}

// Sets what reading the stream's first note would. Returns the offset of the last byte that that reads.
static int read_first_note(sheet *s, int stream, int offset) {
    const ct_program *program = &s->volume->program;
    const ct_token *token =
        (const ct_token *)g_array_index(program->notes.streams, ct_stream, stream).tokens->data;
    int values[CT_TOKEN_KINDS] = {0};
    for (; ct_token_kind_of(*token) >= CT_DURATION; token++)
        values[ct_token_kind_of(*token)] = ct_token_value(*token);
    const ct_item *item =
        ct_phrases_item(&program->phrases, g_array_index(program->phrases.starts, int, stream));
    while (ct_token_kind_of(item->token) >= CT_DURATION)
        item++;
    set_number(s, "ct_duration", offset, values[CT_DURATION]);
    set_number(s, "ct_next_code", offset, 1 + ct_alphabet_code(&program->alphabet, item->token));
    if (offset < CT_APU_TONES * CT_NES_LANE_BYTES) {
        set_envelope(s, CT_LEVELS, offset, values[CT_LEVEL]);
        set_envelope(s, CT_PITCHES, offset, values[CT_PITCH]);
    }
    return item->offset;
}

static void start_lanes(sheet *s, int part) {
    const ct_nes_bank *volume = s->volume;
    for (int lane = 0, stack = 0; lane < volume->input.lanes;
         stack += ct_nes_bank_lane_depth(volume, lane++)) {
        if (volume->input.unused[lane])
            continue;
        int offset = ct_nes_bank_lane_offset(volume, lane);
        int last_read = volume->program.delays[lane]
                            ? read_first_note(s, part * volume->input.lanes + lane, offset)
                            : ct_nes_bank_stream_offset(volume, part, lane) - 1;
        set_address(s, "ct_stream", offset, "ct_streams", last_read);
        set_number(s, "ct_wait", offset, 1);
        if (lane < CT_APU_TONES)
            set_number(s, "ct_pitch_wait", offset, 0); // the last part's envelope may be in another bank
        if (ct_nes_bank_stack_frames(volume))
            set_number(s, "ct_left", offset, 0);
        if (ct_nes_bank_lane_depth(volume, lane))
            set_number(s, "ct_depth", offset, stack);
    }
}

static void start_rooms(sheet *s, int part, bool wide) {
    int offset = ct_nes_rooms_offset(s->volume, part, wide);
    if (wide)
        set_address(s, "ct_rooms_at", 0, "ct_rooms", offset - 1);
    else
        set_number(s, "ct_rooms_at", 0, offset);
    set_number(s, "ct_room_run", 0, LAST_OF_A_RUN);
    set_number(s, "ct_room_wait", 0, ct_nes_first_room_wait(s->volume, part));
}

static bool have_same_values(const column *a, const column *b) {
    for (guint part = 0; part < a->values->len; part++)
        if (!g_str_equal(a->values->pdata[part], b->values->pdata[part]))
            return false;
    return true;
}

static void write_load(GString *code, GString *data, const GPtrArray *values, guint number) {
    bool varies = false;
    for (guint part = 1; part < values->len; part++)
        varies |= !g_str_equal(values->pdata[part], values->pdata[0]);
    if (!varies) {
        g_string_append_printf(code, "        lda #%s\n", (const char *)values->pdata[0]);
        return;
    }
    g_string_append_printf(code, "        lda ct_start_values_%u,y\n", number);
    g_string_append_printf(data, "ct_start_values_%u:\n", number);
    for (guint part = 0; part < values->len; part++)
        g_string_append_printf(data, "        .byte %s\n", (const char *)values->pdata[part]);
}

void ct_nes_write_start_values(GString *code, GString *data, const ct_nes_bank *volume,
                               const ct_nes_needs *needs) {
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(column));
    g_array_set_clear_func(columns, clear_column);
    for (int part = 0; part < volume->input.part_count; part++) {
        sheet s = {volume, columns, 0};
        if (volume->input.has_ready_notes)
            start_lanes(&s, part);
        if (needs->all_regions)
            start_rooms(&s, part, needs->music.wide_rooms);
    }
    g_autofree bool *written = g_new0(bool, columns->len + 1);
    g_string_append(code, "    .macro set_start_values\n");
    for (guint first = 0; first < columns->len; first++) {
        if (written[first])
            continue;
        write_load(code, data, g_array_index(columns, column, first).values, first);
        for (guint other = first; other < columns->len; other++) {
            if (have_same_values(&g_array_index(columns, column, first),
                                 &g_array_index(columns, column, other))) {
                g_string_append_printf(code, "        sta %s\n",
                                       g_array_index(columns, column, other).variable);
                written[other] = true;
            }
        }
    }
    g_string_append(code, "    .endmacro\n");
}
