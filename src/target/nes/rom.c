// Writes the sound test: an NROM cartridge with drivers/nes/sound_test.s in the image's reserve.
#include "target/nes/outputs.h"

#include "target/embedded.h"
#include "target/font.h"

enum { PRG_BYTES = 0x8000, CHR_BYTES = 0x2000, TILE_BYTES = 16, TEXT_COLUMNS = 26, SHELL_BYTES = 1200 };
enum { SHELL_ZERO_PAGE = 0x80, SHELL_RAM = 0x0400 };

// The font is there three times, once in each colour. The bars and the rule follow.
enum { COLOURS = 3, TILE_BARS = COLOURS * CT_FONT_GLYPHS, TILE_RULE = TILE_BARS + 9 };

int ct_nes_rom_reserve(const ct_soundtrack *soundtrack) {
    return (SHELL_BYTES + ((int)soundtrack->songs->len + 2) * TEXT_COLUMNS + 0xFF) & ~0xFF;
}

static void paint(uint8_t *chr, int tile, int row, uint8_t pixels, int colour) {
    for (int plane = 0; plane < 2; plane++)
        chr[tile * TILE_BYTES + plane * 8 + row] |= colour >> plane & 1 ? pixels : 0;
}

static void draw_tiles(uint8_t *chr) {
    uint8_t font[CT_FONT_GLYPHS][8];
    ct_font_load(font);
    for (int tile = 0; tile < TILE_BARS; tile++)
        for (int row = 0; row < 8; row++)
            paint(chr, tile, row, font[tile % CT_FONT_GLYPHS][row], 1 + tile / CT_FONT_GLYPHS);
    for (int filled = 0; filled <= 8; filled++) {
        for (int row = 1; row < 6; row++)
            paint(chr, TILE_BARS + filled, row, 0xFF00 >> filled, 3);
        paint(chr, TILE_BARS + filled, 3, 0x44, 2);
    }
    paint(chr, TILE_RULE, 3, 0xFF, 2);
}

static void append_text(GByteArray *out, const char *text) {
    uint8_t glyphs[TEXT_COLUMNS];
    ct_font_spell(glyphs, TEXT_COLUMNS, text);
    g_byte_array_append(out, glyphs, TEXT_COLUMNS);
}

static char *shell_source(const ct_nes_image *image) {
    static const char *const imports[] = {"ct_init",   "ct_play",   "ct_stop",  "ct_pause",
                                          "ct_resume", "ct_update", "ct_state", "ct_level_at"};
    const ct_soundtrack *soundtrack = image->soundtrack;
    GString *source = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(imports); i++)
        ct_asm_define(source, imports[i],
                      ct_linked_symbol(&ct_nes_image_volume(image, 0)->linked, imports[i]));
    ct_asm_define(source, "SONGS", (int)soundtrack->songs->len);
    ct_asm_define(source, "SONG_RATE", soundtrack->rate_hz);
    ct_asm_define(source, "VIDEO_RATE", ct_region_rate_hz(soundtrack->region));
    ct_asm_define(source, "TEXT_COLUMNS", TEXT_COLUMNS);
    ct_asm_define(source, "TILE_BARS", TILE_BARS);
    ct_asm_define(source, "TILE_RULE", TILE_RULE);
    g_string_append(source, ct_embedded_file("nes/sound_test.s"));

    g_autoptr(GByteArray) texts = g_byte_array_new();
    append_text(texts, soundtrack->title);
    append_text(texts, soundtrack->author);
    for (int number = 0; number < (int)soundtrack->songs->len; number++) {
        g_autofree char *line =
            g_strdup_printf("%02d %s", number + 1, ct_soundtrack_song(soundtrack, number)->name);
        append_text(texts, line);
    }
    ct_asm_bytes(source, "texts", texts->data, texts->len);
    return g_string_free(source, false);
}

static void warn_of_rate(const ct_soundtrack *soundtrack, ct_diags *diags) {
    int video_hz = ct_region_rate_hz(soundtrack->region);
    if (soundtrack->rate_hz != video_hz)
        ct_warn(diags, "rate",
                "the songs tick at %d Hz and the ROM runs those ticks in its %d frames a second, so the "
                "tempo is right "
                "but a tick can be up to a frame late; an .nsf or .wav keeps the exact timing",
                soundtrack->rate_hz, video_hz);
}

// rom = NES 2.0 header, with no mapper; prg:u8[32768] chr:u8[8192]
GBytes *ct_nes_make_rom(const ct_nes_image *image, ct_diags *diags) {
    static const char *const vectors[] = {"nmi", "reset", "irq"};
    g_autofree char *source = shell_source(image);
    g_auto(ct_linked) shell = {0};
    if (!ct_cc65_link(&shell, source, (ct_memory_map){CT_NES_ROM_BASE, SHELL_ZERO_PAGE, .ram = SHELL_RAM},
                      diags))
        return NULL;
    if ((int)g_bytes_get_size(shell.bytes) > image->reserve) {
        ct_error(diags, "internal error: the sound test has outgrown its room; please report this");
        return NULL;
    }
    warn_of_rate(image->soundtrack, diags);
    const uint8_t header[16] = {
        'N', 'E', 'S', 0x1A, 2, 1, 0, 0x08, [12] = image->soundtrack->region == CT_PAL};
    size_t size = sizeof header + PRG_BYTES + CHR_BYTES;
    uint8_t *rom = memcpy(g_malloc0(size), header, sizeof header), *prg = rom + sizeof header;
    memcpy(prg, image->program.rom->data, image->program.rom->len);
    memcpy(prg, g_bytes_get_data(shell.bytes, NULL), g_bytes_get_size(shell.bytes));
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(vectors); i++)
        prg[CT_NES_VECTORS - CT_NES_ROM_BASE + i] = ct_linked_symbol(&shell, vectors[i / 2]) >> (i % 2 * 8);
    draw_tiles(prg + PRG_BYTES);
    return g_bytes_new_take(rom, size);
}
