// Compiles a song's statements to steps. A choice's cases come first and its tests after them, as a tree of
// decisions with two ways each.
#include "formats/tune/read/chip.h"

#include "base/diag.h"

enum { MAX_REPEATS = 65535, MAX_WEIGHT = 65535 };

typedef enum { PLAY, ROWS, REPEAT, CHOOSE, INTENSITY, JUMP, END, TRANSPOSE, LAYER, ENTRY } statement;

const char *const TN_STATEMENTS[] = {"play", "rows",      "repeat", "choose", "intensity", "jump",
                                     "end",  "transpose", "layer",  "entry",  NULL};

typedef struct {
    int number; // a weight or an intensity
    int step;
} option;

typedef struct {
    statement kind;
    tn_place place;
    int first_step;
    GArray *options;
} block;

typedef struct {
    int step;
    int blocks[TN_MAX_NESTING]; // the repeats around it
    char *label;
} jump;

typedef struct {
    tn_score *score;
    tn_reader *in;
    tn_song *song;
    block blocks[TN_MAX_NESTING];
    int open, repeats[TN_MAX_NESTING], depth; // `repeats` has the first steps of the `depth` open ones
    GArray *jumps;
    int layers[TN_VOICES];
    tn_columns columns; // of its last rows, which go on after a label or a brace
} compiler;

static int here(const compiler *c) {
    return (int)c->song->steps->len;
}

static tn_step *step_at(const compiler *c, int number) {
    return &g_array_index(c->song->steps, tn_step, number);
}

static tn_step *emit(const compiler *c, tn_step_kind kind, int value) {
    if (++c->score->options->work->ticks > TN_MAX_WORK)
        tn_fail_at(c->in, c->in->place,
                   "with its layers written out, the file passes 8 million ticks and statements here; use "
                   "repeats");
    g_array_append_vals(
        c->song->steps,
        &(tn_step){kind, value, 0, c->depth, {here(c) + 1, here(c) + 1}, .place = c->in->place}, 1);
    return step_at(c, here(c) - 1);
}

static int voices_above(const compiler *c, int intensity) {
    int voices = 0;
    for (int voice = 0; voice < TN_VOICES; voice++)
        voices |= (c->layers[voice] > intensity) << voice;
    return voices;
}

// With layers, a pattern has a variant for each intensity at which a voice joins in.
static void emit_play(const compiler *c, int pattern) {
    int first = here(c), below = 0;
    for (int intensity = 1; intensity <= CT_MAX_INTENSITY; intensity++) {
        if (voices_above(c, intensity) == voices_above(c, below))
            continue;
        int next_test = here(c) + 3;
        emit(c, TN_INTENSITY, intensity)->targets[1] = next_test;
        emit(c, TN_PLAY, pattern)->voices = voices_above(c, below);
        emit(c, TN_GO, 0);
        below = intensity;
    }
    emit(c, TN_PLAY, pattern);
    for (int number = first + 2; number < here(c); number += 3)
        step_at(c, number)->targets[0] = here(c);
}

// A statement ends with its line, or before a brace, a case or a label.
static bool statement_ended(tn_reader *in) {
    const char *word = tn_word(in);
    tn_unread(in);
    return !*word || *word == '}' || g_str_has_suffix(word, ":");
}

static void read_play(const compiler *c) {
    do
        emit_play(c, tn_find(c->in, &c->score->patterns, tn_word(c->in)));
    while (!statement_ended(c->in));
}

static void read_own_rows(const compiler *c) {
    tn_pattern *pattern = g_new0(tn_pattern, 1);
    pattern->place = c->in->place;
    emit_play(c, tn_define(c->in, &c->score->patterns, NULL, pattern));
    tn_read_rows(c->score, pattern, c->columns);
}

static int read_voices(tn_score *score, int allowed) {
    tn_reader *in = &score->in;
    int voices = 0;
    while (!statement_ended(in)) {
        int voice = tn_read_voice(score);
        voices |= voice < 0 ? 0 : 1 << voice;
        if (voices & ~allowed)
            tn_fail_at(in, in->place, "%s has no notes to transpose; leave it out", in->word->str);
    }
    return voices;
}

// transpose = (semitones | "reset") voice*
static void read_transpose(const compiler *c) {
    bool resets = tn_accept(c->in, "reset");
    int semitones =
        resets ? 0 : tn_number(c->in, tn_word(c->in), "reset, or semitones", -CT_SCALE_NOTES, CT_SCALE_NOTES);
    emit(c, resets ? TN_UNTRANSPOSE : TN_TRANSPOSE, semitones);
    int voices = read_voices(c->score, c->score->chip->pitched_voices);
    step_at(c, here(c) - 1)->voices = voices ? voices : c->score->chip->pitched_voices;
}

