// Imports what ayfxedit saves: one effect (.afx), or a bank of them (.afb). Each effect is read into a list
// of the AY's frames, which ay_convert.c then turns into the SN76489's.
#include "formats/ayfx/ayfx.h"

enum { AY_TONE_BITS = 0xFFF, AY_END = 0x20, AY_LAST_FLAGS = 0xD0, USUAL_BANK = 256 };

typedef struct {
    const ct_input *input;
    int frames; // of all its effects
    ct_ay_tally losses[CT_AY_LOSSES];
} importer;

// Unless a region is given, an effect is for that of the songs before it.
ct_song *ct_fx_add_effect(const ct_input *input, const char *title, int track, int rate_hz) {
    const ct_import_options *options = input->options;
    ct_song *song = ct_input_add_track(input, &ct_psg_chip, true, title, track);
    if (!song)
        return NULL;
    bool follows_songs = input->soundtrack->rate_hz && options->region == CT_NTSC && !options->region_is_own;
    ct_region region = follows_songs ? input->soundtrack->region : options->region;
    song->region = region == CT_NTSC ? CT_NTSC : CT_PAL;
    song->rate_hz = rate_hz ? rate_hz : ct_region_rate_hz(song->region);
    song->engine = rate_hz ? "ayfxedit" : "SFXplay";
    ct_psg_tune_equally(song);
    g_autofree char *name = ct_import_title_of(input->file);
    ct_soundtrack_adopt(input->soundtrack, song->region, song->rate_hz, (ct_credits){.title = name});
    return song;
}

bool ct_fx_fail_cut(const ct_input *input, size_t at) {
    return ct_error(input->diags,
                    "the file is cut short at byte %zu, before an effect's end mark; save it again", at);
}

void ct_fx_warn_of_rest(const ct_input *input, ct_reader in) {
    size_t at = in.pos;
    while (at < in.size && !in.bytes[at])
        at++;
    if (at < in.size)
        ct_warn_at(input->diags, ct_place_of_file(input->diags), "effect",
                   "the effect ends at byte %zu, and the %zu bytes after that are left out", in.pos,
                   ct_remaining(&in));
}

// effect = (flags [tone:u16le] [noise:u8])* 0xD0 0x20; players stop at any noise from 0x20 up.
// `end` is where the next effect starts, or the file ends.
static bool read_frames(importer *im, ct_reader *in, size_t end, GArray *frames) {
    ct_diags *diags = im->input->diags;
    ct_ay_frame frame = {0};
    while (ct_import_check_length((double)++im->frames / CT_AY_RATE_HZ, diags)) {
        size_t at = in->pos;
        int flags = ct_read_u8(in);
        if (flags & CT_FX_NEW_TONE)
            frame.tone = ct_read_u16le(in) & AY_TONE_BITS;
        if (flags & CT_FX_NEW_NOISE)
            frame.noise = ct_read_u8(in);
        frame.volume = flags & CT_FX_VOLUME;
        frame.has_tone = !(flags & CT_FX_NO_TONE);
        frame.has_noise = !(flags & CT_FX_NO_NOISE);
        if (in->overrun)
            return ct_fx_fail_cut(im->input, at);
        if (frame.noise >= AY_END)
            return flags == AY_LAST_FLAGS || in->pos >= end ||
                   ct_error(diags,
                            "byte %zu: the noise period is $%02X, and the most is $1F; the file is damaged "
                            "or is not ayfxedit's, so save it again",
                            in->pos - 1, frame.noise);
        g_array_append_val(frames, frame);
    }
    return false;
}

static bool add_ay_effect(importer *im, char *title, int track, const GArray *frames) {
    bool loops = ct_take_loop_mark(title);
    ct_song *song = ct_fx_add_effect(im->input, title, track, CT_AY_RATE_HZ);
    if (!song)
        return false;
    ct_ay_convert(song, (const ct_ay_frame *)frames->data, (int)frames->len, im->losses);
    ct_psg_finish_frames(song, loops);
    return true;
}

static bool read_afx(const ct_input *input) {
    importer im = {.input = input};
    ct_reader in = input->content;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(ct_ay_frame));
    g_autofree char *title = ct_import_title_of(input->file);
    if (!ct_import_has_track(input->options, 1, input->diags) || !read_frames(&im, &in, in.size, frames) ||
        !add_ay_effect(&im, title, 1, frames))
        return false;
    ct_fx_warn_of_rest(input, in);
    ct_ay_warn(im.losses, input->diags);
    return true;
}

// Each offset counts from its own second byte.
static size_t effect_start(ct_reader in, size_t number) {
    ct_seek(&in, 1 + 2 * number);
    return 2 + 2 * number + ct_read_u16le(&in);
}

// The file has only the low byte of the count. The first effect follows the table, so its offset gives the
// rest.
static int count_effects(ct_reader in) {
    int stated = in.bytes[0] ? in.bytes[0] : USUAL_BANK, room = (int)(effect_start(in, 0) - 1) / 2;
    return room > stated && (room - stated) % USUAL_BANK == 0 ? room : stated;
}

static bool read_bank_effect(importer *im, ct_reader in, int number, int count) {
    size_t start = effect_start(in, number),
           end = number + 1 < count ? MIN(effect_start(in, number + 1), in.size) : in.size;
    if (start <= 2 * (size_t)count || start >= in.size)
        return ct_error(im->input->diags,
                        "byte %d: effect %d would start at byte %zu, %s; the file is cut short or damaged, "
                        "so save it again",
                        1 + 2 * number, number + 1, start,
                        start < in.size ? "within the table" : "past the end");
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(ct_ay_frame));
    ct_seek(&in, start);
    if (!read_frames(im, &in, end, frames))
        return false;
    const char *name = (const char *)in.bytes + in.pos;
    bool is_named = in.pos < end && *name && memchr(name, 0, MIN(end - in.pos, UINT8_MAX + 1));
    g_autofree char *bank = ct_import_title_of(im->input->file);
    g_autofree char *title = is_named ? g_strdup(name) : g_strdup_printf("%s %d", bank, number + 1);
    return add_ay_effect(im, title, number + 1, frames);
}

// bank = count:u8 offset:u16le[count] (effect [name 0x00])*
static bool read_afb(const ct_input *input) {
    importer im = {.input = input};
    ct_reader in = input->content;
    int count = count_effects(in);
    if (in.size <= 2 * (size_t)count)
        return ct_error(input->diags,
                        "the file is cut short at byte %zu, within its table of %d effects; save it again",
                        in.size, count);
    if (!ct_import_has_track(input->options, count, input->diags))
        return false;
    for (int number = 0; number < count; number++)
        if (ct_input_wants_track(input, number + 1) && !read_bank_effect(&im, in, number, count))
            return false;
    ct_ay_warn(im.losses, input->diags);
    return true;
}

const ct_file_format ct_afx_format = {"an .afx", {".afx"}, .read = read_afx};
const ct_file_format ct_afb_format = {"an .afb", {".afb"}, .read = read_afb};
