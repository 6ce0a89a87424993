// What every back end needs to write a driver and its data as assembly source.
#pragma once

#include "build/banks.h"
#include "build/target.h"

// The first line of a file of source, and of one that has been translated for another assembler.
#define CT_SOURCE_NOTICE "; " CT_MARK "; the next build replaces this file.\n"
#define CT_DIALECT_NOTICE "; " CT_MARK "; the next build replaces this file. README.md says how to use it.\n"

// Appends the pattern with `name` for each %s in it, and `number` for each %d.
void ct_append_pattern(GString *out, const char *pattern, const char *name, int number);
// Appends `name = value`.
void ct_asm_define(GString *out, const char *name, int value);
// Appends lines of bytes, each printed by `format`. `label` may be NULL.
void ct_asm_bytes(GString *out, const char *label, const char *directive, const char *format,
                  const uint8_t *bytes, size_t count);
// Appends drivers/`console`/`name`.s.
void ct_asm_include(GString *out, const char *console, const char *name);

// A driver counts ticks down in two bytes, each until it is 0, so the high byte is rounded up.
static inline int ct_countdown(int ticks) {
    return ((ticks + UINT8_MAX) & 0xFF00) | (ticks & 0xFF);
}

// ---- Flows ----

// How a driver stores the songs' flows. The texts are patterns, with a node's label or its value.
typedef struct {
    // Writes what plays a section, or a whole song that has no flow. A section's links are added to it.
    void (*write_span)(GString *out, const void *image, ct_span span);
    const char *nodes[CT_FLOW_INTENSITY + 1]; // by kind, for those that play nothing
    const char *link;                         // to a node that may follow
    const char *entry;                        // with the entry's number, counted through all the songs
} ct_flow_syntax;

// Labels each song ct_song_TRACK, and each of its nodes ct_node_TRACK_NODE.
void ct_write_flows(GString *out, const ct_soundtrack *soundtrack, const ct_flow_syntax *syntax,
                    const void *image);

// ---- The packer's programs ----

// The step of a lane of events that stands for `value`. The events number `values`, which gains it if need
// be.
ct_step ct_event_step(GByteArray *values, uint8_t value);

// The names that drivers know the classes of codes by, after a prefix of their own. The last is the total.
extern const char *const CT_CODE_CLASS_NAMES[CT_CODE_CLASSES + 1];

// Lists the entries of a driver's table of level or pitch envelopes, and returns how many there are.
int ct_list_envelopes(const ct_program *program, ct_aspect aspect, int values[CT_CODES]);
bool ct_pool_has_symbol(const ct_pool *pool, ct_symbol_kind kind);
// How many entries of the call stack a lane needs, in the part where its calls nest deepest.
int ct_lane_depth(const ct_program *program, const ct_pack_input *input, int lane);

// What a driver would know after it had read a stream up to its first note.
typedef struct {
    int values[CT_TOKEN_KINDS]; // of the tokens before the note, or 0
    int code;                   // of the note
    const ct_item *item;        // likewise
} ct_first_note;

ct_first_note ct_read_first_note(const ct_program *program, int stream);
