// Writes the tables that the calls look songs and effects up in.
//
// song = [laps] [ticks of the first lap:u16 ticks of the others:u16] [order] [number] start:u16
#include "consoles/sms/output/outputs.h"

#include "base/bytes.h"

enum { END_OF_ORDER = 3 };

void ct_sms_write_countdown(GString *out, int ticks) {
    g_string_append_printf(out, "%d,%d\n", ct_countdown(ticks) & 0xFF, ct_countdown(ticks) >> 8);
}

// In the order of ct_song_settings in drivers/sms/variables.s.
static void write_settings(GString *out, const ct_sms_image *image, int track) {
    const ct_song *song = ct_soundtrack_song(image->soundtrack, track);
    if (ct_sms_has_psglib(image))
        g_string_append_printf(out, "        .db %d\n", song->timeline.loops);
    if (image->music.counts_laps) {
        ct_sms_write_countdown(g_string_append(out, "        .db "),
                               ct_psg_settings_of(song)->full_frames + 1);
        ct_sms_write_countdown(g_string_append(out, "        .db "), ct_sms_lap_frames(song));
    }
    if (image->effects.orders->len > 1)
        g_string_append_printf(out, "        .db %d\n",
                               g_array_index(image->effects.song_orders, int, track) *
                                   ct_sms_order_bytes(&image->effects));
    if (ct_count_entries(image->soundtrack))
        g_string_append_printf(out, "        .db %d\n", track);
}

// One song without settings needs no table.
void ct_sms_write_songs(GString *out, const ct_sms_image *image) {
    int songs = (int)image->soundtrack->songs->len;
    g_string_append(out, "ct_songs:\n");
    for (int track = 0; track < songs; track++) {
        g_string_append_printf(out, "ct_song_entry_%d:\n", track);
        gsize start = out->len;
        write_settings(out, image, track);
        if (songs > 1 || out->len > start)
            g_string_append_printf(out, "        .dw ct_song_%d\n", track);
    }
}

// An order has two bits for each tone, from the low end.
void ct_sms_write_orders(GString *out, const ct_sms_image *image) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (guint number = 0; number < image->effects.orders->len; number++) {
        for (int kind = 0; kind < ct_sms_order_bytes(&image->effects); kind++) {
            const uint8_t *tones =
                g_array_index(image->effects.orders, ct_sms_channel_order, number).tones[kind];
            ct_put_number(bytes, tones[0] | tones[1] << 2 | tones[2] << 4 | END_OF_ORDER << 6, 1);
        }
    }
    ct_sdas_bytes(out, "ct_orders", bytes->data, bytes->len);
}

// PSGlib's calls take the address of a song or an effect, which here is that of its entry in a table.
void ct_sms_write_psglib_names(GString *out, const ct_sms_image *image) {
    int songs = (int)image->soundtrack->songs->len;
    g_auto(GStrv) names = ct_sms_psglib_assets(image);
    for (int track = 0; names[track]; track++) {
        if (track < songs)
            g_string_append_printf(out, "_%s == ct_song_entry_%d\n", names[track], track);
        else
            g_string_append_printf(out, "_%s == ct_effects+%d\n", names[track], 2 * (track - songs));
    }
}
