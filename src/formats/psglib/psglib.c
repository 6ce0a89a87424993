// Imports a .psg, the format of PSGlib, which has no signature and no rate. Its replays are written out
// first, and the result is then played into a capture.
//
// file   = (write | wait | replay | 0x01)* 0x00; 0x01 marks the loop, which is otherwise the whole file
// write  = 0x40-0xFF, a byte for the chip
// wait   = 0x38-0x3F, 1 to 8 frames
// replay = 0x08-0x37 offset:u16le, 4 to 51 bytes from elsewhere in the file, which hold no replay
#include "chips/sn76489/capture.h"
#include "formats/format.h"

enum { END = 0x00, LOOP = 0x01, REPLAY = 0x08, WAIT = 0x38, WRITE = 0x40, SHORTEST_REPLAY = 4 };
enum { MAX_BYTES = 1 << 20 };

#define DAMAGED "the file is damaged or is not PSGlib's, so convert it again"

// The file with its replays written out.
typedef struct {
    GByteArray *codes;
    guint loop_start;
    int frames, intro_frames;
} stream;

static bool add_code(stream *s, uint8_t code, size_t at, ct_diags *diags) {
    if (code == LOOP) {
        s->loop_start = s->codes->len;
        s->intro_frames = s->frames;
    } else if (code >= WAIT) {
        g_byte_array_append(s->codes, &code, 1);
    } else {
        return ct_error(diags, "byte %zu: $%02X is no command here; " DAMAGED, at, code);
    }
    if (code >= WAIT && code < WRITE)
        s->frames += code - WAIT + 1;
    return true;
}

static bool unpack(stream *s, ct_reader in, ct_diags *diags) {
    for (;;) {
        size_t at = in.pos;
        int code = ct_read_u8(&in);
        bool replays = code >= REPLAY && code < WAIT;
        size_t from = replays ? (size_t)ct_read_u16le(&in) : at;
        size_t to = from + (replays ? code - REPLAY + SHORTEST_REPLAY : 1);
        if (in.overrun)
            return ct_error(diags, "the file is cut short at byte %zu, before its end mark; convert it again",
                            at);
        if (to > in.size)
            return ct_error(diags, "byte %zu: a replay reaches past the end, to byte %zu; " DAMAGED, at, to);
        for (; from < to; from++) {
            if (in.bytes[from] == END)
                return true;
            if (!add_code(s, in.bytes[from], from, diags))
                return false;
        }
    }
}

static void play(ct_psg_capture *capture, const stream *s, guint from) {
    for (guint at = from; at < s->codes->len; at++) {
        int code = s->codes->data[at];
        if (code >= WRITE)
            ct_psg_listener_write(&capture->chip, code);
        else
            for (int frames = code - WAIT + 1; frames > 0; frames--)
                ct_psg_capture_end_frame(capture);
    }
}

static bool read_psglib(const ct_input *input) {
    const ct_import_options *options = input->options;
    ct_diags *diags = input->diags;
    ct_reader in = input->content;
    if (ct_accept(&in, "PSG\x1A"))
        return ct_error(diags,
                        "this .psg is a log of the AY chip, not PSGlib's; export a VGM for the SN76489");
    if (in.size > MAX_BYTES)
        return ct_error(diags, "a .psg may have %d MB at most; check that it is the right file",
                        MAX_BYTES >> 20);
    g_autoptr(GByteArray) codes = g_byte_array_new();
    stream s = {.codes = codes};
    ct_region region = options->region == CT_NTSC ? CT_NTSC : CT_PAL;
    if (!ct_import_has_track(options, 1, diags) || !unpack(&s, in, diags) ||
        !ct_import_check_length((double)s.frames / ct_region_rate_hz(region), diags))
        return false;
    g_autofree char *title = ct_import_title_of(input->file);
    bool loops = (!options->as_effects || ct_take_loop_mark(title)) && !options->plays_once;
    ct_song *song = ct_input_add_track(input, &ct_psg_chip, options->as_effects, title, 1);
    if (!song)
        return false;
    song->engine = "PSGlib";
    ct_psg_settings_of(song)->loop_mark = s.intro_frames;
    song->region = region;
    song->rate_hz = ct_region_rate_hz(region);
    ct_soundtrack_adopt(input->soundtrack, region, song->rate_hz, (ct_credits){title, NULL, NULL});
    ct_psg_capture capture;
    ct_psg_capture_init(&capture, song);
    play(&capture, &s, 0);
    for (int pass = 1; loops && pass < CT_PSG_CAPTURE_PASSES; pass++)
        play(&capture, &s, s.loop_start);
    ct_psg_capture_finish(&capture, loops ? s.frames - s.intro_frames : 0);
    return true;
}

const ct_file_format ct_psglib_format = {"a .psg", {".psg"}, .read = read_psglib, .takes_region = true};
