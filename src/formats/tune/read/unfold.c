// Every state in which the song can come to a pattern, a decision or its end becomes a node. That unrolls the
// repeats and the transpositions, and carries each held note exactly into whatever can follow it.
#include "formats/tune/read/unfold.h"

enum { MAX_NODES = 32768 };

typedef struct {
    const tn_stage *stage;
    const tn_song *source;
    ct_flow *flow;
    tn_shelf *shelf;
    int64_t *work;
    GPtrArray *states; // of GBytes, by node
    GHashTable *nodes; // by state
    bool branches;
    int64_t frames;
} unfolder;

void tn_shelf_init(tn_shelf *shelf) {
    *shelf = (tn_shelf){g_ptr_array_new_with_free_func(tn_section_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
}

void tn_shelf_clear(tn_shelf *shelf) {
    g_ptr_array_unref(shelf->sections);
    g_hash_table_unref(shelf->numbers);
}

int tn_shelve(tn_shelf *shelf, tn_section *section) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const guchar *)section->timeline.cells->data,
                      (gssize)(section->timeline.cells->len * sizeof(ct_cell)));
    for (guint i = 0; i < section->cues->len; i++) {
        ct_cue cue = g_array_index(section->cues, ct_cue, i);
        g_checksum_update(sum, (const guchar *)(int[]){cue.frame, cue.value}, 2 * sizeof(int));
    }
    int known = GPOINTER_TO_INT(g_hash_table_lookup(shelf->numbers, g_checksum_get_string(sum)));
    if (known) {
        tn_section_free(section);
        return known - 1;
    }
    g_ptr_array_add(shelf->sections, section);
    g_hash_table_insert(shelf->numbers, g_strdup(g_checksum_get_string(sum)),
                        GINT_TO_POINTER(shelf->sections->len));
    shelf->frames += ct_timeline_frames(&section->timeline);
    return (int)shelf->sections->len - 1;
}

static const tn_step *step_of(const unfolder *u, const tn_state *state) {
    return &g_array_index(u->source->steps, tn_step, state->step);
}

static void transpose(const unfolder *u, const tn_step *step, tn_state *state) {
    for (int voice = 0; voice < TN_VOICES; voice++) {
        int *semitones = &state->transposed[voice];
        if (step->voices >> voice & 1)
            *semitones = step->kind == TN_TRANSPOSE ? *semitones + step->value : 0;
        if (ABS(*semitones) > CT_SCALE_NOTES)
            tn_fail_at(&u->stage->score->in, step->place,
                       "this takes %s to %+d semitones, off the chip; undo it before the song goes round",
                       u->stage->chip->voice_names[voice], *semitones);
    }
}

// For a jump into another effect.
static void prepare_voices(const unfolder *u, const tn_step *step, tn_state *state) {
    if (step->kind == TN_FRESH) {
        int has_played = state->has_played;
        tn_state_init(state, u->stage, state->step);
        state->has_played = has_played;
        return;
    }
    tn_section *unheard = tn_section_new(u->stage->song->timeline.voices);
    if (*u->work <= TN_MAX_WORK)
        tn_perform(u->stage, u->stage->score->patterns.items->pdata[step->value], 0, state, unheard);
    *u->work += ct_timeline_frames(&unheard->timeline);
    tn_section_free(unheard);
}

// Returns false if the step is one that makes a node.
static bool take_step(const unfolder *u, tn_state *state) {
    const tn_step *step = step_of(u, state);
    int way = 0;
    switch (step->kind) {
    case TN_INTENSITY:
        if (state->lowest < step->value && state->highest >= step->value)
            return false;
        way = state->lowest >= step->value;
        break;
    case TN_GO: memset(state->counters + step->depth, 0, (TN_MAX_NESTING - step->depth) * sizeof(int)); break;
    case TN_REPEAT: state->counters[step->depth] = step->value; break;
    case TN_AGAIN: way = !--state->counters[step->depth]; break;
    case TN_TRANSPOSE:
    case TN_UNTRANSPOSE: transpose(u, step, state); break;
    case TN_FRESH:
    case TN_UNHEARD: prepare_voices(u, step, state); break;
    case TN_SPEED: state->speed = step->value; break;
    case TN_TEMPO:
    case TN_ROUND:
        state->tempo = step->kind == TN_TEMPO ? step->value : state->tempo;
        tn_round_time(state);
        break;
    default: return false;
    }
    state->step = step->targets[way];
    return true;
}

// Without this, each of a choice's paths would be unfolded once for every other.
static void forget(const tn_step *step, tn_state *state) {
    for (int number = 0; number < TN_VOICES; number++) {
        tn_voice *voice = &state->voices[number];
        for (tn_setting setting = 0; setting < TN_SETTINGS; setting++)
            if (step->forgets[number] >> setting & 1)
                tn_set(voice, setting, 0);
        if (step->forgets[number] & TN_HELD_NOTE) {
            tn_cut(voice);
            voice->last = state->heard[number] = (ct_cell){0};
        }
    }
}

