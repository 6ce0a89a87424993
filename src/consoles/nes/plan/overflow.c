// Errors for a soundtrack that does not fit: by how much, and what is largest.
#include "consoles/nes/image.h"

// Envelopes are shared, so only a track's streams are counted as its own.
// Adds them to `bytes`, which is by track.
static int largest_track(const ct_nes_bank *bank, int *bytes) {
    int largest = ct_span_at(bank->spans, 0).track;
    for (int part = 0; part < bank->input.part_count; part++) {
        int track = ct_span_at(bank->spans, part).track;
        bytes[track] +=
            ct_nes_bank_stream_offset(bank, part + 1, 0) - ct_nes_bank_stream_offset(bank, part, 0);
        if (bytes[track] > bytes[largest])
            largest = track;
    }
    return largest;
}

bool ct_nes_refuse_bank(const ct_nes_image *image, const ct_nes_bank *bank, int max_bytes, const char *place,
                        const char *way_out, ct_diags *diags) {
    g_autofree int *track_bytes = g_new0(int, ct_soundtrack_tracks(image->soundtrack));
    int bytes = ct_nes_bank_bytes(bank), track = largest_track(bank, track_bytes);
    const ct_song *largest = ct_soundtrack_track(image->soundtrack, track);
    if (bytes <= max_bytes)
        return ct_error(diags,
                        "the %ss use more different DPCM notes or cues than one player can tell apart; %s",
                        ct_song_kind(largest), way_out);
    return ct_error(diags,
                    "the %ss need about %d bytes, %d more than %s has room for, and the largest is \"%s\" "
                    "with %d bytes of notes; %s",
                    ct_song_kind(largest), bytes, bytes - max_bytes, place, largest->name, track_bytes[track],
                    way_out);
}

static char *first_use(const ct_soundtrack *soundtrack, guint sample) {
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
            const ct_cell *event = ct_timeline_cell(&song->timeline, frame, CT_DPCM);
            if (event->flags & CT_RESTART && event->pitch == (int)sample)
                return ct_song_describe_frame(song, frame);
        }
    }
    return g_strdup("a later pass of a loop");
}

bool ct_nes_refuse_samples(const ct_nes_image *image, int max_bytes, ct_diags *diags) {
    const GPtrArray *samples = image->soundtrack->samples;
    guint largest = 0;
    for (guint sample = 0; sample < samples->len; sample++)
        if (g_bytes_get_size(samples->pdata[sample]) > g_bytes_get_size(samples->pdata[largest]))
            largest = sample;
    g_autofree char *where = first_use(image->soundtrack, largest);
    int bytes = (int)image->samples.bytes->len;
    return ct_error(diags,
                    "the samples need %d bytes, %d more than the chip can reach at once, and the largest has "
                    "%zu (%s); shorten some%s",
                    bytes, bytes - max_bytes, g_bytes_get_size(samples->pdata[largest]), where,
                    image->options.compat & CT_LIKE_FAMITONE2
                        ? " (--compat adds the samples of keys that no song plays)"
                        : "");
}
