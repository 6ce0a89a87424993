// All that the rest of cartune knows of a file format. Each format has a folder under formats/ that fills in
// a ct_file_format, and an entry in the table of formats/import.c.
#pragma once

#include "base/bytes.h"
#include "formats/tracks.h"

enum { CT_MAX_SUFFIXES = 7, CT_MAX_SIGNATURES = 2 };

// One file that is being imported.
typedef struct ct_input {
    ct_soundtrack *soundtrack; // gets its tracks
    const char *file;
    ct_reader content; // never empty
    const ct_import_options *options;
    ct_diags *diags;
    const char
        *title; // for a file of one track that a tracker has exported: the name of that track; else NULL
} ct_input;

// A file's format is told by its signature if it has one, and else by `recognise`. A format that has neither
// is *raw*: only its suffix tells it.
typedef struct ct_file_format {
    const char *name; // as the list of inputs has it, such as "a VGM"; NULL if another's name covers it
    const char *suffixes[CT_MAX_SUFFIXES + 1];              // in lower case, up to a NULL
    const char *signatures[CT_MAX_SIGNATURES + 1];          // what its files start with, up to a NULL
    bool (*recognise)(const char *file, ct_reader content); // may be NULL
    // Adds the file's tracks to the soundtrack. Returns false after an error.
    bool (*read)(const ct_input *input);
    // Makes a file, to be named `file`, from the timelines alone. Returns NULL after an error. It is NULL for
    // a format that cartune only reads, or writes by running a driver.
    GBytes *(*write)(const ct_soundtrack *soundtrack, const char *file, ct_diags *diags);
    // Adds the paths of the files that this one imports, without reading those. May be NULL.
    void (*list_imports)(const char *file, ct_reader content, GPtrArray *paths);
    const struct ct_exporter *exporter; // the tracker that `read` has the host run, or NULL
    bool is_slow;     // so what `read` makes is cached; it may use nothing but its input, its options and its
                      // tracker
    bool is_streamed; // `read` opens the file itself, so it may be of any size; `content` is only its start
    bool is_source;   // people edit it, so it is written as imported, before any fitting to a console
    bool takes_speed; // it is played by rows, so a project can give it another speed or tempo
    bool takes_region; // its files do not say which region they are for
} ct_file_format;

// Ends with NULL.
extern const ct_file_format *const CT_FORMATS[];

// The format's `read`, through the cache if the format is slow.
bool ct_read_as(const ct_file_format *format, const ct_input *input);
// The file's format as an import would tell it, or NULL.
const ct_file_format *ct_format_of(const char *file, ct_reader content);
// The format that has the file's suffix, or NULL.
const ct_file_format *ct_format_by_suffix(const char *file);
// The length of the format's signature that `content` starts with, or 0.
size_t ct_signature_bytes(const ct_file_format *format, ct_reader content);
// The formats that take a region: "a .psg or a .tfx", or by their suffixes ".psg and .tfx". The caller frees
// it.
char *ct_list_region_formats(bool by_suffix);

static inline ct_song *ct_input_add_track(const ct_input *input, const ct_chip *chip, bool as_effect,
                                          const char *title, int track) {
    return ct_import_add_track(input->soundtrack, chip, as_effect, title, input->file, track, input->diags);
}

// Whether --track lets this one through. It counts from 1.
static inline bool ct_input_wants_track(const ct_input *input, int track) {
    return !input->options->track || input->options->track == track;
}
