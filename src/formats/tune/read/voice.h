// A voice of a score that is being played: its settings, its note and its envelopes.
#pragma once

#include "song/soundtrack.h"

// The most that a chip has.
enum { TN_VOICES = 5, TN_TIMELINE_VOICES = 6 };

// A chip gives its own meanings to those that have OWN in their names.
typedef enum {
    // These take a number or an envelope.
    TN_SHAPE,
    TN_WAVE,
    TN_ARP,
    TN_BEND,
    TN_OWN, // the first of seven
    // An instrument leaves these alone unless it names them.
    TN_VOLUME = TN_OWN + 7,
    TN_FINE,
    TN_SLIDE,
    TN_OWN_KEPT,
    TN_SETTINGS,
    TN_ONCE = TN_SETTINGS // is not kept, and reaches the chip in a tn_prompt
} tn_setting;

// A value from TN_ENVELOPES up is an envelope's number after that. A slide is in TN_FRACTIONS of a period.
enum { TN_ENVELOPE_SETTINGS = TN_OWN, TN_ENVELOPES = 1 << 24, TN_FRACTIONS = 256, TN_NONE = -1 };

typedef struct {
    GArray *values; // of int16_t
    int loop;       // where it goes on after the last
    int lowest, highest;
} tn_envelope;

// It has no padding, so that two can be compared as bytes.
typedef struct {
    int settings[TN_SETTINGS];
    int positions[TN_ENVELOPE_SETTINGS];
    int on, resting;
    int note, pitch; // the note is TN_NONE if the pitch was given as a number
    int slid;
    int own[2]; // the chip's; 0 as a note starts
    ct_cell last;
} tn_voice;

// What a row has told a voice, for its first tick.
typedef struct {
    bool touched, starts, ties, restarts, cuts, has_sample, has_once;
    int sample; // its number in the soundtrack
    int once;
} tn_prompt;

void tn_set(tn_voice *voice, tn_setting setting, int value);
void tn_start_note(tn_voice *voice, int note, int pitch);
void tn_cut(tn_voice *voice);

// Returns the setting's value for this tick, and moves its envelope on.
int tn_step_envelope(tn_voice *voice, tn_setting setting, const GPtrArray *envelopes);
// Likewise for a period, from 0 to `top`, once the bend, the fine pitch and the slide have moved it.
int tn_step_bend(tn_voice *voice, int period, int top, const GPtrArray *envelopes);
