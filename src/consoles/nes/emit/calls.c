// The routines that a game calls: which of them a build has, and how C and the README describe each.
#include "consoles/nes/emit/source.h"

// What a build must have for a call to exist, besides the bits of ct_common_needs.
enum { GAME = CT_FIRST_OWN_NEED, EFFECT_CALLS = GAME << 1, ALL_REGIONS = GAME << 2, FAMITONE2 = GAME << 3 };
enum { FAMISTUDIO = GAME << 4, SONG_SPEED = GAME << 5, EXPANSION = GAME << 6, N163 = GAME << 7 };

#define TAKES(argument) "void __fastcall__ %s(unsigned char " argument ");\n"
#define PLAIN "void %s(void);\n"
#define TELLS "unsigned char %s(void);\n"
// cc65 would pass the first of two arguments on its own stack, so a macro puts them in A and X.
#define TAKES_TWO(name, a, x)                                                                                \
    "void __fastcall__ %s_packed(unsigned int both);\n"                                                      \
    "#define " name "(" a ", " x ") " name "_packed((unsigned char)(" a ") | (unsigned int)(" x ") << 8)\n"

const ct_call CT_NES_CALLS[] = {
    {"ct_init", 0, TAKES("region"),
     "Prepares the chip. Call it first | A: `CT_NTSC`, `CT_PAL` or `CT_DENDY`"},
    {"ct_update", 0, PLAIN, "Plays one frame. Call it once a frame |"},
    {"ct_play", 0, TAKES("song"), "Starts a song | A: the song"},
    {"ct_stop", 0, PLAIN, "Ends the song |"},
    {"ct_pause", 0, PLAIN, "Silences the song and holds its place |"},
    {"ct_resume", 0, PLAIN, "Goes on after a pause |"},
    {"ct_is_playing", GAME, TELLS, "Tells whether a song is playing or paused | Returns 1 or 0"},
    {"ct_play_effect", EFFECT_CALLS, TAKES_TWO("ct_play_effect", "effect", "priority"),
     "Starts an effect where none of a higher priority plays | A: the effect; X: its priority, 0 to 255"},
    {"ct_stop_effect", EFFECT_CALLS, TAKES("effect"),
     "Gives an effect's channels back | A: the effect, or `CT_EVERY_EFFECT`"},
    {"ct_set_volume", CT_WITH_VOLUME, TAKES("volume"), "Sets the music's volume | A: 0 to 15"},
    {"ct_fade", CT_WITH_VOLUME, TAKES_TWO("ct_fade", "volume", "step_frames"),
     "Fades the music in or out | A: the volume to reach; X: frames for each step"},
    {"ct_get_volume", CT_WITH_VOLUME, TELLS, "Tells the volume now | Returns 0 to 15"},
    {"ct_mute", CT_WITH_MUTE, TAKES("channels"),
     "Silences channels of the music | A: `CT_PULSE_1` and so on, added up"},
    {"ct_mute_expansion", CT_WITH_MUTE | EXPANSION, TAKES("channels"),
     "The same for the expansion chip | A: its channels' constants, added up"},
    {"ct_set_tempo", CT_WITH_TEMPO, TAKES("tempo"),
     "Sets the music's speed, for later songs too | A: 32 (half) to 128 (double); `CT_TEMPO_NORMAL` is 64"},
    {"ct_take_cue", CT_WITH_CUES, TELLS,
     "Tells the last cue that the music has passed, once | Returns the cue, or 0"},
    {"ct_set_intensity", CT_HAS_INTENSITY << CT_FLOW_NEEDS_SHIFT, TAKES("intensity"),
     "Picks variants and layers from the next section on | A: 0 to 15"},
    {"ct_seed", CT_HAS_CHANCE << CT_FLOW_NEEDS_SHIFT, "void __fastcall__ %s(unsigned int seed);\n",
     "Seeds the random choices | A: the low byte; X: the high"},
    {"ct_go_to", CT_HAS_ENTRIES << CT_FLOW_NEEDS_SHIFT, TAKES("entry"),
     "Goes to an entry of this song when the section ends | A: the entry"},
    {"ct_detect_region", GAME | ALL_REGIONS, TELLS,
     "Times a frame; the NMI must be off | Returns the region"},
    {"ct_n163_guard", GAME | N163, "extern unsigned char %s;\n",
     "Not a call but a byte, which the driver writes to `$F800` after each use of it | At first `$40`"},
    {"FamiToneInit", FAMITONE2, NULL, "`ct_init` | A: 0 for PAL, else NTSC"},
    {"FamiToneUpdate", FAMITONE2, NULL, "`ct_update` |"},
    {"FamiToneMusicPlay", FAMITONE2, NULL, "`ct_play` | A: the song"},
    {"FamiToneMusicStop", FAMITONE2, NULL, "`ct_stop` |"},
    {"FamiToneMusicPause", FAMITONE2, NULL, "`ct_pause` or `ct_resume` | A: 0 to go on"},
    {"FamiToneSfxInit", FAMITONE2, NULL, "Nothing |"},
    {"FamiToneSfxPlay", FAMITONE2, NULL, "`ct_play_effect` | A: the effect; X: `FT_SFX_CH0` to `FT_SFX_CH3`"},
    {"FamiToneSamplePlay", FAMITONE2, NULL, "Plays a sample over the music | A: its key, from 1 for C-1"},
    {"FamiToneSamplePlayM", FAMITONE2, NULL, "Plays a sample as the music would | A: its key"},
    {"FamiToneSampleStop", FAMITONE2, NULL, "Cuts any sample |"},
    {"FT_SONG_SPEED", SONG_SPEED, NULL,
     "Not a call but a byte: the song's speed, which the game may write | As in an `Fxx`"},
    {"famistudio_init", FAMISTUDIO, NULL,
     "`ct_init` | A: 0 for PAL, else NTSC; X, Y: the songs' label, whose value is their first `CT_SONG_`"},
    {"famistudio_update", FAMISTUDIO, NULL, "`ct_update` |"},
    {"famistudio_music_play", FAMISTUDIO, NULL, "`ct_play` | A: the song, from that first one"},
    {"famistudio_music_stop", FAMISTUDIO, NULL, "`ct_stop` |"},
    {"famistudio_music_pause", FAMISTUDIO, NULL, "`ct_pause` or `ct_resume` | A: 0 to go on"},
    {"famistudio_sfx_init", FAMISTUDIO, NULL,
     "Stops every stream | X, Y: the effects' label, whose value is their first `CT_SFX_`"},
    {"famistudio_sfx_play", FAMISTUDIO, NULL,
     "Replaces a stream's effect | A: the effect, from that first one; X: `FAMISTUDIO_SFX_CH0` to `_CH3`"},
    {"famistudio_sfx_sample_play", FAMISTUDIO, NULL, "Plays the effect that is named `Sample N` | A: N"},
    {0},
};

