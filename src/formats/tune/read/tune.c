#include "formats/tune/read/tune.h"

#include "formats/tracks.h"
#include "formats/tune/read/unfold.h"

enum { MAX_IMPORT_DEPTH = 16, MAX_IMPORTS = 2048 };

struct ct_import_chain {
    const ct_import_chain *outer;
    char *path; // canonical
    int depth;
};

typedef struct {
    tn_score *score;
    ct_soundtrack *soundtrack;
    ct_import_chain chain;
    GHashTable *imported; // soundtracks that stretches are cut from, by their source
} project;

bool ct_is_tune(const char *file, ct_reader in) {
    g_auto(ct_diags) ignored = {0};
    g_auto(tn_reader) reader = {0};
    ct_diags_init(&ignored);
    tn_reader_init(&reader, file, (const char *)in.bytes, (int)in.size, &ignored);
    return tn_accept(&reader, "tune") || ct_import_is_named(file, ".tune");
}

static bool import_source(project *p, ct_soundtrack *soundtrack, const tn_source *source, bool as_effects,
                          bool with_keys) {
    tn_reader *in = &p->score->in;
    ct_import_work *work = p->score->options->work;
    g_autofree char *canonical = g_canonicalize_filename(source->path, NULL), *problem = NULL;
    for (const ct_import_chain *link = &p->chain; link; link = link->outer)
        if (g_str_equal(link->path, canonical))
            return tn_fail_at(in, source->place,
                              "%s is already being read, so these imports go round in a cycle; drop one",
                              source->path);
    if (p->chain.depth == MAX_IMPORT_DEPTH || ++work->imports > MAX_IMPORTS)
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
    int64_t uncounted = work->ticks - ct_import_ticks(soundtrack);
    if (!ct_import(soundtrack, source->path, content, &options, in->diags))
        return tn_fail_at(in, source->place, "that file is imported here");
    work->ticks = MAX(work->ticks, uncounted + ct_import_ticks(soundtrack)); // a score has counted its own
    return work->ticks <= TN_MAX_WORK ||
           tn_fail_at(in, source->place,
                      "with this import, the file passes 8 million ticks and statements; "
                      "import less");
}

static bool set_loops(project *p, const tn_source *source, GPtrArray *list, guint first) {
    for (guint i = first; source->sets_loop && i < list->len; i++) {
        ct_song *song = list->pdata[i];
        if (!song->is_generated && (!tn_set_loop(p->score, p->soundtrack, song, source) ||
                                    !ct_import_check_ticks(p->soundtrack, p->score->in.diags)))
            return false;
    }
    return true;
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
    return set_loops(p, &source->source, soundtrack->songs, songs) &&
           set_loops(p, &source->source, soundtrack->effects, effects);
}

static void free_soundtrack(void *soundtrack) {
    ct_soundtrack_clear(soundtrack);
    g_free(soundtrack);
}

// Stretches with equal keys are cut from one import.
static char *key_of(const tn_pattern *pattern) {
    const ct_import_options *options = &pattern->source.options;
    return g_strdup_printf("%d %d %d %d %s", options->track, options->engine,
                           options->region_is_own ? (int)options->region : -1, pattern->by_time,
                           pattern->source.path);
}

// Each import is played for as long as the last of its stretches by time needs, whatever its loop.
static void plan_lengths(const GPtrArray *patterns) {
    g_autoptr(GHashTable) first_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < patterns->len; i++) {
        tn_pattern *pattern = patterns->pdata[i];
        char *key = key_of(pattern);
        tn_pattern *first = g_hash_table_lookup(first_by_key, key);
        first = first ? first : pattern;
        g_hash_table_insert(first_by_key, key, first);
        double *seconds = &first->source.options.wanted_seconds;
        if (pattern->by_time && pattern->last <= CT_MAX_SONG_SECONDS)
            *seconds = MAX(*seconds, pattern->last);
    }
}

static bool load_stretch(project *p, tn_pattern *pattern) {
    const tn_source *source = &pattern->source;
    g_autofree char *key = key_of(pattern);
    pattern->imported = g_hash_table_lookup(p->imported, key);
    if (!pattern->imported) {
        ct_soundtrack *soundtrack = g_new(ct_soundtrack, 1);
        ct_soundtrack_init(soundtrack);
        g_hash_table_insert(p->imported, g_steal_pointer(&key), soundtrack);
        pattern->imported = soundtrack;
        if (!import_source(p, soundtrack, source, false, false))
            return false;
    }
    const ct_chip *chip = ct_first_chip(ct_soundtrack_track(pattern->imported, 0));
    return chip->score_reader->cut_stretch(p->score, pattern);
}

static int effects_last(const void *a, const void *b) {
    return (*(const tn_song *const *)a)->is_effect - (*(const tn_song *const *)b)->is_effect;
}

// A score that names no console is for that of its first stretch.
static bool read_score(project *p) {
    tn_score *score = p->score;
    if (!tn_read_preamble(score))
        return false;
    plan_lengths(score->patterns.items);
    for (guint i = 0; i < score->patterns.items->len; i++)
        if (!load_stretch(p, score->patterns.items->pdata[i]))
            return false;
    const tn_pattern *first = score->patterns.items->len ? score->patterns.items->pdata[0] : NULL;
    if (!score->chip)
        score->chip =
            tn_chip_beside(first ? ct_first_chip(ct_soundtrack_track(first->imported, 0)) : CT_CHIPS[0]);
    return tn_read_score(score);
}

// A project may take a file's tracks one by one, and must not pay for all of them each time. Returns false
// if it takes the imports to tell which definition gives the track.
static bool can_pick_track(const tn_score *score) {
    for (guint i = 0; i < score->songs->len; i++)
        if (!((const tn_song *)score->songs->pdata[i])->name)
            return false;
    const ct_import_options *options = score->options;
    return options->track && options->track <= (int)score->songs->len && !options->with_keys;
}

// `only` counts the definitions from 1, and is 0 for all.
static bool compile(project *p, guint only) {
    tn_score *score = p->score;
    bool is_first = !p->soundtrack->rate_hz;
    if (score->options->track)
        g_ptr_array_sort(score->songs, effects_last);
    for (guint i = only ? only - 1 : 0; i < (only ? only : score->songs->len); i++) {
        const tn_song *song = score->songs->pdata[i];
        bool as_effect = song->is_effect || score->options->as_effects;
        ct_progress_report(score->options->progress, "playing", (int)i, (int)score->songs->len);
        if (!(song->source.path ? import_tracks(p, song, as_effect)
                                : tn_compile_song(score, p->soundtrack, song, (int)i + 1, as_effect)))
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
    if (!ct_import_has_room(soundtrack, ct_first_chip(song), song->is_effect, song->name, diags))
        return false;
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz,
                        (ct_credits){all->title, all->author, all->copyright});
    ct_soundtrack_move(soundtrack, list, all, options->track - 1);
    return ct_import_check_samples(soundtrack, song, diags);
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
    project p = {&score, soundtrack, {outer, path, outer ? outer->depth + 1 : 1}, imported};
    if (!read_score(&p))
        return false;
    if (!outer && !soundtrack->rate_hz)
        soundtrack->console = score.console;
    bool picks = can_pick_track(&score);
    p.soundtrack = options->track && !picks ? &all : soundtrack;
    if (!compile(&p, picks ? options->track : 0))
        return false;
    ct_diags_set_file(diags, file);
    return p.soundtrack == soundtrack || keep_track(soundtrack, &all, options, diags);
}
