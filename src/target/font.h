// The sound tests' font, drivers/font.txt: ASCII from the space to the underscore.
#pragma once

#include <stdint.h>

enum { CT_FONT_GLYPHS = 64 };

// Each row's top bit is its leftmost pixel.
void ct_font_load(uint8_t rows[CT_FONT_GLYPHS][8]);
// Fills `glyphs` with the nearest spelling of UTF-8 text, cut or padded to `count`.
void ct_font_spell(uint8_t *glyphs, int count, const char *text);
