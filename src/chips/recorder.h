// Makes cells of the writes that a log or a tracker gives a song's chips. It is for any chip whose listener
// hears all that there is to know of a frame.
#pragma once

#include "chips/listener.h"

typedef struct {
    ct_soundtrack *soundtrack; // which gets the patches
    const ct_song *song;
    void *listeners[CT_MAX_CHIPS];   // by the song's chip; NULL for one that is not recorded
    uint16_t patches[CT_MAX_VOICES]; // the last that each voice has had
    bool has_too_many_patches;
    ct_loss loss; // the first, if it has a text
} ct_recorder;

// Records the song's chips from number `first_chip` on. The song must have its region and rate.
void ct_recorder_init(ct_recorder *recorder, ct_soundtrack *soundtrack, const ct_song *song, int first_chip);
void ct_recorder_clear(ct_recorder *recorder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ct_recorder, ct_recorder_clear)

// Passes a write on to the chip that has a port at the address. Where two have, the later one takes it.
void ct_recorder_write(ct_recorder *recorder, int address, uint8_t value);
// Fills in the recorded chips' cells. `cells` has one for each of the song's voices.
void ct_recorder_end_frame(ct_recorder *recorder, ct_cell *cells);
// Warns if the cells have lost anything. Returns false, after an error, if the song has more patches than a
// soundtrack holds.
bool ct_recorder_check(const ct_recorder *recorder, ct_diags *diags);
