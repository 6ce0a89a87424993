// Writes a bank's data as ca65 source, and the indexes that lead from a song's or an effect's number to its
// data. Addresses are left to the assembler, as expressions of labels.
#include "consoles/nes/emit/source.h"

#include "consoles/nes/lower/fit.h"
#include "consoles/nes/lower/speeds.h"
#include "pack/encode.h"

// Special values in ct_dpcm_loads, and in ct_next_parts.
enum { NO_LOAD = 0xFF, ASK_THE_FLOW = 0xFE, NO_NEXT_PART = 0xFF };
// The unit of a sample's length register.
enum { DPCM_LENGTH_BYTES = 16 };

// ct_lanes has each lane's X and its place in the call stack. A part's header has the byte before each
// stream.
static void write_parts(GString *out, const ct_nes_bank *bank) {
    int parts = bank->input.part_count;
    g_string_append(out, "ct_lanes:\n");
    for (int lane = 0; lane < bank->input.lanes; lane++)
        g_string_append_printf(out, "        .byte %d, %d\n",
                               CT_NES_LANE_BYTES * ct_nes_bank_driver_lane(bank, lane),
                               ct_nes_bank_stack_start(bank, lane) * ct_nes_stack_stride(bank->expansion));
    for (int part = 0; part < parts; part++) {
        g_string_append_printf(out, "ct_part_%d:\n", part);
        for (int lane = 0; lane < bank->input.lanes; lane++)
            g_string_append_printf(out, "        .word ct_streams - 1 + %d\n",
                                   ct_nes_bank_stream_offset(bank, part, lane));
    }
    if (parts > 1)
        ct_ca65_addresses(out, "ct_parts", "ct_part_", parts);
}

// A token's value is 1 + the envelope's offset, which serves as it is for an index. For an address, the
// levels' pool starts with a byte of silence that takes that 1 up. The driver steps onto a pitch envelope
// before it reads, and onto a level envelope too if it defers.
char *ct_nes_envelope_byte(const ct_nes_bank *bank, ct_aspect aspect, int value, bool high) {
    if (!value || !ct_nes_bank_has_wide_pool(bank, aspect))
        return g_strdup_printf("%d", value);
    return g_strdup_printf("%c(%s + %d)", high ? '>' : '<',
                           aspect == CT_LEVELS ? "ct_level_pool - CT_DEFERS" : "ct_pitch_pool - 2", value);
}

static void write_envelope_table(GString *out, const ct_nes_bank *bank, ct_aspect aspect) {
    int values[CT_CODES], count = ct_list_envelopes(&bank->program, aspect, values);
    int tables = ct_nes_bank_has_wide_pool(bank, aspect) ? 2 : 1;
    for (int high = 0; high < tables; high++) {
        g_string_append_printf(out, "ct_%s%s:\n", aspect == CT_LEVELS ? "levels" : "pitches",
                               high ? "_hi" : "");
        for (int i = 0; i < count; i++) {
            g_autofree char *byte = ct_nes_envelope_byte(bank, aspect, values[i], high);
            g_string_append_printf(out, "        .byte %s\n", byte);
        }
    }
}

// For the timbres, which the driver wants in the high nibble, or the durations, which timed levels have too.
static void write_value_table(GString *out, const char *label, const ct_program *program,
                              ct_token_kind kind) {
    int values[CT_CODES], last_class = kind == CT_DURATION ? CT_TIMED_LEVEL : CT_TIMBRE;
    int count = ct_list_code_values(program, kind, kind, last_class, values);
    uint8_t bytes[CT_CODES];
    for (int i = 0; i < count; i++)
        bytes[i] = kind == CT_TIMBRE ? ct_timbre_byte(values[i]) : values[i];
    ct_ca65_bytes(out, label, bytes, count);
}

