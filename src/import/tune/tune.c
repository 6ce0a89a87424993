#include "import/tune/tune.h"

#include "import/tracks.h"
#include "import/tune/unfold.h"

#include <math.h>

enum { MAX_IMPORT_DEPTH = 16, MAX_IMPORTS = 2048, WORK_BUDGET = 8000000 };

// The two counts are shared by all the files that one input leads to.
struct ct_import_chain {
    const ct_import_chain *outer;
    char *path; // canonical
    int depth;
    int *imports;
    int64_t *budget;
};

typedef struct {
    tn_score *score;
    ct_soundtrack *soundtrack;
    ct_import_chain chain;
    GHashTable *imported; // soundtracks that stretches are cut from, by their source
} project;

bool ct_is_tune(const char *file, ct_reader in) {
    g_autofree char *lower = g_ascii_strdown(file, -1);
    g_auto(ct_diags) ignored = {0};
    g_auto(tn_reader) reader = {0};
    ct_diags_init(&ignored);
    tn_reader_init(&reader, file, (const char *)in.bytes, (int)in.size, &ignored);
    return tn_accept(&reader, "tune") || g_str_has_suffix(lower, ".tune");
}

static bool import_source(project *p, ct_soundtrack *soundtrack, const tn_source *source, bool as_effects,
                          bool with_keys) {
    tn_reader *in = &p->score->in;
    g_autofree char *canonical = g_canonicalize_filename(source->path, NULL), *problem = NULL;
    for (const ct_import_chain *link = &p->chain; link; link = link->outer)
        if (g_str_equal(link->path, canonical))
            return tn_fail_at(in, source->place,
                              "%s is already being read, so these imports go round in a cycle; drop one",
                              source->path);
    if (p->chain.depth == MAX_IMPORT_DEPTH || ++*p->chain.imports > MAX_IMPORTS)
        return tn_fail_at(in, source->place,
                          "imports nest at most %d deep and number at most %d; put more in one file",
                          MAX_IMPORT_DEPTH, MAX_IMPORTS);
    ct_import_options options = source->options;
    options.as_effects = as_effects;
    options.with_keys = with_keys;
    options.chain = &p->chain;
    options.host.set_option = NULL;
    g_autoptr(GBytes) content = options.host.load(options.host.context, source->path, &problem);
    if (!content)
        return tn_fail_at(in, source->place, "cannot read %s: %s; check the name", source->path, problem);
    return ct_import(soundtrack, source->path, content, &options, in->diags) ||
           tn_fail_at(in, source->place, "that file is imported here");
}

static bool import_tracks(project *p, const tn_song *source, bool as_effects) {
    ct_soundtrack *soundtrack = p->soundtrack;
    guint songs = soundtrack->songs->len, effects = soundtrack->effects->len;
    if (!import_source(p, soundtrack, &source->source, as_effects, p->score->options->with_keys))
        return false;
    if (source->name && !as_effects && soundtrack->songs->len == songs)
        return tn_fail_at(&p->score->in, source->source.place,
                          "that track is an effect; import it with \"effect\", or choose another");
    ct_song *named = soundtrack->songs->len > songs ? soundtrack->songs->pdata[songs]
                                                    : soundtrack->effects->pdata[effects];
    if (source->name)
        ct_set_text(&named->name, source->name);
    for (guint effect = effects; source->priority >= 0 && effect < soundtrack->effects->len; effect++)
        ((ct_song *)soundtrack->effects->pdata[effect])->priority = source->priority;
    return true;
}

static int order_at(const ct_timeline *timeline, int frame) {
    return g_array_index(timeline->positions, ct_position, frame).order;
}

// From where the first tracker frame is first played until the song leaves the range or goes back.
static void find_frames(tn_pattern *pattern, const ct_timeline *timeline, int frames) {
    int from = 0;
    while (from < frames && order_at(timeline, from) != (int)pattern->first)
        from++;
    int to = MIN(from + 1, frames);
    for (; to < frames && order_at(timeline, to) <= (int)pattern->last; to++) {
        ct_position now = g_array_index(timeline->positions, ct_position, to),
                    last = g_array_index(timeline->positions, ct_position, to - 1);
        if (now.order < last.order || (now.order == last.order && now.row < last.row))
            break;
    }
    pattern->from = from;
    pattern->to = from < frames && order_at(timeline, to - 1) == (int)pattern->last ? to : from;
}

