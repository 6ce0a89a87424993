// A table of periods made from what the tones play, in place of the semitones. It has no gaps, and holds
// notes that are detuned, but chords and phrases no longer have the same steps in every key.
#include "consoles/sms/plan/by_notes.h"

#include "chips/sn76489/psg.h"

enum { PERIODS = CT_PSG_MAX_PERIOD + 1 };

// Counts the periods that notes and the steps of arpeggios start on.
static void count_jumps(const ct_step *steps, int frames, int jumps[PERIODS]) {
    for (const ct_step *step = steps; step < steps + frames; step++)
        jumps[step->pitch] +=
            !step->flags && (step == steps || step[-1].flags || step->mark == CT_MARK_NOTE ||
                             (step->mark >= CT_MARK_DOUBTFUL && step->pitch != step[-1].pitch));
}

// The commonest, from the lowest note up, and then zeros.
static void choose_scale(uint16_t scale[CT_SCALE_NOTES], int jumps[PERIODS]) {
    bool chosen[PERIODS] = {false};
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int best = 0;
        for (int period = 0; period < PERIODS; period++)
            best = jumps[period] > jumps[best] ? period : best;
        chosen[best] |= jumps[best] > 0;
        jumps[best] = 0;
        scale[note] = 0;
    }
    for (int period = PERIODS - 1, note = 0; period >= 0; period--)
        if (chosen[period])
            scale[note++] = period;
}

static void find_nearest_notes(const uint16_t scale[CT_SCALE_NOTES], uint8_t notes[PERIODS]) {
    for (int period = PERIODS - 1, note = 0; period >= 0; period--) {
        while (note + 1 < CT_SCALE_NOTES && ABS(scale[note + 1] - period) < ABS(scale[note] - period))
            note++;
        notes[period] = note;
    }
}

void ct_sms_hear_scale(ct_pack_input *input) {
    int jumps[PERIODS] = {0};
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++)
        for (int lane = 0; lane < CT_PSG_TONES; lane++)
            if (part->steps[lane])
                count_jumps(part->steps[lane], part->frames, jumps);
    choose_scale(input->scale, jumps);
    uint8_t notes[PERIODS];
    find_nearest_notes(input->scale, notes);
    for (const ct_part *part = input->parts; part < input->parts + input->part_count; part++)
        for (int lane = 0; lane < CT_PSG_TONES; lane++)
            for (int frame = 0; part->steps[lane] && frame < part->frames; frame++)
                ((ct_step *)part->steps[lane])[frame].note = notes[part->steps[lane][frame].pitch];
}
