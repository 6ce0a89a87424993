// Parses a JSON input, and tells by its keys which editor saved it. A TIATracker song goes on to read.c and
// play.c. A project of atari-sound-editor is read here: each of its effects is simply a list of frames.
#include "formats/tiatracker/song.h"

// Parsed, JSON can take a hundred times its size.
enum { MAX_BYTES = 8 << 20 };

static void read_frames(ct_json_reader *in, ct_song *effect, const json_t *source) {
    ct_json_enter(in, "effect %d", effect->track);
    const json_t *frames = ct_json_list(in, source, "tones", 0, CT_MAX_SONG_SECONDS * effect->rate_hz);
    for (size_t number = 0; number < json_array_size(frames); number++) {
        const json_t *frame = json_array_get(frames, number);
        ct_json_enter(in, "effect %d, tone %zu", effect->track, number + 1);
        int tone = ct_json_field(in, frame, "control", 0, CT_TIA_TONES - 1);
        int pitch = ct_json_field(in, frame, "frequency", 0, CT_TIA_PITCHES - 1);
        ct_cell cells[CT_TIA_CHANNELS] = {
            ct_tia_cell(tone, pitch, ct_json_field(in, frame, "volume", 0, CT_TIA_LOUDEST))};
        ct_timeline_append(&effect->timeline, cells, (ct_position){0});
    }
    ct_timeline_append(&effect->timeline, (ct_cell[CT_TIA_CHANNELS]){{0}}, (ct_position){0});
}

// project = {"gameName", "soundEffects": [{"name", "tones": [{"control", "frequency", "volume"}]}]}
static bool read_sound_editor(const ct_input *input, const json_t *root) {
    ct_json_reader in = {input->diags, .program = "atari-sound-editor"};
    const json_t *effects = ct_json_list(&in, root, "soundEffects", 1, CT_MAX_SONGS);
    if (!effects || !ct_import_has_track(input->options, (int)json_array_size(effects), input->diags))
        return false;
    ct_soundtrack_adopt(input->soundtrack, CT_NTSC, ct_region_rate_hz(CT_NTSC),
                        (ct_credits){.title = ct_json_text(root, "gameName")});
    for (int track = 1; !in.failed && track <= (int)json_array_size(effects); track++) {
        if (!ct_input_wants_track(input, track))
            continue;
        const json_t *source = json_array_get(effects, track - 1);
        ct_song *effect = ct_input_add_track(input, &ct_tia_chip, true, ct_json_text(source, "name"), track);
        if (!effect)
            return false;
        effect->engine = in.program;
        effect->rate_hz = ct_region_rate_hz(CT_NTSC);
        read_frames(&in, effect, source);
    }
    return !in.failed;
}

static bool is_json(const char *file, ct_reader in) {
    ct_skip_byte_order_mark(&in);
    int first = ' ';
    while (g_ascii_isspace(first))
        first = ct_read_u8(&in);
    return first == '{' || ct_has_suffix(file, ".ttt");
}

static bool read_json(const ct_input *input) {
    ct_reader in = input->content;
    ct_diags *diags = input->diags;
    if (in.size > MAX_BYTES)
        return ct_error(diags,
                        "the JSON is larger than %d MB, more than any song; check that it is the right file",
                        MAX_BYTES >> 20);
    ct_skip_byte_order_mark(&in);
    json_error_t error;
    json_t *root = json_loadb((const char *)in.bytes + in.pos, ct_remaining(&in), 0, &error);
    bool done = false;
    if (!root) {
        g_autofree char *cause = NULL;
        ct_set_text(&cause, error.text);
        ct_error(diags, "line %d: this is not whole JSON in UTF-8 (%s); save it again from its editor",
                 error.line, cause);
    } else if (json_object_get(root, "soundEffects")) {
        done = read_sound_editor(input, root);
    } else if (json_object_get(root, "patterns") || json_object_get(root, "channels")) {
        g_auto(tt_song) song = {0};
        done = tt_read(&song, root, diags) && tt_play(input, &song);
    } else {
        ct_error(diags, "this JSON has neither \"patterns\" nor \"soundEffects\"; give a TIATracker song "
                        "(.ttt) or a project of atari-sound-editor");
    }
    json_decref(root);
    return done;
}

const ct_file_format ct_tiatracker_format = {
    "a .ttt, atari-sound-editor's JSON", {".ttt", ".json"}, .recognise = is_json, .read = read_json};
