// Recordings in a scratch folder, and Mega Drive builds of scores that play them.
#pragma once

#include "consoles/megadrive/run/console.h"
#include "support.h"

#include <sndfile.h>

// For cmocka: the tests run within the folder.
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

void write_sound(const char *name, SF_INFO format, const float *samples, int frames);
// Two tones and a little noise, at half of full scale.
float *make_music(int frames, guint32 seed);
void write_music(const char *name, double seconds, int rate_hz, guint32 seed);

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
    const md_image *image;
    char *messages;
} game;

// `input` is a file's name, or a score without its first line. `options` is such as "rate=13317 boost=on".
bool try_game(game *g, const char *input, ct_output_kind output, const char *options);
// Fails the test on an error.
void build_game(game *g, const char *input, ct_output_kind output, const char *options);
void game_clear(game *g);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(game, game_clear)

double figure_of(const game *g, const char *key);
// The levels of the song's spans, in their order.
GByteArray *levels_of(const game *g, int song);
