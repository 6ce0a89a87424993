// The MMC5 as a ct_chip, and its PCM's registers.
#include "chips/mmc5/mmc5.h"

#include "song/hints.h"

bool ct_mmc5_write_pcm(ct_mmc5_pcm *pcm, int address, uint8_t value) {
    int before = pcm->level;
    if (address == CT_MMC5_PCM_CONTROL)
        pcm->reads = value & CT_MMC5_PCM_READS;
    else if (value && !pcm->reads)
        pcm->level = value;
    return pcm->level != before;
}

void ct_mmc5_tune_equally(ct_song *song) {
    ct_apu_tune_like_pulses(song, &ct_mmc5_chip, 1);
}

static double hz_of(const ct_song *song, int channel, const ct_cell *cell) {
    return channel == CT_MMC5_PCM ? 0 : ct_apu_chip.hz(song, channel, cell);
}

static const ct_chip_voice VOICES[CT_MMC5_VOICES] = {
    {"MMC5 pulse 1", .level_bits = 4}, {"MMC5 pulse 2", .level_bits = 4}, {.name = "MMC5 PCM"}};

static const ct_hint_rules HINTS = {.min_period = CT_MMC5_MIN_PERIOD,
                                    .max_period = CT_APU_MAX_PERIOD,
                                    .extra_clocks = 1,
                                    .noise_voices = 1 << CT_MMC5_PCM,
                                    .trilling_voice = -1};

const ct_chip ct_mmc5_chip = {
    .key = "mmc5",
    .name = "the MMC5",
    .voices = VOICES,
    .voice_count = CT_MMC5_VOICES,
    .channel_count = CT_MMC5_VOICES,
    .hz = hz_of,
    .most_effects = UINT8_MAX,
    .can_be_dropped = true,
    .listener = &ct_mmc5_listening,
    .synth = &ct_mmc5_synthesiser,
    .hints = &HINTS,
    .score_reader = &ct_mmc5_score_reader,
    .score_writer = &ct_mmc5_score_writer,
    .editor = &ct_mmc5_editor,
};
