// The routines that a game calls, as each of its files has them.
#include "consoles/nes/emit/source.h"

#include "base/embedded.h"
#include "build/folder.h"

// What a build must have for a call to exist, besides the CT_WITH_ bits.
enum { GAME = 1 << 8, EFFECT_CALLS = 1 << 9, ALL_REGIONS = 1 << 10, FAMITONE2 = 1 << 11 };
enum { FLOW_SHIFT = 12 }; // for the CT_HAS_ bits

#define TAKES(argument) "void __fastcall__ %s(unsigned char " argument ");\n"
#define PLAIN "void %s(void);\n"
#define TELLS "unsigned char %s(void);\n"
// cc65 would pass the first of two arguments on its own stack, so a macro puts them in A and X.
#define TAKES_TWO(name, a, x)                                                                                \
    "void __fastcall__ %s_packed(unsigned int both);\n"                                                      \
    "#define " name "(" a ", " x ") " name "_packed((unsigned char)(" a ") | (unsigned int)(" x ") << 8)\n"

static const ct_call CALLS[] = {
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
    {"ct_take_cue", CT_WITH_CUES, TELLS,
     "Tells the last cue that the music has passed, once | Returns the cue, or 0"},
    {"ct_set_intensity", CT_HAS_INTENSITY << FLOW_SHIFT, TAKES("intensity"),
     "Picks variants and layers from the next section on | A: 0 to 15"},
    {"ct_seed", CT_HAS_CHANCE << FLOW_SHIFT, "void __fastcall__ %s(unsigned int seed);\n",
     "Seeds the random choices | A: the low byte; X: the high"},
    {"ct_go_to", CT_HAS_ENTRIES << FLOW_SHIFT, TAKES("entry"),
     "Goes to an entry of this song when the section ends | A: the entry"},
    {"ct_detect_region", GAME | ALL_REGIONS, TELLS,
     "Times a frame; the NMI must be off | Returns the region"},
    {"FamiToneInit", FAMITONE2, NULL, "`ct_init` | A: 0 for PAL, else NTSC"},
    {"FamiToneUpdate", FAMITONE2, NULL, "`ct_update` |"},
    {"FamiToneMusicPlay", FAMITONE2, NULL, "`ct_play` | A: the song"},
    {"FamiToneMusicStop", FAMITONE2, NULL, "`ct_stop` |"},
    {"FamiToneMusicPause", FAMITONE2, NULL, "`ct_pause` or `ct_resume` | A: 0 to go on"},
    {"FamiToneSfxInit", FAMITONE2, NULL, "Nothing |"},
    {"FamiToneSfxPlay", FAMITONE2, NULL, "`ct_play_effect` | A: the effect; X: `FT_SFX_CH0` to `FT_SFX_CH3`"},
    {"FamiToneSamplePlay", FAMITONE2, NULL, "Plays a sample over the music | A: its key, from 1 for C-1"},
    {0},
};

static int features(const ct_nes_image *image) {
    bool game = image->options.output == CT_OUTPUT_FOLDER;
    return image->options.extras | ct_flow_features(image->soundtrack) << FLOW_SHIFT | (game ? GAME : 0) |
           (game || image->effects ? EFFECT_CALLS : 0) |
           (ct_nes_image_has_all_regions(image) ? ALL_REGIONS : 0) | (image->options.compat ? FAMITONE2 : 0);
}

// cc65 passes a last argument in A and X and takes a result from there, so C calls the same routines.
void ct_nes_export_calls(GString *out, const ct_nes_image *image) {
    for (const ct_call *c = CALLS; c->name; c++) {
        if (ct_has_call(c, features(image)))
            g_string_append_printf(out, ".export %s := cartune::%s\n", c->name, c->name);
        if (ct_has_call(c, features(image)) && c->declaration)
            g_string_append_printf(out, ".export _%s%s := %s\n", c->name,
                                   strstr(c->declaration, "_packed") ? "_packed" : "", c->name);
    }
}

char *ct_nes_list_calls(const ct_nes_image *image, ct_listing listing) {
    GString *out = listing == CT_FOR_README ? ct_tabulate_calls(CALLS, features(image))
                   : listing == CT_FOR_C    ? ct_declare_calls(CALLS, features(image))
                                            : g_string_new(NULL);
    for (const ct_call *c = CALLS; listing == CT_FOR_ASSEMBLY && c->name; c++)
        if (ct_has_call(c, features(image)))
            g_string_append_printf(out, ".global %s\n", c->name);
    if (image->options.compat && listing == CT_FOR_ASSEMBLY)
        g_string_append(out, ".globalzp FT_SFX_CH0, FT_SFX_CH1, FT_SFX_CH2, FT_SFX_CH3\n");
    if (image->options.compat && listing == CT_FOR_C)
        g_string_append(out, ct_driver_text("nes/neslib.h.txt"));
    return g_string_free(out, false);
}
