// The envelopes of a score that is being written. Notes ask for sequences; once all are known, each gets an
// envelope that begins like it, perhaps at a lower volume.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A note has one of each of the first TX_KINDS. The noise's modes take the place of duties, and have their
// own.
typedef enum { TX_SHAPE, TX_DUTY, TX_ARP, TX_BEND, TX_MODE, TX_KINDS = TX_MODE } tx_kind;

typedef struct {
    tx_kind kind;
    int16_t *values;
    int count;
    char *text; // once settled: a number, or an envelope's name
    int volume; // likewise, for a shape
} tx_wish;

typedef struct {
    GHashTable *wishes_by_content;
    GPtrArray *wishes;
    int (*scale_volume)(int value, int volume);
} tx_library;

void tx_library_init(tx_library *library, int (*scale_volume)(int value, int volume));
void tx_library_clear(tx_library *library);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tx_library, tx_library_clear)

const tx_wish *tx_ask(tx_library *library, tx_kind kind, const int16_t *values, int count);
// Appends the envelopes' definitions.
void tx_settle(tx_library *library, GString *out);

// The length of a sequence as it would be written.
int tx_written_length(const int16_t *values, int count);
