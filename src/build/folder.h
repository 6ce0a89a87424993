// What every console's folder for a game is made of: templates, constants, lists of calls, a README with the
// costs, names for the tracks, and the sound tests' font.
#pragma once

#include "build/target.h"

// ---- folder.c ----

// Returns an array of ct_file.
GArray *ct_folder_new(void);
// The folder takes the text over, and frees it.
void ct_folder_add(GArray *folder, const char *name, GString *text);

// Fills in a file of drivers/. The arguments are pairs of a blank, such as "@CALLS@", and its text.
G_GNUC_NULL_TERMINATED GString *ct_fill_template(const char *path, ...);

// How a language defines a constant, such as with "#define " before its name and " " before its value.
typedef struct {
    GString *out;
    const char *before, *between;
} ct_definer;

void ct_define(ct_definer definer, const char *name, int value);
// Defines the numbers of the songs and of the effects, each from 0; the priorities; and the entries.
void ct_define_tracks(ct_definer definer, const ct_soundtrack *soundtrack, int longest_name);

// A routine that a game calls.
typedef struct {
    const char *name;
    int needs;               // the target's bits for what a build must have
    const char *declaration; // with %s for the name; NULL if C does not have it
    const char *row;         // of the README's table: what it does, and what it takes or returns
} ct_call;

// Bits for `needs` that follow the CT_WITH_ bits: the CT_HAS_ bits of the flows, and then a console's own.
enum { CT_FLOW_NEEDS_SHIFT = 5, CT_FIRST_OWN_NEED = 1 << 9 };

// Those of the bits that every console sets alike.
int ct_common_needs(const ct_soundtrack *soundtrack, const ct_build_options *options);

static inline bool ct_has_call(const ct_call *call, int has) {
    return (call->needs & has) == call->needs;
}

// These list the calls that a build has: for C, for the README's table, and by a pattern with %s for the
// name. `calls` ends with one that has no name.
GString *ct_declare_calls(const ct_call *calls, int has);
GString *ct_tabulate_calls(const ct_call *calls, int has);
void ct_list_calls(GString *out, const ct_call *calls, int has, const char *pattern);

// The README's table of each track's costs.
void ct_tabulate_costs(GString *out, const ct_soundtrack *soundtrack, const ct_costs *costs,
                       int longest_name);

// What fills the blanks of a console's README.md.txt.
typedef struct {
    const char *console;   // its folder under drivers/
    const char *assembler; // as in setup-ASSEMBLER.md.txt there
    bool has_banks;        // so that setup-banks.md.txt is added
    const char *places;    // rows of the table that says what goes where
    const ct_call *calls;
    int has;
    const char *costs;
} ct_readme;

GString *ct_fill_readme(ct_readme readme);

// ---- names.c ----

// The characters of a name that every C compiler tells apart.
enum { CT_LONGEST_NAME = 63 };
// NESASM takes fewer.
enum { CT_LONGEST_NESASM_NAME = 30 };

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

// Draws each glyph as 8 by 8 pixels. A row's top bit is its leftmost pixel.
void ct_font_load(uint8_t rows[CT_FONT_GLYPHS][8]);
// Fills `glyphs` with the nearest spelling of UTF-8 text, cut or padded to `count`.
void ct_font_spell(uint8_t *glyphs, int count, const char *text);
