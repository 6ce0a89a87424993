// Reads the sound of a clip from its file. Recordings can be larger than memory should hold, so a soundtrack
// keeps only their paths.
#pragma once

#include "chips/dac/dac.h"

// Passes the file's frames from `from` up to `to` to the sink, mixed to one channel. Frames past the end of
// the clip's loop come from further passes of it. Not for a .dpcm.
bool ct_read_clip(const ct_clip *clip, int64_t from, int64_t to, ct_audio_sink sink, ct_diags *diags);
