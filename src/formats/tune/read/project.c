// Imports a whole .tune: parses it, loads the files that it names, and adds its songs and effects to the
// soundtrack in their order. A song is either compiled from its steps or imported from another file, which
// may be a .tune in turn.

#include "formats/tune/read/chip_reader.h"

enum { MAX_IMPORT_DEPTH = 16, MAX_IMPORTS = 2048 };

// A .tune that is being read, and the one that has imported it.
struct ct_import_chain {
    const ct_import_chain *outer;
    char *path; // canonical
    int depth;
};

typedef struct {
    tune_score *score;
    ct_soundtrack *soundtrack;
    ct_import_chain chain;
    GHashTable *imported; // the soundtracks that stretches are cut from, by their key_of
} project;

static bool import_source(project *p, ct_soundtrack *soundtrack, const tune_source *source, bool as_effects,
                          bool with_keys) {
    tune_lexer *in = &p->score->in;
    ct_import_work *work = p->score->options->work;
    g_autofree char *canonical = g_canonicalize_filename(source->path, NULL), *problem = NULL;
    for (const ct_import_chain *link = &p->chain; link; link = link->outer)
        if (g_str_equal(link->path, canonical))
            return tune_fail_at(in, source->place,
                                "%s is already being read, so these imports go round in a cycle; drop one",
                                source->path);
    work->imports++;
    if (p->chain.depth == MAX_IMPORT_DEPTH || work->imports > MAX_IMPORTS)
        return tune_fail_at(in, source->place,
                            "imports nest at most %d deep and number at most %d; put more in one file",
                            MAX_IMPORT_DEPTH, MAX_IMPORTS);
    ct_import_options options = source->options;
    options.as_effects = as_effects;
    options.with_keys = with_keys;
    options.chain = &p->chain;
    options.host.set_option = NULL;
    g_autoptr(GBytes) content = options.host.load(options.host.context, source->path, &problem);
    if (!content)
        return tune_fail_at(in, source->place, "cannot read %s: %s; check the name", source->path, problem);
    // A score counts its own work as it goes. For any other file, the work is the ticks that it adds.
    int64_t other_work = work->ticks - ct_import_ticks(soundtrack);
    if (!ct_import(soundtrack, source->path, content, &options, in->diags))
        return tune_fail_at(in, source->place, "that file is imported here");
    work->ticks = MAX(work->ticks, other_work + ct_import_ticks(soundtrack));
    return work->ticks <= TUNE_MAX_WORK ||
           tune_fail_at(in, source->place,
                        "with this import, the file passes 8 million ticks and statements; import less");
}

// Obeys loop= for the tracks of a list from `first` on, which have just been imported.
static bool set_loops(project *p, const tune_source *source, GPtrArray *list, guint first) {
    for (guint i = first; source->sets_loop && i < list->len; i++) {
        ct_song *song = list->pdata[i];
        if (!song->is_generated && (!tune_set_loop(p->score, p->soundtrack, song, source) ||
                                    !ct_import_check_ticks(p->soundtrack, p->score->in.diags)))
            return false;
    }
    return true;
}

static bool import_tracks(project *p, const tune_song *source, bool as_effects) {
    ct_soundtrack *soundtrack = p->soundtrack;
    guint songs = soundtrack->songs->len, effects = soundtrack->effects->len;
    if (!import_source(p, soundtrack, &source->source, as_effects, p->score->options->with_keys))
        return false;
    if (source->name && !as_effects && soundtrack->songs->len == songs)
        return tune_fail_at(&p->score->in, source->source.place,
                            "that track is an effect; import it with \"effect\", or choose another");
    ct_song *named = soundtrack->songs->len > songs ? soundtrack->songs->pdata[songs]
                                                    : soundtrack->effects->pdata[effects];
    if (source->name)
        ct_set_text(&named->name, source->name);
    for (guint song = songs; source->bits && song < soundtrack->songs->len; song++)
        ct_soundtrack_song(soundtrack, (int)song)->bits = source->bits;
    for (guint effect = effects; source->attenuation && effect < soundtrack->effects->len; effect++)
        ((ct_song *)soundtrack->effects->pdata[effect])->attenuation = source->attenuation;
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
static char *key_of(const tune_pattern *pattern) {
    const ct_import_options *options = &pattern->source.options;
    return g_strdup_printf("%d %d %d %d %d %d %s", options->track, options->engine, options->speed,
                           options->tempo, options->region_is_own ? (int)options->region : -1,
                           pattern->by_time, pattern->source.path);
}

// A stretch by time may reach past its track's loop. The first stretch of each import does the loading, so it
// asks for as many seconds as any of them needs.
static void plan_lengths(const GPtrArray *patterns) {
    g_autoptr(GHashTable) first_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < patterns->len; i++) {
        tune_pattern *pattern = patterns->pdata[i];
        char *key = key_of(pattern);
        tune_pattern *first = g_hash_table_lookup(first_by_key, key);
        first = first ? first : pattern;
        g_hash_table_insert(first_by_key, key, first);
        double *seconds = &first->source.options.wanted_seconds;
        if (pattern->by_time && pattern->last <= CT_MAX_SONG_SECONDS)
            *seconds = MAX(*seconds, pattern->last);
    }
}