static bool cut_stretch(tn_score *score, tn_pattern *pattern) {
    const ct_song *song = ct_soundtrack_track(pattern->imported, 0);
    int frames = ct_timeline_frames(&song->timeline) - !song->timeline.loops, last_order = 0;
    for (int frame = 0; frame < frames; frame++) {
        last_order = MAX(last_order, order_at(&song->timeline, frame));
        score->loops_samples |= ct_timeline_cell(&song->timeline, frame, CT_DPCM)->unit & CT_DPCM_LOOPS;
    }
    if (song->flow || (pattern->by_frames && !song->from_tracker))
        return tn_fail_at(&score->in, pattern->source.place,
                          song->flow ? "this song branches, so it has no stretches; import one that does not"
                                     : "only a tracker's module has frames; use time= instead");
    pattern->from = pattern->by_time ? (int)lround(MIN(pattern->first * song->rate_hz, frames)) : 0;
    pattern->to = pattern->by_time ? (int)lround(MIN(pattern->last * song->rate_hz, frames + 1)) : frames;
    if (pattern->by_frames)
        find_frames(pattern, &song->timeline, frames);
    if (pattern->from < pattern->to && pattern->to <= frames)
        return true;
    if (pattern->by_frames)
        return tn_fail_at(&score->in, pattern->source.place,
                          "the song does not play from frame %02X on to %02X, and its last is %02X; choose "
                          "frames that it plays in a row",
                          (int)pattern->first, (int)pattern->last, last_order);
    return tn_fail_at(&score->in, pattern->source.place,
                      "the stretch is empty or past the song's %.2f seconds; choose a time within them",
                      (double)frames / song->rate_hz);
}

static void free_soundtrack(void *soundtrack) {
    ct_soundtrack_clear(soundtrack);
    g_free(soundtrack);
}

static bool load_stretch(project *p, tn_pattern *pattern) {
    const tn_source *source = &pattern->source;
    g_autofree char *key =
        g_strdup_printf("%d %d %s", source->options.track, source->options.engine, source->path);
    pattern->imported = g_hash_table_lookup(p->imported, key);
    if (!pattern->imported) {
        ct_soundtrack *soundtrack = g_new(ct_soundtrack, 1);
        ct_soundtrack_init(soundtrack);
        g_hash_table_insert(p->imported, g_steal_pointer(&key), soundtrack);
        pattern->imported = soundtrack;
        if (!import_source(p, soundtrack, source, false, false))
            return false;
    }
    return cut_stretch(p->score, pattern);
}

// The track that a step plays a stretch of, or NULL.
static const ct_song *stretched_song(const tn_score *score, const tn_step *step) {
    const tn_pattern *pattern = step->kind == TN_PLAY ? score->patterns.items->pdata[step->value] : NULL;
    return pattern && pattern->imported ? ct_soundtrack_track(pattern->imported, 0) : NULL;
}

// A song takes what it does not say from `model`, which is its first stretch's, or NULL.
static void take_timing(ct_song *song, const tn_timing *timing, const ct_song *model) {
    song->region = timing->region != TN_NONE ? (ct_region)timing->region : model ? model->region : CT_NTSC;
    song->rate_hz = timing->rate_hz != TN_NONE ? timing->rate_hz
                    : model                    ? model->rate_hz
                                               : ct_region_rate_hz(song->region);
    song->five_step = timing->five_step || (model && model->five_step);
    ct_nes_tune_equally(song);
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int period = timing->periods[note] ? timing->periods[note] : (model ? model : song)->scale[note];
        song->wave_clocks[note] += (float)(period - song->scale[note]);
        song->scale[note] = period;
    }
}

static bool set_up(tn_score *score, const tn_song *source, ct_song *song) {
    const tn_step *steps = &g_array_index(source->steps, tn_step, 0), *end = steps + source->steps->len;
    const ct_song *model = NULL;
    for (const tn_step *step = steps; step < end && !model; step++)
        model = stretched_song(score, step);
    take_timing(song, &source->timing, model);
    for (const tn_step *step = steps; step < end; step++) {
        const ct_song *other = stretched_song(score, step);
        if (other && (other->region != song->region || other->rate_hz != song->rate_hz))
            return tn_fail_at(&score->in, step->place,
                              "this stretch is for %s at %d Hz, and the song for %s at %d; make them agree",
                              ct_region_name(other->region), other->rate_hz, ct_region_name(song->region),
                              song->rate_hz);
    }
    return true;
}

