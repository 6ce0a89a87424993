// What the trackers keep for the expansion chips, beyond what every channel has. Each chip's file in this
// folder has its rules.
#pragma once

#include "formats/famitracker/module.h"

typedef struct {
    int envelope_octave; // the x of Hxy, which makes the envelope follow the note; else 0
} ft_5b_channel;

// The 5B's channels share one noise, one envelope and one mixer.
typedef struct {
    int noise, default_noise; // pitches from 0 to 31; the second is Wxx
    int envelope_period, shape;
    bool restarts_envelope;
    int mixer;
} ft_5b_shared;

typedef struct {
    uint8_t wave[CT_FDS_SAMPLES], steps[CT_FDS_STEPS]; // as the chip has them
    int speed, depth, delay_frames;                    // of the modulator
    int multiplier, divisor, bias;                     // with a divisor, its speed follows the note instead
    bool has_envelope, restarts_envelope;
    int envelope; // as its register takes it
} ft_fds_channel;

// The trackers leave out the two lowest bits of the N163's pitch.
enum { FT_N163_PITCH_SHIFT = 2 };

typedef struct {
    int samples, start, own_start; // `start` is the instrument's own unless Zxx has moved it
    bool is_moved;
    int wave;               // 0.4.6's number for it; Dn-FamiTracker has that in the channel's duty
    const uint8_t *written; // Dn's wave of the last frame
    bool keeps_wave;        // a Vxx has chosen it, so a change of instrument leaves its number alone
    bool cell_has_instrument, must_load, resets_phase;
} ft_n163_channel;

typedef enum { FT_KEY_CUT, FT_KEY_STARTING, FT_KEY_HELD, FT_KEY_RELEASED } ft_key_state;

typedef struct {
    ft_key_state key;
    int octave,
        period_octave;       // the one that is written, and the one that the period was set for; -1 at first
    int patch, patch_effect; // the second is a Vxx of this frame, or -1
    const ft_vrc7_instrument *instrument;
    bool must_load;
    int custom_register; // Hxx
} ft_vrc7_channel;

// Dn-FamiTracker's copy of the custom patch.
typedef struct {
    uint8_t custom[CT_VRC7_PATCH_BYTES];
    int edited; // a bit for each byte that an Ixx has set in this frame
    bool must_write;
} ft_vrc7_shared;