int ct_nes_call_needs(const ct_nes_image *image) {
    bool game = image->options.output == CT_OUTPUT_FOLDER;
    return ct_common_needs(image->soundtrack, &image->options) | (game ? GAME : 0) |
           (game || image->effects ? EFFECT_CALLS : 0) | (image->expansion.count ? EXPANSION : 0) |
           (image->expansion.chips & CT_N163_BIT ? N163 : 0) |
           (ct_nes_image_has_song_speed(image) ? SONG_SPEED : 0) |
           (ct_nes_image_has_all_regions(image) ? ALL_REGIONS : 0) |
           (image->options.compat & CT_LIKE_FAMITONE2 ? FAMITONE2 : 0) |
           (image->options.compat & CT_LIKE_FAMISTUDIO ? FAMISTUDIO : 0);
}

// cc65 passes a last argument in A and X and takes a result from there, so C calls the same routines.
void ct_nes_export_calls(GString *out, const ct_nes_image *image) {
    for (const ct_call *call = CT_NES_CALLS; call->name; call++) {
        if (!ct_has_call(call, ct_nes_call_needs(image)))
            continue;
        g_string_append_printf(out, ".export %s := cartune::%s\n", call->name, call->name);
        if (call->declaration)
            g_string_append_printf(out, ".export _%s%s := %s\n", call->name,
                                   strstr(call->declaration, "_packed") ? "_packed" : "", call->name);
    }
}
