// Turns a tone voice's cells into the packer's steps.
//
// Most of a cell carries over: its volume, timbre and period. What is left is to decide where the driver must
// write the sweep register, and where it must restart the voice. A cell says so itself where the source did.
// But loops and flows join frames that the source never played in a row, and a sweep or a counter may have
// left the voice in a state that only a restart undoes. So each frame is checked against every frame that can
// come before it (song/path.h).
#include "consoles/nes/lower/lower.h"

enum { NOISE_UNUSED_BITS = 0x70 };

// What the hardware units have done to a voice that only a restart undoes.
// These are the bits of an `aftermath`: its period's high byte may have changed; a counter may have run out.
enum { SWEPT = 1, COUNTED = 2 };
typedef uint8_t aftermath;

// One voice of a song.
typedef struct {
    const ct_timeline *timeline;
    const ct_joins *joins;
    int voice;
    aftermath *after; // by frame, whichever way the song has come there
} lane;

static const ct_cell *cell_before(const lane *l, int frame, int number) {
    return ct_cell_or_silence(l->timeline, ct_joins_before(l->joins, frame, number), l->voice);
}

// Returns true if the aftermath of the frames before calls for a restart in this one, and sets what is left
// after it. The triangle cannot even fall silent without a restart. The other voices get one for a counter
// only where a sound starts, as the tracker gives none in the middle.
static bool needs_reset(const lane *l, int frame, aftermath *after) {
    const ct_cell *cell = ct_timeline_cell(l->timeline, frame, l->voice);
    bool sounds = cell->flags & CT_SOUNDS, starts = cell->flags & CT_RESTART;
    bool triangle = l->voice == CT_TRIANGLE;
    bool counts = cell->flags & CT_SHAPED && (triangle || !(cell->level & CT_APU_HALT));
    aftermath left = 0;
    for (int number = 0; number < ct_joins_count(l->joins, frame); number++) {
        int before = ct_joins_before(l->joins, frame, number), flags = cell_before(l, frame, number)->flags;
        starts |= !(flags & CT_SOUNDS) || (flags & ~cell->flags & CT_SHAPED && cell->mark == CT_MARK_NOTE);
        if (before != CT_SONG_START)
            left |= l->after[before];
    }
    bool swept = left & SWEPT, counted = left & COUNTED;
    bool restarts =
        !cell->unit && ((swept && sounds) || (counted && !counts && (triangle || (sounds && starts))));
    bool is_swept = cell->unit == CT_APU_SWEEP_HELD ? swept && !(cell->flags & CT_RESTART)
                                                    : cell->unit || (swept && !restarts);
    *after = (is_swept ? SWEPT : 0) | (counts || (counted && !restarts) ? COUNTED : 0);
    return restarts;
}

// The aftermath spreads round loops, so this goes on until a pass finds no more.
static void find_aftermath(const lane *l) {
    for (bool spreads = true; spreads;) {
        spreads = false;
        for (int frame = 0; frame < ct_timeline_frames(l->timeline); frame++) {
            aftermath found = 0;
            needs_reset(l, frame, &found);
            spreads |= (found & ~l->after[frame]) != 0;
            l->after[frame] |= found;
        }
    }
}

// Whether a plain sound of the noise starts here, which the hardware's envelope later takes over without a
// restart. The sound then needs a restart of its own. Otherwise the driver could put off its first write of
// the last register until the envelope runs, and would start that again.
static bool leads_into_shaping(const lane *l, int frame) {
    if (l->voice != CT_NOISE || (frame && ct_timeline_cell(l->timeline, frame - 1, l->voice)->flags))
        return false;
    int end = frame, frames = ct_timeline_frames(l->timeline);
    while (end < frames && ct_timeline_cell(l->timeline, end, l->voice)->flags == CT_SOUNDS)
        end++;
    return end > frame && end < frames &&
           ct_timeline_cell(l->timeline, end, l->voice)->flags == (CT_SOUNDS | CT_SHAPED);
}

