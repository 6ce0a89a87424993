#include "target/nes/source.h"

#include "emulate/nes_machine.h"
#include "pack/pairs.h"
#include "target/embedded.h"
#include "target/nes/encode.h"
#include "target/nes/features.h"

enum { NO_LOAD = 0xFF };

// The jumps are those that drivers/nes/nsf_banks.s expects at a volume's start.
static void define_banks(GString *out) {
    ct_asm_define(out, "CT_NEXT_PART", CT_NES_FIXED_BANK);
    ct_asm_define(out, "CT_SAMPLE_BANK",
                  CT_NES_BANK_REGISTERS + (CT_NES_SAMPLE_WINDOW - CT_NES_ROM_BASE) / CT_NES_BANK_BYTES);
    g_string_append(out, "        jmp ct_update\n        jmp ct_play\n        jmp ct_continue\n");
}

// ct_lanes has each lane's X and its place in the call stack. A part's header has the byte before each
// stream.
static void write_parts(GString *out, const ct_volume *volume) {
    const ct_phrases *phrases = &volume->program.phrases;
    int parts = volume->score.part_count;
    g_string_append(out, "ct_lanes:\n");
    for (int lane = 0, stack = 0; lane < volume->score.lanes; stack += ct_volume_lane_depth(volume, lane++))
        g_string_append_printf(out, "        .byte %d, %d\n",
                               lane < CT_NES_TONES ? 4 * ct_nes_voice_of_lane(lane) : 8 + 2 * lane, stack);
    for (int part = 0; part < parts; part++) {
        g_string_append_printf(out, "ct_part_%d:\n", part);
        for (int lane = 0; lane < volume->score.lanes; lane++) {
            int item = g_array_index(phrases->starts, int, part * volume->score.lanes + lane);
            int offset = volume->score.unused[lane] ? 0 : ct_phrases_item(phrases, item)->offset;
            g_string_append_printf(out, "        .word ct_streams - 1 + %d\n", offset);
        }
    }
    for (int high = 0; high < 2 && parts > 1; high++) {
        g_string_append_printf(out, "ct_parts_%s:\n", high ? "hi" : "lo");
        for (int part = 0; part < parts; part++)
            g_string_append_printf(out, "        .byte %cct_part_%d\n", "<>"[high], part);
    }
}

// Lists the values of `kind` for the codes of the classes from `first` to `last`. A pair's class lies between
// those of its two kinds, so that both their tables can cover it. Returns the number of values.
static int list_values(const ct_program *program, ct_token_kind kind, int first, int last,
                       int values[CT_CODES]) {
    const ct_alphabet *alphabet = &program->alphabet;
    int count = 0;
    for (int code = alphabet->first[first]; code < alphabet->first[last + 1]; code++)
        values[count++] = ct_token_value(ct_token_part(&program->phrases, alphabet->tokens[code], kind));
    return count;
}

// The driver steps onto a pitch envelope's first byte, and is already on a level envelope's.
static void write_envelope_table(GString *out, const ct_program *program, ct_aspect aspect) {
    bool level = aspect == CT_LEVELS;
    int values[CT_CODES];
    int count = level ? list_values(program, CT_LEVEL, CT_TIMED_LEVEL, CT_INSTRUMENT, values)
                      : list_values(program, CT_PITCH, CT_INSTRUMENT, CT_PITCH, values);
    for (int high = 0; high < 2; high++) {
        g_string_append_printf(out, "ct_%s_%s:\n", level ? "levels" : "pitches", high ? "hi" : "lo");
        for (int i = 0; i < count; i++) {
            if (values[i])
                g_string_append_printf(out, "        .byte %c(ct_%s_pool%+d)\n", "<>"[high],
                                       level ? "level" : "pitch", values[i] - (level ? 1 : 2));
            else
                g_string_append(out, "        .byte 0\n");
        }
    }
}

static void write_value_table(GString *out, const char *label, const ct_program *program,
                              ct_token_kind kind) {
    int values[CT_CODES],
        count = list_values(program, kind, kind, kind == CT_DURATION ? CT_TIMED_LEVEL : (int)kind, values);
    uint8_t bytes[CT_CODES];
    for (int i = 0; i < count; i++)
        bytes[i] = values[i] << (kind == CT_TIMBRE ? 4 : 0);
    ct_asm_bytes(out, label, bytes, count);
}

static void write_periods(GString *out, const GArray *table) {
    uint8_t low[CT_ALL_NOTES], high[CT_ALL_NOTES];
    for (guint i = 0; i < table->len; i++) {
        uint16_t biased = g_array_index(table, uint16_t, i) - CT_NES_PERIOD_BIAS;
        low[i] = biased & 0xFF;
        high[i] = biased >> 8;
    }
    ct_asm_bytes(out, "ct_periods_lo", low, table->len);
    ct_asm_bytes(out, "ct_periods_hi", high, table->len);
}