// The table's first entry is that of the note with the value `first`.
static void write_periods(GString *out, const char *name, const uint16_t *periods, int count, int first) {
    uint8_t bytes[CT_ALL_NOTES];
    for (int high = 0; high < 2; high++) {
        for (int i = 0; i < count; i++)
            bytes[i] = (uint16_t)(periods[i] - CT_OFFSET_BIAS) >> 8 * high;
        g_string_append_printf(out, "ct_%speriods_%s = * - %d\n", name, high ? "hi" : "lo", first);
        ct_ca65_bytes(out, NULL, bytes, count);
    }
}

static void write_expansion_tables(GString *out, const ct_nes_bank *bank) {
    const ct_nes_expansion *expansion = bank->expansion;
    for (const ct_nes_group *group = expansion->groups; group < expansion->groups + expansion->group_count;
         group++) {
        g_autofree char *name = g_strconcat(group->kind->name, "_", NULL);
        ct_scale_run run = bank->program.notes.own_runs[CT_APU_TONES + group->first];
        if (!group->has_own_scale)
            g_string_append_printf(out, "ct_%speriods_lo = ct_periods_lo\nct_%speriods_hi = ct_periods_hi\n",
                                   name, name);
        else if (group->kind->law != CT_NES_NO_PITCH)
            write_periods(out, name, group->scale + run.first_note, run.count, run.first_value);
    }
    uint8_t delays[CT_NES_LANE_BYTES * CT_NES_MAX_EXPANSION_LANES] = {0};
    int count = 0;
    for (int lane = 0; lane < expansion->count; lane++)
        delays[(ptrdiff_t)CT_NES_LANE_BYTES * lane] = bank->program.delays[CT_APU_TONES + lane];
    for (int lane = 0; lane < expansion->count; lane++)
        if (delays[(ptrdiff_t)CT_NES_LANE_BYTES * lane])
            count = CT_NES_LANE_BYTES * (expansion->count - 1) + 1;
    if (count)
        ct_ca65_bytes(out, "ct_delays", delays, count);
}

// Each table has a row for each of the bank's events, up to the last that needs it.
static void write_dpcm(GString *out, const ct_nes_image *image, const ct_nes_bank *bank) {
    uint8_t loads[CT_CODES], rates[CT_CODES], lengths[CT_CODES], banks[CT_CODES];
    int playing = ct_nes_bank_count_events(bank, CT_RESTART), rate_count = 0;
    int bank_bytes = image->layout.sample_bytes ? image->layout.sample_bytes : G_MAXINT;
    g_autoptr(GString) starts = g_string_new("ct_dpcm_starts:\n");
    for (int i = 0; i < (int)bank->dpcm_events->len; i++) {
        const ct_cell *event = &g_array_index(bank->dpcm_events, ct_cell, i);
        loads[i] = event->flags & CT_LOAD ? event->level : NO_LOAD;
        rates[i] = event->unit;
        if (event->flags & (CT_RESTART | CT_NEW_RATE))
            rate_count = i + 1;
        if (i >= playing)
            continue;
        int offset = image->samples.offsets[event->pitch];
        banks[i] = offset / bank_bytes;
        g_string_append_printf(starts, "        .byte <((ct_samples_%d + %d) / %d)\n", banks[i],
                               offset % bank_bytes, CT_DPCM_ALIGN);
        lengths[i] = g_bytes_get_size(image->soundtrack->samples->pdata[event->pitch]) / DPCM_LENGTH_BYTES;
    }
    ct_ca65_bytes(out, "ct_dpcm_loads", loads,
                  ct_nes_bank_count_events(bank, CT_LOAD) ? bank->dpcm_events->len : 0);
    ct_ca65_bytes(out, "ct_dpcm_rates", rates, rate_count);
    g_string_append(out, starts->str);
    ct_ca65_bytes(out, "ct_dpcm_lengths", lengths, playing);
    ct_ca65_bytes(out, "ct_dpcm_banks", banks, image->layout.sample_bytes ? playing : 0);
}

static void write_and_free(GString *out, const char *label, GByteArray *bytes) {
    ct_ca65_bytes(out, label, bytes->data, bytes->len);
    g_byte_array_unref(bytes);
}

