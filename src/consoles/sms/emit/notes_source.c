// Writes the player of notes' data as source, and the constants that cut that player to fit.
#include "consoles/sms/emit/sdas.h"
#include "consoles/sms/plan/by_notes.h"
#include "pack/encode.h"

#include <math.h>

static void define_lane(GString *out, const ct_sms_bank *bank, int number) {
    const ct_sms_notes *n = bank->own;
    const ct_sms_lane *lane = &n->lanes[number];
    const struct {
        const char *name;
        int value;
    } constants[] = {{"USED", lane->used},
                     {"DELAY", lane->used ? n->program.delays[number] : 0},
                     {"ENDS", lane->ends},
                     {"SHORTEST", lane->shortest},
                     {"OTHERS", lane->ends || lane->rests || lane->relevels || lane->intervals},
                     {"RESTS", lane->rests},
                     {"RELEVELS", lane->relevels},
                     {"INTERVALS", lane->intervals},
                     {"LEVELS", lane->levels},
                     {"PITCHES", lane->pitches},
                     {"KEEPS_LEVEL", lane->keeps_level},
                     {"LEVEL_LOOPS", lane->levels && lane->level_loops}};
    for (size_t i = 0; i < G_N_ELEMENTS(constants); i++)
        g_string_append_printf(out, "PL_%s_%d = %d\n", constants[i].name, number, constants[i].value);
}

void ct_sms_write_notes_constants(const ct_sms_bank *bank, GString *out) {
    const ct_program *program = &((const ct_sms_notes *)bank->own)->program;
    const ct_pool *pitches = &program->notes.pools[CT_PITCHES];
    for (int code_class = CT_INTERVAL; code_class <= CT_CODE_CLASSES; code_class++)
        if (code_class != CT_TIMBRE && code_class != CT_ACTION)
            ct_append_pattern(out, "PL_%s = %d\n", CT_CODE_CLASS_NAMES[code_class],
                              program->alphabet.first[code_class]);
    ct_asm_define(out, "PL_LEAPS", ct_pool_has_symbol(pitches, CT_LEAP));
    ct_asm_define(out, "PL_RAW_PERIODS", ct_pool_has_symbol(pitches, CT_RAW));
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        define_lane(out, bank, lane);
}

// `value` is that of the envelope's token.
static void write_envelope_address(GString *out, ct_aspect aspect, int value) {
    if (value)
        g_string_append_printf(out, "        .dw pl_%s_pool+%d\n", aspect == CT_LEVELS ? "level" : "pitch",
                               value - 1);
    else
        g_string_append_printf(out, "        .dw %s\n", aspect == CT_LEVELS ? "0" : "pl_plain");
}

static void write_envelope_table(GString *out, const ct_program *program, ct_aspect aspect) {
    int values[CT_CODES], count = ct_list_envelopes(program, aspect, values);
    g_string_append(out, aspect == CT_LEVELS ? "pl_levels:\n" : "pl_pitches:\n");
    for (int i = 0; i < count; i++)
        write_envelope_address(out, aspect, values[i]);
}

static void write_pool(GString *out, const ct_sms_notes *n, ct_aspect aspect) {
    g_autoptr(GByteArray) pool =
        ct_sms_encode_pool(&n->program.notes.pools[aspect], aspect, n->options.format);
    ct_sdas_bytes(out, aspect == CT_LEVELS ? "pl_level_pool" : "pl_pitch_pool", pool->data, pool->len);
}

static void write_periods(GString *out, const char *label, const GArray *table, double ratio) {
    g_string_append_printf(out, "%s:\n", label);
    for (guint i = 0; i < table->len; i++) {
        int period = MIN((int)lround(g_array_index(table, uint16_t, i) * ratio), CT_PSG_MAX_PERIOD);
        g_string_append_printf(out, "        .db %d,%d\n", period & 15, period >> 4);
    }
}

static void write_tables(GString *out, const ct_sms_bank *bank) {
    const ct_sms_notes *n = bank->own;
    const ct_program *program = &n->program;
    write_periods(out, "pl_periods", program->notes.pitch_table, 1);
    if (bank->music->has_second_table)
        write_periods(out, "pl_other_periods", program->notes.pitch_table,
                      ct_sms_retuning(bank->music->soundtrack));
    int durations[CT_CODES];
    int count = ct_list_code_values(program, CT_DURATION, CT_DURATION, CT_TIMED_LEVEL, durations);
    g_string_append(out, "pl_durations:\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, "        .db %d\n", durations[i]);
    for (ct_aspect aspect = 0; aspect < CT_ASPECTS; aspect++) {
        write_envelope_table(out, program, aspect);
        write_pool(out, n, aspect);
    }
    ct_sdas_bytes(out, "pl_stereos", n->lowered.stereos->data, n->lowered.stereos->len);
    ct_sdas_bytes(out, "pl_cues", n->lowered.cues->data, n->lowered.cues->len);
}

// A lane that reads ahead starts as if it had read its first note already.
static void write_header(GString *out, const ct_sms_notes *n, int stream) {
    int lane = stream % CT_SMS_LANES, offset = ct_stream_offset(&n->program.phrases, stream);
    if (n->program.delays[lane]) {
        ct_first_note note = ct_read_first_note(&n->program, stream);
        if (n->lanes[lane].pitches)
            write_envelope_address(out, CT_PITCHES, note.values[CT_PITCH]);
        write_envelope_address(out, CT_LEVELS, note.values[CT_LEVEL]);
        g_string_append_printf(out, "        .db %d,%d\n", note.code, note.values[CT_DURATION]);
        offset = note.item[1].offset;
    }
    g_string_append_printf(out, "        .dw pl_streams+%d\n", offset);
}

void ct_sms_write_notes_data(const ct_sms_bank *bank, GString *out, bool in_bank) {
    const ct_sms_notes *n = bank->own;
    for (int part = 0; part < n->lowered.input.part_count; part++) {
        ct_sms_label_part(out, ct_span_at(bank->spans, part), in_bank);
        for (int lane = 0; lane < CT_SMS_LANES; lane++)
            if (n->lanes[lane].used)
                write_header(out, n, part * CT_SMS_LANES + lane);
    }
    write_tables(out, bank);
    g_autoptr(GByteArray) streams = ct_encode_streams(&n->program);
    ct_sdas_bytes(out, "pl_streams", streams->data, streams->len);
}
