// Where sound goes as it is made or read.
#pragma once

// Takes samples from -1 to 1: `count` for each channel, interleaved.
typedef struct {
    void (*write)(void *context, const float *samples, int count);
    void *context;
} ct_audio_sink;
