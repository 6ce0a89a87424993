// Recorded sound as *codes*. Each code picks one of a table's 256 runs of two, three or four deltas, which
// move an 8-bit level once for each sample. Plain DPCM is the table of every pair of 16 deltas. Tables that
// are trained on the sound do better, as they waste no codes on runs that never come. A *codebook* has
// several, for loud and quiet or bright and dull sound, and each *block* of codes uses one of them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CT_TABLE_ROWS = 256, CT_NIBBLE_CODES = 16, CT_PCM_LEVELS = 256, CT_SILENT_LEVEL = 128 };
enum { CT_MOST_CODE_SAMPLES = 4, CT_MOST_TABLES = 16, CT_MOST_BLOCK_CODES = 128 };

// A 16-bit sample of zero is CT_SILENT_LEVEL, and one level is this many.
enum { CT_LEVEL_STEP = 256 };

// The low byte is the row, which is what a console stores. The high byte is the table, which is the same
// throughout a block and is stored once for it.
typedef uint16_t ct_code;

typedef struct {
    int code_samples; // 2, 3 or 4
    int tables;
    int block_codes;
} ct_code_format;

typedef struct {
    ct_code_format format;
    int8_t deltas[CT_MOST_TABLES][CT_MOST_CODE_SAMPLES][CT_TABLE_ROWS];
} ct_codebook;

// Samples that are encoded in one go, and their codes. The first code starts a block.
typedef struct {
    const int16_t *samples; // `code_samples` for each code
    ct_code *codes;
    size_t count; // of codes
    int level;    // before the first
} ct_passage;

// The deltas of the SONAR driver. Its end mark, the byte 0, would always wrap the level, so no encoder here
// writes it.
extern const int8_t CT_SONAR_DELTAS[CT_NIBBLE_CODES];

// Plain DPCM, high nibble first: one table, whose rows are the bytes.
void ct_codebook_of_nibbles(ct_codebook *book, const int8_t deltas[CT_NIBBLE_CODES]);

static inline int ct_table_of(ct_code code) {
    return code / CT_TABLE_ROWS;
}

static inline int ct_row_of(ct_code code) {
    return code % CT_TABLE_ROWS;
}

static inline int ct_delta_of(const ct_codebook *book, ct_code code, int sample) {
    return book->deltas[ct_table_of(code)][sample][ct_row_of(code)];
}

// Writes each sample's level, unless `levels` is NULL, and returns the last. They wrap as a driver's do.
int ct_decode_deltas(const ct_codebook *book, int level, const ct_code *codes, size_t count, uint8_t *levels);

// Sums of squares, in levels.
typedef struct {
    double signal, noise;
} ct_fidelity;

// Adds what the passage's codes make of its samples, and returns the last level.
int ct_measure_deltas(ct_fidelity *fidelity, const ct_codebook *book, ct_passage passage);
// From 0 to 99, so that silence and a perfect copy have a figure too.
double ct_fidelity_db(ct_fidelity fidelity);

static inline int16_t ct_sample_of_level(int level) {
    return (int16_t)((level - CT_SILENT_LEVEL) * CT_LEVEL_STEP);
}

static inline int ct_level_of_sample(int sample) {
    int level = (sample + CT_SILENT_LEVEL * CT_LEVEL_STEP + CT_LEVEL_STEP / 2) / CT_LEVEL_STEP;
    return level < CT_PCM_LEVELS ? level : CT_PCM_LEVELS - 1;
}
