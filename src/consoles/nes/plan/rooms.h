// At 50 Hz, a driver for every region plays six ticks in five frames, so some frames have two. A *room* is a
// tick that is quick enough to share its frame with the next. This chooses each part's rooms, and lists them
// for drivers/nes/pace.s.
#pragma once

#include "consoles/nes/lower/bank.h"

// Tells the cycles of a frame that plays this tick of the part and the next.
typedef struct {
    int (*cycles)(const void *context, const ct_nes_bank *bank, int part, int tick);
    const void *context;
} ct_pair_cost;

// Chooses rooms whose frames stay within `budget` where they can, and whose list is short. With no function
// for the cost, any tick will do.
void ct_nes_choose_rooms(ct_nes_bank *bank, ct_pair_cost cost, int budget);

// The lowest budget, from `least` up, that the goal would spend the bytes to meet. This spoils the bank's
// rooms, so they must be chosen again.
int ct_nes_affordable_budget(ct_nes_bank *bank, ct_pair_cost cost, int least, ct_goal goal);

// The most that a frame takes at one of a part's rooms.
int ct_nes_slowest_room(const ct_nes_bank *bank, int part, ct_pair_cost cost);

// The bytes of the bank's list, which are 0 until it has rooms; and the most that they can be.
int ct_nes_rooms_bytes(const ct_nes_bank *bank);
int ct_nes_most_rooms_bytes(const ct_nes_bank *bank);

// Writes ct_light_ticks, with addresses in its loops if it is `wide`, and otherwise indexes.
void ct_nes_write_rooms(GString *out, const ct_nes_bank *bank, bool wide);
// Where a part's entries begin in that list.
int ct_nes_rooms_offset(const ct_nes_bank *bank, int part, bool wide);
// The ticks up to and including the part's first room.
int ct_nes_first_room_wait(const ct_nes_bank *bank, int part);
