// Brings imported songs and effects to the region and the rate that they are built for. A track at another
// rate is resampled in time, one for another region has its periods retuned, and either has the chip's own
// timers set again (hardware_time.c). Effects are then trimmed (effects.c).
#include "consoles/nes/lower/fit.h"

#include "build/timing.h"
#include "consoles/nes/lower/lower.h"
#include "consoles/nes/lower/sample_names.h"
#include "song/retime.h"

// A period that is on a note, or near one, stays so in the new scale. It then packs as well as before.
static int retuned(const int32_t *scale, const int32_t *old_scale, const ct_cell *cell, double ratio) {
    int offset = cell->pitch - old_scale[cell->note];
    for (int note = 0; offset && note < CT_SCALE_NOTES; note++)
        if (old_scale[note] == cell->pitch)
            return scale[note];
    if (ABS(offset) < CT_APU_NEAR_PERIODS)
        return scale[cell->note] + (int)lround(offset * ratio);
    return ct_apu_nearest_period(cell->pitch, ratio);
}

static void retune(ct_song *song, ct_region region, ct_diags *diags) {
    double ratio = (double)ct_apu_clock_hz(region) / ct_apu_clock_hz(song->region);
    ct_song_chip *chip = song->chips[0], old = *chip;
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        chip->wave_clocks[note] *= (float)ratio;
        chip->scale[note] = CLAMP((int32_t)lroundf(chip->wave_clocks[note]) - 1, 0, UINT16_MAX);
    }
    song->region = region;
    bool warned = false;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        for (int voice = CT_PULSE1; voice <= CT_TRIANGLE; voice++) {
            ct_cell *cell = ct_timeline_cell(&song->timeline, frame, voice);
            if (cell->pitch < CT_APU_MIN_PULSE_PERIOD)
                continue;
            int period = retuned(chip->scale, old.scale, cell, ratio);
            if (period > CT_APU_MAX_PERIOD && cell->pitch < CT_APU_MAX_PERIOD && !warned) {
                g_autofree char *where = ct_song_describe_frame(song, frame);
                ct_warn(diags, "region",
                        "%s, %s: this and any other note that is too low for %s plays sharp, at the chip's "
                        "lowest pitch",
                        where, ct_apu_voice_name(voice), ct_region_name(region));
                warned = true;
            }
            cell->pitch = CLAMP(period, CT_APU_MIN_PULSE_PERIOD, CT_APU_MAX_PERIOD);
        }
    }
}

static void retime(ct_song *song, int rate_hz, ct_diags *diags) {
    ct_retime_loss loss = ct_retime(song, rate_hz);
    if (!song->timeline.loops && !song->is_effect) { // its ending depends on whether any sample is left
        int last = ct_timeline_frames(&song->timeline) - 1;
        ct_position at = ct_timeline_position(&song->timeline, last);
        ct_timeline_truncate(&song->timeline, last);
        ct_apu_append_ending(&song->timeline, at, true);
    }
    g_autofree char *where = ct_song_describe_frame(song, loss.frame);
    if (loss.notes)
        ct_warn(diags, "rate",
                "%s, %s: at %d Hz there is no tick for a note here (%d in all); give such notes longer rows",
                where, ct_apu_voice_name(loss.voice), rate_hz, loss.notes);
}

static bool has_other_rate(const ct_song *song, const ct_soundtrack *soundtrack) {
    return song->rate_hz != soundtrack->rate_hz || song->tick_us != soundtrack->tick_us;
}

static void refit(ct_song *song, const ct_soundtrack *soundtrack, ct_diags *diags) {
    if (!has_other_rate(song, soundtrack) && song->region == soundtrack->region)
        return;
    ct_nes_counter_rates before = ct_nes_measure_counter(song);
    if (has_other_rate(song, soundtrack))
        retime(song, soundtrack->rate_hz, diags);
    if (song->region != soundtrack->region)
        retune(song, soundtrack->region, diags);
    ct_nes_refit_hardware(song, before);
}

// The effects that stand for FamiTone2's sample keys follow the game's own, in the order of their keys.
static int keys_last(const void *a, const void *b) {
    return ct_apu_settings_of(*(const ct_song *const *)a)->key -
           ct_apu_settings_of(*(const ct_song *const *)b)->key;
}

bool ct_nes_fit(ct_soundtrack *soundtrack, const ct_build_options *options, ct_diags *diags) {
    if (!ct_choose_timing(soundtrack, options, diags))
        return false;
    if (options->compat & CT_LIKE_FAMISTUDIO && !ct_nes_key_named_samples(soundtrack, diags))
        return false;
    g_ptr_array_sort(soundtrack->effects, keys_last);
    const char *warned_file = NULL;
    for (int track = 0; track < ct_soundtrack_tracks(soundtrack); track++) {
        ct_song *song = ct_soundtrack_track(soundtrack, track);
        bool is_custom = song->rate_hz != ct_region_rate_hz(song->region) || song->tick_us;
        ct_diags_set_file(diags, song->file);
        if (has_other_rate(song, soundtrack) && is_custom && g_strcmp0(warned_file, song->file) != 0) {
            ct_warn(
                diags, "rate",
                "the module ticks at %.4g Hz and is refitted to %d, which keeps its tempo but moves notes by "
                "up to a frame and resamples envelopes; an .nsf or .wav of it alone keeps the exact timing",
                ct_song_exact_hz(song), soundtrack->rate_hz);
            warned_file = song->file;
        }
        refit(song, soundtrack, diags);
        if (song->is_effect && !ct_nes_trim_effect(&song->timeline, soundtrack))
            ct_warn(diags, "effect", "effect \"%s\" never sounds, so it takes no channel", song->name);
    }
    ct_nes_warn_of_shared_counter(soundtrack, diags);
    return true;
}
