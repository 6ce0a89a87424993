#include "formats/tiatracker/atari_json.h"

#include "formats/tiatracker/song.h"
#include "formats/tiatracker/sound_editor.h"
#include "formats/tracks.h"

// Parsed, JSON can take a hundred times its size.
enum { MAX_BYTES = 8 << 20 };

bool ct_is_atari_json(const char *file, ct_reader in) {
    ct_skip_byte_order_mark(&in);
    int first = ' ';
    while (g_ascii_isspace(first))
        first = ct_read_u8(&in);
    return first == '{' || ct_import_is_named(file, ".ttt");
}

bool ct_import_atari_json(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                          const ct_import_options *options, ct_diags *diags) {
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
        done = ct_import_sound_editor(soundtrack, file, root, options, diags);
    } else if (json_object_get(root, "patterns") || json_object_get(root, "channels")) {
        g_auto(tt_song) song = {0};
        done = tt_read(&song, root, diags) && tt_play(soundtrack, &song, file, options, diags);
    } else {
        ct_error(diags, "this JSON has neither \"patterns\" nor \"soundEffects\"; give a TIATracker song "
                        "(.ttt) or a project of atari-sound-editor");
    }
    json_decref(root);
    return done;
}
