// What the studio's effect editor knows of a chip.
#pragma once

#include "song/soundtrack.h"

// One frame of one channel, as the editor draws it.
typedef struct {
    int volume, pitch, timbre;
} ct_editor_step;

typedef struct ct_chip_editor {
    // Returns false if the editor cannot show what the cell does.
    bool (*read_step)(const ct_cell *cell, int channel, ct_editor_step *step);
} ct_chip_editor;
