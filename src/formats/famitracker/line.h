// One line of a text export, taken word by word. The first problem is remembered.
#pragma once

#include "formats/famitracker/module.h"

typedef struct {
    const char *at;
    GString *word; // the word last taken
    char *problem;
} ft_line;

G_GNUC_PRINTF(2, 3) void ft_line_fail(ft_line *line, const char *format, ...);
// Also true once there is a problem, so that loops end.
bool ft_line_ended(ft_line *line);
// A bare or quoted word, in which "" is a quote. Empty at the end of the line.
const char *ft_line_word(ft_line *line);
void ft_line_colon(ft_line *line);
// Out of range, these record a problem and return `low`.
int ft_line_decimal(ft_line *line, const char *what, int low, int high);
int ft_line_hex(ft_line *line, const char *what, int high);
ft_cell ft_line_cell(ft_line *line, int channel, int effect_columns);
