// Readies a song's steps for playing: links the jumps from one effect into another, and checks the result.
#include "formats/tune/read/parsed.h"

enum { MAX_WAYS = 4096, MAX_ADDED_STEPS = 1 << 19 };

// ---- Checking ----
//
// A depth-first search goes through the steps that take no time, and so stops at each pattern and each end.
// To come back to a step that is still open is to find a loop that plays nothing. Any other step is finished
// after its targets, so it can add up what lies ahead of it: the ways, the decisions, and the slots that are
// dead, because every pattern that can come next sets them before it uses them.

typedef struct {
    enum { UNSEEN, OPEN, DONE } state;
    int ways, decisions; // from the step to a pattern or the end
} visit;

static bool decides(const tune_step *step) {
    return step->kind == TUNE_CHANCE || step->kind == TUNE_INTENSITY;
}

// How many of its targets the search follows.
static int count_targets(const tune_step *step) {
    if (step->kind == TUNE_PLAY || step->kind == TUNE_END)
        return 0;
    return decides(step) || step->kind == TUNE_AGAIN ? 2 : 1;
}

// The loop is at the end of `path`. The message points at its last repeat or written jump.
static void fail_timeless_loop(tune_lexer *in, const tune_song *song, const GArray *path) {
    const tune_step *step = tune_step_at(song, 0);
    for (int i = (int)path->len - 1; i >= 0; i--) {
        step = tune_step_at(song, g_array_index(path, int, i));
        if (step->kind == TUNE_AGAIN || (step->kind == TUNE_GO && step->value))
            break;
    }
    tune_fail_at(in, step->place,
                 "this loop can go round without playing anything, so it takes no time; play a pattern "
                 "on every way through it");
}

// A repeat's counter is known whenever the song is there, so only one of its ways counts.
static visit count_ways(tune_lexer *in, const tune_step *step, const visit *visits) {
    visit own = {DONE, count_targets(step) ? 0 : 1, 0};
    for (int way = 0; way < count_targets(step); way++) {
        const visit *next = &visits[step->targets[way]];
        own.ways = step->kind == TUNE_AGAIN ? MAX(own.ways, next->ways) : own.ways + next->ways;
        own.decisions = MAX(own.decisions, next->decisions);
    }
    if (decides(step))
        own.decisions++;
    if (own.ways > MAX_WAYS || own.decisions > CT_MAX_DECISIONS)
        tune_fail_at(in, step->place,
                     "there are more than %d ways, or %d decisions, from here to the next pattern; play one "
                     "between the choices",
                     MAX_WAYS, CT_MAX_DECISIONS);
    return own;
}

// Marks what a pattern's first row sets anew. A tie or a rest depends on all that its voice had.
static void mark_overwritten(const GArray *events, uint32_t *dead) {
    const tune_event *first = &g_array_index(events, tune_event, 0);
    for (const tune_event *event = first; event->kind < TUNE_WAIT_ROWS; event++) {
        if (event->kind == TUNE_SET && event->slot != TUNE_ONCE)
            dead[event->voice] |= 1U << event->slot;
        if (event->kind == TUNE_INSTRUMENT)
            dead[event->voice] |= (1U << TUNE_VOLUME) - 1;
        if (event->kind == TUNE_NOTE || event->kind == TUNE_PITCH || event->kind == TUNE_CUT)
            dead[event->voice] |= 1U << TUNE_HELD_NOTE;
    }
    for (const tune_event *event = first; event->kind < TUNE_WAIT_ROWS; event++)
        if (event->kind == TUNE_TIE || event->kind == TUNE_REST)
            dead[event->voice] = 0;
}

static void find_dead_slots(const tune_score *score, const tune_song *song, int number) {
    const tune_step *step = tune_step_at(song, number);
    size_t voices = score->voice_count;
    uint32_t *dead = &song->dead_slots[number * voices];
    const tune_pattern *pattern = tune_pattern_of(score, step);
    if (pattern && pattern->events)
        mark_overwritten(pattern->events, dead);
    if (pattern || step->kind == TUNE_PLAY_UNHEARD)
        return;
    for (size_t voice = 0; voice < voices; voice++) {
        dead[voice] = UINT32_MAX;
        for (int way = 0; way < count_targets(step); way++)
            dead[voice] &= song->dead_slots[step->targets[way] * voices + voice];
    }
}

void tune_check_steps(tune_score *score, tune_song *song) {
    tune_lexer *in = &score->in;
    g_autofree visit *visits = g_new0(visit, song->steps->len);
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(int)); // the open steps
    song->dead_slots = g_new0(uint32_t, (size_t)song->steps->len * score->voice_count);
    for (int first = 0; first < (int)song->steps->len && !in->failed; first++) {
        if (visits[first].state == UNSEEN)
            g_array_append_val(path, first);
        while (path->len && !in->failed) {
            int number = g_array_index(path, int, path->len - 1), way = 0;
            const tune_step *step = tune_step_at(song, number);
            visits[number].state = OPEN;
            while (way < count_targets(step) && visits[step->targets[way]].state == DONE)
                way++;
            if (way == count_targets(step)) {
                visits[number] = count_ways(in, step, visits);
                find_dead_slots(score, song, number);
                g_array_set_size(path, path->len - 1);
            } else if (visits[step->targets[way]].state == OPEN) {
                fail_timeless_loop(in, song, path);
            } else {
                g_array_append_val(path, step->targets[way]);
            }
        }
    }
}

// ---- Linking ----
//
// An effect that jumps into another gets a copy of that one's steps. It must arrive with the notes and
// settings that the other has there, so the jump leads through an entrance: steps that reset the voices, and
// play the other's rows before the label unheard.

