// Writes effects as records, for the player in drivers/nes/records.s. docs/nes/format.md specifies the bytes.
//
// Each voice of an effect is a list of records, with no envelopes or phrases to follow, so it is quick to
// play. A record says only what differs from the tick before, and a run of ticks with the same volume and no
// other change is one byte, a hold. In a driver for every region, the ticks that are skipped at 50 Hz are
// marked (lower/skips.c).
#include "consoles/nes/emit/source.h"

#include "pack/encode.h"

// The records' codes.
enum { END, JUMP, NO_EVENT = 8, FIRST_EVENT };
enum { HOLD = 0x10, MAX_HOLD = 8, SHORTENED_HOLD = 0x90, MAX_SHORTENED_HOLD = 4, HOLD_SHIFT = 4 };
enum { WITH_ACTIONS = 0xD0, WITH_TIMBRE = 0xE0, WITH_PERIOD = 0xF0 };
// The driver's countdown is a signed byte. It runs on below 0 while records of one tick follow each other, so
// a long row of those is broken by a jump to the next, which sets it again.
enum { MAX_EVENT_WAIT = 128, MAX_RECORDS_IN_A_ROW = 120 };
// The third byte of a record with actions.
enum { SWEPT = 1, RESTARTED = 2, RETUNED = 4, LENGTH_BITS = 0xF8, HIGH_BITS = 7 };
enum { UNKNOWN = -1, MOST_RECORD_BYTES = 5 };

// A list, and what it has left in the driver and the chip so far.
typedef struct {
    GByteArray *bytes;
    GArray *jumps; // of jump
    bool is_noise, is_expansion;
    int timbre, lo, hi;
    int held_volume, held_ticks, held_skips; // of the hold that is not yet written
    int records_in_a_row;                    // since the driver's countdown was last set
} writer;

// A jump's operand is not among the list's `bytes`, as only the assembler knows it.
typedef struct {
    int after, to; // offsets
} jump;

typedef struct {
    uint8_t bytes[MOST_RECORD_BYTES];
    int size;
} record;

static void add(record *r, int value) {
    r->bytes[r->size++] = value;
}

// A record that is skipped at 50 Hz has its size before it. Those codes start from 2, so it must have two
// bytes or more.
static void put(writer *w, record r, bool skipped) {
    if (skipped)
        g_byte_array_append(w->bytes, &(uint8_t){r.size}, 1);
    g_byte_array_append(w->bytes, r.bytes, r.size);
}

static void put_jump(writer *w, int to) {
    put(w, (record){{JUMP}, 1}, false);
    g_array_append_vals(w->jumps, &(jump){(int)w->bytes->len, to}, 1);
    w->records_in_a_row = 0;
}

static void put_hold(writer *w, int kind, int ticks) {
    put(w, (record){{(kind + ((ticks - 1) << HOLD_SHIFT)) | w->held_volume}, 1}, false);
    w->held_ticks -= ticks;
    w->records_in_a_row = 0;
}

// The ticks of a hold sound the same, so their order is free. Each skipped one goes into a record with some
// that are not.
static void end_hold(writer *w) {
    for (; w->held_skips; w->held_skips--)
        put_hold(w, SHORTENED_HOLD, MIN(w->held_ticks - w->held_skips + 1, MAX_SHORTENED_HOLD));
    while (w->held_ticks)
        put_hold(w, HOLD, MIN(w->held_ticks, MAX_HOLD));
}

static int operand_of(const ct_step *step, int action) {
    for (int i = 0; i < step->action_count; i++)
        if (ct_nes_action_kind(step->actions[i]) == action)
            return step->actions[i] & 0xFF;
    return UNKNOWN;
}

// `lo` is UNKNOWN if the period's low byte must be left alone.
static record describe_actions(const ct_step *step, int hi, int lo) {
    int sweep = operand_of(step, CT_NES_SWEEP_ACTION), restart = operand_of(step, CT_NES_RESTART_ACTION);
    int restart_bits = restart == UNKNOWN ? 0 : (restart & LENGTH_BITS) | RESTARTED;
    record r = {{WITH_ACTIONS | step->volume, step->timbre << 4 | (hi & HIGH_BITS)}, 2};
    add(&r, restart_bits | (sweep == UNKNOWN ? 0 : SWEPT) | (lo == UNKNOWN ? 0 : RETUNED));
    if (sweep != UNKNOWN)
        add(&r, sweep);
    if (lo != UNKNOWN)
        add(&r, lo);
    return r;
}

