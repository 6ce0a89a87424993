// A built driver on the emulated NES, as a ct_machine.
#pragma once

#include "build/machine.h"
#include "consoles/nes/image.h"
#include "consoles/nes/run/crossings.h"

typedef struct {
    ct_machine base; // only if ct_machine_new has made it
    const ct_nes_image *image;
    ct_nes_machine machine;
    ct_crossings crossings; // if they are watched, calls have extra cycles
    bool has_crashed;       // in any call since ct_nes_console_init
    int late_start_cycles;  // the most for the update that ends CT_CALL_PLAY in a driver with banks
} ct_nes_console;

extern const ct_machine_kind ct_nes_machine_kind;

double ct_nes_frame_seconds(const ct_soundtrack *soundtrack);

// For a caller that makes the driver's calls by their names. RAM starts as noise that depends on `seed`.
void ct_nes_console_init(ct_nes_console *console, const ct_nes_image *image, uint32_t seed);

// These do nothing if the build has no such routine.
ct_call_result ct_nes_call_at(ct_nes_console *console, int address, int a, int x);
ct_call_result ct_nes_call(ct_nes_console *console, const char *routine, int a, int x);
