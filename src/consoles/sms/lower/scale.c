// Replaces the scale of semitones by a table of the periods that the tones most often play. Such a table has
// no unused entries, and holds notes that are detuned. But chords and phrases no longer have the same steps
// in every key, so the search tries both.
#include "consoles/sms/plan/by_notes.h"

enum { PERIODS = CT_PSG_MAX_PERIOD + 1 };

// Counts the periods that notes and the steps of arpeggios start on.
static void count_jumps(const ct_step *steps, int frames, int jumps[PERIODS]) {
    for (const ct_step *step = steps; step < steps + frames; step++) {
        bool starts = step == steps || step[-1].flags || step->mark == CT_MARK_NOTE;
        if (!step->flags && (starts || (step->mark >= CT_MARK_DOUBTFUL && step->pitch != step[-1].pitch)))
            jumps[step->pitch]++;
    }
}

// Fills the scale with the commonest periods, from the lowest note up, and then with zeros.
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

void ct_sms_use_played_periods(ct_pack_input *input) {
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
