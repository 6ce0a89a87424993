// What the Atari's tests share: random scores, TIATracker songs in a line or two, and builds.
#pragma once

#include "support.h"

#include "consoles/atari/run/console.h"

#define TIA_SCORE "tune 1\nconsole a2600\nspeed 1\n"

typedef struct {
    int songs, effects;
    int instruments, rows; // of each pattern
    bool branches, priorities;
} tia_shape;

// A valid score for the TIA.
char *random_tia_score(guint32 seed, tia_shape shape);

// Effects to end a score with, in which no two steps are alike. Each has `steps` of them, and then `ending`.
char *plain_effects(int effects, int steps, const char *ending);
// A score with a song whose notes are drawn from all the pitches and so many volumes.
char *unrepeating_song(guint32 seed, int notes, int volumes);

// A .ttt at speeds 2 and 3. A channel is patterns with a | between them, of which one may end in >N to jump
// to entry N. A row is . (hold), - (pause), dN (a drum), sN (a slide) or I:N (a note of instrument I).
//   instrument 0  tone 6; volumes 15, then 12 10 sustained, then 4 2; its second frame is a pitch up
//   instrument 1  the paired tones, at volume 9 until it is paused
//   drum 0        tones 8 15, pitches 3 7, volumes 14 5;   drum 1  one frame of that, overlaid, and an empty
//   one
char *ttt_text(const char *channel0, const char *channel1);

// A channel's frames, as "tone/pitch/volume" or "-", with spaces between. The caller frees it.
char *tia_frames(const ct_song *song, int channel, int from, int count);

typedef struct {
    ct_soundtrack soundtrack;
    ct_build build;
    char *messages;
} tia_build;

static inline const ct_tia_program *program_of(const tia_build *b) {
    return b->build.program;
}

// Imports, fits and builds. The second fails the test on an error.
void try_tia_build(tia_build *b, const char *text, const ct_build_options *options);
void must_tia_build(tia_build *b, const char *text, const ct_build_options *options);
void tia_build_clear(tia_build *b);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(tia_build, tia_build_clear)

// Fails the test unless each line of the driver's code has its instruction's cycles as its comment.
void assert_cycle_counts(const ct_tia_program *program);
