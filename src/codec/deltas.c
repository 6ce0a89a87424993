// Decodes pairs of deltas, and measures how far the result is from the recording.
#include "codec/deltas.h"

#include <math.h>

const int8_t CT_SONAR_DELTAS[CT_NIBBLE_CODES] = {-128, 1,  2,  4,  8,  16,  32,  64,
                                                 0,    -1, -2, -4, -8, -16, -32, -64};

static const double PERFECT_DB = 99;

void ct_delta_table_of_nibbles(ct_delta_table *table, const int8_t deltas[CT_NIBBLE_CODES]) {
    for (int code = 0; code < CT_DELTA_CODES; code++) {
        table->first[code] = deltas[code / CT_NIBBLE_CODES];
        table->second[code] = deltas[code % CT_NIBBLE_CODES];
    }
}

int ct_decode_deltas(const ct_delta_table *table, int level, const uint8_t *bytes, size_t count,
                     uint8_t *levels) {
    for (size_t i = 0; i < count; i++) {
        uint8_t middle = level + table->first[bytes[i]];
        level = (uint8_t)(middle + table->second[bytes[i]]);
        if (levels) {
            levels[2 * i] = middle;
            levels[2 * i + 1] = level;
        }
    }
    return level;
}

int ct_measure_deltas(ct_fidelity *fidelity, const ct_delta_table *table, int level, const uint8_t *bytes,
                      const int16_t *samples, size_t count) {
    int64_t signal = 0, noise = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        level = (uint8_t)(level + (i % 2 ? table->second[bytes[i / 2]] : table->first[bytes[i / 2]]));
        int64_t error = ct_sample_of_level(level) - samples[i];
        signal += (int64_t)samples[i] * samples[i];
        noise += error * error;
    }
    fidelity->signal += (double)signal / (CT_LEVEL_STEP * CT_LEVEL_STEP);
    fidelity->noise += (double)noise / (CT_LEVEL_STEP * CT_LEVEL_STEP);
    return level;
}

double ct_fidelity_db(ct_fidelity fidelity) {
    return fidelity.noise > 0 ? fmin(fmax(10 * log10(fidelity.signal / fidelity.noise), 0), PERFECT_DB)
                              : PERFECT_DB;
}