static int node_for(const unfolder *u, tn_state state) {
    while (take_step(u, &state))
        ++*u->work;
    forget(step_of(u, &state), &state);
    GBytes *key = g_bytes_new(&state, sizeof state);
    int known = GPOINTER_TO_INT(g_hash_table_lookup(u->nodes, key));
    if (known) {
        g_bytes_unref(key);
        return known - 1;
    }
    g_ptr_array_add(u->states, key);
    g_hash_table_insert(u->nodes, key, GINT_TO_POINTER(u->states->len));
    return (int)u->states->len - 1;
}

// A song plays at least one tick before it ends.
static ct_flow_node play(unfolder *u, const tn_step *step, tn_state state) {
    tn_section *section = tn_section_new(u->stage->song->timeline.voices);
    if (step->kind == TN_END) {
        ct_timeline_append(&section->timeline, (ct_cell[TN_TIMELINE_VOICES]){{0}},
                           (ct_position){.line = u->source->place.line});
    } else {
        const tn_pattern *pattern = u->stage->score->patterns.items->pdata[step->value];
        tn_perform(u->stage, pattern, step->voices, &state, section);
        *u->work += pattern->events ? pattern->events->len : 0;
        state.step++;
    }
    *u->work += ct_timeline_frames(&section->timeline);
    u->frames += ct_timeline_frames(&section->timeline);
    state.has_played = true;
    state.lowest = 0;
    state.highest = CT_MAX_INTENSITY;
    int number = tn_shelve(u->shelf, section);
    return (ct_flow_node){CT_FLOW_PLAY, number, {node_for(u, state), 0}};
}

static ct_flow_node make_node(unfolder *u, tn_state state) {
    const tn_step *step = step_of(u, &state);
    if (step->kind == TN_PLAY || (step->kind == TN_END && !state.has_played))
        return play(u, step, state);
    if (step->kind == TN_END)
        return (ct_flow_node){.kind = CT_FLOW_END};
    tn_state ways[2] = {state, state};
    if (step->kind == TN_INTENSITY) {
        ways[0].highest = step->value - 1;
        ways[1].lowest = step->value;
    }
    ct_flow_node node = {.kind = step->kind == TN_CHANCE ? CT_FLOW_CHANCE : CT_FLOW_INTENSITY,
                         .value = step->value};
    for (int way = 0; way < 2; way++) {
        ways[way].step = step->targets[way];
        node.next[way] = node_for(u, ways[way]);
    }
    u->branches = true;
    return node;
}

static void add_entries(unfolder *u) {
    const tn_names *labels = &u->source->labels;
    for (guint i = 0; i < labels->items->len; i++) {
        const tn_label *label = labels->items->pdata[i];
        tn_state state;
        if (!label->is_entry)
            continue;
        tn_state_init(&state, u->stage, label->step);
        state.has_played = state.entered = u->branches = true;
        g_array_append_vals(u->flow->entries,
                            &(ct_flow_entry){g_strdup(labels->names->pdata[i]), node_for(u, state)}, 1);
    }
}

bool tn_unfold(const tn_stage *stage, const tn_song *source, ct_flow *flow, tn_shelf *shelf) {
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    unfolder u = {stage, source, flow, shelf, &stage->score->options->work->ticks, states, nodes, false, 0};
    tn_reader *in = &stage->score->in;
    tn_state start;
    tn_state_init(&start, stage, 0);
    node_for(&u, start);
    add_entries(&u);
    for (guint number = 0; number < states->len && !in->failed; number++) {
        const tn_state *state = g_bytes_get_data(states->pdata[number], NULL);
        ct_flow_node node = make_node(&u, *state);
        g_array_append_val(flow->nodes, node);
        tn_place place = step_of(&u, state)->place;
        if ((u.branches ? shelf->frames : u.frames) > (int64_t)CT_MAX_SONG_SECONDS * stage->song->rate_hz)
            tn_fail_at(in, place,
                       "written out, the song passes %d minutes here; lower a repeat's count, or restart a "
                       "held note whose envelope is out of step with the loop",
                       CT_MAX_SONG_SECONDS / 60);
        if (states->len > MAX_NODES || *u.work > TN_MAX_WORK)
            tn_fail_at(in, place,
                       "written out, the %s here; lower a repeat's count, or restart the notes that are held "
                       "across choices",
                       *u.work > TN_MAX_WORK ? "file passes 8 million ticks and statements"
                                             : "song passes 32768 patterns and decisions");
    }
    return !in->failed;
}
