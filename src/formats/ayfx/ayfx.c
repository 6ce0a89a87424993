#include "formats/ayfx/ayfx.h"

#include "chips/sn76489/capture.h"
#include "formats/ayfx/ay_convert.h"
#include "formats/ayfx/tfx_format.h"
#include "formats/tracks.h"

enum { AY_TONE_BITS = 0xFFF, AY_END = 0x20, AY_LAST_FLAGS = 0xD0, USUAL_BANK = 256 };

typedef struct {
    ct_soundtrack *soundtrack;
    const char *file;
    const ct_import_options *options;
    ct_diags *diags;
    int frames; // of all its effects
    ct_ay_losses losses;
} importer;

// An effect is for the region of the songs before it. Takes the loop's mark out of `title`.
static ct_song *add_effect(const importer *im, char *title, int track, int rate_hz, bool *loops) {
    *loops = ct_take_loop_mark(title);
    ct_song *song =
        ct_import_add_track(im->soundtrack, &ct_psg_chip, true, title, im->file, track, im->diags);
    if (!song)
        return NULL;
    bool follows_songs =
        im->soundtrack->rate_hz && im->options->region == CT_NTSC && !im->options->region_is_own;
    ct_region region = follows_songs ? im->soundtrack->region : im->options->region;
    song->region = region == CT_NTSC ? CT_NTSC : CT_PAL;
    song->rate_hz = rate_hz ? rate_hz : ct_region_rate_hz(song->region);
    song->engine = rate_hz ? "ayfxedit" : "SFXplay";
    ct_psg_tune_equally(song);
    g_autofree char *name = ct_import_title_of(im->file);
    ct_soundtrack_adopt(im->soundtrack, song->region, song->rate_hz, (ct_credits){name, NULL, NULL});
    return song;
}

static bool fail_cut(const importer *im, size_t at) {
    return ct_error(im->diags,
                    "the file is cut short at byte %zu, before an effect's end mark; save it again", at);
}

static bool count_frame(importer *im) {
    return ct_import_check_length((double)++im->frames / CT_AY_RATE_HZ, im->diags);
}

// effect = (NntTvvvv [tone:u16le] [noise:u8])* 0xD0 0x20; players stop at any noise from 0x20 up.
// Returns the last record's flags, or -1 after an error.
static int read_ay_frames(importer *im, ct_reader *in, GArray *frames) {
    for (ct_ay_frame frame = {0}; count_frame(im); g_array_append_val(frames, frame)) {
        size_t at = in->pos;
        int flags = ct_read_u8(in);
        frame.tone = flags & CT_FX_NEW_TONE ? ct_read_u16le(in) & AY_TONE_BITS : frame.tone;
        frame.noise = flags & CT_FX_NEW_NOISE ? ct_read_u8(in) : frame.noise;
        frame.volume = flags & CT_FX_VOLUME;
        frame.has_tone = !(flags & CT_FX_NO_TONE);
        frame.has_noise = !(flags & CT_FX_NO_NOISE);
        if (in->overrun) {
            fail_cut(im, at);
            break;
        }
        if (frame.noise >= AY_END)
            return flags;
    }
    return -1;
}

// `end` is where the next effect starts, or the file ends.
static bool read_ay_effect(importer *im, ct_reader *in, size_t end, GArray *frames) {
    int flags = read_ay_frames(im, in, frames);
    if (flags >= 0 && flags != AY_LAST_FLAGS && in->pos < end)
        return ct_error(
            im->diags,
            "byte %zu: the noise period is $%02X, and the most is $1F; the file is damaged or is not "
            "ayfxedit's, so save it again",
            in->pos - 1, in->bytes[in->pos - 1]);
    return flags >= 0;
}

static bool add_ay_effect(importer *im, char *title, int track, const GArray *frames) {
    bool loops = false;
    ct_song *song = add_effect(im, title, track, CT_AY_RATE_HZ, &loops);
    if (!song)
        return false;
    ct_ay_convert(song, (const ct_ay_frame *)frames->data, (int)frames->len, &im->losses);
    ct_psg_finish_frames(song, loops);
    return true;
}

static void warn_of_rest(const importer *im, ct_reader in) {
    for (size_t at = in.pos; ct_remaining(&in);) {
        if (ct_read_u8(&in)) {
            ct_warn(im->diags, "effect",
                    "the effect ends at byte %zu, and the %zu bytes after that are left out", at,
                    in.size - at);
            break;
        }
    }
}

