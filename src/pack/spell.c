// Writes a stretch of a lane as an envelope. There are several ways, which sound the same but differ in what
// other notes can share them. The periods 200 198 196, for one, are "the note less 0, 2 and 4", and also "the
// note, and then 2 less each frame". Each way is a numbered style, and cut.c takes the cheapest.
#include "pack/envelope.h"

// Which symbols a pitch envelope prefers.
typedef enum {
    STEPS,     // semitones, which suit an arpeggio on any note
    BENDS,     // offsets, which suit a vibrato in any phase
    SLIDES,    // deltas, which suit a slide from any pitch
    SLIDES_ON, // deltas from the very first frame, which go on from the last note's pitch
    PITCH_STYLES
} pitch_style;

// Each of those is tried with two choices of note (`choose_note`). A leap's operand is a signed byte.
enum { BASES = 2, LEAP_LIMIT = 128 };

const int CT_SPELLING_STYLES[CT_ASPECTS] = {[CT_LEVELS] = 2, [CT_PITCHES] = PITCH_STYLES * BASES};

// Style 0 leaves the timbre to the stream if it never changes. Style 1 sets it all the same.
static bool spell_level(ct_stretch stretch, int style, ct_spelt *spelt) {
    const ct_step *steps = stretch.steps;
    bool varies = false;
    for (int frame = 1; frame < stretch.frames; frame++)
        varies |= steps[frame].timbre != steps->timbre;
    varies |= steps->timbre >= CT_STREAM_TIMBRES;
    spelt->own_timbre = varies || style;
    spelt->spelling.frames = stretch.frames;
    for (int frame = 0; frame < stretch.frames; frame++) {
        const ct_step *step = &steps[frame];
        ct_symbol *symbol = &spelt->spelling.symbols[frame];
        bool sets_timbre = frame ? step->timbre != step[-1].timbre : spelt->own_timbre;
        if (sets_timbre)
            *symbol = ct_symbol_make(CT_TIMBRED, step->timbre << 8 | step->volume);
        else if (!frame || step->volume != step[-1].volume || step->command)
            *symbol = ct_symbol_make(CT_VOLUME, step->volume);
        else
            *symbol = ct_symbol_make(CT_KEEP, 0);
        *symbol = ct_symbol_with_command(*symbol, step->command);
    }
    return !style || (stretch.has_timbres && !varies);
}

// The common scale is taken to fall already. An own one is sorted by insertion.
ct_scale ct_scale_of_lane(const ct_pack_input *input, int lane) {
    const uint16_t *own = input->own_scales[lane];
    ct_scale scale = {own ? own : input->scale, .first_lane = ct_first_lane_of_scale(input, lane)};
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int at = note;
        for (; own && at && own[scale.falling[at - 1]] < own[note]; at--)
            scale.falling[at] = scale.falling[at - 1];
        scale.falling[at] = note;
    }
    return scale;
}

// A binary search.
static int nearest_note(const ct_scale *scale, int pitch) {
    int low = 0, high = CT_SCALE_NOTES - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (scale->pitches[scale->falling[middle]] >= pitch)
            low = middle;
        else
            high = middle - 1;
    }
    int above = scale->falling[low], below = scale->falling[MIN(low + 1, CT_SCALE_NOTES - 1)];
    return pitch - scale->pitches[below] < scale->pitches[above] - pitch ? below : above;
}

static bool within(int value, int limit) {
    return value >= -limit && value < limit;
}

typedef struct {
    const ct_speller *speller;
    const ct_scale *scale;
    int note, note_pitch;
    pitch_style style;
} pitch_context;

