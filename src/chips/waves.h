// What chips with waves or patches share in a score: above all, the waves that it can name without defining
// them.
#pragma once

#include "formats/tune/read/chip_reader.h"

enum { CT_SINE_WAVE, CT_TRIANGLE_WAVE, CT_SAW_WAVE, CT_SQUARE_WAVE, CT_PLAIN_WAVES };
static const char *const CT_PLAIN_WAVE_KEYS[] = {"sine", "triangle", "saw", "square", NULL};

// The form that a chip gives them.
typedef struct {
    int samples, top_sample;
} ct_wave_form;

// The caller frees it.
GBytes *ct_plain_wave(int wave, ct_wave_form form);
// Returns which of them the samples are, or CT_PLAIN_WAVES for none.
int ct_find_plain_wave(GBytes *samples, ct_wave_form form);

// For a setting's `read`. The score's own waves come before the plain ones.
int ct_read_wave_name(tune_score *score, const tune_setting *setting, const char *text, ct_wave_form form);
// Returns a channel's wave in this tick, as a cell's `patch`. It is the sine if the channel has been given
// none, and else the one at `index` among those of so many samples.
int ct_choose_wave(const tune_player *p, int channel, int samples, int index, ct_wave_form form);

// For a name that the score has not defined: returns its index among those that are built in, or -1 after a
// mistake, whose hint knows of both kinds.
int ct_choose_name(tune_score *score, const tune_names *defined, const char *text,
                   const char *const *built_in);

// A `finish` for a chip whose notes may come out at other pitches than its usual scale's. It gives the packer
// the pitches that the song does play.
bool ct_take_played_scale(const tune_player *p);