// Returns no bytes if only the volume needs writing, unless the tick `needs_record`. A silent tick keeps the
// period that the chip has. If that is not known it takes the lowest, at which a triangle that takes a moment
// to stop barely moves.
static record describe_tick(writer *w, const ct_step *step, bool needs_record) {
    int restart = operand_of(step, CT_NES_RESTART_ACTION);
    bool is_silent = step->flags & CT_STEP_SILENT, is_rigid = step->flags & CT_STEP_RIGID;
    int lo = is_silent || is_rigid ? w->lo : step->pitch & 0xFF;
    int hi = is_silent || is_rigid ? w->hi : step->pitch >> 8;
    if (restart != UNKNOWN)
        hi = restart & HIGH_BITS;
    bool has_timbre = step->timbre != w->timbre || hi != w->hi;
    record r = {0};
    if (step->action_count || (is_rigid && (has_timbre || needs_record))) {
        r = describe_actions(step, hi, is_silent || is_rigid ? UNKNOWN : lo);
        if (operand_of(step, CT_NES_SWEEP_ACTION) != UNKNOWN)
            lo = UNKNOWN;
    } else if (has_timbre || lo != w->lo || needs_record || step->flags & CT_STEP_FORCED) {
        // The driver may write a WITH_PERIOD code to the noise's register as it stands, which is the plain
        // timbre.
        has_timbre |= w->is_noise && step->timbre != CT_NES_PLAIN_TIMBRE;
        add(&r, (has_timbre ? WITH_TIMBRE : WITH_PERIOD) | step->volume);
        if (has_timbre)
            add(&r, step->timbre << 4 | (hi & HIGH_BITS));
        add(&r, lo & 0xFF);
    }
    w->timbre = step->timbre;
    w->lo = lo;
    w->hi = hi;
    return r;
}

// The same for an expansion voice, whose records have a whole timbre and a whole period.
static record describe_expansion_tick(writer *w, const ct_step *step, bool needs_record) {
    bool keeps_pitch = step->flags & CT_STEP_SILENT && w->lo != UNKNOWN && w->hi != UNKNOWN;
    int lo = keeps_pitch ? w->lo : step->pitch & 0xFF, hi = keeps_pitch ? w->hi : step->pitch >> 8;
    record r = {0};
    if (step->command)
        r = (record){{WITH_ACTIONS | step->volume, step->command, ct_timbre_byte(step->timbre)}, 3};
    else if (step->timbre != w->timbre)
        r = (record){{WITH_TIMBRE | step->volume, ct_timbre_byte(step->timbre)}, 2};
    else if (lo != w->lo || hi != w->hi || needs_record)
        r = (record){{WITH_PERIOD | step->volume}, 1};
    if (r.size) {
        add(&r, lo);
        add(&r, hi);
    }
    w->timbre = step->timbre;
    w->lo = lo;
    w->hi = hi;
    return r;
}

static void put_tick(writer *w, const ct_step *step, bool skipped) {
    writer before = *w;
    if (step->volume != w->held_volume)
        end_hold(w);
    w->held_volume = step->volume;
    bool needs_record = skipped && w->held_ticks <= w->held_skips;
    record r = w->is_expansion ? describe_expansion_tick(w, step, needs_record)
                               : describe_tick(w, step, needs_record);
    if (r.size) {
        end_hold(w);
        if (++w->records_in_a_row == MAX_RECORDS_IN_A_ROW)
            put_jump(w, (int)w->bytes->len + 1);
        put(w, r, skipped);
    } else if (skipped) {
        w->held_skips++;
    } else {
        w->held_ticks++;
    }
    // The next record has to serve a console that has skipped this one, too.
    if (skipped && (w->timbre != before.timbre || w->hi != before.hi))
        w->timbre = UNKNOWN;
    if (skipped && w->lo != before.lo)
        w->lo = UNKNOWN;
}

// This and the next return the offset at which the list's loop starts.
static int put_voice(writer *w, const ct_part *part, const ct_step *steps, const bool *skipped) {
    int loop = 0;
    for (int tick = 0; tick < part->frames; tick++) {
        if (!tick || tick == part->loop_start) {
            end_hold(w);
            loop = (int)w->bytes->len;
            w->timbre = w->lo = w->hi = UNKNOWN;
        }
        put_tick(w, &steps[tick], skipped[tick]);
    }
    end_hold(w);
    return loop;
}

