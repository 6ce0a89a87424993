// Turns a machine's timed writes into sound, with a synthesiser for each of its chips.
#pragma once

#include "build/machine.h"
#include "chips/synth.h"

typedef struct {
    const ct_chip *chip;
    ct_synth *synth;
    int first_channel; // among the console's
    int divider;       // the machine's cycles to one of the chip's
    int64_t cycles;    // of the chip's, that it has run
    bool was_written;  // in this frame
    // For mixing: the sample that is being held, and for how many of the machine's cycles it has been.
    float held[2];
    int held_cycles;
} ct_rendered_chip;

typedef struct {
    GArray *samples;   // of float, with the sides interleaved; the caller takes them and empties the array
    int sides;         // 1, or 2 for stereo
    int muted;         // a bit for each of the console's channels to leave out
    bool is_unheard;   // time passes without making sound, which is much quicker
    bool has_streamed; // in the last frame, a chip that plays clips was given samples
    int64_t time;      // the machine's, up to which there is sound; the caller may set it, to make time jump

    ct_rendered_chip chips[CT_MAX_CHIPS];
    int chip_count;
    int cycles_a_sample; // of the machine's
    int64_t heard_cycles, mixed_samples;
    float gain; // of the whole mix
} ct_renderer;

// The rate of a renderer's samples, which is that of the build's fastest synthesiser.
double ct_sample_rate_hz(const ct_target *target, const ct_soundtrack *soundtrack);

// Has only the chips of the machine's track, or all of the build's if the machine is like a game.
ct_renderer *ct_renderer_new(const ct_target *target, ct_machine *machine);
void ct_renderer_free(ct_renderer *renderer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ct_renderer, ct_renderer_free)

// For a ct_write_sink. A write whose time has already passed is made at once.
void ct_renderer_write(void *renderer, ct_chip_write write);
// Adds the sound up to that time to `samples`.
void ct_renderer_advance(ct_renderer *renderer, int64_t time);
// The same at the end of a frame. A stream that has had no samples in the frame falls silent.
void ct_renderer_end_frame(ct_renderer *renderer, int64_t time);
