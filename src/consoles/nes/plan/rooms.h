// At 50 Hz, a driver for every region plays six ticks in five frames. A room is a tick that is quick enough
// to share its frame with the next. This chooses each part's rooms, and lists them for drivers/nes/pace.s.
#pragma once

#include "consoles/nes/lower/bank.h"

// What a frame takes that plays this tick of the part and the next.
typedef struct {
    int (*cycles)(const void *context, const ct_nes_bank *volume, int part, int tick);
    const void *context;
} ct_pair_cost;

// Chooses rooms whose frames stay within `budget` where they can, and whose list is short. With no function
// for the cost, any tick will do.
void ct_nes_choose_rooms(ct_nes_bank *volume, ct_pair_cost cost, int budget);

// The lowest budget, from `least` up, that the goal would spend the bytes for. The rooms must be chosen
// afterwards.
int ct_nes_affordable_budget(ct_nes_bank *volume, ct_pair_cost cost, int least, ct_goal goal);

// The most that a frame takes at one of a part's rooms.
int ct_nes_slowest_room(const ct_nes_bank *volume, int part, ct_pair_cost cost);

// The bytes of the volume's list, which are 0 until it has rooms; and the most that they can be.
int ct_nes_rooms_bytes(const ct_nes_bank *volume);
int ct_nes_most_rooms_bytes(const ct_nes_bank *volume);

// Writes ct_rooms, with addresses in its loops if it is `wide`, and otherwise indexes.
void ct_nes_write_rooms(GString *out, const ct_nes_bank *volume, bool wide);
// Where a part's entries begin in that, and the ticks up to its first room, which counts.
int ct_nes_rooms_offset(const ct_nes_bank *volume, int part, bool wide);
int ct_nes_first_room_wait(const ct_nes_bank *volume, int part);
