// What a score's voices and settings mean on the 2A03. Another console needs only a file like this one.
#pragma once

#include "import/tune/words.h"
#include "model/nes_voices.h"

enum { TN_VOICES = CT_NES_CHANNELS, TN_PITCHED_VOICES = 1 << CT_PULSE1 | 1 << CT_PULSE2 | 1 << CT_TRIANGLE };

extern const char *const TN_VOICE_NAMES[TN_VOICES + 1];

typedef enum {
    // These take a number or an envelope.
    TN_SHAPE,
    TN_DUTY,
    TN_ARP,
    TN_BEND,
    TN_DECAY,
    TN_LOOP,
    TN_LENGTH,
    TN_SWEEP,
    TN_LINEAR,
    TN_TRILL,
    TN_RATE,
    // An instrument leaves these alone unless it names them.
    TN_VOLUME,
    TN_FINE,
    TN_SLIDE,
    TN_SETTINGS
} tn_setting;

// A value from TN_ENVELOPES up is an envelope's number after that.
enum { TN_ENVELOPE_SETTINGS = TN_DECAY, TN_ENVELOPES = 1 << 24 };

typedef struct {
    GArray *values; // of int16_t
    int loop;       // where it goes on after the last
    int lowest, highest;
} tn_envelope;

typedef struct {
    const char *name;
    tn_setting setting;
    int voices;
    int low, high;
} tn_setting_name;

// Finds the setting that the last word names, or reports it and returns NULL. `others` are more names to
// suggest.
const tn_setting_name *tn_find_setting(tn_reader *in, int voices, const char *const *others);
// Reads a value other than an envelope's name.
int tn_read_value(tn_reader *in, const tn_setting_name *name, const char *text);
// The highest number that the chip takes as this voice's pitch.
int tn_top_pitch(int voice);

// It has no padding, so that two can be compared as bytes.
typedef struct {
    int settings[TN_SETTINGS];
    int positions[TN_ENVELOPE_SETTINGS];
    int on, resting;
    int note, pitch; // the note is -1 if the pitch was given as a number
    int slid;        // in 256ths
    ct_cell last;
} tn_voice;

// What a row has told a voice, for its first tick.
typedef struct {
    bool touched, starts, ties, restarts;
    ct_cell sample; // for the DPCM
} tn_prompt;

// `all` also resets those that an instrument leaves alone.
void tn_reset_settings(tn_voice *voice, bool all);
void tn_set(tn_voice *voice, tn_setting setting, int value);
void tn_start_note(tn_voice *voice, int note, int pitch);
void tn_cut(tn_voice *voice);
void tn_rest(tn_voice *voice, int number);

typedef struct {
    const GPtrArray *envelopes;
    const uint16_t *scale;
} tn_tables;

// Plays one tick.
ct_cell tn_tick(tn_voice *voice, int number, tn_prompt prompt, tn_tables tables);
