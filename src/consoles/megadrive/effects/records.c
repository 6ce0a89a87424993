// Splits each effect into parts, and writes a record for each frame of each. Effects are small beside the
// streams, so nothing is packed but a period that stays the same. docs/megadrive/format.md specifies the
// bytes.
#include "consoles/megadrive/effects/effects.h"

#include "base/bytes.h"
#include "song/path.h"

#include <math.h>

// A level is a step of 2 dB.
static double energy_of(const ct_timeline *timeline, int voice) {
    double energy = 0;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        int level = ct_timeline_cell(timeline, frame, voice)->level;
        energy += level ? pow(10, 0.2 * level) : 0;
    }
    return energy;
}

// The bytes that the period of a noise that follows tone 2 needs; 0 if the effect has no such noise.
static int count_clock_bytes(const ct_song *effect) {
    int bytes = 0;
    for (int frame = 0; !md_is_recorded(effect) && frame < ct_timeline_frames(&effect->timeline); frame++) {
        const ct_cell *noise = ct_timeline_cell(&effect->timeline, frame, CT_PSG_NOISE);
        if (ct_psg_follows(noise))
            bytes = MAX(bytes, noise->pitch > UINT8_MAX ? 2 : 1);
    }
    return bytes;
}

bool md_has_following_noise(const ct_song *effect) {
    return count_clock_bytes(effect) > 0;
}

// An insertion sort by energy, in which a third part that clocks the noise stays last.
md_effect_parts md_split_effect(const ct_song *effect) {
    md_effect_parts parts = {.voices = {CT_TONE0}};
    double energies[CT_PSG_TONES];
    for (int voice = 0; voice < CT_PSG_TONES; voice++) {
        energies[voice] = energy_of(&effect->timeline, voice);
        if (!energies[voice])
            continue;
        int place = parts.count++;
        parts.third_clocks_noise = place == CT_TONE2 && md_has_following_noise(effect);
        for (; place && !parts.third_clocks_noise && energies[parts.voices[place - 1]] < energies[voice];
             place--)
            parts.voices[place] = parts.voices[place - 1];
        parts.voices[place] = voice;
    }
    parts.count = MAX(parts.count, 1);
    return parts;
}

// What may stand in place of a record; the flags of a record's first byte; and that of its noise's byte.
enum { END, LOOP, FORK };
enum { HOLDS_TONE = 0x10, HAS_CLOCK = 0x20, HAS_NOISE = 0x40, HAS_PERIOD = 0x80, RESTARTS = 0x80 };

typedef struct {
    const ct_timeline *timeline;
    int voice;
    bool has_noise;
    bool follows_own_tone2; // while that sounds, so that its noise needs no period
    ct_psg_extent tone;
    int clock_bytes; // the most that any effect needs
} part;

// Periods 0 and 1 are the same to the chip, which leaves 0 to say that tone 2 is not to be touched.
static void put_noise(GByteArray *out, const ct_cell *noise, bool keeps_clock, int clock_bytes) {
    int restarts = noise->flags & CT_RESTART ? RESTARTS : 0, period = keeps_clock ? 0 : MAX(noise->pitch, 1);
    ct_put_number(out, restarts | noise->unit << 4 | (CT_PSG_LOUDEST - noise->level), 1);
    if (ct_psg_follows(noise))
        ct_put_number(out, (period << 4 & 0xF0) | period >> 4 << (clock_bytes == 2 ? 8 : 0), clock_bytes);
}

// A silent tone's channel may have clocked the noise meanwhile, so its period is sent again.
static void put_record(GByteArray *out, const part *p, int frame) {
    const ct_cell *cells = ct_timeline_cell(p->timeline, frame, 0), *tone = &cells[p->voice];
    const ct_cell *noise = p->has_noise ? &cells[CT_PSG_NOISE] : &(ct_cell){0};
    const ct_cell *before = ct_cell_or_silence(p->timeline, frame - 1, p->voice);
    bool joins = p->timeline->loops && frame == p->timeline->loop_start;
    bool retunes = tone->level && (joins || !before->level || before->pitch != tone->pitch);
    int flags = (frame >= p->tone.from && frame < p->tone.to ? HOLDS_TONE : 0) | (retunes ? HAS_PERIOD : 0) |
                (ct_psg_follows(noise) ? HAS_CLOCK : 0) | (noise->level ? HAS_NOISE : 0);
    ct_put_number(out, flags | (CT_PSG_LOUDEST - tone->level), 1);
    if (noise->level)
        put_noise(out, noise, p->follows_own_tone2 && cells[CT_TONE2].level, p->clock_bytes);
    if (retunes)
        ct_put_number(out, (tone->pitch & 15) | tone->pitch >> 4 << 8, 2);
}

static void put_part(GByteArray *out, const part *p) {
    int frames = MAX(p->tone.to, p->has_noise ? ct_psg_effect_extent(p->timeline, CT_PSG_NOISE).to : 0);
    guint loop_at = 0;
    for (int frame = 0; frame < frames; frame++) {
        loop_at = frame == p->timeline->loop_start ? out->len : loop_at;
        put_record(out, p, frame);
    }
    bool loops = p->timeline->loops && frames > p->timeline->loop_start;
    ct_put_number(out, loops ? LOOP : END, 1);
    if (loops)
        ct_put_number(out, loop_at - (out->len + 1), 2);
}

// Each part but the last has a fork before it, which says how far on the next is.
static void put_effect(GByteArray *out, const ct_song *effect, int clock_bytes) {
    md_effect_parts parts = md_split_effect(effect);
    for (int number = 0; number < parts.count; number++) {
        int voice = parts.voices[number];
        g_autoptr(GByteArray) records = g_byte_array_new();
        put_part(records, &(part){&effect->timeline, voice, number == 0, parts.third_clocks_noise,
                                  ct_psg_effect_extent(&effect->timeline, voice), clock_bytes});
        if (number < parts.count - 1)
            ct_put_number(out, FORK | records->len << 8, 3);
        g_byte_array_append(out, records->data, records->len);
    }
}

void md_write_effects(GByteArray *out, const md_image *image) {
    const ct_soundtrack *soundtrack = &image->psg;
    guint count = soundtrack->effects->len, start = out->len;
    if (!count)
        return;
    int clock_bytes = 0;
    for (guint i = 0; i < count; i++)
        clock_bytes = MAX(clock_bytes, count_clock_bytes(soundtrack->effects->pdata[i]));
    md_put_number(out, clock_bytes, 1);
    for (int rank = 0; rank < CT_PSG_TONES; rank++)
        md_put_number(out, MD_SLOT_BYTES * ct_psg_effect_channel(clock_bytes > 0, rank), 1);
    size_t offsets = out->len;
    g_byte_array_set_size(out, out->len + 4 * count);
    for (size_t i = 0; i < count; i++) {
        bool is_sampled = md_sampled_effect_at(image, (int)i);
        if (is_sampled && out->len % 2)
            md_put_number(out, 0, 1);
        md_set_number(out->data + offsets + 4 * i, out->len - start, 4);
        if (is_sampled)
            md_write_sampled_effect(out, image, (int)i);
        else
            put_effect(out, soundtrack->effects->pdata[i], clock_bytes);
    }
    if (out->len % 2)
        md_put_number(out, 0, 1);
}

void md_read_effect_record(const uint8_t *code, ct_live_psg_slot *slot) {
    if (*code == LOOP)
        code += 2 + (int16_t)(code[1] | code[2] << 8);
    slot->has_tone = *code & HOLDS_TONE;
    slot->has_noise = *code & HAS_NOISE;
    slot->has_clock = *code & HAS_CLOCK;
}