static int put_events(writer *w, const ct_part *part, const ct_step *steps, const bool *skipped) {
    int loop = 0;
    for (int start = 0, end = 0; start < part->frames; start = end) {
        end = MIN(ct_event_end(part, steps, start), start + MAX_EVENT_WAIT);
        loop = start == part->loop_start ? (int)w->bytes->len : loop;
        int skips = 0;
        int code = steps[start].flags & CT_STEP_EVENT ? FIRST_EVENT + steps[start].pitch : NO_EVENT;
        for (int tick = start; tick < end; tick++)
            skips += skipped[tick] ? 1 : 0;
        if (skips < end - start)
            put(w, (record){{code, end - start - skips - 1}, 2}, false);
        if (skips)
            put(w, (record){{NO_EVENT, skips - 1}, 2}, true);
    }
    return loop;
}

// Returns the list's bytes, with those of the jumps' places.
static int write_list(GString *out, const writer *w, int part, bool wide) {
    g_autofree char *label = g_strdup_printf("ct_records_%d", part);
    int from = 0, place_bytes = wide ? 2 : 1;
    for (guint i = 0; i < w->jumps->len; i++) {
        jump j = g_array_index(w->jumps, jump, i);
        ct_ca65_bytes(out, i ? NULL : label, w->bytes->data + from, j.after - from);
        int target = j.to;
        for (guint other = 0; other < w->jumps->len; other++)
            target += g_array_index(w->jumps, jump, other).after <= j.to ? place_bytes : 0;
        if (wide)
            g_string_append_printf(out, "        .word %s + %d\n", label, target);
        else
            g_string_append_printf(out, "        .byte <(%s - ct_records + %d)\n", label, target);
        from = j.after;
    }
    ct_ca65_bytes(out, w->jumps->len ? NULL : label, w->bytes->data + from, w->bytes->len - from);
    return (int)(w->bytes->len + w->jumps->len * place_bytes);
}

// Returns the bytes of its list.
static int write_part(GString *out, const ct_nes_bank *bank, int number, bool wide, bool *has_jumps) {
    const ct_skips *skips = &bank->skips[ct_span_at(bank->spans, number).track];
    ct_part part = bank->parts[number];
    int voice = ct_span_at(bank->spans, number).voice;
    int lane = ct_nes_bank_lane_of_voice(bank, voice);
    if (part.loop_start >= 0)
        part.frames = skips->ticks;
    g_autofree ct_step *steps = g_new(ct_step, part.frames);
    for (int tick = 0; tick < part.frames; tick++)
        steps[tick] = part.steps[lane][part.loop_start < 0 ? tick : ct_skips_frame(skips, tick)];
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(jump));
    writer w = {.bytes = bytes,
                .jumps = jumps,
                .is_noise = voice == CT_NOISE,
                .is_expansion = voice >= CT_APU_VOICES};
    int loop = lane < bank->tones ? put_voice(&w, &part, steps, skips->skipped)
                                  : put_events(&w, &part, steps, skips->skipped);
    if (part.loop_start < 0)
        put(&w, (record){{END}, 1}, false);
    else
        put_jump(&w, loop);
    *has_jumps |= jumps->len > 0;
    return write_list(out, &w, number, wide);
}

// The first byte of all is an END, which a lane without an effect points to.
int ct_nes_write_records(GString *out, const ct_nes_bank *bank, bool wide, bool *has_jumps) {
    int bytes = 1;
    ct_ca65_bytes(out, "ct_records", &(uint8_t){END}, 1);
    for (int part = 0; part < bank->input.part_count; part++)
        bytes += write_part(out, bank, part, wide, has_jumps);
    return bytes;
}

bool ct_nes_records_can_play(const ct_nes_bank *bank) {
    for (const ct_part *part = bank->parts; part < bank->parts + bank->input.part_count; part++)
        for (int lane = bank->tones; lane < bank->input.lanes; lane++)
            for (int frame = 0; part->steps[lane] && frame < part->frames; frame++)
                if (FIRST_EVENT + part->steps[lane][frame].pitch > UINT8_MAX)
                    return false;
    return true;
}
