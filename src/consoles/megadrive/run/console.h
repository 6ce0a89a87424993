// A game's view of the built driver, on the emulated machine.
#pragma once

#include "build/machine.h"
#include "consoles/megadrive/image.h"

// The wait for each read of ROM by the Z80, as BlastEm and Genesis Plus GX have it; a console averages about
// a tenth more.
enum { MD_ROM_WAIT_CLOCKS = 3 * CT_MD_Z80_CLOCKS };

enum { MD_MOST_EARLY_WRITES = 512 };

// Like its machine, it may be saved by copying.
typedef struct {
    ct_machine base; // only if ct_machine_new has made it
    ct_md_machine machine;
    const md_image *image;

    // The rest is only for the Machine interface.
    bool keeps_dac_apart; // its samples go to the DAC as a chip, and not to the YM2612
    int last_sample;      // that the YM2612 has got
    // An FM song's first frame comes some updates after ct_play. Those are run at once, and their writes
    // are kept for the first frame, as are those of ct_init.
    bool is_early;
    struct {
        uint16_t address;
        uint8_t value;
    } early_writes[MD_MOST_EARLY_WRITES];
    int early_count;
    int lead_in_cycles; // the most that such an update has taken
} md_console;

extern const ct_machine_kind md_machine_kind;

// Takes the region, the wait and the callbacks from `setup`, and calls ct_init.
void md_console_start(md_console *console, const md_image *image, ct_md_setup setup);
void md_console_clear(md_console *console);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(md_console, md_console_clear)

// Returns the cycles, and leaves the result in D0.
int md_call(md_console *console, const char *name, uint32_t d0, uint32_t d1);
// Describes the call that has just returned these cycles.
ct_call_result md_result(const md_console *console, int cycles);
// Like md_call, with an update after so many of the call's instructions. Returns false if the call is shorter
// than that; the update then comes after it.
bool md_call_interrupted(md_console *console, const char *name, uint32_t d0, uint32_t d1, int steps);
bool md_is_playing(md_console *console);
const uint8_t *md_variable(const md_console *console, const char *name);
// Lets the Z80 run until it has made all the writes in its queue.
void md_finish_fm_writes(md_console *console);
// Waits for the end of the next vertical blank, which is when a game that fills it with DMA gets to its
// sound.
void md_next_frame(md_console *console);
