// Encodes the effects, and notes what the driver needs code for. docs/sms/format.md specifies the bytes.
//
// Every record has its levels, so that the mixer can play any frame without knowing the last. Only a tone's
// period is left out where it has not changed. The effects are surveyed first, because what any one of them
// needs, such as stereo, changes the form of all their records.
//
// effect = [mask] tones | distance:u16 tones tones
// tones  = (CHORD distance:u16 tone)* tone
// tone   = [header] step* (END | LOOP distance:u16 | [TAIL step+] LAP distance:u16)
// step   = [CHANGE | length] record [AGAIN count [count]]
// record = GAP | noise | tone's code [sides] [noise] [period:u16]
#include "consoles/sms/lower/effects.h"

#include "base/bytes.h"
#include "consoles/sms/music.h"

#include <math.h>

// The codes of drivers/sms/constants.s.
enum { LAP, CHANGE, TAIL = 0x08, LOOP, AGAIN = 0x18, END = 0x20, GAP = 0x22, CHORD = 0x80 };
enum { TONE = 0x40, TONE_HAS_NOISE = 0x20, TONE_HAS_PERIOD = 0x10 };
enum { NOISE = 0x80, NOISE_RESTARTS = 0x40, NOISE_IS_WHITE = 0x20, NOISE_HAS_CLOCK = 0x10 };
enum { NOISE_LATCH = 0xE0 };

// A shorter run of equal frames is as small spelt out. A longer one would overflow the driver's count.
enum { SHORTEST_RUN = 4, LONGEST_RUN = 255 };

// In bytes. The code that repeats a record cannot reach further back.
enum { LONGEST_REPEATED_RECORD = 7 };

// Each channel's bit in PSGlib's masks.
static const int MASKS[CT_PSG_CHANNELS] = {4, 8, 1, 2};
// The driver takes an empty mask to mean that no effect plays, so one that never sounds has this bit.
enum { MASK_NONE = 0x20 };

// The sides that a voice is off are given for every channel, since the effect may play on any.
enum { EVERY_CHANNEL = 15 };

typedef struct {
    ct_sms_effects *effects;
    const ct_sms_effect *effect;
    const ct_sms_effect_tone *tone;
    bool is_twin, marks_changes;
    guint loop_at;
} encoder;

static ct_sms_sound sound_at(const encoder *e, int step) {
    return step >= 0 && step < e->tone->end ? ct_sms_sound_at(e->effect, e->tone, step) : (ct_sms_sound){0};
}

// With twins, only the twin leaves steps out.
static bool is_left_out(const encoder *e, int step) {
    return (e->is_twin || !e->effects->options.has_twins) && step >= 0 && e->effect->is_left_out[step];
}

// Whether a jump leads to the step.
static bool is_join(const encoder *e, int step) {
    return step == e->effect->loop_step && (e->tone->loops || e->effects->options.for_psglib);
}

// A period is stored unless the chip has it from the step before, whether or not that step is left out. After
// a silence it is stored again, as the channel may have clocked the noise meanwhile.
static bool needs_period(const encoder *e, int step) {
    ct_cell tone = sound_at(e, step).tone;
    if (!tone.level)
        return false;
    for (int from = step;; from--) {
        ct_cell before = sound_at(e, from - 1).tone;
        if (is_join(e, from) || !before.level || before.pitch != tone.pitch)
            return true;
        if (!is_left_out(e, from - 1))
            return false;
    }
}

static int tuned(const encoder *e, int period) {
    return e->is_twin ? MIN((int)lround(period * e->effects->retuning), CT_PSG_MAX_PERIOD) : period;
}

