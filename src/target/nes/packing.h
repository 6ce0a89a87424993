// Turns a volume's score into a program, and tells what that needs.
#pragma once

#include "target/nes/volume.h"

extern const ct_format ct_nes_format;

// Returns false if the driver and data need more than `room` bytes, or more codes than there are.
bool ct_volume_pack(ct_volume *volume, ct_goal goal, int room, bool in_bank, ct_progress progress);
// After packing, for a limit of cycles: lets ties take all the room, and says whether the pulses share code.
void ct_volume_suit_limit(ct_volume *volume, bool pairs);
// No less than what the volume assembles to.
int ct_volume_bytes(const ct_volume *volume);

// `cycles` has each song's measured costs (verify.h). Returns true if the volume has changed.
bool ct_volume_flatten_peaks(ct_volume *volume, int *const *cycles, int budget);

// Where a stream starts, in bytes from the first.
int ct_volume_stream_offset(const ct_volume *volume, int part, int lane);
// How many entries of the call stack the lane needs.
int ct_volume_lane_depth(const ct_volume *volume, int lane);