// layer = intensity voice+
static void read_layer(compiler *c) {
    int intensity = tn_number(c->in, tn_word(c->in), "an intensity", 0, CT_MAX_INTENSITY),
        voices = read_voices(c->score, ~0);
    if (!voices)
        tn_fail_expecting(c->in, "the voices that join in at this intensity", "");
    for (int voice = 0; voice < TN_VOICES; voice++)
        c->layers[voice] = voices >> voice & 1 ? intensity : c->layers[voice];
}

static void open_block(compiler *c, statement kind) {
    tn_place place = c->in->place;
    int count = kind == REPEAT ? tn_number(c->in, tn_word(c->in), "a count", 1, MAX_REPEATS) : 0;
    if (tn_line_ended(c->in))
        tn_next_inner_line(c->in);
    if (!tn_accept(c->in, "{"))
        tn_fail_expecting(c->in, "{", tn_word(c->in));
    if (c->open == TN_MAX_NESTING)
        tn_fail_at(c->in, place, "blocks nest at most %d deep; flatten some", TN_MAX_NESTING);
    if (c->in->failed)
        return;
    emit(c, kind == REPEAT ? TN_REPEAT : TN_ROUND, count);
    c->blocks[c->open++] = (block){kind, place, here(c), g_array_new(false, false, sizeof(option))};
    if (kind == REPEAT)
        c->repeats[c->depth++] = here(c);
}

// Each case starts with the jump that ends the one before it; the first one's leads to the tests.
static void add_case(const compiler *c, const char *number) {
    const block *inner = c->open ? &c->blocks[c->open - 1] : NULL;
    if (!inner || inner->kind == REPEAT) {
        tn_fail_at(
            c->in, c->in->place,
            "a number with a colon starts a case of choose or intensity; a label starts with a letter");
        return;
    }
    int lowest =
        inner->options->len ? g_array_index(inner->options, option, inner->options->len - 1).number + 1 : 0;
    int value = inner->kind == CHOOSE
                    ? tn_number(c->in, number, "a weight", 1, MAX_WEIGHT)
                    : tn_number(c->in, number, "an intensity, in rising order,", lowest, CT_MAX_INTENSITY);
    emit(c, TN_GO, 0);
    g_array_append_vals(inner->options, &(option){value, here(c)}, 1);
}

// The cases from `first` up to `last` that one test, or one jump, has yet to tell apart.
typedef struct {
    int first, last;
    int from, way; // the step and the target that lead here
} range;

static void emit_tests(const compiler *c, const block *b) {
    const option *options = &g_array_index(b->options, option, 0);
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(range));
    g_array_append_vals(ranges, &(range){0, (int)b->options->len, b->first_step, 0}, 1);
    for (guint i = 0; i < ranges->len; i++) {
        range r = g_array_index(ranges, range, i);
        int middle = (r.first + r.last) / 2;
        step_at(c, r.from)->targets[r.way] = middle == r.first ? options[r.first].step : here(c);
        if (middle == r.first)
            continue;
        int64_t below = 0, all = 0;
        for (int k = r.first; k < r.last; all += options[k++].number)
            below += k < middle ? options[k].number : 0;
        g_array_append_vals(ranges, (range[]){{r.first, middle, here(c), 0}, {middle, r.last, here(c), 1}},
                            2);
        int threshold = b->kind == CHOOSE
                            ? (int)CLAMP((below * CT_CHANCES + all / 2) / MAX(all, 1), 2, CT_CHANCES - 1)
                            : options[middle].number;
        emit(c, b->kind == CHOOSE ? TN_CHANCE : TN_INTENSITY, threshold)->place = b->place;
    }
}

static void close_choice(const compiler *c, const block *b) {
    const option *options = (const void *)b->options->data;
    if (!b->options->len || (b->kind == INTENSITY && options->number)) {
        tn_fail_at(c->in, b->place, "this needs a case such as \"%s: play verse\", which may be empty",
                   b->kind == CHOOSE ? "1" : "0");
        return;
    }
    int last_jump = here(c);
    emit(c, TN_GO, 0);
    emit_tests(c, b);
    step_at(c, last_jump)->targets[0] = here(c);
    for (guint i = 1; i < b->options->len; i++)
        step_at(c, options[i].step - 1)->targets[0] = here(c);
}

static void close_block(compiler *c) {
    if (!c->open) {
        tn_fail_at(c->in, c->in->place, "no block is open here; drop this }");
        return;
    }
    block *b = &c->blocks[--c->open];
    if (b->kind == REPEAT) {
        c->depth--;
        tn_step *again = emit(c, TN_AGAIN, 0);
        again->targets[0] = b->first_step;
        again->place = b->place;
    } else {
        close_choice(c, b);
    }
    g_array_unref(b->options);
}

static void add_label(const compiler *c, const char *name, bool is_entry) {
    tn_label *label = g_new(tn_label, 1);
    *label =
        (tn_label){c->in->place, here(c), c->depth, c->depth ? c->repeats[c->depth - 1] : TN_NONE, is_entry};
    tn_define(c->in, &c->song->labels, name, label);
    if (is_entry && c->depth)
        tn_fail_at(c->in, c->in->place, "the game cannot enter a repeat; move the entry before it");
}

