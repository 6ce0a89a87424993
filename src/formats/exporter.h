// A tracker that plays its own files for cartune, through its command line. A format says which tracker and
// which arguments, and the importer's host runs it.
#pragma once

#include "base/bytes.h"

enum { CT_MAX_PLACES = 8, CT_MAX_EXPORT_ARGUMENTS = 12 };

typedef struct ct_exporter {
    const char *name;
    const char *variable;         // of the environment, which may give its path
    const char *programs[3];      // its names on the PATH, up to a NULL
    const char *version_argument; // that makes it print its version and end; NULL if it has none
    const char *exported;         // what the user could export by hand instead, such as "a VGM"
    const char
        *places[CT_MAX_PLACES]; // where its installers put it; a first part $NAME is from the environment
} ct_exporter;

// The tracker runs in an empty folder with a copy of the song, so these names are cartune's own.
typedef struct ct_export {
    const ct_exporter *exporter;
    ct_reader song;
    const char *input, *output;
    const char *arguments[CT_MAX_EXPORT_ARGUMENTS]; // up to a NULL
} ct_export;
