// Plays a track on the built driver, as a game that follows a steering would, for a recording or a log.
#pragma once

#include "build/target.h"

double ct_sms_frame_seconds(const ct_soundtrack *soundtrack);
double ct_sms_sample_rate_hz(const ct_soundtrack *soundtrack);
void ct_sms_render(const ct_build *build, const ct_soundtrack *soundtrack, int track,
                   const ct_steering *steering, int frames, ct_audio_sink sink);
GBytes *ct_sms_make_vgm(const ct_build *build, const ct_soundtrack *soundtrack, const ct_steering *steering,
                        int frames, int loop_frames);
