// The YM2612 as a ct_chip; its patches; and what is done to its songs for any purpose.
#include "chips/ym2612/ym2612.h"

#include <math.h>

// ---- Patches and drums ----

static void read_patch(const ct_soundtrack *soundtrack, const ct_cell *cell, void *out, size_t size) {
    GBytes *bytes = soundtrack->patches->pdata[cell->patch];
    if (g_bytes_get_size(bytes) == size)
        memcpy(out, g_bytes_get_data(bytes, NULL), size);
}

ct_ym_patch ct_ym_patch_of(const ct_soundtrack *soundtrack, const ct_cell *cell) {
    ct_ym_patch patch = {0};
    read_patch(soundtrack, cell, &patch, sizeof patch);
    return patch;
}

ct_ym_drum ct_ym_drum_of(const ct_soundtrack *soundtrack, const ct_cell *cell) {
    ct_ym_drum drum = {0};
    read_patch(soundtrack, cell, &drum, sizeof drum);
    return drum;
}

ct_ym_patch ct_ym_at_level(ct_ym_patch patch, int level) {
    for (int op = 0; op < CT_YM_OPERATORS; op++) {
        uint8_t *attenuation = &patch.operators[op][CT_YM_ATTENUATION];
        if (ct_ym_carriers(&patch) >> op & 1)
            *attenuation = MIN(*attenuation + CT_YM_LOUDEST - level, CT_YM_LOUDEST);
    }
    return patch;
}

// A carrier that is turned right down stays so, as it then gives the same patch at every level.
int ct_ym_take_level(ct_ym_patch *patch) {
    int least = CT_YM_LOUDEST, carriers = ct_ym_carriers(patch);
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        if (carriers >> op & 1)
            least = MIN(least, patch->operators[op][CT_YM_ATTENUATION]);
    for (int op = 0; op < CT_YM_OPERATORS; op++) {
        uint8_t *attenuation = &patch->operators[op][CT_YM_ATTENUATION];
        if (carriers >> op & 1 && (*attenuation < CT_YM_LOUDEST || least == CT_YM_LOUDEST))
            *attenuation -= least;
    }
    return CT_YM_LOUDEST - least;
}

void ct_ym_clear_unused_bits(ct_ym_patch *patch) {
    static const uint8_t USED_BITS[CT_YM_OPERATOR_BYTES] = {0x7F, 0x7F, 0xDF, 0x9F, 0x1F, 0xFF, 0x0F};
    for (int op = 0; op < CT_YM_OPERATORS; op++) {
        for (int byte = 0; byte < CT_YM_OPERATOR_BYTES; byte++)
            patch->operators[op][byte] &= USED_BITS[byte];
        if (!(patch->operators[op][CT_YM_SSG] & CT_YM_SSG_ON))
            patch->operators[op][CT_YM_SSG] = 0;
    }
    patch->algorithm &= 0x3F;
    patch->depths &= CT_YM_TREMOLO_DEPTH | CT_YM_VIBRATO_DEPTH;
}

bool ct_ym_uses_lfo(const ct_ym_patch *patch) {
    for (int op = 0; op < CT_YM_OPERATORS; op++)
        if (patch->depths & CT_YM_TREMOLO_DEPTH && patch->operators[op][CT_YM_DECAY] & CT_YM_TREMOLO_ON)
            return true;
    return patch->depths & CT_YM_VIBRATO_DEPTH;
}

// ---- Pitches ----

enum { A440_NOTE = 45, TOP_BLOCK = 7 };

// An operator's phase has 20 bits, and grows by half of ct_ym_frequency in each sample.
static double hz_a_step(ct_region region) {
    return (double)ct_ym_clock_hz(region) / CT_YM_CLOCKS_A_SAMPLE / (1 << 21);
}

