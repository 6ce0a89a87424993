// From a soundtrack's recordings to streams of bytes.
#pragma once

#include "build/target.h"
#include "consoles/megadrive/stream/stream.h"

// ---- fit.c ----

bool md_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags);

// ---- rate.c ----

// Sets the stream's rate and round, and whether it keeps its bytes.
bool md_choose_rate(md_stream *stream, const ct_soundtrack *soundtrack, const md_settings *settings,
                    ct_diags *diags);
// Of a clip's file.
int md_file_rate_hz(const ct_clip *clip, const md_settings *settings);

// ---- encode.c ----

// `streams` gains an md_stream for each song. `most_bytes` is the room for them all.
bool md_encode(GArray *streams, const ct_soundtrack *soundtrack, const md_settings *settings,
               size_t most_bytes, double *gain, ct_diags *diags);
// The one song as a .dpcm. Sets `*fidelity` by decoding the file.
GBytes *md_write_dpcm(const md_stream *stream, const md_settings *settings, ct_fidelity *fidelity);
