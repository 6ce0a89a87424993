// Encodes the player of notes' data, and writes it as source, and the constants that cut that player to fit.
#include "base/bytes.h"
#include "consoles/sms/plan/by_notes.h"
#include "pack/encode.h"

#include <math.h>

// ---- Envelopes ----
//
// docs/sms/format.md specifies them. Those of levels are the NES's, turned into attenuations. Those of
// pitches have codes of their own.

// The codes of drivers/sms/envelopes.s.
enum { LEVEL_JUMPS = 0xE0 };
enum { PITCH_ARPEGGIOS = 0x80, PITCH_WAITS = 0xC0, PITCH_LEAP = 0xDE, PITCH_RAW, PITCH_HOME };

// The chip takes attenuations.
static GByteArray *encode_levels(const ct_pool *pool, const ct_format *format) {
    GByteArray *out = ct_encode_pool(pool, CT_LEVELS, format);
    for (guint i = 0; i < out->len; i++)
        if (out->data[i] < LEVEL_JUMPS)
            out->data[i] ^= CT_PSG_LOUDEST;
    return out;
}

// `frames` is how long the code itself lasts; 0 is until the next note.
static void put_pitch_symbol(GByteArray *out, const ct_format *format, ct_symbol symbol, int frames) {
    int value = ct_symbol_value(symbol), change = frames << 4 | (value + format->delta_limit);
    switch (ct_symbol_kind_of(symbol)) {
    case CT_DELTA: ct_put_number(out, change, 1); break;
    case CT_ARPEGGIO: ct_put_number(out, PITCH_ARPEGGIOS + format->arpeggio_limit + value, 1); break;
    case CT_LEAP: ct_put_number(out, PITCH_LEAP | (value + 128) << 8, 2); break;
    case CT_RAW: ct_put_number(out, PITCH_RAW | value >> 4 << 8 | (value & 15) << 16, 3); break;
    default: // An offset is the note's own period for no time, and then a change.
        if (value)
            ct_put_number(out, (PITCH_HOME + 1) | change << 8, 2);
        else
            ct_put_number(out, frames ? PITCH_HOME + 1 + frames : PITCH_HOME, 1);
    }
}

static void put_pitch(GByteArray *out, const ct_format *format, ct_op op) {
    int own_frames = ct_own_frames(format, op.symbol), frames = MIN(op.frames, MAX(own_frames, 1));
    bool holds = op.frames == CT_MAX_DURATION;
    put_pitch_symbol(out, format, op.symbol, holds ? 0 : frames);
    if (holds && !own_frames)
        ct_put_number(out, PITCH_WAITS, 1);
    for (int left = holds ? 0 : op.frames - frames; left > 0; left -= format->pitch_wait_frames)
        ct_put_number(out, PITCH_WAITS + MIN(left, format->pitch_wait_frames), 1);
}

static GByteArray *encode_pitches(const ct_pool *pool, const ct_format *format) {
    GByteArray *out = g_byte_array_new();
    for (int index = 0; index < (int)pool->entries->len; index++) {
        const ct_pool_entry *entry = &g_array_index(pool->entries, ct_pool_entry, index);
        put_pitch(out, format, entry->op);
        if (entry->next >= 0 && entry->next <= index) {
            int back = (int)out->len - g_array_index(pool->entries, ct_pool_entry, entry->next).offset;
            ct_put_number(out, PITCH_ARPEGGIOS - back, 1);
        }
    }
    // An envelope may run on, unheard, past its last op. This stops it before it leaves the pool.
    if (out->len)
        ct_put_number(out, PITCH_WAITS, 1);
    return out;
}

// ---- Source ----

static void define_for_lane(GString *out, const char *name, int lane, int value) {
    g_string_append_printf(out, "PL_%s_%d = %d\n", name, lane, value);
}

static void define_lane(GString *out, const ct_sms_notes *n, int number) {
    const ct_sms_lane *lane = &n->lanes[number];
    define_for_lane(out, "USED", number, lane->used);
    define_for_lane(out, "DELAY", number, lane->used ? n->program.delays[number] : 0);
    define_for_lane(out, "ENDS", number, lane->ends);
    define_for_lane(out, "SHORTEST", number, lane->shortest);
    define_for_lane(out, "OTHERS", number, lane->ends || lane->rests || lane->relevels || lane->intervals);
    define_for_lane(out, "RESTS", number, lane->rests);
    define_for_lane(out, "RELEVELS", number, lane->relevels);
    define_for_lane(out, "INTERVALS", number, lane->intervals);
    define_for_lane(out, "LEVELS", number, lane->levels);
    define_for_lane(out, "PITCHES", number, lane->pitches);
    define_for_lane(out, "KEEPS_LEVEL", number, lane->keeps_level);
    define_for_lane(out, "LEVEL_LOOPS", number, lane->levels && lane->level_loops);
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
        define_lane(out, bank->own, lane);
}

// The labels of each aspect's table and pool, and the address that stands for no envelope.
static const struct {
    const char *table, *pool, *none;
} LABELS[CT_ASPECTS] = {[CT_LEVELS] = {"pl_levels", "pl_level_pool", "0"},
                        [CT_PITCHES] = {"pl_pitches", "pl_pitch_pool", "pl_plain"}};

// `value` is that of the envelope's token.
static void write_envelope_address(GString *out, ct_aspect aspect, int value) {
    if (value)
        g_string_append_printf(out, "        .dw %s+%d\n", LABELS[aspect].pool, value - 1);
    else
        g_string_append_printf(out, "        .dw %s\n", LABELS[aspect].none);
}

static void write_envelopes(GString *out, const ct_sms_notes *n, ct_aspect aspect) {
    int values[CT_CODES], count = ct_list_envelopes(&n->program, aspect, values);
    g_string_append_printf(out, "%s:\n", LABELS[aspect].table);
    for (int i = 0; i < count; i++)
        write_envelope_address(out, aspect, values[i]);
    const ct_pool *pool = &n->program.notes.pools[aspect];
    g_autoptr(GByteArray) bytes = aspect == CT_LEVELS ? encode_levels(pool, n->options.format)
                                                      : encode_pitches(pool, n->options.format);
    ct_sdas_bytes(out, LABELS[aspect].pool, bytes->data, bytes->len);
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
    if (bank->image->has_second_table)
        write_periods(out, "pl_other_periods", program->notes.pitch_table,
                      ct_sms_retuning(bank->image->soundtrack));
    int durations[CT_CODES];
    int count = ct_list_code_values(program, CT_DURATION, CT_DURATION, CT_TIMED_LEVEL, durations);
    g_string_append(out, "pl_durations:\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(out, "        .db %d\n", durations[i]);
    for (ct_aspect aspect = 0; aspect < CT_ASPECTS; aspect++)
        write_envelopes(out, n, aspect);
    ct_sdas_bytes(out, "pl_stereos", n->stereos->data, n->stereos->len);
    ct_sdas_bytes(out, "pl_cues", n->cues->data, n->cues->len);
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
    for (int part = 0; part < n->input.part_count; part++) {
        ct_sms_label_part(out, ct_span_at(bank->spans, part), in_bank);
        for (int lane = 0; lane < CT_SMS_LANES; lane++)
            if (n->lanes[lane].used)
                write_header(out, n, part * CT_SMS_LANES + lane);
    }
    write_tables(out, bank);
    g_autoptr(GByteArray) streams = ct_encode_streams(&n->program);
    ct_sdas_bytes(out, "pl_streams", streams->data, streams->len);
}
