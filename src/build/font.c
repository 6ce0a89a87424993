// The sound tests' font, drivers/font.txt: ASCII from the space to the underscore.
#include "build/folder.h"

#include "base/embedded.h"

enum { GLYPHS_A_BAND = 16, WIDTH = 5, HEIGHT = 7 };
// A dot of the file is drawn two pixels wide, and a blank column is left before the first.
enum { FIRST_DOT = 0x60 };

// The file has bands of glyphs side by side, a space apart, with a blank line after each band.
void ct_font_load(uint8_t rows[CT_FONT_GLYPHS][8]) {
    g_auto(GStrv) lines = g_strsplit(ct_driver_text("font.txt"), "\n", -1);
    memset(rows, 0, CT_FONT_GLYPHS * sizeof *rows);
    for (int glyph = 0; glyph < CT_FONT_GLYPHS; glyph++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                if (lines[glyph / GLYPHS_A_BAND * (HEIGHT + 1) + y]
                         [glyph % GLYPHS_A_BAND * (WIDTH + 1) + x] == '#')
                    rows[glyph][y] |= FIRST_DOT >> x;
}

void ct_font_spell(uint8_t *glyphs, int count, const char *text) {
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    int length = (int)strlen(ascii);
    for (int i = 0; i < count; i++) {
        int glyph = i < length ? g_ascii_toupper(ascii[i]) - ' ' : 0;
        glyphs[i] = glyph >= 0 && glyph < CT_FONT_GLYPHS ? glyph : '?' - ' ';
    }
}
