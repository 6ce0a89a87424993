// Lowers the Sunsoft 5B for drivers/nes/s5b.s. The noise and the envelope, which are one voice of a timeline,
// have a lane each.
#include "consoles/nes/expansion/expansion.h"

#include "chips/s5b/s5b.h"

enum { TONE, NOISE, ENVELOPE };

static int scale_tone(const ct_cell *cell, int volume) {
    if (cell->level & CT_S5B_ENVELOPE)
        return cell->level;
    int steps = ct_nes_attenuation(volume);
    return (cell->level & CT_S5B_VOLUME) > steps ? cell->level - steps : -1;
}

static const ct_nes_kind KINDS[] = {
    [TONE] = {"s5b_tone", 0, CT_S5B_CHANNELS, .law = CT_NES_PERIOD, .max_pitch = CT_S5B_MAX_PERIOD,
              .loud_bits = CT_S5B_ENVELOPE >> 4, .registers = {0, 2, 4}, .masks = {9, 9 << 1, 9 << 2},
              .scale = scale_tone},
    [NOISE] = {"s5b_noise", CT_S5B_SHARED, 1, .is_shared = true},
    [ENVELOPE] = {"s5b_envelope", CT_S5B_SHARED, 1, .is_shared = true, .law = CT_NES_PERIOD,
                  .max_pitch = CT_S5B_MAX_ENVELOPE_PERIOD, .registers = {CT_S5B_ENVELOPE_PERIOD}}};

static ct_step make_tone(void *context, const ct_cell *cell) {
    (void)context;
    if (!(cell->flags & CT_SOUNDS))
        return CT_NES_SILENCE;
    return (ct_step){cell->pitch, cell->level & 15, cell->level >> 4,
                     .flags = cell->level & CT_S5B_NO_TONE ? CT_NES_ANY_PITCH : 0};
}

static int read_noise(void *context, const ct_cell *cells) {
    (void)context;
    return cells[CT_S5B_SHARED].flags & CT_SOUNDS ? cells[CT_S5B_SHARED].level : -1;
}

// The envelope runs on while no channel has it, so its steps stay as they were. The timeline has no hints for
// it.
static void lower_envelope(const ct_timeline *timeline, int column, ct_step *steps) {
    ct_step last = CT_NES_SILENCE;
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, column);
        steps[frame] = last;
        if (!(cell->flags & (CT_SHAPED | CT_RESTART)))
            continue;
        ct_step step = {cell->pitch, .volume = cell->unit};
        steps[frame] = step;
        if (step.pitch != last.pitch || step.volume != last.volume)
            steps[frame].mark = CT_MARK_LIKELY;
        if (cell->flags & CT_RESTART) {
            steps[frame].mark = CT_MARK_NOTE;
            steps[frame].command = CT_NES_RESTART;
        }
        last = step;
    }
}

static bool lower(ct_nes_expansion *x, ct_diags *diags) {
    (void)diags;
    const ct_nes_group *tones = ct_nes_lower_kind(x, &KINDS[TONE], make_tone, NULL);
    if (ct_nes_timbre_bits(x, tones) & (CT_S5B_NO_TONE | CT_S5B_NOISE) >> 4) {
        ct_nes_add_chip_state(x, tones);
        ct_nes_add_variable(x, "ct_s5b_mixer", 1, "the 5B's register 7");
    }
    ct_nes_lower_setting(x, &KINDS[NOISE], read_noise, NULL);
    ct_step **steps = ct_nes_make_steps(x, CT_S5B_SHARED, NULL, NULL);
    for (int track = 0; track < ct_soundtrack_tracks(x->soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(x->soundtrack, track);
        int column = ct_nes_column(song, &ct_s5b_chip, CT_S5B_SHARED);
        if (column >= 0)
            lower_envelope(&song->timeline, column, steps[track]);
    }
    ct_nes_add_chip_state(x, ct_nes_add_kind(x, &KINDS[ENVELOPE], &steps));
    return true;
}

const ct_nes_chip ct_nes_s5b = {
    &ct_s5b_chip, "s5b", KINDS, G_N_ELEMENTS(KINDS), .code_bound = 220, .aim_cycles = 700, .lower = lower};
