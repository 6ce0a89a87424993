// The records of the player of frames: what to write in one frame, and how long to wait after it.
#pragma once

#include "consoles/sms/music.h"

// The codes of drivers/sms/frames.s.
enum {
    CT_FRAMES_LEVELS = 0x10,
    CT_FRAMES_WAITS = 0x50,
    CT_FRAMES_LONG_WAIT = 0x5C,
    CT_FRAMES_WORD_END,
    CT_FRAMES_END,
    CT_FRAMES_STEREO,
    CT_FRAMES_CUE,
    CT_FRAMES_JUMP,
    CT_FRAMES_WORDS,
    CT_FRAMES_NEAR = 0x76,
    CT_FRAMES_FAR = 0x80,
    CT_FRAMES_PERIODS = 0xA0
};

// It has no padding, so that two can be compared as bytes.
typedef struct {
    uint8_t size, bytes[15]; // without the wait
    uint8_t wait;            // 0 for the end of the song
    bool writes;             // to a channel
    bool is_open;            // the next record's first byte could be taken for more of this one
} ct_sms_record;

// Appends the span's ct_sms_record to `records`, and the frame of each, from the span's start, to `frames`.
// Returns a bit for each channel whose attenuation they set.
int ct_sms_list_records(const ct_sms_music *music, ct_sms_span span, GArray *records, GArray *frames);