// Each octave has a block of its own, as in trackers, so that key scaling is as a patch's maker heard it.
void ct_ym_tune_equally(ct_song *song) {
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        double hz = 440 * exp2((note - A440_NOTE) / 12.0);
        int block = MIN(note / 12 + 1, TOP_BLOCK);
        int fnum = (int)lround(hz / hz_a_step(CT_NTSC) / (1 << block));
        song->chips[0]->scale[note] = block << CT_YM_FNUM_BITS | MIN(fnum, CT_YM_MAX_FNUM);
    }
}

int ct_ym_scale_pitch(int pitch, double ratio) {
    int block = pitch >> CT_YM_FNUM_BITS;
    double fnum = (pitch & CT_YM_MAX_FNUM) * ratio;
    for (; fnum > CT_YM_MAX_FNUM && block < TOP_BLOCK; block++)
        fnum /= 2;
    return block << CT_YM_FNUM_BITS | (int)MIN(lround(fnum), CT_YM_MAX_FNUM);
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    return channel == CT_YM_DAC ? 0 : ct_ym_frequency(cell->pitch) * hz_a_step(song->region);
}

// ---- Songs ----

void ct_ym_add_to(ct_song *song) {
    ct_timeline old = song->timeline;
    ct_song_chip *psg = song->chips[0];
    ct_timeline_init(&song->timeline, 0);
    song->chip_count = 0;
    ct_song_add_chip(song, &ct_ym2612_chip);
    ct_ym_tune_equally(song);
    ct_song_chip *moved = ct_song_add_chip(song, &ct_psg_chip);
    g_free(moved->settings);
    *moved = *psg;
    moved->first_voice = CT_YM_VOICES;
    g_free(psg);
    for (int frame = 0; frame < ct_timeline_frames(&old); frame++) {
        ct_cell cells[CT_YM_SONG_VOICES] = {0};
        memcpy(cells + CT_YM_VOICES, ct_timeline_cell(&old, frame, 0), CT_PSG_VOICES * sizeof *cells);
        ct_timeline_append(&song->timeline, cells, ct_timeline_position(&old, frame));
    }
    song->timeline.loops = old.loops;
    song->timeline.loop_start = old.loop_start;
    ct_timeline_clear(&old);
}

ct_song *ct_ym_copy_psg_part(const ct_song *song) {
    ct_song *part = ct_song_new(&ct_psg_chip);
    part->name = g_strdup(song->name);
    part->file = g_strdup(song->file);
    part->is_effect = song->is_effect;
    part->priority = song->priority;
    part->region = song->region;
    part->rate_hz = song->rate_hz;
    part->tick_us = song->tick_us;
    void *settings = ct_psg_of(part)->settings;
    *part->chips[0] = *ct_psg_of(song);
    part->chips[0]->first_voice = 0;
    part->chips[0]->settings = memcpy(settings, ct_psg_settings_of(song), sizeof(ct_psg_settings));
    const ct_timeline *timeline = &song->timeline;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        ct_timeline_append(&part->timeline, ct_timeline_cell(timeline, frame, CT_YM_VOICES),
                           ct_timeline_position(timeline, frame));
    part->timeline.loops = timeline->loops;
    part->timeline.loop_start = timeline->loop_start;
    return part;
}

bool ct_ym_lfo_is_heard(const ct_soundtrack *soundtrack, const ct_cell *cells) {
    for (int channel = 0; channel < CT_YM_FM_CHANNELS; channel++) {
        ct_ym_patch patch = ct_ym_patch_of(soundtrack, &cells[channel]);
        if (cells[channel].flags & CT_SOUNDS && ct_ym_uses_lfo(&patch))
            return true;
    }
    return false;
}

