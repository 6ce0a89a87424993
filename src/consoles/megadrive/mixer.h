// What the Z80 has to do for a soundtrack. Its code is cut to fit, and so are its rates and its RAM.
#pragma once

#include <stdbool.h>

enum { MD_MOST_EFFECT_VOICES = 2 };

typedef struct {
    int effect_voices; // how many sampled effects play at once
    bool has_fm;       // it writes the registers that the FM player queues
    int code_lengths;  // bit n is set if any song or drum has n samples a byte
} md_mixer;

// Whether all tracks have one rate, at which the Z80 runs all the time.
static inline bool md_mixes(md_mixer mixer) {
    return mixer.effect_voices || mixer.has_fm;
}

// What the Z80 copies from ROM in one go. Places and lengths there are multiples of it.
static inline int md_granule_bytes(md_mixer mixer) {
    return mixer.effect_voices ? 32 : 16;
}

static inline bool md_has_long_codes(md_mixer mixer) {
    return mixer.code_lengths >> 3;
}

// The highest rate that leaves the Z80 enough time, in steps of the DAC's grid for each sample: 2 is
// 26,634 Hz, 3 is 17,756, 4 is 13,317 and 5 is 10,653. With 2, it goes a little beyond.
static inline int md_fewest_grid_steps(md_mixer mixer) {
    if (!mixer.effect_voices)
        return mixer.has_fm ? 3 : 2;
    return mixer.has_fm ? 4 : 2 + mixer.effect_voices + md_has_long_codes(mixer);
}

// The pages of 256 bytes that the Z80 has for the tables of the song or drums that it plays.
static inline int md_song_table_pages(md_mixer mixer) {
    if (mixer.effect_voices && mixer.has_fm)
        return 4;
    if (mixer.effect_voices > 1)
        return 6;
    return md_mixes(mixer) ? 8 : 12;
}

// Likewise for the tables that all the sampled effects share.
static inline int md_effect_table_pages(md_mixer mixer) {
    return mixer.effect_voices ? 2 : 0;
}
