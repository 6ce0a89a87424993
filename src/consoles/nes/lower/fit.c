// Brings imported songs and effects to the region and the rate that they are built for. A track at another
// rate is resampled in time, one for another region has its periods retuned, and either has the chip's own
// timers set again (hardware_time.c). Effects are then trimmed (effects.c).
#include "consoles/nes/lower/fit.h"

#include "build/timing.h"
#include "consoles/nes/expansion/expansion.h"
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

// Retunes the first `voices` of a chip whose waves last a clock beyond their periods.
static void retune_chip(ct_song *song, ct_song_chip *chip, int voices, int max_period, double ratio,
                        ct_diags *diags) {
    ct_song_chip old = *chip;
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        chip->wave_clocks[note] *= (float)ratio;
        chip->scale[note] = CLAMP((int32_t)lroundf(chip->wave_clocks[note]) - 1, 0, UINT16_MAX);
    }
    int32_t scales[2][CT_MAX_VOICES][CT_SCALE_NOTES];
    for (int voice = 0; voice < voices; voice++) {
        for (int note = 0; note < CT_SCALE_NOTES; note++) {
            scales[0][voice][note] = ct_note_pitch(chip, voice, note);
            scales[1][voice][note] = ct_note_pitch(&old, voice, note);
        }
    }
    bool warned = false;
    for (int frame = 0; frame < ct_timeline_frames(&song->timeline); frame++) {
        for (int voice = 0; voice < voices; voice++) {
            ct_cell *cell = ct_timeline_cell(&song->timeline, frame, chip->first_voice + voice);
            if (cell->pitch < CT_APU_MIN_PULSE_PERIOD)
                continue;
            int period = retuned(scales[0][voice], scales[1][voice], cell, ratio);
            if (period > max_period && cell->pitch < max_period && !warned) {
                g_autofree char *where = ct_song_describe_frame(song, frame);
                ct_warn_at(
                    diags, ct_place_of(song, frame), "region",
                    "%s, %s: this and any other note that is too low for %s plays sharp, at the chip's "
                    "lowest pitch",
                    where, chip->kind->voices[voice].name, ct_region_name(song->region));
                warned = true;
            }
            cell->pitch = CLAMP(period, CT_APU_MIN_PULSE_PERIOD, max_period);
        }
    }
}

static void retune(ct_song *song, ct_region region, ct_diags *diags) {
    double ratio = (double)ct_apu_clock_hz(region) / ct_apu_clock_hz(song->region);
    song->region = region;
    retune_chip(song, song->chips[0], CT_TRIANGLE + 1, CT_APU_MAX_PERIOD, ratio, diags);
    for (int number = 0; number < CT_EXPANSION_CHIPS; number++) {
        const ct_nes_chip *chip = CT_NES_CHIPS[number];
        ct_song_chip *own = ct_song_find_chip(song, chip->chip);
        int voices = 0;
        for (int kind = 0; kind < chip->kind_count && chip->kinds[kind].extra_clocks; kind++)
            voices += chip->kinds[kind].voices;
        if (own && voices)
            retune_chip(song, own, voices, chip->kinds->max_pitch, ratio, diags);
    }
    ct_nes_retune_expansions(song, ratio);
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
        ct_warn_at(
            diags, ct_place_of(song, loss.frame), "rate",
            "%s, %s: at %d Hz there is no tick for a note here (%d in all); give such notes longer rows",
            where, ct_song_voice(song, loss.voice)->name, rate_hz, loss.notes);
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
    if (ct_output_is_cartridge(options->output) && !ct_nes_check_cartridge(soundtrack, diags))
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
            ct_warn_at(
                diags, ct_place_of_file(diags), "rate",
                "the module ticks at %.4g Hz and is refitted to %d, which keeps its tempo but moves notes by "
                "up to a frame and resamples envelopes; an .nsf or .wav of it alone keeps the exact timing",
                ct_song_exact_hz(song), soundtrack->rate_hz);
            warned_file = song->file;
        }
        refit(song, soundtrack, diags);
    }
    ct_nes_fit_expansions(soundtrack, options, diags);
    for (guint number = 0; number < soundtrack->effects->len; number++) {
        ct_song *effect = soundtrack->effects->pdata[number];
        ct_diags_set_file(diags, effect->file);
        if (!ct_nes_trim_effect(effect, soundtrack))
            ct_warn_at(diags, ct_place_of(effect, 0), "effect",
                       "effect \"%s\" never sounds, so it takes no channel", effect->name);
    }
    ct_nes_warn_of_shared_counter(soundtrack, diags);
    return true;
}
