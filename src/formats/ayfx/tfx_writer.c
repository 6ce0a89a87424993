#include "formats/ayfx/tfx_writer.h"

#include "base/bytes.h"
#include "chips/sn76489/psg.h"
#include "formats/ayfx/tfx_format.h"

#include <math.h>

enum { UNKNOWN = -1 };

typedef enum { TONES, LEVELS, RATE, FOLLOWS, RESTART, STEREO, LOOP, LOSS_KINDS } loss;

static const char *const LOSSES[] = {
    [TONES] = "a .tfx has one tone, so only the loudest is kept",
    [LEVELS] = "a .tfx has one volume, so the tone and the noise each get their mean",
    [RATE] = "a .tfx has one period, which the tone needs, so the noise gets the nearest fixed rate",
    [FOLLOWS] =
        "the noise follows tone 2, so another player has its pitch only while the effect is on that channel",
    [RESTART] = "a .tfx cannot restart the noise",
    [STEREO] = "a .tfx has no stereo",
    [LOOP] = "a .tfx cannot loop, so it ends here; with [loop] in its file's name cartune repeats it whole"};

typedef struct {
    const ct_song *song;
    ct_diags *diags;
    GByteArray *out;
    int period, noise; // as last written
    bool warned[LOSS_KINDS];
} writer;

static void lose_if(writer *w, bool lost, loss kind, int frame) {
    if (!lost || w->warned[kind])
        return;
    w->warned[kind] = true;
    g_autofree char *where = ct_song_describe_frame(w->song, frame);
    ct_warn(w->diags, "convert", "%s: %s", where, LOSSES[kind]);
}

static const ct_cell *loudest_tone(writer *w, const ct_cell *cells, int frame) {
    const ct_cell *loudest = cells;
    for (const ct_cell *tone = cells + 1; tone < cells + CT_PSG_TONES; tone++) {
        lose_if(w, tone->level && loudest->level, TONES, frame);
        loudest = tone->level > loudest->level ? tone : loudest;
    }
    return loudest;
}

static int noise_unit(writer *w, const ct_cell *noise, const ct_cell *tone, int frame) {
    bool clashes = ct_psg_follows(noise) && tone->level && tone->pitch != noise->pitch;
    lose_if(w, clashes, RATE, frame);
    lose_if(w, ct_psg_follows(noise) && !clashes, FOLLOWS, frame);
    if (!clashes)
        return noise->unit;
    long rate = lround(log2((double)MAX(noise->pitch, CT_PSG_HIGH_RATE_PERIOD) / CT_PSG_HIGH_RATE_PERIOD));
    return (noise->unit & CT_PSG_WHITE) | (int)MIN(rate, CT_PSG_FOLLOWS - 1);
}

static void write_record(writer *w, int frame) {
    const ct_cell *cells = ct_timeline_cell(&w->song->timeline, frame, 0);
    const ct_cell *tone = loudest_tone(w, cells, frame), *noise = &cells[CT_PSG_NOISE];
    bool both = tone->level && noise->level;
    int level = both ? (tone->level + noise->level + 1) / 2 : tone->level + noise->level;
    int unit = noise->level ? noise_unit(w, noise, tone, frame) : w->noise;
    int period = tone->level ? tone->pitch : ct_psg_follows(noise) ? noise->pitch : w->period;
    lose_if(w, both && tone->level != noise->level, LEVELS, frame);
    bool goes_on = frame && ct_timeline_cell(&w->song->timeline, frame - 1, CT_PSG_NOISE)->level;
    lose_if(w, noise->flags & CT_RESTART && goes_on && unit == w->noise, RESTART, frame);
    int off = cells[CT_PSG_STEREO].level;
    lose_if(w, (off | off >> CT_PSG_CHANNELS) & ct_psg_sounding_channels(&w->song->timeline, frame), STEREO,
            frame);
    int flags = (tone->level ? 0 : CT_FX_NO_TONE) | (noise->level ? 0 : CT_FX_NO_NOISE) |
                (period != w->period ? CT_FX_NEW_TONE : 0) | (unit != w->noise ? CT_FX_NEW_NOISE : 0);
    ct_put_number(w->out, flags | (CT_PSG_SILENT - level), 1);
    if (period != w->period)
        ct_put_number(w->out, CT_TFX_TONE | (period & 15) | period >> 4 << 8, 2);
    if (unit != w->noise)
        ct_put_number(w->out, CT_TFX_NOISE | unit, 1);
    w->period = period;
    w->noise = unit;
}

static bool fits(const ct_soundtrack *soundtrack, ct_diags *diags) {
    if (ct_soundtrack_tracks(soundtrack) != 1)
        return ct_error(
            diags, "a .tfx holds one effect, and there are %d tracks; give one input, and choose a --track",
            ct_soundtrack_tracks(soundtrack));
    const ct_song *song = ct_soundtrack_track(soundtrack, 0);
    if (ct_first_chip(song) != &ct_psg_chip)
        return ct_error(diags, "a .tfx is for %s, and \"%s\" for %s; choose another output", ct_psg_chip.name,
                        song->name, ct_first_chip(song)->name);
    return !song->flow ||
           ct_error(diags, "\"%s\" branches, which a .tfx cannot; drop its choices, layers and entries",
                    song->name);
}

GBytes *ct_write_tfx(const ct_soundtrack *soundtrack, ct_diags *diags) {
    if (!fits(soundtrack, diags))
        return NULL;
    const ct_song *song = ct_soundtrack_track(soundtrack, 0);
    writer w = {song, diags, g_byte_array_new(), UNKNOWN, UNKNOWN, {false}};
    int frames = ct_timeline_frames(&song->timeline) - !song->timeline.loops;
    for (int frame = 0; frame < frames; frame++)
        write_record(&w, frame);
    lose_if(&w, song->timeline.loops, LOOP, frames);
    ct_put_number(w.out, CT_TFX_LAST_FLAGS | (CT_TFX_NOISE | CT_TFX_END) << 8, 2);
    return g_byte_array_free_to_bytes(w.out);
}
