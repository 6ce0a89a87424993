// At 50 Hz, a driver for every region plays six ticks in five frames, so some frames have two. A *light tick*
// is one that is quick enough to share its frame with the next. This chooses each part's light ticks, and
// lists them for drivers/nes/pace.s.
#pragma once

#include "consoles/nes/lower/bank.h"

// What tells the cycles of a frame with two ticks (run/tick_loads.c).
typedef struct ct_tick_loads ct_tick_loads;

// Chooses light ticks whose frames stay within `budget` where they can, and whose list is short. With no
// `loads`, any tick will do.
void ct_nes_choose_light_ticks(ct_nes_bank *bank, const ct_tick_loads *loads, int budget);

// The lowest budget, from `least` up, that the goal would spend the bytes to meet. This spoils the bank's
// light ticks, so they must be chosen again.
int ct_nes_affordable_budget(ct_nes_bank *bank, const ct_tick_loads *loads, int least, ct_goal goal);

// The most that a frame takes at one of a part's light ticks.
int ct_nes_slowest_pair(const ct_nes_bank *bank, int part, const ct_tick_loads *loads);

// The bytes of the bank's list, which are 0 until it has light ticks; and the most that they can be.
int ct_nes_light_ticks_bytes(const ct_nes_bank *bank);
int ct_nes_most_light_ticks_bytes(const ct_nes_bank *bank);

// Writes ct_light_ticks, with addresses in its loops if it is `wide`, and otherwise indexes.
void ct_nes_write_light_ticks(GString *out, const ct_nes_bank *bank, bool wide);
// Where a part's entries begin in that list.
int ct_nes_light_ticks_offset(const ct_nes_bank *bank, int part, bool wide);

static inline int ct_nes_light_tick(const GArray *light_ticks, guint number) {
    return g_array_index(light_ticks, int, number);
}