void ct_ym_drop_unused(const ct_soundtrack *soundtrack, ct_song *song) {
    const ct_timeline *timeline = &song->timeline;
    bool has_fm6 = false, has_drums = false, has_lfo = false;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        const ct_cell *cells = ct_timeline_cell(timeline, frame, 0);
        has_fm6 |= cells[CT_FM6].flags && !cells[CT_YM_DAC].flags;
        has_drums |= (cells[CT_YM_DAC].flags & CT_RESTART) != 0;
        has_lfo = has_lfo || ct_ym_lfo_is_heard(soundtrack, cells);
    }
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        ct_cell *cells = ct_timeline_cell(timeline, frame, 0);
        if (!has_fm6)
            cells[CT_FM6] = (ct_cell){0};
        if (!has_fm6 && !has_drums)
            cells[CT_YM_DAC] = (ct_cell){0};
        if (!has_lfo)
            cells[CT_YM_LFO] = (ct_cell){0};
    }
}

int ct_ym_drum_frames(const ct_soundtrack *soundtrack, const ct_song *song) {
    int frames = 0;
    double end = 0;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, CT_YM_DAC);
        if (cell->flags & CT_RESTART) {
            ct_ym_drum drum = ct_ym_drum_of(soundtrack, cell);
            double seconds = (double)g_bytes_get_size(soundtrack->samples->pdata[cell->pitch]) / drum.rate_hz;
            end = drum.loop_bytes ? INFINITY : frame + seconds * ct_song_exact_hz(song);
        } else if (cell->flags != CT_SOUNDS) {
            end = 0;
        }
        if (frame < end)
            frames = frame + 1;
    }
    return frames;
}

// An effect gives its channels back as soon as it cannot be heard. A song keeps them while anything fades.
static bool is_over(const ct_song *song, int frame) {
    const ct_cell *cells = ct_timeline_cell(&song->timeline, frame, 0);
    for (int voice = 0; voice < song->timeline.voices; voice++) {
        bool is_heard = cells[voice].flags & CT_SOUNDS && cells[voice].level;
        if (voice != CT_YM_DAC && (song->is_effect ? is_heard : cells[voice].flags))
            return false;
    }
    return true;
}

void ct_ym_end_track(const ct_soundtrack *soundtrack, ct_song *song) {
    int frames = ct_timeline_frames(&song->timeline), least = ct_ym_drum_frames(soundtrack, song);
    while (frames > least && is_over(song, frames - 1))
        frames--;
    ct_timeline_truncate(&song->timeline, frames);
    ct_timeline_append(&song->timeline, (ct_cell[CT_YM_SONG_VOICES]){{0}}, (ct_position){0});
    song->timeline.loops = false;
}

static bool is_stereo(const ct_song *song) {
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        for (int channel = 0; channel < CT_YM_CHANNELS; channel++) {
            const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, channel);
            int sides = cell->unit & CT_YM_SIDES;
            if (cell->flags & CT_SOUNDS && sides && sides != CT_YM_SIDES)
                return true;
        }
    }
    return false;
}

static const ct_chip_voice VOICES[CT_YM_VOICES] = {{"FM 1", .level_bits = 7},
                                                   {"FM 2", .level_bits = 7},
                                                   {"FM 3", .level_bits = 7},
                                                   {"FM 4", .level_bits = 7},
                                                   {"FM 5", .level_bits = 7},
                                                   {"FM 6", .level_bits = 7},
                                                   {"DAC", .plays_samples = true},
                                                   {.name = "FM 3's operator 1"},
                                                   {.name = "FM 3's operator 2"},
                                                   {.name = "FM 3's operator 3"},
                                                   {.name = "LFO"}};

const ct_chip ct_ym2612_chip = {
    .key = "ym2612",
    .name = "the YM2612",
    .voices = VOICES,
    .voice_count = CT_YM_VOICES,
    .channel_count = CT_YM_CHANNELS,
    .hz = hz_of,
    .is_stereo = is_stereo,
    .most_effects = UINT8_MAX,
    .effects_suit_any_region = true,
    .can_be_dropped = true,
    .listener = &ct_ym_listening,
    .synth = &ct_ym_synthesiser,
    .editor = &ct_ym_editor,
    .score_reader = &ct_ym_score_reader,
    .score_writer = &ct_ym_score_writer,
};
