// The files that a linked image becomes.
#pragma once

#include "target/nes/image.h"

// nsf.c
GBytes *ct_nes_make_nsf(const ct_nes_image *image);

// rom.c. The image must have been planned with this reserve. Returns NULL on failure.
int ct_nes_rom_reserve(const ct_soundtrack *soundtrack);
GBytes *ct_nes_make_rom(const ct_nes_image *image, ct_diags *diags);

// folder.c
bool ct_nes_make_folder(ct_build *build, ct_diags *diags);

// render.c
double ct_nes_sample_rate_hz(const ct_soundtrack *soundtrack);
double ct_nes_frame_seconds(const ct_soundtrack *soundtrack);
void ct_nes_render(const ct_build *build, const ct_soundtrack *soundtrack, int track,
                   const ct_steering *steering, int frames, ct_audio_sink sink);

// vgm.c
GBytes *ct_nes_make_vgm(const ct_build *build, const ct_soundtrack *soundtrack, const ct_steering *steering,
                        int frames, int loop_frames);