// `delta` is 0 where the last frame's pitch cannot be relied on. A `steady` one is part of a slide.
static ct_symbol pitch_symbol(const pitch_context *context, int pitch, int delta, bool steady) {
    const ct_format *format = context->speller->format;
    int offset = pitch - context->note_pitch, nearest = nearest_note(context->scale, pitch);
    bool can_offset = within(offset, format->offset_limit) && !(format->delta_frames && delta && offset);
    bool can_leap = delta && within(delta, LEAP_LIMIT);
    bool can_step = context->note < CT_SCALE_NOTES && context->scale->pitches[nearest] == pitch && offset &&
                    within(nearest - context->note, format->arpeggio_limit);
    bool small = can_leap && within(delta, format->delta_limit), slides = context->style >= SLIDES;
    ct_symbol slide = ct_symbol_make(small ? CT_DELTA : CT_LEAP, delta);
    if ((slides && can_leap && steady) || (small && format->delta_frames))
        return slide;
    if (can_step && !(context->style == BENDS && can_offset))
        return ct_symbol_make(CT_ARPEGGIO, nearest - context->note);
    if (can_offset && !(slides && small && offset))
        return ct_symbol_make(CT_OFFSET, offset);
    return can_leap ? slide : ct_symbol_make(CT_RAW, pitch);
}

// The first base is the tracker's note, and the second the note nearest to what is heard first.
static bool choose_note(pitch_context *context, ct_stretch stretch, const ct_step *first, int base) {
    if (stretch.kind == CT_UNPITCHED) {
        context->note = CT_SCALE_NOTES + first->pitch;
        context->note_pitch = first->pitch;
        return base == 0;
    }
    context->note = base ? nearest_note(context->scale, first->pitch) : first->note;
    context->note_pitch = context->scale->pitches[context->note];
    return base == 0 || context->note != first->note;
}

static bool spell_pitch(const ct_speller *speller, ct_stretch stretch, int style, ct_spelt *spelt) {
    const ct_step *steps = stretch.steps, *first = steps;
    int frames = stretch.frames;
    while (!ct_step_sounds(first))
        first++;
    while (!speller->has_tied_actions && !ct_step_sounds(&steps[frames - 1]))
        frames--;
    pitch_context context = {.speller = speller, .scale = stretch.scale, .style = style / BASES};
    bool slides_on = context.style == SLIDES_ON;
    if (!choose_note(&context, stretch, first, style % BASES) ||
        (slides_on && (!stretch.follows || !ct_step_sounds(steps) || steps->pitch == steps[-1].pitch)))
        return false;
    spelt->note = context.note;
    spelt->spelling.frames = frames;
    int last = slides_on ? steps[-1].pitch : first->pitch, last_delta = 0;
    bool moves = false;
    for (int frame = 0; frame < frames; frame++) {
        int pitch = ct_step_sounds(&steps[frame]) ? steps[frame].pitch : last, delta = pitch - last;
        // A slide is at least two equal deltas in a row.
        bool steady =
            !frame || delta == last_delta || (frame + 1 < frames && steps[frame + 1].pitch - pitch == delta);
        bool keeps = steps[frame].flags & CT_STEP_RIGID || (frame && !delta);
        ct_symbol *symbol = &spelt->spelling.symbols[frame];
        if (frame && steps[frame].action_count)
            *symbol = ct_symbol_with_actions(ct_symbol_make(CT_RAW, pitch), &steps[frame]);
        else if (steps[frame].flags & CT_STEP_FORCED)
            *symbol = pitch_symbol(&context, pitch, 0, false);
        else
            *symbol = keeps ? ct_symbol_make(CT_KEEP, 0) : pitch_symbol(&context, pitch, delta, steady);
        moves |= delta != 0;
        last = pitch;
        last_delta = delta;
    }
    return moves || context.style <= BENDS; // without a move, a style for slides has nothing new to offer
}

bool ct_spell(const ct_speller *speller, ct_aspect aspect, ct_stretch stretch, int style, ct_spelt *spelt) {
    spelt->note = 0;
    spelt->own_timbre = false;
    return aspect == CT_LEVELS ? spell_level(stretch, style, spelt)
                               : spell_pitch(speller, stretch, style, spelt);
}