static bool compile_song(project *p, const tn_song *source, int track, bool as_effect) {
    tn_reader *in = &p->score->in;
    ct_diags_set_file(in->diags, in->file);
    ct_song *song =
        ct_import_add_track(p->soundtrack, CT_2A03, as_effect, source->name, in->file, track, in->diags);
    if (!song || !set_up(p->score, source, song))
        return false;
    song->engine = "its score";
    song->priority = source->priority;
    ct_soundtrack_adopt(p->soundtrack, song->region, song->rate_hz, (ct_credits){0});
    g_auto(tn_shelf) shelf;
    tn_shelf_init(&shelf);
    ct_flow *flow = ct_flow_new();
    bool done = tn_unfold(&(tn_stage){p->score, &source->timing, p->soundtrack, song}, source, flow, &shelf,
                          p->chain.budget) &&
                (tn_fold(song, flow, &shelf, CT_MAX_SONG_SECONDS * song->rate_hz) ||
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
    return done && ct_import_check_samples(p->soundtrack, song, in->diags);
}

static int effects_last(const void *a, const void *b) {
    return (*(const tn_song *const *)a)->is_effect - (*(const tn_song *const *)b)->is_effect;
}

static bool compile(project *p) {
    tn_score *score = p->score;
    for (guint i = 0; i < score->patterns.items->len; i++) {
        tn_pattern *pattern = score->patterns.items->pdata[i];
        if (!pattern->events && !load_stretch(p, pattern))
            return false;
    }
    bool is_first = !p->soundtrack->rate_hz;
    if (score->options->track)
        g_ptr_array_sort(score->songs, effects_last);
    for (guint i = 0; i < score->songs->len; i++) {
        const tn_song *song = score->songs->pdata[i];
        bool as_effect = song->is_effect || score->options->as_effects;
        ct_progress_report(score->options->progress, "playing", (int)i, (int)score->songs->len);
        if (!(song->source.path ? import_tracks(p, song, as_effect)
                                : compile_song(p, song, (int)i + 1, as_effect)))
            return false;
    }
    char **credits[] = {&p->soundtrack->title, &p->soundtrack->author, &p->soundtrack->copyright};
    for (size_t i = 0; i < G_N_ELEMENTS(credits); i++)
        if (is_first && score->credits[i])
            ct_set_text(credits[i], score->credits[i]);
    return true;
}

// The tracks are counted as `cartune info` lists them: the songs, and then the effects.
static bool keep_track(ct_soundtrack *soundtrack, ct_soundtrack *all, const ct_import_options *options,
                       ct_diags *diags) {
    if (!ct_import_has_track(options, ct_soundtrack_tracks(all), diags))
        return false;
    const ct_song *song = ct_soundtrack_track(all, options->track - 1);
    GPtrArray *list = song->is_effect ? soundtrack->effects : soundtrack->songs;
    if (!ct_import_has_room(soundtrack, song->chip, song->is_effect, song->name, diags))
        return false;
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz,
                        (ct_credits){all->title, all->author, all->copyright});
    return ct_import_check_samples(
        soundtrack, ct_soundtrack_move(soundtrack, list, all, options->track - 1, CT_DPCM), diags);
}

bool ct_import_tune(ct_soundtrack *soundtrack, const char *file, ct_reader in,
                    const ct_import_options *options, ct_diags *diags) {
    g_auto(tn_score) score;
    tn_score_init(&score, file, (const char *)in.bytes, (int)in.size, options, diags);
    g_auto(ct_soundtrack) all = {0};
    ct_soundtrack_init(&all);
    g_autofree char *path = g_canonicalize_filename(file, NULL);
    g_autoptr(GHashTable) imported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_soundtrack);
    const ct_import_chain *outer = options->chain;
    int imports = 0;
    int64_t budget = WORK_BUDGET;
    project p = {&score,
                 options->track ? &all : soundtrack,
                 {outer, path, outer ? outer->depth + 1 : 1, outer ? outer->imports : &imports,
                  outer ? outer->budget : &budget},
                 imported};
    if (!tn_read_score(&score) || !compile(&p))
        return false;
    ct_diags_set_file(diags, file);
    return !options->track || keep_track(soundtrack, &all, options, diags);
}
