#include "target/nes/lower.h"

enum { HALT = 0x20, SWEEP_OFF = 0x08, NOISE_MODE = 0x80, NOISE_UNUSED_BITS = 0x70 };

static const ct_cell *cell_before(const ct_timeline *timeline, int frame, int voice) {
    static const ct_cell silence = {0};
    return frame ? ct_timeline_cell(timeline, frame - 1, voice) : &silence;
}

// Only where a loop joins frames that the tracker did not play in a row can a sweep begin unannounced.
bool ct_nes_must_restart(const ct_cell *before, const ct_cell *cell) {
    int unwritten = cell->flags & CT_RESTART ? 0xFF : UINT16_MAX;
    return cell->unit && !(cell->flags & CT_RETUNE) &&
           (cell->unit != before->unit || (cell->pitch ^ before->pitch) & unwritten);
}

// What the hardware units have done to a voice that only a restart undoes.
typedef struct {
    bool swept;   // its period has changed
    bool counted; // a counter may have run out
} wear;

// Returns true if the voice needs its restart in this frame. The triangle cannot even fall silent without
// it. The others never get one for a counter in the middle of a sound, as the tracker gives none there.
static bool undo_wear(wear *worn, const ct_timeline *timeline, int frame, int voice) {
    const ct_cell *cell = ct_timeline_cell(timeline, frame, voice),
                  *last = cell_before(timeline, frame, voice);
    bool sounds = cell->flags & CT_SOUNDS, triangle = voice == CT_TRIANGLE;
    bool counts = cell->flags & CT_SHAPED && (triangle || !(cell->level & HALT));
    bool starts = !(last->flags & CT_SOUNDS) || cell->flags & CT_RESTART ||
                  (last->flags & CT_SHAPED && cell->mark == CT_MARK_NOTE);
    bool restarts = !cell->unit && ((worn->swept && sounds) ||
                                    (worn->counted && !counts && (triangle || (sounds && starts))));
    *worn = (wear){cell->unit || (worn->swept && !restarts), counts || (worn->counted && !restarts)};
    return restarts;
}

static wear wear_at_end(const ct_timeline *timeline, int voice) {
    wear worn = {0};
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++)
        undo_wear(&worn, timeline, frame, voice);
    return worn;
}

static void add_action(ct_step *step, int action, int operand) {
    step->actions[step->action_count++] = action << 8 | operand;
}

// `before` has the cells that can precede this one: the last, and at the loop's start also the song's last.
static void add_actions(ct_step *step, const ct_cell *cell, const ct_cell *const before[2],
                        bool undoes_wear) {
    bool unannounced = ct_nes_must_restart(before[0], cell) || ct_nes_must_restart(before[1], cell);
    bool starts_sweep = cell->flags & CT_RETUNE || unannounced;
    if (starts_sweep || (!cell->unit && (before[0]->unit || before[1]->unit)))
        add_action(step, CT_NES_SWEEP, cell->unit ? cell->unit : SWEEP_OFF);
    if (cell->flags & CT_RESTART || starts_sweep || undoes_wear)
        add_action(step, CT_NES_STRIKE, cell->length << 3 | cell->pitch >> 8);
    if (cell->unit && !starts_sweep)
        step->flags |= CT_STEP_RIGID;
}

// The chip ignores three bits of the noise's period. Setting them for one mode makes both modes one range.
static uint16_t noise_pitch(uint16_t pitch) {
    return pitch & NOISE_MODE ? pitch : pitch | NOISE_UNUSED_BITS;
}

static bool is_plain_timbre(int timbre, int voice) {
    return voice == CT_TRIANGLE ? timbre == CT_NES_TRIANGLE_TIMBRE : (timbre & 3) == CT_NES_PLAIN_TIMBRE;
}

// Silence keeps the timbre before it, or at the start of a note takes the note's, if that is silent at
// volume 0. Equal notes then stay equal wherever they stand.
static void fill_silent_timbres(ct_step *steps, int frames, int voice) {
    int timbre = ct_nes_default_timbre(voice);
    for (int frame = 0; frame < frames; frame++) {
        int heard = frame;
        while (steps[frame].mark == CT_MARK_NOTE && steps[heard].flags & CT_STEP_SILENT &&
               heard + 1 < frames && steps[heard + 1].mark != CT_MARK_NOTE)
            heard++;
        if (!(steps[heard].flags & CT_STEP_SILENT))
            timbre = steps[heard].timbre;
        if (steps[frame].flags & CT_STEP_SILENT)
            steps[frame].timbre = is_plain_timbre(timbre, voice) ? timbre : ct_nes_default_timbre(voice);
    }
}

ct_step *ct_nes_lower_tone(const ct_timeline *timeline, int voice) {
    int frames = ct_timeline_frames(timeline);
    ct_step *steps = g_new(ct_step, frames);
    wear worn = {0}, at_end = wear_at_end(timeline, voice);
    for (int frame = 0; frame < frames; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        const ct_cell *last = cell_before(timeline, frame, voice);
        bool joins = timeline->loops && frame == timeline->loop_start;
        steps[frame] = (ct_step){.pitch = voice == CT_NOISE ? noise_pitch(cell->pitch) : cell->pitch,
                                 .volume = cell->level & 15,
                                 .timbre = cell->flags & CT_SOUNDS ? cell->level >> 4 : CT_NES_PLAIN_TIMBRE,
                                 .flags = cell->flags & CT_SOUNDS || cell->unit ? 0 : CT_STEP_SILENT,
                                 .mark = cell->mark,
                                 .note = cell->note};
        if (joins)
            worn = (wear){worn.swept || at_end.swept, worn.counted || at_end.counted};
        const ct_cell *before[] = {last, joins ? ct_timeline_cell(timeline, frames - 1, voice) : last};
        add_actions(&steps[frame], cell, before, undo_wear(&worn, timeline, frame, voice));
    }
    fill_silent_timbres(steps, frames, voice);
    return steps;
}

static int sweep_clocks(const ct_step *step) {
    return step->action_count && step->actions[0] >> 8 == CT_NES_SWEEP && step->actions[0] & 0x80;
}

ct_step *ct_nes_lower_clocks(const ct_timeline *timeline, ct_step *const tones[CT_NES_TONES]) {
    ct_step *steps = g_new0(ct_step, ct_timeline_frames(timeline));
    for (int frame = 0; frame < ct_timeline_frames(timeline); frame++) {
        int clocks = ct_timeline_cell(timeline, frame, CT_FRAME_COUNTER)->level -
                     sweep_clocks(&tones[CT_PULSE1][frame]) - sweep_clocks(&tones[CT_PULSE2][frame]);
        steps[frame].pitch = MAX(clocks, 0);
    }
    return steps;
}
