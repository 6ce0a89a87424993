// The mix check's model of drivers/nes/tempo.s: how many ticks of the music each frame has, before the extra
// ones at 50 Hz.
#pragma once

#include "consoles/nes/image.h"

typedef struct {
    int tempo;            // in 64ths
    int speed, own_speed; // FT_SONG_SPEED and the song's; equal in a driver that has none
    int tempo_phase, speed_phase;
    bool is_new; // the song's first frame is yet to come
} ct_tempo_model;

// The tempo stays as it is.
void ct_tempo_model_play(ct_tempo_model *model, const ct_song *song);
// Returns the next frame's ticks.
int ct_tempo_model_update(ct_tempo_model *model);
// Tells it of each tick that is played, by its frame of the timeline.
void ct_tempo_model_tick(ct_tempo_model *model, const ct_song *song, int frame);
