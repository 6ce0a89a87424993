// The MMC5 in a .tune. Its pulses are read and written as the 2A03's are, and a number in the PCM's cell is a
// level to load. mmc5.h describes the cells.
#include "chips/apu/score.h"

#include "chips/mmc5/mmc5.h"

enum { PULSES = 1 << CT_MMC5_PULSE1 | 1 << CT_MMC5_PULSE2, TOP = CT_APU_MAX_PERIOD };

static const tune_setting SETTINGS[] = {TUNE_LEVEL_SETTINGS(PULSES, 15),
                                        {"duty", TUNE_WAVE, PULSES, .high = 3},
                                        TUNE_PITCH_SETTINGS(PULSES, TOP),
                                        CT_APU_DECAY_SETTINGS(PULSES),
                                        CT_APU_LENGTH_SETTINGS(PULSES, "quarter frames"),
                                        {0}};

static const tune_channel CHANNELS[CT_MMC5_VOICES] = {
    {"mmc5-pulse1", .top_pitch = TOP},
    {"mmc5-pulse2", .top_pitch = TOP},
    {"mmc5-pcm", UINT8_MAX, .is_unpitched = true, .sounds = "a level from 1 to 255"}};

// ---- Reading ----

// The chip ignores a level of 0.
static int read_level(tune_lexer *in, int channel, const char *word) {
    return channel == CT_MMC5_PCM && tune_is_number(word) ? tune_number(in, word, "a level", 1, UINT8_MAX)
                                                          : TUNE_NONE;
}

static void tick(tune_player *p, ct_cell *cells) {
    for (int channel = 0; channel < CT_MMC5_PULSES; channel++)
        if (p->voices[channel].on)
            cells[channel] = ct_mmc5_if_heard(ct_apu_tick_tone(p, channel));
    const tune_voice *pcm = &p->voices[CT_MMC5_PCM];
    if (pcm->told.starts)
        cells[CT_MMC5_PCM] = (ct_cell){.level = pcm->pitch, .flags = CT_LOAD};
}

static void end_section(tune_player *p) {
    for (int channel = 0; channel < CT_MMC5_PULSES; channel++)
        ct_apu_wait_for_note(p, channel);
}

const tune_chip_reader ct_mmc5_score_reader = {
    .consoles = {"nes"},
    .channels = CHANNELS,
    .settings = SETTINGS,
    .defaults = {[CT_APU_DECAY_SLOT] = CT_APU_OFF, [CT_APU_LENGTH_SLOT] = CT_APU_OFF},
    .pitch_offset = 1,
    .set_scale = ct_mmc5_tune_equally,
    .read_pitch = read_level,
    .tick = tick,
    .rings_out = ct_apu_counts_down,
    .end_section = end_section,
    .lowest_pitch = CT_MMC5_MIN_PERIOD,
    .near_pitches = CT_APU_NEAR_PERIODS,
};

// ---- Writing ----

// The PCM never has CT_SOUNDS, so it has no notes.
static void write_level(GString *out, const tune_column *c, int frame, int *told) {
    (void)told;
    if (tune_cell(c, frame)->flags & CT_LOAD)
        g_string_append_printf(out, " %d", tune_cell(c, frame)->level);
}

// Nobody hears the load of a halted length counter.
static void drop_unheard(const ct_song *song, int frame, int channel, ct_cell *cell) {
    (void)song, (void)frame, (void)channel;
    if (cell->level & CT_APU_HALT)
        cell->length = 0;
}

const tune_chip_writer ct_mmc5_score_writer = {
    .instrument_names = {"pulse", "pulse"},
    .goes_on = ct_apu_goes_on,
    .choose_note = ct_apu_choose_note,
    .read_cell = ct_apu_read_cell,
    .describe_instrument = ct_apu_describe_instrument,
    .write_cell = write_level,
    .drop_unheard = drop_unheard,
};
