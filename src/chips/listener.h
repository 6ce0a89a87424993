// The listener's half of the Chip interface, by which a driver is verified.
//
// A listener takes the driver's register writes. At the end of each frame it reduces them to cells, as an
// importer would. The chip's own rule then says whether those sound the same as the timeline's: they need not
// be equal, since a driver is free in whatever cannot be heard.
#pragma once

#include "song/path.h"

// The frame that the driver is meant to be playing.
typedef struct {
    const ct_soundtrack *soundtrack;
    const ct_song *song;
    const ct_joins *joins; // the song's
    ct_memory memory;      // the console's
    int frame;             // of the song's timeline
    bool is_first;         // the driver has not been updated since power-on
    bool repeats;          // the song's loop has jumped back
    bool is_over;          // the song has already fallen silent, so every voice should be
} ct_expected_frame;

// A listener's state is plain bytes, so that it can be saved by copying. It starts as all zeros. Only `write`
// and `end_frame` are required. Arrays of cells have one for each of the chip's voices.
typedef struct ct_listener_kind {
    size_t bytes; // of its state
    void (*init)(void *listener, const ct_song *song);
    // Comes before the frame's writes.
    void (*begin_frame)(void *listener, const ct_expected_frame *expected);
    void (*write)(void *listener, int address, uint8_t value);
    void (*end_frame)(void *listener, ct_cell *heard);
    // Judges one voice of the frame that has just ended. Without this, the cells must be equal but for hints.
    bool (*sounds_same)(const void *listener, const ct_expected_frame *expected, int voice,
                        const ct_cell *wanted, const ct_cell *heard);
    // Returns what else the driver has done wrong, such as "the driver enables an IRQ", or NULL.
    const char *(*fault)(const void *listener, const ct_expected_frame *expected);
    // For a chip that shares its console's address space with others: whether it takes writes at the address.
    bool (*has_port)(int address);
    // For a chip with patches or waves: puts the one that a voice had in the frame that has just ended into
    // `bytes`, and returns its size, or 0 for none. The caller then fills in the `patch` of the voice's cell.
    size_t (*copy_patch)(const void *listener, int voice, uint8_t bytes[CT_MAX_PATCH_BYTES]);
    // For a recorder: says what the cells of the frame that has just ended could not hold, or returns NULL.
    const char *(*loss)(const void *listener);
} ct_listener_kind;

// Gives each cell that a listener has just heard the patch of its wanted cell if that has the same bytes, and
// otherwise a number that no patch has.
void ct_recognise_patches(const ct_chip *chip, const void *listener, const ct_soundtrack *soundtrack,
                          const ct_cell *wanted, ct_cell *heard);

// Whether one of the soundtrack's patches has these bytes.
bool ct_patch_is(const ct_soundtrack *soundtrack, int number, const uint8_t *bytes, size_t size);