static void write_dpcm(GString *out, const ct_volume *volume, const ct_sample_place *place) {
    uint8_t loads[CT_CODES], rates[CT_CODES], lengths[CT_CODES], banks[CT_CODES];
    int playing = ct_volume_count_events(volume, CT_RESTART);
    g_autoptr(GString) starts = g_string_new("ct_dpcm_starts:\n");
    for (int i = 0; i < (int)volume->dpcm_events->len; i++) {
        const ct_cell *event = &g_array_index(volume->dpcm_events, ct_cell, i);
        loads[i] = event->flags & CT_LOAD ? event->level : NO_LOAD;
        if (i >= playing)
            continue;
        int offset = place->layout->offsets[event->pitch];
        rates[i] = event->unit;
        g_string_append_printf(starts, "        .byte <((ct_samples + %d) / %d)\n",
                               place->banked ? offset % CT_NES_BANK_BYTES : offset, CT_DPCM_ALIGN);
        lengths[i] = g_bytes_get_size(place->samples->pdata[event->pitch]) / 16;
        banks[i] = place->first_bank + offset / CT_NES_BANK_BYTES;
    }
    ct_asm_bytes(out, "ct_dpcm_loads", loads,
                 ct_volume_count_events(volume, CT_LOAD) ? volume->dpcm_events->len : 0);
    ct_asm_bytes(out, "ct_dpcm_rates", rates, playing);
    g_string_append(out, starts->str);
    ct_asm_bytes(out, "ct_dpcm_lengths", lengths, playing);
    ct_asm_bytes(out, "ct_dpcm_banks", banks, place->banked ? playing : 0);
}

static void write_and_free(GString *out, const char *label, GByteArray *bytes) {
    ct_asm_bytes(out, label, bytes->data, bytes->len);
    g_byte_array_unref(bytes);
}

static void write_samples(GString *out, const ct_sample_place *place) {
    const GByteArray *bytes = place->layout->bytes;
    if (!place->linked || !bytes->len) {
        ct_asm_define(out, "ct_samples", place->banked ? CT_NES_SAMPLE_WINDOW : place->address);
        return;
    }
    g_string_append(out, "\n.segment CT_SAMPLE_SEGMENT\n"
                         ".assert ct_samples >= $C000 && ct_samples .mod 64 = 0, lderror, "
                         "\"cartune's samples must start on a multiple of 64 from $C000 up; "
                         "give their segment such a start\"\n");
    ct_asm_bytes(out, "ct_samples", bytes->data, bytes->len);
}

const char *ct_nes_segment(const char *const *segments, ct_segment_kind kind) {
    static const char *const usual[CT_SEGMENT_KINDS] = {"CODE", "RODATA", "ZEROPAGE", "BSS", "SAMPLES"};
    return segments && segments[kind] ? segments[kind] : usual[kind];
}

char *ct_nes_volume_source(const ct_volume *volume, const ct_sample_place *samples,
                           const char *const *segments) {
    static const char *const kinds[CT_SEGMENT_KINDS] = {"CODE", "DATA", "ZERO_PAGE", "RAM", "SAMPLE"};
    const ct_program *program = &volume->program;
    GString *out = g_string_new(NULL);
    for (int kind = 0; kind < CT_SEGMENT_KINDS; kind++)
        g_string_append_printf(out, ".define CT_%s_SEGMENT \"%s\"\n", kinds[kind],
                               ct_nes_segment(segments, kind));
    ct_nes_define_features(out, volume, samples->banked);
    if (samples->banked)
        define_banks(out);
    g_string_append(out, ct_embedded_file("nes/driver.s"));
    g_string_append(out, "\n.segment CT_DATA_SEGMENT\n");
    write_parts(out, volume);
    write_periods(out, program->notes.pitch_table);
    write_value_table(out, "ct_timbres", program, CT_TIMBRE);
    write_value_table(out, "ct_durations", program, CT_DURATION);
    write_envelope_table(out, program, CT_LEVELS);
    write_envelope_table(out, program, CT_PITCHES);
    write_dpcm(out, volume, samples);
    write_and_free(out, "ct_level_pool", ct_nes_encode_pool(&program->notes.pools[CT_LEVELS], CT_LEVELS));
    write_and_free(out, "ct_pitch_pool", ct_nes_encode_pool(&program->notes.pools[CT_PITCHES], CT_PITCHES));
    write_and_free(out, "ct_streams", ct_nes_encode_streams(program));
    write_samples(out, samples);
    return g_string_free(out, false);
}
