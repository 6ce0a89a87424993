// From a soundtrack's recordings to streams of bytes.
#pragma once

#include "target/megadrive/stream.h"

// `streams` gains an md_stream for each song. `most_bytes` is the room for them all.
bool md_encode(GArray *streams, const ct_soundtrack *soundtrack, const md_settings *settings,
               size_t most_bytes, double *gain, ct_diags *diags);
// The one song as a .dpcm. Sets `*fidelity` by decoding the file.
GBytes *md_write_dpcm(const md_stream *stream, const md_settings *settings, ct_fidelity *fidelity);
