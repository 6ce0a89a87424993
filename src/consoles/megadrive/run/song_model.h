// What the DAC must play as a game starts, fades and pauses a song, by the rules of docs/megadrive-driver.md.
#pragma once

#include "consoles/megadrive/stream/stream.h"

enum { MD_MUTE = 15 };

typedef struct {
    const md_stream *stream; // NULL before the first song
    uint16_t random_state;   // for the flow's choices
    int node, span;          // the node is the flow's
    size_t sample;           // the next, from the span's start
    int level;
    bool has_ended;

    int volume;
    int fade, fade_step; // from 0, for the song as it is, up to 0x7FFF
    bool is_paused;
} md_song_model;

// Returns one of a span's samples, given the level before it. Each byte picks two deltas from the table.
static inline int md_decode_sample(const md_stream *stream, const md_span *span, size_t sample, int level) {
    const int8_t *deltas = sample % 2 ? stream->table.second : stream->table.first;
    return (uint8_t)(level + deltas[stream->bytes[span->from + sample / 2]]);
}

// The game's calls. The intensity is 0.
void md_model_play(md_song_model *model, const md_stream *stream, uint16_t seed);
void md_model_fade_out(md_song_model *model, int frames);
void md_model_fade_in(md_song_model *model, int frames);
void md_model_resume(md_song_model *model);
void md_model_update(md_song_model *model);

// The volume with the fade: 0 is the loudest, and each step is 3 dB.
int md_model_attenuation(const md_song_model *model);
// The song must not have ended.
int md_model_next_level(md_song_model *model);
// What the DAC gets for a level.
int md_attenuate(int level, int attenuation);
