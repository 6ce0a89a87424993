// What the two players (plan/by_notes.h and plan/by_frames.h) both need to know of the songs.
#pragma once

#include "consoles/sms/image.h"

// A stack has three bytes for each call. With a mixer, a lane of notes does without the first call's count.
static inline int ct_sms_stack_bytes(const ct_sms_image *image, const ct_sms_player *player, int depth) {
    return depth && image->has_mixer && player != &ct_sms_by_frames ? 3 * depth - 1 : 3 * depth;
}

static inline const ct_song *ct_sms_span_song(const ct_sms_image *image, ct_span span) {
    return ct_soundtrack_song(image->soundtrack, span.track);
}

// The frame that a whole song's data loops to, or -1 if it ends or the span is only a piece of a song.
static inline int ct_sms_span_loop(const ct_sms_image *image, ct_span span) {
    const ct_song *song = ct_sms_span_song(image, span);
    if (!span.whole || song->flow)
        return -1;
    if (song->timeline.loops)
        return song->timeline.loop_start;
    return image->has_psglib ? span.to - ct_sms_lap_frames(song) : -1;
}

// What a period is multiplied by to have the same pitch in the other region.
static inline double ct_sms_retuning(const ct_soundtrack *soundtrack) {
    return (double)ct_psg_clock_hz(soundtrack->region == CT_NTSC ? CT_PAL : CT_NTSC) /
           ct_psg_clock_hz(soundtrack->region);
}

// The period that a tone must have in a frame, or -1 if any will do. Tone 2 needs one while the noise follows
// it, even if it is silent itself.
static inline int ct_sms_wanted_period(const ct_cell *cells, int voice) {
    if (cells[voice].level)
        return cells[voice].pitch;
    return voice == CT_TONE2 && ct_psg_follows(&cells[CT_PSG_NOISE]) ? cells[CT_PSG_NOISE].pitch : -1;
}

// The noise's register as the driver takes it. The driver skips writing a value that the chip has already,
// unless that has the bit which restarts the noise.
static inline int ct_sms_noise_code(const ct_cell *noise) {
    return noise->unit | (noise->flags & CT_RESTART ? CT_SMS_NOISE_RESTART : 0);
}

// Where there are several players, a part's data begins with the address of the routine that starts it.
static inline void ct_sms_label_part(GString *out, ct_span span, bool in_bank) {
    g_string_append_printf(out, "ct_part_%d_%d:\n%s", span.track, span.from,
                           in_bank ? "        .dw pl_start\n" : "");
}

// The cue in a frame of the span, if the driver has cues; else 0.
static inline int ct_sms_span_cue(const ct_sms_image *image, ct_span span, int frame) {
    if (!(image->options.extras & CT_WITH_CUES))
        return 0;
    return ct_cue_at(ct_sms_span_song(image, span)->cues, span.from + frame);
}
