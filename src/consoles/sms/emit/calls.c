// The routines that a game calls: which of them a build has, and how C and the README describe each.
#include "consoles/sms/image.h"

#include "build/flow_walk.h"

// What a build must have for a call to exist, besides the bits of ct_common_needs. An effect's number is
// narrow or wide.
enum { NARROW = CT_FIRST_OWN_NEED, WIDE = NARROW << 1, PSGLIB = NARROW << 2, SFXPLAY = NARROW << 3 };

#define PLAIN "void %s(void) __sdcccall(1);\n"
#define TAKES(arguments) "void %s(" arguments ") __sdcccall(1);\n"
#define TELLS(arguments) "unsigned char %s(" arguments ") __sdcccall(1);\n"
#define STARTS_EFFECT "Starts an effect, and returns its channel or `CT_DROPPED` | "
#define PRIORITY "its priority, from 0 (highest) to 255"

const ct_call CT_SMS_CALLS[] = {
    {"ct_init", 0, PLAIN, "Silences the chip and prepares the driver. Call it first |"},
    {"ct_update", 0, PLAIN, "Plays one frame. Call it once a frame |"},
    {"ct_play", 0, TAKES("unsigned char song"), "Starts a song | A: the song"},
    {"ct_stop", 0, PLAIN, "Ends the song |"},
    {"ct_pause", 0, PLAIN, "Silences the song and holds its place |"},
    {"ct_resume", 0, PLAIN, "Goes on after a pause |"},
    {"ct_is_playing", 0, TELLS("void"), "Tells whether a song is playing or paused | Returns 1 or 0"},
    {"ct_play_effect", NARROW, TELLS("unsigned char effect, unsigned char priority"),
     STARTS_EFFECT "A: the effect; L: " PRIORITY},
    {"ct_play_effect", WIDE, TELLS("unsigned int effect, unsigned int priority"),
     STARTS_EFFECT "HL: the effect; E: " PRIORITY},
    {"ct_stop_effect", NARROW, TAKES("unsigned char effect"),
     "Gives an effect's channels back | A: the effect"},
    {"ct_stop_effect", WIDE, TAKES("unsigned int effect"),
     "Gives an effect's channels back | HL: the effect"},
    {"ct_stop_effects", 0, PLAIN, "Ends all the effects |"},
    {"ct_set_volume", CT_WITH_VOLUME, TAKES("unsigned char volume"), "Sets the music's volume | A: 0 to 15"},
    {"ct_fade", CT_WITH_VOLUME, TAKES("unsigned char volume, unsigned char step_frames"),
     "Fades the music in or out | A: the volume to reach; L: frames for each step"},
    {"ct_get_volume", CT_WITH_VOLUME, TELLS("void"), "Tells the music's volume now | Returns 0 to 15"},
    {"ct_set_effect_volume", CT_WITH_VOLUME, TAKES("unsigned char volume"),
     "Sets the effects' volume | A: 0 to 15"},
    {"ct_mute", CT_WITH_MUTE, TAKES("unsigned char channels"),
     "Silences channels of the music | A: `CT_TONE_0` and so on, added up"},
    {"ct_set_tempo", CT_WITH_TEMPO, TAKES("unsigned char tempo"),
     "Sets the music's speed, and keeps its pitch | A: 32 (half) to 128 (double); `CT_TEMPO_NORMAL` is 64"},
    {"ct_take_cue", CT_WITH_CUES, TELLS("void"),
     "Tells the last cue that the music has passed, once | Returns the cue, or 0"},
    {"ct_set_intensity", CT_HAS_INTENSITY << CT_FLOW_NEEDS_SHIFT, TAKES("unsigned char intensity"),
     "Picks variants and layers from the next section on | A: 0 to 15"},
    {"ct_seed", CT_HAS_CHANCE << CT_FLOW_NEEDS_SHIFT, TAKES("unsigned int seed"),
     "Seeds the random choices | HL: the seed"},
    {"ct_go_to", CT_HAS_ENTRIES << CT_FLOW_NEEDS_SHIFT, TAKES("unsigned char entry"),
     "Goes to an entry of this song when the section ends | A: the entry"},
    {"SFX_init", SFXPLAY, NULL, "`ct_init` |"},
    {"SFX_play", SFXPLAY, NULL, "`ct_play_effect` | A: the effect; C: its priority"},
    {"SFX_play_fixed", SFXPLAY, NULL, "The same at priority 10 | A: the effect"},
    {"SFX_route", SFXPLAY, NULL, "`ct_update` |"},
    {"PSGFrame", PSGLIB, PLAIN, "`ct_update` |"},
    {"PSGPlay", PSGLIB, TAKES("void *song"), "Starts a song, to go round for ever | Its name in `cartune.h`"},
    {"PSGPlayLoops", PSGLIB, TAKES("void *song, unsigned char loops"),
     "Starts one that goes round so many times more |"},
    {"PSGPlayNoRepeat", PSGLIB, TAKES("void *song"), "Starts one that plays once |"},
    {"PSGCancelLoop", PSGLIB, PLAIN, "Lets the song end where it would loop |"},
    {"PSGStop", PSGLIB, PLAIN, "`ct_pause` |"},
    {"PSGResume", PSGLIB, PLAIN, "`ct_resume`, and `PSGRestoreVolumes` |"},
    {"PSGGetStatus", PSGLIB, TELLS("void"), "Tells whether a song is playing, and not paused |"},
    {"PSGSetMusicVolumeChannelsAttenuation_f", PSGLIB, TAKES("unsigned int attenuations"),
     "For the two macros that set the music's attenuation |"},
    {"PSGSetSFXVolumeAttenuation", PSGLIB, TAKES("unsigned char attenuation"), "Sets the effects' |"},
    {"PSGSFXFrame", PSGLIB, PLAIN, "Plays the effects, unless `PSGFrame` has since the last call |"},
    {"PSGSFXPlay", PSGLIB, TAKES("void *effect, unsigned char channels"),
     "Starts an effect in place of any other | The channels that the music must leave to it"},
    {"PSGSFXPlayLoop", PSGLIB, TAKES("void *effect, unsigned char channels"),
     "The same, again and again from its loop mark |"},
    {"PSGSFXCancelLoop", PSGLIB, PLAIN, "Lets it end where it would loop |"},
    {"PSGSFXStop", PSGLIB, PLAIN, "Ends the effects, and gives their channels back at once |"},
    {"PSGSFXGetStatus", PSGLIB, TELLS("void"), "Tells whether an effect is playing |"},
    {"PSGSilenceChannels", PSGLIB, PLAIN, "Silences the chip, for a game that stops calling `PSGFrame` |"},
    {"PSGRestoreVolumes", PSGLIB, PLAIN, "Brings the sound back |"},
    {0}};

int ct_sms_call_needs(const ct_sms_image *image) {
    return ct_common_needs(image->soundtrack, &image->options) |
           (ct_sms_has_wide_effects(image) ? WIDE : NARROW) | (image->has_psglib ? PSGLIB : 0) |
           (image->options.compat & CT_LIKE_SFXPLAY ? SFXPLAY : 0);
}

char **ct_sms_psglib_assets(const ct_sms_image *image) {
    return image->has_psglib ? ct_asset_names(image->soundtrack, ct_sms_target.asset_suffix)
                             : g_new0(char *, 1);
}
