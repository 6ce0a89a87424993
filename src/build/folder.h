// What every console's folder for a game is made of: templates, constants, lists of calls and a table of
// costs.
#pragma once

#include "build/target.h"
#include "song/soundtrack.h"

#include <stdint.h>

// ---- folder.c ----

// Returns an array of ct_file.
GArray *ct_folder_new(void);
// Takes the text.
void ct_folder_add(GArray *folder, const char *name, GString *text);

// Fills in a file of drivers/. The arguments are pairs of a blank, such as "@CALLS@", and its text.
G_GNUC_NULL_TERMINATED GString *ct_fill_template(const char *path, ...);

// Writes constants in a language's way, such as "#define " and " ".
typedef struct {
    GString *out;
    const char *before, *between; // the name
} ct_definer;

void ct_define(ct_definer definer, const char *name, int value);
// The constants of names.h: the songs and the effects, each from 0; the priorities; and the entries.
void ct_define_tracks(ct_definer definer, const ct_soundtrack *soundtrack, int longest_name);

// A routine that a game calls.
typedef struct {
    const char *name;
    int needs;               // the target's bits for what a build must have
    const char *declaration; // with %s for the name; NULL if C does not have it
    const char *row;         // of the README's table: what it does, and what it takes or returns
} ct_call;

static inline bool ct_has_call(const ct_call *call, int has) {
    return (call->needs & has) == call->needs;
}

// `calls` ends with one that has no name.
GString *ct_declare_calls(const ct_call *calls, int has);
GString *ct_tabulate_calls(const ct_call *calls, int has);

// The README's table of each track's costs.
void ct_tabulate_costs(GString *out, const ct_soundtrack *soundtrack, const ct_costs *costs,
                       int longest_name);

// ---- names.c ----

// What C compilers tell apart.
enum { CT_LONGEST_NAME = 63 };

// A constant for each track, such as CT_SONG_BOSS_2 or CT_SFX_JUMP. They are distinct, valid in C and
// assembly and no longer than `longest`, whatever the titles hold. Free them with g_strfreev.
char **ct_track_constants(const ct_soundtrack *soundtrack, int longest);
// The same for the entries of all the songs, such as CT_ENTRY_BOSS, or CT_ENTRY_CAVE_BOSS if several songs
// have one.
char **ct_entry_constants(const ct_soundtrack *soundtrack, int longest);
// CT_PRIO_JUMP for CT_SFX_JUMP.
char *ct_priority_constant(const char *effect);
// A name for each track as tools that turn files into C arrays would give it: its file's, such as boss_psg
// for boss.vgm, or its own if that file has others too.
char **ct_asset_names(const ct_soundtrack *soundtrack, const char *suffix);

// ---- font.c ----

enum { CT_FONT_GLYPHS = 64 };

// Each row's top bit is its leftmost pixel.
void ct_font_load(uint8_t rows[CT_FONT_GLYPHS][8]);
// Fills `glyphs` with the nearest spelling of UTF-8 text, cut or padded to `count`.
void ct_font_spell(uint8_t *glyphs, int count, const char *text);
