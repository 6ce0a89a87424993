// The rates that the driver can play.
#pragma once

#include "target/megadrive/stream.h"

// Sets the stream's rate and round, and whether it keeps its bytes.
bool md_choose_rate(md_stream *stream, const ct_soundtrack *soundtrack, const md_settings *settings,
                    ct_diags *diags);
// Of a clip's file.
int md_file_rate_hz(const ct_clip *clip, const md_settings *settings);
