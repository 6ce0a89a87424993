// The ways to write a stretch of a lane's level or pitch as an envelope.
#pragma once

#include "pack/envelope.h"

typedef enum { CT_LEVELS, CT_PITCHES, CT_ASPECTS } ct_aspect;

// An unpitched lane's notes come after the scale's, one for each pitch.
enum { CT_UNPITCHED_NOTES = 256, CT_ALL_NOTES = CT_SCALE_NOTES + CT_UNPITCHED_NOTES };

typedef struct {
    const ct_step *steps;
    int frames;
    ct_lane_kind kind;
    bool has_timbres;    // the lane uses more than one
    bool follows;        // steps[-1] sounds, and is the only step that ever comes before
    const uint8_t *ties; // as a part's
} ct_stretch;

typedef struct {
    ct_spelling spelling;
    int note;        // of a pitch envelope
    bool own_timbre; // a level envelope sets the timbre itself
} ct_reading;

typedef struct {
    const ct_format *format;
    const uint16_t *scale;
    bool has_tied_actions; // so an envelope may not run on past its end, even unheard
} ct_speller;

int ct_spelling_styles(ct_aspect aspect);
// Returns false if the style does not suit the stretch. Style 0 suits any that has sound.
bool ct_spell(const ct_speller *speller, ct_aspect aspect, ct_stretch stretch, int style,
              ct_reading *reading);
bool ct_stretch_is_silent(ct_stretch stretch);
ct_stretch ct_substretch(ct_stretch stretch, int from, int to);

static inline bool ct_is_tied(const uint8_t *ties, int frame) {
    return ties && ties[frame];
}