// An effect with all three tones has tone 2 already, so its noise can follow that like a fixed rate.
static void put_noise(GByteArray *out, const encoder *e, ct_sms_sound s) {
    bool restarts = s.noise.flags & CT_RESTART;
    bool has_clock = ct_psg_follows(&s.noise) && !(e->effect->tone_count == CT_PSG_TONES && s.tone.level);
    int period = MAX(tuned(e, s.noise.pitch), 1);
    int code = NOISE | (restarts ? NOISE_RESTARTS : 0) | (s.noise.unit & CT_PSG_WHITE ? NOISE_IS_WHITE : 0);
    ct_put_number(out, code | (has_clock ? NOISE_HAS_CLOCK : 0) | (CT_PSG_LOUDEST - s.noise.level), 1);
    int clock = (period & UINT8_MAX) | period >> 4 << 8;
    ct_put_number(out, has_clock ? clock : NOISE_LATCH | ct_sms_noise_code(&s.noise),
                  e->effects->has_wide_clocks ? 2 : 1);
    if (e->effects->has_stereo)
        ct_put_number(out, s.noise_sides * EVERY_CHANNEL, 1);
}

static GByteArray *make_record(const encoder *e, int step) {
    GByteArray *record = g_byte_array_new();
    ct_sms_sound s = sound_at(e, step);
    bool has_noise = s.noise.level, has_period = needs_period(e, step);
    int period = tuned(e, s.tone.pitch);
    int code = TONE | (has_noise ? TONE_HAS_NOISE : 0) | (has_period ? TONE_HAS_PERIOD : 0);
    if (s.holds)
        ct_put_number(record, code | (CT_PSG_LOUDEST - s.tone.level), 1);
    if (s.holds && e->effects->has_stereo)
        ct_put_number(record, s.tone_sides * EVERY_CHANNEL, 1);
    if (has_noise)
        put_noise(record, e, s);
    if (has_period)
        ct_put_number(record, (period & 15) | period >> 4 << 8, 2);
    if (!record->len)
        ct_put_number(record, GAP, 1);
    e->effects->has_blends |= s.holds && has_noise;
    e->effects->has_gaps |= !s.holds && !has_noise;
    return record;
}

// Whether drivers/sms/shortcut.s can play the step. It writes only a tone alone, or the level of noise alone,
// and only after a step of the same kind.
static bool is_steady(const encoder *e, int step) {
    ct_sms_sound now = sound_at(e, step), before = sound_at(e, step - 1);
    if (!step || is_join(e, step) || now.holds != before.holds || !now.noise.level != !before.noise.level)
        return false;
    return !now.noise.level || (!now.holds && !(now.noise.flags & CT_RESTART) &&
                                now.noise.unit == before.noise.unit && now.noise.pitch == before.noise.pitch);
}

// How many steps from `from` one record can play. The last step before `to` has its own, so that the driver
// never meets two such codes in a row, and sees a slot to be free as soon as it is.
static int run_length(const encoder *e, int from, int to) {
    ct_sms_sound first = sound_at(e, from);
    int length = 1;
    while (e->effects->options.for_psglib && !(first.noise.flags & CT_RESTART) && length < LONGEST_RUN &&
           from + length < to - 1 && !is_join(e, from + length)) {
        ct_sms_sound next = sound_at(e, from + length);
        if (next.holds != first.holds || !ct_cells_sound_alike(&next.tone, &first.tone) ||
            !ct_cells_sound_alike(&next.noise, &first.noise) || next.tone_sides != first.tone_sides ||
            next.noise_sides != first.noise_sides)
            break;
        length++;
    }
    return length < SHORTEST_RUN ? 1 : length;
}

static void put_again(const encoder *e, int step, int length, int record_bytes) {
    int counts = e->effects->options.leaves_out ? 2 : 1, at_50_hz = 0;
    for (int later = step; later < step + length; later++)
        at_50_hz += is_left_out(e, later) ? 0 : 1;
    ct_put_number(e->effects->bytes, END - record_bytes - counts, 1);
    ct_put_number(e->effects->bytes, length - 1, 1);
    if (e->effects->options.leaves_out)
        ct_put_number(e->effects->bytes, at_50_hz - 1, 1);
}