static void add_action(ct_step *step, int action, int operand) {
    step->actions[step->action_count++] = action << 8 | operand;
}

static void add_actions(ct_step *step, const lane *l, int frame) {
    const ct_cell *cell = ct_timeline_cell(l->timeline, frame, l->voice);
    bool starts_sweep = ct_apu_starts_sweep(cell), sets_sweep = cell->flags & CT_RESWEEP;
    for (int number = 0; number < ct_joins_count(l->joins, frame); number++) {
        const ct_cell *before = cell_before(l, frame, number);
        starts_sweep |= ct_apu_must_restart(before, cell);
        sets_sweep |= cell->unit != before->unit;
    }
    if (starts_sweep || sets_sweep)
        add_action(step, CT_NES_SWEEP_ACTION, cell->unit ? cell->unit : CT_NES_SWEEP_OFF);
    if (cell->flags & CT_RESTART || starts_sweep || needs_reset(l, frame, &(aftermath){0}) ||
        leads_into_shaping(l, frame))
        add_action(step, CT_NES_RESTART_ACTION, cell->length << 3 | cell->pitch >> 8);
    if (cell->unit && !starts_sweep)
        step->flags |= cell->flags & CT_RETUNE ? CT_STEP_FORCED : CT_STEP_RIGID;
}

// The chip ignores three bits of the noise's period. Setting them for one mode makes both modes one range.
static uint16_t noise_pitch(uint16_t pitch) {
    return pitch & CT_APU_NOISE_MODE ? pitch : pitch | NOISE_UNUSED_BITS;
}

// A silence may have any timbre that is silent at volume 0. It keeps the one before it; but at the start of a
// note it takes that note's, so that equal notes stay equal wherever they stand.
void ct_nes_fill_silent_timbres(ct_step *steps, int frames, int rest_timbre, int loud_bits) {
    int timbre = rest_timbre;
    for (int frame = 0; frame < frames; frame++) {
        int heard = frame;
        while (steps[frame].mark == CT_MARK_NOTE && steps[heard].flags & CT_STEP_SILENT &&
               heard + 1 < frames && steps[heard + 1].mark != CT_MARK_NOTE)
            heard++;
        if (!(steps[heard].flags & CT_STEP_SILENT))
            timbre = steps[heard].timbre;
        if (steps[frame].flags & CT_STEP_SILENT)
            steps[frame].timbre = (timbre ^ rest_timbre) & loud_bits ? rest_timbre : timbre;
    }
}

ct_step *ct_nes_lower_tone(const ct_timeline *timeline, const ct_joins *joins, int voice) {
    int frames = ct_timeline_frames(timeline);
    ct_step *steps = g_new(ct_step, frames);
    g_autofree aftermath *after = g_new0(aftermath, frames);
    lane l = {timeline, joins, voice, after};
    find_aftermath(&l);
    for (int frame = 0; frame < frames; frame++) {
        const ct_cell *cell = ct_timeline_cell(timeline, frame, voice);
        steps[frame] = (ct_step){.pitch = voice == CT_NOISE ? noise_pitch(cell->pitch) : cell->pitch,
                                 .volume = cell->level & 15,
                                 .timbre = cell->flags & CT_SOUNDS ? cell->level >> 4 : CT_NES_PLAIN_TIMBRE,
                                 .flags = cell->flags & CT_SOUNDS || cell->unit ? 0 : CT_STEP_SILENT,
                                 .mark = cell->mark,
                                 .note = cell->note};
        add_actions(&steps[frame], &l, frame);
    }
    int loud_bits = voice == CT_TRIANGLE ? 15 : CT_NES_PLAIN_TIMBRE;
    ct_nes_fill_silent_timbres(steps, frames, ct_nes_default_timbre(voice), loud_bits);
    return steps;
}
