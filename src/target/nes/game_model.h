// Plays the soundtrack as a game would, in each of its regions, with effects, fades and mutes over the music.
// A plain model says who has each channel, and the driver must sound like that owner's timeline.
#pragma once

#include "target/nes/image.h"

// Also plays each track alone at 50 Hz, if the driver has every region. No update may pass the peak in
// `costs`. Only raises the stack's cost.
bool ct_nes_verify_in_game(const ct_nes_image *image, ct_costs *costs, ct_diags *diags);

// Plays each song for longer, and shows `watcher` every instruction. `*machine` is set before it sees any.
// Returns the frames that were played, or -1 after an error.
int ct_nes_watch_game(const ct_nes_image *image, ct_watcher watcher, ct_nes_machine **machine,
                      ct_diags *diags);