// Any code before a record keeps the shortcut from playing it, so CHANGE is needed only where there is no
// other.
static void put_steps(encoder *e, int from, int to) {
    GByteArray *out = e->effects->bytes;
    for (int step = from, length = 0; step < to; step += length) {
        g_autoptr(GByteArray) record = make_record(e, step);
        bool follows_code = (step == from && step) || length > 1;
        length = record->len <= LONGEST_REPEATED_RECORD ? run_length(e, step, to) : 1;
        if (step == e->effect->loop_step)
            e->loop_at = out->len;
        if (e->is_twin && is_left_out(e, step))
            continue;
        if (e->marks_changes && !follows_code && !is_steady(e, step))
            ct_put_number(out, CHANGE, 1);
        if (length == 1 && is_left_out(e, step))
            ct_put_number(out, record->len, 1);
        g_byte_array_append(out, record->data, record->len);
        if (length > 1)
            put_again(e, step, length, (int)record->len);
    }
}

// The distance counts from its own last byte.
static void put_jump(const encoder *e, int code) {
    GByteArray *out = e->effects->bytes;
    ct_put_number(out, code | (e->loop_at - (out->len + 2)) << 8, 3);
}

static void put_tone(encoder *e) {
    put_steps(e, 0, e->tone->end);
    if (e->tone->loops) {
        put_jump(e, LOOP);
        e->effects->has_loops = true;
    } else if (e->effects->options.for_psglib && !e->effect->song->timeline.loops) {
        if (e->tone->end < e->effect->step_count)
            ct_put_number(e->effects->bytes, TAIL, 1);
        put_steps(e, e->tone->end, e->effect->step_count);
        put_jump(e, LAP);
    } else {
        ct_put_number(e->effects->bytes, END, 1);
    }
}

// The channels that PSGlib's calls reserve for the effect, whatever the game asks.
static int own_mask(const ct_sms_effect *effect) {
    int mask = (ct_psg_uses_voice(effect->song, CT_PSG_NOISE) ? MASKS[CT_PSG_NOISE] : 0) |
               (ct_psg_longest_followed(effect->song) >= 0 ? MASKS[CT_TONE2] : 0);
    for (int tone = 0; tone < effect->tone_count; tone++)
        if (effect->tones[tone].held.to)
            mask |= MASKS[ct_sms_psglib_channel(effect, tone)];
    return mask ? mask : MASK_NONE;
}

// Fills in a distance from `start`, in the two bytes before that, to the end.
static void close_distance(GByteArray *out, guint start) {
    out->data[start - 2] = out->len - start;
    out->data[start - 1] = (out->len - start) >> 8;
}

static void put_tones(ct_sms_effects *effects, const ct_sms_effect *effect, bool is_twin) {
    GByteArray *out = effects->bytes;
    bool for_psglib = effects->options.for_psglib;
    for (int tone = 0; tone < MAX(effect->tone_count, 1); tone++) {
        bool is_last = tone >= effect->tone_count - 1;
        int channel = for_psglib ? ct_sms_psglib_channel(effect, tone) : 0;
        if (!is_last)
            ct_put_number(out, CHORD, 3); // with space for its distance
        guint start = out->len;
        if (effects->has_headers)
            ct_put_number(out, for_psglib ? effect->kind << 2 | channel : effect->kind, 1);
        put_tone(&(encoder){effects, effect, &effect->tones[tone], is_twin,
                            .marks_changes = effects->options.for_shortcut && channel == CT_TONE2});
        if (!is_last)
            close_distance(out, start);
    }
}

static void put_effect(ct_sms_effects *effects, const ct_sms_effect *effect) {
    if (effects->options.for_psglib)
        ct_put_number(effects->bytes, own_mask(effect), 1);
    if (effects->options.has_twins)
        ct_put_number(effects->bytes, 0, 2);
    guint start = effects->bytes->len;
    put_tones(effects, effect, false);
    if (effects->options.has_twins) {
        close_distance(effects->bytes, start);
        put_tones(effects, effect, true);
    }
}