bool ct_import_afx(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    importer im = {soundtrack, file, options, diags, .frames = 0};
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(ct_ay_frame));
    g_autofree char *title = ct_import_title_of(file);
    if (!ct_import_has_track(options, 1, diags) || !read_ay_effect(&im, &in, in.size, frames) ||
        !add_ay_effect(&im, title, 1, frames))
        return false;
    warn_of_rest(&im, in);
    ct_ay_warn(&im.losses, diags);
    return true;
}

// Each offset counts from its own second byte.
static size_t effect_start(ct_reader in, size_t number) {
    ct_seek(&in, 1 + 2 * number);
    return 2 + 2 * number + ct_read_u16le(&in);
}

// The count has only its low byte, but the first effect follows the table.
static int count_effects(ct_reader in) {
    int stated = in.bytes[0] ? in.bytes[0] : USUAL_BANK, room = (int)(effect_start(in, 0) - 1) / 2;
    return room > stated && (room - stated) % USUAL_BANK == 0 ? room : stated;
}

static bool read_bank_effect(importer *im, ct_reader in, int number, int count) {
    size_t start = effect_start(in, number),
           end = number + 1 < count ? MIN(effect_start(in, number + 1), in.size) : in.size;
    if (start <= 2 * (size_t)count || start >= in.size)
        return ct_error(im->diags,
                        "byte %d: effect %d would start at byte %zu, %s; the file is cut short or damaged, "
                        "so save it again",
                        1 + 2 * number, number + 1, start,
                        start < in.size ? "within the table" : "past the end");
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(ct_ay_frame));
    ct_seek(&in, start);
    if (!read_ay_effect(im, &in, end, frames))
        return false;
    const char *name = (const char *)in.bytes + in.pos;
    bool is_named = in.pos < end && *name && memchr(name, 0, MIN(end - in.pos, UINT8_MAX + 1));
    g_autofree char *bank = ct_import_title_of(im->file);
    g_autofree char *title = is_named ? g_strdup(name) : g_strdup_printf("%s %d", bank, number + 1);
    return add_ay_effect(im, title, number + 1, frames);
}

// bank = count:u8 offset:u16le[count] (effect [name 0x00])*
bool ct_import_afb(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    importer im = {soundtrack, file, options, diags, .frames = 0};
    int count = count_effects(in);
    if (in.size <= 2 * (size_t)count)
        return ct_error(diags,
                        "the file is cut short at byte %zu, within its table of %d effects; save it again",
                        in.size, count);
    if (!ct_import_has_track(options, count, diags))
        return false;
    for (int number = 0; number < count; number++)
        if ((!options->track || options->track == number + 1) && !read_bank_effect(&im, in, number, count))
            return false;
    ct_ay_warn(&im.losses, diags);
    return true;
}

typedef struct {
    int flags, period, noise;
} tfx_record;

// A tone's first byte may name any channel, since the player puts in its own.
static bool read_tfx_record(importer *im, ct_reader *in, tfx_record *record) {
    size_t at = in->pos;
    record->flags = ct_read_u8(in);
    int tone = record->flags & CT_FX_NEW_TONE ? ct_read_u16le(in) : CT_TFX_TONE;
    int noise = record->flags & CT_FX_NEW_NOISE ? ct_read_u8(in) : CT_TFX_NOISE;
    if (in->overrun)
        return fail_cut(im, at);
    if ((tone & 0x8090) != CT_TFX_TONE || (noise & 0xF0) != CT_TFX_NOISE)
        return ct_error(im->diags,
                        "byte %zu: this record's %s is not one for the SN76489; the file is damaged or is no "
                        ".tfx, so convert it again",
                        at, (noise & 0xF0) != CT_TFX_NOISE ? "noise byte" : "period");
    record->period = record->flags & CT_FX_NEW_TONE ? (tone & 15) | (tone >> 8 & 0x3F) << 4 : record->period;
    record->noise = record->flags & CT_FX_NEW_NOISE ? noise & 15 : record->noise;
    return count_frame(im);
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

bool ct_import_tfx(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                   const ct_import_options *options, ct_diags *diags) {
    importer im = {soundtrack, file, options, diags, .frames = 0};
    g_autofree char *title = ct_import_title_of(file);
    bool loops = false;
    ct_song *song = ct_import_has_track(options, 1, diags) ? add_effect(&im, title, 1, 0, &loops) : NULL;
    for (tfx_record record = {0}; song && read_tfx_record(&im, &in, &record);
         append_tfx_frame(&song->timeline, record)) {
        if (record.noise & CT_TFX_END) {
            warn_of_rest(&im, in);
            ct_psg_finish_frames(song, loops);
            return true;
        }
    }
    return false;
}
