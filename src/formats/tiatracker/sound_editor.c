// project = {"gameName", "soundEffects": [{"name", "tones": [{"control", "frequency", "volume"}]}]}
#include "formats/tiatracker/sound_editor.h"

#include "chips/tia/tia.h"
#include "formats/tiatracker/json_fields.h"
#include "formats/tracks.h"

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

bool ct_import_sound_editor(ct_soundtrack *soundtrack, const char *file, const json_t *root,
                            const ct_import_options *options, ct_diags *diags) {
    ct_json_reader in = {diags, .program = "atari-sound-editor"};
    const json_t *effects = ct_json_list(&in, root, "soundEffects", 1, CT_MAX_SONGS);
    if (!effects || !ct_import_has_track(options, (int)json_array_size(effects), diags))
        return false;
    ct_soundtrack_adopt(soundtrack, CT_NTSC, ct_region_rate_hz(CT_NTSC),
                        (ct_credits){.title = ct_json_text(root, "gameName")});
    for (int track = 1; !in.failed && track <= (int)json_array_size(effects); track++) {
        if (options->track && options->track != track)
            continue;
        const json_t *source = json_array_get(effects, track - 1);
        ct_song *effect = ct_import_add_track(soundtrack, &ct_tia_chip, true, ct_json_text(source, "name"),
                                              file, track, diags);
        if (!effect)
            return false;
        effect->engine = in.program;
        effect->rate_hz = ct_region_rate_hz(CT_NTSC);
        read_frames(&in, effect, source);
    }
    return !in.failed;
}