typedef struct {
    tune_score *score;
    GHashTable *effects; // by name: their tune_song
    int added_steps;     // to all the effects
} linker;

static tune_song *find_effect(const linker *l, const char *name) {
    g_autofree char *key = g_utf8_casefold(name, -1);
    return g_hash_table_lookup(l->effects, key);
}

static void fail_unknown_target(const linker *l, const tune_song *jumper, const char *word) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)jumper->labels.names->pdata);
    for (guint i = 0; i < l->score->songs->len; i++) {
        const tune_song *other = l->score->songs->pdata[i];
        if (other->is_effect && !other->source.path)
            g_strv_builder_add(builder, other->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    tune_choice(&l->score->in, word, "a label, or an effect that has rows in this file", (void *)names);
}

// target = effect ["." label]. Sets `*effect` and returns the step within it, or TUNE_NONE after a mistake.
static int read_target(const linker *l, const tune_song *jumper, tune_place place, tune_song **effect) {
    tune_lexer *in = &l->score->in;
    in->at = place;
    const char *word = tune_word(in), *dot = strrchr(word, '.');
    *effect = find_effect(l, word);
    if (*effect)
        return 0;
    g_autofree char *name = dot ? g_strndup(word, dot - word) : g_strdup(word);
    *effect = find_effect(l, name);
    if (!dot || !*effect) {
        fail_unknown_target(l, jumper, word);
        return TUNE_NONE;
    }
    const tune_names *labels = &(*effect)->labels;
    int number = tune_find(in, labels, dot + 1);
    const tune_label *label = number == TUNE_NONE ? NULL : labels->items->pdata[number];
    if (label && label->depth)
        tune_fail(in, "\"%s\" is inside a repeat; move the label before the repeat", word);
    return label && !in->failed ? label->step : TUNE_NONE;
}

// Appends the first `count` steps of `other`, and returns where the copy starts. A jump that leaves those
// steps goes into yet another effect, so its copy is left to be linked again.
static int copy_steps(tune_song *song, const tune_song *other, int count) {
    int first = (int)song->steps->len;
    for (int number = 0; number < count; number++) {
        tune_step step = *tune_step_at(other, number);
        bool leaves = step.kind == TUNE_GO && (step.targets[0] == TUNE_NONE || step.targets[0] >= count);
        step.targets[0] = leaves ? TUNE_NONE : step.targets[0] + first;
        step.targets[1] += first;
        g_array_append_val(song->steps, step);
    }
    return first;
}

static void append_step(tune_song *song, tune_step step) {
    step.targets[0] = step.targets[1] = (int)song->steps->len + 1;
    step.depth = 0;
    g_array_append_val(song->steps, step);
}

static void append_entrance(tune_song *song, const tune_song *other, int copy, int target, tune_place place) {
    append_step(song, (tune_step){TUNE_RESET, .place = place});
    append_step(song, (tune_step){TUNE_SPEED, other->timing.speed, .place = place});
    append_step(song, (tune_step){TUNE_TEMPO, other->timing.tempo, .place = place});
    for (int number = 0; number < target; number++) {
        tune_step step = *tune_step_at(other, number);
        if (step.kind == TUNE_PLAY)
            step.kind = TUNE_PLAY_UNHEARD;
        if (step.kind >= TUNE_TRANSPOSE)
            append_step(song, step);
    }
    append_step(song, (tune_step){TUNE_GO, true, .place = place});
    tune_step_at(song, (int)song->steps->len - 1)->targets[0] = copy + target;
}

// The loop also reaches the copies that it appends. It ends, because each effect is copied only once.
static void link_effect(linker *l, tune_song *song) {
    tune_lexer *in = &l->score->in;
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL); // the first step of each, by its effect
    guint own = song->steps->len;
    for (int number = 0; number < (int)song->steps->len && !in->failed; number++) {
        tune_step jump = *tune_step_at(song, number);
        tune_song *other = NULL;
        int target = jump.targets[0] == TUNE_NONE ? read_target(l, song, jump.place, &other) : TUNE_NONE;
        if (target == TUNE_NONE)
            continue;

        if (!g_hash_table_contains(copies, other))
            g_hash_table_insert(copies, other, GINT_TO_POINTER(copy_steps(song, other, other->own_steps)));
        tune_step_at(song, number)->targets[0] = (int)song->steps->len;
        tune_step_at(song, number)->depth = 0;
        append_entrance(song, other, GPOINTER_TO_INT(g_hash_table_lookup(copies, other)), target, jump.place);
        if (l->added_steps + song->steps->len - own > MAX_ADDED_STEPS)
            tune_fail_at(in, song->place,
                         "written out, the jumps into other effects pass %d statements here; use fewer",
                         MAX_ADDED_STEPS);
    }
    l->added_steps += (int)(song->steps->len - own);
    if (song->steps->len > own && !in->failed)
        tune_check_steps(l->score, song);
}

void tune_link_effects(tune_score *score) {
    g_autoptr(GHashTable) effects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (int index = (int)score->songs->len - 1; index >= 0; index--) { // so the first with a name wins
        tune_song *song = score->songs->pdata[index];
        song->own_steps = (int)song->steps->len;
        if (song->is_effect && !song->source.path && song->name)
            g_hash_table_insert(effects, g_utf8_casefold(song->name, -1), song);
    }
    linker l = {score, effects, 0};
    for (guint index = 0; index < score->songs->len; index++)
        link_effect(&l, score->songs->pdata[index]);
}
