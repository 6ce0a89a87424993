// The sound tests' font, drivers/font.txt: ASCII from the space to the underscore.
#include "build/folder.h"

#include "base/embedded.h"

#include <glib.h>

enum { GLYPHS_A_BAND = 16, WIDTH = 5, HEIGHT = 7 };

// The file has bands of glyphs side by side, a space apart, with a blank line after each band.
void ct_font_load(uint8_t rows[CT_FONT_GLYPHS][8]) {
    g_auto(GStrv) lines = g_strsplit(ct_driver_text("font.txt"), "\n", -1);
    memset(rows, 0, CT_FONT_GLYPHS * sizeof *rows);
    for (int glyph = 0; glyph < CT_FONT_GLYPHS; glyph++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                if (lines[glyph / GLYPHS_A_BAND * (HEIGHT + 1) + y]
                         [glyph % GLYPHS_A_BAND * (WIDTH + 1) + x] == '#')
                    rows[glyph][y] |= 0x60 >> x;
}

void ct_font_spell(uint8_t *glyphs, int count, const char *text) {
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    const char *next = ascii;
    for (int i = 0; i < count; i++) {
        int glyph = (*next ? g_ascii_toupper(*next++) : ' ') - ' ';
        glyphs[i] = glyph >= 0 && glyph < CT_FONT_GLYPHS ? glyph : '?' - ' ';
    }
}