static void read_entry(const compiler *c) {
    GString *name = c->in->word;
    bool has_colon = g_str_has_suffix(tn_word(c->in), ":");
    add_label(c, g_string_truncate(name, name->len - has_colon)->str, true);
}

static void read_jump(const compiler *c) {
    jump j = {.label = g_strdup(tn_word(c->in))};
    memcpy(j.blocks, c->repeats, sizeof j.blocks);
    emit(c, TN_ROUND, 0);
    j.step = here(c);
    emit(c, TN_GO, true);
    g_array_append_val(c->jumps, j);
}

// Before the first step these are the song's own, and an entry starts with them too.
static void read_timing(const compiler *c) {
    tn_reader *in = c->in;
    tn_timing later = c->song->timing;
    tn_place place = in->place;
    int which = ct_find_word(in->word->str, (const char *[]){"speed", "tempo", NULL});
    bool leads = !here(c) && !c->song->labels.items->len;
    if (!tn_read_timing(c->score, leads ? &c->song->timing : &later))
        tn_fail_statement(c->score, TN_STATEMENTS);
    else if (!leads && which < 0)
        tn_fail_at(in, place, "this holds for the whole song; move it to the song's top");
    else if (!leads)
        emit(c, which ? TN_TEMPO : TN_SPEED, which ? later.tempo : later.speed);
}

static void go_on_with_rows(const compiler *c) {
    tn_unread(c->in);
    read_own_rows(c);
}

static void read_keyword(compiler *c, int kind) {
    switch (kind) {
    case PLAY: read_play(c); break;
    case ROWS:
        c->columns = tn_read_columns(c->score, true);
        if (!tn_line_ended(c->in))
            read_own_rows(c);
        break;
    case REPEAT:
    case CHOOSE:
    case INTENSITY: open_block(c, kind); break;
    case JUMP: read_jump(c); break;
    case END: emit(c, TN_END, 0); break;
    case TRANSPOSE: read_transpose(c); break;
    case LAYER: read_layer(c); break;
    case ENTRY: read_entry(c); break;
    default: read_timing(c);
    }
}

static void read_statement(compiler *c) {
    tn_reader *in = c->in;
    bool starts_row = tn_at_row(in);
    const char *word = tn_word(in);
    const block *inner = c->open ? &c->blocks[c->open - 1] : NULL;
    bool is_label = g_str_has_suffix(word, ":"), is_case = is_label && tn_is_number(word);
    if (inner && inner->kind != REPEAT && !inner->options->len && !is_case && *word != '}')
        tn_fail_expecting(in,
                          inner->kind == CHOOSE ? "a weight and a colon, such as 3:"
                                                : "an intensity and a colon, such as 0:",
                          word);
    g_string_truncate(in->word, in->word->len - is_label);
    int kind = ct_find_word(word, TN_STATEMENTS);
    if (is_case)
        add_case(c, word);
    else if (is_label)
        add_label(c, word, false);
    else if (*word == '}')
        close_block(c);
    else if (c->columns.count && starts_row)
        go_on_with_rows(c);
    else
        read_keyword(c, kind);
}

// Returns false for an effect's jump to what is none of its labels, which tn_link_effects will look for.
static bool resolve_jump(const compiler *c, const jump *j) {
    tn_step *step = step_at(c, j->step);
    c->in->place = step->place;
    int number = c->song->is_effect ? tn_lookup(&c->song->labels, j->label)
                                    : tn_find(c->in, &c->song->labels, j->label);
    step->targets[0] = TN_NONE;
    if (number == TN_NONE)
        return false;
    const tn_label *label = c->song->labels.items->pdata[number];
    if (label->depth > step->depth || (label->depth && j->blocks[label->depth - 1] != label->block))
        tn_fail_at(c->in, step->place,
                   "\"%s\" is inside a repeat that this jump is outside of; move the label before the repeat",
                   j->label);
    step->targets[0] = label->step;
    step->depth = label->depth;
    return true;
}

void tn_read_flow(tn_score *score, tn_song *song) {
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(jump));
    compiler c = {score, &score->in, song, .jumps = jumps};
    while (!tn_line_ended(c.in) || tn_next_inner_line(c.in))
        read_statement(&c);
    for (; c.open; g_array_unref(c.blocks[--c.open].options))
        tn_fail_at(c.in, c.blocks[c.open - 1].place, "this block is never closed; end it with }");
    if (!here(&c))
        tn_fail_at(c.in, song->place,
                   "this has nothing to play; give it a file in quotes, rows, or a line such as: play verse");
    emit(&c, TN_END, 0);
    bool is_whole = true;
    for (guint i = 0; i < jumps->len; i++) {
        is_whole &= resolve_jump(&c, &g_array_index(jumps, jump, i));
        g_free(g_array_index(jumps, jump, i).label);
    }
    if (is_whole && !c.in->failed)
        tn_check_flow(score, song->steps);
}