static void list_orders(ct_sms_effects *effects, const ct_soundtrack *soundtrack) {
    int songs = (int)soundtrack->songs->len;
    ct_sms_channel_order *orders = effects->orders = g_new(ct_sms_channel_order, MAX(songs, 1));
    effects->song_orders = g_new(int, MAX(songs, 1));
    for (int track = 0; track < MAX(songs, 1); track++) {
        const ct_song *song = songs ? ct_soundtrack_song(soundtrack, track) : NULL;
        // The song's order goes after the known ones, and stays only if it is new.
        orders[effects->order_count] = ct_sms_order_channels(song, effects->has_clocks);
        int number = 0;
        while (memcmp(&orders[number], &orders[effects->order_count], sizeof *orders) != 0)
            number++;
        effects->song_orders[track] = number;
        effects->order_count = MAX(effects->order_count, number + 1);
    }
}

static bool has_own_order(const ct_sms_effects *effects, ct_sms_effect_kind kind) {
    const ct_sms_channel_order *orders = effects->orders;
    for (int number = 0; number < effects->order_count; number++)
        if (memcmp(orders[number].tones[kind], orders[number].tones[CT_SMS_PLAIN_EFFECT], CT_PSG_TONES) != 0)
            return true;
    return false;
}

static void survey(ct_sms_effects *effects, const ct_soundtrack *soundtrack) {
    double stretch = effects->options.has_twins ? MAX(effects->retuning, 1) : 1; // of a period, at most
    for (int number = 0; number < effects->count; number++) {
        const ct_song *song = soundtrack->effects->pdata[number];
        effects->list[number] =
            ct_sms_list_steps(song, effects->options.for_psglib, effects->options.leaves_out);
        effects->has_noise |= ct_psg_uses_voice(song, CT_PSG_NOISE);
        effects->has_noiseless |= !ct_psg_uses_voice(song, CT_PSG_NOISE);
        effects->has_clocks |= ct_psg_longest_followed(song) >= 0;
        effects->has_wide_clocks |= ct_psg_longest_followed(song) > (int)(UINT8_MAX / stretch);
        effects->has_stereo |= ct_psg_uses_voice(song, CT_PSG_STEREO);
        effects->has_chords |= effects->list[number].tone_count > 1;
        effects->has_empty |= !effects->list[number].tone_count;
    }
    if (!effects->count)
        return;
    effects->options.for_shortcut &= !effects->has_stereo;
    list_orders(effects, soundtrack);
    effects->has_headers = effects->has_chords || effects->options.for_psglib;
    for (int number = 0; number < effects->count; number++)
        effects->has_headers |= has_own_order(effects, effects->list[number].kind);
}

void ct_sms_effects_encode(ct_sms_effects *effects, const ct_soundtrack *soundtrack,
                           ct_sms_effect_options options) {
    int count = (int)soundtrack->effects->len;
    *effects = (ct_sms_effects){options, ct_sms_retuning(soundtrack), g_new(ct_sms_effect, count), count,
                                .bytes = g_byte_array_new()};
    survey(effects, soundtrack);
    effects->offsets = g_new0(int, count + 1);
    for (int number = 0; number < count; number++) {
        put_effect(effects, &effects->list[number]);
        effects->offsets[number + 1] = (int)effects->bytes->len;
    }
}

void ct_sms_read_effect_record(const ct_sms_effects *effects, int offset, ct_live_psg_slot *slot) {
    const uint8_t *code = effects->bytes->data + offset;
    if (*code == LOOP)
        code += 2 + (int16_t)(code[1] | code[2] << 8);
    else if (*code >= AGAIN && *code < END)
        code += (effects->options.leaves_out ? 2 : 1) + *code - END;
    if (*code >= CHANGE && *code < TAIL)
        code++;
    slot->has_tone = *code >= TONE && *code < NOISE;
    if (slot->has_tone && *code & TONE_HAS_NOISE)
        code += effects->has_stereo ? 2 : 1;
    slot->has_noise = *code >= NOISE;
    slot->has_clock = slot->has_noise && *code & NOISE_HAS_CLOCK;
}

void ct_sms_effects_clear(ct_sms_effects *effects) {
    for (int number = 0; number < effects->count; number++)
        g_free(effects->list[number].is_left_out);
    g_free(effects->list);
    g_byte_array_unref(effects->bytes);
    g_free(effects->offsets);
    g_free(effects->orders);
    g_free(effects->song_orders);
}
