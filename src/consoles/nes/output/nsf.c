// Writes an NSF. Song titles and lengths follow the program as NSF2 metadata, which the version 1 header
// allows and older players take for unused ROM.
#include "consoles/nes/output/outputs.h"

#include "base/bytes.h"

enum { TEXT_BYTES = 32, LOOPS_BEFORE_FADE = 2, FADE_MS = 5000, PAL_ONLY = 1, BOTH_REGIONS = 2 };

static void put_text_field(GByteArray *out, const char *text) {
    char field[TEXT_BYTES] = {0};
    g_autofree char *ascii = g_str_to_ascii(*text ? text : "<?>", "C");
    g_strlcpy(field, ascii, sizeof field);
    g_byte_array_append(out, (uint8_t *)field, sizeof field);
}

// chunk = size:u32 name:u8[4] content[size]. This frees the content.
static void put_chunk(GByteArray *out, const char *name, GByteArray *content) {
    ct_put_number(out, content->len, 4);
    g_byte_array_append(out, (const uint8_t *)name, 4);
    g_byte_array_append(out, content->data, content->len);
    g_byte_array_unref(content);
}

static void put_string(GByteArray *out, const char *text) {
    g_byte_array_append(out, (const uint8_t *)text, strlen(text) + 1);
}

// The time between two ticks on a console of this region. A player on a Dendy may take PAL's.
static int tick_us(const ct_soundtrack *soundtrack, ct_region region) {
    bool is_own = soundtrack->region == CT_DENDY || (region == CT_NTSC) == (soundtrack->region == CT_NTSC);
    return is_own ? ct_apu_frame_us(soundtrack) : ct_apu_video_frame_us(region);
}

// regn = supported:u8 preferred:u8.
// RATE = ntsc_us:u16 pal_us:u16 dendy_us:u16. The header has no place for the last.
static void put_regions(GByteArray *out, const ct_nes_image *image) {
    ct_region own = image->soundtrack->region;
    GByteArray *regions = g_byte_array_new();
    ct_put_number(regions, ct_nes_image_has_all_regions(image) ? (1 << CT_REGIONS) - 1 : 1 << own, 1);
    ct_put_number(regions, own, 1);
    put_chunk(out, "regn", regions);
    if (own != CT_DENDY)
        return;
    GByteArray *rates = g_byte_array_new();
    for (ct_region region = 0; region < CT_REGIONS; region++)
        ct_put_number(rates, tick_us(image->soundtrack, region), 2);
    put_chunk(out, "RATE", rates);
}

static GByteArray *metadata(const ct_nes_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    GByteArray *effects = g_byte_array_new();
    GByteArray *out = g_byte_array_new(), *credits = g_byte_array_new(), *titles = g_byte_array_new();
    GByteArray *times = g_byte_array_new(), *fades = g_byte_array_new();
    const char *fields[] = {soundtrack->title, soundtrack->author, soundtrack->copyright, "cartune"};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        put_string(credits, fields[i]);
    for (int number = 0; number < ct_soundtrack_tracks(soundtrack); number++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, number);
        int64_t frames = ct_timeline_frames(&song->timeline) +
                         (LOOPS_BEFORE_FADE - 1) * ct_timeline_loop_frames(&song->timeline);
        put_string(titles, song->name);
        if (song->is_effect)
            ct_put_number(effects, number, 1);
        ct_put_number(times, frames * ct_apu_frame_us(soundtrack) / 1000, 4);
        ct_put_number(fades, song->timeline.loops || song->flow ? FADE_MS : 0, 4);
    }
    put_chunk(out, "auth", credits);
    put_chunk(out, "tlbl", titles);
    put_chunk(out, "time", times);
    put_chunk(out, "fade", fades);
    put_chunk(out, "psfx", effects);
    put_regions(out, image);
    put_chunk(out, "NEND", g_byte_array_new());
    return out;
}

// header = "NESM" 0x1A version:u8 songs:u8 first:u8 load:u16 init:u16 play:u16 title author copyright
//          ntsc_us:u16 banks:u8[8] pal_us:u16 region:u8 chips:u8 nsf2_flags:u8 program_bytes:u24
GBytes *ct_nes_make_nsf(const ct_nes_image *image) {
    const ct_soundtrack *soundtrack = image->soundtrack;
    const ct_nes_program *program = &image->program;
    guint skipped = image->origin - CT_NES_ROM_BASE, program_bytes = program->rom->len - skipped;
    g_autoptr(GByteArray) extras = metadata(image);
    // A player that takes the metadata for ROM must still find space for it.
    bool with_extras =
        image->layout.unit || program->rom->len + extras->len <= CT_NES_SLOTS * CT_NES_BANK_BYTES;

    GByteArray *out = g_byte_array_append(g_byte_array_new(), (const uint8_t *)"NESM\x1A\x01", 6);
    ct_put_number(out, ct_soundtrack_tracks(soundtrack), 1);
    ct_put_number(out, 1, 1);
    ct_put_number(out, image->origin, 2);
    ct_put_number(out, program->init, 2);
    ct_put_number(out, program->play, 2);
    put_text_field(out, soundtrack->title);
    put_text_field(out, soundtrack->author);
    put_text_field(out, soundtrack->copyright);
    ct_put_number(out, tick_us(soundtrack, CT_NTSC), 2);
    for (int slot = 0; slot < CT_NES_SLOTS; slot++)
        ct_put_number(out, image->layout.unit ? program->banks[slot] : 0, 1);
    ct_put_number(out, tick_us(soundtrack, CT_PAL), 2);
    // An NTSC header serves a Dendy too, whose chip has NTSC's tables.
    int own_region = soundtrack->region == CT_PAL ? PAL_ONLY : 0;
    ct_put_number(out, ct_nes_image_has_all_regions(image) ? BOTH_REGIONS : own_region, 1);
    ct_put_number(out, ct_soundtrack_expansions(soundtrack), 1);
    ct_put_number(out, 0, 1);
    ct_put_number(out, with_extras ? program_bytes : 0, 3);
    g_byte_array_append(out, program->rom->data + skipped, program_bytes);
    if (with_extras)
        g_byte_array_append(out, extras->data, extras->len);
    return g_byte_array_free_to_bytes(out);
}
