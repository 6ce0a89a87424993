// Reads and writes SFXplay's .tfx, which has one record for each frame of an effect.
//
//   effect = record* 0xDF 0xE8
//   record = flags [1000dddd 00dddddd] [1110Ewdd]
//
// The flags are in ayfx.h. The period and the noise byte are as the chip takes them, but for E, which ends
// the effect.
#include "formats/ayfx/ayfx.h"

#include <math.h>

enum { TONE_LATCH = 0x80, NOISE_LATCH = 0xE0, END_BIT = 0x08, LAST_FLAGS = 0xDF };

// ---- Reading ----

typedef struct {
    int flags, period, noise;
} tfx_record;

// A tone's first byte may name any channel, since the player puts in its own.
static bool read_tfx_record(const ct_input *input, ct_reader *in, tfx_record *record) {
    size_t at = in->pos;
    record->flags = ct_read_u8(in);
    int tone = record->flags & CT_FX_NEW_TONE ? ct_read_u16le(in) : TONE_LATCH;
    int noise = record->flags & CT_FX_NEW_NOISE ? ct_read_u8(in) : NOISE_LATCH;
    if (in->overrun)
        return ct_fx_fail_cut(input, at);
    if ((tone & 0x8090) != TONE_LATCH || (noise & 0xF0) != NOISE_LATCH)
        return ct_error(input->diags,
                        "byte %zu: this record's %s is not one for the SN76489; the file is damaged or is no "
                        ".tfx, so convert it again",
                        at, (noise & 0xF0) != NOISE_LATCH ? "noise byte" : "period");
    if (record->flags & CT_FX_NEW_TONE)
        record->period = (tone & 15) | (tone >> 8 & 0x3F) << 4;
    if (record->flags & CT_FX_NEW_NOISE)
        record->noise = noise & 15;
    return true;
}

static void append_tfx_frame(ct_timeline *timeline, tfx_record record) {
    int level = CT_PSG_SILENT - (record.flags & CT_FX_VOLUME);
    ct_cell cells[CT_PSG_VOICES] = {{0}};
    if (level && !(record.flags & CT_FX_NO_TONE))
        cells[CT_TONE0] = (ct_cell){record.period, level, .flags = CT_SOUNDS};
    if (level && !(record.flags & CT_FX_NO_NOISE))
        cells[CT_PSG_NOISE] = (ct_cell){(record.noise & CT_PSG_RATE) == CT_PSG_FOLLOWS ? record.period : 0,
                                        level, record.noise, .flags = CT_SOUNDS};
    ct_timeline_append(timeline, cells, (ct_position){0});
}

static bool read_tfx(const ct_input *input) {
    ct_reader in = input->content;
    g_autofree char *title = ct_import_title_of(input->file);
    bool loops = ct_take_loop_mark(title);
    if (!ct_import_has_track(input->options, 1, input->diags))
        return false;
    ct_song *song = ct_fx_add_effect(input, title, 1, 0);
    tfx_record record = {0};
    for (int frames = 1; song && read_tfx_record(input, &in, &record); frames++) {
        if (!ct_import_check_length((double)frames / CT_AY_RATE_HZ, input->diags))
            return false;
        if (record.noise & END_BIT) {
            ct_fx_warn_of_rest(input, in);
            ct_psg_finish_frames(song, loops);
            return true;
        }
        append_tfx_frame(&song->timeline, record);
    }
    return false;
}

// ---- Writing ----
// A record has one tone, one volume and one period. Whatever else a frame has is merged or dropped, with a
// warning for each kind of loss.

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
        if (tone->level > loudest->level)
            loudest = tone;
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
    int period = w->period;
    if (tone->level)
        period = tone->pitch;
    else if (ct_psg_follows(noise))
        period = noise->pitch;
    lose_if(w, both && tone->level != noise->level, LEVELS, frame);
    bool goes_on = frame && ct_timeline_cell(&w->song->timeline, frame - 1, CT_PSG_NOISE)->level;
    lose_if(w, noise->flags & CT_RESTART && goes_on && unit == w->noise, RESTART, frame);
    // The stereo has a bit for each channel that is off on the right, and above those for the left.
    int off = cells[CT_PSG_STEREO].level;
    lose_if(w, (off | off >> CT_PSG_CHANNELS) & ct_psg_sounding_channels(&w->song->timeline, frame), STEREO,
            frame);
    int flags = (tone->level ? 0 : CT_FX_NO_TONE) | (noise->level ? 0 : CT_FX_NO_NOISE) |
                (period != w->period ? CT_FX_NEW_TONE : 0) | (unit != w->noise ? CT_FX_NEW_NOISE : 0);
    ct_put_number(w->out, flags | (CT_PSG_SILENT - level), 1);
    if (period != w->period)
        ct_put_number(w->out, TONE_LATCH | (period & 15) | period >> 4 << 8, 2);
    if (unit != w->noise)
        ct_put_number(w->out, NOISE_LATCH | unit, 1);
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

static GBytes *write_tfx(const ct_soundtrack *soundtrack, G_GNUC_UNUSED const char *file, ct_diags *diags) {
    if (!fits(soundtrack, diags))
        return NULL;
    const ct_song *song = ct_soundtrack_track(soundtrack, 0);
    writer w = {song, diags, g_byte_array_new(), UNKNOWN, UNKNOWN, {false}};
    // The last frame of a track that ends is its silence, which the end mark stands for.
    int frames = ct_timeline_frames(&song->timeline) - (song->timeline.loops ? 0 : 1);
    for (int frame = 0; frame < frames; frame++)
        write_record(&w, frame);
    lose_if(&w, song->timeline.loops, LOOP, frames);
    ct_put_number(w.out, LAST_FLAGS | (NOISE_LATCH | END_BIT) << 8, 2);
    return g_byte_array_free_to_bytes(w.out);
}

const ct_file_format ct_tfx_format = {
    "a .tfx", {".tfx"}, .read = read_tfx, .write = write_tfx, .takes_region = true};
