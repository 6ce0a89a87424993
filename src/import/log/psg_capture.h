// Makes a song of the bytes that another driver gives the SN76489.
#pragma once

#include "import/import.h"
#include "model/psg_voices.h"

enum { CT_PSG_REGISTERS = 2 * CT_PSG_CHANNELS };

// What carries over a log's jump has settled after so many passes of its loop.
enum { CT_PSG_CAPTURE_PASSES = 4 };

typedef struct {
    ct_song *song;
    int registers[CT_PSG_REGISTERS]; // each channel's period or noise bits, and then its attenuation
    int latched;
    bool noise_written; // in this frame
    uint8_t stereo;     // port 6
} ct_psg_capture;

// The song must have its region and clock.
void ct_psg_capture_init(ct_psg_capture *capture, ct_song *song);
// Returns whether that changed the latched register.
bool ct_psg_capture_write(ct_psg_capture *capture, uint8_t value);
void ct_psg_capture_end_frame(ct_psg_capture *capture);

// Adds the hints, and loops the last `period` frames; 0 ends the song instead.
void ct_psg_capture_finish(ct_psg_capture *capture, int period);
