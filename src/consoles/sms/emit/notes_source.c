// The constants that cut the player of notes to fit, and its data, as source.
#include "consoles/sms/emit/sdas.h"
#include "consoles/sms/plan/by_notes.h"
#include "pack/encode.h"

#include <math.h>

static bool has_symbol(const ct_pool *pool, ct_symbol_kind kind) {
    for (guint i = 0; i < pool->entries->len; i++)
        if (ct_symbol_kind_of(g_array_index(pool->entries, ct_pool_entry, i).op.symbol) == kind)
            return true;
    return false;
}

static void define_lane(GString *out, const ct_sms_bank *volume, int number) {
    const ct_sms_notes *n = volume->own;
    const ct_sms_lane *lane = &n->lanes[number];
    const struct {
        const char *name;
        int value;
    } constants[] = {{"USED", lane->used},
                     {"DELAY", lane->used * n->program.delays[number]},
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

void ct_sms_write_notes_constants(const ct_sms_bank *volume, GString *out) {
    static const char *const classes[] = {
        [CT_INTERVAL] = "PL_CODE_INTERVAL",   [CT_REST] = "PL_CODE_REST",
        [CT_RELEVEL] = "PL_CODE_RELEVEL",     [CT_END] = "PL_CODE_END",
        [CT_DURATION] = "PL_CODE_DURATION",   [CT_TIMED_LEVEL] = "PL_CODE_TIMED_LEVEL",
        [CT_LEVEL] = "PL_CODE_LEVEL",         [CT_INSTRUMENT] = "PL_CODE_INSTRUMENT",
        [CT_PITCH] = "PL_CODE_PITCH",         [CT_NEAR_CALL] = "PL_CODE_NEAR_CALL",
        [CT_FAR_CALL] = "PL_CODE_FAR_CALL",   [CT_ANY_LEVEL] = "PL_CODE_ANY_LEVEL",
        [CT_ANY_PITCH] = "PL_CODE_ANY_PITCH", [CT_ANY_DURATION] = "PL_CODE_ANY_DURATION",
        [CT_CODE_CLASSES] = "PL_CODES"};
    const ct_program *program = &((const ct_sms_notes *)volume->own)->program;
    const ct_pool *pitches = &program->notes.pools[CT_PITCHES];
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        if (classes[i])
            ct_sdas_define(out, classes[i], program->alphabet.first[i]);
    ct_sdas_define(out, "PL_LEAPS", has_symbol(pitches, CT_LEAP));
    ct_sdas_define(out, "PL_RAW_PERIODS", has_symbol(pitches, CT_RAW));
    for (int lane = 0; lane < CT_SMS_LANES; lane++)
        define_lane(out, volume, lane);
}

// `value` is a token's.
static void write_envelope_address(GString *out, ct_aspect aspect, int value) {
    if (value)
        g_string_append_printf(out, "        .dw pl_%s_pool+%d\n", aspect == CT_LEVELS ? "level" : "pitch",
                               value - 1);
    else
        g_string_append_printf(out, "        .dw %s\n", aspect == CT_LEVELS ? "0" : "pl_plain");
}

static void write_envelope_table(GString *out, const ct_program *program, ct_aspect aspect) {
    bool level = aspect == CT_LEVELS;
    int values[CT_CODES];
    int count = level ? ct_list_code_values(program, CT_LEVEL, CT_TIMED_LEVEL, CT_INSTRUMENT, values)
                      : ct_list_code_values(program, CT_PITCH, CT_INSTRUMENT, CT_PITCH, values);
    g_string_append(out, level ? "pl_levels:\n" : "pl_pitches:\n");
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

static void write_tables(GString *out, const ct_sms_bank *volume) {
    const ct_sms_notes *n = volume->own;
    const ct_program *program = &n->program;
    write_periods(out, "pl_periods", program->notes.pitch_table, 1);
    if (volume->music->has_second_table)
        write_periods(out, "pl_other_periods", program->notes.pitch_table,
                      ct_sms_retuning(volume->music->soundtrack));
    int durations[CT_CODES],
        count = ct_list_code_values(program, CT_DURATION, CT_DURATION, CT_TIMED_LEVEL, durations);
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

// What reading the stream's first note would leave in the lane. Returns the item after that note.
static int write_first_note(GString *out, const ct_program *program, int stream, bool bends) {
    const GArray *tokens = g_array_index(program->notes.streams, ct_stream, stream).tokens;
    int values[CT_TOKEN_KINDS] = {0}, item = g_array_index(program->phrases.starts, int, stream);
    for (const ct_token *token = &g_array_index(tokens, ct_token, 0); !ct_token_waits(*token); token++)
        values[ct_token_kind_of(*token)] = ct_token_value(*token);
    while (!ct_token_waits(ct_phrases_item(&program->phrases, item)->token))
        item++;
    if (bends)
        write_envelope_address(out, CT_PITCHES, values[CT_PITCH]);
    write_envelope_address(out, CT_LEVELS, values[CT_LEVEL]);
    g_string_append_printf(
        out, "        .db %d,%d\n",
        ct_alphabet_code(&program->alphabet, ct_phrases_item(&program->phrases, item)->token),
        values[CT_DURATION]);
    return item + 1;
}

static void write_header(GString *out, const ct_sms_notes *n, int stream) {
    int lane = stream % CT_SMS_LANES;
    int item = n->program.delays[lane] ? write_first_note(out, &n->program, stream, n->lanes[lane].pitches)
                                       : g_array_index(n->program.phrases.starts, int, stream);
    g_string_append_printf(out, "        .dw pl_streams+%d\n",
                           ct_phrases_item(&n->program.phrases, item)->offset);
}

void ct_sms_write_notes_data(const ct_sms_bank *volume, GString *out, bool in_bank) {
    const ct_sms_notes *n = volume->own;
    for (int part = 0; part < n->lowered.input.part_count; part++) {
        ct_sms_label_part(out, ct_sms_bank_span(volume, part), in_bank);
        for (int lane = 0; lane < CT_SMS_LANES; lane++)
            if (n->lanes[lane].used)
                write_header(out, n, part * CT_SMS_LANES + lane);
    }
    write_tables(out, volume);
    g_autoptr(GByteArray) streams = ct_encode_streams(&n->program);
    ct_sdas_bytes(out, "pl_streams", streams->data, streams->len);
}
