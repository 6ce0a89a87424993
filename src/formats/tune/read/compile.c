// Compiles a song's steps into a timeline, with a flow if it branches. There are two stages.
//
// Unrolling runs the steps. Each different state in which the song can come to a pattern, a decision or its
// end becomes a node of a graph. That writes out the repeats and the transpositions, and carries each held
// note exactly into whatever can follow it. A loop closes when a state comes round again.
//
// Folding makes the graph small again: it merges the nodes that sound alike from there on, and joins sections
// that can only follow each other.
#include "formats/tune/read/chip_reader.h"

enum { MAX_NODES = 32768 };

// A flow that is being built, and its sections, each of which is kept once.
typedef struct {
    ct_flow *flow;
    GPtrArray *sections;
    GHashTable *numbers; // by checksum: each section's number, plus 1
    int frames;          // of all the sections
} graph;

static graph new_graph(void) {
    return (graph){ct_flow_new(), g_ptr_array_new_with_free_func(tune_section_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
}

static void clear_graph(graph *g) {
    g_clear_pointer(&g->flow, ct_flow_free);
    g_ptr_array_unref(g->sections);
    g_hash_table_unref(g->numbers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(graph, clear_graph)

// Takes the section, and returns its number.
static int add_section(graph *g, tune_section *section) {
    const GArray *cells = section->timeline.cells;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const guchar *)cells->data, (gssize)(cells->len * sizeof(ct_cell)));
    for (guint i = 0; i < section->cues->len; i++) {
        ct_cue cue = g_array_index(section->cues, ct_cue, i); // it has padding, so its fields are summed
        g_checksum_update(sum, (const guchar *)(int[]){cue.frame, cue.value}, 2 * sizeof(int));
    }
    int known = GPOINTER_TO_INT(g_hash_table_lookup(g->numbers, g_checksum_get_string(sum)));
    if (known) {
        tune_section_free(section);
        return known - 1;
    }
    g_ptr_array_add(g->sections, section);
    g_hash_table_insert(g->numbers, g_strdup(g_checksum_get_string(sum)), GINT_TO_POINTER(g->sections->len));
    g->frames += ct_timeline_frames(&section->timeline);
    return (int)g->sections->len - 1;
}

static void append_section(tune_section *section, const tune_section *more) {
    for (guint i = 0; i < more->cues->len; i++) {
        ct_cue cue = g_array_index(more->cues, ct_cue, i);
        cue.frame += ct_timeline_frames(&section->timeline);
        g_array_append_val(section->cues, cue);
    }
    const ct_timeline *from = &more->timeline;
    g_array_append_vals(section->timeline.cells, from->cells->data, from->cells->len);
    g_array_append_vals(section->timeline.positions, from->positions->data, from->positions->len);
}

// ---- Unrolling ----

typedef struct {
    tune_player *player;
    const tune_song *source;
    graph *graph;
    int64_t *work;
    GPtrArray *states; // of GBytes, by node
    GHashTable *nodes; // by state: each node's number, plus 1
    bool branches;
    int64_t frames; // that have been played, with those that were alike
} unroller;

static void transpose(tune_player *p, const tune_step *step) {
    for (int number = 0; number < p->score->voice_count; number++) {
        tune_voice *voice = tune_select_voice(p, number);
        if (!voice || !tune_has(step->voices, number))
            continue;
        voice->semitones = step->kind == TUNE_TRANSPOSE ? voice->semitones + step->value : 0;
        if (ABS(voice->semitones) > CT_SCALE_NOTES)
            tune_fail_at(&p->score->in, step->place,
                         "this takes %s to %+d semitones, off the chip; undo it before the song goes round",
                         p->score->voice_names[number], voice->semitones);
    }
}

// Returns false, and does nothing, at a step that makes a node. A test of the intensity makes none if earlier
// tests have already settled it.
static bool take_step(const unroller *u) {
    tune_state *state = &u->player->state;
    const tune_step *step = tune_step_at(u->source, state->step);
    bool takes_second = false;
    switch (step->kind) {
    case TUNE_INTENSITY:
        if (state->lowest < step->value && state->highest >= step->value)
            return false;
        takes_second = state->lowest >= step->value;
        break;
    case TUNE_GO:
        memset(state->counters + step->depth, 0, (TUNE_MAX_NESTING - step->depth) * sizeof(int));
        break;
    case TUNE_REPEAT: state->counters[step->depth] = step->value; break;
    case TUNE_AGAIN: takes_second = --state->counters[step->depth] == 0; break;
    case TUNE_TRANSPOSE:
    case TUNE_UNTRANSPOSE: transpose(u->player, step); break;
    case TUNE_RESET: {
        int has_played = state->has_played;
        tune_reset(u->player, state->step);
        state->has_played = has_played;
        break;
    }
    case TUNE_PLAY_UNHEARD:
        if (*u->work <= TUNE_MAX_WORK) {
            tune_section *unheard =
                tune_play_pattern(u->player, u->player->score->patterns.items->pdata[step->value], 0);
            *u->work += ct_timeline_frames(&unheard->timeline);
            tune_section_free(unheard);
        }
        break;
    case TUNE_SPEED: state->speed = step->value; break;
    case TUNE_TEMPO: tune_set_tempo(state, step->value); break;
    case TUNE_ROUND: tune_set_tempo(state, state->tempo); break;
    default: return false;
    }
    state->step = step->targets[takes_second ? 1 : 0];
    return true;
}

// Runs the player on to its next node, and returns that node's number. Dead slots are forgotten first;
// otherwise all that follows a choice would be unrolled once for each of its cases.
static int next_node(const unroller *u) {
    tune_player *p = u->player;
    while (take_step(u))
        ++*u->work;
    for (int number = 0; number < p->score->voice_count; number++) {
        tune_voice *voice = tune_select_voice(p, number);
        if (voice)
            tune_forget(voice, u->source->dead_slots[(size_t)p->state.step * p->score->voice_count + number]);
    }
    size_t size = offsetof(tune_state, voices) + p->song->timeline.voices * sizeof(tune_voice);
    g_autoptr(GBytes) key = g_bytes_new(&p->state, size);
    if (!g_hash_table_contains(u->nodes, key)) {
        g_ptr_array_add(u->states, g_bytes_ref(key));
        g_hash_table_insert(u->nodes, key, GINT_TO_POINTER(u->states->len));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(u->nodes, key)) - 1;
}

// Gives the player a node's state, and returns the step that it is at.
static const tune_step *go_to_node(const unroller *u, guint number) {
    GBytes *state = u->states->pdata[number];
    memcpy(&u->player->state, g_bytes_get_data(state, NULL), g_bytes_get_size(state));
    return tune_step_at(u->source, u->player->state.step);
}

// The step is a pattern, or an end that comes before anything has been played, which gets one tick of
// silence.
static ct_flow_node play(unroller *u, const tune_step *step) {
    tune_player *p = u->player;
    if (step->kind == TUNE_END) {
        p->section = tune_section_new(p->song);
        ct_timeline_append(&p->section->timeline, (ct_cell[CT_MAX_VOICES]){{0}},
                           (ct_position){.line = u->source->place.line});
    } else {
        const tune_pattern *pattern = p->score->patterns.items->pdata[step->value];
        tune_play_pattern(p, pattern, step->voices);
        *u->work += pattern->events ? pattern->events->len : 0;
        p->state.step++;
    }
    *u->work += ct_timeline_frames(&p->section->timeline);
    u->frames += ct_timeline_frames(&p->section->timeline);
    p->state.has_played = true;
    p->state.lowest = 0;
    p->state.highest = CT_MAX_INTENSITY;
    int section = add_section(u->graph, p->section);
    return (ct_flow_node){CT_FLOW_PLAY, section, {next_node(u), 0}};
}

static ct_flow_node make_node(unroller *u, guint number, const tune_step *step) {
    tune_state *state = &u->player->state;
    if (step->kind == TUNE_PLAY || (step->kind == TUNE_END && !state->has_played))
        return play(u, step);
    if (step->kind == TUNE_END)
        return (ct_flow_node){.kind = CT_FLOW_END};
    ct_flow_node node = {step->kind == TUNE_CHANCE ? CT_FLOW_CHANCE : CT_FLOW_INTENSITY,
                         .value = step->value};
    for (int way = 0; way < 2; way++) {
        go_to_node(u, number);
        state->step = step->targets[way];
        if (step->kind == TUNE_INTENSITY && way == 0)
            state->highest = step->value - 1;
        else if (step->kind == TUNE_INTENSITY)
            state->lowest = step->value;
        node.next[way] = next_node(u);
    }
    u->branches = true;
    return node;
}

static bool unroll(tune_player *p, const tune_song *source, graph *g) {
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    unroller u = {p, source, g, &p->score->options->work->ticks, states, nodes, false, 0};
    tune_lexer *in = &p->score->in;
    tune_reset(p, 0);
    next_node(&u);
    for (guint i = 0; i < source->labels.items->len; i++) {
        const tune_label *label = source->labels.items->pdata[i];
        if (!label->is_entry)
            continue;
        tune_reset(p, label->step);
        p->state.has_played = p->state.entered = u.branches = true;
        ct_flow_entry entry = {g_strdup(source->labels.names->pdata[i]), next_node(&u)};
        g_array_append_val(g->flow->entries, entry);
    }
    for (guint number = 0; number < states->len && !in->failed; number++) {
        const tune_step *step = go_to_node(&u, number);
        ct_flow_node node = make_node(&u, number, step);
        g_array_append_val(g->flow->nodes, node);
        if ((u.branches ? g->frames : u.frames) > (int64_t)CT_MAX_SONG_SECONDS * p->song->rate_hz)
            tune_fail_at(in, step->place,
                         "written out, the song passes %d minutes here; lower a repeat's count, or restart a "
                         "held note whose envelope is out of step with the loop",
                         CT_MAX_SONG_SECONDS / 60);
        if (states->len > MAX_NODES || *u.work > TUNE_MAX_WORK)
            tune_fail_at(
                in, step->place,
                "written out, the %s here; lower a repeat's count, or restart the notes that are held "
                "across choices",
                *u.work > TUNE_MAX_WORK ? "file passes 8 million ticks and statements"
                                        : "song passes 32768 patterns and decisions");
    }
    return !in->failed;
}

// ---- Folding ----

// `merged` gives for each node the one that it has been merged into, or else the node itself.
static int root_of(const int *merged, int node) {
    while (merged[node] != node)
        node = merged[node];
    return node;
}

// Merges nodes that do the same and lead to the same, and drops decisions whose two ways lead to the same.
// Later nodes are mostly copies of earlier ones, so going backwards finds a whole chain in one round. Returns
// whether anything has changed.
static bool merge_round(const ct_flow *flow, int *merged) {
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    bool changed = false;
    for (int number = (int)flow->nodes->len - 1; number >= 0; number--) {
        ct_flow_node *node = ct_flow_node_at(flow, number);
        if (merged[number] != number)
            continue;
        for (int way = 0; way < ct_flow_ways(node); way++)
            node->next[way] = root_of(merged, node->next[way]);
        GBytes *key = g_bytes_new(node, sizeof *node);
        if (ct_flow_decides(node) && node->next[0] == node->next[1])
            merged[number] = node->next[0];
        else if (g_hash_table_contains(seen, key))
            merged[number] = GPOINTER_TO_INT(g_hash_table_lookup(seen, key));
        changed |= merged[number] != number;
        g_hash_table_insert(seen, key, GINT_TO_POINTER(merged[number]));
    }
    return changed;
}

// Copies the nodes that are left to a new graph, in the order in which a breadth-first search reaches them.
typedef struct {
    const ct_song *song;
    const graph *old;
    graph *folded;
    int *ways_in;  // by old node: how many ways lead to it
    int *numbers;  // by old node: its new number, plus 1, once it has been reached
    GArray *queue; // of the old nodes that have been reached
} copier;

static int renumber(const copier *c, int node) {
    if (!c->numbers[node]) {
        g_array_append_val(c->queue, node);
        c->numbers[node] = (int)c->queue->len;
    }
    return c->numbers[node] - 1;
}

// Sections that can only follow each other become one, unless the song has entries, which the game takes
// between sections.
static ct_flow_node join_sections(const copier *c, const ct_flow_node *node, int max_frames) {
    tune_section *section = tune_section_new(c->song);
    for (;;) {
        const ct_flow_node *next = ct_flow_node_at(c->old->flow, node->next[0]);
        append_section(section, c->old->sections->pdata[node->value]);
        if (c->old->flow->entries->len || next->kind != CT_FLOW_PLAY || c->ways_in[node->next[0]] != 1 ||
            ct_timeline_frames(&section->timeline) > max_frames)
            break;
        node = next;
    }
    int number = add_section(c->folded, section);
    return (ct_flow_node){CT_FLOW_PLAY, number, {renumber(c, node->next[0]), 0}};
}

// Returns false if the sections would make the song too long.
static bool fold(const ct_song *song, const graph *old, graph *folded) {
    int count = (int)old->flow->nodes->len, max_frames = CT_MAX_SONG_SECONDS * song->rate_hz;
    g_autofree int *merged = g_new0(int, count), *ways_in = g_new0(int, count), *numbers = g_new0(int, count);
    for (int number = 0; number < count; number++)
        merged[number] = number;
    while (merge_round(old->flow, merged))
        continue;
    for (int number = 0; number < count; number++) {
        const ct_flow_node *node = ct_flow_node_at(old->flow, number);
        for (int way = 0; merged[number] == number && way < ct_flow_ways(node); way++)
            ways_in[node->next[way]]++;
    }
    ways_in[root_of(merged, 0)]++;
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(int));
    copier c = {song, old, folded, ways_in, numbers, queue};
    renumber(&c, root_of(merged, 0));
    for (int number = 0; number < (int)old->flow->entries->len; number++) {
        const ct_flow_entry *entry = ct_flow_entry_at(old->flow, number);
        ct_flow_entry copy = {g_strdup(entry->name), renumber(&c, root_of(merged, entry->node))};
        g_array_append_val(folded->flow->entries, copy);
    }
    for (guint i = 0; i < queue->len && folded->frames <= max_frames; i++) {
        ct_flow_node node = *ct_flow_node_at(old->flow, g_array_index(queue, int, i));
        for (int way = 0; ct_flow_decides(&node) && way < 2; way++)
            node.next[way] = renumber(&c, node.next[way]);
        if (node.kind == CT_FLOW_PLAY)
            node = join_sections(&c, &node, max_frames);
        g_array_append_val(folded->flow->nodes, node);
    }
    return folded->frames <= max_frames;
}

// A song that branches takes the graph's flow, and has its sections in a row. Any other has been folded into
// at most an intro and then a loop or the end.
static void lay_out(ct_song *song, graph *g) {
    ct_flow *flow = g->flow;
    tune_section whole = {song->timeline, song->cues}; // the song's own arrays
    bool branches = flow->entries->len > 0;
    for (int number = 0; number < (int)flow->nodes->len; number++)
        branches |= ct_flow_decides(ct_flow_node_at(flow, number));
    for (guint number = 0; branches && number < g->sections->len; number++) {
        int from = ct_timeline_frames(&song->timeline);
        append_section(&whole, g->sections->pdata[number]);
        g_array_append_vals(flow->sections, &(ct_flow_section){from, ct_timeline_frames(&song->timeline)}, 1);
    }
    for (int number = 0; !branches && number < (int)flow->nodes->len; number++) {
        const ct_flow_node *node = ct_flow_node_at(flow, number);
        song->timeline.loops = node->kind == CT_FLOW_PLAY;
        song->timeline.loop_start = song->timeline.loops ? ct_timeline_frames(&song->timeline) : 0;
        if (node->kind == CT_FLOW_PLAY)
            append_section(&whole, g->sections->pdata[node->value]);
    }
    if (!song->timeline.loops)
        tune_append_ending(song);
    if (branches)
        song->flow = g_steal_pointer(&g->flow);
}

// ---- The song's chips and timing ----

// The track that the step plays a stretch of, or NULL.
static const ct_song *stretched_track(const tune_score *score, const tune_step *step) {
    const tune_pattern *pattern = tune_pattern_of(score, step);
    return pattern && pattern->imported ? ct_soundtrack_track(pattern->imported, 0) : NULL;
}

// A song takes what it does not say from its model: the track of its first stretch, or of the first that has
// `chip` if one is given. Returns NULL if there is none.
static const ct_song *find_model(const tune_score *score, const tune_song *source, const ct_chip *chip) {
    for (int i = 0; i < (int)source->steps->len; i++) {
        const ct_song *track = stretched_track(score, tune_step_at(source, i));
        if (track && (!chip || ct_song_find_chip(track, chip)))
            return track;
    }
    return NULL;
}

// Whether the song has a stretch with the chip, or rows that name one of its voices.
static bool uses_chip(const tune_score *score, const tune_song *source, const ct_chip *chip) {
    uint32_t named = 0;
    for (int i = 0; i < (int)source->steps->len; i++)
        if (tune_pattern_of(score, tune_step_at(source, i)))
            named |= tune_pattern_of(score, tune_step_at(source, i))->voices;
    for (int number = 0; number < score->voice_count; number++)
        if (tune_has(named, number) && score->voices[number].chip == chip)
            return true;
    return find_model(score, source, chip) != NULL;
}

static const ct_chip *choose_first_chip(const tune_score *score, const tune_song *source,
                                        const ct_song *model) {
    for (const ct_chip *const *chip = score->chips; *chip; chip++)
        if ((*chip)->score_reader->comes_first && uses_chip(score, source, *chip))
            return *chip;
    return model ? ct_first_chip(model) : score->chips[0];
}

// The chip that the song's console is known by.
static const ct_chip *main_chip_of(const ct_song *song) {
    const tune_chip_reader *rules = ct_first_chip(song)->score_reader;
    return rules->comes_first ? tune_main_chip(rules->consoles[0]) : ct_first_chip(song);
}

static bool add_further_chips(tune_score *score, const tune_song *source, ct_song *song) {
    for (const ct_chip *const *chip = CT_CHIPS; *chip; chip++) {
        bool is_used = *chip == main_chip_of(song) || uses_chip(score, source, *chip);
        if (is_used && !ct_song_find_chip(song, *chip) && !ct_song_add_chip(song, *chip))
            return tune_fail_at(&score->in, source->place,
                                "with %s, this song has more than %d voices; leave a chip out", (*chip)->name,
                                CT_MAX_VOICES);
    }
    return true;
}

// Gives the selected chip its settings and its scale: the usual one, or the model's, with the song's own
// periods.
static void set_up_chip(const tune_player *p, const ct_song *model) {
    ct_song_chip *chip = p->chip;
    if (p->rules->set_up)
        p->rules->set_up(p, model);
    if (p->rules->set_scale)
        p->rules->set_scale(p->song);
    const int32_t *scale = model ? ct_song_find_chip(model, chip->kind)->scale : chip->scale;
    for (int note = 0; note < CT_SCALE_NOTES; note++) {
        int pitch =
            chip == p->song->chips[0] && p->timing->periods[note] ? p->timing->periods[note] : scale[note];
        chip->wave_clocks[note] += (float)(pitch - chip->scale[note]);
        chip->scale[note] = pitch;
    }
}

// Rows, layers and transpositions are for the score's console, and a stretch is for its own track's.
static bool check_step(tune_score *score, const tune_step *step, const ct_song *song) {
    tune_lexer *in = &score->in;
    const ct_song *track = stretched_track(score, step);
    const ct_chip *chip = track ? main_chip_of(track) : score->chips[0];
    if (chip != main_chip_of(song) && (step->kind == TUNE_PLAY || step->kind == TUNE_TRANSPOSE))
        return tune_fail_at(in, step->place,
                            "this is for %s, and the song's first stretch for %s; a song has one chip",
                            chip->name, ct_first_chip(song)->name);
    if (step->kind == TUNE_PLAY && step->voices && chip != score->chips[0])
        return tune_fail_at(in, step->place,
                            "the song's layers name voices of %s, and this is for %s; drop them",
                            score->chips[0]->name, chip->name);
    if (track && !chip->plays_clips &&
        (track->region != song->region || ct_song_exact_hz(track) != ct_song_exact_hz(song)))
        return tune_fail_at(in, step->place,
                            "this stretch is for %s at %g Hz, and the song for %s at %g; make them agree",
                            ct_region_name(track->region), ct_song_exact_hz(track),
                            ct_region_name(song->region), ct_song_exact_hz(song));
    for (int i = 0; track && i < track->chip_count; i++)
        if (track->chips[i]->clock_hz != ct_song_find_chip(song, track->chips[i]->kind)->clock_hz)
            return tune_fail_at(in, step->place,
                                "this stretch is for another chip clock than the song; make them agree");
    return true;
}

static bool play_song(tune_player *p, const tune_song *source) {
    tune_lexer *in = &p->score->in;
    ct_song *song = p->song;
    g_auto(graph) unrolled = new_graph(), folded = new_graph();
    if (!unroll(p, source, &unrolled))
        return false;
    if (!fold(song, &unrolled, &folded))
        return tune_fail_at(in, source->place,
                            "written out, the song's sections pass %d minutes; lower a repeat's count",
                            CT_MAX_SONG_SECONDS / 60);
    lay_out(song, &folded);
    if (song->flow && song->flow->sections->len > CT_MAX_SECTIONS)
        return tune_fail_at(
            in, source->place,
            "with its variants, layers and transpositions the song has %u different sections, "
            "and a driver tells %d apart; use fewer",
            song->flow->sections->len, CT_MAX_SECTIONS);
    if (song->flow && song->is_effect)
        return tune_fail_at(
            in, source->place,
            "an effect cannot branch; drop its choices, layers and entries, or make it a song");
    for (int i = 0; tune_select_chip(p, i); i++)
        if (p->rules->finish && !p->rules->finish(p))
            return false;
    return true;
}

bool tune_compile_song(tune_score *score, ct_soundtrack *soundtrack, const tune_song *source, int track,
                       bool as_effect) {
    tune_lexer *in = &score->in;
    ct_diags_set_file(in->diags, in->file);
    const ct_song *model = find_model(score, source, NULL);
    const ct_chip *first = choose_first_chip(score, source, model);
    ct_song *song =
        ct_import_add_track(soundtrack, first, as_effect, source->name, in->file, track, in->diags);
    if (!song || !add_further_chips(score, source, song))
        return false;
    song->engine = "its score";
    song->priority = source->priority;
    song->bits = source->bits;
    song->attenuation = source->attenuation;
    const tune_timing *timing = &source->timing;
    if (timing->region != TUNE_NONE)
        song->region = timing->region;
    else if (model)
        song->region = model->region;
    song->rate_hz = model ? model->rate_hz : ct_region_rate_hz(song->region);
    song->tick_us = model ? model->tick_us : 0;
    if (timing->rate_hz != TUNE_NONE) {
        song->rate_hz = timing->rate_hz;
        song->tick_us = timing->tick_us;
    }
    tune_player p = {score, timing, soundtrack, .song = song};
    for (int i = 0; tune_select_chip(&p, i); i++)
        set_up_chip(&p, find_model(score, source, p.chip->kind));
    for (int i = 0; i < (int)source->steps->len; i++)
        if (!check_step(score, tune_step_at(source, i), song))
            return false;
    ct_soundtrack_adopt(soundtrack, song->region, song->rate_hz, (ct_credits){0});
    return play_song(&p, source) && ct_import_check_samples(soundtrack, song, in->diags);
}
