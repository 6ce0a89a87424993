// The output has only 128 levels, so the best of all bit strings can be found. Going backwards through the
// wave, each level gets the least error that can follow it, and the bit that leads to that. Unlike an encoder
// that chases the wave, this one sets out early for a steep slope, and chooses the level to start from.
#include "codec/dpcm.h"

#include <glib.h>

enum { STEP = 2 };

// The chip ignores a bit that would take it out of range.
static int level_after(int level, int bit) {
    int moved = bit ? level + STEP : level - STEP;
    return moved >= 0 && moved < CT_DPCM_LEVELS ? moved : level;
}

// Fills in the best bit for each place and level, and returns the best level to start from.
static int choose_bits(const float *wave, int bits, uint8_t (*choices)[CT_DPCM_LEVELS]) {
    double errors[CT_DPCM_LEVELS] = {0};
    for (int at = bits - 1; at >= 0; at--) {
        double arrivals[CT_DPCM_LEVELS];
        for (int level = 0; level < CT_DPCM_LEVELS; level++) {
            double distance = (double)level - wave[at];
            arrivals[level] = errors[level] + distance * distance;
        }
        for (int level = 0; level < CT_DPCM_LEVELS; level++) {
            double down = arrivals[level_after(level, 0)], up = arrivals[level_after(level, 1)];
            choices[at][level] = up < down;
            errors[level] = MIN(up, down);
        }
    }
    int best = 0;
    for (int level = 1; level < CT_DPCM_LEVELS; level++)
        if (errors[level] < errors[best])
            best = level;
    return best;
}

ct_dpcm_fit ct_encode_dpcm(const float *wave, uint8_t *bytes, int size) {
    int bits = 8 * size;
    g_autofree uint8_t(*choices)[CT_DPCM_LEVELS] = g_malloc_n(bits, sizeof *choices);
    ct_dpcm_fit fit = {.first_level = choose_bits(wave, bits, choices)};
    double mean = 0;
    for (int at = 0; at < bits; at++)
        mean += (double)wave[at] / bits;
    for (int at = 0, level = fit.first_level; at < bits; at++) {
        int bit = choices[at][level];
        bytes[at / 8] = bytes[at / 8] >> 1 | bit << 7; // the chip plays the lowest bit first
        level = level_after(level, bit);
        fit.signal += (wave[at] - mean) * (wave[at] - mean);
        fit.noise += ((double)wave[at] - level) * ((double)wave[at] - level);
    }
    return fit;
}
