// Makes a song of the bytes that another driver gives the SN76489.
#pragma once

#include "chips/sn76489/listener.h"

// What carries over a log's jump has settled after so many passes of its loop.
enum { CT_PSG_CAPTURE_PASSES = 4 };

typedef struct {
    ct_song *song;
    ct_psg_listener chip; // takes the writes
} ct_psg_capture;

// The song must have its region and clock.
void ct_psg_capture_init(ct_psg_capture *capture, ct_song *song);
void ct_psg_capture_end_frame(ct_psg_capture *capture);

// Adds the hints, and loops the last `period` frames; 0 ends the song instead.
void ct_psg_capture_finish(ct_psg_capture *capture, int period);
// The same for frames that were not captured, which loop whole or end.
void ct_psg_finish_frames(ct_song *song, bool loops);
