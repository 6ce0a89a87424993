// The region is the one that the options give, or else the one that all the tracks agree on. The rate is that
// region's frame rate, unless the output is played by a program that can tick at any rate and all the tracks
// have the same.
#include "build/timing.h"

bool ct_choose_timing(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    bool keeps_rate = !ct_output_is_cartridge(options->output);
    // Where the effects suit any region, the first song decides, whichever file came first.
    bool effects_suit = ct_first_chip(ct_soundtrack_track(soundtrack, 0))->effects_suit_any_region;
    if (effects_suit)
        soundtrack->region = ct_soundtrack_track(soundtrack, 0)->region;
    if (options->region_choice != CT_REGION_OF_INPUTS)
        soundtrack->region = options->region_choice == CT_REGION_GIVEN ? options->region : CT_NTSC;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        const ct_song *song = ct_soundtrack_track(soundtrack, track);
        if (song->region != soundtrack->region && options->region_choice == CT_REGION_OF_INPUTS &&
            !(effects_suit && song->is_effect)) {
            ct_diags_set_file(diags, song->file);
            return ct_error(diags,
                            "%s \"%s\" is for %s and the first track for %s; make them agree, or choose one "
                            "with --region",
                            ct_song_kind(song), song->name, ct_region_name(song->region),
                            ct_region_name(soundtrack->region));
        }
        keeps_rate &= song->region == soundtrack->region && song->rate_hz == soundtrack->rate_hz &&
                      song->tick_us == soundtrack->tick_us;
    }
    if (!keeps_rate || options->region_choice == CT_REGION_AT_RUN_TIME || options->sixty_hz) {
        soundtrack->rate_hz = ct_region_rate_hz(options->sixty_hz ? CT_NTSC : soundtrack->region);
        soundtrack->tick_us = 0;
    }
    return true;
}
