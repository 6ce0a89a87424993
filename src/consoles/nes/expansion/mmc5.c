// Lowers the MMC5 for drivers/nes/mmc5.s. Its pulses need restarts where the 2A03's would.
#include "consoles/nes/expansion/expansion.h"

#include "chips/mmc5/mmc5.h"
#include "consoles/nes/lower/lower.h"

enum { PULSE, PCM };

static int scale_pulse(const ct_cell *cell, int volume) {
    return cell->level & CT_APU_CONSTANT_VOLUME ? ct_nes_scale_nibble(cell, volume) : cell->level;
}

static const ct_nes_kind KINDS[] = {
    [PULSE] = {"mmc5_pulse", CT_MMC5_PULSE1, CT_MMC5_PULSES, .law = CT_NES_PERIOD, .extra_clocks = 1,
               .max_pitch = CT_APU_MAX_PERIOD, .rest_timbre = CT_NES_PLAIN_TIMBRE,
               .loud_bits = CT_NES_PLAIN_TIMBRE, .registers = {0, 4}, .scale = scale_pulse,
               .dies_away = ct_apu_is_timed},
    [PCM] = {"mmc5_pcm", CT_MMC5_PCM, 1, .loud_bits = UINT8_MAX}};

// A restart's command is the length counter's load, with 32 for 0. The load does not matter where the counter
// is halted, so there it is the one whose command is short.
static ct_step *lower_pulse(const ct_song *song, int column) {
    g_auto(ct_joins) joins;
    ct_joins_init(&joins, song);
    ct_step *steps = ct_nes_lower_tone(&song->timeline, &joins, column);
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        const ct_cell *cell = ct_timeline_cell(&song->timeline, frame, column);
        if (steps[frame].action_count)
            steps[frame].command = cell->length ? cell->length : CT_APU_LENGTH_LOADS;
        if (steps[frame].action_count && !(cell->flags & CT_SHAPED))
            steps[frame].command = CT_NES_RESTART;
        steps[frame].action_count = 0;
    }
    return steps;
}

static ct_step make_load(void *context, const ct_cell *cell) {
    (void)context;
    return cell->flags ? (ct_step){.volume = cell->level & 15, .timbre = cell->level >> 4} : CT_NES_SILENCE;
}

static bool lower(ct_nes_expansion *x, ct_diags *diags) {
    (void)diags;
    ct_step **steps[CT_MMC5_PULSES];
    for (int voice = 0; voice < CT_MMC5_PULSES; voice++) {
        steps[voice] = ct_nes_make_steps(x, voice, NULL, NULL);
        for (int track = 0; track < ct_soundtrack_tracks(x->soundtrack); track++) {
            const ct_song *song = ct_soundtrack_track(x->soundtrack, track);
            int column = ct_nes_column(song, &ct_mmc5_chip, voice);
            if (column < 0)
                continue;
            g_free(steps[voice][track]);
            steps[voice][track] = lower_pulse(song, column);
        }
    }
    const ct_nes_group *pulses = ct_nes_add_kind(x, &KINDS[PULSE], steps);
    ct_nes_add_chip_state(x, pulses);
    if (ct_nes_highest_command(x, pulses))
        ct_nes_add_lane_variable(x, pulses, "ct_mmc5_length", "the length counter's last load");
    ct_nes_lower_kind(x, &KINDS[PCM], make_load, NULL);
    return true;
}

const ct_nes_chip ct_nes_mmc5 = {
    &ct_mmc5_chip, "mmc5", KINDS, G_N_ELEMENTS(KINDS), .code_bound = 160, .aim_cycles = 500, .lower = lower};
