// Makes a track of a song that has statements of its own.
#include "formats/tracks.h"
#include "formats/tune/read/unfold.h"

static const tn_pattern *played_by(const tn_score *score, const tn_step *step) {
    return step->kind == TN_PLAY ? score->patterns.items->pdata[step->value] : NULL;
}

// The track that a step plays a stretch of, or NULL.
static const ct_song *stretched_song(const tn_score *score, const tn_step *step) {
    const tn_pattern *pattern = played_by(score, step);
    return pattern && pattern->imported ? ct_soundtrack_track(pattern->imported, 0) : NULL;
}

// The track of the song's first stretch, or NULL.
static const ct_song *find_model(const tn_score *score, const tn_song *source) {
    const ct_song *model = NULL;
    for (guint i = 0; i < source->steps->len && !model; i++)
        model = stretched_song(score, &g_array_index(source->steps, tn_step, i));
    return model;
}

// A song takes what it does not say from its model.
static void take_timing(const tn_chip *chip, ct_song *song, const tn_timing *timing, const ct_song *model) {
    song->region = timing->region != TN_NONE ? (ct_region)timing->region : model ? model->region : CT_NTSC;
    song->rate_hz = timing->rate_hz != TN_NONE ? timing->rate_hz
                    : model                    ? model->rate_hz
                                               : ct_region_rate_hz(song->region);
    song->tick_us = timing->rate_hz == TN_NONE && model ? model->tick_us : timing->tick_us;
    if (chip->set_up)
        chip->set_up(song, timing, model);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int period =
            timing->periods[note] ? timing->periods[note] : (model ? model : song)->chips[0]->scale[note];
        song->chips[0]->wave_clocks[note] += (float)(period - song->chips[0]->scale[note]);
        song->chips[0]->scale[note] = period;
    }
}

// Rows, layers and transpositions name the voices of the score's chip.
static bool check_step(tn_score *score, const tn_step *step, const ct_song *song) {
    const ct_song *other = stretched_song(score, step);
    const ct_chip *chip = other ? ct_first_chip(other) : score->chip->chip;
    if (chip != ct_first_chip(song) && (step->kind == TN_PLAY || step->kind == TN_TRANSPOSE))
        return tn_fail_at(&score->in, step->place,
                          "this is for %s, and the song's first stretch for %s; a song has one chip",
                          chip->name, ct_first_chip(song)->name);
    if (step->voices && step->kind == TN_PLAY && ct_first_chip(song) != score->chip->chip)
        return tn_fail_at(&score->in, step->place,
                          "the song's layers name voices of %s, and this is for %s; drop them",
                          score->chip->chip->name, chip->name);
    if (other && !chip->plays_clips &&
        (other->region != song->region || ct_song_exact_hz(other) != ct_song_exact_hz(song)))
        return tn_fail_at(&score->in, step->place,
                          "this stretch is for %s at %g Hz, and the song for %s at %g; make them agree",
                          ct_region_name(other->region), ct_song_exact_hz(other),
                          ct_region_name(song->region), ct_song_exact_hz(song));
    return !other || other->chips[0]->clock_hz == song->chips[0]->clock_hz ||
           tn_fail_at(&score->in, step->place,
                      "this stretch is for another chip clock than the song; make them agree");
}

bool tn_compile_song(tn_score *score, ct_soundtrack *soundtrack, const tn_song *source, int track,
                     bool as_effect) {
    tn_reader *in = &score->in;
    ct_diags_set_file(in->diags, in->file);
    const ct_song *model = find_model(score, source);
    const tn_chip *chip = model ? ct_first_chip(model)->score_reader : score->chip;
    ct_song *song =
        ct_import_add_track(soundtrack, chip->chip, as_effect, source->name, in->file, track, in->diags);
    if (!song)
        return false;
    take_timing(chip, song, &source->timing, model);
    for (guint i = 0; i < source->steps->len; i++)
        if (!check_step(score, &g_array_index(source->steps, tn_step, i), song))
            return false;
    song->engine = "its score";
    song->priority = source->priority;
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz, (ct_credits){0});
    g_auto(tn_shelf) shelf;
    tn_shelf_init(&shelf);
    ct_flow *flow = ct_flow_new();
    tn_stage stage = {score, chip, &source->timing, soundtrack, song};
    bool done = tn_unfold(&stage, source, flow, &shelf) &&
                (tn_fold(chip, song, flow, &shelf, CT_MAX_SONG_SECONDS * song->rate_hz) ||
                 tn_fail_at(in, source->place,
                            "written out, the song's sections pass %d minutes; lower a repeat's count",
                            CT_MAX_SONG_SECONDS / 60));
    ct_flow_free(flow);
    if (done && song->flow && song->flow->sections->len > CT_MAX_SECTIONS)
        return tn_fail_at(in, source->place,
                          "with its variants, layers and transpositions the song has %u different sections, "
                          "and a driver tells %d apart; use fewer",
                          song->flow->sections->len, CT_MAX_SECTIONS);
    if (done && as_effect && song->flow)
        return tn_fail_at(in, source->place,
                          "an effect cannot branch; drop its choices, layers and entries, or make it a song");
    return done && (!chip->finish || chip->finish(&stage, song)) &&
           ct_import_check_samples(soundtrack, song, in->diags);
}
