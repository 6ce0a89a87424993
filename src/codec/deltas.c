// Decodes runs of deltas, and measures how far the result is from the recording.
#include "codec/deltas.h"

#include <math.h>

const int8_t CT_SONAR_DELTAS[CT_NIBBLE_CODES] = {-128, 1,  2,  4,  8,  16,  32,  64,
                                                 0,    -1, -2, -4, -8, -16, -32, -64};

static const double PERFECT_DB = 99;

void ct_codebook_of_nibbles(ct_codebook *book, const int8_t deltas[CT_NIBBLE_CODES]) {
    *book = (ct_codebook){.format = {.code_samples = 2, .tables = 1, .block_codes = CT_MOST_BLOCK_CODES}};
    for (int row = 0; row < CT_TABLE_ROWS; row++) {
        book->deltas[0][0][row] = deltas[row / CT_NIBBLE_CODES];
        book->deltas[0][1][row] = deltas[row % CT_NIBBLE_CODES];
    }
}

int ct_decode_deltas(const ct_codebook *book, int level, const ct_code *codes, size_t count,
                     uint8_t *levels) {
    for (size_t i = 0; i < count; i++) {
        for (int sample = 0; sample < book->format.code_samples; sample++) {
            level = (uint8_t)(level + ct_delta_of(book, codes[i], sample));
            if (levels)
                *levels++ = level;
        }
    }
    return level;
}

int ct_measure_deltas(ct_fidelity *fidelity, const ct_codebook *book, ct_passage passage) {
    int64_t signal = 0, noise = 0;
    int level = passage.level;
    const int16_t *wanted = passage.samples;
    for (size_t i = 0; i < passage.count; i++) {
        for (int sample = 0; sample < book->format.code_samples; sample++, wanted++) {
            level = (uint8_t)(level + ct_delta_of(book, passage.codes[i], sample));
            int64_t error = ct_sample_of_level(level) - *wanted;
            signal += (int64_t)*wanted * *wanted;
            noise += error * error;
        }
    }
    fidelity->signal += (double)signal / (CT_LEVEL_STEP * CT_LEVEL_STEP);
    fidelity->noise += (double)noise / (CT_LEVEL_STEP * CT_LEVEL_STEP);
    return level;
}

double ct_fidelity_db(ct_fidelity fidelity) {
    return fidelity.noise > 0 ? fmin(fmax(10 * log10(fidelity.signal / fidelity.noise), 0), PERFECT_DB)
                              : PERFECT_DB;
}
