// An effect may jump into another. It then gets a copy of that one's steps, which it enters as the other
// would have come there: from the start, with the rows before the label played unheard.
#include "formats/tune/read/score.h"

enum { MAX_ADDED_STEPS = 1 << 19 };

typedef struct {
    tn_score *score;
    GHashTable *effects; // by name
    int *own_steps;      // by song: how many it had before any were copied
    int added;           // steps, to all the effects
} linker;

static tn_step *step_at(const tn_song *song, int number) {
    return &g_array_index(song->steps, tn_step, number);
}

static void append_step(tn_song *song, tn_step step) {
    step.targets[0] = step.targets[1] = (int)song->steps->len + 1;
    step.depth = 0;
    g_array_append_val(song->steps, step);
}

// Returns the song's number, or TN_NONE.
static int find_effect(const linker *l, const char *name) {
    g_autofree char *key = g_utf8_casefold(name, -1);
    return GPOINTER_TO_INT(g_hash_table_lookup(l->effects, key)) - 1;
}

// `song` is the one that has the jump.
static void fail_unknown(const linker *l, const tn_song *song, const char *word) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)song->labels.names->pdata);
    for (guint i = 0; i < l->score->songs->len; i++) {
        const tn_song *other = l->score->songs->pdata[i];
        if (other->is_effect && !other->source.path)
            g_strv_builder_add(builder, other->name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    tn_choice(&l->score->in, word, "a label, or an effect that has rows in this file",
              (const char *const *)names);
}

// target = effect ["." label]. Returns the step, and sets `*other`; or returns TN_NONE after a mistake.
static int read_target(const linker *l, const tn_song *song, tn_place place, int *other) {
    tn_reader *in = &l->score->in;
    in->at = place;
    g_autofree char *word = g_strdup(tn_word(in));
    char *dot = strrchr(word, '.');
    if ((*other = find_effect(l, word)) != TN_NONE)
        return 0;
    g_autofree char *name = dot ? g_strndup(word, dot - word) : NULL;
    if (!dot || (*other = find_effect(l, name)) == TN_NONE) {
        fail_unknown(l, song, word);
        return TN_NONE;
    }
    const tn_names *labels = &((const tn_song *)l->score->songs->pdata[*other])->labels;
    int number = tn_find(in, labels, dot + 1);
    const tn_label *label = number == TN_NONE ? NULL : labels->items->pdata[number];
    if (label && label->depth)
        tn_fail_at(in, place, "\"%s\" is inside a repeat; move the label before the repeat", word);
    return in->failed || !label ? TN_NONE : label->step;
}

// Returns where the copy starts. A jump that has been linked already leads past the effect's own steps.
static int copy_steps(tn_song *song, const tn_song *other, int count) {
    int first = (int)song->steps->len;
    for (int number = 0; number < count; number++) {
        tn_step step = *step_at(other, number);
        bool leaves = step.kind == TN_GO && (step.targets[0] == TN_NONE || step.targets[0] >= count);
        step.targets[0] = leaves ? TN_NONE : step.targets[0] + first;
        step.targets[1] += first;
        g_array_append_val(song->steps, step);
    }
    return first;
}

static void append_entrance(tn_song *song, const tn_song *other, int copy, int target, tn_place place) {
    append_step(song, (tn_step){TN_FRESH, .place = place});
    append_step(song, (tn_step){TN_SPEED, other->timing.speed, .place = place});
    append_step(song, (tn_step){TN_TEMPO, other->timing.tempo, .place = place});
    for (int number = 0; number < target; number++) {
        tn_step step = *step_at(other, number);
        step.kind = step.kind == TN_PLAY ? TN_UNHEARD : step.kind;
        if (step.kind >= TN_TRANSPOSE)
            append_step(song, step);
    }
    append_step(song, (tn_step){TN_GO, true, .place = place});
    step_at(song, (int)song->steps->len - 1)->targets[0] = copy + target;
}

// A copy may have such jumps too, and each effect is copied once.
static void link_effect(linker *l, tn_song *song) {
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    guint own = song->steps->len;
    for (int number = 0; number < (int)song->steps->len && !l->score->in.failed; number++) {
        tn_step jump = *step_at(song, number);
        int found = 0,
            target = jump.targets[0] == TN_NONE ? read_target(l, song, jump.place, &found) : TN_NONE;
        if (target == TN_NONE)
            continue;
        const tn_song *other = l->score->songs->pdata[found];
        int copy = GPOINTER_TO_INT(g_hash_table_lookup(copies, other));
        copy = copy ? copy : copy_steps(song, other, l->own_steps[found]);
        g_hash_table_insert(copies, (void *)other, GINT_TO_POINTER(copy));
        step_at(song, number)->targets[0] = (int)song->steps->len;
        step_at(song, number)->depth = 0;
        append_entrance(song, other, copy, target, jump.place);
        if (l->added + song->steps->len - own > MAX_ADDED_STEPS)
            tn_fail_at(&l->score->in, song->place,
                       "written out, the jumps into other effects pass %d statements here; use fewer",
                       MAX_ADDED_STEPS);
    }
    l->added += (int)(song->steps->len - own);
    if (song->steps->len > own && !l->score->in.failed)
        tn_check_flow(l->score, song->steps);
}

void tn_link_effects(tn_score *score) {
    g_autoptr(GHashTable) effects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree int *own_steps = g_new(int, score->songs->len + 1);
    for (int number = (int)score->songs->len; number-- > 0;) {
        const tn_song *song = score->songs->pdata[number];
        own_steps[number] = (int)song->steps->len;
        if (song->is_effect && !song->source.path && song->name)
            g_hash_table_insert(effects, g_utf8_casefold(song->name, -1), GINT_TO_POINTER(number + 1));
    }
    linker l = {score, effects, own_steps, 0};
    for (guint number = 0; number < score->songs->len; number++)
        link_effect(&l, score->songs->pdata[number]);
}
