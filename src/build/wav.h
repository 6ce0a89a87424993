// Records a build's songs and effects, one after another, as a 16-bit WAV.
#pragma once

#include "build/take.h"

enum { CT_WAV_RATE_HZ = 44100 };

// Plays so many frames of a track on the built driver; a stream stops sooner if it ends. The samples come at
// the build's `stream_rate_hz` if it has one, and otherwise at ct_sample_rate_hz (renderer.h).
void ct_render_track(const ct_target *target, const ct_build *build, const ct_soundtrack *soundtrack,
                     int track, const ct_steering *steering, int frames, ct_audio_sink sink);

// Writes to an open file, and leaves it open.
bool ct_write_wav(int descriptor, const ct_target *target, const ct_build *build,
                  const ct_soundtrack *soundtrack, const ct_take_options *options, ct_diags *diags);