void ct_nes_write_tables(GString *out, const ct_nes_image *image, const ct_nes_bank *bank) {
    const ct_program *program = &bank->program;
    if (bank->record_bytes) {
        write_dpcm(out, image, bank);
        ct_nes_write_records(out, bank, ct_nes_bank_has_wide_records(bank), &(bool){false});
        return;
    }
    if (!bank->of_effects && !bank->input.has_ready_notes)
        write_parts(out, bank);
    write_periods(out, "", (const uint16_t *)program->notes.pitch_table->data,
                  (int)program->notes.pitch_table->len, 0);
    write_expansion_tables(out, bank);
    write_value_table(out, "ct_timbres", program, CT_TIMBRE);
    write_value_table(out, "ct_durations", program, CT_DURATION);
    write_envelope_table(out, bank, CT_LEVELS);
    write_envelope_table(out, bank, CT_PITCHES);
    write_dpcm(out, image, bank);
    ct_ca65_bytes(out, "ct_cues", bank->cues->data,
                  image->options.extras & CT_WITH_CUES ? bank->cues->len : 0);
    if (bank->uses_speeds)
        ct_ca65_bytes(out, "ct_speeds", bank->speeds->data, bank->speeds->len);
    GByteArray *levels = ct_encode_pool(&program->notes.pools[CT_LEVELS], CT_LEVELS, &ct_nes_format);
    write_and_free(out, "ct_level_pool", g_byte_array_prepend(levels, &(uint8_t){0}, 1));
    write_and_free(out, "ct_pitch_pool",
                   ct_encode_pool(&program->notes.pools[CT_PITCHES], CT_PITCHES, &ct_nes_format));
    write_and_free(out, "ct_streams", ct_encode_streams(program));
}

static uint8_t next_part(const ct_nes_image *image, ct_span span) {
    const ct_song *song = image->tracks[span.track].song;
    const ct_timeline *timeline = &song->timeline;
    if (ct_span_is_last(song, span) && (!timeline->loops || timeline->loop_start >= span.from))
        return NO_NEXT_PART;
    for (int section = 0; song->flow && section < (int)song->flow->sections->len; section++)
        if (ct_flow_section_at(song->flow, section)->to == span.to)
            return ASK_THE_FLOW;
    return ct_nes_find_part(image, span.track, ct_timeline_frame_at(timeline, span.to));
}

void ct_nes_write_bank_index(GString *out, const ct_nes_image *image) {
    uint8_t banks[UINT8_MAX], numbers[UINT8_MAX], firsts[UINT8_MAX];
    uint8_t nexts[UINT8_MAX], low[UINT8_MAX], high[UINT8_MAX];
    int parts = 0, songs = (int)image->soundtrack->songs->len;
    for (int bank = 0; bank < (int)image->banks->len; bank++) {
        const GArray *spans = ct_nes_image_bank(image, bank)->spans;
        for (int number = 0; number < (int)spans->len; number++, parts++) {
            ct_span span = ct_span_at(spans, number);
            // The driver enters these by an rts, which adds 1.
            g_string_append_printf(out, "ct_tick_%d = music_%d::ct_tick - 1\n", parts, bank);
            g_string_append_printf(out, "ct_start_%d = music_%d::ct_start - 1\n", parts, bank);
            banks[parts] = bank;
            numbers[parts] = number;
            nexts[parts] = next_part(image, span);
            low[parts] = ct_countdown(span.to - span.from) & 0xFF;
            high[parts] = ct_countdown(span.to - span.from) >> 8;
        }
    }
    for (int song = 0; song < songs; song++)
        firsts[song] = ct_nes_find_part(image, song, 0);
    if (image->needs.music.joins) {
        ct_ca65_bytes(out, "ct_next_parts", nexts, parts);
        ct_ca65_bytes(out, "ct_part_lengths_lo", low, parts);
        ct_ca65_bytes(out, "ct_part_lengths_hi", high, parts);
    }
    ct_ca65_bytes(out, "ct_first_parts", firsts, ct_flow_features(image->soundtrack) ? 0 : songs);
    ct_ca65_bytes(out, "ct_part_banks", banks, parts);
    ct_ca65_bytes(out, "ct_part_numbers", numbers, parts);
    ct_ca65_addresses(out, "ct_part_ticks", "ct_tick_", parts);
    ct_ca65_addresses(out, "ct_part_starts", "ct_start_", parts);
}