static bool load_stretch(project *p, tune_pattern *pattern) {
    const tune_source *source = &pattern->source;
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
    return tune_cut_stretch(p->score, pattern);
}

static int effects_last(const void *a, const void *b) {
    return (*(const tune_song *const *)a)->is_effect - (*(const tune_song *const *)b)->is_effect;
}

// A score that names no console is for that of its first stretch, so the stretches are loaded before the rows
// are parsed. Until then, they are the only patterns.
static bool read_score(project *p) {
    tune_score *score = p->score;
    if (!tune_read_preamble(score))
        return false;
    plan_lengths(score->patterns.items);
    for (guint i = 0; i < score->patterns.items->len; i++)
        if (!load_stretch(p, score->patterns.items->pdata[i]))
            return false;
    const tune_pattern *first = score->patterns.items->len ? score->patterns.items->pdata[0] : NULL;
    const ct_chip *chip = first ? ct_first_chip(ct_soundtrack_track(first->imported, 0)) : CT_CHIPS[0];
    tune_use_console(score, score->console ? score->console : chip->score_reader->consoles[0]);
    return tune_read_definitions(score);
}

// Whether the one track that is asked for can be compiled without the others. A project may take a file's
// tracks one by one, and should not pay for all of them each time. It cannot be if a definition gives an
// unknown number.
static bool can_pick_track(const tune_score *score) {
    for (guint i = 0; i < score->songs->len; i++)
        if (!((const tune_song *)score->songs->pdata[i])->name)
            return false;
    const ct_import_options *options = score->options;
    return options->track && options->track <= (int)score->songs->len && !options->with_keys;
}

// Compiles or imports the definitions from `first` up to `end`.
static bool compile(project *p, int first, int end) {
    tune_score *score = p->score;
    bool is_first_input = !p->soundtrack->rate_hz;
    if (score->options->track)
        g_ptr_array_sort(score->songs, effects_last);
    for (int i = first; i < end; i++) {
        const tune_song *song = score->songs->pdata[i];
        bool as_effect = song->is_effect || score->options->as_effects;
        ct_progress_report(score->options->progress, "playing", i, (int)score->songs->len);
        if (song->source.path && !import_tracks(p, song, as_effect))
            return false;
        if (!song->source.path && !tune_compile_song(score, p->soundtrack, song, i + 1, as_effect))
            return false;
    }
    char **credits[] = {&p->soundtrack->title, &p->soundtrack->author, &p->soundtrack->copyright};
    for (size_t i = 0; i < G_N_ELEMENTS(credits); i++)
        if (is_first_input && score->credits[i])
            ct_set_text(credits[i], score->credits[i]);
    return true;
}

// Moves the track that is asked for out of `all`. Tracks are counted as `cartune info` lists them: the songs,
// and then the effects.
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

bool tune_import(const ct_input *input) {
    const ct_import_options *options = input->options;
    ct_soundtrack *soundtrack = input->soundtrack;
    g_auto(tune_score) score;
    tune_score_init(&score, input);
    g_auto(ct_soundtrack) all = {0};
    ct_soundtrack_init(&all);
    g_autofree char *path = g_canonicalize_filename(input->file, NULL);
    g_autoptr(GHashTable) imported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_soundtrack);
    const ct_import_chain *outer = options->chain;
    project p = {&score, soundtrack, {outer, path, outer ? outer->depth + 1 : 1}, imported};
    if (!read_score(&p))
        return false;
    if (!outer && !soundtrack->rate_hz)
        soundtrack->console = score.console;
    bool picks = can_pick_track(&score);
    p.soundtrack = options->track && !picks ? &all : soundtrack;
    if (!compile(&p, picks ? options->track - 1 : 0, picks ? options->track : (int)score.songs->len))
        return false;
    ct_diags_set_file(input->diags, input->file);
    return p.soundtrack == soundtrack || keep_track(soundtrack, &all, options, input->diags);
}
