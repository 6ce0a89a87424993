// Makes a ROM: writes the sound test's source, which is assembled with the driver, and adds the header that
// the console's BIOS checks.
#include "base/embedded.h"
#include "build/flow_walk.h"
#include "consoles/sms/image.h"

enum { NAME_GLYPHS = 18, CHECKSUM_AT = 0x7FFA, REGION_AT = 0x7FFF };
// The last byte of the header: the console, and that the checksum covers 32 KB.
enum { EXPORT_MASTER_SYSTEM = 0x40, INTERNATIONAL_GAME_GEAR = 0x70, SUMS_32_KB = 0x0C };

// The blanks at a name's end are not stored, and its last glyph has its top bit set.
static void append_name(GByteArray *names, const char *text) {
    uint8_t glyphs[NAME_GLYPHS];
    int count = NAME_GLYPHS;
    ct_font_spell(glyphs, NAME_GLYPHS, text);
    while (count > 1 && !glyphs[count - 1])
        count--;
    glyphs[count - 1] |= 0x80;
    g_byte_array_append(names, glyphs, count);
}

void ct_sms_write_sound_test(GString *out, const ct_sms_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    const char *labels[] = {*soundtrack->title ? soundtrack->title : "cartune", "< > song",
                            "1 effect, 2 next", "up, down intensity", "most lines a frame"};
    ct_asm_define(out, "TOP_INTENSITY", ct_flow_top_intensity(soundtrack));
    g_string_append(out, ct_driver_text("sms/sound_test.s"));
    g_autoptr(GByteArray) names = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        append_name(names, labels[i]);
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++)
        append_name(names, ct_soundtrack_track(soundtrack, track)->name);
    ct_sdas_bytes(out, "test_names", names->data, names->len);
    uint8_t rows[CT_FONT_GLYPHS][8];
    ct_font_load(rows);
    ct_sdas_bytes(out, "test_font", (const uint8_t *)rows, sizeof rows);
}

GBytes *ct_sms_make_rom(const ct_sms_image *image) {
    size_t size = (size_t)image->cartridge.banks * CT_SMS_BANK_BYTES;
    uint8_t *rom = g_memdup2(image->cartridge.rom, size);
    unsigned sum = 0;
    for (int at = 0; at < CT_SMS_FIXED_BYTES; at++)
        sum += rom[at];
    const uint8_t header[16] = "TMR SEGA";
    memcpy(rom + CT_SMS_FIXED_BYTES, header, sizeof header);
    rom[CHECKSUM_AT] = sum;
    rom[CHECKSUM_AT + 1] = sum >> 8;
    rom[REGION_AT] = (image->is_game_gear ? INTERNATIONAL_GAME_GEAR : EXPORT_MASTER_SYSTEM) | SUMS_32_KB;
    return g_bytes_new_take(rom, size);
}
