// Recorded sound at 4 bits a sample. Each byte picks one of a table's 256 pairs of deltas, which move an
// 8-bit level twice. Plain DPCM is the table of every pair of 16 deltas. A table that is trained on the song
// does better, as it wastes no bytes on pairs that never come.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CT_DELTA_CODES = 256, CT_NIBBLE_CODES = 16, CT_PCM_LEVELS = 256, CT_SILENT_LEVEL = 128 };

// A 16-bit sample of zero is CT_SILENT_LEVEL, and one level is this many.
enum { CT_LEVEL_STEP = 256 };

typedef struct {
    int8_t first[CT_DELTA_CODES], second[CT_DELTA_CODES];
} ct_delta_table;

// The deltas of the SONAR driver. Its end mark, the byte 0, would always wrap the level, so no encoder here
// writes it.
extern const int8_t CT_SONAR_DELTAS[CT_NIBBLE_CODES];

// Plain DPCM, high nibble first.
void ct_delta_table_of_nibbles(ct_delta_table *table, const int8_t deltas[CT_NIBBLE_CODES]);

// Writes two levels for each byte, unless `levels` is NULL, and returns the last. They wrap as a driver's do.
int ct_decode_deltas(const ct_delta_table *table, int level, const uint8_t *bytes, size_t count,
                     uint8_t *levels);

// Sums of squares, in levels.
typedef struct {
    double signal, noise;
} ct_fidelity;

// Adds what `count` bytes make of twice as many samples, and returns the last level.
int ct_measure_deltas(ct_fidelity *fidelity, const ct_delta_table *table, int level, const uint8_t *bytes,
                      const int16_t *samples, size_t count);
// From 0 to 99, so that silence and a perfect copy have a figure too.
double ct_fidelity_db(ct_fidelity fidelity);

static inline int16_t ct_sample_of_level(int level) {
    return (int16_t)((level - CT_SILENT_LEVEL) * CT_LEVEL_STEP);
}

static inline int ct_level_of_sample(int sample) {
    int level = (sample + CT_SILENT_LEVEL * CT_LEVEL_STEP + CT_LEVEL_STEP / 2) / CT_LEVEL_STEP;
    return level < CT_PCM_LEVELS ? level : CT_PCM_LEVELS - 1;
}
