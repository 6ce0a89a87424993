// What the tests share: modules written in a line or two, and builds that must succeed.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "build/target.h"
#include "chips/apu/apu.h"
#include "formats/import.h"

// Appends a cell with two effect columns to a ROW. It may stop early.
void append_cell(GString *module, const char *cell);
// Appends a track with one channel's cells, such as "C-3 00 F 047 | | ---", one a row. A cell may stop early.
void append_track(GString *module, int speed, int voice, const char *cells);

// A module of `header` lines, in which instrument 00 is plain unless they say otherwise, and one such track.
char *module_text(const char *header, int speed, int voice, const char *cells);

typedef struct {
    bool dn;
    int tracks, orders;
    int samples, sample_bytes;
} random_shape;

// A valid module that uses every effect, in any combination.
char *random_module(guint32 seed, random_shape shape);
// The same with the expansion chips that have these bits.
char *random_chip_module(guint32 seed, random_shape shape, int chips);

// A valid .tune whose songs use every setting and may branch in every way.
char *random_score(guint32 seed);

// Returns the messages, one a line. They start with "error: " or "warning: ".
char *try_import(ct_soundtrack *soundtrack, const void *bytes, size_t size, ct_engine engine);
// Initialises the soundtrack, and fails the test on an error.
void import_text(ct_soundtrack *soundtrack, const char *text, ct_engine engine);
void import_bytes(ct_soundtrack *soundtrack, const void *bytes, size_t size, ct_import_options options);
void import_more(ct_soundtrack *soundtrack, const char *text, ct_import_options options);

// The path of a file in cases/, such as "nes/open-bus.nsf". The caller frees it.
char *case_path(const char *name);
// Adds that file's tracks to an initialised soundtrack, and returns the messages.
char *import_case(ct_soundtrack *soundtrack, const char *name, ct_import_options options);

// Fits and builds, and returns the messages.
char *try_build(ct_build *build, ct_soundtrack *soundtrack, const ct_build_options *options);
// These fail the test on an error.
void build_with(ct_build *build, ct_soundtrack *soundtrack, const ct_build_options *options);
void build_for(ct_build *build, ct_soundtrack *soundtrack, ct_goal goal);
char *messages_of(const ct_diags *diags);

// Imports what may be damaged, and builds it if that succeeds. Nothing may crash or be an internal error.
void survive(const void *bytes, size_t size);
// Writes the soundtrack as a score, and fails the test if that sounds different.
void assert_survives_as_score(const ct_soundtrack *soundtrack);
// Changes or drops a few bytes.
GByteArray *damaged(const void *bytes, size_t size, guint32 seed);

void assert_contains(const char *text, const char *wanted);
void assert_same_sound(const ct_soundtrack *a, const ct_soundtrack *b);

// The first seed of a property test: 0, or what CARTUNE_FIRST_SEED says.
guint32 first_seed(void);
// Property tests run `quick` seeds, a third of them under the sanitizers, or as many as CARTUNE_SEEDS says.
guint32 seed_count(guint32 quick);
// The loop of every property test: `count` seeds, from the first on.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `seed` is a name being declared.
#define FOR_EACH_SEED(seed, count) for (guint32 seed = first_seed(); seed - first_seed() < (count); seed++)