// Returns the part with which an effect plays on a lane, or -1. The parts are in the order of their effects,
// so the search goes on from `*from`.
static int find_effect_part(const ct_nes_image *image, int track, int lane, int *from) {
    const ct_nes_bank *bank = image->effects;
    for (; *from < bank->input.part_count; ++*from) {
        ct_span span = g_array_index(bank->spans, ct_span, *from);
        if (span.track > track)
            break;
        if (span.track == track && ct_nes_bank_lane_of_voice(bank, span.voice) == lane &&
            ct_nes_effect_frames(image->tracks, track, span.voice))
            return *from;
    }
    return -1;
}

// A table of one byte of the place where each effect starts on the lane. An index has no other.
static void write_effect_starts(GString *out, const ct_nes_image *image, int lane, bool low) {
    const ct_nes_bank *bank = image->effects;
    int first = (int)image->soundtrack->songs->len, half = low ? '<' : '>';
    g_string_append_printf(out, "ct_starts_%s%d:\n", low ? "low_" : "",
                           CT_NES_LANE_BYTES * ct_nes_bank_driver_lane(bank, lane));
    for (int track = first, from = 0; track < ct_soundtrack_tracks(image->soundtrack); track++) {
        int part = find_effect_part(image, track, lane, &from);
        if (part < 0)
            g_string_append(out, "        .byte 0\n");
        else if (!bank->record_bytes)
            g_string_append_printf(out, "        .byte %c(effects::ct_streams - 1 + %d)\n", half,
                                   ct_nes_bank_stream_offset(bank, part, lane));
        else if (ct_nes_bank_has_wide_records(bank))
            g_string_append_printf(out, "        .byte %ceffects::ct_records_%d\n", half, part);
        else
            g_string_append_printf(out, "        .byte <(effects::ct_records_%d - effects::ct_records)\n",
                                   part);
    }
}

void ct_nes_write_effect_index(GString *out, const ct_nes_image *image) {
    const ct_nes_bank *bank = image->effects;
    for (int lane = 0; lane < bank->input.lanes; lane++) {
        if (bank->input.unused[lane])
            continue;
        write_effect_starts(out, image, lane, false);
        if (!bank->record_bytes || ct_nes_bank_has_wide_records(bank))
            write_effect_starts(out, image, lane, true);
    }
    uint8_t keys[UINT8_MAX], rows[UINT8_MAX];
    int key_count = 0;
    for (guint effect = 0; effect < image->soundtrack->effects->len; effect++) {
        const ct_song *song = image->soundtrack->effects->pdata[effect];
        if (!ct_apu_settings_of(song)->key)
            continue;
        rows[key_count] = ct_nes_bank_event_number(bank, ct_timeline_cell(&song->timeline, 0, CT_DPCM));
        keys[key_count++] = ct_apu_settings_of(song)->key;
    }
    ct_ca65_bytes(out, "ct_sample_keys", keys, key_count);
    if (key_count)
        ct_ca65_bytes(out, "ct_sample_rows", rows, key_count);
}

void ct_nes_write_first_speeds(GString *out, const ct_nes_image *image) {
    if (!ct_nes_image_has_song_speed(image))
        return;
    g_string_append(out, ".segment CT_DATA_SEGMENT\nct_first_speeds:\n");
    for (int song = 0; song < (int)image->soundtrack->songs->len; song++)
        g_string_append_printf(out, "        .byte SPEED_IS_NEW + %d\n",
                               ct_nes_own_speed(ct_soundtrack_song(image->soundtrack, song), 0));
}
