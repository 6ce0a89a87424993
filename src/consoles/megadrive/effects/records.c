// The records in which the Mega Drive keeps its effects. docs/megadrive-format.md specifies them.
#include "consoles/megadrive/effects/effects.h"

#include "base/bytes.h"

enum { END, LOOP, FORK };
enum { HOLDS_TONE = 0x10, HAS_CLOCK = 0x20, HAS_NOISE = 0x40, HAS_PERIOD = 0x80, RESTARTS = 0x80 };

typedef struct {
    const ct_timeline *timeline;
    int voice;
    bool has_noise;
    bool follows_own_tone2; // while that sounds, so that its noise needs no period
    ct_psg_extent tone;
} part;

// Periods 0 and 1 are the same to the chip, which leaves 0 to say that tone 2 is not to be touched.
static void put_noise(md_effect_records *effects, const ct_cell *noise, bool keeps_clock) {
    ct_put_number(
        effects->bytes,
        (noise->flags & CT_RESTART ? RESTARTS : 0) | noise->unit << 4 | (CT_PSG_LOUDEST - noise->level), 1);
    int period = keeps_clock ? 0 : MAX(noise->pitch, 1);
    if (ct_psg_follows(noise))
        ct_put_number(effects->bytes, (period << 4 & 0xF0) | period >> 4 << 8 * (effects->clock_bytes - 1),
                      effects->clock_bytes);
}

// A silent tone's channel may have clocked the noise meanwhile, so its period is sent again.
static void put_record(md_effect_records *effects, const part *s, int frame) {
    const ct_cell *tone = ct_timeline_cell(s->timeline, frame, s->voice),
                  *noise = s->has_noise ? ct_timeline_cell(s->timeline, frame, CT_PSG_NOISE) : &(ct_cell){0},
                  *before = frame ? ct_timeline_cell(s->timeline, frame - 1, s->voice) : &(ct_cell){0};
    bool joins = s->timeline->loops && frame == s->timeline->loop_start;
    bool retunes = tone->level && (joins || !before->level || before->pitch != tone->pitch);
    ct_put_number(
        effects->bytes,
        (CT_PSG_LOUDEST - tone->level) | (frame >= s->tone.from && frame < s->tone.to) * HOLDS_TONE |
            ct_psg_follows(noise) * HAS_CLOCK | (noise->level > 0) * HAS_NOISE | retunes * HAS_PERIOD,
        1);
    if (noise->level)
        put_noise(effects, noise,
                  s->follows_own_tone2 && ct_timeline_cell(s->timeline, frame, CT_TONE2)->level);
    if (retunes)
        ct_put_number(effects->bytes, (tone->pitch & 15) | tone->pitch >> 4 << 8, 2);
}

static void put_part(md_effect_records *effects, const part *s) {
    int frames = MAX(s->tone.to, s->has_noise ? ct_psg_effect_extent(s->timeline, CT_PSG_NOISE).to : 0);
    guint loop_at = 0;
    for (int frame = 0; frame < frames; frame++) {
        loop_at = frame == s->timeline->loop_start ? effects->bytes->len : loop_at;
        put_record(effects, s, frame);
    }
    bool loops = s->timeline->loops && frames > s->timeline->loop_start;
    ct_put_number(effects->bytes, loops ? LOOP : END, 1);
    ct_put_number(effects->bytes, loop_at - (effects->bytes->len + 1), 2 * loops);
}

static void put_effect(md_effect_records *effects, const ct_song *effect) {
    md_effect_parts parts = md_split_effect(effect);
    GByteArray *out = effects->bytes;
    for (int number = 0; number < parts.count; number++) {
        bool is_last = number == parts.count - 1;
        int voice = parts.voices[number];
        ct_put_number(out, FORK, 3 * !is_last);
        guint start = out->len;
        put_part(effects, &(part){&effect->timeline, voice, number == 0, parts.third_clocks_noise,
                                  ct_psg_effect_extent(&effect->timeline, voice)});
        for (int i = 0; !is_last && i < 2; i++)
            out->data[start - 2 + i] = (out->len - start) >> 8 * i;
    }
}

static void survey_noise(md_effect_records *effects, const ct_timeline *timeline) {
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        const ct_cell *noise = ct_timeline_cell(timeline, frame, CT_PSG_NOISE);
        if (ct_psg_follows(noise))
            effects->clock_bytes = MAX(effects->clock_bytes, 1 + (noise->pitch > UINT8_MAX));
    }
}

void md_effect_records_encode(md_effect_records *effects, const ct_soundtrack *soundtrack) {
    *effects =
        (md_effect_records){.bytes = g_byte_array_new(), .offsets = g_array_new(false, false, sizeof(int))};
    for (guint number = 0; number < soundtrack->effects->len; number++)
        survey_noise(effects, &((const ct_song *)soundtrack->effects->pdata[number])->timeline);
    g_array_append_val(effects->offsets, effects->bytes->len);
    for (guint number = 0; number < soundtrack->effects->len; number++) {
        put_effect(effects, soundtrack->effects->pdata[number]);
        g_array_append_val(effects->offsets, effects->bytes->len);
    }
}

void md_read_effect_record(const uint8_t *code, ct_live_psg_slot *slot) {
    if (*code == LOOP)
        code += 2 + (int16_t)(code[1] | code[2] << 8);
    slot->has_tone = *code & HOLDS_TONE;
    slot->has_noise = *code & HAS_NOISE;
    slot->has_clock = *code & HAS_CLOCK;
}

void md_effect_records_clear(md_effect_records *effects) {
    g_clear_pointer(&effects->bytes, g_byte_array_unref);
    g_clear_pointer(&effects->offsets, g_array_unref);
}
