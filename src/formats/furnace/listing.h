// What Furnace's text export says of a song that its VGM does not: the chips that it has, its subsongs, and
// the rows that give each subsong its timing.
#pragma once

#include "base/bytes.h"
#include "song/soundtrack.h"

enum { CT_FURNACE_SPEEDS = 16, CT_FURNACE_CHANNELS = 128 };

typedef struct {
    char *name;
    int id; // Furnace's own number for the kind of chip
} ct_furnace_chip;

// An effect that changes the timing or the order of the rows.
typedef struct {
    int row; // counted through all the orders
    uint8_t kind, value;
} ct_furnace_effect;

typedef struct {
    char *name;
    double rate_hz;
    int speeds[CT_FURNACE_SPEEDS], speed_count; // the ticks of each row, in turn
    int tempo[2];                               // the "virtual tempo": a fraction by which ticks count
    int time_base;                              // a row takes this many more times its speed
    int orders, order_rows;
    GArray *effects; // of ct_furnace_effect, in order
} ct_furnace_subsong;

typedef struct {
    char *title, *author;
    GArray *chips, *subsongs;
    bool has_notes[CT_FURNACE_CHANNELS]; // in any subsong
} ct_furnace_listing;

// Returns false if the text is no such export. Clear the listing either way.
bool ct_furnace_read_listing(ct_furnace_listing *listing, ct_reader text);
void ct_furnace_listing_clear(ct_furnace_listing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_furnace_listing, ct_furnace_listing_clear)

// ---- rows.c ----

// A row that is played, and when it starts.
typedef struct {
    double seconds;
    uint8_t order, row;
} ct_furnace_step;

// The first pass through a subsong.
typedef struct {
    GArray *steps;  // of ct_furnace_step
    double seconds; // at which it ends
    int loop_step;  // that follows the last, or -1 if the subsong stops
} ct_furnace_pass;

// The caller frees the steps.
ct_furnace_pass ct_furnace_walk(const ct_furnace_subsong *subsong);
